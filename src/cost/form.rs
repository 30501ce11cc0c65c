//! Forms: the patterns by which a model names operations and their types.
//!
//! ```text
//! llvm.aie2.{ext,set}.*(v16i32, i32=0..1) -> half_vector|v8i32
//! ```
//!
//! A name may hold `{a,b}` alternatives and end in `*`. The operand list and the result are each optional.
//! An `@` before a type says that the value is in an accumulator.

use super::masks::{self, Selection};
use crate::ir::{Compound, Constant, Element, Lane, Type};
use rustc_hash::FxHashMap;
use std::ops::RangeInclusive;

/// The most names that one form may expand to.
const MAX_NAMES: usize = 4096;
/// The most patterns in one set of types.
const MAX_PATTERNS: usize = 4096;

/// The named sets of `[types]`.
pub type Classes = FxHashMap<String, TypeSet>;

#[derive(Clone, Debug, Default)]
pub struct TypeSet(Vec<TypePattern>);

#[derive(Clone, Debug)]
enum TypePattern {
    Lanes(RangeInclusive<u32>, ElementPattern),
    Struct(Vec<TypeSet>),
}

#[derive(Clone, Debug)]
enum ElementPattern {
    Any,
    Int(RangeInclusive<u32>),
    Pointer,
    Exactly(Element),
}

/// What an operand must be, beyond its type. Each implies a constant.
#[derive(Clone, Debug)]
enum Condition {
    Constant,
    Undefined,
    Splat,
    /// A splat but for lanes that are undefined.
    Uniform,
    Within(RangeInclusive<i64>),
    PowerOfTwo,
    SignBit,
    /// A shuffle mask that takes consecutive lanes from a multiple of its own length.
    Part,
    /// A shuffle mask that the back end selects in this way.
    Mask(Selection),
}

/// Which values of an operation are in accumulators, on a target whose types do not tell.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Accumulators {
    /// A bit for each operand.
    pub operands: u16,
    pub result: bool,
}

#[derive(Clone, Debug, Default)]
pub struct Signature {
    operands: Vec<(TypeSet, Option<Condition>)>,
    /// Whether there may be no further operands.
    is_complete: bool,
    result: Option<TypeSet>,
    pub accumulators: Accumulators,
}

impl TypeSet {
    /// Reads patterns and class names separated by `|`.
    pub fn parse(text: &str, classes: &Classes) -> Result<TypeSet, String> {
        let mut patterns = Vec::new();
        if let Some(fields) = text.trim().strip_prefix('[').and_then(|rest| rest.strip_suffix(']')) {
            if fields.contains('[') {
                return Err("a struct pattern cannot hold another".into());
            }
            let fields = fields.split_whitespace().map(|field| TypeSet::parse(field, classes));
            return Ok(TypeSet(vec![TypePattern::Struct(fields.collect::<Result<_, _>>()?)]));
        }
        for word in text.split('|').map(str::trim) {
            match classes.get(word) {
                Some(class) => patterns.extend(class.0.iter().cloned()),
                None => patterns.push(
                    TypePattern::parse(word)
                        .ok_or_else(|| format!("`{word}` is neither a type nor an earlier entry of [types]"))?,
                ),
            }
            if patterns.len() > MAX_PATTERNS {
                return Err(format!("a set holds at most {MAX_PATTERNS} types"));
            }
        }
        Ok(TypeSet(patterns))
    }

    pub fn contains(&self, ty: Type) -> bool {
        self.0.iter().any(|pattern| match pattern {
            TypePattern::Lanes(lanes, element) => lanes.contains(&ty.lanes) && element.matches(ty.element),
            TypePattern::Struct(sets) => matches!(ty.as_compound(), Some(Compound::Struct { fields, .. })
                if fields.len() == sets.len() && sets.iter().zip(fields).all(|(set, &field)| set.contains(field))),
        })
    }
}

