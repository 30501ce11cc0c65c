//! The loads and stores of a tile, and the alignment that they may assume.

use super::Refusal;
use super::kernel::{Axis, Expr, ExprId, Gather, Location, ParallelLoop, Store};
use super::tile::{Known, Tile};
use super::walk::{Assumptions, PlanBuilder};
use crate::graph::{Access, Address, Affine, Alignment, Bits, Id, Kind, Node, Place, Role, Slice};
use crate::ir::Type;
use crate::ops::{Generic, ICmp};
use std::collections::BTreeMap;

const MAX_FIELDS: i64 = 8;

/// The place of one field in a record.
#[derive(Clone, Copy)]
struct Record {
    fields: u32,
    /// How many bytes away the first and the last of the loaded fields are.
    before: i64,
    after: i64,
}

impl PlanBuilder<'_, '_> {
    /// Loads each stretch that the tile touches, and gathers the lanes from those.
    pub fn load(&mut self, at: &Location, ty: Type, tile: &Tile) -> Option<Id> {
        let (start, size) = (self.here(&at.offset), i64::from(ty.bits() / 8));
        let offsets = tile.offsets(&at.offset);
        let mut sorted: Vec<&Affine> = offsets.iter().collect();
        sorted.sort();
        sorted.dedup();
        let (word, mut sources) = (i64::from(self.word), BTreeMap::new());
        // A gap shorter than a word costs nothing to load, and lies between bytes that exist.
        let stretches: Vec<&[&Affine]> = sorted
            .chunk_by(|a, b| {
                a.terms == b.terms && b.constant - a.constant <= word && (b.constant - a.constant) % size == 0
            })
            .collect();
        let partial = self.partial.filter(|&(axis, _)| at.offset.axes() >> axis & 1 == 1);
        if partial.is_some() && stretches.len() > 1 {
            return None;
        }
        let record = self.record_around(at, size, tile).filter(|_| stretches.len() == 1);
        let (before, after) = record.map_or((0, 0), |record| (record.before, record.after));
        for stretch in stretches {
            let first = &stretch[0].shifted(-before);
            let bytes = stretch[stretch.len() - 1].constant + after - first.constant + size;
            let loaded = ty.with_lanes(if bytes > size { (bytes / size) as u32 } else { 0 });
            // No call could take such a path, and the nest has others.
            if partial.is_none() && bytes > size && self.graph.aliasing().is_from_smaller_object(at.base, bytes as u32)
            {
                self.refusal = Refusal::SmallObject;
                return None;
            }
            let address = Address { base: at.base, offset: start.plus(first) };
            let pointer = self.graph.pointer_at(&address);
            let access = Access { role: self.role_of_load(at.base), ..self.access(&address, loaded) };
            let source = match partial {
                Some((axis, count)) => {
                    let stride = at.offset.constant_stride(axis).filter(|&stride| stride > 0)?;
                    let present = self.graph.times(count, stride);
                    let present = self.graph.plus(present, bytes - stride * i64::from(tile.size_on(axis)));
                    let place = Some(self.mark());
                    self.graph.add(Node { place, ..Node::value(Kind::LoadPrefix(access), loaded, &[pointer, present]) })
                }
                None => {
                    let place = self.outermost_place(pointer);
                    self.graph.load(loaded, pointer, access, place)
                }
            };
            if let Some(record) = record {
                return Some(self.field_of(source, record, ty.with_lanes(tile.lanes())));
            }
            sources.extend(
                stretch.iter().map(|&offset| {
                    (offset, Slice::of(source, 8 * (offset.constant - first.constant) as u32, ty.bits()))
                }),
            );
        }
        Some(self.graph.regroup(ty.with_lanes(tile.lanes()), &offsets.iter().map(|offset| sources[offset]).collect()))
    }

