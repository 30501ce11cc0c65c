//! For each row of a model, a function that holds one of the row's operations, to be tried on the real back end.

use super::form::Signature;
use super::operation::Operation;
use super::price::Form;
use super::{Model, is_legal};
use crate::diagnostic::Source;
use crate::ir::{self, Constant, Lane, Opcode, Type};
use crate::ops::Op;

/// The types that are tried for an operand or a result, the most ordinary first.
const TYPES: &str = "i32 f32 bf16 i16 i8 i1 i64 f64 f16 ptr v16i32 v32i16 v64i8 v32bf16 v16f32 v8i32 v16i16 v32i8 \
    v16bf16 v8f32 v4i32 v8i64 v16i64 v4i64 v32i32 v32f32 v64bf16 v64i16 v128i8 v32i64 v64i32 v64f32 v2i32 v2i16 i20 i128";
/// The constants that are tried where a form wants one. None folds away by itself, except the last two.
const CONSTANTS: [u64; 9] = [4, 2, 6, 16, 0x12345, 0x8000_0000, 12, 1, 0];
/// Bounds the operands of an operation whose form does not count them.
const MAX_OPEN_OPERANDS: usize = 3;

#[derive(Clone, Debug)]
pub struct Probe {
    /// A module that defines [`Probe::FUNCTION`].
    pub text: String,
    /// The probed operation at its types, in the notation of a model's forms.
    pub form: String,
}

impl Probe {
    pub const FUNCTION: &str = "probe";
}

/// One use of an operation. An operand that is no constant is an argument of the probe.
struct Use<'a> {
    name: &'a str,
    result: Type,
    operands: Vec<(Type, Option<Constant>)>,
}

impl Model {
    /// Each row's name, in the file's order, with its probe. A row has none if it prices a pair of operations, code
    /// that the back end adds, or intrinsics whose types are not known.
    pub fn probes(&self) -> Vec<(&str, Option<Probe>)> {
        let types: Vec<Type> = TYPES.split_whitespace().filter_map(Type::from_short).collect();
        let rows = (0..).zip(&self.table.entries).skip(1);
        rows.map(|(number, entry)| (entry.name.as_str(), self.probe_of(number, &types))).collect()
    }

    fn probe_of(&self, entry: u32, types: &[Type]) -> Option<Probe> {
        let mut forms = (0..).zip(&self.table.forms).filter(|(_, form)| form.entry == entry);
        forms.find_map(|(number, form)| {
            self.table.single.names_of(number).into_iter().find_map(|name| {
                let mut uses = uses_of(name, &form.signature, types);
                uses.find_map(|each| self.confirmed(&each, form))
            })
        })
    }

    /// The probe, if it is well typed, and the model judges it by this form's row and by no other.
    fn confirmed(&self, candidate: &Use, form: &Form) -> Option<Probe> {
        let types: Vec<Type> = candidate.operands.iter().map(|&(ty, _)| ty).collect();
        let constants: Vec<_> = candidate.operands.iter().map(|(_, constant)| constant.as_ref()).collect();
        self.find(candidate.name, candidate.result, &types, &constants).filter(|found| found.entry == form.entry)?;

        let text = format!("target triple = \"{}\"\n\n{}", self.triples.first()?, candidate.function()?);
        let module = ir::parse_with_layout(&Source::new("probe.ll", &text), &self.layout).ok()?;
        let function = module.function(Probe::FUNCTION.into())?;
        ir::check_function(&module, function).ok()?;
        let (_, inst) = function.placed_insts().next()?;
        let is_call = matches!(inst.opcode, Opcode::Call(_));
        let is_same = !is_call || Operation::of(self, &module, function, inst).name == candidate.name;
        let should_be_legal = self.table.entries[form.entry as usize].row.illegal.is_none();
        (is_same && is_legal(self, &module, function) == should_be_legal)
            .then(|| Probe { text, form: candidate.form() })
    }
}

