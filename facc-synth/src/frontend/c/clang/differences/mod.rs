//! Finds the code that clang, whose IR FACC analyses, sees otherwise than the user's compiler, whose objects are linked.
//!
//! An example is code under `#ifndef __clang__`. Both compilers preprocess the unit, and `compare` looks at the
//! project's code in the two outputs. If that differs, clang tries again in `imitation` of the user's compiler, and
//! the analysis reads that version if it compiles. What still differs is reported as `Unseen`. Standard headers
//! that clang lacks are `borrowed`, `openmp` decides whether it follows the pragmas of OpenMP, and `cpp_library` gives
//! it the user's standard library of C++.

mod borrowed;
mod compare;
mod cpp_library;
mod declarations;
mod imitation;
mod letters;
mod openmp;
mod standard_macros;

use super::{batch, plain_clang_flags};
use crate::cache;
use crate::ir::Unseen;
use cpp_library::CppLibrary;
use facc_core::preprocess::{self, Output, StandardFolders};
use facc_core::reason::Location;
use facc_core::request::Request;
use facc_core::toolchain::{self, Compilation, Compiler, Source};
use std::collections::{BTreeMap, BTreeSet};
use std::ffi::OsString;
use std::ops::{Index, IndexMut};
use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex, OnceLock, PoisonError};

/// How clang is to read a unit, and what it then misses.
#[derive(Default)]
pub(super) struct View {
    /// The flags of an imitation, if one is needed. They go before the user's flags.
    pub flags: Vec<String>,
    /// The flags that go after the user's.
    pub last_flags: Vec<String>,
    pub unseen: Unseen,
    /// Why the user's compiler cannot preprocess the unit, if it cannot.
    pub error: Option<String>,
    /// The real paths of the project's files, some of which clang may take for the system's.
    pub project_files: BTreeSet<PathBuf>,
    /// Flags that give the macros of `OPTION_MACROS` the values that they have in the user's build.
    pub option_macros: Vec<String>,
    pub cpp_library: CppLibrary,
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

/// One of the two compilers.
#[derive(Clone, Copy)]
enum Side {
    Clang,
    User,
}

const SIDES: [Side; 2] = [Side::Clang, Side::User];

/// A value for clang, and one for the user's compiler.
#[derive(Clone, Copy, Default)]
struct Both<T> {
    clang: T,
    user: T,
}

impl<T> Both<T> {
    fn map<U>(self, convert: impl Fn(T) -> U) -> Both<U> {
        Both {
            clang: convert(self.clang),
            user: convert(self.user),
        }
    }
}

impl<T> Index<Side> for Both<T> {
    type Output = T;

