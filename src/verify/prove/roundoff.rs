//! Proves the bound of an approximation that only rounds differently, by rounding-error analysis.
//!
//! Each float is a sum of monomials in the inputs. A coefficient is an affine form: a centre plus multiples of noise
//! symbols, each between -1 and 1. Rounding adds fresh symbols, and sharing them keeps correlations, so that
//! `x - narrow(x)` is known to be small. The difference of the two sides must then fit the bound.
//!
//! The analysis covers the inputs that a relative bound is stated for: every value on the left is zero or moderate.
//! It gives up on a monomial that is not such a value. So nothing overflows, and what underflow can lose is a known
//! small share of any monomial that is not zero.

use super::bound::{added_terms, reach};
use super::sides::{reachable, variable_name};
use crate::ir::Float;
use crate::ops::domain::float::{bias, to_f64};
use crate::ops::{Arithmetic, Quirk, format_of};
use crate::rules::language::{ErrorBound, Instance, TermId, TermKind};
use std::collections::{BTreeMap, BTreeSet};

/// Covers the rounding of the analysis's own arithmetic.
const SLACK: f64 = 1.0 + 1e-9;
/// The most monomials, and the most noise symbols of one of them, that are followed.
const MAX_TERMS: usize = 256;

/// The power of each input.
type Monomial = BTreeMap<TermId, i32>;

/// Stands in a monomial for the largest magnitude among the terms that the left side adds up.
const LARGEST: TermId = TermId::MAX;

/// The multiple of each noise symbol. Symbol 0 is the constant 1.
#[derive(Clone, Default)]
struct Affine(BTreeMap<u32, f64>);

#[derive(Clone, Default)]
struct Value(BTreeMap<Monomial, Affine>);

impl Affine {
    fn centre(&self) -> f64 {
        self.0.get(&0).copied().unwrap_or(0.0)
    }

    fn radius(&self) -> f64 {
        self.0.range(1..).map(|(_, multiple)| multiple.abs()).sum()
    }

    fn size(&self) -> f64 {
        self.centre().abs() + self.radius()
    }

    fn add(&mut self, other: &Affine, factor: f64) {
        other.0.iter().for_each(|(&symbol, multiple)| *self.0.entry(symbol).or_default() += multiple * factor);
    }
}

impl Value {
    fn of(monomial: Monomial, centre: f64) -> Value {
        Value([(monomial, Affine([(0, centre)].into()))].into())
    }

    fn plus(mut self, other: &Value, factor: f64) -> Value {
        other.0.iter().for_each(|(monomial, form)| self.0.entry(monomial.clone()).or_default().add(form, factor));
        self
    }

    /// The monomial of a value that is nothing more, up to sign.
    fn monomial(&self) -> Option<Monomial> {
        let (monomial, form) = self.0.first_key_value().filter(|_| self.0.len() == 1)?;
        (form.size() == 1.0).then(|| monomial.clone())
    }
}

#[derive(Default)]
struct Analysis {
    arithmetic: Arithmetic,
    symbols: u32,
    products: BTreeMap<(u32, u32), u32>,
    /// Whether operations round. They do on the right side.
    rounds: bool,
    /// The monomials that are zero or moderate.
    moderate: BTreeSet<Monomial>,
    /// The monomials that are no greater than [`LARGEST`].
    added: BTreeSet<Monomial>,
    /// The least normal number, as a share of the least moderate one.
    floor: f64,
    /// How many times the greatest moderate number can be held.
    headroom: f64,
}

/// Whether the right side is shown to be within the bound. `false` says nothing.
pub fn is_within(instance: &Instance, bound: ErrorBound, arithmetic: Arithmetic) -> bool {
    largest_error(instance, bound, arithmetic).is_some_and(|error| error * SLACK <= super::bound::limit(bound))
}

