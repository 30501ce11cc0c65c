//! A kernel as text. This is the loop IR of `c[i] += a[i][k] * b[k]`:
//!
//! ```text
//! for i0 < 16:
//!   e0: i32 = load v0[4*i0]
//!   e1: i32 = accumulator 0
//!   e2: i32 = load v1[256*i0 + 4*i1]
//!   e3: i32 = load v2[4*i1]
//!   e4: i32 = mul e2, e3
//!   e5: i32 = add e1, e4
//!   e6: i32 = fold 0 over i1 < 64, from e0 by e5
//!   store e6 to v0[4*i0]
//! ```
//!
//! `v` names a class of the e-graph, `i` an axis, and `e` an expression. Offsets are in bytes.

use super::kernel::{Dim, Expr, ExprId, Kernel, Linear, Location};
use crate::graph::Affine;
use rustc_hash::FxHashMap;
use std::fmt;

impl fmt::Display for Kernel {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        for parallel in &self.loops {
            writeln!(
                f,
                "for {}:",
                if parallel.dims.is_empty() { "one point".to_owned() } else { dims(&parallel.dims) }
            )?;
            if let Some(order) = parallel.order {
                let direction = if order.is_descending { "down" } else { "up" };
                writeln!(f, "  in order {direction} i{}, at most {} at a time", order.axis, order.max_points)?;
            }
            let numbers = self.write_expressions(f, parallel.values().collect())?;
            for store in &parallel.stores {
                writeln!(f, "  store e{} to {}", numbers[&store.value], location(&store.at))?;
            }
        }
        for &(var, value) in &self.results {
            writeln!(f, "result:")?;
            let numbers = self.write_expressions(f, vec![value])?;
            writeln!(f, "  variable {} = e{}", var.0, numbers[&value])?;
        }
        let mut guards = self.conditions.iter().chain(self.tests.iter().map(|test| &test.holds));
        guards.try_for_each(|guard| writeln!(f, "provided that v{guard}"))
    }
}

impl Kernel {
    /// Returns the number that each expression was given.
    fn write_expressions(
        &self,
        f: &mut fmt::Formatter<'_>,
        roots: Vec<ExprId>,
    ) -> Result<FxHashMap<ExprId, usize>, fmt::Error> {
        let mut numbers: FxHashMap<ExprId, usize> = FxHashMap::default();
        for (number, id) in self.listing(roots).into_iter().enumerate() {
            let text = match &self[id].expr {
                Expr::Invariant(class) => format!("v{class}"),
                Expr::Index(index) => linear(index),
                Expr::Load { at, .. } => format!("load {}", location(at)),
                Expr::Accumulator(level) => format!("accumulator {level}"),
                Expr::Apply(operation, operands) => {
                    let operands: Vec<String> =
                        operands.iter().map(|operand| format!("e{}", numbers[operand])).collect();
                    format!("{} {}", operation.op, operands.join(", "))
                }
                Expr::Gather(gather) => {
                    format!("load {} + {}*e{}", location(&gather.at), gather.scale, numbers[&gather.index])
                }
                Expr::Fold(fold) | Expr::Scan(fold) => {
                    let kind = if self.fold(id).is_some() { "fold" } else { "scan" };
                    let (init, step) = (numbers[&fold.init], numbers[&fold.step]);
                    format!("{kind} {} over {}, from e{init} by e{step}", fold.level, dims(&fold.dims))
                }
            };
            writeln!(f, "  e{number}: {} = {text}", self[id].ty)?;
            numbers.insert(id, number);
        }
        Ok(numbers)
    }
}

fn dims(dims: &[Dim]) -> String {
    dims.iter().map(|dim| format!("i{} < {}", dim.axis, sum(terms(&dim.extent)))).collect::<Vec<_>>().join(", ")
}

fn location(at: &Location) -> String {
    format!("v{}[{}]", at.base, linear(&at.offset))
}

fn linear(linear: &Linear) -> String {
    let mut all = Vec::new();
    for (axis, stride) in &linear.strides {
        all.extend(terms(stride).into_iter().map(|term| format!("{term}*i{axis}")));
    }
    all.extend(terms(&linear.fixed));
    sum(all)
}

fn terms(affine: &Affine) -> Vec<String> {
    let mut terms = Vec::new();
    for (monomial, coefficient) in &affine.terms {
        terms.push(monomial.iter().fold(coefficient.to_string(), |product, atom| format!("{product}*v{atom}")));
    }
    if affine.constant != 0 {
        terms.push(affine.constant.to_string());
    }
    terms
}

fn sum(terms: Vec<String>) -> String {
    if terms.is_empty() { "0".to_owned() } else { terms.join(" + ") }
}
