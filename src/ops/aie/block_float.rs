//! AIE2P's block floating point, `bfp16ebs8`: eight signed bytes share an exponent `e`, and each is worth 2^(e - 133).

use super::Generation;
use super::datapath::{self, Addend};
use crate::ir::Float;
use crate::ops::domain::float::{self, EXPONENT_WIDTH, Ieee};
use crate::ops::evaluate::Call;
use crate::ops::vocabulary::{Spelling, Vocabulary};
use crate::ops::{Cell, Cells, Effects, Fault, Machine, Word};

pub(super) const TO_BLOCKS: &str = "v64accfloat.to.v64bfp16ebs8";
/// The lanes of a block, and the side of the multiplier's matrices.
const SIDE: usize = 8;
const BIAS: i64 = 133;
/// The `conf` word of the 8x8x8 product of signed blocks.
const SIGNED_PRODUCT: u64 = 780;

/// A matrix whose rows are blocks.
struct Blocks {
    mantissas: Cells,
    exponents: Cells,
}

pub(super) fn define(v: &mut Vocabulary) {
    let generation = Generation::Aie2p;
    generation.intrinsic(v, TO_BLOCKS, "v64f32 -> v64i8 v8i8").reads_rounding().means(|call| {
        let Blocks { mut mantissas, exponents } = Blocks::of(call.machine, &call.operands[0].cells);
        mantissas.extend(exponents);
        Ok(mantissas)
    });
    for (name, accumulator) in [("mul", ""), ("mac", "v64i32")] {
        generation
            .intrinsic(
                v,
                &format!("BFP576.BFP576.ACC2048.{name}.conf"),
                &format!("v64i8 v8i8 v64i8 v8i8 {accumulator} i32 -> v64i32"),
            )
            .with_effects(Effects::ReadsControl)
            .means(multiply_blocks);
    }
    v.fixed("matrix.block.fmac", "v64bf16 v64bf16 v64f32 -> v64f32").spelled(Spelling::Virtual).means(multiply_rounded);
}

impl Blocks {
    /// The largest exponent of a block serves all its lanes, unless one of them would then round up to 128.
    fn of(machine: &Machine, floats: &[Cell]) -> Blocks {
        let mut blocks = Blocks { mantissas: Cells::new(), exponents: Cells::new() };
        for block in floats.chunks(SIDE) {
            let fields = block.iter().map(|lane| single(lane.bits).exponent_field().zext(32));
            let largest = fields.fold(Word::new(32, 0), |a, b| a.ult(b).select(b, a));
            let overflows = block.iter().map(|lane| mantissa(machine, lane.bits, largest).is(128));
            let exponent = largest + overflows.fold(Word::FALSE, Word::or).zext(32);
            let byte = |lane: &Cell| Cell::computed(mantissa(machine, lane.bits, exponent).slice(0, 8), block);
            blocks.mantissas.extend(block.iter().map(byte));
            blocks.exponents.push(Cell::computed(exponent.bit(8).mask(8) | exponent.slice(0, 8), block));
        }
        blocks
    }

    fn row(&self, index: usize) -> impl Iterator<Item = Cell> + Clone {
        self.mantissas[SIDE * index..][..SIDE].iter().copied()
    }

    /// This matrix times the transpose of the other, plus an accumulator. Blocks that are not finite give anything.
    fn times(&self, machine: &Machine, other: &Blocks, accumulator: Option<&Cells>) -> Cells {
        let lane = |at: usize| {
            let (row, column) = (at / SIDE, at % SIDE);
            let products =
                self.row(row).zip(other.row(column)).map(|(a, b)| datapath::multiply(a.bits, b.bits, [true; 2], 32));
            let [left, right] = [self.exponents[row], other.exponents[column]];
            let exponent = left.bits.zext(EXPONENT_WIDTH) + right.bits.zext(EXPONENT_WIDTH);
            let product =
                Addend::block_product(products.fold(Word::new(32, 0), Word::plus), exponent - exponent.like(2 * BIAS));
            let start = accumulator.map(|cells| cells[at]);
            let total = datapath::sum(machine, [product].into_iter().chain(start.map(|cell| Addend::of(cell.bits))));
            let bits = (left.bits.is(-1) | right.bits.is(-1)).select(machine.choice(32, total), total);
            let inputs: Vec<Cell> = self.row(row).chain(other.row(column)).chain([left, right]).chain(start).collect();
            Cell::computed(bits, &inputs)
        };
        (0..SIDE * SIDE).map(lane).collect()
    }
}

