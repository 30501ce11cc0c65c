//! The loops and guards of a plan.

use super::body_length::body_length;
use super::fold::Strategy;
use super::kernel::{Axis, Dim, ExprId, Kernel, Location, ParallelLoop};
use super::tile::{Digit, Tile};
use super::{GUARD_FAILURES, Refusal};
use crate::graph::{
    Affine, Carrier, Graph, GraphBuilder, Id, Kind, LoopParts, Node, Place, RegionId, VarInfo, VarSource,
};
use crate::ir::Type;
use crate::ops::{Generic, ICmp};
use rustc_hash::FxHashMap;
use std::cell::Cell;
use std::collections::BTreeMap;

/// A run-time loop that promises this many trips can be pipelined to the depth of a short body, and one that
/// promises the second number still gets a hardware loop.
const DEEP_TRIPS: u32 = 16;
const FEWEST_TRIPS: u32 = 2;
/// A body of more expressions than this is long enough for a shallow pipeline.
const SHORT_BODY: usize = 12;

/// The statements of one loop body or arm, while they are being built.
pub struct Frame {
    pub region: RegionId,
    pub place: Place,
    pub statements: Vec<Id>,
    /// The index, if this is a loop body. Loads may leave a loop body, but not an arm.
    pub index: Option<Id>,
}

/// What a fast path takes for granted.
#[derive(Default)]
pub struct Assumptions {
    pub first_frame: usize,
    /// Each key is a base pointer or a product of integers. That times the value is a multiple of the word size. So
    /// `[n] -> 2` says that a row of `n` halfwords is a whole number of words.
    pub aligned: BTreeMap<Vec<Id>, i64>,
    pub conditions: Vec<Id>,
    /// Whether the path may take it that no output sits on an input.
    pub is_apart: bool,
}

/// The test of some assumptions.
#[derive(Clone, Copy)]
pub struct Guard {
    pub holds: Id,
    /// How often it fails in an ordinary call.
    pub failures: f64,
}

/// The weight of a branch on a guard that fails this often.
pub fn percent_passing(failures: f64) -> u8 {
    if failures <= GUARD_FAILURES { 99 } else { (100.0 * (1.0 - failures)).max(1.0) as u8 }
}

impl Assumptions {
    /// Ordinary buffers and sizes are aligned. But where a loop steps by part of a word, only some of its trips are.
    fn failures(&self, graph: &Graph, word: u32) -> f64 {
        let mut passes = 1.0;
        for (factors, &factor) in &self.aligned {
            if let [atom] = factors[..]
                && let Kind::Var(var) = graph.node(atom).kind
                && graph.var(var).source == VarSource::Index
            {
                let first_trip = 1.0 / (graph.range(atom).max as f64 + 1.0);
                passes *= first_trip.max(factor as f64 / f64::from(word));
            }
        }
        GUARD_FAILURES.max(1.0 - passes)
    }
}

pub struct PlanBuilder<'b, 'a> {
    pub graph: &'b mut GraphBuilder<'a>,
    pub kernel: &'b Kernel,
    pub strategy: Strategy,
    pub frames: Vec<Frame>,
    /// Where the current tile starts on each axis.
    pub position: FxHashMap<Axis, Affine>,
    /// The axis along which only some lanes of the tile exist, and how many.
    pub partial: Option<(Axis, Id)>,
    pub assumptions: Option<Assumptions>,
    /// The expressions of the parallel loop or result that is being built.
    pub listing: Vec<ExprId>,
    /// By axis, how many of the tile's first points an earlier tile has covered.
    pub repeated: FxHashMap<Axis, u32>,
    /// For a value of a short tile, the whole vector that it is the start of.
    pub padded: FxHashMap<Id, Id>,
    /// The parallel loop that is being built, if it is one.
    pub parallel: Option<&'b ParallelLoop>,
    /// Whether this is the path for buffers that are known not to be aligned.
    pub is_unaligned: bool,
    /// The bytes of the aligned words that its guards ask for.
    pub word: u32,
    /// Why building failed, if it has.
    pub refusal: Refusal,
}

