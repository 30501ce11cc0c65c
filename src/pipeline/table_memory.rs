//! Keeps the synthesized tables of each [`Group`] within `memory.table_bytes`.
//!
//! A function is charged for the tables of every form that it has been given, since any of them may yet be chosen. A
//! new form has to fit beside those of all other functions, in each group that the function is in. So whichever forms
//! are chosen, the last of them was held against all the rest.

use super::function::{Outcome, named_globals};
use super::room::Group;
use crate::ir::{Module, Name};
use crate::synthesis::Table;
use std::collections::BTreeMap;

/// The bytes of some tables, by name. Tables of one name are one table.
type Tables = BTreeMap<Name, u64>;

pub(super) struct TableMemory<'a> {
    whole: u64,
    groups: &'a [Group],
    /// By function, the tables that it reads in the input, if that is an earlier output.
    given: Vec<Tables>,
    /// By function, the tables of its forms.
    reserved: Vec<Tables>,
}

impl<'a> TableMemory<'a> {
    pub fn new(module: &Module, groups: &'a [Group], whole: u64) -> TableMemory<'a> {
        let table = |name: Name| {
            let global = module.global(name).filter(|global| global.name.as_str().starts_with(Table::PREFIX))?;
            Some((name, module.layout.size_of(global.ty)?))
        };
        let given =
            module.functions.iter().map(|function| named_globals(function).filter_map(table).collect()).collect();
        TableMemory { whole, groups, given, reserved: vec![Tables::new(); module.functions.len()] }
    }

    /// Charges a function for a new form. If that does not fit, returns how much the other functions have taken.
    pub fn reserve(&mut self, index: usize, outcome: &Outcome) -> Result<(), u64> {
        let wanted: Tables = outcome.tables.iter().map(|(&name, table)| (name, table.bytes())).collect();
        if !wanted.is_empty() && self.taken(index, &wanted) > self.whole {
            return Err(self.taken(index, &Tables::new()));
        }
        self.reserved[index].extend(wanted);
        Ok(())
    }

    /// What the fullest of a function's groups would hold if the function had `own`.
    fn taken(&self, index: usize, own: &Tables) -> u64 {
        let bytes = |group: &Group| {
            let given = group.members.iter().flat_map(|&member| &self.given[member]);
            let others = group.members.iter().filter(|&&member| member != index);
            let tables: BTreeMap<&Name, &u64> =
                given.chain(others.flat_map(|&member| &self.reserved[member])).chain(own).collect();
            tables.into_values().sum::<u64>()
        };
        self.groups.iter().filter(|group| group.members.contains(&index)).map(bytes).max().unwrap_or(0)
    }
}
