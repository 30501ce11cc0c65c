//! Generated loops in the style of C that nobody tuned: branches, borders, odd addresses, searches and scans.
//!
//! Variables live in stack slots, as at `-O0`, so that any statement may stand under any branch.

use super::program::{Program, Reach};
use super::writer::Operand;
use crate::ir::Type;

/// The largest constant that an index adds.
const MAX_OFFSET: u32 = 40;

pub struct Branching<'p, 'a> {
    pub program: &'p mut Program<'a>,
    /// From 0 to one less than `trips`.
    pub index: Operand,
    pub trips: Operand,
    pub extent: Reach,
    /// The block after the loop.
    exit: String,
    /// The slots of the values that one trip hands to the next: two elements and an index.
    slots: [(Type, Operand); 3],
}

impl Branching<'_, '_> {
    pub fn write(program: &mut Program) {
        let constant = program.choices.pick(&[Some(64), None, Some(33), Some(100), None, Some(128)]);
        let (trips, extent) = match constant {
            Some(fixed) => (Operand::int(Type::I32, fixed.into()), Reach { fixed, per_trip: 0 }),
            None => (program.trip_count(), Reach { fixed: 0, per_trip: 1 }),
        };
        let slots = [program.element, program.element, Type::I32].map(|ty| {
            let first = if program.choices.one_in(2) { program.scalar(ty) } else { Operand::int(ty, 0) };
            (ty, program.writer.variable(&first))
        });
        let (index, exit) = (trips.clone(), program.writer.label("exit"));
        let mut this = Branching { program, index, trips, extent, exit, slots };
        let (is_descending, is_search) = (this.program.choices.one_in(6), this.program.choices.one_in(10));
        let trips = this.trips.clone();
        this.count_to(&trips, |this, number| {
            this.index = if is_descending { this.mirrored(&number) } else { number };
            if is_search {
                return this.leave_early();
            }
            for _ in 0..this.program.choices.pick(&[1, 1, 2, 2, 3]) {
                this.statement(2);
            }
        });
        this.program.writer.fall_into(&this.exit);
        for (number, (ty, slot)) in (0..).zip(this.slots.clone()) {
            let value = this.program.writer.load(ty, &slot);
            let results = this.program.buffer(ty, 5, Reach { fixed: 3, per_trip: 0 });
            let pointer = this.program.writer.element(ty, &results, &Operand::int(Type::I32, number));
            this.program.writer.store(&value, &pointer);
        }
    }

    /// A loop that tests before each trip.
    pub fn count_to(&mut self, trips: &Operand, body: impl FnOnce(&mut Self, Operand)) {
        let writer = &mut self.program.writer;
        let counter = writer.variable(&Operand::int(Type::I32, 0));
        let [header, inside, after] = ["test", "body", "after"].map(|stem| writer.label(stem));
        writer.fall_into(&header);
        let number = writer.load(Type::I32, &counter);
        let goes_on = writer.compare("slt", &number, trips);
        writer.line(format_args!("br {goes_on}, label %{inside}, label %{after}"));
        writer.start(&inside);
        body(self, number.clone());
        let writer = &mut self.program.writer;
        let next = writer.with_constant("add nsw", &number, 1);
        writer.store(&next, &counter);
        writer.line(format_args!("br label %{header}"));
        writer.start(&after);
    }

    /// Runs `then` if the condition holds, and `otherwise` if not.
    pub fn branch(&mut self, condition: &Operand, then: impl FnOnce(&mut Self), otherwise: impl FnOnce(&mut Self)) {
        let [yes, no, join] = ["yes", "no", "join"].map(|stem| self.program.writer.label(stem));
        self.program.writer.line(format_args!("br {condition}, label %{yes}, label %{no}"));
        self.program.writer.start(&yes);
        then(self);
        self.program.writer.line(format_args!("br label %{join}"));
        self.program.writer.start(&no);
        otherwise(self);
        self.program.writer.fall_into(&join);
    }

