//! Building values. Constants fold as they meet, and the commonest identities never reach the graph.

use crate::graph::affine::Monomial;
use crate::graph::{Access, Address, Affine, GraphBuilder, Id, Kind, Node, Operation, Place, Var};
use crate::ir::{Compound, Constant, Element, Flags, Shared, Type};
use crate::ops::{Generic, Op, RegionOp};
use smallvec::SmallVec;

impl GraphBuilder<'_> {
    pub fn literal(&mut self, constant: Constant) -> Id {
        let ty = constant.ty;
        self.add(Node::value(Kind::Constant(constant), ty, &[]))
    }

    /// `value` in every lane.
    pub fn int(&mut self, ty: Type, value: i64) -> Id {
        self.literal(Constant::splat(ty, value as u64))
    }

    pub fn read(&mut self, var: Var) -> Id {
        self.add(Node::value(Kind::Var(var), self.var(var).ty, &[]))
    }

    /// The value of an operation whose operands are all constant.
    pub fn fold(&self, operation: Operation, ty: Type, operands: &[Id]) -> Option<Constant> {
        let constants: SmallVec<[_; 4]> =
            operands.iter().map(|&operand| self.constant(operand)).collect::<Option<_>>()?;
        operation
            .op
            .fold_on(self.model.arithmetic, operation.flags, operation.modes, ty, &constants)
            .filter(|_| ty.is_numeric())
    }

    /// `place` is kept only for an operation that may trap.
    pub fn apply(&mut self, operation: Operation, ty: Type, operands: &[Id], place: Option<Place>) -> Id {
        match self.fold(operation, ty, operands) {
            Some(constant) => self.literal(constant),
            None if operation.op.is_virtual()
                && let Some(bits) = self.bits_of(&Node::value(Kind::Apply(operation), ty, operands)) =>
            {
                self.lanes(ty, &bits)
            }
            None => {
                let mut node = Node::value(Kind::Apply(operation), ty, operands);
                if self.may_trap(operation.op, operands) {
                    node.place = place;
                    if place.is_none() && matches!(operation.op.generic(), Some(Generic::UDiv | Generic::URem)) {
                        node.children[1] = self.safe_divisor(operands[1]);
                    }
                }
                self.add(node)
            }
        }
    }

    /// Whether an operation has to wait for the tests before it. A divisor's range is no licence to divide early:
    /// it holds only where the divisor is not poison, and a test may be what rules that out.
    pub fn may_trap(&self, op: Op, operands: &[Id]) -> bool {
        if !op.may_trap() {
            return false;
        }
        match RegionOp::of(op) {
            Some(kind) => self.constant(operands[kind.offset_operand()]).is_none(),
            None => operands.get(1).is_none_or(|&divisor| !self.is_positive_literal(divisor)),
        }
    }

    /// A constant with a poison lane has no range.
    fn is_positive_literal(&self, class: Id) -> bool {
        matches!(self.definition(class).kind, Kind::Constant(_)) && self.range(class).min > 0
    }

    /// The same unsigned divisor wherever dividing by it is defined, and never zero or poison. A recipe for an
    /// operation that cannot trap, such as `frem`, has no place, so its divisions may run on any operands.
    fn safe_divisor(&mut self, divisor: Id) -> Id {
        let node = self.definition(divisor);
        let is_safe_already = node.is(Generic::UMax)
            && self.definition(node.children[0]).is(Generic::Freeze)
            && self.integer(node.children[1]) == Some(1);
        // A vector is divided lane by lane, and each lane then comes here.
        if is_safe_already || node.ty.is_vector() {
            return divisor;
        }
        let frozen = self.op(Generic::Freeze, &[divisor]);
        self.op_with(Generic::UMax, frozen, 1)
    }

    /// A generic operation whose operands decide its type.
    pub fn op(&mut self, generic: impl Into<Generic>, operands: &[Id]) -> Id {
        let generic = generic.into();
        let ty = Op::from(generic).result_type(&self.types(operands), None).unwrap_or_else(|error| panic!("{error}"));
        self.deciding_operand(generic, operands)
            .unwrap_or_else(|| self.apply(Operation::plain(generic), ty, operands, None))
    }

    /// The operand that an operation comes down to, because of a constant among them.
    pub(super) fn deciding_operand(&self, generic: Generic, operands: &[Id]) -> Option<Id> {
        use Generic::*;
        let is =
            |index: usize, value: i64| operands.get(index).and_then(|&operand| self.integer(operand)) == Some(value);
        Some(match generic {
            Add | Sub | Or | Xor | Shl | LShr | AShr if is(1, 0) => operands[0],
            Add | Or if is(0, 0) => operands[1],
            Mul | UDiv if is(1, 1) => operands[0],
            And if is(1, -1) => operands[0],
            And if is(0, -1) => operands[1],
            Select if is(0, -1) => operands[1],
            Select if is(0, 0) => operands[2],
            _ => return None,
        })
    }

    /// Like [`GraphBuilder::op`], for an instruction of the target that is wanted as it is: it neither folds nor is
    /// rewritten.
    pub fn machine_op(&mut self, op: impl Into<Op>, ty: Type, operands: &[Id]) -> Id {
        self.origin.is_final = true;
        let class = self.add(Node::value(Kind::Apply(Operation::plain(op)), ty, operands));
        self.origin.is_final = false;
        class
    }

    /// An operation with a constant second operand.
    pub fn op_with(&mut self, generic: impl Into<Generic>, operand: Id, value: i64) -> Id {
        let is_power_of_two = value > 0 && value.count_ones() == 1;
        let (generic, value) = match generic.into() {
            Generic::UDiv if is_power_of_two => (Generic::LShr, value.ilog2().into()),
            Generic::URem if is_power_of_two => (Generic::And, value - 1),
            other => (other, value),
        };
        let constant = self.int(self.ty(operand), value);
        self.op(generic, &[operand, constant])
    }

    /// An operation whose result type has to be stated.
    pub fn cast(&mut self, cast: Generic, ty: Type, operand: Id) -> Id {
        if self.ty(operand) == ty { operand } else { self.apply(Operation::plain(cast), ty, &[operand], None) }
    }

    /// Truncates, or extends with `extension`.
    pub fn resize(&mut self, extension: Generic, ty: Type, operand: Id) -> Id {
        self.cast(if ty.lane_bits() < self.ty(operand).lane_bits() { Generic::Trunc } else { extension }, ty, operand)
    }

    pub fn plus(&mut self, operand: Id, amount: i64) -> Id {
        let node = self.definition(operand);
        match node.children[..] {
            [inner, right]
                if node.is(Generic::Add)
                    && let Some(known) = self.integer(right) =>
            {
                self.op_with(Generic::Add, inner, known.wrapping_add(amount))
            }
            _ => self.op_with(Generic::Add, operand, amount),
        }
    }

    pub fn times(&mut self, operand: Id, factor: i64) -> Id {
        match factor > 0 && factor.count_ones() == 1 && factor.ilog2() < self.ty(operand).lane_bits() {
            true => self.op_with(Generic::Shl, operand, factor.ilog2().into()),
            false => self.op_with(Generic::Mul, operand, factor),
        }
    }

    /// With typed pointers, the pointer cast to point at `pointee`.
    pub fn pointer_to(&mut self, pointee: Type, pointer: Id) -> Id {
        match self.ty(pointer).element {
            Element::Ptr { space, pointee: Some(_) } => self.cast(
                Generic::Bitcast,
                Type::scalar(Element::Ptr { space, pointee: Some(Shared::new(pointee)) }),
                pointer,
            ),
            _ => pointer,
        }
    }

    /// `pointer + stride x index`, in bytes.
    pub fn step_pointer(&mut self, pointer: Id, stride: u64, index: Id) -> Id {
        let source = if stride == 1 { Type::I8 } else { Type::compound(Compound::Array(stride, Type::I8)) };
        let pointer = self.pointer_to(source, pointer);
        self.add(Node::value(Kind::Gep { source, flags: Flags::empty() }, self.ty(pointer), &[pointer, index]))
    }

    pub fn offset_pointer(&mut self, pointer: Id, bytes: i64) -> Id {
        if bytes == 0 {
            return pointer;
        }
        let node = self.definition(pointer);
        match (&node.kind, &node.children[..]) {
            (Kind::Gep { source: Type::I8, .. }, &[inner, index]) if let Some(known) = self.integer(index) => {
                self.offset_pointer(inner, known.wrapping_add(bytes))
            }
            _ => {
                let index = self.int(self.index_type(pointer), bytes);
                self.step_pointer(pointer, 1, index)
            }
        }
    }

    pub fn pointer_bits(&mut self, pointer: Id) -> Id {
        self.cast(Generic::PtrToInt, self.index_type(pointer), pointer)
    }

    /// Computes an address with the terms that change least often first, so that they can leave loops.
    pub fn pointer_at(&mut self, address: &Address) -> Id {
        let ty = self.index_type(address.base);
        let mut terms: Vec<(Id, i64)> =
            address.offset.terms.iter().map(|(monomial, stride)| (self.product(ty, monomial), *stride)).collect();
        terms.sort_by_key(|&(index, _)| self.region(self.region_of(index)).depth);
        let pointer = terms.into_iter().fold(address.base, |pointer, (index, stride)| {
            let zero = self.int(ty, 0);
            let index = if stride < 0 { self.op(Generic::Sub, &[zero, index]) } else { index };
            self.step_pointer(pointer, stride.unsigned_abs(), index)
        });
        self.offset_pointer(pointer, address.offset.constant)
    }

    pub fn evaluate(&mut self, ty: Type, affine: &Affine) -> Id {
        let zero = self.int(ty, 0);
        let sum = affine.terms.iter().fold(zero, |sum, (monomial, coefficient)| {
            let product = self.product(ty, monomial);
            let term = self.times(product, coefficient.wrapping_abs());
            self.op(if *coefficient < 0 { Generic::Sub } else { Generic::Add }, &[sum, term])
        });
        self.plus(sum, affine.constant)
    }

    fn product(&mut self, ty: Type, monomial: &Monomial) -> Id {
        let factors: Monomial = monomial.iter().map(|&atom| self.resize(Generic::SExt, ty, atom)).collect();
        factors[1..].iter().fold(factors[0], |product, &factor| self.op(Generic::Mul, &[product, factor]))
    }

    pub fn load(&mut self, ty: Type, pointer: Id, access: Access, place: Place) -> Id {
        let pointer = self.pointer_to(ty, pointer);
        self.add(Node { place: Some(place), ..Node::value(Kind::Load(access), ty, &[pointer]) })
    }

    pub fn store(&mut self, value: Id, pointer: Id, access: Access, place: Place) -> Id {
        let pointer = self.pointer_to(self.ty(value), pointer);
        self.add(Node::statement(Kind::Store(access), place, &[value, pointer]))
    }

    /// `class` with some classes replaced, following definitions. `replace` answers `None` for a class to look into.
    /// The result is `None` if that meets a variable or a placed value, or goes too deep.
    pub fn substitute(&mut self, class: Id, replace: &impl Fn(&Self, Id) -> Option<Id>) -> Option<Id> {
        /// Index arithmetic is far smaller.
        const MAX_VISITS: u32 = 64;
        self.substitute_within(class, replace, &mut { MAX_VISITS })
    }

    fn substitute_within(
        &mut self,
        class: Id,
        replace: &impl Fn(&Self, Id) -> Option<Id>,
        visits: &mut u32,
    ) -> Option<Id> {
        *visits = visits.checked_sub(1)?;
        if let Some(replacement) = replace(self, class) {
            return Some(replacement);
        }
        let mut node = self.definition(class).clone();
        if node.place.is_some() || matches!(node.kind, Kind::Var(_)) {
            return None;
        }
        for child in &mut node.children {
            *child = self.substitute_within(*child, replace, visits)?;
        }
        Some(match node.kind {
            Kind::Apply(operation) => self.apply(operation, node.ty, &node.children, None),
            _ => self.add(node),
        })
    }
}
