//! The target-neutral operations that the engine builds or looks for, with their algebraic properties.
//!
//! Rust code matches on a [`Generic`], and never on an operation's name. Operations that only rules mention, such as
//! `llvm.sin`, need no variant.
//!
//! ```
//! use aie_eqsat::ops::{Generic, ICmp, Op};
//!
//! assert_eq!(Op::named("icmp.ult").and_then(Op::generic), Some(Generic::ICmp(ICmp::Ult)));
//! assert_eq!(Op::named("llvm.vector.reduce.fmax").and_then(Op::reduces), Some(Generic::MaxNum));
//! ```

use super::domain::float::from_f64;
use super::predicate::{FCmp, ICmp};
use crate::ir::{Element, Flags, Type, low_bits};

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Generic {
    Add,
    Sub,
    Mul,
    SDiv,
    UDiv,
    SRem,
    URem,
    And,
    Or,
    Xor,
    Shl,
    LShr,
    AShr,
    SMax,
    SMin,
    UMax,
    UMin,
    Abs,
    Ctlz,
    Cttz,
    Ctpop,
    ICmp(ICmp),

    FNeg,
    FAbs,
    FAdd,
    FSub,
    FMul,
    FDiv,
    FRem,
    Fma,
    FMulAdd,
    MaxNum,
    MinNum,
    Maximum,
    Minimum,
    MaximumNum,
    MinimumNum,
    IsFPClass,
    FCmp(FCmp),

    Trunc,
    ZExt,
    SExt,
    FPTrunc,
    FPExt,
    FPToSI,
    FPToUI,
    SIToFP,
    UIToFP,
    PtrToInt,
    IntToPtr,
    AddrSpaceCast,
    Bitcast,

    Select,
    Freeze,
    ExtractElement,
    InsertElement,
    ShuffleVector,
}

use Generic::*;

/// Each variant but the comparisons, with its name in the vocabulary.
const NAMES: &[(Generic, &str)] = &[
    (Add, "add"),
    (Sub, "sub"),
    (Mul, "mul"),
    (SDiv, "sdiv"),
    (UDiv, "udiv"),
    (SRem, "srem"),
    (URem, "urem"),
    (And, "and"),
    (Or, "or"),
    (Xor, "xor"),
    (Shl, "shl"),
    (LShr, "lshr"),
    (AShr, "ashr"),
    (SMax, "llvm.smax"),
    (SMin, "llvm.smin"),
    (UMax, "llvm.umax"),
    (UMin, "llvm.umin"),
    (Abs, "llvm.abs"),
    (Ctlz, "llvm.ctlz"),
    (Cttz, "llvm.cttz"),
    (Ctpop, "llvm.ctpop"),
    (FNeg, "fneg"),
    (FAbs, "llvm.fabs"),
    (FAdd, "fadd"),
    (FSub, "fsub"),
    (FMul, "fmul"),
    (FDiv, "fdiv"),
    (FRem, "frem"),
    (Fma, "llvm.fma"),
    (FMulAdd, "llvm.fmuladd"),
    (MaxNum, "llvm.maxnum"),
    (MinNum, "llvm.minnum"),
    (Maximum, "llvm.maximum"),
    (Minimum, "llvm.minimum"),
    (MaximumNum, "llvm.maximumnum"),
    (MinimumNum, "llvm.minimumnum"),
    (IsFPClass, "llvm.is.fpclass"),
    (Trunc, "trunc"),
    (ZExt, "zext"),
    (SExt, "sext"),
    (FPTrunc, "fptrunc"),
    (FPExt, "fpext"),
    (FPToSI, "fptosi"),
    (FPToUI, "fptoui"),
    (SIToFP, "sitofp"),
    (UIToFP, "uitofp"),
    (PtrToInt, "ptrtoint"),
    (IntToPtr, "inttoptr"),
    (AddrSpaceCast, "addrspacecast"),
    (Bitcast, "bitcast"),
    (Select, "select"),
    (Freeze, "freeze"),
    (ExtractElement, "extractelement"),
    (InsertElement, "insertelement"),
    (ShuffleVector, "shufflevector"),
];

impl Generic {
    /// Every variant, with its name in the vocabulary.
    pub(super) fn all() -> impl Iterator<Item = (Generic, String)> {
        let plain = NAMES.iter().map(|&(generic, name)| (generic, name.to_owned()));
        let integer = ICmp::ALL.map(|predicate| (predicate.into(), format!("icmp.{predicate}")));
        let float = FCmp::ALL.map(|predicate| (predicate.into(), format!("fcmp.{predicate}")));
        plain.chain(integer).chain(float)
    }

    /// Whether terms may be regrouped under it, given the operation's fast-math flags.
    pub fn is_associative(self, flags: Flags) -> bool {
        match self {
            FAdd | FMul => flags.contains(Flags::REASSOC),
            Add | Mul | And | Or | Xor => true,
            _ => self.is_extreme(),
        }
    }

    /// Whether it is a minimum or a maximum.
    pub fn is_extreme(self) -> bool {
        matches!(self, SMax | SMin | UMax | UMin | MaxNum | MinNum | Maximum | Minimum | MaximumNum | MinimumNum)
    }

    /// Whether the same operands always give the same bits of this type, in any `--fp` mode and in any form.
    pub fn is_repeatable(self, ty: Type) -> bool {
        self != Freeze && (!ty.is_float() || matches!(self, FPExt | FNeg | FAbs | Select | Bitcast))
    }

    pub fn is_float_addition(self) -> bool {
        matches!(self, FAdd | FSub)
    }

    pub fn is_comparison(self) -> bool {
        matches!(self, Generic::ICmp(_) | Generic::FCmp(_))
    }

    pub fn is_integer_extension(self) -> bool {
        matches!(self, SExt | ZExt)
    }

    /// The comparison that gives the same result with its operands swapped.
    pub fn swapped(self) -> Option<Generic> {
        match self {
            Generic::ICmp(predicate) => Some(predicate.swapped().into()),
            Generic::FCmp(predicate) => Some(predicate.swapped().into()),
            _ => None,
        }
    }

    /// The bits of the lane that leaves the other operand unchanged.
    pub fn identity(self, ty: Type) -> Option<u64> {
        let sign = 1_u64 << (ty.lane_bits() - 1);
        let float = |value: f64| match ty.element {
            Element::Float(format) => Some(from_f64(format, value)),
            _ => None,
        };
        match self {
            Add | Or | Xor | UMax => Some(0),
            Mul => Some(1),
            And | UMin => Some(low_bits(u64::MAX, ty.lane_bits())),
            SMax | FAdd => Some(sign),
            SMin => Some(sign - 1),
            FMul => float(1.0),
            Maximum => float(f64::NEG_INFINITY),
            Minimum => float(f64::INFINITY),
            MaxNum | MinNum | MaximumNum | MinimumNum => float(f64::NAN),
            _ => None,
        }
    }
}

impl From<ICmp> for Generic {
    fn from(predicate: ICmp) -> Generic {
        Generic::ICmp(predicate)
    }
}

impl From<FCmp> for Generic {
    fn from(predicate: FCmp) -> Generic {
        Generic::FCmp(predicate)
    }
}
