//! The costs that belong to no single instruction, but that the scheduler is sure to find.
//!
//! Memory banks and register copies follow from the graph. The other two depend on what else a loop holds, which is
//! read from a rough selection. Each of those is a class of its own, so all who incur it pay once.

use super::greedy::rough_selection;
use super::{Alternative, Choice, ClassId, Encoding};
use crate::cost::{MAX_MODEL_RESOURCES, Price, UNITS_PER_CYCLE};
use crate::graph::{Graph, Id, Kind, RegionId};
use crate::ir::{Element, Type};
use rustc_hash::{FxHashMap, FxHashSet};
use smallvec::{SmallVec, smallvec};
use std::collections::BTreeMap;

/// A loop is crowded once its invariants would fill this share of the vector registers.
const CROWDED: (u32, u32) = (3, 4);
/// What a second rounding or saturation mode adds to a trip: two writes, which nothing that reads them may pass.
const MODE_SWITCH_UNITS: u64 = UNITS_PER_CYCLE as u64 * 4;

/// Loads with the same bank cannot share a cycle.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Bank {
    Space(u32),
    Object(Id),
}

/// What several instructions of one loop body may need.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
enum Need {
    Invariant(ClassId),
    /// A control register, and its value.
    Mode(u8, u8),
}

/// What a class can be had as, without a copy.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Form {
    Part,
    Whole,
    /// A load can put any part of itself in any register.
    Loaded,
}

impl Alternative {
    pub(super) fn nodes(self) -> SmallVec<[Id; 2]> {
        match self {
            Alternative::Node(node) => smallvec![node],
            Alternative::Fused { outer, inner } => smallvec![outer, inner],
            Alternative::Refinement(_) => SmallVec::new(),
        }
    }
}

impl Encoding {
    /// Adds them all, once. A model that prices no `vector.copy` describes no register file, and gets only the banks.
    pub fn charge(&mut self, graph: &Graph) {
        debug_assert_eq!(self.problem.classes.len(), self.classes.len());
        self.charge_banks(graph);
        if let Some(copy) = graph.model.price("vector.copy", Type::VOID, &[], &[]).legal() {
            self.charge_copies(graph, &copy);
            self.charge_needs(graph, &copy);
            self.charge_crossings(graph, &copy);
        }
    }

    /// The first few banks that a region loads from each get a resource that the model leaves spare.
    fn charge_banks(&mut self, graph: &Graph) {
        let first_spare = graph.model.resources().count();
        let mut banks: FxHashMap<u32, Vec<Bank>> = FxHashMap::default();
        let choices = self.problem.classes.iter_mut().flatten().zip(self.alternatives.iter().flatten());
        for (choice, alternative) in choices {
            let Some((bank, words)) = alternative.nodes().last().and_then(|&load| bank_of(graph, load)) else {
                continue;
            };
            let known = banks.entry(choice.region).or_default();
            let index = known.iter().position(|&other| other == bank).unwrap_or(known.len());
            if first_spare + index < MAX_MODEL_RESOURCES {
                known.resize(known.len().max(index + 1), bank);
                choice.uses.push(((first_spare + index) as u8, words * UNITS_PER_CYCLE));
            }
        }
    }

    /// Joining registers is free, unless a piece can only be had as part of another computed value.
    fn charge_copies(&mut self, graph: &Graph, copy: &Price) {
        let forms = self.forms(graph);
        let choices = self.problem.classes.iter_mut().flatten().zip(self.alternatives.iter().flatten());
        for (choice, _) in choices.filter(|(choice, each)| choice.children.len() > 1 && renames(graph, **each)) {
            for _ in choice.children.iter().filter(|&&child| forms[child as usize] == Form::Part) {
                choice.uses.extend_from_slice(&copy.uses);
                choice.additive += u64::from(copy.bytes) * self.cost_per_byte;
            }
        }
    }

    fn forms(&self, graph: &Graph) -> Vec<Form> {
        let bits = |class: ClassId| graph.ty(self.classes[class as usize]).bits();
        let mut forms = vec![Form::Part; self.classes.len()];
        // For each class, those that are it by another name, and whether they are all of it.
        let mut views = vec![SmallVec::<[(ClassId, bool); 2]>::new(); forms.len()];
        let mut pending = Vec::new();
        for (class, (choices, alternatives)) in (0..).zip(self.problem.classes.iter().zip(&self.alternatives)) {
            for (choice, &alternative) in choices.iter().zip(alternatives) {
                let is_load = |&node: &Id| matches!(graph.node(node).kind, Kind::Load(_));
                match choice.children[..] {
                    [source] if alternative.nodes().is_empty() || renames(graph, alternative) => {
                        views[source as usize].push((class, bits(class) >= bits(source)));
                    }
                    _ if alternative.nodes().iter().any(is_load) => pending.push((class, Form::Loaded)),
                    _ => pending.push((class, Form::Whole)),
                }
            }
        }
        while let Some((class, form)) = pending.pop() {
            if form > forms[class as usize] {
                forms[class as usize] = form;
                let inherit = views[class as usize].iter().filter(|&&(_, is_all)| is_all || form == Form::Loaded);
                pending.extend(inherit.map(|&(view, _)| (view, form)));
            }
        }
        forms
    }

