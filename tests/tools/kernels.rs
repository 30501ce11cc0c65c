//! The main command on C, C++ and bitcode, with the host's clang standing in for Peano's.

#![cfg(unix)]

use std::fs;
use std::os::unix::fs::PermissionsExt;
use std::path::Path;
use std::process::Command;

const KERNEL: &str = "#include <math.h>
#include <stdint.h>
#include \"size.h\"

void scale(__bf16 *__restrict out, const __bf16 *in) {
  for (int i = 0; i < SIZE; i++)
    out[i] = in[i] * in[i];
}

void cube(__bf16 *__restrict out, const __bf16 *in) {
\tfor (int32_t j = 0; j < SIZE; j++) // größe
    out[j] = in[j] * in[j];
}
";

/// The status, the module and the summary.
fn optimize(folder: &Path, line: &str) -> (Option<i32>, String, String) {
    let mut command = Command::new(env!("CARGO_BIN_EXE_aie-eqsat"));
    command.current_dir(folder).env_remove("PEANO_INSTALL_DIR").env_remove("VIRTUAL_ENV");
    let output = command.args(shlex::split(line).unwrap()).output().unwrap();
    let [module, summary] = [output.stdout, output.stderr].map(|bytes| String::from_utf8(bytes).unwrap());
    (output.status.code(), module, summary)
}

fn folder_with(files: &[(&str, &str)]) -> tempfile::TempDir {
    let folder = tempfile::tempdir().unwrap();
    for (name, text) in [("include/size.h", "#define SIZE (64 * BLOCKS)\n")].iter().chain(files) {
        let path = folder.path().join(name);
        fs::create_dir_all(path.parent().unwrap()).and_then(|()| fs::write(path, text)).unwrap();
    }
    folder
}

fn assert_llvm_accepts(folder: &Path, module: &str) {
    fs::write(folder.join("out.ll"), module).unwrap();
    let mut opt = Command::new("opt-19");
    let output = opt
        .args(["-mtriple=unknown", "-passes=verify", "-disable-output"])
        .arg(folder.join("out.ll"))
        .output()
        .unwrap();
    assert!(output.status.success() && output.stderr.is_empty(), "{}", String::from_utf8_lossy(&output.stderr));
}

#[test]
fn remarks_name_the_line_of_c_whatever_its_line_ends() {
    let untidy = format!("\u{feff}{}", KERNEL.trim_end().replace('\n', "\r\n"));
    let folder = folder_with(&[("k.c", KERNEL), ("größe 2.c", &untidy)]);
    let (status, module, summary) = optimize(folder.path(), "k.c -I include -DBLOCKS=4 -- -Wall");
    assert!(status == Some(0) && module.contains("@llvm.aie2.bf.mul16.conf"), "{summary}");
    assert_llvm_accepts(folder.path(), &module);
    for expected in [
        "standing in for Peano's",
        "line 6: vectorized",
        "    k.c:6 | for (int i = 0; i < SIZE; i++)\n",
        "    k.c:11 | for (int32_t j = 0; j < SIZE; j++) // größe\n",
    ] {
        assert!(summary.contains(expected), "{expected}\n{summary}");
    }
    assert_eq!(optimize(folder.path(), "'größe 2.c' -Iinclude -D BLOCKS=4").2, summary.replace("k.c", "größe 2.c"));
}

#[test]
fn one_function_of_a_cxx_kernel_gets_a_mode_of_its_own() {
    let folder = folder_with(&[("k.cc", KERNEL)]);
    let cycles = |options: &str| {
        let (status, module, summary) =
            optimize(folder.path(), &format!("k.cc -Iinclude -DBLOCKS=4 --cost aie2p --report r.json {options}"));
        assert!(status == Some(0) && module.contains("@llvm.aie2p."), "{summary}");
        let report: serde_json::Value =
            serde_json::from_slice(&fs::read(folder.path().join("r.json")).unwrap()).unwrap();
        [0, 1].map(|function| report["functions"][function]["after"]["cycles"].as_u64().unwrap())
    };
    let (exact, fast) = (cycles(""), cycles("--fp fast"));
    assert!(fast[1] < exact[1]);
    assert_eq!(cycles("--fp-of cube=fast"), [exact[0], fast[1]]);
    assert_eq!(cycles("--fp fast --fp-of cube=exact"), [fast[0], exact[1]]);
}

#[test]
fn a_function_that_clang_inlines_keeps_a_stricter_mode() {
    let kernel = "static float total(const float *x) {\n  float sum = 0;\n  for (int i = 0; i < 256; i++) sum += x[i];\n  \
                  return sum;\n}\nextern \"C\" float entry(const float *x) { return total(x); }\n";
    let folder = folder_with(&[("k.cc", kernel)]);
    let exact = optimize(folder.path(), "k.cc").1;
    assert_ne!(optimize(folder.path(), "k.cc --fp fast").1, exact);
    for (options, warning) in [
        ("--fp fast --fp-of total=exact", "total was inlined into @entry, so all of @entry is exact there"),
        ("--fp-of total=fast", "total was inlined into @entry, so total is exact there"),
    ] {
        let (_, module, summary) = optimize(folder.path(), &format!("k.cc {options}"));
        assert!(module == exact && summary.contains(warning), "{options}: {summary}");
    }
}

