//! What the scan finds, as plain data.

use facc_core::patch::Inclusion;
use facc_core::text;
use std::collections::BTreeSet;
use std::ops::Range;

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(crate) enum Scalar {
    F32,
    F64,
    I16,
    I32,
}

impl Scalar {
    pub fn bytes(self) -> usize {
        if self == Scalar::I16 {
            2
        } else if self == Scalar::F64 {
            8
        } else {
            4
        }
    }

    pub fn c_name(self) -> &'static str {
        match self {
            Scalar::F32 => "float",
            Scalar::F64 => "double",
            Scalar::I16 => "short",
            Scalar::I32 => "int",
        }
    }

    pub fn is_float(self) -> bool {
        matches!(self, Scalar::F32 | Scalar::F64)
    }

    /// By the precision that is needed to compute with it.
    pub fn pick<T>(self, single: T, double: T) -> T {
        if matches!(self, Scalar::F32 | Scalar::I16) {
            single
        } else {
            double
        }
    }

    /// The largest value of an integer, and one for a float.
    pub fn full_scale(self) -> f64 {
        if self.is_float() {
            1.0
        } else {
            self.pick(i16::MAX.into(), i32::MAX.into())
        }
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
    /// Set for the length of a `std::vector` whose elements have so many bytes. It lies in memory as a pointer
    /// to their end, after the pointer to their start.
    pub counts: Option<usize>,
}

impl Integer {
    pub fn is_bool(&self) -> bool {
        self.c_name == "_Bool"
    }

    pub fn holds(&self, value: i64) -> bool {
        let bits = if self.is_bool() {
            1
        } else {
            8 * self.bytes - usize::from(self.signed)
        };
        (self.signed || value >= 0) && (bits >= 63 || matches!(value >> bits, 0 | -1))
    }
}

/// One element of an array of samples: a number, a complex number, a struct or an array.
#[derive(Clone, Debug, PartialEq)]
pub(crate) struct Element {
    pub scalar: Scalar,
    /// The size, and the places of the members of that type, all counted in scalars.
    pub length: usize,
    pub members: Vec<usize>,
}

#[derive(Clone, Debug, Default, PartialEq)]
pub(crate) struct Pointee {
    /// The bytes of the pointer itself.
    pub width: usize,
    /// Zero for `void` and for incomplete types.
    pub bytes: usize,
    pub align: usize,
    pub constant: bool,
    /// Of floats if it has any, and otherwise of signed integers.
    pub element: Option<Element>,
    /// The name of the struct.
    pub record: Option<String>,
    pub void: bool,
    /// Whether the pointer marks the end of a `std::vector`.
    pub is_end: bool,
    /// Whether it is an integer of any kind.
    pub integer: bool,
    /// Set if it is itself a pointer.
    pub inner: Option<Box<Pointee>>,
}

impl Pointee {
    pub fn floats(&self) -> Option<&Element> {
        self.element
            .as_ref()
            .filter(|element| element.scalar.is_float())
    }
}

#[derive(Clone, Debug, PartialEq)]
pub(crate) enum Type {
    Void,
    Integer(Integer),
    Float(Scalar),
    Pointer(Pointee),
    /// Passed or returned by value.
    Struct(Box<Record>),
    /// A member that is an array, with its size.
    Array(Pointee, usize),
    /// With its size.
    Other(usize),
}

impl Type {
    pub fn pointee(&self) -> Option<&Pointee> {
        if let Type::Pointer(pointee) = self {
            Some(pointee)
        } else {
            None
        }
    }

    /// The struct that it is, or points to.
    pub fn record(&self) -> Option<&str> {
        if let Type::Struct(record) = self {
            Some(&record.name)
        } else {
            self.pointee()?.record.as_deref()
        }
    }

    /// For the length of a vector, the bytes of an element.
    pub fn counts(&self) -> Option<usize> {
        if let Type::Integer(integer) = self {
            integer.counts
        } else {
            None
        }
    }

    pub fn is_number(&self) -> bool {
        matches!(self, Type::Integer(_) | Type::Float(_))
    }

    pub fn bytes(&self) -> usize {
        match self {
            Type::Void => 0,
            Type::Integer(integer) => integer.bytes,
            Type::Float(scalar) => scalar.bytes(),
            Type::Pointer(pointee) => pointee.width,
            Type::Struct(record) => record.bytes,
            Type::Array(_, bytes) | Type::Other(bytes) => *bytes,
        }
    }

    /// The number at the start of `memory`. A float is given as the bits of a double.
    pub fn decode(&self, memory: &[u8]) -> Option<i64> {
        let mut word = [0; 8];
        word.get_mut(..self.bytes())?
            .copy_from_slice(memory.get(..self.bytes())?);
        let (bits, spare) = (i64::from_le_bytes(word), 64 - 8 * self.bytes());
        Some(match self {
            Type::Integer(integer) if integer.signed => bits << spare >> spare,
            Type::Float(Scalar::F32) => f64::from(f32::from_bits(bits as u32)).to_bits() as i64,
            _ => bits,
        })
    }

