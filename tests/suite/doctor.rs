//! `doctor`, against a stand-in for Peano that differs from the model in known ways.

#![cfg(unix)]

use crate::stand_in;
use std::fs;
use std::os::unix::fs::PermissionsExt;
use std::path::Path;
use std::process::{Command, Output};

/// It has only AIE2, refuses one vector addition, and takes 12 bundles for a scalar product and 6 for all else.
const LLC: &str = r#"#!/bin/sh
case "$*" in --version) echo 'LLVM version 21.0.0'; exit ;; *--march=aie2p*) echo "$0: error: invalid target 'aie2p'" >&2; exit 1 ;; esac
if grep -q '%y = add <16 x i32> %x0' probe.ll; then echo "$0: LLVM ERROR: unable to legalize" >&2; exit 1; fi
case "$*" in *--filetype=obj*) exec cp "${0%/bin/*}/usual.o" probe.o ;; esac
nops='1 2 3 4 5'
if grep -q '%y = mul i32 %x0, %x1' probe.ll; then nops='1 2 3 4 5 6 7 8 9 10 11'; fi
{ sed -n 's/^define.*@\(.*\)(.*/\1:/p' probe.ll; echo ' ret lr'; printf ' nop // %s\n' $nops; } > probe.s
"#;

fn doctor(folder: &Path, llc: &str) -> Output {
    fs::create_dir_all(folder.join("peano/bin")).unwrap();
    fs::write(folder.join("peano/bin/llc"), llc).unwrap();
    fs::set_permissions(folder.join("peano/bin/llc"), fs::Permissions::from_mode(0o755)).unwrap();
    let object = stand_in::object(&[("probe", 16, 0, &[]), ("lerp_f32", 64, 960, &[])]);
    fs::write(folder.join("peano/usual.o"), object).unwrap();
    let mut doctor = Command::new(env!("CARGO_BIN_EXE_aie-eqsat"));
    doctor.current_dir(folder).args(["doctor", "--peano", "peano", "-o", "out"]).output().unwrap()
}

#[test]
fn differences_are_reported_and_the_overrides_mend_them() {
    let scratch = tempfile::tempdir().unwrap();
    let folder = scratch.path().canonicalize().unwrap();
    let output = doctor(&folder, LLC);
    let said = String::from_utf8_lossy(&output.stdout);
    assert_eq!(output.status.code(), Some(1), "{output:?}");
    for line in [
        "vector_integer, `add(v16i32, v16i32) -> v16i32`: Peano refuses it: PEANO/bin/llc: LLVM ERROR: unable to legalize",
        "scalar_multiply, `mul(i32, i32) -> i32`: bundles 12, estimated 6",
        "loop cycles [], estimated [",
        "frame 960, estimated",
        "skipped aie2p: llc does not compile an empty function",
    ] {
        assert!(said.contains(line), "{line}\n{said}");
    }
    let report = fs::read_to_string(folder.join("out/report.json")).unwrap();
    assert!(report.contains("LLVM version 21.0.0") && !report.contains(folder.to_str().unwrap()));

    let options = shlex::split(&fs::read_to_string(folder.join("out/aie2.options")).unwrap()).unwrap();
    assert!(options.iter().any(|option| option.starts_with("memory.core_share.stack=0.5")), "{options:?}");
    let run = |command: &str, ty: &str, operation: &str| {
        let module = format!("define {ty} @f({ty} %a, {ty} %b) {{\n  %c = {operation} {ty} %a, %b\n  ret {ty} %c\n}}");
        fs::write(folder.join("f.ll"), module).unwrap();
        let mut tool = Command::new(env!("CARGO_BIN_EXE_aie-eqsat"));
        tool.current_dir(&folder).args([command, "f.ll", "--cost", "aie2"]).args(&options).output().unwrap()
    };
    assert_eq!(run("check", "<16 x i32>", "add").status.code(), Some(1));
    assert_eq!(run("check", "<32 x i16>", "add").status.code(), Some(0));
    assert!(String::from_utf8_lossy(&run("cost", "i32", "mul").stdout).contains("12 bundles"));
}

#[test]
fn one_unreadable_object_does_not_cost_the_report() {
    let folder = tempfile::tempdir().unwrap();
    let odd = LLC.replace(
        "if grep -q '%y = add",
        "if grep -q '%y = mul i32' probe.ll; then touch probe.s probe.o; exit; fi\nif grep -q '%y = add",
    );
    let said = String::from_utf8(doctor(folder.path(), &odd).stdout).unwrap();
    assert!(said.contains("not tested: the object file is not ELF"), "{said}");
    assert!(folder.path().join("out/report.json").exists());
}

#[test]
fn a_broken_peano_is_not_taken_for_a_different_one() {
    let folder = tempfile::tempdir().unwrap();
    for (llc, cause) in [("exit 127", "--version failed"), ("[ $1 = --version ]", "does not compile an empty function")]
    {
        let output = doctor(folder.path(), &format!("#!/bin/sh\n{llc}\n"));
        assert!(
            output.status.code() == Some(2) && String::from_utf8_lossy(&output.stderr).contains(cause),
            "{output:?}"
        );
        assert!(!folder.path().join("out").exists());
    }
}