/// Computes one tile. It takes and returns the values that are carried round the loops.
pub type Body<'f, 'b, 'a> = &'f dyn Fn(&mut PlanBuilder<'b, 'a>, &Tile, Vec<Id>) -> Option<Vec<Id>>;

/// How a walk covers its dimensions.
#[derive(Clone, Copy)]
pub struct Tiling<'t> {
    /// The size of the tile on each axis that has one. The first is the axis along which a row runs.
    pub sizes: &'t [(Axis, u32)],
    /// Whether every run-time extent must be a whole number of tiles.
    pub is_exact: bool,
    /// How many tiles such an extent must then hold at least, so that its loop can be pipelined.
    pub least_trips: u32,
    /// Whether the last tile of a constant extent is a whole one that overlaps the one before, and not a smaller one.
    pub overlaps: bool,
    /// The axis whose tiles run from the last to the first.
    pub descending: Option<Axis>,
    /// A loop with at most this many trips is written out.
    pub unroll: u32,
    /// How many points of a row come before its first aligned tile.
    pub head: u32,
    /// How to finish a row whose length or alignment is known only at run time.
    pub rest: Rest,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Rest {
    Scalar,
    /// Partial tiles of this size, at any address.
    Partial(u32),
    /// Both, for extraction to choose from. Nothing may be carried.
    Either(u32),
}

impl Tiling<'static> {
    pub const SCALAR: Tiling<'static> = Tiling {
        sizes: &[],
        is_exact: false,
        least_trips: 1,
        overlaps: false,
        descending: None,
        unroll: 1,
        head: 0,
        rest: Rest::Scalar,
    };
}

impl<'b, 'a> PlanBuilder<'b, 'a> {
    pub fn new(graph: &'b mut GraphBuilder<'a>, kernel: &'b Kernel, listing: Vec<ExprId>) -> Self {
        let (frames, position) = Default::default();
        PlanBuilder {
            word: graph.model.word_bytes().unwrap_or(1),
            graph,
            kernel,
            strategy: Strategy::Across,
            frames,
            position,
            partial: None,
            assumptions: None,
            listing,
            repeated: FxHashMap::default(),
            padded: FxHashMap::default(),
            parallel: None,
            is_unaligned: false,
            refusal: Refusal::NoPlanFits,
        }
    }

    pub fn frame(&mut self) -> &mut Frame {
        self.frames.last_mut().expect("a plan is built inside a frame")
    }

    /// Builds in a frame of its own, and returns that frame's statements.
    pub fn within<T>(
        &mut self,
        region: RegionId,
        index: Option<Id>,
        build: impl FnOnce(&mut Self) -> Option<T>,
    ) -> Option<(Vec<Id>, T)> {
        let place = self.graph.new_place(region);
        let mark = self.graph.add(Node::statement(Kind::Mark, place, &[]));
        self.frames.push(Frame { region, place, statements: vec![mark], index });
        let result = build(self);
        Some((self.frames.pop()?.statements, result?))
    }

    pub fn subregion(&mut self, times: f64) -> RegionId {
        let region = self.frame().region;
        self.graph.new_region(region, times)
    }

    /// Builds code that takes alignment for granted, and returns the test that it needs as well.
    pub fn assuming<T>(&mut self, build: impl FnOnce(&mut Self) -> Option<T>) -> Option<(Guard, T)> {
        let outer = self.assumptions.replace(Assumptions {
            first_frame: self.frames.len(),
            is_apart: true,
            ..Assumptions::default()
        });
        let result = build(self);
        let assumptions = std::mem::replace(&mut self.assumptions, outer)?;
        let guard = Guard { holds: self.test_of(&assumptions), failures: assumptions.failures(self.graph, self.word) };
        Some((guard, result?))
    }

    /// Whether this path is for buffers that lack the alignment of whole words.
    pub fn is_fallback(&self) -> bool {
        self.is_unaligned || self.graph.model.word_bytes().is_some_and(|word| self.word < word)
    }

    /// Builds code for buffers that have only the model's lesser alignment, if it has one.
    pub fn in_lesser_words<T>(&mut self, build: impl FnOnce(&mut Self) -> T) -> T {
        let lesser = self.graph.model.lesser_word_bytes().unwrap_or(self.word);
        let word = std::mem::replace(&mut self.word, lesser);
        let result = build(self);
        self.word = word;
        result
    }

