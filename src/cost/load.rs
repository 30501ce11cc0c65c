//! Choosing a model, reading its file and applying `--set`.
//!
//! Each override is parsed as if it followed the file's text, so one offset places a fault in either.

use super::Model;
use super::device::CONTROL_REGISTERS;
use super::form::{self, Accumulators, Classes, TypeSet};
use super::model::Row;
use super::price::{Entry, Form, Issue, MAX_MODEL_RESOURCES, MAX_REPEAT, Resource, Slots};
use crate::diagnostic::{Diagnostic, Source, Span};
use crate::ir::{self, Module};
use crate::ops::Op;
use serde::Deserialize;
use std::collections::BTreeMap;
use std::io::Read;
use std::ops::Range;
use std::sync::OnceLock;
use toml::Spanned;
use toml::de::{DeTable, DeValue};

/// The path and text of each file in `cost-models/`.
const BUILT_IN: &[(&str, &str)] = include!(concat!(env!("OUT_DIR"), "/model_files.rs"));

const VERSION: u32 = 1;
const MAX_FILE_BYTES: u64 = 1 << 20;
/// The most machine instructions that one row may list.
const MAX_ISSUES: usize = 256;

#[derive(Debug, thiserror::Error)]
pub enum ModelError {
    #[error("cannot read the cost model `{path}`: {cause}; the built-in models are {}", names(|_| true))]
    Unreadable { path: String, cause: std::io::Error },
    #[error(transparent)]
    Malformed(#[from] Diagnostic),
    #[error("--set {setting}: {cause}")]
    BadOverride { setting: String, cause: String },
    #[error("the module has no target triple; choose a model with --cost: {}", names(is_specific))]
    NoTriple,
    #[error("no cost model fits the triple `{0}`; the built-in models are {names}", names = names(is_specific))]
    UnsupportedTriple(String),
    #[error("several cost models fit the triple `{0}`; choose one with --cost: {names}", names = names(|model| is_candidate(model, .0)))]
    AmbiguousTriple(String),
    #[error("the cost model `{model}` does not fit the triple `{triple}`; {}", advice(.triple))]
    WrongTriple { model: String, triple: String },
}

/// Bounds the lane counts that a model may ask for.
const MAX_LANES: u32 = 256;

/// A fault at a range of the file's text, or beyond it in an override.
type Fault = (Range<usize>, String);

pub(crate) fn built_in_models() -> impl Iterator<Item = &'static Model> {
    Model::built_in().filter_map(unchanged_built_in)
}

/// Each is read once, since a run of many small jobs would otherwise spend much of its time on that.
fn unchanged_built_in(name: &str) -> Option<&'static Model> {
    static MODELS: [OnceLock<Option<Model>>; BUILT_IN.len()] = [const { OnceLock::new() }; BUILT_IN.len()];
    let index = Model::built_in().position(|built_in| built_in == name)?;
    MODELS[index].get_or_init(|| Model::parse(&Source::new(name, BUILT_IN[index].1), &[]).ok()).as_ref()
}

fn names(is_wanted: impl Fn(&Model) -> bool) -> String {
    built_in_models().filter(|model| is_wanted(model)).map(|model| model.name.as_str()).collect::<Vec<_>>().join(", ")
}

fn is_specific(model: &Model) -> bool {
    model.triples.iter().all(|pattern| pattern != "*")
}

pub(super) fn is_candidate(model: &Model, triple: &str) -> bool {
    is_specific(model) && model.fits(triple)
}

fn advice(triple: &str) -> String {
    let fitting = built_in_models().filter(|model| is_candidate(model, triple));
    match fitting.map(|model| format!("`--cost {}`", model.name)).collect::<Vec<_>>() {
        options if options.is_empty() => "no built-in model supports that target".to_owned(),
        options => format!("use {} instead", options.join(" or ")),
    }
}

