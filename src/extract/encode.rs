//! From an e-graph to a [`Problem`], and from a selection back to nodes. Illegal nodes never enter the problem.

use super::order::discovery_ranks;
use super::{Choice, ClassId, Problem, Selection};
use crate::cost::{MAX_MODEL_RESOURCES, Price, UNITS_PER_CYCLE};
use crate::graph::{Graph, Id, Kind, Node, RegionId, Var};
use rustc_hash::{FxHashMap, FxHashSet};
use smallvec::{SmallVec, smallvec};

/// The weight of a region that runs once. Rarer ones get a share of it.
const WEIGHT_OF_ONE_RUN: f64 = 16.0;
/// The objective's units to one cycle.
pub const COST_PER_CYCLE: u64 = UNITS_PER_CYCLE as u64 * WEIGHT_OF_ONE_RUN as u64;
/// Keeps the objective of the deepest nest far from overflow.
const MAX_FREQUENCY: f64 = 1e9;
/// What a discouraged node costs on top of its price, in cycles, so that any other legal form wins.
const DISCOURAGEMENT: u64 = 100_000;
/// Outside pipelined loops, an operation adds its latency divided by this, for each time that it issues.
const HIDDEN_LATENCY: u64 = 6;
/// Later issues of one operation overlap with the earlier ones.
const MAX_REPEATS: u32 = 4;
/// The first carried variables of a loop each have a resource that sums the latencies round their recurrence.
const RECURRENCES: usize = super::MAX_RESOURCES - MAX_MODEL_RESOURCES;

/// What a [`Choice`] stands for.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Alternative {
    Node(Id),
    /// A node whose first operand is part of the same machine instruction.
    Fused {
        outer: Id,
        inner: Id,
    },
    Refinement(Id),
}

/// What extraction chose.
#[derive(Clone, Debug, Default)]
pub struct Picks {
    /// The node that computes each class.
    pub nodes: FxHashMap<Id, Id>,
    /// For each of those nodes, the nodes that compute its children.
    pub operands: FxHashMap<Id, SmallVec<[Id; 4]>>,
}

pub struct Encoding {
    pub problem: Problem,
    /// The e-graph's class for each of the problem's. Any that the problem has beyond these are shared charges.
    pub classes: Vec<Id>,
    pub alternatives: Vec<Vec<Alternative>>,
    pub(super) cost_per_byte: u64,
    numbers: FxHashMap<Id, ClassId>,
}

struct Encoder<'e> {
    graph: &'e Graph<'e>,
    encoding: Encoding,
    /// For each node, a bit for each recurrence that it is on.
    recurrences: Vec<u8>,
    /// For each region, its accesses to private arrays, on a target that charges for those.
    indexed: Vec<u32>,
    /// The bodies of the loops that are one block.
    pipelined: FxHashSet<RegionId>,
}

impl Encoding {
    /// `cost_per_byte` is what code size adds to the objective.
    pub fn new(graph: &Graph, roots: &[Id], cost_per_byte: u64) -> Encoding {
        let weights = graph
            .regions()
            .iter()
            .map(|region| (region.frequency.min(MAX_FREQUENCY) * WEIGHT_OF_ONE_RUN).ceil() as u64);
        let problem = Problem { weights: weights.collect(), ..Problem::default() };
        let encoding = Encoding {
            problem,
            classes: Vec::new(),
            alternatives: Vec::new(),
            cost_per_byte,
            numbers: FxHashMap::default(),
        };
        let indexed = if graph.model.loops.indexed_access_cycles > 0 { graph.indexed_accesses() } else { Vec::new() };
        let mut encoder =
            Encoder { graph, indexed, encoding, recurrences: recurrences(graph), pipelined: pipelined(graph) };
        encoder.encoding.problem.roots = roots.iter().map(|&root| encoder.number(root)).collect();
        while let Some(&class) = encoder.encoding.classes.get(encoder.encoding.alternatives.len()) {
            encoder.class(class);
        }
        encoder.encoding
    }

