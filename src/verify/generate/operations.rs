//! The generic operations that programs are made of, each written so that no input makes it undefined.

use super::writer::{Operand, Writer};
use crate::ir::{Compound, Type};

pub const ELEMENTS: [Type; 9] =
    [Type::I32, Type::I16, Type::I8, Type::BF16, Type::F32, Type::I64, Type::F16, Type::F64, Type::I1];

const INT_COMMON: &str = "add sub mul and or xor shl lshr ashr llvm.smin llvm.smax llvm.umin llvm.umax";
const INT_RARE: &str = "llvm.abs llvm.sadd.sat llvm.uadd.sat llvm.ssub.sat llvm.usub.sat llvm.ctlz llvm.bswap \
    llvm.sadd.with.overflow llvm.uadd.with.overflow llvm.ssub.with.overflow llvm.usub.with.overflow \
    llvm.scmp llvm.ucmp";
const INT_COSTLY: &str = "udiv sdiv urem srem llvm.cttz llvm.ctpop llvm.bitreverse llvm.fshl llvm.fshr \
    llvm.smul.with.overflow llvm.umul.with.overflow";
const FLOAT_COMMON: &str = "fadd fmul fsub fneg llvm.fmuladd llvm.fabs llvm.maxnum llvm.minnum";
const FLOAT_RARE: &str = "llvm.maximum llvm.minimum llvm.copysign llvm.floor llvm.ceil llvm.trunc llvm.round \
    llvm.roundeven llvm.rint llvm.nearbyint";
const FLOAT_COSTLY: &str =
    "fdiv llvm.fma llvm.sqrt llvm.exp llvm.exp2 llvm.log llvm.tanh frem llvm.log2 llvm.pow llvm.sin llvm.cos";

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Rarity {
    Common,
    Rare,
    /// Their recipes are long, so a program with one takes many times as long to optimize.
    Costly,
}

/// The lane-wise operations from `ty` to `ty`, up to a rarity.
pub fn arithmetic(ty: Type, rarity: Rarity) -> Vec<&'static str> {
    let lists =
        if ty.is_float() { [FLOAT_COMMON, FLOAT_RARE, FLOAT_COSTLY] } else { [INT_COMMON, INT_RARE, INT_COSTLY] };
    let applies = |name: &&str| match *name {
        "llvm.bswap" => ty.lane_bits().is_multiple_of(16),
        "llvm.scmp" | "llvm.ucmp" | "sdiv" | "srem" => ty.lane_bits() > 1,
        _ => true,
    };
    lists[..=rarity as usize].iter().flat_map(|list| list.split_whitespace()).filter(applies).collect()
}

pub fn predicates(ty: Type) -> &'static [&'static str] {
    match ty.is_float() {
        true => &["olt", "ogt", "ole", "oge", "oeq", "one", "ult", "ugt", "ule", "uge", "ueq", "une", "ord", "uno"],
        false => &["slt", "sgt", "sle", "sge", "eq", "ne", "ult", "ugt", "ule", "uge"],
    }
}

/// The suffixes of `llvm.vector.reduce`.
pub fn reductions(ty: Type) -> &'static [&'static str] {
    match ty.is_float() {
        true => &["fadd", "fmax", "fmin", "fmaximum", "fminimum", "fmul"],
        false => &["add", "smax", "smin", "umax", "umin", "and", "or", "xor", "mul"],
    }
}

pub fn arity(name: &str) -> usize {
    const UNARY: &str = "fneg abs ctlz cttz ctpop bswap bitreverse fabs sqrt floor ceil trunc round roundeven rint \
        nearbyint exp exp2 log log2 tanh sin cos";
    match name.trim_start_matches("llvm.") {
        "fshl" | "fshr" | "fma" | "fmuladd" => 3,
        name if UNARY.split_whitespace().any(|unary| unary == name) => 1,
        _ => 2,
    }
}

impl Writer {
    /// Applies one of [`arithmetic`]. Each of `flags` has a space before it.
    pub fn apply(&mut self, name: &str, flags: &str, operands: &[Operand]) -> Operand {
        let (first, ty) = (&operands[0], operands[0].ty);
        let mut arguments: Vec<_> = operands.iter().collect();
        let mangled = format!("{name}.{}", ty.short());
        let second = match name {
            "fneg" => return self.value(ty, format_args!("fneg{flags} {first}")),
            "shl" | "lshr" | "ashr" => self.guarded("and", &operands[1], i64::from(ty.lane_bits()) - 1),
            "udiv" | "urem" => self.guarded("or", &operands[1], 1),
            // Neither 0 nor -1.
            "sdiv" | "srem" => {
                let even = self.guarded("and", &operands[1], -2);
                self.guarded("or", &even, 2)
            }
            "llvm.abs" | "llvm.ctlz" | "llvm.cttz" => {
                let is_poison_at_edge = Operand::int(Type::I1, 0);
                arguments.push(&is_poison_at_edge);
                return self.call("", ty, &mangled, &arguments);
            }
            "llvm.scmp" | "llvm.ucmp" => return self.call("", ty, &format!("{mangled}.{}", ty.short()), &arguments),
            _ if name.ends_with(".with.overflow") => {
                let flag = Type::I1.with_lanes(ty.lanes);
                let pair = Type::compound(Compound::Struct { fields: vec![ty, flag], packed: false });
                let pair = self.call("", pair, &mangled, &arguments);
                let value = self.value(ty, format_args!("extractvalue {pair}, 0"));
                let has_overflowed = self.value(flag, format_args!("extractvalue {pair}, 1"));
                let inverted = self.with_constant("xor", &value, -1);
                return self.select(&has_overflowed, &inverted, &value);
            }
            _ if name.starts_with("llvm.") => return self.call(flags, ty, &mangled, &arguments),
            _ => operands[1].clone(),
        };
        self.binary(&format!("{name}{flags}"), first, &second)
    }

    /// `and` or `or` with a constant. A scalar literal stays one, as it would in an optimized input.
    fn guarded(&mut self, keyword: &str, value: &Operand, mask: i64) -> Operand {
        match value.text.parse::<i64>() {
            Ok(literal) => Operand::int(value.ty, if keyword == "and" { literal & mask } else { literal | mask }),
            Err(_) => self.with_constant(keyword, value, mask),
        }
    }

    /// Applies one of [`reductions`].
    pub fn reduce(&mut self, name: &str, flags: &str, start: &Operand, vector: &Operand) -> Operand {
        let arguments = if matches!(name, "fadd" | "fmul") { &[start, vector][..] } else { &[vector] };
        self.call(flags, vector.ty.lane_type(), &format!("llvm.vector.reduce.{name}.{}", vector.ty.short()), arguments)
    }
}
