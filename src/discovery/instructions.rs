//! What the target can do to a lane in one step, and what that takes of each slot.
//!
//! Nothing here names a target. An operation is an instruction if the cost model accepts it on a whole register, or if
//! a selection rule turns it into intrinsics, whose prices are then its own.

use super::dag::Dag;
use super::survey;
use crate::cost::{MAX_MODEL_RESOURCES, Model, Price};
use crate::ir::{Constant, Type};
use crate::ops::{Generic, Modes, Op};
use crate::rules::language::{Instance, TermId, TermKind};
use smallvec::SmallVec;

/// Prices are for this many lanes, so that narrow lanes are cheaper than wide ones.
pub const LANES: u32 = 64;

/// The units that each resource of the model has to do.
pub type Loads = [u32; MAX_MODEL_RESOURCES];

bitflags::bitflags! {
    /// The register files that hold a value.
    #[derive(Clone, Copy, Debug, PartialEq, Eq)]
    pub struct Files: u8 {
        const VECTOR = 1;
        const ACCUMULATOR = 2;
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Operand {
    Lanes(Files),
    /// The same in all lanes, as a shift's amount is.
    Uniform,
    /// Only this constant.
    Fixed(u64),
}

/// A selection rule.
#[derive(Clone, Debug)]
pub struct Selection {
    pub dag: Dag,
    pub left: TermId,
    pub right: TermId,
}

#[derive(Clone, Debug)]
pub struct Instruction {
    pub op: Op,
    pub ty: Type,
    pub operands: SmallVec<[(Type, Operand); 3]>,
    pub file: Files,
    pub loads: Loads,
    /// `None` where the back end takes the operation as it is.
    pub selection: Option<Selection>,
    /// The modes in which some rule in force selects it. For others, a find brings its own selection rule.
    pub selected_modes: Vec<Modes>,
}

pub struct Instructions {
    pub all: Vec<Instruction>,
    /// What it takes to copy one register to the other file.
    copy: Loads,
    vector_bits: u32,
}

impl Instructions {
    pub fn new<'r>(model: &Model, selection_rules: impl Iterator<Item = &'r Instance>) -> Instructions {
        let copy = model.price("vector.copy", Type::VOID, &[], &[]).legal().map(|price| loads_of(&price, 1));
        let mut table =
            Instructions { all: native(model), copy: copy.unwrap_or_default(), vector_bits: model.vector_bits.max(1) };
        for instance in selection_rules.filter(|instance| instance.conditions.is_empty()) {
            let dag = Dag { terms: instance.terms.clone() };
            table.insert(model, Selection { dag, left: instance.left, right: instance.right }, true);
        }
        let templates: Vec<Selection> = table.all.iter().filter_map(|each| each.selection.clone()).collect();
        for variant in templates.iter().flat_map(|template| survey::variants(model, template)) {
            table.insert(model, variant, false);
        }
        table
    }

    fn insert(&mut self, model: &Model, selection: Selection, is_in_force: bool) {
        let TermKind::Apply { modes, .. } = selection.dag[selection.left].kind else { return };
        let Some(mut new) = selected(model, selection) else { return };
        new.selected_modes.extend(is_in_force.then_some(modes));
        let same = |known: &&mut Instruction| (known.op, known.ty, &known.operands) == (new.op, new.ty, &new.operands);
        match self.all.iter_mut().find(same) {
            None => self.all.push(new),
            Some(known) if is_in_force => {
                new.selected_modes.append(&mut known.selected_modes);
                known.selected_modes.clone_from(&new.selected_modes);
                if new.loads.iter().sum::<u32>() < known.loads.iter().sum() {
                    *known = new;
                }
            }
            Some(_) => {}
        }
    }

    /// The instructions that can compute a term as it stands, each with whether it swaps the first two operands.
    pub fn matching<'s>(&'s self, dag: &'s Dag, term: TermId) -> impl Iterator<Item = (&'s Instruction, bool)> {
        let orders = self.all.iter().flat_map(|instruction| [(instruction, false), (instruction, true)]);
        orders.filter(move |&(instruction, swaps)| {
            let op = if swaps { dag.op(term).and_then(Op::swapped) } else { dag.op(term) };
            let fits = |(index, &(ty, kind)): (usize, &(Type, Operand))| {
                let operand = dag.operands(term)[if swaps && index < 2 { 1 - index } else { index }];
                dag[operand].ty == ty
                    && match kind {
                        Operand::Lanes(_) => true,
                        Operand::Uniform => dag.bits(operand).is_some() || dag.is_uniform_variable(operand),
                        Operand::Fixed(bits) => dag.bits(operand) == Some(bits),
                    }
            };
            op == Some(instruction.op)
                && dag[term].ty == instruction.ty
                && instruction.operands.iter().enumerate().all(fits)
        })
    }

    /// What it takes to bring lanes of this width to the other register file.
    pub fn crossing(&self, lane_bits: u32) -> Loads {
        self.copy.map(|units| units * (lane_bits * LANES / self.vector_bits))
    }
}

