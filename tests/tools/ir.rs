//! LLVM itself judges what the printer writes.

use aie_eqsat::ir::{self, Module};
use std::io::{Seek, Write};
use std::process::Command;

/// The output of a tool that must succeed.
fn run(command: &str, input: &[u8]) -> Vec<u8> {
    let mut file = tempfile::tempfile().unwrap();
    file.write_all(input).and_then(|()| file.rewind()).unwrap();
    let words: Vec<_> = command.split(' ').collect();
    let output = Command::new(words[0]).args(&words[1..]).stdin(file).output().expect(command);
    assert!(output.status.success(), "{command}: {}", String::from_utf8_lossy(&output.stderr));
    output.stdout
}

fn parse(text: &[u8]) -> Module {
    ir::read_source("in.ll", text).and_then(|source| ir::parse(&source)).unwrap_or_else(|error| panic!("{error}"))
}

fn assert_reprints_as_the_same_module(version: u32, text: &[u8]) {
    let normalize = |text: &[u8]| {
        let bitcode = run(&format!("llvm-as-{version} -o -"), text);
        String::from_utf8(run(&format!("llvm-dis-{version} -o -"), &bitcode)).unwrap()
    };
    let mut module = parse(text);
    module.functions.iter_mut().for_each(|function| function.original = None);
    assert_eq!(normalize(module.to_string().as_bytes()), normalize(text), "LLVM {version}");
}

fn assert_becomes_portable(text: &[u8]) {
    let mut module = parse(text);
    ir::make_portable(&mut module).unwrap();
    for version in [19, 22] {
        run(&format!("opt-{version} -mtriple=unknown -passes=verify -disable-output"), module.to_string().as_bytes());
    }
}

#[test]
fn the_samples_reprint_as_the_same_module() {
    for version in [14, 15] {
        assert_reprints_as_the_same_module(version, include_bytes!("../syntax/typed_pointers.ll"));
    }
    // A numbered block whose address is taken gains a name, which LLVM would show.
    let rare = include_str!("../syntax/rare_instructions.ll").replace("%2", "%two").replace("\n2:", "\ntwo:");
    for version in [19, 22] {
        assert_reprints_as_the_same_module(version, rare.as_bytes());
    }
}

#[test]
fn random_programs_reprint_as_the_same_module() {
    for seed in 0..10 {
        assert_reprints_as_the_same_module(22, &run(&format!("llvm-stress-22 -size 300 -seed {seed}"), b""));
    }
}

#[test]
fn clang_output_reprints_as_the_same_module_and_becomes_portable() {
    for level in ["-O0", "-O2"] {
        let text =
            run(&format!("clang-19 -x c++ {level} -g -S -emit-llvm -o - -"), include_bytes!("../syntax/features.cc"));
        assert_reprints_as_the_same_module(19, &text);
        let newer = run("opt-22 -O2 -S", &text);
        assert_reprints_as_the_same_module(22, &newer);
        assert_becomes_portable(&newer);
    }
}

#[test]
fn the_oldest_and_newest_spellings_become_portable() {
    assert_becomes_portable(include_bytes!("../syntax/typed_pointers.ll"));
    assert_becomes_portable(include_bytes!("../syntax/newest_spellings.ll"));
}
