//! Building statements, and the variables that carry values out of them.

use crate::graph::{
    Bits, GraphBuilder, Id, Kind, LoopId, LoopInfo, LoopParts, Node, Range, RegionId, Var, VarInfo, VarSource,
};
use crate::ir::{Type, Value};

/// Variables that hold one value between them. A phi of a type that the target has no register for travels in pieces.
#[derive(Clone, Debug)]
pub struct Carrier {
    pub pieces: Vec<Var>,
    pub value: Id,
}

impl GraphBuilder<'_> {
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

    /// The start of a loop, to be finished by [`GraphBuilder::close_loop`]. `expected` is used where the sizes give no
    /// count.
    pub fn open_loop(&mut self, region: RegionId, trips: Id, expected: f64) -> LoopInfo {
        self.open_loop_within(region, trips, self.range(trips), expected)
    }

    /// For a loop that runs only where its number of trips is in the range `count`.
    pub(super) fn open_loop_within(&mut self, region: RegionId, trips: Id, count: Range, expected: f64) -> LoopInfo {
        let ty = self.ty(trips);
        let body_region = self.new_region(region, self.expected().trips(trips).map_or(expected, |trips| trips as f64));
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
            keeps_trip_count: false,
        }
    }

    pub fn close_loop(&mut self, info: LoopInfo, parts: LoopParts) -> Id {
        let place = self.new_place(self.region(info.body_region).parent);
        self.graph.loops.push(info);
        let children = [&[parts.trips, parts.body], parts.inits, parts.nexts, parts.lasts].concat();
        self.add(Node::statement(Kind::Loop(LoopId(self.loops.len() as u32 - 1)), place, &children))
    }

    /// Every operand of a [`Kind::Effect`]'s instruction, those that are not among its children too.
    pub fn effect_operands(&mut self, id: Id) -> Vec<Id> {
        let Node { kind: Kind::Effect { inst, .. }, children, .. } = self.node(id).clone() else { return Vec::new() };
        let mut children = children.into_iter();
        let operands = self.function[inst].operands.iter();
        let class = |operand: &Value| match operand.as_constant().filter(|_| !crate::graph::import::is_child(operand)) {
            Some(constant) => Some(self.literal(constant.clone())),
            None => children.next(),
        };
        operands.filter_map(class).collect()
    }

    pub fn carrier(&mut self, info: VarInfo) -> Carrier {
        let ty = info.ty;
        if self.pricing().has_register_for(ty) {
            let var = self.new_var(info);
            return Carrier { pieces: vec![var], value: self.read(var) };
        }
        let register_bits = self.model.vector_bits;
        // Peano drops a sum that goes round a loop in parts of an accumulator, and is joined again on each trip.
        let widest_accumulator = 4 * register_bits;
        let piece = match ty.lane_bits() {
            _ if ty.bits() <= 32 => Type::I32,
            bits @ (32 | 64) if self.model.marks_accumulators() && ty.bits() > register_bits => {
                ty.with_lanes(ty.bits().next_power_of_two().min(widest_accumulator) / bits)
            }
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