/// The uses that might fit a signature. One type stands for all operands that allow it, and another for the result.
fn uses_of<'a>(name: &'a str, signature: &'a Signature, types: &'a [Type]) -> impl Iterator<Item = Use<'a>> {
    let op = Op::named(name);
    let counts = match (signature.arity().or(op.and_then(Op::arity)), op) {
        _ if name == "constant" => 1..2,
        (Some(count), _) => count..count + 1,
        (None, _) if name.ends_with("load") || name.ends_with("store") => {
            let count = usize::from(name.starts_with("misaligned."));
            count..count + 1
        }
        (None, Some(_)) => 1..MAX_OPEN_OPERANDS + 1,
        // Nothing says what it takes.
        (None, None) => 0..0,
    };
    let has_free_result = op.is_some() || signature.has_result() || !name.starts_with("llvm.");
    let shapes =
        counts.filter(move |_| has_free_result).flat_map(move |count| types.iter().map(move |&ty| (count, ty)));
    let operand_lists = shapes.filter_map(move |(count, ty)| operands_of(name, op, signature, types, count, ty));
    operand_lists.flat_map(move |operands| {
        let operand_types: Vec<Type> = operands.iter().map(|&(ty, _)| ty).collect();
        let results: Vec<Type> = match op.map(|op| op.result_type(&operand_types, None)) {
            _ if name == "constant" => operand_types.clone(),
            Some(Ok(result)) => vec![result],
            _ => types.iter().copied().chain([Type::VOID]).collect(),
        };
        let fits = move |&result: &Type| {
            if name == "bitcast" && operand_types == [result] {
                return false;
            }
            signature.admits_result(result) && op.is_none_or(|op| op.result_type(&operand_types, Some(result)).is_ok())
        };
        results.into_iter().filter(fits).map(move |result| Use { name, result, operands: operands.clone() })
    })
}

fn operands_of(
    name: &str,
    op: Option<Op>,
    signature: &Signature,
    types: &[Type],
    count: usize,
    preferred: Type,
) -> Option<Vec<(Type, Option<Constant>)>> {
    let mut operands: Vec<(Type, Option<Constant>)> = Vec::new();
    for index in 0..count {
        let first = operands.first().map_or(preferred, |&(ty, _)| ty);
        let is_mask = name == "shufflevector" && index == 2;
        let wanted = match (name, index) {
            ("insertelement", 1) => first.lane_type(),
            ("insertelement", 2) | ("extractelement", 1) => Type::I32,
            _ => op.and_then(|op| op.operand_type(index)).unwrap_or(preferred),
        };
        let ty = [wanted, preferred].iter().chain(types).copied().find(|&ty| signature.admits_operand(index, ty))?;
        let admits = |constant: &Constant| signature.admits_constant(index, constant, first);
        let constant = if is_mask {
            Some(masks(first.lane_count()).find(admits)?)
        } else if name.starts_with("misaligned.") {
            Some([1, 2, 4, 8, 16, 32].map(|align| Constant::splat(Type::I32, align)).into_iter().find(admits)?)
        } else if name == "constant" || signature.immediates() >> index & 1 == 1 {
            Some(constants(ty).find(admits)?)
        } else {
            None
        };
        operands.push((constant.as_ref().map_or(ty, |constant| constant.ty), constant));
    }
    Some(operands)
}

fn constants(ty: Type) -> impl Iterator<Item = Constant> {
    let fits = move |&bits: &u64| ty.is_numeric() && ty.lane_bits() <= 64 && ir::low_bits(bits, ty.lane_bits()) == bits;
    let ramp = (ty.is_vector() && ty.is_numeric()).then(|| lanes(ty, |lane| lane));
    ramp.into_iter()
        .chain(CONSTANTS.into_iter().filter(fits).map(move |bits| Constant::splat(ty, bits)))
        .chain([Constant::undef(ty)])
}

/// A permutation with no pattern, the upper half, and the first lane in all.
fn masks(count: u32) -> impl Iterator<Item = Constant> {
    let (whole, half, count) = (Type::I32.with_lanes(count), Type::I32.with_lanes(count.div_ceil(2)), u64::from(count));
    [lanes(whole, |lane| (5 * lane + 3) % count), lanes(half, |lane| lane + count / 2), lanes(whole, |_| 0)].into_iter()
}