fn loads_of(price: &Price, times: u32) -> Loads {
    let mut loads = Loads::default();
    price.uses.iter().for_each(|&(resource, units)| loads[usize::from(resource)] += units * times);
    loads
}

/// The integer operations that need no intrinsic.
fn native(model: &Model) -> Vec<Instruction> {
    let mut found = Vec::new();
    for lane in [Type::I8, Type::I16, Type::I32] {
        let register = lane.with_lanes(model.vector_bits / lane.bits());
        for op in Op::all().filter(|op| op.generic().is_some() && op.is_lanewise() && !op.may_trap()) {
            if register.is_vector()
                && op.result_type(&[register; 2], None) == Ok(register)
                && let Some(price) = model.price(op.name(), register, &[register; 2], &[]).legal()
                && !(price.is_call || price.is_discouraged || price.is_inexact)
            {
                found.push(Instruction {
                    op,
                    ty: lane,
                    operands: [(lane, Operand::Lanes(Files::VECTOR)); 2].into_iter().collect(),
                    file: Files::VECTOR,
                    loads: loads_of(&price, LANES.div_ceil(register.lanes)),
                    selection: None,
                    selected_modes: vec![Modes::default()],
                });
            }
        }
    }
    found
}

/// `None` unless the rule's left side is one lane-wise operation, and the model accepts its right side.
fn selected(model: &Model, selection: Selection) -> Option<Instruction> {
    let Selection { dag, left, right } = &selection;
    let (op, ty) = (dag.op(*left)?, dag[*left].ty);
    if !op.is_lanewise() || op.is(Generic::Freeze) || !ty.is_vector() {
        return None;
    }
    // For each term, the variables whose bits it only moves, and the file that an instruction has left it in.
    let mut carried: Vec<Vec<TermId>> = vec![Vec::new(); dag.terms.len()];
    let mut files = vec![Files::VECTOR; dag.terms.len()];
    let mut loads = Loads::default();
    for term in dag.cone(&[*right], |_| false) {
        let operands = dag.operands(term);
        match dag.op(term) {
            None => carried[term].push(term),
            Some(op) if op.is_virtual() || op.is(Generic::Bitcast) || op.is(Generic::Freeze) => {
                carried[term] = operands.iter().flat_map(|&operand| carried[operand].clone()).collect();
                files[term] = files[operands[0]];
            }
            Some(_) if is_constant(dag, term) => {}
            Some(op) => {
                let types: Vec<Type> = operands.iter().map(|&operand| dag[operand].ty).collect();
                let constants: Vec<Option<&Constant>> = operands.iter().map(|&each| literal(dag, each)).collect();
                let price = model.price(op.name(), dag[term].ty, &types, &constants).legal()?;
                let added = loads_of(&price, LANES.div_ceil(ty.lanes));
                loads.iter_mut().zip(added).for_each(|(units, more)| *units += more);
                if price.accumulators.result || is_accumulator(model, dag[term].ty) {
                    files[term] = Files::ACCUMULATOR;
                }
                for (index, &operand) in operands.iter().enumerate() {
                    if price.accumulators.operands >> index & 1 == 1 || is_accumulator(model, types[index]) {
                        carried[operand].iter().for_each(|&variable| files[variable] = Files::ACCUMULATOR);
                    }
                }
            }
        }
    }
    let operand = |&term: &TermId| {
        let kind = match dag[term].kind {
            TermKind::Variable(_) => Operand::Lanes(files[term]),
            TermKind::UniformVariable(_) => Operand::Uniform,
            _ => Operand::Fixed(dag.bits(term)?),
        };
        Some((dag[term].ty.lane_type(), kind))
    };
    let operands = dag.operands(*left).iter().map(operand).collect::<Option<_>>()?;
    let file = files[*right];
    Some(Instruction {
        op,
        ty: ty.lane_type(),
        operands,
        file,
        loads,
        selection: Some(selection),
        selected_modes: vec![],
    })
}

fn is_constant(dag: &Dag, term: TermId) -> bool {
    dag.cone(&[term], |_| false).into_iter().all(|part| !dag.is_variable(part))
}

fn literal(dag: &Dag, term: TermId) -> Option<&Constant> {
    match &dag[term].kind {
        TermKind::Literal(constant) => Some(constant),
        _ => None,
    }
}

/// Whether it takes a move to read this type as words.
fn is_accumulator(model: &Model, ty: Type) -> bool {
    let words = Type::I32.with_lanes(ty.bits() / 32);
    ty.is_vector() && model.price("bitcast", ty, &[words], &[]).legal().is_some_and(|price| !price.uses.is_empty())
}
