//! The user's example: a program with a `main`, which sets up and calls functions of the library.
//!
//! It is no unit of the library. It is never analysed, and is linked only into the probe's libraries.

use super::clang;
use crate::ir::llvm::{imports, mentions, with_stops};
use facc_core::error::{Error, Fault};
use facc_core::request::Request;
use facc_core::toolchain::{self, Compilation, Language};
use std::collections::{BTreeMap, BTreeSet};
use std::path::Path;

#[derive(Hash)]
pub(crate) struct Example {
    ir: String,
    /// The symbols that its code mentions, in order. A callee is known by its place here.
    pub symbols: Vec<String>,
    /// The functions that it defines. It has its own copy of each that it takes from a header.
    pub defined: BTreeSet<String>,
}

impl Example {
    /// `None` if the builder names no example.
    pub fn read(request: &Request) -> Result<Option<Example>, Error> {
        let (Some(file), [_, ..]) = (&request.config.example, request.units()) else {
            return Ok(None);
        };
        let fault = |problem: String| Fault::Example {
            path: file.clone(),
            problem,
        };

        let unit = compilation(request, file);
        let ir = clang::lower_plainly(request, &unit)
            .map_err(|message| fault(toolchain::gist(&message)))?;
        let mentions = mentions(&ir);
        if !mentions.contains_key("main") {
            return Err(fault("it has no `main`".into()).into());
        }

        let symbols: BTreeSet<&String> = mentions.values().flatten().collect();
        Ok(Some(Example {
            symbols: symbols.into_iter().cloned().collect(),
            defined: mentions.into_keys().collect(),
            ir,
        }))
    }

    /// The number that it knows a function by, if it mentions one of that name.
    pub fn number_of(&self, symbol: &str) -> Option<usize> {
        self.symbols
            .binary_search_by_key(&symbol, String::as_str)
            .ok()
    }

    /// Whether it uses a symbol that it leaves to the library or the system to define.
    pub fn imports(&self, symbol: &str) -> bool {
        self.number_of(symbol).is_some() && !self.defined.contains(symbol)
    }

    /// The functions that it leaves to the library or the system to define.
    pub fn imported_functions(&self) -> Vec<String> {
        imports(&self.ir)
    }

    /// Its IR, in which each call of these functions can be stopped.
    pub fn with_stops(&self, callees: &BTreeSet<usize>) -> String {
        let mut numbers = BTreeMap::new();
        for &number in callees {
            numbers.insert(self.symbols[number].clone(), number);
        }
        with_stops(&self.ir, &numbers)
    }
}

/// The example is compiled with the flags of the library's first unit in its language, and finds all their headers.
fn compilation(request: &Request, file: &Path) -> Compilation {
    let language = Language::of(file).unwrap_or(Language::C);
    let units = request.units();
    let like = units.iter().find(|unit| unit.language == language);
    let mut compilation = Compilation {
        file: file.into(),
        language,
        ..like.unwrap_or(&units[0]).clone()
    };

    let mut folders = Vec::new();
    for unit in units {
        folders.extend(unit.file.parent().map(|folder| Path::new(".").join(folder)));
        for (flag, value) in unit.meaningful_flags() {
            if flag == "-I" {
                folders.extend(value.map(Into::into));
            }
        }
    }
    let mut seen = BTreeSet::new();
    for folder in folders {
        if seen.insert(folder.clone()) {
            let flags = &mut compilation.compiler.flags;
            flags.extend(["-idirafter".into(), folder.into()]);
        }
    }
    compilation
}
