//! ELF objects for a stand-in Peano to hand out.

use object::write::{Object, Relocation, Symbol, SymbolSection};
use object::{Architecture, BinaryFormat, Endianness, RelocationEncoding, RelocationFlags, RelocationKind};
use object::{SectionKind, SymbolFlags, SymbolKind, SymbolScope};

/// Its name, its bytes of code, its frame and the functions that it calls.
pub type Function<'a> = (&'a str, usize, u16, &'a [&'a str]);

/// As `llc --function-sections --stack-size-section` lays it out for a 32-bit machine, with the NPU's machine number.
pub fn object(functions: &[Function]) -> Vec<u8> {
    const EM_AIE: u16 = 264;
    let mut object = Object::new(BinaryFormat::Elf, Architecture::Riscv32, Endianness::Little);
    let flags =
        RelocationFlags::Generic { kind: RelocationKind::Absolute, encoding: RelocationEncoding::Generic, size: 32 };
    let mut sections = Vec::new();
    for &(name, bytes, frame, _) in functions {
        let text = object.add_section(Vec::new(), format!(".text.{name}").into(), SectionKind::Text);
        object.append_section_data(text, &vec![0; bytes], 16);
        object.add_symbol(Symbol {
            name: name.into(),
            value: 0,
            size: bytes as u64,
            kind: SymbolKind::Text,
            scope: SymbolScope::Dynamic,
            weak: false,
            section: SymbolSection::Section(text),
            flags: SymbolFlags::None,
        });
        let sizes = object.add_section(Vec::new(), ".stack_sizes".into(), SectionKind::Other);
        object.append_section_data(sizes, &[0, 0, 0, 0, frame as u8 | 0x80, (frame >> 7) as u8], 1);
        let symbol = object.section_symbol(text);
        object.add_relocation(sizes, Relocation { offset: 0, symbol, addend: 0, flags }).unwrap();
        sections.push(text);
    }
    for (&(.., callees), text) in functions.iter().zip(sections) {
        for (offset, callee) in (0..).step_by(4).zip(callees) {
            let symbol = object.symbol_id(callee.as_bytes()).unwrap();
            object.add_relocation(text, Relocation { offset, symbol, addend: 0, flags }).unwrap();
        }
    }
    let mut bytes = object.write().unwrap();
    bytes[18..20].copy_from_slice(&EM_AIE.to_le_bytes());
    bytes
}
