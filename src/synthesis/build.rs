//! Adds a recipe to the e-graph, at the lane count of the value that it is for.

use super::formula::Step;
use super::table::Layout;
use super::{Recipe, Table};
use crate::graph::{Access, Alignment, GraphBuilder, Id, Kind, Node, Operation};
use crate::ir::{Constant, ConstantKind, Name, Type};
use crate::ops::{Generation, Generic, LookUp, Modes, Op};
use rustc_hash::FxHashMap;
use smallvec::SmallVec;

/// The lanes of a register of addresses, and those that one instruction takes its four from.
const ADDRESS_LANES: u32 = 16;
const OPERAND_LANES: u32 = 8;
/// The first of the two `vshuffle` modes that transpose 16 rows of four 16-bit lanes.
const TRANSPOSE_FIELDS: u32 = 24;
/// The rounding mode that recipes run in.
const TO_NEAREST: u8 = 12;

/// The value of the recipe for `input`. `names` are those of its tables' globals.
pub(super) fn build(
    graph: &mut GraphBuilder,
    generation: Generation,
    recipe: &Recipe,
    names: &[Name],
    input: Id,
) -> Id {
    let ty = graph.ty(input);
    let is_by_lane = recipe.tables.iter().all(|table| table.layout == Layout::Plain);
    let lanes = if is_by_lane { ty.lanes } else { ty.lane_count().next_multiple_of(ADDRESS_LANES) };
    let whole = if ty.is_vector() { graph.window(ty.with_lanes(lanes), input, 0) } else { graph.splat(lanes, input) };
    // A lane that is poison, or only padding, still forms an address. Frozen, it is one of the inputs that were
    // checked.
    let frozen = graph.op(Generic::Freeze, &[whole]);
    let mut values: Vec<Id> = Vec::new();
    let mut fetched = FxHashMap::default();
    for (lane, step) in &recipe.formula.steps {
        let ty = lane.with_lanes(lanes);
        values.push(match step {
            Step::Input => frozen,
            Step::Constant(bits) => graph.int(ty, *bits as i64),
            Step::Apply(operation, operands) if operation.op.is(Generic::Bitcast) => {
                graph.window(ty, values[operands[0].0], 0)
            }
            Step::Apply(operation, operands) => {
                let operands: SmallVec<[Id; 3]> = operands.iter().map(|operand| values[operand.0]).collect();
                graph.apply(*operation, ty, &operands, None)
            }
            // The table is constant and every key lies in it, so these loads need no place among the effects.
            Step::LookUp { table, key } => {
                let start = graph.literal(Constant { ty: Type::PTR, kind: ConstantKind::Global(names[*table]) });
                let (table, keys) = (&recipe.tables[*table], values[key.0]);
                if table.layout == Layout::Plain {
                    load_by_lane(graph, table, start, keys)
                } else {
                    let addresses = addresses(graph, table, start, keys);
                    let words = load_by_four(graph, generation, table.entry, addresses);
                    fetched.insert(values.len(), words);
                    low_part(graph, words, table.entry)
                }
            }
            Step::Field(entry, number) => field_of(graph, generation, fetched[&entry.0], *number),
        });
    }
    graph.window(recipe.formula.result_type().with_lanes(ty.lanes), values[values.len() - 1], 0)
}

/// Lanes leave and enter the vectors a word at a time, since each such move takes the busiest slot.
fn load_by_lane(graph: &mut GraphBuilder, table: &Table, start: Id, keys: Id) -> Id {
    let (ty, entry_bytes) = (graph.ty(keys), table.entry.bits() / 8);
    let origin = graph.offset_pointer(start, -i64::from(table.first * entry_bytes));
    let fits_lane = u16::try_from((table.first + table.entries.len() as u32) * entry_bytes).is_ok();
    let (offsets, scale) = if fits_lane { (graph.times(keys, entry_bytes.into()), 1) } else { (keys, entry_bytes) };
    let load = |graph: &mut GraphBuilder, offset: Id| {
        let pointer = graph.step_pointer(origin, scale.into(), offset);
        let entry =
            graph.add(Node::value(Kind::Load(Access::aligned(Alignment::of(entry_bytes))), table.entry, &[pointer]));
        graph.cast(Generic::ZExt, Type::I32, entry)
    };
    let found = table.found();
    let mut parts = Vec::new();
    if ty.is_vector() && ty.lanes.is_multiple_of(2) && found == Type::I16 {
        for pair in 0..ty.lanes / 2 {
            let word = graph.window(Type::I32, offsets, 32 * pair);
            let halves = [graph.op_with(Generic::And, word, 0xffff), graph.op_with(Generic::LShr, word, 16)];
            let [low, high] = halves.map(|offset| load(graph, offset));
            let high = graph.op_with(Generic::Shl, high, 16);
            parts.push(graph.op(Generic::Or, &[low, high]));
        }
    } else {
        for lane in 0..ty.lane_count() {
            let offset = graph.window(Type::I16, offsets, 16 * lane);
            let offset = graph.cast(Generic::ZExt, Type::I32, offset);
            let entry = load(graph, offset);
            parts.push(graph.cast(Generic::Trunc, found, entry));
        }
    }
    graph.concat(found.with_lanes(ty.lanes), &parts)
}

