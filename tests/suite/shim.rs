//! The shim, run with the drivers' command lines against a stand-in for Peano.

#![cfg(unix)]

use std::fs;
use std::os::unix::fs::PermissionsExt;
use std::os::unix::process::ExitStatusExt;
use std::path::{Path, PathBuf};
use std::process::{Command, Output, Stdio};

/// Prints its arguments, a blank line and its input, and ends as it is told to.
const STAND_IN: &str = r#"#!/bin/sh
eval "$BEFORE"
printf '%s\n' "$@" ''
for argument; do case $argument in *.ll) [ ! -f "$argument" ] || cat "$argument" ;; esac; done
eval "$AFTER"
"#;

/// Peano cannot compile this multiplication.
const MODULE: &str = r#"target triple = "aie2"

define void @square(ptr %p) {
  %x = load <2 x bfloat>, ptr %p, align 4
  %y = fmul <2 x bfloat> %x, %x
  store <2 x bfloat> %y, ptr %p, align 4
  ret void
}
"#;

/// A scratch directory that holds `site/llvm-aie` and its shim, `tools/my peano`.
struct Build(tempfile::TempDir);

impl Build {
    fn new() -> Build {
        let build = Build(tempfile::tempdir().unwrap());
        for tool in ["llc", "opt", "clang"] {
            let path = build.write(&format!("site/llvm-aie/bin/{tool}"), STAND_IN);
            fs::set_permissions(path, fs::Permissions::from_mode(0o755)).unwrap();
        }
        build.write("site/llvm-aie/lib/crt0.o", "start");
        build.write("site/llvm_aie-21.0.0.dist-info/METADATA", "Version: 21.0.0");
        succeed(&mut build.shim("site/llvm-aie", "tools/my peano"));
        build
    }

    fn path(&self, name: &str) -> PathBuf {
        self.0.path().join(name)
    }

    fn write(&self, name: &str, text: &str) -> PathBuf {
        let path = self.path(name);
        fs::create_dir_all(path.parent().unwrap()).and_then(|()| fs::write(&path, text)).unwrap();
        path
    }

    fn read(&self, name: &str) -> String {
        fs::read_to_string(self.path(name)).expect(name)
    }

    fn command(&self, program: impl AsRef<Path>) -> Command {
        let mut command = Command::new(program.as_ref());
        command.current_dir(self.0.path()).env_remove("AIE_EQSAT_OPTIONS").env_remove("BEFORE").env_remove("AFTER");
        command
    }

    fn shim(&self, peano: &str, output: &str) -> Command {
        let mut command = self.command(env!("CARGO_BIN_EXE_aie-eqsat"));
        command.args(["shim", "--peano", peano, "-o", output]);
        command
    }

    fn llc(&self, line: &str) -> Command {
        let mut command = self.command(self.path("tools/my peano/bin/llc"));
        command.args(line.split(' '));
        command
    }
}

fn errors(output: &Output) -> String {
    String::from_utf8_lossy(&output.stderr).into_owned()
}

#[track_caller]
fn succeed(command: &mut Command) -> Output {
    let output = command.output().unwrap();
    assert!(output.status.success(), "{}", errors(&output));
    output
}

#[track_caller]
fn assert_stops(command: &mut Command, cause: &str) {
    let output = command.output().unwrap();
    assert!(
        output.status.code() == Some(2) && output.stdout.is_empty() && errors(&output).contains(cause),
        "{output:?}"
    );
}

/// The command line and the module that reached the stand-in.
fn received(output: &Output) -> (String, String) {
    let text = String::from_utf8_lossy(&output.stdout);
    let (arguments, module) = text.split_once("\n\n").expect("the stand-in ran");
    (arguments.replace('\n', " "), module.to_owned())
}

