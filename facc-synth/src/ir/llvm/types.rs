//! IR types, as far as sizes and member offsets go. Typed and opaque pointers read the same.

use super::layout::DataLayout;
use super::lex::Cursor;
use std::collections::HashMap;

#[derive(Clone, Debug, PartialEq)]
pub(crate) enum Type {
    /// Void, labels, functions and incomplete structs, which take no room.
    Nothing,
    Integer {
        bits: u64,
    },
    Float {
        bits: u64,
    },
    Pointer,
    Array(u64, Box<Type>),
    Vector(u64, Box<Type>),
    Struct {
        members: Vec<Type>,
        packed: bool,
    },
    Named(String),
}

impl Type {
    /// The bits of a number or of a vector's lane, and zero for anything else.
    pub fn bits(&self) -> u64 {
        match self {
            Type::Integer { bits } | Type::Float { bits } => *bits,
            Type::Vector(_, lane) => lane.bits(),
            _ => 0,
        }
    }

    pub fn lanes(&self) -> u64 {
        if let Type::Vector(lanes, _) = self {
            *lanes
        } else {
            1
        }
    }
}

fn simple(token: &str) -> Option<Type> {
    Some(match token {
        "float" => Type::Float { bits: 32 },
        "double" => Type::Float { bits: 64 },
        "ptr" => Type::Pointer,
        "half" | "bfloat" => Type::Float { bits: 16 },
        "x86_fp80" => Type::Float { bits: 80 },
        "fp128" | "ppc_fp128" => Type::Float { bits: 128 },
        "void" | "label" | "opaque" => Type::Nothing,
        _ if token.starts_with('%') => Type::Named(token.to_owned()),
        _ => Type::Integer {
            bits: token.strip_prefix('i')?.parse().ok()?,
        },
    })
}

/// Reads the next type, after any annotations. `None` at anything that is neither.
pub(crate) fn parse(cursor: &mut Cursor) -> Option<Type> {
    cursor.skip_annotations();
    let mut parsed = match cursor.next()? {
        "{" => members(cursor, false)?,
        "<" if cursor.eat("{") => members(cursor, true).filter(|_| cursor.eat(">"))?,
        bracket @ ("[" | "<") => {
            let count = cursor.next()?.parse().ok()?;
            cursor.expect("x")?;
            let element = Box::new(parse(cursor)?);
            cursor.next()?;
            if bracket == "[" {
                Type::Array(count, element)
            } else {
                Type::Vector(count, element)
            }
        }
        token => simple(token)?,
    };
    loop {
        match cursor.peek() {
            "*" => parsed = Type::Pointer,
            "(" => parsed = Type::Nothing,
            _ => return Some(parsed),
        }
        cursor.group()?;
    }
}

fn members(cursor: &mut Cursor, packed: bool) -> Option<Type> {
    let mut members = Vec::new();
    while !cursor.eat("}") {
        members.push(parse(cursor)?);
        cursor.eat(",");
    }
    Some(Type::Struct { members, packed })
}

/// The name that the source gives the struct `%struct.plan.3`.
pub(crate) fn record_name(spelling: &str) -> Option<&str> {
    spelling.trim_end_matches('"').split('.').nth(1)
}

/// The named types of one unit.
#[derive(Default)]
pub(crate) struct Types {
    pub named: HashMap<String, Type>,
    pub pointer_bytes: u64,
    data_layout: DataLayout,
}

impl Types {
    /// With no names yet.
    pub fn of(ir: &str) -> Types {
        let data_layout = DataLayout::of(ir);
        Types {
            pointer_bytes: data_layout.pointer_bytes,
            data_layout,
            named: HashMap::new(),
        }
    }

    pub fn resolve<'a>(&'a self, of: &'a Type) -> &'a Type {
        match of {
            Type::Named(name) => self.named.get(name).unwrap_or(&Type::Nothing),
            other => other,
        }
    }

    /// The distance between two of them in an array.
    pub fn bytes(&self, of: &Type) -> u64 {
        self.layout(of).0
    }

    /// Size and alignment.
    fn layout(&self, of: &Type) -> (u64, u64) {
        let padded = |bits: u64, align: u64| (bits.div_ceil(8).next_multiple_of(align), align);
        match self.resolve(of) {
            Type::Nothing => (0, 1),
            Type::Integer { bits } => padded(*bits, self.data_layout.integer_align(*bits)),
            Type::Float { bits } => padded(*bits, self.data_layout.float_align(*bits)),
            Type::Vector(lanes, lane) => {
                let bits = lanes
                    * if **lane == Type::Pointer {
                        8 * self.pointer_bytes
                    } else {
                        lane.bits()
                    };
                padded(bits, self.data_layout.vector_align(bits))
            }
            Type::Array(count, element) => {
                let (bytes, align) = self.layout(element);
                (bytes.saturating_mul(*count), align)
            }
            Type::Struct { members, packed } => {
                let align = members
                    .iter()
                    .filter(|_| !packed)
                    .map(|m| self.layout(m).1)
                    .max()
                    .unwrap_or(1);
                (
                    self.offset(members, *packed, members.len())
                        .next_multiple_of(align),
                    align,
                )
            }
            Type::Pointer | Type::Named(_) => (self.pointer_bytes, self.pointer_bytes),
        }
    }