fn single(bits: Word) -> Ieee {
    Ieee { format: Float::Single, bits }
}

/// A float in units of 2^(exponent - 133), under the rounding mode. A subnormal is zero.
fn mantissa(machine: &Machine, bits: Word, exponent: Word) -> Word {
    let x = single(bits);
    let significand = x.is_tiny().select(bits.like(0), Word::TRUE.above(x.fraction()).zext(32));
    let shift = exponent - x.exponent_field().zext(32) + exponent.like(17);
    // From 26 places on, every significand is less than a half.
    datapath::shift_round(machine, significand.negate_if(x.sign()), shift.is_below(26).select(shift, shift.like(26)))
}

fn multiply_blocks(call: &mut Call) -> Result<Cells, Fault> {
    let last = call.operands.len() - 1;
    if call.setting(last)? != SIGNED_PRODUCT {
        return Err(Fault::Unknown);
    }
    let cells = |operand: usize| call.operands[operand].cells.clone();
    let [a, b] = [0, 2].map(|first| Blocks { mantissas: cells(first), exponents: cells(first + 1) });
    Ok(a.times(call.machine, &b, (last > 4).then(|| &call.operands[4].cells)))
}

/// `c + a x b` on row-major matrices, with each row of `a` and each column of `b` rounded to the nearest block.
fn multiply_rounded(call: &mut Call) -> Result<Cells, Fault> {
    let machine = Machine { rounding: Word::new(4, 12), ..call.machine.clone() };
    let one = float::constant(Float::BFloat, 1.0).bits;
    let widened = |lane: Cell| Cell::computed(datapath::sum(&machine, [Addend::product(lane.bits, one)]), &[lane]);
    let [a, b, c] = [0, 1, 2].map(|operand| &call.operands[operand].cells);
    let rows: Cells = a.iter().copied().map(widened).collect();
    let columns: Cells = (0..SIDE * SIDE).map(|at| widened(b[at % SIDE * SIDE + at / SIDE])).collect();
    Ok(Blocks::of(&machine, &rows).times(&machine, &Blocks::of(&machine, &columns), Some(c)))
}

#[cfg(test)]
mod tests {
    use crate::ir::{Constant, Flags, Lane, Type};
    use crate::ops::{Modes, Op};

    /// The bound of docs/numerics.md, on data of one size and on data that spans twelve binades.
    #[test]
    fn a_term_is_within_its_stated_error() {
        let mut random = fastrand::Rng::with_seed(1);
        let mut worst: f64 = 0.0;
        for trial in 0..200 {
            let spread = if trial % 2 == 0 { 1 } else { 12 };
            let mut factor = || [0; 64].map(|_| random.u16(..) & 0x807f | (120 + random.u16(..spread)) << 7);
            let (a, b) = (factor(), factor());
            let constant = |bits: [u16; 64]| {
                Constant::from_lanes(Type::BF16.with_lanes(64), bits.map(|bits| Lane::Bits(bits.into())))
            };
            let sums = Type::F32.with_lanes(64);
            let operands = [&constant(a), &constant(b), &Constant::zero(sums)];
            let product =
                Op::known("matrix.block.fmac").fold(Flags::empty(), Modes::default(), sums, &operands).unwrap();
            let value = |bits: u16| f64::from(f32::from_bits(u32::from(bits) << 16));
            for (at, lane) in product.lanes().unwrap().iter().enumerate() {
                let terms = (0..8).map(|k| (value(a[at / 8 * 8 + k]), value(b[8 * k + at % 8])));
                let exact: f64 = terms.clone().map(|(x, y)| x * y).sum();
                let (row, column) =
                    terms.fold((0.0, 0.0), |(row, column), (x, y)| (x.abs().max(row), y.abs().max(column)));
                let error = (f64::from(f32::from_bits(lane.bits().unwrap() as u32)) - exact).abs();
                worst = worst.max(error / 8.0 / (row * column));
            }
        }
        assert!((0.001..1.01 / 64.0).contains(&worst), "{worst}");
    }
}