impl Model {
    /// The names of the built-in models.
    pub fn built_in() -> impl Iterator<Item = &'static str> {
        BUILT_IN.iter().map(|(path, _)| path.trim_start_matches("cost-models/").trim_end_matches(".toml"))
    }

    /// The text of a built-in model.
    pub fn built_in_text(name: &str) -> Option<&'static str> {
        Model::built_in().position(|built_in| built_in == name).map(|index| BUILT_IN[index].1)
    }

    /// A built-in model or a file, with `KEY=VALUE` overrides.
    pub fn load(name_or_path: &str, overrides: &[String]) -> Result<Model, ModelError> {
        if let Some(model) = overrides.is_empty().then(|| unchanged_built_in(name_or_path)).flatten() {
            return Ok(model.clone());
        }
        let text = match Model::built_in_text(name_or_path) {
            Some(text) => text.to_owned(),
            None => read(name_or_path).map_err(|cause| ModelError::Unreadable { path: name_or_path.into(), cause })?,
        };
        Model::parse(&Source::new(name_or_path, &text), overrides)
    }

    /// The model for a module with this triple: the requested one if it fits, or else the only built-in one that does.
    pub fn select(requested: Option<&str>, triple: Option<&str>, overrides: &[String]) -> Result<Model, ModelError> {
        let model = match (requested, triple.filter(|triple| !triple.is_empty())) {
            (Some(name), None) => return Model::load(name, overrides),
            (Some(name), Some(_)) => Model::load(name, overrides)?,
            (None, None) => return Err(ModelError::NoTriple),
            (None, Some(triple)) => {
                match &built_in_models().filter(|model| is_candidate(model, triple)).collect::<Vec<_>>()[..] {
                    [] => return Err(ModelError::UnsupportedTriple(triple.into())),
                    [only] => Model::load(&only.name, overrides)?,
                    _ => return Err(ModelError::AmbiguousTriple(triple.into())),
                }
            }
        };
        match triple.filter(|triple| !model.fits(triple)) {
            Some(triple) => Err(ModelError::WrongTriple { model: model.name, triple: triple.into() }),
            None => Ok(model),
        }
    }

    /// The module parsed from `source`, with this model's data layout if it states none.
    pub(crate) fn laid_out(&self, source: &Source, module: Module) -> Result<Module, Diagnostic> {
        let states_layout =
            source.text.lines().any(|line| line.split_whitespace().take(2).eq(["target", "datalayout"]));
        if states_layout || self.layout.is_empty() { Ok(module) } else { ir::parse_with_layout(source, &self.layout) }
    }

    pub fn fits(&self, triple: &str) -> bool {
        self.triples.iter().any(|pattern| pattern == "*" || triple.split('-').next() == Some(pattern))
    }

    /// Reads the text of a model file.
    pub fn parse(source: &Source, overrides: &[String]) -> Result<Model, ModelError> {
        let mut end = source.text.len();
        let mut padded = Vec::new();
        for setting in overrides {
            let bad = || ModelError::BadOverride { setting: setting.clone(), cause: "expected KEY=VALUE".into() };
            let (key, value) = setting.split_once('=').ok_or_else(bad)?;
            // A bare word is a string, so that the shell needs no nested quotes.
            let value = DeValue::parse(value.trim()).map_or(toml::Value::from(value).to_string(), |_| value.into());
            padded.push(format!("{}{key}={value}", " ".repeat(end + 1)));
            end = padded[padded.len() - 1].len();
        }
        let mut model = build(&source.text, &padded).map_err(|(range, cause)| {
            match padded.iter().position(|text| range.start <= text.len()).filter(|_| range.start > source.text.len()) {
                Some(index) => ModelError::BadOverride { setting: overrides[index].clone(), cause },
                None => source.error(Span::new(range.start, range.end), cause).into(),
            }
        })?;
        model.name = source.name.to_string();
        Ok(model)
    }

    /// Fills `table` from the fields as they were read.
    fn compile(&mut self, file_length: usize) -> Result<(), Fault> {
        let mut classes = Classes::default();
        for (name, text) in in_file_order(&self.types, usize::MAX) {
            let class = TypeSet::parse(text.get_ref(), &classes).map_err(at(text))?;
            classes.insert(name.get_ref().clone(), class);
        }
        for file in self.registers.values_mut() {
            file.types = TypeSet::parse(file.holds.get_ref(), &classes).map_err(at(&file.holds))?;
        }
        self.table.resources = self.list_resources()?;
        self.table.entries.push(Entry::default());
        for (name, row) in in_file_order(&std::mem::take(&mut self.ops), file_length) {
            self.add_row(name.get_ref(), row, &classes)?;
        }
        Ok(())
    }

    fn list_resources(&self) -> Result<Vec<Resource>, Fault> {
        let resource = |name: &str, slots: Slots| {
            let counts = self.slots.values().enumerate().filter(|(index, _)| slots >> index & 1 == 1);
            Resource { name: name.to_owned(), slots, capacity: counts.map(|(_, &count)| u32::from(count)).sum() }
        };
        let mut resources: Vec<_> =
            self.slots.keys().zip(0..).map(|(name, index)| resource(name, 1 << index)).collect();
        if self.issue_width < resource("", Slots::MAX).capacity {
            resources.push(Resource { name: "issue".into(), slots: 0, capacity: self.issue_width });
        }
        for pool in &self.pools {
            resources.push(resource(pool.get_ref(), self.read_slots(pool.get_ref(), '|').map_err(at(pool))?));
        }
        Ok(resources)
    }

    fn read_slots(&self, text: &str, separator: char) -> Result<Slots, String> {
        text.split(separator).try_fold(0, |set, name| match self.slots.keys().position(|slot| slot == name) {
            Some(index) => Ok(set | 1 << index),
            None => Err(format!("there is no slot `{name}` in [slots]")),
        })
    }

    /// Each instruction as the scheduler places it, and as it is priced.
    fn read_issues(&self, text: &str) -> Result<Vec<(Issue, Issue)>, String> {
        if text.split_whitespace().count() > MAX_ISSUES {
            return Err(format!("a row lists at most {MAX_ISSUES} instructions; use `repeat` for more"));
        }
        let read = |word: &str| {
            let Some((first, _)) = word.split_once('|') else {
                return self.read_slots(word, '+').map(|slots| (Issue::AllOf(slots), Issue::AllOf(slots)));
            };
            let slots = self.read_slots(word, '|')?;
            let priced = if self.table.covers(slots) { slots } else { self.read_slots(first, '|')? };
            Ok((Issue::OneOf(slots), Issue::OneOf(priced)))
        };
        text.split_whitespace().map(read).collect()
    }

    fn add_row(&mut self, name: &str, row: &Row, classes: &Classes) -> Result<(), Fault> {
        let (issues, priced): (Vec<_>, Vec<_>) = match &row.slots {
            Some(text) => self.read_issues(text.get_ref()).map_err(at(text))?.into_iter().unzip(),
            None => Default::default(),
        };
        let mut units = BTreeMap::new();
        for (resource, load) in priced.iter().flat_map(|&issue| self.table.loads(issue, row.hold.unwrap_or(1).into())) {
            *units.entry(resource).or_default() += load;
        }
        let read = |text: &Spanned<String>| form::parse(text.get_ref(), classes).map_err(at(text));
        let absorbs = row.absorbs.iter().map(read).collect::<Result<Vec<_>, _>>()?;
        let table = &mut self.table;
        for text in &row.forms {
            let (names, signature) = read(text)?;
            let index = if absorbs.is_empty() { &mut table.single } else { &mut table.fused };
            names.into_iter().for_each(|name| index.add(name, table.forms.len() as u32));
            table.marks_accumulators |= signature.accumulators != Accumulators::default();
            table.forms.push(Form { entry: table.entries.len() as u32, signature, text: text.get_ref().clone() });
        }
        table.entries.push(Entry {
            name: name.to_owned(),
            row: row.clone(),
            issues,
            uses: units.into_iter().collect(),
            absorbs,
        });
        Ok(())
    }

    /// The first field whose value makes no sense, as its path and what it must be.
    fn senseless_field(&self) -> Option<(Vec<&str>, String)> {
        let is_width = |bits: u32| bits.is_power_of_two() && (8..=1 << 16).contains(&bits);
        let width = "a power of two from 8 to 65536";
        let resources = self.slots.len() + self.pools.len() + 1;
        let mut demands = vec![
            (vec!["assumed_trips"], self.assumed_trips > 0, "at least 1".to_owned()),
            (vec!["issue_width"], self.issue_width > 0, "at least 1".into()),
            (vec!["vector_bits"], is_width(self.vector_bits), width.into()),
            (vec!["memory", "access_bits"], is_width(self.memory.access_bits), width.into()),
            (vec!["layout"], ir::Layout::parse(&self.layout).is_ok(), "an LLVM data layout".into()),
            (vec!["slots"], !self.slots.is_empty(), "a table of at least one slot".into()),
            (
                vec!["slots"],
                resources <= MAX_MODEL_RESOURCES,
                format!("fewer than {MAX_MODEL_RESOURCES}, with the pools"),
            ),
        ];
        for (name, share) in [("core_share", self.memory.core_share), ("library_share", self.memory.library_share)] {
            for (field, fraction) in [("program", share.program), ("stack", share.stack)] {
                let is_fraction = fraction > 0.0 && fraction <= 1.0;
                demands.push((vec!["memory", name, field], is_fraction, "above 0 and at most 1".into()));
            }
        }
        let is_count = |count: u32| count.is_power_of_two() && count <= MAX_LANES;
        let count = format!("a power of two up to {MAX_LANES}");
        let vectors = &self.vectors;
        for (field, value) in [
            ("multiplier_lanes", vectors.multiplier_lanes),
            ("float_channels", vectors.float_channels),
            ("taps_per_trip", vectors.taps_per_trip),
        ] {
            demands.push((vec!["vectors", field], is_count(value), count.clone()));
        }
        let is_vector = |lanes: u32| lanes > 1 && is_count(lanes);
        let lanes = format!("a power of two from 2 to {MAX_LANES}");
        demands.push((vec!["vectors", "narrowest_reduction"], is_vector(vectors.narrowest_reduction), lanes.clone()));
        for (path, list) in
            [(["vectors", "widths"], &vectors.widths), (["memory", "piece_bytes"], &self.memory.piece_bytes)]
        {
            demands.push((path.into(), list.iter().copied().all(is_vector), format!("a list, each {lanes}")));
        }
        demands.push((
            vec!["vectors", "tile_row_bits"],
            vectors.tile_row_bits.is_none_or(|bits| bits >= 64 && is_width(bits)),
            "a power of two from 64 to 65536".into(),
        ));
        let is_alignment = self.memory.lesser_alignment.is_none_or(|bytes| bytes >= 16 && is_count(bytes));
        demands.push((
            vec!["memory", "lesser_alignment"],
            is_alignment,
            format!("a power of two from 16 to {MAX_LANES}"),
        ));
        let is_lane = [32, 64].contains(&vectors.accumulator_lane_bits);
        demands.push((vec!["vectors", "accumulator_lane_bits"], is_lane, "32 or 64".into()));
        for (field, number) in
            self.control.iter().flat_map(|each| [("rounding", each.rounding), ("saturation", each.saturation)])
        {
            demands.push((
                vec!["control", field],
                (number as usize) < CONTROL_REGISTERS,
                format!("below {CONTROL_REGISTERS}"),
            ));
        }
        demands.extend(self.slots.iter().map(|(name, &count)| (vec!["slots", name], count > 0, "at least 1".into())));
        let control = self.control.iter().flat_map(|each| [("get", &each.get), ("set", &each.set)]);
        let remake = self.remake.iter().flat_map(|each| {
            let optional = [("half", &each.half), ("join", &each.join)];
            let given = optional.into_iter().filter_map(|(field, name)| Some((field, name.as_ref()?)));
            [("broadcast", &each.broadcast)].into_iter().chain(given)
        });
        for (table, (field, name)) in control.map(|each| ("control", each)).chain(remake.map(|each| ("remake", each))) {
            demands.push((vec![table, field], Op::called(name).is_some(), "a known intrinsic".into()));
        }
        for (name, file) in &self.registers {
            demands.push((vec!["registers", name, "bits"], file.bits > 0, "at least 1".into()));
        }
        for (name, row) in &self.ops {
            let name = name.get_ref().as_str();
            let repeats = (1..=MAX_REPEAT).contains(&row.repeat.unwrap_or(1));
            demands.push((
                vec!["ops", name],
                !row.forms.is_empty(),
                "an existing row, or a new one with `forms`".into(),
            ));
            demands.push((vec!["ops", name, "repeat"], repeats, format!("from 1 to {MAX_REPEAT}")));
            demands.push((vec!["ops", name, "hold"], row.hold != Some(0), "at least 1".into()));
        }
        demands.into_iter().find(|demand| !demand.1).map(|(path, _, wanted)| (path, wanted))
    }
}

