//! From statements to a kernel, one lane at a time.

use super::Refusal;
use super::kernel::{Axis, Dim, Expr, ExprId, Fold, Kernel, Linear, Location, Store, Sweep, axes_of};
use super::reload::for_any_lane;
use crate::graph::{Access, Affine, Graph, Id, Kind, LoopId, Node, Operation, Place, RegionId, Var};
use crate::ir::{Flags, Type};
use crate::ops::{FpMode, Op};
use rustc_hash::{FxHashMap, FxHashSet};
use smallvec::SmallVec;

/// Bounds the scalar expressions of one nest, and the recursion into one of them.
const MAX_TERMS: usize = 200_000;
const MAX_DEPTH: u32 = 600;

/// The level of a fold whose accumulator the input keeps in memory.
const MEMORY_LEVEL: u8 = 32;

const TOO_LARGE: Refusal = "its body is too large to re-roll";
pub const CARRIED: Refusal = "a value that one trip hands to the next is not a reduction";
pub const DEPENDENT: Refusal = "one trip uses memory that another writes";

/// Consecutive statements, as import made them.
pub struct Run {
    pub statements: Vec<Id>,
    /// No older node depends on the run.
    pub oldest: Id,
    pub region: RegionId,
}

/// A store of one lane.
pub(super) struct Written {
    dims: Vec<Dim>,
    pub store: Store,
    /// The node of the first store to this location.
    since: Id,
    /// What was stored there before the inner loops, and in how many loops.
    start: Option<(ExprId, usize)>,
}

pub(super) struct Lifter<'l, 'a> {
    pub graph: &'l mut Graph<'a>,
    oldest: Id,
    /// The loads before the nest whose memory is the same when it starts.
    pub unchanged: Vec<Id>,
    pub kernel: Kernel,
    dims: Vec<Dim>,
    /// The index of each loop that has been entered.
    indices: Vec<(Id, Axis)>,
    vars: FxHashMap<Var, ExprId>,
    lanes: FxHashMap<(Id, u32), ExprId>,
    invariance: FxHashMap<Id, bool>,
    pub written: Vec<Written>,
    positions: FxHashMap<Location, usize>,
    /// For each load, its latest node. Nodes are numbered in program order.
    pub last_read: FxHashMap<ExprId, Id>,
    /// Whether the statements being lifted run only under a condition that varies.
    is_conditional: bool,
    conditional_places: FxHashSet<Place>,
    /// The loads that run only under such a condition, and those that always do.
    pub speculated: Vec<(ExprId, Vec<Dim>)>,
    certain: FxHashSet<(ExprId, Vec<Dim>)>,
    /// A bit for each axis along which some address moves.
    moving_axes: u64,
    levels: u8,
}

/// Whether a statement only informs: a debug record or an assumption. A plan leaves those out.
pub fn is_hint(graph: &Graph, statement: Id) -> bool {
    match graph.node(statement).kind {
        Kind::Effect { inst, .. } => graph.function[inst]
            .callee()
            .is_some_and(|name| name == "llvm.assume" || name.ends_with("noalias.scope.decl")),
        ref other => matches!(other, Kind::Debug { .. }),
    }
}

/// Each sweep of the result has one store.
pub fn lift(graph: &mut Graph, run: &Run) -> Result<Kernel, Refusal> {
    let unchanged = match graph.node(run.statements[0]).kind {
        Kind::Loop(id) => graph.loop_info(id).unchanged.clone(),
        _ => Vec::new(),
    };
    let mut lifter = Lifter {
        unchanged,
        graph,
        oldest: run.oldest,
        kernel: Kernel::default(),
        dims: Vec::new(),
        indices: Vec::new(),
        vars: FxHashMap::default(),
        lanes: FxHashMap::default(),
        invariance: FxHashMap::default(),
        written: Vec::new(),
        positions: FxHashMap::default(),
        last_read: FxHashMap::default(),
        is_conditional: false,
        conditional_places: FxHashSet::default(),
        speculated: Vec::new(),
        certain: FxHashSet::default(),
        moving_axes: 0,
        levels: 0,
    };
    run.statements.iter().try_for_each(|&statement| lifter.statement(statement))?;
    lifter.reload_taps();
    lifter.finish()
}

