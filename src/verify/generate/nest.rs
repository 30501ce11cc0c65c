//! Generated loop nests, in the forms that front ends and optimizers leave them in.

use super::program::{Program, Reach};
use super::writer::Operand;
use crate::ir::Type;

/// How far apart rows lie, in iterations, when their length is only known at run time.
const RUN_TIME_PITCH: u32 = 64;

pub struct Nest<'a, 'b> {
    pub program: &'a mut Program<'b>,
    /// Of the values that the body stores; 0 for scalars.
    pub lanes: u32,
    /// Set while computing a branch condition or an index, which must not be poison.
    pub must_be_defined: bool,
    /// The values that this copy of the body may use again.
    pub values: Vec<Operand>,
    /// What earlier loops gave and enclosing loops carry, which every copy may use.
    pub results: Vec<Operand>,
    /// The loops around the code being written, outermost first.
    levels: Vec<Level>,
    /// How often the innermost body is repeated, and which copy is being written.
    pub copies: u32,
    copy: u32,
}

struct Level {
    /// `None` for the run-time trip count.
    trips: Option<u32>,
    /// Counts from 0 in steps of 1.
    index: Operand,
    /// A pointer that walks the first buffer, and that buffer's element.
    cursor: Option<(Operand, Type)>,
}

/// A value that one iteration leaves for the next.
struct Carried {
    initial: Operand,
    current: Operand,
    next: Operand,
}

/// The weight of each level's index in an address, and a constant, in elements.
struct Affine {
    weights: Vec<i64>,
    offset: i64,
}

impl Nest<'_, '_> {
    pub fn write(program: &mut Program) {
        let choices = &mut *program.choices;
        let lanes = if choices.one_in(3) { choices.pick(&[2, 4, 16, 32, 8, 3, 12, 64, 1, 5]) } else { 0 };
        let depth = choices.pick(&[1, 1, 1, 2, 2, 0, 1, 3]);
        let copies = match depth {
            0 if lanes <= 4 => choices.pick(&[1, 2, 8, 16]),
            _ if lanes <= 16 && choices.one_in(4) => choices.pick(&[2, 4, 3]),
            _ => 1,
        };
        let (values, results, levels) = Default::default();
        Nest { program, lanes, must_be_defined: false, values, results, levels, copies, copy: 0 }.level(depth);
    }

    pub fn level(&mut self, depth: u32) {
        match depth {
            0 => self.copies(|nest| nest.stores()),
            1 if self.program.choices.one_in(4) => self.reduction(1),
            1 if self.program.choices.one_in(12) => self.recurrence(),
            1 if self.program.choices.one_in(10) => self.reload(),
            1 if self.program.choices.one_in(10) => self.stored_reduction(),
            1 if self.program.choices.one_in(10) => self.wide_counter(),
            2 if self.program.choices.one_in(8) => self.reduction(2),
            2 if self.program.choices.one_in(6) => self.stale_copy(),
            _ => {
                self.counted_loop(depth, Vec::new(), |nest, _| {
                    // A store before an inner loop may start a sum that the loop keeps in memory.
                    let neighbour = if depth > 1 { nest.program.choices.below(16) } else { 0 };
                    if neighbour == 15 {
                        nest.once(Self::store);
                    }
                    nest.level(depth - 1);
                    match neighbour {
                        14 => nest.once(Self::store),
                        13 => nest.program.event(),
                        _ => {}
                    }
                    Vec::new()
                });
            }
        }
    }

    /// Writes code outside the innermost body, which has no copies.
    pub fn once<T>(&mut self, write: impl FnOnce(&mut Self) -> T) -> T {
        let copies = std::mem::replace(&mut self.copies, 1);
        self.values.clear();
        let written = write(self);
        self.values.clear();
        self.copies = copies;
        written
    }

    pub fn copies(&mut self, mut body: impl FnMut(&mut Self)) {
        let start = self.program.choices.position();
        for copy in 0..self.copies {
            self.program.choices.rewind(start);
            self.copy = copy;
            self.values.clear();
            body(self);
        }
        self.copy = 0;
        self.values.clear();
    }

    pub fn stores(&mut self) {
        self.store();
        if self.program.choices.one_in(6) {
            self.store();
        }
    }

    fn store(&mut self) {
        let element = if self.program.choices.one_in(8) { self.other_element() } else { self.program.element };
        let (ty, depth) = (element.with_lanes(self.lanes), self.program.choices.pick(&[1, 1, 1, 2, 2, 0, 1, 2, 3]));
        let value = self.expression(ty, depth);
        // The first two buffers are the ones that are read most, so storing there updates in place.
        let which = self.program.choices.pick(&[2, 2, 2, 0, 3, 1]);
        let pointer = self.address(ty, which);
        if !self.program.choices.one_in(12) {
            return self.program.writer.store(&value, &pointer);
        }
        let condition = self.condition(self.lanes);
        let writer = &mut self.program.writer;
        if ty.is_vector() {
            return writer.masked_store(&value, &pointer, &condition);
        }
        let (then, join) = (writer.label("then"), writer.label("join"));
        writer.line(format_args!("br {condition}, label %{then}, label %{join}"));
        writer.start(&then);
        writer.store(&value, &pointer);
        writer.fall_into(&join);
    }

