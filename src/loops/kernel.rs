//! A nest as scalar expressions over an iteration space.
//!
//! As a rule every load reads memory as it was before the nest, and no two stores meet. So the points of a parallel
//! loop may be computed in any order; only a fold is sequential. Lifting brings each load to that [`State`] or refuses
//! the nest, and `dependence` shows that the plans' own stores leave it so.
//!
//! Where that fails, `distribute` may still find an order for the parts, and an [`Order`] within each, that keeps what
//! each load reads.

use crate::graph::{Affine, Alignment, Id, Operation, Var};
use crate::ir::Type;
use crate::ops::Generic;
use rustc_hash::{FxHashMap, FxHashSet};
use smallvec::SmallVec;
use std::collections::BTreeMap;

/// Names one dimension. A loop's axis is its depth in the nest, so that sibling loops compare equal.
pub type Axis = u8;
/// The first axis that re-rolling gives a parallel loop, and a fold.
pub const FIRST_ROLLED_AXIS: Axis = 32;
pub const FIRST_CHAIN_AXIS: Axis = 56;

#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Dim {
    pub axis: Axis,
    /// From 1 to 2^31 - 1. It holds at 32 bits, and at the width of every [`Linear`] that moves along the axis.
    pub extent: Affine,
}

/// `fixed + sum of stride x position`, where no part changes during the nest. It wraps at the width of the index or
/// address that it stands for, and says nothing at a wider one.
#[derive(Clone, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Linear {
    pub fixed: Affine,
    /// Without zero strides.
    pub strides: BTreeMap<Axis, Affine>,
}

#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Location {
    pub base: Id,
    /// In bytes.
    pub offset: Linear,
}

/// The state of memory that a load reads. Two loads are one value only if both their locations and their states agree.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum State {
    /// Before the nest, provided that no store meets the load.
    Entry,
    /// Before the nest too. The nest stores to exactly these bytes, but to each only after it has loaded it.
    BeforeStore,
    /// After the parallel loops: what one of them has stored, in place of computing it again.
    Exit,
    /// While lifting: at the start of the current trip of the loop with this axis.
    Trip(Axis),
    /// While lifting: at some time during the nest. That is `Entry` for bytes that the nest never stores to.
    Unknown,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct ExprId(u32);

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum Expr {
    /// A scalar from outside the nest.
    Invariant(Id),
    Index(Linear),
    Load {
        at: Location,
        state: State,
    },
    Apply(Operation, SmallVec<[ExprId; 3]>),
    /// The running value of the fold at this level.
    Accumulator(u8),
    Fold(Fold),
    /// The running value of a fold over one dimension, before the current point on it.
    Scan(Fold),
    Gather(Gather),
}

/// A load from `at + scale x index`, where the index comes from data.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Gather {
    pub at: Location,
    pub index: ExprId,
    pub scale: u32,
    /// The least and the greatest index.
    pub indices: (i64, i64),
    pub alignment: u32,
}

/// `acc = init; for each point of dims, in order: acc = step`.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Fold {
    pub dims: Vec<Dim>,
    pub level: u8,
    pub init: ExprId,
    pub step: ExprId,
}

