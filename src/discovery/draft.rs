//! A rule while it is being worked on, and its text.

use super::dag::Dag;
use crate::diagnostic::{Diagnostic, Source};
use crate::graph::Range;
use crate::ir::{Lane, Name, Type, low_bits, sign_extend};
use crate::ops::domain::to_f64;
use crate::ops::{FpMode, Generic, format_of};
use crate::rules::language::{self, Rule, Term, TermId, TermKind, qualifiers};
use rustc_hash::FxHashMap;

/// A term that is spelled longer than this gets a name, which keeps lines short.
const LONG_TERM: usize = 56;
const LINE_WIDTH: usize = 120;

const INFIX: [(Generic, &str); 7] = [
    (Generic::Add, "+"),
    (Generic::Sub, "-"),
    (Generic::Mul, "*"),
    (Generic::Shl, "<<"),
    (Generic::And, "&"),
    (Generic::Or, "|"),
    (Generic::Xor, "^"),
];

#[derive(Clone, Debug)]
pub struct Draft {
    pub dag: Dag,
    pub left: TermId,
    pub right: TermId,
    /// Those on terms that are no variables of the left side are not part of the rule.
    pub conditions: Vec<(TermId, Condition)>,
    /// The type that stands for several, and those.
    pub types: Option<(Type, Vec<Type>)>,
    pub fp: FpMode,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Condition {
    Within(Range),
    PowerOfTwo,
    /// A formula over the rule's other constants.
    Equals(TermId),
}

impl Draft {
    pub fn left_terms(&self) -> Vec<TermId> {
        self.dag.cone(&[self.left], |_| false)
    }

    /// The terms that the rule adds to the e-graph.
    pub fn new_terms(&self) -> Vec<TermId> {
        let left = self.left_terms();
        self.dag.cone(&[self.right], |_| false).into_iter().filter(|term| !left.contains(term)).collect()
    }

    /// Whether the left side is an operation, and binds every variable.
    pub fn is_closed(&self) -> bool {
        self.dag.op(self.left).is_some() && self.new_terms().into_iter().all(|term| !self.dag.is_variable(term))
    }

    /// The same rule with its variables named in order.
    pub fn renamed(mut self) -> Draft {
        let mut names = [&["a", "b", "c", "d", "e", "f", "g", "h"][..], &["k", "m", "n"], &["s", "u", "v"]]
            .map(|names| names.iter());
        let (mut pending, mut seen) = (vec![self.left], Vec::new());
        while let Some(term) = pending.pop() {
            if seen.contains(&term) {
                continue;
            }
            seen.push(term);
            pending.extend(self.dag.operands(term).iter().rev());
            let (name, kind) = match &mut self.dag.terms[term].kind {
                TermKind::Variable(name) => (name, 0),
                TermKind::ConstantVariable(name) => (name, 1),
                TermKind::UniformVariable(name) => (name, 2),
                _ => continue,
            };
            *name = names[kind].next().map_or_else(|| Name::from(&format!("x{term}")), |&next| next.into());
        }
        self
    }

    /// All that follows the rule's name.
    pub fn text(&self) -> String {
        let mut writer = Writer::new(self);
        let left = writer.term(self.left).0;
        let left_lets = std::mem::take(&mut writer.lets);
        let right = writer.term(self.right).0;
        let variables = self.left_terms().into_iter().filter(|&term| self.dag.is_variable(term));
        let conditions = variables.flat_map(|term| self.conditions.iter().filter(move |(each, _)| *each == term));
        let conditions: Vec<String> = conditions.map(|&(term, condition)| writer.condition(term, condition)).collect();

        let mut head = String::from(if self.dag[self.left].ty.is_vector() { "" } else { " on vectors" });
        head += match self.fp {
            FpMode::Exact => "",
            FpMode::Flush => " fp flush",
            FpMode::Fast | FpMode::Block => " fp fast",
        };
        if let Some((_, types)) = &self.types {
            head += &format!(" for T in {}", types.iter().map(|ty| ty.short()).collect::<Vec<_>>().join(", "));
        }
        let mut lines = left_lets;
        if writer.lets.is_empty() && left.len() + right.len() + "   => ".len() <= LINE_WIDTH {
            lines.push(format!("{left} => {right}"));
        } else {
            lines.push(format!("{left} =>"));
            lines.extend(writer.lets.iter().chain([&right]).map(|line| format!("  {line}")));
        }
        lines.extend((!conditions.is_empty()).then(|| format!("if {}", conditions.join(", "))));
        format!("{head}:\n  {}\n", lines.join("\n  "))
    }