impl Lifter<'_, '_> {
    fn statement(&mut self, id: Id) -> Result<(), Refusal> {
        let node = self.graph.node(id).clone();
        match node.kind {
            Kind::Seq => node.children.iter().try_for_each(|&child| self.statement(child)),
            Kind::Store(access) => self.store(id, &node, access),
            Kind::Loop(info) if !self.is_conditional => self.counted_loop(info, &node.children),
            Kind::If { .. } => self.conditional(&node.children),
            Kind::Bind(var) if !self.graph.var(var).ty.is_vector() => {
                self.lane(node.children[0], 0, 0).map(|value| _ = self.vars.insert(var, value))
            }
            Kind::Mark => {
                self.conditional_places.extend(node.place.filter(|_| self.is_conditional));
                Ok(())
            }
            _ if is_hint(self.graph, id) => Ok(()),
            Kind::Effect { .. } => Err("it holds a call, a lock, or an instruction that must keep its place"),
            _ => Err("an inner loop or a vector depends on a condition that varies"),
        }
    }

    fn store(&mut self, id: Id, node: &Node, access: Access) -> Result<(), Refusal> {
        let (ty, at) = (self.graph.ty(node.children[0]), self.location(node.children[1], access, self.is_conditional)?);
        for lane in 0..ty.lane_count() {
            let value = self.lane(node.children[0], lane, 0)?;
            let at = Location { base: at.base, offset: at.offset.shifted(i64::from(lane) * lane_bytes(ty)?) };
            self.write(Written { dims: self.dims.clone(), store: Store { at, value }, since: id, start: None })?;
        }
        Ok(())
    }

    /// A later store to the same location replaces the earlier one. Import has forwarded its value to any load between.
    fn write(&mut self, written: Written) -> Result<(), Refusal> {
        let Some(&position) = self.positions.get(&written.store.at) else {
            self.positions.insert(written.store.at.clone(), self.written.len());
            self.written.push(written);
            return Ok(());
        };
        self.kernel.overwrites = true;
        let earlier = &mut self.written[position];
        if self.kernel[earlier.store.value].ty != self.kernel[written.store.value].ty || self.is_conditional {
            return Err(DEPENDENT);
        } else if earlier.dims == written.dims {
            earlier.store.value = written.store.value;
        } else if earlier.start.is_none() && written.dims.starts_with(&earlier.dims) {
            *earlier = Written { start: Some((earlier.store.value, earlier.dims.len())), ..written };
        } else {
            return Err(DEPENDENT);
        }
        Ok(())
    }

    /// Levels count up within the enclosing loop only, so that unrolled copies of a fold come out equal.
    fn new_level(&mut self) -> Result<u8, Refusal> {
        let level = self.levels;
        self.levels += 1;
        if level < MEMORY_LEVEL { Ok(level) } else { Err(TOO_LARGE) }
    }

