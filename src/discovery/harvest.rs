//! The lane-wise expressions that a function's hot loops compute.
//!
//! Lowering splits each value into registers, which hides the expression. So the values are read from the e-graph as it
//! stood before that, and a small extraction of its own picks one recipe for each.

use super::dag::Dag;
use super::heat;
use super::instructions::{Files, Instructions, Operand};
use super::moves::Shuffle;
use super::pressure::{Aim, CYCLE, Pressure};
use crate::extract::{Choice, ClassId, Extractor, Greedy, Problem};
use crate::graph::{GraphBuilder, Id, Kind, LoopInfo, Range, RegionId};
use crate::ir::InstId;
use crate::ops::Generic;
use crate::pipeline::{Inspection, Search};
use crate::report::InputLoops;
use crate::rules::language::{TermId, TermKind};
use rustc_hash::{FxHashMap, FxHashSet};

/// A loop is hot if it costs at least one part in this many of the dearest.
const HOT_SHARE: u64 = 12;
/// The cost of an operation that has no recipe, and so would go lane by lane.
const NO_RECIPE: u32 = 400 * CYCLE;
/// What a recipe costs extra if the output does not use it, so that the search starts from the code as it is.
const UNUSED_RECIPE: u32 = 20 * CYCLE;
/// Longer bodies are left alone.
const MAX_CLASSES: usize = 4000;
/// How far the input's own spelling of a value is followed down.
const MAX_SPELLING_DEPTH: u32 = 4;

/// One loop body, or the straight code of a function.
pub struct Body {
    pub dag: Dag,
    pub facts: Vec<Facts>,
    /// The values that leave the expressions, to be stored, moved across lanes or carried.
    pub roots: Vec<TermId>,
    pub shuffles: Vec<Shuffle>,
    pub pressure: Pressure,
    /// The cycles that the code takes for each unit of its busiest slot, which ranks bodies.
    pub weight: u64,
    /// The lines of the module that its loop came from.
    pub lines: Vec<usize>,
}

#[derive(Clone, Debug)]
pub struct Facts {
    pub range: Range,
    /// The file that the value arrives in. A load can fill either.
    pub file: Files,
    /// The file in which each operand is wanted.
    pub demands: Vec<Files>,
    pub cost: u32,
    /// What a recipe stands for, as it was spelled before any rule.
    pub spelling: Option<TermId>,
}

pub fn harvest(inspection: Inspection, instructions: &Instructions, aim: Aim) -> Vec<Body> {
    let Inspection { mut search, chosen, report, .. } = inspection;
    let unused: FxHashSet<(Id, Id)> = {
        let edges = search.graph.rules_by_edge().into_iter();
        edges.filter(|(_, rule)| !report.rules_used.contains(rule)).map(|(edge, _)| edge).collect()
    };
    let context = Context { instructions, unused: &unused };
    let mut heats = heat::of_regions(&search, chosen);
    heats.retain(|heat| heat.share > 0);
    heats.sort_by_key(|heat| std::cmp::Reverse(heat.share));
    // The measure is the dearest vector code. A scalar fallback that seldom runs can outweigh it.
    let mut least = None;
    let (mut bodies, mut vector_regions, mut scalar_regions) = (Vec::new(), Vec::new(), Vec::new());
    for heat in heats {
        if least.is_some_and(|least| heat.share < least) {
            break;
        }
        match read_body(&mut search, heat.region, Pressure::new(&heat.loads, &heat.modes, aim), context) {
            Some(body) => {
                least.get_or_insert(heat.share / HOT_SHARE);
                bodies.push(body);
                vector_regions.push(heat.region);
            }
            None => scalar_regions.push(heat.region),
        }
    }
    // A loop may have stayed scalar for want of one recipe. Its plans then show which.
    for region in scalar_regions {
        let rivals = rivals(&search.graph, region);
        if !rivals.iter().any(|rival| vector_regions.contains(rival)) {
            bodies.extend(rivals.iter().find_map(|&rival| read_body(&mut search, rival, Pressure::even(), context)));
            vector_regions.extend(rivals);
        }
    }
    bodies
}

