//! LLVM's types, in as much detail as sizes and offsets need. Both `float*` and `ptr` are just a pointer.

use super::layout::DataLayout;
use super::lex::Cursor;
use std::cell::RefCell;
use std::collections::HashMap;

#[derive(Clone, Debug, PartialEq)]
pub(super) enum Type {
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

    /// The lanes of a vector, and 1 for anything else.
    pub fn lanes(&self) -> u64 {
        match self {
            Type::Vector(lanes, _) => *lanes,
            _ => 1,
        }
    }

    /// The type of its elements, through any number of arrays. For any other type, that type itself.
    fn innermost(&self) -> &Type {
        match self {
            Type::Array(_, element) => element.innermost(),
            other => other,
        }
    }
}

/// A type that is one token.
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

/// Reads the next type, after any annotations. Returns `None` at a word that is neither.
pub(super) fn parse(cursor: &mut Cursor) -> Option<Type> {
    cursor.skip_annotations();
    let mut parsed = match cursor.next()? {
        "{" => Type::Struct {
            members: members(cursor)?,
            packed: false,
        },
        "<" if cursor.eat("{") => {
            let members = members(cursor)?;
            cursor.expect(">")?;
            Type::Struct {
                members,
                packed: true,
            }
        }
        "[" => {
            let (count, element) = elements(cursor)?;
            Type::Array(count, element)
        }
        "<" => {
            let (count, lane) = elements(cursor)?;
            Type::Vector(count, lane)
        }
        token => simple(token)?,
    };

    // A star after it makes it a pointer, and a list of parameters makes it a function.
    loop {
        match cursor.peek() {
            "*" => parsed = Type::Pointer,
            "(" => parsed = Type::Nothing,
            _ => return Some(parsed),
        }
        cursor.group()?;
    }
}

/// Reads `i32, float }`.
fn members(cursor: &mut Cursor) -> Option<Vec<Type>> {
    let mut members = Vec::new();
    while !cursor.eat("}") {
        members.push(parse(cursor)?);
        cursor.eat(",");
    }
    Some(members)
}

/// Reads `4 x float` and the closing bracket.
fn elements(cursor: &mut Cursor) -> Option<(u64, Box<Type>)> {
    let count = cursor.next()?.parse().ok()?;
    cursor.expect("x")?;
    let element = parse(cursor)?;
    cursor.next()?;
    Some((count, Box::new(element)))
}

/// The name that the source gives a struct: `plan` for `%struct.plan.3`.
pub(super) fn record_name(spelling: &str) -> Option<&str> {
    spelling.trim_end_matches('"').split('.').nth(1)
}

/// The room that a type takes, in bytes.
#[derive(Clone, Copy)]
struct Layout {
    /// The size, with the padding that makes it a multiple of the alignment.
    bytes: u64,
    align: u64,
}

impl Layout {
    fn of_bits(bits: u64, align: u64) -> Layout {
        Layout {
            bytes: bits.div_ceil(8).next_multiple_of(align),
            align,
        }
    }
}

/// The named types of one unit, and its target's rules for laying types out.
pub(super) struct Types {
    pub pointer_bytes: u64,
    named: HashMap<String, Type>,
    /// The layouts of the named types so far. A decoder's struct has hundreds of members, and is used often.
    layouts: RefCell<HashMap<String, Layout>>,
    data_layout: DataLayout,
}

impl Types {
    /// The types of the unit with this IR, with no names defined yet.
    pub fn of(ir: &str) -> Types {
        let data_layout = DataLayout::of(ir);
        Types {
            pointer_bytes: data_layout.pointer_bytes,
            named: HashMap::new(),
            layouts: RefCell::default(),
            data_layout,
        }
    }

    /// Takes in a line `name = type definition`. A definition that cannot be read leaves the type incomplete.
    pub fn define(&mut self, name: &str, definition: &[&str]) {
        if let Some(parsed) = parse(&mut Cursor::new(definition)) {
            self.named.insert(name.to_owned(), parsed);
            self.layouts.get_mut().clear();
        }
    }

    /// The definition of a named type, or any other type itself.
    pub fn resolve<'a>(&'a self, of: &'a Type) -> &'a Type {
        match of {
            Type::Named(name) => self.named.get(name).unwrap_or(&Type::Nothing),
            other => other,
        }
    }

    /// The size of a type, as `sizeof` gives it.
    pub fn bytes(&self, of: &Type) -> u64 {
        self.layout(of).bytes
    }

    fn layout(&self, of: &Type) -> Layout {
        let Type::Named(name) = of else {
            return self.new_layout(of);
        };
        if let Some(known) = self.layouts.borrow().get(name) {
            return *known;
        }

        let layout = self.new_layout(of);
        self.layouts.borrow_mut().insert(name.clone(), layout);
        layout
    }