impl TypePattern {
    fn parse(word: &str) -> Option<TypePattern> {
        let (lanes, element) = match word {
            "any" => (0..=u32::MAX, ElementPattern::Any),
            "scalar" => (0..=0, ElementPattern::Any),
            "vector" => (1..=u32::MAX, ElementPattern::Any),
            "void" => (0..=0, ElementPattern::Exactly(Element::Void)),
            _ => match word.strip_prefix('v') {
                Some(rest) => {
                    let (lanes, element) = rest.split_at(rest.find(|c: char| c.is_ascii_alphabetic())?);
                    (parse_counts(lanes)?, ElementPattern::parse(element)?)
                }
                None => (0..=0, ElementPattern::parse(word)?),
            },
        };
        Some(TypePattern::Lanes(lanes, element))
    }
}

impl ElementPattern {
    fn parse(word: &str) -> Option<ElementPattern> {
        Some(match word.strip_prefix('i') {
            Some(widths) => ElementPattern::Int(parse_counts(widths)?),
            None if word == "ptr" => ElementPattern::Pointer,
            None => ElementPattern::Exactly(Type::from_short(word).filter(|ty| !ty.is_vector())?.element),
        })
    }

    fn matches(&self, element: Element) -> bool {
        match (self, element) {
            (ElementPattern::Any, _) | (ElementPattern::Pointer, Element::Ptr { .. }) => true,
            (ElementPattern::Int(widths), Element::Int(bits)) => widths.contains(&bits),
            (ElementPattern::Exactly(wanted), _) => *wanted == element,
            _ => false,
        }
    }
}

fn parse_counts(text: &str) -> Option<RangeInclusive<u32>> {
    if text == "*" { Some(1..=u32::MAX) } else { parse_range(text) }
}

/// Reads `N`, or `LOW..HIGH` with both ends included.
fn parse_range<T: std::str::FromStr>(text: &str) -> Option<RangeInclusive<T>> {
    let (low, high) = text.split_once("..").unwrap_or((text, text));
    Some(low.parse().ok()?..=high.parse().ok()?)
}

impl Condition {
    fn parse(word: &str) -> Result<Condition, String> {
        Ok(match word {
            "const" => Condition::Constant,
            "undef" => Condition::Undefined,
            "splat" => Condition::Splat,
"uniform" => Condition::Uniform,
            "pow2" => Condition::PowerOfTwo,
            "sign" => Condition::SignBit,
            "part" => Condition::Part,
            "matched" => Condition::Mask(Selection::Matched),
            "by_lane" => Condition::Mask(Selection::ByLane),
            _ => Condition::Within(parse_range(word).ok_or_else(|| {
                format!("`{word}` is not a condition: use a number, a range, const, undef, splat, uniform, pow2, sign, part, matched or by_lane")
            })?),
        })
    }

    /// `first` is the type of the first operand.
    fn holds(&self, constant: &Constant, first: Type) -> bool {
        use crate::ir::ConstantKind::{Poison, Undef};
        match self {
            Condition::Constant => true,
            Condition::Undefined => match constant.lanes() {
                Some(lanes) => lanes.iter().all(|lane| lane.bits().is_none()),
                None => matches!(constant.kind, Undef | Poison),
            },
            Condition::Splat => constant.as_splat().is_some(),
            Condition::Uniform => constant.lanes().is_some_and(|lanes| {
                let mut defined = lanes.iter().filter_map(|lane| lane.bits());
                defined.next().is_some_and(|first| defined.all(|bits| bits == first))
            }),
            Condition::Within(range) => constant.as_signed().is_some_and(|value| range.contains(&value)),
            Condition::PowerOfTwo => constant.as_signed().is_some_and(|value| value > 0 && value.count_ones() == 1),
            Condition::SignBit => constant.as_splat().is_some_and(|bits| bits == 1 << (constant.ty.lane_bits() - 1)),
            Condition::Part => constant.lanes().is_some_and(takes_aligned_part),
            Condition::Mask(wanted) => {
                masks::select(first, constant).is_some_and(|(selection, _)| selection == *wanted)
            }
        }
    }
}

fn takes_aligned_part(mask: &[Lane]) -> bool {
    let mut starts = (0..).zip(mask).filter_map(|(lane, pick)| Some(pick.bits()? as i64 - lane));
    starts.next().is_some_and(|first| first % mask.len() as i64 == 0 && starts.all(|start| start == first))
}

