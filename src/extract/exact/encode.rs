//! The solver, with its work counted, and weighted sums as clauses.

use super::Progress;
use super::ascent::Restated;

/// The steps that a conflict and a clause are worth.
const CONFLICT_STEPS: u64 = 300;
const CLAUSE_STEPS: usize = 8;
/// A conflict is worth one step more for this many variables, since it propagates further.
const VARIABLES_PER_STEP: u64 = 64;

/// A literal that stands for something being chosen or paid for. It is a negated variable, so that the solver's
/// first guess, true, is the cheap one.
pub type Literal = i32;

/// Values that a sum can reach, each with a literal that holds if some of the true terms add up to it.
type Sums = Vec<(u64, Literal)>;

pub struct Solver {
    inner: cadical::Solver<Conflicts>,
    variables: i32,
    /// Those added since the last charge to the budget.
    clauses: usize,
}

/// The solver learns one clause per conflict.
#[derive(Default)]
struct Conflicts(u64);

impl cadical::Callbacks for Conflicts {
    fn max_length(&self) -> i32 {
        i32::MAX
    }

    fn learn(&mut self, _clause: &[i32]) {
        self.0 += 1;
    }
}

impl Solver {
    pub fn new() -> Solver {
        // Preprocessing costs more than it saves when there are many short calls.
        let mut inner = cadical::Solver::with_config("plain").expect("CaDiCaL has this configuration");
        inner.set_callbacks(Some(Conflicts::default()));
        Solver { inner, variables: 0, clauses: 0 }
    }

    pub fn literal(&mut self) -> Literal {
        self.variables += 1;
        -self.variables
    }

    pub fn add(&mut self, clause: impl IntoIterator<Item = Literal>) {
        self.inner.add_clause(clause);
        self.clauses += 1;
    }

    /// Whether all of `avoided` can be false together. `None` if the budget ends first.
    pub fn can_avoid(&mut self, avoided: &[Literal], progress: &mut Progress) -> Option<bool> {
        progress.spend(CLAUSE_STEPS * std::mem::take(&mut self.clauses));
        let conflict_steps = CONFLICT_STEPS + self.variables as u64 / VARIABLES_PER_STEP;
        let limit = (progress.budget / conflict_steps).min(i32::MAX as u64) as i32;
        self.inner.set_limit("conflicts", limit).ok().filter(|()| progress.budget > 0)?;
        let answer = self.inner.solve_with(avoided.iter().map(|literal| -literal));
        let conflicts = self.inner.get_callbacks().map_or(0, |conflicts| std::mem::take(&mut conflicts.0));
        // A model assigns every variable that is still open, and a failure a fair share of them.
        let assigned = self.inner.num_variables() as usize * if answer == Some(true) { 4 } else { 1 };
        progress.spend((conflicts * conflict_steps) as usize + assigned + 1);
        answer
    }

    pub fn holds(&self, literal: Literal) -> bool {
        self.inner.value(literal) == Some(true)
    }

    /// After a failure, some of `avoided` of which at least one must hold.
    pub fn core(&self, avoided: &[Literal]) -> Vec<Literal> {
        avoided.iter().copied().filter(|literal| self.inner.failed(-literal)).collect()
    }

    /// What a restated sum has above its bound, with everything from `cap` up counted as `cap`.
    /// `None` if the clauses would not fit the budget.
    pub fn excess(&mut self, sum: &Restated<Literal>, cap: u64, progress: &Progress) -> Option<Sums> {
        let mut terms: Vec<Sums> = sum.reduced.iter().map(|&(literal, cost)| vec![(cost.min(cap), literal)]).collect();
        for (cut, weight) in &sum.cuts {
            let members = cut.iter().map(|&literal| vec![(1, literal)]).collect();
            let counts = self.total(members, cap.div_ceil(*weight) + 1, progress)?.into_iter().skip(1);
            terms.push(counts.map(|(count, literal)| (((count - 1) * weight).min(cap), literal)).collect());
        }
        // Like terms side by side have fewer distinct sums.
        terms.sort_by_key(|term| term.first().map(|&(value, _)| value));
        self.total(terms, cap, progress)
    }

    /// A generalized totalizer: a balanced tree of additions.
    fn total(&mut self, mut terms: Vec<Sums>, cap: u64, progress: &Progress) -> Option<Sums> {
        if terms.len() <= 1 {
            return Some(terms.pop().unwrap_or_default());
        }
        let right = terms.split_off(terms.len() / 2);
        let (left, right) = (self.total(terms, cap, progress)?, self.total(right, cap, progress)?);
        if (CLAUSE_STEPS * (self.clauses + left.len() * right.len())) as u64 > progress.budget {
            return None;
        }
        let mut sums = std::collections::BTreeMap::new();
        let mut imply = |value: u64, causes: &[Literal]| {
            let sum = *sums.entry(value.min(cap)).or_insert_with(|| self.literal());
            self.add(causes.iter().map(|cause| -cause).chain([sum]));
        };
        left.iter().chain(&right).for_each(|&(value, literal)| imply(value, &[literal]));
        for &(a, first) in left.iter().filter(|sum| sum.0 < cap) {
            right.iter().filter(|sum| sum.0 < cap).for_each(|&(b, second)| imply(a + b, &[first, second]));
        }
        Some(sums.into_iter().collect())
    }
}