    fn statement(&mut self, depth: u32) {
        let start = self.program.choices.position();
        match self.program.choices.below(if depth == 0 { 7 } else { 13 }) {
            0..=2 => self.assignment(),
            3 => self.update_if_wanted(),
            4 => self.track_winner(),
            5 => self.scan(),
            6 => self.record(),
            7 => self.inner_sum(),
            8 => self.switch(),
            9 => {
                let condition = self.condition();
                self.branch(&condition, |this| this.statement(depth - 1), |_| ());
            }
            _ => {
                let (condition, pointer) = (self.condition(), self.target());
                let store = |this: &mut Self| {
                    let value = this.expression(1);
                    this.program.writer.store(&value, &pointer);
                };
                self.branch(&condition, store, store);
            }
        }
        self.program.choices.end_part(start);
    }

    fn assignment(&mut self) {
        let (value, pointer) = (self.expression(2), self.target());
        self.program.writer.store(&value, &pointer);
    }

    /// `if (a[i] < x) a[i] = x`
    fn update_if_wanted(&mut self) {
        let (new, pointer) = (self.expression(1), self.target());
        let old = self.program.writer.load(new.ty, &pointer);
        let condition = self.comparison(&old, &new);
        self.branch(&condition, |this| this.program.writer.store(&new, &pointer), |_| ());
    }

    /// An extreme with its index, or the last match.
    fn track_winner(&mut self) {
        let [(ty, best), (_, companion), (_, at)] = self.slots.clone();
        let candidate = self.expression(0);
        let so_far = self.program.writer.load(ty, &best);
        let wins = if self.program.choices.one_in(4) { self.condition() } else { self.comparison(&candidate, &so_far) };
        let note = |this: &mut Self| {
            this.program.writer.store(&candidate, &best);
            if !this.program.choices.one_in(4) {
                this.program.writer.store(&this.index, &at);
            }
            if this.program.choices.one_in(4) {
                let value = this.expression(0);
                this.program.writer.store(&value, &companion);
            }
        };
        self.branch(&wins, note, |_| ());
    }

    /// A running value that every trip stores: a sum, a ramp, or just the value of the trip before.
    fn scan(&mut self) {
        let (ty, slot) = self.slots[1].clone();
        let (old, term) = (self.program.writer.load(ty, &slot), self.expression(0));
        let new = if self.program.choices.one_in(3) { term } else { self.combine(&old, &term) };
        self.program.writer.store(&new, &slot);
        let (stored, pointer) = (self.program.choices.pick(&[new, old]), self.target());
        self.program.writer.store(&stored, &pointer);
    }

    /// Stores some or all of the fields of a record.
    fn record(&mut self) {
        let fields = self.program.choices.pick(&[2, 3, 4, 8]);
        for field in 0..fields - self.program.choices.pick(&[0, 0, 0, 1]) {
            let first = self.program.writer.with_constant("mul nsw", &self.index, fields.into());
            let index = self.program.writer.with_constant("add nsw", &first, field.into());
            let (value, pointer) = (self.expression(0), self.element(3, &index));
            self.program.writer.store(&value, &pointer);
        }
    }

    fn switch(&mut self) {
        let tested = if self.program.choices.one_in(2) { self.program.scalar(Type::I32) } else { self.data(Type::I32) };
        let (tested, pointer) = (self.program.writer.with_constant("and", &tested, 3), self.target());
        let [first, second, other, join] =
            ["case", "case", "default", "join"].map(|stem| self.program.writer.label(stem));
        let cases = format!("i32 0, label %{first} i32 1, label %{second} i32 3, label %{first}");
        self.program.writer.line(format_args!("switch {tested}, label %{other} [ {cases} ]"));
        let after_first = self.program.choices.pick(&[&join, &second]);
        for (label, next) in [(&first, after_first), (&second, &join), (&other, &join)] {
            self.program.writer.start(label);
            let value = self.expression(1);
            self.program.writer.store(&value, &pointer);
            self.program.writer.line(format_args!("br label %{next}"));
        }
        self.program.writer.start(&join);
    }

