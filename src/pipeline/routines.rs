//! Shares a recipe as one routine, where room is short.
//!
//! An operation with no instruction of its own, such as an exact bf16 addition, expands to a recipe at every use.
//! Here its class gains one more alternative, a call of a function that holds that operation alone:
//!
//! ```text
//! %y = fadd bfloat %a, %b      %y = call bfloat @aie_eqsat.fadd.bf16(bfloat %a, bfloat %b)
//! ```
//!
//! Extraction then weighs the call's cycles against the recipe's bytes, use by use, so a hot loop can keep its own
//! copy. Even a recipe that stands once is offered. That saves no code, but its constants no longer crowd the registers
//! of the loop around it, or get spilled around that loop's other calls.
//!
//! This is sound because the routine is optimized like any other function: it gives the operation's result whatever
//! the control registers hold, and leaves them as they were. It touches no memory, so its call may float as the
//! operation does. One that may trap keeps the operation's place.

use super::function::{Thrift, optimize_function};
use super::room::Footprint;
use super::{Job, Options, Search};
use crate::cost::{self, Callees, Estimate};
use crate::graph::{Graph, Id, Kind, Node, Origin};
use crate::ir::{BlockId, Flags, Function, Inst, Name, Opcode, Param, Type, Value};
use crate::ops::{Effects, FpMode, Modes, Op};
use crate::passes::SHARE_ROUTINE;
use rustc_hash::{FxHashMap, FxHashSet};
use std::collections::BTreeMap;
use std::sync::{Arc, Mutex, PoisonError};

/// A smaller recipe is hardly longer than its call.
const MIN_BYTES: u64 = 96;

/// Which recipes may become calls.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(super) enum Sharing {
    Nothing,
    Scalars,
    /// A call spills every live vector, so these come second.
    ScalarsAndVectors,
}

#[derive(Debug)]
pub(super) struct SharedRoutine {
    pub function: Function,
    pub estimate: Estimate,
}

#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
struct Signature {
    op: Op,
    flags: Flags,
    result: Type,
    operands: Vec<Type>,
}

/// The routines of one run. Each depends on its signature alone, so it matters not which thread makes it.
#[derive(Default)]
pub(super) struct Routines {
    made: Mutex<FxHashMap<Signature, Option<Arc<SharedRoutine>>>>,
    /// The mode of the rest of the module, if these are for a function that has another.
    pub module_mode: Option<FpMode>,
}

impl Routines {
    pub fn apart_from(module_mode: FpMode) -> Routines {
        Routines { module_mode: Some(module_mode), ..Routines::default() }
    }

    /// Adds a call beside each recipe of an operation that the input spells, or that gives a float. The steps of those
    /// recipes are too short to share. Returns the routines on offer.
    pub fn offer(&self, job: Job, search: &mut Search, thrift: Thrift) -> Vec<Arc<SharedRoutine>> {
        let insts = search.graph.function.placed_insts();
        let spelled: FxHashSet<Op> = insts.filter_map(|(_, inst)| Some(Op::of(inst)?.underlying())).collect();
        let mut uses: BTreeMap<Signature, Vec<Id>> = BTreeMap::new();
        for &class in &search.encoding.classes {
            let id = search.graph.members(class)[0];
            if let Some(signature) = Signature::of(&search.graph, id)
                && (signature.result.is_float() || spelled.contains(&signature.op))
                && (thrift.sharing == Sharing::ScalarsAndVectors || !signature.result.is_vector())
            {
                uses.entry(signature).or_default().push(id);
            }
        }
        let mut offered = Vec::new();
        for (signature, nodes) in uses {
            let Some(routine) = self.routine(job, &signature) else { continue };
            // It would shut out the routine for its halves, which needs less stack.
            if signature.result.bits() > job.model.vector_bits && routine.estimate.stack > 0 {
                continue;
            }
            let graph = &mut search.graph;
            // The objective knows nothing of spills, so it is told that a call which avoids them is nearly free.
            let uses_vectors = routine.function.insts.iter().any(|inst| inst.ty.is_vector());
            let cycles = if thrift.is_short_of_stack && uses_vectors { 0 } else { routine.estimate.cycles };
            let cycles = u32::try_from(cycles).unwrap_or(u32::MAX);
            for id in nodes {
                graph.origin = Origin { rule: Some(SHARE_ROUTINE.name.into()), is_final: true, ..graph.origin_of(id) };
                let call =
                    Node { kind: Kind::Call { callee: routine.function.name, cycles }, ..graph.node(id).clone() };
                let call = graph.add(call);
                graph.refine(id, call);
            }
            offered.push(routine);
        }
        search.graph.rebuild();
        offered
    }

