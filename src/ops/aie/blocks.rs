//! Virtual operations for the multiplier's matrix and convolution modes. Their lane counts give their shapes.

use super::datapath::{self, Addend};
use crate::ir::Type;
use crate::ops::datum::Cells;
use crate::ops::evaluate::Call;
use crate::ops::vocabulary::{Spelling, Vocabulary};
use crate::ops::{Cell, Fault, Word};

/// For a lane of the result, the pairs of operand lanes whose products go into it.
type Pairing = fn([usize; 3], usize) -> Option<Vec<(usize, usize)>>;

pub(super) fn define(v: &mut Vocabulary) {
    for (stem, pairing) in [("matrix", matrix as Pairing), ("window", window)] {
        let signs = [
            ("mac.ss", [true, true]),
            ("mac.su", [true, false]),
            ("mac.us", [false, true]),
            ("mac.uu", [false, false]),
        ];
        for (name, signs) in signs.map(|(name, signs)| (name, Some(signs))).into_iter().chain([("fmac", None)]) {
            let typing = move |operands: &[Type], _: Option<Type>| {
                let &[a, b, c] = operands else { return Err("takes two factors and an accumulator".to_owned()) };
                let has_lanes = match signs {
                    Some(_) => operands.iter().all(|ty| ty.is_int() && ty.is_numeric()),
                    None => [a, b, c].map(Type::lane_type) == [Type::BF16, Type::BF16, Type::F32],
                };
                let has_shape = operands.iter().all(|ty| ty.is_vector())
                    && pairing([a, b, c].map(|ty| ty.lanes as usize), 0).is_some();
                if has_lanes && has_shape {
                    Ok(c)
                } else {
                    Err(format!("needs vectors whose lane counts make a {stem} product"))
                }
            };
            v.typed_by(&format!("{stem}.{name}"), typing)
                .spelled(Spelling::Virtual)
                .means(move |call| evaluate(call, pairing, signs));
        }
    }
}

/// A row-major M x K matrix times a K x N one.
fn matrix([a, b, c]: [usize; 3], at: usize) -> Option<Vec<(usize, usize)>> {
    let m = (a * c / b).isqrt().max(1);
    let (k, n) = (a / m, c / m);
    ([m * k, k * n, m * n] == [a, b, c]).then(|| (0..k).map(|term| (at / n * k + term, term * n + at % n)).collect())
}

/// The second operand's taps, slid along the first.
fn window([a, taps, c]: [usize; 3], at: usize) -> Option<Vec<(usize, usize)>> {
    (a == c + taps - 1).then(|| (0..taps).map(|tap| (at + tap, tap)).collect())
}

fn evaluate(call: &mut Call, pairing: Pairing, signs: Option<[bool; 2]>) -> Result<Cells, Fault> {
    let [a, b, c] = [0, 1, 2].map(|operand| &call.operands[operand].cells);
    let lane = |at: usize| {
        let pairs = pairing([a.len(), b.len(), c.len()], at).ok_or(Fault::Unknown)?;
        let factors = pairs.iter().map(|&(i, j)| (a[i].bits, b[j].bits));
        let bits = match signs {
            Some(signs) => {
                let width = call.ty.lane_bits();
                factors.map(|(a, b)| datapath::multiply(a, b, signs, width)).fold(Word::new(width, 0), Word::plus)
                    + c[at].bits
            }
            None => {
                let products: Vec<Addend> = factors.map(|(a, b)| Addend::product(a, b)).collect();
                datapath::sum_of_products(call.machine, &products, Some(c[at].bits))
            }
        };
        let inputs: Vec<Cell> = pairs.iter().flat_map(|&(i, j)| [a[i], b[j]]).chain([c[at]]).collect();
        Ok(Cell::computed(bits, &inputs))
    };
    (0..c.len()).map(lane).collect()
}
