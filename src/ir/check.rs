//! Whether a function is well formed: its types, its blocks and its SSA form.

use super::limits::MAX_LOOP_DEPTH;
use super::{BlockId, Call, Cfg, Compound, Function, Inst, InstId, Module, Opcode, Type, Value, typing};
use crate::diagnostic::Diagnostic;
use rustc_hash::FxHashSet;
use smallvec::SmallVec;

/// Checks a parsed function, or one that a later stage built. A declaration always passes.
pub fn check_function(module: &Module, function: &Function) -> Result<(), Diagnostic> {
    Checker::new(module, function).and_then(|checker| checker.check()).map_err(|(id, message)| {
        let inst = id.map(|id| &function[id]);
        let span = inst.and_then(|inst| inst.span).or(function.original).unwrap_or_default();
        let message = match (function.original, inst) {
            (Some(_), _) => message,
            (None, Some(inst)) => {
                format!("{message} (at {:?} of type `{}` in `@{}`)", inst.opcode, inst.ty, function.name)
            }
            (None, None) => format!("{message} (in `@{}`)", function.name),
        };
        module.source.error(span, message)
    })
}

type Checked<T = ()> = Result<T, (Option<InstId>, String)>;

fn require(holds: bool, message: impl FnOnce() -> String) -> Result<(), String> {
    if holds { Ok(()) } else { Err(message()) }
}

struct Checker<'a> {
    module: &'a Module,
    function: &'a Function,
    /// Each instruction's block and its position there.
    places: Vec<Option<(BlockId, usize)>>,
    /// Sorted, with one entry per edge. Unreachable blocks count.
    predecessors: Vec<Vec<BlockId>>,
    cfg: Cfg,
}

