//! Runs every `.ll` file in `tests/files` as its comments say. `tests/files/README.md` lists the directives.

use aie_eqsat::diagnostic::Source;
use aie_eqsat::ops::FpMode;
use aie_eqsat::verify::{self, Effort, Outcome};
use aie_eqsat::{cost, legalize, pipeline};
use rayon::prelude::*;
use serde_json::Value;
use std::path::{Path, PathBuf};
use std::process::Command;

const FOLDER: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/tests/files");

const UPDATE: &str = "UPDATE_EXPECTED";

struct Run {
    status: Option<i32>,
    output: String,
    summary: String,
    report: Value,
}

fn files() -> Vec<PathBuf> {
    let paths = std::fs::read_dir(FOLDER).unwrap().map(|entry| entry.unwrap().path());
    let mut paths: Vec<PathBuf> = paths.filter(|path| path.extension().is_some_and(|each| each == "ll")).collect();
    paths.sort();
    paths
}

/// The comments of the form `; WORD: TEXT`, with their line numbers.
fn directives(text: &str) -> impl Iterator<Item = (usize, &str, &str)> {
    let comments = (1..).zip(text.lines()).filter_map(|(line, text)| Some((line, text.strip_prefix("; ")?)));
    let pairs =
        comments.filter_map(|(line, comment)| comment.split_once(':').map(|(word, rest)| (line, word, rest.trim())));
    pairs.filter(|(_, word, _)| word.chars().all(|letter| letter.is_ascii_uppercase() || letter == '-'))
}

/// A bound that is further from its result than this would let a regression through.
fn loosest_bound(result: u64) -> u64 {
    result + result / 10
}

impl Run {
    fn new(input: &Path, options: &[String]) -> Run {
        let report = tempfile::Builder::new().suffix(".json").tempfile().unwrap().into_temp_path();
        let mut command = Command::new(env!("CARGO_BIN_EXE_aie-eqsat"));
        let ran = command.current_dir(FOLDER).arg(input).args(options).arg("--report").arg(&report).output().unwrap();
        let [output, summary] = [ran.stdout, ran.stderr].map(|bytes| String::from_utf8(bytes).unwrap());
        let report = serde_json::from_slice(&std::fs::read(report).unwrap()).unwrap_or_default();
        Run { status: ran.status.code(), output, summary, report }
    }

    fn functions(&self) -> impl Iterator<Item = &Value> {
        self.report["functions"].as_array().into_iter().flatten()
    }

    fn total(&self, figure: &str) -> u64 {
        self.functions().map(|function| function["after"][figure].as_u64().unwrap()).sum()
    }

    /// How often the bodies of the functions hold some text.
    fn count(&self, text: &str) -> usize {
        self.output.lines().filter(|line| line.starts_with(' ')).map(|line| line.matches(text).count()).sum()
    }

    /// Whether the bodies of the functions hold these texts, in this order.
    fn has_in_order(&self, texts: &[&str]) -> bool {
        let mut lines = self.output.lines().filter(|line| line.starts_with(' '));
        texts.iter().all(|text| lines.any(|line| line.contains(text)))
    }

    fn judge(&self, input: &Source, options: &[String]) -> Result<(), String> {
        let overrides = options.windows(2).filter(|pair| pair[0] == "--set").map(|pair| pair[1].clone());
        let (overrides, name) = (Vec::from_iter(overrides), self.report["model"].as_str());
        let load = |source: &Source| pipeline::load(source, name, &overrides).map_err(|error| error.to_string());
        let ((before, model), (after, _)) = (load(input)?, load(&Source::new("the output", &self.output))?);
        if let Some(complaint) = cost::check(&model, &after).first() {
            return Err(complaint.to_string());
        }
        let fp: FpMode = serde_json::from_value(self.report["fp"].clone()).unwrap();
        let settings = verify::Options { fp, device: None, effort: Effort::QUICK, seed: 0 };
        match verify::compare_on(&model, &before, &after, &settings).outcome {
            Outcome::Same => Ok(()),
            other => Err(other.to_string()),
        }
    }

