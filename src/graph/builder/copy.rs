//! Copies statements, with places, variables and regions of their own, and with some values replaced.
//!
//! The copy is simplified as it is made: constants fold, and a branch whose condition has become known leaves only one
//! arm. Values are copied in their simplest spelling. Hints and debug records are left out, and other effects must not
//! occur.

use crate::graph::{Code, GraphBuilder, Id, Kind, LoopId, Node, Place, Position, Trip, Var};
use crate::ops::Generic;
use rustc_hash::FxHashMap;

pub struct Copier {
    /// Classes from before this position are shared with the copy.
    start: Position,
    copies: FxHashMap<Id, Id>,
    redirected: FxHashMap<Id, Id>,
    replaced_statements: FxHashMap<Id, Vec<Id>>,
    places: FxHashMap<Place, Place>,
    /// The variables that the current arm has bound, with the copies of their values.
    bound: Vec<(Var, Id)>,
}

impl Copier {
    /// For statements that begin at `start`.
    pub fn new(start: Position) -> Copier {
        Copier {
            start,
            copies: FxHashMap::default(),
            redirected: FxHashMap::default(),
            replaced_statements: FxHashMap::default(),
            places: FxHashMap::default(),
            bound: Vec::new(),
        }
    }

    /// Puts `value`, as it is, in the place of a class.
    pub fn replace(&mut self, class: Id, value: Id) {
        self.copies.insert(class, value);
    }

    /// Puts the copy of `other` in the place of a class.
    pub fn redirect(&mut self, class: Id, other: Id) {
        self.redirected.insert(class, other);
    }

    /// Puts the copies of `others` in the place of a statement.
    pub fn redirect_statement(&mut self, statement: Id, others: Vec<Id>) {
        self.replaced_statements.insert(statement, others);
    }

    pub fn values(&mut self, graph: &mut GraphBuilder, classes: &[Id]) -> Vec<Id> {
        classes.iter().map(|&class| self.value(graph, class)).collect()
    }

    /// The statements that define the variables and places under `root` must have been copied.
    pub fn value(&mut self, graph: &mut GraphBuilder, root: Id) -> Id {
        let mut pending = vec![root];
        while let Some(&class) = pending.last() {
            if self.copies.contains_key(&class) {
                pending.pop();
                continue;
            }
            let other = self.redirected.get(&class).copied().unwrap_or(graph.simplest(class));
            let is_shared = graph.position_of(class) < self.start;
            let needed = match (other != class, is_shared) {
                (true, _) => &[other][..],
                (false, true) => &[],
                (false, false) => &graph.node(class).children[..],
            };
            if let Some(&missing) = needed.iter().find(|&needed| !self.copies.contains_key(needed)) {
                pending.push(missing);
                continue;
            }
            let copy = match (other != class, is_shared) {
                (true, _) => self.copies[&other],
                (false, true) => class,
                (false, false) => self.node(graph, class),
            };
            self.copies.insert(class, copy);
        }
        self.copies[&root]
    }

    /// A value whose operands have been copied.
    fn node(&self, graph: &mut GraphBuilder, id: Id) -> Id {
        let mut node = graph.node(id).clone();
        node.children.iter_mut().for_each(|child| *child = self.copies[child]);
        node.place = node.place.map(|place| self.places[&place]);
        let outer = std::mem::replace(&mut graph.origin.inst, graph.graph.origin_of(id).inst);
        let decided = node.generic().and_then(|generic| graph.deciding_operand(generic, &node.children));
        let copy = match (decided, node.operation()) {
            (Some(operand), _) => operand,
            (None, Some(operation)) => {
                let copy = graph.apply(operation, node.ty, &node.children, node.place);
                known_integer(graph, copy).map_or(copy, |value| graph.int(node.ty, value))
            }
            (None, None) => graph.add(node),
        };
        graph.origin.inst = outer;
        copy
    }