fn largest_error(instance: &Instance, bound: ErrorBound, arithmetic: Arithmetic) -> Option<f64> {
    let format = format_of(instance.terms[instance.left].ty).filter(|_| instance.is_lanewise)?;
    let mut formats = instance.terms.iter().filter_map(|term| format_of(term.ty));
    if formats.any(|other| bias(other) != bias(format)) {
        return None;
    }
    let spare = bias(format) as i32 - reach(format);
    let mut analysis =
        Analysis { arithmetic, floor: 2f64.powi(1 - spare), headroom: 1.99 * 2f64.powi(spare), ..Analysis::default() };
    let exact = analysis.side(instance, instance.left)?;
    analysis.moderate.extend(exact.values().filter_map(Value::monomial).chain([Monomial::new()]));
    analysis.added = match bound {
        ErrorBound::Ulps(_) => return None,
        ErrorBound::Relative(_) => [exact[&instance.left].monomial()?].into(),
        ErrorBound::OfLargestTerm(_) => {
            let product = |factors: Vec<TermId>| {
                let one = Value::of(Monomial::new(), 1.0);
                factors.iter().fold(one, |product, factor| analysis.product(&product, &exact[factor])).monomial()
            };
            added_terms(instance, instance.left).into_iter().map(product).collect::<Option<_>>()?
        }
    };
    analysis.added.insert([(LARGEST, 1)].into());
    analysis.moderate.extend(analysis.added.clone());

    analysis.rounds = true;
    let error = analysis.side(instance, instance.right)?.remove(&instance.right)?.plus(&exact[&instance.left], -1.0);
    let share = |(monomial, form): (&Monomial, &Affine)| {
        (form.size() == 0.0 || analysis.added.contains(monomial)).then(|| form.size())
    };
    error.0.iter().map(share).sum()
}

impl Analysis {
    fn side(&mut self, instance: &Instance, root: TermId) -> Option<BTreeMap<TermId, Value>> {
        let (mut values, is_used) = (BTreeMap::new(), reachable(instance, root));
        for (id, term) in instance.terms.iter().enumerate().filter(|&(id, _)| is_used[id]) {
            let format = format_of(term.ty)?;
            let value = match &term.kind {
                TermKind::Literal(constant) => {
                    // Products of powers of two are exact here, so what should cancel does.
                    let value = Some(to_f64(format, constant.as_splat()?)).filter(|value| value.is_normal());
                    Value::of(Monomial::new(), value.filter(|value| value.to_bits() << 12 == 0)?)
                }
                TermKind::Apply { op, modes, operands, .. } => {
                    let operands: Vec<&Value> = operands.iter().map(|operand| &values[operand]).collect();
                    let is_nearest = modes.rounding.is_some_and(|mode| mode >= 8);
                    self.apply(op.underlying().name(), is_nearest, format, &operands)?
                }
                kind => variable_name(kind).map(|_| Value::of([(id, 1)].into(), 1.0))?,
            };
            if value.0.len() > MAX_TERMS || value.0.values().any(|form| form.0.len() > MAX_TERMS) {
                return None;
            }
            values.insert(id, value);
        }
        Some(values)
    }

    fn apply(&mut self, name: &str, is_nearest: bool, format: Float, x: &[&Value]) -> Option<Value> {
        let sign = if matches!(name, "fsub" | "acc.fsub" | "acc.fmsc" | "acc.fmsc2") { -1.0 } else { 1.0 };
        let unrounded = match (name, x) {
            ("acc.widen", &[a]) if self.arithmetic.may_have(Quirk::WideningFlushes) => {
                return self.rounded(a.clone(), 0.0, self.floor);
            }
            ("fpext" | "acc.widen", &[a]) => return Some(a.clone()),
            ("fneg", &[a]) => return Some(Value::default().plus(a, -1.0)),
            ("fptrunc", &[a]) => a.clone(),
            ("acc.narrow", &[a]) if is_nearest && self.rounds => a.clone(),
            ("fadd" | "fsub", &[a, b]) => a.clone().plus(b, sign),
            ("fmul", &[a, b]) => self.product(a, b),
            ("fdiv", &[a, b]) => self.inverse(b).map(|inverse| self.product(a, &inverse))?,
            ("llvm.fma", &[a, b, c]) => self.product(a, b).plus(c, 1.0),
            ("llvm.fmuladd", &[a, b, c]) if !self.rounds => self.product(a, b).plus(c, 1.0),
            ("acc.fadd" | "acc.fsub", &[a, b]) => return self.device_sum(&[], 1.0, &[(a, 1.0), (b, sign)]),
            ("acc.fmul" | "acc.fmul2", _) => return self.device_sum(x, 1.0, &[]),
            ("acc.fmac" | "acc.fmac2" | "acc.fmsc" | "acc.fmsc2", [factors @ .., c]) => {
                return self.device_sum(factors, sign, &[(c, 1.0)]);
            }
            _ => return None,
        };
        // Below the normal range the error is that at the least normal number.
        let unit = 0.5f64.powi(format.fraction_bits() as i32 + 1);
        let flushes = name == "acc.narrow" && self.arithmetic.may_have(Quirk::NarrowingFlushes);
        self.rounded(unrounded, unit, if flushes { self.floor } else { unit * self.floor })
    }

