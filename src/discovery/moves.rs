//! Short sequences of the target's lane moves, for a shuffle that the input spells out.
//!
//! Here a value is a register of numbered bytes, so one fingerprint says all there is to know about it. Each move is
//! tried as the last, which fixes some bytes of its operands, and those are looked up among the results of two moves.

use super::dag::Dag;
use super::draft::Draft;
use crate::cost::Model;
use crate::graph::{Graph, Id};
use crate::ir::{Constant, Flags, Type};
use crate::ops::{Datum, FpMode, Machine, Modes, Op};
use crate::rules::language::{TermId, TermKind};
use rustc_hash::FxHashSet;

/// Shuffle modes and shifts lie below this.
const CONTROLS: u64 = 64;
/// Two registers of numbered bytes must fit the numbers.
const MAX_BYTES: u32 = 128;

/// For each byte of a register, its number among those of the inputs, or `None` if any will do.
type Bytes = Vec<Option<u8>>;

/// One lane-moving operation of the input, on one or two whole registers.
#[derive(Clone, Debug)]
pub struct Shuffle {
    dag: Dag,
    root: TermId,
}

/// An intrinsic on two registers, with a value for each of its other operands.
pub struct Move {
    op: Op,
    controls: Vec<u64>,
    sources: Vec<u8>,
}

struct Value {
    bytes: Vec<u8>,
    /// The move and its operands. An input has none.
    made_by: Option<(usize, [usize; 2])>,
    moves: u32,
}

impl Shuffle {
    pub fn of(graph: &Graph, id: Id) -> Option<Shuffle> {
        let node = graph.node(id);
        let is_register = |ty: Type| ty.is_vector() && ty.is_numeric() && ty.bits() == graph.model.vector_bits;
        let op = node.operation()?.op;
        if !op.moves_lanes() || op.is_lanewise() || op.is_virtual() || !is_register(node.ty) {
            return None;
        }
        let (mut dag, mut registers, mut operands) = (Dag::default(), Vec::new(), Vec::new());
        for &child in &node.children {
            let (class, ty) = (graph.find(child), graph.ty(child));
            operands.push(match (graph.constant(class), registers.iter().find(|(known, _)| *known == class)) {
                (Some(constant), _) => dag.add(TermKind::Literal(constant.clone()), ty),
                (None, Some(&(_, variable))) => variable,
                _ if is_register(ty) && registers.len() < 2 => registers.push_mut((class, dag.variable(ty, false))).1,
                _ => return None,
            });
        }
        let root = dag.apply(op, Modes::default(), node.ty, &operands);
        Some(Shuffle { dag, root }).filter(|_| !registers.is_empty())
    }

    fn inputs(&self) -> Vec<TermId> {
        (0..self.root).filter(|&term| self.dag.is_variable(term)).collect()
    }

    fn wanted(&self) -> Option<Bytes> {
        let mut machine = Machine::new(0, 0);
        let inputs = self.inputs();
        let operand = |&term: &TermId| match &self.dag[term].kind {
            TermKind::Literal(constant) => Datum::from_constant(constant, &mut machine),
            _ => Some(numbered(self.dag[term].ty, inputs.iter().position(|&input| input == term)?)),
        };
        let operands: Vec<Datum> = self.dag.operands(self.root).iter().map(operand).collect::<Option<_>>()?;
        moved(self.dag.op(self.root)?, self.dag[self.root].ty, &operands)
    }

    /// A rule with the fewest moves that the search reaches, if it ends within `steps`.
    pub fn search(&self, moves: &[Move], mut steps: u64) -> Option<Draft> {
        let wanted = self.wanted()?;
        let values = values(moves, self.inputs().len(), wanted.len());
        let mut best: Option<(u32, usize, [usize; 2])> = None;
        for (index, last) in moves.iter().enumerate() {
            let Some(demands) = last.demands(&wanted) else { continue };
            let mut cheapest = |demand: &[Option<u8>]| {
                let meets = |value: &Value| {
                    demand.iter().zip(&value.bytes).all(|(wanted, byte)| wanted.is_none_or(|wanted| wanted == *byte))
                };
                steps = steps.checked_sub(values.len() as u64 / 16)?;
                values.iter().position(meets)
            };
            let (first, second) = demands.split_at(wanted.len());
            if let Some(operands) = cheapest(first).and_then(|first| Some([first, cheapest(second)?])) {
                let count =
                    values[operands[0]].moves + if operands[0] == operands[1] { 0 } else { values[operands[1]].moves };
                best = best.into_iter().chain([(count, index, operands)]).min();
            }
        }
        let (_, last, operands) = best?;
        let mut dag = self.dag.clone();
        let right = self.build(&mut dag, moves, &values, (last, operands));
        let right = dag.cast(right, self.dag[self.root].ty);
        Some(Draft { dag, left: self.root, right, conditions: Vec::new(), types: None, fp: FpMode::Exact })
    }

