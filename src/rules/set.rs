//! The rules in force for one run.

use super::language::{self, Instance, Phase, Rule, TermKind};
use super::native::{Native, Stage};
use crate::cost::Model;
use crate::graph::Kind;
use crate::ir::{Element, Name, Type};
use crate::ops::{FpMode, Op};
use crate::passes::{self, Pass};
use rustc_hash::FxHashMap;
use std::collections::{BTreeMap, BTreeSet};

pub struct RuleSet<'r> {
    pub(super) natives: Vec<&'static Native>,
    /// The names of the passes that are in force.
    passes: Vec<&'static str>,
    /// By the operation and element type at the root of the left side.
    patterns: FxHashMap<(Op, Element), Vec<Pattern<'r>>>,
    /// The lane counts at which a selection rule takes an operation, by its result's and first operand's elements.
    widths: FxHashMap<(Op, Element, Element), Vec<u32>>,
    /// The operand types with which selection rules take each operation that is not lane-wise.
    operands: FxHashMap<Op, Vec<Vec<Type>>>,
}

#[derive(Clone, Copy)]
pub(super) struct Pattern<'r> {
    pub rule: &'r Rule,
    pub instance: &'r Instance,
    /// Tells patterns apart.
    pub number: u32,
    /// How many levels of operands the left side looks at.
    pub depth: u32,
}

/// What a declarative rule and a native one have in common.
#[derive(Clone, Copy, Debug)]
pub struct RuleInfo {
    pub name: Name,
    pub family: Name,
}

#[derive(Debug, thiserror::Error)]
#[error("--disable {name}: no rule or family has that name; the families are {families}")]
pub struct UnknownRule {
    name: String,
    families: String,
}

impl RuleInfo {
    /// The given native rules, every pass and built-in rule, and then the rules of `extra`.
    pub fn all(natives: &[&Native], extra: &[Rule]) -> Vec<RuleInfo> {
        let natives = natives.iter().map(|native| (native.name, native.family));
        let in_rust = natives.chain(passes::all().map(|pass| (pass.name, pass.family)));
        let in_rust = in_rust.map(|(name, family)| RuleInfo { name: name.into(), family: family.into() });
        let declared = language::built_in().iter().chain(extra);
        in_rust.chain(declared.map(|rule| RuleInfo { name: rule.name, family: rule.family })).collect()
    }
}

impl<'r> RuleSet<'r> {
    /// `natives`, the built-in rules and `extra`, less those for other targets or `--fp` modes and those named in
    /// `disabled`.
    pub fn new(
        model: &Model,
        fp: FpMode,
        natives: &[&'static Native],
        extra: &'r [Rule],
        disabled: &[String],
    ) -> Result<RuleSet<'r>, UnknownRule> {
        let known = RuleInfo::all(natives, extra);
        let is_unknown = |name: &&String| known.iter().all(|rule| rule.name != **name && rule.family != **name);
        if let Some(name) = disabled.iter().find(is_unknown) {
            let families: BTreeSet<&str> = known.iter().map(|rule| rule.family.as_str()).collect();
            return Err(UnknownRule { name: name.clone(), families: Vec::from_iter(families).join(", ") });
        }
        let is_enabled = |name: &str, family: &str| {
            disabled.iter().chain(&model.disabled_rules).all(|off| off != name && off != family)
        };
        let natives = natives
            .iter()
            .copied()
            .filter(|native| is_enabled(native.name, native.family) && model.loads(native.targets));
        let passes = passes::all()
            .filter(|pass| is_enabled(pass.name, pass.family) && model.loads(pass.targets) && pass.fp <= fp);
        let mut set = RuleSet {
            natives: natives.collect(),
            passes: passes.map(|pass| pass.name).collect(),
            patterns: FxHashMap::default(),
            widths: FxHashMap::default(),
            operands: FxHashMap::default(),
        };
        let rules = language::built_in().iter().chain(extra);
        let rules = rules
            .filter(|rule| rule.applies_in(fp) && is_enabled(&rule.name, &rule.family) && model.loads(&rule.targets));
        for (number, (rule, instance)) in
            (0..).zip(rules.flat_map(|rule| rule.instances.iter().map(move |instance| (rule, instance))))
        {
            set.insert(Pattern { rule, instance, number, depth: depth_of(instance) });
        }
        // Special cases go before the rules that give way to them.
        set.patterns.values_mut().for_each(|patterns| patterns.sort_by_key(|pattern| pattern.rule.unless.len()));
        Ok(set)
    }

    fn insert(&mut self, pattern: Pattern<'r>) {
        let terms = &pattern.instance.terms;
        let root = &terms[pattern.instance.left];
        let TermKind::Apply { op, operands, .. } = &root.kind else { return };
        if pattern.rule.phase == Phase::Select && !op.is_lanewise() {
            self.operands.entry(*op).or_default().push(operands.iter().map(|&operand| terms[operand].ty).collect());
        }
        for op in [*op].into_iter().chain(op.swapped().filter(|other| other != op)) {
            self.patterns.entry((op, root.ty.element)).or_default().push(pattern);
            if pattern.rule.phase == Phase::Select
                && root.ty.is_vector()
                && let Some(&first) = operands.first()
            {
                let widths = self.widths.entry((op, root.ty.element, terms[first].ty.element)).or_default();
                widths.extend(Some(root.ty.lanes).filter(|lanes| !widths.contains(lanes)));
            }
        }
    }

    /// Every instance of the selection rules in force, in the order of their files.
    pub(crate) fn selections(&self) -> impl Iterator<Item = &'r Instance> {
        let patterns = self.patterns.values().flatten().filter(|pattern| pattern.rule.phase == Phase::Select);
        let in_order: BTreeMap<u32, &Instance> = patterns.map(|pattern| (pattern.number, pattern.instance)).collect();
        in_order.into_values()
    }

    pub fn runs(&self, pass: &Pass) -> bool {
        self.passes.contains(&pass.name)
    }

    /// Whether some rule gives plans to whole sequences of statements.
    pub fn plans_loops(&self) -> bool {
        self.natives.iter().any(|native| native.stage == Stage::Plan && (native.fits)(&Kind::Seq))
    }

    pub(super) fn patterns(&self, op: Op, ty: Type) -> &[Pattern<'r>] {
        self.patterns.get(&(op, ty.element)).map_or(&[], Vec::as_slice)
    }

    pub(crate) fn selected_operands(&self, op: Op) -> impl Iterator<Item = &[Type]> {
        self.operands.get(&op).into_iter().flatten().map(Vec::as_slice)
    }

    pub(crate) fn selected_widths(&self, op: Op, ty: Type, first: Type) -> &[u32] {
        self.widths.get(&(op, ty.element, first.element)).map_or(&[], Vec::as_slice)
    }
}

fn depth_of(instance: &Instance) -> u32 {
    let mut depths: Vec<u32> = Vec::new();
    for term in &instance.terms[..=instance.left] {
        depths.push(match &term.kind {
            TermKind::Apply { operands, .. } => 1 + operands.iter().map(|&operand| depths[operand]).max().unwrap_or(0),
            _ => 0,
        });
    }
    depths[instance.left]
}
