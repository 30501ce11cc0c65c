//! Functions that differ only in the names of their buffers, as the cores of one design do. One search serves them all.

use super::function::{Outcome, Thrift};
use super::refuse::obstacle;
use super::{Error, Job};
use crate::analysis::is_pinned;
use crate::ir::{Constant, ConstantKind, Expression, Function, Global, Inst, Module, Name, Opcode, Type, Value};
use rayon::prelude::*;
use rustc_hash::FxHashMap;

/// Everything about a function that its optimization depends on, apart from what it calls.
#[derive(PartialEq, Eq, Hash)]
struct Likeness {
    text: String,
    thrift: Thrift,
    /// The run-time sizes that it is estimated at.
    sizes: Vec<i64>,
    /// In order of first use.
    globals: Vec<GlobalLikeness>,
}

#[derive(PartialEq, Eq, Hash)]
struct GlobalLikeness {
    ty: Type,
    align: Option<u32>,
    is_constant: bool,
    is_pinned: bool,
    /// No load may be wider than an object that the module defines.
    is_defined: bool,
}

/// Optimizes some functions in parallel. With `may_share`, only the first of those that are alike is searched.
pub(super) fn optimize_alike(
    job: Job,
    wave: &[(usize, Thrift)],
    may_share: bool,
    optimize: &(dyn Fn(&Function, Thrift) -> Result<Outcome, Error> + Sync),
    advance: &(dyn Fn() + Sync),
) -> Vec<(usize, Result<Outcome, Error>)> {
    let functions = &job.module.functions;
    let likeness = |&(index, thrift): &(usize, Thrift)| {
        if may_share { Likeness::of(job, &functions[index], thrift) } else { None }
    };
    let mut numbers = FxHashMap::default();
    let mut groups: Vec<Vec<(usize, Thrift)>> = Vec::new();
    for (&member, likeness) in wave.iter().zip(wave.par_iter().map(likeness).collect::<Vec<_>>()) {
        let number = likeness.map_or(groups.len(), |likeness| *numbers.entry(likeness).or_insert(groups.len()));
        groups.resize_with(groups.len().max(number + 1), Vec::new);
        groups[number].push(member);
    }
    let optimize_group = |group: &Vec<(usize, Thrift)>| {
        let (first, thrift) = group[0];
        let outcome = optimize(&functions[first], thrift);
        let restate = |&(clone, _): &(usize, Thrift)| match &outcome {
            Ok(outcome) => (clone, Ok(outcome_for(job.module, &functions[first], outcome, &functions[clone]))),
            Err(_) => (clone, optimize(&functions[clone], thrift)),
        };
        let others: Vec<_> = group[1..].par_iter().map(restate).collect();
        group.iter().for_each(|_| advance());
        std::iter::once((first, outcome)).chain(others)
    };
    groups.par_iter().with_max_len(1).flat_map_iter(optimize_group).collect()
}

impl Likeness {
    /// `None` for a function that must keep its text, that has options of its own, or that holds unparsed text, in
    /// which names cannot be replaced.
    fn of(job: Job, function: &Function, thrift: Thrift) -> Option<Likeness> {
        let is_unparsed = |inst: &Inst| matches!(inst.opcode, Opcode::Other { .. } | Opcode::Debug(_));
        if function.insts.iter().any(is_unparsed)
            || obstacle(job, function).is_some()
            || job.has_own_options(function.name)
        {
            return None;
        }
        let module = job.module;
        let (anonymous, names) = anonymized(module, function);
        let likeness = |global: &Global| GlobalLikeness {
            ty: global.ty,
            align: global.align,
            is_constant: global.is_constant,
            is_pinned: is_pinned(module, global),
            is_defined: global.initializer.is_some(),
        };
        let globals = names.iter().filter_map(|&name| module.global(name)).map(likeness).collect();
        let sizes = job.sizes[&function.name].values.values().copied().collect();
        Some(Likeness { text: anonymous.print(), thrift, sizes, globals })
    }
}

/// The function with its global variables numbered, and their names in that order.
fn anonymized(module: &Module, function: &Function) -> (Function, Vec<Name>) {
    let (mut numbers, mut names) = (FxHashMap::default(), Vec::new());
    let mut number = |name: Name| match module.global(name).filter(|global| !global.is_alias) {
        None => name,
        Some(_) => *numbers.entry(name).or_insert_with(|| {
            names.push(name);
            // No name in the module can be spelled with a bare space.
            format!("global {}", names.len()).into()
        }),
    };
    (renamed(function, "".into(), &mut number), names)
}

fn renamed(function: &Function, name: Name, rename: &mut dyn FnMut(Name) -> Name) -> Function {
    let mut copy = Function { name, original: None, ..function.clone() };
    for id in function.placed_insts().map(|(id, _)| id) {
        for operand in &mut copy[id].operands {
            if let Value::Constant(constant) = operand {
                *constant = with_names(constant, rename);
            }
        }
    }
    copy
}

fn with_names(constant: &Constant, rename: &mut dyn FnMut(Name) -> Name) -> Constant {
    let kind = match &constant.kind {
        ConstantKind::Global(name) => ConstantKind::Global(rename(*name)),
        ConstantKind::Members(members) => {
            ConstantKind::Members(members.iter().map(|member| with_names(member, rename)).collect())
        }
        ConstantKind::Expression(expression) => {
            let operands = expression.operands.iter().map(|operand| with_names(operand, rename)).collect();
            ConstantKind::Expression(Expression { operands, ..(**expression).clone() }.into())
        }
        other => other.clone(),
    };
    Constant { ty: constant.ty, kind }
}

/// What became of `first`, restated for a function of the same likeness.
fn outcome_for(module: &Module, first: &Function, outcome: &Outcome, clone: &Function) -> Outcome {
    let names: FxHashMap<Name, Name> =
        anonymized(module, first).1.into_iter().zip(anonymized(module, clone).1).collect();
    let mut rename = |name: Name| names.get(&name).copied().unwrap_or(name);
    let function = outcome.function.as_ref().map(|function| renamed(function, clone.name, &mut rename));
    let pairs = first.placed_insts().zip(clone.placed_insts());
    let spans = pairs.filter_map(|((_, a), (_, b))| a.span.zip(b.span));
    let lines: FxHashMap<usize, usize> =
        spans.map(|(a, b)| (module.source.line_of(a), module.source.line_of(b))).collect();
    let mut report = outcome.report.clone();
    report.name = clone.name;
    let mentioned = report.loops.iter_mut().map(|each| &mut each.line);
    for line in mentioned.chain(report.assumed.sizes.iter_mut().filter_map(|size| size.line.as_mut())) {
        *line = lines.get(line).copied().unwrap_or(*line);
    }
    report.phases.iter_mut().for_each(|phase| phase.seconds = 0.0);
    Outcome { function, report, planned: Vec::new(), ..outcome.clone() }
}
