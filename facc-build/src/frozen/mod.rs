//! Builds from the entry that fits, if one does.

use facc_core::error::Error;
use facc_core::frozen::format::{Entry, Unusable};
use facc_core::frozen::grounds::{Digests, Grounds};
use facc_core::frozen::key::Roots;
use facc_core::frozen::{format, grounds, key};
use facc_core::patch::{Inclusion, Insertion, Patch};
use facc_core::product::Product;
use facc_core::report::Status;
use facc_core::request::Request;
use facc_core::{cargo, digest, error, kernels, parallel, toolchain};
use std::cell::OnceCell;
use std::collections::BTreeSet;
use std::fs;
use std::path::{Path, PathBuf};

/// A unit of the library, and what is to be added to it.
struct Fit {
    unit: usize,
    inclusions: Vec<Inclusion>,
    patch: Patch,
}

/// The library as it is now. Its units are preprocessed when the first entry gets so far.
struct Library<'j> {
    request: &'j Request,
    roots: Roots,
    grounds: OnceCell<Result<Vec<Grounds>, String>>,
}

impl Library<'_> {
    fn grounds(&self) -> Result<&[Grounds], String> {
        let (request, roots, digests) = (self.request, &self.roots, Digests::default());
        let find = || {
            let units = request.units().iter().collect();
            parallel::map(request.environment.jobs, units, |unit| {
                Grounds::of(unit, roots, &digests)
            })
            .into_iter()
            .collect()
        };
        self.grounds
            .get_or_init(find)
            .as_deref()
            .map_err(String::clone)
    }
}

pub(crate) fn thaw(request: &Request, folder: &Path) -> Result<Product, Error> {
    cargo::watch_even_if_missing(folder, &request.environment);
    let library = Library {
        request,
        roots: Roots::of(&request.environment),
        grounds: OnceCell::new(),
    };
    let own = folder.join(&request.library);

    let mut faults = Vec::new();
    for variant in variants(&own, &request.environment.target) {
        match open(&library, &variant) {
            Ok(product) => return Ok(product),
            Err(fault) => faults.push(format!("{} {fault}", variant.display())),
        }
    }
    if faults.is_empty() {
        faults.push(format!("{} has no frozen adapters", own.display()));
    }
    Ok(Product::unexamined(format!(
        "{}; the crate's maintainer can run `cargo facc freeze`",
        faults.join("; ")
    )))
}

/// Those of the target come first. A hidden folder is the draft of a `freeze` that did not finish.
fn variants(folder: &Path, target: &str) -> Vec<PathBuf> {
    let mut found = BTreeSet::new();
    for entry in folder.read_dir().into_iter().flatten().flatten() {
        let name = entry.file_name().to_string_lossy().into_owned();
        if entry.path().is_dir() && !name.starts_with('.') {
            found.insert((!name.starts_with(target), entry.path()));
        }
    }
    found.into_iter().map(|(_, path)| path).collect()
}

/// The error goes on from the variant's name.
fn open(library: &Library, variant: &Path) -> Result<Product, String> {
    let (request, roots) = (library.request, &library.roots);
    let read = |name: &str| {
        fs::read(variant.join(name)).map_err(|error| format!("is damaged: {name}: {error}"))
    };
    let mut entry = Entry::parse(&read(format::FILE)?).map_err(|unusable| match unusable {
        Unusable::Damaged(how) => format!("is damaged: {how}"),
        Unusable::Withdrawn => {
            "is withdrawn: an earlier FACC verified it, by rules that let wrong adapters pass"
                .into()
        }
        Unusable::Newer => "needs a newer FACC".into(),
    })?;

    if entry.settings != request.settings() {
        return Err(format!("is stale: it is for `Build{}`", entry.settings));
    }
    let layout = key::layout(&request.environment);
    if let Some((name, value)) = entry
        .layout
        .iter()
        .find(|(name, value)| layout.get(*name) != Some(value))
    {
        return Err(format!("is for another target, with {name} {value}"));
    }
    let (theirs, ours, mut texts) = (entry.symbols.clone(), request.symbol_prefix(), Vec::new());
    entry.rename(&theirs, &ours);
    for (name, sum) in &entry.files {
        let text = read(name)?;
        if digest::of_text(&text) != *sum || Path::new(name).file_name() != Some(name.as_ref()) {
            return Err(format!("is damaged: {name} was edited"));
        }
        texts.push((
            request.folder.join(name),
            String::from_utf8_lossy(&text).replace(&theirs, &ours),
        ));
    }

    let fits = fits(library, &entry).map_err(|why| format!("is stale: {why}"))?;
    let mut product = compile(request, &entry, &fits, &texts)
        .map_err(|message| format!("does not compile: {}", toolchain::gist(&message)))?;
    for function in &mut entry.functions {
        function.file = roots.expand(&function.file);
        function.adapter = function
            .adapter
            .as_ref()
            .map(|name| request.folder.join(name));
        function.backend =
            (function.status == Status::Accelerated).then(|| request.target.name.clone());
    }
    (product.functions, product.routes) = (entry.functions, entry.routes);
    Ok(product)
}

