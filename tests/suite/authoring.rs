//! `rules list`, `check`, `try` and `explain`, and the export of e-graphs.

use aie_eqsat::authoring::{self, Fate};
use aie_eqsat::diagnostic::Source;
use aie_eqsat::pipeline::Options;
use aie_eqsat::rules::language;
use std::io::{BufRead, BufReader};
use std::path::Path;
use std::process::{Command, Stdio};

const MODULE: &str = r#"target triple = "aie2"
define i32 @f(i32 %x, i8 %small) {
  %wide = zext i8 %small to i32
  %scaled = mul i32 %x, 11
  %both = xor i32 %scaled, %wide
  %back = xor i32 %both, %scaled
  %sum = sub i32 %back, %scaled
  ret i32 %sum
}
"#;

const VECTORS: &str = r#"target triple = "aie2"
define <16 x bfloat> @"a<b\22"(<16 x bfloat> %x) {
  %y = fmul <16 x bfloat> %x, %x
  ret <16 x bfloat> %y
}
"#;

const LOOP: &str = r#"target triple = "aie2"
define void @f(ptr noalias align 64 %in, ptr noalias align 64 %out) {
entry:
  br label %loop
loop:
  %i = phi i32 [ 0, %entry ], [ %next, %loop ]
  %from = getelementptr i32, ptr %in, i32 %i
  %x = load i32, ptr %from
  %y = add i32 %x, 7
  %to = getelementptr i32, ptr %out, i32 %i
  store i32 %y, ptr %to
  %next = add i32 %i, 1
  %more = icmp ult i32 %next, 1024
  br i1 %more, label %loop, label %exit
exit:
  ret void
}
"#;

const UNDO: &str = "rule undo:  (a: i32 ^ b) ^ a => b";

/// The fates of some rules on [`MODULE`], with no simplification to get there first, and none to select intrinsics.
fn fates(rules: &str) -> Vec<Fate> {
    let rules = language::parse(&Source::new("mine.rules", rules)).unwrap();
    let options = Options { disabled: vec!["simplify".into(), "aie2-selection".into()], ..Options::default() };
    let trial = authoring::try_rules(&Source::new("f.ll", MODULE), &options, &rules).unwrap();
    trial.rules.into_iter().map(|rule| rule.fate).collect()
}

fn command(folder: &Path, arguments: &str) -> Command {
    let mut command = Command::new(env!("CARGO_BIN_EXE_aie-eqsat"));
    command.args(arguments.split(' ')).current_dir(folder);
    command
}

fn folder_with(files: &[(&str, &str)]) -> tempfile::TempDir {
    let folder = tempfile::tempdir().unwrap();
    files.iter().for_each(|(name, text)| std::fs::write(folder.path().join(name), text).unwrap());
    folder
}

/// Checks the exit status, and that each of `expected` is in what the command printed.
#[track_caller]
fn expect(folder: &Path, arguments: &str, status: i32, expected: &[&str]) {
    let output = command(folder, arguments).output().unwrap();
    let text = String::from_utf8([output.stdout, output.stderr].concat()).unwrap();
    assert_eq!(output.status.code(), Some(status), "{text}");
    expected.iter().for_each(|words| assert!(text.contains(words), "no `{words}` in:\n{text}"));
}

#[test]
fn each_way_of_doing_nothing_is_told_apart() {
    let cases = [
        ("rule a fp fast:  x: i32 * 11 => x", "not loaded: it needs --fp fast"),
        ("rule b:  udiv(x: i32, 11) => x", "the e-graph holds no `udiv`"),
        ("rule c:  x: i32 * 12 => x", "(@f, line 4), where `11` is not `12`"),
        ("rule d:  x: i16 * 11 => x", "has the type i32, and the rule is for i16"),
        ("rule e:  mul[nsw](x: i32, 11) => x", "`mul` lacks [nsw]"),
        ("rule f:  x: i32 - x => 0", "`x` would be both `%back` and `%scaled`"),
        ("rule g:  (x: i32 ^ y) - (x + z) => y", "`mul<i32>(%x, 11)` is not `add(x, z)`"),
        ("rule h on vectors:  x: i32 * 11 => x", "but the rule says `on vectors`"),
        ("rule i:  x: i32 * #c => x  if icmp.sgt(#c, 0), icmp.slt(#c, 8)", "`icmp.slt(#c, 8)` is false"),
        ("rule j:  x: i32 * 11 => x  if icmp.sge(x, 0)", "`icmp.sge(x, 0)` cannot be shown true with x unknown"),
        ("rule k:  x: i32 * 11 => x * 11", "which has that form already"),
        (
            "rule l:  x: i32 * 11 => bitcast<i32>(acc.fadd(bitcast<f32>(x), 1.0))",
            "no rule gives `acc.fadd<f32>` a legal",
        ),
        ("phase soften\nrule m:  x: i32 * 11 => x", "`phase soften` skips scalars"),
        ("target other\nrule n:  x: i32 * 11 => x", "it is for the target other"),
    ];
    let fates = fates(&cases.map(|(rule, _)| rule).join("\n"));
    for (fate, (rule, expected)) in fates.iter().zip(cases) {
        assert!(fate.to_string().contains(expected), "{rule}\n{fate}");
    }
}

