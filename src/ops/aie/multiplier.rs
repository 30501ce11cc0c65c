//! The multiplier and the accumulator adder, as their `conf` word sets them up.

use super::Generation;
use super::datapath::{self, Addend};
use crate::ops::datum::Cells;
use crate::ops::evaluate::Call;
use crate::ops::vocabulary::Vocabulary;
use crate::ops::{Cell, Effects, Fault, Machine, Quirk, Word};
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
    /// `Σ a[i + t * channels] * b[t * channels + i % channels]` over the taps `t`.
    Convolution { taps: usize, channels: usize },
}

/// What an intrinsic's name says: whether it multiplies, and the signs of the product and of each accumulator.
#[derive(Clone, Copy)]
struct Form {
    generation: Generation,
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
/// The first so many of [`PRODUCTS`] also exist for bf16, and are all that AIE2P has.
const FLOAT_PRODUCTS: usize = 6;

const SUMS: [(&str, &[bool]); 4] =
    [("add", &[false, false]), ("sub", &[false, true]), ("negadd", &[true, true]), ("negsub", &[true, false])];

pub(super) fn define(v: &mut Vocabulary, generation: Generation) {
    match generation {
        Generation::Aie2 => define_aie2(v),
        Generation::Aie2p => define_aie2p(v),
    }
}

fn define_aie2(v: &mut Vocabulary) {
    let mut add = |name: String, lanes: Option<Lanes>, negates_product: Option<bool>, negates_accumulators| {
        let form = Form { generation: Generation::Aie2, lanes, negates_product, negates_accumulators };
        match lanes {
            Some(Lanes::Float) => form.define(v, &name, "v32bf16 v32bf16", "v8i64"),
            _ => form.define(v, &name, "v64i8 v16i32", "v16i64"),
        }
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

/// A name gives only the sizes of the registers. `conf` alone picks the shape.
fn define_aie2p(v: &mut Vocabulary) {
    let form = |lanes: Option<Lanes>, negates_product: Option<bool>, negates_accumulators| Form {
        generation: Generation::Aie2p,
        lanes,
        negates_product,
        negates_accumulators,
    };
    let float = Some(Lanes::Float);
    for (stem, lanes, factors, accumulator) in [
        ("I512.I512.ACC2048", None, "v16i32 v32i16", "v32i64"),
        ("I1024.I512.ACC2048", None, "v32i32 v32i16", "v32i64"),
        ("I512.I1024.ACC2048", None, "v16i32 v64i16", "v32i64"),
        ("I1024.I1024.ACC2048", None, "v32i32 v64i16", "v32i64"),
        ("I512.I512.ACC1024", None, "v32i16 v32i16", "v16i64"),
        ("I512.I512.ACC512.bf", float, "v32bf16 v32bf16", "v16f32"),
        ("I512.I512.ACC1024.bf", float, "v32bf16 v32bf16", "v32f32"),
        ("I512.I512.ACC2048.bf", float, "v32bf16 v32bf16", "v64f32"),
        ("I1024.I1024.ACC2048.bf", float, "v64bf16 v64bf16", "v64f32"),
    ] {
        for (name, negates_product, accumulators) in PRODUCTS.into_iter().take(FLOAT_PRODUCTS) {
            form(lanes, Some(negates_product), accumulators).define(
                v,
                &format!("{stem}.{name}.conf"),
                factors,
                accumulator,
            );
        }
    }
    for (stem, lanes, accumulator) in [("ACC2048", None, "v32i64"), ("ACC2048.accfloat", float, "v64f32")] {
        for (name, accumulators) in [SUMS[0], SUMS[1], ("neg", &[true])] {
            form(lanes, None, accumulators).define(v, &format!("{stem}.{name}.conf"), "", accumulator);
        }
    }
}

/// The lane widths of the operands, and the shape, that the low byte of `conf` selects.
fn mode(generation: Generation, conf: u64) -> Option<(u32, u32, Shape)> {
    use Generation::*;
    let matrix = |inner, columns| Shape::Matrix { inner, columns };
    let convolution = |taps, channels| Shape::Convolution { taps, channels };
    Some(match (generation, conf & 0xfe) {
        (_, 8) => (8, 8, matrix(8, 8)),
        (_, 16) => (16, 8, matrix(4, 8)),
        (_, 24) => (16, 16, matrix(2, 8)),
        (_, 40) => (8, 8, Shape::Elementwise { channels: 2 }),
        (_, 56) | (Aie2p, 60) => (16, 16, Shape::Elementwise { channels: 1 }),
        (_, 18) => (16, 8, matrix(8, 8)),
        (_, 26) => (16, 16, matrix(4, 8)),
        (_, 90) | (Aie2, 60) => (16, 16, Shape::Elementwise { channels: 2 }),
        (_, 122) => (16, 16, convolution(4, 1)),
        (Aie2, 0) => (8, 4, matrix(16, 8)),
        (Aie2, 2) => (32, 16, matrix(2, 4)),
        (Aie2, 50) => (16, 8, matrix(8, 4)),
        (Aie2, 58) => (16, 16, matrix(4, 4)),
        (Aie2, 28) => (16, 16, matrix(8, 4)),
        (Aie2p, 2) => (32, 16, matrix(2, 8)),
        (Aie2p, 58) => (16, 16, convolution(4, 8)),
        (Aie2p, 72) => (8, 8, convolution(8, 8)),
        (Aie2p, 136) => (8, 8, convolution(8, 1)),
        _ => return None,
    })
}

/// The operands' lanes, and which of them meet.
struct Factors {
    lanes: [Cells; 2],
    shape: Shape,
    /// The distance between the channels of an element-wise mode.
    channel_lanes: usize,
}

impl Factors {
    fn of(call: &mut Call, generation: Generation, conf: u64, width: u32) -> Option<Factors> {
        let (a, b, mut shape) = mode(generation, conf)?;
        let mut lanes = [call.view(0, a), call.view(1, b)];
        let count = (call.ty.bits() / width) as usize;
        if generation == Generation::Aie2 {
            return Some(Factors { lanes, shape, channel_lanes: count });
        }
        if matches!(shape, Shape::Elementwise { .. }) && call.operands[..2].iter().all(|x| x.ty.bits() == 512) {
            shape = Shape::Elementwise { channels: 1 };
        }
        // What lies past a short operand is not confirmed.
        for (cells, bits) in lanes.iter_mut().zip([a, b]) {
            cells.resize((1024 / bits) as usize, call.machine.unspecified(bits));
        }
        Some(Factors { lanes, shape, channel_lanes: (2048 / width) as usize })
    }

    fn pairs(&self, at: usize) -> impl Iterator<Item = [Cell; 2]> {
        self.shape.pairs(at, self.channel_lanes).map(|(i, j)| [self.lanes[0][i], self.lanes[1][j]])
    }
}

impl Shape {
    /// The pairs of operand lanes whose products make lane `at` of `lanes`.
    fn pairs(self, at: usize, lanes: usize) -> impl Iterator<Item = (usize, usize)> {
        let (count, (a, a_step), (b, b_step)) = match self {
            Shape::Elementwise { channels } => (channels, (at, lanes), (at, lanes)),
            Shape::Matrix { inner, columns } => (inner, (at / columns * inner, 1), (at % columns, columns)),
            Shape::Convolution { taps, channels } => (taps, (at, channels), (at % channels, channels)),
        };
        (0..count).map(move |term| (a + term * a_step, b + term * b_step))
    }
}

fn float_sum(machine: &Machine, products: impl Iterator<Item = Addend> + Clone, accumulators: &[Addend]) -> Word {
    let at_once = || datapath::sum(machine, products.clone().chain(accumulators.iter().copied()));
    let takes_two_steps = machine.quirks.has(Quirk::TwoStepAddmac);
    if takes_two_steps == Word::FALSE || accumulators.len() < 2 || products.clone().next().is_none() {
        return at_once();
    }
    let first = Addend::of(datapath::sum(machine, accumulators.iter().copied()));
    takes_two_steps.select(datapath::sum(machine, products.clone().chain([first])), at_once())
}

impl Form {
    fn define(self, v: &mut Vocabulary, name: &str, factors: &str, accumulator: &str) {
        let factors = if self.negates_product.is_some() { factors } else { "" };
        let accumulators = format!("{accumulator} ").repeat(self.negates_accumulators.len());
        let effects = if self.lanes == Some(Lanes::Float) { Effects::ReadsControl } else { Effects::Pure };
        self.generation
            .intrinsic(v, name, &format!("{factors} {accumulators}i32 -> {accumulator}"))
            .with_effects(effects)
            .means(move |call| self.evaluate(call));
    }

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
            Some(_) => Some(Factors::of(call, self.generation, conf, width).ok_or(Fault::Unknown)?),
            None if is_float && mode(self.generation, conf).is_none() && self.generation == Generation::Aie2p => {
                return Err(Fault::Unknown);
            }
            None => None,
        };
        let negates_product = self.negates_product.unwrap_or(false) ^ has(11);
        let first = if factors.is_some() { 2 } else { 0 };
        let accumulators: Vec<_> = (self.negates_accumulators.iter().enumerate().skip(clears.into()))
            .map(|(index, negates)| (call.view(first + index, width), negates ^ has(12 + index), shifts && index == 0))
            .collect();

        let lane = |at: usize| {
            let pairs: SmallVec<[[Cell; 2]; 8]> = factors.iter().flat_map(|factors| factors.pairs(at)).collect();
            let bits = if is_float {
                let products = pairs.iter().map(|[a, b]| Addend::product(a.bits, b.bits).negate_if(negates_product));
                let others =
                    accumulators.iter().map(|(cells, negates, _)| Addend::of(cells[at].bits).negate_if(*negates));
                float_sum(call.machine, products, &others.collect::<SmallVec<[Addend; 2]>>())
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
