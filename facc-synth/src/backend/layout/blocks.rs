//! Finds out from the types what lies at an offset in a block of memory, and so where that lies on another target.

use super::{Amount, Layout, WORD};
use crate::ir::{Field, Pointee, Record, Scalar, Type};
use crate::spec::Law;

/// A size at which a law tells which member it is about.
const TYPICAL_POINTS: usize = 64;

/// What a pointer points to.
#[derive(Clone)]
pub(super) enum Block<'s> {
    Struct(&'s Record),
    /// Numbers that have one width everywhere. They have this type, if samples can have it.
    Numbers(Option<Scalar>),
    /// Integers that have eight bytes here, or pointers. The string is an expression for the first.
    Words(Option<Pointee>, String),
    Unknown,
}

/// A position at any size: the three numbers of a `Law`.
pub(super) type Position = [Amount; 3];

/// Whether a position is that of a first byte, or lies just after a last one. Padding may come between the two.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Side {
    Start,
    End,
}

pub(super) fn as_it_is(law: Law) -> Position {
    [law.per_pair, law.per_odd, law.fixed].map(Amount::of)
}

pub(super) fn is_word(kind: &Type) -> bool {
    matches!(kind, Type::Integer(integer) if integer.bytes == WORD as usize && integer.counts.is_none())
}

fn end_of(field: &Field) -> i64 {
    (field.offset + field.kind.bytes()) as i64
}

/// The one member that has this byte. An array at the end may run on past the struct.
pub(super) fn field_at(record: &Record, byte: i64) -> Option<&Field> {
    let fields = &record.outline.fields;
    let mut holders = fields
        .iter()
        .filter(|it| (it.offset as i64..end_of(it)).contains(&byte));
    match (holders.next(), holders.next()) {
        (Some(only), None) => Some(only),
        (Some(_), Some(_)) => None,
        _ => fields
            .last()
            .filter(|last| matches!(last.kind, Type::Array(..)) && byte >= last.offset as i64),
    }
}

/// An expression for a member, of which only the type counts.
pub(super) fn member(record: &Record, field: &Field) -> String {
    let spelling = &record.outline.spelling;
    match field.designator.as_str() {
        "" => format!("(*({spelling} *)0)"),
        designator => format!("(({spelling} *)0)->{designator}"),
    }
}

