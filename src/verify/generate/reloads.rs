//! Generated loops in which two loads of one address give different values, because a store lies between them.

use super::nest::Nest;
use super::writer::Operand;
use crate::ir::Type;

impl Nest<'_, '_> {
    /// A loop that stores a value and loads from the same address again, often as another type or at another width.
    pub fn reload(&mut self) {
        let element = self.program.element;
        self.counted_loop(1, Vec::new(), |nest, _| {
            nest.copies(|nest| {
                let stored = if nest.program.choices.one_in(3) { nest.other_element() } else { element };
                let loaded = match nest.program.choices.below(4) {
                    0 => stored,
                    1 => nest.other_element(),
                    _ => punned(stored),
                };
                nest.store_and_reload(stored, loaded);
            });
            Vec::new()
        });
    }

    fn store_and_reload(&mut self, stored: Type, loaded: Type) {
        let cell = Type::int(stored.lane_bits().max(loaded.lane_bits()));
        let which = self.program.choices.pick(&[3, 3, 0]);
        let pointer = self.address(cell.with_lanes(self.lanes), which);
        let loaded = loaded.with_lanes(self.lanes);
        let old = self.program.choices.one_in(3).then(|| self.program.writer.load(loaded, &pointer));

        // A float is made from an integer, since the bits of a computed NaN are not defined.
        let depth = self.program.choices.pick(&[0, 1]);
        let bits = self.expression(Type::int(stored.lane_bits()).with_lanes(self.lanes), depth);
        let value = self.program.writer.convert(&bits, stored.with_lanes(self.lanes), true);
        self.program.writer.store(&value, &pointer);

        let mut result = self.program.writer.load(loaded, &pointer);
        if let Some(old) = old {
            let step = self.step(loaded);
            result = self.take_in(step, result, old);
        }
        let output = self.address(loaded, 2);
        self.program.writer.store(&result, &output);
    }

    /// An inner loop that stores to an address from which the outer loop has loaded a copy.
    pub fn stale_copy(&mut self) {
        let ty = self.program.element.with_lanes(self.lanes);
        // The outer loop has the long trip count, since it is the one to get the lanes.
        let copies = std::mem::replace(&mut self.copies, 1);
        self.counted_loop(1, Vec::new(), |nest, _| {
            let home = nest.address(ty, 3);
            let copy = nest.program.writer.load(ty, &home);
            nest.copies = copies;
            nest.counted_loop(2, Vec::new(), |nest, _| {
                nest.copies(|nest| nest.update(&home, &copy));
                Vec::new()
            });
            if nest.program.choices.one_in(3) {
                let latest = nest.program.writer.load(ty, &home);
                let step = nest.step(ty);
                let both = nest.take_in(step, latest, copy);
                let output = nest.once(|nest| nest.address(ty, 2));
                nest.program.writer.store(&both, &output);
            }
            nest.copies = 1;
            Vec::new()
        });
        self.copies = copies;
    }

    /// Stores at `home` a term combined with the stale `copy`, with what `home` holds, or with both.
    fn update(&mut self, home: &Operand, copy: &Operand) {
        let mut value = self.term(copy.ty);
        let (takes_copy, takes_latest) = self.program.choices.pick(&[(true, false), (false, true), (true, true)]);
        let step = self.step(copy.ty);
        if takes_copy {
            value = self.take_in(step, copy.clone(), value);
        }
        if takes_latest {
            let latest = self.program.writer.load(copy.ty, home);
            value = self.take_in(step, latest, value);
        }
        self.program.writer.store(&value, home);
    }

    /// A reduction that stores its running total on every trip, and may read it back in the next.
    pub fn stored_reduction(&mut self) {
        let ty = self.program.element.with_lanes(self.lanes);
        let home = self.once(|nest| nest.address(ty, 3));
        let step = self.step(ty);
        let initial = if self.program.choices.one_in(3) { self.program.writer.load(ty, &home) } else { self.start(ty) };
        self.counted_loop(1, vec![initial], |nest, mut totals| {
            nest.copies(|nest| {
                let mut term = nest.term(ty);
                if nest.program.choices.one_in(2) {
                    let last = nest.program.writer.load(ty, &home);
                    let mix = nest.step(ty);
                    term = nest.take_in(mix, term, last);
                }
                totals[0] = nest.take_in(step, totals[0].clone(), term);
                nest.program.writer.store(&totals[0], &home);
            });
            totals
        });
    }
}

/// Another type of the same width, if there is one.
fn punned(ty: Type) -> Type {
    match ty.lane_bits() {
        bits if ty.is_float() => Type::int(bits),
        16 => Type::BF16,
        32 => Type::F32,
        64 => Type::F64,
        _ => ty,
    }
}
