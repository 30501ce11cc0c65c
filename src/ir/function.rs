//! Functions, blocks and instructions.

use super::{Constant, ConstantKind, Name, Type};
use crate::diagnostic::Span;

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct InstId(pub u32);

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct BlockId(pub u32);

#[derive(Clone, Debug)]
pub struct Function {
    /// As spelled after the `@`.
    pub name: Name,
    pub result: Type,
    pub params: Vec<Param>,
    pub variadic: bool,
    /// The text between `define` or `declare` and the result type: linkage, convention, result attributes.
    pub prefix: String,
    /// The text between the parameter list and the body: attributes, section, `!dbg`.
    pub suffix: String,
    /// Entry first. A declaration has none.
    pub blocks: Vec<Block>,
    /// The arena that the blocks index.
    pub insts: Vec<Inst>,
    /// Where the function stands in the source. While this is set, the printer copies that text.
    pub original: Option<Span>,
}

#[derive(Clone, Debug)]
pub struct Param {
    pub ty: Type,
    /// Each as spelled: `noalias`, `align 32`, `sret(%S)`.
    pub attributes: Vec<String>,
    pub name: Option<Name>,
}

#[derive(Clone, Debug, Default)]
pub struct Block {
    /// `None` for a numbered block.
    pub name: Option<Name>,
    /// Phis first and the terminator last.
    pub insts: Vec<InstId>,
}

#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Value {
    Inst(InstId),
    Param(u32),
    Constant(Constant),
}

#[derive(Clone, Debug)]
pub struct Inst {
    pub opcode: Opcode,
    pub flags: Flags,
    /// Void if there is no result.
    pub ty: Type,
    /// In LLVM's textual order. A call has its arguments, then its bundles' operands, then the callee.
    pub operands: Vec<Value>,
    /// A terminator's successors in textual order, or a phi's predecessors in the order of its operands.
    pub blocks: Vec<BlockId>,
    /// A wish, without quotes: the printer makes names unique, and numbers the values that have none.
    pub name: Option<Name>,
    /// Attachments as spelled, such as `("dbg", "!12")`.
    pub metadata: Vec<(Name, Name)>,
    /// The source text that this instruction came from.
    pub span: Option<Span>,
}

#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Opcode {
    /// An instruction that is a function of its operands and result type alone, by its keyword:
    /// arithmetic, `fneg`, casts, `select`, `freeze`, `extractelement`, `insertelement` and `shufflevector`.
    /// A comparison carries its predicate, as in `icmp.slt`.
    Simple(Name),
    ExtractValue(Vec<u32>),
    InsertValue(Vec<u32>),
    /// `getelementptr`, with its source element type.
    Gep(Type),
    /// Neither atomic nor volatile, unless the flags say volatile.
    Load {
        align: Option<u32>,
    },
    Store {
        align: Option<u32>,
    },
    /// The operand, if any, is the count.
    Alloca {
        allocated: Type,
        align: Option<u32>,
    },
    Phi,
    Call(Box<Call>),
    /// One successor, or a condition and two.
    Br,
    /// The operands are the tested value and the cases; the blocks are the default and one per case.
    Switch,
    Ret,
    Unreachable,
    /// A `#dbg_` record or a call of `llvm.dbg.*`. Its operands are the local values that it names.
    Debug(Template),
    /// Anything else, atomics and `invoke` among them.
    Other {
        template: Template,
        is_terminator: bool,
    },
}

/// What a call says beyond its operands.
#[derive(Clone, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Call {
    /// `tail`, `musttail` or `notail`.
    pub tail: Option<Name>,
    /// The text between the fast-math flags and the type: convention and result attributes.
    pub prefix: String,
    /// The function type, where the call spells it out.
    pub signature: Option<Type>,
    /// For each argument, its attributes as spelled.
    pub arguments: Vec<Vec<String>>,
    /// The function attributes after the argument list.
    pub suffix: String,
    /// Each bundle's tag, without quotes, and its operand count.
    pub bundles: Vec<(Name, u32)>,
}

/// The text of an instruction after any `%name =`, with holes where it names local values and blocks.
#[derive(Clone, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Template(pub Vec<Piece>);

#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Piece {
    Text(String),
    /// The operand with this index, printed without its type.
    Operand(u32),
    /// The entry of [`Inst::blocks`] with this index.
    Block(u32),
}

bitflags::bitflags! {
    /// The keywords that qualify an instruction. Each is spelled as its name in lower case.
    #[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
    pub struct Flags: u16 {
        const INBOUNDS = 1 << 0;
        const NUSW = 1 << 1;
        const NUW = 1 << 2;
        const NSW = 1 << 3;
        const EXACT = 1 << 4;
        const DISJOINT = 1 << 5;
        const NNEG = 1 << 6;
        const SAMESIGN = 1 << 7;
        const REASSOC = 1 << 8;
        const NNAN = 1 << 9;
        const NINF = 1 << 10;
        const NSZ = 1 << 11;
        const ARCP = 1 << 12;
        const CONTRACT = 1 << 13;
        const AFN = 1 << 14;
        const VOLATILE = 1 << 15;
        const FAST = 0x7f << 8;
    }
}

impl InstId {
    pub fn index(self) -> usize {
        self.0 as usize
    }
}

impl BlockId {
    pub const ENTRY: BlockId = BlockId(0);

    pub fn index(self) -> usize {
        self.0 as usize
    }
}

