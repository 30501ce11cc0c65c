//! Building statements, and the variables that carry values out of them.

use super::{Bits, Graph, Id, Kind, LoopId, LoopInfo, Node, Range, RegionId, Var, VarInfo, VarSource};
use crate::cost::Verdict;
use crate::ir::{Type, Value};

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

/// Variables that hold one value between them. A phi of a type that the target has no register for travels in pieces.
#[derive(Clone, Debug)]
pub struct Carrier {
    pub pieces: Vec<Var>,
    pub value: Id,
}

impl Graph<'_> {
    pub fn seq(&mut self, region: RegionId, statements: &[Id]) -> Id {
        let place = self.new_place(region);
        self.add(Node::statement(Kind::Seq, place, statements))
    }

    /// Each arm is a region and its statements.
    pub fn branch(&mut self, region: RegionId, condition: Id, percent: Option<u8>, arms: [(RegionId, &[Id]); 2]) -> Id {
        let [taken, other] = arms.map(|(region, statements)| self.seq(region, statements));
        match self.range(condition) {
            Range::TRUE => taken,
            Range { min: 0, .. } => other,
            _ => {
                let place = self.new_place(region);
                self.add(Node::statement(Kind::If { percent }, place, &[condition, taken, other]))
            }
        }
    }

    pub fn bind(&mut self, region: RegionId, carrier: &Carrier, value: Id) -> Vec<Id> {
        let place = self.new_place(region);
        let parts = self.split_for(carrier, value);
        let pairs = carrier.pieces.iter().zip(parts);
        pairs.map(|(&piece, part)| self.add(Node::statement(Kind::Bind(piece), place, &[part]))).collect()
    }

    /// The start of a loop, to be finished by [`Graph::close_loop`]. `expected` is used where the sizes give no count.
    pub fn open_loop(&mut self, region: RegionId, trips: Id, expected: f64) -> LoopInfo {
        let (ty, count) = (self.ty(trips), self.range(trips));
        let body_region = self.new_region(region, self.expected_trips(trips).map_or(expected, |trips| trips as f64));
        let range = if count.min > 0 { Range { min: 0, max: count.max - 1 } } else { Range::full(ty) };
        let index = self.new_var(VarInfo {
            ty,
            region: body_region,
            range,
            name: Some("trip".into()),
            source: VarSource::Index,
        });
        let index = self.read(index);
        LoopInfo {
            index,
            body_region,
            carried: Vec::new(),
            outputs: Vec::new(),
            unchanged: Vec::new(),
            min_trips: 1,
            name: None,
            source: None,
        }
    }

    pub fn close_loop(&mut self, info: LoopInfo, parts: LoopParts) -> Id {
        let place = self.new_place(self.region(info.body_region).parent);
        self.loops.push(info);
        let children = [&[parts.trips, parts.body], parts.inits, parts.nexts, parts.lasts].concat();
        self.add(Node::statement(Kind::Loop(LoopId(self.loops.len() as u32 - 1)), place, &children))
    }

    pub fn loop_parts<'n>(&self, id: LoopId, children: &'n [Id]) -> LoopParts<'n> {
        let carried = self.loop_info(id).carried.len();
        let (inits, rest) = children[2..].split_at(carried);
        let (nexts, lasts) = rest.split_at(carried);
        LoopParts { trips: children[0], body: children[1], inits, nexts, lasts }
    }

    /// Every operand of a [`Kind::Effect`]'s instruction, those that are not among its children too.
    pub fn effect_operands(&mut self, id: Id) -> Vec<Id> {
        let Node { kind: Kind::Effect { inst, .. }, children, .. } = self.node(id).clone() else { return Vec::new() };
        let mut children = children.into_iter();
        let operands = self.function[inst].operands.iter();
        let class = |operand: &Value| match operand.as_constant().filter(|_| !super::import::is_child(operand)) {
            Some(constant) => Some(self.literal(constant.clone())),
            None => children.next(),
        };
        operands.filter_map(class).collect()
    }

    /// The value that import pinned to a [`Kind::Mark`]. It was added just after the mark.
    pub fn value_at(&self, mark: Id) -> Option<Id> {
        let place = Some(self.node(mark)).filter(|node| node.kind == Kind::Mark)?.place;
        (usize::from(mark) + 1..self.node_count()).take(2).map(Id::from).find(|&id| self.node(id).place == place)
    }

    /// Whether a phi can have this type.
    pub fn has_register_for(&self, ty: Type) -> bool {
        !ty.is_vector() || !ty.is_numeric() || !matches!(self.model.price("phi", ty, &[ty], &[None]), Verdict::Illegal)
    }

    pub fn carrier(&mut self, info: VarInfo) -> Carrier {
        let ty = info.ty;
        if self.has_register_for(ty) {
            let var = self.new_var(info);
            return Carrier { pieces: vec![var], value: self.read(var) };
        }
        let register_bits = self.model.vector_bits;
        let piece = match ty.lane_bits() {
            _ if ty.bits() <= 32 => Type::I32,
            bits @ (8 | 16 | 32) => ty.with_lanes(register_bits / bits),
            64 if ty.lanes > 4 => Type::I32.with_lanes(register_bits / 32),
            64 => ty.lane_type(),
            _ => Type::I32,
        };
        let info = VarInfo { name: info.name, ..VarInfo::fresh(piece, info.region) };
        let pieces: Vec<Var> = (0..ty.bits().div_ceil(piece.bits())).map(|_| self.new_var(info)).collect();
        let values: Vec<Id> = pieces.iter().map(|&piece| self.read(piece)).collect();
        let bits: Bits = self.joined(&values).window(0, ty.bits());
        Carrier { value: self.lanes(ty, &bits), pieces }
    }

    /// The parts of a value that go in each of a carrier's variables.
    pub fn split_for(&mut self, carrier: &Carrier, value: Id) -> Vec<Id> {
        let piece = self.var(carrier.pieces[0]).ty;
        match piece == self.ty(value) {
            true => vec![value],
            false => {
                (0..carrier.pieces.len() as u32).map(|index| self.window(piece, value, index * piece.bits())).collect()
            }
        }
    }
}
