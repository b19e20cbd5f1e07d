//! How the end of a unit of C++ can call a function, given what is private or protected.

use clang_sys::*;

pub(super) enum Access {
    /// By its name.
    Public,
    /// Through a pointer that an explicit instantiation of a template gives out.
    ByPointer,
    None,
}

/// `has_symbol` tells whether other units can link to the function, so that nothing at the end of this one need call it.
pub(super) fn of(function: CXCursor, has_symbol: bool) -> Access {
    // A guard in a template's body has to name the template's arguments.
    let class = ask!(clang_getCursorType(clang_getCursorSemanticParent(function)));
    let mut arguments = 0..ask!(clang_Cursor_getNumTemplateArguments(function)).max(0) as u32;
    if has_private_argument(class)
        || arguments
            .any(|at| names_private(ask!(clang_Cursor_getTemplateArgumentType(function, at))))
    {
        return Access::None;
    }

    let own_type = ask!(clang_getCanonicalType(clang_getCursorType(function)));
    let private: Vec<CXType> = parts(own_type)
        .into_iter()
        .filter(|part| names_private(*part))
        .collect();
    if has_symbol || !is_private(function) && private.is_empty() {
        return Access::Public;
    }

    // A constructor has no address, and a pointer to a virtual function leads to the override.
    let has_no_pointer =
        function.kind == CXCursor_Constructor || ask!(clang_CXXMethod_isVirtual(function)) != 0;
    let passes_private_class = private.iter().any(|part| part.kind == CXType_Record);
    if has_no_pointer || passes_private_class {
        Access::None
    } else {
        Access::ByPointer
    }
}

/// Whether a declaration, or a class that it lies in, is a private or protected member.
pub(super) fn is_private(mut declaration: CXCursor) -> bool {
    while ask!(clang_isDeclaration(declaration.kind)) != 0 {
        if matches!(
            ask!(clang_getCXXAccessSpecifier(declaration)),
            CX_CXXPrivate | CX_CXXProtected
        ) {
            return true;
        }
        declaration = ask!(clang_getCursorSemanticParent(declaration));
    }
    false
}

/// The result and the parameters of a function's type.
fn parts(function: CXType) -> Vec<CXType> {
    let parameters = (0..ask!(clang_getNumArgTypes(function)).max(0) as u32)
        .map(|at| ask!(clang_getArgType(function, at)));
    parameters
        .chain([ask!(clang_getResultType(function))])
        .collect()
}

fn names_private(of: CXType) -> bool {
    let of = ask!(clang_getCanonicalType(of));
    match of.kind {
        CXType_Pointer | CXType_LValueReference | CXType_RValueReference => {
            names_private(ask!(clang_getPointeeType(of)))
        }
        CXType_ConstantArray | CXType_IncompleteArray => {
            names_private(ask!(clang_getElementType(of)))
        }
        CXType_FunctionProto => parts(of).into_iter().any(names_private),
        CXType_Record | CXType_Enum => {
            is_private(ask!(clang_getTypeDeclaration(of))) || has_private_argument(of)
        }
        _ => false,
    }
}

fn has_private_argument(class: CXType) -> bool {
    let mut arguments = 0..ask!(clang_Type_getNumTemplateArguments(class)).max(0) as u32;
    arguments.any(|at| names_private(ask!(clang_Type_getTemplateArgumentAsType(class, at))))
}
