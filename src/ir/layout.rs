//! The data layout: sizes, alignments and field offsets, all in bytes unless a name says bits.

use super::{Compound, Element, Name, Type};
use rustc_hash::FxHashMap;
use std::collections::BTreeMap;

/// A `target datalayout`, together with the bodies of the module's named types.
#[derive(Clone, Debug)]
pub struct Layout {
    is_big_endian: bool,
    /// The address space of functions.
    pub program_space: u32,
    /// ABI alignments by width in bits.
    ints: BTreeMap<u32, u64>,
    floats: BTreeMap<u32, u64>,
    vectors: BTreeMap<u32, u64>,
    aggregate_align: u64,
    pointers: BTreeMap<u32, Pointer>,
    named: FxHashMap<Name, NamedType>,
}

#[derive(Clone, Copy, Debug)]
struct Pointer {
    bits: u32,
    align: u64,
    index_bits: u32,
}

/// Measured once, since a few lines of named types can describe an exponentially large tree.
#[derive(Clone, Debug)]
struct NamedType {
    body: Type,
    extent: Option<Extent>,
}

#[derive(Clone, Copy, Debug)]
struct Extent {
    size: u64,
    align: u64,
}

impl Default for Layout {
    /// What LLVM assumes of a module that states nothing.
    fn default() -> Layout {
        Layout {
            is_big_endian: false,
            program_space: 0,
            ints: [(1, 1), (8, 1), (16, 2), (32, 4), (64, 4)].into(),
            floats: BTreeMap::new(),
            vectors: BTreeMap::new(),
            aggregate_align: 1,
            pointers: [(0, Pointer { bits: 64, align: 8, index_bits: 64 })].into(),
            named: FxHashMap::default(),
        }
    }
}

impl Layout {
    /// Reads a data layout string. Parts that do not bear on sizes, such as the mangling, are skipped.
    pub fn parse(text: &str) -> Result<Layout, String> {
        let mut layout = Layout::default();
        for part in text.split('-') {
            layout.apply(part).ok_or_else(|| format!("`{part}` is not a valid part of a data layout"))?;
        }
        Ok(layout)
    }

    fn apply(&mut self, part: &str) -> Option<()> {
        let fields: Vec<&str> = part.trim_start_matches(|c: char| c.is_ascii_alphabetic()).split(':').collect();
        let number = |index: usize| fields.get(index)?.parse::<u32>().ok();
        let align = |index| number(index).map(|bits| u64::from(bits / 8).max(1)).filter(|n| n.is_power_of_two());
        match part.bytes().next() {
            Some(b'e') => self.is_big_endian = false,
            Some(b'E') => self.is_big_endian = true,
            Some(b'P') => self.program_space = number(0)?,
            Some(b'a') => self.aggregate_align = align(1)?,
            Some(b'i') => _ = self.ints.insert(number(0)?, align(1)?),
            Some(b'f') => _ = self.floats.insert(number(0)?, align(1)?),
            Some(b'v') if part != "ve" => _ = self.vectors.insert(number(0)?, align(1)?),
            Some(b'p') => {
                let bits = number(1).filter(|&bits| bits > 0)?;
                let index_bits = number(4).filter(|&bits| bits > 0).unwrap_or(bits);
                self.pointers.insert(number(0).unwrap_or(0), Pointer { bits, align: align(2)?, index_bits });
            }
            _ => {}
        }
        Some(())
    }

    /// Takes over the sizes and alignments of `stated`. The named types must then be defined again.
    pub(super) fn restate(&mut self, stated: Layout) {
        *self = Layout { named: std::mem::take(&mut self.named), ..stated };
    }

    /// Gives a named type its body. The named types that it holds by value must be defined first.
    pub fn define(&mut self, name: Name, body: Type) {
        self.named.insert(name, NamedType { body, extent: self.extent(body) });
    }

    /// The body of a named type, and any other type as it is.
    pub fn resolve(&self, ty: Type) -> Type {
        match ty.as_compound() {
            Some(Compound::Named(name)) => self.named.get(name).map_or(ty, |named| named.body),
            _ => ty,
        }
    }

    pub fn is_big_endian(&self) -> bool {
        self.is_big_endian
    }

    pub fn pointer_bits(&self, space: u32) -> u32 {
        self.pointer(space).bits
    }

    /// The width at which `getelementptr` computes.
    pub fn index_bits(&self, space: u32) -> u32 {
        self.pointer(space).index_bits
    }