    fn charge_needs(&mut self, graph: &Graph, copy: &Price) {
        let bodies: FxHashSet<u32> = graph.loops().iter().map(|info| info.body_region.0).collect();
        let Some(rough) = (!bodies.is_empty()).then(|| rough_selection(&self.problem)).flatten() else { return };
        let mut counts: BTreeMap<u32, BTreeMap<Need, u32>> = BTreeMap::new();
        for (class, index) in rough {
            let region = self.problem.classes[class as usize][index as usize].region;
            for need in self.needs(graph, class, index).into_iter().filter(|_| bodies.contains(&region)) {
                *counts.entry(region).or_default().entry(need).or_default() += 1;
            }
        }
        let habits: FxHashMap<u32, Habits> =
            counts.iter().map(|(&region, counts)| (region, self.habits(graph, counts))).collect();
        let mut shared: FxHashMap<(u32, Need), ClassId> = FxHashMap::default();
        for class in 0..self.classes.len() as ClassId {
            for index in 0..self.problem.classes[class as usize].len() {
                let region = self.problem.classes[class as usize][index].region;
                let Some(habits) = habits.get(&region) else { continue };
                let is_pair =
                    graph.model.vector_register_bits(graph.ty(self.classes[class as usize])) > graph.model.vector_bits;
                if habits.is_crowded && is_pair && !self.alternatives[class as usize][index].nodes().is_empty() {
                    add_half(&mut self.problem.classes[class as usize][index], copy);
                }
                for need in self.needs(graph, class, index as u32).into_iter().filter(|&need| habits.charges(need)) {
                    let payer = *shared.entry((region, need)).or_insert_with(|| self.payer(graph, copy, region, need));
                    self.problem.classes[class as usize][index].children.push(payer);
                }
            }
        }
    }

    fn needs(&self, graph: &Graph, class: ClassId, index: u32) -> SmallVec<[Need; 4]> {
        let choice = &self.problem.classes[class as usize][index as usize];
        let nodes = self.alternatives[class as usize][index as usize].nodes();
        let operations = nodes.iter().filter_map(|&node| graph.node(node).operation());
        let modes = operations.flat_map(|operation| (0..).zip([operation.modes.rounding, operation.modes.saturation]));
        let is_invariant = |&&child: &&ClassId| {
            let child = self.classes[child as usize];
            graph.ty(child).bits() >= graph.model.memory.access_bits
                && graph.region_of(child) != RegionId(choice.region)
        };
        let invariants = choice.children.iter().filter(|_| !nodes.is_empty()).filter(is_invariant);
        let modes = modes.filter_map(|(register, mode)| Some(Need::Mode(register, mode?)));
        modes.chain(invariants.map(|&child| Need::Invariant(child))).collect()
    }

    fn habits(&self, graph: &Graph, counts: &BTreeMap<Need, u32>) -> Habits {
        let (mut bits, mut usual) = (0, [None; 2]);
        for (&need, &count) in counts {
            match need {
                Need::Invariant(class) => bits += graph.ty(self.classes[class as usize]).bits(),
                Need::Mode(register, mode) => {
                    usual[usize::from(register)] = usual[usize::from(register)].max(Some((count, mode)));
                }
            }
        }
        let room = graph.model.file_bits(graph.model.vector_register());
        let usual_modes = usual.map(|usual| usual.map(|(_, mode)| mode));
        Habits { is_crowded: bits * CROWDED.1 > room * CROWDED.0, usual_modes }
    }

    fn payer(&mut self, graph: &Graph, copy: &Price, region: u32, need: Need) -> ClassId {
        let mut choice = Choice { region, ..Choice::default() };
        match need {
            Need::Invariant(class) => {
                let registers = graph.ty(self.classes[class as usize]).bits().div_ceil(graph.model.vector_bits);
                (0..registers).for_each(|_| add_half(&mut choice, copy));
            }
            Need::Mode(..) => choice.additive = self.problem.weights[region as usize].saturating_mul(MODE_SWITCH_UNITS),
        }
        self.problem.classes.push(vec![choice]);
        self.problem.classes.len() as ClassId - 1
    }
}

