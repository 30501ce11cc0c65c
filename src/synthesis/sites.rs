//! Finds the values of an e-graph that are dear functions of one small value, and offers each a recipe.
//!
//! It runs after planning, when branches have become selects and unrolled copies have become lanes, so it does not
//! matter how the input spells the function.

use super::allowed::{Results, Use};
use super::formula::{Formula, Step, Value};
use super::{Device, Recipe, Synthesizer, Table, build};
use crate::graph::{Graph, GraphBuilder, Id, Kind, Operation, Origin};
use crate::ir::{Name, Type};
use crate::ops::{Effects, FpMode, Generation, Generic, Modes, Op};
use crate::passes::SYNTHESIZE;
use crate::rules::native::Context;
use rustc_hash::{FxHashMap, FxHashSet};
use smallvec::SmallVec;
use std::collections::BTreeMap;
use std::sync::Arc;

/// Bound the steps of one function, and the different functions that are evaluated for one e-graph.
const MAX_STEPS: usize = 160;
const MAX_FUNCTIONS: usize = 12;
/// Bounds the factors of a product that are looked at.
const MAX_FACTORS: usize = 8;
/// A function that takes fewer instructions for a register of lanes, by [`weight`], cannot lose to a table.
const MIN_WEIGHT: u32 = 40;
/// A table is made only for a value of which a call computes this many lanes. Rarer values use it once it is there.
const MIN_LANES_PER_CALL: f64 = 16.0;

/// What synthesis has added to one e-graph.
#[derive(Debug, Default)]
pub struct Offers {
    /// By the names of their globals.
    pub tables: BTreeMap<Name, Arc<Table>>,
    /// How much table memory in all would allow a much cheaper recipe.
    pub wanted_bytes: Option<u64>,
}

/// What a value depends on, lane by lane.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Source {
    Constants,
    One(Id),
    Many,
}

/// A factor of a product, or a divisor.
#[derive(Clone, Copy)]
struct Factor {
    class: Id,
    divides: bool,
}

struct Site {
    class: Id,
    input: Id,
    function: Formula,
    /// For a product of which the function is only some factors, the others.
    others: Option<Vec<Factor>>,
}

struct Finder<'f> {
    graph: &'f Graph<'f>,
    sources: FxHashMap<Id, Source>,
}

/// The tables of the recipes take at most `table_bytes` together.
pub fn offer_recipes(
    graph: &mut GraphBuilder,
    context: &mut Context,
    synthesizer: &Synthesizer,
    table_bytes: u64,
) -> Offers {
    let mut offers = Offers::default();
    let generation = Generation::of_targets(&graph.model.rule_targets);
    let (Some(generation), false) = (generation, graph.module.has_typed_pointers) else { return offers };
    let mut sites = Finder::new(graph).sites(context);
    let lanes_per_call = |graph: &Graph, site: &Site| {
        graph.region(graph.region_of(site.class)).frequency * f64::from(graph.ty(site.class).lane_count())
    };
    sites.sort_by(|a, b| lanes_per_call(graph, b).total_cmp(&lanes_per_call(graph, a)));
    let mut evaluated = FxHashSet::default();
    let mut functions: Vec<(Arc<Results>, Vec<Site>)> = Vec::new();
    for site in sites {
        let is_new = !evaluated.contains(&site.function);
        let is_hot = lanes_per_call(graph, &site) >= MIN_LANES_PER_CALL;
        if is_new && (evaluated.len() == MAX_FUNCTIONS || !is_hot && functions.is_empty()) {
            continue;
        }
        evaluated.insert(site.function.clone());
        let usage = if site.others.is_some() { Use::Factor } else { Use::AsItIs };
        let Some(results) = synthesizer.results(&site.function, graph.fp, usage) else { continue };
        match functions.iter_mut().find(|(known, _)| Arc::ptr_eq(known, &results) || *known == results) {
            Some((_, sites)) => sites.push(site),
            None if is_hot => functions.push((results, vec![site])),
            None => {}
        }
    }
    let device = Device { row_bytes: generation.table_row_bytes(), arithmetic: graph.model.arithmetic };
    let mut taken = 0;
    for (number, (results, sites)) in functions.iter().enumerate() {
        // A fair share first, so that the functions after this one get tables too.
        let (left, waiting) = (table_bytes - taken, (functions.len() - number) as u64);
        let fair = synthesizer.find(results, device, left / waiting);
        let found = if fair.recipe.is_some() { fair } else { synthesizer.find(results, device, left) };
        offers.wanted_bytes = offers.wanted_bytes.max(found.wanted_bytes.map(|bytes| taken + bytes));
        let Some(recipe) = found.recipe else { continue };
        taken += recipe.table_bytes();
        let names: Vec<Name> = recipe.tables.iter().map(|table| free_name(graph, table)).collect();
        offers.tables.extend(names.iter().copied().zip(recipe.tables.iter().cloned()));
        sites.iter().for_each(|site| offer(graph, context, generation, site, &recipe, &names));
    }
    graph.rebuild();
    offers
}