#[derive(Clone, Debug)]
pub struct Term {
    pub expr: Expr,
    pub ty: Type,
    /// A bit for each axis that the value varies along, and for each level whose accumulator it reads.
    pub axes: u64,
    pub accumulators: u64,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Store {
    pub at: Location,
    pub value: ExprId,
}

/// Stores that are made at each point of one space.
#[derive(Clone, Debug)]
pub struct ParallelLoop {
    /// Outermost first.
    pub dims: Vec<Dim>,
    pub stores: Vec<Store>,
    /// The one dimension along which the points depend on one another, if there is one.
    pub order: Option<Order>,
    /// Whether its points are still numbered as the input runs them.
    pub is_as_written: bool,
    /// A bit for each axis whose points are numbered from the other end.
    pub turned_axes: u64,
}

/// The tiles of a dimension must run in order, each with all its loads before its stores.
#[derive(Clone, Copy, Debug)]
pub struct Order {
    pub axis: Axis,
    /// The most points on that axis that one tile may have.
    pub max_points: u32,
    /// Whether the last tile comes first.
    pub is_descending: bool,
}

/// A run-time test that some accesses do not meet.
#[derive(Clone, Debug)]
pub struct Test {
    pub holds: Id,
    /// It passes if one of these is not negative. There are none if it depends on where the buffers lie.
    pub margins: Vec<Affine>,
}

#[derive(Clone, Debug, Default)]
pub struct Kernel {
    /// Tells the nests of a function apart.
    pub number: u32,
    pub loops: Vec<ParallelLoop>,
    pub results: Vec<(Var, ExprId)>,
    /// How many parallel loops come before a result, if not all of them do.
    pub loops_before: FxHashMap<Var, usize>,
    /// The loads that the input makes on another trip than the kernel does.
    pub moved: FxHashSet<Location>,
    /// How many loops of the input it stands for.
    pub input_loops: usize,
    /// What must hold for the nest to run all the points of the kernel. Each may be poison unless those before it hold.
    pub conditions: Vec<Id>,
    /// What must also hold for the points to be independent.
    pub tests: Vec<Test>,
    /// What must also hold for no output to sit on an input, if that takes a test at all.
    pub apart: Option<Vec<Id>>,
    /// Whether the nest stores to some place more than once. An input that sat there would see the earlier values.
    pub overwrites: bool,
    /// What is known of each base pointer, and the least alignment that any access through it states.
    pub alignments: FxHashMap<Id, Alignment>,
    pub natural: FxHashMap<Id, u32>,
    terms: Vec<Term>,
    known: FxHashMap<(Expr, Type), ExprId>,
}

impl Dim {
    pub fn constant(&self) -> Option<u32> {
        self.extent.as_constant().and_then(|extent| u32::try_from(extent).ok())
    }
}

impl Linear {
    pub fn stride(&self, axis: Axis) -> Affine {
        self.strides.get(&axis).cloned().unwrap_or_default()
    }

    pub fn constant_stride(&self, axis: Axis) -> Option<i64> {
        self.strides.get(&axis).map_or(Some(0), Affine::as_constant)
    }

    pub fn moves_along(&self, axis: Axis) -> bool {
        self.strides.contains_key(&axis)
    }

    pub fn with_stride(mut self, axis: Axis, stride: Affine) -> Linear {
        self.strides.insert(axis, stride);
        self.strides.retain(|_, stride| stride.as_constant() != Some(0));
        self
    }

    pub fn without_axis(&self, axis: Axis) -> Linear {
        self.clone().with_stride(axis, Affine::default())
    }

    pub fn shifted(&self, amount: i64) -> Linear {
        Linear { fixed: self.fixed.shifted(amount), strides: self.strides.clone() }
    }

    pub fn without_constant(&self) -> Linear {
        self.shifted(self.fixed.constant.wrapping_neg())
    }

    /// The same values, with the points of a dimension numbered from its other end.
    pub fn turned_round(&self, dim: &Dim) -> Linear {
        let stride = self.stride(dim.axis);
        let fixed = self.fixed.plus(&stride.times(&dim.extent.shifted(-1)));
        Linear { fixed, ..self.clone() }.with_stride(dim.axis, stride.scaled(-1))
    }

    pub fn axes(&self) -> u64 {
        self.strides.keys().fold(0, |axes, axis| axes | 1 << axis)
    }
}

pub fn axes_of(dims: &[Dim]) -> u64 {
    dims.iter().fold(0, |axes, dim| axes | 1 << dim.axis)
}

impl Expr {
    pub fn linear(&self) -> Option<&Linear> {
        match self {
            Expr::Index(linear)
            | Expr::Load { at: Location { offset: linear, .. }, .. }
            | Expr::Gather(Gather { at: Location { offset: linear, .. }, .. }) => Some(linear),
            _ => None,
        }
    }

    pub fn linear_mut(&mut self) -> Option<&mut Linear> {
        match self {
            Expr::Index(linear)
            | Expr::Load { at: Location { offset: linear, .. }, .. }
            | Expr::Gather(Gather { at: Location { offset: linear, .. }, .. }) => Some(linear),
            _ => None,
        }
    }

    pub fn operands(&self) -> SmallVec<[ExprId; 3]> {
        match self {
            Expr::Apply(_, operands) => operands.clone(),
            Expr::Fold(fold) | Expr::Scan(fold) => smallvec::smallvec![fold.init, fold.step],
            Expr::Gather(gather) => smallvec::smallvec![gather.index],
            _ => SmallVec::new(),
        }
    }

