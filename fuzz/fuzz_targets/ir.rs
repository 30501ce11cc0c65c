//! Any bytes are parsed or refused. What parses is printed as text that parses again and then prints the same.

#![no_main]

use aie_eqsat::ir::{self, Module};

fn parse(bytes: &[u8]) -> Result<Module, String> {
    ir::read_source("fuzz.ll", bytes).and_then(|source| ir::parse(&source)).map_err(|error| error.to_string())
}

fn reprint(mut module: Module) -> String {
    module.functions.iter_mut().for_each(|function| function.original = None);
    module.to_string()
}

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    let Ok(mut module) = parse(bytes) else { return };
    let once = reprint(module.clone());
    let twice = reprint(parse(once.as_bytes()).unwrap_or_else(|error| panic!("{error}\nin\n{once}")));
    assert_eq!(once, twice);
    // This may refuse a module that calls an undeclared intrinsic with two signatures, but must not panic.
    let _ = ir::make_portable(&mut module);
});
