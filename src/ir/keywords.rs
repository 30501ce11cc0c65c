//! LLVM's instruction keywords, sorted by grammar, and the flags that each takes.

use super::Flags;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Form {
    IntBinary,
    FloatBinary,
    Cast,
    Compare,
    /// This many operands, each with its type.
    Operands(usize),
    /// Has a grammar of its own, and an [`super::Opcode`].
    Special,
    /// Becomes [`super::Opcode::Other`].
    Opaque,
}

macro_rules! keywords {
    ($($form:expr => $($word:literal)+;)+) => {
        pub(super) const INSTRUCTIONS: &[&str] = &[$($($word),+),+];

        pub(super) fn form(keyword: &str) -> Option<Form> {
            match keyword {
                $($($word)|+ => Some($form),)+
                _ => None,
            }
        }
    };
}

keywords! {
    Form::IntBinary => "add" "sub" "mul" "udiv" "sdiv" "urem" "srem" "shl" "lshr" "ashr" "and" "or" "xor";
    Form::FloatBinary => "fadd" "fsub" "fmul" "fdiv" "frem";
    Form::Cast => "trunc" "zext" "sext" "fptrunc" "fpext" "fptoui" "fptosi" "uitofp" "sitofp"
        "ptrtoint" "ptrtoaddr" "inttoptr" "bitcast" "addrspacecast";
    Form::Compare => "icmp" "fcmp";
    Form::Operands(1) => "fneg" "freeze";
    Form::Operands(2) => "extractelement";
    Form::Operands(3) => "select" "insertelement" "shufflevector";
    Form::Special => "extractvalue" "insertvalue" "getelementptr" "load" "store" "alloca" "phi"
        "call" "tail" "musttail" "notail" "br" "switch" "ret" "unreachable";
    Form::Opaque => "invoke" "callbr" "resume" "indirectbr" "landingpad" "va_arg" "fence" "cmpxchg" "atomicrmw"
        "catchswitch" "catchpad" "catchret" "cleanuppad" "cleanupret";
}

pub(super) const FLAGS: [(&str, Flags); 17] = [
    ("fast", Flags::FAST),
    ("inbounds", Flags::INBOUNDS),
    ("nusw", Flags::NUSW),
    ("nuw", Flags::NUW),
    ("nsw", Flags::NSW),
    ("exact", Flags::EXACT),
    ("disjoint", Flags::DISJOINT),
    ("nneg", Flags::NNEG),
    ("samesign", Flags::SAMESIGN),
    ("reassoc", Flags::REASSOC),
    ("nnan", Flags::NNAN),
    ("ninf", Flags::NINF),
    ("nsz", Flags::NSZ),
    ("arcp", Flags::ARCP),
    ("contract", Flags::CONTRACT),
    ("afn", Flags::AFN),
    ("volatile", Flags::VOLATILE),
];

pub(super) fn flag(word: &str) -> Option<Flags> {
    FLAGS.iter().find(|(name, _)| *name == word).map(|&(_, flag)| flag)
}

/// The flags that the newest LLVM takes on an instruction.
pub(super) fn allowed_flags(keyword: &str) -> Flags {
    match keyword {
        "add" | "sub" | "mul" | "shl" | "trunc" => Flags::NUW | Flags::NSW,
        "udiv" | "sdiv" | "lshr" | "ashr" => Flags::EXACT,
        "or" => Flags::DISJOINT,
        "zext" => Flags::NNEG,
        "uitofp" => Flags::NNEG | Flags::FAST,
        "icmp" => Flags::SAMESIGN,
        "getelementptr" => Flags::INBOUNDS | Flags::NUSW | Flags::NUW,
        "load" | "store" => Flags::VOLATILE,
        "fneg" | "fcmp" | "fptrunc" | "fpext" | "sitofp" | "select" | "phi" | "call" => Flags::FAST,
        _ if form(keyword) == Some(Form::FloatBinary) => Flags::FAST,
        _ => Flags::empty(),
    }
}

pub(super) fn predicates(keyword: &str) -> &'static [&'static str] {
    match keyword {
        "icmp" => &["eq", "ne", "ugt", "uge", "ult", "ule", "sgt", "sge", "slt", "sle"],
        _ => &[
            "false", "oeq", "ogt", "oge", "olt", "ole", "one", "ord", "ueq", "ugt", "uge", "ult", "ule", "une", "uno",
            "true",
        ],
    }
}
