//! The shim around Debian's real `llc` and `clang`, on the targets that they have and with the `generic` model.

#![cfg(unix)]

use std::fs;
use std::path::PathBuf;
use std::process::{Command, Output};

const KERNEL: &str = r#"#include "scale.h"
int unused(void) { int idle; return 0; }
int scaled(int x) { return x * SCALE; }
"#;

/// A scratch directory with `llvm`, which leads to LLVM 19, and its shim, `shim`.
struct Build(tempfile::TempDir);

impl Build {
    fn new(options: &str) -> Build {
        let build = Build(tempfile::tempdir().unwrap());
        fs::create_dir_all(build.path("llvm/bin")).unwrap();
        for tool in ["llc", "clang", "clang++"] {
            let real = which::which(format!("{tool}-19")).expect(tool);
            std::os::unix::fs::symlink(real, build.path("llvm/bin").join(tool)).unwrap();
        }
        std::os::unix::fs::symlink(env!("CARGO_BIN_EXE_aie-eqsat"), build.path("aie-eqsat")).unwrap();
        build.succeed(&format!("aie-eqsat shim --peano llvm -o shim --cost generic --rewrite-all {options}"));
        build.write("scale.h", "#define SCALE 7\n");
        build.write("größe.c", KERNEL);
        build
    }

    fn path(&self, name: &str) -> PathBuf {
        self.0.path().join(name)
    }

    fn write(&self, name: &str, text: &str) {
        fs::write(self.path(name), text).unwrap();
    }

    fn run(&self, line: &str) -> Output {
        let words = shlex::split(line).unwrap();
        let mut command = Command::new(self.path(&words[0]));
        command.args(&words[1..]).current_dir(self.0.path()).env_remove("AIE_EQSAT_OPTIONS").output().unwrap()
    }

    #[track_caller]
    fn succeed(&self, line: &str) -> String {
        let output = self.run(line);
        assert!(output.status.success(), "{line}: {}", String::from_utf8_lossy(&output.stderr));
        String::from_utf8(output.stdout).unwrap()
    }

    /// The status, the output and the named files of a command, which are then removed.
    fn effects(&self, line: &str, files: &[&str]) -> (Output, Vec<Option<Vec<u8>>>) {
        let output = self.run(line);
        let take = |name: &&str| fs::read(self.path(name)).ok().inspect(|_| fs::remove_file(self.path(name)).unwrap());
        (output, files.iter().map(take).collect())
    }
}

#[test]
fn the_sizes_and_frames_that_are_read_are_those_that_llvm_states() {
    let build = Build::new("");
    let module =
        "define internal void @leaf() noinline {\n  %a = alloca [1000 x i8]\n  call void @use(ptr %a)\n  ret void\n}
define void @top() {\n  call void @leaf()\n  call void @leaf()\n  ret void\n}\ndeclare void @use(ptr)\n";
    build.write("k.ll", module);
    for triple in ["riscv32", "x86_64", "aarch64", "armv7-none-eabi"] {
        build.succeed(&format!("shim/bin/llc k.ll -O2 -mtriple={triple} --filetype=obj -o k.o"));
        assert!(!fs::read(build.path("k.o")).unwrap().windows(12).any(|name| name == b".stack_sizes"));
        build.succeed(&format!("llvm/bin/llc k.eqsat.ll -O2 -mtriple={triple} --filetype=obj --function-sections --stack-size-section -o k.o"));
        let stated = |option: &str, name: &str, column: usize| {
            let output = Command::new("llvm-readelf-19").arg(option).arg(build.path("k.o")).output().unwrap();
            let text = String::from_utf8(output.stdout).unwrap();
            let line = text.lines().find(|line| line.ends_with(&format!(" {name}"))).unwrap();
            line.split_whitespace().nth(column).unwrap().to_owned()
        };
        let summary = build.succeed("aie-eqsat last-build shim");
        for name in ["leaf", "top"] {
            let figures = format!(
                "; {} bytes of code and a frame of {}",
                stated("-s", name, 2),
                stated("--stack-sizes", name, 0)
            );
            let line = summary.lines().find(|line| line.contains(&format!("@{name}:")));
            assert!(line.is_some_and(|line| line.ends_with(&figures)), "{triple}: {figures}\n{summary}");
        }
    }
}

