//! Generated loops with an `i64` counter that starts far from zero, and with counters of mixed widths as data.

use super::nest::Nest;
use super::writer::Operand;
use crate::ir::Type;

/// At and just below the ends of the 32-bit ranges. The first `ROUND_STARTS` are powers of two.
const STARTS: [i64; 7] = [1 << 32, 1 << 31, 1 << 40, (1 << 32) - 8, (1 << 31) - 8, -8, -(1 << 31) - 8];
const ROUND_STARTS: usize = 3;

/// A value that moves by a constant on each trip.
struct Counter {
    initial: Operand,
    current: Operand,
    step: i64,
}

impl Nest<'_, '_> {
    pub fn wide_counter(&mut self) {
        let trips = if self.program.choices.one_in(2) { self.trips(1) } else { self.run_time_trips() };
        let count = match trips {
            Some(trips) => Operand::int(Type::I32, trips.into()),
            None => self.program.trip_count(),
        };
        let (start, end) = self.range(&count);
        let choices = &mut *self.program.choices;
        let is_reversed = !choices.one_in(3);
        let predicate = choices.pick(&["ne", "slt"]);
        let wrap = choices.pick(&["add", "add nsw"]);
        let narrow_start = Operand::int(choices.pick(&[Type::I32, Type::I16, Type::I8]), choices.pick(&[0, 120, -5]));
        let narrow_step = choices.pick(&[1, 3, -1, 1000]);

        let writer = &mut self.program.writer;
        let zero = Operand::int(Type::I32, 0);
        let (first_index, index_step) =
            if is_reversed { (writer.with_constant("add", &count, -1), -1) } else { (zero.clone(), 1) };
        let [header, exit] = ["loop", "exit"].map(|stem| writer.label(stem));
        let has_trips = writer.compare("sgt", &count, &zero);
        writer.line(format_args!("br {has_trips}, label %{header}, label %{exit}"));
        let before = writer.block.clone();
        writer.start(&header);
        let phis_at = writer.body.len();
        let counters = [(start, 1), (first_index, index_step), (narrow_start, narrow_step)]
            .map(|(initial, step)| Counter { current: writer.reserve(initial.ty), initial, step });
        let [wide, index, narrow] = &counters;

        self.inside(trips, index.current.clone(), |nest| nest.store_counters(&wide.current, &narrow.current));

        let writer = &mut self.program.writer;
        let nexts = [(wide, wrap), (index, "add"), (narrow, "add")]
            .map(|(counter, keyword)| writer.with_constant(keyword, &counter.current, counter.step));
        let goes_on = writer.compare(predicate, &nexts[0], &end);
        writer.line(format_args!("br {goes_on}, label %{header}, label %{exit}"));
        let latch = &writer.block;
        let phis = counters.iter().zip(&nexts).map(|(Counter { initial, current, .. }, next)| {
            format!(
                "  {} = phi {} [ {}, %{before} ], [ {}, %{latch} ]\n",
                current.text, current.ty, initial.text, next.text
            )
        });
        let phis: String = phis.collect();
        writer.body.insert_str(phis_at, &phis);
        writer.start(&exit);
    }

    /// Two `i64`s that are `count` apart if that is positive. Their difference is not always plain to see.
    fn range(&mut self, count: &Operand) -> (Operand, Operand) {
        let form = self.program.choices.pick(&["add", "xor", "or", "llvm.smax"]);
        // The low bits of these starts are clear, so the count can be merged in without a carry.
        let starts = if matches!(form, "xor" | "or") { &STARTS[..ROUND_STARTS] } else { &STARTS };
        let base = self.program.choices.pick(starts);
        let mut start = Operand::int(Type::I64, base);
        if self.program.choices.one_in(3) {
            let scalar = self.program.scalar(Type::I64);
            let offset = self.program.writer.with_constant("and", &scalar, 0xff << 20);
            start = self.program.writer.with_constant("add", &offset, base);
        }
        let writer = &mut self.program.writer;
        let length = writer.convert(count, Type::I64, true);
        if form != "llvm.smax" {
            let end = writer.binary(form, &start, &length);
            return (start, end);
        }
        let sum = writer.binary("add", &start, &length);
        let end = writer.apply(form, "", &[sum, start.clone()]);
        (start, end)
    }

    fn store_counters(&mut self, wide: &Operand, narrow: &Operand) {
        let element = self.program.element;
        let bits = if element.is_int() { element } else { Type::I32 };
        let (choices, writer) = (&mut *self.program.choices, &mut self.program.writer);
        let shifted = writer.with_constant(choices.pick(&["lshr", "ashr"]), wide, choices.pick(&[16, 28, 1, 31, 0]));
        let mut value = writer.convert(&shifted, bits, false);
        if choices.one_in(3) {
            let other = writer.convert(narrow, bits, choices.one_in(2));
            value = writer.binary(choices.pick(&["add", "xor", "mul"]), &value, &other);
        }
        value = writer.convert(&value, element, true);
        value = writer.splat(&value, self.lanes);
        if choices.one_in(3) {
            let (step, term) = (self.step(value.ty), self.expression(value.ty, 0));
            value = self.take_in(step, value, term);
        }
        let pointer = self.address(value.ty, 2);
        self.program.writer.store(&value, &pointer);
    }
}