fn free_name(graph: &Graph, table: &Table) -> Name {
    let mut name = table.name();
    while graph.module.defines(name.as_str().into()) {
        name.push('_');
    }
    name.as_str().into()
}

fn offer(
    graph: &mut GraphBuilder,
    context: &mut Context,
    generation: Generation,
    site: &Site,
    recipe: &Recipe,
    names: &[Name],
) {
    // Two recipes for `exp` and its kin may differ in a last bit. With only this one left, a value does not depend on
    // the path that its loop takes.
    if site.function.operations().any(|(_, op)| op.is_approximated()) {
        context.superseded.extend(graph.alternatives(site.class));
    }
    graph.origin = Origin { rule: Some(SYNTHESIZE.name.into()), is_final: false, ..graph.origin_of(site.class) };
    let mut value = build::build(graph, generation, recipe, names, site.input);
    if let Some(others) = &site.others {
        let ty = graph.ty(site.class);
        let widened = graph.cast(Generic::FPExt, Type::F32.with_lanes(ty.lanes), value);
        let product = others.iter().fold(widened, |product, factor| {
            graph.op(if factor.divides { Generic::FDiv } else { Generic::FMul }, &[product, factor.class])
        });
        value = graph.cast(Generic::FPTrunc, ty, product);
    }
    graph.refine(site.class, value);
}

/// About how many instructions an operation takes for 32 lanes, without synthesis.
fn weight(ty: Type, op: Op, fp: FpMode) -> u32 {
    use Generic::*;
    let is_exact_float = ty == Type::F32 && fp < FpMode::Fast;
    match op.generic() {
        _ if op.is_approximated() || op.name() == "llvm.sqrt" || ty == Type::F64 => 100,
        Some(FDiv | FRem) => 60,
        Some(FAdd | FSub | FMul | Fma | FMulAdd) if is_exact_float => 50,
        Some(SDiv | UDiv | SRem | URem | FPToSI | FPToUI) => 20,
        Some(FAdd | FSub | FMul | Fma | FMulAdd) if fp == FpMode::Exact => 8,
        Some(FAdd | FSub | FMul | Fma | FMulAdd | SIToFP | UIToFP) => 4,
        _ => 1,
    }
}

fn is_small(ty: Type) -> bool {
    [Type::BF16, Type::I8].contains(&ty.lane_type())
}

