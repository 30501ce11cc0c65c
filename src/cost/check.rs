//! Legality of a whole module.

use super::flaws::stores_past_a_mode;
use super::operation::Operation;
use super::{Model, Verdict};
use crate::analysis;
use crate::diagnostic::{Diagnostic, Source, Span};
use crate::ir::{Function, Inst, InstId, Module, Name, Opcode, Type, Value};
use rustc_hash::FxHashMap;

/// One diagnostic for each instruction that the back end rejects, in the order of the source.
pub fn check(model: &Model, module: &Module) -> Vec<Diagnostic> {
    place(&module.source, module.functions.iter().flat_map(|function| faults(model, module, function)).collect())
}

/// Like [`check`], for one function, which need not be among the module's.
pub fn check_function(model: &Model, module: &Module, function: &Function) -> Vec<Diagnostic> {
    place(&module.source, faults(model, module, function).collect())
}

/// One diagnostic for each instruction that compiles, but is discouraged or does not compute what LangRef says.
pub fn warnings(model: &Model, module: &Module) -> Vec<Diagnostic> {
    let insts =
        module.functions.iter().flat_map(|function| function.placed_insts().map(move |(_, inst)| (function, inst)));
    let warnings = insts.filter_map(|(function, inst)| {
        let operation = Operation::of(model, module, function, inst);
        let why = match operation.verdict(model).legal()? {
            price if price.is_inexact => "is not computed as LangRef says",
            price if price.is_discouraged => "is slow, unconfirmed or missing from some releases",
            _ => return None,
        };
        Some((inst.span?, format!("in @{}, {} {why} on {}", function.name, spell(&operation), model.name)))
    });
    place(&module.source, warnings.collect())
}

pub fn is_legal(model: &Model, module: &Module, function: &Function) -> bool {
    faults(model, module, function).next().is_none()
}

/// One diagnostic for each word that the target's parser does not know. The optimizer respells these on output.
pub fn check_syntax(model: &Model, source: &Source) -> Vec<Diagnostic> {
    let is_unknown = |word: &str| {
        let matches =
            |pattern: &String| pattern.strip_suffix('*').map_or(word == pattern, |start| word.starts_with(start));
        model.unknown_words.iter().any(matches)
    };
    let (text, mut faults, mut start) = (&*source.text, Vec::new(), 0);
    while let Some(first) = text[start..].chars().next() {
        let rest = &text[start..];
        let length = match first {
            ';' => rest.find('\n'),
            '"' => rest[1..].find('"').map(|end| end + 2),
            _ => rest
                .find(|c: char| !c.is_alphanumeric() && !"%@!#$._-".contains(c))
                .map(|end| end.max(first.len_utf8())),
        };
        let (word, after) = rest.split_at(length.unwrap_or(rest.len()));
        let is_label = after.starts_with(':') && text[..start].trim_end_matches([' ', '\t']).ends_with('\n');
        if is_unknown(word) && !is_label {
            faults.push((Span::new(start, start), format!("the parser of {} does not know `{word}`", model.name)));
        }
        start += word.len();
    }
    place(source, faults)
}

fn faults<'a>(model: &'a Model, module: &'a Module, function: &'a Function) -> impl Iterator<Item = (Span, String)> {
    // An instruction that the optimizer made has no place of its own.
    let mut span = function.original.unwrap_or_default();
    let clobbered = analysis::view_uses(module, function).into_iter().filter(|found| found.is_clobbered);
    let clobbered: FxHashMap<InstId, Name> = clobbered.map(|found| (found.user, found.global)).collect();
    let sunk = stores_past_a_mode(model, function);
    function.placed_insts().filter_map(move |(id, inst)| {
        span = inst.span.unwrap_or(span);
        let late_use = |global: &Name| {
            let why = "the global lives in registers, and a store or call may change them before they are read";
            (format!("this use of a load of @{global}"), why.to_owned())
        };
        let sunk_narrowing = || {
            let why = "the back end moves the narrowing down to it, past a change of the mode that the narrowing reads";
            sunk.contains(&id).then(|| ("this store of a narrowing".to_owned(), why.to_owned()))
        };
        let (what, why) = fault(model, module, function, inst)
            .or_else(|| clobbered.get(&id).map(late_use))
            .or_else(sunk_narrowing)?;
        Some((span, format!("in @{}, {what} is illegal on {}: {why}", function.name, model.name)))
    })
}

/// What is illegal in an instruction, and why.
fn fault(model: &Model, module: &Module, function: &Function, inst: &Inst) -> Option<(String, String)> {
    if matches!(inst.opcode, Opcode::Debug(_)) {
        return None;
    }
    let operation = Operation::of(model, module, function, inst);
    let immediates = match operation.verdict(model) {
        Verdict::Illegal => return Some((spell(&operation), objection(model, &operation))),
        Verdict::Unknown => 0,
        Verdict::Legal(price) => price.immediates,
    };
    if let Some(source) = inst.operands.first().and_then(Value::as_inst).map(|id| &function[id])
        && let Some(inner) = if let Opcode::Simple(keyword) = source.opcode { Some(keyword) } else { source.callee() }
        && let Some(why) = model.objection_to_pair(operation.name, operation.ty, &inner, source.ty)
    {
        return Some((spell(&operation), why.to_owned()));
    }
    let needs_register = |index: usize| immediates.checked_shr(index as u32).unwrap_or(0) & 1 == 0;
    operation.constants.iter().enumerate().find_map(|(index, &constant)| {
        let ty = constant.filter(|_| needs_register(index))?.ty;
        (model.price("constant", ty, &[], &[constant]) == Verdict::Illegal)
            .then(|| (format!("a constant of type {ty}"), model.objection("constant", ty, &[], &[constant])))
    })
}

fn objection(model: &Model, operation: &Operation) -> String {
    let Operation { name, ty, operands, constants, align, .. } = operation;
    match align.is_some() && model.price(name, *ty, &[], &[]) != Verdict::Illegal {
        true => format!("it needs align {}", model.required_alignment(*ty)),
        false => model.objection(name, *ty, operands, constants),
    }
}

fn spell(Operation { name, ty, operands, align, .. }: &Operation) -> String {
    match (align, operands.first().filter(|first| *first != ty)) {
        (Some(align), _) => format!("`{name}` of {ty} with align {align}"),
        (None, Some(first)) if *ty == Type::VOID => format!("`{name}` of {first}"),
        (None, Some(first)) => format!("`{name}` from {first} to {ty}"),
        (None, None) => format!("`{name}` of {ty}"),
    }
}

fn place(source: &Source, mut faults: Vec<(Span, String)>) -> Vec<Diagnostic> {
    faults.sort_by_key(|(span, _)| span.start);
    faults.into_iter().map(|(span, message)| source.error(span, message)).collect()
}