    pub fn trips(&mut self, depth: u32) -> Option<u32> {
        let is_first_unknown = self.levels.iter().all(|level| level.trips.is_some());
        let choices = &mut *self.program.choices;
        if depth > 1 {
            let is_unknown = depth == 2 && self.levels.is_empty() && choices.one_in(12);
            return (!is_unknown).then(|| choices.pick(if depth == 2 { &[2, 4, 3, 8] } else { &[2, 4] }));
        }
        let per_trip = self.lanes.max(1) * self.copies;
        if is_first_unknown && per_trip <= 16 && choices.one_in(3) {
            return None;
        }
        let elements =
            choices.pick(if self.levels.is_empty() { &[64, 32, 128, 70, 16, 33, 5, 1] } else { &[32, 8, 16, 4, 19] });
        Some((elements / per_trip).max(choices.pick(&[1, 2, 3])))
    }

    /// The run-time trip count, unless a loop around has it already.
    pub fn run_time_trips(&mut self) -> Option<u32> {
        if self.levels.iter().all(|level| level.trips.is_some()) { None } else { self.trips(1) }
    }

    /// Writes a loop around `body`, which maps the carried values to their next. Returns the last ones.
    pub fn counted_loop(
        &mut self,
        depth: u32,
        initials: Vec<Operand>,
        body: impl FnOnce(&mut Self, Vec<Operand>) -> Vec<Operand>,
    ) -> Vec<Operand> {
        let trips = self.trips(depth);
        let choices = &mut *self.program.choices;
        let (ty, tests_in_header) = (choices.pick(&[Type::I32, Type::I64]), choices.one_in(2));
        let (counts_down, has_cursor) = (choices.one_in(10), depth == 1 && self.levels.is_empty() && choices.one_in(6));
        let (predicate, wrap) = (choices.pick(&["slt", "ne", "ult"]), choices.pick(&["", " nsw", " nuw nsw"]));
        let bound = match trips {
            Some(trips) => Operand::int(ty, trips.into()),
            None => {
                let count = self.program.trip_count();
                self.program.writer.convert(&count, ty, true)
            }
        };
        let (element, step) = (self.program.element, self.lanes.max(1) * self.copies);
        let base = has_cursor.then(|| self.program.buffer(element, 0, Reach { fixed: 0, per_trip: 0 }));
        let writer = &mut self.program.writer;
        let [header, inside, exit] = ["loop", "body", "exit"].map(|stem| writer.label(stem));
        let (zero, before) = (Operand::int(ty, 0), writer.block.clone());
        let is_guarded = trips.is_none() && (!tests_in_header || counts_down || predicate != "slt");
        if is_guarded {
            let has_trips = writer.compare("sgt", &bound, &zero);
            writer.line(format_args!("br {has_trips}, label %{header}, label %{exit}"));
            writer.start(&header);
        } else {
            writer.fall_into(&header);
        }
        let phis_at = writer.body.len();
        let (counter, cursor) = (writer.reserve(ty), base.as_ref().map(|_| writer.reserve(Type::PTR)));
        let currents: Vec<Operand> = initials.iter().map(|initial| writer.reserve(initial.ty)).collect();
        let (first, end, predicate) = if counts_down { (&bound, &zero, "sgt") } else { (&zero, &bound, predicate) };
        if tests_in_header {
            let goes_on = writer.compare(predicate, &counter, end);
            writer.line(format_args!("br {goes_on}, label %{inside}, label %{exit}"));
            writer.start(&inside);
        }
        let index = if counts_down { writer.with_constant("add", &counter, -1) } else { counter.clone() };
        self.levels.push(Level { trips, index: index.clone(), cursor: cursor.clone().map(|cursor| (cursor, element)) });
        let visible = self.results.len();
        let nexts = body(self, currents.clone());
        self.results.truncate(visible);
        self.levels.pop();

        let writer = &mut self.program.writer;
        let stepped = if counts_down { index } else { writer.with_constant(&format!("add{wrap}"), &counter, 1) };
        let mut carried = vec![Carried { initial: first.clone(), current: counter, next: stepped.clone() }];
        if let (Some(initial), Some(current)) = (base, cursor) {
            let next = writer.value(Type::PTR, format_args!("getelementptr inbounds {element}, {current}, i32 {step}"));
            carried.push(Carried { initial, current, next });
        }
        let totals = initials.into_iter().zip(currents).zip(nexts);
        let totals: Vec<_> = totals.map(|((initial, current), next)| Carried { initial, current, next }).collect();
        let latch = writer.block.clone();
        if tests_in_header {
            writer.line(format_args!("br label %{header}"));
        } else {
            let goes_on = writer.compare(predicate, &stepped, end);
            writer.line(format_args!("br {goes_on}, label %{header}, label %{exit}"));
        }
        let phis = carried.iter().chain(&totals).map(|Carried { initial, current, next }| {
            format!(
                "  {} = phi {} [ {}, %{before} ], [ {}, %{latch} ]\n",
                current.text, current.ty, initial.text, next.text
            )
        });
        writer.body.insert_str(phis_at, &phis.collect::<String>());
        writer.start(&exit);
        let last = |total: Carried| {
            let (last, from) = if tests_in_header { (total.current, &header) } else { (total.next, &latch) };
            if is_guarded { writer.phi([(&total.initial, &before), (&last, from)]) } else { last }
        };
        totals.into_iter().map(last).collect()
    }

