//! Legality and price of one operation.
//!
//! A choice of slots becomes a vector of resources. Each slot is a resource, and so is each pool of slots that the
//! model names. An instruction loads every resource that contains all the slots it could take, by one cycle divided
//! by the resource's number of slots. The busiest resource is then a bound on the cycles of any schedule. For pricing,
//! a choice that no pool covers counts as its first slot.

use super::Model;
use super::form::{Accumulators, Signature};
use super::masks;
use super::model::Row;
use crate::ir::{Constant, Type};
use crate::ops::Op;
use rustc_hash::FxHashMap;
use smallvec::SmallVec;
use std::collections::BTreeSet;

/// The units of a resource that fill one cycle. It divides evenly among up to six slots.
pub const UNITS_PER_CYCLE: u32 = 60;

/// The most slots and pools of a model, with the issue width where that is a limit.
pub const MAX_MODEL_RESOURCES: usize = 14;

/// The most times that one operation issues its instructions, so that units stay far from overflow.
pub(super) const MAX_REPEAT: u32 = 1_000_000;

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Verdict {
    /// The back end rejects it.
    Illegal,
    /// The model does not mention the name.
    Unknown,
    Legal(Price),
}

#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Price {
    /// Pairs of an index into [`Model::resources`] and the units taken, at [`UNITS_PER_CYCLE`] to the cycle.
    pub uses: SmallVec<[(u8, u32); 2]>,
    pub latency: u32,
    /// The latency from the result to the accumulator input of a like operation; otherwise `latency`.
    pub recurrence: u32,
    /// The cycles of a library routine, during which nothing else runs.
    pub serial: u32,
    pub bytes: u32,
    /// A bit for each operand that is a constant in the instruction, and so needs no register.
    pub immediates: u32,
    pub accumulators: Accumulators,
    /// The back end accepts it, but does not compute what LangRef says.
    pub is_inexact: bool,
    pub is_call: bool,
    /// It compiles, but is slow, unconfirmed or missing from some releases.
    pub is_discouraged: bool,
    pub prevents_hardware_loop: bool,
    /// Its row in the table. The first row is blank, so that the default price is that of no code.
    pub(super) entry: u32,
    /// How often it issues its row's instructions: once for each word or lane, if the row says so.
    pub repeat: u32,
}

/// A set of slots, by their positions in [`Model::slots`].
pub(super) type Slots = u16;

/// The slots that one machine instruction takes.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(super) enum Issue {
    OneOf(Slots),
    AllOf(Slots),
}

#[derive(Clone, Debug)]
pub(super) struct Resource {
    pub name: String,
    /// Empty for the issue width, which every instruction loads.
    pub slots: Slots,
    pub capacity: u32,
}

/// A row of `[ops]`, ready for use.
#[derive(Clone, Debug, Default)]
pub(super) struct Entry {
    pub name: String,
    pub row: Row,
    pub issues: Vec<Issue>,
    /// The uses of one issue of `issues`.
    pub uses: SmallVec<[(u8, u32); 2]>,
    pub absorbs: Vec<(Vec<String>, Signature)>,
}

#[derive(Clone, Debug)]
pub(super) struct Form {
    pub entry: u32,
    pub signature: Signature,
    pub text: String,
}

/// Finds the forms of a name, in the order in which they are tried.
#[derive(Clone, Debug, Default)]
pub(super) struct Index {
    exact: FxHashMap<String, Vec<u32>>,
    prefixes: Vec<(String, u32)>,
}

#[derive(Clone, Debug, Default)]
pub(super) struct Table {
    pub resources: Vec<Resource>,
    pub entries: Vec<Entry>,
    pub forms: Vec<Form>,
    pub single: Index,
    pub fused: Index,
    pub marks_accumulators: bool,
}