fn lanes(ty: Type, bits: impl Fn(u64) -> u64) -> Constant {
    Constant::from_lanes(ty, (0..ty.lane_count()).map(|lane| Lane::Bits(bits(lane.into()))))
}

impl Use<'_> {
    /// The probe's definition, and the declaration of what it calls.
    fn function(&self) -> Option<String> {
        let Use { name, result, operands } = self;
        let value = |index: usize| operands[index].1.as_ref().map_or(format!("%x{index}"), Constant::to_string);
        let typed: Vec<String> =
            (0..operands.len()).map(|index| format!("{} {}", operands[index].0, value(index))).collect();
        let variables = typed.iter().zip(operands).filter(|(_, (_, constant))| constant.is_none());
        let mut params: Vec<String> = variables.map(|(typed, _)| typed.clone()).collect();
        let align = || if operands.is_empty() { "64".to_owned() } else { value(0) };
        let (mut returned, mut declaration) = (*result, String::new());
        let instruction = match name.trim_start_matches("misaligned.") {
            "constant" => return Some(format!("define {result} @{}() {{\n  ret {}\n}}\n", Probe::FUNCTION, typed[0])),
            "load" => {
                params.push("ptr %p".to_owned());
                format!("load {result}, ptr %p, align {}", align())
            }
            "store" => {
                params.extend(["ptr %p".to_owned(), format!("{result} %x")]);
                returned = Type::VOID;
                format!("store {result} %x, ptr %p, align {}", align())
            }
            "select" | "freeze" | "fneg" | "extractelement" | "insertelement" | "shufflevector" => {
                format!("{name} {}", typed.join(", "))
            }
            "trunc" | "zext" | "sext" | "fptrunc" | "fpext" | "fptoui" | "fptosi" | "uitofp" | "sitofp" | "bitcast"
            | "ptrtoint" | "inttoptr" => format!("{name} {} to {result}", typed.first()?),
            "add" | "sub" | "mul" | "udiv" | "sdiv" | "urem" | "srem" | "shl" | "lshr" | "ashr" | "and" | "or"
            | "xor" | "fadd" | "fsub" | "fmul" | "fdiv" | "frem" => {
                format!("{name} {}, {}", typed.first()?, typed.get(1).map(|_| value(1))?)
            }
            _ if name.starts_with("icmp.") || name.starts_with("fcmp.") => {
                format!("{} {}, {}", name.replace('.', " "), typed.first()?, typed.get(1).map(|_| value(1))?)
            }
            _ => {
                // LLVM mends the suffix of an overloaded intrinsic. The target's own have none.
                let is_overloaded = name.starts_with("llvm.") && !name.starts_with("llvm.aie");
                let widest = operands.iter().map(|&(ty, _)| ty).rev().max_by_key(|ty| ty.bits());
                let suffix = widest.filter(|_| is_overloaded).map_or(String::new(), |ty| format!(".{}", ty.short()));
                let types: Vec<String> = operands.iter().map(|(ty, _)| ty.to_string()).collect();
                declaration = format!("\ndeclare {result} @{name}{suffix}({})\n", types.join(", "));
                format!("call {result} @{name}{suffix}({})", typed.join(", "))
            }
        };
        let body = if returned == Type::VOID {
            format!("{instruction}\n  ret void")
        } else {
            format!("%y = {instruction}\n  ret {returned} %y")
        };
        Some(format!("define {returned} @{}({}) {{\n  {body}\n}}\n{declaration}", Probe::FUNCTION, params.join(", ")))
    }

    fn form(&self) -> String {
        let operand = |(ty, constant): &(Type, Option<Constant>)| match constant.as_ref().map(Constant::as_signed) {
            None => ty.short(),
            Some(Some(value)) => format!("{}={value}", ty.short()),
            Some(None) => format!("{}=const", ty.short()),
        };
        let operands: Vec<String> = self.operands.iter().map(operand).collect();
        let operands = if operands.is_empty() { String::new() } else { format!("({})", operands.join(", ")) };
        let result =
            if self.result.as_compound().is_some() { String::new() } else { format!(" -> {}", self.result.short()) };
        format!("{}{operands}{result}", self.name)
    }
}
