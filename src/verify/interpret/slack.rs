//! How far a correct translation may be from a computed value.
//!
//! Fast-math flags, `--fp` modes and functions such as `exp` allow many results. So each lane can carry the range of
//! them, and an operation maps ranges to ranges: it is evaluated at every combination of its operands' ends, and the
//! hull of the results is widened by whatever error it may add. Rounding is monotonic, so for the operations that are
//! monotonic in each operand the hull is exact, and none needs a second definition. Any other operation on a range
//! may give anything. Only values that depend on a loose operation are loose.

use super::program::Compute;
use crate::ir::{Flags, Float, Type, low_bits, sign_extend};
use crate::ops::domain::float::{from_f64, to_f64};
use crate::ops::{self, Cell, Datum, Effects, Filler, FpMode, Op, format_of};
use smallvec::SmallVec;

/// The error of `exp` and its kin, in units in the last place.
const LIBRARY_ULPS: i64 = 2;

/// The error of a `float` operation that may be approximated, as a power of two times its result.
const FAST_SHARE: i32 = -14;
const FLAGGED_SHARE: i32 = -18;

/// Beyond 2 to this power, another order of operations might overflow.
const HUGE_EXPONENT: i32 = 60;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Slack {
    Exact,
    /// From the first to the second. Floats are in numerical order with -0 below +0, and integers may wrap around.
    Within(u64, u64),
    Any,
}

/// The slack of each lane of a register. It is empty if all are exact.
pub type Slacks = SmallVec<[Slack; 1]>;

#[derive(Clone, Copy, Debug)]
pub struct Lane {
    pub cell: Cell,
    pub slack: Slack,
}

/// The freedoms to keep track of.
#[derive(Clone, Copy, Debug)]
pub struct Latitude {
    pub mode: FpMode,
    /// The flags to honour.
    pub flags: Flags,
    /// Whether to count the errors of `exp` and its kin, which need no flag.
    pub has_library_errors: bool,
}

/// What tracking needs to know of an operation.
pub struct Shape {
    op: Op,
    class: Class,
    name: &'static str,
    flags: Flags,
    ty: Type,
    operands: SmallVec<[Type; 3]>,
    /// Whether a sum may take the product unrounded.
    may_fuse: bool,
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum Class {
    /// Each lane of the result is one lane of an operand.
    Move,
    Cast,
    /// A `bitcast` to lanes of another width.
    Regroup,
    Compare,
    Sum,
    Product,
    MultiplyAdd,
    Quotient,
    Root,
    Library,
    Narrowing,
    /// Other operations on floats that are monotonic, or that are so on each side of zero.
    Monotonic,
    MonotonicInt,
    Irregular,
}

impl Shape {
    pub fn new(op: Op, flags: Flags, ty: Type, operands: &[Type], may_fuse: bool) -> Shape {
        let name = op.name().trim_start_matches("llvm.").trim_start_matches("vector.reduce.");
        let name = name.strip_suffix('f').filter(|_| ty == Type::F32 && !name.contains('.')).unwrap_or(name);
        let class = match name.split('.').next().unwrap_or(name) {
            "select" | "freeze" | "shufflevector" | "extractelement" | "insertelement" => Class::Move,
            "bitcast" if operands[0].lane_bits() == ty.lane_bits() => Class::Cast,
            "bitcast" => Class::Regroup,
            "fcmp" | "icmp" => Class::Compare,
            "fadd" | "fsub" | "__addsf3" | "__subsf3" => Class::Sum,
            "fmul" | "__mulsf3" => Class::Product,
            "fma" | "fmuladd" => Class::MultiplyAdd,
            "fdiv" | "__divsf3" => Class::Quotient,
            "sqrt" => Class::Root,
            "exp" | "exp2" | "exp10" | "expm1" | "log" | "log2" | "log10" | "log1p" | "pow" | "powi" | "sin"
            | "cos" | "tan" | "asin" | "acos" | "atan" | "atan2" | "sinh" | "cosh" | "tanh" | "erf" | "cbrt" => {
                Class::Library
            }
            "fptrunc" | "sitofp" | "uitofp" => Class::Narrowing,
            "fneg" | "fabs" | "copysign" | "fpext" | "fptosi" | "fptoui" | "floor" | "ceil" | "round" | "roundeven"
            | "rint" | "nearbyint" | "minnum" | "maxnum" | "minimum" | "maximum" | "fmin" | "fmax" | "fminimum"
            | "fmaximum" => Class::Monotonic,
            "trunc" if ty.is_float() => Class::Monotonic,
            "trunc" | "zext" | "sext" | "add" | "sub" | "smin" | "smax" | "umin" | "umax" | "ashr" => {
                Class::MonotonicInt
            }
            "and" | "or" | "xor" if ty.lane_bits() == 1 => Class::MonotonicInt,
            _ => Class::Irregular,
        };
        let class = if class != Class::Move && !ty.is_numeric() { Class::Irregular } else { class };
        Shape { op, class, name, flags, ty, operands: operands.into(), may_fuse }
    }