    pub fn number_of(&self, graph: &Graph, class: Id) -> Option<ClassId> {
        self.numbers.get(&graph.find(class)).copied()
    }

    /// Makes each vector dearer than any scalar code that could stand in for it.
    pub fn discourage_vectors(&mut self, graph: &Graph) {
        const COST_PER_VECTOR: u64 = 1 << 48;
        for (choices, &class) in self.problem.classes.iter_mut().zip(&self.classes) {
            if graph.ty(class).is_vector() {
                choices.iter_mut().for_each(|choice| choice.additive = choice.additive.saturating_add(COST_PER_VECTOR));
            }
        }
    }

    /// The classes that have a legal form.
    pub fn feasible(&self) -> FxHashSet<Id> {
        discovery_ranks(&self.problem)
            .iter()
            .zip(&self.classes)
            .filter_map(|(rank, &class)| rank.map(|_| class))
            .collect()
    }

    /// The objective with the oldest node of every class, if those are all legal.
    pub fn input_cost(&self) -> Option<u64> {
        let oldest =
            |alternatives: &Vec<Alternative>| matches!(alternatives.first(), Some(Alternative::Node(_))).then_some(0);
        let oldest = self.alternatives.iter().map(oldest).chain(std::iter::repeat(Some(0)));
        self.problem.cost(&oldest.take(self.problem.classes.len()).collect())
    }

    /// The classes that a selection needs, children first, each with what was chosen for it.
    pub fn chosen(&self, selection: &Selection) -> Option<Vec<(Id, Alternative)>> {
        let chosen = |class: usize| Some((self.classes[class], self.alternatives[class][selection[class]? as usize]));
        let needed = self.problem.needed(selection)?.into_iter();
        needed.filter(|&class| !self.is_charge(class)).map(|class| chosen(class as usize)).collect()
    }

    /// Whether a class of the problem only bears a cost, and stands for nothing in the graph.
    pub fn is_charge(&self, class: ClassId) -> bool {
        class as usize >= self.classes.len()
    }

    /// `None` if the selection has a gap or a cycle.
    pub fn picks(&self, graph: &Graph, selection: &Selection) -> Option<Picks> {
        let mut picks = Picks::default();
        for (class, alternative) in self.chosen(selection)? {
            let node = match alternative {
                Alternative::Refinement(refinement) => picks.nodes[&refinement],
                Alternative::Node(node) => pick(graph, &mut picks, node, None),
                Alternative::Fused { outer, inner } => {
                    let inner = pick(graph, &mut picks, inner, None);
                    pick(graph, &mut picks, outer, Some(inner))
                }
            };
            picks.nodes.insert(class, node);
        }
        Some(picks)
    }
}

fn pick(graph: &Graph, picks: &mut Picks, id: Id, first: Option<Id>) -> Id {
    let immediates = graph.pricing().price(id).map_or(0, |price| price.immediates);
    let operands: SmallVec<[Id; 4]> = (0..graph.node(id).children.len())
        .map(|index| match (first, operand(graph, id, index, immediates)) {
            (Some(first), _) if index == 0 => first,
            (_, Operand::Computed(class)) => picks.nodes[&class],
            (_, Operand::Literal(constant)) => {
                picks.operands.insert(constant, SmallVec::new());
                constant
            }
        })
        .collect();
    picks.operands.insert(id, operands);
    id
}

enum Operand {
    Computed(Id),
    /// A constant node that is spelled out in the instruction.
    Literal(Id),
}

/// A price may rest on an operand being constant, so that constant is what gets emitted.
fn operand(graph: &Graph, id: Id, index: usize, immediates: u32) -> Operand {
    let child = graph.node(id).children[index];
    match graph.constant_class(child) {
        Some(constant) if !graph.ty(child).is_vector() || (index < 32 && immediates >> index & 1 == 1) => {
            Operand::Literal(constant)
        }
        constant => Operand::Computed(graph.find(constant.unwrap_or(child))),
    }
}

