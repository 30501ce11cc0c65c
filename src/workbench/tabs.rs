//! What the server keeps for each open page: its workers, and the e-graphs that it may go on to explore.

use super::worker::Lane;
use std::collections::{BTreeMap, VecDeque};
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

/// A page says when it closes. This bounds those that could not.
const MAX_TABS: usize = 16;
/// The result on the screen, and a preview and a result that may be on their way to it.
const MAX_RUNS: usize = 3;
/// A page uses about ten.
const MAX_LANES: usize = 16;

#[derive(Default)]
pub(super) struct Tabs {
    /// The one that was last heard from is last.
    open: Mutex<VecDeque<(String, Arc<Tab>)>>,
}

#[derive(Default)]
pub(super) struct Tab {
    lanes: Mutex<BTreeMap<String, Arc<Lane>>>,
    /// By the number that the page gave to a run, the pages of its classes as JSON.
    graphs: Mutex<BTreeMap<u64, Vec<Vec<u8>>>>,
}

impl Tabs {
    pub fn get(&self, name: &str) -> Arc<Tab> {
        let mut open = locked(&self.open);
        let known = open.iter().position(|(other, _)| other == name).and_then(|index| open.remove(index));
        let (name, tab) = known.unwrap_or_else(|| (name.to_owned(), Arc::default()));
        open.push_back((name, tab.clone()));
        if open.len() > MAX_TABS {
            open.pop_front();
        }
        tab
    }

    /// Ends its workers too.
    pub fn close(&self, name: &str) {
        let tab = self.get(name);
        locked(&self.open).retain(|(other, _)| other != name);
        locked(&tab.lanes).values().for_each(|lane| lane.stop());
    }
}

impl Tab {
    /// `None` if the tab has too many.
    pub fn lane(&self, name: &str) -> Option<Arc<Lane>> {
        let mut lanes = locked(&self.lanes);
        let has_room = lanes.len() < MAX_LANES || lanes.contains_key(name);
        has_room.then(|| lanes.entry(name.to_owned()).or_default().clone())
    }

    /// Keeps the pages that follow the first line of a worker's answer, and returns that line.
    pub fn keep_pages(&self, run: u64, answer: &[u8]) -> Vec<u8> {
        let mut lines = answer.split(|&byte| byte == b'\n').map(<[u8]>::to_vec);
        let (first, pages) = (lines.next().unwrap_or_default(), lines.collect::<Vec<_>>());
        if !pages.is_empty() {
            let mut graphs = locked(&self.graphs);
            graphs.insert(run, pages);
            if graphs.len() > MAX_RUNS {
                graphs.pop_first();
            }
        }
        first
    }

    pub fn page(&self, run: u64, page: usize) -> Option<Vec<u8>> {
        locked(&self.graphs).get(&run)?.get(page).cloned()
    }
}

/// Nothing that is done under these locks can leave their contents half changed.
pub(super) fn locked<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}
