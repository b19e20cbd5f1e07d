//! Reads what the build script made of each C function. `facc-build`'s `routes` writes it.

#![allow(
    clippy::disallowed_methods,
    reason = "the build script names the routes in variables"
)]

use proc_macro2::Span;
use std::collections::HashMap;
use std::env;
use std::path::PathBuf;

pub(crate) struct Route {
    pub name: String,
    /// The adapter, if calls must be pointed at it.
    pub symbol: Option<String>,
    /// The C signature, and how to declare it.
    pub expected: String,
    pub variadic: bool,
    /// The parameters, and then the result.
    pub types: Vec<CType>,
}

pub(crate) struct CType {
    pub spelling: String,
    /// A variant of `facc::__private::Class`.
    pub class: String,
    pub bytes: usize,
    pub align: usize,
}

pub(crate) struct Routes {
    routes: Vec<Route>,
    /// The symbol to link for names that got a prefix, or whose types are not known.
    pub renamed: HashMap<String, String>,
    /// False if some C was not examined, so that no name can be called unknown.
    pub complete: bool,
}

impl Routes {
    pub fn read() -> syn::Result<Routes> {
        let fail = |message: String| syn::Error::new(Span::call_site(), message);
        let named =
            env::vars_os().filter(|(name, _)| name.to_string_lossy().starts_with("FACC_ROUTES_"));
        let mut files: Vec<PathBuf> = named.map(|(_, path)| path.into()).collect();
        // A build script that could write no file gives an empty name.
        let is_unwritten = |file: &PathBuf| file.as_os_str().is_empty();
        // A build that is started by `cargo run` or `cargo test` inherits that package's variables.
        let is_own = |file: &PathBuf| {
            is_unwritten(file)
                || env::var_os("OUT_DIR").is_some_and(|folder| file.starts_with(folder))
        };
        if files.iter().any(is_own) {
            files.retain(is_own);
        }
        if files.is_empty() {
            let help = "help: call `facc_build::accelerate(\"file.c\")` in this package's build.rs";
            return Err(fail(format!("no C was built with FACC\n{help}")));
        }
        files.sort();
        let mut routes = Routes {
            routes: Vec::new(),
            renamed: HashMap::new(),
            complete: true,
        };
        for file in files {
            if is_unwritten(&file) {
                routes.complete = false;
                continue;
            }
            let damaged = || {
                fail(format!(
                    "cannot read {}\nhelp: run `cargo clean` and build again",
                    file.display()
                ))
            };
            for line in std::fs::read_to_string(&file)
                .map_err(|_| damaged())?
                .lines()
            {
                match line
                    .strip_prefix("=\t")
                    .and_then(|names| names.split_once('\t'))
                {
                    Some((old, new)) => drop(routes.renamed.insert(old.into(), new.into())),
                    None if line == "*" => routes.complete = false,
                    _ => routes.routes.push(parse(line).ok_or_else(damaged)?),
                }
            }
        }
        Ok(routes)
    }

    /// Every definition of this name. If there are several, only the linker knows which is meant.
    pub fn named(&self, name: &str) -> Vec<&Route> {
        self.routes
            .iter()
            .filter(|route| route.name == name)
            .collect()
    }

    pub fn most_like(&self, name: &str) -> Option<&str> {
        let distance =
            |known: &&str| strsim::damerau_levenshtein(&name.to_lowercase(), &known.to_lowercase());
        let nearest = self
            .routes
            .iter()
            .map(|route| route.name.as_str())
            .min_by_key(distance);
        nearest.filter(|known| distance(known) <= 1 + name.len() / 4)
    }
}

fn parse(line: &str) -> Option<Route> {
    let [name, symbol, expected, variadic, types @ ..] = &line.split('\t').collect::<Vec<_>>()[..]
    else {
        return None;
    };
    let one = |pair: &[&str]| {
        let [class, bytes, align] = pair.get(1)?.split(' ').collect::<Vec<_>>()[..] else {
            return None;
        };
        Some(CType {
            spelling: pair[0].into(),
            class: class.into(),
            bytes: bytes.parse().ok()?,
            align: align.parse().ok()?,
        })
    };
    Some(Route {
        name: name.to_string(),
        symbol: Some(symbol.to_string()).filter(|symbol| !symbol.is_empty()),
        expected: expected.to_string(),
        variadic: variadic.parse().ok()?,
        types: types
            .chunks(2)
            .map(one)
            .collect::<Option<Vec<_>>>()
            .filter(|types| !types.is_empty())?,
    })
}