#[test]
fn each_driver_gets_its_module_optimized() {
    let build = Build::new();
    for line in [
        // aiecc, and aircc through aiecc.
        "aie.mlir.prj/opted_main_core_0_2.ll -O2 --march=aie2 --function-sections --filetype=obj -o objects_main_core_0_2/objects_main_core_0_2.o",
        "air_project/opted_main_core_0_2.ll -O3 --march=aie2 --function-sections --filetype=obj -o air_project/objects_main_core_0_2/objects_main_core_0_2.o",
        // The older aiecc, unified and per core.
        "input.opt.ll -O2 --march=aie2 --function-sections --filetype=obj -o input.o",
        "core_0_2.stripped.ll -O2 --march=aie2 --function-sections --filetype=obj -o core_0_2.o",
        // IREE.
        "iree/input.opt.ll -O2 --march=aie2 --function-sections --filetype=obj -o iree/input.o --stack-size-section",
    ] {
        let stem = line.split_once(".ll ").unwrap().0;
        build.write(&format!("{stem}.ll"), MODULE);
        let output = succeed(&mut build.llc(line));
        let (arguments, module) = received(&output);
        assert_eq!(arguments, line.replace(".ll ", ".eqsat.ll "));
        assert!(module.contains("@square") && !module.contains("fmul <2 x bfloat>"), "{module}");
        assert_eq!(build.read(&format!("{stem}.ll")), MODULE);
        let report: serde_json::Value = serde_json::from_str(&build.read(&format!("{stem}.eqsat.json"))).unwrap();
        assert_eq!((&report["model"], &report["functions"][0]["name"]), (&"aie2".into(), &"square".into()));
        assert!(errors(&output).contains("square") && build.read(&format!("{stem}.eqsat.log")) == errors(&output));
    }
}

#[test]
fn the_architecture_on_the_command_line_chooses_the_model() {
    let build = Build::new();
    build.write("core.ll", &MODULE.replace("target triple = \"aie2\"", ""));
    for architecture in ["aie2", "aie2p"] {
        succeed(&mut build.llc(&format!("core.ll -O2 --march={architecture} --filetype=obj -o core.o")));
        assert!(build.read("core.eqsat.ll").contains(&format!("@llvm.{architecture}.")), "{architecture}");
    }
}

#[test]
fn everything_else_leads_to_the_real_peano() {
    let build = Build::new();
    assert_eq!(build.read("tools/my peano/bin/opt"), STAND_IN);
    assert_eq!(build.read("tools/my peano/lib/crt0.o"), "start");
    assert_eq!(build.read("tools/my peano/../llvm_aie-21.0.0.dist-info/METADATA"), "Version: 21.0.0");
    let output = succeed(&mut build.llc("--version"));
    assert_eq!((received(&output).0.as_str(), errors(&output).as_str()), ("--version", ""));
}

#[test]
fn arguments_status_and_signals_pass_through() {
    let build = Build::new();
    build.write("a b;$(größe).ll", &MODULE.replace("target triple = \"aie2\"", ""));
    let output = build
        .llc("-o out.ll -march aie2")
        .args(["a b;$(größe).ll", "--x=' \"*"])
        .env("AFTER", "exit 42")
        .output()
        .unwrap();
    assert_eq!(received(&output).0, "-o out.ll -march aie2 a b;$(größe).eqsat.ll --x=' \"*");
    assert_eq!(output.status.code(), Some(42));

    build.write("k.ll", MODULE);
    let output = build.llc("k.ll --filetype=obj").env("AFTER", "kill -TERM $$").output().unwrap();
    assert_eq!(received(&output).0, "-o k.o k.eqsat.ll --filetype=obj");
    assert_eq!(output.status.signal(), Some(15));
}

#[test]
fn what_cannot_be_optimized_goes_to_llc_as_it_came() {
    let build = Build::new();
    build.write("k.ll", MODULE);
    succeed(&mut build.llc("k.ll --march=aie2 -o k.o"));
    for (module, march, options, cause) in [
        (MODULE.replace("aie2", "aie2ps"), "aie2ps", "", "`aie2ps`"),
        (MODULE.replace("target triple = \"aie2\"", ""), "aie2p", "--cost aie2", "`aie2p`"),
        (MODULE.replace("ret void", "call void asm \"\", \"\"()\n  ret void"), "aie2", "--verify", "--verify says"),
        (MODULE.replace("%x, %x", "%x, %z"), "aie2", "", "k.ll:5:30: `%z` is not defined"),
    ] {
        build.write("k.ll", &module);
        let line = format!("k.ll --march={march} -o k.o");
        let output = succeed(build.llc(&line).env("AIE_EQSAT_OPTIONS", options));
        assert_eq!(received(&output), (line, module));
        assert!(errors(&output).contains("unoptimized") && errors(&output).contains(cause), "{}", errors(&output));
        assert_eq!(build.read("k.eqsat.log"), errors(&output));
        assert!(!build.path("k.eqsat.ll").exists() && !build.path("k.eqsat.json").exists());
    }
    for line in ["missing.ll -o k.o", "k.bc -o k.o"] {
        let output = succeed(&mut build.llc(line));
        assert!(received(&output).0 == line && errors(&output).contains("optimized"));
    }
}

