//! The types of C and C++, in as much detail as it takes to call a function and to lay out its arguments.

use facc_core::text;
use std::collections::BTreeSet;

/// The type of the numbers in an array of samples.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(crate) enum Scalar {
    F32,
    F64,
    I16,
    I32,
}

impl Scalar {
    pub fn bytes(self) -> usize {
        match self {
            Scalar::I16 => 2,
            Scalar::F32 | Scalar::I32 => 4,
            Scalar::F64 => 8,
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

    /// Chooses by the precision of the floats that it takes to compute with this type.
    pub fn pick<T>(self, single: T, double: T) -> T {
        match self {
            Scalar::F32 | Scalar::I16 => single,
            Scalar::F64 | Scalar::I32 => double,
        }
    }

    /// The largest value of an integer, and 1 for a float.
    pub fn full_scale(self) -> f64 {
        match self {
            Scalar::F32 | Scalar::F64 => 1.0,
            Scalar::I16 => i16::MAX.into(),
            Scalar::I32 => i32::MAX.into(),
        }
    }
}

#[derive(Clone, Debug, PartialEq)]
pub(crate) struct Integer {
    /// The built-in type that it is, under any typedef or enum.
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

    /// Whether the type can represent this value.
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
    /// The element's size, counted in scalars.
    pub length: usize,
    /// The offsets of its members of that type, counted in scalars.
    pub members: Vec<usize>,
}

/// What a pointer points to.
#[derive(Clone, Debug, Default, PartialEq)]
pub(crate) struct Pointee {
    /// The bytes of the pointer itself.
    pub width: usize,
    /// The size of what it points to, which is zero for `void` and for incomplete types.
    pub bytes: usize,
    pub align: usize,
    pub constant: bool,
    /// How it would hold samples: in its floats if it has any, and otherwise in its signed integers.
    pub element: Option<Element>,
    /// Its name, if it is a struct.
    pub record: Option<String>,
    pub void: bool,
    /// Whether the pointer marks the end of a `std::vector`.
    pub is_end: bool,
    /// Whether it is a `std::vector` that is passed by value, so that the function has a copy of its own.
    pub is_copy: bool,
    /// Whether it is an integer of any kind.
    pub integer: bool,
    /// Its type, if it is an integer or an enum that an adapter can name.
    pub number: Option<Box<Integer>>,
    /// Set if it is itself a pointer.
    pub inner: Option<Box<Pointee>>,
}

impl Pointee {
    /// Its element, if that is made of floats.
    pub fn floats(&self) -> Option<&Element> {
        self.element
            .as_ref()
            .filter(|element| element.scalar.is_float())
    }
}

/// The type of a parameter, a result or a member.
#[derive(Clone, Debug, PartialEq)]
pub(crate) enum Type {
    Void,
    Integer(Integer),
    Float(Scalar),
    Pointer(Pointee),
    /// A struct that is passed or returned by value.
    Struct(Box<Record>),
    /// A member that is an array, with its size in bytes.
    Array(Pointee, usize),
    /// Any other type, with its size in bytes.
    Other(usize),
}

impl Type {
    pub fn pointee(&self) -> Option<&Pointee> {
        match self {
            Type::Pointer(pointee) => Some(pointee),
            _ => None,
        }
    }

    /// The name of the struct that it is, or points to.
    pub fn record(&self) -> Option<&str> {
        match self {
            Type::Struct(record) => Some(&record.name),
            Type::Pointer(pointee) => pointee.record.as_deref(),
            _ => None,
        }
    }

    /// If it is the length of a `std::vector`, the bytes of an element.
    pub fn counts(&self) -> Option<usize> {
        match self {
            Type::Integer(integer) => integer.counts,
            _ => None,
        }
    }

    /// Whether it is a `std::vector` that is returned by value.
    pub fn is_vector(&self) -> bool {
        matches!(self, Type::Struct(record) if record.is_vector())
    }

    /// Whether it stands for a `std::vector` that is passed by value.
    pub fn is_copy(&self) -> bool {
        self.pointee().is_some_and(|it| it.is_copy)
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
        let bytes = self.bytes();
        let mut word = [0; 8];
        word.get_mut(..bytes)?.copy_from_slice(memory.get(..bytes)?);
        let bits = i64::from_le_bytes(word);

        let spare = 64 - 8 * bytes;
        Some(match self {
            Type::Integer(integer) if integer.signed => bits << spare >> spare,
            Type::Float(Scalar::F32) => f64::from(f32::from_bits(bits as u32)).to_bits() as i64,
            _ => bits,
        })
    }

    /// The reverse of `decode`.
    pub fn encode(&self, value: i64, memory: &mut [u8]) {
        let bits = match self {
            Type::Float(Scalar::F32) => (f64::from_bits(value as u64) as f32).to_bits().into(),
            _ => value,
        };
        let bytes = self.bytes();
        memory[..bytes].copy_from_slice(&bits.to_le_bytes()[..bytes]);
    }

    /// Declares `name` with a type that is passed as this one is, and needs none of the user's headers.
    pub fn declare(&self, name: &str) -> String {
        let declaration = match self {
            Type::Void | Type::Array(..) | Type::Other(_) => format!("void {name}"),
            Type::Struct(record) => {
                let tag = text::identifier(&record.name);
                format!("struct facc_{tag}_{} {name}", record.bytes)
            }
            Type::Integer(integer) => format!("{} {name}", integer.c_name),
            Type::Float(scalar) => format!("{} {name}", scalar.c_name()),
            Type::Pointer(pointee) => {
                let qualifier = if pointee.constant { "const " } else { "" };
                let target = match pointee.floats() {
                    Some(element) => element.scalar.c_name(),
                    None => "void",
                };
                format!("{qualifier}{target} *{name}")
            }
        };
        declaration.trim_end().to_owned()
    }
}

/// The definitions, in C, of the structs that `Type::declare` names for these types.
pub(crate) fn definitions<'t>(types: impl IntoIterator<Item = &'t Type>) -> String {
    let mut all = BTreeSet::new();
    for of in types {
        if let Type::Struct(record) = of {
            all.insert(format!(
                "{} {{{} }};\n",
                of.declare(""),
                stand_in_members(record)
            ));
        }
    }
    all.into_iter().collect()
}

/// Members that make a struct travel in a call as `record` does. Up to two words, the members' types choose the
/// registers. Above that only the size and the alignment matter.
fn stand_in_members(record: &Record) -> String {
    if record.is_passed_in_memory() {
        return format!(" _Alignas({}) char bytes[{}];", record.align, record.bytes);
    }
    let mut text = String::new();
    for (offset, member) in &record.members {
        text += &format!(" {};", member.kind.declare(&format!("at{offset}")));
    }
    text
}

/// The spelling of the member that stands for all the bases of a class.
pub(crate) const BASE: &str = "base class";

/// A parameter, a result or a member of a struct.
#[derive(Clone, Debug, PartialEq)]
pub(crate) struct Slot {
    pub name: String,
    /// Its type, as the source writes it.
    pub spelling: String,
    pub kind: Type,
}

/// A struct or a class.
#[derive(Clone, Debug, PartialEq)]
pub(crate) struct Record {
    pub name: String,
    pub file: String,
    pub bytes: usize,
    pub align: usize,
    /// Its members, each with its offset in bytes. Those of inner structs are included.
    pub members: Vec<(usize, Slot)>,
    /// The offsets of its own members that are a plain `std::vector` of floats, and that only its methods can name.
    pub private_vectors: Vec<usize>,
    pub outline: Outline,
}

/// A struct as code at the end of its unit can name it and its members.
#[derive(Clone, Debug, PartialEq)]
pub(crate) struct Outline {
    pub spelling: String,
    /// Those of inner structs are included, and those of bases are not. It is empty if there is a bit-field.
    pub fields: Vec<Field>,
}

#[derive(Clone, Debug, PartialEq)]
pub(crate) struct Field {
    /// What `offsetof` takes, such as `tables.forward`.
    pub designator: String,
    pub offset: usize,
    /// If the member is a standard class that consists of pointers: which of them this is, and how many there are.
    pub pointers: Option<[usize; 2]>,
    pub kind: Type,
}

impl Outline {
    /// Whether the spelling names this very struct on every target. A `long` in it may stand for a `size_t`, and FACC
    /// itself declares the struct for the results of a region.
    pub fn can_be_named(&self) -> bool {
        let mut words = self
            .spelling
            .split(|it: char| !it.is_alphanumeric() && it != '_');
        !self.spelling.contains(['(', '{'])
            && !words.any(|word| word == "long" || word.starts_with("facc_"))
    }
}

impl Record {
    /// Whether only its size and its alignment decide how it is passed by value.
    pub fn is_passed_in_memory(&self) -> bool {
        self.bytes > 16
    }

