//! From one window to a proven rule: search, prove, and search again with what the prover found wrong.

use super::bank::{self, Bank};
use super::draft::{Condition, Draft};
use super::generalize::{generalizations, passes_samples, replace_on_right};
use super::instructions::Instructions;
use super::moves::{Move, Shuffle};
use super::samples::Samples;
use super::search::{Candidate, LEAST_GAIN, Search};
use super::window::Window;
use crate::cost::Model;
use crate::graph::Range;
use crate::ops::{FpMode, Generic, Modes};
use crate::rules::language::TermKind;
use crate::verify::prove::{self, Counterexample, Verdict};

/// How often the search starts again with more samples.
const MAX_ROUNDS: usize = 10;
/// The hexadecimal digits of the hash in a rule's name.
const NAME_DIGITS: usize = 6;

/// The text of a proven rule.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct RuleText {
    pub name: String,
    /// All that follows the name.
    pub body: String,
}

#[derive(Clone, Debug)]
pub struct Find {
    pub rule: RuleText,
    /// For the instructions that it needs, and that no rule in force selects.
    pub selections: Vec<RuleText>,
    /// In the weighted slots of the loop where it was found.
    pub saving: u32,
}

#[derive(Clone, Debug, Default)]
pub struct Explored {
    pub find: Option<Find>,
    /// Whether a cheaper expression passed every test, but could not be proven.
    pub is_unproven: bool,
    pub is_cut_short: bool,
}

/// An expression of a hot loop.
#[derive(Debug)]
pub enum Subject {
    Lanewise(Box<Window>),
    Shuffle(Shuffle),
}

pub struct Explorer<'e> {
    pub model: &'e Model,
    pub instructions: &'e Instructions,
    pub moves: &'e [Move],
    pub fp: FpMode,
    pub steps: u64,
}

enum Failure {
    Refuted(Box<Counterexample>),
    Unproven,
}

