//! Prints a program as C++ on vectors, for `harness.cc`. No text of the user's goes into it.

use super::super::program::{Program, Step};
use crate::ir::Float;
use crate::ops::domain::FloatOp;
use crate::ops::domain::term::Kind;

/// Where an input of the program gets its bits.
#[derive(Clone, Copy)]
pub enum Feed {
    /// From the number of the case, starting at this bit.
    Case(u32),
    Scrambled,
    Zero,
}

/// The bits of the lanes that hold a word.
fn container(width: u32) -> u32 {
    if width <= 32 { 32 } else { 64 }
}

fn mask(width: u32) -> String {
    format!("{:#x}u", u64::MAX >> (64 - width))
}

/// The program's outputs say whether a case is wrong, whether the rule applies, and its error. The error names a float
/// operation that the harness lacks.
pub fn source(program: &Program, feeds: &[Feed]) -> Result<String, String> {
    let width = |slot: u32| program.slots[slot as usize].width();
    let constant = |slot: u32| format!("(U{}{{}} + {:#x}u)", container(width(slot)), known(program, slot));
    let mut names: Vec<String> = (0..program.slots.len() as u32).map(constant).collect();
    let (mut body, mut printed) = (String::new(), String::new());
    let mut define = |names: &mut [String], slot: u32, value: &str| {
        let lanes = container(width(slot));
        body += &format!("  U{lanes} t{slot} = CONVERT({value}, U{lanes}) & {};\n", mask(width(slot)));
        names[slot as usize] = format!("t{slot}");
    };
    for (&slot, feed) in program.inputs.iter().zip(feeds) {
        let bits = match feed {
            Feed::Case(low) => format!("(cases >> {low})"),
            Feed::Scrambled => format!("scrambled(cases, {slot})"),
            Feed::Zero => "(U64{})".to_owned(),
        };
        define(&mut names, slot, &bits);
        printed += &format!("  printf(\" %\" PRIu64, {bits}[0]);\n");
    }
    for step in &program.steps {
        let operands: Vec<(&str, u32)> = step.operands.iter().map(|&x| (&*names[x as usize], width(x))).collect();
        let value = expression(step, width(step.result), &operands).ok_or_else(|| lacking(step.kind))?;
        define(&mut names, step.result, &value);
    }
    let outputs: Vec<&str> = program.outputs.iter().map(|&slot| &*names[slot as usize]).collect();
    Ok(format!(
        "INLINE Outputs evaluate(U64 cases) {{\n{body}  return {{{}}};\n}}\n\
         static void print_inputs(U64 cases) {{\n{printed}}}\n",
        outputs.join(", ")
    ))
}

fn lacking(kind: Kind) -> String {
    let Kind::Float(op, format) = kind else { unreachable!("every other step has an expression") };
    format!("{op:?} on {format:?} is not among the float operations that are compiled").to_lowercase()
}

fn known(program: &Program, slot: u32) -> u64 {
    program.slots[slot as usize].known().unwrap_or(0)
}

/// The value of a step, but for the bits above its width. Divisions by zero and long shifts are as in SMT-LIB.
fn expression(step: &Step, result_width: u32, operands: &[(&str, u32)]) -> Option<String> {
    let [(a, width), (b, b_width), (c, _)] = [0, 1, 2].map(|index| *operands.get(index).unwrap_or(&operands[0]));
    let lanes = container(width);
    let (spare, zero) = (lanes - width, format!("U{lanes}{{}}"));
    let signed = |x: &str| format!("((S{lanes})({x} << {spare}) >> {spare})");
    let shift = |operator: &str| format!("{b} < {width}u ? {a} {operator} ({b} & {}u) : {zero}", lanes - 1);
    let divisor = format!("({b} == 0 ? {zero} + 1 : {b})");
    Some(match step.kind {
        Kind::And => format!("{a} & {b}"),
        Kind::Or => format!("{a} | {b}"),
        Kind::Xor => format!("{a} ^ {b}"),
        Kind::Add => format!("{a} + {b}"),
        Kind::Sub => format!("{a} - {b}"),
        Kind::Mul => format!("{a} * {b}"),
        Kind::UDiv => format!("{b} == 0 ? ~{zero} : {a} / {divisor}"),
        Kind::URem => format!("{b} == 0 ? {a} : {a} % {divisor}"),
        Kind::Shl => shift("<<"),
        Kind::LShr => shift(">>"),
        Kind::AShr => format!("{} >> (S{lanes})({b} < {width}u ? {b} : {zero} + {}u)", signed(a), width - 1),
        Kind::Eq => format!("{a} == {b}"),
        Kind::Ult => format!("{a} < {b}"),
        Kind::Slt => format!("{} < {}", signed(a), signed(b)),
        Kind::Select => format!("CONVERT({a}, U{}) != 0 ? {b} : {c}", container(result_width)),
        Kind::Concat => format!("CONVERT({a}, U{0}) << {b_width} | CONVERT({b}, U{0})", container(result_width)),
        Kind::Slice { low, .. } => format!("{a} >> {low}"),
        Kind::Float(op, Float::Single | Float::Double) => format!("encode{lanes}({})", in_double(op, a, b)?),
        Kind::Float(..) | Kind::Variable(_) | Kind::Choice => return None,
    })
}

fn in_double(op: FloatOp, a: &str, b: &str) -> Option<String> {
    let function = match op {
        FloatOp::Add => return Some(format!("decode({a}) + decode({b})")),
        FloatOp::Mul => return Some(format!("decode({a}) * decode({b})")),
        FloatOp::Div => return Some(format!("decode({a}) / decode({b})")),
        FloatOp::Rem | FloatOp::Fma | FloatOp::Atan2 | FloatOp::Pow => return None,
        FloatOp::Sqrt => "sqrt",
        FloatOp::Exp => "exp",
        FloatOp::Exp2 => "exp2",
        FloatOp::Exp10 => "power_of_ten",
        FloatOp::Expm1 => "expm1",
        FloatOp::Log => "log",
        FloatOp::Log2 => "log2",
        FloatOp::Log10 => "log10",
        FloatOp::Log1p => "log1p",
        FloatOp::Sin => "sin",
        FloatOp::Cos => "cos",
        FloatOp::Tan => "tan",
        FloatOp::Tanh => "tanh",
        FloatOp::Atan => "atan",
        FloatOp::Erf => "erf",
    };
    Some(format!("each_lane<{function}>(decode({a}))"))
}
