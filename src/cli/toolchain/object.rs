//! The real code sizes, frames and calls in an ELF object.
//!
//! Nothing here depends on the architecture: sizes come from the symbols, frames from the `.stack_sizes` section, and
//! calls from the relocations. So the object must have a section for each function, or its calls may have none.

use aie_eqsat::ir::Name;
use anyhow::Context;
use object::{Object as _, ObjectSection, ObjectSymbol, Relocation, RelocationTarget, SectionIndex, SymbolKind};
use std::collections::{BTreeMap, BTreeSet};
use std::path::Path;

#[derive(Clone, Debug, Default)]
pub struct Object {
    pub functions: BTreeMap<String, Function>,
    /// What the linker has to supply.
    pub undefined: BTreeSet<String>,
}

#[derive(Clone, Debug, Default)]
pub struct Function {
    pub bytes: u64,
    /// `None` if the back end gave none, as for a frame of run-time size.
    pub frame: Option<u64>,
    /// The object's other functions that it calls, or takes the address of.
    pub callees: BTreeSet<String>,
}

/// The functions' names by section and offset.
struct Starts<'a>(BTreeMap<(usize, u64), &'a str>);

impl<'a> Starts<'a> {
    fn around(&self, section: SectionIndex, offset: u64) -> Option<&'a str> {
        self.0.range((section.0, 0)..=(section.0, offset)).next_back().map(|(_, &name)| name)
    }

    /// A relocation names a function, or for a local one a place in its section.
    fn target_of(&self, file: &object::File, relocation: &Relocation) -> Option<&'a str> {
        let RelocationTarget::Symbol(index) = relocation.target() else { return None };
        let symbol = file.symbol_by_index(index).ok()?;
        let addend = if symbol.kind() == SymbolKind::Section { relocation.addend() } else { 0 };
        self.around(symbol.section_index()?, symbol.address().saturating_add_signed(addend))
    }
}

impl Object {
    pub fn read(path: &Path) -> anyhow::Result<Object> {
        let bytes = std::fs::read(path).context("there is no object file")?;
        let file = object::File::parse(&*bytes).context("the object file is not ELF")?;
        let (mut object, mut starts) = (Object::default(), Starts(BTreeMap::new()));
        for symbol in file.symbols() {
            let name = symbol.name()?;
            if symbol.is_undefined() && !name.is_empty() {
                object.undefined.insert(name.to_owned());
            } else if let (SymbolKind::Text, Some(section)) = (symbol.kind(), symbol.section_index()) {
                // An alias shares its function's place, and takes no room.
                let name = *starts.0.entry((section.0, symbol.address())).or_insert(name);
                object.functions.entry(name.to_owned()).or_default().bytes = symbol.size();
            }
        }
        for section in file.sections() {
            let mut relocations: Vec<(u64, Relocation)> = section.relocations().collect();
            relocations.sort_by_key(|&(offset, _)| offset);
            let is_stack_sizes = section.name()? == ".stack_sizes";
            for (position, (offset, relocation)) in relocations.iter().enumerate() {
                let Some(target) = starts.target_of(&file, relocation) else { continue };
                if is_stack_sizes {
                    let end = relocations.get(position + 1).map_or(section.size(), |&(next, _)| next);
                    let entry = section.data()?.get(*offset as usize..end as usize).unwrap_or_default();
                    object.functions.entry(target.to_owned()).or_default().frame = frame_in(entry);
                } else if let Some(caller) = starts.around(section.index(), *offset).filter(|&name| name != target) {
                    object.functions.entry(caller.to_owned()).or_default().callees.insert(target.to_owned());
                }
            }
        }
        Ok(object)
    }
}

/// An entry is an address and a ULEB128 number. The NPUs' addresses have 20 bits and may take three bytes or four, so
/// the number is read from the end: each of its bytes but the last has its top bit set, and the address's last has not.
fn frame_in(entry: &[u8]) -> Option<u64> {
    let (&last, rest) = entry.split_last()?;
    let earlier = rest.iter().rev().take_while(|&&byte| byte >= 0x80);
    Some(earlier.fold(last.into(), |frame: u64, &byte| frame.saturating_mul(0x80) | u64::from(byte & 0x7f)))
}

/// A function's name in the object.
pub fn symbol(name: &Name) -> &'static str {
    name.as_str().trim_matches('"')
}

#[cfg(test)]
mod tests {
    use super::frame_in;

    #[test]
    fn a_frame_is_read_after_an_address_of_any_width() {
        for width in [3, 4, 8] {
            for (number, frame) in [(&[0][..], 0), (&[0x60], 96), (&[0x80, 0x08], 1024), (&[0xa0, 0x80, 0x01], 16416)] {
                assert_eq!(frame_in(&[&vec![0; width], number].concat()), Some(frame));
            }
        }
        assert_eq!(frame_in(&[]), None);
    }
}
