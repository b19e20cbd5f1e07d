//! Walks libclang's tree, and copies out its strings and places.

use clang_sys::*;
use std::cell::RefCell;
use std::collections::{BTreeMap, BTreeSet};
use std::ffi::CStr;
use std::path::{Path, PathBuf};
use std::ptr;

pub(super) fn children(parent: CXCursor) -> Vec<CXCursor> {
    extern "C" fn push(
        child: CXCursor,
        _parent: CXCursor,
        list: CXClientData,
    ) -> CXChildVisitResult {
        // SAFETY: `list` is the vector below, which nothing else touches during the visit.
        unsafe { (*list.cast::<Vec<CXCursor>>()).push(child) };
        CXChildVisit_Continue
    }
    let mut list: Vec<CXCursor> = Vec::new();
    ask!(clang_visitChildren(parent, push, (&raw mut list).cast()));
    list
}

pub(super) fn spelling(cursor: CXCursor) -> String {
    text(ask!(clang_getCursorSpelling(cursor)))
}

pub(super) fn ends(cursor: CXCursor) -> [(String, u32, usize); 2] {
    let range = ask!(clang_getCursorExtent(cursor));
    [
        place(ask!(clang_getRangeStart(range))),
        place(ask!(clang_getRangeEnd(range))),
    ]
}

/// File, line and byte offset. Inside a macro, those of its use.
pub(super) fn place(location: CXSourceLocation) -> (String, u32, usize) {
    let (mut file, mut line, mut offset) = (ptr::null_mut(), 0, 0);
    ask!(clang_getExpansionLocation(
        location,
        &mut file,
        &mut line,
        ptr::null_mut(),
        &mut offset
    ));
    (text(ask!(clang_getFileName(file))), line, offset as usize)
}

pub(super) fn text(string: CXString) -> String {
    // SAFETY: libclang gives null or a string that ends in NUL, which is copied before it is disposed of.
    unsafe {
        let bytes = clang_getCString(string);
        let copy = if bytes.is_null() {
            String::new()
        } else {
            CStr::from_ptr(bytes).to_string_lossy().into_owned()
        };
        clang_disposeString(string);
        copy
    }
}

/// The file and byte offset at which the cursor's first token is written: inside a macro, in its definition.
pub(super) fn written_at(cursor: CXCursor) -> Option<(String, usize)> {
    let start = ask!(clang_getRangeStart(clang_getCursorExtent(cursor)));
    let (unit, mut tokens, mut count) = (
        ask!(clang_Cursor_getTranslationUnit(cursor)),
        ptr::null_mut(),
        0,
    );
    ask!(clang_tokenize(
        unit,
        clang_getRange(start, start),
        &mut tokens,
        &mut count
    ));
    let found = (count > 0).then(|| place(ask!(clang_getTokenLocation(unit, *tokens))));
    ask!(clang_disposeTokens(unit, tokens, count));
    found.map(|(file, _, offset)| (file, offset))
}

thread_local! {
    /// Of the unit that is being read: the real paths of the project's files, and for each file that was met, whether it is one.
    static PROJECT_FILES: RefCell<(BTreeSet<PathBuf>, BTreeMap<CXFile, bool>)> = RefCell::default();
}

pub(super) fn set_project_files(files: &BTreeSet<PathBuf>) {
    PROJECT_FILES.set((files.clone(), BTreeMap::new()));
}

/// Whether it lies in a header of the C library or of the compiler.
pub(super) fn is_system(cursor: CXCursor) -> bool {
    is_in_system_header(ask!(clang_getCursorLocation(cursor)))
}

pub(super) fn is_in_system_header(location: CXSourceLocation) -> bool {
    if ask!(clang_Location_isInSystemHeader(location)) == 0 {
        return false;
    }

    // clang says the same of the project's headers that it finds through `-isystem` or `-idirafter`.
    let mut file = ptr::null_mut();
    ask!(clang_getExpansionLocation(
        location,
        &mut file,
        ptr::null_mut(),
        ptr::null_mut(),
        ptr::null_mut()
    ));
    PROJECT_FILES.with_borrow_mut(|(paths, known)| {
        let is_own = || {
            Path::new(&text(ask!(clang_getFileName(file))))
                .canonicalize()
                .is_ok_and(|it| paths.contains(&it))
        };
        !*known.entry(file).or_insert_with(is_own)
    })
}
