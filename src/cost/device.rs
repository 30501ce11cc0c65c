//! The part of a model that changes what a program means, and that the interpreter therefore reads.

use super::Model;
use super::load::{built_in_models, is_candidate};
use crate::ir::{Module, Name};
use crate::ops::{Arithmetic, Generation};

/// How many control registers a device may have.
pub const CONTROL_REGISTERS: usize = 25;

/// A target with control registers, whose vector accesses may ignore the low bits of their addresses.
#[derive(Clone, Copy, Debug)]
pub struct Device {
    /// The intrinsics that read and write a control register.
    pub get_control: Name,
    pub set_control: Name,
    /// The numbers of two control registers.
    pub rounding: usize,
    pub saturation: usize,
    /// The size of one load or store.
    pub access_bytes: u64,
    /// A smaller vector needs no alignment.
    pub aligned_from_bytes: u64,
    /// Whether the back end takes apart any access that states less than it needs.
    pub honours_alignment: bool,
    pub arithmetic: Arithmetic,
}

impl Model {
    pub fn device(&self) -> Option<Device> {
        let control = self.control.as_ref()?;
        Some(Device {
            get_control: control.get.as_str().into(),
            set_control: control.set.as_str().into(),
            rounding: control.rounding as usize,
            saturation: control.saturation as usize,
            access_bytes: (self.memory.access_bits / 8).into(),
            aligned_from_bytes: (self.memory.aligned_from_bits / 8).into(),
            honours_alignment: self.memory.honours_alignment,
            arithmetic: self.arithmetic,
        })
    }
}

impl Device {
    /// That of the built-in model for a triple.
    pub fn of_triple(triple: Option<&str>) -> Option<Device> {
        let triple = triple?;
        built_in_models().find(|model| is_candidate(model, triple))?.device()
    }

    /// That of a module's triple, or if it has none, of the intrinsics that it declares.
    pub fn of_module(module: &Module) -> Option<Device> {
        let of_callees = || module.functions.iter().find_map(|function| Generation::of_callee(&function.name));
        Device::of_triple(module.triple.as_deref().or_else(|| Some(of_callees()?.architecture())))
    }

    /// The alignment that the device imposes on a vector access of this size. The back end takes an access that states
    /// little alignment apart, and turns any other into whole-vector instructions.
    pub fn imposed_alignment(&self, size: u64, stated: u64) -> u64 {
        let is_whole = if size == self.aligned_from_bytes {
            stated >= 2
        } else {
            size >= 2 * self.aligned_from_bytes && stated >= 4
        };
        if is_whole && !self.honours_alignment { self.access_bytes.min(1 << size.ilog2()) } else { 1 }
    }
}

/// That of the first built-in model that has one, for a module whose triple names none.
impl Default for Device {
    fn default() -> Device {
        built_in_models().find_map(Model::device).expect("a built-in model has control registers")
    }
}
