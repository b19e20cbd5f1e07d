//! What the scan finds, as plain data.

use std::ops::Range;

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(crate) enum Scalar {
    F32,
    F64,
}

impl Scalar {
    pub fn bytes(self) -> usize {
        self.pick(4, 8)
    }

    pub fn c_name(self) -> &'static str {
        self.pick("float", "double")
    }

    pub fn pick<T>(self, single: T, double: T) -> T {
        if self == Scalar::F32 { single } else { double }
    }
}

#[derive(Clone, Debug, PartialEq)]
pub(crate) struct Integer {
    /// The built-in type that it comes to.
    pub c_name: &'static str,
    pub bytes: usize,
    pub signed: bool,
    /// The values of an enum, and their names.
    pub named: Vec<(i64, String)>,
}

impl Integer {
    pub fn is_bool(&self) -> bool {
        self.c_name == "_Bool"
    }

    pub fn holds(&self, value: i64) -> bool {
        let bits = if self.is_bool() { 1 } else { 8 * self.bytes - usize::from(self.signed) };
        (self.signed || value >= 0) && (bits >= 63 || matches!(value >> bits, 0 | -1))
    }
}

/// One element of an array of samples: a number, a complex number, a struct or an array.
#[derive(Clone, Debug, PartialEq)]
pub(crate) struct Element {
    pub scalar: Scalar,
    /// The size, and the places of the floating-point members, all counted in scalars.
    pub length: usize,
    pub members: Vec<usize>,
}

#[derive(Clone, Debug, Default, PartialEq)]
pub(crate) struct Pointee {
    /// Zero for `void` and for incomplete types.
    pub bytes: usize,
    pub align: usize,
    pub constant: bool,
    pub element: Option<Element>,
    /// The name of the struct.
    pub record: Option<String>,
    /// Whether it is `void` or an integer.
    pub raw: bool,
}

#[derive(Clone, Debug, PartialEq)]
pub(crate) enum Type {
    Void,
    Integer(Integer),
    Float(Scalar),
    Pointer(Pointee),
    /// With its size.
    Other(usize),
}

impl Type {
    pub fn pointee(&self) -> Option<&Pointee> {
        if let Type::Pointer(pointee) = self { Some(pointee) } else { None }
    }

    pub fn element(&self) -> Option<&Element> {
        self.pointee()?.element.as_ref()
    }

    pub fn record(&self) -> Option<&str> {
        self.pointee()?.record.as_deref()
    }

    /// Declares `name` with a type that is passed as this one is, and needs none of the user's headers.
    pub fn declare(&self, name: &str) -> String {
        let declaration = match self {
            Type::Void | Type::Other(_) => format!("void {name}"),
            Type::Integer(integer) => format!("{} {name}", integer.c_name),
            Type::Float(scalar) => format!("{} {name}", scalar.c_name()),
            Type::Pointer(pointee) => {
                let target = pointee.element.as_ref().map_or("void", |element| element.scalar.c_name());
                format!("{}{target} *{name}", if pointee.constant { "const " } else { "" })
            }
        };
        declaration.trim_end().to_owned()
    }
}

/// A parameter, a result or a member of a struct.
#[derive(Clone, Debug, PartialEq)]
pub(crate) struct Slot {
    pub name: String,
    pub spelling: String,
    pub kind: Type,
}

#[derive(Clone, Debug)]
pub(crate) struct Record {
    pub name: String,
    pub file: String,
    /// By byte offset. Members of inner structs are included; arrays and bit fields are not.
    pub members: Vec<(usize, Slot)>,
}

#[derive(Clone, Debug)]
pub(crate) struct Signature {
    pub name: String,
    pub file: String,
    pub line: u32,
    pub public: bool,
    pub variadic: bool,
    pub parameters: Vec<Slot>,
    pub result: Slot,
    /// The bytes from brace to brace, unless a macro makes them.
    pub body: Option<Range<usize>>,
    pub lines: Range<u32>,
}

#[derive(Clone, Debug)]
pub(crate) struct Inclusion {
    pub from: String,
    pub included: String,
    /// The bytes of the directive.
    pub directive: Range<usize>,
}

/// One translation unit, without its system headers. A file has one spelling within a unit.
#[derive(Clone, Debug, Default)]
pub(crate) struct Unit {
    pub file: String,
    pub functions: Vec<Signature>,
    /// The name and file of each declaration that is not a definition.
    pub prototypes: Vec<(String, String)>,
    pub records: Vec<Record>,
    pub inclusions: Vec<Inclusion>,
}