impl Value {
    pub fn as_constant(&self) -> Option<&Constant> {
        match self {
            Value::Constant(constant) => Some(constant),
            _ => None,
        }
    }

    pub fn as_inst(&self) -> Option<InstId> {
        match self {
            Value::Inst(id) => Some(*id),
            _ => None,
        }
    }
}

impl Opcode {
    pub fn simple(keyword: &str) -> Opcode {
        Opcode::Simple(keyword.into())
    }
}

impl Inst {
    pub fn new(opcode: Opcode, ty: Type, operands: Vec<Value>) -> Inst {
        let (blocks, metadata) = (Vec::new(), Vec::new());
        Inst { opcode, flags: Flags::empty(), ty, operands, blocks, name: None, metadata, span: None }
    }

    /// A direct call without attributes. [`super::Module::declare_callees`] declares the function if need be.
    pub fn call(callee: Name, ty: Type, mut arguments: Vec<Value>) -> Inst {
        let call = Call { arguments: vec![Vec::new(); arguments.len()], ..Call::default() };
        arguments.push(Value::Constant(Constant { ty: Type::PTR, kind: ConstantKind::Global(callee) }));
        Inst::new(Opcode::Call(Box::new(call)), ty, arguments)
    }

    /// The function that a direct call names.
    pub fn callee(&self) -> Option<Name> {
        match (&self.opcode, &self.operands.last()?.as_constant()?.kind) {
            (Opcode::Call(_), ConstantKind::Global(name)) => Some(*name),
            _ => None,
        }
    }

    /// A call's arguments, or any other instruction's operands.
    pub fn arguments(&self) -> &[Value] {
        match &self.opcode {
            Opcode::Call(call) => &self.operands[..call.arguments.len()],
            _ => &self.operands,
        }
    }

    /// The arguments, without the mask of a shuffle.
    pub fn data_operands(&self) -> &[Value] {
        &self.arguments()[..self.arguments().len() - usize::from(self.is_simple("shufflevector"))]
    }

    pub fn is_simple(&self, keyword: &str) -> bool {
        matches!(&self.opcode, Opcode::Simple(name) if name.as_str() == keyword)
    }

    pub fn is_terminator(&self) -> bool {
        use Opcode::*;
        matches!(self.opcode, Br | Switch | Ret | Unreachable | Other { is_terminator: true, .. })
    }

    pub fn attachment(&self, kind: &str) -> Option<Name> {
        self.metadata.iter().find(|(name, _)| name.as_str() == kind).map(|&(_, node)| node)
    }
}

impl Param {
    pub fn dereferenceable_bytes(&self) -> Option<u64> {
        self.attributes
            .iter()
            .find_map(|text| text.strip_prefix("dereferenceable(")?.strip_suffix(')')?.trim().parse().ok())
    }

    pub fn has_attribute(&self, name: &str) -> bool {
        self.attributes.iter().any(|attribute| attribute.split([' ', '(']).next() == Some(name))
    }
}

impl Function {
    pub fn is_declaration(&self) -> bool {
        self.blocks.is_empty()
    }

    /// Whether code outside the module can name it.
    pub fn is_exported(&self) -> bool {
        !self.prefix.split_whitespace().any(|word| word == "internal" || word == "private")
    }

    pub fn block_ids(&self) -> impl DoubleEndedIterator<Item = BlockId> + use<> {
        (0..self.blocks.len() as u32).map(BlockId)
    }

    pub fn insts_of(&self, block: BlockId) -> impl DoubleEndedIterator<Item = (InstId, &Inst)> {
        self[block].insts.iter().map(|&id| (id, &self[id]))
    }

    /// Every instruction that stands in a block, in textual order.
    pub fn placed_insts(&self) -> impl Iterator<Item = (InstId, &Inst)> {
        self.block_ids().flat_map(|block| self.insts_of(block))
    }

    pub fn terminator(&self, block: BlockId) -> &Inst {
        &self[*self[block].insts.last().expect("a block ends in a terminator")]
    }

    pub fn successors(&self, block: BlockId) -> &[BlockId] {
        &self.terminator(block).blocks
    }

    pub fn type_of(&self, value: &Value) -> Type {
        match value {
            Value::Inst(id) => self[*id].ty,
            Value::Param(index) => self.params[*index as usize].ty,
            Value::Constant(constant) => constant.ty,
        }
    }

    pub fn add_block(&mut self, name: Option<Name>) -> BlockId {
        self.blocks.push(Block { name, insts: Vec::new() });
        BlockId(self.blocks.len() as u32 - 1)
    }

    /// Puts an instruction in the arena, but in no block.
    pub fn add_inst(&mut self, inst: Inst) -> InstId {
        self.insts.push(inst);
        InstId(self.insts.len() as u32 - 1)
    }

    pub fn append(&mut self, block: BlockId, inst: Inst) -> InstId {
        let id = self.add_inst(inst);
        self.blocks[block.index()].insts.push(id);
        id
    }
}

impl std::ops::Index<InstId> for Function {
    type Output = Inst;

    fn index(&self, id: InstId) -> &Inst {
        &self.insts[id.index()]
    }
}

impl std::ops::IndexMut<InstId> for Function {
    fn index_mut(&mut self, id: InstId) -> &mut Inst {
        &mut self.insts[id.index()]
    }
}

impl std::ops::Index<BlockId> for Function {
    type Output = Block;

    fn index(&self, id: BlockId) -> &Block {
        &self.blocks[id.index()]
    }
}
