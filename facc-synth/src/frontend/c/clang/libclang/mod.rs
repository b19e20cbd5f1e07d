//! The only user of libclang.
#![allow(non_upper_case_globals)]

/// Calls libclang on handles that it gave out.
macro_rules! ask {
    ($call:expr) => {
        // SAFETY: the library is loaded on this thread, and every cursor, type, file and location
        // in this module belongs to the translation unit that `read` keeps alive while it is used.
        unsafe { $call }
    };
}

mod access;
mod cpp;
mod cursor;
mod diagnostics;
mod resources;
mod types;

pub(super) use resources::resource_folder;

use super::Symbols;
use crate::ir::*;
use clang_sys::*;
use cursor::{children, ends, is_system, place, spelling, text, written_at};
use facc_core::patch::Inclusion;
use std::collections::BTreeSet;
use std::ffi::CString;
use std::path::{Path, PathBuf};
use types::{convert, record, slot};

/// Fails if libclang is missing.
pub(super) fn load() -> Result<(), String> {
    if is_loaded() {
        Ok(())
    } else {
        clang_sys::load()
    }
}

/// What is to be read, and how.
pub(super) struct Request<'r> {
    pub file: &'r str,
    pub flags: &'r [String],
    /// The folder whose `include` has `stddef.h` and the like.
    pub resources: Option<&'r Path>,
    /// By their real paths. None of these is a system header, whichever flag leads to it.
    pub project_files: &'r BTreeSet<PathBuf>,
    /// Given for C++, of which only those functions are described.
    pub wanted: Option<&'r Symbols>,
    /// Is read after the file.
    pub more: &'r str,
}

/// Fails with the first error in the unit: libclang goes on after one, and takes a type that it does not know for `int`.
pub(super) fn read(request: &Request) -> Result<Unit, String> {
    let Request { file, wanted, .. } = *request;
    let name = CString::new(file).map_err(|error| error.to_string())?;
    let mut flags = request.flags.to_vec();
    flags.push("-ferror-limit=0".into());
    flags.extend(
        request
            .resources
            .map(|folder| format!("-resource-dir={}", folder.display())),
    );
    let flags: Vec<CString> = flags
        .into_iter()
        .filter_map(|flag| CString::new(flag).ok())
        .collect();
    let flags: Vec<_> = flags.iter().map(|flag| flag.as_ptr()).collect();

    let mut contents = std::fs::read(file).map_err(|error| error.to_string())?;
    let own_length = contents.len();
    contents.extend(
        wanted
            .map(cpp::mentions)
            .unwrap_or_default()
            .bytes()
            .chain(request.more.bytes()),
    );
    let mut unsaved = CXUnsavedFile {
        Filename: name.as_ptr(),
        Contents: contents.as_ptr().cast(),
        Length: contents.len() as _,
    };
    cursor::set_project_files(request.project_files);

    let describe = |parsed: CXTranslationUnit| {
        let target = ask!(clang_getTranslationUnitTargetInfo(parsed));
        types::POINTER_BYTES.set(ask!(clang_TargetInfo_getPointerWidth(target)) as usize / 8);
        ask!(clang_TargetInfo_dispose(target));

        let faulty_lines = diagnostics::check(parsed, file, own_length, request.resources)?;
        let mut unit = collect(file, ask!(clang_getTranslationUnitCursor(parsed)), wanted);
        let is_faulty = |it: &Signature| {
            faulty_lines
                .iter()
                .any(|line| (it.line..it.lines.end).contains(line))
        };
        unit.functions
            .retain(|function| function.file != file || !is_faulty(function));
        Ok(unit)
    };

    // SAFETY: the strings outlive the call, and the unit and index are disposed of last, in that order.
    unsafe {
        let index = clang_createIndex(0, 0);
        let (count, options) = (
            flags.len() as _,
            CXTranslationUnit_DetailedPreprocessingRecord,
        );
        let parsed = clang_parseTranslationUnit(
            index,
            name.as_ptr(),
            flags.as_ptr(),
            count,
            &mut unsaved,
            1,
            options,
        );
        let found = if parsed.is_null() {
            Err("it does not take the unit's flags".into())
        } else {
            describe(parsed)
        };
        clang_disposeTranslationUnit(parsed);
        clang_disposeIndex(index);
        found
    }
}

fn collect(file: &str, root: CXCursor, wanted: Option<&Symbols>) -> Unit {
    let mut unit = Unit {
        file: file.into(),
        is_cpp: wanted.is_some(),
        ..Unit::default()
    };
    let mut definitions = Vec::new();
    declarations(root, &mut unit, &mut definitions);
    match wanted {
        Some(wanted) => cpp::describe(definitions, wanted, &mut unit),
        None => unit.functions = definitions.into_iter().map(signature).collect(),
    }
    unit
}