    fn noise(&mut self, size: f64) -> Affine {
        self.symbols += 1;
        Affine([(self.symbols, size)].into_iter().filter(|_| size != 0.0).collect())
    }

    /// A product of two symbols also lies between -1 and 1, and gets a symbol of its own.
    fn symbol_product(&mut self, low: u32, high: u32) -> u32 {
        if low == 0 {
            return high;
        }
        *self.products.entry((low, high)).or_insert_with(|| {
            self.symbols += 1;
            self.symbols
        })
    }

    fn product(&mut self, a: &Value, b: &Value) -> Value {
        let mut product = Value::default();
        for ((m, x), (n, y)) in a.0.iter().flat_map(|left| b.0.iter().map(move |right| (left, right))) {
            let mut monomial = m.clone();
            n.iter().for_each(|(&input, power)| *monomial.entry(input).or_default() += power);
            let form = product.0.entry(monomial).or_default();
            for ((&i, p), (&j, q)) in x.0.iter().flat_map(|left| y.0.iter().map(move |right| (left, right))) {
                *form.0.entry(self.symbol_product(i.min(j), i.max(j))).or_default() += p * q;
            }
        }
        product
    }

    /// Only a divisor of the left side is known not to be zero.
    fn inverse(&mut self, value: &Value) -> Option<Value> {
        let inverse: Monomial = value.monomial()?.into_iter().map(|(input, power)| (input, -power)).collect();
        let form = value.0.values().next().filter(|form| form.radius() == 0.0)?;
        if !self.rounds {
            self.moderate.insert(inverse.clone());
        }
        self.moderate.contains(&inverse).then(|| Value::of(inverse, form.centre()))
    }

    /// An error of at most `share` of the greatest of `values`, plus `floor` of any monomial in them that is not zero.
    fn error(&mut self, values: &[Value], share: f64, floor: f64) -> Option<Value> {
        let total = |value: &Value| value.0.values().map(Affine::size).sum::<f64>();
        let greatest = values.iter().map(total).fold(0.0, f64::max);
        let mut sizes: BTreeMap<Monomial, f64> = BTreeMap::new();
        for (monomial, form) in values.iter().flat_map(|value| &value.0) {
            let size = sizes.entry(monomial.clone()).or_default();
            *size = size.max(form.size());
        }
        if greatest > self.headroom || !sizes.keys().all(|monomial| self.moderate.contains(monomial)) {
            return None;
        }
        if sizes.len() > 1 && sizes.keys().all(|monomial| self.added.contains(monomial)) {
            sizes = [([(LARGEST, 1)].into(), greatest)].into();
        }
        Some(Value(sizes.into_iter().map(|(monomial, size)| (monomial, self.noise(size * share + floor))).collect()))
    }

    fn rounded(&mut self, value: Value, unit: f64, floor: f64) -> Option<Value> {
        match self.rounds {
            true => Some(self.error(std::slice::from_ref(&value), unit, floor)?.plus(&value, 1.0)),
            false => Some(value),
        }
    }

    /// The device rounds all terms but the leading one to half a unit of the greatest, then rounds and flushes the sum.
    fn device_sum(&mut self, factors: &[&Value], sign: f64, others: &[(&Value, f64)]) -> Option<Value> {
        if factors.len() > 2 && self.arithmetic.may_have(Quirk::OneFloatChannel) {
            let rest = self.device_sum(&factors[2..], sign, others)?;
            return self.device_sum(&factors[..2], sign, &[(&rest, 1.0)]);
        }
        let unit = 0.5f64.powi(24);
        let (mut sum, mut spans) = (Value::default(), Vec::new());
        for pair in factors.chunks(2) {
            sum = sum.plus(&self.product(pair[0], pair[1]), sign);
            // A subnormal factor sets the grid as the least normal number would.
            let a = self.rounded(pair[0].clone(), 0.0, self.floor)?;
            let b = self.rounded(pair[1].clone(), 0.0, self.floor)?;
            spans.push(self.product(&a, &b));
        }
        for &(other, sign) in others {
            sum = sum.plus(other, sign);
            spans.push(other.clone());
        }
        let share = (spans.len() - 1) as f64 * unit;
        let aligned = self.error(&spans, share, share * self.floor).filter(|_| self.rounds)?.plus(&sum, 1.0);
        self.rounded(aligned, unit, self.floor)
    }
}