    pub fn at<T>(&mut self, axis: Axis, position: Affine, build: impl FnOnce(&mut Self) -> T) -> T {
        let outer = self.position.insert(axis, position);
        let result = build(self);
        self.position.insert(axis, outer.unwrap_or_default());
        result
    }

    pub fn position_of(&self, axis: Axis) -> Affine {
        self.position.get(&axis).cloned().unwrap_or_default()
    }

    fn carriers(&mut self, region: RegionId, values: &[Id]) -> Vec<Carrier> {
        values
            .iter()
            .map(|&value| {
                self.graph.carrier(VarInfo { name: Some("acc".into()), ..VarInfo::fresh(self.graph.ty(value), region) })
            })
            .collect()
    }

    /// A loop of `trips` trips, at least `min_trips`, whose body gets the trip number and the carried values.
    pub fn repeat(
        &mut self,
        trips: Id,
        expected: f64,
        min_trips: u32,
        state: Vec<Id>,
        body: impl FnOnce(&mut Self, Id, Vec<Id>) -> Option<Vec<Id>>,
    ) -> Option<Vec<Id>> {
        let region = self.frame().region;
        let mut info = self.graph.open_loop(region, trips, expected.max(1.0));
        let (carried, outputs) = (self.carriers(info.body_region, &state), self.carriers(region, &state));
        let (statements, next) = self.within(info.body_region, Some(info.index), |this| {
            body(this, info.index, carried.iter().map(|carrier| carrier.value).collect())
        })?;
        let [inits, nexts] = [state, next].map(|values| {
            carried
                .iter()
                .zip(values)
                .flat_map(|(carrier, value)| self.graph.split_for(carrier, value))
                .collect::<Vec<_>>()
        });
        [info.carried, info.outputs] =
            [&carried, &outputs].map(|carriers| carriers.iter().flat_map(|carrier| carrier.pieces.clone()).collect());
        info.min_trips = min_trips.into();
        let body = self.graph.seq(info.body_region, &statements);
        let statement =
            self.graph.close_loop(info, LoopParts { trips, body, inits: &inits, nexts: &nexts, lasts: &nexts });
        self.frame().statements.push(statement);
        Some(outputs.iter().map(|output| output.value).collect())
    }

    /// Builds one arm of a branch that runs `share` of the time.
    pub fn arm(&mut self, share: f64, build: impl FnOnce(&mut Self) -> Option<Vec<Id>>) -> Option<Arm> {
        let region = self.subregion(share);
        let (statements, values) = self.within(region, None, build)?;
        Some(Arm { region, statements, values })
    }

    /// Adds the branch, and returns its arms' values as they are after it.
    pub fn either(&mut self, condition: Id, percent: u8, mut arms: [Arm; 2]) -> Vec<Id> {
        let region = self.frame().region;
        let merged = self.carriers(region, &arms[0].values);
        for Arm { region, statements, values } in &mut arms {
            statements.extend(
                merged.iter().zip(&*values).flat_map(|(carrier, &value)| self.graph.bind(*region, carrier, value)),
            );
        }
        let branch = self.graph.branch(
            region,
            condition,
            Some(percent),
            arms.each_ref().map(|arm| (arm.region, &arm.statements[..])),
        );
        self.frame().statements.push(branch);
        merged.iter().map(|carrier| carrier.value).collect()
    }

    /// Runs `body` on tiles that cover the dimensions.
    pub fn walk(&mut self, dims: &[Dim], tiling: Tiling, state: Vec<Id>, body: Body<'_, 'b, 'a>) -> Option<Vec<Id>> {
        self.walk_from(dims, tiling, &Tile::default(), state, body)
    }