    pub fn regroups(&self) -> bool {
        self.class == Class::Regroup
    }

    /// The lanes of an operand that a lane of the result is computed from, for operations that are not moves.
    fn sources(&self, operand: usize, lane: usize) -> std::ops::Range<usize> {
        let count = self.operands[operand].lane_count() as usize;
        if self.regroups() {
            let (from, to) = (self.operands[0].lane_bits() as usize, self.ty.lane_bits() as usize);
            return lane * to / from..((lane + 1) * to).div_ceil(from);
        }
        if count == self.ty.lane_count() as usize { lane..lane + 1 } else { 0..count }
    }
}

/// One lane's range. `None` stands for anything.
type Ends = Option<(u64, u64)>;

impl Lane {
    /// The bits that a register holds for a lane of this type. A pointer has its provenance too.
    pub fn width(ty: Type) -> u32 {
        if ty.is_numeric() { ty.lane_bits() } else { 64 }
    }

    #[inline]
    pub fn known(ty: Type, bits: u64) -> Lane {
        Lane { cell: Cell::known(Lane::width(ty), bits), slack: Slack::Exact }
    }

    fn ends(self) -> Ends {
        match self.slack {
            _ if self.cell.is_poison() => None,
            Slack::Exact => Some((self.cell.value(), self.cell.value())),
            Slack::Within(low, high) => Some((low, high)),
            Slack::Any => None,
        }
    }
}

pub fn is_nan(float: Float, bits: u64) -> bool {
    low_bits(bits, float.bits() - 1) > infinity(float) as u64
}

fn infinity(float: Float) -> i64 {
    ((1 << float.exponent_bits()) - 1) << float.fraction_bits()
}

/// Numbers the floats in order: +0 is 0 and -0 is -1.
fn rank(float: Float, bits: u64) -> i64 {
    let magnitude = low_bits(bits, float.bits() - 1) as i64;
    if bits >> (float.bits() - 1) == 0 { magnitude } else { !magnitude }
}

fn unrank(float: Float, rank: i64) -> u64 {
    let rank = rank.clamp(!infinity(float), infinity(float));
    if rank >= 0 { rank as u64 } else { !rank as u64 | 1 << (float.bits() - 1) }
}

/// Adds both zeros to a range that holds a zero, or a subnormal that may become one.
fn with_zeros(float: Float, (low, high): (u64, u64), flushes: bool) -> (u64, u64) {
    let largest = if flushes { (1 << float.fraction_bits()) - 1 } else { 0 };
    let (low_rank, high_rank) = (rank(float, low), rank(float, high));
    if low_rank > largest || high_rank < !largest {
        return (low, high);
    }
    (unrank(float, low_rank.min(-1)), unrank(float, high_rank.max(0)))
}

impl Latitude {
    /// Whether `actual` is among the values that a computed lane stands for.
    pub fn allows(self, ty: Type, expected: Lane, actual: Cell) -> bool {
        let Some((low, high)) = expected.ends() else { return true };
        if actual.is_poison() {
            return false;
        }
        let actual = actual.value();
        if expected.cell.undef != 0 {
            return expected.slack != Slack::Exact || (actual ^ low) & !expected.cell.undef == 0;
        }
        match format_of(ty) {
            Some(float) if is_nan(float, low) || is_nan(float, actual) => is_nan(float, low) && is_nan(float, actual),
            Some(float) => {
                let (low, high) =
                    if self.mode >= FpMode::Flush { with_zeros(float, (low, high), true) } else { (low, high) };
                (rank(float, low)..=rank(float, high)).contains(&rank(float, actual))
            }
            None => {
                let width = Lane::width(ty);
                low_bits(actual.wrapping_sub(low), width) <= low_bits(high.wrapping_sub(low), width)
            }
        }
    }