    /// The distance between neighbours in an array. `None` if the type has no fixed size that fits 64 bits.
    pub fn size_of(&self, ty: Type) -> Option<u64> {
        self.extent(ty).map(|extent| extent.size)
    }

    /// How many bytes a store may overwrite.
    pub fn store_size(&self, ty: Type) -> Option<u64> {
        self.bits_of(ty).map(|bits| bits.div_ceil(8)).or_else(|| self.size_of(ty))
    }

    /// The ABI alignment, which an access without `align` claims.
    pub fn align_of(&self, ty: Type) -> Option<u64> {
        self.extent(ty).map(|extent| extent.align)
    }

    /// The offset and type of a struct's field, or of an element of an array or vector, which may lie past the end.
    pub fn member(&self, ty: Type, index: u64) -> Option<(u64, Type)> {
        let member = self.member_type(ty, index)?;
        let offset = match self.resolve(ty).as_compound() {
            Some(Compound::Struct { fields, packed }) => {
                self.lay_out(&fields[..=index as usize], *packed)?.size - self.size_of(member)?
            }
            _ => self.size_of(member)?.wrapping_mul(index),
        };
        Some((offset, member))
    }

    /// Like [`Layout::member`], for types that need not have a size.
    pub fn member_type(&self, ty: Type, index: u64) -> Option<Type> {
        if ty.is_vector() {
            return Some(ty.lane_type());
        }
        match self.resolve(ty).as_compound()? {
            Compound::Array(_, element) => Some(*element),
            Compound::Struct { fields, .. } => fields.get(usize::try_from(index).ok()?).copied(),
            _ => None,
        }
    }

    fn pointer(&self, space: u32) -> Pointer {
        *self.pointers.get(&space).unwrap_or(&self.pointers[&0])
    }

    /// The width of a scalar or vector.
    fn bits_of(&self, ty: Type) -> Option<u64> {
        let lane = match ty.element {
            Element::Int(_) | Element::Float(_) => ty.lane_bits(),
            Element::Ptr { space, .. } => self.pointer_bits(space),
            Element::Other(name) if name == "x86_fp80" => 80,
            Element::Other(name) if name == "fp128" || name == "ppc_fp128" => 128,
            _ => return None,
        };
        Some(u64::from(lane) * u64::from(ty.lane_count()))
    }

    fn extent(&self, ty: Type) -> Option<Extent> {
        let Extent { size, align } = match ty.as_compound() {
            Some(Compound::Named(name)) => self.named.get(name)?.extent?,
            Some(Compound::Function { .. }) => return None,
            Some(Compound::Array(length, element)) => {
                let element = self.extent(*element)?;
                Extent { size: element.size.checked_mul(*length)?, ..element }
            }
            Some(Compound::Struct { fields, packed }) => {
                // The layout's alignment for aggregates pads a struct's allocation, not its fields.
                let fields = self.lay_out(fields, *packed)?;
                Extent { align: if *packed { 1 } else { fields.align.max(self.aggregate_align) }, ..fields }
            }
            None => self.plain_extent(ty)?,
        };
        Some(Extent { size: size.checked_next_multiple_of(align)?, align })
    }

    fn plain_extent(&self, ty: Type) -> Option<Extent> {
        let bits = self.bits_of(ty)?;
        let (size, key) = (bits.div_ceil(8), u32::try_from(bits).unwrap_or(u32::MAX));
        let stated = match ty.element {
            _ if ty.is_vector() => self.vectors.get(&key).copied(),
            Element::Int(_) => self.ints.range(key..).next().or(self.ints.last_key_value()).map(|(_, &align)| align),
            Element::Ptr { space, .. } => Some(self.pointer(space).align),
            _ => self.floats.get(&key).copied(),
        };
        Some(Extent { size, align: stated.unwrap_or(size.next_power_of_two()) })
    }

    /// Where the last of the fields ends, and their strictest alignment.
    fn lay_out(&self, fields: &[Type], packed: bool) -> Option<Extent> {
        fields.iter().try_fold(Extent { size: 0, align: 1 }, |before, &field| {
            let field = self.extent(field)?;
            let align = if packed { 1 } else { field.align };
            let size = before.size.checked_next_multiple_of(align)?.checked_add(field.size)?;
            Some(Extent { size, align: before.align.max(align) })
        })
    }
}