/// The branch of the input that closes a region's loop, or the nest that a plan made the loop for.
fn closing_branch(graph: &GraphBuilder, info: &LoopInfo) -> Option<InstId> {
    info.source.map(|(_, branch)| branch).or(graph.origin_of(info.index).inst)
}

fn branch_of(graph: &GraphBuilder, region: RegionId) -> Option<InstId> {
    closing_branch(graph, graph.loops().iter().find(|info| info.body_region == region)?)
}

/// The bodies of the other loops that stand for the same loop of the input, those that run most often first.
fn rivals(graph: &GraphBuilder, region: RegionId) -> Vec<RegionId> {
    let Some(own) = branch_of(graph, region) else { return Vec::new() };
    let same = graph.loops().iter().filter(|info| closing_branch(graph, info) == Some(own));
    let mut regions: Vec<RegionId> = same.map(|info| info.body_region).filter(|&other| other != region).collect();
    regions.sort_by(|&a, &b| graph.region(b).frequency.total_cmp(&graph.region(a).frequency));
    regions
}

fn lines_of(graph: &GraphBuilder, region: RegionId) -> Vec<usize> {
    let (source, function) = (&graph.module.source, graph.function);
    let Some(branch) = branch_of(graph, region).and_then(|branch| function[branch].span) else { return Vec::new() };
    let loops = InputLoops::of(source, [function]);
    let first = loops.closed_by(source, branch).line;
    loops.lines_of(source, first).chain([first]).collect()
}

fn read_body(search: &mut Search, region: RegionId, pressure: Pressure, context: Context) -> Option<Body> {
    let nodes_after = |phase: &str| search.phases.iter().find(|each| each.name == phase).map(|each| each.nodes);
    let imported = nodes_after("import")?;
    let (planned, rewritten) = (nodes_after("synthesize").or(nodes_after("plan"))?, nodes_after("rewrite")?);
    let (weight, graph) = (search.encoding.problem.weights[region.0 as usize], &mut search.graph);
    let lines = lines_of(graph, region);
    let of_input = (0..imported).map(Id::from).filter(|&id| graph.region_of_node(id) == region);
    let shuffles = of_input.filter_map(|id| Shuffle::of(graph, id)).collect();
    let body = Body { dag: Dag::default(), facts: Vec::new(), roots: Vec::new(), shuffles, pressure, weight, lines };
    let mut reader =
        Reader { graph, context, region, rewritten, body, terms: FxHashMap::default(), files: FxHashMap::default() };
    let users = (0..planned).map(Id::from).filter(|&id| !reader.is_lanewise(id));
    let operands = users.flat_map(|id| reader.graph.node(id).children.to_vec()).chain(search.skeleton.roots());
    let mut roots: Vec<Id> = operands.map(|class| reader.graph.find(class)).collect();
    roots.retain(|&class| reader.is_computed(class));
    roots.sort_unstable();
    roots.dedup();
    reader.extract(&roots)?;
    reader.body.roots = roots.iter().map(|root| reader.terms[root]).collect();
    Some(reader.body).filter(|body| !body.roots.is_empty() || !body.shuffles.is_empty())
}

#[derive(Clone, Copy)]
struct Context<'c> {
    instructions: &'c Instructions,
    /// The rewrites by rules that the output owes nothing to.
    unused: &'c FxHashSet<(Id, Id)>,
}

struct Reader<'r, 'a> {
    graph: &'r mut GraphBuilder<'a>,
    context: Context<'r>,
    region: RegionId,
    /// The nodes that were made before lowering.
    rewritten: usize,
    body: Body,
    terms: FxHashMap<Id, TermId>,
    /// For each class, the files in which some recipe leaves it.
    files: FxHashMap<Id, Files>,
}

impl Reader<'_, '_> {
    fn is_lanewise(&self, id: Id) -> bool {
        let node = self.graph.node(id);
        let types = self.graph.types(&node.children);
        usize::from(id) < self.rewritten
            && node.ty.is_vector()
            && types.iter().chain([&node.ty]).all(|ty| ty.is_numeric() && ty.lane_bits() <= 64)
            && node.operation().is_some_and(|each| each.op.has_meaning() && each.op.is_lanewise_at(node.ty, &types))
    }

