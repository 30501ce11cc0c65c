//! Prints a program as an SMT-LIB query, and reads the answer. No text of the user's goes into it.

use super::program::{Program, Step};
use crate::ir::Float;
use crate::ops::Word;
use crate::ops::domain::FloatOp;
use crate::ops::domain::float::quiet_nan;
use crate::ops::domain::term::Kind;

/// The most costly operations that are compared in pairs.
const MAX_COMPARED: usize = 32;

pub struct Query {
    pub text: String,
    /// Whether it needs the theory of floating point. Otherwise it has only bit-vectors.
    pub has_floats: bool,
}

fn literal(word: Word) -> String {
    format!("(_ bv{} {})", word.known().unwrap_or(0), word.width())
}

/// The theory's name for an operation, with its rounding mode.
fn theory_name(op: FloatOp) -> Option<&'static str> {
    match op {
        FloatOp::Add => Some("fp.add RNE"),
        FloatOp::Mul => Some("fp.mul RNE"),
        FloatOp::Div => Some("fp.div RNE"),
        FloatOp::Sqrt => Some("fp.sqrt RNE"),
        FloatOp::Fma => Some("fp.fma RNE"),
        _ => None,
    }
}

fn as_float(format: Float, bits: &str) -> String {
    format!("((_ to_fp {} {}) {bits})", format.exponent_bits(), format.fraction_bits() + 1)
}

/// The value of a step that is not a float operation.
fn expression(step: &Step, x: &[String]) -> Option<String> {
    let call = |name: &str| format!("({name} {})", x.join(" "));
    let test = |name: &str| format!("(ite {} #b1 #b0)", call(name));
    Some(match step.kind {
        Kind::And => call("bvand"),
        Kind::Or => call("bvor"),
        Kind::Xor => call("bvxor"),
        Kind::Add => call("bvadd"),
        Kind::Sub => call("bvsub"),
        Kind::Mul => call("bvmul"),
        Kind::UDiv => call("bvudiv"),
        Kind::URem => call("bvurem"),
        Kind::Shl => call("bvshl"),
        Kind::LShr => call("bvlshr"),
        Kind::AShr => call("bvashr"),
        Kind::Eq => test("="),
        Kind::Ult => test("bvult"),
        Kind::Slt => test("bvslt"),
        Kind::Select => format!("(ite (= {} #b1) {} {})", x[0], x[1], x[2]),
        Kind::Concat => call("concat"),
        Kind::Slice { low, width } => call(&format!("(_ extract {} {low})", low + width - 1)),
        Kind::Variable(_) | Kind::Choice | Kind::Float(..) => return None,
    })
}

/// Whether a query can do without the inside of this operation. Often it matters only that it is a function.
pub fn is_costly(step: &Step) -> bool {
    matches!(step.kind, Kind::UDiv | Kind::URem | Kind::Float(..))
}

/// Asks whether the first output can be true. An operation that the theory lacks stands for any function, and so
/// does each costly one if `abstracts`.
pub fn query(program: &Program, abstracts: bool) -> Query {
    let mut names: Vec<String> = program.slots.iter().map(|&word| literal(word)).collect();
    let sort = |slot: u32| format!("(_ BitVec {})", program.slots[slot as usize].width());
    let (mut lines, mut has_floats) = (Vec::new(), false);
    for &slot in &program.inputs {
        names[slot as usize] = format!("x{slot}");
        lines.push(format!("(declare-const x{slot} {})", sort(slot)));
    }
    for step in &program.steps {
        let (name, sort) = (format!("t{}", step.result), sort(step.result));
        let operands: Vec<String> = step.operands.iter().map(|&slot| names[slot as usize].clone()).collect();
        lines.push(match expression(step, &operands).filter(|_| !(abstracts && is_costly(step))) {
            Some(value) => format!("(define-fun {name} () {sort} {value})"),
            None => format!("(declare-const {name} {sort})"),
        });
        if let Kind::Float(op, format) = step.kind
            && let Some(op) = theory_name(op).filter(|_| !abstracts)
        {
            let operands: Vec<String> = operands.iter().map(|bits| as_float(format, bits)).collect();
            let result = as_float(format, &name);
            lines.push(format!("(assert (= {result} ({op} {})))", operands.join(" ")));
            lines.push(format!("(assert (=> (fp.isNaN {result}) (= {name} {})))", literal(quiet_nan(format))));
            has_floats = true;
        }
        names[step.result as usize] = name;
    }
    // Equal operands give equal results. Two divisions are compared at the greater width, which a zero divisor spoils.
    let costly: Vec<&Step> = program.steps.iter().filter(|step| is_costly(step)).take(MAX_COMPARED).collect();
    let long =
        |slot: u32| format!("((_ zero_extend {}) {})", 64 - program.slots[slot as usize].width(), names[slot as usize]);
    for (index, a) in costly.iter().enumerate() {
        for b in costly[..index].iter().filter(|b| b.kind == a.kind) {
            let same = a.operands.iter().zip(&b.operands).map(|(&x, &y)| format!("(= {} {})", long(x), long(y)));
            let divides = (a.kind == Kind::UDiv).then(|| format!("(distinct {} (_ bv0 64))", long(a.operands[1])));
            let premises: Vec<String> = same.chain(divides).collect();
            lines.push(format!(
                "(assert (=> (and true {}) (= {} {})))",
                premises.join(" "),
                long(a.result),
                long(b.result)
            ));
        }
    }
    let logic = if has_floats { "QF_BVFP" } else { "QF_BV" };
    let inputs: Vec<&str> = program.inputs.iter().map(|&slot| &*names[slot as usize]).collect();
    let text = format!(
        "(set-option :produce-models true)\n(set-logic {logic})\n{}\n(assert (= {} #b1))\n(check-sat)\n(get-value ({}))\n",
        lines.join("\n"),
        names[program.outputs[0] as usize],
        inputs.join(" ")
    );
    Query { text, has_floats }
}

/// The values in an answer to `get-value`, in order.
pub fn model(answer: &str) -> Vec<u64> {
    let value = |token: &str| match token.split_at_checked(2)? {
        ("#b", digits) => u64::from_str_radix(digits, 2).ok(),
        ("#x", digits) => u64::from_str_radix(digits, 16).ok(),
        _ => None,
    };
    answer.split(|c: char| c.is_whitespace() || c == '(' || c == ')').filter_map(value).collect()
}