    fn counted_loop(&mut self, id: LoopId, children: &[Id]) -> Result<(), Refusal> {
        let (info, parts) = (self.graph.loop_info(id).clone(), self.graph.loop_parts(id, children));
        if !self.is_invariant(parts.trips, 0) {
            return Err("an inner loop's trip count changes from trip to trip");
        } else if info.carried.iter().chain(&info.outputs).any(|&var| self.graph.var(var).ty.is_vector()) {
            return Err("it carries vectors from trip to trip already");
        }
        let (axis, outer_levels, first_written) = (self.dims.len() as Axis, self.levels, self.written.len());
        let dim = Dim { axis, extent: self.graph.affine_of(parts.trips, 32) };
        if dim.extent.as_constant().is_some_and(|trips| Some(trips) != self.graph.integer(parts.trips) || trips < 1) {
            return Err(TOO_LARGE);
        }
        let inits: Vec<ExprId> = parts.inits.iter().map(|&init| self.lane(init, 0, 0)).collect::<Result<_, _>>()?;
        for &var in &info.carried {
            let accumulator = Expr::Accumulator(self.new_level()?);
            self.vars.insert(var, self.kernel.add(accumulator, self.graph.var(var).ty));
        }
        self.indices.push((info.index, axis));
        self.dims.push(dim.clone());
        self.statement(parts.body)?;
        let ends = parts.nexts.iter().chain(parts.lasts).map(|&end| self.lane(end, 0, 0));
        let mut ends: Vec<ExprId> = ends.collect::<Result<_, _>>()?;
        // One such variable may be handed on to another.
        let mut open: Vec<usize> = (0..inits.len()).collect();
        while let Some((place, value)) = open
            .iter()
            .enumerate()
            .find_map(|(place, &var)| Some((place, self.handed_on(&dim, inits[var], ends[var])?)))
        {
            let held = self.vars[&info.carried[open.remove(place)]];
            let stored = self.written[first_written..].iter_mut().map(|written| &mut written.store.value);
            stored.chain(&mut ends).for_each(|user| *user = self.kernel.replace(*user, held, value));
        }
        let mut folds = Vec::new();
        for var in open {
            let (level, init, step, next) = (outer_levels + var as u8, inits[var], ends[var], parts.nexts[var]);
            let own = 1_u64 << level;
            let siblings = ((1_u64 << info.carried.len()) - 1) << outer_levels & !own;
            if self.kernel[step].accumulators & siblings == 0 {
                let fold = Expr::Fold(Fold { dims: vec![dim.clone()], level, init, step });
                folds.push((next, step, self.kernel.add(fold, self.kernel[step].ty)));
            }
        }
        // Plans count in 32 bits, which is sure to be enough only for a loop that walks through memory.
        if self.moving_axes >> axis & 1 == 0 && self.graph.ty(parts.trips) != Type::I32 {
            return Err(TOO_LARGE);
        }
        self.dims.pop();
        self.levels = outer_levels;
        // Without `noalias`, a compiler keeps a sum in a register but still stores it on every trip.
        for written in
            self.written[first_written..].iter_mut().filter(|written| written.store.at.offset.axes() >> axis & 1 == 0)
        {
            if let Some(&(.., fold)) =
                folds.iter().find(|&&(_, step, _)| step == written.store.value && written.dims.last() == Some(&dim))
            {
                (written.store.value, _) = (fold, written.dims.pop());
                self.kernel.overwrites = true;
            }
        }
        let carried = ((1_u64 << info.carried.len()) - 1) << outer_levels;
        if self.written[first_written..]
            .iter()
            .any(|written| self.kernel[written.store.value].accumulators & carried != 0)
        {
            return Err(CARRIED);
        }
        for ((&output, &last), &end) in info.outputs.iter().zip(parts.lasts).zip(&ends[inits.len()..]) {
            let fold = folds.iter().find(|&&(next, ..)| next == last).map(|&(.., fold)| fold);
            let value = fold.or_else(|| self.on_last_trip(&dim, end)).ok_or(CARRIED)?;
            self.vars.insert(output, value);
            self.kernel.results.extend((axis == 0).then_some((output, value)));
        }
        Ok(())
    }

