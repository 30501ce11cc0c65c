//! Finds the one trip that decides a search, and runs only that.
//!
//! ```text
//! for i { if x[i] > best { best = x[i]; at = i } }
//!     =>    m = the maximum of x;  w = the first i with x[i] >= m;  if x[w] > best { best = x[w]; at = w }
//! ```
//!
//! In a *selection loop* nothing is stored, and one condition decides whether all the carried variables keep their
//! values or take new ones that do not depend on the old. So the last trip on which it holds decides the result.
//!
//! - If the condition reads no carried variable, that is the last trip on which it holds.
//! - If it compares a term with the best term so far, that is the first trip with the extreme term, or the last such
//!   trip if ties replace the best. A NaN never wins.
//!
//! That trip is run from the loop's first values, with the input's own comparison. If it fails there, it fails on every
//! trip, and so any trip will do. This gives the scalar loop's ties, signs of zero and NaNs exactly.

use super::Target;
use crate::graph::{Code, Graph, GraphBuilder, Id, Kind, Operation, Trip};
use crate::ir::{Flags, Type};
use crate::loops::GUARD_FAILURES;
use crate::ops::{FCmp, Generic, ICmp};
use std::cmp::Ordering;

/// Trips are numbered in 16 bits, which puts twice as many in a register.
const MAX_TRIPS: i64 = u16::MAX as i64;
const POSITION: Type = Type::I16;
/// Bounds the comparison of two expressions.
const MAX_VISITS: u32 = 64;

/// Every carried variable becomes its `taken` value if `condition` is `when`.
struct Selection {
    condition: Id,
    when: bool,
    taken: Vec<Id>,
}

/// The condition is `term <comparison> the best term so far`.
struct Contest {
    term: Id,
    extreme: Generic,
    /// Compares a term with the extreme one, and holds if they are equal.
    reaches: Generic,
    replaces_on_ties: bool,
}

pub(super) fn search_for_winner(graph: &mut GraphBuilder, target: &Target, code: &mut Code) -> Option<Vec<Id>> {
    let only_reads =
        |&id: &Id| id == target.statement || !matches!(graph.node(id).kind, Kind::Store(_) | Kind::Loop(_));
    if !target.is_root
        || !target.nodes(graph).iter().all(only_reads)
        || target.lasts.iter().any(|last| !target.nexts.contains(last))
    {
        return None;
    }
    let selection = Selection::of(graph, target)?;
    if !graph
        .simplest_nodes_since(target.start(graph), &[selection.condition])
        .iter()
        .all(|&id| is_repeatable(graph, id))
    {
        return None;
    }
    let contest = if is_independent(graph, target, selection.condition) {
        None
    } else {
        Some(Contest::of(graph, target, &selection)?)
    };
    let is_short = target.has_trips(graph, 1, MAX_TRIPS);
    target.guarded(graph, code, is_short, |graph, code| match contest {
        Some(contest) => contest.run(graph, target, code, &selection),
        None => {
            let matches = |graph: &mut GraphBuilder, holds: Id| {
                // In the input, a later match overwrites what a poison condition left.
                let holds = graph.op(Generic::Freeze, &[holds]);
                graph.op_with(Generic::Xor, holds, (!selection.when).into())
            };
            run_winner(graph, target, code, selection.condition, true, matches)
        }
    })
}

/// The condition is computed up to three times, and has to come out alike. So do the basic float operations, unless a
/// flag or the mode loosens them.
fn is_repeatable(graph: &Graph, id: Id) -> bool {
    let Some(operation) = graph.node(id).operation() else { return true };
    operation.op.generic().is_some_and(|generic| {
        let is_basic = matches!(
            generic,
            Generic::FAdd | Generic::FSub | Generic::FMul | Generic::FPTrunc | Generic::SIToFP | Generic::UIToFP
        );
        generic.is_repeatable(graph.ty(id)) || (is_basic && graph.freedoms(operation).is_empty())
    })
}

