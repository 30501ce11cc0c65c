//! The dependence test against an enumeration of all the bytes that a small nest touches.

use super::Refusal;
use super::dependence::add_tests;
use super::kernel::{Dim, Expr, Kernel, Linear, Location, ParallelLoop, State, Store};
use crate::graph::tests::with_graph;
use crate::graph::{Affine, Id};
use crate::ir::Type;

const EXTENTS: [i64; 2] = [3, 4];
const SIZE: i64 = 2;

/// An `i16` access at `offset + strides[0] x i + strides[1] x j`.
#[derive(Clone, Copy, Debug)]
struct Walk {
    offset: i64,
    strides: [i64; 2],
}

impl Walk {
    fn from(self, base: Id) -> Location {
        let start = Linear::default().shifted(self.offset);
        let offset =
            (0..).zip(self.strides).fold(start, |sum, (axis, stride)| sum.with_stride(axis, Affine::constant(stride)));
        Location { base, offset }
    }

    fn offsets(self) -> impl Iterator<Item = i64> {
        (0..EXTENTS[0])
            .flat_map(move |i| (0..EXTENTS[1]).map(move |j| self.offset + self.strides[0] * i + self.strides[1] * j))
    }

    fn meets_at_another_point(self, other: Walk) -> bool {
        self.offsets().enumerate().any(|(point, here)| {
            other.offsets().enumerate().any(|(other_point, there)| point != other_point && (here - there).abs() < SIZE)
        })
    }
}

fn copy(from: Location, to: Location) -> Kernel {
    let mut kernel = Kernel::default();
    let state = if from == to { State::BeforeStore } else { State::Entry };
    let value = kernel.add(Expr::Load { at: from, state }, Type::I16);
    let dims = (0..).zip(EXTENTS).map(|(axis, extent)| Dim { axis, extent: Affine::constant(extent) }).collect();
    kernel.loops.push(ParallelLoop::new(dims, Store { at: to, value }));
    kernel
}

#[test]
fn points_that_are_called_independent_touch_no_common_byte() {
    const STRIDES: [[i64; 2]; 9] = [[8, 2], [6, 2], [16, 2], [16, 4], [2, 6], [0, 2], [-8, 2], [8, -2], [20, 5]];
    with_graph(|graph, [base, ..]| {
        let mut accepted = 0;
        for (stored, loaded) in STRIDES.into_iter().flat_map(|stored| STRIDES.map(|loaded| (stored, loaded))) {
            // Lifting turns a store that stays in place into a fold, or refuses it.
            for offset in (-64..=64).filter(|_| !stored.contains(&0)) {
                let (store, load) = (Walk { offset: 0, strides: stored }, Walk { offset, strides: loaded });
                let mut kernel = copy(load.from(base), store.from(base));
                if add_tests(graph, &mut kernel, false).is_ok() && kernel.tests.is_empty() {
                    assert!(!store.meets_at_another_point(store), "{store:?}");
                    assert!(!store.meets_at_another_point(load), "{store:?} and {load:?}");
                    accepted += 1;
                }
            }
        }
        assert!(accepted > 1000, "{accepted}");
    });
}

#[test]
fn only_buffers_that_may_overlap_are_tested_at_run_time() {
    with_graph(|graph, [own, p, q, ..]| {
        let rows = Walk { offset: 0, strides: [8, 2] };
        let mut tests = |from: Location, to: Location| {
            let mut kernel = copy(from, to);
            add_tests(graph, &mut kernel, false).map(|()| kernel.tests.len())
        };
        assert_eq!(tests(rows.from(p), rows.from(own)), Ok(0));
        assert_eq!(tests(rows.from(p), rows.from(p)), Ok(0));
        assert_eq!(tests(rows.from(p), rows.from(q)), Ok(1));
        assert_eq!(tests(Walk { offset: -2, ..rows }.from(p), rows.from(p)), Err(Refusal::LoadMeetsStore));
    });
}
