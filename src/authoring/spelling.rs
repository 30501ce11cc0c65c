//! Nodes and terms, spelled as the rule language spells them.

use crate::graph::{Graph, Id, Kind, VarSource};
use crate::ir::{Constant, Element, InstId, Type};
use crate::ops::domain::float::to_f64;
use crate::rules::language::{Instance, TermId, TermKind, qualifiers};

/// Longer constants and lists of operands are cut short.
const MAX_CONSTANT_CHARS: usize = 40;
const MAX_OPERANDS: usize = 6;

/// A node without its operands, such as `add[nsw]<v16i32>`.
pub fn label(graph: &Graph, id: Id) -> String {
    let node = graph.node(id);
    match &node.kind {
        Kind::Constant(known) => constant(known),
        Kind::Var(var) => match graph.var(*var).source {
            VarSource::Param(index) => {
                let params = &graph.function.params[..=index as usize];
                let number = params.iter().filter(|param| param.name.is_none()).count().saturating_sub(1);
                params[index as usize].name.map_or_else(|| format!("%{number}"), |name| format!("%{name}"))
            }
            VarSource::Inst(inst) => value_name(graph, inst).unwrap_or("var").to_owned(),
            VarSource::Index => "index".to_owned(),
            VarSource::Fresh => "var".to_owned(),
        },
        Kind::Apply(operation) => {
            format!("{}{}<{}>", operation.op, qualifiers(operation.flags, operation.modes), ty(node.ty))
        }
        Kind::Effect { inst, .. } => match graph.function[*inst].callee() {
            Some(callee) => format!("call @{callee}"),
            None => source_text(graph, *inst).split_whitespace().next().unwrap_or("effect").to_owned(),
        },
        _ if node.is_statement() => node.name().to_owned(),
        _ => format!("{}<{}>", node.name(), ty(node.ty)),
    }
}

/// A node with its operands, down to `depth` levels. An operand that the input names goes by that name.
pub fn expression(graph: &Graph, id: Id, depth: u32) -> String {
    let children = &graph.node(id).children;
    let operand = |&child: &Id| match input_value(graph, child).and_then(|inst| value_name(graph, inst)) {
        Some(name) => name.to_owned(),
        None if depth > 1 || graph.node(child).children.is_empty() => expression(graph, child, depth.saturating_sub(1)),
        None => "_".to_owned(),
    };
    let mut operands: Vec<String> = children.iter().take(MAX_OPERANDS).map(operand).collect();
    if operands.iter().all(|operand| operand == "_") {
        operands.clear();
    }
    let more = if children.len() > MAX_OPERANDS { ", ..." } else { "" };
    if operands.is_empty() { label(graph, id) } else { format!("{}({}{more})", label(graph, id), operands.join(", ")) }
}

/// The instruction of the input whose value this node is.
pub(super) fn input_value(graph: &Graph, id: Id) -> Option<InstId> {
    let (origin, node) = (graph.origin_of(id), graph.node(id));
    let is_computed = origin.rule.is_none() && !node.is_statement() && !matches!(node.kind, Kind::Constant(_));
    origin.inst.filter(|&inst| is_computed && graph.function[inst].ty == node.ty)
}

/// As the input spells it, with its `%`.
pub(super) fn value_name<'g>(graph: &'g Graph, inst: InstId) -> Option<&'g str> {
    let text = Some(source_text(graph, inst)).filter(|text| text.starts_with('%'))?;
    let end = match text.strip_prefix("%\"") {
        Some(quoted) => quoted.find('"')? + "%\"\"".len(),
        None => text.find('=')?,
    };
    Some(text[..end].trim_end())
}

fn source_text<'g>(graph: &'g Graph, inst: InstId) -> &'g str {
    graph.function[inst].span.map_or("", |span| graph.module.source.slice(span))
}

/// A term of a rule, down to `depth` levels.
pub(super) fn term(instance: &Instance, id: TermId, depth: u32) -> String {
    match &instance.terms[id].kind {
        TermKind::Variable(name) => name.to_string(),
        TermKind::ConstantVariable(name) => format!("#{}", name.trim_start_matches('#')),
        TermKind::UniformVariable(name) => format!("${}", name.trim_start_matches('$')),
        TermKind::Literal(known) => constant(known),
        TermKind::Apply { .. } if depth == 0 => "...".to_owned(),
        TermKind::Apply { op, flags, modes, operands } => {
            let operands: Vec<String> = operands.iter().map(|&operand| term(instance, operand, depth - 1)).collect();
            format!("{op}{}({})", qualifiers(*flags, *modes), operands.join(", "))
        }
    }
}

pub(super) fn ty(ty: Type) -> String {
    let lane = ty.lane_type().to_string();
    let lane = match lane.as_str() {
        "half" => "f16",
        "bfloat" => "bf16",
        "float" => "f32",
        "double" => "f64",
        other => other,
    };
    if ty.is_vector() { format!("v{}{lane}", ty.lanes) } else { lane.to_owned() }
}

fn constant(known: &Constant) -> String {
    let splat = known.as_splat().map(|bits| Constant::splat(known.ty.lane_type(), bits));
    let text = match known.ty.element {
        Element::Float(format) if let Some(bits) = known.as_splat() => format!("{:?}", to_f64(format, bits)),
        _ => splat.as_ref().unwrap_or(known).to_string(),
    };
    match text.char_indices().nth(MAX_CONSTANT_CHARS) {
        Some((end, _)) => format!("{}...", &text[..end]),
        None => text,
    }
}
