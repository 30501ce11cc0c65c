//! Checks the promises of `!alias.scope` and `!noalias` metadata, on which back ends reorder accesses.

use crate::ir::{Inst, Module, split_outside_brackets, tuple};
use rustc_hash::FxHashMap;
use std::ops::Range;

/// Accesses with the same two attachments are of one class. Those beyond this many classes go unchecked.
const MAX_CLASSES: usize = 64;

#[derive(Default)]
pub struct Scopes {
    classes: Vec<Class>,
}

struct Class {
    /// Each scope with its domain.
    scopes: Vec<(String, String)>,
    apart_from: Vec<(String, String)>,
    /// A bit for each class that this one is promised not to alias.
    rivals: u64,
}

/// For each address, a bit for each class that has read it, and for each that has written it.
#[derive(Default)]
pub struct Claims(FxHashMap<u64, [u64; 2]>);

/// The number of a class.
#[derive(Clone, Copy)]
pub struct Scoped(u8);

/// The members of a tuple that is numbered or spelled in place.
fn entries<'a>(module: &'a Module, node: &'a str) -> impl Iterator<Item = &'a str> {
    split_outside_brackets(tuple(module.metadata(node).unwrap_or(node)).unwrap_or_default(), |c| c == ',')
}

impl Class {
    /// Whether all of this class's scopes in some domain are among those that `other` stays apart from.
    fn is_avoided_by(&self, other: &Class) -> bool {
        let in_domain = |domain| self.scopes.iter().filter(move |scope| &scope.1 == domain);
        self.scopes.iter().any(|(_, domain)| in_domain(domain).all(|scope| other.apart_from.contains(scope)))
    }
}

impl Scopes {
    pub fn classify(&mut self, module: &Module, inst: &Inst) -> Option<Scoped> {
        let [scopes, apart_from] = ["alias.scope", "noalias"].map(|kind| -> Vec<_> {
            let scopes = inst.attachment(kind).into_iter().flat_map(|list| entries(module, list.as_str()));
            scopes.filter_map(|scope| Some((scope.to_owned(), entries(module, scope).nth(1)?.to_owned()))).collect()
        });
        if let Some(known) =
            self.classes.iter().position(|class| class.scopes == scopes && class.apart_from == apart_from)
        {
            return Some(Scoped(known as u8));
        }
        let index = self.classes.len();
        if index == MAX_CLASSES || scopes.len() + apart_from.len() == 0 {
            return None;
        }
        let mut new = Class { scopes, apart_from, rivals: 0 };
        for (other_index, other) in self.classes.iter_mut().enumerate() {
            if new.is_avoided_by(other) || other.is_avoided_by(&new) {
                new.rivals |= 1 << other_index;
                other.rivals |= 1 << index;
            }
        }
        self.classes.push(new);
        Some(Scoped(index as u8))
    }
}

impl Claims {
    /// Records an access. Returns false if it, or a rival access of the same bytes, is a write.
    pub fn admit(&mut self, scopes: &Scopes, Scoped(class): Scoped, bytes: Range<u64>, is_write: bool) -> bool {
        let rivals = scopes.classes[usize::from(class)].rivals;
        bytes.into_iter().all(|address| {
            let claims = self.0.entry(address).or_default();
            claims[usize::from(is_write)] |= 1 << class;
            (claims[1] | if is_write { claims[0] } else { 0 }) & rivals == 0
        })
    }

    /// Scopes hold anew in each call, and from each `llvm.experimental.noalias.scope.decl`.
    pub fn renew(&mut self) {
        self.0 = FxHashMap::default();
    }
}