/// What the rough selection does in one loop body.
struct Habits {
    is_crowded: bool,
    /// For each control register, the value that most instructions want. It is set once, outside the loop.
    usual_modes: [Option<u8>; 2],
}

impl Habits {
    fn charges(&self, need: Need) -> bool {
        match need {
            Need::Invariant(_) => self.is_crowded,
            Need::Mode(register, mode) => self.usual_modes[usize::from(register)].is_some_and(|usual| usual != mode),
        }
    }
}

/// A crowded loop pays half a copy for each invariant, since it reloads some in an idle slot and must make the others
/// afresh. It pays the same for a value in a pair of registers, which holds both until the last use of either.
fn add_half(choice: &mut Choice, copy: &Price) {
    choice.uses.extend(copy.uses.iter().map(|&(resource, units)| (resource, units / 2)));
}

/// The bank of a vector load, and how many words it takes from there.
fn bank_of(graph: &Graph, load: Id) -> Option<(Bank, u32)> {
    let (node, memory) = (graph.node(load), &graph.model.memory);
    let (Kind::Load(_), true) = (&node.kind, node.ty.bits() >= memory.aligned_from_bits) else { return None };
    let mut pointer = node.children[0];
    while let Some(step) = Some(graph.definition(pointer)).filter(|step| step.derives_pointer()) {
        pointer = step.children[0];
    }
    let bank = match graph.ty(node.children[0]).element {
        Element::Ptr { space, .. } if memory.bank_spaces.contains(&space) => Bank::Space(space),
        _ => memory.one_bank_per_object.then(|| Bank::Object(graph.find(pointer)))?,
    };
    Some((bank, node.ty.bits().div_ceil(memory.access_bits)))
}

/// Whether an alternative is an instruction without code that gives a vector.
pub(super) fn renames(graph: &Graph, alternative: Alternative) -> bool {
    let Alternative::Node(node) = alternative else { return false };
    graph.ty(node).is_vector()
        && graph.node(node).operation().is_some()
        && graph.pricing().price(node).is_ok_and(|price| price.bytes == 0)
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::diagnostic::Source;
    use crate::pipeline::{self, ExtractorKind, Options};

    /// Of the program that is chosen for a loop which turns `%x` into `%y`: its words from banks, and its charges.
    fn charges(body: &str) -> (u32, usize) {
        let text = format!(
            "target triple = \"aie2\"
            define void @f(ptr noalias align 64 %in, ptr noalias align 64 %out) {{
            entry:
              br label %loop
            loop:
              %i = phi i32 [ 0, %entry ], [ %next, %loop ]
              %from = getelementptr <16 x float>, ptr %in, i32 %i
              %to = getelementptr <16 x float>, ptr %out, i32 %i
              %x = load <16 x float>, ptr %from, align 64
              {body}
              store <16 x float> %y, ptr %to, align 64
              %next = add i32 %i, 1
              %more = icmp ult i32 %next, 64
              br i1 %more, label %loop, label %exit
            exit:
              ret void
            }}"
        );
        let options = Options { extractor: ExtractorKind::Greedy, ..Options::default() };
        let inspected = pipeline::inspect(&Source::new("test.ll", &text), &options, |seen| {
            let (encoding, selection) = (&seen.search.encoding, &seen.chosen.unwrap().solution.selection);
            let needed = encoding.problem.needed(selection).unwrap();
            let choice = |&class: &ClassId| {
                &encoding.problem.classes[class as usize][selection[class as usize].unwrap() as usize]
            };
            let spare = seen.job.model.resources().count() as u8..MAX_MODEL_RESOURCES as u8;
            let banks = needed.iter().flat_map(|class| &choice(class).uses).filter(|(each, _)| spare.contains(each));
            let words = banks.map(|&(_, units)| units / UNITS_PER_CYCLE).sum();
            (words, needed.iter().filter(|&&class| encoding.is_charge(class)).count())
        });
        inspected.functions.into_iter().next().unwrap().1
    }

    #[test]
    fn a_light_loop_pays_only_for_its_bank() {
        let (words, shared) = charges("%y = fneg <16 x float> %x");
        assert!(words >= 2 && shared == 0, "{words} words and {shared} charges");
    }

    #[test]
    fn a_loop_with_more_constants_than_registers_pays_for_them() {
        assert!(charges("%y = call <16 x float> @llvm.exp.v16f32(<16 x float> %x)").1 >= 9);
    }
}
