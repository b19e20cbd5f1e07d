//! Tells whether a class of C++ is passed as C passes a struct. One with code of its own for copying is passed by address.

use super::types::{canonical, declarations_of, fields};
use clang_sys::*;

/// Whether nothing but its bytes is copied, as with a `std::span`. Such a class may have constructors and private members.
pub(super) fn is_plain(class: CXType) -> bool {
    if ask!(clang_isPODType(class)) != 0 {
        return true;
    }
    if class.kind != CXType_Record {
        return false;
    }

    let declarations = declarations_of(class);
    let shows_members = declarations.iter().any(|it| it.kind == CXCursor_FieldDecl);
    let members = fields(class);
    (shows_members || members.is_empty())
        && !declarations.into_iter().any(changes_copying)
        && members.iter().all(|member| is_plain(canonical(member.of)))
}

fn changes_copying(declaration: CXCursor) -> bool {
    let is_own_code = || ask!(clang_CXXMethod_isDefaulted(declaration)) == 0;
    let is_virtual = || ask!(clang_CXXMethod_isVirtual(declaration)) != 0;
    match declaration.kind {
        CXCursor_CXXBaseSpecifier => true,
        CXCursor_Destructor => is_own_code() || is_virtual(),
        CXCursor_CXXMethod => is_virtual(),
        CXCursor_Constructor => {
            let copies = ask!(clang_CXXConstructor_isCopyConstructor(declaration)) != 0
                || ask!(clang_CXXConstructor_isMoveConstructor(declaration)) != 0;
            copies && is_own_code()
        }
        _ => false,
    }
}
