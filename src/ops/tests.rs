//! Checks of the whole vocabulary. Each runs over every operation, so a new one is covered without a new test.

use super::domain::term;
use super::*;
use crate::ir::{Flags, Value};
use fastrand::Rng;
use rustc_hash::FxHashMap;

const TYPES: &str = "i1 i8 i16 i20 i32 i64 f16 bf16 f32 f64 v2i32 v3i16 v3i32 v3f32 v16i1";

/// Some ways to type `op`: its operands, and its result.
fn typings(op: Op) -> Vec<(Vec<Type>, Type)> {
    let pool: Vec<Type> = TYPES.split(' ').map(|short| Type::from_short(short).unwrap()).collect();
    if let Some(kind) = RegionOp::of(op) {
        let lane = if op.name().ends_with('f') { Type::F16 } else { Type::I8 };
        let (vector, shape) = (lane.with_lanes(64), [Type::I32, Type::I32, Type::I32, Type::I16, Type::I32]);
        let typing = |lanes: u32| match (kind, lane.with_lanes(lanes)) {
            (RegionOp::Read, part) => ([&[vector], &shape[..]].concat(), part),
            (RegionOp::Write, part) => ([&[vector, part], &shape[..], &[Type::I1.with_lanes(lanes)]].concat(), vector),
        };
        return [0, 2, 6].map(typing).into();
    }
    let mut random = Rng::with_seed(1);
    let mut found = Vec::new();
    for _ in 0..2000 {
        let choices = [0; 2].map(|_| pool[random.usize(..pool.len())]);
        let arity = op.arity().unwrap_or_else(|| random.usize(1..4));
        let operands: Vec<Type> =
            (0..arity).map(|i| op.operand_type(i).unwrap_or(choices[random.usize(..2)])).collect();
        let stated = random.bool().then(|| pool[random.usize(..pool.len())]);
        let typing = op.result_type(&operands, stated).ok().map(|ty| (operands, ty));
        found.extend(typing.filter(|typing| found.len() < 6 && !found.contains(typing)));
    }
    found
}

fn each_use(mut check: impl FnMut(Op, Type, &[Type], &mut Rng)) {
    let mut random = Rng::with_seed(2);
    for op in Op::all() {
        for (operands, ty) in typings(op) {
            check(op, ty, &operands, &mut random);
        }
    }
}

/// An `i32` is often a small index or a valid `conf` word, so that steered operations get a meaning.
fn sample(ty: Type, random: &mut Rng) -> Datum {
    let lane = |_| match random.u8(..if ty.lane_type() == Type::I32 { 6 } else { 3 }) {
        0 => random.u64(..),
        1 => random.u64(..) << random.u32(..ty.lane_bits()),
        2 => random.i64(-1..2) as u64,
        3 => random.u64(..4),
        4 => random.u64(..48),
        _ => [28, 60, 776, 808, 858, 890, 1336][random.usize(..7)],
    };
    Datum::from_bits(ty, (0..ty.lane_count()).map(lane))
}

fn run(op: Op, machine: &mut Machine, flags: Flags, ty: Type, operands: &[Datum]) -> Result<Datum, Fault> {
    op.evaluate(machine, flags, ty, &operands.iter().collect::<Vec<_>>())
}

#[test]
fn spellings_round_trip() {
    each_use(|op, ty, types, _| {
        let operands = types.iter().map(|&ty| Value::Constant(Constant::zero(ty))).collect();
        let inst = op.instruction(ty, types, operands);
        assert_eq!(Op::of(&inst), Some(op).filter(|op| !op.is_virtual()), "{:?}", inst.callee());
    });
    let mangled = |name, ty, types: &[&str]| {
        let types: Vec<Type> = types.iter().map(|short| Type::from_short(short).unwrap()).collect();
        Op::named(name).unwrap().callee(ty, &types).unwrap()
    };
    assert_eq!(mangled("llvm.fptosi.sat", Type::I8.with_lanes(4), &["v4bf16"]), "llvm.fptosi.sat.v4i8.v4bf16");
    assert_eq!(mangled("llvm.vector.reduce.fadd", Type::F32, &["f32", "v8f32"]), "llvm.vector.reduce.fadd.v8f32");
    for stranger in ["add", "acc.fmul", "llvm.smax.foo", "sqrtf.i32", "llvm.aie2.vshuffle.i32"] {
        assert_eq!(Op::called(stranger), None, "{stranger}");
    }
}