    pub fn map_operands(mut self, mut map: impl FnMut(ExprId) -> ExprId) -> Expr {
        match &mut self {
            Expr::Apply(_, operands) => operands.iter_mut().for_each(|operand| *operand = map(*operand)),
            Expr::Fold(fold) | Expr::Scan(fold) => (fold.init, fold.step) = (map(fold.init), map(fold.step)),
            Expr::Gather(gather) => gather.index = map(gather.index),
            _ => {}
        }
        self
    }
}

impl ExprId {
    /// Stands for the expression at this position of a listing.
    pub fn at(position: usize) -> ExprId {
        ExprId(position as u32)
    }
}

impl Kernel {
    pub fn add(&mut self, expr: Expr, ty: Type) -> ExprId {
        if let Some(&id) = self.known.get(&(expr.clone(), ty)) {
            return id;
        }
        let operands = expr.operands();
        let mut axes =
            operands.iter().fold(expr.linear().map_or(0, Linear::axes), |axes, &operand| axes | self[operand].axes);
        let mut accumulators = operands.iter().fold(0, |levels, &operand| levels | self[operand].accumulators);
        match &expr {
            Expr::Accumulator(level) => accumulators = 1 << level,
            Expr::Fold(fold) | Expr::Scan(fold) => {
                axes = self[fold.init].axes | self[fold.step].axes & !axes_of(&fold.dims);
                if matches!(expr, Expr::Scan(_)) {
                    axes |= axes_of(&fold.dims);
                }
                accumulators = self[fold.init].accumulators | self[fold.step].accumulators & !(1 << fold.level);
            }
            _ => {}
        }
        let id = ExprId::at(self.terms.len());
        self.known.insert((expr.clone(), ty), id);
        self.terms.push(Term { expr, ty, axes, accumulators });
        id
    }

    pub fn size(&self) -> usize {
        self.terms.len()
    }

    /// The expressions under some roots, each once and after its operands.
    pub fn listing(&self, roots: impl IntoIterator<Item = ExprId>) -> Vec<ExprId> {
        let (mut seen, mut listing) = (FxHashSet::default(), Vec::new());
        let mut pending: Vec<(ExprId, bool)> = roots.into_iter().map(|root| (root, false)).collect();
        while let Some((id, is_done)) = pending.pop() {
            if is_done {
                listing.push(id);
            } else if seen.insert(id) {
                pending.push((id, true));
                pending.extend(self[id].expr.operands().iter().rev().map(|&operand| (operand, false)));
            }
        }
        listing
    }

    /// Rebuilds an expression from the leaves up. `change` gets each old id, and its expression with new operands.
    pub fn rewrite(&mut self, root: ExprId, mut change: impl FnMut(&mut Kernel, ExprId, Expr) -> Expr) -> ExprId {
        let mut new: FxHashMap<ExprId, ExprId> = FxHashMap::default();
        for id in self.listing([root]) {
            let expr = self[id].expr.clone().map_operands(|operand| new[&operand]);
            let expr = change(self, id, expr);
            new.insert(id, self.add(expr, self[id].ty));
        }
        new[&root]
    }

    pub fn replace(&mut self, root: ExprId, old: ExprId, new: ExprId) -> ExprId {
        self.rewrite(root, |kernel, id, expr| if id == old { kernel[new].expr.clone() } else { expr })
    }

    /// Replaces expressions under several roots at once. The replacements are not looked into.
    pub fn substitute<'r>(
        &mut self,
        roots: impl IntoIterator<Item = &'r mut ExprId>,
        replacements: &FxHashMap<ExprId, ExprId>,
    ) {
        if replacements.is_empty() {
            return;
        }
        let roots: Vec<&mut ExprId> = roots.into_iter().collect();
        let mut new = replacements.clone();
        for id in self.listing(roots.iter().map(|root| **root)) {
            let is_changed = self[id].expr.operands().iter().any(|operand| new.contains_key(operand));
            if is_changed && !new.contains_key(&id) {
                let expr = self[id].expr.clone().map_operands(|operand| new.get(&operand).copied().unwrap_or(operand));
                new.insert(id, self.add(expr, self[id].ty));
            }
        }
        for root in roots {
            *root = new.get(root).copied().unwrap_or(*root);
        }
    }

    /// What the parallel loops store, and the results.
    pub fn roots(&self) -> impl Iterator<Item = ExprId> {
        self.loops.iter().flat_map(ParallelLoop::values).chain(self.results.iter().map(|&(_, value)| value))
    }

