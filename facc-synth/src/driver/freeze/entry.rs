//! Writes an entry to `frozen/` in the library's folder, from where `cargo facc freeze` takes it.

use crate::ir;
use facc_core::error::{Error, Fault};
use facc_core::frozen::format::Entry;
use facc_core::frozen::grounds::{Digests, Grounds};
use facc_core::frozen::key::Roots;
use facc_core::frozen::{format, key};
use facc_core::patch::{Inclusion, Patch};
use facc_core::product::Product;
use facc_core::report::FunctionReport;
use facc_core::request::Request;
use facc_core::toolchain::{Compilation, Language};
use facc_core::{digest, error, parallel};
use facc_kernels::special::Call;
use std::collections::{BTreeMap, BTreeSet};
use std::path::{Path, PathBuf};

const DEFAULT_FOLDER: &str = "facc-frozen";

/// A unit with code that the adapters stand for or use.
pub(crate) struct Matter<'a> {
    pub compilation: &'a Compilation,
    pub scanned: &'a ir::Unit,
    pub patch: Patch,
}

pub(crate) struct Frozen<'a> {
    pub units: Vec<Matter<'a>>,
    /// The adapters and their headers.
    pub files: Vec<PathBuf>,
    pub kernels: BTreeSet<Call>,
}

fn read(file: impl AsRef<Path>) -> Result<Vec<u8>, Error> {
    std::fs::read(&file).map_err(|error| {
        Fault::Source {
            path: file.as_ref().into(),
            problem: error.to_string(),
        }
        .into()
    })
}

/// The patch, in terms of the files that the user's compiler reads.
fn portable_patch(matter: &Matter, grounds: &Grounds) -> Option<format::Patch> {
    let real: Vec<_> = grounds
        .files
        .iter()
        .map(|file| Path::new(&file.path).canonicalize().ok())
        .collect();
    let index = |file: &str| {
        real.iter()
            .position(|known| *known == Path::new(file).canonicalize().ok())
    };
    let place = |file: usize, offset: usize| key::place(&grounds.files[file].source.bytes, offset);

    // Those that only clang follows are of no use.
    let mut inclusions = Vec::new();
    for Inclusion {
        from,
        included,
        directive,
    } in &matter.scanned.inclusions
    {
        match (index(from), index(included)) {
            (Some(from), Some(to)) => inclusions.push((
                Some(from),
                to,
                place(from, directive.start),
                place(from, directive.end),
            )),
            (None, Some(to)) if from.is_empty() => inclusions.push((None, to, [0, 0], [0, 0])),
            _ => {}
        }
    }

    let mut insertions = Vec::new();
    for insertion in &matter.patch.insertions {
        let file = index(&insertion.file)?;
        insertions.push((file, place(file, insertion.at), insertion.text.clone()));
    }

    let files = grounds.files.iter().map(|file| file.name.clone()).collect();
    let (before, after) = (matter.patch.before.clone(), matter.patch.after.clone());
    Some(format::Patch {
        files,
        inclusions,
        before,
        insertions,
        after,
    })
}

/// The words of `key::layout` that bear on this unit's adapters.
fn layout_words(matter: &Matter, grounds: &Grounds) -> Vec<&'static str> {
    // A region spells out the types of what it leaves.
    let mut regions = matter
        .scanned
        .functions
        .iter()
        .filter_map(|function| function.region.as_ref());
    let has_results = regions.any(|region| !region.declarations.is_empty());

    let mut words = Vec::new();
    for word in ["long", "char"] {
        let is_named = grounds
            .files
            .iter()
            .any(|file| file.source.vocabulary.contains(word));
        if is_named || has_results && matter.patch.before.contains(word) {
            words.push(word);
        }
    }
    if matter.compilation.language == Language::Cpp {
        words.push("C++");
    }
    words
}

