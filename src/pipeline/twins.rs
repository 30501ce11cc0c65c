//! Functions that differ only in the names of their buffers, as the cores of one design do. One search serves them all.

use super::function::Outcome;
use crate::analysis::is_pinned;
use crate::ir::{Constant, ConstantKind, Expression, Function, Module, Name, Opcode, Type, Value};
use rustc_hash::FxHashMap;

/// Everything about a function that its optimization depends on, apart from what it calls.
#[derive(PartialEq, Eq, Hash)]
pub(super) struct Likeness {
    text: String,
    /// For each global variable, in order of first use: its type, its alignment, and whether it is constant or pinned.
    globals: Vec<(Type, Option<u32>, bool, bool)>,
}

impl Likeness {
    /// `None` for a function that holds unparsed text, in which names cannot be replaced.
    pub fn of(module: &Module, function: &Function) -> Option<Likeness> {
        if function.insts.iter().any(|inst| matches!(inst.opcode, Opcode::Other { .. } | Opcode::Debug(_))) {
            return None;
        }
        let (anonymous, names) = anonymized(module, function);
        let globals = names.iter().filter_map(|&name| module.global(name));
        let globals =
            globals.map(|global| (global.ty, global.align, global.is_constant, is_pinned(module, global))).collect();
        Some(Likeness { text: anonymous.print(), globals })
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
pub(super) fn outcome_for(module: &Module, first: &Function, outcome: &Outcome, twin: &Function) -> Outcome {
    let names: FxHashMap<Name, Name> =
        anonymized(module, first).1.into_iter().zip(anonymized(module, twin).1).collect();
    let mut rename = |name: Name| names.get(&name).copied().unwrap_or(name);
    let function = outcome.function.as_ref().map(|function| renamed(function, twin.name, &mut rename));
    let pairs = first.placed_insts().zip(twin.placed_insts());
    let spans = pairs.filter_map(|((_, a), (_, b))| a.span.zip(b.span));
    let lines: FxHashMap<usize, usize> =
        spans.map(|(a, b)| (module.source.line_of(a), module.source.line_of(b))).collect();
    let mut report = outcome.report.clone();
    report.name = twin.name;
    report.loops.iter_mut().for_each(|each| each.line = lines.get(&each.line).copied().unwrap_or(each.line));
    report.phases.iter_mut().for_each(|phase| phase.seconds = 0.0);
    Outcome { function, report }
}