/// Whether a value follows from the index and from loads that run on every trip.
fn is_independent(graph: &Graph, target: &Target, value: Id) -> bool {
    let nodes = graph.simplest_nodes_since(target.start(graph), &[value]);
    nodes.iter().all(|&id| id == target.info.index || !matches!(graph.node(id).kind, Kind::Var(_)))
}

/// The condition and the two values of a `select`, or of a variable that a branch of the body binds.
fn choice(graph: &Graph, target: &Target, class: Id) -> Option<[Id; 3]> {
    let node = graph.node(graph.simplest(class));
    let parts = match node.kind {
        Kind::Var(var) => {
            let bound_in = |arm: Id| {
                let mut statements = graph.node(arm).children.iter().map(|&statement| graph.node(statement));
                statements.find(|bind| bind.kind == Kind::Bind(var)).map(|bind| bind.children[0])
            };
            let statements = graph.node(target.body).children.iter().map(|&statement| graph.node(statement));
            let mut branches = statements.filter(|statement| matches!(statement.kind, Kind::If { .. }));
            branches.find_map(|branch| {
                Some([branch.children[0], bound_in(branch.children[1])?, bound_in(branch.children[2])?])
            })?
        }
        _ if node.is(Generic::Select) => node.children[..].try_into().ok()?,
        _ => return None,
    };
    Some(parts.map(|part| graph.simplest(part)))
}

impl Selection {
    fn of(graph: &Graph, target: &Target) -> Option<Selection> {
        let mut variables = target.carried.iter().zip(&target.nexts);
        let (condition, when) = variables.clone().find_map(|(&current, &next)| {
            let [condition, _, otherwise] = choice(graph, target, next)?;
            Some((condition, otherwise == current))
        })?;
        let mut selection = Selection { condition, when, taken: Vec::new() };
        for (&current, &next) in &mut variables {
            let taken = match choice(graph, target, next) {
                Some([tested, taken, kept]) if when && (tested, kept) == (condition, current) => taken,
                Some([tested, kept, taken]) if !when && (tested, kept) == (condition, current) => taken,
                Some(_) => return None,
                None => selection.taken_by_extreme(graph, current, next)?,
            };
            selection.taken.push(taken);
        }
        let is_free = |&taken: &Id| is_independent(graph, target, taken);
        (graph.ty(condition) == Type::I1 && selection.taken.iter().all(is_free)).then_some(selection)
    }

    /// The comparison under which the variables change, with the operand that `is_term` first.
    fn comparison(&self, graph: &Graph, is_term: impl Fn(Id) -> bool) -> Option<(Generic, [Id; 2])> {
        let node = graph.node(self.condition);
        let comparison = match (node.generic()?, self.when) {
            (comparison, true) if comparison.is_comparison() => comparison,
            (Generic::ICmp(predicate), false) => predicate.negated().into(),
            (Generic::FCmp(predicate), false) => predicate.negated().into(),
            _ => return None,
        };
        let [left, right] = [0, 1].map(|side| graph.simplest(node.children[side]));
        if is_term(left) {
            Some((comparison, [left, right]))
        } else {
            is_term(right).then_some((comparison.swapped()?, [right, left]))
        }
    }

    /// LLVM spells the best integer so far as `max(term, best)`, beside a comparison of the same two.
    fn taken_by_extreme(&self, graph: &Graph, current: Id, next: Id) -> Option<Id> {
        let (comparison, [term, best]) = self.comparison(graph, |side| side != current)?;
        let next = graph.node(graph.simplest(next));
        let has = |operand: Id| next.children.iter().any(|&child| graph.simplest(child) == operand);
        let is_same_choice =
            graph.ty(term).is_int() && next.is(extreme_of(comparison)?) && best == current && has(term) && has(best);
        is_same_choice.then_some(term)
    }
}

/// What a loop finds that takes each term for which `term <comparison> best`.
fn extreme_of(comparison: Generic) -> Option<Generic> {
    Some(match comparison {
        Generic::ICmp(ICmp::Sgt | ICmp::Sge) => Generic::SMax,
        Generic::ICmp(ICmp::Slt | ICmp::Sle) => Generic::SMin,
        Generic::ICmp(ICmp::Ugt | ICmp::Uge) => Generic::UMax,
        Generic::ICmp(ICmp::Ult | ICmp::Ule) => Generic::UMin,
        Generic::FCmp(FCmp::Ogt | FCmp::Oge) => Generic::MaxNum,
        Generic::FCmp(FCmp::Olt | FCmp::Ole) => Generic::MinNum,
        _ => return None,
    })
}