impl<'f> Finder<'f> {
    fn new(graph: &'f Graph) -> Finder<'f> {
        let mut finder = Finder { graph, sources: FxHashMap::default() };
        // The oldest node of a class comes after those of its operands.
        for id in (0..graph.node_count()).map(Id::from).filter(|&id| graph.members(id)[0] == id) {
            let source = finder.source_of(id);
            finder.sources.insert(graph.find(id), source);
        }
        finder
    }

    fn source(&self, class: Id) -> Source {
        self.sources.get(&self.graph.find(class)).copied().unwrap_or(Source::Many)
    }

    fn source_of(&self, class: Id) -> Source {
        let (graph, ty) = (self.graph, self.graph.ty(class));
        if ty.is_numeric() && graph.constant(class).is_some_and(|constant| constant.as_splat().is_some()) {
            return Source::Constants;
        }
        let joined = |so_far: Source, &operand: &Id| match (so_far, self.source(operand)) {
            (Source::Constants, other) | (other, Source::Constants) => other,
            (a, b) if a == b => a,
            _ => Source::Many,
        };
        match self.lanewise(class).map(|(_, operands)| operands.iter().fold(Source::Constants, joined)) {
            Some(Source::One(input)) if graph.ty(input).lanes == ty.lanes => Source::One(input),
            _ if is_small(ty) => Source::One(graph.find(class)),
            _ => Source::Many,
        }
    }

    /// The operation that defines a class, if it has only LangRef's meaning and works lane by lane.
    fn lanewise(&self, class: Id) -> Option<(Operation, SmallVec<[Id; 4]>)> {
        let (graph, node) = (self.graph, self.graph.definition(class));
        if !node.ty.is_numeric() || node.ty.lane_bits() > 64 || node.place.is_some() {
            return None;
        }
        if let Kind::Lanes(_) = node.kind {
            let (source, 0) = graph.bits_of(node)?.as_stretch()? else { return None };
            let is_cast = graph.ty(source).bits() == node.ty.bits() && graph.ty(source).lanes == node.ty.lanes;
            return is_cast.then(|| (Operation::plain(Generic::Bitcast), [source].into_iter().collect()));
        }
        let (operation, types) = (node.operation()?, graph.types(&node.children));
        let op = operation.op;
        let is_constant_where_scalar = |(index, &operand): (usize, &Id)| {
            !op.is_scalar_operand(index) || op.is(Generic::Select) || graph.constant(operand).is_some()
        };
        let is_plain = op.is_lanewise_at(node.ty, &types)
            && op.has_meaning()
            && op.effects() == Effects::Pure
            && operation.modes == Modes::default()
            && (!op.is_virtual() || op.name().starts_with("math."))
            && !op.is(Generic::Freeze)
            && types.iter().all(|ty| ty.is_numeric() && ty.lane_bits() <= 64)
            && node.children.iter().enumerate().all(is_constant_where_scalar);
        is_plain.then(|| (operation, node.children.clone()))
    }

    /// The outermost sites among the values that the program can use.
    fn sites(&self, context: &Context) -> Vec<Site> {
        let graph = self.graph;
        let mut pending: Vec<Id> = context.roots.iter().copied().collect();
        pending.sort_unstable();
        let (mut seen, mut sites) = (FxHashSet::default(), Vec::new());
        while let Some(class) = pending.pop().map(|class| graph.find(class)) {
            if !seen.insert(class) {
                continue;
            }
            if let Some(site) = self.whole_site(class).or_else(|| self.factor_site(class)) {
                pending.extend(site.others.iter().flatten().map(|factor| factor.class).chain([site.input]));
                sites.push(site);
                continue;
            }
            let members = graph.members(class).iter().filter(|member| !context.superseded.contains(member));
            pending.extend(members.flat_map(|&member| &graph.node(member).children));
            pending.extend(graph.refinements(class));
        }
        sites
    }

    fn whole_site(&self, class: Id) -> Option<Site> {
        let Source::One(input) = self.source(class) else { return None };
        let (from, to) = (self.graph.ty(input).lane_type(), self.graph.ty(class).lane_type());
        let widest = if from == Type::I8 { 32 } else { 16 };
        if input == class || !(8..=widest).contains(&to.bits()) || !to.bits().is_power_of_two() {
            return None;
        }
        let mut function = Formula::of(from);
        self.translate(class, &mut function, &mut [(input, Formula::INPUT)].into_iter().collect())?;
        self.is_dear(&function).then_some(Site { class, input, function, others: None })
    }

    /// Under `--fp fast`, the factors of a product that depend on one bf16, where the product is then rounded to bf16.
    fn factor_site(&self, class: Id) -> Option<Site> {
        let (graph, node) = (self.graph, self.graph.definition(class));
        if graph.fp < FpMode::Fast || !node.is(Generic::FPTrunc) || node.ty.lane_type() != Type::BF16 {
            return None;
        }
        let product = Some(node.children[0]).filter(|&product| graph.ty(product).lane_type() == Type::F32)?;
        let factors = self.factors(product);
        factors.iter().find_map(|factor| {
            let Source::One(input) = self.source(factor.class) else { return None };
            let (own, others): (Vec<Factor>, Vec<Factor>) =
                factors.iter().partition(|factor| self.source(factor.class) == Source::One(input));
            let mut function = Formula::of(Some(graph.ty(input).lane_type()).filter(|&ty| ty == Type::BF16)?);
            let mut known = [(input, Formula::INPUT)].into_iter().collect();
            let mut product = function.constant(Type::F32, 1_f32.to_bits().into());
            for Factor { class, divides } in own {
                let value = self.translate(class, &mut function, &mut known)?;
                product = function.op(if divides { Generic::FDiv } else { Generic::FMul }, &[product, value]);
            }
            let has_library = function.operations().any(|(_, op)| op.is_approximated());
            has_library.then_some(Site { class, input, function, others: Some(others) })
        })
    }

    fn factors(&self, product: Id) -> Vec<Factor> {
        let (mut factors, mut pending) = (Vec::new(), vec![Factor { class: product, divides: false }]);
        while let Some(factor) = pending.pop() {
            let node = self.graph.definition(factor.class);
            let is_product = node.is(Generic::FMul) || node.is(Generic::FDiv);
            if is_product && self.source(factor.class) == Source::Many && factors.len() + pending.len() < MAX_FACTORS {
                pending.push(Factor { class: node.children[1], divides: factor.divides != node.is(Generic::FDiv) });
                pending.push(Factor { class: node.children[0], ..factor });
            } else {
                factors.push(factor);
            }
        }
        factors
    }

    fn is_dear(&self, function: &Formula) -> bool {
        function.operations().map(|(ty, op)| weight(ty, op, self.graph.fp)).sum::<u32>() >= MIN_WEIGHT
    }

    /// Appends the steps of a class, whose result is then the last.
    fn translate(&self, class: Id, function: &mut Formula, known: &mut FxHashMap<Id, Value>) -> Option<Value> {
        let mut pending = vec![self.graph.find(class)];
        while let Some(&class) = pending.last() {
            let ty = self.graph.ty(class).lane_type();
            let step = match self.source(class) {
                _ if known.contains_key(&class) => {
                    pending.pop();
                    continue;
                }
                _ if function.steps.len().max(pending.len()) >= MAX_STEPS => return None,
                Source::Constants => Step::Constant(self.graph.constant(class)?.as_splat()?),
                _ => {
                    let (operation, operands) = self.lanewise(class)?;
                    let operands = operands.iter().map(|&operand| self.graph.find(operand));
                    if let Some(missing) = operands.clone().find(|operand| !known.contains_key(operand)) {
                        pending.push(missing);
                        continue;
                    }
                    Step::Apply(operation, operands.map(|operand| known[&operand]).collect())
                }
            };
            known.insert(class, function.push(ty, step));
        }
        known.get(&self.graph.find(class)).copied()
    }
}