    fn conditional(&mut self, children: &[Id]) -> Result<(), Refusal> {
        let holds_loop = |arm: Id| {
            self.graph.node(arm).children.iter().any(|&child| matches!(self.graph.node(child).kind, Kind::Loop(_)))
        };
        if let Some(arm) = (1..=2).find(|&arm| holds_loop(children[arm])).filter(|_| !self.is_conditional)
            && self.is_invariant(children[0], 0)
        {
            let condition = self.graph.op_with("xor", children[0], (arm == 2).into());
            self.kernel.conditions.push(condition);
            return self.statement(children[arm]);
        }
        let condition = self.lane(children[0], 0, 0)?;
        let (outer, was_conditional) = (self.vars.clone(), std::mem::replace(&mut self.is_conditional, true));
        let mut arms = Vec::new();
        for &arm in &children[1..] {
            let first = self.written.len();
            self.statement(arm)?;
            let written = self.written.split_off(first);
            written.iter().for_each(|written| _ = self.positions.remove(&written.store.at));
            arms.push((std::mem::replace(&mut self.vars, outer.clone()), written));
        }
        self.is_conditional = was_conditional;
        let [(taken_vars, taken), (other_vars, other)] = &arms[..] else { unreachable!("a branch has two arms") };
        let mut bound: Vec<_> = taken_vars
            .iter()
            .filter(|(var, _)| !outer.contains_key(var))
            .filter_map(|(&var, &a)| Some((var, a, *other_vars.get(&var)?)))
            .collect();
        bound.sort();
        for (var, a, b) in bound {
            let value = self.apply("select", Flags::empty(), self.kernel[a].ty, &[condition, a, b]);
            self.vars.insert(var, value);
        }
        const ONE_SIDED: Refusal =
            "it stores only under a condition, and no store may touch a byte that the input leaves alone";
        if taken.len() != other.len() {
            return Err(ONE_SIDED);
        }
        for first in taken {
            let ty = self.kernel[first.store.value].ty;
            let second = other
                .iter()
                .find(|second| second.store.at == first.store.at && self.kernel[second.store.value].ty == ty)
                .ok_or(ONE_SIDED)?;
            let value = self.apply("select", Flags::empty(), ty, &[condition, first.store.value, second.store.value]);
            self.write(Written {
                dims: self.dims.clone(),
                store: Store { at: first.store.at.clone(), value },
                since: first.since,
                start: None,
            })?;
        }
        Ok(())
    }

    fn apply(&mut self, name: &str, flags: Flags, ty: Type, operands: &[ExprId]) -> ExprId {
        let op = Op::named(name).expect("the vocabulary has every LLVM instruction");
        self.kernel.add(Expr::Apply(Operation { flags, ..Operation::plain(op) }, operands.into()), ty)
    }

    fn is_invariant(&mut self, class: Id, depth: u32) -> bool {
        if class < self.oldest {
            return true;
        } else if let Some(&known) = self.invariance.get(&class) {
            return known;
        }
        let node = self.graph.node(class).clone();
        let floats = depth < MAX_DEPTH && node.place.is_none() && !matches!(node.kind, Kind::Var(_));
        let is_invariant = floats && node.children.iter().all(|&child| self.is_invariant(child, depth + 1));
        self.invariance.insert(class, is_invariant);
        is_invariant
    }

    fn linear(&mut self, mut affine: Affine) -> Option<Linear> {
        let mut linear = Linear::default();
        for &(index, axis) in
            self.indices.iter().filter(|(index, _)| affine.atoms().any(|atom| atom == *index)).collect::<Vec<_>>()
        {
            linear = linear.with_stride(axis, affine.coefficient(index));
            affine = affine.substituted(index, &Affine::default());
        }
        let atoms: Vec<Id> = linear.strides.values().chain([&affine]).flat_map(Affine::atoms).collect();
        atoms.into_iter().all(|atom| self.is_invariant(atom, 0)).then_some(Linear { fixed: affine, ..linear })
    }

    pub(super) fn location(&mut self, pointer: Id, access: Access, is_conditional: bool) -> Result<Location, Refusal> {
        let address = self.graph.address_of(pointer);
        let offset = self.linear(address.offset).filter(|_| self.is_invariant(address.base, 0));
        self.moving_axes |= offset.as_ref().map_or(0, Linear::axes);
        let natural = self.kernel.natural.entry(address.base).or_insert(u32::MAX);
        *natural = access.alignment.bytes().min(*natural);
        if !is_conditional {
            let known = self.kernel.alignments.entry(address.base).or_insert(access.base);
            *known = known.best(access.base);
        }
        Ok(Location {
            base: address.base,
            offset: offset.ok_or("an address depends on data, or does not move in even steps")?,
        })
    }

    fn lane(&mut self, class: Id, lane: u32, depth: u32) -> Result<ExprId, Refusal> {
        if let Some(&known) = self.lanes.get(&(class, lane)) {
            return Ok(known);
        } else if depth > MAX_DEPTH || self.kernel.size() > MAX_TERMS {
            return Err(TOO_LARGE);
        }
        let id = self.new_lane(class, lane, depth + 1)?;
        self.lanes.insert((class, lane), id);
        Ok(id)
    }