fn pipelined(graph: &Graph) -> FxHashSet<RegionId> {
    let nodes = (0..graph.node_count()).map(|id| graph.node(id.into()));
    let body = |node: &Node| match node.kind {
        Kind::Loop(info) if is_straight(graph, node.children[1]) => Some(graph.loop_info(info).body_region),
        _ => None,
    };
    nodes.filter_map(body).collect()
}

fn recurrences(graph: &Graph) -> Vec<u8> {
    let carried = graph.loops().iter().flat_map(|info| info.carried.iter().take(RECURRENCES).enumerate());
    let bits: FxHashMap<Var, u8> = carried.map(|(index, &var)| (var, 1 << index)).collect();
    let mut recurrences: Vec<u8> = Vec::with_capacity(graph.node_count());
    for id in (0..graph.node_count()).map(Id::from) {
        let (node, region) = (graph.node(id), graph.region_of_node(id));
        let inherited = node
            .children
            .iter()
            .filter(|&&child| graph.region_of(child) == region)
            .fold(0, |bits, &child| bits | recurrences[usize::from(child)]);
        recurrences.push(match node.kind {
            Kind::Var(var) => bits.get(&var).copied().unwrap_or(0),
            _ if node.is_statement() => 0,
            _ => inherited,
        });
    }
    recurrences
}

