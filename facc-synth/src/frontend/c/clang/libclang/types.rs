//! libclang's types as plain data.

use super::cursor::{children, place, spelling, text};
use crate::ir::*;
use clang_sys::*;
use std::cell::Cell;

thread_local! {
    /// The bytes of a pointer in the unit that is being read. libclang cannot tell them from a type.
    pub(super) static POINTER_BYTES: Cell<usize> = const { Cell::new(8) };
}

pub(super) fn slot(name: String, of: CXType) -> Slot {
    Slot {
        name,
        spelling: text(ask!(clang_getTypeSpelling(of))),
        kind: convert(of),
    }
}

pub(super) fn convert(of: CXType) -> Type {
    let of = ask!(clang_getCanonicalType(of));
    let integer = |c_name: &'static str, signed: bool| {
        Type::Integer(Integer {
            c_name,
            bytes: size(of),
            signed,
            named: vec![],
            counts: None,
        })
    };
    match of.kind {
        CXType_Void => Type::Void,
        CXType_Float => Type::Float(Scalar::F32),
        CXType_Double => Type::Float(Scalar::F64),
        CXType_Bool => integer("_Bool", false),
        CXType_Char_S | CXType_SChar => integer("signed char", true),
        CXType_Char_U | CXType_UChar => integer("unsigned char", false),
        CXType_Short => integer("short", true),
        CXType_UShort => integer("unsigned short", false),
        CXType_Int => integer("int", true),
        CXType_UInt => integer("unsigned", false),
        // A frozen adapter may be compiled where `long` is shorter than a `size_t`.
        CXType_Long | CXType_LongLong if size(of) == 8 => integer("long long", true),
        CXType_ULong | CXType_ULongLong if size(of) == 8 => integer("unsigned long long", false),
        CXType_Long => integer("long", true),
        CXType_ULong => integer("unsigned long", false),
        CXType_Enum => {
            let declaration = ask!(clang_getTypeDeclaration(of));
            let constants = children(declaration)
                .into_iter()
                .filter(|child| child.kind == CXCursor_EnumConstantDecl);
            let named = constants
                .map(|child| (ask!(clang_getEnumConstantDeclValue(child)), spelling(child)))
                .collect();
            match convert(ask!(clang_getEnumDeclIntegerType(declaration))) {
                Type::Integer(integer) => Type::Integer(Integer { named, ..integer }),
                other => other,
            }
        }
        CXType_Pointer | CXType_LValueReference => {
            Type::Pointer(pointee(ask!(clang_getPointeeType(of))))
        }
        CXType_ConstantArray | CXType_IncompleteArray | CXType_VariableArray => {
            Type::Pointer(pointee(ask!(clang_getArrayElementType(of))))
        }
        CXType_Record if ask!(clang_isPODType(of)) == 0 => Type::Other(size(of)),
        CXType_Record => Some(record(of))
            .filter(is_passable)
            .map_or(Type::Other(size(of)), |r| Type::Struct(r.into())),
        _ => Type::Other(size(of)),
    }
}

pub(super) fn record(of: CXType) -> Record {
    let file = place(ask!(clang_getCursorLocation(clang_getTypeDeclaration(of)))).0;
    let align = ask!(clang_Type_getAlignOf(of)).max(1) as usize;
    Record {
        name: record_name(of),
        file,
        bytes: size(of),
        align,
        members: members(of, 0),
    }
}

/// Whether `definitions` gives a struct that is passed as this one is. One of floats alone may travel in registers.
/// The analysis knows how only 64-bit targets pass a struct.
fn is_passable(record: &Record) -> bool {
    let is_word = |slot: &Slot| matches!(slot.kind, Type::Integer(_) | Type::Pointer(_));
    let follows = |end: usize, (at, slot): &(usize, Slot)| {
        let is_plain = is_word(slot) || slot.kind.is_number();
        (is_plain && end.next_multiple_of(slot.kind.bytes()) == *at).then(|| at + slot.kind.bytes())
    };
    POINTER_BYTES.get() == 8
        && record.members.iter().any(|(_, slot)| is_word(slot))
        && (record.bytes > 16 || record.members.iter().try_fold(0, follows).is_some())
}

pub(super) fn pointee(of: CXType) -> Pointee {
    let of = ask!(clang_getCanonicalType(of));
    if matches!(of.kind, CXType_VariableArray | CXType_IncompleteArray) {
        return pointee(ask!(clang_getArrayElementType(of)));
    }
    let bytes = size(of);
    let mut found = Vec::new();
    let element = numbers(of, 0, &mut found).and_then(|()| {
        if found.iter().any(|(_, scalar)| scalar.is_float()) {
            found.retain(|(_, scalar)| scalar.is_float());
        }
        let scalar = found.first()?.1;
        let width = scalar.bytes();
        let regular = bytes.is_multiple_of(width)
            && found
                .iter()
                .all(|&(at, s)| s == scalar && at.is_multiple_of(width));
        regular.then(|| Element {
            scalar,
            length: bytes / width,
            members: found.iter().map(|(at, _)| at / width).collect(),
        })
    });
    Pointee {
        width: POINTER_BYTES.get(),
        bytes,
        align: if bytes == 0 {
            0
        } else {
            ask!(clang_Type_getAlignOf(of)).max(0) as usize
        },
        constant: ask!(clang_isConstQualifiedType(of)) != 0,
        element,
        record: (of.kind == CXType_Record).then(|| record_name(of)),
        void: of.kind == CXType_Void,
        is_end: false,
        integer: matches!(of.kind, CXType_Bool..=CXType_LongLong),
        inner: (of.kind == CXType_Pointer).then(|| pointee(ask!(clang_getPointeeType(of))).into()),
    }
}