impl Index {
    /// Forms must be added in ascending order.
    pub fn add(&mut self, name: String, form: u32) {
        if let Some(prefix) = name.strip_suffix('*') {
            self.exact.iter_mut().filter(|(name, _)| name.starts_with(prefix)).for_each(|(_, forms)| forms.push(form));
            self.prefixes.push((prefix.to_owned(), form));
        } else {
            let earlier = self.by_prefix(&name).collect();
            self.exact.entry(name).or_insert(earlier).push(form);
        }
    }

    /// The names that a form stands for, in alphabetical order. For one that ends in `*`, those of known operations.
    pub fn names_of(&self, form: u32) -> Vec<&str> {
        let names = self.exact.keys().map(String::as_str).chain(Op::all().map(|op| op.name()));
        let names: BTreeSet<&str> = names.filter(|name| self.get(name).any(|each| each == form)).collect();
        names.into_iter().collect()
    }

    fn by_prefix(&self, name: &str) -> impl Iterator<Item = u32> {
        self.prefixes.iter().filter(move |(prefix, _)| name.starts_with(prefix)).map(|&(_, form)| form)
    }

    fn get(&self, name: &str) -> impl Iterator<Item = u32> {
        let exact = self.exact.get(name);
        let prefixed = exact.is_none().then(|| self.by_prefix(name));
        exact.into_iter().flatten().copied().chain(prefixed.into_iter().flatten())
    }
}

impl Table {
    /// Whether some resource holds all of a choice of slots.
    pub fn covers(&self, slots: Slots) -> bool {
        self.resources.iter().any(|resource| slots & !resource.slots == 0)
    }

    /// What one instruction that keeps its slots for `hold` cycles is sure to take of each resource.
    pub fn loads(&self, issue: Issue, hold: u32) -> impl Iterator<Item = (u8, u32)> {
        (0..).zip(&self.resources).filter_map(move |(index, resource)| {
            let cycles = match issue {
                _ if resource.slots == 0 => 1,
                Issue::OneOf(slots) => hold * u32::from(slots & !resource.slots == 0),
                Issue::AllOf(slots) => hold * (slots & resource.slots).count_ones(),
            };
            (cycles > 0).then(|| (index, (cycles * UNITS_PER_CYCLE).div_ceil(resource.capacity)))
        })
    }
}

impl Price {
    /// The price of doing this `count` times over.
    pub(super) fn times(mut self, count: u32) -> Price {
        self.uses.iter_mut().for_each(|(_, units)| *units = units.saturating_mul(count));
        Price {
            serial: self.serial.saturating_mul(count),
            bytes: self.bytes.saturating_mul(count),
            repeat: self.repeat.saturating_mul(count),
            ..self
        }
    }
}

impl Verdict {
    pub fn legal(self) -> Option<Price> {
        match self {
            Verdict::Legal(price) => Some(price),
            Verdict::Illegal | Verdict::Unknown => None,
        }
    }
}

impl Model {
    /// The names of the resources that [`Price::uses`] indexes.
    pub fn resources(&self) -> impl ExactSizeIterator<Item = &str> {
        self.table.resources.iter().map(|resource| resource.name.as_str())
    }

    /// Whether some form has this name.
    pub fn lists(&self, name: &str) -> bool {
        self.table.single.get(name).next().is_some()
    }

