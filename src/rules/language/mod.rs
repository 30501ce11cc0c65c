//! The rule language: text to typed rules. `docs/rules.md` describes it for users.

mod expand;
mod literal;
mod parser;
mod rule;
mod syntax;
#[cfg(test)]
mod tests;
mod typing;

pub use rule::*;

use crate::diagnostic::{Diagnostic, Source};
use crate::ir::Name;
use expand::Expander;
use rustc_hash::{FxHashMap, FxHashSet};
use std::sync::LazyLock;
use syntax::{Definition, File};

/// The path and text of every file in `rules/`, in order of path.
const BUILT_IN_TEXTS: &[(&str, &str)] = include!(concat!(env!("OUT_DIR"), "/rule_files.rs"));
/// The built-in file whose definitions every file may use.
const PRELUDE: &str = "prelude";

static BUILT_IN_FILES: LazyLock<Vec<File>> = LazyLock::new(|| {
    BUILT_IN_TEXTS.iter().map(|(path, text)| shipped(parser::parse_file(&Source::new(path, text)))).collect()
});

/// Reads a rule file.
///
/// ```
/// use aie_eqsat::{diagnostic::Source, rules::language};
///
/// let source = Source::new("mine.rules", "rule double for T in i16, i32:  x: T * 2 = x + x");
/// let rules = language::parse(&source)?;
/// assert_eq!((rules[0].family.as_str(), rules[0].instances.len()), ("mine", 2));
/// # Ok::<(), aie_eqsat::diagnostic::Diagnostic>(())
/// ```
pub fn parse(source: &Source) -> Result<Vec<Rule>, Diagnostic> {
    expand_file(&parser::parse_file(source)?, &mut Expander::default())
}

/// The rules of every file in `rules/`.
pub fn built_in() -> &'static [Rule] {
    static RULES: LazyLock<Vec<Rule>> = LazyLock::new(|| {
        let mut expander = Expander::default();
        BUILT_IN_FILES.iter().flat_map(|file| shipped(expand_file(file, &mut expander))).collect()
    });
    &RULES
}

fn shipped<T>(loaded: Result<T, Diagnostic>) -> T {
    loaded.unwrap_or_else(|error| panic!("a built-in rule file does not load: {error}"))
}

fn built_in_file(name: &str) -> Option<&'static File> {
    let path = format!("rules/{name}.rules");
    BUILT_IN_FILES.iter().find(|file| *file.source.name == path)
}

fn expand_file<'a>(file: &'a File, expander: &mut Expander<'a>) -> Result<Vec<Rule>, Diagnostic> {
    let known: FxHashSet<Name> =
        BUILT_IN_FILES.iter().chain([file]).flat_map(|file| &file.rules).map(|rule| rule.name.name).collect();
    if let Some(other) = file.rules.iter().flat_map(|rule| &rule.unless).find(|other| !known.contains(&other.name)) {
        return Err(file.source.error(other.span, format!("no rule here or built in is named `{}`", other.name)));
    }
    expander.enter(definitions(file)?);
    let mut names = FxHashSet::default();
    let rules = file.rules.iter().map(|rule| match names.insert(rule.name.name) {
        true => expander.rule(rule, &file.source),
        false => Err(file.source.error(rule.name.span, format!("there is already a rule `{}`", rule.name.name))),
    });
    rules.collect()
}

/// The definitions of a file, of the prelude, and of the built-in files that it uses, directly or not.
fn definitions(file: &File) -> Result<FxHashMap<Name, &Definition>, Diagnostic> {
    let mut files = vec![file];
    let mut next = 0;
    while let Some(&user) = files.get(next) {
        for import in &user.imports {
            let missing =
                || user.source.error(import.span, format!("there is no built-in file rules/{}.rules", import.name));
            let used = built_in_file(&import.name).ok_or_else(missing)?;
            if !files.iter().any(|&known| std::ptr::eq(known, used)) {
                files.push(used);
            }
        }
        next += 1;
    }
    files.extend(built_in_file(PRELUDE));
    let mut names = FxHashSet::default();
    if let Some(again) = file.definitions.iter().find(|definition| !names.insert(definition.name.name)) {
        return Err(file.source.error(again.name.span, format!("`{}` is already defined", again.name.name)));
    }
    // The file's own come last and win, so that a new built-in definition cannot break a user's file.
    Ok(files
        .iter()
        .rev()
        .flat_map(|file| &file.definitions)
        .map(|definition| (definition.name.name, definition))
        .collect())
}