    fn routine(&self, job: Job, signature: &Signature) -> Option<Arc<SharedRoutine>> {
        let made = || self.made.lock().unwrap_or_else(PoisonError::into_inner);
        if let Some(known) = made().get(signature) {
            return known.clone();
        }
        // The lock is not held meanwhile, since this thread may take up another function while it waits.
        let routine = make_routine(job, signature).map(Arc::new);
        made().entry(signature.clone()).or_insert(routine).clone()
    }
}

impl Signature {
    /// `None` unless the node needs a recipe, and its operands and result can travel in registers.
    fn of(graph: &Graph, id: Id) -> Option<Signature> {
        let node = graph.node(id);
        let operation = node.operation()?;
        let op = operation.op;
        let operands = graph.types(&node.children).to_vec();
        // A C function shares the routine of its LLVM intrinsic, if it has one.
        let is_plain = op.is_lanewise_at(node.ty, &operands)
            && !op.is_virtual()
            && (op == op.underlying() || op.underlying().is_virtual())
            && op.effects() == Effects::Pure
            && operation.modes == Modes::default()
            && (0..operands.len()).all(|index| !op.is_scalar_operand(index));
        let travels = |&ty: &Type| ty.is_numeric() && graph.pricing().has_register_for(ty);
        if is_plain && operands.iter().chain([&node.ty]).all(travels) && !graph.pricing().is_native(id) {
            Some(Signature { op, flags: operation.flags, result: node.ty, operands })
        } else {
            None
        }
    }

    /// Such as `aie_eqsat.fptrunc.bf16.f32`, and none that the module has.
    fn name(&self, job: Job) -> Name {
        let mut parts = vec!["aie_eqsat".to_owned(), self.op.name().trim_start_matches("llvm.").to_owned()];
        parts.extend([self.result].iter().chain(&self.operands).map(|ty| ty.short().to_string()));
        parts.dedup();
        parts.extend(self.flags.iter_names().map(|(flag, _)| flag.to_lowercase()));
        parts.extend(job.routines.module_mode.map(|_| format!("{:?}", job.options.fp).to_lowercase()));
        let mut name = parts.join(".");
        while job.module.defines(name.as_str().into()) {
            name.push('_');
        }
        name.into()
    }
}

fn make_routine(job: Job, signature: &Signature) -> Option<SharedRoutine> {
    let Signature { op, flags, result, operands } = signature;
    let mut function = Function {
        name: signature.name(job),
        result: *result,
        params: operands.iter().map(|&ty| Param { ty, attributes: Vec::new(), name: None }).collect(),
        variadic: false,
        prefix: "internal".to_owned(),
        suffix: "noinline nounwind".to_owned(),
        blocks: Vec::new(),
        insts: Vec::new(),
        original: None,
    };
    function.add_block(None);
    let arguments = (0..operands.len() as u32).map(Value::Param).collect();
    let value = function.append(BlockId::ENTRY, Inst { flags: *flags, ..op.instruction(*result, operands, arguments) });
    function.append(BlockId::ENTRY, Inst::new(Opcode::Ret, Type::VOID, vec![Value::Inst(value)]));

    // No room is held back for it, so it should take as little stack as it can.
    let thrift = Thrift {
        cost_per_byte: Thrift::USUAL_COST_PER_BYTE,
        sharing: Sharing::Nothing,
        stack_bytes: 0,
        table_bytes: 0,
        is_short_of_stack: false,
        avoids_vectors: false,
    };
    let options = Options { rewrite_all: true, ..job.options.clone() };
    let job = Job { options: &options, observer: None, ..job };
    let outcome = optimize_function(job, &function, &Callees::default(), thrift, &FxHashSet::default()).ok()?;
    let function = outcome.function?;
    let estimate = cost::estimate(job.model, job.module, &function);
    (estimate.bytes >= MIN_BYTES).then_some(SharedRoutine { function, estimate })
}

impl Footprint {
    /// Adds a shared routine, with the library routines that it calls in turn.
    pub fn link(&mut self, routine: &SharedRoutine) {
        let [bytes, frame] =
            [routine.estimate.bytes, routine.estimate.stack].map(|size| size.min(u32::MAX.into()) as u32);
        self.routines.insert(routine.function.name, cost::Routine { bytes, frame });
        self.routines.extend(&routine.estimate.routines);
    }
}