impl Explorer<'_> {
    pub fn explore(&self, subject: &Subject) -> Explored {
        match subject {
            Subject::Lanewise(window) => self.lanewise(window),
            Subject::Shuffle(shuffle) => {
                let draft = shuffle.search(self.moves, self.steps);
                let proven = draft.filter(|draft| matches!(self.verdict(draft), Verdict::Proven(_)));
                // What the engine makes of the shuffle is not known here, so the rule is sure to get a trial.
                let find =
                    |draft: Draft| Find { rule: self.named(&draft, "found"), selections: Vec::new(), saving: u32::MAX };
                Explored { find: proven.map(find), ..Explored::default() }
            }
        }
    }

    fn lanewise(&self, window: &Window) -> Explored {
        let mut explored = Explored::default();
        let Some(mut samples) = Samples::new(window, self.model.arithmetic, self.fp) else { return explored };
        let steps = bank::steps(window, self.instructions);
        let (mut budget, mut best) = (self.steps, None::<Candidate>);
        for remaining in (0..MAX_ROUNDS).rev() {
            let bound = best.as_ref().map_or(window.cost.saturating_sub(LEAST_GAIN) + 1, |best| best.cost);
            let round =
                Search::run(Bank::new(window, self.instructions, &steps, &samples, bound), &samples, bound, budget);
            budget = budget.saturating_sub(round.effort);
            best = round.best.or(best);
            explored.is_cut_short = budget == 0;
            let promoted = round.counterexamples.into_iter().filter(|&test| samples.promote(test)).count();
            if promoted > 0 && budget > 0 && remaining > 0 {
                continue;
            }
            let Some(candidate) = best.take() else { break };
            match self.prove(window, &candidate) {
                Ok(find) => return Explored { find: Some(find), ..explored },
                Err(Failure::Refuted(counterexample)) if samples.learn(&counterexample) => {}
                Err(Failure::Refuted(_)) => break,
                Err(Failure::Unproven) => return Explored { is_unproven: true, ..explored },
            }
        }
        explored
    }

    /// Only the solver is limited by time, so it is left out: the same run then finds the same rules anywhere.
    fn verdict(&self, draft: &Draft) -> Verdict {
        let options = prove::Options { solver: None, samples: 1, ..prove::Options::default() };
        match draft.parse() {
            Ok(rule) => prove::prove_on(self.model, &rule, &options),
            Err(error) => Verdict::Unchecked(error.to_string()),
        }
    }

    fn prove(&self, window: &Window, candidate: &Candidate) -> Result<Find, Failure> {
        let drafts = self.drafts(window, candidate);
        let Some(start) = drafts.iter().find(|draft| passes_samples(draft, self.model)) else {
            return Err(self.failure(drafts.last()));
        };
        let widest_first = generalizations(start.clone(), self.model, self.instructions).into_iter().rev();
        // A proof that runs out of steps is slow, and a narrower rule seldom fares better.
        let mut patience = 2;
        for draft in widest_first.map(Draft::renamed) {
            match self.verdict(&draft) {
                Verdict::Proven(_) => {
                    let selections = self.selections(&draft).ok_or(Failure::Unproven)?;
                    return Ok(Find {
                        rule: self.named(&draft, "found"),
                        selections,
                        saving: window.cost - candidate.cost,
                    });
                }
                Verdict::Refuted(_) => {}
                _ if patience == 1 => return Err(Failure::Unproven),
                _ => patience -= 1,
            }
        }
        Err(if patience == 2 { self.failure(Some(start)) } else { Failure::Unproven })
    }

    fn failure(&self, draft: Option<&Draft>) -> Failure {
        match draft.map(|draft| self.verdict(draft)) {
            Some(Verdict::Refuted(counterexample)) => Failure::Refuted(Box::new(counterexample)),
            _ => Failure::Unproven,
        }
    }

    /// The ways to state a candidate as a rule, the most useful first.
    fn drafts(&self, window: &Window, candidate: &Candidate) -> Vec<Draft> {
        let is_known = |&(term, range): &(usize, Range)| {
            window.dag[term].ty.lane_bits() > 1 && range != Range::full(window.dag[term].ty)
        };
        let ranges = window.ranges.iter().copied().enumerate().filter(is_known);
        let conditions: Vec<_> = ranges.map(|(term, range)| (term, Condition::Within(range))).collect();
        let mut drafts = Vec::new();
        for &spelling in &window.spellings {
            let mut dag = candidate.dag.clone();
            // A cast of the whole left side would hide it from the values that are not cast.
            let left = if dag.is(spelling, Generic::Bitcast) { dag.operands(spelling)[0] } else { spelling };
            let mut replacements = window.respelled.iter().copied().filter(|_| spelling != window.root).collect();
            let right = dag.import(&candidate.dag, candidate.right, &mut replacements);
            let right = dag.cast(right, dag[left].ty);
            let exact = Draft { dag, left, right, conditions: conditions.clone(), types: None, fp: FpMode::Exact };
            // The device's operations also serve exact recipes and integer code, which a further flush would break.
            let is_generic =
                exact.left_terms().into_iter().all(|term| exact.dag.op(term).is_none_or(|op| !op.is_virtual()));
            let loosest = if is_generic { self.fp } else { FpMode::Exact };
            for fp in [FpMode::Exact, FpMode::Flush].into_iter().filter(|&fp| fp <= loosest && exact.is_closed()) {
                let draft = Draft { fp, ..exact.clone() };
                drafts.extend([draft.clone(), frozen(draft)]);
            }
        }
        drafts
    }

    /// `None` if one of them cannot be proven.
    fn selections(&self, draft: &Draft) -> Option<Vec<RuleText>> {
        let mut texts = Vec::new();
        for term in draft.new_terms() {
            let TermKind::Apply { modes, .. } = draft.dag[term].kind else { continue };
            let mut matching =
                self.instructions.matching(&draft.dag, term).map(|(instruction, _)| instruction).peekable();
            let Some(selection) = matching.peek().and_then(|instruction| instruction.selection.clone()) else {
                continue;
            };
            if matching.any(|instruction| instruction.selected_modes.contains(&modes)) {
                continue;
            }
            let (mut dag, left, right) = (selection.dag, selection.left, selection.right);
            for term in &mut dag.terms {
                if let TermKind::Apply { op, modes: stated, .. } = &mut term.kind {
                    let read = op.modes_read();
                    let (rounding, saturation) =
                        (modes.rounding.filter(|_| read.rounding), modes.saturation.filter(|_| read.saturation));
                    *stated = Modes { rounding, saturation };
                }
            }
            let rule = Draft { dag, left, right, conditions: Vec::new(), types: None, fp: FpMode::Exact }.renamed();
            matches!(self.verdict(&rule), Verdict::Proven(_)).then(|| texts.push(self.named(&rule, "found-select")))?;
        }
        Some(texts)
    }

    /// The name follows from the text, so that separate runs agree on it.
    fn named(&self, draft: &Draft, prefix: &str) -> RuleText {
        let body = draft.text();
        let hash = hmac_sha256::Hash::hash(format!("{:?}{body}", self.model.rule_targets).as_bytes());
        let digits: String = hash.iter().take(NAME_DIGITS / 2).map(|byte| format!("{byte:02x}")).collect();
        let operation =
            draft.dag.op(draft.left).map_or("", |op| op.name().trim_start_matches("llvm.").trim_start_matches("acc."));
        RuleText { name: format!("{prefix}-{}-{digits}", operation.replace('.', "-")), body }
    }
}

/// The rule with all that it reuses frozen. A `select` on the left stops poison that arithmetic would pass on.
fn frozen(mut draft: Draft) -> Draft {
    let reused = draft
        .left_terms()
        .into_iter()
        .filter(|&term| draft.dag.bits(term).is_none() && !draft.dag.is_uniform_variable(term));
    let reused: Vec<usize> = reused.collect();
    let freeze = |term: usize| (term, draft.dag.apply(Generic::Freeze, Modes::default(), draft.dag[term].ty, &[term]));
    let replacements: Vec<(usize, usize)> = reused.into_iter().map(freeze).collect();
    replace_on_right(&mut draft, &replacements);
    draft
}
