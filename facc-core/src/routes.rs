//! Tells `#[facc::accelerate]` what became of each public function.
//!
//! The routes are a file of tab-separated lines, which `facc-macros` reads. Its format is private to one version of
//! the crates, which pin each other.

use crate::env::Environment;
use crate::error::{self, Error};
use crate::json::by_fields;
use crate::{cargo, text};
use std::collections::BTreeMap;
use std::hash::{DefaultHasher, Hash, Hasher};
use std::path::{Path, PathBuf};

/// What the attribute needs to check and redirect the declarations of one function.
#[derive(Clone, Debug)]
pub struct Route {
    pub name: String,
    /// The adapter, if declarations must be pointed at it.
    pub symbol: Option<String>,
    /// How a declaration should read.
    pub expected: String,
    pub variadic: bool,
    /// For each parameter and then the result: its C type, and its shape as `facc::__private` knows it.
    pub types: Vec<(String, String)>,
}

by_fields!(Route {
    name,
    symbol,
    expected,
    variadic,
    types
});

impl Route {
    fn line(&self) -> String {
        let name = text::one_line(&self.name);
        let symbol = self.symbol.as_deref().unwrap_or("");
        let expected = text::one_line(&self.expected);

        let mut line = format!("{name}\t{symbol}\t{expected}\t{}", self.variadic);
        for (spelling, shape) in &self.types {
            line += &format!("\t{}\t{shape}", text::one_line(spelling));
        }
        line + "\n"
    }
}

/// Writes the file into `folder`, and gives its path.
///
/// `complete` is false if some source was not examined, so that the attribute can call no name unknown.
/// `renamed` has the symbol to link for each name that got a prefix, or whose types are not known.
pub fn write(
    folder: &Path,
    routes: &[Route],
    complete: bool,
    renamed: &BTreeMap<String, String>,
) -> Result<PathBuf, Error> {
    let mut lines = String::new();
    if !complete {
        lines += "*\n";
    }
    for (old, new) in renamed {
        lines += &format!("=\t{old}\t{new}\n");
    }
    lines.extend(routes.iter().map(Route::line));

    // Compiler caches see the variable but not the file, so the name must change with the contents.
    let mut hasher = DefaultHasher::new();
    lines.hash(&mut hasher);
    let path = folder.join(format!("routes-{:016x}.tsv", hasher.finish()));

    error::write(&path, lines)?;
    Ok(path)
}

/// Names the file to the attribute. Without a file the attribute knows nothing of the library.
pub fn publish(library: &str, file: Option<&Path>, environment: &Environment) {
    let key: String = library.bytes().map(|byte| format!("{byte:02X}")).collect();
    let name = text::one_line(&file.map(Path::to_string_lossy).unwrap_or_default());
    cargo::directive(&format!("rustc-env=FACC_ROUTES_{key}={name}"), environment);
}