    /// Works out the slack of `result`.
    pub fn track(
        self,
        compute: &Compute,
        arithmetic: &ops::Machine,
        operands: &[&Datum],
        slacks: &[&[Slack]],
        result: &Datum,
    ) -> Slacks {
        let shape = &compute.shape;
        let is_arithmetic = !matches!(shape.class, Class::Move | Class::Cast | Class::Regroup | Class::Irregular);
        let flushes = self.mode >= FpMode::Flush;
        // A sum that may be regrouped may start from +0.
        let is_sum = matches!(shape.class, Class::Sum | Class::MultiplyAdd);
        let freeing = if is_sum { Flags::NSZ | Flags::REASSOC } else { Flags::NSZ };
        let zeros_are_free = is_arithmetic && (flushes || (shape.flags & self.flags).intersects(freeing));
        let involves_floats = shape.ty.is_float() || shape.operands.iter().any(|ty| ty.is_float());
        let makes_nans = compute.op.effects() == Effects::ReadsControl;
        if !involves_floats
            && !makes_nans
            && slacks.iter().all(|lanes| lanes.iter().all(|&slack| slack == Slack::Exact))
        {
            return Slacks::new();
        }
        let loosened = |operand: usize, at: usize| {
            let lane = Lane {
                cell: operands[operand].cells[at],
                slack: slacks[operand].get(at).copied().unwrap_or(Slack::Exact),
            };
            let float = format_of(shape.operands[operand]).filter(|_| zeros_are_free);
            match float.zip(lane.ends()).map(|(float, range)| with_zeros(float, range, flushes)) {
                Some((low, high)) if low != high => Slack::Within(low, high),
                _ => lane.slack,
            }
        };
        let slacks: SmallVec<[Slacks; 3]> = (0..operands.len())
            .map(|operand| (0..operands[operand].cells.len()).map(|at| loosened(operand, at)).collect())
            .collect();
        let lanes = Lanes { shape, operands, slacks: &slacks };
        let mut ranges: SmallVec<[Ends; 1]> =
            result.cells.iter().map(|&cell| Lane { cell, slack: Slack::Exact }.ends()).collect();
        lanes.take_corners(compute, arithmetic, &mut ranges);
        // An accumulator's type does not show which of its lanes are NaNs, but other payloads do.
        if makes_nans && !shape.ty.is_float() {
            let mut other = ops::Machine { filler: Filler::Noise(0), ..arithmetic.clone() };
            let again = compute.op.evaluate(&mut other, compute.flags, compute.ty, operands);
            for ((range, first), second) in
                ranges.iter_mut().zip(&result.cells).zip(again.iter().flat_map(|datum| &datum.cells))
            {
                *range = range.filter(|_| first.bits == second.bits);
            }
        }
        let slack = |(lane, range): (usize, Ends)| {
            let mut range = range.filter(|_| !lanes.is_erratic(lane));
            if let Some(float) = format_of(shape.ty).filter(|_| is_arithmetic) {
                if matches!(shape.name, "fabs" | "copysign") && lanes.spans_zero(0, lane) {
                    range = range.and_then(|range| hull(shape.ty, range, 0));
                }
                range = range.and_then(|range| self.add_error(&lanes, lane, float, range));
                let is_extreme_of_zeros = matches!(shape.name, "minnum" | "maxnum" | "fmin" | "fmax")
                    && lanes
                        .ranges(lane)
                        .filter(|(_, range)| range.is_some_and(|(low, _)| to_f64(float, low) == 0.0))
                        .count()
                        > 1;
                if zeros_are_free || is_extreme_of_zeros {
                    range = range.map(|range| with_zeros(float, range, flushes));
                }
            }
            match range {
                Some((low, high)) if low == high => Slack::Exact,
                Some((low, high)) => Slack::Within(low, high),
                None if result.cells[lane].is_poison() => Slack::Exact,
                None if shape.ty.lane_bits() == 1 => Slack::Within(0, 1),
                None => Slack::Any,
            }
        };
        ranges.into_iter().enumerate().map(slack).collect()
    }