impl<'a> Checker<'a> {
    /// Checks the shape of the blocks, on which everything else relies.
    fn new(module: &'a Module, function: &'a Function) -> Checked<Checker<'a>> {
        let mut places = vec![None; function.insts.len()];
        let mut predecessors = vec![Vec::new(); function.blocks.len()];
        for block in function.block_ids() {
            let count = function[block].insts.len();
            require(count > 0, || "a block is empty".into()).map_err(|message| (None, message))?;
            let mut is_past_phis = false;
            for (position, (id, inst)) in function.insts_of(block).enumerate() {
                let fault = |message: &str| Err((Some(id), message.to_owned()));
                if places[id.index()].replace((block, position)).is_some() {
                    return fault("this instruction stands in two places");
                } else if inst.is_terminator() != (position + 1 == count) {
                    return fault("a block must have one terminator, at its end");
                } else if inst.opcode == Opcode::Phi && is_past_phis {
                    return fault("a `phi` must come before the other instructions of its block");
                } else if inst.blocks.iter().any(|named| named.index() >= function.blocks.len()) {
                    return fault("this instruction names a block that does not exist");
                } else if inst.is_terminator() && inst.blocks.contains(&BlockId::ENTRY) {
                    return fault("no branch may lead to the entry block");
                }
                is_past_phis |= inst.opcode != Opcode::Phi;
            }
            function.successors(block).iter().for_each(|next| predecessors[next.index()].push(block));
        }
        let cfg = Cfg::with_depth_limit(function, MAX_LOOP_DEPTH).map_err(|header| {
            (Some(function[header].insts[0]), format!("loops nest deeper here than the limit of {MAX_LOOP_DEPTH}"))
        })?;
        Ok(Checker { module, function, places, predecessors, cfg })
    }

    fn check(&self) -> Checked {
        for block in self.function.block_ids() {
            for (position, (id, inst)) in self.function.insts_of(block).enumerate() {
                let checked = self.check_uses(inst, block, position).and_then(|()| self.check_types(inst));
                checked.map_err(|message| (Some(id), message))?;
            }
        }
        Ok(())
    }

    fn check_uses(&self, inst: &Inst, block: BlockId, position: usize) -> Result<(), String> {
        if inst.opcode == Opcode::Phi {
            self.check_incoming(inst, block)?;
        }
        for (index, operand) in inst.operands.iter().enumerate() {
            let id = match *operand {
                Value::Inst(id) => id,
                Value::Param(index) if index as usize >= self.function.params.len() => {
                    return Err(format!("there is no parameter {index}"));
                }
                _ => continue,
            };
            let place = self.places.get(id.index()).copied().flatten().filter(|_| self.function[id].ty != Type::VOID);
            let (home, rank) = place.ok_or_else(|| format!("operand {} has no definition", index + 1))?;
            let (user, position) = match inst.opcode {
                Opcode::Debug(_) => continue,
                Opcode::Phi => (inst.blocks[index], usize::MAX),
                _ => (block, position),
            };
            let is_available = if home == user {
                rank < position
            } else {
                self.cfg.is_reachable(home) && self.cfg.dominates(home, user)
            };
            require(is_available || !self.cfg.is_reachable(user), || {
                format!("{} is not defined on every path that leads to this use", self.describe_value(id))
            })?;
        }
        Ok(())
    }

    fn check_incoming(&self, phi: &Inst, block: BlockId) -> Result<(), String> {
        require(phi.blocks.len() == phi.operands.len(), || "a `phi` needs one block for each value".into())?;
        let mut incoming: SmallVec<[_; 4]> = phi.blocks.iter().zip(&phi.operands).collect();
        incoming.sort_by_key(|&(from, _)| from);
        let predecessors = &self.predecessors[block.index()];
        if !incoming.iter().map(|&(from, _)| from).eq(predecessors) {
            let stranger = phi.blocks.iter().find(|from| predecessors.binary_search(from).is_err());
            let missing =
                predecessors.iter().find(|from| incoming.binary_search_by_key(from, |entry| entry.0).is_err());
            return Err(match (stranger, missing) {
                (Some(&from), _) => {
                    format!("this `phi` names {}, which does not branch here", self.describe_block(from))
                }
                (_, Some(&from)) => format!("this `phi` has no value for {}", self.describe_block(from)),
                _ => "a `phi` needs exactly one entry for each edge into its block".to_owned(),
            });
        }
        match incoming.windows(2).find(|pair| pair[0].0 == pair[1].0 && pair[0].1 != pair[1].1) {
            Some(pair) => Err(format!("this `phi` has two different values for {}", self.describe_block(*pair[0].0))),
            None => Ok(()),
        }
    }

    fn check_types(&self, inst: &Inst) -> Result<(), String> {
        let operands: SmallVec<[_; 4]> =
            inst.operands.iter().map(|operand| (self.function.type_of(operand), operand.as_constant())).collect();
        let same = |what: &str, actual: Type, wanted: Type| {
            require(actual == wanted, || format!("{what} must have type `{wanted}`, but has type `{actual}`"))
        };
        match (&inst.opcode, &operands[..]) {
            (Opcode::Simple(_) | Opcode::Gep(_) | Opcode::ExtractValue(_) | Opcode::InsertValue(_), _) => same(
                "the result",
                inst.ty,
                typing::result_type(&self.module.layout, &inst.opcode, &operands, Some(inst.ty))?,
            ),
            (Opcode::Load { .. }, &[(address, _)]) => self.check_access(address, inst.ty),
            (Opcode::Store { .. }, &[(value, _), (address, _)]) => self.check_access(address, value),
            (Opcode::Alloca { allocated, .. }, [] | [_]) => {
                let is_count = |&(count, _): &typing::Operand| count.is_int() && !count.is_vector();
                require(operands.iter().all(is_count), || "the count of an `alloca` must be an integer".into())?;
                self.check_access(inst.ty, *allocated)
            }
            (Opcode::Phi, _) => operands.iter().try_for_each(|&(ty, _)| same("each incoming value", ty, inst.ty)),
            (Opcode::Call(call), [.., (callee, _)]) => {
                require(callee.is_pointer(), || format!("the callee must be a pointer, but has type `{callee}`"))?;
                self.check_call(inst, call)
            }
            (Opcode::Br, []) if inst.blocks.len() == 1 => Ok(()),
            (Opcode::Br, &[(condition, _)]) if inst.blocks.len() == 2 => same("the condition", condition, Type::I1),
            (Opcode::Switch, &[(tested, _), ref cases @ ..]) if inst.blocks.len() == operands.len() => {
                require(tested.is_int() && !tested.is_vector(), || {
                    format!("`switch` needs an integer, but has `{tested}`")
                })?;
                let mut seen = FxHashSet::default();
                cases.iter().try_for_each(|&(ty, case)| {
                    same("each case", ty, tested)?;
                    require(case.is_some_and(|case| seen.insert(case)), || {
                        "the cases must be distinct constants".into()
                    })
                })
            }
            (Opcode::Ret, []) => same("the returned value", Type::VOID, self.function.result),
            (Opcode::Ret, &[(value, _)]) => same("the returned value", value, self.function.result),
            (Opcode::Unreachable, []) | (Opcode::Debug(_) | Opcode::Other { .. }, _) => Ok(()),
            _ => Err(format!(
                "this instruction cannot have {} operands and {} blocks",
                operands.len(),
                inst.blocks.len()
            )),
        }
    }

    fn check_access(&self, address: Type, accessed: Type) -> Result<(), String> {
        require(!address.is_vector(), || format!("the address must be one pointer, but has type `{address}`"))?;
        let is_opaque = matches!(self.module.layout.resolve(accessed).as_compound(), Some(Compound::Named(_)));
        require(!is_opaque, || format!("`{accessed}` is opaque, so it has no size"))?;
        typing::check_address(address, accessed).map(drop)
    }

    /// A call must agree with the type that it spells, and with an intrinsic's declaration.
    /// LLVM lets it disagree with any other function, as C does.
    fn check_call(&self, inst: &Inst, call: &Call) -> Result<(), String> {
        let bundled: usize = call.bundles.iter().map(|&(_, count)| count as usize).sum();
        require(inst.operands.len() == call.arguments.len() + bundled + 1, || {
            "the call's operands are miscounted".into()
        })?;
        if let Some(Compound::Function { result, params, variadic }) = call.signature.and_then(Type::as_compound) {
            self.check_arguments(inst, *result, params, *variadic)?;
        }
        let intrinsic =
            inst.callee().filter(|name| name.starts_with("llvm.")).and_then(|name| self.module.function(name));
        let Some(callee) = intrinsic else { return Ok(()) };
        let params: SmallVec<[_; 8]> = callee.params.iter().map(|param| param.ty).collect();
        self.check_arguments(inst, callee.result, &params, callee.variadic)?;
        let mut pairs = callee.params.iter().zip(inst.arguments());
        match pairs.position(|(param, argument)| argument.as_constant().is_none() && param.has_attribute("immarg")) {
            Some(index) => Err(format!("argument {} of `@{}` must be a constant", index + 1, callee.name)),
            None => Ok(()),
        }
    }

    fn check_arguments(&self, inst: &Inst, result: Type, params: &[Type], variadic: bool) -> Result<(), String> {
        let (wanted, given) = (params.len(), inst.arguments().len());
        require(given == wanted || variadic && given > wanted, || {
            format!("the callee takes {wanted} arguments, but the call passes {given}")
        })?;
        for (index, (&param, argument)) in params.iter().zip(inst.arguments()).enumerate() {
            let ty = self.function.type_of(argument);
            require(ty == param, || format!("argument {} must have type `{param}`, but has type `{ty}`", index + 1))?;
        }
        require(inst.ty == result, || format!("the callee returns `{result}`, not `{}`", inst.ty))
    }

    fn describe_value(&self, id: InstId) -> String {
        match (self.function[id].name, self.function[id].span) {
            (Some(name), _) => format!("`%{name}`"),
            (None, Some(span)) => format!("the value from line {}", self.module.source.line_of(span)),
            (None, None) => format!("a {:?} of type `{}`", self.function[id].opcode, self.function[id].ty),
        }
    }

    fn describe_block(&self, block: BlockId) -> String {
        match (self.function[block].name, self.function.terminator(block).span) {
            (Some(name), _) => format!("`%{name}`"),
            (None, Some(span)) => format!("the block that ends on line {}", self.module.source.line_of(span)),
            (None, None) => format!("block {}", block.0),
        }
    }
}