    pub fn parse(&self) -> Result<Rule, Diagnostic> {
        Ok(language::parse(&Source::new("draft", &format!("rule draft{}", self.text())))?.remove(0))
    }
}

struct Writer<'d> {
    draft: &'d Draft,
    uses: Vec<usize>,
    /// The variables and named terms that are already introduced.
    names: FxHashMap<TermId, String>,
    lets: Vec<String>,
    named: usize,
}

impl<'d> Writer<'d> {
    fn new(draft: &'d Draft) -> Writer<'d> {
        let mut uses = vec![0; draft.dag.terms.len()];
        uses[draft.right] += 1;
        for term in draft.dag.cone(&[draft.left, draft.right], |_| false) {
            draft.dag.operands(term).iter().for_each(|&operand| uses[operand] += 1);
        }
        Writer { draft, uses, names: FxHashMap::default(), lets: Vec::new(), named: 0 }
    }

    fn ty(&self, ty: Type) -> String {
        if self.draft.types.as_ref().is_some_and(|(generic, _)| *generic == ty) { "T".to_owned() } else { ty.short() }
    }

    /// A term's text, and whether that needs brackets beside an operator.
    fn term(&mut self, term: TermId) -> (String, bool) {
        let dag = &self.draft.dag;
        if let Some(name) = self.names.get(&term) {
            return (name.clone(), false);
        }
        let name = match dag[term].kind {
            TermKind::Variable(name) => name.to_string(),
            TermKind::ConstantVariable(name) => format!("#{name}"),
            TermKind::UniformVariable(name) => format!("${}", name.trim_start_matches('$')),
            TermKind::Literal(_) => return (self.literal(term, true), false),
            TermKind::Apply { .. } => return self.operation(term),
        };
        self.names.insert(term, name.clone());
        (format!("{name}: {}", self.ty(dag[term].ty)), false)
    }

    fn operation(&mut self, term: TermId) -> (String, bool) {
        let Draft { dag, left, right, .. } = self.draft;
        let TermKind::Apply { op, flags, modes, operands } = &dag[term].kind else {
            unreachable!("it is an operation")
        };
        let types: Vec<Type> = operands.iter().map(|&operand| dag[operand].ty).collect();
        let mut texts = Vec::new();
        for (index, &operand) in operands.iter().enumerate() {
            let is_typed_by = |&other: &TermId| dag[other].ty == dag[operand].ty && dag.bits(other).is_none();
            let is_plain =
                op.operand_type(index).is_some() || (op.generic().is_some() && operands.iter().any(is_typed_by));
            texts.push(match dag[operand].kind {
                TermKind::Literal(_) => (self.literal(operand, !is_plain), false),
                _ => self.term(operand),
            });
        }
        let infix = INFIX.iter().find(|&&(generic, _)| op.is(generic) && flags.is_empty());
        let text = if let Some((_, symbol)) = infix {
            let bracketed = texts.into_iter().map(|(text, is_infix)| if is_infix { format!("({text})") } else { text });
            bracketed.collect::<Vec<_>>().join(&format!(" {symbol} "))
        } else {
            let callee = match op.result_type(&types, None) {
                _ if op.is(Generic::Bitcast) && dag[term].ty.is_int() && !types[0].is_vector() => "bits".to_owned(),
                Ok(_) => op.to_string(),
                Err(_) => format!("{op}<{}>", self.ty(dag[term].ty)),
            };
            let texts: Vec<String> = texts.into_iter().map(|(text, _)| text).collect();
            format!("{callee}{}({})", qualifiers(*flags, *modes), texts.join(", "))
        };
        let is_brief = op.is(Generic::Bitcast) && dag.is_variable(operands[0]);
        let is_side = term == *left || (term == *right && self.uses[term] == 1);
        if is_side || is_brief || (self.uses[term] <= 1 && text.len() <= LONG_TERM) {
            return (text, infix.is_some());
        }
        self.named += 1;
        let name = format!("t{}", self.named);
        self.lets.push(format!("let {name} = {text}"));
        self.names.insert(term, name.clone());
        (name, false)
    }

    fn literal(&self, term: TermId, is_typed: bool) -> String {
        let Term { kind: TermKind::Literal(constant), ty } = &self.draft.dag[term] else {
            unreachable!("it is a literal")
        };
        let lanes = constant.lanes().unwrap_or_default();
        let text = match lanes {
            [first, rest @ ..] if rest.iter().all(|lane| lane == first) => self.lane(ty.lane_type(), *first),
            _ => format!(
                "[{}]",
                lanes.iter().map(|&lane| self.lane(ty.lane_type(), lane)).collect::<Vec<_>>().join(", ")
            ),
        };
        if is_typed || text.starts_with('[') { format!("{text}: {}", self.ty(*ty)) } else { text }
    }

    fn lane(&self, ty: Type, lane: Lane) -> String {
        let (width, name) = (ty.lane_bits(), self.ty(ty));
        let value = sign_extend(lane.bits().unwrap_or(0), width);
        let full = Range::full(ty);
        match (lane.bits(), format_of(ty)) {
            (None, _) => if lane == Lane::Poison { "poison" } else { "undef" }.to_owned(),
            (Some(bits), Some(format)) if to_f64(format, bits).is_nan() => {
                format!("bitcast<{name}>({bits:#x}: i{width})")
            }
            (Some(bits), Some(format)) => float(to_f64(format, bits)),
            _ if width == 1 => (value != 0).to_string(),
            _ if name == "T" && value == full.min => "sign_bit(T)".to_owned(),
            _ if name == "T" && value == full.max => "signed_max(T)".to_owned(),
            _ if name == "T" && value == i64::from(width) - 1 => "(width(T) - 1)".to_owned(),
            _ if (-256..=256).contains(&value) => value.to_string(),
            _ => format!("{:#x}", low_bits(value as u64, width)),
        }
    }

    fn condition(&mut self, term: TermId, condition: Condition) -> String {
        let (name, full) = (self.term(term).0, Range::full(self.draft.dag[term].ty));
        match condition {
            Condition::Equals(formula) => format!("icmp.eq({name}, {})", self.term(formula).0),
            Condition::PowerOfTwo => format!("icmp.eq(llvm.ctpop({name}), 1)"),
            Condition::Within(Range { min, max }) if max == full.max => format!("icmp.sge({name}, {min})"),
            Condition::Within(Range { min, max }) if min == full.min => format!("icmp.sle({name}, {max})"),
            Condition::Within(Range { min, max }) => format!("between({name}, {min}, {max})"),
        }
    }
}

/// In decimal where that is short, and otherwise in hexadecimal. Both are exact.
fn float(value: f64) -> String {
    let decimal = format!("{value:?}");
    if decimal.len() <= "-0.0078125".len() {
        return decimal;
    }
    let (fraction, exponent) = libm::frexp(value.abs());
    let digits = format!("{:013x}", (2.0 * fraction).to_bits() & ((1 << 52) - 1));
    let digits = format!(".{digits}");
    format!(
        "{}0x1{}p{}",
        if value < 0.0 { "-" } else { "" },
        digits.trim_end_matches('0').trim_end_matches('.'),
        exponent - 1
    )
}
