#!/usr/bin/env python3
"""Turns off built-in recipes one at a time, and tells whether `rules discover` finds one that is as cheap."""

import argparse
import re
import subprocess
import tempfile
from pathlib import Path

from survey import HERE, optimize, run

LOOP = """define void @recipe(ptr noalias align 32 %first, ptr noalias align 32 %second, ptr noalias align 32 %out) {{
entry:
  br label %loop
loop:
  %i = phi i32 [ 0, %entry ], [ %next, %loop ]
  %a.at = getelementptr {operand}, ptr %first, i32 %i
  %b.at = getelementptr {operand}, ptr %second, i32 %i
  %a = load {operand}, ptr %a.at
  %b = load {operand}, ptr %b.at
  {body}
  %r.at = getelementptr {result}, ptr %out, i32 %i
  store {result} %r, ptr %r.at
  %next = add i32 %i, 1
  %more = icmp ult i32 %next, 4096
  br i1 %more, label %loop, label %exit
exit:
  ret void
}}
declare i16 @llvm.sadd.sat.i16(i16, i16)
declare i16 @llvm.uadd.sat.i16(i16, i16)
declare i32 @llvm.smin.i32(i32, i32)
declare i32 @llvm.smax.i32(i32, i32)
declare bfloat @llvm.maxnum.bf16(bfloat, bfloat)
"""
# The recipe, the types that its loop loads and stores, and the loop's body.
RECIPES: list[tuple[str, str, str, str]] = [
    ("xor", "i16", "i16", "%r = xor i16 %a, %b"),
    ("xor-sign", "i16", "i16", "%r = xor i16 %a, -32768"),
    ("not-equal", "i16", "i16", "%c = icmp ne i16 %a, %b; %r = select i1 %c, i16 %a, i16 7"),
    ("extend-flag", "i16", "i16", "%c = icmp slt i16 %a, %b; %r = zext i1 %c to i16"),
    ("sdiv-power", "i16", "i16", "%r = sdiv i16 %a, 8"),
    ("shift-right", "i16", "i16", "%r = ashr i16 %a, 3"),
    ("mul-narrow", "i16", "i16", "%r = mul i16 %a, %b"),
    ("mul-words", "i32", "i32", "%r = mul i32 %a, %b"),
    ("saturating-halfwords", "i16", "i16", "%r = call i16 @llvm.sadd.sat.i16(i16 %a, i16 %b)"),
    ("saturating-unsigned", "i16", "i16", "%r = call i16 @llvm.uadd.sat.i16(i16 %a, i16 %b)"),
    (
        "narrow-signed",
        "i32",
        "i16",
        "%low = call i32 @llvm.smax.i32(i32 %a, i32 -32768); %c = call i32 @llvm.smin.i32(i32 %low, i32 32767);"
        "%r = trunc i32 %c to i16",
    ),
    ("bf16-add-constant", "bfloat", "bfloat", "%r = fadd bfloat %a, 1.5"),
    ("bf16-square", "bfloat", "bfloat", "%r = fmul bfloat %a, %a"),
    ("bf16-compare", "bfloat", "i16", "%c = fcmp olt bfloat %a, %b; %r = select i1 %c, i16 3, i16 7"),
    ("bf16-extreme-number", "bfloat", "bfloat", "%r = call bfloat @llvm.maxnum.bf16(bfloat %a, bfloat %b)"),
]


def rediscover(tool: str, recipe: str, text: str) -> tuple[str, str]:
    """The cycles without the recipe, and then with what is found in its place."""
    with tempfile.TemporaryDirectory() as folder:
        source = Path(folder, "in.ll")
        source.write_text(text)
        command = [tool, "rules", "discover", str(source), "--cost", "aie2", "--disable", recipe]
        said = run([*command, "-o", f"{folder}/found.rules"])
    if not (estimates := re.search(r"estimated (.*) -> (.*) cycles", said)):
        raise subprocess.SubprocessError(said)
    return estimates[1], estimates[2]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--tool", default=str(HERE.parent / "target/release/aie-eqsat"))
    tool = parser.parse_args().tool
    print("| Recipe | With it | Without it | With what is found |\n|---|--:|--:|--:|")
    matched = 0
    for recipe, operand, result, body in RECIPES:
        text = LOOP.format(operand=operand, result=result, body=body.replace(";", "\n"))
        built_in = optimize(tool, text, [])[0]["after"]["cycles"]
        without, found = rediscover(tool, recipe, text)
        matched += found != without and found.isdigit() and int(found) <= built_in
        print(f"| `{recipe}` | {built_in} | {without} | {found} |", flush=True)
    print(f"{matched} of {len(RECIPES)} are matched")


if __name__ == "__main__":
    main()
