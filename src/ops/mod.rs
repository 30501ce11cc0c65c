//! The vocabulary: each operation's type rule, effects and meaning, written once.
//!
//! An operation is a row in a table, with a signature and a closure over [`Word`]s. Words are known or symbolic, so
//! that closure serves constant folding, the interpreter and the prover alike. A generic operation has its LangRef
//! meaning; each target adds its intrinsics in a module of its own.
//!
//! ```
//! use aie_eqsat::ir::{Constant, Flags, Type};
//! use aie_eqsat::ops::{Modes, Op};
//!
//! let (a, b) = (Constant::splat(Type::I8, 200), Constant::splat(Type::I8, 100));
//! let sum = Op::named("llvm.uadd.sat").unwrap().fold(Flags::empty(), Modes::default(), Type::I8, &[&a, &b]);
//! assert_eq!(sum, Some(Constant::splat(Type::I8, 255)));
//! ```

mod aie;
mod builtin;
mod datum;
pub mod domain;
mod evaluate;
mod generic;
mod hint;
mod intel;
mod lane_map;
mod lane_moves;
mod llvm;
mod machine;
mod moderate;
mod predicate;
mod signature;
mod spelling;
#[cfg(test)]
mod tests;
mod vocabulary;

pub use aie::{AIE_TARGETS, Arithmetic, Generation, LookUp, Quirk, QuirkSet, Quirks};
pub use builtin::is_nobuiltin;
pub use datum::{Cell, Cells, Datum, numeric_fields};
pub use domain::Word;
pub use evaluate::{LaneFunction, format_of};
pub use generic::Generic;
pub use hint::Hint;
pub use intel::{ElementCall, Reduction, Region, RegionOp};
pub use lane_map::{LaneMap, Run};
pub use machine::{Fault, Filler, Machine};
pub use moderate::MODERATE_EXPONENT;
pub use predicate::{FCmp, ICmp};

use crate::ir::{Constant, Flags, Type};
use std::fmt;
use vocabulary::{Definition, Meaning, Spelling, Typing, VOCABULARY};

/// How far results may depart from LLVM's LangRef. Each mode allows what the ones before it do.
#[derive(
    Clone,
    Copy,
    Debug,
    Default,
    PartialEq,
    Eq,
    PartialOrd,
    Ord,
    Hash,
    clap::ValueEnum,
    serde::Serialize,
    serde::Deserialize,
)]
#[serde(rename_all = "lowercase")]
pub enum FpMode {
    /// Nothing beyond the input's own fast-math flags
    #[default]
    Exact,
    /// Subnormals may become zero, and a zero may lose its sign
    Flush,
    /// Also reassociation, contraction, the device's own adder and approximations with a stated error
    Fast,
    /// Also bf16 matrix products in block floating point, which keeps 7 bits of each factor, where the target has it
    Block,
}

impl FpMode {
    /// The fast-math flags that the mode grants to every operation.
    pub fn implied_flags(self) -> Flags {
        match self {
            FpMode::Exact => Flags::empty(),
            FpMode::Flush => Flags::NSZ,
            FpMode::Fast | FpMode::Block => Flags::FAST - Flags::NNAN - Flags::NINF,
        }
    }
}

/// The values that an operation needs in the control registers. `None` means that any value will do.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Modes {
    pub rounding: Option<u8>,
    pub saturation: Option<u8>,
}

impl Modes {
    /// The documented values of `crRnd`: down, up, to zero and from zero, then the same for ties only, then ties to
    /// even and to odd.
    pub const ROUNDINGS: [u8; 10] = [0, 1, 2, 3, 8, 9, 10, 11, 12, 13];
    /// The documented values of `crSat`: wrap, clamp, and clamp symmetrically.
    pub const SATURATIONS: [u8; 3] = [0, 1, 3];
}

/// Which control registers change an operation's result.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct ModesRead {
    pub rounding: bool,
    pub saturation: bool,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Effects {
    Pure,
    /// LLVM holds that it reads control registers. [`Op::modes_read`] says which of them matter, if any.
    ReadsControl,
    /// It keeps its place among all other effects.
    Ordered,
}

/// An operation, without its types. Operations sort in the order of their definitions.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Op(u16);

impl Op {
    pub fn named(name: &str) -> Option<Op> {
        VOCABULARY.by_name.get(name).copied()
    }

    /// An operation that the code names, and so must exist.
    pub fn known(name: &str) -> Op {
        Op::named(name).unwrap_or_else(|| panic!("the vocabulary lacks {name}"))
    }

    pub fn all() -> impl Iterator<Item = Op> {
        (0..VOCABULARY.definitions.len() as u16).map(Op)
    }

