//! The fields of a model file. `docs/cost-models.md` describes the format.

use super::form::TypeSet;
use super::price::Table;
use crate::ir::Type;
use crate::ops::Arithmetic;
use serde::Deserialize;
use std::collections::BTreeMap;
use toml::Spanned;

/// A target: what its back end accepts, and the machine that runs the result.
#[derive(Clone, Debug, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Model {
    /// The built-in model's name, or the path of the file.
    #[serde(skip)]
    pub name: String,
    pub version: u32,
    /// The architectures, as the first part of a triple, that the model fits. `*` fits all and is never chosen.
    pub triples: Vec<String>,
    /// The data layout of a module that states none.
    #[serde(default)]
    pub layout: String,
    /// The rule sets to load besides the target-neutral one.
    #[serde(default)]
    pub rule_targets: Vec<String>,
    /// Built-in rules and families that do not suit the target.
    #[serde(default)]
    pub disabled_rules: Vec<String>,
    #[serde(default)]
    pub syntax: Syntax,
    /// Words of newer LLVM versions that no release of the target's parser knows. Each may end in `*`.
    #[serde(default)]
    pub unknown_words: Vec<String>,
    /// The steps of a loop's counter where its trip count is unknown.
    pub assumed_trips: u32,
    /// The most instructions in one bundle.
    pub issue_width: u32,
    /// The width of a vector register.
    pub vector_bits: u32,
    /// The lanes of a sub-group, where the IR describes one of them. Otherwise 0.
    #[serde(default)]
    pub sub_group: u32,
    /// Prefixes of names under which whatever is not listed is illegal.
    #[serde(default)]
    pub closed: Vec<String>,
    /// How many of each issue slot a bundle has.
    pub slots: BTreeMap<String, u8>,
    /// Choices of slot, such as `A|B`, that count as a resource of their own.
    #[serde(default)]
    pub(super) pools: Vec<Spanned<String>>,
    #[serde(default)]
    pub memory: Memory,
    #[serde(default)]
    pub branches: Branches,
    #[serde(default)]
    pub loops: Loops,
    #[serde(default)]
    pub vectors: Vectors,
    #[serde(default)]
    pub arithmetic: Arithmetic,
    pub control: Option<Control>,
    pub remake: Option<Remake>,
    #[serde(default)]
    pub registers: BTreeMap<String, RegisterFile>,
    #[serde(default)]
    pub(super) types: BTreeMap<Spanned<String>, Spanned<String>>,
    pub(super) ops: BTreeMap<Spanned<String>, Row>,
    #[serde(skip)]
    pub(super) table: Table,
}

/// The spelling that the target's parser needs.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Syntax {
    #[default]
    AsIs,
    /// What Peano 19, 21 and 22 all parse.
    Portable,
}

#[derive(Clone, Debug, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Memory {
    pub program_bytes: u64,
    pub stack_bytes: u64,
    /// The data memory that synthesized tables may take, in one core or in the functions of a module without a core.
    pub table_bytes: u64,
    /// How much of each a core may fill.
    pub core_share: Share,
    /// How much of each the functions of a module without a core may fill.
    pub library_share: Share,
    /// What the code that starts a core takes.
    pub startup: Routine,
    /// The width of one load or store.
    pub access_bits: u32,
    /// The sizes in bytes, largest first, of the pieces that an illegal load or store may be cut into.
    pub piece_bytes: Vec<u32>,
    /// A vector this wide or wider needs an address aligned to its size, or to `access_bits` if that is less.
    pub aligned_from_bits: u32,
    /// Whether the back end takes apart an access that states less. Otherwise it may drop the low bits of the address.
    pub honours_alignment: bool,
    /// Buffers that are aligned only to this many bytes get a vector path of their own, with narrower accesses.
    pub lesser_alignment: Option<u32>,
    /// Whether a narrower access that is not aligned to a word is done in pieces.
    pub splits_scalars: bool,
    /// How many times its own size an access can lie from its pointer without a register for the offset.
    pub offset_steps: u32,
    /// The least distance from a store to the end of its function.
    pub store_drain: u8,
    /// A constant `memcpy` or `memset` of at most this many stores is inline.
    pub inline_stores: u8,
    /// What the library's `memcpy`, `memmove` and `memset` take beyond their call.
    pub library_cycles_per_byte: u16,
    /// Address spaces that name one memory bank. Two loads from one bank cannot share a cycle.
    pub bank_spaces: Vec<u32>,
    /// Whether two loads from one buffer count as from one bank.
    pub one_bank_per_object: bool,
}

/// The shapes that rules and plans try. Each is only offered: `[ops]` says what is legal, and at what price.
#[derive(Clone, Debug, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Vectors {
    /// The lane counts that a lane-wise operation may be split or padded to.
    pub widths: Vec<u32>,
    /// The lanes of one lane-wise product. A plan's wider tile has at least this many points.
    pub multiplier_lanes: u32,
    /// How many vectors of float terms an accumulator takes in one step.
    pub float_channels: u32,
    /// The width of the integer lanes that accumulator registers are spelled in.
    pub accumulator_lane_bits: u32,
    /// A reduction across lanes halves its vector down to this many lanes, and then goes on with lanes to spare.
    pub narrowest_reduction: u32,
    /// The taps that one trip of a convolution takes. With whole words of them, every window has a constant skew.
    pub taps_per_trip: u32,
    /// The bits in a row of a matrix block or of a transposed tile. The default is one access.
    pub tile_row_bits: Option<u32>,
    /// On a target whose types do not tell the register files apart, a wider value can only be an accumulator.
    pub widest_register_bits: Option<u32>,
}

