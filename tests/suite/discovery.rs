//! `aie-eqsat rules discover`: what it writes is proven, pays, and is the same however the run is cut up.

use std::fs;
use std::process::Command;

/// Two loops, each with a long way round to one instruction.
const DETOURS: &str = include_str!("discovery/detours.ll");

const MASKED: &str = "define <32 x i16> @masked(<32 x i16> %a) {
  %low = and <32 x i16> %a, splat (i16 37)
  %high = and <32 x i16> %a, splat (i16 -38)
  %less = sub <32 x i16> %a, %high
  %sum = add <32 x i16> %less, %low
  ret <32 x i16> %sum
}";

/// The shortcut `a + b` is wrong for one pair of operands in 2^32, which no sample meets.
const NEARLY_A_SUM: &str = "define <32 x i16> @nearly(<32 x i16> %a, <32 x i16> %b) {
  %sum = add <32 x i16> %a, %b
  %mixed = mul <32 x i16> %a, splat (i16 12345)
  %first = icmp eq <32 x i16> %mixed, splat (i16 777)
  %second = icmp eq <32 x i16> %sum, splat (i16 4242)
  %both = and <32 x i1> %first, %second
  %result = select <32 x i1> %both, <32 x i16> %b, <32 x i16> %sum
  ret <32 x i16> %result
}";

struct Folder(tempfile::TempDir);

impl Folder {
    fn with(files: &[(&str, &str)]) -> Folder {
        let folder = Folder(tempfile::tempdir().unwrap());
        files.iter().for_each(|(name, text)| fs::write(folder.0.path().join(name), text).unwrap());
        folder
    }

    fn read(&self, name: &str) -> String {
        fs::read_to_string(self.0.path().join(name)).unwrap()
    }

    /// Checks whether it succeeds, and returns all that it printed.
    #[track_caller]
    fn run(&self, arguments: &str, succeeds: bool) -> String {
        let mut command = Command::new(env!("CARGO_BIN_EXE_aie-eqsat"));
        let output = command.args(arguments.split(' ')).current_dir(self.0.path()).output().unwrap();
        let said = String::from_utf8([output.stdout, output.stderr].concat()).unwrap();
        assert!(output.status.success() == succeeds && !said.contains("panicked"), "{arguments}: {said}");
        said
    }

    #[track_caller]
    fn discover(&self, arguments: &str) -> String {
        self.run(&format!("rules discover --cost aie2 --replace -o found.rules {arguments}"), true);
        self.read("found.rules")
    }

    fn cycles(&self, arguments: &str) -> u64 {
        self.run(&format!("{arguments} --cost aie2 -q -o out.ll --report report.json"), true);
        let report: serde_json::Value = serde_json::from_str(&self.read("report.json")).unwrap();
        report["functions"][0]["after"]["cycles"].as_u64().unwrap()
    }
}

#[test]
fn found_rules_are_general_proven_and_pay() {
    let folder = Folder::with(&[("detours.ll", DETOURS)]);
    let found = folder.discover("detours.ll");
    assert!(found.contains("for T in i8, i16, i32:\n  (a: T | b: T) + (a & b) => "), "{found}");
    assert!(found.contains("# detours.ll takes "), "{found}");
    folder.run("rules prove found.rules", true);
    assert!(folder.cycles("detours.ll --rules found.rules") < folder.cycles("detours.ll"));
    // What is in force implies them.
    fs::rename(folder.0.path().join("found.rules"), folder.0.path().join("known.rules")).unwrap();
    assert!(!folder.discover("detours.ll --rules known.rules").contains("\nrule "));
}

#[test]
fn a_constant_becomes_a_variable() {
    let found = Folder::with(&[("masked.ll", MASKED)]).discover("masked.ll");
    assert!(found.contains("#k") && !found.contains("37"), "{found}");
}

#[test]
fn a_shortcut_that_only_the_prover_can_fault_is_not_written() {
    let folder = Folder::with(&[("nearly.ll", NEARLY_A_SUM)]);
    folder.discover("nearly.ll");
    folder.cycles("nearly.ll --rules found.rules");
    assert!(folder.read("out.ll").contains("4242"));
}

#[test]
fn a_shuffle_becomes_a_few_lane_moves() {
    // The order in which an FFT wants its inputs.
    let mask: Vec<String> = (0..16_u8).map(|lane| format!("i32 {}", lane.reverse_bits() >> 4)).collect();
    let text = format!(
        "define <16 x i32> @bit_reversed(<16 x i32> %a, <16 x i32> %b) {{
           %mixed = shufflevector <16 x i32> %a, <16 x i32> %b, <16 x i32> <{}>
           ret <16 x i32> %mixed
         }}",
        mask.join(", ")
    );
    let folder = Folder::with(&[("shuffle.ll", &text)]);
    let found = folder.discover("shuffle.ll");
    assert!(found.contains("found-shufflevector"), "{found}");
    folder.run("rules prove found.rules", true);
    assert!(folder.cycles("shuffle.ll --rules found.rules") < folder.cycles("shuffle.ll"));
}

#[test]
fn threads_shards_and_line_ends_change_nothing() {
    let saved_on_windows = format!("\u{feff}{}", DETOURS.replace('\n', "\r\n"));
    let folder = Folder::with(&[("detours.ll", DETOURS), ("masked.ll", MASKED)]);
    let whole = folder.discover("detours.ll masked.ll -j 1");
    fs::write(folder.0.path().join("detours.ll"), saved_on_windows).unwrap();
    assert_eq!(folder.discover("detours.ll masked.ll -j 3"), whole);

    let rules = |text: &str| -> Vec<String> { text.split("\n\n").skip(1).map(|rule| rule.trim().to_owned()).collect() };
    let shares = ["1/2", "2/2"].map(|shard| rules(&folder.discover(&format!("detours.ll masked.ll --shard {shard}"))));
    assert!(shares.iter().all(|share| !share.is_empty()));
    assert_eq!(shares.concat(), rules(&whole));
}

#[test]
fn the_shipped_finds_can_be_left_out_of_a_search() {
    let folder = Folder::with(&[("in.ll", DETOURS)]);
    assert!(folder.discover("in.ll --rounds 1 --disable discovered").contains("=> b + a"));
}

#[test]
fn mistakes_are_named_and_leave_the_output_alone() {
    const MINE: &str = "rule mine: x: i8 - x => 0";
    let on = |triple: &str| format!("target triple = \"{triple}\"\n{MASKED}");
    let (first, second) = (on("aie2"), on("aie2p"));
    let broken = first.replace("%less, %low", "%less, %missing");
    let folder = Folder::with(&[("a.ll", &first), ("b.ll", &second), ("broken.ll", &broken), ("mine.rules", MINE)]);
    for (arguments, expected) in [
        ("a.ll -o mine.rules", "mine.rules exists"),
        ("a.ll broken.ll -o mine.rules --replace", "broken.ll:6:"),
        ("a.ll b.ll -o mine.rules --replace", "different targets"),
        ("a.ll -o nowhere/found.rules", "its folder does not exist"),
        ("a.ll -o . --replace", "it is a folder"),
        ("a.ll -o found.rules --expressions 0", "--expressions"),
        ("a.ll -o a.ll --replace", "is one of the inputs"),
        ("a.ll --rules mine.rules -o ./mine.rules --replace", "is one of the inputs"),
    ] {
        let said = folder.run(&format!("rules discover {arguments}"), false);
        assert!(said.contains(expected), "{arguments}: {said}");
        assert_eq!((folder.read("mine.rules"), folder.read("a.ll")), (MINE.to_owned(), first.clone()));
    }
}