impl Contest {
    fn of(graph: &Graph, target: &Target, selection: &Selection) -> Option<Contest> {
        let (comparison, [term, best]) = selection.comparison(graph, |side| is_independent(graph, target, side))?;
        let extreme = extreme_of(comparison)?;
        let mut substitution = Substitution { graph, target, taken: &selection.taken, visits_left: MAX_VISITS };
        if !graph.ty(term).is_numeric() || !substitution.gives(best, term, false) {
            return None;
        }
        let reaches = match extreme {
            Generic::SMax => ICmp::Sge.into(),
            Generic::SMin => ICmp::Sle.into(),
            Generic::UMax => ICmp::Uge.into(),
            Generic::UMin => ICmp::Ule.into(),
            Generic::MaxNum => FCmp::Oge.into(),
            _ => FCmp::Ole.into(),
        };
        let replaces_on_ties = match comparison {
            Generic::ICmp(predicate) => predicate.accepts(Ordering::Equal),
            _ => comparison == reaches,
        };
        // Widening keeps the order, and narrow lanes are cheaper.
        let term = match (graph.node(term).generic(), extreme) {
            (Some(Generic::FPExt), _)
            | (Some(Generic::SExt), Generic::SMax | Generic::SMin)
            | (Some(Generic::ZExt), Generic::UMax | Generic::UMin) => graph.node(term).children[0],
            _ => term,
        };
        Some(Contest { term, extreme, reaches, replaces_on_ties })
    }

    fn run(&self, graph: &mut GraphBuilder, target: &Target, code: &mut Code, selection: &Selection) -> Vec<Id> {
        let ty = graph.ty(self.term);
        // An infinity, unlike a NaN, lets the vector unit's own maximum skip the NaNs among the terms.
        let start = match self.extreme {
            Generic::MaxNum => Generic::Maximum.identity(ty),
            Generic::MinNum => Generic::Minimum.identity(ty),
            other => other.identity(ty),
        };
        let start = graph.int(ty, start.unwrap_or_default() as i64);
        let flags = if ty.is_float() { Flags::NSZ } else { Flags::empty() };
        let combine = Operation { flags, ..Operation::plain(self.extreme) };
        let extreme = reduce(graph, target, code, self.term, start, |graph, so_far, term, _| {
            graph.apply(combine, ty, &[so_far, term], None)
        });
        let search = |graph: &mut GraphBuilder, code: &mut Code| {
            let reaches = |graph: &mut GraphBuilder, term: Id| graph.op(self.reaches, &[term, extreme]);
            run_winner(graph, target, code, self.term, self.replaces_on_ties, reaches)
        };
        let follows_term = |&taken: &Id| {
            let widened = graph.node(taken);
            taken == self.term || (widened.is(Generic::FPExt) && widened.children[0] == self.term)
        };
        let is_plain = matches!(graph.node(graph.simplest(target.nexts[0])).kind, Kind::Apply(_));
        if !ty.is_float() || !is_plain || target.carried.len() > 1 || !selection.taken.iter().all(follows_term) {
            return search(graph, code);
        }
        // Only the value is wanted. Equal floats have the same bits unless they are zeros, so only those need a search.
        let mut of_zero = code.arm(graph, GUARD_FAILURES);
        let searched = search(graph, &mut of_zero);
        let mut copier = target.copier(graph);
        copier.replace(self.term, extreme);
        copier.replace(target.carried[0], target.inits[0]);
        let direct = copier.values(graph, &target.lasts);
        let frozen = graph.op(Generic::Freeze, &[extreme]);
        let is_zero = graph.op_with(FCmp::Oeq, frozen, 0);
        let otherwise = code.arm(graph, 1.0);
        code.branch(graph, is_zero, Some(1), [(of_zero, searched), (otherwise, direct)])
    }
}