/// Fractions of the program memory and of the stack.
#[derive(Clone, Copy, Debug, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Share {
    pub program: f64,
    pub stack: f64,
}

/// The room that code outside the module takes once it is linked in.
#[derive(Clone, Copy, Debug, Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Routine {
    /// Of program memory.
    pub bytes: u32,
    /// Of the stack, while it runs.
    pub frame: u32,
}

#[derive(Clone, Debug, Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Branches {
    /// Bundles that issue after every jump, call and return.
    pub delay_slots: u8,
    /// The size of a bundle that holds nothing.
    pub nop_bytes: u8,
}

#[derive(Clone, Debug, Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Loops {
    /// For extraction: the cycles that entering, filling and draining an innermost loop take.
    pub entry_cycles: u32,
    /// For extraction: the cycles that each iteration of a loop closed by a branch adds.
    pub branch_cycles: u32,
    /// Whether a counted loop of one block without calls runs with no branch.
    pub zero_overhead: bool,
    /// Whether any other counted loop without calls is closed by one decrement-and-branch.
    pub decrement_branch: bool,
    /// Whether an address that is affine in a loop's counter becomes a post-incremented pointer, and a counter
    /// that only closes its loop runs down to zero.
    pub strength_reduction: bool,
    /// The widest counter of either kind of hardware loop.
    pub counter_bits: u32,
    /// The least distance, in bundles, from a zero-overhead loop's set-up to its last bundle.
    pub setup_distance: u8,
    /// The back end fully unrolls a loop with a constant trip count up to this.
    pub unroll_limit: u32,
    /// What an access to a private array adds, unless unrolling makes its index a constant.
    pub indexed_access_cycles: u32,
    /// Software pipelining before register allocation, for any counted loop of one block.
    pub early_pipeliner: Pipeliner,
    /// Software pipelining after it, for zero-overhead loops.
    pub late_pipeliner: Pipeliner,
}

#[derive(Clone, Copy, Debug, Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Pipeliner {
    /// The most iterations in flight. 0 turns the pipeliner off.
    pub stages: u8,
    /// The longest initiation interval that it tries.
    pub interval: u16,
    /// How many stages it may have beyond the known minimum trip count. Each costs a test.
    pub guards: u8,
}

/// The intrinsics with which the emitter makes a value anew, such as a constant that would otherwise be spilled.
#[derive(Clone, Debug, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Remake {
    /// Fills a vector register from 32 bits.
    pub broadcast: String,
    /// Takes a half of one. Without it, `shufflevector` gives the other sizes.
    pub half: Option<String>,
    /// Makes one of two halves.
    pub join: Option<String>,
    /// Shifts two registers by two amounts, and so copies the first if both are zero. It parts an illegal pair.
    pub copy: Option<String>,
}

/// The intrinsics that read and write control registers, and the registers' numbers.
#[derive(Clone, Debug, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Control {
    pub get: String,
    pub set: String,
    pub rounding: u32,
    pub saturation: u32,
}

#[derive(Clone, Debug, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct RegisterFile {
    pub count: u16,
    pub bits: u16,
    /// How many keep their value across a call.
    #[serde(default)]
    pub preserved: u16,
    /// How many hold arguments that are not marked `inreg`. Without it, as many as it takes.
    pub arguments: Option<u16>,
    pub(super) holds: Spanned<String>,
    #[serde(skip)]
    pub(super) types: TypeSet,
}

/// One entry of `[ops]`: some forms of some operations, and what each costs.
#[derive(Clone, Debug, Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub(super) struct Row {
    pub forms: Vec<Spanned<String>>,
    /// Makes the row a fusion: it prices one of `forms` together with an operand that is one of these.
    pub absorbs: Vec<Spanned<String>>,
    /// The machine instructions, each as its slots.
    pub slots: Option<Spanned<String>>,
    /// Issue them once per this many bits.
    pub per_bits: Option<std::num::NonZeroU16>,
    pub per_lane: bool,
    /// Issue them once for each move that a shuffle's mask takes.
    pub per_move: bool,
    /// The bits of register that its result takes, where that is more than its type.
    pub result_bits: Option<u16>,
    /// Issue them this many times over.
    pub repeat: Option<u32>,
    /// The cycles for which an instruction keeps its slots.
    pub hold: Option<u8>,
    pub latency: Option<u16>,
    /// The latency from one such operation's result to the accumulator input of the next.
    pub recurrence: Option<u16>,
    /// How many cycles after issue the first operand is read.
    pub late_input: u8,
    /// Whether the result reaches another bypassing operation a cycle early.
    pub bypass: bool,
    /// The cycles of a library routine, call and return included.
    pub call_cycles: Option<u32>,
    /// The room that the library routine takes.
    pub routine: Routine,
    /// Orders the operation against all memory accesses, this many cycles away.
    pub fence: Option<u8>,
    /// The size of each machine instruction.
    pub bytes: Option<u8>,
    /// Whether it advances its first operand, a pointer, which an access can do on the side.
    pub steps_pointer: bool,
    pub no_hardware_loop: bool,
    pub inexact: bool,
    pub discouraged: bool,
    /// Why the back end rejects these forms.
    pub illegal: Option<String>,
}