#[test]
fn options_come_from_the_environment_and_mistakes_stop_the_build() {
    let build = Build::new();
    build.write("k.ll", MODULE);
    let line = "k.ll --march=aie2 -o k.o";
    let output = succeed(build.llc(line).env("AIE_EQSAT_OPTIONS", " --fp 'fast'  --quiet --verify"));
    assert!(build.read("k.eqsat.json").contains("\"fp\": \"fast\"") && output.stderr.is_empty());
    for options in
        ["--fp quick", "--fp 'fast", "--rules gone.rules", "--disable nothing", "--set nothing=1", "--cost gone"]
    {
        assert_stops(build.llc(line).env("AIE_EQSAT_OPTIONS", options), "AIE_EQSAT_OPTIONS");
    }
}

#[test]
fn a_refuted_rule_stops_the_build() {
    let build = Build::new();
    build.write("k.ll", MODULE);
    build.write("wrong.rules", "rule halve:  sdiv(x: i32, 2) => ashr(x, 1)");
    let mut llc = build.llc("k.ll --march=aie2 -o k.o");
    assert_stops(llc.env("AIE_EQSAT_OPTIONS", "--rules wrong.rules"), "wrong.rules:1:1: the rule `halve` is wrong");
}

#[test]
fn a_refused_module_goes_to_llc_as_it_came() {
    let build = Build::new();
    let line = "k.ll --march=aie2 -o k.o";
    let module =
        MODULE.replace("ret void", "call float @cbrtf(float 2.0)\n  ret void") + "declare float @cbrtf(float)\n";
    build.write("k.ll", &module);
    let output = succeed(&mut build.llc(line));
    assert_eq!(received(&output), (line.to_owned(), module));
    assert!(build.read("k.eqsat.log").contains("libm lacks it") && !build.path("k.eqsat.ll").exists());
}

#[test]
fn parallel_runs_each_get_their_own_module() {
    let build = Build::new();
    let jobs = [("a", "exact"), ("b", "exact"), ("a", "fast"), ("b", "fast")];
    let command = |(name, fp): (&str, &str)| {
        let mut command = build.llc(&format!("{name}.ll --march=aie2 -o {name}.{fp}.o"));
        command.env("AIE_EQSAT_OPTIONS", format!("-q --fp {fp}")).stdout(Stdio::piped());
        command
    };
    for name in ["a", "b"] {
        build.write(
            &format!("{name}.ll"),
            &MODULE.replace("square", name).replace("<2 x", "<32 x").replace("align 4", "align 64"),
        );
    }
    let alone = jobs.map(|job| received(&succeed(&mut command(job))));
    assert_ne!(alone[0].1, alone[2].1);
    // The pause gives the other run on the same input time to overwrite the module.
    let running = jobs.map(|job| command(job).env("BEFORE", "sleep 0.3").spawn().unwrap());
    assert_eq!(running.map(|child| received(&child.wait_with_output().unwrap())), alone);
}

#[test]
fn a_shim_is_updated_in_place_and_nothing_else_is_overwritten() {
    let build = Build::new();
    build.write("site/llvm-aie/bin/lld", "new");
    fs::remove_file(build.path("site/llvm-aie/bin/clang")).unwrap();
    build.write("tools/my peano/notes", "mine");
    succeed(&mut build.shim("site/llvm-aie", "tools/my peano"));
    assert_eq!(
        (build.read("tools/my peano/bin/lld"), build.read("tools/my peano/notes")),
        ("new".into(), "mine".into())
    );
    assert!(!build.path("tools/my peano/bin/clang").is_symlink());

    assert_stops(&mut build.shim("site/llvm-aie", "site"), "is not a shim");
    assert_stops(&mut build.shim("site/llvm-aie", "site/llvm-aie"), "must lie outside");
    assert_stops(&mut build.shim("site/llvm-aie", "site/llvm-aie/new/shim"), "must lie outside");
    assert_stops(&mut build.shim("site", "other"), "bin/llc does not exist");
    assert_stops(&mut build.shim("tools/my peano", "other"), "is a shim");
    assert_eq!(build.read("site/llvm-aie/bin/llc"), STAND_IN);
    assert!(!build.path("other").exists() && !build.path("site/llvm-aie/new").exists());

    fs::remove_dir_all(build.path("site")).unwrap();
    assert_stops(&mut build.llc("--version"), "run `aie-eqsat shim` again");
}
