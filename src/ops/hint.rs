//! Intrinsics that only inform the compiler. They compute nothing, and read no control register.

use crate::ir::Inst;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Hint {
    /// `llvm.assume`.
    Assumption,
    /// Alias scopes hold anew from here on.
    ScopeDeclaration,
    /// The start or end of a stack slot's life, or of a span in which memory does not change.
    Lifetime,
    /// A prefetch, or a call that only keeps a loop from being deleted.
    Nothing,
}

impl Hint {
    pub fn of(inst: &Inst) -> Option<Hint> {
        let callee = inst.callee()?;
        match callee.strip_prefix("llvm.")?.split('.').next()? {
            "assume" => Some(Hint::Assumption),
            "experimental" if callee == "llvm.experimental.noalias.scope.decl" => Some(Hint::ScopeDeclaration),
            "lifetime" | "invariant" => Some(Hint::Lifetime),
            "donothing" | "sideeffect" | "prefetch" => Some(Hint::Nothing),
            _ => None,
        }
    }
}
