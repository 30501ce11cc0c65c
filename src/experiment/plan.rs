//! A plan file, checked, with every file that it names read and hashed.

use super::{Error, FORMAT_VERSION, Provenance, read, sha256, spelled};
use crate::authoring::Format;
use crate::cost::Model;
use crate::diagnostic::{Diagnostic, Source, Span};
use crate::legalize;
use crate::ops::FpMode;
use crate::pipeline::{ExtractorKind, Options};
use crate::rules::language::{self, Rule};
use crate::rules::{Budget, RuleInfo};
use serde::{Deserialize, Serialize};
use std::collections::{BTreeMap, BTreeSet};
use std::ops::Range;
use std::path::{Path, PathBuf};
use toml::Spanned;

const MAX_CELLS: usize = 1_000_000;

type Axis<T> = Option<Spanned<Vec<Spanned<T>>>>;

#[derive(Deserialize, Serialize)]
#[serde(deny_unknown_fields)]
struct Form {
    version: u32,
    inputs: Spanned<Vec<Spanned<String>>>,
    #[serde(default)]
    rules: Vec<Spanned<String>>,
    #[serde(default)]
    export: Vec<Format>,
    cost: Axis<String>,
    set: Axis<Vec<String>>,
    disable: Axis<Vec<String>>,
    extractor: Axis<ExtractorKind>,
    node_budget: Axis<usize>,
    fp: Axis<FpMode>,
}

/// Read first, since another version may have other fields.
#[derive(Deserialize)]
struct Versioned {
    version: Spanned<u32>,
}

/// One value of each axis but the inputs.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Variant {
    /// As the plan spells it. Without it each input's triple chooses.
    pub cost: Option<String>,
    pub set: Vec<String>,
    pub disable: Vec<String>,
    pub extractor: ExtractorKind,
    pub node_budget: usize,
    pub fp: FpMode,
}

pub struct Plan {
    pub provenance: Provenance,
    pub variants: Vec<Variant>,
    pub(super) inputs: Vec<Input>,
    pub(super) exports: Vec<Format>,
    rules: Vec<Rule>,
    folder: PathBuf,
}

pub(super) struct Input {
    /// Relative to the plan, so that it is the same on every machine.
    pub name: String,
    pub bytes: Vec<u8>,
}

impl Plan {
    /// Paths in a plan are relative to its file.
    pub fn read(path: &Path) -> Result<Plan, Error> {
        let reader = Reader {
            source: text_of(&path.display().to_string(), &read(path)?)?,
            folder: path.parent().unwrap_or(path).to_owned(),
        };
        let form = reader.form()?;
        let mut provenance = Provenance::new(path, serde_json::json!(form));
        let (mut inputs, mut rules) = (Vec::new(), Vec::new());
        for (name, path) in reader.files(form.inputs.get_ref(), "ll")? {
            let bytes = read(&path)?;
            provenance.inputs.insert(name.clone(), sha256(&bytes));
            inputs.push(Input { name, bytes });
        }
        for (name, path) in reader.files(&form.rules, "rules")? {
            let bytes = read(&path)?;
            rules.extend(language::parse(&text_of(&path.display().to_string(), &bytes)?)?);
            provenance.rules.push((name, sha256(&bytes)));
        }
        if inputs.is_empty() {
            return Err(reader.fault(form.inputs.span(), "a plan needs at least one input").into());
        }
        let variants = reader.variants(&form, inputs.len())?;
        reader.check_names(&form, &rules)?;
        crate::verify::refute_by_sampling(&rules)?;
        for name in form.cost.iter().flat_map(Spanned::get_ref).map(Spanned::get_ref) {
            if let Some(path) = model_file(&reader.folder, name) {
                provenance.models.insert(name.clone(), sha256(&read(&path)?));
            }
        }
        Ok(Plan { provenance, variants, inputs, exports: form.export, rules, folder: reader.folder })
    }

    pub fn cell_count(&self) -> usize {
        self.inputs.len() * self.variants.len()
    }

    /// Cells are numbered input by input.
    pub(super) fn cell(&self, number: usize) -> (&Input, &Variant) {
        (&self.inputs[number / self.variants.len()], &self.variants[number % self.variants.len()])
    }

