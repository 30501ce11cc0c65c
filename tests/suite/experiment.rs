//! `aie-eqsat experiment`: however a run is cut up, it gives the rows of one clean run.

use serde_json::Value;
use std::fs;
use std::path::Path;
use std::process::{Command, Stdio};

const PLAN: &str = r#"version = 1
inputs = ["inputs"]
rules = ["mine.rules"]
cost = ["aie2", "model.toml"]
disable = [[], ["simplify"]]
extractor = ["greedy", "exact"]
"#;
const INPUTS: usize = 3;
const CELLS: usize = INPUTS * 8;

struct Lab(tempfile::TempDir);

impl Lab {
    fn new(plan: &str) -> Lab {
        let lab = Lab(tempfile::tempdir().unwrap());
        fs::create_dir(lab.0.path().join("inputs")).unwrap();
        (0..INPUTS).for_each(|index| lab.write(&format!("inputs/{index}.ll"), &module(index + 3)));
        lab.write("plan.toml", plan);
        lab.write("mine.rules", "rule triple:  x: i32 * 3 => x + x + x");
        lab.write("model.toml", aie_eqsat::cost::Model::built_in_text("generic").unwrap());
        lab
    }

    fn write(&self, name: &str, text: &str) {
        fs::write(self.0.path().join(name), text).unwrap();
    }

    fn read(&self, name: &str) -> String {
        fs::read_to_string(self.0.path().join(name)).unwrap_or_default()
    }

    fn command(&self, arguments: &str) -> Command {
        let mut command = Command::new(env!("CARGO_BIN_EXE_aie-eqsat"));
        command.arg("experiment").args(arguments.split(' ')).current_dir(self.0.path());
        command
    }

    /// Checks the exit status, and that standard error has the expected words.
    #[track_caller]
    fn run(&self, arguments: &str, status: i32, expected: &str) {
        let output = self.command(arguments).output().unwrap();
        let errors = String::from_utf8(output.stderr).unwrap();
        assert!(output.status.code() == Some(status) && errors.contains(expected), "{}: {errors}", output.status);
    }

    /// All that a run wrote, timings aside.
    fn results(&self, folder: &str) -> (Value, [String; 2]) {
        let mut results: Value = serde_json::from_str(&self.read(&format!("{folder}/results.json"))).unwrap();
        results["rows"].as_array_mut().unwrap().iter_mut().for_each(|row| row["seconds"] = Value::Null);
        (results, ["cycles", "ratios"].map(|plot| self.read(&format!("{folder}/{plot}.svg"))))
    }
}

fn module(factor: usize) -> String {
    format!("define i32 @f(i32 %x) {{\n  %y = mul i32 %x, {factor}\n  %z = add i32 %y, 0\n  ret i32 %z\n}}\n")
}

#[test]
fn a_killed_run_resumes_to_the_rows_of_a_clean_one() {
    let lab = Lab::new(PLAN);
    lab.run("plan.toml -o clean", 0, &format!("{CELLS} cells run, 0 kept"));
    assert_eq!(lab.results("clean").0["rows"].as_array().unwrap().len(), CELLS);

    let mut child =
        lab.command("plan.toml -o killed -j 1").stdout(Stdio::null()).stderr(Stdio::null()).spawn().unwrap();
    while lab.read("killed/rows.jsonl").lines().count() <= CELLS / 2 && child.try_wait().unwrap().is_none() {
        std::thread::sleep(std::time::Duration::from_millis(1));
    }
    child.kill().and_then(|()| child.wait()).unwrap();
    // Wherever the kill landed, leave half of the rows and a torn line.
    let journal = lab.read("killed/rows.jsonl");
    let half: usize = journal.split_inclusive('\n').take(CELLS / 2).map(str::len).sum();
    lab.write("killed/rows.jsonl", &journal[..journal.len().min(half + 100)]);

    lab.run("plan.toml -o killed", 0, &format!("{0} cells run, {0} kept", CELLS / 2));
    assert_eq!(lab.results("killed"), lab.results("clean"));
    lab.run("plan.toml -o killed", 0, &format!("0 cells run, {CELLS} kept"));
}

#[test]
fn shards_merge_to_the_rows_of_a_clean_run() {
    let lab = Lab::new(&format!("{PLAN}export = ['dot']"));
    lab.run("plan.toml -o clean", 0, "0 failed");
    let together =
        ["1/3", "2/3"].map(|shard| lab.command(&format!("plan.toml -o shared --shard {shard}")).spawn().unwrap());
    assert!(together.map(|mut shard| shard.wait().unwrap().success()) == [true; 2]);
    lab.run("plan.toml -o shared --merge", 2, &format!("{} of {CELLS} cells have no row", CELLS / 3));
    lab.run("plan.toml -o elsewhere --shard 3/3", 0, &format!("{} cells run", CELLS / 3));
    lab.run("plan.toml -o shared --merge elsewhere", 0, &format!("{CELLS} cells merged"));
    assert_eq!(lab.results("shared"), lab.results("clean"));
    assert_eq!(lab.0.path().join("shared/egraphs").read_dir().unwrap().count(), CELLS);
    lab.run("plan.toml --shard 0/3", 2, "K from 1 to N");
}

