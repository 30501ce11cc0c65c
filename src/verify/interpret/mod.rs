//! An interpreter for LLVM IR. The meaning of each value operation comes from [`crate::ops`]; this module adds control
//! flow, memory, control registers and the outside world.
//!
//! A function is decoded once into a [`Program`]. A [`Machine`] runs it in a [`World`] and pauses at every event, so
//! that two machines can be compared in lockstep. Where it meets a sub-group reduction, further machines stand for the
//! other lanes.

mod access;
mod addressing;
mod calls;
mod data;
mod decode;
mod initializers;
mod intel;
mod machine;
mod memory;
mod program;
mod scopes;
mod shortcut;
mod slack;
mod sub_group;
mod uses;

pub(super) use access::Loaded;
pub(super) use data::{Data, Family, Role};
pub(super) use decode::{Callees, members};
pub(super) use machine::{Cause, Fault, Leniency, Machine, Pause};
pub(super) use memory::{Object, PAGE, Pointer, Sharing, Wish, World};
pub(super) use program::{Outside, Program, Reach};
pub(super) use slack::{Lane, Latitude, Slack};
pub(super) use sub_group::SUB_GROUP;

use crate::cost::Device;
use crate::ir::{Constant, Function, Module, Type};
use crate::ops::{Datum, Filler, Op};

/// The most steps that [`call`] takes.
const CALL_STEPS: u64 = 1 << 28;

/// What generic operations and accesses mean.
#[derive(Clone, Copy, Debug, Default)]
pub struct Semantics {
    /// Gives the control registers, and the alignments that the hardware needs.
    pub device: Device,
    /// Whether they do what the back end makes of them on that device, in place of what LangRef says.
    pub is_device: bool,
    /// Even so, sums of `float` vectors keep LangRef's meaning. That is how those which the input spells are excused.
    pub excuses_vector_adds: bool,
}

impl Semantics {
    fn lowers(self, op: Op, ty: Type) -> bool {
        self.is_device && !(self.excuses_vector_adds && is_vector_addition(op, ty))
    }
}

/// Whether it spells the vector unit's own addition of `float`s.
pub(super) fn is_vector_addition(op: Op, ty: Type) -> bool {
    ty.is_vector() && ty.lane_type() == Type::F32 && op.is_float_addition()
}

/// Runs a function from numbers to a number, with the control registers as they are at reset.
///
/// The function may use the stack and call others, but may have no events and no globals.
pub fn call(
    module: &Module,
    function: &Function,
    arguments: &[Constant],
    semantics: Semantics,
) -> Result<Constant, String> {
    let name = function.name;
    if function.is_declaration()
        || !arguments.iter().map(|argument| argument.ty).eq(function.params.iter().map(|param| param.ty))
    {
        return Err(format!("@{name} is not a definition that takes these arguments"));
    }
    let program = Program::new(module, function, semantics, Callees::Alike);
    let data = arguments.iter().map(|argument| Datum::from_constant(argument, &mut crate::ops::Machine::new(0, 0)));
    let data = data.collect::<Option<Vec<_>>>().ok_or("an argument is not numeric")?;
    let lanes: Vec<_> =
        data.iter().flat_map(|datum| &datum.cells).map(|&cell| Lane { cell, slack: Slack::Exact }).collect();
    let mut world = World::new(Vec::new(), Vec::new(), PAGE..1 << 16, Data::new(Family::Ordinary, 0, &[], 0));
    let mut machine =
        Machine::new(&program, vec![Pointer::default(); program.symbols.len()], &lanes, Filler::Zero, None);
    machine.step_limit = CALL_STEPS;
    match machine.run(&mut world) {
        Ok(Pause::Return(leaves, _)) => {
            let result =
                Datum { ty: function.result, cells: machine.lanes(leaves).map(|(_, lane)| lane.cell).collect() };
            result.to_constant().ok_or_else(|| format!("the result of @{name} is not numeric"))
        }
        Ok(Pause::Event(outside, _)) => Err(format!("@{name} calls @{}", outside.name)),
        Err(fault) => Err(format!("@{name} {}", fault.cause)),
    }
}
