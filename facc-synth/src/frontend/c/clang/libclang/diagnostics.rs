//! Sorts libclang's errors into those that make the unit unreadable and those that do not.

use super::cursor::{place, text};
use clang_sys::*;
use std::path::Path;

/// Fails with the first error that bears on the user's code. Otherwise gives the lines with errors in the text that FACC
/// has put after the first `own_length` bytes of `file`.
pub(super) fn check(
    unit: CXTranslationUnit,
    file: &str,
    own_length: usize,
    resources: Option<&Path>,
) -> Result<Vec<u32>, String> {
    let mut faulty_lines = Vec::new();
    for index in 0..ask!(clang_getNumDiagnostics(unit)) {
        let diagnostic = ask!(clang_getDiagnostic(unit, index));
        let severity = ask!(clang_getDiagnosticSeverity(diagnostic));
        let locations = locations(diagnostic);
        let options = CXDiagnostic_DisplaySourceLocation;
        let message = text(ask!(clang_formatDiagnostic(diagnostic, options)));
        ask!(clang_disposeDiagnostic(diagnostic));

        if severity < CXDiagnostic_Error {
            continue;
        }
        // After a fatal error libclang reports no other, so nothing can be trusted.
        if severity == CXDiagnostic_Fatal {
            return Err(message);
        }

        let mut places = locations.iter().copied().map(place);
        if let Some(appended) = places.find(|it| it.file == file && it.offset >= own_length) {
            faulty_lines.push(appended.line);
        } else if !is_inside_intrinsic(unit, locations[0], resources) {
            return Err(message);
        }
    }
    Ok(faulty_lines)
}

/// The location of the diagnostic, and then those of its notes, which lead to where a template was instantiated.
fn locations(diagnostic: CXDiagnostic) -> Vec<CXSourceLocation> {
    let mut found = vec![ask!(clang_getDiagnosticLocation(diagnostic))];
    let notes = ask!(clang_getChildDiagnostics(diagnostic));
    for index in 0..ask!(clang_getNumDiagnosticsInSet(notes)) {
        let note = ask!(clang_getDiagnosticInSet(notes, index));
        found.push(ask!(clang_getDiagnosticLocation(note)));
    }
    found
}

/// The headers of another version of clang call built-in functions that this libclang may not know. An error in the
/// body of one of their functions changes no type.
fn is_inside_intrinsic(
    unit: CXTranslationUnit,
    location: CXSourceLocation,
    resources: Option<&Path>,
) -> bool {
    let Some(folder) = resources else {
        return false;
    };
    let kind = ask!(clang_getCursor(unit, location)).kind;
    let is_in_body = ask!(clang_isExpression(kind)) != 0 || ask!(clang_isStatement(kind)) != 0;
    is_in_body && Path::new(&place(location).file).starts_with(folder)
}