    /// Widens a result by the error that the operation itself may make.
    fn add_error(self, lanes: &Lanes, lane: usize, float: Float, (low, high): (u64, u64)) -> Ends {
        let Shape { class, name, .. } = *lanes.shape;
        let (flags, is_fast) = (lanes.shape.flags & self.flags, self.mode == FpMode::Fast);
        let freeing = match class {
            Class::Sum | Class::Product | Class::MultiplyAdd => Flags::REASSOC,
            Class::Quotient => Flags::REASSOC | Flags::ARCP | Flags::AFN,
            Class::Root | Class::Library => Flags::REASSOC | Flags::AFN,
            Class::Narrowing => Flags::REASSOC,
            _ => return Some((low, high)),
        };
        let values = || lanes.ranges(lane).filter_map(|(ty, range)| format_of(ty).zip(range));
        let magnitude =
            |(float, (low, high)): (Float, (u64, u64))| to_f64(float, low).abs().max(to_f64(float, high).abs());
        let (result, largest) = (magnitude((float, (low, high))), values().map(magnitude).fold(0.0, f64::max));
        let product = || values().take(2).map(magnitude).product::<f64>();
        let ulp = |value: f64| {
            let least_exponent = 2 - (1 << (float.exponent_bits() - 1));
            2f64.powi(((value.to_bits() >> 52) as i32 - 1023).max(least_exponent))
                / 2f64.powi(float.fraction_bits() as i32)
        };
        let steps = |count: i64| (unrank(float, rank(float, low) - count), unrank(float, rank(float, high) + count));
        let widened =
            |error: f64| (from_f64(float, to_f64(float, low) - error), from_f64(float, to_f64(float, high) + error));
        let is_whole = |(float, (low, high)): (Float, (u64, u64))| {
            to_f64(float, low) == to_f64(float, high) && to_f64(float, low).fract() == 0.0
        };
        // Small whole numbers add and multiply exactly in any order, which keeps long sums sharp.
        let is_sharp = matches!(class, Class::Sum | Class::Product | Class::MultiplyAdd | Class::Narrowing)
            && values().all(is_whole)
            && is_whole((float, (low, high)))
            && result.max(largest)
                <= 2f64.powi(float.fraction_bits().min(if class == Class::Sum { 52 } else { 17 }) as i32 - 2);
        if is_sharp {
            return Some((low, high));
        }
        if is_fast || flags.intersects(freeing) {
            let has_nan = is_nan(float, low) || values().any(|(float, (low, _))| is_nan(float, low));
            let huge = 2f64.powi(HUGE_EXPONENT.min((1 << (float.exponent_bits() - 1)) - 3));
            // The factors of a reduction may meet in any order.
            let is_reduction = class == Class::Product && values().count() > 2;
            let partial = if is_reduction { values().map(|each| magnitude(each).max(1.0)).product() } else { 0.0 };
            if has_nan || result.max(largest).max(partial) >= huge {
                return None;
            }
            let ulps = if float.bits() == 16 { 2.0 } else { 4.0 };
            let share =
                if float == Float::Double { 0.0 } else { 2f64.powi(if is_fast { FAST_SHARE } else { FLAGGED_SHARE }) };
            let terms = values().count() as f64 - 1.0;
            let error = match class {
                Class::Sum => ulps * terms * ulp(values().map(magnitude).sum()),
                Class::Product => ulps * terms * ulp(result) + if is_fast { share * result } else { 0.0 },
                Class::MultiplyAdd => {
                    ulps * ulp(result.max(product()) * 2.0) + if is_fast { share * product() } else { 0.0 }
                }
                Class::Narrowing => ulp(result) * if float.bits() == 16 { ulps } else { 1.0 },
                // Near their zeros, only the absolute error of these approximations is small.
                Class::Library if !name.starts_with("exp") => ulps * ulp(result) + share * result.max(1.0),
                _ => ulps * ulp(result) + share * result,
            };
            let underflow =
                if float == Float::Half { 0.0 } else { ulp(0.0) * 2f64.powi(float.fraction_bits() as i32 + 8) };
            // The bf16 pieces of a tiny operand underflow too, and the other operand magnifies that.
            let gain = match class {
                Class::Product | Class::MultiplyAdd if is_fast => largest,
                Class::Quotient if is_fast => result.max(1.0) / values().last().map_or(1.0, magnitude),
                _ => 1.0,
            };
            return Some(widened(error + underflow * gain.max(1.0)));
        }
        let may_contract = self.flags.contains(Flags::CONTRACT);
        Some(match class {
            _ if name == "fmuladd" && may_contract => {
                return lanes.with_fused(lane, (low, high), self.mode >= FpMode::Flush);
            }
            _ if is_nan(float, low) => (low, high),
            Class::Library if self.has_library_errors => steps(LIBRARY_ULPS + i64::from(result < ulp(0.0) * 4.0)),
            Class::Product if lanes.shape.may_fuse && flags.contains(Flags::CONTRACT) => {
                steps(1 + i64::from(result == 0.0))
            }
            _ => (low, high),
        })
    }
}

/// The operands of one execution of an operation.
struct Lanes<'a> {
    shape: &'a Shape,
    operands: &'a [&'a Datum],
    slacks: &'a [Slacks],
}

