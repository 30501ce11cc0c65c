//! Types. A [`Type`] is a small `Copy` value: an element and a lane count.

use super::Name;
use internment::Intern;
use std::fmt;
use std::hash::{Hash, Hasher};

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Type {
    pub element: Element,
    /// 0 for anything but a fixed-length vector.
    pub lanes: u32,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Element {
    Void,
    Int(u32),
    Float(Float),
    /// `pointee` is set for the typed pointers of LLVM 14 to 16.
    Ptr {
        space: u32,
        pointee: Option<Shared<Type>>,
    },
    Compound(Shared<Compound>),
    /// Known only by its spelling: `metadata`, `token`, `fp128`, scalable vectors, target types.
    Other(Name),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Float {
    Half,
    BFloat,
    Single,
    Double,
}

#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Compound {
    Array(u64, Type),
    Struct {
        fields: Vec<Type>,
        packed: bool,
    },
    /// An identified struct, as spelled after the `%`. [`super::Layout`] has its body.
    Named(Name),
    Function {
        result: Type,
        params: Vec<Type>,
        variadic: bool,
    },
}

/// An interned value that hashes by content rather than by address.
#[derive(Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Shared<T: Eq + Hash + Send + Sync + 'static>(Intern<T>);

impl<T: Eq + Hash + Send + Sync> Shared<T> {
    pub fn new(value: T) -> Self {
        Shared(Intern::new(value))
    }

    pub fn get(self) -> &'static T {
        self.0.as_ref()
    }
}

impl<T: Eq + Hash + Send + Sync> Clone for Shared<T> {
    fn clone(&self) -> Self {
        *self
    }
}

impl<T: Eq + Hash + Send + Sync> Copy for Shared<T> {}

impl<T: Eq + Hash + Send + Sync> Hash for Shared<T> {
    fn hash<H: Hasher>(&self, state: &mut H) {
        self.get().hash(state);
    }
}

impl Float {
    pub fn bits(self) -> u32 {
        1 + self.exponent_bits() + self.fraction_bits()
    }

    pub fn exponent_bits(self) -> u32 {
        match self {
            Float::Half => 5,
            Float::BFloat | Float::Single => 8,
            Float::Double => 11,
        }
    }

    pub fn fraction_bits(self) -> u32 {
        match self {
            Float::Half => 10,
            Float::BFloat => 7,
            Float::Single => 23,
            Float::Double => 52,
        }
    }
}

impl Type {
    pub const VOID: Type = Type::scalar(Element::Void);
    pub const I1: Type = Type::int(1);
    pub const I8: Type = Type::int(8);
    pub const I16: Type = Type::int(16);
    pub const I32: Type = Type::int(32);
    pub const I64: Type = Type::int(64);
    pub const F16: Type = Type::scalar(Element::Float(Float::Half));
    pub const BF16: Type = Type::scalar(Element::Float(Float::BFloat));
    pub const F32: Type = Type::scalar(Element::Float(Float::Single));
    pub const F64: Type = Type::scalar(Element::Float(Float::Double));
    pub const PTR: Type = Type::scalar(Element::Ptr { space: 0, pointee: None });

    pub const fn scalar(element: Element) -> Type {
        Type { element, lanes: 0 }
    }

    pub const fn int(bits: u32) -> Type {
        Type::scalar(Element::Int(bits))
    }

    pub fn compound(compound: Compound) -> Type {
        Type::scalar(Element::Compound(Shared::new(compound)))
    }

    /// The same element in `lanes` lanes; 0 gives the scalar.
    pub const fn with_lanes(self, lanes: u32) -> Type {
        Type { element: self.element, lanes }
    }

    pub const fn lane_type(self) -> Type {
        self.with_lanes(0)
    }

    /// A scalar counts as one lane.
    pub fn lane_count(self) -> u32 {
        self.lanes.max(1)
    }

    pub fn is_vector(self) -> bool {
        self.lanes > 0
    }

    pub fn is_int(self) -> bool {
        matches!(self.element, Element::Int(_))
    }

    pub fn is_float(self) -> bool {
        matches!(self.element, Element::Float(_))
    }