    /// Where member `index` starts, or where the last one ends.
    pub fn offset(&self, members: &[Type], packed: bool, index: usize) -> u64 {
        let mut offset: u64 = 0;
        for (position, member) in members.iter().enumerate() {
            let (bytes, align) = self.layout(member);
            offset = if packed {
                offset
            } else {
                offset.next_multiple_of(align)
            };
            if position == index {
                break;
            }
            offset += bytes;
        }
        offset
    }

    /// The width of the first float in the type.
    pub fn float_bytes(&self, of: &Type) -> Option<u64> {
        match self.resolve(of) {
            float @ Type::Float { .. } => Some(self.bytes(float)),
            Type::Array(_, element) | Type::Vector(_, element) => self.float_bytes(element),
            Type::Struct { members, .. } => {
                members.iter().find_map(|member| self.float_bytes(member))
            }
            _ => None,
        }
    }

    /// Whether the type contains a pointer, or with `integers`, an integer that is as wide as one.
    pub fn has_pointers(&self, of: &Type, integers: bool) -> bool {
        match self.resolve(of) {
            Type::Integer { bits } => integers && *bits >= 8 * self.pointer_bytes,
            Type::Nothing | Type::Float { .. } => false,
            Type::Array(_, element) | Type::Vector(_, element) => {
                self.has_pointers(element, integers)
            }
            Type::Struct { members, .. } => members
                .iter()
                .any(|member| self.has_pointers(member, integers)),
            Type::Pointer | Type::Named(_) => true,
        }
    }

    /// The names of the structs that lie in a value of this type. clang gives one with a first value no name if that
    /// suits the value better; it counts as an empty name.
    pub fn records(&self, of: &Type) -> Vec<String> {
        let mut found = match of {
            Type::Named(name) => Vec::from_iter(record_name(name).map(String::from)),
            Type::Struct { members, .. }
                if !members.iter().all(|it| self.is_like(it, &members[0])) =>
            {
                vec![String::new()]
            }
            _ => Vec::new(),
        };
        match self.resolve(of) {
            Type::Array(_, element) => found.extend(self.records(element)),
            Type::Struct { members, .. } => {
                found.extend(members.iter().flat_map(|member| self.records(member)))
            }
            _ => {}
        }
        found
    }

    /// Whether both are one type, or arrays of it, as the parts of an array that ends in zeros are.
    fn is_like(&self, a: &Type, b: &Type) -> bool {
        match (a, b) {
            (Type::Array(_, element), other) | (other, Type::Array(_, element)) => {
                self.is_like(element, other)
            }
            _ => a == b,
        }
    }

    /// Each named struct that starts with another, with that one.
    pub fn bases(&self) -> Vec<(String, String)> {
        let mut found = Vec::new();
        for (outer, of) in &self.named {
            let Type::Struct { members, .. } = of else {
                continue;
            };
            let Some(Type::Named(first)) = members.first() else {
                continue;
            };
            found.extend(
                record_name(outer)
                    .zip(record_name(first))
                    .map(|(outer, first)| (outer.into(), first.into())),
            );
        }
        found
    }
}

#[cfg(test)]
mod tests {
    use super::super::lex::tokens;
    use super::*;

    const X86_64: &str = "e-m:e-p270:32:32-p271:32:32-p272:64:64-i64:64-f80:128-n8:16:32:64-S128";
    const I686: &str = "e-m:e-p:32:32-p270:32:32-f64:32:64-f80:32-n8:16:32-S128";
    const ARM: &str = "e-m:e-p:32:32-Fi8-i64:64-v128:64:128-a:0:32-n32-S64";

    #[test]
    fn sizes_are_those_of_the_target() {
        let cases = [
            (X86_64, "{ i32, <4 x float>, i32 }", 48),
            (X86_64, "{ i8, <3 x float> }", 32),
            (X86_64, "{ i32, [4 x float], i32 }", 24),
            (X86_64, "{ i8, x86_fp80 }", 32),
            (X86_64, "{ i8, i24, ptr }", 16),
            (X86_64, "<{ i8, double }>", 9),
            (I686, "{ i32, double, i64, x86_fp80, i8* }", 36),
            (ARM, "{ i32, <4 x float>, i32, i64 }", 40),
        ];
        for (layout, text, bytes) in cases {
            let types = Types::of(&format!("target datalayout = \"{layout}\"\n"));
            assert_eq!(
                types.bytes(&parse(&mut Cursor::new(&tokens(text))).unwrap()),
                bytes,
                "{text}"
            );
        }
    }

    #[test]
    fn an_unknown_word_is_not_passed_over() {
        for text in ["unheard_of i32", "<vscale x 4 x float>", "metadata !3"] {
            assert_eq!(parse(&mut Cursor::new(&tokens(text))), None, "{text}");
        }
    }
}
