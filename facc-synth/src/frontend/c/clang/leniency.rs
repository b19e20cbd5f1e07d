//! Lets clang read some code that gcc accepts and clang refuses.
//!
//! Each remedy is tried only after its error, and changes nothing but what gcc does anyway.

use crate::cache;
use facc_core::error;
use facc_core::request::Request;
use facc_core::toolchain::{Compilation, Language};
use std::collections::{BTreeMap, BTreeSet};
use std::path::{Path, PathBuf};
use std::sync::{Mutex, MutexGuard, PoisonError};

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Remedy {
    /// gcc's C takes `acos(-1)` and the like for constants, and so allows them in a static variable's initialiser.
    ConstantMathematics,
    /// gcc ignores an `alignas` that asks for less than the type has anyway, as both do with the attribute.
    LowAlignment,
}

type Function = fn(f64) -> f64;

const FUNCTIONS: [(&str, Function); 6] = [
    ("acos", f64::acos),
    ("asin", f64::asin),
    ("atan", f64::atan),
    ("exp", f64::exp),
    ("log", f64::ln),
    ("sqrt", f64::sqrt),
];
/// With these the functions give π, e, and the usual roots and logarithms.
const ARGUMENTS: [f64; 8] = [-1.0, 0.0, 0.5, 1.0, 2.0, 3.0, 5.0, 10.0];

impl Remedy {
    fn for_error(message: &str, language: Language) -> Option<Remedy> {
        if language == Language::C && message.contains("is not a compile-time constant") {
            Some(Remedy::ConstantMathematics)
        } else if message.contains("alignment is less than minimum") {
            Some(Remedy::LowAlignment)
        } else {
            None
        }
    }

    fn flags(self, folder: &Path) -> Vec<String> {
        match self {
            Remedy::ConstantMathematics => vec!["-isystem".into(), folder.display().to_string()],
            Remedy::LowAlignment => {
                let aligned = "(bytes)=__attribute__((__aligned__(bytes)))";
                let keyword = ["alignas", "_Alignas"].map(|name| format!("-D{name}{aligned}"));
                keyword.into()
            }
        }
    }
}

/// For each unit, the remedies that it has needed.
fn remedies() -> MutexGuard<'static, BTreeMap<String, BTreeSet<Remedy>>> {
    static REMEDIES: Mutex<BTreeMap<String, BTreeSet<Remedy>>> = Mutex::new(BTreeMap::new());
    REMEDIES.lock().unwrap_or_else(PoisonError::into_inner)
}

fn key(request: &Request, unit: &Compilation) -> String {
    cache::key([&request.folder, &unit.file, &unit.object].map(|path| path.as_os_str()))
}

fn folder(request: &Request, unit: &Compilation) -> PathBuf {
    request.work().join("leniency").join(key(request, unit))
}

/// The flags of the remedies that the unit has needed so far.
pub(super) fn flags(request: &Request, unit: &Compilation) -> Vec<String> {
    let mut flags = Vec::new();
    for remedy in remedies().get(&key(request, unit)).into_iter().flatten() {
        flags.extend(remedy.flags(&folder(request, unit)));
    }
    flags
}

/// Adds a remedy for one of these errors to the unit's flags. Tells whether there is one that it did not have.
pub(super) fn add_remedy(request: &Request, unit: &Compilation, errors: &str) -> bool {
    for line in errors.lines() {
        let Some(remedy) = Remedy::for_error(line, unit.language) else {
            continue;
        };
        let mut all = remedies();
        let known = all.entry(key(request, unit)).or_default();
        if known.contains(&remedy) {
            continue;
        }
        let header = folder(request, unit).join("math.h");
        if remedy != Remedy::ConstantMathematics || error::write(&header, math_header()).is_ok() {
            return known.insert(remedy);
        }
    }
    false
}

/// A `math.h` whose functions are macros that know their values at the usual arguments. Any other call stays a call.
fn math_header() -> String {
    let mut text = String::from("#include_next <math.h>\n");
    for (name, function) in FUNCTIONS {
        for (suffix, kind) in [("", "double"), ("f", "float")] {
            let mut choices = String::new();
            for argument in ARGUMENTS {
                let value = function(argument);
                // Zero is left out, since its sign would be lost.
                if value.is_finite() && value != 0.0 {
                    choices += &format!("(x) == {argument:?} ? ({kind}){value:?} : ");
                }
            }
            let name = format!("{name}{suffix}");
            let call = format!("({name})(x)");
            let body =
                format!("__builtin_choose_expr(__builtin_constant_p(x), {choices}{call}, {call})");
            text += &format!("#ifndef {name}\n#define {name}(x) {body}\n#endif\n");
        }
    }
    text
}
