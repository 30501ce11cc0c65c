//! Type rules, written as `operands -> results`.
//!
//! A type is a short spelling such as `v16i32`, or a variable: `I`, `J` and `K` for integers, `F` and `G` for floats,
//! `P` and `Q` for pointers, `C` for an integer or a pointer, and `T` for anything. Several results make a struct.
//! A result whose variable no operand binds must be stated by the user.
//!
//! A lane-wise signature is written for one lane and holds at any lane count. There `!` marks an operand that is
//! always a scalar, and `?` one that may be.

use crate::ir::{Compound, Type};

pub(super) struct Signature {
    text: String,
    operands: Vec<Pattern>,
    results: Vec<Pattern>,
    is_lanewise: bool,
}

struct Pattern {
    element: Result<Type, char>,
    marker: Option<char>,
}

impl Pattern {
    fn parse(text: &str) -> Pattern {
        let name = text.trim_start_matches(['!', '?']);
        let element = Type::from_short(name).ok_or_else(|| name.parse().expect("a type variable is one letter"));
        Pattern { element, marker: text.chars().next().filter(|_| name != text) }
    }

    fn bind(&self, ty: Type, bound: &mut Vec<(char, Type)>) -> bool {
        let variable = match self.element {
            Ok(fixed) => return fixed == ty,
            Err(variable) => variable,
        };
        bound.push((variable, ty));
        let fits = match variable {
            'I' | 'J' | 'K' => ty.is_int(),
            'F' | 'G' => ty.is_float(),
            'P' | 'Q' => ty.is_pointer(),
            'C' => ty.is_int() || ty.is_pointer(),
            _ => ty != Type::VOID,
        };
        fits && self.resolve(bound) == Some(ty)
    }

    fn resolve(&self, bound: &[(char, Type)]) -> Option<Type> {
        self.element.map_or_else(|variable| bound.iter().find(|(name, _)| *name == variable).map(|b| b.1), Some)
    }
}

impl Signature {
    pub fn parse(text: &str, is_lanewise: bool) -> Signature {
        let (operands, results) = text.split_once("->").expect("a signature has an arrow");
        let patterns = |list: &str| list.split_whitespace().map(Pattern::parse).collect();
        let text = text.replace(['!', '?'], "");
        Signature { text, operands: patterns(operands), results: patterns(results), is_lanewise }
    }

    pub fn is_scalar_operand(&self, index: usize) -> bool {
        self.operands.get(index).is_some_and(|operand| operand.marker.is_some())
    }

    pub fn arity(&self) -> usize {
        self.operands.len()
    }

    /// The type of an operand, or of its lanes, where the signature spells it out.
    pub fn fixed_operand(&self, index: usize) -> Option<Type> {
        self.operands.get(index)?.element.ok()
    }

    pub fn result(&self, operands: &[Type], stated: Option<Type>) -> Result<Type, String> {
        let mismatch = || format!("has the signature `{}`{}", self.text.trim(), self.legend());
        let mut pairs = self.operands.iter().zip(operands);
        let lanes = pairs.clone().find(|(pattern, _)| pattern.marker.is_none()).map_or(0, |(_, ty)| ty.lanes);
        let mut bound = Vec::new();
        let lane_of = |ty: Type| if self.is_lanewise { ty.lane_type() } else { ty };
        let widen = |ty: Type| if self.is_lanewise { ty.with_lanes(lanes) } else { ty };
        let fits = |(pattern, &ty): (&Pattern, &Type)| {
            let has_lanes = match pattern.marker {
                Some('!') => ty.lanes == 0,
                Some(_) => ty.lanes == 0 || ty.lanes == lanes,
                None => !self.is_lanewise || ty.lanes == lanes,
            };
            has_lanes && pattern.bind(lane_of(ty), &mut bound)
        };
        if operands.len() != self.operands.len() || !pairs.all(fits) {
            return Err(mismatch());
        }
        let results: Option<Vec<Type>> = self.results.iter().map(|result| result.resolve(&bound).map(widen)).collect();
        match results.as_deref() {
            Some([]) => Ok(Type::VOID),
            Some([result]) => Ok(*result),
            Some(fields) => Ok(Type::compound(Compound::Struct { fields: fields.to_vec(), packed: false })),
            None => {
                let result = lane_of(required(stated)?);
                self.results[0].bind(result, &mut bound).then(|| widen(result)).ok_or_else(mismatch)
            }
        }
    }

    fn legend(&self) -> String {
        let kinds = [("IJK", "an integer"), ("FG", "a float"), ("PQ", "a pointer"), ("C", "an integer or a pointer")];
        let letters = kinds.iter().flat_map(|(letters, kind)| letters.chars().map(move |letter| (letter, kind)));
        let used = letters.filter(|(letter, _)| self.text.contains(*letter));
        let legend: String = used.map(|(letter, kind)| format!(", {letter} {kind}")).collect();
        legend + if self.is_lanewise { ", lane by lane" } else { "" }
    }
}

/// The result type of an operation whose operands do not decide it.
pub(super) fn required(stated: Option<Type>) -> Result<Type, String> {
    stated.ok_or_else(|| "needs its result type stated".to_owned())
}
