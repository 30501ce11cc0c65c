//! A function's blocks and its local names.
//!
//! A name may be used before it is defined. Such a use gets a stand-in id, which is replaced when the function ends.

use super::{Kind, Name, Parsed, Parser, Span, Token, Type, fail};
use crate::ir::{BlockId, Function, Inst, InstId, Value, names};
use rustc_hash::{FxHashMap, FxHashSet};

/// Stand-ins for values count up from here. No function within the size limit has this many instructions.
const FIRST_STAND_IN: u32 = 1 << 31;

/// `%7` and `%"7"` are different names.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(super) enum Symbol {
    Number(u32),
    Name(Name),
}

#[derive(Clone)]
enum Local {
    Value(Value, Type),
    Block(BlockId),
}

/// What an instruction names at one place in its text.
pub(super) enum Hole {
    Value(Value),
    Block(BlockId),
}

#[derive(Default)]
pub(super) struct Body {
    locals: FxHashMap<Symbol, Local>,
    next_number: u32,
    parameters: u32,
    /// Whether the parser is between the braces of a function.
    pub is_open: bool,
    early_values: Vec<(Span, Symbol, Option<Type>)>,
    /// Every use of a block has a stand-in, which indexes this list.
    block_uses: Vec<(Span, Symbol)>,
    /// The results of unknown instructions, which take their type from their first use.
    guessed: FxHashSet<Symbol>,
    /// Those of the instruction being read, in textual order.
    pub holes: Vec<(Span, Hole)>,
    /// Whether that instruction needs [`crate::ir::Opcode::Other`], although its keyword is known.
    pub is_opaque: bool,
    /// Whether its type is a guess.
    pub is_guess: bool,
}

impl Symbol {
    /// Of a `%name` or a `name:`.
    pub(super) fn of(token: Token) -> Parsed<Symbol> {
        let spelling = if token.kind == Kind::Label { &token.text[..token.text.len() - 1] } else { &token.text[1..] };
        if !spelling.bytes().all(|byte| byte.is_ascii_digit()) {
            return Ok(Symbol::Name(Name::from(&names::unquote(spelling))));
        }
        let number = spelling.parse().ok().filter(|&number| number < u32::MAX / 2);
        number.map_or_else(
            || fail(token.span, "this number is too large for a name"),
            |number| Ok(Symbol::Number(number)),
        )
    }
}

impl Body {
    pub(super) fn defines(&self, token: Token) -> bool {
        Symbol::of(token).is_ok_and(|symbol| self.locals.contains_key(&symbol))
    }

    /// Whatever has no name takes the next number.
    fn define(&mut self, token: Option<Token>, local: Local) -> Parsed<Symbol> {
        let symbol = match token.map(Symbol::of).transpose()? {
            Some(Symbol::Name(name)) if name.is_empty() => Symbol::Number(self.next_number),
            symbol => symbol.unwrap_or(Symbol::Number(self.next_number)),
        };
        let is_taken = self.locals.insert(symbol, local).is_some();
        match (symbol, token) {
            (Symbol::Number(number), Some(token)) if number < self.next_number => {
                let cause = if is_taken { "is defined twice" } else { "is out of order" };
                return fail(token.span, format!("`%{number}` {cause}; the next free number is {}", self.next_number));
            }
            (Symbol::Name(name), Some(token)) if is_taken => {
                return fail(token.span, format!("`%{}` is defined twice", names::quote(&name)));
            }
            (Symbol::Number(number), _) => self.next_number = number + 1,
            _ => {}
        }
        Ok(symbol)
    }
}

fn wish(symbol: Symbol) -> Option<Name> {
    match symbol {
        Symbol::Name(name) => Some(name),
        Symbol::Number(_) => None,
    }
}