    /// Judges the operation `name` with result type `ty`. `constants` has each operand's value where that is known.
    ///
    /// For `constant`, the value is `constants[0]`. For `store`, the stored type is `ty`, or the first operand's if
    /// `ty` is void. Accesses are taken to be aligned: see [`Model::price_access`].
    ///
    /// ```
    /// use aie_eqsat::cost::{Model, Verdict};
    /// use aie_eqsat::ir::Type;
    ///
    /// let model = Model::load("aie2", &[]).unwrap();
    /// let [native, wide] = [16, 32].map(|lanes| Type::I32.with_lanes(lanes));
    /// assert!(matches!(model.price("add", native, &[native, native], &[]), Verdict::Legal(_)));
    /// assert_eq!(model.price("add", wide, &[wide, wide], &[]), Verdict::Illegal);
    /// ```
    pub fn price(&self, name: &str, ty: Type, operands: &[Type], constants: &[Option<&Constant>]) -> Verdict {
        let Some(form) = self.find(name, ty, operands, constants) else {
            let is_known = self.lists(name) || self.closed.iter().any(|prefix| name.starts_with(prefix));
            return if is_known { Verdict::Illegal } else { Verdict::Unknown };
        };
        let row = &self.table.entries[form.entry as usize].row;
        if row.illegal.is_some() {
            return Verdict::Illegal;
        }
        if row.per_move
            && let (Some(&source), Some(Some(mask))) = (operands.first(), constants.get(2))
            && let Some((_, sequence)) = masks::select(source, mask)
        {
            let price = self.price_of(form, ty);
            let free = Price { immediates: price.immediates, ..Price::default() };
            return Verdict::Legal(if sequence.moves == 0 { free } else { price.times(sequence.moves) });
        }
        // An operation is as wide as its result. One that gives no vector is as wide as its widest operand.
        let widest = || operands.iter().copied().chain([ty]).max_by_key(|ty| (ty.is_vector(), ty.bits()));
        Verdict::Legal(self.price_of(form, if ty.is_vector() { ty } else { widest().unwrap_or(ty) }))
    }

    /// What an illegal operation would cost if it compiled and linked, where its row says so.
    pub(super) fn price_if_legal(&self, name: &str, ty: Type, operands: &[Type]) -> Option<Price> {
        let form = self.find(name, ty, operands, &[])?;
        let row = &self.table.entries[form.entry as usize].row;
        (row.illegal.is_none() || row.slots.is_some()).then(|| self.price_of(form, ty))
    }

    /// The price of a vector operation on data that is the same in all lanes of a sub-group, if it has its own.
    pub fn price_uniform(&self, name: &str, ty: Type, operands: &[Type]) -> Option<Price> {
        (self.sub_group > 0 && ty.is_vector())
            .then(|| self.price(&format!("uniform.{name}"), ty, operands, &[]).legal())?
    }

    /// Whether like scalar operations may be packed into this vector one.
    pub fn may_pack(&self, name: &str, ty: Type, operands: &[Type], is_uniform: bool) -> bool {
        let lists = |prefix: &str| self.price(&format!("{prefix}.{name}"), ty, operands, &[]).legal().is_some();
        lists("pack") || (is_uniform && lists("pack.uniform"))
    }

    /// Judges a `load` or `store` of `ty` at an address that is only known to be aligned to `align` bytes.
    pub fn price_access(&self, name: &str, ty: Type, align: u32) -> Verdict {
        let aligned = self.price(name, ty, &[], &[]);
        if aligned == Verdict::Illegal || align >= self.required_alignment(ty) {
            return aligned;
        }
        let align = Constant::splat(Type::I32, align.into());
        self.price(&format!("misaligned.{name}"), ty, &[Type::I32], &[Some(&align)])
    }

    /// The price of `outer` together with its first operand `inner`, where one instruction does both and nothing
    /// else uses `inner`. The type of a `store` is the stored type, or void.
    pub fn fusion(&self, outer: &str, outer_type: Type, inner: &str, inner_type: Type) -> Option<Price> {
        let outer_type = if outer_type == Type::VOID { inner_type } else { outer_type };
        let form = self.find_fusion(outer, outer_type, inner, inner_type)?;
        let is_legal = self.table.entries[form.entry as usize].row.illegal.is_none();
        is_legal
            .then(|| self.price_of(form, if outer_type.bits() < inner_type.bits() { outer_type } else { inner_type }))
    }

