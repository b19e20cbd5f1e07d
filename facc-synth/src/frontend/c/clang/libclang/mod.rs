//! The only user of libclang. It parses a unit, and copies what FACC needs into the plain data of `ir::Unit`.
//!
//! `declarations` walks the unit, `types` converts its types, and `cpp` with `access` describes C++.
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
mod copying;
mod cpp;
mod cursor;
mod declarations;
mod diagnostics;
mod outline;
mod resources;
mod statics;
mod types;

pub(super) use resources::resource_folder;

use super::Symbols;
use crate::ir::Unit;
use clang_sys::*;
use std::collections::BTreeSet;
use std::ffi::CString;
use std::path::{Path, PathBuf};

/// Loads libclang on this thread. Fails if it is missing.
pub(super) fn load() -> Result<(), String> {
    if is_loaded() {
        Ok(())
    } else {
        clang_sys::load()
    }
}

/// What is to be read, and how.
pub(super) struct Input<'a> {
    pub file: &'a str,
    pub flags: &'a [String],
    /// The folder whose `include` has `stddef.h` and the like.
    pub resources: Option<&'a Path>,
    /// The real paths of the project's files. None of them is a system header, whichever flag leads to it.
    pub project_files: &'a BTreeSet<PathBuf>,
    /// For C++, the only functions that are described. `None` for C.
    pub wanted: Option<&'a Symbols>,
    /// Source text that is read after the file.
    pub appended: &'a str,
}

impl Input<'_> {
    fn arguments(&self) -> Vec<CString> {
        let mut flags = self.flags.to_vec();
        flags.push("-ferror-limit=0".into());
        if let Some(folder) = self.resources {
            flags.push(format!("-resource-dir={}", folder.display()));
        }
        flags.into_iter().flat_map(CString::new).collect()
    }
}

/// Fails with the first error in the unit: libclang goes on after one, and takes a type that it does not know for `int`.
pub(super) fn read(input: &Input) -> Result<Unit, String> {
    let name = CString::new(input.file).map_err(|error| error.to_string())?;
    let arguments = input.arguments();
    let pointers: Vec<_> = arguments.iter().map(|flag| flag.as_ptr()).collect();

    let mut contents = std::fs::read(input.file).map_err(|error| error.to_string())?;
    let own_length = contents.len();
    if let Some(wanted) = input.wanted {
        contents.extend(cpp::mentions(wanted).bytes());
    }
    contents.extend(input.appended.bytes());
    let mut unsaved = CXUnsavedFile {
        Filename: name.as_ptr(),
        Contents: contents.as_ptr().cast(),
        Length: contents.len() as _,
    };
    cursor::set_project_files(input.project_files);

    // SAFETY: the strings outlive the call, and the unit and index are disposed of last, in that order.
    unsafe {
        let index = clang_createIndex(0, 0);
        let parsed = clang_parseTranslationUnit(
            index,
            name.as_ptr(),
            pointers.as_ptr(),
            pointers.len() as _,
            &mut unsaved,
            1,
            CXTranslationUnit_DetailedPreprocessingRecord,
        );
        let unit = describe(parsed, input, own_length);
        clang_disposeTranslationUnit(parsed);
        clang_disposeIndex(index);
        unit
    }
}

/// The first `own_length` bytes of the parsed text are the user's, and the rest are FACC's.
fn describe(parsed: CXTranslationUnit, input: &Input, own_length: usize) -> Result<Unit, String> {
    if parsed.is_null() {
        return Err("it does not take the unit's flags".into());
    }

    let target = ask!(clang_getTranslationUnitTargetInfo(parsed));
    types::POINTER_BYTES.set(ask!(clang_TargetInfo_getPointerWidth(target)) as usize / 8);
    ask!(clang_TargetInfo_dispose(target));

    let faulty_lines = diagnostics::check(parsed, input.file, own_length, input.resources)?;
    let root = ask!(clang_getTranslationUnitCursor(parsed));
    let mut unit = declarations::collect(input.file, root, input.wanted);

    // An appended function with an error may have been given wrong types.
    unit.functions.retain(|function| {
        let lines = function.line..function.lines.end;
        function.file != input.file || !faulty_lines.iter().any(|line| lines.contains(line))
    });
    Ok(unit)
}
