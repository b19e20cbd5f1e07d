//! Lists the structs that lie in a variable at file scope. The IR loses the type of many such variables.

use super::{cursor, types};
use crate::ir::StaticStruct;
use clang_sys::*;

/// Only so many elements of an array are listed, and so many structs of one variable.
const MOST_ELEMENTS: usize = 12;
const MOST_STRUCTS: usize = 64;

pub(super) fn structs_in(variable: CXCursor) -> Vec<StaticStruct> {
    let mut found = Vec::new();
    add(
        &cursor::spelling(variable),
        types::of(variable),
        0,
        &mut found,
    );
    found
}

fn add(variable: &str, of: CXType, offset: usize, found: &mut Vec<StaticStruct>) {
    let of = types::canonical(of);
    if found.len() >= MOST_STRUCTS {
        return;
    }

    if of.kind == CXType_ConstantArray {
        let element = ask!(clang_getArrayElementType(of));
        let width = types::size(element).max(1);
        for index in 0..MOST_ELEMENTS.min(types::size(of) / width) {
            add(variable, element, offset + index * width, found);
        }
    } else if of.kind == CXType_Record {
        found.push(StaticStruct {
            variable: variable.into(),
            record: types::record_name(of),
            offset,
        });
        for field in types::fields(of) {
            add(variable, field.of, offset + field.offset, found);
        }
    }
}