    /// Why the back end rejects `outer` of `inner`, though it takes each by itself.
    pub(crate) fn objection_to_pair(
        &self,
        outer: &str,
        outer_type: Type,
        inner: &str,
        inner_type: Type,
    ) -> Option<&str> {
        let form = self.find_fusion(outer, outer_type, inner, inner_type)?;
        self.table.entries[form.entry as usize].row.illegal.as_deref()
    }

    fn find_fusion(&self, outer: &str, outer_type: Type, inner: &str, inner_type: Type) -> Option<&Form> {
        self.table.fused.get(outer).map(|form| &self.table.forms[form as usize]).find(|form| {
            let mut absorbed = self.table.entries[form.entry as usize].absorbs.iter();
            form.signature.admits_result(outer_type)
                && absorbed
                    .any(|(names, form)| names.iter().any(|name| name == inner) && form.admits_result(inner_type))
        })
    }

    /// Why [`Model::price`] calls this illegal.
    pub fn objection(&self, name: &str, ty: Type, operands: &[Type], constants: &[Option<&Constant>]) -> String {
        let entry = |form: &Form| &self.table.entries[form.entry as usize].row;
        if let Some(reason) = self.find(name, ty, operands, constants).and_then(|form| entry(form).illegal.clone()) {
            return reason;
        }
        let legal = self.forms_of(name).filter(|form| entry(form).illegal.is_none());
        match legal.collect::<Vec<_>>()[..] {
            [] => "the back end has no such operation".to_owned(),
            [only] => format!("its only form is `{}`", only.text),
            _ => "the back end has no form with these types and constants".to_owned(),
        }
    }

    pub(super) fn row(&self, price: &Price) -> &Row {
        &self.table.entries[price.entry as usize].row
    }

    pub(super) fn issues(&self, price: &Price) -> &[Issue] {
        &self.table.entries[price.entry as usize].issues
    }

    fn forms_of(&self, name: &str) -> impl Iterator<Item = &Form> {
        self.table.single.get(name).map(|form| &self.table.forms[form as usize])
    }

    pub(super) fn find(
        &self,
        name: &str,
        ty: Type,
        operands: &[Type],
        constants: &[Option<&Constant>],
    ) -> Option<&Form> {
        let (ty, operands) = match (name, operands) {
            ("store", [stored, ..]) if ty == Type::VOID => (*stored, operands),
            ("constant", _) => (ty, std::slice::from_ref(&ty)),
            _ => (ty, operands),
        };
        self.forms_of(name).find(|form| form.signature.matches(ty, operands, constants))
    }

    fn price_of(&self, form: &Form, subject: Type) -> Price {
        let Entry { row, issues, uses, .. } = &self.table.entries[form.entry as usize];
        let pieces = match row.per_bits {
            _ if row.per_lane => subject.lane_count(),
            Some(bits) => subject.bits().div_ceil(bits.get().into()).max(1),
            None => 1,
        };
        let repeat = pieces.saturating_mul(row.repeat.unwrap_or(1)).min(MAX_REPEAT);
        let latency = row.latency.map_or(u32::from(!issues.is_empty()), u32::from);
        let size = (issues.len() as u32).saturating_mul(row.bytes.unwrap_or(4).into());
        // A call's delay slots are code too.
        let padding = row.call_cycles.map_or(0, |_| u32::from(self.branches.delay_slots));
        let once = Price {
            uses: uses.clone(),
            latency,
            recurrence: row.recurrence.map_or(latency, u32::from),
            serial: row.call_cycles.unwrap_or(0),
            bytes: size.saturating_add(padding * u32::from(self.branches.nop_bytes)),
            immediates: form.signature.immediates(),
            accumulators: form.signature.accumulators,
            is_inexact: row.inexact,
            is_call: row.call_cycles.is_some(),
            is_discouraged: row.discouraged,
            prevents_hardware_loop: row.no_hardware_loop || row.call_cycles.is_some(),
            entry: form.entry,
            repeat: 1,
        };
        once.times(repeat)
    }
}
