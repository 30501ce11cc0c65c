//! Lays out the initializers of a program's globals.

use super::decode::position_or_push;
use super::program::{Initial, Program};
use crate::ir::{Compound, Constant, ConstantKind, Layout, Module, Name, Opcode, Type};

impl Program {
    pub fn initial_bytes(&self) -> u64 {
        let size = |(_, piece): &(u64, Initial)| {
            let (Initial::Lane(_, size, _) | Initial::Zeros(size) | Initial::Address(size, ..)) = *piece;
            size
        };
        self.initializers.iter().flatten().map(size).fold(0, u64::saturating_add)
    }

    /// What is not understood is left out, and so holds the same junk for every machine.
    pub(super) fn decode_initializers(&mut self, module: &Module) {
        // An initializer may name further symbols.
        while let Some(&name) = self.symbols.get(self.initializers.len()) {
            let mut pieces = Vec::new();
            if let Some(constant) = module.global(name).and_then(|global| global.initializer.as_ref()) {
                self.lay_out(&module.layout, constant, 0, &mut pieces);
            }
            self.initializers.push(pieces);
        }
    }

    fn lay_out(
        &mut self,
        layout: &Layout,
        constant: &Constant,
        at: u64,
        pieces: &mut Vec<(u64, Initial)>,
    ) -> Option<()> {
        let (ty, size) = (constant.ty, layout.store_size(constant.ty)?);
        match &constant.kind {
            ConstantKind::Lanes(lanes) => {
                let lane_size = layout.store_size(ty.lane_type()).filter(|lane| lane * lanes.len() as u64 == size)?;
                let lanes = lanes.iter().map(|lane| Initial::Lane(ty.lane_type(), lane_size, lane.bits().unwrap_or(0)));
                pieces.extend((at..).step_by(lane_size as usize).zip(lanes));
            }
            ConstantKind::Zero => pieces.push((at, Initial::Zeros(size))),
            ConstantKind::Bytes(bytes) => {
                pieces.extend((at..).zip(bytes.iter().map(|&byte| Initial::Lane(Type::I8, 1, byte.into()))))
            }
            ConstantKind::Members(members) => {
                for (member, index) in members.iter().zip(0..) {
                    self.lay_out(layout, member, at + layout.member(ty, index)?.0, pieces);
                }
            }
            _ => {
                let (name, offset) = address(layout, constant)?;
                pieces.push((at, Initial::Address(size, position_or_push(&mut self.symbols, name), offset)));
            }
        }
        Some(())
    }
}

/// The symbol that a constant pointer points into, and the offset.
fn address(layout: &Layout, constant: &Constant) -> Option<(Name, u64)> {
    let expression = match &constant.kind {
        ConstantKind::Global(name) => return Some((*name, 0)),
        ConstantKind::Expression(expression) if constant.ty.is_pointer() => expression,
        _ => return None,
    };
    let (name, start) = address(layout, expression.operands.first()?)?;
    let Opcode::Gep(element) = expression.opcode else { return Some((name, start)) };
    let whole = (start, Type::compound(Compound::Array(0, element)));
    let (offset, _) = expression.operands[1..].iter().try_fold(whole, |(offset, ty), index| {
        layout.member(ty, index.as_signed()? as u64).map(|(within, member)| (offset.wrapping_add(within), member))
    })?;
    Some((name, offset))
}
