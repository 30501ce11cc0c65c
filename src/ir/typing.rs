//! The type rules of the instructions that are also constant expressions.

use super::keywords::{self, Form};
use super::{Compound, Constant, ConstantKind, Element, Layout, Opcode, Shared, Type};

/// An operand's type, and its value if that is a constant.
pub(super) type Operand<'a> = (Type, Option<&'a Constant>);

/// The type of the result, or why the operands do not fit. `target` is the type that a cast names.
pub(super) fn result_type(
    layout: &Layout,
    opcode: &Opcode,
    operands: &[Operand],
    target: Option<Type>,
) -> Result<Type, String> {
    match (opcode, operands) {
        (Opcode::Simple(name), _) => simple(name.split('.').next().unwrap_or_default(), operands, target),
        (Opcode::Gep(source), [(base, _), indices @ ..]) => element_pointer(layout, *source, *base, indices),
        (Opcode::ExtractValue(path), [(whole, _)]) => member(layout, *whole, path),
        (Opcode::InsertValue(path), [(whole, _), (part, _)]) => match member(layout, *whole, path)? {
            member if member == *part => Ok(*whole),
            member => Err(format!("the member has type `{member}`, but the inserted value has type `{part}`")),
        },
        _ => Err(format!("this instruction cannot have {} operands", operands.len())),
    }
}

/// The width of a floating-point lane, for the formats without a [`super::Float`] too.
fn float_bits(ty: Type) -> Option<u32> {
    match ty.element {
        Element::Float(format) => Some(format.bits()),
        Element::Other(name) if name == "x86_fp80" => Some(80),
        Element::Other(name) if name == "fp128" || name == "ppc_fp128" => Some(128),
        _ => None,
    }
}

fn is_float(ty: Type) -> bool {
    float_bits(ty).is_some()
}

fn simple(keyword: &str, operands: &[Operand], target: Option<Type>) -> Result<Type, String> {
    let require = |holds: bool, result: Type, needs: &str| match holds {
        true => Ok(result),
        false => {
            let types: Vec<_> = operands.iter().map(|(ty, _)| format!("`{ty}`")).collect();
            Err(format!("`{keyword}` needs {needs}, but has {}", types.join(", ")))
        }
    };
    let is_index = |ty: Type| ty.is_int() && !ty.is_vector();
    match (keywords::form(keyword), keyword, operands) {
        (Some(Form::IntBinary), _, &[(a, _), (b, _)]) => require(a == b && a.is_int(), a, "integers of one type"),
        (Some(Form::FloatBinary), _, &[(a, _), (b, _)]) => require(a == b && is_float(a), a, "floats of one type"),
        (Some(Form::Cast), _, &[(from, _)]) => match target {
            Some(to) if is_valid_cast(keyword, from, to) => Ok(to),
            _ => Err(format!("`{keyword}` cannot convert `{from}` to `{}`", target.unwrap_or(Type::VOID))),
        },
        (_, "icmp", &[(a, _), (b, _)]) => require(
            a == b && (a.is_int() || a.is_pointer()),
            Type::I1.with_lanes(a.lanes),
            "integers or pointers of one type",
        ),
        (_, "fcmp", &[(a, _), (b, _)]) => {
            require(a == b && is_float(a), Type::I1.with_lanes(a.lanes), "floats of one type")
        }
        (_, "fneg", &[(a, _)]) => require(is_float(a), a, "a float"),
        (_, "freeze", &[(a, _)]) => Ok(a),
        (_, "select", &[(condition, _), (a, _), (b, _)]) => {
            let fits = condition == Type::I1 || condition == Type::I1.with_lanes(a.lanes);
            require(fits && a == b, a, "an `i1` or one for each lane, and two values of one type")
        }
        (_, "extractelement", &[(vector, _), (index, _)]) => {
            require(vector.is_vector() && is_index(index), vector.lane_type(), "a vector and an integer")
        }
        (_, "insertelement", &[(vector, _), (lane, _), (index, _)]) => {
            let fits = vector.is_vector() && lane == vector.lane_type() && is_index(index);
            require(fits, vector, "a vector, a value of its lane type and an integer")
        }
        (_, "shufflevector", &[(a, _), (b, _), (mask, picks)]) => {
            let fits = a == b && a.is_vector() && mask.is_vector() && mask.lane_type() == Type::I32;
            let ty = require(fits, a.with_lanes(mask.lanes), "two vectors of one type and a vector of `i32`")?;
            match picks {
                // The mask of a scalable shuffle has no lanes to look at.
                Some(picks) if !picks.ty.is_vector() => Ok(ty),
                Some(Constant { kind: ConstantKind::Lanes(picks), .. }) => {
                    match picks.iter().filter_map(|pick| pick.bits()).find(|&pick| pick >= 2 * u64::from(a.lanes)) {
                        Some(pick) => Err(format!("the mask picks lane {pick}, but the operands have {}", 2 * a.lanes)),
                        None => Ok(ty),
                    }
                }
                _ => Err("the mask of `shufflevector` must be a literal".to_owned()),
            }
        }
        _ => Err(format!("there is no `{keyword}` with {} operands", operands.len())),
    }
}