#[test]
fn ill_typed_uses_are_refused() {
    let check = |name: &str, operands: &str, stated: &str| {
        let operands: Vec<Type> = operands.split(' ').filter_map(Type::from_short).collect();
        Op::named(name).unwrap().result_type(&operands, Type::from_short(stated))
    };
    for (name, operands, stated) in [
        ("add", "i32 i16", ""),
        ("add", "f32 f32", ""),
        ("add", "v4i32 i32", ""),
        ("add", "i32 i32", "i16"),
        ("zext", "i32", ""),
        ("zext", "i32", "i32"),
        ("zext", "v4i8", "v8i32"),
        ("bitcast", "v4i8", "i16"),
        ("bitcast", "ptr", "i32"),
        ("select", "v2i1 v4i8 v4i8", ""),
        ("llvm.ctlz", "v2i8 v2i1", ""),
        ("part", "i16 i32", "i32"),
    ] {
        assert!(check(name, operands, stated).is_err(), "{name}({operands}) -> {stated}");
    }
    assert_eq!(check("select", "i1 v4i8 v4i8", ""), Ok(Type::I8.with_lanes(4)));
    assert_eq!(
        check("fadd", "f32 i32", "").unwrap_err(),
        "`fadd` has the signature `F F -> F`, F a float, lane by lane; here it is used as (f32, i32)"
    );
}

#[test]
fn lane_maps_agree_with_meanings() {
    let mut unchecked: Vec<Op> = Op::all().filter(|op| op.moves_lanes()).collect();
    each_use(|op, ty, types, random| {
        for _ in 0..if op.moves_lanes() { 200 } else { 0 } {
            let operands: Vec<Datum> = types.iter().map(|&ty| sample(ty, random)).collect();
            let constants: Vec<_> = operands.iter().map(Datum::to_constant).collect();
            let constants: Vec<_> = constants.iter().map(Option::as_ref).collect();
            let Some(map) = op.lane_map(ty, types, &constants) else { continue };
            let result = run(op, &mut Machine::new(0, 0), Flags::empty(), ty, &operands).unwrap().view(1);
            let sources: Vec<Cells> = operands.iter().map(|operand| operand.view(1)).collect();
            let places = map.0.iter().flat_map(|run| (run.from..run.from + run.len).map(|at| (run.source, at)));
            assert_eq!((map.bits(), result.len()), (ty.bits(), ty.bits() as usize), "{op}");
            for (bit, (source, at)) in result.iter().zip(places) {
                match source {
                    Some(source) => assert_eq!(*bit, sources[source as usize][at as usize], "{op} {map:?}"),
                    None => assert!(bit.undef != 0 || bit.is_poison(), "{op} {map:?}"),
                }
            }
            unchecked.retain(|&other| other != op);
        }
    });
    assert_eq!(unchecked, []);
}