/// An entry with every unit of the library and the target's layout, and nothing yet of the adapters.
fn library(request: &Request, roots: &Roots, frozen: &Frozen) -> Result<Entry, String> {
    let digests = Digests::default();
    let all = parallel::map(
        request.environment.jobs,
        request.units().iter().collect(),
        |unit| Grounds::of(unit, roots, &digests),
    );

    let (mut entry, mut words) = (
        Entry {
            is_whole: key::is_whole(request),
            ..Entry::default()
        },
        vec!["pointers"],
    );
    for (unit, grounds) in request.units().iter().zip(all) {
        let (grounds, mut patch) = (grounds?, None);
        if let Some(matter) = frozen
            .units
            .iter()
            .find(|matter| std::ptr::eq(matter.compilation, unit))
        {
            words.extend(layout_words(matter, &grounds));
            if matter.patch != Patch::default() {
                let unread = || {
                    format!(
                        "a guard lies in a file that {} does not read",
                        unit.file.display()
                    )
                };
                patch = Some(portable_patch(matter, &grounds).ok_or_else(unread)?);
            }
        }

        entry.sources.extend(
            grounds
                .files
                .iter()
                .map(|file| (file.name.clone(), file.digest.clone())),
        );
        let (file, flags, reads) = (
            grounds.files[0].name.clone(),
            key::flags(unit, roots),
            grounds.reads(),
        );
        entry.units.push(format::Unit {
            file,
            flags,
            reads,
            meaning: grounds.meaning,
            macros: grounds.macros,
            patch,
        });
    }

    // The order of a project's objects may be the machine's.
    entry
        .units
        .sort_by(|a, b| (&a.file, &a.flags).cmp(&(&b.file, &b.flags)));
    entry.layout = key::layout(&request.environment);
    entry
        .layout
        .retain(|name, _| words.contains(&name.as_str()));
    Ok(entry)
}

pub(crate) fn freeze(request: &Request, frozen: &Frozen, product: &Product) -> Result<(), Error> {
    let (roots, folder) = (
        Roots::of(&request.environment),
        request.folder.join("frozen"),
    );
    let library = library(request, &roots, frozen).map_err(Error::Failure)?;
    let flags: BTreeSet<&String> = library.units.iter().flat_map(|unit| &unit.flags).collect();
    let variant = format!(
        "{}-{}",
        request.environment.target,
        &digest::of(format!("{flags:?}"))[24..]
    );

    // A new version of the package changes nothing here.
    let (own, symbols) = (
        request.symbol_prefix(),
        format!("facc_frozen_{}", &digest::of(&request.library)[24..]),
    );
    let mut files = BTreeMap::new();
    for file in &frozen.files {
        let (name, text) = (
            file.file_name().unwrap_or_default(),
            String::from_utf8_lossy(&read(file)?).replace(&own, &symbols),
        );
        files.insert(
            name.to_string_lossy().into(),
            digest::of_text(text.as_bytes()),
        );
        error::write(&folder.join(&variant).join(name), text)?;
    }
    // The back end is the user's choice, and the last digits of an error are the machine's.
    let portable = |function: &FunctionReport| {
        let mut portable = function.clone();
        portable.file = roots.shorten(&function.file);
        portable.reason = function
            .reason
            .as_deref()
            .map(|reason| roots.shorten(reason));
        portable.adapter = function
            .adapter
            .as_ref()
            .and_then(|path| path.file_name())
            .map(PathBuf::from);
        portable.backend = None;
        portable.error = None;
        portable.evidence = Default::default();
        portable
    };
    let mut entry = Entry {
        settings: request.settings(),
        kernels: frozen.kernels.iter().copied().collect(),
        functions: product
            .functions
            .iter()
            .filter(|function| function.convention.is_some())
            .map(portable)
            .collect(),
        routes: product
            .routes
            .iter()
            .filter(|route| route.symbol.is_some())
            .cloned()
            .collect(),
        symbols,
        files,
        ..library
    };
    entry.rename(&own, &entry.symbols.clone());
    error::write(&folder.join(&variant).join(format::FILE), entry.text())?;
    let home = request.environment.manifest_dir.join(
        request
            .config
            .frozen
            .as_deref()
            .unwrap_or(DEFAULT_FOLDER.as_ref()),
    );
    let request = serde_json::json!({"folder": home.to_string_lossy(), "variant": variant, "used": request.config.frozen.is_some()});
    error::write(&folder.join("request.json"), request.to_string())
}
