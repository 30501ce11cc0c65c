//! The joint-matrix builtins through which Clang passes a SYCL `half` or `bfloat16` in memory.

use crate::ir::{Compound, Inst, Layout, Opcode, Type};

const BUILTINS: [(&str, &str, usize); 3] = [
    ("_Z28__spirv_VectorExtractDynamic", "sret", 0),
    ("_Z27__spirv_VectorInsertDynamic", "byval", 1),
    ("_Z26__spirv_CompositeConstruct", "byval", 0),
];

/// A call that takes or returns its element through a pointer to a struct with one field.
#[derive(Clone, Copy, Debug)]
pub struct ElementCall {
    /// The position of the pointer among the arguments.
    pub pointer: usize,
    /// Whether the call writes the element, rather than reads it.
    pub is_result: bool,
    pub wrapper: Type,
    pub element: Type,
}

impl ElementCall {
    pub fn of(layout: &Layout, inst: &Inst) -> Option<ElementCall> {
        let (Opcode::Call(call), callee) = (&inst.opcode, inst.callee()?) else { return None };
        let &(_, attribute, pointer) = BUILTINS.iter().find(|(stem, ..)| callee.starts_with(stem))?;
        let mut attributes = call.arguments.get(pointer)?.iter();
        let name = attributes.find_map(|text| text.strip_prefix(attribute)?.strip_prefix("(%")?.strip_suffix(')'))?;
        let class = name.trim_matches('"').strip_prefix("class.")?;
        let is_sycl = ["sycl::", "cl::sycl::", "__sycl_internal::"].iter().any(|space| class.starts_with(space));
        let element = match class.rsplit_once("::")?.1 {
            "bfloat16" => Type::I16,
            "half" => Type::F16,
            _ => return None,
        };
        let (wrapper, is_result) = (Type::compound(Compound::Named(name.into())), attribute == "sret");
        let is_sound = layout.member_type(wrapper, 0) == Some(element) && layout.size_of(wrapper) == Some(2);
        (is_sycl && is_sound && is_result == (inst.ty == Type::VOID)).then_some(ElementCall {
            pointer,
            is_result,
            wrapper,
            element,
        })
    }
}
