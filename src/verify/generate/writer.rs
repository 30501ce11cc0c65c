//! Writes LLVM text. Generating text, not data, puts the parser under test too.

use crate::ir::{Element, Float, Type, low_bits, sign_extend};
use std::collections::BTreeSet;
use std::fmt;

pub const AIE2_HEADER: &str = "target datalayout = \
    \"e-m:e-p:20:32-i1:8:32-i8:8:32-i16:16:32-i32:32:32-f32:32:32-i64:32-f64:32-a:0:32-n32\"\n\
    target triple = \"aie2\"\n";

/// A typed operand. It displays with its type.
#[derive(Clone, Debug)]
pub struct Operand {
    pub ty: Type,
    pub text: String,
}

/// The body of one function, and the declarations that it needs.
#[derive(Default)]
pub struct Writer {
    pub body: String,
    pub declarations: BTreeSet<String>,
    /// The label of the block being written.
    pub block: String,
    names: u32,
}

impl fmt::Display for Operand {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{} {}", self.ty, self.text)
    }
}

impl Operand {
    pub fn new(ty: Type, text: impl ToString) -> Operand {
        Operand { ty, text: text.to_string() }
    }

    /// A constant with the bits that `lane` gives for each lane.
    pub fn constant(ty: Type, mut lane: impl FnMut(u32) -> u64) -> Operand {
        if !ty.is_vector() {
            return Operand::new(ty, literal(ty, lane(0)));
        }
        let lanes: Vec<_> = (0..ty.lanes).map(|at| format!("{} {}", ty.lane_type(), literal(ty, lane(at)))).collect();
        Operand::new(ty, format!("<{}>", lanes.join(", ")))
    }

    pub fn int(ty: Type, value: i64) -> Operand {
        Operand::constant(ty, |_| value as u64)
    }
}

fn literal(ty: Type, bits: u64) -> String {
    let bits = low_bits(bits, ty.lane_bits());
    match ty.element {
        Element::Float(Float::Half) => format!("0xH{bits:04X}"),
        Element::Float(Float::BFloat) => format!("0xR{bits:04X}"),
        Element::Float(Float::Single) => format!("0x{:016X}", f64::from(f32::from_bits(bits as u32)).to_bits()),
        Element::Float(Float::Double) => format!("0x{bits:016X}"),
        Element::Int(1) => (bits == 1).to_string(),
        _ => sign_extend(bits, ty.lane_bits()).to_string(),
    }
}

impl Writer {
    pub fn new() -> Writer {
        let mut writer = Writer::default();
        writer.start("entry");
        writer
    }

    pub fn label(&mut self, stem: &str) -> String {
        self.names += 1;
        format!("{stem}{}", self.names)
    }

    pub fn start(&mut self, label: &str) {
        self.body += &format!("{label}:\n");
        self.block = label.to_owned();
    }

    pub fn line(&mut self, text: impl fmt::Display) {
        self.body += &format!("  {text}\n");
    }

    /// Branches to a block and starts it. Returns the block left.
    pub fn fall_into(&mut self, label: &str) -> String {
        let left = self.block.clone();
        self.line(format_args!("br label %{label}"));
        self.start(label);
        left
    }

    /// A name for a value that is defined later.
    pub fn reserve(&mut self, ty: Type) -> Operand {
        Operand::new(ty, self.label("%v"))
    }

    pub fn value(&mut self, ty: Type, text: impl fmt::Display) -> Operand {
        let value = self.reserve(ty);
        self.line(format_args!("{} = {text}", value.text));
        value
    }

    pub fn binary(&mut self, keyword: &str, a: &Operand, b: &Operand) -> Operand {
        self.value(a.ty, format_args!("{keyword} {a}, {}", b.text))
    }

    pub fn with_constant(&mut self, keyword: &str, a: &Operand, b: i64) -> Operand {
        self.binary(keyword, a, &Operand::int(a.ty, b))
    }

    pub fn compare(&mut self, predicate: &str, a: &Operand, b: &Operand) -> Operand {
        let keyword = if a.ty.is_float() { "fcmp" } else { "icmp" };
        self.value(Type::I1.with_lanes(a.ty.lanes), format_args!("{keyword} {predicate} {a}, {}", b.text))
    }

    pub fn select(&mut self, condition: &Operand, a: &Operand, b: &Operand) -> Operand {
        self.value(a.ty, format_args!("select {condition}, {a}, {b}"))
    }

    pub fn phi(&mut self, incoming: [(&Operand, &str); 2]) -> Operand {
        let [(a, from_a), (b, from_b)] = incoming;
        self.value(a.ty, format_args!("phi {} [ {}, %{from_a} ], [ {}, %{from_b} ]", a.ty, a.text, b.text))
    }

