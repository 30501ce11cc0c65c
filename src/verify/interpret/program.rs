//! Functions in the form that the machine runs: every value has a register, and every operand is resolved.

use super::data::Role;
use super::scopes::{Scoped, Scopes};
use super::shortcut::Shortcut;
use super::slack::Shape;
use crate::cost::Device;
use crate::diagnostic::Span;
use crate::ir::{Flags, Name, Type};
use crate::ops::{Datum, Effects, LookUp, Op};
use smallvec::SmallVec;
use std::ops::Range;

/// A function and all that it calls.
#[derive(Default)]
pub struct Program {
    /// The entry is first.
    pub routines: Vec<Routine>,
    /// The globals and functions whose addresses are used.
    pub symbols: Vec<Name>,
    /// For each symbol, what it holds at the start, as offsets and contents.
    pub initializers: Vec<Vec<(u64, Initial)>>,
    /// Every block of every routine, by [`Edge::block`].
    pub blocks: Vec<BlockFacts>,
    /// The constants that values are compared with or clamped to.
    pub landmarks: Vec<(Type, u64)>,
    /// The fast-math flags that occur, with `contract` for an `llvm.fmuladd`.
    pub flags: Flags,
    pub scopes: Scopes,
    pub loads_pointers: bool,
    /// Whether an argument or a loaded value has a say in some trip count.
    pub has_counts: bool,
    /// Whether it needs a sub-group to run.
    pub has_waves: bool,
    pub device: Device,
    /// Whether it converts to block floating point.
    pub has_blocks: bool,
    /// Whether an aligned vector load may stick out of its object, as it may where memory is not protected.
    pub may_overhang: bool,
    /// Whether such a load must still be no larger than its stack slot or defined global.
    pub keeps_to_object_sizes: bool,
    /// Whether a buffer holds only bits, as the device's do, so that poison stored there comes back as junk.
    pub holds_only_bits: bool,
}

pub struct Routine {
    pub name: Name,
    pub params: Vec<Slot>,
    pub param_roles: Vec<Role>,
    /// The registers on entry, with the constants in place.
    pub registers: Vec<Datum>,
    pub steps: Vec<Step>,
    pub entry: Edge,
}

pub enum Initial {
    /// A lane with its type and size.
    Lane(Type, u64, u64),
    Zeros(u64),
    /// A pointer of this size into a symbol, at an offset.
    Address(u64, usize, u64),
}

pub struct BlockFacts {
    pub span: Option<Span>,
    /// The sum of its steps' work, which is what step limits count.
    pub work: u32,
    pub has_effects: bool,
    /// Whether it computes vectors in a loop, or is the loop or the straight code that stores them.
    pub is_vector_work: bool,
}

/// Some lanes of a register. An aggregate has its members' lanes end to end.
#[derive(Clone, Copy, Debug, Default)]
pub struct Slot {
    pub register: u32,
    pub at: u32,
    pub len: u32,
}

/// A scalar or vector that is, or is a member of, a value.
#[derive(Clone, Copy)]
pub struct Leaf {
    pub slot: Slot,
    pub ty: Type,
}

pub struct Step {
    pub action: Action,
    pub to: Slot,
    pub span: Option<Span>,
}

