//! The order of values within a block, which decides how many registers are live at once.
//!
//! Effects keep their order. Before each come the values that it needs, in the order in which the input or the plan
//! computes them. A vector operation that frees as many registers as it takes goes as soon as it can.

use super::Draft;
use crate::ir::{Flags, Function, InstId, Opcode, Value};
use rustc_hash::{FxHashMap, FxHashSet};
use smallvec::SmallVec;

pub(super) struct Orderer<'d> {
    draft: &'d Draft,
    /// Whether a value belongs in the current block and is not in it yet.
    is_waiting: Vec<bool>,
    /// Whether an instruction has a fixed place further on in the current block.
    is_ahead: Vec<bool>,
    users: FxHashMap<InstId, SmallVec<[InstId; 2]>>,
    /// The vectors that are made from constants alone. Each waits for its first user, so as to outlive no call.
    constants: FxHashSet<InstId>,
    order: Vec<InstId>,
}

fn operands(function: &Function, id: InstId) -> impl Iterator<Item = InstId> {
    function[id].operands.iter().filter(move |_| function[id].opcode != Opcode::Phi).filter_map(Value::as_inst)
}

impl<'d> Orderer<'d> {
    pub fn new(draft: &'d Draft) -> Orderer<'d> {
        let (function, mut constants) = (&draft.function, FxHashSet::default());
        for &id in draft.floating.iter().filter(|&&id| function[id].ty.is_vector()) {
            let is_constant = |operand: &Value| {
                operand.as_inst().map_or(operand.as_constant().is_some(), |id| constants.contains(&id))
            };
            constants.extend(function[id].operands.iter().all(is_constant).then_some(id));
        }
        Orderer {
            draft,
            constants,
            is_waiting: vec![false; draft.function.insts.len()],
            is_ahead: vec![false; draft.function.insts.len()],
            users: FxHashMap::default(),
            order: Vec::new(),
        }
    }

    /// `fixed` ends in the terminator.
    pub fn block(&mut self, fixed: &[InstId], floating: &[InstId]) -> Vec<InstId> {
        let function = &self.draft.function;
        self.users.clear();
        for &id in floating.iter().chain(fixed) {
            let vectors = operands(function, id).filter(|&operand| function[operand].ty.is_vector());
            vectors.for_each(|operand| self.users.entry(operand).or_default().push(id));
        }
        floating.iter().for_each(|id| self.is_waiting[id.index()] = true);
        fixed.iter().for_each(|id| self.is_ahead[id.index()] = true);
        let (mut loads, mut loose) = (Vec::new(), Vec::new());
        for &id in fixed {
            let inst = &function[id];
            if matches!(inst.opcode, Opcode::Load { .. } | Opcode::Simple(_)) && !inst.flags.contains(Flags::VOLATILE) {
                (self.is_waiting[id.index()], self.is_ahead[id.index()]) = (true, false);
                if self.draft.loose.contains(&id) { &mut loose } else { &mut loads }.push(id);
                continue;
            }
            if inst.is_terminator() {
                self.append_all(floating.to_vec());
            }
            self.append_all(operands(function, id).collect());
            self.append_all(std::mem::take(&mut loads));
            if !matches!(inst.opcode, Opcode::Store { .. }) {
                self.append_all(std::mem::take(&mut loose));
            }
            self.order.push(id);
            self.is_ahead[id.index()] = false;
        }
        std::mem::take(&mut self.order)
    }

    /// Appends these values, and those that they need.
    fn append_all(&mut self, mut roots: Vec<InstId>) {
        let mut needed = Vec::new();
        let mut pending = roots.clone();
        while let Some(id) = pending.pop() {
            if std::mem::take(&mut self.is_waiting[id.index()]) {
                needed.push(id);
                pending.extend(operands(&self.draft.function, id));
            }
        }
        needed.iter().for_each(|id| self.is_waiting[id.index()] = true);
        needed.retain(|id| !self.constants.contains(id));
        roots.sort_by_key(|id| self.constants.contains(id));
        let mut ranked: Vec<(u32, InstId)> =
            needed.into_iter().filter_map(|id| Some((*self.draft.ranks.get(&id)?, id))).collect();
        ranked.sort_unstable();
        ranked.into_iter().map(|(_, id)| id).chain(roots).for_each(|id| self.append(id));
    }

    fn append(&mut self, root: InstId) {
        let function = &self.draft.function;
        let mut path = vec![root];
        while let Some(&id) = path.last() {
            match operands(function, id).find(|operand| self.is_waiting[operand.index()]) {
                Some(operand) if self.is_waiting[id.index()] => path.push(operand),
                _ => {
                    path.pop();
                    if std::mem::take(&mut self.is_waiting[id.index()]) {
                        self.order.push(id);
                        path.extend(self.relieving(id));
                    }
                }
            }
        }
    }

    /// The values that an appended one has made worth computing at once.
    fn relieving(&mut self, appended: InstId) -> SmallVec<[InstId; 2]> {
        /// A value with more users than this is not about to be freed.
        const FEW_USERS: usize = 4;
        let function = &self.draft.function;
        for operand in operands(function, appended) {
            self.users.entry(operand).and_modify(|users| {
                if users.len() <= 16 * FEW_USERS {
                    users.retain(|user| *user != appended)
                }
            });
        }
        let users_of = |value: InstId| self.users.get(&value).map_or(&[][..], |users| users);
        let relieves = |&user: &InstId| {
            let freed =
                operands(function, user).filter(|&operand| users_of(operand).iter().all(|&other| other == user));
            let is_ready = self.is_waiting[user.index()]
                && operands(function, user)
                    .all(|operand| !self.is_waiting[operand.index()] && !self.is_ahead[operand.index()]);
            is_ready
                && freed
                    .map(|operand| function[operand].ty)
                    .filter(|ty| ty.is_vector())
                    .map(|ty| ty.bits())
                    .sum::<u32>()
                    >= function[user].ty.bits()
        };
        let near =
            operands(function, appended).chain([appended]).map(users_of).filter(|users| users.len() <= FEW_USERS);
        near.flatten().copied().filter(relieves).collect()
    }
}
