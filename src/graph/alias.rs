//! Which accesses may touch the same bytes, and how addresses are aligned.

use super::{Address, Affine, Graph, Id, Kind, Node, VarSource};
use crate::ir::{ConstantKind, Global, Opcode, sign_extend};
use crate::ops::Generic;

/// An address is `residue` bytes past a multiple of `modulus`, which is a power of two.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Alignment {
    pub modulus: u32,
    pub residue: u32,
}

impl Alignment {
    pub const NONE: Alignment = Alignment::of(1);

    pub const fn of(bytes: u32) -> Alignment {
        Alignment { modulus: bytes, residue: 0 }
    }

    /// The `align` that an instruction may state.
    pub fn bytes(self) -> u32 {
        1 << (self.modulus | self.residue).trailing_zeros()
    }

    pub fn shifted(self, bytes: i64) -> Alignment {
        Alignment { modulus: self.modulus, residue: self.residue.wrapping_add(bytes as u32) & (self.modulus - 1) }
    }

    pub fn capped(self, modulus: u32) -> Alignment {
        Alignment { modulus: self.modulus.min(modulus), residue: self.residue }.shifted(0)
    }

    pub fn plus(self, offset: &Affine) -> Alignment {
        self.capped(1 << offset.variable_zeros().min(31)).shifted(offset.constant)
    }

    /// The stronger of two facts about one address.
    pub fn best(self, other: Alignment) -> Alignment {
        if other.modulus > self.modulus { other } else { self }
    }

    pub fn contradicts(self, other: Alignment) -> bool {
        self.capped(other.modulus) != other.capped(self.modulus)
    }
}

/// What a base pointer is known to point into.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Object {
    Global,
    /// An `alloca` or a `noalias` parameter: no pointer that existed before it reaches it.
    Private,
    Param,
    Unknown,
}

/// What the pointers of a graph point into.
pub struct Aliasing<'g, 'a> {
    pub(super) graph: &'g Graph<'a>,
}

impl<'a> Graph<'a> {
    pub fn aliasing(&self) -> Aliasing<'_, 'a> {
        Aliasing { graph: self }
    }
}

impl<'a> Aliasing<'_, 'a> {
    pub fn global_at(&self, base: Id) -> Option<&'a Global> {
        match self.graph.constant(base)?.kind {
            ConstantKind::Global(name) => self.graph.module.global(name).filter(|global| !global.is_alias),
            _ => None,
        }
    }

    /// Whether a pointer is computed from an `alloca`.
    pub(super) fn is_on_stack(&self, pointer: Id) -> bool {
        let inner = |&node: &&Node| {
            (node.derives_pointer() || node.is(Generic::AddrSpaceCast)).then(|| self.graph.definition(node.children[0]))
        };
        let base = std::iter::successors(Some(self.graph.definition(pointer)), inner).take(64).last();
        let Some(&Node { kind: Kind::Var(var), .. }) = base else { return false };
        let VarSource::Inst(id) = self.graph.var(var).source else { return false };
        matches!(self.graph.function[id].opcode, Opcode::Alloca { .. })
    }

    fn source_of(&self, base: Id) -> Option<VarSource> {
        match self.graph.definition(base).kind {
            Kind::Var(var) => Some(self.graph.var(var).source),
            _ => None,
        }
    }

    fn object(&self, base: Id) -> Object {
        match self.source_of(base) {
            Some(VarSource::Param(index)) if self.graph.function.params[index as usize].has_attribute("noalias") => {
                Object::Private
            }
            Some(VarSource::Param(_)) => Object::Param,
            Some(VarSource::Inst(inst)) if matches!(self.graph.function[inst].opcode, Opcode::Alloca { .. }) => {
                Object::Private
            }
            _ if self.global_at(base).is_some() => Object::Global,
            _ => Object::Unknown,
        }
    }

    /// Whether a store through one base can never change what is read through the other.
    pub fn are_apart(&self, a: Id, b: Id) -> bool {
        use Object::*;
        let is_constant = |base| self.global_at(base).is_some_and(|global| global.is_constant);
        let differ = matches!(
            (self.object(a), self.object(b)),
            (Global, Global) | (Private, Global | Private | Param) | (Global | Param, Private)
        );
        a != b && (differ || is_constant(a) || is_constant(b))
    }

    /// Each access is an address and a size in bytes.
    pub fn may_overlap(&self, a: (&Address, u64), b: (&Address, u64)) -> bool {
        // Offsets wrap, so the greatest one lies just before the least.
        let bits = self.graph.index_bits(a.0.base);
        match a.0.distance_from(b.0).map(|distance| sign_extend(distance as u64, bits)) {
            Some(distance) if distance >= 0 => distance.unsigned_abs() < b.1,
            Some(distance) => distance.unsigned_abs() < a.1,
            None => !self.are_apart(a.0.base, b.0.base),
        }
    }

    /// The alignment that a base pointer's own declaration states.
    pub fn declared_alignment(&self, base: Id) -> Alignment {
        let stated = match self.source_of(base) {
            Some(VarSource::Param(index)) => {
                let attributes = self.graph.function.params[index as usize].attributes.iter();
                attributes
                    .filter_map(|text| text.strip_prefix("align")?.trim_matches([' ', '(', ')']).parse().ok())
                    .next()
            }
            Some(VarSource::Inst(inst)) if let Opcode::Alloca { align, .. } = self.graph.function[inst].opcode => align,
            _ => self.global_at(base).and_then(|global| global.align),
        };
        stated.filter(|bytes: &u32| bytes.is_power_of_two()).map_or(Alignment::NONE, Alignment::of)
    }
}
