#!/usr/bin/env python3
"""Measures how much the result depends on how the code was written. Needs clang-19 and opt-19.

    benchmark/survey.py loops     which of loops/ are vectorized, beside clang for AVX-512
    benchmark/survey.py levels    the operators from each optimization level, with unrolling and without
    benchmark/survey.py sizes     matrix products from 32 to 72 a side
"""

import argparse
import itertools
import json
import os
import re
import subprocess
import tempfile
import tomllib
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from typing import Any

HERE = Path(__file__).parent
LAYOUT = "e-m:e-p:20:32-i1:8:32-i8:8:32-i16:16:32-i32:32:32-f32:32:32-i64:32-f64:32-a:0:32-n32"
FRONT_END = (
    "clang-19 --target=riscv32-unknown-elf -fno-math-errno -fsigned-char -fno-builtin-memset -fno-builtin-memcpy "
    "-fno-builtin-memmove -fno-discard-value-names -Xclang -disable-llvm-passes -S -emit-llvm -xc - -o -"
).split()
FOR_AVX512 = "clang-19 --target=x86_64-linux-gnu -O3 -march=x86-64-v4 -S -emit-llvm -o -".split()
MASKED_ACCESS = re.compile(r"masked\.(gather|scatter|store)")
# Each level of the front end, and whether it unrolls.
LEVELS = [(0, False), *itertools.product([1, 2, 3], [False, True])]
MATRIX_PRODUCT = """#include "k.h"
void product(const {factor} *__restrict a, const {factor} *__restrict b, {total} *__restrict c) {{
  for (int i = 0; i < {m}; i++)
    for (int j = 0; j < {n}; j++) {{
      {total} sum = 0;
      for (int k = 0; k < {k}; k++) sum += ({total})a[i * {k} + k] * b[k * {n} + j];
      c[i * {n} + j] = sum;
    }}
}}"""


def run(command: list[str], text: str = "") -> str:
    return subprocess.run(command, input=text, capture_output=True, text=True, check=True).stdout


def to_ir(source: str, level: int = 2, unrolls: bool = True) -> str:
    """Like operators/c2ll, at any level."""
    unrolling = "-funroll-loops" if unrolls else "-fno-unroll-loops"
    text = run([*FRONT_END, f"-O{level}", unrolling, f"-I{HERE / 'operators'}"], source)
    text = re.sub(r"^target datalayout.*", f'target datalayout = "{LAYOUT}"', text, flags=re.M)
    text = re.sub(r'^(target triple|!llvm.module.flags).*| "target-(cpu|features)"="[^"]*"', "", text, flags=re.M)
    if level > 0:
        no_vectors = ["-vectorize-loops=false", "-vectorize-slp=false"]
        text = run(["opt-19", f"-passes=default<O{level}>", *no_vectors, "-S"], text)
    return text


def optimize(tool: str, text: str, options: list[str]) -> list[dict[str, Any]]:
    """The report on each function."""
    with tempfile.TemporaryDirectory() as folder:
        source, report = Path(folder, "in.ll"), Path(folder, "report.json")
        source.write_text(text)
        run([tool, str(source), "--cost", "aie2", "-o", f"{folder}/out.ll", "--report", str(report), *options])
        return json.loads(report.read_text())["functions"]


def cycles(tool: str, text: str, options: list[str]) -> int:
    return max(function["after"]["cycles"] for function in optimize(tool, text, ["--fp", "fast", *options]))


def survey_loops(tool: str, pool: ThreadPoolExecutor) -> None:
    def count(source: Path) -> tuple[int, int, int]:
        """Loops that need a gather, a scatter or a masked store in clang's output are left out."""
        output = run([*FOR_AVX512, str(source)])
        bodies = dict(re.findall(r"^define [^@]*@(\w+)(.*?)^}", output, flags=re.M | re.S))
        # Each file holds far more loops than one core would.
        functions = optimize(tool, source.with_suffix(".ll").read_text(), ["--set", "memory.program_bytes=1000000"])
        functions = [each for each in functions if not MASKED_ACCESS.search(bodies[each["name"]])]
        ours = sum(any("vectorized" in (loop["plan"] or "") for loop in each["loops"]) for each in functions)
        return len(functions), ours, sum(bool(re.search(r"<\d+ x i", bodies[each["name"]])) for each in functions)

    sources = sorted((HERE / "loops").glob("*.c"))
    counts = list(pool.map(count, sources))
    print("| Family | Loops | aie-eqsat | clang |\n|---|--:|--:|--:|")
    for name, row in [*zip((source.stem for source in sources), counts), ("All", map(sum, zip(*counts)))]:
        print(f"| {name} |", " | ".join(map(str, row)), "|")


def survey_levels(tool: str, pool: ThreadPoolExecutor, options: list[str], only: list[str]) -> None:
    cases = tomllib.loads((HERE / "operators/limits.toml").read_text())
    names = [name for name in cases if not only or name.removesuffix(".ll") in only]

    def measure(name: str) -> list[int]:
        source = (HERE / "operators" / name).with_suffix(".c").read_text()
        sizes = [word for size in cases[name].get("assume", []) for word in ("--assume", size)]
        texts = [to_ir(source, level, unrolls) for level, unrolls in LEVELS]
        return [cycles(tool, text, sizes + options) for text in texts]

    print("| File |", " | ".join(f"-O{level}{' unrolled' * unrolls}" for level, unrolls in LEVELS), "| Spread |")
    steady = 0
    for name, row in zip(names, pool.map(measure, names)):
        steady += max(row) <= 1.5 * min(row)
        print(f"| {name} |", " | ".join(map(str, row)), f"| {max(row) / min(row):.2f} |", flush=True)
    print(f"{steady} of {len(names)} stay within 1.5 times their best")


def survey_sizes(tool: str, pool: ThreadPoolExecutor, options: list[str], sides: list[int]) -> None:
    shapes = list(itertools.product(sides, repeat=3))
    for factor, total in [("i8", "i32"), ("bf16", "float")]:

        def per_multiply(shape: tuple[int, ...]) -> float:
            m, k, n = shape
            text = to_ir(MATRIX_PRODUCT.format(factor=factor, total=total, m=m, k=k, n=n))
            return cycles(tool, text, options) / (m * k * n)

        costs = dict(zip(shapes, pool.map(per_multiply, shapes)))
        best = min(costs.values())
        slow = {shape: cost / best for shape, cost in costs.items() if cost > 2 * best}
        print(f"{factor}: at best {1 / best:.0f} multiplies a cycle; {len(slow)} of {len(shapes)} cost over twice that")
        print(", ".join(f"{m}x{k}x{n} {ratio:.1f}" for (m, k, n), ratio in slow.items()))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("survey", choices=["loops", "levels", "sizes"])
    parser.add_argument("--tool", default=str(HERE.parent / "target/release/aie-eqsat"))
    parser.add_argument("--extractor", default="exact")
    parser.add_argument("--only", nargs="+", default=[], help="for levels: the operators")
    parser.add_argument("--sides", nargs="+", type=int, default=range(32, 73, 8), help="for sizes")
    arguments = parser.parse_args()
    options = ["--extractor", arguments.extractor]
    with ThreadPoolExecutor(os.cpu_count()) as pool:
        if arguments.survey == "loops":
            survey_loops(arguments.tool, pool)
        elif arguments.survey == "levels":
            survey_levels(arguments.tool, pool, options, arguments.only)
        else:
            survey_sizes(arguments.tool, pool, options, list(arguments.sides))


if __name__ == "__main__":
    main()