    /// Whether the body computes this class lane by lane, rather than taking it as given.
    fn is_computed(&self, class: Id) -> bool {
        self.is_lanewise(self.graph.members(class)[0])
            && self.graph.region_of(class) == self.region
            && self.graph.constant(class).is_none()
    }

    /// Gives each class below the roots a term, for its cheapest recipe.
    fn extract(&mut self, roots: &[Id]) -> Option<()> {
        let mut classes = roots.to_vec();
        let mut numbers: FxHashMap<Id, ClassId> = roots.iter().copied().zip(0..).collect();
        let mut problem =
            Problem { roots: (0..roots.len() as ClassId).collect(), weights: vec![1], ..Default::default() };
        // For each choice, its node or the class that refines.
        let mut meanings: Vec<Vec<Result<Id, Id>>> = Vec::new();
        while let Some(&class) = classes.get(meanings.len()).filter(|_| classes.len() <= MAX_CLASSES) {
            let (mut choices, mut meant) = (Vec::new(), Vec::new());
            let nodes = self.graph.members(class).iter().copied().filter(|&id| self.is_lanewise(id)).map(Ok);
            let is_early = |&other: &Id| other != class && usize::from(self.graph.members(other)[0]) < self.rewritten;
            let is_usable = |&other: &Id| self.is_computed(other) || !self.graph.node(other).is(Generic::Bitcast);
            let refinements = self.graph.refinements(class).filter(is_early).filter(is_usable).map(Err);
            for meaning in nodes.chain(refinements).collect::<Vec<_>>() {
                let (operands, cost) = match meaning {
                    Ok(id) => (self.graph.node(id).children.to_vec(), self.price(id)),
                    // A lane move that spells the same bits is no recipe.
                    Err(other) if matches!(self.graph.definition(other).kind, Kind::Lanes(_)) => continue,
                    Err(other) if self.context.unused.contains(&(class, other)) => (vec![other], UNUSED_RECIPE),
                    Err(other) => (vec![other], 0),
                };
                let mut choice = Choice { additive: cost.into(), ..Choice::default() };
                for operand in
                    operands.into_iter().map(|each| self.graph.find(each)).filter(|&each| self.is_computed(each))
                {
                    choice.children.push(*numbers.entry(operand).or_insert_with(|| {
                        classes.push(operand);
                        classes.len() as ClassId - 1
                    }));
                }
                choices.push(choice);
                meant.push(meaning);
            }
            problem.classes.push(choices);
            meanings.push(meant);
        }
        if meanings.len() < classes.len() {
            return None;
        }
        let selection = Greedy.extract(&problem)?.selection;
        for number in problem.needed(&selection)?.into_iter().map(|number| number as usize) {
            let (class, meaning) = (classes[number], meanings[number][selection[number]? as usize]);
            let term = match meaning {
                Ok(id) => self.apply(id, 0),
                Err(other) => self.operand(other, 0),
            };
            let definition = self.graph.members(class)[0];
            if meaning != Ok(definition) {
                let spelling = self.apply(definition, MAX_SPELLING_DEPTH);
                let (facts, known) = (&mut self.body.facts[term], self.graph.range(class));
                facts.spelling = Some(spelling).filter(|&spelling| spelling != term);
                facts.range = known.clamped(facts.range);
            }
            self.terms.insert(class, term);
        }
        Some(())
    }

    fn alone(&mut self, id: Id) -> Facts {
        let mut dag = Dag::default();
        let children = self.graph.node(id).children.clone();
        let operands = children.iter().map(|&child| self.leaf(&mut dag, child)).collect();
        let term = add_operation(&mut dag, self.graph, id, operands);
        self.priced(&dag, term, &Pressure::even())
    }

    /// The cost of a node, with a copy for each operand that no recipe leaves in the right file.
    fn price(&mut self, id: Id) -> u32 {
        let Facts { mut cost, demands, .. } = self.alone(id);
        for (child, wanted) in self.graph.node(id).children.clone().into_iter().zip(demands) {
            if !self.files(child).contains(wanted) {
                cost += Pressure::even().cost(&self.context.instructions.crossing(self.graph.ty(child).lane_bits()));
            }
        }
        cost
    }

