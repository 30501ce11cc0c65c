//! The `egg` language.

use super::{Alignment, Range};
use crate::ir::{BlockId, Constant, Flags, InstId, Name, Type};
use crate::ops::{Generic, Modes, Op, Run};
use egg::Id;
use smallvec::SmallVec;
use std::sync::Arc;

#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Node {
    pub kind: Kind,
    /// Void for a statement.
    pub ty: Type,
    /// Every statement has one. A value that has one, such as a load or a division that may trap, does not float:
    /// it is computed at the [`Kind::Mark`] with the same place.
    pub place: Option<Place>,
    pub children: SmallVec<[Id; 4]>,
}

#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Kind {
    Constant(Constant),
    /// A value that a statement or the skeleton defines.
    Var(Var),
    Apply(Operation),
    /// A call of a shared routine that touches no memory, and the cycles that it takes. Children: the arguments.
    Call {
        callee: Name,
        cycles: u32,
    },
    /// Bits of the children, laid end to end. It is never emitted: rules fit it to the target's own moves.
    Lanes(Arc<[Run]>),
    /// A lane map over many registers that is best fitted as a whole, so it composes with nothing until it is.
    Regroup(Arc<[Run]>),
    /// `getelementptr` over `source`. Children: the pointer and the indices.
    Gep {
        source: Type,
        flags: Flags,
    },
    /// Child: the pointer.
    Load(Access),
    /// A load of which only the first bytes count, or may exist. Children: the pointer and their number, at least 1.
    LoadPrefix(Access),

    /// Where the values with this place are computed.
    Mark,
    /// Children: the value and the pointer.
    Store(Access),
    /// Stores the first lanes only. Children: the value, the pointer and their number, at least 1.
    StorePrefix(Access),
    /// An instruction of the input that stays as it is. Children: those operands that rules may rewrite.
    Effect {
        inst: InstId,
        result: Option<Var>,
    },
    /// A debug record. It keeps no value alive.
    Debug {
        inst: InstId,
        values: Arc<[Id]>,
    },
    /// Gives a variable its value. Where both arms of an `If` bind it, they meet in a phi.
    Bind(Var),
    /// Children: statements, in order.
    Seq,
    /// Children: the condition and two statements. `percent` is how often the first one runs, if that is known.
    If {
        percent: Option<u8>,
    },
    /// Runs at least once. See [`LoopParts`] for the children.
    Loop(LoopId),
}

/// An operation with all that is part of its identity.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Operation {
    pub op: Op,
    pub flags: Flags,
    pub modes: Modes,
}

/// What is known about the address of a load or store.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Access {
    pub alignment: Alignment,
    /// Of the pointer that the address is an offset from.
    pub base: Alignment,
    pub role: Role,
}

/// What a plan knows about the stores around an access. A number names a nest whose run-time test has shown that
/// its inputs and outputs are apart, which the back end needs to be told before it will pipeline.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Role {
    #[default]
    Plain,
    /// A load that may wait for its users, whatever the plan stores meanwhile.
    Input(Option<u32>),
    Output(u32),
}

/// A position in the order of effects.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Place(pub u32);

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Var(pub u32);