    /// Like [`PlanBuilder::walk`], inside a tile of the dimensions further out.
    pub fn walk_from(
        &mut self,
        dims: &[Dim],
        tiling: Tiling,
        tile: &Tile,
        mut state: Vec<Id>,
        body: Body<'_, 'b, 'a>,
    ) -> Option<Vec<Id>> {
        let Some((dim, inner)) = dims.split_first() else { return body(self, tile, state) };
        let size = tiling.sizes.iter().find(|&&(axis, _)| axis == dim.axis).map_or(1, |&(_, size)| size);
        let step = |this: &mut Self, position: Affine, size: u32, state: Vec<Id>| {
            let tile = tile.with(Digit { axis: dim.axis, size, step: 1 });
            let is_descending = tiling.descending == Some(dim.axis);
            let position = if is_descending { dim.extent.minus(&position).shifted(-i64::from(size)) } else { position };
            this.at(dim.axis, position, |this| this.walk_from(inner, tiling, &tile, state, body))
        };
        let is_row = size > 1 && !tiling.is_exact && tiling.sizes[0].0 == dim.axis;
        let Some(extent) =
            dim.constant().filter(|_| !is_row || self.assumptions.is_some() || tiling.rest == Rest::Scalar)
        else {
            let extent = self.graph.evaluate(Type::I32, &dim.extent);
            if is_row
                && self.is_unaligned
                && let Rest::Partial(size) | Rest::Either(size) = tiling.rest
            {
                return self.partial_tiles(dim, &Affine::default(), extent, size, state, &step);
            } else if is_row {
                return self.row(dim, extent, size, tiling, state, &step);
            } else if size > 1 {
                let spare = self.graph.op_with(Generic::URem, extent, size.into());
                let is_whole = self.graph.op_with(ICmp::Eq, spare, 0);
                self.assumptions.as_mut()?.conditions.push(is_whole);
            }
            let expected = f64::from(self.expected_extent(dim));
            let trips = self.graph.op_with(Generic::UDiv, extent, size.into());
            let least_trips = if size > 1 { tiling.least_trips } else { 1 };
            if least_trips > 1 {
                let is_long = self.graph.op_with(ICmp::Uge, trips, least_trips.into());
                self.assumptions.as_mut()?.conditions.push(is_long);
            }
            return self.repeat(trips, expected / f64::from(size), least_trips, state, |this, index, state| {
                step(this, Affine::atom(index).scaled(size.into()), size, state)
            });
        };
        let head = if is_row { tiling.head.min(extent) } else { 0 };
        let (trips, tail) = ((extent - head) / size, (extent - head) % size);
        if tiling.overlaps && trips == 0 {
            return None;
        }
        if head > 0 {
            state = step(self, Affine::default(), head, state)?;
        }
        let has_only_whole_dims = inner
            .iter()
            .all(|dim| tiling.sizes.iter().any(|&(axis, size)| axis == dim.axis && dim.constant() == Some(size)));
        if trips <= 1 || (trips <= tiling.unroll && (has_only_whole_dims || tiling.sizes.is_empty())) {
            for trip in 0..trips {
                state = step(self, Affine::constant((head + trip * size).into()), size, state)?;
            }
        } else {
            let trips = self.graph.int(Type::I32, trips.into());
            state = self.repeat(trips, 0.0, 1, state, |this, index, state| {
                step(this, Affine::atom(index).scaled(size.into()).shifted(head.into()), size, state)
            })?;
        }
        if tail == 0 {
            return Some(state);
        }
        let last = if tiling.overlaps { size } else { tail };
        self.repeated.insert(dim.axis, last - tail);
        let state = step(self, Affine::constant((extent - last).into()), last, state);
        self.repeated.remove(&dim.axis);
        state
    }

    /// For each lane of a tile, whether no earlier tile has covered its point.
    pub fn new_lanes(&self, tile: &Tile) -> Vec<bool> {
        let mut are_new = vec![true; tile.lanes().max(1) as usize];
        for (&axis, &repeated) in self.repeated.iter().filter(|&(&axis, _)| tile.axes() >> axis & 1 == 1) {
            let points = tile.spread(0, |&sum, digit, distance| if digit.axis == axis { sum + distance } else { sum });
            are_new.iter_mut().zip(points).for_each(|(is_new, point)| *is_new &= point >= repeated);
        }
        are_new
    }