#[test]
fn a_dearer_result_loses_by_more() {
    let rules = "rule dear:  x: i32 * 11 => x * 5 + x * 6\nrule dearer:  x: i32 * 11 => x * 2 + x * 4 + x * 14 - x * 9";
    let [Fate::Lost { cycles: dear, .. }, Fate::Lost { cycles: dearer, .. }] = fates(rules)[..] else {
        panic!("{:?}", fates(rules));
    };
    assert!(0.0 < dear && dear < dearer, "{dear} {dearer}");
}

#[test]
fn a_rule_that_only_prepares_for_another_is_not_called_a_loser() {
    let rules = "rule prepare:  x: i32 * 11 => x * 12 - x\nrule finish:  y: i32 - (x * 12 - x) => y";
    assert!(matches!(fates(rules)[..], [Fate::Enabled, Fate::Used { .. }]), "{:?}", fates(rules));
}

#[test]
fn try_shows_matches_cost_and_diff() {
    let folder = folder_with(&[("f.ll", MODULE), ("mine.rules", UNDO)]);
    let expected = ["undo: 1 match, 1 rewrite", "used: it rewrote", "cycles (-", "--- without the rules", "\n-  %b"];
    expect(folder.path(), "rules try mine.rules f.ll --disable simplify", 0, &expected);
}

#[test]
fn try_names_the_rule_that_used_up_the_budget() {
    let folder = folder_with(&[("f.ll", MODULE), ("mine.rules", "rule grow:  x: i32 - y => (x + y) - (y + y)")]);
    let expected = ["a budget ended the search of @f; the rule grow keeps rewriting its own results"];
    expect(folder.path(), "rules try mine.rules f.ll --node-budget 100", 0, &expected);
}

#[test]
fn try_gives_a_vector_the_line_of_its_operation_and_keeps_a_namesake_apart() {
    let rules = "rule dear on vectors:  x: i32 + 7 => 8 - (1 - x)\nrule shift-right:  udiv(x: i32, 8) => lshr(x, 3)";
    let folder = folder_with(&[("f.ll", LOOP), ("mine.rules", rules)]);
    let expected = ["`add<v", "(@f, line 9)", "has the name `shift-right` too", "mine/shift-right: 0 matches"];
    expect(folder.path(), "rules try mine.rules f.ll", 0, &expected);
}

#[test]
fn a_fault_in_a_built_in_definition_is_put_at_its_call() {
    let text = "rule fine:  x: i16 + 0 => x\nrule t:  and(icmp.eq(x: i16, 0), is_nan(add(x, 1))) => icmp.ne(x, x)";
    let error = authoring::parse_rules(&Source::new("mine.rules", text)).unwrap_err();
    assert_eq!((error.file.as_str(), error.line), ("mine.rules", 2));
    assert!(error.source_line[error.column - 1..].starts_with("is_nan("), "{error}");
}

#[test]
fn the_summary_ranks_loops_by_their_cycles_and_the_json_holds_it() {
    let (head, body) = LOOP.split_once("loop:\n").unwrap();
    let first = "short:\n  %j = phi i32 [ 0, %entry ], [ %k, %short ]\n  store volatile i32 %j, ptr %out\n  %k = add i32 %j, 1\n  %again = icmp ult i32 %k, 9\n  br i1 %again, label %short, label %loop\n";
    let text = format!("{}{first}loop:\n{}", head.replace("%loop", "%short"), body.replace("%entry", "%short"));
    let report = aie_eqsat::pipeline::optimize(&Source::new("f.ll", &text), &Options::default()).unwrap().report;
    let summary = report.functions[0].summary();
    let ranked: Vec<_> = summary.remarks.iter().filter(|remark| remark.share.is_some()).collect();
    assert_eq!((&ranked[0].lines[..], &ranked[1].lines[..]), (&[12][..], &[6][..]), "{summary}");
    assert!(ranked[0].details[0].contains("a trip, where slot"), "{summary}");
    let json = serde_json::to_value(&report).unwrap();
    assert_eq!(json["functions"][0]["summary"], serde_json::to_value(&summary).unwrap());
}

#[test]
fn watch_outlives_a_broken_file() {
    let folder = folder_with(&[("f.ll", MODULE), ("mine.rules", "rule broken:")]);
    let mut watcher = command(folder.path(), "rules try mine.rules f.ll --watch");
    let mut watcher = watcher.stdout(Stdio::piped()).stderr(Stdio::null()).spawn().unwrap();
    let mut lines = BufReader::new(watcher.stdout.take().unwrap()).lines().map(Result::unwrap);
    let first = lines.next();
    std::fs::write(folder.path().join("mine.rules"), UNDO).unwrap();
    let ran_again = lines.any(|line| line.starts_with("undo: "));
    watcher.kill().and_then(|()| watcher.wait()).unwrap();
    assert!(first.is_some_and(|line| line.starts_with("error: mine.rules:1:")) && ran_again);
}