    /// Writes the body of a loop that the caller writes around it. `index` takes each value below `trips` once.
    pub fn inside(&mut self, trips: Option<u32>, index: Operand, body: impl FnOnce(&mut Self)) {
        self.levels.push(Level { trips, index, cursor: None });
        self.once(body);
        self.levels.pop();
    }

    /// The innermost loop's index, if there is a loop.
    pub fn index(&self) -> Option<Operand> {
        self.levels.last().map(|level| level.index.clone())
    }

    /// Where this iteration accesses a `ty` in one of the buffers.
    pub fn address(&mut self, ty: Type, which: u32) -> Operand {
        let (element, Affine { weights, offset }) = (ty.lane_type(), self.affine());
        let mut reach = Reach { fixed: offset as u32 + ty.lane_count(), per_trip: 0 };
        for (level, &weight) in self.levels.iter().zip(&weights).filter(|(_, weight)| **weight > 0) {
            match level.trips {
                Some(trips) => reach.fixed += (trips - 1) * weight as u32,
                None => reach.per_trip += weight as u32,
            }
        }
        let mut pointer = self.program.buffer(element, which, reach);
        let is_contiguous = weights == [i64::from(self.lanes.max(1) * self.copies)];
        let cursor = self.levels.last().and_then(|level| level.cursor.clone());
        let cursor = cursor.filter(|&(_, walked)| is_contiguous && which == 0 && walked == element);
        let (is_chained, keyword) = (self.program.choices.one_in(3), self.program.choices.pick(&["add", "add nsw"]));
        let writer = &mut self.program.writer;
        let mut terms = Vec::new();
        match cursor {
            Some((cursor, _)) => pointer = cursor,
            None => terms.extend(self.levels.iter().zip(weights).filter(|&(_, weight)| weight != 0).map(
                |(level, weight)| match weight {
                    1 => level.index.clone(),
                    2.. if weight.count_ones() == 1 => writer.with_constant("shl", &level.index, weight.ilog2().into()),
                    _ => writer.with_constant("mul", &level.index, weight),
                },
            )),
        }
        let index_type = terms.first().map_or(Type::I32, |term| term.ty);
        terms.extend((offset != 0).then(|| Operand::int(index_type, offset)));
        // Chained offsets may leave the buffer on the way, which `inbounds` would forbid.
        let inbounds = if is_chained { "" } else { " inbounds" };
        if !is_chained {
            let sum = terms.drain(..).reduce(|sum, term| {
                let term = writer.convert(&term, sum.ty, true);
                writer.binary(keyword, &sum, &term)
            });
            terms.extend(sum);
        }
        let offset_by =
            |base, term| writer.value(Type::PTR, format_args!("getelementptr{inbounds} {element}, {base}, {term}"));
        terms.into_iter().fold(pointer, offset_by)
    }

    fn affine(&mut self) -> Affine {
        let (lanes, choices) = (i64::from(self.lanes.max(1)), &mut *self.program.choices);
        let pitch = |level: &Level| i64::from(level.trips.unwrap_or(RUN_TIME_PITCH));
        let count = self.levels.len();
        // Each level is a dimension of an array, and the copies of the body are part of the innermost.
        let mut order: Vec<usize> = (0..count.max(1)).rev().collect();
        let mut stride = lanes;
        let mut is_reversed = false;
        match if choices.one_in(3) { choices.below(6) } else { u32::MAX } {
            0 => stride *= choices.pick(&[2, 3, 4]),
            1 => order.reverse(),
            2 | 3 if count > 0 => _ = order.remove(choices.below(count as u32) as usize),
            4 => is_reversed = true,
            _ => {}
        }
        let is_window = count > 1 && choices.one_in(10);
        let mut offset = if choices.one_in(5) { choices.pick(&[1, 2, 8, 16, 32, 3]) } else { 0 };
        let mut weights = vec![0; count];
        for at in order {
            let copies = if at + 1 >= count { i64::from(self.copies) } else { 1 };
            let mut copy = if at + 1 >= count { i64::from(self.copy) } else { 0 };
            if let Some(level) = self.levels.get(at) {
                weights[at] = stride * copies;
                if let Some(trips) = level.trips.filter(|_| is_reversed && at + 1 == count) {
                    offset += weights[at] * (i64::from(trips) - 1);
                    (weights[at], copy) = (-weights[at], copies - 1 - copy);
                }
            }
            offset += stride * copy;
            if !is_window {
                stride *= copies * self.levels.get(at).map_or(1, pitch);
            }
        }
        Affine { weights, offset }
    }
}