impl Parser<'_> {
    pub(super) fn define_parameter(&mut self, name: Option<Token>, ty: Type) -> Parsed<Option<Name>> {
        self.body.parameters += 1;
        self.body.define(name, Local::Value(Value::Param(self.body.parameters - 1), ty)).map(wish)
    }

    pub(super) fn function_body(&mut self, function: &mut Function) -> Parsed<()> {
        self.expect("{")?;
        if self.at("}") {
            return fail(self.token.span, "a function needs at least one block");
        }
        self.body.is_open = true;
        while !self.at("}") && !self.at("uselistorder") {
            self.basic_block(function)?;
        }
        while self.at("uselistorder") {
            self.use_list_order()?;
        }
        self.expect("}")?;
        self.replace_stand_ins(function)
    }

    fn basic_block(&mut self, function: &mut Function) -> Parsed<()> {
        let label = (self.token.kind == Kind::Label).then(|| self.take());
        let block = BlockId(function.blocks.len() as u32);
        let symbol = self.body.define(label, Local::Block(block))?;
        function.add_block(wish(symbol));
        if let Symbol::Number(number) = symbol {
            self.numbered_blocks.insert((function.name, number), block);
        }
        loop {
            if self.token.kind == Kind::Label || self.at("}") {
                let last = function[block].insts.last().and_then(|&id| function[id].span);
                let span = last.or(label.map(|label| label.span)).unwrap_or(self.token.span);
                return fail(span, "the block ends here without a terminator, such as `br` or `ret`");
            }
            let inst = self.statement(InstId(function.insts.len() as u32))?;
            let id = function.append(block, inst);
            if function[id].is_terminator() {
                return Ok(());
            }
        }
    }

    /// An instruction with its name and its metadata.
    fn statement(&mut self, id: InstId) -> Parsed<Inst> {
        let start = self.here();
        let name = (self.token.kind == Kind::Local).then(|| self.take());
        if name.is_some() {
            self.expect("=")?;
        }
        let mut inst = self.instruction(name.is_some())?;
        while self.eat(",") {
            inst.metadata.push(self.attachment()?);
        }
        inst.span = Some(self.since(start));
        if inst.ty != Type::VOID {
            let symbol = self.body.define(name, Local::Value(Value::Inst(id), inst.ty))?;
            inst.name = wish(symbol);
            if self.body.is_guess {
                self.body.guessed.insert(symbol);
            }
        } else if let Some(name) = name {
            return fail(name.span, "this instruction has no result to name");
        }
        Ok(inst)
    }

    pub(super) fn operand(&mut self) -> Parsed<(Type, Value)> {
        let ty = self.value_type()?;
        Ok((ty, self.value(ty)?))
    }

    pub(super) fn value(&mut self, ty: Type) -> Parsed<Value> {
        self.body.is_opaque |= self.fixed(ty) != ty;
        if self.token.kind == Kind::Local && self.body.is_open {
            return self.local(Some(ty));
        }
        let start = self.here();
        let value = Value::Constant(self.constant(ty)?);
        if self.body.is_open {
            self.body.holes.push((self.since(start), Hole::Value(value.clone())));
        }
        Ok(value)
    }

    /// A use of `%name`, with the type that the text gives it.
    pub(super) fn local(&mut self, ty: Option<Type>) -> Parsed<Value> {
        let token = self.take();
        let symbol = Symbol::of(token)?;
        let value = match self.body.locals.get(&symbol) {
            Some(Local::Value(value, actual)) if Some(*actual) == ty && self.body.guessed.is_empty() => value.clone(),
            _ => {
                self.body.early_values.push((token.span, symbol, ty));
                Value::Inst(InstId(FIRST_STAND_IN + self.body.early_values.len() as u32 - 1))
            }
        };
        self.body.holes.push((token.span, Hole::Value(value.clone())));
        Ok(value)
    }

    /// `label %name`
    pub(super) fn label(&mut self) -> Parsed<BlockId> {
        self.expect("label")?;
        self.block_name()
    }

    pub(super) fn block_name(&mut self) -> Parsed<BlockId> {
        let token = self.expect_kind(Kind::Local, "the name of a block")?;
        let stand_in = BlockId(self.body.block_uses.len() as u32);
        self.body.block_uses.push((token.span, Symbol::of(token)?));
        self.body.holes.push((token.span, Hole::Block(stand_in)));
        Ok(stand_in)
    }

    fn replace_stand_ins(&mut self, function: &mut Function) -> Parsed<()> {
        let mut values = Vec::new();
        for &(span, symbol, stated) in &self.body.early_values {
            let name = self.slice(span);
            let value = match self.body.locals.get(&symbol) {
                Some(Local::Value(value, _)) => value.clone(),
                Some(Local::Block(_)) => return fail(span, format!("`{name}` is a block, not a value")),
                None => return fail(span, format!("`{name}` is not defined")),
            };
            match (stated, value.as_inst()) {
                (Some(stated), Some(id)) if self.body.guessed.remove(&symbol) => function[id].ty = stated,
                (Some(stated), _) if stated != function.type_of(&value) => {
                    return fail(span, format!("`{name}` has type `{}`, not `{stated}`", function.type_of(&value)));
                }
                _ => {}
            }
            values.push(value);
        }
        let blocks = self.body.block_uses.iter().map(|&(span, symbol)| match self.body.locals.get(&symbol) {
            Some(Local::Block(block)) => Ok(*block),
            Some(Local::Value(..)) => fail(span, format!("`{}` is a value, not a block", self.slice(span))),
            None => fail(span, format!("the block `{}` is not defined", self.slice(span))),
        });
        let blocks = blocks.collect::<Parsed<Vec<_>>>()?;
        for inst in &mut function.insts {
            inst.blocks.iter_mut().for_each(|block| *block = blocks[block.index()]);
            for operand in &mut inst.operands {
                if let Some(index) = operand.as_inst().and_then(|id| id.0.checked_sub(FIRST_STAND_IN)) {
                    *operand = values[index as usize].clone();
                }
            }
        }
        Ok(())
    }
}