    fn new_layout(&self, of: &Type) -> Layout {
        let target = &self.data_layout;
        match self.resolve(of) {
            Type::Nothing => Layout { bytes: 0, align: 1 },
            Type::Integer { bits } => Layout::of_bits(*bits, target.integer_align(*bits)),
            Type::Float { bits } => Layout::of_bits(*bits, target.float_align(*bits)),
            Type::Vector(lanes, lane) => {
                let bits = match **lane {
                    Type::Pointer => lanes * 8 * self.pointer_bytes,
                    _ => lanes * lane.bits(),
                };
                Layout::of_bits(bits, target.vector_align(bits))
            }
            Type::Array(count, element) => {
                let element = self.layout(element);
                Layout {
                    bytes: element.bytes.saturating_mul(*count),
                    align: element.align,
                }
            }
            Type::Struct { members, packed } => {
                let mut align = 1;
                if !packed {
                    for member in members {
                        align = align.max(self.layout(member).align);
                    }
                }
                let end = self.offset(members, *packed, members.len());
                Layout {
                    bytes: end.next_multiple_of(align),
                    align,
                }
            }
            Type::Pointer | Type::Named(_) => Layout {
                bytes: self.pointer_bytes,
                align: self.pointer_bytes,
            },
        }
    }

    /// Where member `index` of a struct starts. For an index past the last member, where that one ends.
    pub fn offset(&self, members: &[Type], packed: bool, index: usize) -> u64 {
        let mut offset: u64 = 0;
        for (position, member) in members.iter().enumerate() {
            let layout = self.layout(member);
            if !packed {
                offset = offset.next_multiple_of(layout.align);
            }
            if position == index {
                break;
            }
            offset += layout.bytes;
        }
        offset
    }

    /// The width in bytes of the first float in the type.
    pub fn float_bytes(&self, of: &Type) -> Option<u64> {
        match self.resolve(of) {
            float @ Type::Float { .. } => Some(self.bytes(float)),
            Type::Array(_, element) | Type::Vector(_, element) => self.float_bytes(element),
            Type::Struct { members, .. } => members.iter().find_map(|it| self.float_bytes(it)),
            _ => None,
        }
    }

    /// Whether the type contains a pointer.
    pub fn has_pointers(&self, of: &Type) -> bool {
        match self.resolve(of) {
            Type::Nothing | Type::Integer { .. } | Type::Float { .. } => false,
            Type::Array(_, element) | Type::Vector(_, element) => self.has_pointers(element),
            Type::Struct { members, .. } => members.iter().any(|it| self.has_pointers(it)),
            Type::Pointer | Type::Named(_) => true,
        }
    }

    /// Whether the type contains a pointer, or an integer that is as wide as one.
    pub fn can_hold_pointer(&self, of: &Type) -> bool {
        match self.resolve(of) {
            Type::Nothing | Type::Float { .. } => false,
            Type::Integer { bits } => *bits >= 8 * self.pointer_bytes,
            Type::Array(_, element) | Type::Vector(_, element) => self.can_hold_pointer(element),
            Type::Struct { members, .. } => members.iter().any(|it| self.can_hold_pointer(it)),
            Type::Pointer | Type::Named(_) => true,
        }
    }

    /// The names of the structs that lie in a global of this type. clang drops a struct's name where a type without
    /// one suits the initialiser better, and such a struct is listed with an empty name.
    pub fn records(&self, of: &Type) -> Vec<String> {
        let mut found = Vec::new();
        match of {
            Type::Named(name) => found.extend(record_name(name).map(String::from)),
            Type::Struct { members, .. } if !is_split_array(members) => found.push(String::new()),
            _ => {}
        }

        match self.resolve(of) {
            Type::Array(_, element) => found.extend(self.records(element)),
            Type::Struct { members, .. } => {
                for member in members {
                    found.extend(self.records(member));
                }
            }
            _ => {}
        }
        found
    }

    /// Pairs of a named struct and the named struct that is its first member.
    pub fn bases(&self) -> Vec<(String, String)> {
        let mut found = Vec::new();
        for (outer, of) in &self.named {
            if let Type::Struct { members, .. } = of
                && let Some(Type::Named(first)) = members.first()
                && let Some(outer) = record_name(outer)
                && let Some(first) = record_name(first)
            {
                found.push((outer.to_owned(), first.to_owned()));
            }
        }
        found
    }
}

/// Whether the members are all one type or arrays of it. That is how clang writes an array that ends in zeros.
fn is_split_array(members: &[Type]) -> bool {
    members
        .iter()
        .all(|member| member.innermost() == members[0].innermost())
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
            let parsed = parse(&mut Cursor::new(&tokens(text))).unwrap();
            assert_eq!(types.bytes(&parsed), bytes, "{text}");
        }
    }

    #[test]
    fn an_unknown_word_is_not_passed_over() {
        for text in ["unheard_of i32", "<vscale x 4 x float>", "metadata !3"] {
            assert_eq!(parse(&mut Cursor::new(&tokens(text))), None, "{text}");
        }
    }
}
