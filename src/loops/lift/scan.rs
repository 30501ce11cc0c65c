//! A carried value that a store reads becomes a scan: the running value of its fold.

use super::Lifter;
use crate::loops::kernel::{Expr, ExprId, Fold};
use rustc_hash::FxHashMap;

impl Lifter<'_, '_> {
    /// By accumulator, the scan that stands for it. Folds that read one another in a cycle get none.
    pub(super) fn scans_of(&mut self, mut folds: Vec<Fold>) -> FxHashMap<ExprId, ExprId> {
        let mut scans = FxHashMap::default();
        folds.retain(|fold| !self.kernel.has_fold(fold.step));
        while let Some(position) =
            folds.iter().position(|fold| self.kernel[fold.step].accumulators & !(1 << fold.level) == 0)
        {
            let fold = folds.remove(position);
            let ty = self.kernel[fold.step].ty;
            let accumulator = self.kernel.add(Expr::Accumulator(fold.level), ty);
            let newest = FxHashMap::from_iter([(accumulator, self.kernel.add(Expr::Scan(fold), ty))]);
            self.kernel.substitute(folds.iter_mut().map(|fold| &mut fold.step), &newest);
            scans.extend(newest);
        }
        scans
    }
}