    fn meets(&self, word: &str, text: &str, previous: Option<&Run>) -> Option<bool> {
        let (first, rest) = text.split_once(' ').unwrap_or((text, ""));
        Some(match word {
            "HAS" => self.count(text) > 0,
            "IN-ORDER" => self.has_in_order(&Vec::from_iter(text.split(" ... "))),
            "LACKS" => self.count(text) == 0,
            "COUNT" => self.count(rest) == first.parse::<usize>().ok()?,
            "AT-MOST" if ["cycles", "bytes", "stack"].contains(&rest) => {
                (self.total(rest)..=loosest_bound(self.total(rest))).contains(&first.parse::<u64>().ok()?)
            }
            "SLOWER" => self.total("cycles") >= first.parse::<u64>().ok()? * previous?.total("cycles"),
            "USES" => text.split(' ').all(|rule| {
                self.functions().any(|function| function["rules_used"].as_array().unwrap().contains(&rule.into()))
            }),
            "SAYS" => self.summary.contains(text),
            "FAILS" => matches!(self.status, Some(1 | 2)) && self.output.is_empty() && self.summary.contains(text),
            _ => return None,
        })
    }
}

fn check(path: &Path) -> Result<(), String> {
    let text = std::fs::read_to_string(path).unwrap();
    let directives: Vec<_> = directives(&text).collect();
    let (mut input, mut previous) = (path.to_owned(), None);
    let mut lines: Vec<String> = text.lines().map(str::to_owned).collect();
    for section in directives.chunk_by(|_, (_, word, _)| !["RUN", "INPUT"].contains(word)) {
        let (line, word, rest) = section[0];
        if word == "INPUT" {
            input = Path::new(FOLDER).join(rest);
            continue;
        }
        let fault = |line: usize, cause: &str| format!("{}:{line}: {cause}", path.display());
        let options = shlex::split(rest).filter(|_| word == "RUN").ok_or(fault(line, "expected RUN and options"))?;
        let run = Run::new(&input, &options);
        if section.iter().all(|&(_, word, _)| word != "FAILS") {
            let source = Source::new("the input", &std::fs::read_to_string(&input).unwrap());
            let verdict = if run.status == Some(0) { run.judge(&source, &options) } else { Err(run.summary.clone()) };
            verdict.map_err(|cause| fault(line, &cause))?;
        }
        for &(line, word, text) in &section[1..] {
            if !run.meets(word, text, previous.as_ref()).ok_or(fault(line, "not a directive"))? {
                if word == "AT-MOST" && std::env::var_os(UPDATE).is_some() {
                    let (_, figure) = text.split_once(' ').unwrap();
                    let bound = u64::midpoint(run.total(figure), loosest_bound(run.total(figure)));
                    lines[line - 1] = format!("; AT-MOST: {bound} {figure}");
                    std::fs::write(path, lines.join("\n") + "\n").unwrap();
                    continue;
                }
                let used: Vec<String> = run.functions().map(|function| function["rules_used"].to_string()).collect();
                let seen = [run.summary.clone(), used.join("\n"), run.output.clone()].join("\n");
                return Err(fault(line, &format!("{word}: {text}\n{UPDATE}=1 refreshes bounds.\n{seen}")));
            }
        }
        previous = Some(run);
    }
    previous.map(drop).ok_or(format!("{}: no RUN line", path.display()))
}

#[test]
fn every_file_meets_its_directives() {
    let wanted = std::env::var("FILE_TEST").unwrap_or_default();
    let paths: Vec<PathBuf> = files().into_iter().filter(|path| path.to_string_lossy().contains(&wanted)).collect();
    let faults: Vec<String> = paths.par_iter().filter_map(|path| check(path).err()).collect();
    assert!(!paths.is_empty() && faults.is_empty(), "{}", faults.join("\n\n"));
}

/// Native rules cannot be proven, so each must be behind some output that the interpreter compares with its input.
#[test]
fn every_native_rule_has_a_differential_test() {
    let texts: Vec<String> = files().iter().map(|path| std::fs::read_to_string(path).unwrap()).collect();
    let uses = texts.iter().flat_map(|text| directives(text)).filter(|&(_, word, _)| word == "USES");
    let tested: Vec<&str> = uses.flat_map(|(_, _, names)| names.split(' ')).collect();
    let untested: Vec<&str> =
        legalize::native_rules().into_iter().map(|rule| rule.name).filter(|name| !tested.contains(name)).collect();
    assert!(untested.is_empty(), "no file says USES of {untested:?}");
}