    fn index(&self, side: Side) -> &T {
        match side {
            Side::Clang => &self.clang,
            Side::User => &self.user,
        }
    }
}

impl<T> IndexMut<Side> for Both<T> {
    fn index_mut(&mut self, side: Side) -> &mut T {
        match side {
            Side::Clang => &mut self.clang,
            Side::User => &mut self.user,
        }
    }
}

/// The code of the unit that clang cannot be made to see as the user's compiler does.
pub(crate) fn unseen(request: &Request, compilation: &Compilation) -> Unseen {
    view(request, compilation).unseen.clone()
}

/// Fails if the user's compiler cannot preprocess the unit, for instance because it is not installed.
pub(crate) fn check_compiler(request: &Request, compilation: &Compilation) -> Result<(), String> {
    view(request, compilation).error.clone().map_or(Ok(()), Err)
}

/// Compares the units of a batch ahead of their first use, which is quicker than one by one.
pub(crate) fn compare_all(request: &Request, units: &[&Compilation]) {
    let texts = batch::preprocess(request, units).unwrap_or_default();
    for (unit, text) in units.iter().zip(texts) {
        view_with(request, unit, Some(letters::unescaped(text)));
    }
}

/// Each unit is compared once, when it is first asked for.
pub(super) fn view(request: &Request, unit: &Compilation) -> Arc<View> {
    view_with(request, unit, None)
}

/// `plain_text` is what clang's preprocessor makes of the unit with no further flags, if that is at hand.
fn view_with(request: &Request, unit: &Compilation, plain_text: Option<String>) -> Arc<View> {
    static VIEWS: Mutex<BTreeMap<String, Arc<OnceLock<Arc<View>>>>> = Mutex::new(BTreeMap::new());

    // The map is not locked during a comparison, so that several units can be compared at once.
    let key = cache::key([&request.folder, &unit.file, &unit.object].map(|path| path.as_os_str()));
    let mut views = VIEWS.lock().unwrap_or_else(PoisonError::into_inner);
    let cell = views.entry(key.clone()).or_default().clone();
    drop(views);

    let view = cell.get_or_init(|| {
        let flags = plain_clang_flags(request, unit);
        let clang = Compiler {
            program: request.environment.clang.clone(),
            flags: flags.into_iter().map(OsString::from).collect(),
            variables: Vec::new(),
            is_msvc: false,
        };
        let folder = request.work().join("imitation").join(key);
        Arc::new(View::of(unit, clang, plain_text, &folder))
    });
    view.clone()
}

impl View {
    /// An imitation keeps its files in `folder`.
    fn of(unit: &Compilation, clang: Compiler, plain_text: Option<String>, folder: &Path) -> View {
        let mut view = View::default();

        // If nothing is known of what the user's compiler sees, all of the unit may differ.
        let attempt = preprocessed(unit, &unit.source());
        view.error = attempt.as_ref().err().cloned();
        let text = attempt.unwrap_or_default();
        let of_user = StandardFolders::of(unit);
        let Ok(mut user) = Output::read(&text, &of_user) else {
            view.unseen.everything = Some(Location {
                file: unit.file.display().to_string(),
                line: 1,
            });
            return view;
        };

        let mut by_clang = Compilation {
            compiler: clang,
            ..unit.clone()
        };
        view.last_flags = openmp::flags(unit, &user);
        view.last_flags.extend(cpp_library::flags(&user, &of_user));
        view.cpp_library = CppLibrary::of(unit, &user);
        let last_flags = view.last_flags.iter().map(OsString::from);
        by_clang.compiler.flags.extend(last_flags);
        openmp::drop_ignored(&mut user, &by_clang);

        let attempt = match plain_text {
            Some(text) if view.last_flags.is_empty() => Ok(text),
            _ => preprocessed(&by_clang, &by_clang.source()),
        };
        let standard = standard_folders(&by_clang);
        let mut found = closest_match(&by_clang, attempt, &user, standard, folder);
        if !found.as_ref().is_some_and(|it| it.unseen.is_empty()) {
            found = match_with_borrowed_headers(&by_clang, &user, of_user, folder).or(found);
        }
        match found {
            Some(found) => {
                view.flags = found.flags;
                view.unseen = found.unseen;
            }
            None => view.unseen = compare::whole_unit(&[&user]),
        }

        for name in OPTION_MACROS {
            view.option_macros.push(format!("-U{name}"));
            if let Some(definition) = user.macros.at_start(name) {
                let (_, body) = definition.parts();
                view.option_macros.push(format!("-D{name}={}", body.trim()));
            }
        }
        for file in &user.files {
            view.project_files.insert(file.path.clone());
        }
        view
    }
}

/// clang's own, and those of the user's libc++ if it is given them.
fn standard_folders(by_clang: &Compilation) -> StandardFolders {
    let mut standard = StandardFolders::of(by_clang);
    let flags = by_clang.compiler.flags.iter().map(PathBuf::from);
    standard
        .0
        .splice(..0, flags.filter(|it| cpp_library::is_folder_of_libcxx(it)));
    standard
}

/// Flags for clang, and what it misses with them.
struct Match {
    flags: Vec<String>,
    unseen: Unseen,
}

/// The closest that clang comes to what the user's compiler sees. `None` if it cannot preprocess the unit at all.
/// `attempt` is what its preprocessor makes of the unit as it is.
fn closest_match(
    by_clang: &Compilation,
    attempt: Result<String, String>,
    user: &Output,
    standard: StandardFolders,
    folder: &Path,
) -> Option<Match> {
    // An `#error` for compilers that the project does not know still leaves the predefined macros to go by.
    let reads_unit = attempt.is_ok();
    let text = match attempt {
        Ok(text) => text,
        Err(_) => preprocessed(by_clang, &Source::plain(Path::new("/dev/null"))).ok()?,
    };
    let clang = &read_output(&text, &standard, by_clang)?;
    let outputs = Both { clang, user };
    if !reads_unit {
        return imitate(by_clang, outputs, standard, folder);
    }

    let plain = Match {
        flags: Vec::new(),
        unseen: compare::compare(outputs, by_clang.language),
    };
    if plain.unseen.is_empty() {
        return Some(plain);
    }
    imitate(by_clang, outputs, standard, folder).or(Some(plain))
}

/// As `closest_match`, with the standard headers that only the user's compiler has. `None` if the unit needs none.
fn match_with_borrowed_headers(
    by_clang: &Compilation,
    user: &Output,
    of_user: StandardFolders,
    folder: &Path,
) -> Option<Match> {
    let lent = folder.with_extension("borrowed");
    let mut standard = standard_folders(by_clang);
    if !borrowed::lend(user, &of_user, &standard, &lent) {
        return None;
    }
    standard.0.push(lent.canonicalize().ok()?);
    standard.0.extend(of_user.0);

    let flags = ["-idirafter".to_owned(), lent.display().to_string()];
    let borrowing = with_leading_flags(by_clang, &flags);
    let attempt = preprocessed(&borrowing, &borrowing.source());
    let mut found = closest_match(&borrowing, attempt, user, standard, folder)?;
    found.flags.extend(flags);
    Some(found)
}

fn with_leading_flags(unit: &Compilation, flags: &[String]) -> Compilation {
    let mut changed = unit.clone();
    let leading = flags.iter().map(OsString::from);
    changed.compiler.flags.splice(..0, leading);
    changed
}

fn preprocessed(unit: &Compilation, source: &Source) -> Result<String, String> {
    preprocess::run(unit, source).map(letters::unescaped)
}

/// Reads what clang's preprocessor has printed.
fn read_output<'t>(
    text: &'t str,
    standard: &StandardFolders,
    by_clang: &Compilation,
) -> Option<Output<'t>> {
    let mut output = Output::read(text, standard).ok()?;
    openmp::drop_ignored(&mut output, by_clang);
    Some(output)
}

/// Has clang read the unit with the macros of the user's compiler. `None` if the unit does not compile so.
fn imitate(
    by_clang: &Compilation,
    outputs: Both<&Output>,
    mut standard: StandardFolders,
    folder: &Path,
) -> Option<Match> {
    let flags = imitation::flags(outputs, &standard, folder).ok()?;
    let imitating = with_leading_flags(by_clang, &flags);

    let source = imitating.source();
    toolchain::attempt(imitating.command(&source).arg("-fsyntax-only")).ok()?;

    // The imitation's wrappers of standard headers are not the project's code.
    standard.0.push(folder.canonicalize().ok()?);
    let text = preprocessed(&imitating, &source).ok()?;
    let outputs = Both {
        clang: &read_output(&text, &standard, by_clang)?,
        user: outputs.user,
    };
    let unseen = compare::compare(outputs, by_clang.language);
    Some(Match { flags, unseen })
}

impl Unseen {
    pub fn is_empty(&self) -> bool {
        *self == Unseen::default()
    }
}

#[cfg(test)]
mod tests;