#[test]
fn the_stand_in_has_peanos_macros_and_the_overloads_of_cxx() {
    let kernel = "#include <math.h>\nstatic_assert(__AIE_ARCH__ == 21 && __AIENGINE__);\n#ifdef __riscv\n#error\n#endif\n\
                  static_assert(sizeof(fabs(1.0f)) == 4 && sizeof(pow(1.0f, 2.0f)) == 4 && sizeof(exp(1.0)) == 8);\n\
                  float half_root(float x) { return sqrt(x) * (float)M_SQRT1_2; }\n";
    let (status, _, summary) = optimize(folder_with(&[("k.cc", kernel)]).path(), "k.cc --cost aie2p");
    assert_eq!(status, Some(0), "{summary}");
}

#[test]
fn mistakes_name_their_place_and_write_nothing() {
    let root = "#include <math.h>\nfloat root(float x) {\n  return 1 + cbrtf(x);\n}\n";
    let folder = folder_with(&[("k.c", KERNEL), ("root.c", root), ("k.ll", "")]);
    for (line, code, cause) in [
        ("k.c", 2, "k.c:3:10: fatal error: 'size.h' file not found"),
        ("root.c", 1, "root.c:3:14: "),
        ("root.c -o root.c", 2, "would be overwritten"),
        ("root.c -o k.c", 2, "the wrong name"),
        ("check root.c", 2, "only the main command compiles root.c"),
        ("root.c --fp-of rot=fast", 2, "no such function; it has @root"),
        ("root.c --cost xe", 2, "only for the NPUs"),
        ("root.c --peano nowhere", 2, "cannot find nowhere"),
        ("root.c -- -fsyntax-only", 2, "makes no LLVM module"),
        ("gone.c", 2, "cannot read gone.c"),
        ("k.ll -DX", 2, "compiler flags are for"),
    ] {
        let (status, module, said) = optimize(folder.path(), line);
        assert!(status == Some(code) && module.is_empty() && said.contains(cause), "{line}: {said}");
    }
}

#[test]
fn peanos_clang_is_preferred() {
    let clang = "#!/bin/sh\necho \"$@\" >&2\necho 'target triple = \"aie2-none-unknown-elf\"'\n";
    let folder = folder_with(&[("k.c", ""), ("peano/bin/llc", ""), ("peano/bin/clang", clang)]);
    fs::set_permissions(folder.path().join("peano/bin/clang"), fs::Permissions::from_mode(0o755)).unwrap();
    let (status, _, said) = optimize(folder.path(), "k.c --peano peano -- '-DX=$(a b)'");
    assert!(status == Some(0) && said.starts_with("--target=aie2-none-unknown-elf -O2"), "{said}");
    assert!(
        said.contains(" -DX=$(a b) ") && said.contains("peano/bin/clang") && !said.contains("standing in"),
        "{said}"
    );
}

#[test]
fn bitcode_is_read_as_its_text_is() {
    let folder = folder_with(&[("k.ll", include_str!("../../examples/square.ll"))]);
    assert!(Command::new("llvm-as-19").arg("k.ll").current_dir(&folder).status().unwrap().success());
    let first_line = |input: &str| optimize(folder.path(), input).2.lines().next().unwrap().to_owned();
    assert!(first_line("k.ll").starts_with("@square: estimated"));
    assert_eq!(first_line("k.bc"), first_line("k.ll"));
    fs::write(folder.path().join("cut.bc"), b"BC\xc0\xde\x35\x14").unwrap();
    assert!(first_line("cut.bc").starts_with("error: cannot read the bitcode in cut.bc"));
}

#[test]
fn an_operator_in_c_costs_what_its_llvm_text_does() {
    let operators = Path::new(env!("CARGO_MANIFEST_DIR")).join("benchmark/operators");
    for name in ["relu_inplace_bf16", "rgba2gray_u8", "layernorm_bf16"] {
        let [from_c, from_text] = ["c", "ll"].map(|extension| {
            let (_, _, summary) = optimize(&operators, &format!("{name}.{extension} --fp fast --extractor greedy"));
            summary
                .split_once(" -> ")
                .and_then(|(_, rest)| rest.split(' ').next()?.parse::<u64>().ok())
                .expect(&summary)
        });
        assert!(from_c.abs_diff(from_text) * 10 <= from_text, "{name}: {from_c} and {from_text}");
    }
}