    fn definition(self) -> &'static Definition {
        &VOCABULARY.definitions[usize::from(self.0)]
    }

    pub fn name(self) -> &'static str {
        &self.definition().name
    }

    /// Whether each lane of the result depends on that lane of the operands alone, at any lane count.
    /// `bitcast` counts, though it can also change the lane count: see [`Op::is_lanewise_at`].
    pub fn is_lanewise(self) -> bool {
        self.definition().is_lanewise
    }

    /// Whether the operation is lane-wise at these types.
    pub fn is_lanewise_at(self, ty: Type, operands: &[Type]) -> bool {
        let has_lanes = |(index, operand): (usize, &Type)| operand.lanes == ty.lanes || self.is_scalar_operand(index);
        self.is_lanewise() && operands.iter().enumerate().all(has_lanes)
    }

    /// Whether this operand of a lane-wise operation may be a scalar at any lane count. An immediate must be one;
    /// the condition of `select` may also be a vector.
    pub fn is_scalar_operand(self, index: usize) -> bool {
        self.signature().is_some_and(|signature| signature.is_scalar_operand(index))
    }

    /// The number of operands, where a signature states it.
    pub fn arity(self) -> Option<usize> {
        Some(self.signature()?.arity())
    }

    /// The type that an operand must have, where that is always the same. For a lane-wise operation it is the lane's.
    pub fn operand_type(self, index: usize) -> Option<Type> {
        self.signature()?.fixed_operand(index)
    }

    fn signature(self) -> Option<&'static signature::Signature> {
        match &self.definition().typing {
            Typing::Signature(signature) => Some(signature),
            Typing::Rule(_) => None,
        }
    }

    pub fn generic(self) -> Option<Generic> {
        self.definition().generic
    }

    pub fn is(self, generic: impl Into<Generic>) -> bool {
        self.generic() == Some(generic.into())
    }

    /// For a library routine such as `expf`, the LLVM operation that it computes. Otherwise the operation itself.
    pub fn underlying(self) -> Op {
        self.definition().underlying.unwrap_or(self)
    }

    /// For a reduction across the lanes of a vector, the operation that it repeats.
    pub fn reduces(self) -> Option<Generic> {
        self.definition().reduces?.generic()
    }

    /// Whether it is `exp` or one of its kin, whose results may be two units in the last place off.
    pub fn is_approximated(self) -> bool {
        const NAMES: &str = "exp exp2 exp10 expm1 log log2 log10 log1p pow sin cos tan atan atan2 tanh erf";
        let name = self.underlying().name().trim_start_matches("llvm.").trim_start_matches("math.");
        NAMES.split(' ').any(|each| each == name)
    }

    pub fn is_float_addition(self) -> bool {
        self.generic().is_some_and(Generic::is_float_addition)
    }

    /// The operation that gives the same result with the first two operands swapped.
    pub fn swapped(self) -> Option<Op> {
        if self.is_commutative() { Some(self) } else { self.generic()?.swapped().map(Op::from) }
    }

    /// Whether the first two operands may be swapped.
    pub fn is_commutative(self) -> bool {
        self.definition().is_commutative
    }

    /// Whether its operands fix every bit of a NaN result, where arithmetic may give any NaN.
    pub fn keeps_nans(self) -> bool {
        self.definition().keeps_nans
    }

    /// Whether it exists only in rules and the e-graph, and never reaches the output.
    pub fn is_virtual(self) -> bool {
        self.definition().spelling == Spelling::Virtual
    }

    /// Whether some operands make it undefined behaviour, so that it must not be speculated.
    pub fn may_trap(self) -> bool {
        self.definition().may_trap
    }

    /// Whether the set of active lanes is a hidden operand, so that it must stay in its block.
    pub fn is_convergent(self) -> bool {
        self.definition().is_convergent
    }

    /// The function attributes that a new declaration of it needs.
    pub fn attributes(self) -> &'static str {
        self.definition().attributes
    }

    /// Whether [`Op::evaluate`] knows it at all.
    pub fn has_meaning(self) -> bool {
        !matches!(self.definition().meaning, Meaning::Unknown)
    }

    pub fn effects(self) -> Effects {
        self.definition().effects
    }

    pub fn modes_read(self) -> ModesRead {
        self.definition().modes_read
    }

    /// Checks the operand types. `stated` gives the result type where they do not, and must agree where they do.
    pub fn result_type(self, operands: &[Type], stated: Option<Type>) -> Result<Type, String> {
        let definition = self.definition();
        let result = match &definition.typing {
            Typing::Signature(signature) => signature.result(operands, stated),
            Typing::Rule(rule) => rule(operands, stated),
        };
        let checked = result.and_then(|result| match definition.constraint {
            Some((holds, wording)) if !holds(operands[0], result) => Err(wording.to_owned()),
            _ if stated.is_some_and(|stated| stated != result) => Err(format!("gives {}", result.short())),
            _ => Ok(result),
        });
        checked.map_err(|wanted| {
            let operands: Vec<String> = operands.iter().map(|ty| ty.short()).collect();
            let stated = stated.map(|ty| format!(" -> {}", ty.short())).unwrap_or_default();
            format!("`{self}` {wanted}; here it is used as ({}){stated}", operands.join(", "))
        })
    }

    /// Where each bit of the result comes from, if the operation only moves bits once `constants` are known.
    pub fn lane_map(self, ty: Type, operands: &[Type], constants: &[Option<&Constant>]) -> Option<LaneMap> {
        let map = self.definition().lane_map.as_ref().filter(|_| ty.bits() > 0)?;
        map(&lane_map::Site { ty, operands, constants })
    }

    /// Whether [`Op::lane_map`] answers for some operands.
    pub fn moves_lanes(self) -> bool {
        self.definition().lane_map.is_some()
    }
}

impl From<Generic> for Op {
    fn from(generic: Generic) -> Op {
        VOCABULARY.by_generic[&generic]
    }
}

impl fmt::Display for Op {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(self.name())
    }
}

impl fmt::Debug for Op {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(self.name())
    }
}
