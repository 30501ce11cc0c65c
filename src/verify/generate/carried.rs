//! Generated loops that hand values from trip to trip: reductions, alone, nested and in pairs, and recurrences.

use super::nest::Nest;
use super::operations::reductions;
use super::writer::Operand;
use crate::ir::Type;

/// How a reduction takes in a term.
#[derive(Clone, Copy)]
pub struct Step {
    name: &'static str,
    flags: &'static str,
}

impl Nest<'_, '_> {
    /// `depth` loops that accumulate in phis, the stores of their results, and sometimes a loop that uses those.
    pub fn reduction(&mut self, depth: u32) {
        let element = self.program.element;
        let wider = if element.is_float() { Type::F32 } else { Type::I32 };
        let ty = self.program.choices.pick(&[element, wider]).with_lanes(self.lanes);
        let count = if self.program.choices.one_in(6) { 2 } else { 1 };
        let steps: Vec<Step> = (0..count).map(|_| self.step(ty)).collect();
        let initials = steps.iter().map(|_| self.start(ty)).collect();
        let totals = self.fold(depth, &steps, initials);
        let has_sibling = self.program.choices.one_in(5);
        for ((total, step), which) in totals.iter().zip(steps).zip([2, 3]) {
            if !has_sibling || self.program.choices.one_in(2) {
                self.once(|nest| nest.store_total(total.clone(), step, which));
            }
        }
        if has_sibling {
            self.results.extend(totals);
            self.level(depth);
        }
    }

    /// A loop whose body uses what the trip before it loaded or computed, as an optimized stencil does.
    pub fn recurrence(&mut self) {
        let ty = self.program.element.with_lanes(self.lanes);
        let initials = (0..self.program.choices.pick(&[1, 1, 2])).map(|_| self.start(ty)).collect();
        let lasts = self.counted_loop(1, initials, |nest, mut earlier| {
            nest.copies(|nest| {
                let depth = nest.program.choices.pick(&[0, 0, 1]);
                let newest = nest.expression(ty, depth);
                let step = nest.step(ty);
                let value = earlier.iter().fold(newest.clone(), |value, old| nest.take_in(step, value, old.clone()));
                let which = nest.program.choices.pick(&[2, 2, 2, 0]);
                let pointer = nest.address(ty, which);
                nest.program.writer.store(&value, &pointer);
                earlier.pop();
                earlier.insert(0, newest);
            });
            earlier
        });
        if self.program.choices.one_in(4) {
            let pointer = self.once(|nest| nest.address(ty, 3));
            self.program.writer.store(&lasts[0], &pointer);
        }
    }

    pub fn step(&mut self, ty: Type) -> Step {
        let choices = &mut *self.program.choices;
        match ty.is_float() {
            true => Step {
                name: choices.pick(&["fadd", "fadd", "llvm.maxnum", "llvm.minimum", "fsub"]),
                flags: self.program.flags,
            },
            false => {
                Step { name: choices.pick(&["add", "add", "llvm.smax", "llvm.umin", "xor", "sub", "mul"]), flags: "" }
            }
        }
    }

    pub fn take_in(&mut self, step: Step, total: Operand, term: Operand) -> Operand {
        self.program.writer.apply(step.name, step.flags, &[total, term])
    }

    pub fn start(&mut self, ty: Type) -> Operand {
        if self.program.choices.one_in(3) { self.once(|nest| nest.expression(ty, 0)) } else { self.constant(ty) }
    }

    fn fold(&mut self, depth: u32, steps: &[Step], initials: Vec<Operand>) -> Vec<Operand> {
        let ty = initials[0].ty;
        self.counted_loop(depth, initials, |nest, mut totals| {
            if nest.program.choices.one_in(10) {
                nest.results.extend(totals.clone());
            }
            if depth == 1 {
                nest.copies(|nest| {
                    for (total, &step) in totals.iter_mut().zip(steps) {
                        let term = nest.term(ty);
                        *total = nest.take_in(step, total.clone(), term);
                        if nest.program.choices.one_in(10) {
                            let pointer = nest.address(ty, 3);
                            nest.program.writer.store(total, &pointer);
                        }
                    }
                });
                return totals;
            } else if nest.program.choices.one_in(2) {
                return nest.fold(depth - 1, steps, totals);
            }
            let (inner_step, initial) = (nest.step(ty), nest.start(ty));
            let inner = nest.fold(depth - 1, &[inner_step], vec![initial]).remove(0);
            totals.into_iter().zip(steps).map(|(total, &step)| nest.take_in(step, total, inner.clone())).collect()
        })
    }

    fn store_total(&mut self, mut total: Operand, step: Step, which: u32) {
        if total.ty.is_vector() && self.program.choices.one_in(2) {
            let (name, start) = (self.program.choices.pick(reductions(total.ty)), self.constant(total.ty.lane_type()));
            total = self.program.writer.reduce(name, step.flags, &start, &total);
        }
        let pointer = self.address(total.ty, which);
        self.program.writer.store(&total, &pointer);
    }

    /// What a reduction adds: often a product of two inputs, widened as in a dot product.
    pub fn term(&mut self, ty: Type) -> Operand {
        if !self.program.choices.one_in(2) {
            return self.expression(ty, 1);
        }
        let (narrow, is_signed) = (self.program.element.with_lanes(ty.lanes), !self.program.choices.one_in(4));
        let factors = [0, 1].map(|which| {
            let pointer = self.address(narrow, which);
            let factor = self.program.writer.load(narrow, &pointer);
            self.program.writer.convert(&factor, ty, is_signed)
        });
        let (name, flags) = if ty.is_float() { ("fmul", self.program.flags) } else { ("mul", "") };
        self.program.writer.apply(name, flags, &factors)
    }
}