    fn files(&mut self, class: Id) -> Files {
        if !self.is_computed(class) {
            return Files::all();
        }
        // A class that is met again on the way adds nothing.
        let class = self.graph.find(class);
        if let Some(&files) = self.files.get(&class) {
            return files;
        }
        self.files.insert(class, Files::empty());
        let mut files = Files::empty();
        for id in self.graph.alternatives(class).into_iter().filter(|&id| self.is_lanewise(id)).collect::<Vec<_>>() {
            files |= match self.alone(id) {
                Facts { cost: 0, .. } => self.files(self.graph.node(id).children[0]),
                Facts { cost: NO_RECIPE, .. } => Files::empty(),
                facts => facts.file,
            };
        }
        self.files.insert(class, files);
        files
    }

    fn priced(&self, dag: &Dag, term: TermId, pressure: &Pressure) -> Facts {
        let range = Range::full(dag[term].ty);
        let free = Facts { range, file: Files::all(), demands: Vec::new(), cost: 0, spelling: None };
        let TermKind::Apply { modes, .. } = dag[term].kind else { return free };
        let cheapest =
            self.context.instructions.matching(dag, term).filter(|(each, _)| each.selected_modes.contains(&modes));
        match cheapest.min_by_key(|(instruction, _)| pressure.cost(&instruction.loads)) {
            _ if dag.is(term, Generic::Bitcast) || dag.is(term, Generic::Freeze) => free,
            None => Facts { cost: NO_RECIPE, ..free },
            Some((instruction, _)) => {
                let demand = |(_, operand): &(_, Operand)| match operand {
                    Operand::Lanes(file) => *file,
                    _ => Files::empty(),
                };
                let demands = instruction.operands.iter().map(demand).collect();
                Facts { file: instruction.file, demands, cost: pressure.cost_in(instruction, modes), ..free }
            }
        }
    }

    fn leaf(&mut self, dag: &mut Dag, class: Id) -> TermId {
        let ty = self.graph.ty(class).lane_type();
        match self.graph.constant(class).and_then(|constant| constant.as_splat()) {
            Some(bits) => dag.literal(ty, bits),
            None => dag.variable(ty, self.graph.uniform(class).is_some()),
        }
    }

    /// The term of a node. Operands that have none yet are spelled out, `depth` levels down.
    fn apply(&mut self, id: Id, depth: u32) -> TermId {
        let children = self.graph.node(id).children.clone();
        let operands = children.iter().map(|&child| self.operand(child, depth)).collect();
        let term = add_operation(&mut self.body.dag, self.graph, id, operands);
        if term == self.body.facts.len() {
            self.body
                .facts
                .push(Facts { range: self.graph.range(id), ..self.priced(&self.body.dag, term, &self.body.pressure) });
        }
        term
    }

    fn operand(&mut self, class: Id, depth: u32) -> TermId {
        let class = self.graph.find(class);
        if let Some(&term) = self.terms.get(&class) {
            return term;
        }
        if depth > 0 && self.is_computed(class) {
            return self.apply(self.graph.members(class)[0], depth - 1);
        }
        let mut dag = std::mem::take(&mut self.body.dag);
        let term = self.leaf(&mut dag, class);
        self.body.dag = dag;
        if term == self.body.facts.len() {
            let is_moved = matches!(self.graph.definition(class).kind, Kind::Lanes(_) | Kind::Regroup(_));
            let file =
                if is_moved && self.graph.region_of(class) == self.region { Files::VECTOR } else { Files::all() };
            self.body.facts.push(Facts {
                range: self.graph.range(class),
                file,
                ..self.priced(&self.body.dag, term, &self.body.pressure)
            });
        }
        if !self.is_computed(class) {
            self.terms.insert(class, term);
        }
        term
    }
}

fn add_operation(dag: &mut Dag, graph: &GraphBuilder, id: Id, operands: Vec<TermId>) -> TermId {
    let node = graph.node(id);
    let operation = node.operation().expect("a lane-wise node is an operation");
    let kind = TermKind::Apply { op: operation.op, flags: operation.flags, modes: operation.modes, operands };
    dag.add(kind, node.ty.lane_type())
}
