//! Lists the members of a struct as `offsetof` names them.

use super::cursor;
use super::types::{self, POINTER_BYTES};
use crate::ir::{Field, Outline, Pointee, Type};
use clang_sys::*;

pub(super) fn of(record: CXType) -> Outline {
    let spelling = types::spelling(types::canonical(record));
    let mut fields = Vec::new();
    if add(types::canonical(record), "", 0, &mut fields).is_none() {
        fields.clear();
    }
    Outline {
        spelling: spelling
            .replace("(anonymous namespace)::", "")
            .trim_start_matches("const ")
            .into(),
        fields,
    }
}

/// Adds the members of a struct that lies at `offset`. Fails on a bit-field, which has no offset.
fn add(of: CXType, designator: &str, offset: usize, found: &mut Vec<Field>) -> Option<()> {
    let field = |kind, pointers: Option<[usize; 2]>| Field {
        designator: designator.into(),
        offset: offset + pointers.map_or(0, |[index, _]| index * POINTER_BYTES.get()),
        pointers,
        kind,
    };

    if of.kind != CXType_Record {
        found.push(field(types::member_type(of), None));
    } else if let Some(pointers) = types::vector_members(of, 0) {
        for (index, (_, slot)) in pointers.into_iter().enumerate() {
            let end = Pointee {
                is_end: true,
                width: POINTER_BYTES.get(),
                ..Pointee::default()
            };
            let kind = if index == 0 {
                slot.kind
            } else {
                Type::Pointer(end)
            };
            found.push(field(kind, Some([index, 3])));
        }
    } else if cursor::is_system(ask!(clang_getTypeDeclaration(of))) {
        let kind = standard_class(of);
        let pointers = kind.pointee().map(|_| [0, 1]);
        found.push(field(kind, pointers));
    } else {
        for member in types::fields(of) {
            if ask!(clang_Cursor_isBitField(member.cursor)) != 0 {
                return None;
            }
            let path = format!("{designator}.{}", cursor::spelling(member.cursor));
            add(
                types::canonical(member.of),
                path.trim_matches('.'),
                offset + member.offset,
                found,
            )?;
        }
    }
    Some(())
}

/// What a class of the standard library is in every implementation, if it is that simple.
fn standard_class(class: CXType) -> Type {
    let name = types::record_name(class).replace("__1::", "");
    let argument = types::canonical(ask!(clang_Type_getTemplateArgumentAsType(class, 0)));
    let bytes = types::size(class);
    if name.starts_with("std::unique_ptr<") && bytes == POINTER_BYTES.get() {
        Type::Pointer(types::pointee(argument))
    } else if name.starts_with("std::array<") || name.starts_with("std::complex<") {
        Type::Array(types::pointee(argument), bytes)
    } else {
        Type::Other(bytes)
    }
}