    pub fn is_pointer(self) -> bool {
        matches!(self.element, Element::Ptr { .. })
    }

    /// Whether the lanes are floats, or integers that fit a [`super::Lane`].
    pub fn is_numeric(self) -> bool {
        (1..=64).contains(&self.lane_bits())
    }

    /// The width of an integer or float lane, and 0 for any other element.
    pub fn lane_bits(self) -> u32 {
        match self.element {
            Element::Int(bits) => bits,
            Element::Float(float) => float.bits(),
            _ => 0,
        }
    }

    pub fn bits(self) -> u32 {
        self.lane_bits().saturating_mul(self.lane_count())
    }

    pub fn as_compound(self) -> Option<&'static Compound> {
        match self.element {
            Element::Compound(compound) => Some(compound.get()),
            _ => None,
        }
    }

    /// Reads the short spelling of intrinsic suffixes, rule files and cost models: `i32`, `bf16`, `v16f32`, `ptr`.
    pub fn from_short(text: &str) -> Option<Type> {
        if let Some(rest) = text.strip_prefix('v') {
            let (lanes, element) = rest.split_at(rest.find(|c: char| !c.is_ascii_digit())?);
            let lanes = lanes.parse().ok().filter(|&lanes| lanes > 0)?;
            return Type::from_short(element).filter(|ty| !ty.is_vector()).map(|ty| ty.with_lanes(lanes));
        }
        match text {
            "f16" => Some(Type::F16),
            "bf16" => Some(Type::BF16),
            "f32" => Some(Type::F32),
            "f64" => Some(Type::F64),
            "ptr" => Some(Type::PTR),
            _ => text.strip_prefix('i')?.parse().ok().filter(|&bits| bits > 0).map(Type::int),
        }
    }

    /// The inverse of [`Type::from_short`]. Types without a short spelling keep LLVM's.
    pub fn short(self) -> String {
        let element = match self.element {
            Element::Float(Float::BFloat) => "bf16".to_owned(),
            Element::Float(float) => format!("f{}", float.bits()),
            _ => self.lane_type().to_string(),
        };
        if self.is_vector() { format!("v{}{element}", self.lanes) } else { element }
    }
}

impl fmt::Display for Type {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        if self.is_vector() {
            return write!(f, "<{} x {}>", self.lanes, self.lane_type());
        }
        match self.element {
            Element::Void => f.write_str("void"),
            Element::Int(bits) => write!(f, "i{bits}"),
            Element::Float(Float::Half) => f.write_str("half"),
            Element::Float(Float::BFloat) => f.write_str("bfloat"),
            Element::Float(Float::Single) => f.write_str("float"),
            Element::Float(Float::Double) => f.write_str("double"),
            Element::Ptr { space: 0, pointee: None } => f.write_str("ptr"),
            Element::Ptr { space, pointee: None } => write!(f, "ptr addrspace({space})"),
            Element::Ptr { space: 0, pointee: Some(pointee) } => write!(f, "{}*", pointee.get()),
            Element::Ptr { space, pointee: Some(pointee) } => write!(f, "{} addrspace({space})*", pointee.get()),
            Element::Compound(compound) => compound.get().fmt(f),
            Element::Other(text) => f.write_str(&text),
        }
    }
}

impl fmt::Debug for Type {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.short())
    }
}

impl fmt::Display for Compound {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let spell = |types: &[Type]| types.iter().map(Type::to_string).collect::<Vec<_>>();
        match self {
            Compound::Array(length, element) => write!(f, "[{length} x {element}]"),
            Compound::Struct { fields, packed: false } => write!(f, "{{ {} }}", spell(fields).join(", ")),
            Compound::Struct { fields, packed: true } => write!(f, "<{{ {} }}>", spell(fields).join(", ")),
            Compound::Named(name) => write!(f, "%{name}"),
            Compound::Function { result, params, variadic } => {
                let mut params = spell(params);
                params.extend(variadic.then(|| "...".to_owned()));
                write!(f, "{result} ({})", params.join(", "))
            }
        }
    }
}