#[test]
fn a_row_is_kept_only_while_all_that_decides_it_stays() {
    let lab = Lab::new(PLAN);
    lab.run("plan.toml", 0, "0 kept");
    lab.write("plan.toml", &format!("# A comment changes nothing.\n{PLAN}"));
    lab.run("plan.toml", 0, &format!("0 cells run, {CELLS} kept"));
    lab.write("inputs/0.ll", &module(9));
    lab.run("plan.toml", 0, &format!("{} cells run", CELLS / INPUTS));
    lab.write("model.toml", &(lab.read("model.toml") + "\n# edited\n"));
    lab.run("plan.toml", 0, &format!("{} cells run", CELLS / 2));
    lab.write("mine.rules", "");
    lab.run("plan.toml", 0, &format!("{CELLS} cells run"));
}

#[test]
fn the_results_of_another_plan_are_not_overwritten() {
    let lab = Lab::new("version = 1\ninputs = ['inputs/*.ll']\ncost = ['generic']\n");
    lab.run("plan.toml", 0, "the results are in plan.results");
    let before = lab.read("plan.results/results.csv");
    lab.write("other.toml", &lab.read("plan.toml"));
    lab.run("other.toml -o plan.results", 2, "the results of another plan, plan.toml");
    lab.write("plan.toml", &(lab.read("plan.toml") + "fp = ['exact', 'fast']"));
    lab.run("plan.toml", 2, "with other settings");
    lab.run("plan.toml -o inputs", 2, "files that no experiment wrote");
    assert_eq!(lab.read("plan.results/results.csv"), before);
    lab.run("plan.toml --replace", 0, &format!("{INPUTS} cells run, {INPUTS} kept"));
}

#[test]
fn a_failing_cell_is_a_row_and_names_stay_text() {
    let lab = Lab::new("version = 1\ninputs = ['*.ll']\ncost = ['generic']\n");
    lab.write("broken.ll", "define");
    lab.write("=1+1,&.ll", &module(3).replace("@f", "@-f"));
    lab.run("./plan.toml", 1, "failed: broken.ll: broken.ll:1:");
    let csv = lab.read("plan.results/results.csv");
    assert!(csv.contains("\n\"'=1+1,&.ll\",generic,") && csv.contains(",ok,'-f,"), "{csv}");
    assert!(csv.contains("\nbroken.ll,generic,") && csv.contains(",error,"), "{csv}");
    let plot = lab.read("plan.results/cycles.svg");
    assert!(plot.contains(">=1+1,&amp;</text>") && plot.contains(env!("CARGO_PKG_VERSION")), "{plot}");
}

#[test]
fn a_bad_plan_is_refused_with_its_line() {
    let lab = Lab::new("");
    for (plan, expected) in [
        ("version = 2\nnew = 1", "plan.toml:1:11: this release reads plans of version 1"),
        ("version = 1\ninputs = ['absent/*.ll']", "plan.toml:2:11: no file matches"),
        ("version = 1\ninputs = ['inputs']\nextracter = []", "plan.toml:3:1: unknown field `extracter`"),
        ("version = 1\ninputs = ['inputs']\nfp = []", "plan.toml:3:6: an axis needs a value"),
        ("version = 1\ninputs = ['inputs']\nfp = ['fast', 'fast']", "plan.toml:3:15: the axis has this value"),
        ("version = 1\ninputs = ['inputs']\ndisable = [['simplfy']]", "plan.toml:3:12: no rule or family"),
        ("version = 1\ninputs = ['inputs']\ncost = ['aie2']\nset = [['slot.S=2']]", "plan.toml:4:8: --set slot.S=2"),
    ] {
        lab.write("plan.toml", plan);
        lab.run("plan.toml", 2, expected);
    }
    lab.write("plan.toml", PLAN);
    lab.write("mine.rules", "\nrule halve:  sdiv(x: i32, 2) => ashr(x, 1)");
    lab.run("plan.toml", 2, "mine.rules:2:1: the rule `halve` is wrong");
    assert!(!lab.0.path().join("plan.results").exists());
}

#[test]
fn the_example_plans_load() {
    let examples = Path::new(env!("CARGO_MANIFEST_DIR")).join("examples");
    for name in ["ablation", "extractors", "second-store"] {
        let plan = aie_eqsat::experiment::Plan::read(&examples.join(name).with_extension("toml")).unwrap();
        assert!(plan.variants.len() > 1 && plan.cell_count() > plan.variants.len());
    }
}
