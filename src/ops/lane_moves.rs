//! The rule language's own lane moves. They work on bits, so they apply to scalars and to `i1` lanes too.

use super::signature::required;
use super::vocabulary::{Spelling, Vocabulary};
use super::{LaneMap, Run};
use crate::ir::Type;

pub(super) fn define(v: &mut Vocabulary) {
    v.spelling = Spelling::Virtual;

    // The operands' bits, first lowest. Unless stated, the result has the first operand's element.
    v.typed_by("concat", |operands, stated| {
        if operands.len() < 2 || operands.iter().any(|ty| ty.bits() == 0) {
            return Err("joins two or more numbers or vectors".to_owned());
        }
        let bits = operands.iter().fold(0, |bits: u32, ty| bits.saturating_add(ty.bits()));
        let result = stated.unwrap_or(operands[0].with_lanes(bits / operands[0].lane_bits()));
        if result.bits() == bits { Ok(result) } else { Err(format!("gives {bits} bits")) }
    })
    .moves(|site| Some((0..).zip(site.operands).map(|(index, ty)| Run::of(index, 0, ty.bits())).collect()));

    // `part<T>(x, k)`: the k-th T-sized piece of x.
    v.typed_by("part", |operands, stated| match (operands, required(stated)?) {
        ([whole, Type::I32], part) if (1..=whole.bits()).contains(&part.bits()) => Ok(part),
        _ => Err("takes a value at least as wide as its result, and an i32".to_owned()),
    })
    .moves(|site| {
        let bits = site.ty.bits();
        Some(LaneMap(vec![Run::of(0, site.index(1, site.operands[0].bits() / bits)? * bits, bits)]))
    });

    // `pad<T>(x)`: x, then bits that are unspecified but not poison.
    v.typed_by("pad", |operands, stated| match (operands, required(stated)?) {
        ([part], whole) if (1..=whole.bits()).contains(&part.bits()) => Ok(whole),
        _ => Err("takes one value, no wider than its result".to_owned()),
    })
    .moves(|site| Some(LaneMap::overlay(site.ty.bits(), None, 0, 0, site.operands[0].bits())));
}
