//! Integer arithmetic, comparisons and casts.

use super::{BY_OPERAND, BY_RESULT_AND_OPERAND};
use crate::ir::Flags;
use crate::ops::Word;
use crate::ops::evaluate::LaneCall;
use crate::ops::vocabulary::{Spelling, Vocabulary};

const BINARY: &str = "I I -> I";
const SIGNS: [(char, Word); 2] = [('s', Word::TRUE), ('u', Word::FALSE)];

/// An operation that can overflow.
#[derive(Clone, Copy, PartialEq)]
enum Wrapping {
    Add,
    Sub,
    Mul,
}

impl Wrapping {
    fn value(self, a: Word, b: Word) -> Word {
        match self {
            Wrapping::Add => a + b,
            Wrapping::Sub => a - b,
            Wrapping::Mul => a * b,
        }
    }

    fn overflows(self, a: Word, b: Word, signed: Word) -> Word {
        let (result, width) = (self.value(a, b), a.width());
        match self {
            Wrapping::Add => signed.select(((a ^ result) & (b ^ result)).sign(), result.ult(a)),
            Wrapping::Sub => signed.select(((a ^ b) & (a ^ result)).sign(), a.ult(b)),
            Wrapping::Mul if width <= 32 => {
                let wide = |x: Word| x.extend(signed, 2 * width);
                !(wide(a) * wide(b)).equals(wide(result))
            }
            // The full product would not fit a word.
            Wrapping::Mul => {
                let magnitude = |x: Word| signed.select(x.abs(), x);
                let largest = signed.select(!Word::signed_min(width) + (a ^ b).sign().zext(width), a.like(-1));
                a.any() & largest.udiv(magnitude(a)).ult(magnitude(b))
            }
        }
    }
}

pub(super) fn define(v: &mut Vocabulary) {
    arithmetic(v);
    bitwise(v);
    comparisons(v);
    casts(v);
    counting(v);
}

fn arithmetic(v: &mut Vocabulary) {
    for (name, op) in [("add", Wrapping::Add), ("sub", Wrapping::Sub), ("mul", Wrapping::Mul)] {
        let commutes = op != Wrapping::Sub;
        v.spelling = Spelling::Keyword;
        let plain = v.lanewise(name, BINARY, move |x| {
            x.promises(Flags::NSW, |x| op.overflows(x[0], x[1], Word::TRUE));
            x.promises(Flags::NUW, |x| op.overflows(x[0], x[1], Word::FALSE));
            op.value(x[0], x[1])
        });
        plain.is_commutative = commutes;

        v.spelling = BY_OPERAND;
        for (sign, signed) in SIGNS {
            let checked = v.any_lanes(&format!("llvm.{sign}{name}.with.overflow"), "I I -> I i1").means(move |call| {
                let mut cells = call.each_lane(|x| op.value(x[0], x[1]));
                cells.extend(call.each_lane(|x| op.overflows(x[0], x[1], signed)));
                Ok(cells)
            });
            checked.is_commutative = commutes;
            if op != Wrapping::Mul {
                let saturating = v.lanewise(&format!("llvm.{sign}{name}.sat"), BINARY, move |x| {
                    let unsigned_limit = Word::from_bool(op == Wrapping::Add).mask(x.width());
                    let limit = signed.select(signed_limit(x[0]), unsigned_limit);
                    op.overflows(x[0], x[1], signed).select(limit, op.value(x[0], x[1]))
                });
                saturating.is_commutative = commutes;
            }
        }
    }

    v.spelling = Spelling::Keyword;
    for (sign, signed) in SIGNS {
        v.lanewise(&format!("{sign}div"), BINARY, move |x| {
            let (a, b) = division_magnitudes(x, signed);
            x.promises(Flags::EXACT, |_| a.urem(b).any());
            a.udiv(b).negate_if(signed & (x[0].sign() ^ x[1].sign()))
        })
        .traps();
        v.lanewise(&format!("{sign}rem"), BINARY, move |x| {
            let (a, b) = division_magnitudes(x, signed);
            a.urem(b).negate_if(signed & x[0].sign())
        })
        .traps();
    }

    v.spelling = BY_OPERAND;
    v.lanewise("llvm.abs", "I !i1 -> I", |x| {
        x.poison_if(x[1] & x[0].equals(Word::signed_min(x.width())));
        x[0].abs()
    });
}