fn is_valid_cast(keyword: &str, from: Type, to: Type) -> bool {
    let space = |ty: Type| match ty.element {
        Element::Ptr { space, .. } => Some(space),
        _ => None,
    };
    if keyword == "bitcast" {
        let bits = |ty: Type| u64::from(float_bits(ty).unwrap_or(ty.lane_bits())) * u64::from(ty.lane_count());
        let is_unsized = |ty: Type| matches!(ty.element, Element::Other(_)) && !is_float(ty);
        return match (space(from), space(to)) {
            _ if is_unsized(from) || is_unsized(to) => true,
            (None, None) => bits(from) == bits(to) && bits(from) > 0,
            (a, b) => a == b && from.lane_count() == to.lane_count(),
        };
    }
    from.lanes == to.lanes
        && match keyword {
            "trunc" => from.is_int() && to.is_int() && from.lane_bits() > to.lane_bits(),
            "zext" | "sext" => from.is_int() && to.is_int() && from.lane_bits() < to.lane_bits(),
            "fptrunc" => is_float(to) && float_bits(from) > float_bits(to),
            "fpext" => is_float(from) && float_bits(from) < float_bits(to),
            "fptoui" | "fptosi" => is_float(from) && to.is_int(),
            "uitofp" | "sitofp" => from.is_int() && is_float(to),
            "ptrtoint" | "ptrtoaddr" => from.is_pointer() && to.is_int(),
            "inttoptr" => from.is_int() && to.is_pointer(),
            _ => from.is_pointer() && to.is_pointer() && space(from) != space(to),
        }
}

fn member(layout: &Layout, whole: Type, path: &[u32]) -> Result<Type, String> {
    if path.is_empty() {
        return Err("this instruction needs an index".to_owned());
    }
    path.iter().try_fold(whole, |ty, &index| {
        let member = match layout.resolve(ty).as_compound() {
            Some(Compound::Array(length, _)) if u64::from(index) >= *length => None,
            compound => compound.and_then(|_| layout.member_type(ty, index.into())),
        };
        member.ok_or_else(|| format!("`{ty}` has no member {index}"))
    })
}

/// Checks that `address` is a pointer through which `accessed` can be reached.
pub(super) fn check_address(address: Type, accessed: Type) -> Result<u32, String> {
    match address.element {
        Element::Ptr { pointee: Some(pointee), .. } if *pointee.get() != accessed => {
            Err(format!("`{address}` does not point to `{accessed}`"))
        }
        Element::Ptr { space, .. } => Ok(space),
        _ => Err(format!("the address must be a pointer, but has type `{address}`")),
    }
}

fn element_pointer(layout: &Layout, source: Type, base: Type, indices: &[Operand]) -> Result<Type, String> {
    let space = check_address(base, source)?;
    let (mut reached, mut lanes) = (source, base.lanes);
    for (position, &(ty, index)) in indices.iter().enumerate() {
        if !ty.is_int() {
            return Err(format!("an index must be an integer, but has type `{ty}`"));
        }
        if ty.is_vector() && lanes != 0 && lanes != ty.lanes {
            return Err("the vector operands of `getelementptr` differ in length".to_owned());
        }
        lanes = lanes.max(ty.lanes);
        if position == 0 {
            continue;
        }
        let index = match layout.resolve(reached).as_compound() {
            Some(Compound::Struct { .. }) => (index.and_then(Constant::as_splat).filter(|_| ty.lane_bits() == 32))
                .ok_or_else(|| format!("an index into `{reached}` must be an `i32` literal"))?,
            _ => 0,
        };
        reached = layout
            .member_type(reached, index)
            .ok_or_else(|| format!("`{reached}` has no member for index number {}", position + 1))?;
    }
    let is_typed = matches!(base.element, Element::Ptr { pointee: Some(_), .. });
    Ok(Type { element: Element::Ptr { space, pointee: is_typed.then(|| Shared::new(reached)) }, lanes })
}