pub enum Action {
    Compute(Box<Compute>),
    Copy(Slot),
    /// The address of an entry of [`Program::symbols`].
    Symbol(usize),
    Offset(Box<Offset>),
    /// `ptrtoint` of pointers with this many bits.
    Expose(Slot, u32),
    /// `inttoptr`, to pointers with this many bits.
    Forge(Slot, u32),
    Load(Box<Access>),
    Store(Box<Access>, Slot),
    /// A vector look-up, at these addresses.
    LookUp(LookUp, Slot),
    Alloca {
        size: u64,
        count: Option<Slot>,
        align: u64,
    },
    CopyBytes {
        to: Slot,
        from: Slot,
        length: Slot,
        may_overlap: bool,
    },
    FillBytes {
        to: Slot,
        byte: Slot,
        length: Slot,
    },
    /// `about` is the pointer, if any, whose address the condition tests.
    Assume {
        condition: Slot,
        about: Option<Slot>,
    },
    AssumeAligned {
        pointer: Slot,
        align: Slot,
        offset: Option<Slot>,
    },
    RenewScopes,
    GetControl(Slot),
    SetControl(Slot, Slot),
    Call(usize, Vec<Slot>),
    /// A call that the outside sees.
    Event(Box<Outside>),
    /// A call without effects whose meaning is not known. Equal operands give equal results.
    Opaque(Box<Outside>),
    /// A reduction over the sub-group.
    Wave(Box<super::sub_group::Wave>),
    Jump(Box<Edge>),
    /// The edge for each value of the operand, then the default.
    Switch(Slot, Vec<(u64, Edge)>, Box<Edge>),
    Return(Slot, Vec<Leaf>),
    Unreachable,
    Unsupported(String),
}

pub struct Compute {
    pub op: Op,
    pub flags: Flags,
    pub ty: Type,
    /// Whether it computes what Peano makes of it.
    pub is_device: bool,
    pub operands: SmallVec<[u32; 4]>,
    pub shape: Shape,
    pub shortcut: Option<Shortcut>,
}

/// A `getelementptr`.
pub struct Offset {
    pub base: Slot,
    pub constant: i64,
    /// Each index with its width and the bytes that it steps by.
    pub terms: SmallVec<[(Slot, u32, i64); 2]>,
    pub index_bits: u32,
    pub may_wrap: bool,
}

/// A load or store of a scalar or vector.
#[derive(Clone)]
pub struct Access {
    /// One pointer, or one for each lane.
    pub pointer: Slot,
    pub offset: u64,
    pub ty: Type,
    /// The bytes in a lane; 0 if the lanes are packed more tightly than bytes.
    pub lane_size: u64,
    pub size: u64,
    pub align: u64,
    /// The alignment without which the device accesses other bytes, whatever the IR states.
    pub device_align: u64,
    /// Whether no input but the pointer's object has a say in the address.
    pub is_fixed: bool,
    pub mask: Option<Slot>,
    pub scoped: Option<Scoped>,
    /// The type and role of the data to make up for a load.
    pub wanted: (Type, Role),
}

pub struct Outside {
    pub name: Name,
    pub operands: Vec<Leaf>,
    pub results: Vec<Leaf>,
    pub role: Role,
    pub reach: Reach,
}

/// What the outside may change during a call.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Reach {
    Nothing,
    Memory,
    /// The control registers too.
    Everything,
}

#[derive(Default)]
pub struct Edge {
    /// An index into [`Program::blocks`].
    pub block: u32,
    pub step: u32,
    /// The target's phis, as sources and destinations.
    pub moves: Vec<(u32, u32)>,
    /// Whether a phi takes another's old value, so that the moves cannot be made one by one.
    pub is_tangled: bool,
    pub trips: Vec<Trips>,
}

/// What an edge does for a loop whose metadata promises a trip count. The count is kept in a register.
pub enum Trips {
    Enter(Slot),
    Repeat(Slot),
    /// With the numbers of repeats that keep the promise.
    Leave(Slot, Range<u64>),
}

impl Step {
    /// About how long it takes to run, where a scalar addition takes 1.
    pub fn work(&self) -> u32 {
        match &self.action {
            Action::Compute(compute) if compute.shortcut.is_none() => {
                let is_arithmetic_unit = compute.op.effects() == Effects::ReadsControl;
                1 + self.to.len * if is_arithmetic_unit { 8 } else { 1 }
            }
            Action::Load(_) | Action::LookUp(..) => 1 + self.to.len / 2,
            Action::Store(_, from) => 1 + from.len / 2,
            _ => 1 + self.to.len / 4,
        }
    }
}

impl Slot {
    pub fn lanes(self) -> Range<usize> {
        0..self.len as usize
    }
}