    fn new_lane(&mut self, class: Id, lane: u32, depth: u32) -> Result<ExprId, Refusal> {
        const BY_HAND: Refusal = "it works across lanes, or uses the target's intrinsics already";
        let node = self.graph.node(class).clone();
        let (ty, bits) = (node.ty.lane_type(), node.ty.lane_bits());
        if !ty.is_numeric() {
            return Err("it computes with pointers or aggregates");
        }
        if let Some(moved) = self.graph.bits_of(&node).map(|map| map.window(lane * bits, bits))
            && let &[slice] = moved.slices()
            && let Some(source) =
                slice.source.filter(|&source| self.graph.ty(source).lane_bits() == bits && slice.from % bits == 0)
        {
            let value = self.lane(source, slice.from / bits, depth)?;
            return Ok(if self.kernel[value].ty == ty {
                value
            } else {
                self.apply("bitcast", Flags::empty(), ty, &[value])
            });
        }
        if self.is_invariant(class, 0) {
            let scalar = self.graph.window(ty, class, lane * bits);
            return Ok(self.kernel.add(Expr::Invariant(scalar), ty));
        }
        if ty.is_int() && !node.ty.is_vector() && bits >= 8 && node.place.is_none() {
            let affine = self.graph.affine_of(class, bits);
            if let Some(linear) = self.linear(affine) {
                return Ok(self.kernel.add(Expr::Index(linear), ty));
            }
        }
        match node.kind {
            Kind::Var(var) => self.vars.get(&var).copied().ok_or(CARRIED),
            Kind::Load(access) => {
                let is_conditional = node.place.is_some_and(|place| self.conditional_places.contains(&place));
                let at = self.location(node.children[0], access, is_conditional)?;
                let at = Location { base: at.base, offset: at.offset.shifted(i64::from(lane) * lane_bytes(ty)?) };
                let load = self.kernel.add(Expr::Load { at, is_output: false }, ty);
                self.last_read.entry(load).and_modify(|last| *last = class.max(*last)).or_insert(class);
                let dims =
                    self.dims.iter().filter(|dim| self.kernel[load].axes >> dim.axis & 1 == 1).cloned().collect();
                match is_conditional {
                    true => self.speculated.push((load, dims)),
                    false => drop(self.certain.insert((load, dims))),
                }
                Ok(load)
            }
            Kind::Apply(_) if node.place.is_some() => Err("the target divides only through library calls"),
            Kind::Apply(operation) if operation.op.is_lanewise_at(node.ty, &self.graph.types(&node.children)) => {
                let operand =
                    |&child: &Id| self.lane(child, if self.graph.ty(child).is_vector() { lane } else { 0 }, depth);
                let operands: SmallVec<[ExprId; 3]> = node.children.iter().map(operand).collect::<Result<_, _>>()?;
                let operation @ Operation { flags, .. } = for_any_lane(operation);
                if node.name() == "llvm.fmuladd" && (flags.contains(Flags::REASSOC) || self.graph.fp == FpMode::Fast) {
                    let product = self.apply("fmul", flags, ty, &operands[..2]);
                    return Ok(self.apply("fadd", flags, ty, &[operands[2], product]));
                }
                Ok(self.kernel.add(Expr::Apply(operation, operands), ty))
            }
            _ => Err(BY_HAND),
        }
    }

    /// Whether every address of a load lies in a global, so that it may run where the input skips it.
    fn is_in_bounds(&self, load: ExprId, dims: &[Dim]) -> Option<bool> {
        let Expr::Load { at, .. } = &self.kernel[load].expr else { return None };
        let size = self.graph.module.layout.size_of(self.graph.global_at(at.base)?.ty)?;
        let (mut low, mut high) = (at.offset.fixed.as_constant()?, at.offset.fixed.as_constant()?);
        for dim in dims {
            let reach = at.offset.constant_stride(dim.axis)?.checked_mul(i64::from(dim.constant()?) - 1)?;
            (low, high) = (low + reach.min(0), high + reach.max(0));
        }
        Some(low >= 0 && (high + self.kernel.bytes(load)) as u64 <= size)
    }

