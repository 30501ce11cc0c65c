//! Why a nest has no vector plan. Each refusal is one cause, worded for the summary.

use crate::ir::{Name, Type};
use std::fmt;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Refusal {
    NoVectorMemory,
    Withdrawn,
    TooLarge,
    TooDeep,
    TooManyCarried,
    TooManyTrips,

    Call(Name),
    Volatile,
    DeviceSum,
    OrderedInstruction,
    LoopUnderVaryingCondition,
    LoopsInBothArms,
    VaryingTripCount,
    CarriesVectors,
    MergesVectors,
    Carried,
    LastValue,

    NotNumeric(Type),
    LaneWidth(u32),
    Division,
    Intrinsic(&'static str),
    AcrossLanes(&'static str),

    VaryingBase,
    AddressFromData,
    AddressFromVariable,
    NonlinearAddress,
    ConditionalLoad,
    ConditionalStore,
    SameCellEveryTrip,
    ReadsRunningValue,
    ReadsEarlierLoop,
    MixedSizes,
    LoadMeetsStore,
    ReducesOverwritten,
    StoresMeet,
    WrappingOffsets,
    TooManyFamilies,
    TooManyTests,
    GuardFails,

    RepeatsReduction,
    UnlikeStores,
    NoEffect,
    TooShort,
    SmallObject,
    OrderedReduction,
    StridedReduction,
    NoPlanFits,
}

impl Refusal {
    /// Whether another spelling of the nest might have a plan.
    pub fn may_yield(self) -> bool {
        use Refusal::*;
        !matches!(self, NoVectorMemory | Withdrawn | TooLarge | TooDeep | TooManyCarried | TooManyTrips | TooShort)
    }
}

impl fmt::Display for Refusal {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        use Refusal::*;
        let text = match *self {
            NoVectorMemory => "the cost model describes no vector memory",
            Withdrawn => "its plan was withdrawn, because the checker found that it computes something else",
            TooLarge => "its body is too large to re-roll",
            TooDeep => "its loops nest too deeply",
            TooManyCarried => "it hands too many values from trip to trip",
            TooManyTrips => "it has too many trips to count in 32 bits",

            Call(name) => {
                let name = name.escape_debug();
                return write!(f, "it calls @{name}, which must keep its place; moving that out would free the rest");
            }
            Volatile => "it holds a volatile access, which must keep its place; moving that out would free the rest",
            DeviceSum => "it spells the device's own vector addition, which must stay; --fp fast would lift that",
            OrderedInstruction => {
                "it holds an instruction that must keep its place; moving that out would free the rest"
            }
            LoopUnderVaryingCondition => "an inner loop runs under a condition that varies",
            LoopsInBothArms => "it chooses between two inner loops, so they are planned one by one",
            VaryingTripCount => "an inner loop's trip count changes from trip to trip",
            CarriesVectors => "it carries vectors from trip to trip already",
            MergesVectors => "a branch in it chooses between vectors; a `select` would lift that",
            Carried => {
                "a value that one trip hands to the next is not a reduction; a loop of its own would free the rest"
            }
            LastValue => "a value of its last trip is used afterwards, and cannot be computed by itself",

            NotNumeric(ty) => return write!(f, "it computes with values of type {ty}, which no lane holds"),
            LaneWidth(bits) => return write!(f, "it accesses memory in elements of {bits} bits"),
            Division => "it divides a number of more than 32 bits by a value that is not a positive constant",
            Intrinsic(name) => return write!(f, "it uses the target's intrinsics already, such as {name}"),
            AcrossLanes(name) => return write!(f, "its `{name}` works across lanes"),

            VaryingBase => "it picks another pointer on each trip",
            AddressFromData => "an address depends on data; a copy into a plain row would free the rest",
            AddressFromVariable => "an address depends on a value that is not a counter of the loop",
            NonlinearAddress => {
                "an address is not a linear function of the counter; a copy into a plain row would free the rest"
            }
            ConditionalLoad => {
                "it loads only under a condition, from memory that may not exist otherwise; loading first would lift that"
            }
            ConditionalStore => {
                "it stores only under a condition, and does not load the old value; storing that otherwise would lift it"
            }
            SameCellEveryTrip => "every trip stores to the same place",
            ReadsRunningValue => "one trip uses memory that another writes, to hold a running value",
            ReadsEarlierLoop => "one of its loops uses memory that another writes, so they are planned one by one",
            MixedSizes => "it accesses the same bytes in elements of different sizes",
            LoadMeetsStore => {
                "one trip uses memory that another writes, as far as its addresses show; \
                 unless it needs that result, a separate output would lift that"
            }
            ReducesOverwritten => "its reduction reads memory that it overwrites; a separate output would lift that",
            StoresMeet => "two of its stores cannot be shown to write different bytes",
            WrappingOffsets => "its offsets from one pointer wrap round the width of an address",
            TooManyFamilies => "it touches too many separate stretches of memory",
            TooManyTests => "too many of its pointers may overlap; `noalias` would lift that",
            GuardFails => "the run-time test that its trips are independent would fail for ordinary sizes",

            RepeatsReduction => "one of its loops uses another's reduction, so they are planned one by one",
            UnlikeStores => "its stores are too unlike one another to re-roll",
            NoEffect => "it stores nothing and reduces nothing",
            TooShort => "it is too short for a vector",
            SmallObject => "it reads an object that is smaller than a vector",
            OrderedReduction => "its reduction must keep its order; --fp fast would lift that",
            StridedReduction => "the terms of its reduction do not lie side by side in memory",
            NoPlanFits => "it has a shape that no plan covers",
        };
        f.write_str(text)
    }
}