impl Lanes<'_> {
    /// The ranges that a lane of the result is computed from.
    fn ranges(&self, lane: usize) -> impl Iterator<Item = (Type, Ends)> {
        (0..self.operands.len()).flat_map(move |operand| {
            let range = move |at: usize| {
                (
                    self.shape.operands[operand],
                    Lane { cell: self.operands[operand].cells[at], slack: self.slacks[operand][at] }.ends(),
                )
            };
            self.shape.sources(operand, lane).map(range)
        })
    }

    fn spans_zero(&self, operand: usize, lane: usize) -> bool {
        let range = self.ranges(lane).nth(operand).and_then(|(ty, range)| format_of(ty).zip(range));
        range.is_some_and(|(float, (low, high))| rank(float, low) < 0 && rank(float, high) >= 0)
    }

    /// Evaluates at each combination of the loose operands' ends, and extends `ranges` by the results.
    fn take_corners(&self, compute: &Compute, arithmetic: &ops::Machine, ranges: &mut [Ends]) {
        let is_loose = |operand: &usize| self.slacks[*operand].iter().any(|&slack| slack != Slack::Exact);
        let loose: SmallVec<[usize; 3]> = (0..self.operands.len()).filter(is_loose).collect();
        if loose.is_empty() || self.shape.regroups() {
            return;
        }
        if self.shape.class == Class::Irregular {
            // Erratic lanes are found one by one where the operation has lanes.
            if !compute.op.is_lanewise() {
                ranges.fill(None);
            }
            return;
        }
        let mut operands: SmallVec<[Datum; 3]> = self.operands.iter().map(|&operand| operand.clone()).collect();
        for corner in 0..1u32 << loose.len() {
            for (bit, &operand) in loose.iter().enumerate() {
                for (cell, slack) in operands[operand].cells.iter_mut().zip(&self.slacks[operand]) {
                    match *slack {
                        Slack::Exact => {}
                        Slack::Within(low, high) => {
                            cell.bits = cell.bits.like(if corner >> bit & 1 == 0 { low } else { high } as i64)
                        }
                        Slack::Any => *cell = Cell::poison(cell.bits.width()),
                    }
                }
            }
            let borrowed: SmallVec<[&Datum; 3]> = operands.iter().collect();
            let Ok(result) = compute.op.evaluate(&mut arithmetic.clone(), compute.flags, compute.ty, &borrowed) else {
                return ranges.fill(None);
            };
            for (range, cell) in ranges.iter_mut().zip(&result.cells) {
                *range = range.filter(|_| !cell.is_poison()).and_then(|range| hull(self.shape.ty, range, cell.value()));
            }
        }
    }

    /// Whether a lane could take values that its corners do not show.
    fn is_erratic(&self, lane: usize) -> bool {
        let shape = self.shape;
        if shape.class == Class::Move || (shape.class == Class::Irregular && !shape.ty.is_numeric()) {
            return false;
        }
        let range = |operand: usize| self.ranges(lane).nth(operand).and_then(|(_, range)| range);
        let float = shape.operands.first().copied().and_then(format_of);
        let has_nan = |operand| float.zip(range(operand)).is_some_and(|(float, (low, _))| is_nan(float, low));
        let is_loose = |operand: usize| shape.sources(operand, lane).any(|at| self.slacks[operand][at] != Slack::Exact);
        let is_zero_times_infinity = |zero, other| {
            let is_infinite =
                |(float, (low, high))| to_f64(float, low).is_infinite() || to_f64(float, high).is_infinite();
            self.spans_zero(zero, lane) && float.zip(range(other)).is_some_and(is_infinite)
        };
        let is_any = |operand: usize| shape.sources(operand, lane).any(|at| self.slacks[operand][at] == Slack::Any);
        (0..self.operands.len()).any(is_any)
            || match (shape.class, shape.name) {
                (Class::Cast, _) => !shape.ty.is_float() && (has_nan(0) || self.spans_zero(0, lane)),
                // The bits of a NaN are not defined.
                (Class::Regroup, _) => is_loose(0) || (0..shape.sources(0, lane).len()).any(has_nan),
                (Class::Irregular, _) => (0..self.operands.len()).any(is_loose),
                (Class::Product | Class::MultiplyAdd, _)
                    if is_zero_times_infinity(0, 1) || is_zero_times_infinity(1, 0) =>
                {
                    true
                }
                (Class::Product, _) => shape.operands.iter().any(|ty| ty.lanes > shape.ty.lanes) && is_loose(1),
                (Class::Quotient, _) => self.spans_zero(1, lane),
                (Class::Compare, _) => (is_loose(0) || is_loose(1)) && overlap(shape.operands[0], range(0), range(1)),
                (_, "copysign") => has_nan(1),
                _ => false,
            }
    }

    /// Extends the range of an unfused `llvm.fmuladd` by that of a fused one, and of one whose product `flushes`.
    fn with_fused(&self, lane: usize, mut range: (u64, u64), flushes: bool) -> Ends {
        let (ty, op) = (self.shape.ty.lane_type(), self.shape.op);
        let operands = self.ranges(lane).map(|(_, range)| range).collect::<Option<SmallVec<[_; 3]>>>()?;
        let ends = |operand: usize| {
            [operands[operand].0, operands[operand].1]
                .into_iter()
                .take(1 + usize::from(operands[operand].0 != operands[operand].1))
        };
        for (a, b, c) in ends(0).flat_map(|a| ends(1).flat_map(move |b| ends(2).map(move |c| (a, b, c)))) {
            let float = format_of(ty)?;
            if flushes && (to_f64(float, a) * to_f64(float, b)).abs() <= to_f64(float, 1 << float.fraction_bits()) {
                range = hull(ty, range, c)?;
            }
            let [a, b, c] = [a, b, c].map(|bits| Datum::from_bits(ty, [bits]));
            let mut fusing = ops::Machine { fuses: true, ..ops::Machine::new(0, 0) };
            range =
                hull(ty, range, op.evaluate(&mut fusing, Flags::empty(), ty, &[&a, &b, &c]).ok()?.cells[0].value())?;
        }
        Some(range)
    }
}

