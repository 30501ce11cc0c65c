//! Every generic operation at every element type and lane count, each alone in a function that works on memory.

use super::operations::{ELEMENTS, Rarity, arithmetic, arity, predicates, reductions};
use super::writer::{AIE2_HEADER, Operand, Writer};
use crate::ir::Type;

/// 0 is the scalar.
const LANE_COUNTS: [u32; 11] = [0, 1, 2, 3, 4, 8, 12, 16, 32, 64, 128];

const MOVES: &str = "reverse splat rotate interleave even-lanes concatenate scramble extract extract-variable \
    insert insert-variable select-whole bitcast-lanes masked-load masked-store";

/// One module of the sweep.
pub struct Case {
    /// The operation and the type, as in `llvm.smax.v12i16`.
    pub name: String,
    pub text: String,
}

pub fn sweep() -> impl Iterator<Item = Case> {
    let types = ELEMENTS.into_iter().flat_map(|element| LANE_COUNTS.map(|lanes| element.with_lanes(lanes)));
    types.flat_map(|ty| operations(ty).into_iter().map(move |operation| case(&operation, ty)))
}

fn operations(ty: Type) -> Vec<String> {
    let mut names: Vec<String> = arithmetic(ty, Rarity::Costly).into_iter().map(String::from).collect();
    names.extend(["copy", "constant", "select", "phi"].map(String::from));
    names.extend(predicates(ty).iter().map(|predicate| format!("compare:{predicate}")));
    for to in ELEMENTS.into_iter().filter(|&to| to != ty.lane_type()) {
        names.push(format!("convert:{}", to.short()));
        if ty.is_float() != to.is_float() || (ty.is_int() && to.lane_bits() > ty.lane_bits()) {
            names.push(format!("convert-unsigned:{}", to.short()));
        }
        if ty.is_float() && to.is_int() {
            names.extend(["llvm.fptosi.sat", "llvm.fptoui.sat"].map(|name| format!("{name}:{}", to.short())));
        }
    }
    if ty.is_float() {
        names.extend(["nan", "finite", "subnormal-or-negative"].map(|class| format!("llvm.is.fpclass:{class}")));
    }
    if ty.is_vector() {
        names.extend(reductions(ty).iter().map(|name| format!("reduce:{name}")));
        let moves = MOVES.split_whitespace().filter(|name| ty.lane_bits() > 1 || !name.starts_with("masked"));
        names.extend(moves.map(String::from));
    }
    names
}

fn case(operation: &str, ty: Type) -> Case {
    let mut writer = Writer::new();
    if let Some(result) = compute(&mut writer, operation, ty) {
        let is_packed = operation == "copy" && ty.lanes.is_multiple_of(8);
        let stored = if is_packed { result.ty } else { in_memory(result.ty) };
        let result = writer.convert(&result, stored, false);
        writer.store(&result, &pointer("out"));
    }
    let signature = "define void @sweep(ptr noalias %a, ptr noalias %b, ptr noalias %c, ptr noalias %out, i32 %k)";
    Case {
        name: format!("{}.{}", operation.replace(':', "."), ty.short()),
        text: format!("{AIE2_HEADER}\n{signature} {{\n{}  ret void\n}}\n\n{}", writer.body, writer.declared()),
    }
}

fn pointer(name: &str) -> Operand {
    Operand::new(Type::PTR, format!("%{name}"))
}

/// Booleans take a byte each.
fn in_memory(ty: Type) -> Type {
    if ty.lane_bits() == 1 { Type::I8.with_lanes(ty.lanes) } else { ty }
}

fn input(writer: &mut Writer, name: &str, ty: Type) -> Operand {
    let loaded = writer.load(in_memory(ty), &pointer(name));
    writer.convert(&loaded, ty, false)
}