    /// If a load takes one field from each of a row of records, the fields around it that the same points load too.
    fn record_around(&self, at: &Location, size: i64, tile: &Tile) -> Option<Record> {
        let &[digit] = &tile.0[..] else { return None };
        let stride = at.offset.constant_stride(digit.axis)? * i64::from(digit.step);
        // Two folds may share an axis and cover different points of it.
        let folds = self.listing.iter().filter(|&&id| self.kernel.fold(id).is_some()).count();
        if stride <= 2 * size
            || stride > MAX_FIELDS * size
            || stride % size != 0
            || stride > self.word.into()
            || folds > 1
        {
            return None;
        }
        let strides = at.offset.without_constant();
        let sibling = |&id: &ExprId| match &self.kernel[id].expr {
            Expr::Load { at: other, .. } if other.base == at.base && other.offset.without_constant() == strides => {
                let distance = other.offset.fixed.constant.wrapping_sub(at.offset.fixed.constant);
                (self.kernel.bytes(id) == size && distance % size == 0).then_some(distance)
            }
            _ => None,
        };
        let mut distances: Vec<i64> = self.listing.iter().filter_map(sibling).collect();
        distances.sort_unstable();
        let mut record = Record { fields: (stride / size) as u32, before: 0, after: 0 };
        let mut start = *distances.first()?;
        for distance in distances {
            if distance.checked_sub(start)? >= stride {
                if distance > 0 {
                    break;
                }
                start = distance;
            }
            (record.before, record.after) = (-start, distance);
        }
        Some(record)
    }

    /// Takes every other lane for as long as that leads to the field. The fields of a record then share those steps.
    fn field_of(&mut self, records: Id, record: Record, ty: Type) -> Id {
        let bits = ty.lane_bits();
        let (mut vector, mut fields, mut field) = (records, record.fields, 8 * record.before as u32 / bits);
        while fields > 1 {
            let step = if fields % 2 == 0 { 2 } else { fields };
            let lanes = ty.lanes * fields / step;
            let (whole, mut taken) = (self.graph.joined(&[vector]), Bits::default());
            (0..lanes).for_each(|lane| taken.push_window(&whole, (lane * step + field % step) * bits, bits));
            vector = self.graph.lanes(ty.with_lanes(lanes), &taken);
            (fields, field) = (fields / step, field / step);
        }
        vector
    }

    /// Loads each lane by itself. A cast of the index is cheaper on the lanes that were taken than on the vector.
    pub fn gather(&mut self, gather: &Gather, ty: Type, tile: &Tile, known: &mut Known) -> Option<Id> {
        if self.partial.is_some() {
            return None;
        }
        let kernel = self.kernel;
        let (mut index, mut casts) = (gather.index, Vec::new());
        while let Expr::Apply(cast, operands) = &kernel[index].expr
            && matches!(cast.op.generic(), Some(Generic::SExt | Generic::ZExt | Generic::Trunc))
        {
            casts.insert(0, (*cast, kernel[index].ty));
            index = operands[0];
        }
        let (indices, narrow) = (self.value(index, tile, known)?, kernel[index].ty);
        let start = self.here(&gather.at.offset);
        let access =
            Access { role: self.role_of_load(gather.at.base), ..Access::aligned(Alignment::of(gather.alignment)) };
        let mut lanes = Vec::new();
        for (lane, offset) in (0..).zip(tile.offsets(&gather.at.offset)) {
            let number = self.graph.window(narrow, indices, lane * narrow.bits());
            let number = casts.iter().fold(number, |number, &(cast, ty)| self.graph.apply(cast, ty, &[number], None));
            let table = self.graph.pointer_at(&Address { base: gather.at.base, offset: start.plus(&offset) });
            let pointer = self.graph.step_pointer(table, gather.scale.into(), number);
            let place = self.mark();
            lanes.push(self.graph.load(ty, pointer, access, place));
        }
        Some(self.graph.concat(ty.with_lanes(tile.lanes()), &lanes))
    }

    /// Nothing that a kernel loads changes before the load, so it may leave every loop that its address ignores.
    fn outermost_place(&mut self, pointer: Id) -> Place {
        let depth = |region| self.graph.region(region).depth;
        let needed = depth(self.graph.region_of(pointer));
        let stays = |frame: &&super::walk::Frame| {
            frame.index.is_none() || depth(frame.region) <= needed || !self.strategy.hoists_loads()
        };
        match self.frames.iter().rposition(|frame| stays(&frame)) {
            Some(outer) if outer + 1 < self.frames.len() => self.frames[outer].place,
            _ => self.mark(),
        }
    }

    /// A place for loads after the statements so far.
    fn mark(&mut self) -> Place {
        let frame = self.frames.last_mut().expect("a plan is built inside a frame");
        if frame.statements.last().is_none_or(|&last| self.graph.node(last).kind != Kind::Mark) {
            frame.place = self.graph.new_place(frame.region);
            frame.statements.push(self.graph.add(Node::statement(Kind::Mark, frame.place, &[])));
        }
        frame.place
    }

