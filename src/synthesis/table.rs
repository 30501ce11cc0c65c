//! A constant table, and how it lies in memory.

use crate::ir::{Compound, Constant, ConstantKind, Global, Name, Type};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Layout {
    /// For scalar loads. Each key has an entry of its own.
    Plain,
    /// For the vector look-up, which needs each row twice.
    Doubled { row_bytes: u32 },
}

/// It is indexed by a 16-bit *key*.
#[derive(Debug, PartialEq, Eq)]
pub struct Table {
    pub(super) layout: Layout,
    pub(super) entry: Type,
    pub(super) entries: Vec<u64>,
    /// The first key of the first entry, and the keys that each serves. That is a power of two, which divides the
    /// first.
    pub(super) first: u32,
    pub(super) step: u32,
}

impl Layout {
    pub fn bytes(self, entry: Type, count: u32) -> u64 {
        let bytes = count * entry.bits() / 8;
        match self {
            Layout::Plain => bytes.into(),
            Layout::Doubled { row_bytes } => (2 * bytes.next_multiple_of(row_bytes)).into(),
        }
    }

    /// About how many moves a look-up of 32 lanes takes.
    pub fn cost(self, entry: Type) -> u32 {
        match (self, entry.bits()) {
            (Layout::Plain, _) => 64,
            (_, ..=16) => 5,
            (_, 32) => 6,
            _ => 10,
        }
    }
}

impl Table {
    /// How the name of every table begins.
    pub const PREFIX: &str = "aie_eqsat.table.";

    pub(super) fn at(&self, key: u64) -> Option<u64> {
        let number = key.checked_sub(self.first.into())? / u64::from(self.step);
        self.entries.get(number as usize).copied()
    }

    /// The type that a look-up gives. Bytes are widened.
    pub(super) fn found(&self) -> Type {
        Type::int(self.entry.bits().max(16))
    }

    pub fn bytes(&self) -> u64 {
        self.layout.bytes(self.entry, self.entries.len() as u32)
    }

    fn image(&self) -> Vec<u8> {
        let size = self.entry.bits() as usize / 8;
        let mut bytes: Vec<u8> =
            self.entries.iter().flat_map(|entry| entry.to_le_bytes().into_iter().take(size)).collect();
        let Layout::Doubled { row_bytes } = self.layout else { return bytes };
        bytes.resize(bytes.len().next_multiple_of(row_bytes as usize), 0);
        bytes.chunks(row_bytes as usize).flat_map(|row| row.repeat(2)).collect()
    }

    /// It is named after its contents, so that functions with the same table share it.
    pub fn name(&self) -> String {
        let digest = hmac_sha256::Hash::hash(&[self.image(), self.alignment().to_le_bytes().into()].concat());
        digest[..8].iter().fold(Table::PREFIX.to_owned(), |name, byte| format!("{name}{byte:02x}"))
    }

    fn alignment(&self) -> u32 {
        match self.layout {
            Layout::Plain => 4,
            Layout::Doubled { row_bytes } => 2 * row_bytes,
        }
    }

    pub fn global(&self, name: Name) -> Global {
        let image = self.image();
        let ty = Type::compound(Compound::Array(image.len() as u64, Type::I8));
        Global {
            name,
            ty,
            space: 0,
            is_constant: true,
            is_alias: false,
            initializer: Some(Constant { ty, kind: ConstantKind::Bytes(image.into()) }),
            align: Some(self.alignment()),
            prefix: "internal".to_owned(),
            suffix: format!(", align {}", self.alignment()),
            original: None,
        }
    }
}