    /// How many points of a row, fewer than `size`, come before the first tile that is aligned if its buffer is.
    pub fn points_before_boundary(&self, at: &Location, dim: &Dim, size: u32, is_descending: bool) -> u32 {
        let Some(stride) = at.offset.constant_stride(dim.axis).filter(|_| !self.is_unaligned) else { return 0 };
        let skew = self.kernel.alignments.get(&at.base).map_or(0, |base| i64::from(base.residue));
        let is_boundary = |&points: &u32| {
            let position = if is_descending { dim.extent.constant - i64::from(points) } else { points.into() };
            skew.wrapping_add(at.offset.fixed.constant).wrapping_add(position.wrapping_mul(stride))
                % i64::from(self.word)
                == 0
        };
        (0..size).find(is_boundary).unwrap_or(0)
    }

    pub fn expected_extent(&self, dim: &Dim) -> u32 {
        let expected = self.graph.expected().sum(&dim.extent).filter(|&extent| extent > 0);
        expected.and_then(|extent| u32::try_from(extent).ok()).unwrap_or(self.graph.expected().unknown_trips() as u32)
    }

    /// A row whose length or alignment is known only at run time. It comes in up to three versions:
    ///
    /// ```text
    /// if aligned, apart and at least 16 tiles { a loop that can be pipelined deeply }
    /// else if aligned and at least 2 tiles    { the same loop, with no such promise }
    /// if points are left                      { the rest of the row, with nothing assumed }
    /// ```
    ///
    /// Where the model has a lesser alignment, the second version asks only for that.
    fn row(
        &mut self,
        dim: &Dim,
        extent: Id,
        size: u32,
        Tiling { head, rest, .. }: Tiling,
        state: Vec<Id>,
        step: &RowStep<'_, 'b, 'a>,
    ) -> Option<Vec<Id>> {
        let expected = self.expected_extent(dim);
        let zero = self.graph.int(Type::I32, 0);
        let after_head = self.graph.plus(extent, -i64::from(head));
        let trips = self.graph.op_with(Generic::UDiv, after_head, size.into());
        let tiles = |this: &mut Self, min_trips: u32, expected: u32, mut state: Vec<Id>| {
            if head > 0 {
                state = step(this, Affine::default(), head, state)?;
            }
            this.repeat(trips, expected.into(), min_trips, state, |this, index, state| {
                step(this, Affine::atom(index).scaled(size.into()).shifted(head.into()), size, state)
            })
        };
        let has_deep_version = dim.constant().is_none()
            && body_length(self.graph, self.kernel, &self.listing) <= SHORT_BODY
            && expected / size >= DEEP_TRIPS;
        let covered = self.graph.times(trips, size.into());
        let covered = self.graph.plus(covered, head.into());
        // Each version has one test, so the usual case takes one branch.
        let version = |this: &mut Self, share: f64, least: u32, expected: u32, is_apart: bool| {
            let (aligned, arm) = this.assuming(|this| {
                this.assumptions.as_mut()?.is_apart = is_apart;
                this.arm(share, |this| Some([tiles(this, least, expected, state.clone())?, vec![covered]].concat()))
            })?;
            let is_long = match head {
                0 => this.graph.op_with(ICmp::Uge, trips, least.into()),
                _ => this.graph.op_with(ICmp::Uge, extent, (head + least * size).into()),
            };
            Some((Guard { holds: this.graph.op(Generic::And, &[aligned.holds, is_long]), ..aligned }, arm))
        };
        // Only the deep version tests that the buffers are apart. An update in place fails that, and takes the shallow
        // one.
        let failures = Cell::new(GUARD_FAILURES);
        let least = if expected < head + FEWEST_TRIPS * size { 1 } else { FEWEST_TRIPS };
        let shallow = |this: &mut Self| {
            let expected = if has_deep_version { DEEP_TRIPS / 2 } else { expected / size };
            let (guard, fast) = this.in_lesser_words(|this| version(this, 1.0, least, expected, !has_deep_version))?;
            failures.set(guard.failures);
            let skipped = this.arm(guard.failures, |_| Some([&state[..], &[zero]].concat()))?;
            Some(this.either(guard.holds, percent_passing(guard.failures), [fast, skipped]))
        };
        let has_wider_words = self.graph.model.lesser_word_bytes().is_some_and(|lesser| lesser < self.word);
        let mut state = if has_deep_version || has_wider_words {
            let (guard, first) =
                version(self, 1.0, if has_deep_version { DEEP_TRIPS } else { least }, expected / size, true)?;
            let otherwise = self.arm(if has_wider_words { guard.failures } else { GUARD_FAILURES }, shallow)?;
            self.either(guard.holds, percent_passing(guard.failures), [first, otherwise])
        } else {
            shallow(self)?
        };
        let done = state.pop()?;
        let finished = self.arm(1.0, |_| Some(state.clone()))?;
        let unfinished = self.arm(failures.get(), |this| this.rest_of_row(dim, done, extent, rest, state, step))?;
        let is_unfinished = self.graph.op(ICmp::Ne, &[done, extent]);
        Some(self.either(is_unfinished, 100 - percent_passing(failures.get()), [unfinished, finished]))
    }