    /// Like [`Kernel::rewrite`], for every stored value and result.
    pub fn rewrite_roots(&mut self, mut change: impl FnMut(&mut Kernel, Expr) -> Expr) {
        let mut loops = std::mem::take(&mut self.loops);
        let mut results = std::mem::take(&mut self.results);
        let stored = loops.iter_mut().flat_map(|parallel| &mut parallel.stores).map(|store| &mut store.value);
        for root in stored.chain(results.iter_mut().map(|(_, value)| value)) {
            *root = self.rewrite(*root, |kernel, _, expr| change(kernel, expr));
        }
        self.loops = loops;
        self.results = results;
    }

    pub fn substitute_everywhere(&mut self, replacements: &FxHashMap<ExprId, ExprId>) {
        let mut loops = std::mem::take(&mut self.loops);
        let mut results = std::mem::take(&mut self.results);
        let stored = loops.iter_mut().flat_map(|parallel| &mut parallel.stores).map(|store| &mut store.value);
        self.substitute(stored.chain(results.iter_mut().map(|(_, value)| value)), replacements);
        self.loops = loops;
        self.results = results;
    }

    pub fn map_linears(&mut self, root: ExprId, mut map: impl FnMut(&Linear) -> Linear) -> ExprId {
        self.rewrite(root, |_, _, mut expr| {
            if let Some(linear) = expr.linear_mut() {
                *linear = map(linear);
            }
            expr
        })
    }

    pub fn linears(&self, roots: impl IntoIterator<Item = ExprId>) -> impl Iterator<Item = &Linear> {
        self.listing(roots).into_iter().filter_map(|id| self[id].expr.linear())
    }

    /// Each load under some roots, with its size in bytes.
    pub fn loads(&self, roots: impl IntoIterator<Item = ExprId>) -> impl Iterator<Item = (&Location, i64)> {
        self.listing(roots).into_iter().filter_map(|id| match &self[id].expr {
            Expr::Load { at, .. } => Some((at, self.bytes(id))),
            _ => None,
        })
    }

    /// The folds under an expression that stand in no other fold.
    pub fn outermost_folds(&self, root: ExprId) -> Vec<ExprId> {
        let mut folds = Vec::new();
        let mut seen = FxHashSet::default();
        let mut pending = vec![root];
        while let Some(id) = pending.pop() {
            match &self[id].expr {
                _ if !seen.insert(id) => {}
                Expr::Fold(_) => folds.push(id),
                Expr::Scan(_) => {}
                other => pending.extend(other.operands().into_iter().rev()),
            }
        }
        folds
    }

    pub fn has_fold(&self, root: ExprId) -> bool {
        self.listing([root]).into_iter().any(|id| matches!(self[id].expr, Expr::Fold(_)))
    }

    /// The scans under some roots, each after those that it reads.
    pub fn scans(&self, roots: impl IntoIterator<Item = ExprId>) -> Vec<(ExprId, &Fold)> {
        let scan = |id: ExprId| if let Expr::Scan(fold) = &self[id].expr { Some((id, fold)) } else { None };
        self.listing(roots).into_iter().filter_map(scan).collect()
    }

    /// The id of an expression, if the kernel has it.
    pub fn find(&self, expr: Expr, ty: Type) -> Option<ExprId> {
        self.known.get(&(expr, ty)).copied()
    }

    pub fn fold(&self, id: ExprId) -> Option<&Fold> {
        if let Expr::Fold(fold) = &self[id].expr { Some(fold) } else { None }
    }

    pub fn bytes(&self, id: ExprId) -> i64 {
        i64::from(self[id].ty.bits() / 8)
    }

    /// The operands of an expression that applies this operation.
    pub fn operands_of(&self, id: ExprId, generic: Generic) -> Option<&[ExprId]> {
        match &self[id].expr {
            Expr::Apply(operation, operands) if operation.op.is(generic) => Some(operands),
            _ => None,
        }
    }
}

impl ParallelLoop {
    pub fn new(dims: Vec<Dim>, store: Store) -> ParallelLoop {
        ParallelLoop { dims, stores: vec![store], order: None, is_as_written: true, turned_axes: 0 }
    }

    pub fn values(&self) -> impl Iterator<Item = ExprId> {
        self.stores.iter().map(|store| store.value)
    }
}

impl std::ops::Index<ExprId> for Kernel {
    type Output = Term;

    fn index(&self, id: ExprId) -> &Term {
        &self.terms[id.0 as usize]
    }
}