/// Lists the members that could be samples by byte offset. Fails on a pointer or a long double.
fn numbers(of: CXType, offset: usize, found: &mut Vec<(usize, Scalar)>) -> Option<()> {
    let of = ask!(clang_getCanonicalType(of));
    let scalar = match of.kind {
        CXType_Float => Scalar::F32,
        CXType_Double => Scalar::F64,
        CXType_Short => Scalar::I16,
        CXType_Int | CXType_Long if size(of) == 4 => Scalar::I32,
        CXType_Complex | CXType_ConstantArray | CXType_Vector => {
            let element = ask!(clang_getElementType(of));
            let width = size(element).max(1);
            return (0..size(of).min(1 << 21) / width)
                .try_for_each(|index| numbers(element, offset + index * width, found));
        }
        CXType_Record if inherited(of) == 0 => {
            return fields(of)
                .into_iter()
                .try_for_each(|(at, _, field)| numbers(field, offset + at, found));
        }
        CXType_Enum | CXType_Bool..=CXType_LongLong => return Some(()),
        _ => return None,
    };
    // The members of a union lie on top of each other.
    if found
        .last()
        .is_none_or(|(last, known)| *last < offset || scalar.is_float() && !known.is_float())
    {
        found.push((offset, scalar));
    }
    Some(())
}

/// The bytes before a class's first member, which hold its bases or its table of virtual functions.
fn inherited(class: CXType) -> usize {
    fields(class)
        .first()
        .map_or(if size(class) > 1 { size(class) } else { 0 }, |(at, ..)| {
            *at
        })
}

/// libclang does not show the bases in which a `std::vector` keeps its three pointers.
fn vector_members(class: CXType) -> Option<Vec<(usize, Slot)>> {
    let name = record_name(class).replace("__1::", "");
    let element = ask!(clang_Type_getTemplateArgumentAsType(class, 0));
    let is_vector =
        name.starts_with("std::vector<") && size(class) == 24 && element.kind != CXType_Bool;
    let data = is_vector.then(|| pointee(element))?;
    let end = Pointee {
        width: data.width,
        bytes: data.bytes,
        is_end: true,
        ..Pointee::default()
    };
    let kinds = [
        ("data", Type::Pointer(data)),
        ("size", Type::Pointer(end)),
        ("capacity", Type::Other(8)),
    ];
    Some(
        (0..)
            .step_by(8)
            .zip(kinds.map(|(name, kind)| Slot {
                name: name.into(),
                spelling: "pointer".into(),
                kind,
            }))
            .collect(),
    )
}

fn members(record: CXType, offset: usize) -> Vec<(usize, Slot)> {
    if let Some(members) = vector_members(record) {
        return members
            .into_iter()
            .map(|(at, slot)| (offset + at, slot))
            .collect();
    }
    let base = |bytes: usize| {
        (
            offset,
            Slot {
                name: "base".into(),
                spelling: BASE.into(),
                kind: Type::Other(bytes),
            },
        )
    };
    let base = Some(inherited(record)).filter(|bytes| *bytes > 0).map(base);
    let member = |(at, cursor, of): (usize, CXCursor, CXType)| {
        let canonical = ask!(clang_getCanonicalType(of));
        let kind = match canonical.kind {
            CXType_Record => {
                let mut inner = members(canonical, offset + at);
                // A hint knows a vector's elements by the vector's name.
                inner
                    .iter_mut()
                    .filter(|_| vector_members(canonical).is_some())
                    .take(1)
                    .for_each(|(_, slot)| slot.name = spelling(cursor));
                return inner;
            }
            CXType_ConstantArray | CXType_IncompleteArray => Type::Array(
                pointee(ask!(clang_getArrayElementType(canonical))),
                size(canonical),
            ),
            _ if ask!(clang_Cursor_isBitField(cursor)) != 0 => Type::Other(size(of)),
            _ => convert(of),
        };
        vec![(
            offset + at,
            Slot {
                name: spelling(cursor),
                spelling: text(ask!(clang_getTypeSpelling(of))),
                kind,
            },
        )]
    };
    base.into_iter()
        .chain(fields(record).into_iter().flat_map(member))
        .collect()
}

pub(super) fn fields(record: CXType) -> Vec<(usize, CXCursor, CXType)> {
    extern "C" fn push(field: CXCursor, list: CXClientData) -> CXVisitorResult {
        // SAFETY: `list` is the vector below, which nothing else touches during the visit.
        unsafe { (*list.cast::<Vec<CXCursor>>()).push(field) };
        CXVisit_Continue
    }
    let mut list: Vec<CXCursor> = Vec::new();
    ask!(clang_Type_visitFields(
        clang_getCanonicalType(record),
        push,
        (&raw mut list).cast()
    ));
    let offset = |field: CXCursor| ask!(clang_Cursor_getOffsetOfField(field)).max(0) as usize / 8;
    list.into_iter()
        .map(|field| (offset(field), field, ask!(clang_getCursorType(field))))
        .collect()
}

/// The tag, or for a struct without one, its typedef.
fn record_name(record: CXType) -> String {
    let name = text(ask!(clang_getTypeSpelling(clang_getCursorType(
        clang_getTypeDeclaration(record)
    ))));
    name.trim_start_matches("struct ").to_owned()
}

fn size(of: CXType) -> usize {
    let is_sized = !matches!(
        of.kind,
        CXType_Void | CXType_FunctionProto | CXType_FunctionNoProto
    );
    if is_sized {
        ask!(clang_Type_getSizeOf(of)).max(0) as usize
    } else {
        0
    }
}