#[derive(Clone, Copy, Debug)]
pub struct VarInfo {
    pub ty: Type,
    pub region: RegionId,
    pub range: Range,
    pub name: Option<Name>,
    pub source: VarSource,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum VarSource {
    Param(u32),
    Inst(InstId),
    /// The trip number of a loop, from 0.
    Index,
    Fresh,
}

/// A loop body, an arm of a branch, or the function around them.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct RegionId(pub u32);

#[derive(Clone, Copy, Debug)]
pub struct Region {
    pub parent: RegionId,
    pub depth: u32,
    /// Estimated runs per call.
    pub frequency: f64,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct LoopId(pub u32);

#[derive(Clone, Debug)]
pub struct LoopInfo {
    /// The class of the trip number.
    pub index: Id,
    pub body_region: RegionId,
    /// The values that one trip hands to the next.
    pub carried: Vec<Var>,
    /// The values of the last trip that are used afterwards.
    pub outputs: Vec<Var>,
    /// For a loop of the input, some earlier loads whose memory has not changed by the time that it starts.
    pub unchanged: Vec<Id>,
    /// A promise about a count that is known only at run time.
    pub min_trips: u64,
    pub name: Option<Name>,
    /// For a loop of the input, its header and the branch that closes it.
    pub source: Option<(BlockId, InstId)>,
    /// Whether it runs as many trips as its source, so that the input's promises about those hold.
    pub keeps_trip_count: bool,
}

/// The children of a [`Kind::Loop`].
#[derive(Clone, Copy, Debug)]
pub struct LoopParts<'a> {
    /// Unsigned, and 0 stands for two to the power of its width.
    pub trips: Id,
    pub body: Id,
    /// For each carried variable, its value on the first trip.
    pub inits: &'a [Id],
    /// For each carried variable, its value on the next trip.
    pub nexts: &'a [Id],
    /// For each output, the value in the body that it takes.
    pub lasts: &'a [Id],
}

impl RegionId {
    pub const FUNCTION: RegionId = RegionId(0);
}

impl Operation {
    pub fn plain(op: impl Into<Op>) -> Operation {
        Operation { op: op.into(), flags: Flags::empty(), modes: Modes::default() }
    }
}

impl Access {
    /// The access `bytes` further on.
    pub fn shifted(self, bytes: i64) -> Access {
        Access { alignment: self.alignment.shifted(bytes), ..self }
    }

    pub fn aligned(alignment: Alignment) -> Access {
        Access { alignment, base: Alignment::NONE, role: Role::Plain }
    }
}

impl VarInfo {
    pub fn fresh(ty: Type, region: RegionId) -> VarInfo {
        VarInfo { ty, region, range: Range::full(ty), name: None, source: VarSource::Fresh }
    }
}

impl Node {
    pub fn value(kind: Kind, ty: Type, children: &[Id]) -> Node {
        Node { kind, ty, place: None, children: children.into() }
    }

    pub fn statement(kind: Kind, place: Place, children: &[Id]) -> Node {
        Node { kind, ty: Type::VOID, place: Some(place), children: children.into() }
    }

    pub fn is_statement(&self) -> bool {
        self.ty == Type::VOID
    }

    pub fn operation(&self) -> Option<Operation> {
        match self.kind {
            Kind::Apply(operation) => Some(operation),
            _ => None,
        }
    }

    pub fn generic(&self) -> Option<Generic> {
        self.operation()?.op.generic()
    }

    pub fn is(&self, generic: impl Into<Generic>) -> bool {
        self.generic() == Some(generic.into())
    }

    /// Whether it only offsets or casts the pointer that is its first child.
    pub fn derives_pointer(&self) -> bool {
        matches!(self.kind, Kind::Gep { .. }) || self.is(Generic::Bitcast)
    }

    /// The name under which cost models, reports and pictures know the node.
    pub fn name(&self) -> &'static str {
        match &self.kind {
            Kind::Constant(_) => "constant",
            Kind::Var(_) => "var",
            Kind::Apply(operation) => operation.op.name(),
            Kind::Call { .. } => "call",
            Kind::Lanes(_) => "lanes",
            Kind::Regroup(_) => "regroup",
            Kind::Gep { .. } => "getelementptr",
            Kind::Load(_) => "load",
            Kind::LoadPrefix(_) => "load.prefix",
            Kind::StorePrefix(_) => "store.prefix",
            Kind::Mark => "mark",
            Kind::Store(_) => "store",
            Kind::Effect { .. } => "effect",
            Kind::Debug { .. } => "debug",
            Kind::Bind(_) => "bind",
            Kind::Seq => "seq",
            Kind::If { .. } => "if",
            Kind::Loop(_) => "loop",
        }
    }
}

impl egg::Language for Node {
    type Discriminant = std::mem::Discriminant<Kind>;

    fn discriminant(&self) -> Self::Discriminant {
        std::mem::discriminant(&self.kind)
    }

    fn matches(&self, other: &Node) -> bool {
        (&self.kind, self.ty, self.place, self.children.len())
            == (&other.kind, other.ty, other.place, other.children.len())
    }

    fn children(&self) -> &[Id] {
        &self.children
    }

    fn children_mut(&mut self) -> &mut [Id] {
        &mut self.children
    }
}