impl Signature {
    pub fn matches(&self, ty: Type, operands: &[Type], constants: &[Option<&Constant>]) -> bool {
        let count = self.operands.len();
        (operands.len() == count || (operands.len() > count && !self.is_complete))
            && self.admits_result(ty)
            && self.operands.iter().zip(operands).enumerate().all(|(index, ((set, condition), &operand))| {
                let constant = constants.get(index).copied().flatten();
                set.contains(operand)
                    && condition.as_ref().is_none_or(|test| constant.is_some_and(|c| test.holds(c, operands[0])))
            })
    }

    pub fn admits_result(&self, ty: Type) -> bool {
        self.result.as_ref().is_none_or(|set| set.contains(ty))
    }

    pub fn has_result(&self) -> bool {
        self.result.is_some()
    }

    /// The number of operands, if the form lists them all.
    pub fn arity(&self) -> Option<usize> {
        self.is_complete.then_some(self.operands.len())
    }

    pub fn admits_operand(&self, index: usize, ty: Type) -> bool {
        self.operands.get(index).is_none_or(|(set, _)| set.contains(ty))
    }

    /// `first` is the type of the first operand.
    pub fn admits_constant(&self, index: usize, constant: &Constant, first: Type) -> bool {
        let condition = self.operands.get(index).and_then(|(_, condition)| condition.as_ref());
        self.admits_operand(index, constant.ty) && condition.is_none_or(|test| test.holds(constant, first))
    }

    /// A bit for each operand that is a constant held in the instruction itself.
    pub fn immediates(&self) -> u32 {
        let conditions = self.operands.iter().take(32).enumerate();
        conditions.fold(0, |mask, (index, (_, condition))| mask | u32::from(condition.is_some()) << index)
    }
}

/// The names that a form stands for, and the signature that they share.
pub fn parse(form: &str, classes: &Classes) -> Result<(Vec<String>, Signature), String> {
    let (call, result) = form.split_once("->").map_or((form, None), |(call, result)| (call, Some(result)));
    let (names, operands) = call.split_once('(').map_or((call, None), |(names, rest)| (names, Some(rest)));
    let mut signature = Signature::default();
    if let Some((is_accumulator, types)) = result.map(without_mark) {
        signature.accumulators.result = is_accumulator;
        signature.result = Some(TypeSet::parse(types, classes)?);
    }
    if let Some(operands) = operands {
        let list = operands.trim_end().strip_suffix(')').ok_or("the operand list lacks its `)`")?.trim();
        signature.is_complete = !list.ends_with("..");
        for operand in list.trim_end_matches("..").split(',').filter(|operand| !operand.trim().is_empty()) {
            let (types, condition) = operand.split_once('=').map_or((operand, None), |(a, b)| (a, Some(b.trim())));
            let (is_accumulator, types) = without_mark(types);
            signature.accumulators.operands |=
                u16::from(is_accumulator).checked_shl(signature.operands.len() as u32).unwrap_or(0);
            signature.operands.push((TypeSet::parse(types, classes)?, condition.map(Condition::parse).transpose()?));
        }
    }
    Ok((expand(names.trim())?, signature))
}

fn without_mark(types: &str) -> (bool, &str) {
    types.trim_start().strip_prefix('@').map_or((false, types), |rest| (true, rest))
}

fn expand(pattern: &str) -> Result<Vec<String>, String> {
    if pattern.is_empty() || pattern.contains(char::is_whitespace) {
        return Err("a form starts with one name, such as `add` or `{add,sub}`".into());
    }
    let (mut names, mut rest) = (vec![String::new()], pattern);
    while let Some((before, after)) = rest.split_once('{') {
        let (choices, after) = after.split_once('}').ok_or("a `{` lacks its `}`")?;
        if names.len() * choices.split(',').count() > MAX_NAMES {
            return Err(format!("a form stands for at most {MAX_NAMES} names"));
        }
        names = names.iter().flat_map(|name| choices.split(',').map(move |c| format!("{name}{before}{c}"))).collect();
        rest = after;
    }
    Ok(names.into_iter().map(|name| name + rest).collect())
}