impl<'s> Layout<'s> {
    /// `pointer` is an expression of the pointer's type, or of an array's.
    pub(super) fn block(&self, pointee: &Pointee, pointer: &str) -> Block<'s> {
        let first = format!("{pointer}[0]");
        let element = pointee
            .element
            .as_ref()
            .filter(|it| it.members.len() == it.length);
        let record = pointee
            .record
            .as_ref()
            .and_then(|name| self.sources.record(self.function, name));
        match (&pointee.inner, &pointee.number, element, record) {
            (Some(inner), ..) => Block::Words(Some((**inner).clone()), first),
            (_, Some(number), ..) if number.bytes == WORD as usize => Block::Words(None, first),
            (.., Some(element), _) => Block::Numbers(Some(element.scalar)),
            // Plain bytes may hold anything.
            (_, Some(number), ..) if number.bytes > 1 && number.named.is_empty() => {
                Block::Numbers(None)
            }
            (.., Some(record)) => self.struct_block(record),
            _ => Block::Unknown,
        }
    }

    pub(super) fn struct_block(&self, record: &'s Record) -> Block<'s> {
        if record.outline.can_be_named() && !record.outline.fields.is_empty() {
            Block::Struct(record)
        } else {
            Block::Unknown
        }
    }

    /// The array that has this byte of a block, if it lies in one that is a member. Otherwise the block itself.
    pub(super) fn innermost(&self, block: Block<'s>, byte: i64) -> Block<'s> {
        if let Block::Struct(record) = block
            && let Some(field) = field_at(record, byte)
            && let Type::Array(pointee, _) = &field.kind
        {
            return match self.block(pointee, &member(record, field)) {
                Block::Struct(_) => Block::Unknown,
                elements => elements,
            };
        }
        block
    }

    /// What the pointer at this offset points to.
    pub(super) fn follow(&self, block: Block<'s>, offset: i64) -> Block<'s> {
        match self.innermost(block, offset) {
            Block::Words(Some(pointee), pointer) => self.block(&pointee, &pointer),
            Block::Struct(record) => match field_at(record, offset) {
                Some(
                    field @ Field {
                        kind: Type::Pointer(pointee),
                        ..
                    },
                ) if pointee.is_end => {
                    // A vector's other pointers lead to the same elements as its first.
                    let [index, _] = field.pointers.unwrap_or_default();
                    self.follow(Block::Struct(record), offset - WORD * index as i64)
                }
                Some(
                    field @ Field {
                        kind: Type::Pointer(pointee),
                        ..
                    },
                ) => self.block(pointee, &member(record, field)),
                _ => Block::Unknown,
            },
            _ => Block::Unknown,
        }
    }

    /// The bytes of the number or pointer at this offset, if it is a word.
    pub(super) fn word_bytes(&self, block: Block<'s>, offset: i64) -> Option<Amount> {
        match self.innermost(block, offset) {
            Block::Words(Some(_), _) => Some(self.pointer_bytes()),
            Block::Words(None, first) => Some(self.size_of(&first, WORD)),
            Block::Struct(record) => match field_at(record, offset)? {
                Field {
                    kind: Type::Pointer(_),
                    ..
                } => Some(self.pointer_bytes()),
                field if is_word(&field.kind) => Some(self.size_of(&member(record, field), WORD)),
                _ => None,
            },
            _ => None,
        }
    }

    /// `None` if the types do not tell.
    pub(super) fn position(&self, block: &Block<'s>, law: Law, side: Side) -> Option<Position> {
        match block {
            Block::Numbers(_) => Some(as_it_is(law)),
            Block::Words(..) => {
                let bytes = self.word_bytes(block.clone(), 0)?;
                let numbers = [law.per_pair, law.per_odd, law.fixed];
                let is_whole = numbers.iter().all(|number| number % WORD == 0);
                is_whole.then(|| numbers.map(|number| Amount::of(0).plus(number / WORD, &bytes)))
            }
            Block::Struct(record) => self.position_in_struct(record, law, side),
            Block::Unknown => None,
        }
    }

    fn position_in_struct(&self, record: &'s Record, law: Law, side: Side) -> Option<Position> {
        let byte = law.at(TYPICAL_POINTS) - i64::from(side == Side::End);
        let is_constant = law == Law::constant(law.fixed);
        let Some(field) = field_at(record, byte) else {
            let edge = self
                .edge_of_padding(record, byte, side)
                .filter(|_| is_constant)?;
            return Some([Amount::of(0), Amount::of(0), edge]);
        };

        let within = law.minus(Law::constant(field.offset as i64));
        let contents = match &field.kind {
            Type::Array(..) => self.innermost(Block::Struct(record), byte),
            Type::Pointer(pointee) if is_constant => {
                Block::Words(Some(pointee.clone()), String::new())
            }
            kind if is_word(kind) && is_constant => Block::Words(None, member(record, field)),
            Type::Integer(_) | Type::Float(_) if is_constant => {
                if matches!(&field.kind, Type::Integer(integer) if !integer.named.is_empty()) {
                    self.require(&format!("sizeof({})", member(record, field)));
                }
                Block::Numbers(None)
            }
            _ => return None,
        };
        let [per_pair, per_odd, fixed] = self.position(&contents, within, side)?;
        Some([
            per_pair,
            per_odd,
            fixed.plus(1, &self.offset_of(record, field)),
        ])
    }

    /// For a byte between members: the start of the next one, or the end of the last. There is none among the bases.
    fn edge_of_padding(&self, record: &'s Record, byte: i64, side: Side) -> Option<Amount> {
        let fields = &record.outline.fields;
        let last = fields.iter().rfind(|it| it.offset as i64 <= byte)?;
        if byte < end_of(last) || byte >= record.bytes as i64 {
            return None;
        }
        match (side, fields.iter().find(|it| it.offset as i64 > byte)) {
            (Side::Start, Some(next)) => Some(self.offset_of(record, next)),
            (Side::Start, None) => {
                Some(self.size_of(&record.outline.spelling, record.bytes as i64))
            }
            (Side::End, _) => {
                let [.., end] =
                    self.position_in_struct(record, Law::constant(end_of(last)), side)?;
                Some(end)
            }
        }
    }

    fn offset_of(&self, record: &Record, field: &Field) -> Amount {
        let [index, count] = field.pointers.unwrap_or_default();
        let start = field.offset as i64 - WORD * index as i64;
        let mut offset = Amount::of(0);
        if start > 0 {
            let expression = format!(
                "__builtin_offsetof({}, {})",
                record.outline.spelling, field.designator
            );
            offset = self.number("OFFSET", &expression, start);
        }

        // A standard library that checks its iterators keeps more in a vector.
        if count > 0 {
            self.require(&format!(
                "sizeof({}) == {count} * sizeof(void *)",
                member(record, field)
            ));
            offset = offset.plus(index as i64, &self.pointer_bytes());
        }
        offset
    }
}

/// Whether these bytes lie after the first member of a struct and within its size, but in no member.
pub(super) fn is_padding(record: &Record, start: i64, end: i64) -> bool {
    let fields = &record.outline.fields;
    let is_in_member = fields
        .iter()
        .any(|it| (it.offset as i64..end_of(it)).contains(&start));
    let is_inside = start > fields[0].offset as i64 && end <= record.bytes as i64;
    is_inside && !is_in_member && field_at(record, start).is_none()
}
