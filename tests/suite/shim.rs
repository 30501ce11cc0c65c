//! The shim, run with the drivers' command lines against a stand-in for Peano.

#![cfg(unix)]

use crate::stand_in::{self, Function};
use std::fs;
use std::os::unix::fs::PermissionsExt;
use std::os::unix::process::ExitStatusExt;
use std::path::{Path, PathBuf};
use std::process::{Command, Output, Stdio};

/// Prints its arguments, a blank line and its input, and ends as it is told to. Its object is a copy of `$object`.
/// The script `quirks` may choose another, or fail, by what is in `$module`.
const STAND_IN: &str = r#"#!/bin/sh
eval "$BEFORE"
printf '%s\n' "$@" ''
home=${0%/bin/*} object=usual.o module= output= last=
for argument; do
  case $last/$argument in -o/*) output=$argument ;; *.ll) [ ! -f "$argument" ] || module=$argument ;; esac
  last=$argument
done
if [ -n "$module" ]; then
  cat "$module"
  [ ! -f "$home/quirks" ] || . "$home/quirks"
  case $output in *.o) mkdir -p "$(dirname "$output")" && cp "$home/$object" "$output" ;; esac
fi
case $output in */trial.o) ;; *) eval "$AFTER" ;; esac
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
        build.add_object("usual.o", &["square", "a", "b", "first", "second"].map(|name| (name, 64, 0, &[][..])));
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

    fn add_object(&self, name: &str, functions: &[Function]) {
        fs::write(self.path("site/llvm-aie").join(name), stand_in::object(functions)).unwrap();
    }

    /// In `script`, `vectors NAME` says whether that function has a vector loop, and `repaired NAME` whether it has
    /// lost its scalar multiplication.
    fn add_quirks(&self, script: &str) {
        let helpers = r#"body() { sed -n "/^define.*@$1(/,/^}/p" "$module"; }
vectors() { body "$1" | grep -q 'store <'; }
repaired() { ! body "$1" | grep -q 'fmul bfloat'; }
"#;
        self.write("site/llvm-aie/quirks", &format!("{helpers}{script}"));
    }

    fn last_build(&self) -> String {
        let output = succeed(self.command(env!("CARGO_BIN_EXE_aie-eqsat")).args(["last-build", "tools/my peano"]));
        String::from_utf8(output.stdout).unwrap()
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
        let output = succeed(build.llc(line).env_clear());
        assert!(build.path(line.split_once("-o ").unwrap().1.split(' ').next().unwrap()).is_file());
        assert!(!errors(&output).contains("warning"), "{}", errors(&output));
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
    let log = build.read("tools/my peano/aie-eqsat-shim.log");
    assert_eq!(log.lines().filter(|line| serde_json::from_str::<serde_json::Value>(line).is_ok()).count(), 8);
    assert!(build.last_build().contains("2 optimized and 0 passed over"));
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
    assert!(build.path("tools/my peano/bin/clang").symlink_metadata().is_err());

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

const LINE: &str = "k.ll -O2 --march=aie2 --function-sections --filetype=obj -o k.o";

/// A loop that Peano compiles, though not exactly.
fn scaling(name: &str) -> String {
    format!(
        "define void @{name}(ptr align 64 %p) {{
entry:
  br label %loop
loop:
  %i = phi i32 [ 0, %entry ], [ %next, %loop ]
  %at = getelementptr inbounds bfloat, ptr %p, i32 %i
  %x = load bfloat, ptr %at, align 2
  %y = fmul bfloat %x, %x
  store bfloat %y, ptr %at, align 2
  %next = add nuw nsw i32 %i, 1
  %done = icmp eq i32 %next, 256
  br i1 %done, label %exit, label %loop
exit:
  ret void
}}
"
    )
}

/// Of `@first` and `@second`.
fn build_of_two() -> Build {
    let build = Build::new();
    build.write("k.ll", &(scaling("first") + &scaling("second")));
    build
}

/// What became of a function of [`scaling`].
fn form_of(module: &str, name: &str) -> &'static str {
    let body = module.split_once(&format!("define void @{name}(")).unwrap().1.split_once("\n}").unwrap().0;
    match (body.contains("store <"), body.contains("fmul bfloat")) {
        (true, _) => "vector",
        (false, false) => "scalar",
        (false, true) => "original",
    }
}