    /// Whether it is a `std::vector`: a pointer to its elements, one to their end, and one to the end of their block.
    pub fn is_vector(&self) -> bool {
        let has_end = matches!(&self.members[..], [_, (_, end), _]
            if end.kind.pointee().is_some_and(|it| it.is_end));
        has_end && self.name.replace("__1::", "").starts_with("std::vector<")
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn integer(c_name: &'static str, bytes: usize) -> Integer {
        Integer {
            c_name,
            bytes,
            signed: !c_name.starts_with(['u', '_']),
            named: Vec::new(),
            counts: None,
        }
    }

    #[test]
    fn an_integer_holds_the_values_of_its_width() {
        let cases = [
            ("_Bool", 1, 0, 1),
            ("short", 2, -32768, 32767),
            ("unsigned short", 2, 0, 65535),
        ];
        for (name, bytes, least, most) in cases {
            let of = integer(name, bytes);
            assert!(of.holds(least) && of.holds(most), "{name}");
            assert!(!of.holds(least - 1) && !of.holds(most + 1), "{name}");
        }
    }

    #[test]
    fn a_number_is_stored_as_c_stores_it() {
        let minus_two = (-2.0_f64).to_bits() as i64;
        let cases: [(_, _, &[u8]); 3] = [
            (Type::Integer(integer("short", 2)), -2, &[0xfe, 0xff]),
            (Type::Integer(integer("unsigned char", 1)), 254, &[0xfe]),
            (Type::Float(Scalar::F32), minus_two, &[0, 0, 0, 0xc0]),
        ];
        for (of, value, bytes) in cases {
            let mut memory = vec![0; bytes.len()];
            of.encode(value, &mut memory);
            assert_eq!(memory, bytes);
            assert_eq!(of.decode(bytes), Some(value));
            assert_eq!(of.decode(&bytes[1..]), None);
        }
    }
}