    pub fn statement(&mut self, graph: &mut GraphBuilder, id: Id, code: &mut Code) {
        if let Some(others) = self.replaced_statements.remove(&id) {
            return others.into_iter().for_each(|other| self.statement(graph, other, code));
        }
        let node = graph.node(id).clone();
        let outer = std::mem::replace(&mut graph.origin.inst, graph.graph.origin_of(id).inst);
        match node.kind {
            Kind::Seq => node.children.iter().for_each(|&child| self.statement(graph, child, code)),
            Kind::Mark => {
                let place = graph.new_place(code.region);
                self.places.extend(node.place.map(|old| (old, place)));
                let mark = graph.add(Node::statement(Kind::Mark, place, &[]));
                if let Some(value) = graph.value_at(id) {
                    self.value(graph, value);
                }
                code.push(graph, mark);
            }
            Kind::Store(_) => {
                let children = self.values(graph, &node.children);
                let place = graph.new_place(code.region);
                let store = graph.add(Node::statement(node.kind, place, &children));
                code.push(graph, store);
            }
            Kind::Bind(var) => {
                let value = self.value(graph, node.children[0]);
                self.bind(graph, var, value);
            }
            Kind::If { percent } => self.conditional(graph, &node.children, percent, code),
            Kind::Loop(info) => self.counted_loop(graph, info, &node.children, code),
            _ => {}
        }
        graph.origin.inst = outer;
    }

    fn bind(&mut self, graph: &mut GraphBuilder, var: Var, value: Id) {
        self.copies.insert(graph.read(var), value);
        self.bound.push((var, value));
    }

    fn conditional(&mut self, graph: &mut GraphBuilder, children: &[Id], percent: Option<u8>, code: &mut Code) {
        let condition = self.value(graph, children[0]);
        if let Some(known) = graph.integer(condition) {
            return self.statement(graph, children[if known != 0 { 1 } else { 2 }], code);
        }
        let [(taken, in_taken), (other, in_other)] = [children[1], children[2]].map(|statement| {
            let old = *graph.region(graph.region_of_node(statement));
            let share = old.frequency / graph.region(old.parent).frequency.max(f64::MIN_POSITIVE);
            let mut arm = code.arm(graph, share);
            let before = self.bound.len();
            self.statement(graph, statement, &mut arm);
            (arm, self.bound.split_off(before))
        });
        let mut vars = Vec::new();
        let (mut first, mut second) = (Vec::new(), Vec::new());
        for (var, value) in in_taken {
            if let Some(&(_, other_value)) = in_other.iter().find(|(known, _)| *known == var) {
                vars.push(var);
                first.push(value);
                second.push(other_value);
            }
        }
        let merged = code.branch(graph, condition, percent, [(taken, first), (other, second)]);
        vars.into_iter().zip(merged).for_each(|(var, value)| self.bind(graph, var, value));
    }

    fn counted_loop(&mut self, graph: &mut GraphBuilder, id: LoopId, children: &[Id], code: &mut Code) {
        let info = graph.loop_info(id).clone();
        let parts = graph.loop_parts(id, children);
        let trips = self.value(graph, parts.trips);
        let inits = self.values(graph, parts.inits);
        let indices = graph.range(info.index);
        let max_trips = (indices.min == 0).then(|| indices.max + 1);
        let results = code.repeat(graph, &info, (trips, max_trips), &inits, |graph, body, index, carried| {
            self.replace(info.index, index);
            info.carried.iter().zip(carried).for_each(|(&var, &value)| self.replace(graph.read(var), value));
            self.statement(graph, parts.body, body);
            Trip { nexts: self.values(graph, parts.nexts), lasts: self.values(graph, parts.lasts) }
        });
        info.outputs.iter().zip(results).for_each(|(&var, value)| self.replace(graph.read(var), value));
    }
}

/// The value of a scalar that its range or its polynomial shows to be constant, such as `(2*i + 1) & 1`.
fn known_integer(graph: &GraphBuilder, class: Id) -> Option<i64> {
    let (node, range) = (graph.node(class), graph.range(class));
    if !node.ty.is_int() || !node.ty.is_numeric() || node.ty.is_vector() {
        return None;
    }
    match node.generic()? {
        _ if range.min == range.max => Some(range.min),
        Generic::And | Generic::URem | Generic::SRem => {
            graph.polynomials().affine_of(class, node.ty.bits()).as_constant()
        }
        // `trunc` to `i1` is how a front end may spell a test of parity.
        Generic::Trunc => graph.polynomials().affine_of(node.children[0], node.ty.bits()).as_constant(),
        _ => None,
    }
}
