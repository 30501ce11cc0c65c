//! The multiplier and the accumulator adder, as their `conf` word sets them up.

use super::datapath::{self, Addend};
use super::intrinsic;
use crate::ops::datum::Cells;
use crate::ops::evaluate::Call;
use crate::ops::vocabulary::Vocabulary;
use crate::ops::{Cell, Effects, Fault, Word};
use smallvec::SmallVec;

#[derive(Clone, Copy, PartialEq)]
enum Lanes {
    I32,
    I64,
    Float,
}

/// Which lanes of the two operands meet in each lane of the result.
#[derive(Clone, Copy)]
enum Shape {
    /// `Σ a[i + c * lanes] * b[i + c * lanes]` over the channels `c`.
    Elementwise { channels: usize },
    /// A row-major matrix with `inner` columns times one with `columns`.
    Matrix { inner: usize, columns: usize },
    /// `Σ a[i + t] * b[t]` over the taps `t`.
    Convolution { taps: usize },
}

/// What an intrinsic's name says: whether it multiplies, and the signs of the product and of each accumulator.
#[derive(Clone, Copy)]
struct Form {
    lanes: Option<Lanes>,
    negates_product: Option<bool>,
    negates_accumulators: &'static [bool],
}

const PRODUCTS: [(&str, bool, &[bool]); 10] = [
    ("mul", false, &[]),
    ("negmul", true, &[]),
    ("mac", false, &[false]),
    ("msc", true, &[false]),
    ("addmac", false, &[false, false]),
    ("addmsc", true, &[false, false]),
    ("negmac", true, &[true]),
    ("negmsc", false, &[true]),
    ("submac", false, &[false, true]),
    ("submsc", true, &[false, true]),
];
/// The first so many of [`PRODUCTS`] also exist for bf16.
const FLOAT_PRODUCTS: usize = 6;

const SUMS: [(&str, &[bool]); 4] =
    [("add", &[false, false]), ("sub", &[false, true]), ("negadd", &[true, true]), ("negsub", &[true, false])];

pub(super) fn define(v: &mut Vocabulary) {
    let mut add = |name: String, lanes: Option<Lanes>, negates_product: Option<bool>, negates_accumulators| {
        let form = Form { lanes, negates_product, negates_accumulators };
        let (inputs, accumulator, effects) = match lanes {
            Some(Lanes::Float) => ("v32bf16 v32bf16 ", "v8i64 ", Effects::ReadsControl),
            _ => ("v64i8 v16i32 ", "v16i64 ", Effects::Pure),
        };
        let inputs = if negates_product.is_some() { inputs } else { "" };
        let signature = format!("{inputs}{}i32 -> {accumulator}", accumulator.repeat(form.negates_accumulators.len()));
        intrinsic(v, &name, &signature).with_effects(effects).means(move |call| form.evaluate(call));
    };
    for (index, (name, negates_product, accumulators)) in PRODUCTS.into_iter().enumerate() {
        let stem = format!("I512.I512.{}", "ACC1024.".repeat(accumulators.len()));
        add(format!("{stem}acc32.{name}.conf"), Some(Lanes::I32), Some(negates_product), accumulators);
        add(format!("{stem}acc64.{name}.conf"), Some(Lanes::I64), Some(negates_product), accumulators);
        if index < FLOAT_PRODUCTS {
            add(format!("bf.{name}16.conf"), Some(Lanes::Float), Some(negates_product), accumulators);
        }
    }
    for (name, accumulators) in SUMS {
        add(format!("{name}.acc"), None, None, accumulators);
        add(format!("{name}.accfloat"), Some(Lanes::Float), None, accumulators);
    }
    add("ACC1024.acc32.neg.conf".to_owned(), Some(Lanes::I32), None, &[true]);
    add("ACC1024.acc64.neg.conf".to_owned(), Some(Lanes::I64), None, &[true]);
    add("ACC512.accfloat.neg.conf".to_owned(), Some(Lanes::Float), None, &[true]);
}