#[test]
fn check_finds_type_errors_duplicates_and_idle_rules() {
    let again =
        format!("{UNDO}\nrule again:  q ^ (p: i32 ^ q) => p\nrule zero:  x: i32 + 0 => x\nrule far:  x: i32 * 12 => x");
    let ill_typed = "\nrule mixed:  x: i32 + y: i16 => x";
    let folder = folder_with(&[("f.ll", MODULE), ("a.rules", &again), ("b.rules", ill_typed), ("c.rules", UNDO)]);
    let expected = [
        "error: b.rules:2:",
        "`again` repeats `undo` at a.rules:1",
        "at rules/simplify.rules:",
        "`far` never fires; no match",
    ];
    expect(folder.path(), "rules check a.rules b.rules --on f.ll", 1, &expected);
    expect(folder.path(), "rules check c.rules --on f.ll --disable simplify", 0, &["1 rule, 0 errors, 0 warnings"]);
}

#[test]
fn the_built_in_rules_have_no_duplicates() {
    let complaints: Vec<String> = authoring::duplicates(language::built_in()).iter().map(ToString::to_string).collect();
    assert!(complaints.is_empty(), "{}", complaints.join("\n"));
}

#[test]
fn list_has_native_and_declared_rules() {
    let folder = folder_with(&[("mine.rules", UNDO)]);
    expect(folder.path(), "rules list --rules mine.rules", 0, &["plan-nest", "mine (1 rule)", "(mine.rules:1)"]);
    expect(folder.path(), "rules list no-such-thing", 2, &["no rule has `no-such-thing`"]);
}

#[test]
fn explain_follows_a_value_to_its_intrinsic() {
    let folder = folder_with(&[("v.ll", VECTORS), ("loop.ll", LOOP)]);
    let expected = ["line 3: %y = fmul<v16bf16>(%x, %x)", "=> acc.", "in the output: ", "llvm.aie2.bf."];
    expect(folder.path(), "rules explain v.ll %y --fp flush", 0, &expected);
    expect(folder.path(), "rules explain loop.ll y", 0, &["plan-nest: add<i32>(%x, 7) => add<v", "add<v16i32>"]);
    expect(folder.path(), "rules explain loop.ll %absent", 2, &["no instruction computes `%absent`"]);
    expect(folder.path(), "rules explain v.ll --fp flush --rule bf16-softening", 0, &["used: ", "not loaded: "]);
}

#[test]
fn a_rule_is_credited_where_a_split_store_takes_only_pieces_of_its_result() {
    let kernels = Path::new(env!("CARGO_MANIFEST_DIR")).join("examples/kernels");
    expect(&kernels, "rules explain hadamard_bf16.ll --fp flush %mul", 0, &["bf16-mul-flush: fmul<v"]);
    expect(&kernels, "rules explain hadamard_bf16.ll --fp flush --rule bf16-mul-flush", 0, &["\n  used: "]);
}

#[test]
fn an_exported_graph_is_closed_and_its_chosen_nodes_are_a_legal_program() {
    let folder = folder_with(&[("v.ll", VECTORS)]);
    expect(folder.path(), "v.ll --fp flush -o out.ll --egraph g.json", 0, &[]);
    expect(folder.path(), "v.ll --fp flush -o out.ll --egraph g.dot", 0, &[]);
    expect(folder.path(), "v.ll --egraph g.png", 2, &[".json or .dot"]);
    let read = |name| std::fs::read_to_string(folder.path().join(name)).unwrap();
    let graph: serde_json::Value = serde_json::from_str(&read("g.json")).unwrap();
    let nodes = graph["nodes"].as_object().unwrap();
    let children = nodes.values().flat_map(|node| node["children"].as_array().unwrap());
    assert!(children.into_iter().all(|child| nodes.contains_key(child.as_str().unwrap())));
    let chosen = graph["class_data"].as_object().unwrap().values().filter_map(|class| class["chosen"].as_str());
    let chosen: Vec<_> = chosen.map(|id| &nodes[id]).collect();
    assert!(chosen.iter().all(|node| node["subsumed"] == false));
    assert!(chosen.iter().any(|node| node["op"].as_str().unwrap().starts_with("llvm.aie2.")));
    assert!(nodes.values().any(|node| node["op"] == "fmul<v16bf16>" && node["subsumed"] == true));
    assert_eq!(read("g.dot").matches("fillcolor=").count(), nodes.len());
}

#[test]
fn completions_know_the_subcommands() {
    expect(Path::new("."), "completions bash", 0, &["explain", "--shard"]);
}