/// Gives the forms of `@first` and `@second` that reached `llc` in the end, and the shim's messages.
fn forms_after(build: &Build, line: &str) -> ([&'static str; 2], String) {
    let output = succeed(build.llc(line).env_clear());
    let (_, module) = received(&output);
    (["first", "second"].map(|name| form_of(&module, name)), errors(&output))
}

#[test]
fn a_function_that_crashes_llc_steps_down_alone() {
    let build = build_of_two();
    let error = "echo 'LLVM ERROR: cannot select: G_FOO (in function: second)' >&2; exit 1";
    build.add_quirks(&format!("if vectors second; then {error}; fi"));
    let (forms, said) = forms_after(&build, LINE);
    assert_eq!(forms, ["vector", "scalar"]);
    assert!(said.contains("cannot select: G_FOO") && said.contains("@second avoids vectors"), "{said}");

    let crash = r#"echo "2. Running pass 'Legalizer' on function '@first'" >&2; kill -KILL $$"#;
    build.add_quirks(&format!("if repaired first; then {crash}; fi"));
    assert_eq!(forms_after(&build, LINE).0, ["original", "vector"]);
    assert!(build.last_build().contains("left alone, because the back end fails on its other forms"));

    build.add_quirks(r#"if vectors first; then echo "error: too large in function 'first'" >&2; exit 1; fi"#);
    assert_eq!(forms_after(&build, LINE).0, ["scalar", "vector"]);

    build.add_quirks("if vectors second; then exit 1; fi");
    assert_eq!(forms_after(&build, LINE).0, ["scalar", "scalar"], "a crash that names no function blames all");
}

#[test]
fn an_llc_that_takes_only_the_original_gets_it_and_one_that_takes_nothing_fails_as_it_would_have() {
    let build = build_of_two();
    build.add_quirks("if repaired first || repaired second; then exit 1; fi");
    assert_eq!(received(&succeed(&mut build.llc(LINE))), (LINE.to_owned(), build.read("k.ll")));

    build.add_quirks("echo \"error: no good: $module\" >&2; exit 70");
    let output = build.llc(LINE).output().unwrap();
    assert_eq!((output.status.code(), received(&output).0), (Some(70), LINE.to_owned()));
    assert!(errors(&output).ends_with("error: no good: k.ll\n") && !build.path("k.eqsat.ll").exists());
    assert!(build.last_build().contains("passed over: the back end failed (error: no good"));
}

#[test]
fn a_real_frame_or_code_that_is_too_large_gets_a_leaner_form() {
    let build = build_of_two();
    build.add_quirks("if vectors second; then object=large.o; fi");
    for (bytes, frame, complaint) in [(64, 1216, "1216 bytes of stack"), (20000, 0, "20064 bytes of program memory")] {
        build.add_object("large.o", &[("first", 64, 32, &[]), ("second", bytes, frame, &[])]);
        let (forms, said) = forms_after(&build, LINE);
        assert_eq!(forms, ["vector", "scalar"], "{said}");
        assert!(said.contains(complaint), "{said}");
    }
    // What the original takes is allowed.
    build.add_quirks("object=large.o");
    assert_eq!(forms_after(&build, LINE).0, ["vector", "vector"]);
    assert!(build.last_build().contains("20000 bytes of code and a frame of 0"));
}

#[test]
fn frames_add_up_along_calls_and_under_iree_across_them() {
    let build = Build::new();
    let core = "@buffer = external global [256 x bfloat], align 64
define void @core_0_2() {\n  call void @first(ptr @buffer)\n  call void @second(ptr @buffer)\n  ret void\n}\n";
    let module = (scaling("first") + &scaling("second")).replace("%p) {", "%p) noinline {") + core;
    build.write("k.ll", &module);
    build.write("input.opt.ll", &module);
    build.add_quirks("if vectors second; then object=large.o; fi");
    let with_frames = |core, second| {
        let callees = ["first", "second"];
        build.add_object(
            "large.o",
            &[("first", 64, 400, &[]), ("second", 64, second, &[]), ("core_0_2", 64, core, &callees)],
        );
    };
    with_frames(64, 900);
    assert_eq!(forms_after(&build, LINE).0, ["vector", "vector"]);
    let iree = "input.opt.ll -O2 --march=aie2 --function-sections --filetype=obj -o input.o --stack-size-section";
    assert_eq!(forms_after(&build, iree).0, ["vector", "scalar"]);
    with_frames(128, 900);
    let (forms, said) = forms_after(&build, LINE);
    assert!(forms == ["vector", "scalar"] && said.contains("@core_0_2 really took 1060 bytes of stack"), "{said}");
}

#[test]
fn a_function_with_no_legal_form_stays_and_the_rest_is_optimized() {
    let build = Build::new();
    let stubborn = scaling("first").replace("ret void", "call float @cbrtf(float 2.0)\n  ret void");
    build.write("k.ll", &(stubborn + &scaling("second") + "declare float @cbrtf(float)\n"));
    let (forms, said) = forms_after(&build, LINE);
    assert!(forms == ["original", "vector"] && said.contains("@first stays as it came"), "{said}");
    assert!(build.last_build().contains("libm lacks it"));
}

#[test]
fn what_is_compiled_at_o0_is_left_alone() {
    let build = build_of_two();
    let line = LINE.replace("-O2", "-O0");
    assert_eq!(received(&succeed(&mut build.llc(&line))), (line, build.read("k.ll")));
    assert!(build.last_build().contains("passed over: it is compiled at -O0"));

    build.write("k.ll", &(scaling("first").replace("%p) {", "%p) noinline optnone {") + &scaling("second")));
    assert_eq!(forms_after(&build, LINE).0, ["original", "vector"]);
}

#[test]
fn stored_options_hold_in_an_empty_environment_and_the_variable_adds_to_them() {
    let build = build_of_two();
    build.write("my rules/triple.rules", "rule triple:  x: i32 * 3 => x + x + x");
    let options = ["--fp", "flush", "--fp-of", "second=fast", "--rules", "my rules", "--assume", "absent=8", "-q"];
    succeed(build.shim("site/llvm-aie", "tools/my peano").args(options));
    let report = || serde_json::from_str::<serde_json::Value>(&build.read("k.eqsat.json")).unwrap();

    let mut elsewhere = build.llc(&LINE.replace("k.", "../k."));
    assert_eq!(errors(&succeed(elsewhere.env_clear().current_dir(build.path("site")))), "");
    assert_eq!((&report()["fp"], &report()["functions"][1]["fp"]), (&"flush".into(), &"fast".into()));
    succeed(build.llc(LINE).env("AIE_EQSAT_OPTIONS", "--fp exact --disable triple"));
    let cycles = |function: usize| report()["functions"][function]["after"]["cycles"].as_u64().unwrap();
    assert!(report()["fp"] == "exact" && cycles(1) < cycles(0));

    for (mistake, cause) in [("--set=nothing=1", "nothing"), ("--disable=nothing", "nothing"), ("--rules=gone", "gone")]
    {
        assert_stops(build.shim("site/llvm-aie", "other").arg(mistake), cause);
    }
    assert!(!build.path("other").exists());
}

#[test]
fn options_that_suit_one_npu_leave_the_other_alone() {
    let build = build_of_two();
    succeed(build.shim("site/llvm-aie", "tools/my peano").arg("--set=ops.load_to_accumulator.latency=9"));
    build.write("k.ll", "define void @f() {\n  ret void\n}\n");
    assert!(errors(&succeed(&mut build.llc("k.ll -O2 --march=aie2p -o k.o"))).contains("goes to llc unoptimized"));
}

#[test]
fn tables_take_data_memory_only_on_request() {
    let build = Build::new();
    let root = "define <16 x bfloat> @square(<16 x i8> %x) {\n  %wide = uitofp <16 x i8> %x to <16 x bfloat>\n  \
                %y = call <16 x bfloat> @llvm.sqrt.v16bf16(<16 x bfloat> %wide)\n  ret <16 x bfloat> %y\n}\n";
    build.write("k.ll", root);
    for (options, has_table) in [("", false), ("--set memory.table_bytes=2048", true)] {
        succeed(build.llc(LINE).env("AIE_EQSAT_OPTIONS", options));
        assert_eq!(build.read("k.eqsat.ll").contains("aie_eqsat.table"), has_table);
    }
}

#[test]
fn a_manifest_of_version_1_opens_and_one_of_a_later_version_does_not() {
    let build = build_of_two();
    let manifest = |version: u32| format!("version = {version}\npeano = {:?}\n", build.path("site/llvm-aie"));
    build.write("tools/my peano/aie-eqsat-shim.toml", &manifest(1));
    assert_eq!(forms_after(&build, LINE).0, ["vector", "vector"]);
    build.write("tools/my peano/aie-eqsat-shim.toml", &manifest(3));
    assert_stops(&mut build.llc(LINE), "from another version");
}

#[test]
fn the_log_is_bounded_and_the_summary_is_of_the_last_build() {
    let build = build_of_two();
    assert_stops(
        build.command(env!("CARGO_BIN_EXE_aie-eqsat")).args(["last-build", "tools/my peano"]),
        "logged no build",
    );
    let old = r#"{"version":1,"started":5,"ended":6,"tool":"llc","file":"old.ll","passed_over":"","functions":[],"warnings":[]}"#;
    build.write("tools/my peano/aie-eqsat-shim.log", &(format!("{old}\n").repeat(10_000) + "damaged\n"));
    succeed(&mut build.llc(LINE));
    succeed(&mut build.llc("k.bc -o other.o"));

    let log = build.read("tools/my peano/aie-eqsat-shim.log");
    assert!(log.len() < 1 << 20 && log.starts_with(old));
    let summary = build.last_build();
    let starts =
        ["/", "  @first: estimated", "  @second: estimated", "/", "  passed over", "1 optimized and 1 passed over"];
    assert_eq!(summary.lines().count(), starts.len(), "{summary}");
    assert!(summary.lines().zip(starts).all(|(line, start)| line.starts_with(start)), "{summary}");
}

#[test]
fn each_driver_links_with_the_real_clang() {
    let build = Build::new();
    for line in [
        "-O2 --target=aie2-none-unknown-elf -fuse-ld=lld core.o -Wl,--gc-sections -Wl,--orphan-handling=error -Wl,-T,core.ld.script -o core.elf",
        "input.o kernel.o --target=aie2-none-unknown-elf -Wl,--gc-sections -Wl,--orphan-handling=warn -Wl,-T,core_0_2.elf.ld -o core_0_2.elf",
    ] {
        let output = succeed(build.command(build.path("tools/my peano/bin/clang")).args(line.split(' ')).env_clear());
        assert_eq!((received(&output).0.as_str(), errors(&output).as_str()), (line, ""));
    }
}

/// Lists its one job as clang's driver does. That job makes `k.ll` of any source, and an object of it that ends in its
/// text.
const STAND_IN_CLANG: &str = r#"#!/bin/sh
home=${0%/bin/*}
for argument; do
  case $last/$argument in -o/*) output=$argument ;; *.ll) module=$argument ;; esac
  last=$argument
done
case "$*" in
  '-###'*) echo " \"$0\" \"-cc1\" \"-triple\" \"aie2\" \"-emit-obj\" \"-O2\" \"-o\" \"$output\" \"-x\" \"c++\" \"k.cc\"" >&2 ;;
  -cc1*-emit-llvm*) echo 'k.cc:1:1: warning: once' >&2; cp k.ll "$output" ;;
  -cc1*) . "$home/quirks"; cat "$home/usual.o" "$module" > "$output" ;;
  *) echo 'the driver itself' > "$output" ;;
esac
"#;

#[test]
fn a_kernel_is_optimized_on_its_way_through_clang() {
    let build = Build::new();
    let clang = build.write("site/llvm-aie/bin/clang++", STAND_IN_CLANG);
    fs::set_permissions(clang, fs::Permissions::from_mode(0o755)).unwrap();
    succeed(&mut build.shim("site/llvm-aie", "tools/my peano"));
    build.write("k.cc", "");
    build.write(
        "k.ll",
        &format!("target triple = \"aie2-none-unknown-elf\"\n{}{}", scaling("first"), scaling("second")),
    );
    let compile = |quirks: &str| {
        build.add_quirks(quirks);
        let line = "-O2 -std=c++20 --target=aie2-none-unknown-elf -DNDEBUG -I include -c k.cc -o k.o";
        let output = succeed(build.command(build.path("tools/my peano/bin/clang++")).args(line.split(' ')).env_clear());
        (String::from_utf8_lossy(&fs::read(build.path("k.o")).unwrap()).into_owned(), errors(&output))
    };
    let (object, said) = compile("if vectors second; then echo '(in function: second)' >&2; exit 1; fi");
    assert_eq!([form_of(&object, "first"), form_of(&object, "second")], ["vector", "scalar"]);
    assert_eq!(said, "k.cc:1:1: warning: once\n");
    assert_eq!(compile("exit 1"), ("the driver itself\n".to_owned(), String::new()));
    assert!(build.last_build().contains("k.o (clang++)\n  passed over: the back end failed"));
}

#[test]
fn a_library_routine_counts_beside_the_real_code() {
    let build = Build::new();
    let dividing = scaling("second").replace("%p) {", "%p, i64 %a, i64 %b, ptr %q) {");
    let dividing = dividing.replace("ret void", "%c = udiv i64 %a, %b\n  store i64 %c, ptr %q\n  ret void");
    build.write("k.ll", &(scaling("first") + &dividing));
    build.add_quirks("if vectors second; then object=large.o; fi");
    // These two fill the 12,288 bytes of their share exactly.
    build.add_object("large.o", &[("first", 64, 0, &[]), ("second", 12224, 0, &[])]);
    let (forms, said) = forms_after(&build, LINE);
    assert!(forms == ["vector", "scalar"] && said.contains("program memory and may take 12288"), "{said}");
}
