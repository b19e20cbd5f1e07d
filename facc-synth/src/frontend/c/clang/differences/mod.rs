//! Finds the code that clang, which FACC analyses, sees otherwise than the user's compiler, whose objects are linked.
//!
//! Both preprocess the unit, and `compare` looks at the project's code in the two views. If that differs, clang tries
//! again in `imitation` of the compiler, and the analysis reads that view if it compiles. What still differs is reported.

mod compare;
mod declarations;
mod imitation;
mod standard_macros;

use super::plain_clang_flags;
use crate::ir::Unseen;
use facc_core::preprocess::{Output, StandardFolders};
use facc_core::reason::Location;
use facc_core::request::Request;
use facc_core::toolchain::{Compilation, Compiler, Language};
use facc_core::{digest, json, preprocess, toolchain};
use serde_json::{Value, json};
use std::collections::{BTreeMap, BTreeSet};
use std::ffi::OsString;
use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex, OnceLock, PoisonError};

/// How clang is to read a unit, and what it then misses.
#[derive(Default)]
pub(super) struct View {
    /// These go before the user's flags.
    pub flags: Vec<String>,
    pub unseen: Unseen,
    /// The real paths of the project's files, some of which clang may take for the system's.
    pub project_files: BTreeSet<PathBuf>,
    /// Flags that give the macros of `OPTION_MACROS` the values that they have in the user's build.
    pub option_macros: Vec<String>,
}

/// The macros that show options which FACC changes for its experiments.
const OPTION_MACROS: [&str; 8] = [
    "__OPTIMIZE__",
    "__OPTIMIZE_SIZE__",
    "__NO_INLINE__",
    "__SANITIZE_ADDRESS__",
    "__PIC__",
    "__pic__",
    "__PIE__",
    "__pie__",
];

pub(crate) fn unseen(request: &Request, compilation: &Compilation) -> Unseen {
    view(request, compilation).unseen.clone()
}

/// Each unit is looked at once, when it is first asked for.
pub(super) fn view(request: &Request, unit: &Compilation) -> Arc<View> {
    static VIEWS: Mutex<BTreeMap<String, Arc<OnceLock<Arc<View>>>>> = Mutex::new(BTreeMap::new());

    let key = digest::of(format!("{:?}", (&request.folder, &unit.file, &unit.object)));
    let cell = VIEWS
        .lock()
        .unwrap_or_else(PoisonError::into_inner)
        .entry(key.clone())
        .or_default()
        .clone();
    let look = || {
        let clang = Compiler {
            program: request.environment.clang.clone(),
            flags: plain_clang_flags(request, unit)
                .into_iter()
                .map(OsString::from)
                .collect(),
            variables: Vec::new(),
            is_msvc: false,
        };
        Arc::new(View::of(
            unit,
            clang,
            &request.work().join("imitation").join(key),
        ))
    };
    cell.get_or_init(look).clone()
}

impl View {
    /// An imitation keeps its files in `folder`.
    fn of(unit: &Compilation, clang: Compiler, folder: &Path) -> View {
        let text = preprocess::run(unit, &unit.source()).unwrap_or_default();
        let Ok(theirs) = Output::read(&text, &StandardFolders::of(unit)) else {
            let everything = Some(Location {
                file: unit.file.display().to_string(),
                line: 1,
            });
            return View {
                unseen: Unseen {
                    everything,
                    ..Unseen::default()
                },
                ..View::default()
            };
        };

        let closest = closest_view(
            &Compilation {
                compiler: clang,
                ..unit.clone()
            },
            &theirs,
            folder,
        );
        let (flags, unseen) =
            closest.unwrap_or_else(|| (Vec::new(), compare::whole_unit(&[&theirs])));

        let mut option_macros = Vec::new();
        for name in OPTION_MACROS {
            option_macros.push(format!("-U{name}"));
            option_macros.extend(
                theirs
                    .macros
                    .at_start(name)
                    .map(|it| format!("-D{name}={}", it.parts().1.trim())),
            );
        }
        let project_files = theirs.files.iter().map(|file| file.path.clone()).collect();
        View {
            flags,
            unseen,
            project_files,
            option_macros,
        }
    }
}

/// The flags that bring clang closest to the compiler's view, and what it misses then. `None` if it has no view at all.
fn closest_view(
    by_clang: &Compilation,
    theirs: &Output,
    folder: &Path,
) -> Option<(Vec<String>, Unseen)> {
    let (is_cpp, mut standard) = (
        by_clang.language == Language::Cpp,
        StandardFolders::of(by_clang),
    );

    // An `#error` for compilers that the project does not know still leaves the predefined macros to go by.
    let plain = preprocess::run(by_clang, &by_clang.source());
    let text = match &plain {
        Ok(text) => text.clone(),
        Err(_) => {
            preprocess::run(by_clang, &toolchain::Source::plain(Path::new("/dev/null"))).ok()?
        }
    };
    let ours = Output::read(&text, &standard).ok()?;
    let unseen = plain
        .is_ok()
        .then(|| compare::compare([&ours, theirs], is_cpp));
    if unseen == Some(Unseen::default()) {
        return Some(Default::default());
    }

    let mut imitated = || {
        let flags = imitation::flags(&ours, theirs, &standard, folder).ok()?;
        let mut imitating = by_clang.clone();
        imitating
            .compiler
            .flags
            .splice(..0, flags.iter().map(OsString::from));
        toolchain::attempt(imitating.command(&imitating.source()).arg("-fsyntax-only")).ok()?;

        standard.0.push(folder.canonicalize().ok()?);
        let text = preprocess::run(&imitating, &imitating.source()).ok()?;
        Some((
            flags,
            compare::compare([&Output::read(&text, &standard).ok()?, theirs], is_cpp),
        ))
    };
    imitated().or(unseen.map(|unseen| (Vec::new(), unseen)))
}

impl Unseen {
    pub fn is_empty(&self) -> bool {
        *self == Unseen::default()
    }

    /// For the cache.
    pub fn json(&self) -> Value {
        let place = |place: &Location| json!([place.file, place.line]);
        let declared: Vec<Value> = self
            .declared
            .iter()
            .map(|(name, at)| json!([name, place(at)]))
            .collect();
        json!({"names": self.names, "declared": declared, "everything": self.everything.as_ref().map(place)})
    }

    pub fn from_json(value: &Value) -> Option<Unseen> {
        let place = |it: &Value| {
            Some(Location {
                file: json::text(&it[0])?,
                line: it[1].as_u64()?.try_into().ok()?,
            })
        };
        let declared = json::list(&value["declared"], |it| {
            Some((json::text(&it[0])?, place(&it[1])?))
        })?;
        Some(Unseen {
            names: json::list(&value["names"], json::text)?
                .into_iter()
                .collect(),
            declared: declared.into_iter().collect(),
            everything: place(&value["everything"]),
        })
    }
}

#[cfg(test)]
mod tests;
