//! The table of operations, and how to add one to it.

use super::datum::Cells;
use super::evaluate::{Call, LaneCall};
use super::lane_map::Site;
use super::signature::Signature;
use super::{Effects, Fault, Generic, LaneMap, ModesRead, Op, Word, aie, intel, lane_moves, llvm, moderate};
use crate::ir::Type;
use rustc_hash::FxHashMap;
use std::sync::LazyLock;

type Demand = fn(Type, Type) -> bool;
type DeviceFn = dyn Fn(&mut LaneCall) -> Option<Word> + Send + Sync;
type MapFn = dyn Fn(&Site) -> Option<LaneMap> + Send + Sync;
type TypingFn = dyn Fn(&[Type], Option<Type>) -> Result<Type, String> + Send + Sync;
type WholeFn = dyn Fn(&mut Call) -> Result<Cells, Fault> + Send + Sync;

/// The operation behind libm's `trunc`, since that name belongs to the cast.
pub(super) const DOUBLE_TRUNC: &str = "libm.trunc";

pub(super) static VOCABULARY: LazyLock<Vocabulary> = LazyLock::new(|| {
    let mut vocabulary = Vocabulary::default();
    llvm::define(&mut vocabulary);
    lane_moves::define(&mut vocabulary);
    moderate::define(&mut vocabulary);
    aie::define(&mut vocabulary);
    intel::define(&mut vocabulary);
    for (generic, name) in Generic::all() {
        vocabulary.get(&name).generic = Some(generic);
        vocabulary.by_generic.insert(generic, vocabulary.by_name[&name]);
    }
    vocabulary
});

#[derive(Default)]
pub(super) struct Vocabulary {
    pub definitions: Vec<Definition>,
    pub by_name: FxHashMap<String, Op>,
    pub by_generic: FxHashMap<Generic, Op>,
    /// The spelling of the operations being defined.
    pub spelling: Spelling,
}

