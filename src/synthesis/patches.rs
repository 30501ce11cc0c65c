//! Mends what a table's recipe gets wrong outside its span: NaNs, infinities, subnormals, or all inputs of one sign.
//!
//! A *patch* is one comparison and one select. It covers the inputs from some extreme up to a bound, or a single input.

use super::Recipe;
use super::allowed::{Allowed, BINADE, INFINITY, Results, SIGN};
use super::formula::{Formula, Value};
use super::span::Window;
use crate::ir::{Float, Type, low_bits};
use crate::ops::domain::{from_f64, to_f64};
use crate::ops::{Generic, ICmp};

const MAX_PATCHES: usize = 4;
const INPUTS: u32 = 1 << 16;

/// A function that needs no table.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Simple {
    Input,
    Constant(u32),
    /// The input times a `float`, rounded to bf16.
    Scaled(u32),
}

/// An order of the inputs in which one comparison can cut off any number of the first.
#[derive(Clone, Copy, Debug)]
struct Order {
    key: Key,
    is_descending: bool,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
enum Key {
    Unsigned,
    Signed,
    Magnitude,
}

#[derive(Clone, Copy, Debug)]
enum Reach {
    /// The inputs up to and including this one.
    UpTo(Order, u32),
    Only(u32),
}

struct Patch {
    reach: Reach,
    value: Simple,
    mended: usize,
}

impl Simple {
    fn at(self, input: u32) -> u64 {
        match self {
            Simple::Input => input.into(),
            Simple::Constant(bits) => bits.into(),
            Simple::Scaled(factor) => {
                from_f64(Float::BFloat, (f32::from_bits(input << 16) * f32::from_bits(factor)).into())
            }
        }
    }

    /// Those that may suit a run of inputs, cheapest first.
    fn guesses(results: &Results, input: u32) -> Vec<Simple> {
        let constant = Simple::Constant(Window::of(results.allowed[input as usize], results.ty).reference);
        if results.ty != Type::BF16 {
            return vec![constant];
        }
        [constant, Simple::Input].into_iter().chain(factor_near(results, input).map(Simple::Scaled)).collect()
    }

    /// The one that is right for the most of the first inputs, and for how many.
    pub fn longest_run(results: &Results, inputs: &[u32]) -> Option<(Simple, usize)> {
        let run = |value: Simple| inputs.iter().take_while(|&&input| results.allows(input, value.at(input))).count();
        Simple::guesses(results, *inputs.first()?)
            .into_iter()
            .rev()
            .map(|value| (value, run(value)))
            .max_by_key(|run| run.1)
    }

    pub fn covering(results: &Results, inputs: Vec<u32>) -> Option<Simple> {
        Simple::longest_run(results, &inputs).filter(|&(_, length)| length == inputs.len()).map(|(value, _)| value)
    }

    /// Its bits.
    fn build(self, formula: &mut Formula) -> Value {
        let value = match self {
            Simple::Input => Formula::INPUT,
            Simple::Constant(bits) => return formula.constant(Type::I16, bits.into()),
            Simple::Scaled(factor) if factor & 0xffff == 0 => {
                formula.op_with(Generic::FMul, Formula::INPUT, (factor >> 16).into())
            }
            Simple::Scaled(factor) => {
                let wide = formula.apply(Generic::FPExt, Type::F32, &[Formula::INPUT]);
                let product = formula.op_with(Generic::FMul, wide, factor.into());
                formula.apply(Generic::FPTrunc, Type::BF16, &[product])
            }
        };
        formula.apply(Generic::Bitcast, Type::I16, &[value])
    }
}

/// A `float` that takes each input of one binade to an allowed result, and a bf16 if that will do. The binade is the
/// input's, or the nearest that is far from underflow and overflow.
fn factor_near(results: &Results, input: u32) -> Option<u32> {
    const SAFE: std::ops::RangeInclusive<u32> = 32 * BINADE..=222 * BINADE;
    let start = input & SIGN | (input & INFINITY).clamp(*SAFE.start(), *SAFE.end());
    let number = |bits: u32| to_f64(Float::BFloat, bits.into());
    let (mut least, mut greatest) = (f64::NEG_INFINITY, f64::INFINITY);
    for input in start..start + BINADE {
        let Allowed::Between { low, high, .. } = results.allowed[input as usize] else { return None };
        let edges =
            [(low, low.checked_sub(1)?), (high, high + 1)].map(|(end, beyond)| number(end).midpoint(number(beyond)));
        let [a, b] = edges.map(|edge| edge / number(input));
        (least, greatest) = (least.max(a.min(b)), greatest.min(a.max(b)));
    }
    let middle = Some(least.midpoint(greatest)).filter(|middle| least <= greatest && middle.is_normal())?;
    let short = from_f64(Float::BFloat, middle) as u32;
    Some(if (least..=greatest).contains(&number(short)) { short << 16 } else { (middle as f32).to_bits() })
}

impl Order {
    fn all() -> impl Iterator<Item = Order> {
        let keys = [Key::Magnitude, Key::Unsigned, Key::Signed].into_iter();
        keys.flat_map(|key| [true, false].map(|is_descending| Order { key, is_descending }))
    }