fn read(path: &str) -> std::io::Result<String> {
    let mut text = String::new();
    match std::fs::File::open(path)?.take(MAX_FILE_BYTES + 1).read_to_string(&mut text)? as u64 {
        0..=MAX_FILE_BYTES => Ok(text),
        _ => Err(std::io::Error::other(format!("it is larger than {MAX_FILE_BYTES} bytes"))),
    }
}

fn at<T>(place: &Spanned<T>) -> impl FnOnce(String) -> Fault {
    move |cause| (place.span(), cause)
}

/// Entries whose keys lie beyond `file_length` come from overrides, and go first.
fn in_file_order<T>(map: &BTreeMap<Spanned<String>, T>, file_length: usize) -> Vec<(&Spanned<String>, &T)> {
    let mut entries: Vec<_> = map.iter().collect();
    entries.sort_by_key(|(key, _)| (key.span().start <= file_length, key.span().start));
    entries
}

fn build<'a>(text: &'a str, overrides: &'a [String]) -> Result<Model, Fault> {
    let fault = |error: toml::de::Error| (error.span().unwrap_or_default(), error.message().to_owned());
    let mut document = DeTable::parse(text).map_err(fault)?;
    for setting in overrides {
        let in_setting = |error: toml::de::Error| (setting.len()..setting.len(), error.message().to_owned());
        merge(document.get_mut(), DeTable::parse(setting).map_err(in_setting)?.into_inner());
    }
    let version = document.get_ref().get("version").and_then(|value| value.get_ref().as_integer());
    if version.is_none_or(|version| version.as_str() != VERSION.to_string()) {
        let cause = format!("this program reads cost models with `version = {VERSION}`");
        return Err((place_of(document.get_ref(), &["version"]), cause));
    }
    let mut model = Model::deserialize(toml::de::Deserializer::from(document.clone())).map_err(fault)?;
    if let Some((path, wanted)) = model.senseless_field() {
        return Err((place_of(document.get_ref(), &path), format!("`{}` must be {wanted}", path.join("."))));
    }
    model.compile(text.len())?;
    let issues = model.table.entries.iter().flat_map(|entry| &entry.issues);
    let used = issues.fold(0, |used, (Issue::OneOf(slots) | Issue::AllOf(slots))| used | slots);
    if let Some((_, name)) = model.slots.keys().enumerate().find(|(slot, _)| used >> slot & 1 == 0) {
        return Err((place_of(document.get_ref(), &["slots", name]), format!("no operation needs the slot `{name}`")));
    }
    Ok(model)
}

fn merge<'a>(into: &mut DeTable<'a>, from: DeTable<'a>) {
    for (key, value) in from {
        let span = value.span();
        match (into.get_mut(&key).map(Spanned::get_mut), value.into_inner()) {
            (Some(DeValue::Table(old)), DeValue::Table(new)) => merge(old, new),
            (_, value) => drop(into.insert(key, Spanned::new(span, value))),
        }
    }
}

/// Where the value at `path` stands, or else the nearest table around it.
fn place_of(table: &DeTable, path: &[&str]) -> Range<usize> {
    let Some(value) = path.first().and_then(|&key| table.get(key)) else { return 0..0 };
    let inner = value.get_ref().as_table().map(|table| place_of(table, &path[1..]));
    inner.filter(|range| *range != (0..0)).unwrap_or(value.span())
}