    /// The points of a row from `done` on, of which there is at least one, with nothing assumed.
    fn rest_of_row(
        &mut self,
        dim: &Dim,
        done: Id,
        extent: Id,
        rest: Rest,
        state: Vec<Id>,
        step: &RowStep<'_, 'b, 'a>,
    ) -> Option<Vec<Id>> {
        let (outer, left) = (self.assumptions.take(), self.graph.op(Generic::Sub, &[extent, done]));
        let start = self.graph.polynomials().affine_of(done, 32);
        let result = match rest {
            Rest::Scalar => self.repeat(left, self.expected_extent(dim).into(), 1, state, |this, index, state| {
                step(this, start.plus(&Affine::atom(index)), 1, state)
            }),
            Rest::Partial(size) => self.partial_tiles(dim, &start, left, size, state, step),
            Rest::Either(size) => {
                let region = self.frame().region;
                let [scalar, partial] = [Rest::Scalar, Rest::Partial(size)].map(|rest| {
                    let (statements, _) =
                        self.within(region, None, |this| this.rest_of_row(dim, done, extent, rest, Vec::new(), step))?;
                    Some(self.graph.seq(region, &statements))
                });
                if let (Some(scalar), Some(partial)) = (scalar, partial) {
                    self.graph.refine_side_path(scalar, partial);
                }
                self.frame().statements.extend(scalar);
                scalar.map(|_| state)
            }
        };
        self.assumptions = outer;
        result
    }

    /// Tiles of at most `size` points. The first is cut short so that the stores of the others are aligned.
    fn partial_tiles(
        &mut self,
        dim: &Dim,
        start: &Affine,
        left: Id,
        size: u32,
        state: Vec<Id>,
        step: &RowStep<'_, 'b, 'a>,
    ) -> Option<Vec<Id>> {
        let (axis, expected) = (dim.axis, self.expected_extent(dim));
        let skew = self.at(axis, start.clone(), |this| this.skew_of_stores(axis, size));
        let span = self.graph.op(Generic::Add, &[left, skew]);
        let rounded_up = self.graph.plus(span, i64::from(size) - 1);
        let trips = self.graph.op_with(Generic::UDiv, rounded_up, size.into());
        self.repeat(trips, f64::from(expected) / f64::from(size), 1, state, |this, index, state| {
            let graph = &mut *this.graph;
            let nominal = graph.times(index, size.into());
            let (first, next) = (graph.op(Generic::UMax, &[nominal, skew]), graph.plus(nominal, size.into()));
            let end = graph.op(Generic::UMin, &[next, span]);
            let (count, offset) = (graph.op(Generic::Sub, &[end, first]), graph.op(Generic::Sub, &[first, skew]));
            let outer = this.partial.replace((axis, count));
            let state = if outer.is_none() { step(this, start.plus(&Affine::atom(offset)), size, state) } else { None };
            this.partial = outer;
            state
        })
    }
}

/// Computes the points from a position on: so many of them, with the carried values.
pub type RowStep<'f, 'b, 'a> = dyn Fn(&mut PlanBuilder<'b, 'a>, Affine, u32, Vec<Id>) -> Option<Vec<Id>> + 'f;

pub struct Arm {
    pub region: RegionId,
    pub statements: Vec<Id>,
    pub values: Vec<Id>,
}
