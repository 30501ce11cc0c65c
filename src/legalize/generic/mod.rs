//! The native rules that serve any target, by asking its cost model what is legal.

pub(super) mod bound_loop;
pub(super) mod collapse;
pub(super) mod fit_lanes;
pub(super) mod fit_scalars;
pub(super) mod lane_access;
pub(super) mod masked;
pub(super) mod memory;
pub(super) mod pack;
pub(super) mod widths;
