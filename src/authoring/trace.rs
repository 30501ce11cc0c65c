//! The instruction of the input that each instruction of the output helps to compute.
//!
//! Emission gives a plan's instructions the place of their nest. Matching them by shape with the extracted nodes leads
//! to the finer places that [`Sources`] knows.

use super::Sources;
use super::shape::{Outline, ShapeIndex, shapes};
use super::sources::{Buffer, buffer};
use crate::diagnostic::Span;
use crate::extract::Picks;
use crate::graph::{Graph, Id, Kind};
use crate::ir::{Function, Inst, Opcode, Value};
use crate::ops::Op;
use crate::pipeline::Candidate;

/// Bounds the walk from a pointer to its buffer, which may go round a loop.
const MAX_POINTER_STEPS: usize = 32;

/// One entry for each of the candidate's instructions, in the order of its text.
pub(crate) fn trace(graph: &Graph, sources: &Sources, candidate: &Candidate) -> Vec<Option<Span>> {
    let Candidate { picks, function, .. } = candidate;
    let outlines: Vec<Outline> = (0..graph.node_count()).map(|id| node_outline(graph, picks, id.into())).collect();
    let node_shapes = shapes(&outlines);
    let mut extracted: Vec<Id> = picks.operands.keys().copied().collect();
    extracted.sort_unstable();
    let mut index = ShapeIndex::new();
    for id in extracted.into_iter().filter(|&id| is_instruction(graph, id)) {
        let emitted_with = graph.origin_of(id).inst.and_then(|inst| graph.function[inst].span);
        if let Some((scope, source)) = emitted_with.zip(sources.span(graph, id)) {
            index.insert(scope, &node_shapes[usize::from(id)], source);
        }
    }
    let inst_shapes = shapes(&inst_outlines(function));
    let placed = function.placed_insts();
    placed.map(|(id, inst)| index.find(inst.span?, &inst_shapes[id.index()], 0).or(inst.span)).collect()
}

fn is_instruction(graph: &Graph, id: Id) -> bool {
    matches!(graph.node(id).kind, Kind::Apply(_) | Kind::Load(_) | Kind::Store(_))
}

fn node_outline(graph: &Graph, picks: &Picks, id: Id) -> Outline {
    let Some(operands) = picks.operands.get(&id) else { return Outline::default() };
    let node = graph.node(id);
    match &node.kind {
        Kind::Constant(constant) => Outline::leaf(constant),
        Kind::Load(_) => Outline::leaf(("load", node.ty, buffer(graph, node.children[0]))),
        Kind::Store(_) => Outline::leaf(("store", buffer(graph, node.children[1]))).with_operands([operands[0].into()]),
        Kind::Apply(operation) => {
            Outline::leaf((operation.op.name(), node.ty)).with_operands(operands.iter().map(|&operand| operand.into()))
        }
        _ => Outline::leaf(node.ty),
    }
}

/// By instruction, and after those the constants and arguments that they use.
fn inst_outlines(function: &Function) -> Vec<Outline> {
    let mut outlines = vec![Outline::default(); function.insts.len()];
    for (id, inst) in function.placed_insts() {
        let (own, operands) = without_operands(function, inst);
        let mut position = |operand: &Value| {
            match operand {
                Value::Inst(id) => return id.index(),
                Value::Constant(constant) => outlines.push(Outline::leaf(constant)),
                Value::Param(_) => outlines.push(Outline::leaf(function.type_of(operand))),
            }
            outlines.len() - 1
        };
        let outline = own.with_operands(operands.iter().map(&mut position));
        outlines[id.index()] = outline;
    }
    outlines
}

/// An instruction's own outline, and the operands that belong in it.
fn without_operands<'f>(function: &'f Function, inst: &'f Inst) -> (Outline, &'f [Value]) {
    match (&inst.opcode, Op::of(inst)) {
        (Opcode::Load { .. }, _) => (Outline::leaf(("load", inst.ty, inst_buffer(function, &inst.operands[0]))), &[]),
        (Opcode::Store { .. }, _) => {
            (Outline::leaf(("store", inst_buffer(function, &inst.operands[1]))), &inst.operands[..1])
        }
        (_, Some(op)) => (Outline::leaf((op.name(), inst.ty)), inst.data_operands()),
        _ => (Outline::leaf(inst.ty), &[]),
    }
}

fn inst_buffer<'f>(function: &'f Function, mut pointer: &'f Value) -> Buffer<'f> {
    for _ in 0..MAX_POINTER_STEPS {
        let inst = match pointer {
            Value::Param(index) => return Buffer::Argument(*index),
            Value::Constant(global) => return Buffer::Global(global),
            Value::Inst(id) => &function[*id],
        };
        let is_derived = matches!(inst.opcode, Opcode::Gep(_) | Opcode::Phi) || inst.is_simple("bitcast");
        let Some(base) = inst.operands.first().filter(|_| is_derived) else { break };
        pointer = base;
    }
    Buffer::Unknown
}