    /// A hash of all that decides a cell's result. The build's own covers the built-in rules and models.
    pub(super) fn key(&self, number: usize) -> String {
        let ((input, variant), Provenance { tool_version, build, inputs, models, rules, .. }) =
            (self.cell(number), &self.provenance);
        let (hash, model) = (&inputs[&input.name], variant.cost.as_ref().and_then(|name| models.get(name)));
        sha256(spelled(&(FORMAT_VERSION, tool_version, build, &input.name, hash, model, rules, variant)).as_bytes())
    }

    pub(super) fn options(&self, variant: &Variant) -> Options {
        Options {
            cost: variant.cost.as_deref().map(|name| model_argument(&self.folder, name)),
            overrides: variant.set.clone(),
            fp: variant.fp,
            rules: self.rules.clone(),
            refute_rules: true,
            disabled: variant.disable.clone(),
            extractor: variant.extractor,
            budget: Budget { nodes: variant.node_budget, ..Budget::default() },
            ..Options::default()
        }
    }

    /// Each cell reads its model's file anew, so a row counts only if that is still the file that was hashed.
    pub(super) fn check_model(&self, variant: &Variant) -> Result<(), Error> {
        let Some(name) = &variant.cost else { return Ok(()) };
        match model_file(&self.folder, name) {
            Some(path) if sha256(&read(&path)?) != self.provenance.models[name] => Err(Error::Changed(path)),
            _ => Ok(()),
        }
    }
}

impl Variant {
    /// Each axis by name, with its value as text.
    pub fn fields(&self) -> [(&'static str, String); 6] {
        [
            ("cost", spelled(&self.cost)),
            ("set", self.set.join(" ")),
            ("disable", self.disable.join(" ")),
            ("extractor", spelled(&self.extractor)),
            ("node_budget", self.node_budget.to_string()),
            ("fp", spelled(&self.fp)),
        ]
    }
}

fn model_file(folder: &Path, name: &str) -> Option<PathBuf> {
    Model::built_in_text(name).is_none().then(|| folder.join(name))
}

fn model_argument(folder: &Path, name: &str) -> String {
    model_file(folder, name).map_or_else(|| name.to_owned(), |path| path.display().to_string())
}

fn text_of(name: &str, bytes: &[u8]) -> Result<Source, Error> {
    let text = str::from_utf8(bytes).map_err(std::io::Error::other).map_err(super::cannot("read", name.as_ref()))?;
    Ok(Source::new(name, text))
}

struct Reader {
    source: Source,
    folder: PathBuf,
}

impl Reader {
    fn fault(&self, range: Range<usize>, message: impl Into<String>) -> Diagnostic {
        self.source.error(Span::new(range.start, range.end), message)
    }

    fn form(&self) -> Result<Form, Diagnostic> {
        let malformed = |error: toml::de::Error| self.fault(error.span().unwrap_or_default(), error.message());
        let Versioned { version } = toml::from_str(&self.source.text).map_err(malformed)?;
        if *version.get_ref() != FORMAT_VERSION {
            return Err(self.fault(version.span(), format!("this release reads plans of version {FORMAT_VERSION}")));
        }
        toml::from_str(&self.source.text).map_err(malformed)
    }

    /// The name and path of each file that some entry stands for: a file, a folder or a pattern.
    fn files(&self, entries: &[Spanned<String>], extension: &str) -> Result<Vec<(String, PathBuf)>, Diagnostic> {
        let escaped = |path: &Path| PathBuf::from(glob::Pattern::escape(&path.to_string_lossy()));
        let (mut files, mut seen) = (Vec::new(), BTreeSet::new());
        for entry in entries {
            let (text, fault) = (entry.get_ref(), |message: String| self.fault(entry.span(), message));
            let pattern = match self.folder.join(text) {
                path if path.is_dir() => escaped(&path).join(format!("*.{extension}")),
                path if path.exists() => escaped(&path),
                _ => escaped(&self.folder).join(text),
            };
            let found = glob::glob(&pattern.to_string_lossy()).map_err(|error| fault(error.msg.to_owned()))?;
            let mut found = found.collect::<Result<Vec<_>, _>>().map_err(|error| fault(error.to_string()))?;
            found.retain(|path| path.is_file());
            if found.is_empty() {
                return Err(fault(format!("no file matches `{}`", self.folder.join(text).display())));
            }
            for path in found {
                // The matcher drops a leading `./`.
                let folder = self.folder.strip_prefix(".").unwrap_or(&self.folder);
                let relative = path.strip_prefix(&self.folder).or(path.strip_prefix(folder)).ok();
                let name = relative.filter(|_| Path::new(text).is_relative()).unwrap_or(&path).display().to_string();
                files.extend(seen.insert(name.clone()).then_some((name, path)));
            }
        }
        Ok(files)
    }

