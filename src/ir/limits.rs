//! What the parser refuses as too large. Each bound is far above real use and keeps later stages from exhausting
//! the stack or memory.

/// The size of a module's text.
pub const MAX_FILE_BYTES: usize = 128 << 20;
/// How deep types, constants and metadata may nest. Code that walks them recurses.
pub const MAX_NESTING: u32 = 128;
/// The lanes of one vector type.
pub const MAX_LANES: u32 = 1 << 16;
/// The lanes of all vector constants in a module together. A short `splat` or `zeroinitializer` is stored lane by lane.
pub const MAX_CONSTANT_LANES: u64 = 1 << 24;
/// How deep loops may nest. Every loop lists the blocks of the loops inside it.
pub const MAX_LOOP_DEPTH: u32 = 128;
/// The width of an integer type, which is LLVM's own limit.
pub const MAX_INT_BITS: u32 = 1 << 23;