    /// Equal ranks cannot be told apart.
    fn rank(self, input: u32) -> u32 {
        let key = match self.key {
            Key::Unsigned => input,
            Key::Signed => input ^ SIGN,
            Key::Magnitude => input & !SIGN,
        };
        if self.is_descending { INPUTS - 1 - key } else { key }
    }

    fn inputs(self) -> impl Iterator<Item = u32> {
        (0..INPUTS).map(move |place| {
            let key = if self.is_descending { INPUTS - 1 - place } else { place };
            match self.key {
                Key::Unsigned => key,
                Key::Signed => key ^ SIGN,
                Key::Magnitude => key >> 1 | (key & 1) << 15,
            }
        })
    }
}

impl Reach {
    fn covers(self, input: u32) -> bool {
        match self {
            Reach::UpTo(order, last) => order.rank(input) <= order.rank(last),
            Reach::Only(only) => input == only,
        }
    }

    fn build(self, formula: &mut Formula) -> Value {
        let bits = formula.apply(Generic::Bitcast, Type::I16, &[Formula::INPUT]);
        let (comparison, key, bound) = match self {
            Reach::Only(input) => (ICmp::Eq, bits, input),
            Reach::UpTo(Order { key, is_descending }, last) => {
                let [unsigned, signed] = if is_descending { [ICmp::Uge, ICmp::Sge] } else { [ICmp::Ule, ICmp::Sle] };
                match key {
                    Key::Unsigned => (unsigned, bits, last),
                    Key::Signed => (signed, bits, last),
                    Key::Magnitude => (unsigned, formula.op_with(Generic::And, bits, (SIGN - 1).into()), last & !SIGN),
                }
            }
        };
        let bound = formula.constant(Type::I16, bound.into());
        formula.apply(Generic::ICmp(comparison), Type::I1, &[key, bound])
    }
}

/// Adds patches to a recipe for the bits of the results until each is allowed, and gives it their type.
/// `None` if a few do not suffice.
pub(super) fn mend(mut recipe: Recipe, results: &Results) -> Option<Recipe> {
    let computed = recipe.formula.evaluate(&results.inputs(), &recipe.tables, &|_| 0)?;
    let mut is_wrong: Vec<bool> = (0..)
        .zip(computed)
        .map(|(input, bits)| bits.is_none_or(|bits| !results.allows(input, low_bits(bits, results.ty.bits()))))
        .collect();
    // Each patch is found among the inputs that those before it leave, and so has to be applied before them.
    let mut patches: Vec<Patch> = Vec::new();
    while let Some(first_wrong) = is_wrong.iter().position(|&is_wrong| is_wrong) {
        if patches.len() == MAX_PATCHES || results.input != Type::BF16 {
            return None;
        }
        let is_open = |input: &u32| !patches.iter().any(|patch| patch.reach.covers(*input));
        let runs = Order::all().filter_map(|order| {
            best_run(results, order, &order.inputs().filter(is_open).collect::<Vec<u32>>(), &is_wrong)
        });
        let value = Simple::Constant(Window::of(results.allowed[first_wrong], results.ty).reference);
        let single = Patch { reach: Reach::Only(first_wrong as u32), value, mended: 1 };
        let patch = runs.chain([single]).reduce(|best, patch| if patch.mended > best.mended { patch } else { best })?;
        (0..INPUTS).filter(|&input| patch.reach.covers(input)).for_each(|input| is_wrong[input as usize] = false);
        patches.push(patch);
    }
    let mut result = recipe.formula.result();
    for Patch { reach, value, .. } in patches.iter().rev() {
        let operands = [reach.build(&mut recipe.formula), value.build(&mut recipe.formula), result];
        result = recipe.formula.op(Generic::Select, &operands);
    }
    let computed = recipe.formula.result_type();
    if computed != results.ty {
        let cast = if results.ty.bits() < computed.bits() { Generic::Trunc } else { Generic::Bitcast };
        recipe.formula.apply(cast, results.ty, &[result]);
    }
    Some(recipe)
}

/// The patch from the start of an order that mends most.
fn best_run(results: &Results, order: Order, inputs: &[u32], is_wrong: &[bool]) -> Option<Patch> {
    let first_wrong = *inputs.iter().find(|&&input| is_wrong[input as usize])?;
    let is_nan = results.allowed[first_wrong as usize] == Allowed::Nan;
    let patch = |value: Simple| {
        let misfit = inputs.iter().find(|&&input| !results.allows(input, value.at(input)));
        let end = misfit.map_or(INPUTS, |&input| order.rank(input));
        let mended =
            || inputs.iter().take_while(|&&input| order.rank(input) < end).filter(|&&input| is_wrong[input as usize]);
        Some(Patch { reach: Reach::UpTo(order, *mended().last()?), value, mended: mended().count() })
    };
    let guesses = Simple::guesses(results, first_wrong).into_iter();
    let patches = guesses.filter(|value| !(is_nan && matches!(value, Simple::Scaled(_)))).filter_map(patch);
    patches.reduce(|best, patch| if patch.mended > best.mended { patch } else { best })
}