pub(super) struct Definition {
    pub name: String,
    pub spelling: Spelling,
    pub typing: Typing,
    /// A further demand on the first operand's type and the result's, with its wording.
    pub constraint: Option<(Demand, &'static str)>,
    pub meaning: Meaning,
    /// What Peano computes instead. It declines with `None` on the types where Peano follows LangRef.
    pub on_device: Option<Box<DeviceFn>>,
    pub lane_map: Option<Box<MapFn>>,
    /// The operand that steers a lane move, and how many values it can take.
    pub control: Option<(usize, u32)>,
    pub generic: Option<Generic>,
    /// The LLVM operation that a library routine computes.
    pub underlying: Option<Op>,
    /// The operation that a reduction repeats.
    pub reduces: Option<Op>,
    pub effects: Effects,
    pub modes_read: ModesRead,
    pub is_lanewise: bool,
    pub is_commutative: bool,
    pub keeps_nans: bool,
    pub may_trap: bool,
    pub is_convergent: bool,
    pub attributes: &'static str,
}

/// How an operation is written in LLVM IR.
#[derive(Clone, Copy, Default, PartialEq, Eq)]
pub(super) enum Spelling {
    #[default]
    Keyword,
    ExtractValue(u32),
    InsertValue(u32),
    /// A call of the name as it stands.
    Call,
    /// A call of this function, whose name an instruction has taken.
    CallOf(&'static str),
    /// A call of the name followed by these types.
    Overloaded(&'static [Suffix]),
    /// It has no spelling, and never reaches the output.
    Virtual,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Suffix {
    Result,
    Operand(usize),
}

pub(super) enum Typing {
    Signature(Signature),
    /// From the operand types and the stated result type to the result type, or to what the operation wants.
    Rule(Box<TypingFn>),
}

pub(super) enum Meaning {
    /// One lane of the result from the same lane of each operand. Poison in any of them spreads to it.
    Lane(Box<dyn Fn(&mut LaneCall) -> Word + Send + Sync>),
    /// All cells of the result. For a numeric result they may have any widths, and are laid end to end.
    Whole(Box<WholeFn>),
    /// The lane map is the meaning.
    Moves,
    /// Unconfirmed, or not a function of the operands.
    Unknown,
}

impl Vocabulary {
    fn add(&mut self, name: &str, typing: Typing) -> &mut Definition {
        let previous = self.by_name.insert(name.to_owned(), Op(self.definitions.len() as u16));
        assert!(previous.is_none(), "`{name}` is defined twice");
        self.definitions.push(Definition {
            name: name.to_owned(),
            spelling: self.spelling,
            typing,
            constraint: None,
            meaning: Meaning::Unknown,
            on_device: None,
            lane_map: None,
            control: None,
            generic: None,
            underlying: None,
            reduces: None,
            effects: Effects::Pure,
            modes_read: ModesRead::default(),
            is_lanewise: false,
            is_commutative: false,
            keeps_nans: false,
            may_trap: false,
            is_convergent: false,
            attributes: "",
        });
        self.get(name)
    }

    pub fn get(&mut self, name: &str) -> &mut Definition {
        &mut self.definitions[usize::from(self.by_name[name].0)]
    }

    /// A lane-wise operation, with the signature and the meaning of one lane.
    pub fn lanewise(
        &mut self,
        name: &str,
        signature: &str,
        meaning: impl Fn(&mut LaneCall) -> Word + Send + Sync + 'static,
    ) -> &mut Definition {
        let definition = self.any_lanes(name, signature);
        definition.meaning = Meaning::Lane(Box::new(meaning));
        definition.lanewise()
    }

    /// An operation whose signature holds at any lane count.
    pub fn any_lanes(&mut self, name: &str, signature: &str) -> &mut Definition {
        self.add(name, Typing::Signature(Signature::parse(signature, true)))
    }

    /// An operation on exactly the types of its signature.
    pub fn fixed(&mut self, name: &str, signature: &str) -> &mut Definition {
        self.add(name, Typing::Signature(Signature::parse(signature, false)))
    }

    /// An operation whose type rule no signature can state.
    pub fn typed_by(
        &mut self,
        name: &str,
        rule: impl Fn(&[Type], Option<Type>) -> Result<Type, String> + Send + Sync + 'static,
    ) -> &mut Definition {
        self.add(name, Typing::Rule(Box::new(rule)))
    }
}

impl Definition {
    pub fn means(&mut self, meaning: impl Fn(&mut Call) -> Result<Cells, Fault> + Send + Sync + 'static) -> &mut Self {
        self.meaning = Meaning::Whole(Box::new(meaning));
        self
    }

    /// Gives the lane map, which is also the meaning unless there is another.
    pub fn moves(&mut self, map: impl Fn(&Site) -> Option<LaneMap> + Send + Sync + 'static) -> &mut Self {
        self.lane_map = Some(Box::new(map));
        if matches!(self.meaning, Meaning::Unknown) {
            self.meaning = Meaning::Moves;
        }
        self
    }

    /// Says that the lane map needs the value of `operand`. From `limit` up, the result is poison.
    pub fn steered_by(&mut self, operand: usize, limit: u32) -> &mut Self {
        self.control = Some((operand, limit));
        self
    }

    pub fn requires(&mut self, holds: Demand, wording: &'static str) -> &mut Self {
        self.constraint = Some((holds, wording));
        self
    }

    pub fn spelled(&mut self, spelling: Spelling) -> &mut Self {
        self.spelling = spelling;
        self
    }

    pub fn with_effects(&mut self, effects: Effects) -> &mut Self {
        self.effects = effects;
        self
    }

    pub fn reads_rounding(&mut self) -> &mut Self {
        self.modes_read.rounding = true;
        self.with_effects(Effects::ReadsControl)
    }

    pub fn reads_saturation(&mut self) -> &mut Self {
        self.modes_read.saturation = true;
        self.with_effects(Effects::ReadsControl)
    }

    pub fn lanewise(&mut self) -> &mut Self {
        self.is_lanewise = true;
        self
    }

    pub fn commutative(&mut self) -> &mut Self {
        self.is_commutative = true;
        self
    }

    pub fn keeps_nans(&mut self) -> &mut Self {
        self.keeps_nans = true;
        self
    }

    pub fn convergent(&mut self) -> &mut Self {
        self.is_convergent = true;
        self.with_effects(Effects::Ordered)
    }

    pub fn declared(&mut self, attributes: &'static str) -> &mut Self {
        self.attributes = attributes;
        self
    }

    pub fn traps(&mut self) -> &mut Self {
        self.may_trap = true;
        self
    }
}