    /// The nest's number, where the guard can be asked to show that its inputs and outputs are apart.
    fn tested_nest(&mut self) -> Option<u32> {
        self.kernel.apart.as_ref()?;
        self.require_apart().map(|()| self.kernel.number)
    }

    /// Has the guard test that no output sits on an input with another base. `None` if this path cannot ask for that.
    pub fn require_apart(&mut self) -> Option<()> {
        let assumptions = self.assumptions.as_mut().filter(|assumptions| assumptions.is_apart)?;
        for &test in self.kernel.apart.iter().flatten() {
            if !assumptions.conditions.contains(&test) {
                assumptions.conditions.push(test);
            }
        }
        Some(())
    }

    /// A sole store cannot come before a load of the same lanes, since its value depends on them.
    fn role_of_load(&mut self, base: Id) -> Role {
        let is_stored =
            self.kernel.loops.iter().flat_map(|parallel| &parallel.stores).any(|store| store.at.base == base);
        match self.parallel {
            // In a loop with an order, a tile's stores do not depend on all of its loads.
            Some(ParallelLoop { order: Some(_), .. }) if is_stored => Role::Plain,
            Some(ParallelLoop { order: Some(_), .. }) if self.kernel.apart.is_some() => {
                self.tested_nest().map_or(Role::Plain, |nest| Role::Input(Some(nest)))
            }
            Some(_) if !is_stored => Role::Input(self.tested_nest()),
            Some(parallel) if parallel.stores.len() == 1 && self.kernel.loops.len() == 1 => Role::Input(None),
            _ => Role::Plain,
        }
    }

    /// Stores what lies side by side as one vector, whichever of the stores it comes from.
    pub fn store(&mut self, stores: &[Store], tile: &Tile, mut known: Known) -> Option<()> {
        let are_new = self.new_lanes(tile);
        let mut lanes = Vec::new();
        for store in stores {
            let (value, ty, start) =
                (self.value(store.value, tile, &mut known)?, self.kernel[store.value].ty, self.here(&store.at.offset));
            let offsets = (0..).zip(tile.offsets(&store.at.offset));
            lanes.extend(offsets.map(|(lane, offset)| {
                (
                    Address { base: store.at.base, offset: start.plus(&offset) },
                    ty,
                    Slice::of(value, lane * ty.bits(), ty.bits()),
                    are_new[lane as usize],
                )
            }));
        }
        lanes.sort_by(|a, b| a.0.cmp(&b.0));
        for family in lanes.chunk_by(|a, b| a.0.base == b.0.base && a.1 == b.1) {
            let ty = family[0].1;
            let ordered = self.graph.regroup(
                ty.with_lanes(family.len() as u32 * u32::from(family.len() > 1)),
                &family.iter().map(|lane| lane.2).collect::<Bits>(),
            );
            // Two stores may meet in a full tile and still leave a gap in a partial one.
            let spans_family = |(axis, _): (Axis, Id)| {
                let bytes = family.len() as i64 * i64::from(ty.bits() / 8);
                let mut stores = stores.iter().filter(|store| store.at.base == family[0].0.base);
                stores.all(|store| store.at.offset.constant_stride(axis) == Some(bytes / i64::from(tile.size_on(axis))))
            };
            self.partial.is_none_or(spans_family).then_some(())?;
            let mut first = 0;
            for run in family.chunk_by(|a, b| {
                tile.lanes() > 0 && a.3 == b.3 && b.0.distance_from(&a.0) == Some((ty.bits() / 8).into())
            }) {
                let count = run.len() as u32;
                let value = self.graph.window(ty.with_lanes(count * u32::from(count > 1)), ordered, first * ty.bits());
                if run[0].3 {
                    self.store_run(value, &run[0].0, tile, count == family.len() as u32)?;
                }
                first += count;
            }
        }
        Some(())
    }

