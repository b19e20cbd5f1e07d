//! Reads libclang's errors.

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
        let (severity, locations) = (
            ask!(clang_getDiagnosticSeverity(diagnostic)),
            locations(diagnostic),
        );
        let message = text(ask!(clang_formatDiagnostic(
            diagnostic,
            CXDiagnostic_DisplaySourceLocation
        )));
        ask!(clang_disposeDiagnostic(diagnostic));
        if severity < CXDiagnostic_Error {
            continue;
        }

        // After a fatal error libclang reports no other.
        let appended = locations
            .iter()
            .map(|it| place(*it))
            .find(|(name, _, at)| name == file && *at >= own_length);
        match appended {
            _ if severity == CXDiagnostic_Fatal => return Err(message),
            Some((_, line, _)) => faulty_lines.push(line),
            None if is_inside_intrinsic(unit, locations[0], resources) => {}
            None => return Err(message),
        }
    }
    Ok(faulty_lines)
}

/// That of the diagnostic, and then those of its notes, which lead to where a template was instantiated.
fn locations(diagnostic: CXDiagnostic) -> Vec<CXSourceLocation> {
    let (mut found, notes) = (
        vec![ask!(clang_getDiagnosticLocation(diagnostic))],
        ask!(clang_getChildDiagnostics(diagnostic)),
    );
    for index in 0..ask!(clang_getNumDiagnosticsInSet(notes)) {
        found.push(ask!(clang_getDiagnosticLocation(clang_getDiagnosticInSet(
            notes, index
        ))));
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
    let kind = ask!(clang_getCursor(unit, location)).kind;
    let is_in_body = ask!(clang_isExpression(kind)) != 0 || ask!(clang_isStatement(kind)) != 0;
    is_in_body && resources.is_some_and(|folder| Path::new(&place(location).0).starts_with(folder))
}
