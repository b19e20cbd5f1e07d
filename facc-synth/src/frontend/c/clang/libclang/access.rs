//! How code at the end of a unit of C++ can call a function, given what is private or protected.

use super::cursor::{indices, parent};
use super::types;
use clang_sys::*;

pub(super) enum Access {
    /// It can call the function by its name.
    Public,
    /// It needs a pointer that an explicit instantiation of a template gives out, since those ignore access rules.
    ByPointer,
    None,
}

/// `has_symbol` tells whether other units can link to the function, so that nothing at the end of this one need call it.
pub(super) fn of(function: CXCursor, has_symbol: bool) -> Access {
    // A guard in a template's body has to name the template's arguments.
    if has_private_argument(types::of(parent(function))) {
        return Access::None;
    }
    for index in indices(ask!(clang_Cursor_getNumTemplateArguments(function))) {
        if names_private(ask!(clang_Cursor_getTemplateArgumentType(function, index))) {
            return Access::None;
        }
    }

    let mut private_types = parameters_and_result(types::canonical(types::of(function)));
    private_types.retain(|part| names_private(*part));
    if has_symbol || (!is_private(function) && private_types.is_empty()) {
        return Access::Public;
    }

    // A constructor has no address, and a pointer to a virtual function leads to the override.
    let has_no_pointer =
        function.kind == CXCursor_Constructor || ask!(clang_CXXMethod_isVirtual(function)) != 0;
    let passes_private_class = private_types.iter().any(|part| part.kind == CXType_Record);
    if has_no_pointer || passes_private_class {
        Access::None
    } else {
        Access::ByPointer
    }
}

/// Whether a declaration, or a class that it lies in, is a private or protected member.
pub(super) fn is_private(mut declaration: CXCursor) -> bool {
    while ask!(clang_isDeclaration(declaration.kind)) != 0 {
        let specifier = ask!(clang_getCXXAccessSpecifier(declaration));
        if matches!(specifier, CX_CXXPrivate | CX_CXXProtected) {
            return true;
        }
        declaration = parent(declaration);
    }
    false
}

fn parameters_and_result(function: CXType) -> Vec<CXType> {
    let mut parts = Vec::new();
    for index in indices(ask!(clang_getNumArgTypes(function))) {
        parts.push(ask!(clang_getArgType(function, index)));
    }
    parts.push(ask!(clang_getResultType(function)));
    parts
}

/// Whether spelling the type would name something private or protected.
fn names_private(of: CXType) -> bool {
    let of = types::canonical(of);
    match of.kind {
        CXType_Pointer | CXType_LValueReference | CXType_RValueReference => {
            names_private(ask!(clang_getPointeeType(of)))
        }
        CXType_ConstantArray | CXType_IncompleteArray => {
            names_private(ask!(clang_getElementType(of)))
        }
        CXType_FunctionProto => parameters_and_result(of).into_iter().any(names_private),
        CXType_Record | CXType_Enum => {
            is_private(types::definition(of)) || has_private_argument(of)
        }
        _ => false,
    }
}

fn has_private_argument(class: CXType) -> bool {
    let mut arguments = indices(ask!(clang_Type_getNumTemplateArguments(class)));
    arguments.any(|at| names_private(ask!(clang_Type_getTemplateArgumentAsType(class, at))))
}
