//! Checks that need no hardware: an interpreter, equivalence testing and rule proofs.