/// The value to store, unless the operation is itself a store.
fn compute(writer: &mut Writer, operation: &str, ty: Type) -> Option<Operand> {
    let (name, detail) = operation.split_once(':').unwrap_or((operation, ""));
    let (lanes, mask_type) = (ty.lanes, Type::I1.with_lanes(ty.lanes));
    let target = || Type::from_short(detail).unwrap_or(ty).with_lanes(lanes);
    match name {
        "copy" if lanes.is_multiple_of(8) => return Some(writer.load(ty, &pointer("a"))),
        "constant" => return Some(Operand::constant(ty, |lane| super::ordinary_bits(ty, lane * 7 + 3))),
        "masked-load" => {
            let (mask, otherwise) = (input(writer, "c", mask_type), input(writer, "b", ty));
            return Some(writer.masked_load(&pointer("a"), &mask, &otherwise));
        }
        _ => {}
    }
    let (a, k) = (input(writer, "a", ty), Operand::new(Type::I32, "%k"));
    let lane = |writer: &mut Writer| match name.ends_with("variable") {
        true => writer.with_constant("and", &k, (1 << lanes.ilog2()) - 1),
        false => Operand::int(Type::I32, (lanes * 2 / 3).into()),
    };
    let shuffle = |writer: &mut Writer, count: u32, source: &dyn Fn(u32) -> u32| {
        let b = input(writer, "b", ty);
        writer.shuffle(&a, &b, count, source)
    };
    Some(match name {
        "copy" => a,
        "compare" => {
            let b = input(writer, "b", ty);
            writer.compare(detail, &a, &b)
        }
        "select" | "select-whole" => {
            let b = input(writer, "b", ty);
            let condition = input(writer, "c", if name == "select" { mask_type } else { Type::I1 });
            writer.select(&condition, &a, &b)
        }
        "phi" => {
            let condition = input(writer, "c", Type::I1);
            writer.line(format_args!("br {condition}, label %other, label %join"));
            writer.start("other");
            let b = input(writer, "b", ty);
            writer.fall_into("join");
            writer.phi([(&a, "entry"), (&b, "other")])
        }
        "convert" | "convert-unsigned" => writer.convert(&a, target(), name == "convert"),
        "llvm.fptosi.sat" | "llvm.fptoui.sat" => {
            writer.call("", target(), &format!("{name}.{}.{}", target().short(), ty.short()), &[&a])
        }
        "llvm.is.fpclass" => {
            let classes = match detail {
                "nan" => 0x003,
                "finite" => 0x1f8,
                _ => 0x0bc,
            };
            writer.call("", mask_type, &format!("{name}.{}", ty.short()), &[&a, &Operand::int(Type::I32, classes)])
        }
        "reduce" => {
            let start = input(writer, "b", ty.lane_type());
            writer.reduce(detail, "", &start, &a)
        }
        "reverse" => shuffle(writer, lanes, &|lane| lanes - 1 - lane),
        "splat" => shuffle(writer, lanes, &|_| lanes / 2),
        "rotate" => shuffle(writer, lanes, &|lane| lane + 1),
        "interleave" => shuffle(writer, lanes, &|lane| lane / 2 + lane % 2 * lanes),
        "even-lanes" => shuffle(writer, lanes.div_ceil(2), &|lane| lane * 2),
        "concatenate" => shuffle(writer, lanes * 2, &|lane| lane),
        "scramble" => shuffle(writer, lanes, &|lane| (lane * lane * 7 + lane * 4 + 1) % (lanes * 2)),
        "extract" | "extract-variable" => {
            let lane = lane(writer);
            writer.extract(&a, &lane)
        }
        "insert" | "insert-variable" => {
            let (element, lane) = (input(writer, "b", ty.lane_type()), lane(writer));
            writer.insert(&a, &element, &lane)
        }
        "bitcast-lanes" => {
            let width = [8, 16].into_iter().find(|&width| width != ty.lane_bits() && ty.bits().is_multiple_of(width));
            let cast = width.map_or(ty, |width| Type::int(width).with_lanes(ty.bits() / width));
            let cast = writer.bitcast(&a, cast);
            writer.binary("add", &cast, &cast)
        }
        "masked-store" => {
            let mask = input(writer, "c", mask_type);
            writer.masked_store(&a, &pointer("out"), &mask);
            return None;
        }
        _ => {
            let others = ["b", "c"][..arity(name) - 1].iter().map(|name| input(writer, name, ty));
            let operands: Vec<_> = [a].into_iter().chain(others).collect();
            writer.apply(name, "", &operands)
        }
    })
}