    /// A filter: a short sum over a window that may run backwards, skip its borders, or come in scaled groups.
    fn inner_sum(&mut self) {
        let ty = if self.program.element.is_float() { Type::F32 } else { Type::I32 };
        let (sum, taps) = (self.program.writer.variable(&Operand::int(ty, 0)), self.program.choices.pick(&[3, 8, 16]));
        let (is_reversed, has_borders) = (self.program.choices.one_in(3), self.program.choices.one_in(3));
        for row in 0..self.program.choices.pick(&[1, 1, 3]) {
            self.count_to(&Operand::int(Type::I32, taps), |this, tap| {
                let writer = &mut this.program.writer;
                let step = if is_reversed {
                    writer.binary("sub nsw", &Operand::int(Type::I32, taps), &tap)
                } else {
                    tap.clone()
                };
                let position = writer.binary("add nsw", &this.index, &step);
                let position = writer.with_constant("add nsw", &position, if has_borders { -1 } else { row });
                let weight = writer.with_constant("add nsw", &tap, row * taps);
                let add = |this: &mut Self| this.add_product(ty, &sum, [&position, &weight]);
                if has_borders {
                    let is_inside = this.program.writer.compare("ult", &position, &this.trips);
                    this.branch(&is_inside, add, |_| ());
                } else {
                    add(this);
                }
            });
        }
        let total = self.program.writer.load(ty, &sum);
        let (total, pointer) = (self.program.writer.convert(&total, self.program.element, true), self.target());
        self.program.writer.store(&total, &pointer);
    }

    fn add_product(&mut self, ty: Type, sum: &Operand, indices: [&Operand; 2]) {
        let factors = [0, 1].map(|which| {
            let pointer = self.element(which, indices[which as usize]);
            let factor = self.program.writer.load(self.program.element, &pointer);
            self.program.writer.convert(&factor, ty, true)
        });
        let (add, multiply, flags) =
            if ty.is_float() { ("fadd", "fmul", self.program.flags) } else { ("add", "mul", "") };
        let terms = [self.program.writer.load(ty, sum), self.program.writer.apply(multiply, flags, &factors)];
        let total = self.program.writer.apply(add, flags, &terms);
        self.program.writer.store(&total, sum);
    }

    fn leave_early(&mut self) {
        let sides = [self.expression(0), self.expression(0)];
        let (is_found, exit) = (self.comparison(&sides[0], &sides[1]), self.exit.clone());
        let [found, goes_on] = ["found", "on"].map(|stem| self.program.writer.label(stem));
        self.program.writer.line(format_args!("br {is_found}, label %{found}, label %{goes_on}"));
        self.program.writer.start(&found);
        self.program.writer.store(&self.index, &self.slots[2].1);
        self.program.writer.line(format_args!("br label %{exit}"));
        self.program.writer.start(&goes_on);
    }

    /// An element of a buffer that is long enough for any index that the loop makes.
    pub fn element(&mut self, which: u32, index: &Operand) -> Operand {
        let Reach { fixed, per_trip } = self.extent;
        let (ty, reach) = (self.program.element, Reach { fixed: 8 * fixed + 2 * MAX_OFFSET, per_trip: 8 * per_trip });
        let buffer = self.program.buffer(ty, which, reach);
        self.program.writer.element(ty, &buffer, index)
    }

    /// Where a statement stores: mostly an output, and at times an input, at some distance from its loads.
    fn target(&mut self) -> Operand {
        let (which, offset) =
            self.program.choices.pick(&[(2, 0), (2, 0), (3, 0), (2, 1), (0, 0), (0, 1), (1, MAX_OFFSET)]);
        let index = self.program.writer.with_constant("add nsw", &self.index, offset.into());
        self.element(which, &index)
    }

    pub fn mirrored(&mut self, number: &Operand) -> Operand {
        let last = self.program.writer.with_constant("add nsw", &self.trips, -1);
        self.program.writer.binary("sub nsw", &last, number)
    }
}
