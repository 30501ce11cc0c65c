//! The predicates of `icmp` and `fcmp`.

use std::cmp::Ordering;
use std::fmt;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum ICmp {
    Eq,
    Ne,
    Slt,
    Sle,
    Sgt,
    Sge,
    Ult,
    Ule,
    Ugt,
    Uge,
}

/// In LLVM's order: bit 0 of the number accepts equal, bit 1 greater, bit 2 less and bit 3 unordered.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum FCmp {
    False,
    Oeq,
    Ogt,
    Oge,
    Olt,
    Ole,
    One,
    Ord,
    Uno,
    Ueq,
    Ugt,
    Uge,
    Ult,
    Ule,
    Une,
    True,
}

impl ICmp {
    pub const ALL: [ICmp; 10] = {
        use ICmp::*;
        [Eq, Ne, Slt, Sle, Sgt, Sge, Ult, Ule, Ugt, Uge]
    };

    /// Whether it holds where the first operand compares so with the second.
    pub fn accepts(self, ordering: Ordering) -> bool {
        match self {
            ICmp::Eq => ordering.is_eq(),
            ICmp::Ne => ordering.is_ne(),
            ICmp::Slt | ICmp::Ult => ordering.is_lt(),
            ICmp::Sle | ICmp::Ule => ordering.is_le(),
            ICmp::Sgt | ICmp::Ugt => ordering.is_gt(),
            ICmp::Sge | ICmp::Uge => ordering.is_ge(),
        }
    }

    pub fn is_signed(self) -> bool {
        matches!(self, ICmp::Slt | ICmp::Sle | ICmp::Sgt | ICmp::Sge)
    }

    pub fn is_unsigned(self) -> bool {
        matches!(self, ICmp::Ult | ICmp::Ule | ICmp::Ugt | ICmp::Uge)
    }

    pub fn negated(self) -> ICmp {
        match self {
            ICmp::Eq => ICmp::Ne,
            ICmp::Ne => ICmp::Eq,
            ICmp::Slt => ICmp::Sge,
            ICmp::Sle => ICmp::Sgt,
            ICmp::Sgt => ICmp::Sle,
            ICmp::Sge => ICmp::Slt,
            ICmp::Ult => ICmp::Uge,
            ICmp::Ule => ICmp::Ugt,
            ICmp::Ugt => ICmp::Ule,
            ICmp::Uge => ICmp::Ult,
        }
    }

    /// The predicate that gives the same result with the operands swapped.
    pub fn swapped(self) -> ICmp {
        match self {
            ICmp::Eq | ICmp::Ne => self,
            ICmp::Slt => ICmp::Sgt,
            ICmp::Sle => ICmp::Sge,
            ICmp::Sgt => ICmp::Slt,
            ICmp::Sge => ICmp::Sle,
            ICmp::Ult => ICmp::Ugt,
            ICmp::Ule => ICmp::Uge,
            ICmp::Ugt => ICmp::Ult,
            ICmp::Uge => ICmp::Ule,
        }
    }
}

impl FCmp {
    pub const ALL: [FCmp; 16] = {
        use FCmp::*;
        [False, Oeq, Ogt, Oge, Olt, Ole, One, Ord, Uno, Ueq, Ugt, Uge, Ult, Ule, Une, True]
    };

    /// Whether it holds where the first operand compares so with the second.
    pub fn accepts(self, ordering: Ordering) -> bool {
        let bit = match ordering {
            Ordering::Equal => 1,
            Ordering::Greater => 2,
            Ordering::Less => 4,
        };
        self as usize & bit != 0
    }

    pub fn accepts_nan(self) -> bool {
        self as usize & 8 != 0
    }

    pub fn negated(self) -> FCmp {
        FCmp::ALL[self as usize ^ 15]
    }

    /// The predicate that gives the same result with the operands swapped.
    pub fn swapped(self) -> FCmp {
        let is_symmetric = self.accepts(Ordering::Less) == self.accepts(Ordering::Greater);
        if is_symmetric { self } else { FCmp::ALL[self as usize ^ 6] }
    }
}

impl fmt::Display for ICmp {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&format!("{self:?}").to_lowercase())
    }
}

impl fmt::Display for FCmp {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&format!("{self:?}").to_lowercase())
    }
}
