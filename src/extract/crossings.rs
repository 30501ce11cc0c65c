//! Copies between vector registers and accumulators, on a target whose types do not say which holds a value.
//!
//! A use pays for a copy if no alternative of its operand leaves that in the right file. The copy is a class of its
//! own, so all users of one value pay once.

use super::charges::renames;
use super::{Alternative, Choice, ClassId, Encoding};
use crate::cost::Price;
use crate::graph::{Graph, Id, Kind};
use rustc_hash::FxHashMap;
use smallvec::SmallVec;

bitflags::bitflags! {
    #[derive(Clone, Copy, PartialEq, Eq)]
    struct Files: u8 {
        const VECTOR = 1;
        const ACCUMULATOR = 2;
    }
}

impl Files {
    fn marked(is_accumulator: bool) -> Files {
        if is_accumulator { Files::ACCUMULATOR } else { Files::VECTOR }
    }
}

impl Encoding {
    pub(super) fn charge_crossings(&mut self, graph: &Graph, copy: &Price) {
        if !graph.model.marks_accumulators() {
            return;
        }
        let files = self.files(graph);
        let mut payers: FxHashMap<ClassId, ClassId> = FxHashMap::default();
        for class in 0..self.classes.len() {
            for index in 0..self.alternatives[class].len() {
                for (operand, wanted) in demands(graph, self.alternatives[class][index]) {
                    let Some(number) = self.number_of(graph, operand) else { continue };
                    if !files[number as usize].contains(wanted) {
                        let payer = *payers.entry(number).or_insert_with(|| self.copier(graph, copy, operand));
                        self.problem.classes[class][index].children.push(payer);
                    }
                }
            }
        }
    }

    fn copier(&mut self, graph: &Graph, copy: &Price, value: Id) -> ClassId {
        let copies = graph.ty(value).bits().div_ceil(graph.model.vector_bits);
        self.problem.classes.push(vec![Choice {
            region: graph.region_of(value).0,
            uses: copy.uses.iter().map(|&(resource, units)| (resource, units * copies)).collect(),
            additive: u64::from(copies * copy.bytes) * self.cost_per_byte,
            ..Choice::default()
        }]);
        self.problem.classes.len() as ClassId - 1
    }

    /// For each class, the files in which some alternative leaves it.
    fn files(&self, graph: &Graph) -> Vec<Files> {
        let mut files = vec![Files::empty(); self.classes.len()];
        // For each class, those that are it by another name, or hold it as a piece.
        let mut views = vec![SmallVec::<[ClassId; 2]>::new(); files.len()];
        let mut pending = Vec::new();
        for (class, (choices, alternatives)) in (0..).zip(self.problem.classes.iter().zip(&self.alternatives)) {
            for (choice, &alternative) in choices.iter().zip(alternatives) {
                let mut sources = choice.children.iter().filter(|&&child| !self.is_charge(child));
                match (alternative.nodes().first(), sources.next()) {
                    (Some(&node), _) if !renames(graph, alternative) => {
                        pending.push((class, result_files(graph, node)))
                    }
                    (_, Some(&source)) => views[source as usize].push(class),
                    (_, None) => pending.push((class, Files::all())),
                }
            }
        }
        while let Some((class, found)) = pending.pop() {
            if !files[class as usize].contains(found) {
                files[class as usize] |= found;
                pending.extend(views[class as usize].iter().map(|&view| (view, found)));
            }
        }
        files
    }
}

fn result_files(graph: &Graph, node: Id) -> Files {
    match (&graph.node(node).kind, graph.pricing().price(node)) {
        (Kind::Apply(_), Ok(price)) => Files::marked(price.accumulators.result),
        _ => Files::all(),
    }
}

/// The vector operands of an alternative's instructions, each with the file that it is read from.
fn demands(graph: &Graph, alternative: Alternative) -> SmallVec<[(Id, Files); 4]> {
    let mut demands = SmallVec::new();
    let nodes = alternative.nodes();
    for (position, &id) in nodes.iter().enumerate() {
        let node = graph.node(id);
        let Some(price) = node.operation().and_then(|_| graph.pricing().price(id).ok()) else { continue };
        // The first operand of a fused pair is the other of the two.
        let operands = node.children.iter().take(16).enumerate().skip(usize::from(position + 1 < nodes.len()));
        for (index, &operand) in operands.filter(|_| price.bytes > 0) {
            if graph.ty(operand).is_vector() && graph.ty(operand).bits() >= 128 {
                demands.push((operand, Files::marked(price.accumulators.operands >> index & 1 == 1)));
            }
        }
    }
    demands
}