    fn build(&self, dag: &mut Dag, moves: &[Move], values: &[Value], (index, operands): (usize, [usize; 2])) -> TermId {
        let register = Type::I32.with_lanes(self.dag[self.root].ty.bits() / 32);
        let mut terms = Vec::new();
        for operand in operands {
            let term = match values[operand].made_by {
                Some(making) => self.build(dag, moves, values, making),
                None => self.inputs()[operand],
            };
            terms.push(dag.cast(term, register));
        }
        terms.extend(moves[index].controls.iter().map(|&control| dag.literal(Type::I32, control)));
        dag.apply(moves[index].op, Modes::default(), register, &terms)
    }
}

impl Move {
    /// Every distinct move that the model accepts.
    pub fn all(model: &Model) -> Vec<Move> {
        let register = Type::I32.with_lanes(model.vector_bits / 32);
        let is_numberable = register.is_vector() && register.bits() <= 8 * MAX_BYTES;
        let mut found: Vec<Move> = Vec::new();
        for op in Op::all().filter(|op| is_numberable && op.is_device_intrinsic() && op.moves_lanes()) {
            let Some(count) = op.arity().and_then(|arity| arity.checked_sub(2)).filter(|&count| count > 0) else {
                continue;
            };
            let types: Vec<Type> = [register; 2].into_iter().chain(vec![Type::I32; count]).collect();
            for control in (0..CONTROLS).filter(|_| op.result_type(&types, None) == Ok(register)) {
                let controls: Vec<u64> = vec![0; count - 1].into_iter().chain([control]).collect();
                let constants: Vec<Constant> = controls.iter().map(|&each| Constant::splat(Type::I32, each)).collect();
                let known: Vec<Option<&Constant>> =
                    [None, None].into_iter().chain(constants.iter().map(Some)).collect();
                let settings = controls.iter().map(|&each| Datum::from_bits(Type::I32, [each]));
                let operands: Vec<Datum> =
                    [0, 1].map(|index| numbered(register, index)).into_iter().chain(settings).collect();
                if model.price(op.name(), register, &types, &known).legal().is_some()
                    && let Some(sources) = moved(op, register, &operands).and_then(|bytes| bytes.into_iter().collect())
                    && found.iter().all(|other| other.sources != sources)
                {
                    found.push(Move { op, controls, sources });
                }
            }
        }
        found
    }

    /// What the two operands, end to end, must hold for the result to be `wanted`.
    fn demands(&self, wanted: &Bytes) -> Option<Bytes> {
        let mut demands = vec![None; 2 * wanted.len()];
        for (&source, &byte) in self.sources.iter().zip(wanted).filter(|(_, byte)| byte.is_some()) {
            if std::mem::replace(&mut demands[usize::from(source)], byte).is_some_and(|other| Some(other) != byte) {
                return None;
            }
        }
        Some(demands)
    }
}

/// The inputs and all that up to two moves make of them, in that order.
fn values(moves: &[Move], inputs: usize, size: usize) -> Vec<Value> {
    let input = |index: usize| Value {
        bytes: (0..size).map(|at| (index * size + at) as u8).collect(),
        made_by: None,
        moves: 0,
    };
    let mut values: Vec<Value> = (0..inputs).map(input).collect();
    let mut seen: FxHashSet<Vec<u8>> = values.iter().map(|value| value.bytes.clone()).collect();
    for count in 1..=2 {
        let newest = (0..values.len()).filter(|&value| values[value].moves + 1 == count);
        let pairs = newest
            .flat_map(|value| (0..inputs).flat_map(move |other| [[value, other], [other, value]]).chain([[value; 2]]));
        for operands in pairs.collect::<Vec<_>>() {
            let both = [&values[operands[0]].bytes[..], &values[operands[1]].bytes].concat();
            for (index, each) in moves.iter().enumerate() {
                let bytes: Vec<u8> = each.sources.iter().map(|&source| both[usize::from(source)]).collect();
                if seen.insert(bytes.clone()) {
                    values.push(Value { bytes, made_by: Some((index, operands)), moves: count });
                }
            }
        }
    }
    values
}

/// The register whose bytes count on from those of the `index` before it.
fn numbered(ty: Type, index: usize) -> Datum {
    let size = u64::from(ty.bits() / 8);
    let bytes = Datum::from_bits(Type::I8.with_lanes(size as u32), (0..size).map(|at| index as u64 * size + at));
    Datum { ty, cells: bytes.view(ty.lane_bits()) }
}

fn moved(op: Op, ty: Type, operands: &[Datum]) -> Option<Bytes> {
    let result = op.evaluate(&mut Machine::new(0, 0), Flags::empty(), ty, &operands.iter().collect::<Vec<_>>()).ok()?;
    Some(result.view(8).iter().map(|cell| (!cell.is_poison() && cell.undef == 0).then(|| cell.value() as u8)).collect())
}
