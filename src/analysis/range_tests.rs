//! [`Range::of`] against the meanings in `ops`, on `i8`.
//!
//! Each operation is evaluated on all operands, under every choice of its flags. The range that the analysis gives
//! for two intervals must then hold every result from those intervals that is neither poison nor a trap.

use super::Range;
use crate::ir::{Constant, Flags, Lane, Type, sign_extend};
use crate::ops::{Modes, Op};

const BYTES: Type = Type { lanes: 256, ..Type::I8 };
/// No value at all. Its hull with any range is that range.
const EMPTY: Range = Range { min: i64::MAX, max: i64::MIN };

fn all_values() -> Vec<i64> {
    (-128..=127).collect()
}

fn every_byte() -> Constant {
    Constant::from_lanes(BYTES, all_values().into_iter().map(|value| Lane::Bits(value as u8 as u64)))
}

/// Whether the analysis knows anything of an operation on this many operands.
fn has_transfer_function(op: Op, arity: usize) -> bool {
    let samples = [Range::TRUE, Range::exactly(0), Range::exactly(1), Range { min: 2, max: 5 }];
    samples.iter().any(|&sample| op.generic().and_then(|generic| Range::of(generic, &vec![sample; arity], 8)).is_some())
}

/// For each lane, the hull of what an operation gives under any flags.
fn results(op: Op, ty: Type, operands: &[&Constant]) -> Vec<Range> {
    let each_flag = [Flags::NUW, Flags::NSW, Flags::EXACT, Flags::DISJOINT, Flags::NNEG, Flags::SAMESIGN];
    let mut hulls = vec![EMPTY; 256];
    for flags in [Flags::empty(), Flags::NUW | Flags::NSW].into_iter().chain(each_flag) {
        let Some(result) = op.fold(flags, Modes::default(), ty, operands) else {
            assert!(op.may_trap(), "{op} does not fold");
            continue;
        };
        for (hull, lane) in hulls.iter_mut().zip(result.lanes().unwrap()) {
            if let Some(bits) = lane.bits() {
                *hull = hull.hull(Range::exactly(sign_extend(bits, ty.lane_bits())));
            }
        }
    }
    hulls
}

/// The analysis drops a range that its result type cannot hold.
fn assert_holds(op: Op, operands: &[Range], result: Type, actual: Range) {
    if let Some(claimed) = Range::of(op.generic().unwrap(), operands, 8).filter(|range| range.fits(result.lane_bits()))
    {
        assert_eq!(claimed.hull(actual), claimed, "{op} of {operands:?} gives {actual:?}");
    }
}

/// Visits each interval of `i8`, with the hull of the results for its members.
fn for_each_interval(results: &[Range], mut visit: impl FnMut(Range, Range)) {
    for min in -128..=127 {
        let mut hull = EMPTY;
        for max in min..=127 {
            hull = hull.hull(results[(max + 128) as usize]);
            visit(Range { min, max }, hull);
        }
    }
}

/// The operations on two bytes that the analysis knows, with their result types.
fn binary_operations() -> Vec<(Op, Type)> {
    let known = Op::all().filter(|&op| has_transfer_function(op, 2));
    let found: Vec<_> = known.filter_map(|op| Some((op, op.result_type(&[BYTES, BYTES], None).ok()?))).collect();
    assert!(found.len() >= 24, "{found:?}");
    found
}

/// By the right operand and then the left, the results of an operation.
fn table_of(op: Op, ty: Type) -> Vec<Vec<Range>> {
    let left = every_byte();
    all_values().into_iter().map(|right| results(op, ty, &[&left, &Constant::splat(BYTES, right as u64)])).collect()
}

/// Checks every interval on one side against each on the other side that lies between two of `bounds`.
fn check_table(table: &[Vec<Range>], bounds: &[i64], check: impl Fn(Range, Range, Range)) {
    for &min in bounds {
        let mut hulls = vec![EMPTY; 256];
        for max in min..=127 {
            for (hull, &result) in hulls.iter_mut().zip(&table[(max + 128) as usize]) {
                *hull = hull.hull(result);
            }
            if bounds.contains(&max) {
                for_each_interval(&hulls, |every, actual| check(every, Range { min, max }, actual));
            }
        }
    }
}

#[test]
fn binary_ranges_hold_for_every_interval_beside_the_edge_cases() {
    // Around zero, at the largest shift, and at the ends.
    let bounds = [-128, -1, 0, 1, 7, 127];
    for (op, ty) in binary_operations() {
        let table = table_of(op, ty);
        let transposed: Vec<Vec<Range>> = (0..256).map(|left| table.iter().map(|row| row[left]).collect()).collect();
        check_table(&table, &bounds, |left, right, actual| assert_holds(op, &[left, right], ty, actual));
        check_table(&transposed, &bounds, |right, left, actual| assert_holds(op, &[left, right], ty, actual));
        for (right, row) in (-128..).zip(&table) {
            for (left, &actual) in (-128..).zip(row) {
                assert_holds(op, &[Range::exactly(left), Range::exactly(right)], ty, actual);
            }
        }
    }
}

#[test]
#[ignore = "a billion pairs of intervals for each operation"]
fn binary_ranges_hold_for_every_pair_of_intervals() {
    for (op, ty) in binary_operations() {
        check_table(&table_of(op, ty), &all_values(), |left, right, actual| {
            assert_holds(op, &[left, right], ty, actual)
        });
    }
}

#[test]
fn unary_ranges_hold_for_every_interval() {
    let bytes = every_byte();
    let mut checked = Vec::new();
    for op in Op::all().filter(|&op| has_transfer_function(op, 1)) {
        // Some take a constant that says whether zero gives poison.
        for edge in [None, Some(Constant::splat(Type::I1, 0)), Some(Constant::splat(Type::I1, 1))] {
            let operands: Vec<&Constant> = [&bytes].into_iter().chain(&edge).collect();
            let types: Vec<Type> = operands.iter().map(|operand| operand.ty).collect();
            let edge_range = edge.as_ref().and_then(Constant::as_signed).map(Range::exactly);
            for ty in [1, 4, 7, 8, 9, 16, 64].map(|bits| Type::int(bits).with_lanes(256)) {
                if op.result_type(&types, Some(ty)).is_err() {
                    continue;
                }
                checked.push(op.name());
                for_each_interval(&results(op, ty, &operands), |interval, actual| {
                    let operands: Vec<Range> = [interval].into_iter().chain(edge_range).collect();
                    assert_holds(op, &operands, ty, actual);
                });
            }
        }
    }
    checked.sort_unstable();
    checked.dedup();
    assert_eq!(checked, ["llvm.abs", "llvm.ctlz", "llvm.ctpop", "llvm.cttz", "sext", "trunc", "zext"]);
}

#[test]
fn the_range_of_a_select_holds_either_arm() {
    let select = Op::named("select").unwrap();
    let bytes = every_byte();
    for other in [-128, -1, 0, 127] {
        let fixed = Constant::splat(BYTES, other as u64);
        for condition in [Range::TRUE, Range::exactly(0)] {
            let test = Constant::splat(Type::I1, condition.min as u64);
            for_each_interval(&results(select, BYTES, &[&test, &bytes, &fixed]), |arm, actual| {
                assert_holds(select, &[condition, arm, Range::exactly(other)], BYTES, actual);
            });
            for_each_interval(&results(select, BYTES, &[&test, &fixed, &bytes]), |arm, actual| {
                assert_holds(select, &[condition, Range::exactly(other), arm], BYTES, actual);
            });
        }
    }
}