impl Default for Memory {
    fn default() -> Memory {
        Memory {
            program_bytes: u64::MAX,
            stack_bytes: u64::MAX,
            core_share: Share { program: 1.0, stack: 1.0 },
            library_share: Share { program: 1.0, stack: 1.0 },
            startup: Routine::default(),
            table_bytes: 0,
            access_bits: 128,
            piece_bytes: vec![64, 32, 16, 4, 2],
            aligned_from_bits: u32::MAX,
            honours_alignment: false,
            lesser_alignment: None,
            splits_scalars: false,
            offset_steps: u32::MAX,
            store_drain: 0,
            inline_stores: 0,
            library_cycles_per_byte: 0,
            bank_spaces: Vec::new(),
            one_bank_per_object: false,
        }
    }
}

impl Default for Vectors {
    fn default() -> Vectors {
        Vectors {
            widths: vec![2, 4, 8, 16, 32, 64, 128],
            multiplier_lanes: 32,
            float_channels: 2,
            accumulator_lane_bits: 64,
            narrowest_reduction: 8,
            taps_per_trip: 16,
            tile_row_bits: None,
            widest_register_bits: None,
        }
    }
}

impl Model {
    /// Whether a rule for these targets is loaded. One that names none is for all.
    pub fn loads(&self, targets: &[impl AsRef<str>]) -> bool {
        targets.is_empty()
            || targets.iter().any(|target| self.rule_targets.iter().any(|known| known == target.as_ref()))
    }

    pub fn tile_row_bits(&self) -> u32 {
        self.vectors.tile_row_bits.unwrap_or(self.memory.access_bits)
    }

    /// Whether its forms say which operands are accumulators, because their types do not.
    pub fn marks_accumulators(&self) -> bool {
        self.table.marks_accumulators
    }

    pub fn vectorizes_loops(&self) -> bool {
        self.disabled_rules.iter().all(|rule| rule != "plan-nest")
    }

    /// The alignment, in bytes, without which a load or store of this type is wrong or goes lane by lane.
    pub fn required_alignment(&self, ty: Type) -> u32 {
        match ty.is_vector() && ty.bits() >= self.memory.aligned_from_bits {
            true => (ty.bits().min(self.memory.access_bits) / 8).next_power_of_two(),
            false => 1,
        }
    }

    /// The bytes of one aligned word of memory, on a target whose vectors are read and written only in those.
    pub fn word_bytes(&self) -> Option<u32> {
        Some(self.required_alignment(Type::I8.with_lanes(self.vector_bits / 8))).filter(|&bytes| bytes > 1)
    }

    /// The bytes of the narrower words that [`Memory::lesser_alignment`] allows.
    pub fn lesser_word_bytes(&self) -> Option<u32> {
        self.memory.lesser_alignment.filter(|&bytes| self.word_bytes().is_some_and(|word| bytes < word))
    }

    /// The size of the register file that holds the widest sums.
    pub fn accumulator_bits(&self) -> u32 {
        self.file_bits(self.accumulator_of(2 * self.vector_bits))
    }

    /// The type in which an accumulator of this size is spelled.
    pub fn accumulator_of(&self, bits: u32) -> Type {
        Type::int(self.vectors.accumulator_lane_bits).with_lanes(bits / self.vectors.accumulator_lane_bits)
    }

    /// The type of one whole vector register, as intrinsics take it.
    pub fn vector_register(&self) -> Type {
        Type::I32.with_lanes(self.vector_bits / 32)
    }

    /// What a result takes of the file of vector registers. Of a vector with its mask, that is the vector.
    pub fn vector_register_bits(&self, ty: Type) -> u32 {
        let file = |ty: Type| self.registers_for(ty).map(|(file, _)| file);
        let ty = super::estimate::register_type(ty);
        if ty.is_vector() && file(ty) == file(self.vector_register()) { ty.bits() } else { 0 }
    }

    /// The size of the register file that holds a type, or 0.
    pub fn file_bits(&self, ty: Type) -> u32 {
        let file = self.registers.values().find(|file| file.types.contains(ty));
        file.map_or(0, |file| u32::from(file.count) * u32::from(file.bits))
    }

    /// The file that holds values of this type, as its position in `registers`, and how many registers one takes.
    pub fn registers_for(&self, ty: Type) -> Option<(usize, u32)> {
        let (index, file) = self.registers.values().enumerate().find(|(_, file)| file.types.contains(ty))?;
        Some((index, ty.bits().div_ceil(file.bits.into()).max(1)))
    }
}
