//! Runs cvc5 or z3 as a subprocess.

use super::smt::{self, Query};
use std::io::{self, Seek, Write};
use std::process::{Command, Stdio};

#[derive(Clone, Copy, Debug, PartialEq, Eq, clap::ValueEnum)]
pub enum Solver {
    Cvc5,
    Z3,
}

pub enum Answer {
    Unsatisfiable,
    /// The value of each input.
    Model(Vec<u64>),
    /// Why there is no answer.
    None(String),
}

impl Solver {
    pub fn name(self) -> &'static str {
        match self {
            Solver::Cvc5 => "cvc5",
            Solver::Z3 => "z3",
        }
    }

    pub fn is_installed(self) -> bool {
        Command::new(self.name()).arg("--version").output().is_ok_and(|output| output.status.success())
    }

    fn arguments(self, query: &Query, seconds: u32) -> Vec<String> {
        match self {
            Solver::Cvc5 => {
                let method = if query.has_floats { "--fp-exp" } else { "--bitblast=eager" };
                vec!["--lang=smt2".into(), method.into(), format!("--tlimit={}", u64::from(seconds) * 1000)]
            }
            Solver::Z3 => vec!["-in".into(), format!("-T:{seconds}")],
        }
    }

    pub fn check(self, query: &Query, seconds: u32) -> Answer {
        let name = self.name();
        let output = match self.run(query, seconds) {
            Ok(output) => output,
            Err(error) if error.kind() == io::ErrorKind::NotFound => {
                return Answer::None(format!("{name} is not installed"));
            }
            Err(error) => return Answer::None(format!("{name} did not run: {error}")),
        };
        match output.split_once('\n').unwrap_or((&output, "")) {
            ("unsat", _) => Answer::Unsatisfiable,
            ("sat", values) => Answer::Model(smt::model(values)),
            _ if output.contains("timeout") => Answer::None(format!("{name} timed out after {seconds} s")),
            (first, _) => Answer::None(format!("{name} gave no answer: {first}")),
        }
    }

    /// The query goes through a file, so that a solver that stops reading cannot block us.
    fn run(self, query: &Query, seconds: u32) -> io::Result<String> {
        let mut input = tempfile::tempfile()?;
        input.write_all(query.text.as_bytes())?;
        input.rewind()?;
        let output =
            Command::new(self.name()).args(self.arguments(query, seconds)).stdin(Stdio::from(input)).output()?;
        Ok(String::from_utf8_lossy(&[output.stdout, output.stderr].concat()).into_owned())
    }
}