/// The signed extreme on the side of `value`.
fn signed_limit(value: Word) -> Word {
    let least = Word::signed_min(value.width());
    value.sign().select(least, !least)
}

/// Marks the divisions that are undefined, and gives the operands without their signs.
fn division_magnitudes(x: &mut LaneCall, signed: Word) -> (Word, Word) {
    let may_be_least = x[0].equals(Word::signed_min(x.width())) | x.cells[0].poison.any();
    x.undefined_if(x[1].is(0) | x.cells[1].poison.any() | signed & may_be_least & x[1].is(-1));
    (signed.select(x[0].abs(), x[0]), signed.select(x[1].abs(), x[1]))
}

fn bitwise(v: &mut Vocabulary) {
    v.spelling = Spelling::Keyword;
    logic(v, "and", Word::and, |bits| !bits);
    logic(v, "or", Word::or, |bits| bits);
    logic(v, "xor", Word::xor, |_| 0);

    v.lanewise("shl", BINARY, |x| {
        let shifted = x[0].lshl(shift_amount(x));
        x.promises(Flags::NSW, |x| !shifted.ashr(x[1]).equals(x[0]));
        x.promises(Flags::NUW, |x| !shifted.lshr(x[1]).equals(x[0]));
        shifted
    });
    for (name, shift) in [("lshr", Word::lshr as fn(Word, Word) -> Word), ("ashr", Word::ashr)] {
        v.lanewise(name, BINARY, move |x| {
            let shifted = shift(x[0], shift_amount(x));
            x.promises(Flags::EXACT, |x| !shifted.lshl(x[1]).equals(x[0]));
            shifted
        });
    }

    v.spelling = BY_OPERAND;
    for (sign, signed) in SIGNS {
        v.lanewise(&format!("llvm.{sign}shl.sat"), BINARY, move |x| {
            let shifted = x[0].lshl(shift_amount(x));
            let fits = signed.select(shifted.ashr(x[1]), shifted.lshr(x[1])).equals(x[0]);
            fits.select(shifted, signed.select(signed_limit(x[0]), x[0].like(-1)))
        });
    }
    for (name, is_left) in [("llvm.fshl", true), ("llvm.fshr", false)] {
        v.lanewise(name, "I I I -> I", move |x| {
            let width = x[0].like(x.width().into());
            let amount = x[2].urem(width);
            let (up, down) = if is_left { (amount, width - amount) } else { (width - amount, amount) };
            x[0].lshl(up) | x[1].lshr(down)
        });
    }
    v.lanewise("llvm.bitreverse", "I -> I", |x| reverse(x[0], 1));
    v.lanewise("llvm.bswap", "I -> I", |x| reverse(x[0], 8))
        .requires(|ty, _| ty.lane_bits() % 16 == 0, "needs an even number of bytes");
}

/// A bitwise operation. Masking is how code discards unspecified bits, so those are followed bit by bit:
/// `deciding` gives the bits of one operand that fix the result whatever the other holds.
fn logic(v: &mut Vocabulary, name: &str, op: fn(Word, Word) -> Word, deciding: fn(u64) -> u64) {
    v.any_lanes(name, BINARY).lanewise().commutative().means(move |call| {
        let mut cells = call.each_lane(|x| {
            x.promises(Flags::DISJOINT, |x| (x[0] & x[1]).any());
            op(x[0], x[1])
        });
        for ((cell, a), b) in cells.iter_mut().zip(&call.operands[0].cells).zip(&call.operands[1].cells) {
            let [by_a, by_b] = [a, b].map(|x| x.bits.known().map_or(0, deciding) & !x.undef);
            cell.undef = (a.undef | b.undef) & !(by_a | by_b);
        }
        Ok(cells)
    });
}

fn shift_amount(x: &mut LaneCall) -> Word {
    x.poison_if(!x[1].is_below(x.width().into()));
    x[1]
}