    /// Converts between any two numeric types with the same lanes.
    pub fn convert(&mut self, value: &Operand, to: Type, is_signed: bool) -> Operand {
        let (from, sign) = (value.ty, usize::from(is_signed));
        let keyword = match (from.is_float(), to.is_float(), from.lane_bits().cmp(&to.lane_bits())) {
            _ if from == to => return value.clone(),
            (false, false, std::cmp::Ordering::Less) => ["zext", "sext"][sign],
            (false, false, _) => "trunc",
            (false, true, _) => ["uitofp", "sitofp"][sign],
            (true, false, _) => ["fptoui", "fptosi"][sign],
            (true, true, std::cmp::Ordering::Less) => "fpext",
            (true, true, std::cmp::Ordering::Greater) => "fptrunc",
            (true, true, std::cmp::Ordering::Equal) => {
                let wide = self.convert(value, Type::F32.with_lanes(to.lanes), is_signed);
                return self.convert(&wide, to, is_signed);
            }
        };
        self.value(to, format_args!("{keyword} {value} to {to}"))
    }

    pub fn bitcast(&mut self, value: &Operand, to: Type) -> Operand {
        self.value(to, format_args!("bitcast {value} to {to}"))
    }

    pub fn shuffle(&mut self, a: &Operand, b: &Operand, lanes: u32, mut source: impl FnMut(u32) -> u32) -> Operand {
        let mask = Operand::constant(Type::I32.with_lanes(lanes), |lane| source(lane).into());
        self.value(a.ty.with_lanes(lanes), format_args!("shufflevector {a}, {b}, {mask}"))
    }

    pub fn extract(&mut self, vector: &Operand, lane: &Operand) -> Operand {
        self.value(vector.ty.lane_type(), format_args!("extractelement {vector}, {lane}"))
    }

    pub fn insert(&mut self, vector: &Operand, element: &Operand, lane: &Operand) -> Operand {
        self.value(vector.ty, format_args!("insertelement {vector}, {element}, {lane}"))
    }

    pub fn splat(&mut self, scalar: &Operand, lanes: u32) -> Operand {
        if lanes == 0 {
            return scalar.clone();
        }
        let poison = Operand::new(scalar.ty.with_lanes(lanes), "poison");
        let first = self.insert(&poison, scalar, &Operand::int(Type::I32, 0));
        self.shuffle(&first, &poison, lanes, |_| 0)
    }

    /// Calls a function, and declares it.
    pub fn call(&mut self, flags: &str, ty: Type, name: &str, arguments: &[&Operand]) -> Operand {
        let types: Vec<_> = arguments.iter().map(|argument| argument.ty.to_string()).collect();
        self.declarations.insert(format!("declare {ty} @{name}({})", types.join(", ")));
        let arguments: Vec<_> = arguments.iter().map(ToString::to_string).collect();
        let text = format!("call{flags} {ty} @{name}({})", arguments.join(", "));
        if ty == Type::VOID {
            self.line(text);
            return Operand::new(ty, "");
        }
        self.value(ty, text)
    }

    /// A stack slot in the entry block, which is set to `first` here.
    pub fn variable(&mut self, first: &Operand) -> Operand {
        let slot = self.reserve(Type::PTR);
        self.body.insert_str("entry:\n".len(), &format!("  {} = alloca {}\n", slot.text, first.ty));
        self.store(first, &slot);
        slot
    }

    pub fn element(&mut self, ty: Type, array: &Operand, index: &Operand) -> Operand {
        self.value(Type::PTR, format_args!("getelementptr inbounds {ty}, {array}, {index}"))
    }

    pub fn load(&mut self, ty: Type, pointer: &Operand) -> Operand {
        self.value(ty, format_args!("load {ty}, {pointer}, align {}", element_align(ty)))
    }

    pub fn store(&mut self, value: &Operand, pointer: &Operand) {
        self.line(format_args!("store {value}, {pointer}, align {}", element_align(value.ty)));
    }

    pub fn masked_load(&mut self, pointer: &Operand, mask: &Operand, otherwise: &Operand) -> Operand {
        let (ty, align) = (otherwise.ty, Operand::int(Type::I32, element_align(otherwise.ty).into()));
        self.call("", ty, &format!("llvm.masked.load.{}.p0", ty.short()), &[pointer, &align, mask, otherwise])
    }

    pub fn masked_store(&mut self, value: &Operand, pointer: &Operand, mask: &Operand) {
        let align = Operand::int(Type::I32, element_align(value.ty).into());
        self.call(
            "",
            Type::VOID,
            &format!("llvm.masked.store.{}.p0", value.ty.short()),
            &[value, pointer, &align, mask],
        );
    }

    pub fn declared(&self) -> String {
        self.declarations.iter().map(|declaration| format!("{declaration}\n")).collect()
    }
}

/// What AIE2's data layout promises of an array of `ty`'s elements.
fn element_align(ty: Type) -> u32 {
    ty.lane_bits().div_ceil(8).min(4)
}
