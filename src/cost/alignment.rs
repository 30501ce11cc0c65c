//! The alignment that the vectors of a load or store need, also inside a struct or an array.

use super::Model;
use crate::ir::{Compound, Inst, Layout, Opcode, Piece, Type};
use rustc_hash::FxHashSet;

/// A vector that needs alignment, somewhere in a type.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct AlignedMember {
    pub ty: Type,
    /// The most alignment that its offset leaves it.
    pub at_most: u32,
}

impl Model {
    /// The vectors in a type, which may be one itself, that need alignment. Those that are alike come once.
    pub fn aligned_members(&self, layout: &Layout, ty: Type) -> Vec<AlignedMember> {
        let mut found = Vec::new();
        let mut seen = FxHashSet::default();
        let mut pending = vec![(ty, 1_u32 << 31)];
        while let Some((ty, at_most)) = pending.pop() {
            let count = match layout.resolve(ty).as_compound() {
                Some(Compound::Struct { fields, .. }) => fields.len() as u64,
                // No later element is less aligned than the second.
                Some(Compound::Array(length, _)) => (*length).min(2),
                _ => 0,
            };
            for (offset, member) in (0..count).filter_map(|index| layout.member(ty, index)) {
                let at_most = 1 << (offset | u64::from(at_most)).trailing_zeros();
                if seen.insert((member, at_most)) {
                    pending.push((member, at_most));
                }
            }
            if self.required_alignment(ty) > 1 {
                found.push(AlignedMember { ty, at_most });
            }
        }
        found
    }

    /// Whether an access with this `align` may leave some vector without the alignment that it needs.
    pub fn is_misaligned(&self, layout: &Layout, ty: Type, align: u32) -> bool {
        if ty.as_compound().is_none() {
            return align < self.required_alignment(ty);
        }
        let members = self.aligned_members(layout, ty);
        members.iter().any(|member| align.min(member.at_most) < self.required_alignment(member.ty))
    }
}

/// The type and the `align` of an atomic access, which the IR keeps as text.
pub(super) fn atomic_access(inst: &Inst) -> Option<(Type, u32)> {
    let Opcode::Other { template, .. } = &inst.opcode else { return None };
    let texts = template.0.iter().map(|piece| if let Piece::Text(text) = piece { text.as_str() } else { " " });
    let text: String = texts.collect();
    let align = text.rsplit_once(", align ")?.1.split(|c: char| !c.is_ascii_digit()).next()?.parse().ok()?;
    match text.split_whitespace().next()? {
        "load" | "atomicrmw" => Some((inst.ty, align)),
        "store" => {
            let (lanes, element) = text.split_once('<')?.1.split_once('>')?.0.split_once(" x ")?;
            let element = match element {
                "half" | "bfloat" => "f16",
                "float" => "f32",
                "double" => "f64",
                other => other,
            };
            Some((Type::from_short(&format!("v{lanes}{element}"))?, align))
        }
        _ => None,
    }
}