/// Reverses the order of the groups of `size` bits.
fn reverse(value: Word, size: u32) -> Word {
    (1..value.width() / size).fold(value.slice(0, size), |high, index| high.above(value.slice(index * size, size)))
}

fn comparisons(v: &mut Vocabulary) {
    v.spelling = Spelling::Keyword;
    let mut predicate = |name: &str, holds: fn(Word, Word, Word) -> Word, signed: Word| {
        let definition = v.lanewise(&format!("icmp.{name}"), "C C -> i1", move |x| {
            x.promises(Flags::SAMESIGN, |x| x[0].sign() ^ x[1].sign());
            holds(x[0], x[1], signed)
        });
        definition.is_commutative = matches!(name, "eq" | "ne");
    };
    predicate("eq", |a, b, _| a.equals(b), Word::FALSE);
    predicate("ne", |a, b, _| !a.equals(b), Word::FALSE);
    for (sign, signed) in SIGNS {
        predicate(&format!("{sign}lt"), |a, b, signed| a.less(b, signed), signed);
        predicate(&format!("{sign}gt"), |a, b, signed| b.less(a, signed), signed);
        predicate(&format!("{sign}le"), |a, b, signed| !b.less(a, signed), signed);
        predicate(&format!("{sign}ge"), |a, b, signed| !a.less(b, signed), signed);
    }

    v.spelling = BY_OPERAND;
    for (sign, signed) in SIGNS {
        v.lanewise(&format!("llvm.{sign}max"), BINARY, move |x| x[0].less(x[1], signed).select(x[1], x[0]))
            .commutative();
        v.lanewise(&format!("llvm.{sign}min"), BINARY, move |x| x[0].less(x[1], signed).select(x[0], x[1]))
            .commutative();
        v.lanewise(&format!("llvm.{sign}cmp"), "I I -> J", move |x| {
            x[1].less(x[0], signed).zext(x.width()) - x[0].less(x[1], signed).zext(x.width())
        })
        .spelled(BY_RESULT_AND_OPERAND)
        .requires(|_, result| result.lane_bits() >= 2, "needs a result of at least two bits");
    }
}

fn casts(v: &mut Vocabulary) {
    v.spelling = Spelling::Keyword;
    v.lanewise("trunc", "I -> J", |x| {
        let low = x[0].slice(0, x.width());
        x.promises(Flags::NSW, |x| !low.sext(x[0].width()).equals(x[0]));
        x.promises(Flags::NUW, |x| !low.zext(x[0].width()).equals(x[0]));
        low
    })
    .requires(|from, to| to.lane_bits() < from.lane_bits(), "must narrow");
    v.lanewise("zext", "I -> J", |x| {
        x.promises(Flags::NNEG, |x| x[0].sign());
        x[0].zext(x.width())
    })
    .requires(|from, to| to.lane_bits() > from.lane_bits(), "must widen");
    v.lanewise("sext", "I -> J", |x| x[0].sext(x.width()))
        .requires(|from, to| to.lane_bits() > from.lane_bits(), "must widen");

    // Addresses belong to the interpreter's memory, so these have types but no meaning here.
    for (name, signature) in [("ptrtoint", "P -> I"), ("inttoptr", "I -> P"), ("addrspacecast", "P -> Q")] {
        v.any_lanes(name, signature).lanewise();
    }
}

fn counting(v: &mut Vocabulary) {
    v.spelling = BY_OPERAND;
    for (name, from_top) in [("llvm.ctlz", true), ("llvm.cttz", false)] {
        v.lanewise(name, "I !i1 -> I", move |x| {
            x.poison_if(x[1] & x[0].is(0));
            let (_, zeros) = if from_top { x[0] } else { reverse(x[0], 1) }.normalize();
            x[0].is(0).select(x[0].like(x.width().into()), zeros.zext(x.width()))
        });
    }
    v.lanewise("llvm.ctpop", "I -> I", |x| {
        (0..x.width()).fold(Word::new(7, 0), |count, index| count + x[0].bit(index).zext(7)).zext(x.width())
    });
}
