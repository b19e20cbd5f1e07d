//! Tells `#[facc::accelerate]` what became of each public function.
//!
//! The file is private to one version of the crates, which pin each other. `facc-macros` reads it.

use crate::error::Error;
use crate::{error, json, text};
use serde_json::{Value, json};
use std::collections::BTreeMap;
use std::hash::{DefaultHasher, Hash, Hasher};
use std::path::{Path, PathBuf};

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

impl Route {
    pub fn json(&self) -> Value {
        let Route {
            name,
            symbol,
            expected,
            variadic,
            types,
        } = self;
        json!({"name": name, "symbol": symbol, "expected": expected, "variadic": variadic, "types": types})
    }

    pub fn from_json(value: &Value) -> Option<Route> {
        Some(Route {
            name: json::text(&value["name"])?,
            symbol: json::text(&value["symbol"]),
            expected: json::text(&value["expected"])?,
            variadic: value["variadic"].as_bool()?,
            types: json::list(&value["types"], |pair| {
                json::text(&pair[0]).zip(json::text(&pair[1]))
            })?,
        })
    }
}

/// `complete` is false if some source was not examined, so that no name can be called unknown.
/// `renamed` has the symbol to link for names that got a prefix, or whose types are not known.
pub fn write(
    folder: &Path,
    routes: &[Route],
    complete: bool,
    renamed: &BTreeMap<String, String>,
) -> Result<PathBuf, Error> {
    let field = |text: &str| text::one_line(text);
    let mut lines = if complete {
        String::new()
    } else {
        "*\n".to_owned()
    };
    lines.extend(
        renamed
            .iter()
            .map(|(old, new)| format!("=\t{old}\t{new}\n")),
    );
    for route in routes {
        let types = route
            .types
            .iter()
            .map(|(spelling, shape)| format!("\t{}\t{shape}", field(spelling)));
        let (name, symbol, expected) = (
            field(&route.name),
            route.symbol.as_deref().unwrap_or(""),
            field(&route.expected),
        );
        lines += &format!(
            "{name}\t{symbol}\t{expected}\t{}{}\n",
            route.variadic,
            types.collect::<String>()
        );
    }
    // Compiler caches see the variable but not the file, so the name must change with the contents.
    let mut hasher = DefaultHasher::new();
    lines.hash(&mut hasher);
    let path = folder.join(format!("routes-{:016x}.tsv", hasher.finish()));
    error::write(&path, lines)?;
    Ok(path)
}

/// Names the file to the attribute. An empty name says that nothing is known of the library.
pub fn publish(library: &str, file: Option<&Path>) {
    let key: String = library.bytes().map(|byte| format!("{byte:02X}")).collect();
    let name = file.map(Path::to_string_lossy).unwrap_or_default();
    println!(
        "cargo:rustc-env=FACC_ROUTES_{key}={}",
        text::one_line(&name)
    );
}
