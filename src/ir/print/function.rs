//! Functions as text.

use super::{commas, flag_words, keyword_and_flags, spaced};
use crate::ir::{BlockId, Call, Element, Flags, Function, Inst, Name, Opcode, Piece, Type, Value, keywords, names};
use rustc_hash::FxHashMap;
use std::fmt::{self, Display, Formatter, Write};

impl Function {
    /// The function's text, from its data, with a final newline.
    pub fn print(&self) -> String {
        format!("{}\n", Printer::new(self))
    }
}

#[derive(Clone, Copy)]
enum Label {
    Name(Name),
    Number(u32),
    /// Of an instruction that stands in no block, which only a faulty function uses.
    Unplaced,
}

impl Display for Label {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        match self {
            Label::Name(name) => f.write_str(&names::quote(name)),
            Label::Number(number) => number.fmt(f),
            Label::Unplaced => f.write_str("<unplaced>"),
        }
    }
}

/// A function, with a unique label for each of its values and blocks.
pub(super) struct Printer<'a> {
    function: &'a Function,
    params: Vec<Label>,
    blocks: Vec<Label>,
    insts: Vec<Label>,
}

impl<'a> Printer<'a> {
    pub(super) fn new(function: &'a Function) -> Printer<'a> {
        let results = || function.placed_insts().filter(|(_, inst)| inst.ty != Type::VOID);
        // A second bearer of a name gets a suffix, which must not take a name that something else wishes for.
        let wishes = (function.params.iter().map(|param| param.name))
            .chain(function.blocks.iter().map(|block| block.name))
            .chain(results().map(|(_, inst)| inst.name));
        let mut bearers: FxHashMap<Name, u32> = wishes.flatten().map(|name| (name, 0)).collect();
        let mut grant = |wish: Option<Name>| {
            let Some(wish) = wish.filter(|wish| !wish.is_empty()) else { return Label::Unplaced };
            loop {
                let count = bearers.entry(wish).or_default();
                let suffix = std::mem::replace(count, *count + 1);
                if suffix == 0 {
                    return Label::Name(wish);
                }
                let name = format!("{wish}.{suffix}").into();
                if let std::collections::hash_map::Entry::Vacant(entry) = bearers.entry(name) {
                    entry.insert(1);
                    return Label::Name(name);
                }
            }
        };
        // Blocks choose before instructions, since `blockaddress` names them from outside.
        let mut params: Vec<_> = function.params.iter().map(|param| grant(param.name)).collect();
        let mut blocks: Vec<_> = function.blocks.iter().map(|block| grant(block.name)).collect();
        let mut insts = vec![Label::Unplaced; function.insts.len()];
        results().for_each(|(id, inst)| insts[id.index()] = grant(inst.name));

        let mut next = 0;
        let mut number = |label: &mut Label| {
            if matches!(label, Label::Unplaced) {
                (*label, next) = (Label::Number(next), next + 1);
            }
        };
        params.iter_mut().for_each(&mut number);
        for block in function.block_ids() {
            number(&mut blocks[block.index()]);
            let results = function.insts_of(block).filter(|(_, inst)| inst.ty != Type::VOID);
            results.for_each(|(id, _)| number(&mut insts[id.index()]));
        }
        Printer { function, params, blocks, insts }
    }

    fn value(&self, value: &Value) -> impl Display {
        fmt::from_fn(move |f| match value {
            Value::Inst(id) => write!(f, "%{}", self.insts[id.index()]),
            Value::Param(index) => write!(f, "%{}", self.params[*index as usize]),
            Value::Constant(constant) => constant.fmt(f),
        })
    }

    fn typed(&self, value: &Value) -> impl Display {
        fmt::from_fn(move |f| write!(f, "{} {}", self.function.type_of(value), self.value(value)))
    }

    fn operands(&self, values: &[Value]) -> impl Display {
        commas(values.iter().map(|value| self.typed(value)))
    }

    fn label(&self, block: BlockId) -> impl Display {
        fmt::from_fn(move |f| write!(f, "label %{}", self.blocks[block.index()]))
    }

    fn write_inst(&self, f: &mut Formatter<'_>, inst: &Inst) -> fmt::Result {
        use keywords::Form;
        let (ty, operands) = (inst.ty, self.operands(&inst.operands));
        let flags = |keyword| flag_words(inst.flags & keywords::allowed_flags(keyword));
        let aligned =
            |align: Option<u32>| fmt::from_fn(move |f| align.map_or(Ok(()), |align| write!(f, ", align {align}")));
        match &inst.opcode {
            Opcode::Simple(name) => {
                write!(f, "{} ", keyword_and_flags(*name, inst.flags))?;
                match (keywords::form(name.split('.').next().unwrap_or_default()), &inst.operands[..]) {
                    (Some(Form::Cast), _) => write!(f, "{operands} to {ty}"),
                    (Some(Form::IntBinary | Form::FloatBinary | Form::Compare), [left, right]) => {
                        write!(f, "{}, {}", self.typed(left), self.value(right))
                    }
                    _ => operands.fmt(f),
                }
            }
            Opcode::ExtractValue(path) => write!(f, "extractvalue {operands}, {}", commas(path)),
            Opcode::InsertValue(path) => write!(f, "insertvalue {operands}, {}", commas(path)),
            Opcode::Gep(source) => write!(f, "getelementptr{} {source}, {operands}", flags("getelementptr")),
            Opcode::Load { align } => write!(f, "load{} {ty}, {operands}{}", flags("load"), aligned(*align)),
            Opcode::Store { align } => write!(f, "store{} {operands}{}", flags("store"), aligned(*align)),
            Opcode::Alloca { allocated, align } => {
                write!(
                    f,
                    "alloca {allocated}{}{operands}{}",
                    if inst.operands.is_empty() { "" } else { ", " },
                    aligned(*align)
                )?;
                match ty.element {
                    Element::Ptr { space: space @ 1.., .. } => write!(f, ", addrspace({space})"),
                    _ => Ok(()),
                }
            }
            Opcode::Phi => {
                let entries = inst.operands.iter().zip(&inst.blocks).map(|(value, from)| {
                    fmt::from_fn(move |f| write!(f, "[ {}, %{} ]", self.value(value), self.blocks[from.index()]))
                });
                write!(f, "phi{} {ty} {}", flags("phi"), commas(entries))
            }
            Opcode::Call(call) => self.write_call(f, inst, call),
            Opcode::Br => {
                let separator = if inst.operands.is_empty() { "" } else { ", " };
                write!(f, "br {operands}{separator}{}", commas(inst.blocks.iter().map(|&block| self.label(block))))
            }
            Opcode::Switch => {
                let mut arms = inst.operands.iter().zip(&inst.blocks).enumerate();
                arms.try_for_each(|(index, (value, &block))| match index {
                    0 => writeln!(f, "switch {}, {} [", self.typed(value), self.label(block)),
                    _ => writeln!(f, "    {}, {}", self.typed(value), self.label(block)),
                })?;
                f.write_str("  ]")
            }
            Opcode::Ret if inst.operands.is_empty() => f.write_str("ret void"),
            Opcode::Ret => write!(f, "ret {operands}"),
            Opcode::Unreachable => f.write_str("unreachable"),
            Opcode::Debug(template) | Opcode::Other { template, .. } => {
                template.0.iter().try_for_each(|piece| match piece {
                    Piece::Text(text) => f.write_str(text),
                    Piece::Operand(index) => self.value(&inst.operands[*index as usize]).fmt(f),
                    Piece::Block(index) => write!(f, "%{}", self.blocks[inst.blocks[*index as usize].index()]),
                })
            }
        }
    }

    fn write_call(&self, f: &mut Formatter<'_>, inst: &Inst, call: &Call) -> fmt::Result {
        let (callee, rest) = inst.operands.split_last().expect("a call has a callee");
        let (arguments, mut bundled) = rest.split_at(call.arguments.len());
        let arguments = arguments.iter().zip(&call.arguments).map(|(value, attributes)| {
            let ty = self.function.type_of(value);
            fmt::from_fn(move |f| write!(f, "{ty}{} {}", spaced(&attributes.join(" ")), self.value(value)))
        });
        if let Some(tail) = call.tail {
            write!(f, "{tail} ")?;
        }
        write!(
            f,
            "call{}{} {}",
            flag_words(inst.flags & Flags::FAST),
            spaced(&call.prefix),
            call.signature.unwrap_or(inst.ty)
        )?;
        write!(f, " {}({}){}", self.value(callee), commas(arguments), spaced(&call.suffix))?;
        for (index, &(tag, count)) in call.bundles.iter().enumerate() {
            let values = bundled.split_off(..count as usize).expect("a call has the operands of its bundles");
            write!(f, "{}\"{tag}\"({})", if index == 0 { " [ " } else { ", " }, self.operands(values))?;
        }
        if call.bundles.is_empty() { Ok(()) } else { f.write_str(" ]") }
    }
}

impl Display for Printer<'_> {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        let function = self.function;
        let params = function.params.iter().zip(&self.params).map(|(param, label)| {
            let label = if function.is_declaration() { String::new() } else { format!(" %{label}") };
            format!("{}{}{label}", param.ty, spaced(&param.attributes.join(" ")))
        });
        let params = commas(params.chain(function.variadic.then(|| "...".to_owned())));
        let keyword = if function.is_declaration() { "declare" } else { "define" };
        write!(f, "{keyword}{} {} @{}", spaced(&function.prefix), function.result, function.name)?;
        write!(f, "({params}){}", spaced(&function.suffix))?;
        if function.is_declaration() {
            return Ok(());
        }
        f.write_str(" {\n")?;
        for (block, label) in function.block_ids().zip(&self.blocks) {
            match (block, label) {
                (BlockId::ENTRY, Label::Number(_)) => {}
                (BlockId::ENTRY, _) => writeln!(f, "{label}:")?,
                _ => writeln!(f, "\n{label}:")?,
            }
            for (id, inst) in function.insts_of(block) {
                f.write_str("  ")?;
                if inst.ty != Type::VOID {
                    write!(f, "%{} = ", self.insts[id.index()])?;
                }
                self.write_inst(f, inst)?;
                inst.metadata.iter().try_for_each(|(kind, node)| write!(f, ", !{kind} {node}"))?;
                f.write_char('\n')?;
            }
        }
        f.write_char('}')
    }
}
