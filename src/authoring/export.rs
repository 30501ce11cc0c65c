//! Saturated e-graphs for other tools: `egraph-serialize` JSON and Graphviz DOT.
//!
//! Neither format has refinements, so each is a free node `=> RULE` whose one child is the class that may stand in.

use super::{derivation, spelling};
use crate::extract::{Alternative, COST_PER_CYCLE, Choice, Encoding};
use crate::graph::Id;
use crate::ir::Name;
use crate::pipeline::Inspection;
use serde::{Deserialize, Serialize};
use serde_json::{Map, json};
use std::collections::BTreeMap;
use std::fmt::Write;
use std::path::Path;

/// JSON has no infinity, so an illegal node costs this many cycles.
const COST_OF_ILLEGAL: f64 = 1e15;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Format {
    Json,
    Dot,
}

/// The part of one function's e-graph that its roots reach.
#[derive(Clone, Debug)]
pub struct Export {
    function: Name,
    roots: Vec<Id>,
    classes: BTreeMap<Id, Class>,
}

#[derive(Clone, Debug)]
struct Class {
    ty: String,
    nodes: Vec<Node>,
    /// The position of the node that extraction chose.
    chosen: Option<usize>,
}

#[derive(Clone, Debug)]
struct Node {
    label: String,
    children: Vec<Id>,
    /// What the node would add to the objective if it shared no cycle with another. `None` if it is illegal.
    cost: Option<f64>,
}

impl Export {
    pub fn of(seen: &Inspection) -> Export {
        let (graph, encoding, chosen) = (&seen.search.graph, &seen.search.encoding, derivation::chosen(seen));
        let rules = graph.rules_by_edge();
        let roots: Vec<Id> = seen.search.skeleton.roots().into_iter().map(|root| graph.find(root)).collect();
        let (mut classes, mut pending) = (BTreeMap::new(), roots.clone());
        while let Some(class) = pending.pop() {
            if classes.contains_key(&class) {
                continue;
            }
            let members = graph.members(class).iter().map(|&id| {
                let choice = encoding.number_of(graph, class).map(|number| number as usize).and_then(|number| {
                    let index = encoding.alternatives[number].iter().position(|&each| each == Alternative::Node(id))?;
                    Some(&encoding.problem.classes[number][index])
                });
                let cost =
                    graph.pricing().price(id).ok().map(|_| choice.map_or(0.0, |choice| cycles(encoding, choice)));
                let children = graph.node(id).children.iter().map(|&child| graph.find(child)).collect();
                (Alternative::Node(id), Node { label: spelling::label(graph, id), children, cost })
            });
            let refinements = graph.refinements(class).filter(|&other| other != class).map(|other| {
                let label = format!("=> {}", rules.get(&(class, other)).map_or("import", |rule| rule.as_str()));
                (Alternative::Refinement(other), Node { label, children: vec![other], cost: Some(0.0) })
            });
            let (alternatives, nodes): (Vec<_>, Vec<Node>) = members.chain(refinements).unzip();
            let chosen = chosen.get(&class).and_then(|&chosen| {
                let chosen =
                    if let Alternative::Fused { outer, .. } = chosen { Alternative::Node(outer) } else { chosen };
                alternatives.iter().position(|&each| each == chosen)
            });
            pending.extend(nodes.iter().flat_map(|node| &node.children));
            classes.insert(class, Class { ty: spelling::ty(graph.ty(class)), nodes, chosen });
        }
        Export { function: graph.function.name, roots, classes }
    }
}

fn cycles(encoding: &Encoding, choice: &Choice) -> f64 {
    let busiest = choice.uses.iter().map(|&(_, units)| units).max().unwrap_or(0);
    let weight = encoding.problem.weights[choice.region as usize] as f64;
    (choice.additive as f64 + weight * f64::from(busiest)) / COST_PER_CYCLE as f64
}

impl Format {
    /// The format that a file's extension names.
    pub fn of(path: &Path) -> Option<Format> {
        [Format::Json, Format::Dot].into_iter().find(|format| path.extension() == Some(format.extension().as_ref()))
    }

    pub fn extension(self) -> &'static str {
        match self {
            Format::Json => "json",
            Format::Dot => "dot",
        }
    }

    /// One file for all the functions of a module. The class `f2c7` is in the third function, and `f2c7n0` is a node of
    /// it.
    pub fn write(self, functions: &[Export]) -> String {
        match self {
            Format::Json => to_json(functions),
            Format::Dot => to_dot(functions),
        }
    }
}

fn to_json(functions: &[Export]) -> String {
    let (mut nodes, mut class_data, mut roots) = (Map::new(), Map::new(), Vec::new());
    for (number, function) in functions.iter().enumerate() {
        roots.extend(function.roots.iter().map(|root| format!("f{number}c{root}")));
        for (id, class) in &function.classes {
            let eclass = format!("f{number}c{id}");
            for (index, node) in class.nodes.iter().enumerate() {
                let children: Vec<String> = node.children.iter().map(|child| format!("f{number}c{child}n0")).collect();
                let (cost, subsumed) = (node.cost.unwrap_or(COST_OF_ILLEGAL), node.cost.is_none());
                let node = json!({
                    "op": node.label, "children": children, "eclass": eclass, "cost": cost, "subsumed": subsumed
                });
                nodes.insert(format!("{eclass}n{index}"), node);
            }
            let mut data = json!({"type": class.ty, "function": function.function});
            class.chosen.into_iter().for_each(|index| data["chosen"] = format!("{eclass}n{index}").into());
            class_data.insert(eclass, data);
        }
    }
    json!({"nodes": nodes, "root_eclasses": roots, "class_data": class_data}).to_string() + "\n"
}

fn to_dot(functions: &[Export]) -> String {
    let quoted = |text: &str| {
        let text = text.replace('\\', "\\\\").replace('"', "\\\"").replace('&', "&amp;");
        format!("\"{}\"", text.replace(char::is_control, " "))
    };
    let mut dot = String::from("digraph egraph {\n  compound=true\n  node [shape=box, style=\"rounded,filled\"]\n");
    for (number, function) in functions.iter().enumerate() {
        let mut edges = String::new();
        let _ = writeln!(dot, "  subgraph cluster_f{number} {{ label={}", quoted(&format!("@{}", function.function)));
        for (id, class) in &function.classes {
            let _ = writeln!(dot, "    subgraph cluster_f{number}c{id} {{ label=\"\" style=dashed");
            for (index, node) in class.nodes.iter().enumerate() {
                let fill = match node.cost {
                    _ if class.chosen == Some(index) => "palegreen",
                    Some(_) => "white",
                    None => "mistyrose",
                };
                let name = format!("f{number}c{id}n{index}");
                let _ = writeln!(dot, "      {name} [label={}, fillcolor={fill}]", quoted(&node.label));
                for child in &node.children {
                    let head = if child == id { String::new() } else { format!(" [lhead=cluster_f{number}c{child}]") };
                    let _ = writeln!(edges, "  {name} -> f{number}c{child}n0{head}");
                }
            }
            dot += "    }\n";
        }
        dot = dot + "  }\n" + &edges;
    }
    dot + "}\n"
}
