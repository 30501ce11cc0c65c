//! Any text is read as rules or refused.

#![no_main]

use aie_eqsat::diagnostic::Source;
use aie_eqsat::rules::language;

libfuzzer_sys::fuzz_target!(|text: &str| {
    if let Err(error) = language::parse(&Source::new("fuzz.rules", text)) {
        assert!(error.to_string().contains(&error.message));
    }
});