/// `start + (key - first) * stride / step`, where the stride is twice an entry's size. The look-up ignores
/// the bits below the stride. An accumulator does the sum, so that it takes no vector register for a constant.
fn addresses(graph: &mut GraphBuilder, table: &Table, start: Id, keys: Id) -> Id {
    let (lanes, stride) = (graph.ty(keys).lanes, 2 * table.entry.bits() / 8);
    let (up, down) = ((stride / table.step).max(1).ilog2(), (table.step / stride).max(1).ilog2());
    let start = graph.cast(Generic::PtrToInt, Type::I32, start);
    let mut origin = graph.plus(start, -i64::from(table.first / table.step * stride));
    let (mut places, mut rounding) = ([up, 0], None);
    if down > 0 {
        // The quotient must be rounded down, in the mode that the rest of a recipe needs. So it gets one more bit,
        // and is lowered by just under a half: floor(k / d) is the nearest to (2 k - (d - 1)) / (2 d), with no ties.
        let scaled = graph.times(origin, 2 << down);
        origin = graph.plus(scaled, 1 - (1 << down));
        (places, rounding) = ([1, down + 1], Some(TO_NEAREST));
    }
    let origins = graph.splat(lanes, origin);
    let wide = Type::I64.with_lanes(lanes);
    let shifted = |graph: &mut GraphBuilder, name: &str, modes: Modes, ty: Type, value: Id, places: u32| {
        let places = graph.int(Type::I32.with_lanes(lanes), places.into());
        graph.apply(Operation { modes, ..Operation::plain(Op::known(name)) }, ty, &[value, places], None)
    };
    let terms = [
        shifted(graph, "acc.ups.u", Modes::default(), wide, keys, places[0]),
        shifted(graph, "acc.ups.s", Modes::default(), wide, origins, 0),
    ];
    let sum = graph.apply(Operation::plain(Op::known("acc.add")), wide, &terms, None);
    let wrapping = Modes { rounding, saturation: Some(0) };
    shifted(graph, "acc.srs.s", wrapping, Type::I32.with_lanes(lanes), sum, places[1])
}

/// Gives 64 bits for each address, of which the entry is the lowest.
fn load_by_four(graph: &mut GraphBuilder, generation: Generation, entry: Type, addresses: Id) -> Id {
    let (ty, entry_bytes) = (graph.ty(addresses), entry.bits() / 8);
    let operand_type = Type::I32.with_lanes(OPERAND_LANES);
    let mut loads = Vec::new();
    for part in 0..ty.lanes / OPERAND_LANES {
        let eight = graph.window(operand_type, addresses, part * operand_type.bits());
        for first_lane in [0, OPERAND_LANES / 2] {
            let op = LookUp { generation, entry_bytes, first_lane }.op();
            loads.push(graph.machine_op(op, operand_type, &[eight]));
        }
    }
    graph.concat(Type::I64.with_lanes(ty.lanes), &loads)
}

fn low_part(graph: &mut GraphBuilder, mut words: Id, part: Type) -> Id {
    let lanes = graph.ty(words).lanes;
    for bits in [32, 16].into_iter().filter(|&bits| bits >= part.bits()) {
        words = graph.cast(Generic::Trunc, Type::int(bits).with_lanes(lanes), words);
    }
    words
}

/// One shuffle of 16 words gives two fields side by side, which is how the multiplier takes its two channels.
fn field_of(graph: &mut GraphBuilder, generation: Generation, words: Id, number: u32) -> Id {
    let (lanes, register) = (graph.ty(words).lanes, Type::I32.with_lanes(ADDRESS_LANES));
    let field = Type::I16.with_lanes(ADDRESS_LANES);
    let mode = graph.int(Type::I32, (TRANSPOSE_FIELDS + number / 2).into());
    let mut parts = Vec::new();
    for part in 0..lanes / ADDRESS_LANES {
        let [low, high] = [0, 1].map(|index| graph.window(register, words, (2 * part + index) * register.bits()));
        let pair = graph.machine_op(generation.op("vshuffle"), register, &[low, high, mode]);
        parts.push(graph.window(field, pair, number % 2 * field.bits()));
    }
    graph.concat(Type::I16.with_lanes(lanes), &parts)
}