    /// The reverse of `decode`.
    pub fn encode(&self, value: i64, memory: &mut [u8]) {
        let single = (f64::from_bits(value as u64) as f32).to_bits();
        let bits = if *self == Type::Float(Scalar::F32) {
            single.into()
        } else {
            value
        };
        memory[..self.bytes()].copy_from_slice(&bits.to_le_bytes()[..self.bytes()]);
    }

    /// Declares `name` with a type that is passed as this one is, and needs none of the user's headers.
    pub fn declare(&self, name: &str) -> String {
        let declaration = match self {
            Type::Void | Type::Array(..) | Type::Other(_) => format!("void {name}"),
            Type::Struct(record) => format!(
                "struct facc_{}_{} {name}",
                text::identifier(&record.name),
                record.bytes
            ),
            Type::Integer(integer) => format!("{} {name}", integer.c_name),
            Type::Float(scalar) => format!("{} {name}", scalar.c_name()),
            Type::Pointer(pointee) => {
                let target = pointee
                    .floats()
                    .map_or("void", |element| element.scalar.c_name());
                format!(
                    "{}{target} *{name}",
                    if pointee.constant { "const " } else { "" }
                )
            }
        };
        declaration.trim_end().to_owned()
    }
}

/// The structs that `declare` names for these types. Above two words only the size matters to a call.
pub(crate) fn definitions<'t>(types: impl IntoIterator<Item = &'t Type>) -> String {
    let define = |of: &Type| {
        let Type::Struct(record) = of else {
            return None;
        };
        let member =
            |(at, slot): &(usize, Slot)| format!(" {};", slot.kind.declare(&format!("at{at}")));
        let members = match record.bytes {
            ..=16 => record.members.iter().map(member).collect(),
            bytes => format!(" _Alignas({}) char bytes[{bytes}];", record.align),
        };
        Some(format!("{} {{{members} }};\n", of.declare("")))
    };
    types
        .into_iter()
        .filter_map(define)
        .collect::<BTreeSet<_>>()
        .into_iter()
        .collect()
}

/// The spelling of the member that stands for all the bases of a class.
pub(crate) const BASE: &str = "base class";

/// A parameter, a result or a member of a struct.
#[derive(Clone, Debug, PartialEq)]
pub(crate) struct Slot {
    pub name: String,
    pub spelling: String,
    pub kind: Type,
}

#[derive(Clone, Debug, PartialEq)]
pub(crate) struct Record {
    pub name: String,
    pub file: String,
    pub bytes: usize,
    pub align: usize,
    /// By byte offset. Members of inner structs are included.
    pub members: Vec<(usize, Slot)>,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum Form {
    Function,
    Method,
    Constructor,
}

/// What it takes to call a function from C++, and to put a guard into it.
#[derive(Clone, Debug)]
pub(crate) struct Cpp {
    pub form: Form,
    /// For each parameter, its type, and the expression in the body that gives it as C takes it.
    pub types: Vec<String>,
    pub passed: Vec<String>,
    /// In the body, these are true only of this instance of a template.
    pub conditions: Vec<String>,
    /// The function's own type, if it or a type of its parameters is private or protected.
    pub private_type: Option<String>,
}

#[derive(Clone, Debug)]
pub(crate) struct Signature {
    /// In C++, with its scopes and the arguments of its templates.
    pub name: String,
    pub symbol: String,
    pub cpp: Option<Cpp>,
    pub file: String,
    pub line: u32,
    pub public: bool,
    pub variadic: bool,
    pub parameters: Vec<Slot>,
    pub result: Slot,
    /// The file and the byte at which the body's brace is written.
    pub body: Option<(String, usize)>,
    pub is_from_macro: bool,
    /// Whether that text also defines an overload, or a function of this name in another scope.
    pub has_overload: bool,
    pub lines: Range<u32>,
    /// Set for an outlined function, which has the name and the lines of its host.
    pub region: Option<super::Region>,
}

impl Signature {
    pub fn is_constructor(&self) -> bool {
        self.cpp
            .as_ref()
            .is_some_and(|cpp| cpp.form == Form::Constructor)
    }
}

/// One translation unit, without its system headers. A file has one spelling within a unit.
#[derive(Clone, Debug, Default)]
pub(crate) struct Unit {
    pub file: String,
    pub is_cpp: bool,
    pub functions: Vec<Signature>,
    /// The name and file of each declaration that is not a definition.
    pub prototypes: Vec<(String, String)>,
    pub records: Vec<Record>,
    pub inclusions: Vec<Inclusion>,
    /// The names, without scopes, of the functions and static variables that are private or protected members.
    pub private_members: BTreeSet<String>,
}