#[test]
fn a_kernel_that_is_compiled_to_an_object_goes_through_the_optimizer_and_runs() {
    let build = Build::new("");
    let main = "#include <cstdio>\nextern \"C\" int scaled(int);\nint main() { std::printf(\"%d\", scaled(6)); }";
    build.write("main.cc", main);
    build.write("flags.rsp", "-O2 -c größe.c -o 'my kernel.o'");
    build.succeed("shim/bin/clang @flags.rsp");
    build.succeed("shim/bin/clang++ -O2 -g -std=c++20 -DNDEBUG -I . -c main.cc -o main.o");
    build.succeed("shim/bin/clang++ main.o 'my kernel.o' -o program");
    assert_eq!(build.succeed("program"), "42");
    let summary = build.succeed("aie-eqsat last-build shim");
    assert!(summary.contains("@scaled: estimated") && summary.contains("2 optimized and 0 passed over"), "{summary}");
}

#[test]
fn the_object_holds_the_optimized_code() {
    // LLVM keeps these two products, and the rule saves one.
    let build = Build::new("");
    build.write("product.rules", "rule product:  (x: i32 | y) * (x & y) + (x & (y ^ -1)) * ((x ^ -1) & y) => x * y");
    build.succeed("aie-eqsat shim --peano llvm -o shim --cost generic --rules product.rules");
    build.write("k.c", "unsigned f(unsigned x, unsigned y) { return (x | y) * (x & y) + (x & ~y) * (~x & y); }");
    let products = |peano: &str| {
        build.succeed(&format!("{peano}/bin/clang -O2 --target=riscv32 -march=rv32im -c k.c"));
        let listing = Command::new("llvm-objdump-19").arg("-d").arg(build.path("k.o")).output().unwrap();
        String::from_utf8(listing.stdout).unwrap().matches("\tmul\t").count()
    };
    assert_eq!((products("llvm"), products("shim")), (2, 1));
}

#[test]
fn clang_says_and_writes_what_it_did_without_the_shim() {
    let build = Build::new("");
    build.write("wrong.c", "int f(void) { return missing; }");
    build.write("database.rsp", "-MJ database.json");
    build.write("start.s", "nop\n");
    for (line, files) in [
        ("-O2 -Wall -c größe.c -MD -MP -lunused", &["größe.d"][..]),
        ("-O2 -c größe.c -o k.o -MMD -MT 'a target' -MF deps.txt", &["deps.txt"]),
        ("-O2 -c größe.c -o k.o -MD -MF - -Wno-such-thing -Wsuch-thing", &[]),
        ("-O2 -c größe.c -o k.o @database.rsp", &["database.json"]),
        ("-O2 -Wall -Werror -c größe.c -o bad.o -MD", &["bad.o", "bad.d"]),
        ("-O2 -c wrong.c", &["wrong.o"]),
        ("-O2 -c missing.c", &["missing.o"]),
        ("-O2 -c größe.c -o missing/k.o", &[]),
        ("-O2 -c größe.c --no-such-flag", &[]),
        ("-O2 -E größe.c", &[]),
        ("-O2 -M größe.c", &[]),
        ("-O2 -S größe.c", &["größe.s"]),
        ("-O2 -c -emit-llvm größe.c", &["größe.bc"]),
        ("-O2 -c größe.c -fstack-usage -o used.o", &["used.o", "used.su"]),
        ("-c größe.c -o plain.o", &["plain.o"]),
        ("-O2 -c start.s", &["start.o"]),
        ("--version", &[]),
    ] {
        let [real, shimmed] = ["llvm", "shim"].map(|peano| build.effects(&format!("{peano}/bin/clang {line}"), files));
        assert_eq!(shimmed, real, "{line}");
    }
    let log = fs::read_to_string(build.path("shim/aie-eqsat-shim.log")).unwrap();
    assert!(log.lines().take(2).all(|run| run.contains("\"passed_over\":null")), "{log}");
    assert!(log.contains("it is compiled at -O0"), "{log}");
}
