//! Why a function is left alone or refused, with the lines to blame.

use super::{Error, Job, Search};
use crate::cost::{Flaw, Flawed};
use crate::diagnostic::Diagnostic;
use crate::graph::{self, GraphBuilder};
use crate::ir::{Function, Opcode, Piece, Type};
use crate::ops::Op;
use rustc_hash::FxHashSet;

/// Why a function cannot be taken apart and put together again.
pub(super) fn obstacle(job: Job, function: &Function) -> Option<&'static str> {
    let is_address_taken = || {
        let start = format!("(@{}, %", function.name);
        job.module.source.after_each("blockaddress").any(|operands| operands.trim_start().starts_with(&start))
    };
    function
        .placed_insts()
        .find_map(|(_, inst)| match &inst.opcode {
            Opcode::Call(call) if call.tail.is_some_and(|tail| tail == "musttail") => {
                Some("nothing may follow its musttail call")
            }
            Opcode::Other { template, is_terminator: true } => match template.0.first() {
                Some(Piece::Text(text)) if text.starts_with("invoke") || text.starts_with("resume") => None,
                _ => Some("it has indirect branches or funclets"),
            },
            _ => None,
        })
        .or_else(|| {
            (function.blocks.len() > 1 && is_address_taken()).then_some("the addresses of its blocks are taken")
        })
}

/// Refuses a function that the back end would reject, or would compile to something else.
pub(super) fn refuse_faults(
    job: Job,
    function: &Function,
    flaws: &[Flawed],
    rejected: Vec<Diagnostic>,
) -> Result<(), Error> {
    let wrong = flaws.iter().filter(|flawed| matches!(flawed.flaw, Flaw::Inexact | Flaw::Misaligned));
    let faults: Vec<Diagnostic> =
        rejected.into_iter().chain(wrong.map(|flawed| complaint(job, function, flawed))).collect();
    if faults.is_empty() { Ok(()) } else { Err(Error::Illegal(faults)) }
}

/// An intrinsic that `function` calls with its real types, and that the module declares with others.
pub(super) fn misdeclared_intrinsic(job: Job, function: &Function) -> Option<Diagnostic> {
    function.placed_insts().find_map(|(_, inst)| {
        let declared = job.module.function(inst.callee()?).filter(|callee| Op::called(&callee.name).is_some())?;
        let given: Vec<Type> = inst.arguments().iter().map(|argument| function.type_of(argument)).collect();
        if declared.result == inst.ty && declared.params.iter().map(|param| param.ty).eq(given.iter().copied()) {
            return None;
        }
        let operands = given.iter().map(Type::to_string).collect::<Vec<_>>().join(", ");
        let message =
            format!("@{} is declared with the wrong types: it takes ({operands}) and gives {}", declared.name, inst.ty);
        Some(job.module.source.error(declared.original?, message))
    })
}

/// Refuses a function that has to stay as it is, and states an alignment that its own arithmetic contradicts.
pub(super) fn refuse_false_alignment(job: Job, function: &Function, obstacle: &str) -> Result<(), Error> {
    let mut graph = GraphBuilder::new(job.module, function, job.model, job.options.fp, None);
    if !graph::import(&mut graph).has_false_alignment {
        return Ok(());
    }
    let message = format!(
        "@{} states an `align` that its address arithmetic contradicts, and cannot be repaired because {obstacle}",
        function.name
    );
    Err(Error::Illegal(vec![job.module.source.error(function.original.unwrap_or_default(), message)]))
}

/// The lines that have no route, rather than all that wait for them.
pub(super) fn blame(
    job: Job,
    function: &Function,
    search: &Search,
    flaws: &[Flawed],
    rejected: Vec<Diagnostic>,
) -> Vec<Diagnostic> {
    let (graph, feasible) = (&search.graph, search.encoding.feasible());
    let is_cause = |&&class: &&graph::Id| {
        let is_routable = |&child: &graph::Id| {
            feasible.contains(&graph.find(child)) || !graph.pricing().has_register_for(graph.ty(child))
        };
        !feasible.contains(&class) && graph.node(class).children.iter().all(is_routable)
    };
    let unlegalizable = search.unlegalizable(&FxHashSet::default());
    let causes: FxHashSet<_> =
        unlegalizable.iter().filter(is_cause).filter_map(|&class| graph.origin_of(class).inst).collect();
    let serious = flaws.iter().filter(|flawed| flawed.flaw != Flaw::Discouraged);
    let has_cause = serious.clone().any(|flawed| causes.contains(&flawed.inst));
    let blamed = serious.filter(|flawed| !has_cause || causes.contains(&flawed.inst));
    let mut blamed: Vec<Diagnostic> = blamed.map(|flawed| complaint(job, function, flawed)).collect();
    let mut signature = function.params.iter().map(|param| param.ty).chain([function.result]);
    if let Some(ty) = signature.find(|&ty| !graph.pricing().has_register_for(ty)).filter(|_| !blamed.is_empty()) {
        let message =
            format!("no register of {} holds the {ty} in this signature; pass it through memory", job.model.name);
        blamed.push(job.module.source.error(function.original.unwrap_or_default(), message));
    }
    if blamed.is_empty() { rejected } else { blamed }
}

fn complaint(job: Job, function: &Function, flawed: &Flawed) -> Diagnostic {
    let (operation, model) = (&flawed.operation, &job.model.name);
    let message = match flawed.flaw {
        Flaw::Inexact => format!("{model} does not compute `{operation}` exactly, and no rule gives an exact form"),
        Flaw::Misaligned => format!("`{operation}` may be misaligned on {model}, and no rule gives a safe form"),
        _ => format!("`{operation}` is illegal on {model}, and no rule gives a legal form"),
    };
    job.module.source.error(function[flawed.inst].span.or(function.original).unwrap_or_default(), message)
}