/// The prover rests on this: the term of an operation, simplified as it was built, computes what the interpreter does.
#[test]
fn terms_agree_with_evaluation() {
    each_use(|op, ty, types, random| {
        for _ in 0..if ty.bits() > 128 { 6 } else { 12 } {
            let mut machine = Machine::new(*random.choice(&Modes::ROUNDINGS).unwrap(), [0, 1, 3][random.usize(..3)]);
            (machine.device, machine.fuses) = (random.bool(), random.bool());
            let flags = Flags::from_bits_truncate(random.u16(..) & random.u16(..));
            let operands: Vec<Datum> = types.iter().map(|&ty| sample(ty, random)).collect();
            let Ok(expected) = run(op, &mut machine.clone(), flags, ty, &operands) else { continue };
            term::scope(|| {
                let mut values = FxHashMap::default();
                let mut hide = |word: &mut Word| {
                    let variable = term::variable(word.width());
                    values.insert(variable, std::mem::replace(word, variable));
                };
                let mut hidden = operands.clone();
                for operand in hidden.iter_mut().filter(|_| random.u8(..4) != 0) {
                    operand.cells.iter_mut().for_each(|cell| hide(&mut cell.bits));
                }
                hide(&mut machine.rounding);
                hide(&mut machine.saturation);
                let Ok(result) = run(op, &mut machine, flags, ty, &hidden) else { return };
                assert_eq!(term::substitute(machine.undefined, &mut values), Word::FALSE, "{op} {operands:?}");
                for (cell, expected) in result.cells.iter().zip(&expected.cells) {
                    let [bits, poison] = [cell.bits, cell.poison].map(|word| term::substitute(word, &mut values));
                    assert_eq!((bits, poison), (expected.bits, expected.poison), "{op} {flags:?} {operands:?}");
                }
            });
        }
    });
}

#[test]
fn commutative_operations_commute() {
    each_use(|op, ty, types, random| {
        for _ in 0..if op.is_commutative() { 50 } else { 0 } {
            let mut operands: Vec<Datum> = types.iter().map(|&ty| sample(ty, random)).collect();
            let before = run(op, &mut Machine::new(0, 0), Flags::empty(), ty, &operands);
            operands.swap(0, 1);
            assert_eq!(run(op, &mut Machine::new(0, 0), Flags::empty(), ty, &operands), before, "{op} {operands:?}");
        }
    });
}

#[test]
fn only_the_declared_modes_matter() {
    each_use(|op, ty, types, random| {
        let read = op.modes_read();
        for _ in 0..10 {
            let operands: Vec<Datum> = types.iter().map(|&ty| sample(ty, random)).collect();
            let mut other = Machine::new(if read.rounding { 0 } else { 1 }, if read.saturation { 0 } else { 3 });
            let expected = run(op, &mut Machine::new(0, 0), Flags::empty(), ty, &operands);
            assert_eq!(run(op, &mut other, Flags::empty(), ty, &operands), expected, "{op}");
        }
    });
}

#[test]
fn folding_declines_what_it_cannot_know() {
    let fold = |name, modes, ty, operands: &[&Constant]| Op::named(name)?.fold(Flags::empty(), modes, ty, operands);
    let (any, nearest) = (Modes::default(), Modes { rounding: Some(12), saturation: None });
    let (zero, undef, tie) =
        (Constant::zero(Type::I8), Constant::undef(Type::I8), Constant::splat(Type::F32, 0x3f818000));
    assert_eq!(fold("udiv", any, Type::I8, &[&zero, &zero]), None);
    assert_eq!(fold("add", any, Type::I8, &[&zero, &undef]), None);
    assert_eq!(fold("and", any, Type::I8, &[&zero, &undef]), Some(zero.clone()));
    assert_eq!(fold("freeze", any, Type::I8, &[&Constant::poison(Type::I8)]), None);
    assert_eq!(fold("acc.narrow", any, Type::BF16, &[&tie]), None);
    assert_eq!(fold("acc.narrow", nearest, Type::BF16, &[&tie]), Some(Constant::splat(Type::BF16, 0x3f82)));
    let padded = fold("pad", any, Type::I8.with_lanes(2), &[&zero]).unwrap();
    assert_eq!(padded.lanes().unwrap(), [crate::ir::Lane::Bits(0), crate::ir::Lane::Undef]);
}

#[test]
fn an_unconfirmed_result_of_the_device_is_not_folded() {
    let zero = crate::ir::Constant::zero(Type::F32);
    assert_eq!(Op::known("llvm.aie2p.inv").fold(Flags::empty(), Modes::default(), Type::F32, &[&zero]), None);
}
