//! What debug locations say of where code came from.

use super::{Function, Module};
use std::collections::BTreeSet;

/// One field of a node such as `!DILocation(line: 3, scope: !7)`.
pub fn debug_field<'a>(node: &'a str, name: &str) -> Option<&'a str> {
    node.split(['(', ',', ')']).find_map(|part| part.trim().strip_prefix(name)?.strip_prefix(": "))
}

impl Module {
    /// The source names of the functions that a front end has inlined into this one.
    pub fn inlined_into(&self, function: &Function) -> BTreeSet<String> {
        let is_inlined = |location: &&str| debug_field(location, "inlinedAt").is_some();
        let locations = function.placed_insts().filter_map(|(_, inst)| self.metadata(&inst.attachment("dbg")?));
        let mut pending: Vec<&str> = locations.filter(is_inlined).collect();
        let (mut seen, mut names) = (BTreeSet::new(), BTreeSet::new());
        while let Some(node) = pending.pop() {
            if !seen.insert(node) {
                continue;
            }
            if node.contains("!DISubprogram(") {
                // A template's name goes on with its arguments.
                let name = debug_field(node, "name").and_then(|name| name.trim_matches('"').split('<').next());
                names.extend(name.map(str::to_owned));
                continue;
            }
            let linked = |field: &str| self.metadata(debug_field(node, field)?);
            pending.extend(linked("scope"));
            pending.extend(linked("inlinedAt").filter(is_inlined));
        }
        names
    }
}
