//! Reads what the build script made of each C function, from the files that `facc-build` names in `FACC_ROUTES_*`.
//!
//! A line has fields that are parted by tabs, and is one of these:
//!
//! | Line | Meaning |
//! |---|---|
//! | `*` | Some of the C was not examined. |
//! | `=`, a name, a symbol | The name is to be linked as this symbol. |
//! | a name, its adapter, help, `true` if variadic, and two fields for each type | A [`Route`]. |

#![allow(
    clippy::disallowed_methods,
    reason = "the build script names the routes in variables"
)]

use proc_macro2::Span;
use std::collections::HashMap;
use std::path::{Path, PathBuf};
use std::{env, fs};

/// One public function of the C.
pub(crate) struct Route {
    pub name: String,
    /// The symbol of the adapter, if calls must be pointed at it.
    pub adapter: Option<String>,
    /// Shows the C signature, and how to declare it in Rust.
    pub help: String,
    pub variadic: bool,
    pub parameters: Vec<CType>,
    pub result: CType,
}

/// A C type, with the fields of a `facc::__private::Shape`.
pub(crate) struct CType {
    pub spelling: String,
    /// A variant of `facc::__private::Class`.
    pub class: String,
    pub bytes: usize,
    pub align: usize,
}

/// All that the package's build script compiled with FACC.
pub(crate) struct Routes {
    routes: Vec<Route>,
    /// The symbol to link for names that got a prefix, or whose types are not known.
    pub renamed: HashMap<String, String>,
    /// False if some C was not examined, so that no name can be called unknown.
    pub complete: bool,
}

impl Routes {
    pub fn read() -> syn::Result<Routes> {
        let files = route_files();
        if files.is_empty() {
            let help = "help: call `facc_build::accelerate(\"file.c\")` in this package's build.rs";
            return Err(syn::Error::new(
                Span::call_site(),
                format!("no C was built with FACC\n{help}"),
            ));
        }

        let mut routes = Routes::new();
        for file in files {
            if is_unwritten(&file) {
                routes.complete = false;
            } else if routes.add_file(&file).is_none() {
                let message = format!(
                    "cannot read {}\nhelp: run `cargo clean` and build again",
                    file.display()
                );
                return Err(syn::Error::new(Span::call_site(), message));
            }
        }
        Ok(routes)
    }

    fn new() -> Routes {
        Routes {
            routes: Vec::new(),
            renamed: HashMap::new(),
            complete: true,
        }
    }

    /// Returns `None` if the file is missing or damaged.
    fn add_file(&mut self, file: &Path) -> Option<()> {
        for line in fs::read_to_string(file).ok()?.lines() {
            self.add_line(line)?;
        }
        Some(())
    }

    fn add_line(&mut self, line: &str) -> Option<()> {
        let renaming = line.strip_prefix("=\t").unwrap_or_default();
        if let Some((name, symbol)) = renaming.split_once('\t') {
            self.renamed.insert(name.into(), symbol.into());
        } else if line == "*" {
            self.complete = false;
        } else {
            self.routes.push(Route::parse(line)?);
        }
        Some(())
    }

    /// Every definition of this name. If there are several, only the linker knows which is meant.
    pub fn named(&self, name: &str) -> Vec<&Route> {
        self.routes
            .iter()
            .filter(|route| route.name == name)
            .collect()
    }

    /// The function that a misspelt name probably means.
    pub fn most_like(&self, name: &str) -> Option<&str> {
        let names = self.routes.iter().map(|route| route.name.as_str());
        facc_core::text::most_like(name, names)
    }
}

/// A build script that could write no file gives an empty name.
fn is_unwritten(file: &Path) -> bool {
    file.as_os_str().is_empty()
}

fn route_files() -> Vec<PathBuf> {
    let out_dir = env::var_os("OUT_DIR");
    let mut own = Vec::new();
    let mut inherited = Vec::new();
    for (name, file) in env::vars_os() {
        if !name.to_string_lossy().starts_with("FACC_ROUTES_") {
            continue;
        }

        let file = PathBuf::from(file);
        if is_unwritten(&file)
            || out_dir
                .as_ref()
                .is_some_and(|folder| file.starts_with(folder))
        {
            own.push(file);
        } else {
            inherited.push(file);
        }
    }

    // A build that is started by `cargo run` or `cargo test` inherits that package's variables.
    let mut files = if own.is_empty() { inherited } else { own };
    files.sort();
    files
}

impl Route {
    fn parse(line: &str) -> Option<Route> {
        let fields: Vec<&str> = line.split('\t').collect();
        let [name, adapter, help, variadic, ref type_fields @ ..] = fields[..] else {
            return None;
        };

        // The result comes after the parameters.
        let mut types = Vec::new();
        for pair in type_fields.chunks(2) {
            let [spelling, shape] = *pair else {
                return None;
            };
            types.push(CType::parse(spelling, shape)?);
        }
        let result = types.pop()?;

        Some(Route {
            name: name.into(),
            adapter: if adapter.is_empty() {
                None
            } else {
                Some(adapter.into())
            },
            help: help.into(),
            variadic: variadic.parse().ok()?,
            parameters: types,
            result,
        })
    }
}

impl CType {
    fn parse(spelling: &str, shape: &str) -> Option<CType> {
        let words: Vec<&str> = shape.split(' ').collect();
        let [class, bytes, align] = words[..] else {
            return None;
        };
        Some(CType {
            spelling: spelling.into(),
            class: class.into(),
            bytes: bytes.parse().ok()?,
            align: align.parse().ok()?,
        })
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    const FFT: &str =
        "kiss_fft\tfacc_fft\tdeclare it so\tfalse\tfloat *\tPointer 4 4\tvoid\tVoid 0 0";

    #[test]
    fn each_kind_of_line_is_read() {
        let mut routes = Routes::new();
        for line in [FFT, "=\trate\tlib_rate", "*"] {
            routes.add_line(line).unwrap();
        }

        let [route] = routes.named("kiss_fft")[..] else {
            panic!("there is one route")
        };
        assert_eq!(route.adapter.as_deref(), Some("facc_fft"));
        assert_eq!(route.parameters.len(), 1);
        assert_eq!(route.parameters[0].bytes, 4);
        assert_eq!(route.result.class, "Void");
        assert_eq!(routes.renamed["rate"], "lib_rate");
        assert!(!routes.complete);
    }

    #[test]
    fn a_damaged_line_is_refused() {
        for line in [
            "",
            "=\trate",
            "f\t\thelp\tfalse",
            "f\t\thelp\tfalse\tvoid",
            "f\t\thelp\tno\tvoid\tVoid 0 0",
            "f\t\thelp\tfalse\tvoid\tVoid 0",
        ] {
            assert!(Routes::new().add_line(line).is_none(), "{line:?}");
        }
    }

    #[test]
    fn only_a_near_name_is_suggested() {
        let mut routes = Routes::new();
        routes.add_line(FFT).unwrap();
        assert_eq!(routes.most_like("Kiss_ftf"), Some("kiss_fft"));
        assert_eq!(routes.most_like("window"), None);
    }
}