/// The lane widths of the operands, and the shape, that the low byte of `conf` selects.
fn mode(conf: u64) -> Option<(u32, u32, Shape)> {
    let matrix = |inner, columns| Shape::Matrix { inner, columns };
    Some(match conf & 0xfe {
        0 => (8, 4, matrix(16, 8)),
        8 => (8, 8, matrix(8, 8)),
        16 => (16, 8, matrix(4, 8)),
        24 => (16, 16, matrix(2, 8)),
        40 => (8, 8, Shape::Elementwise { channels: 2 }),
        56 => (16, 16, Shape::Elementwise { channels: 1 }),
        2 => (32, 16, matrix(2, 4)),
        18 => (16, 8, matrix(8, 8)),
        50 => (16, 8, matrix(8, 4)),
        26 => (16, 16, matrix(4, 8)),
        58 => (16, 16, matrix(4, 4)),
        90 | 60 => (16, 16, Shape::Elementwise { channels: 2 }),
        122 => (16, 16, Shape::Convolution { taps: 4 }),
        28 => (16, 16, matrix(8, 4)),
        _ => return None,
    })
}

impl Shape {
    /// The pairs of operand lanes whose products make lane `at` of `lanes`.
    fn pairs(self, at: usize, lanes: usize) -> impl Iterator<Item = (usize, usize)> {
        let (count, (a, a_step), (b, b_step)) = match self {
            Shape::Elementwise { channels } => (channels, (at, lanes), (at, lanes)),
            Shape::Matrix { inner, columns } => (inner, (at / columns * inner, 1), (at % columns, columns)),
            Shape::Convolution { taps } => (taps, (at, 1), (0, 1)),
        };
        (0..count).map(move |term| (a + term * a_step, b + term * b_step))
    }
}

impl Form {
    fn evaluate(self, call: &mut Call) -> Result<Cells, Fault> {
        let conf = call.setting(call.operands.len() - 1)?;
        let has = |bit: usize| conf >> bit & 1 != 0;
        let (clears, shifts, signs) = (has(0), has(10), [has(9), has(8)]);
        let lanes = *[Lanes::I32, Lanes::I64, Lanes::Float].get(conf as usize >> 1 & 3).ok_or(Fault::Unknown)?;
        let is_float = lanes == Lanes::Float;
        if conf >> 14 != 0 || self.lanes.map_or(is_float, |named| named != lanes) || is_float && shifts {
            return Err(Fault::Unknown);
        }
        let width = if lanes == Lanes::I64 { 64 } else { 32 };
        let count = (call.ty.bits() / width) as usize;
        let factors = match self.negates_product {
            Some(_) => {
                Some(mode(conf).map(|(a, b, shape)| (call.view(0, a), call.view(1, b), shape)).ok_or(Fault::Unknown)?)
            }
            None => None,
        };
        let negates_product = self.negates_product.unwrap_or(false) ^ has(11);
        let first = if factors.is_some() { 2 } else { 0 };
        let accumulators: Vec<_> = (self.negates_accumulators.iter().enumerate().skip(clears.into()))
            .map(|(index, negates)| (call.view(first + index, width), negates ^ has(12 + index), shifts && index == 0))
            .collect();

        let lane = |at: usize| {
            let pairs = factors.iter().flat_map(|(a, b, shape)| shape.pairs(at, count).map(|(i, j)| [a[i], b[j]]));
            let pairs: SmallVec<[[Cell; 2]; 8]> = pairs.collect();
            let bits = if is_float {
                let products = pairs.iter().map(|[a, b]| Addend::product(a.bits, b.bits).negate_if(negates_product));
                let others =
                    accumulators.iter().map(|(cells, negates, _)| Addend::of(cells[at].bits).negate_if(*negates));
                datapath::sum(call.machine, products.chain(others))
            } else {
                let products = pairs.iter().map(|[a, b]| datapath::multiply(a.bits, b.bits, signs, width));
                let total = products.fold(Word::new(width, 0), Word::plus).negate_if(Word::from_bool(negates_product));
                accumulators.iter().fold(total, |total, (cells, negates, shifts)| {
                    let term = cells[at].bits << if *shifts { 16 } else { 0 };
                    if *negates { total - term } else { total + term }
                })
            };
            // An integer times a plain zero is zero, whatever the padding holds.
            let is_void = |pair: &&[Cell; 2]| !is_float && pair.iter().any(|x| *x == Cell::known(x.bits.width(), 0));
            let inputs = pairs.iter().filter(|pair| !is_void(pair)).flatten().copied();
            let inputs: SmallVec<[Cell; 18]> = inputs.chain(accumulators.iter().map(|(cells, ..)| cells[at])).collect();
            Cell::computed(bits, &inputs)
        };
        Ok((0..count).map(lane).collect())
    }
}