impl Encoder<'_> {
    fn number(&mut self, class: Id) -> ClassId {
        let (class, Encoding { numbers, classes, .. }) = (self.graph.find(class), &mut self.encoding);
        *numbers.entry(class).or_insert_with(|| {
            classes.push(class);
            classes.len() as ClassId - 1
        })
    }

    fn class(&mut self, class: Id) {
        let graph = self.graph;
        let mut found: Vec<(Alternative, Choice)> = Vec::new();
        for &id in graph.members(class) {
            let Ok(price) = graph.pricing().price(id) else {
                // Operands are numbered all the same, so that what is to blame can be told from what waits for it.
                graph.node(id).children.iter().for_each(|&child| _ = self.number(child));
                continue;
            };
            let children = self.operands(id, 0, &price);
            found.push((Alternative::Node(id), self.choice(id, &price, children)));
            self.fusions(id, &price, &mut found);
            if let Kind::Loop(_) = graph.node(id).kind {
                self.encoding.problem.rivals.push(self.encoding.alternatives.len() as ClassId);
            }
        }
        for refinement in graph.refinements(class).filter(|&refinement| refinement != class) {
            found.push((
                Alternative::Refinement(refinement),
                Choice { children: smallvec![self.number(refinement)], ..Choice::default() },
            ));
        }
        let (alternatives, choices) = found.into_iter().unzip();
        self.encoding.alternatives.push(alternatives);
        self.encoding.problem.classes.push(choices);
    }

    fn operands(&mut self, id: Id, first: usize, price: &Price) -> SmallVec<[ClassId; 4]> {
        let graph = self.graph;
        let operands = (first..graph.node(id).children.len()).map(|index| operand(graph, id, index, price.immediates));
        operands
            .filter_map(|operand| if let Operand::Computed(class) = operand { Some(self.number(class)) } else { None })
            .collect()
    }

    fn fusions(&mut self, outer: Id, outer_price: &Price, found: &mut Vec<(Alternative, Choice)>) {
        let (graph, node) = (self.graph, self.graph.node(outer));
        let Some(&first) = node.children.first().filter(|_| !outer_price.uses.is_empty()) else { return };
        for inner in graph.alternatives(first) {
            if let Some(price) = graph.model.fusion(node.name(), node.ty, graph.node(inner).name(), graph.ty(inner))
                && let Ok(inner_price) = graph.pricing().price(inner)
                && graph.region_of_node(inner) == graph.region_of_node(outer)
                // A bitcast within one register file is free already, and fusing it would hide nothing.
                && !inner_price.uses.is_empty()
            {
                let mut children = self.operands(inner, 0, &inner_price);
                children.extend(self.operands(outer, 1, outer_price));
                found.push((Alternative::Fused { outer, inner }, self.choice(outer, &price, children)));
            }
        }
    }

    fn choice(&self, id: Id, price: &Price, children: SmallVec<[ClassId; 4]>) -> Choice {
        let (graph, region) = (self.graph, self.graph.region_of_node(id));
        let cycles = |region: RegionId, cycles: u64| {
            self.encoding.problem.weights[region.0 as usize].saturating_mul(cycles * u64::from(UNITS_PER_CYCLE))
        };
        let loops = &graph.model.loops;
        let is_unrolled = |trips: i64| (1..=loops.unroll_limit.into()).contains(&trips);
        let (control, bytes) = match graph.node(id).kind {
            Kind::If { .. } => (cycles(region, loops.branch_cycles.into()), 4 * loops.branch_cycles),
            Kind::Loop(_) if graph.integer(graph.node(id).children[0]).is_some_and(is_unrolled) => {
                (0, 4 * loops.entry_cycles)
            }
            Kind::Loop(info) => {
                let indexed = self.indexed.get(graph.loop_info(info).body_region.0 as usize).copied().unwrap_or(0);
                let is_straight = self.pipelined.contains(&graph.loop_info(info).body_region);
                let per_trip = loops.branch_cycles * u32::from(!is_straight || !loops.zero_overhead)
                    + loops.entry_cycles * u32::from(!is_straight);
                let per_trip = per_trip.saturating_add(indexed.saturating_mul(loops.indexed_access_cycles));
                (
                    cycles(region, loops.entry_cycles.into())
                        .saturating_add(cycles(graph.loop_info(info).body_region, per_trip.into())),
                    4 * loops.entry_cycles,
                )
            }
            _ if self.pipelined.contains(&region) => (0, price.bytes),
            // Outside a pipelined loop, other work hides only part of each wait.
            _ => (
                cycles(region, u64::from(price.latency) * u64::from(price.repeat.min(MAX_REPEATS))) / HIDDEN_LATENCY,
                price.bytes,
            ),
        };
        let serial = cycles(region, u64::from(price.serial) + DISCOURAGEMENT * u64::from(price.is_discouraged));
        // Even an instruction that takes no slot counts for something, so that the output is no longer than it need be.
        let is_instruction =
            matches!(graph.node(id).kind, Kind::Apply(_) | Kind::Gep { .. } | Kind::Load(_) | Kind::Store(_));
        let size = u64::from(bytes) * self.encoding.cost_per_byte + u64::from(is_instruction);
        let mut uses = price.uses.clone();
        let on_recurrence = (0..RECURRENCES)
            .filter(|index| self.recurrences[usize::from(id)] >> index & 1 == 1 && price.recurrence > 0);
        uses.extend(
            on_recurrence.map(|index| ((MAX_MODEL_RESOURCES + index) as u8, price.recurrence * UNITS_PER_CYCLE)),
        );
        Choice { children, region: region.0, uses, additive: control.saturating_add(serial).saturating_add(size) }
    }
}

/// Whether a statement is one basic block, as a pipelined loop's body has to be.
fn is_straight(graph: &Graph, statement: Id) -> bool {
    let node = graph.definition(statement);
    match node.kind {
        Kind::Seq => node.children.iter().all(|&child| is_straight(graph, child)),
        Kind::Store(access) => access.alignment.modulus >= graph.model.required_alignment(graph.ty(node.children[0])),
        Kind::If { .. } | Kind::Loop(_) | Kind::StorePrefix(_) => false,
        _ => true,
    }
}
