//! Collects the functions, structs and inclusions of a parsed unit, leaving out the system's headers.

use super::cursor::{self, children, extent, place_of, spelling, text, written_at};
use super::{access, cpp, statics, types};
use crate::frontend::c::clang::Symbols;
use crate::ir::{Signature, Slot, Unit};
use clang_sys::*;
use facc_core::patch::Inclusion;

/// `wanted` is given for C++.
pub(super) fn collect(file: &str, root: CXCursor, wanted: Option<&Symbols>) -> Unit {
    let mut unit = Unit {
        file: file.into(),
        is_cpp: wanted.is_some(),
        ..Unit::default()
    };
    let mut definitions = Vec::new();
    visit_scope(root, &mut unit, &mut definitions);

    match wanted {
        Some(wanted) => cpp::describe(definitions, wanted, &mut unit),
        None => unit.functions = definitions.into_iter().map(signature).collect(),
    }
    unit
}

/// Adds what a scope declares to `unit`, but for the definitions of functions, which go to `definitions`.
fn visit_scope(scope: CXCursor, unit: &mut Unit, definitions: &mut Vec<CXCursor>) {
    for child in children(scope) {
        match child.kind {
            CXCursor_FunctionDecl
            | CXCursor_CXXMethod
            | CXCursor_Constructor
            | CXCursor_VarDecl
                if !cursor::is_system(child) =>
            {
                visit_function_or_variable(child, unit, definitions);
            }
            CXCursor_StructDecl
            | CXCursor_ClassDecl
            | CXCursor_Namespace
            | CXCursor_LinkageSpec
            | CXCursor_UnexposedDecl
                if !cursor::is_system(child) =>
            {
                if cursor::is_class(child) && is_definition(child) {
                    unit.records.push(types::record(types::of(child)));
                }
                if unit.is_cpp {
                    visit_scope(child, unit, definitions);
                }
            }
            CXCursor_InclusionDirective if !cursor::is_system(child) => {
                unit.inclusions.extend(inclusion(child));
            }
            _ => {}
        }
    }
}

fn visit_function_or_variable(cursor: CXCursor, unit: &mut Unit, definitions: &mut Vec<CXCursor>) {
    if unit.is_cpp && access::is_private(cursor) {
        unit.private_members.insert(spelling(cursor));
    }

    if cursor.kind == CXCursor_VarDecl {
        if is_definition(cursor) {
            unit.static_structs.extend(statics::structs_in(cursor));
        }
        // A variable's initialiser may be the only mention of a template's instance.
        if unit.is_cpp {
            definitions.push(cursor);
        }
    } else if is_definition(cursor) {
        definitions.push(cursor);
    } else {
        let file = place_of(cursor).file;
        unit.prototypes.push((spelling(cursor), file));
    }
}

fn is_definition(cursor: CXCursor) -> bool {
    ask!(clang_isCursorDefinition(cursor)) != 0
}

/// Describes an `#include`. Gives `None` if the header is the system's, or was not found.
fn inclusion(directive: CXCursor) -> Option<Inclusion> {
    let header = ask!(clang_getIncludedFile(directive));
    if header.is_null() {
        return None;
    }
    let unit = ask!(clang_Cursor_getTranslationUnit(directive));
    if cursor::is_in_system_header(ask!(clang_getLocationForOffset(unit, header, 0))) {
        return None;
    }

    let extent = extent(directive);
    Some(Inclusion {
        from: place_of(directive).file,
        included: text(ask!(clang_getFileName(header))),
        directive: extent.start.offset..extent.end.offset,
    })
}

/// Describes the definition of a function as if it were C.
pub(super) fn signature(function: CXCursor) -> Signature {
    let place = place_of(function);
    let own_type = types::canonical(types::of(function));
    let result = ask!(clang_getCursorResultType(function));

    let mut parameters = Vec::new();
    for index in cursor::indices(ask!(clang_Cursor_getNumArguments(function))) {
        parameters.push(parameter(function, own_type, index));
    }

    let mut signature = Signature {
        name: spelling(function),
        symbol: symbol(function),
        cpp: None,
        file: place.file,
        line: place.line,
        public: ask!(clang_getCursorLinkage(function)) == CXLinkage_External,
        variadic: own_type.kind == CXType_FunctionProto
            && ask!(clang_isFunctionTypeVariadic(own_type)) != 0,
        parameters,
        result: types::slot("result".into(), result),
        body: None,
        is_from_macro: false,
        has_overload: false,
        lines: place.line..place.line,
        region: None,
    };

    let mut parts = children(function).into_iter();
    if let Some(body) = parts.rfind(|child| child.kind == CXCursor_CompoundStmt) {
        let extent = extent(body);
        signature.lines = extent.start.line..extent.end.line + 1;
        signature.body = written_at(body);
        // A body that a macro gives is written in one place and expanded in another.
        if let Some((file, offset)) = &signature.body {
            signature.is_from_macro = *file != extent.start.file || *offset != extent.start.offset;
        }
    }
    signature
}

/// The name for the linker, which `__asm__("label")` may have changed.
fn symbol(function: CXCursor) -> String {
    let label = children(function)
        .into_iter()
        .find(|it| it.kind == CXCursor_AsmLabelAttr);
    spelling(label.unwrap_or(function))
}

fn parameter(function: CXCursor, function_type: CXType, index: u32) -> Slot {
    let parameter = ask!(clang_Cursor_getArgument(function, index));
    let mut name = spelling(parameter);
    if name.is_empty() {
        name = format!("arg{index}");
    }
    let mut slot = types::slot(name, types::of(parameter));

    // An old-style definition receives promoted arguments, which only the function's type shows.
    let passed = ask!(clang_getArgType(function_type, index));
    if passed.kind != CXType_Invalid {
        slot.kind = types::convert(passed);
    }
    slot
}