    fn store_run(&mut self, value: Id, address: &Address, tile: &Tile, is_whole_family: bool) -> Option<()> {
        let (ty, place) = (self.graph.ty(value), self.frame().place);
        let pointer = self.graph.pointer_at(address);
        let access = Access { role: self.tested_nest().map_or(Role::Plain, Role::Output), ..self.access(address, ty) };
        let statement = match self.partial {
            Some((axis, count)) if is_whole_family && ty.lanes % tile.size_on(axis) == 0 => {
                let lanes = self.graph.times(count, (ty.lanes / tile.size_on(axis)).into());
                self.graph.add(Node::statement(Kind::StorePrefix(access), place, &[value, pointer, lanes]))
            }
            Some(_) => return None,
            None => self.graph.store(value, pointer, access, place),
        };
        self.frame().statements.push(statement);
        Some(())
    }

    /// What is known of an address, with whatever the enclosing guard can be asked to test.
    fn access(&mut self, address: &Address, ty: Type) -> Access {
        let (word, mut base) =
            (self.word, self.kernel.alignments.get(&address.base).copied().unwrap_or(Alignment::NONE));
        // An access that is narrower than a word asks less of the strides, as far as the model has narrower words.
        let lesser = self.graph.model.lesser_word_bytes().filter(|&lesser| ty.bits() <= 8 * lesser);
        let needed = lesser.unwrap_or(word).min(word);
        let mut unknown = address.offset.clone();
        let mut known = word;
        if let Some(assumptions) = self.assumptions.as_mut().filter(|_| self.graph.model.required_alignment(ty) > 1) {
            let varying: Vec<Id> =
                self.frames[assumptions.first_frame..].iter().filter_map(|frame| frame.index).collect();
            let mut assume = |factors: Vec<Id>, factor: i64| {
                let known = assumptions.aligned.entry(factors).or_insert(word.into());
                *known = (*known).min(1 << factor.trailing_zeros());
            };
            if base.modulus < word && base.residue == 0 {
                assume(vec![address.base], 1);
                base = Alignment::of(word);
            }
            unknown.terms.retain(|(monomial, stride)| {
                let fixed: Vec<Id> = monomial.iter().copied().filter(|atom| !varying.contains(atom)).collect();
                if fixed.is_empty() || stride % i64::from(needed) == 0 {
                    return true;
                }
                assume(fixed, stride.wrapping_mul((word / needed).into()));
                known = needed;
                false
            });
        }
        let natural = self.kernel.natural.get(&address.base).copied().unwrap_or(1).min(ty.lane_bits() / 8);
        Access::aligned(base.capped(known.max(8)).plus(&unknown).best(Alignment::of(natural)))
    }

    pub fn test_of(&mut self, assumptions: &Assumptions) -> Id {
        let mut bits = self.graph.int(Type::I32, 0);
        for (factors, &factor) in &assumptions.aligned {
            let number = match factors[..] {
                [base] if self.graph.ty(base).is_pointer() => self.graph.pointer_bits(base),
                _ => self.graph.evaluate(Type::I32, &Affine { terms: vec![(factors[..].into(), factor)], constant: 0 }),
            };
            let number = self.graph.resize(Generic::ZExt, Type::I32, number);
            bits = self.graph.op(Generic::Or, &[bits, number]);
        }
        let skew = self.graph.op_with(Generic::And, bits, i64::from(self.word) - 1);
        let is_aligned = self.graph.op_with(ICmp::Eq, skew, 0);
        assumptions.conditions.iter().fold(is_aligned, |all, &condition| self.graph.op(Generic::And, &[all, condition]))
    }

    /// How many points before the current position the row's first store would be aligned, below `size`.
    pub fn skew_of_stores(&mut self, axis: Axis, size: u32) -> Id {
        let stride = |at: &Location| {
            at.offset.constant_stride(axis).filter(|&stride| stride > 0 && (stride as u64).is_power_of_two())
        };
        let Some((at, stride)) =
            self.parallel.map(|parallel| &parallel.stores[0].at).and_then(|at| Some((at, stride(at)?)))
        else {
            return self.graph.int(Type::I32, 0);
        };
        let pointer = self.graph.pointer_at(&Address { base: at.base, offset: self.here(&at.offset) });
        let address = self.graph.pointer_bits(pointer);
        let address = self.graph.resize(Generic::ZExt, Type::I32, address);
        let points = self.graph.op_with(Generic::LShr, address, stride.ilog2().into());
        self.graph.op_with(
            Generic::And,
            points,
            (i64::from(self.word) / stride).clamp(1, 1 << size.trailing_zeros()) - 1,
        )
    }
}
