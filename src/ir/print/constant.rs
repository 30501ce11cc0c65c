//! Constants as text.

use super::{commas, flag_words, keyword_and_flags};
use crate::ir::{Compound, Constant, ConstantKind, Element, Expression, Lane, Opcode, Type};
use crate::ir::{float, keywords, names, sign_extend};
use std::fmt::{self, Display, Formatter};

fn lane_text(ty: Type, lane: Lane) -> impl Display {
    fmt::from_fn(move |f| match (lane, ty.element) {
        (Lane::Undef, _) => f.write_str("undef"),
        (Lane::Poison, _) => f.write_str("poison"),
        (Lane::Bits(bits), Element::Float(format)) => f.write_str(&float::spell(format, bits)),
        (Lane::Bits(bits), Element::Int(1)) => (bits != 0).fmt(f),
        (Lane::Bits(bits), _) => sign_extend(bits, ty.lane_bits()).fmt(f),
    })
}

fn with_type(constant: &Constant) -> impl Display {
    fmt::from_fn(move |f| write!(f, "{} {constant}", constant.ty))
}

/// The value without its type.
impl Display for Constant {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        let lane_type = self.ty.lane_type();
        match &self.kind {
            ConstantKind::Lanes(lanes) => match lanes[0] {
                first if !self.ty.is_vector() => lane_text(lane_type, first).fmt(f),
                Lane::Bits(0) if self.as_splat().is_some() => f.write_str("zeroinitializer"),
                first @ (Lane::Undef | Lane::Poison) if lanes.iter().all(|&lane| lane == first) => {
                    lane_text(lane_type, first).fmt(f)
                }
                _ => {
                    let typed = |&lane| fmt::from_fn(move |f| write!(f, "{lane_type} {}", lane_text(lane_type, lane)));
                    write!(f, "<{}>", commas(lanes.iter().map(typed)))
                }
            },
            ConstantKind::Zero if self.ty.is_pointer() && !self.ty.is_vector() => f.write_str("null"),
            ConstantKind::Zero => f.write_str("zeroinitializer"),
            ConstantKind::Undef => f.write_str("undef"),
            ConstantKind::Poison => f.write_str("poison"),
            ConstantKind::Global(name) => write!(f, "@{name}"),
            ConstantKind::Members(members) => {
                let members = commas(members.iter().map(with_type));
                match self.ty.as_compound() {
                    None => write!(f, "<{members}>"),
                    Some(Compound::Array(..)) => write!(f, "[{members}]"),
                    Some(Compound::Struct { packed: true, .. }) => write!(f, "<{{ {members} }}>"),
                    Some(_) => write!(f, "{{ {members} }}"),
                }
            }
            ConstantKind::Bytes(bytes) => write!(f, "c\"{}\"", names::escape(bytes, false)),
            ConstantKind::Expression(expression) => write_expression(f, expression, self.ty),
            ConstantKind::Text(text) => f.write_str(text),
        }
    }
}

fn write_expression(f: &mut Formatter<'_>, expression: &Expression, ty: Type) -> fmt::Result {
    let (operands, flags) = (commas(expression.operands.iter().map(with_type)), expression.flags);
    match &expression.opcode {
        Opcode::Simple(name) if keywords::form(name) == Some(keywords::Form::Cast) => {
            write!(f, "{name} ({operands} to {ty})")
        }
        Opcode::Simple(name) => write!(f, "{} ({operands})", keyword_and_flags(*name, flags)),
        Opcode::Gep(source) => write!(f, "getelementptr{} ({source}, {operands})", flag_words(flags)),
        Opcode::ExtractValue(path) => write!(f, "extractvalue ({operands}, {})", commas(path)),
        Opcode::InsertValue(path) => write!(f, "insertvalue ({operands}, {})", commas(path)),
        other => unreachable!("{other:?} is not a constant expression"),
    }
}
