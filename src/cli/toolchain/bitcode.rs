//! Bitcode to text, through an `llvm-dis`.

use super::peano::Peano;
use anyhow::bail;
use std::io::{Seek, Write};
use std::process::Command;

pub fn is_bitcode(bytes: &[u8]) -> bool {
    matches!(bytes, [b'B', b'C', 0xc0, 0xde, ..] | [0xde, 0xc0, 0x17, 0x0b, ..])
}

/// Tries Peano's, and then the host's from the newest down, since each reads the bitcode of older releases.
pub fn disassemble(name: &str, bytes: &[u8], peano: Option<&Peano>) -> anyhow::Result<Vec<u8>> {
    let names = (14..=24).rev().map(|version| format!("llvm-dis-{version}")).chain(["llvm-dis".to_owned()]);
    let hosts = names.filter_map(|name| which::which(name).ok());
    let mut first_cause = None;
    for tool in peano.and_then(|peano| peano.tool("llvm-dis")).into_iter().chain(hosts) {
        let mut input = tempfile::tempfile()?;
        input.write_all(bytes).and_then(|()| input.rewind())?;
        let finished = super::run_on(Command::new(&tool).args(["-o", "-"]), input.into())?;
        if finished.failure.is_none() {
            return Ok(finished.stdout);
        }
        first_cause.get_or_insert_with(|| finished.cause());
    }
    match first_cause {
        Some(cause) => bail!("cannot read the bitcode in {name}: {cause}"),
        None => {
            bail!("{name} is LLVM bitcode, and there is no llvm-dis to read it; put one on PATH, or give LLVM text")
        }
    }
}