/// Tests that the other side of a comparison is the term of the last trip that won.
struct Substitution<'s, 'a> {
    graph: &'s Graph<'a>,
    target: &'s Target,
    taken: &'s [Id],
    visits_left: u32,
}

impl Substitution<'_, '_> {
    /// Whether `best` is the same expression as `term`, once its variables have their taken values. It may depend on
    /// the trip only inside those values. Nothing is stored, so two loads of one address are equal.
    fn gives(&mut self, best: Id, term: Id, is_inside_taken: bool) -> bool {
        let graph = self.graph;
        let (best, term) = (graph.simplest(best), graph.simplest(term));
        let Some(left) = self.visits_left.checked_sub(1) else { return false };
        self.visits_left = left;
        if let Some(var) = self.target.carried.iter().position(|&carried| carried == best) {
            return self.gives(self.taken[var], term, true);
        }
        if self.target.is_invariant(graph, best) || self.target.is_invariant(graph, term) {
            return best == term;
        }
        if best == term && is_inside_taken {
            return true;
        }
        let (a, b) = (graph.node(best), graph.node(term));
        let is_same_kind = match (&a.kind, &b.kind) {
            (Kind::Load(_), Kind::Load(_)) => true,
            (Kind::Apply(first), Kind::Apply(second)) => first.op == second.op,
            (Kind::Gep { source: first, .. }, Kind::Gep { source: second, .. }) => first == second,
            _ => false,
        };
        is_same_kind
            && (a.ty, a.children.len()) == (b.ty, b.children.len())
            && a.children.iter().zip(&b.children).all(|(&best, &term)| self.gives(best, term, is_inside_taken))
    }
}

/// Adds a loop that computes only `value` on each trip, and folds it into one result. `step` also gets the trip number.
fn reduce(
    graph: &mut GraphBuilder,
    target: &Target,
    code: &mut Code,
    value: Id,
    start: Id,
    step: impl FnOnce(&mut GraphBuilder, Id, Id, Id) -> Id,
) -> Id {
    let needed = graph.simplest_nodes_since(target.start(graph), &[value]);
    let places: Vec<_> = needed.iter().filter_map(|&id| graph.node(id).place).collect();
    let mut marks = graph.node(target.body).children.to_vec();
    marks.retain(|&statement| graph.node(statement).place.is_some_and(|place| places.contains(&place)));
    let results =
        code.repeat(graph, &target.info, (target.trips, Some(MAX_TRIPS)), &[start], |graph, body, index, carried| {
            let mut copier = target.copier(graph);
            copier.replace(target.info.index, index);
            marks.into_iter().for_each(|mark| copier.statement(graph, mark, body));
            let value = copier.value(graph, value);
            let next = step(graph, carried[0], value, index);
            Trip { nexts: vec![next], lasts: vec![next] }
        });
    results[0]
}

/// Finds the first or last trip whose `value` matches, and runs it.
fn run_winner(
    graph: &mut GraphBuilder,
    target: &Target,
    code: &mut Code,
    value: Id,
    takes_last: bool,
    matches: impl FnOnce(&mut GraphBuilder, Id) -> Id,
) -> Vec<Id> {
    let (combine, none) = if takes_last { (Generic::UMax, 0) } else { (Generic::UMin, -1) };
    let none = graph.int(POSITION, none);
    let found = reduce(graph, target, code, value, none, |graph, so_far, value, index| {
        let operands = [matches(graph, value), graph.resize(Generic::ZExt, POSITION, index), none];
        let candidate = graph.op(Generic::Select, &operands);
        graph.op(combine, &[so_far, candidate])
    });
    // A poison term must not become a poison address.
    let found = graph.op(Generic::Freeze, &[found]);
    let operands = [graph.resize(Generic::ZExt, graph.ty(target.trips), found), graph.plus(target.trips, -1)];
    let winner = graph.op(Generic::UMin, &operands);
    target.trip(graph, target.copier(graph), code, winner, &target.inits).lasts
}
