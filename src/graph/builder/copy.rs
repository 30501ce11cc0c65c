//! A second copy of imported statements, with places, variables and regions of its own.

use crate::graph::{Carrier, GraphBuilder, Id, Kind, LoopId, LoopInfo, Place, Position, RegionId, Var, VarInfo};
use rustc_hash::FxHashMap;

#[derive(Default)]
struct Renaming {
    classes: FxHashMap<Id, Id>,
    vars: FxHashMap<Var, Var>,
    places: FxHashMap<Place, Place>,
    regions: FxHashMap<RegionId, RegionId>,
}

impl GraphBuilder<'_> {
    /// Copies consecutive statements, which begin at `start`, from one region to another.
    /// The copy binds `outputs` again.
    pub fn copy_statements(
        &mut self,
        statements: &[Id],
        start: Position,
        (from, to): (RegionId, RegionId),
        outputs: &[Var],
    ) -> Vec<Id> {
        let mut renaming = Renaming { regions: FxHashMap::from_iter([(from, to)]), ..Renaming::default() };
        let outer = self.origin.inst;
        for id in self.nodes_since(start, statements) {
            let mut node = self.node(id).clone();
            node.children.iter_mut().for_each(|child| *child = renaming.classes.get(child).copied().unwrap_or(*child));
            node.place = node.place.map(|place| renaming.place(self, place));
            match &mut node.kind {
                Kind::Var(var) | Kind::Bind(var) => *var = renaming.var(self, *var),
                Kind::Debug { .. } => node.kind = Kind::Seq,
                Kind::Loop(info) => *info = renaming.counted_loop(self, *info),
                _ => {}
            }
            self.origin.inst = self.origin_of(id).inst;
            renaming.classes.insert(id, self.add(node));
        }
        self.origin.inst = outer;
        let mut copies: Vec<Id> = statements.iter().map(|statement| renaming.classes[statement]).collect();
        for &output in outputs {
            let value = self.read(renaming.vars[&output]);
            copies.extend(self.bind(to, &Carrier { pieces: vec![output], value }, value));
        }
        copies
    }
}

impl Renaming {
    fn region(&mut self, graph: &mut GraphBuilder, region: RegionId) -> RegionId {
        if let Some(&known) = self.regions.get(&region).or((region == RegionId::FUNCTION).then_some(&region)) {
            return known;
        }
        let old = *graph.region(region);
        let (parent, times) =
            (self.region(graph, old.parent), old.frequency / graph.region(old.parent).frequency.max(f64::MIN_POSITIVE));
        *self.regions.entry(region).or_insert(graph.new_region(parent, times))
    }

    fn place(&mut self, graph: &mut GraphBuilder, place: Place) -> Place {
        let region = self.region(graph, graph.region_at(place));
        *self.places.entry(place).or_insert_with(|| graph.new_place(region))
    }

    fn var(&mut self, graph: &mut GraphBuilder, var: Var) -> Var {
        let region = self.region(graph, graph.var(var).region);
        *self.vars.entry(var).or_insert_with(|| graph.new_var(VarInfo { region, ..*graph.var(var) }))
    }

    fn counted_loop(&mut self, graph: &mut GraphBuilder, id: LoopId) -> LoopId {
        let old = graph.loop_info(id).clone();
        let [carried, outputs] =
            [&old.carried, &old.outputs].map(|vars| vars.iter().map(|&var| self.var(graph, var)).collect());
        let Kind::Var(index) = graph.node(old.index).kind else { unreachable!("an index is a variable") };
        let index = self.var(graph, index);
        let info = LoopInfo {
            index: graph.read(index),
            body_region: self.region(graph, old.body_region),
            carried,
            outputs,
            unchanged: Vec::new(),
            ..old
        };
        graph.graph.loops.push(info);
        LoopId(graph.loops.len() as u32 - 1)
    }
}
