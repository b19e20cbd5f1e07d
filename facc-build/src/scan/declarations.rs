//! How Rust would declare a C function, for the report and for the attribute's error messages.

use std::collections::HashMap;
use std::path::Path;

/// bindgen's declaration of each of `names` that `file` defines. It is only advice, so any failure
/// leaves a name out.
pub(crate) fn rust_declarations(file: &Path, flags: &[String], names: &[&str]) -> HashMap<String, String> {
    if names.is_empty() {
        return HashMap::new();
    }
    let generate = || {
        let builder = bindgen::builder().header(crate::toolchain::argument(file).to_string_lossy()).clang_args(flags);
        let builder = builder.allowlist_function(names.join("|")).allowlist_recursively(false).generate_comments(false);
        builder.formatter(bindgen::Formatter::None).ctypes_prefix("ffi").detect_include_paths(false).generate().ok()
    };
    let bindings = std::panic::catch_unwind(generate).ok().flatten().map(|found| found.to_string()).unwrap_or_default();
    let tidy = |text: &str| {
        let spaced = [
            ("ffi :: ", ""),
            (" :: ", "::"),
            (" :", ":"),
            ("* ", "*"),
            (" (", "("),
            (" ,", ","),
            (" < ", "<"),
            (" >", ">"),
        ];
        spaced.iter().fold(text.trim().to_owned(), |text, (from, to)| text.replace(from, to))
    };
    let declarations = bindings.split("pub fn ").skip(1).filter_map(|rest| {
        let declaration = tidy(rest.split_once("; }")?.0);
        Some((declaration.split_once('(')?.0.to_owned(), format!("fn {declaration};")))
    });
    declarations.collect()
}
