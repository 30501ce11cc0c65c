//! AIE2's accumulators of zeros. Peano 19 and 20 cannot select the constant, so an intrinsic makes them.

use super::registers::{is_held, part_of};
use crate::graph::{GraphBuilder, Id, Kind};
use crate::ir::Type;
use crate::legalize::generic::fit_lanes::reinterpret;
use crate::ops::Generation;
use crate::rules::native::{Context, Native, offer};

pub(super) const RULE: Native = Native {
    targets: &["aie2"],
    ..Native::lowering(
        "clear-accumulator",
        "makes an accumulator of zeros with an intrinsic",
        |kind| matches!(kind, Kind::Constant(_)),
        clear_accumulator,
    )
};

fn clear_accumulator(graph: &mut GraphBuilder, _: &mut Context, id: Id) {
    let ty = graph.ty(id);
    if !is_held(graph, ty)
        || ty.lane_bits() != 64
        || graph.constant(id).and_then(|constant| constant.as_splat()) != Some(0)
    {
        return;
    }
    offer(graph, id, |graph| {
        let whole = Type::I64.with_lanes(16);
        let zeros = graph.machine_op(Generation::Aie2.op("vbroadcast.zero.acc1024"), whole, &[]);
        Some(if ty.bits() == whole.bits() { reinterpret(graph, ty, zeros) } else { part_of(graph, ty, zeros, 0) })
    });
}
