//! Walks libclang's tree, and copies out its strings and places.

use clang_sys::*;
use std::cell::RefCell;
use std::collections::{BTreeMap, BTreeSet};
use std::ffi::{CStr, c_int};
use std::ops::Range;
use std::path::{Path, PathBuf};
use std::ptr;

/// A position in a source file.
pub(super) struct Place {
    pub file: String,
    pub line: u32,
    /// In bytes from the start of the file.
    pub offset: usize,
}

pub(super) fn children(parent: CXCursor) -> Vec<CXCursor> {
    extern "C" fn push(child: CXCursor, _: CXCursor, list: CXClientData) -> CXChildVisitResult {
        // SAFETY: `list` is the vector below, which nothing else touches during the visit.
        unsafe { (*list.cast::<Vec<CXCursor>>()).push(child) };
        CXChildVisit_Continue
    }

    let mut list: Vec<CXCursor> = Vec::new();
    ask!(clang_visitChildren(parent, push, (&raw mut list).cast()));
    list
}

/// The scope that a declaration belongs to, wherever it is written.
pub(super) fn parent(cursor: CXCursor) -> CXCursor {
    ask!(clang_getCursorSemanticParent(cursor))
}

pub(super) fn is_class(cursor: CXCursor) -> bool {
    matches!(cursor.kind, CXCursor_StructDecl | CXCursor_ClassDecl)
}

/// The indices below a count of libclang's, which is -1 where the question does not apply.
pub(super) fn indices(count: c_int) -> Range<u32> {
    0..count.max(0) as u32
}

pub(super) fn spelling(cursor: CXCursor) -> String {
    text(ask!(clang_getCursorSpelling(cursor)))
}

pub(super) fn extent(cursor: CXCursor) -> Range<Place> {
    let range = ask!(clang_getCursorExtent(cursor));
    place(ask!(clang_getRangeStart(range)))..place(ask!(clang_getRangeEnd(range)))
}

pub(super) fn place_of(cursor: CXCursor) -> Place {
    place(ask!(clang_getCursorLocation(cursor)))
}

/// A location inside a macro counts as the place where the macro is used.
pub(super) fn place(location: CXSourceLocation) -> Place {
    let (file, line, offset) = expansion(location);
    Place {
        file: text(ask!(clang_getFileName(file))),
        line,
        offset: offset as usize,
    }
}

/// The file, line and offset.
fn expansion(location: CXSourceLocation) -> (CXFile, u32, u32) {
    let mut file = ptr::null_mut();
    let mut line = 0;
    let mut offset = 0;
    ask!(clang_getExpansionLocation(
        location,
        &mut file,
        &mut line,
        ptr::null_mut(),
        &mut offset
    ));
    (file, line, offset)
}

/// Copies a string of libclang's, and disposes of it.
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

/// The file and byte offset at which the cursor's first token is written. For a macro, that is in its definition.
pub(super) fn written_at(cursor: CXCursor) -> Option<(String, usize)> {
    let unit = ask!(clang_Cursor_getTranslationUnit(cursor));
    let start = ask!(clang_getRangeStart(clang_getCursorExtent(cursor)));
    let range = ask!(clang_getRange(start, start));

    let mut tokens = ptr::null_mut();
    let mut count = 0;
    ask!(clang_tokenize(unit, range, &mut tokens, &mut count));

    let mut found = None;
    if count > 0 {
        let place = place(ask!(clang_getTokenLocation(unit, *tokens)));
        found = Some((place.file, place.offset));
    }
    ask!(clang_disposeTokens(unit, tokens, count));
    found
}

/// The project's own files in the unit that is being read.
#[derive(Default)]
struct ProjectFiles {
    real_paths: BTreeSet<PathBuf>,
    /// The answers so far, since finding a real path takes system calls.
    known: BTreeMap<CXFile, bool>,
}

impl ProjectFiles {
    fn contains(&mut self, file: CXFile) -> bool {
        *self.known.entry(file).or_insert_with(|| {
            let name = text(ask!(clang_getFileName(file)));
            match Path::new(&name).canonicalize() {
                Ok(path) => self.real_paths.contains(&path),
                Err(_) => false,
            }
        })
    }
}

thread_local! {
    static PROJECT_FILES: RefCell<ProjectFiles> = RefCell::default();
}

pub(super) fn set_project_files(real_paths: &BTreeSet<PathBuf>) {
    PROJECT_FILES.set(ProjectFiles {
        real_paths: real_paths.clone(),
        known: BTreeMap::new(),
    });
}

/// Whether the cursor lies in a header of the C library or of the compiler.
pub(super) fn is_system(cursor: CXCursor) -> bool {
    is_in_system_header(ask!(clang_getCursorLocation(cursor)))
}

pub(super) fn is_in_system_header(location: CXSourceLocation) -> bool {
    if ask!(clang_Location_isInSystemHeader(location)) == 0 {
        return false;
    }

    // clang says the same of the project's headers that it finds through `-isystem` or `-idirafter`.
    let (file, ..) = expansion(location);
    !PROJECT_FILES.with_borrow_mut(|files| files.contains(file))
}