    fn axis<T: Clone + Serialize>(&self, axis: &Axis<T>) -> Result<Option<Vec<T>>, Diagnostic> {
        let Some(axis) = axis else { return Ok(None) };
        let mut seen = BTreeSet::new();
        match axis.get_ref().iter().find(|value| !seen.insert(spelled(value))) {
            Some(again) => Err(self.fault(again.span(), "the axis has this value already")),
            None if seen.is_empty() => {
                Err(self.fault(axis.span(), "an axis needs a value; leave it out for the default"))
            }
            None => Ok(Some(axis.get_ref().iter().map(|value| value.get_ref().clone()).collect())),
        }
    }

    fn variants(&self, form: &Form, inputs: usize) -> Result<Vec<Variant>, Diagnostic> {
        let Options { extractor, budget, fp, .. } = Options::default();
        let plain =
            Variant { cost: None, set: Vec::new(), disable: Vec::new(), extractor, node_budget: budget.nodes, fp };
        let all = self.multiply(vec![plain], inputs, &form.fp, |variant, value| variant.fp = value)?;
        let all = self.multiply(all, inputs, &form.cost, |variant, value| variant.cost = Some(value))?;
        let all = self.multiply(all, inputs, &form.set, |variant, value| variant.set = value)?;
        let all = self.multiply(all, inputs, &form.disable, |variant, value| variant.disable = value)?;
        let all = self.multiply(all, inputs, &form.node_budget, |variant, value| variant.node_budget = value)?;
        self.multiply(all, inputs, &form.extractor, |variant, value| variant.extractor = value)
    }

    fn multiply<T: Clone + Serialize>(
        &self,
        variants: Vec<Variant>,
        inputs: usize,
        axis: &Axis<T>,
        assign: fn(&mut Variant, T),
    ) -> Result<Vec<Variant>, Diagnostic> {
        let (Some(values), Some(axis)) = (self.axis(axis)?, axis) else { return Ok(variants) };
        if inputs.saturating_mul(variants.len()).saturating_mul(values.len()) > MAX_CELLS {
            return Err(self.fault(axis.span(), format!("this takes the plan past the limit of {MAX_CELLS} cells")));
        }
        let with = |variant: &Variant, value: &T| {
            let mut variant = variant.clone();
            assign(&mut variant, value.clone());
            variant
        };
        Ok(variants.iter().flat_map(|variant| values.iter().map(move |value| with(variant, value))).collect())
    }

    /// A misspelled name should stop the plan now, not fail each of its cells.
    fn check_names(&self, form: &Form, rules: &[Rule]) -> Result<(), Diagnostic> {
        let known: BTreeSet<&str> = RuleInfo::all(&legalize::native_rules(), rules)
            .iter()
            .flat_map(|rule| [rule.name.as_str(), rule.family.as_str()])
            .collect();
        for names in form.disable.iter().flat_map(Spanned::get_ref) {
            if let Some(name) = names.get_ref().iter().find(|name| !known.contains(name.as_str())) {
                let message = format!("no rule or family is called `{name}`; `aie-eqsat rules list` shows them");
                return Err(self.fault(names.span(), message));
            }
        }
        let mut models = BTreeMap::new();
        for name in form.cost.iter().flat_map(Spanned::get_ref) {
            let argument = model_argument(&self.folder, name.get_ref());
            Model::load(&argument, &[]).map_err(|error| self.fault(name.span(), error.to_string()))?;
            models.insert(name.span().start, argument);
        }
        let models: Vec<String> = if models.is_empty() {
            Model::built_in().map(str::to_owned).collect()
        } else {
            models.into_values().collect()
        };
        for overrides in form.set.iter().flat_map(Spanned::get_ref) {
            let loaded = models.iter().map(|model| Model::load(model, overrides.get_ref()).map(drop));
            if let Some(Err(error)) = loaded.reduce(|first, second| first.or_else(|error| second.or(Err(error)))) {
                return Err(self.fault(overrides.span(), error.to_string()));
            }
        }
        Ok(())
    }
}
