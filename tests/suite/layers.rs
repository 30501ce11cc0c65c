//! Each folder of `src` imports only from those above it in the table of `docs/architecture.md`.

use std::fs;
use std::path::Path;

const ROOT: &str = env!("CARGO_MANIFEST_DIR");

/// The names in the table's first column, from the top.
fn layers() -> Vec<String> {
    let page = fs::read_to_string(Path::new(ROOT).join("docs/architecture.md")).unwrap();
    let rows =
        page.lines().skip_while(|line| !line.starts_with("| `src/`")).skip(2).take_while(|line| !line.is_empty());
    let cells = rows.map(|row| row.split('|').nth(1).unwrap().to_owned());
    cells
        .flat_map(|cell| cell.split(',').map(|name| name.trim().trim_matches('`').to_owned()).collect::<Vec<_>>())
        .collect()
}

/// The top-level modules that a file's own code names. Its unit tests may use any.
fn imports(text: &str) -> Vec<String> {
    let code = text.split("#[cfg(test)]\nmod tests {").next().unwrap();
    let code: String = code.lines().filter(|line| !line.trim_start().starts_with("//")).collect();
    let first_word = |path: &str| path.trim().chars().take_while(|letter| letter.is_alphabetic()).collect::<String>();
    let mut names = Vec::new();
    for path in code.split("crate::").skip(1) {
        match path.strip_prefix('{') {
            Some(list) => names.extend(list.split('}').next().unwrap().split(',').map(first_word)),
            None => names.push(first_word(path)),
        }
    }
    names
}

#[test]
fn imports_follow_the_table() {
    let layers = layers();
    let rank =
        |name: &str| layers.iter().position(|layer| layer == name).unwrap_or_else(|| panic!("no row for {name}"));
    let source = Path::new(ROOT).join("src");
    let mut checked = 0;
    for path in glob::glob(&format!("{}/**/*.rs", glob::Pattern::escape(source.to_str().unwrap()))).unwrap().flatten() {
        let top = path.strip_prefix(&source).unwrap().iter().next().unwrap().to_str().unwrap().trim_end_matches(".rs");
        if ["lib", "main"].contains(&top) || path.ends_with("tests.rs") {
            continue;
        }
        for name in imports(&fs::read_to_string(&path).unwrap()) {
            assert!(rank(&name) <= rank(top), "{} imports {name}", path.display());
            // The checker must share no analysis with what it checks.
            let is_optimizer = ["graph", "loops", "legalize", "extract", "emit"].contains(&name.as_str());
            assert!(!(top == "verify" && is_optimizer), "{} imports {name}", path.display());
            checked += 1;
        }
    }
    assert!(checked > 500, "{checked}");
}