/// Fails unless the library is the one that was frozen. Gives the units that are to be patched.
fn fits(library: &Library, entry: &Entry) -> Result<Vec<Fit>, String> {
    if entry.is_whole && !key::is_whole(library.request) {
        return Err("the library now has a part that FACC cannot read".into());
    }
    let partners = partners(library, entry)?;
    let all = library.grounds()?;

    let known: BTreeSet<&String> = entry.sources.iter().map(|(_, digest)| digest).collect();
    if let Some(file) = all
        .iter()
        .flat_map(|grounds| &grounds.files)
        .find(|file| !known.contains(&file.digest))
    {
        let is_listed = entry.sources.iter().any(|(name, _)| *name == file.name);
        return Err(format!(
            "{} {}",
            file.name,
            if is_listed { "has changed" } else { "is new" }
        ));
    }

    let mut fits = Vec::new();
    for (frozen, unit) in entry.units.iter().zip(partners) {
        let (grounds, file) = (&all[unit], &frozen.file);
        if grounds.reads() != frozen.reads {
            return Err(format!("{file} includes other files than it did"));
        }
        if grounds.meaning != frozen.meaning {
            return Err(format!(
                "this compiler and target take other branches of `#if` in {file}, or have other macros"
            ));
        }
        if let Some(name) = grounds::differing_macro(&frozen.macros, &grounds.macros) {
            return Err(format!(
                "this compiler and target give `{name}` another value in {file}"
            ));
        }
        if let Some(patch) = &frozen.patch {
            fits.push(
                fit(unit, patch, grounds)
                    .ok_or_else(|| format!("its patch does not fit {file}"))?,
            );
        }
    }
    Ok(fits)
}

/// For each unit of the entry, the index of the library's unit with that file and those flags. No unit may be left over.
fn partners(library: &Library, entry: &Entry) -> Result<Vec<usize>, String> {
    let mut left = Vec::new();
    for (index, unit) in library.request.units().iter().enumerate() {
        let name = library
            .roots
            .name(&unit.file.canonicalize().unwrap_or_default());
        left.push((index, name, key::flags(unit, &library.roots)));
    }

    let mut partners = Vec::new();
    for frozen in &entry.units {
        let mut alike = Vec::from_iter((0..left.len()).filter(|at| left[*at].1 == frozen.file));
        if alike.is_empty() {
            return Err(format!(
                "{} is no longer a part of the library",
                frozen.file
            ));
        }
        alike.retain(|at| key::allow(&frozen.flags, &left[*at].2));

        // Files outside the package may have one name.
        if alike.len() > 1 {
            let all = library.grounds()?;
            alike.sort_by_key(|at| {
                (
                    all[left[*at].0].reads() != frozen.reads,
                    left[*at].2 != frozen.flags,
                )
            });
        }
        let Some(&at) = alike.first() else {
            return Err(format!(
                "it is for {} with the flags {:?}",
                frozen.file, frozen.flags
            ));
        };
        partners.push(left.remove(at).0);
    }

    match left.first() {
        Some((_, name, _)) => Err(format!("{name} has been added to the library")),
        None => Ok(partners),
    }
}

fn fit(unit: usize, frozen: &format::Patch, grounds: &Grounds) -> Option<Fit> {
    let path = |file: usize| Some(grounds.files.get(file)?.path.clone());
    let offset = |file: usize, place: format::Place| {
        Some(key::offset(&grounds.files.get(file)?.source.bytes, place))
    };

    let mut inclusions = Vec::new();
    for &(from, included, start, end) in &frozen.inclusions {
        let (from, directive) = match from {
            Some(from) => (path(from)?, offset(from, start)?..offset(from, end)?),
            None => (String::new(), 0..0),
        };
        inclusions.push(Inclusion {
            from,
            included: path(included)?,
            directive,
        });
    }

    let mut insertions = Vec::new();
    for (file, place, text) in &frozen.insertions {
        insertions.push(Insertion {
            file: path(*file)?,
            at: offset(*file, *place)?,
            text: text.clone(),
        });
    }
    Some(Fit {
        unit,
        inclusions,
        patch: Patch {
            before: frozen.before.clone(),
            insertions,
            after: frozen.after.clone(),
        },
    })
}

fn compile(
    request: &Request,
    entry: &Entry,
    patched: &[Fit],
    texts: &[(PathBuf, String)],
) -> Result<Product, String> {
    texts
        .iter()
        .try_for_each(|(path, text)| error::write(path, text))
        .map_err(|error| error.to_string())?;
    let kernels = kernels::compile(
        request,
        &entry.kernels.iter().copied().collect(),
        &Default::default(),
    )
    .map_err(|error| error.to_string())?;
    let adapters: Vec<&PathBuf> = texts
        .iter()
        .map(|(path, _)| path)
        .filter(|path| path.extension().is_some_and(|it| it == "c"))
        .collect();
    let make = |task: usize| {
        let object = request.work().join(format!("thawed{task}.o"));
        match patched.get(task) {
            Some(Fit {
                unit,
                inclusions,
                patch,
            }) => {
                let (stem, unit) = (
                    request.folder.join(format!("patched/facc-{task}")),
                    &request.units()[*unit],
                );
                unit.compile(&patch.write(unit, inclusions, &stem)?, &object)
            }
            None => {
                let symbol = kernels.as_ref().map(|kernels| kernels.symbol.as_str());
                request.tools.compile_adapter(
                    &request.environment,
                    adapters[task - patched.len()],
                    symbol,
                    &object,
                )
            }
        }
        .map(|()| object)
    };
    let objects = parallel::map(
        request.environment.jobs,
        (0..patched.len() + adapters.len()).collect(),
        make,
    );
    let mut objects = objects
        .into_iter()
        .collect::<Result<Vec<_>, _>>()?
        .into_iter();
    let replaced = patched
        .iter()
        .map(|fit| fit.unit)
        .zip(objects.by_ref())
        .collect();
    Ok(Product {
        replaced,
        added: objects
            .chain(kernels.map(|kernels| kernels.object))
            .collect(),
        ..Product::default()
    })
}
