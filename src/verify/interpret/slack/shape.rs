//! Sorts operations by how their results follow their operands.

use crate::ir::{Flags, Type};
use crate::ops::Op;
use smallvec::SmallVec;

/// What tracking needs to know of an operation.
pub struct Shape {
    pub(super) op: Op,
    pub(super) class: Class,
    pub(super) name: &'static str,
    pub(super) flags: Flags,
    pub(super) ty: Type,
    pub(super) operands: SmallVec<[Type; 3]>,
    /// Whether a sum may take the product unrounded.
    pub(super) may_fuse: bool,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Class {
    /// Each lane of the result is one lane of an operand.
    Move,
    Cast,
    /// A `bitcast` to lanes of another width.
    Regroup,
    Compare,
    Sum,
    Product,
    MultiplyAdd,
    Quotient,
    Root,
    Library,
    Narrowing,
    /// Other operations on floats that are monotonic, or that are so on each side of zero.
    Monotonic,
    MonotonicInt,
    Irregular,
}

impl Shape {
    pub fn new(op: Op, flags: Flags, ty: Type, operands: &[Type], may_fuse: bool) -> Shape {
        let name = op.name().trim_start_matches("llvm.").trim_start_matches("vector.reduce.");
        let name = name.strip_suffix('f').filter(|_| ty == Type::F32 && !name.contains('.')).unwrap_or(name);
        let class = match name.split('.').next().unwrap_or(name) {
            "select" | "freeze" | "shufflevector" | "extractelement" | "insertelement" => Class::Move,
            "bitcast" if operands[0].lane_bits() == ty.lane_bits() => Class::Cast,
            "bitcast" => Class::Regroup,
            "fcmp" | "icmp" => Class::Compare,
            "fadd" | "fsub" | "__addsf3" | "__subsf3" => Class::Sum,
            "fmul" | "__mulsf3" => Class::Product,
            "fma" | "fmuladd" => Class::MultiplyAdd,
            "fdiv" | "__divsf3" => Class::Quotient,
            "sqrt" => Class::Root,
            "exp" | "exp2" | "exp10" | "expm1" | "log" | "log2" | "log10" | "log1p" | "pow" | "powi" | "sin"
            | "cos" | "tan" | "asin" | "acos" | "atan" | "atan2" | "sinh" | "cosh" | "tanh" | "erf" | "cbrt" => {
                Class::Library
            }
            "fptrunc" | "sitofp" | "uitofp" => Class::Narrowing,
            "fneg" | "fabs" | "copysign" | "fpext" | "fptosi" | "fptoui" | "floor" | "ceil" | "round" | "roundeven"
            | "rint" | "nearbyint" | "minnum" | "maxnum" | "minimum" | "maximum" | "fmin" | "fmax" | "fminimum"
            | "fmaximum" => Class::Monotonic,
            "trunc" if ty.is_float() => Class::Monotonic,
            "trunc" | "zext" | "sext" | "add" | "sub" | "smin" | "smax" | "umin" | "umax" | "ashr" => {
                Class::MonotonicInt
            }
            "and" | "or" | "xor" if ty.lane_bits() == 1 => Class::MonotonicInt,
            _ => Class::Irregular,
        };
        let class = if class != Class::Move && !ty.is_numeric() { Class::Irregular } else { class };
        Shape { op, class, name, flags, ty, operands: operands.into(), may_fuse }
    }

    pub fn regroups(&self) -> bool {
        self.class == Class::Regroup
    }

    /// The lanes of an operand that a lane of the result is computed from, for operations that are not moves.
    pub(super) fn sources(&self, operand: usize, lane: usize) -> std::ops::Range<usize> {
        let count = self.operands[operand].lane_count() as usize;
        if self.regroups() {
            let (from, to) = (self.operands[0].lane_bits() as usize, self.ty.lane_bits() as usize);
            return lane * to / from..((lane + 1) * to).div_ceil(from);
        }
        if count == self.ty.lane_count() as usize { lane..lane + 1 } else { 0..count }
    }
}