    fn mixed_bases(&self) -> FxHashSet<Id> {
        // For each base, the strides of its stores if they all have the same.
        let mut stores: FxHashMap<Id, Option<Linear>> = FxHashMap::default();
        for Store { at, .. } in self.written.iter().map(|written| &written.store) {
            let strides = at.offset.without_constant();
            stores.entry(at.base).or_insert(Some(strides.clone())).take_if(|common| *common != strides);
        }
        let loads = self.kernel.loads(self.last_read.keys().copied()).map(|(at, _)| at);
        let differs =
            |at: &&Location| stores.get(&at.base).is_some_and(|common| *common != Some(at.offset.without_constant()));
        loads.filter(differs).map(|at| at.base).collect()
    }

    fn finish(mut self) -> Result<Kernel, Refusal> {
        let is_safe = |speculated @ (load, dims): &(ExprId, Vec<Dim>)| {
            let is_stored =
                matches!(&self.kernel[*load].expr, Expr::Load { at, .. } if self.positions.contains_key(at));
            is_stored || self.certain.contains(speculated) || self.is_in_bounds(*load, dims) == Some(true)
        };
        if !self.speculated.iter().all(is_safe) {
            return Err("it loads only under a condition, from memory that may not exist otherwise");
        }
        self.kernel.mixed = self.mixed_bases();
        let mut changing = FxHashMap::default();
        for Written { mut dims, mut store, since, start } in std::mem::take(&mut self.written) {
            let ty = self.kernel[store.value].ty;
            let running = self.kernel.add(Expr::Load { at: store.at.clone(), is_output: false }, ty);
            let repeated: Vec<Dim> = dims.extract_if(.., |dim| store.at.offset.axes() >> dim.axis & 1 == 0).collect();
            if self.last_read.get(&running).is_some_and(|&read| read > since)
                || start.is_some_and(|(_, depth)| depth != dims.len())
            {
                return Err(DEPENDENT);
            }
            changing.extend((start.is_some() || !repeated.is_empty()).then_some((running, self.kernel.sweeps.len())));
            self.kernel.overwrites |= !repeated.is_empty();
            let init = start.map_or(running, |(value, _)| value);
            if !repeated.is_empty() {
                let accumulator = self.kernel.add(Expr::Accumulator(MEMORY_LEVEL), ty);
                let step =
                    Some(self.kernel.replace(store.value, running, accumulator)).filter(|&step| step != store.value);
                let fold = Fold {
                    dims: repeated,
                    level: MEMORY_LEVEL,
                    init,
                    step: step.ok_or("every trip stores to the same place")?,
                };
                store.value = self.kernel.add(Expr::Fold(fold), ty);
            } else if start.is_some() {
                store.value = self.kernel.replace(store.value, running, init);
            }
            if self.kernel[store.value].axes & !axes_of(&dims) != 0 || self.kernel[store.value].accumulators != 0 {
                return Err(CARRIED);
            }
            self.kernel.sweeps.push(Sweep { dims, stores: vec![store] });
        }
        // Where memory holds a running value, only its own fold knows what a load of it gives.
        let reads_another = |(index, sweep): (usize, &Sweep)| {
            self.kernel.listing(sweep.values()).iter().any(|id| changing.get(id).is_some_and(|&owner| owner != index))
        };
        if !changing.is_empty() && self.kernel.sweeps.iter().enumerate().any(reads_another) {
            return Err(DEPENDENT);
        }
        Ok(self.kernel)
    }
}

fn lane_bytes(ty: Type) -> Result<i64, Refusal> {
    if matches!(ty.lane_bits(), 8 | 16 | 32 | 64) {
        Ok((ty.lane_bits() / 8).into())
    } else {
        Err("its lanes are not 8, 16, 32 or 64 bits wide")
    }
}