fn hull(ty: Type, (low, high): (u64, u64), bits: u64) -> Ends {
    if let Some(float) = format_of(ty) {
        if is_nan(float, low) || is_nan(float, bits) {
            return (is_nan(float, low) == is_nan(float, bits)).then_some((low, high));
        }
        return Some((
            unrank(float, rank(float, low).min(rank(float, bits))),
            unrank(float, rank(float, high).max(rank(float, bits))),
        ));
    }
    let width = Lane::width(ty);
    let distance = |from: u64, to: u64| low_bits(to.wrapping_sub(from), width);
    Some(match distance(low, bits) {
        inside if inside <= distance(low, high) => (low, high),
        upward if upward <= distance(bits, high) => (low, bits),
        _ => (bits, high),
    })
}

/// Whether two ranges share a value, other than by being that one value.
fn overlap(ty: Type, a: Ends, b: Ends) -> bool {
    let value =
        |bits| format_of(ty).map_or_else(|| sign_extend(bits, ty.lane_bits()) as f64, |float| to_f64(float, bits));
    let Some([a_low, a_high, b_low, b_high]) = a.zip(b).map(|(a, b)| [a.0, a.1, b.0, b.1].map(value)) else {
        return true;
    };
    a_low > a_high || b_low > b_high || (a_low <= b_high && b_low <= a_high && (a_low < a_high || b_low < b_high))
}
