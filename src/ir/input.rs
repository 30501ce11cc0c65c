//! From the bytes of a file to source text, with advice for what users bring in place of LLVM text.

use super::limits::MAX_FILE_BYTES;
use crate::diagnostic::{Diagnostic, Source, Span};

pub(super) const MLIR_ADVICE: &str = "this is MLIR, not LLVM IR; lower it to the LLVM dialect and convert it with \
    `mlir-translate --mlir-to-llvmir`, or take a `.ll` file from the project directory that aiecc leaves";

/// Checks that a file is text of a size that [`super::parse`] takes.
pub fn read_source(name: &str, bytes: &[u8]) -> Result<Source, Diagnostic> {
    let refuse = |message: &str| Err(Source::new(name, "").error(Span::default(), message));
    match bytes {
        [b'B', b'C', 0xc0, 0xde, ..] | [0xde, 0xc0, 0x17, 0x0b, ..] => {
            refuse("this is LLVM bitcode; convert it to text with `llvm-dis FILE.bc -o FILE.ll`")
        }
        [b'M', b'L', 0xef, b'R', ..] => refuse(MLIR_ADVICE),
        [0x7f, b'E', b'L', b'F', ..] => refuse("this is an object file; compile with `-S -emit-llvm` to get LLVM text"),
        [0xff, 0xfe, ..] | [0xfe, 0xff, ..] => refuse("this file is UTF-16; save it as UTF-8"),
        _ if bytes.len() > MAX_FILE_BYTES => refuse(&too_large()),
        _ => std::str::from_utf8(bytes).map(|text| Source::new(name, text)).map_err(|error| {
            let valid = Source::new(name, &String::from_utf8_lossy(&bytes[..error.valid_up_to()])).text.len();
            let message = format!("byte {:#04x} is not UTF-8; save the file as UTF-8", bytes[error.valid_up_to()]);
            let end = bytes.len().min(error.valid_up_to() + 200);
            Source::new(name, &String::from_utf8_lossy(&bytes[..end])).error(Span::new(valid, valid), message)
        }),
    }
}

pub(super) fn too_large() -> String {
    format!("the file is larger than the limit of {} MiB", MAX_FILE_BYTES >> 20)
}

/// Asked only of text that is not LLVM IR.
pub(super) fn looks_like_mlir(text: &str) -> bool {
    const OPENINGS: [&str; 9] = [
        "module {",
        "module @",
        "module attributes",
        "\"builtin.module\"",
        "func.func",
        "llvm.func",
        "aie.",
        "#map",
        "#loc",
    ];
    text.lines().any(|line| OPENINGS.iter().any(|opening| line.trim_start().starts_with(opening)))
}