fn declarations(scope: CXCursor, unit: &mut Unit, definitions: &mut Vec<CXCursor>) {
    const FUNCTIONS: [CXCursorKind; 4] = [
        CXCursor_FunctionDecl,
        CXCursor_CXXMethod,
        CXCursor_Constructor,
        CXCursor_VarDecl,
    ];
    const SCOPES: [CXCursorKind; 5] = [
        CXCursor_StructDecl,
        CXCursor_ClassDecl,
        CXCursor_Namespace,
        CXCursor_LinkageSpec,
        CXCursor_UnexposedDecl,
    ];
    for cursor in children(scope) {
        let (is_function, is_scope) = (
            FUNCTIONS.contains(&cursor.kind),
            SCOPES.contains(&cursor.kind),
        );
        if !(is_function || is_scope || cursor.kind == CXCursor_InclusionDirective)
            || is_system(cursor)
        {
            continue;
        }
        if is_function && unit.is_cpp && access::is_private(cursor) {
            unit.private_members.insert(spelling(cursor));
        }
        let file = place(ask!(clang_getCursorLocation(cursor))).0;
        match (cursor.kind, ask!(clang_isCursorDefinition(cursor)) != 0) {
            // Its first value may be the only mention of a template's instance.
            (CXCursor_VarDecl, _) => definitions.extend(unit.is_cpp.then_some(cursor)),
            (_, true) if is_function => definitions.push(cursor),
            (_, false) if is_function => unit.prototypes.push((spelling(cursor), file)),
            (CXCursor_StructDecl | CXCursor_ClassDecl, true) => {
                unit.records.push(record(ask!(clang_getCursorType(cursor))))
            }
            (CXCursor_InclusionDirective, _) => unit.inclusions.extend(inclusion(cursor, file)),
            _ => {}
        }
        if is_scope && unit.is_cpp {
            declarations(cursor, unit, definitions);
        }
    }
}

/// `None` for a header of the system's.
fn inclusion(cursor: CXCursor, from: String) -> Option<Inclusion> {
    let file = Some(ask!(clang_getIncludedFile(cursor))).filter(|file| !file.is_null())?;
    let start = ask!(clang_getLocationForOffset(
        clang_Cursor_getTranslationUnit(cursor),
        file,
        0
    ));
    let [first, last] = ends(cursor);
    let is_own = !cursor::is_in_system_header(start);
    is_own.then(|| Inclusion {
        from,
        included: text(ask!(clang_getFileName(file))),
        directive: first.2..last.2,
    })
}

fn signature(cursor: CXCursor) -> Signature {
    let (file, line, _) = place(ask!(clang_getCursorLocation(cursor)));
    let function = ask!(clang_getCanonicalType(clang_getCursorType(cursor)));
    let parameter = |index: u32| {
        let parameter = ask!(clang_Cursor_getArgument(cursor, index));
        let declared = ask!(clang_getCursorType(parameter));
        // An old-style definition receives promoted arguments, which only the function's type shows.
        let passed = Some(ask!(clang_getArgType(function, index)))
            .filter(|passed| passed.kind != CXType_Invalid);
        let name = Some(spelling(parameter))
            .filter(|name| !name.is_empty())
            .unwrap_or_else(|| format!("arg{index}"));
        Slot {
            kind: convert(passed.unwrap_or(declared)),
            ..slot(name, declared)
        }
    };
    let body = children(cursor)
        .into_iter()
        .rfind(|child| child.kind == CXCursor_CompoundStmt);
    Signature {
        name: spelling(cursor),
        symbol: spelling(cursor),
        cpp: None,
        has_overload: false,
        region: None,
        line,
        public: ask!(clang_getCursorLinkage(cursor)) == CXLinkage_External,
        variadic: function.kind == CXType_FunctionProto
            && ask!(clang_isFunctionTypeVariadic(function)) != 0,
        parameters: (0..ask!(clang_Cursor_getNumArguments(cursor)).max(0) as u32)
            .map(parameter)
            .collect(),
        result: slot("result".into(), ask!(clang_getCursorResultType(cursor))),
        lines: body
            .map(ends)
            .map_or(line..line, |[start, end]| start.1..end.1 + 1),
        body: body.and_then(written_at),
        is_from_macro: body.is_some_and(|body| {
            written_at(body)
                .is_some_and(|(file, at)| (file, at) != (ends(body)[0].0.clone(), ends(body)[0].2))
        }),
        file,
    }
}
