//! Finishes the plain library, and later puts a product in its place.
//!
//! What another build has made is changed in its archive, so that all its settings and directives still hold.

use super::{Library, archive, fftw_calls, prefix};
use facc_core::config::Origin;
use facc_core::error::{Error, Fault};
use facc_core::product::Product;
use facc_core::toolchain::Language;
use facc_core::{error, toolchain};
use std::collections::BTreeMap;
use std::fs;
use std::path::{Path, PathBuf};

/// After this the library links, with nothing of FACC's in it. Gives the new name of each symbol that got the prefix.
pub(crate) fn finish_plain(library: &Library) -> Result<BTreeMap<String, String>, Error> {
    let plain = Product::default();
    let mut needs_work = library.config.renames_symbols();
    if matches!(library.config.origin, Origin::Files) {
        let mut build = toolchain::quiet_build(library.environment, Language::C);
        build.cpp(
            library
                .originals
                .units
                .iter()
                .any(|unit| unit.language == Language::Cpp),
        );
        build.objects(objects(library, &plain));
        build
            .try_compile(library.name)
            .map_err(|error| Error::Failure(error.to_string()))?;
    } else {
        // A project may have kept the archive that the last run changed.
        needs_work |= library
            .originals
            .archives
            .iter()
            .any(|path| archive::was_changed(path));
    }
    if needs_work {
        install(library, &plain)
    } else {
        Ok(BTreeMap::new())
    }
}

/// Makes the new archives beside the old ones, and renames them only once all are whole.
pub(crate) fn install(
    library: &Library,
    product: &Product,
) -> Result<BTreeMap<String, String>, Error> {
    let archives = archives(library);
    let drafts: Vec<PathBuf> = archives.iter().map(|path| draft_of(path)).collect();
    let names = write_drafts(library, product, &archives, &drafts);
    if names.is_err() {
        for draft in &drafts {
            let _ = fs::remove_file(draft);
        }
        return names;
    }

    for (done, (draft, path)) in drafts.iter().zip(&archives).enumerate() {
        match fs::rename(draft, path) {
            Ok(()) => {}
            Err(error) if done == 0 => return Err(error::cannot_write(path, &error)),
            // The archives that have been replaced may need this one.
            Err(error) => {
                return Err(Fault::Plain(error::cannot_write(path, &error).to_string()).into());
            }
        }
    }
    names
}

fn draft_of(archive: &Path) -> PathBuf {
    let mut name = archive.as_os_str().to_owned();
    name.push(".facc-draft");
    name.into()
}

fn write_drafts(
    library: &Library,
    product: &Product,
    archives: &[PathBuf],
    drafts: &[PathBuf],
) -> Result<BTreeMap<String, String>, Error> {
    let work = library.work().join("members");
    for (path, draft) in archives.iter().zip(drafts) {
        let objects = match library.config.origin {
            Origin::Files => objects(library, product),
            _ => archive::new_members(library, path, product, &work)?,
        };
        make_archive(library, objects, &work, draft)?;
    }
    if let Some(layer_prefix) = &library.config.layer_prefix {
        fftw_calls::redirect(library, layer_prefix, drafts)?;
    }
    match &library.config.prefix {
        Some(prefix) => prefix::apply(library, prefix, drafts),
        None => Ok(BTreeMap::new()),
    }
}

pub(crate) fn archives(library: &Library) -> Vec<PathBuf> {
    if !matches!(library.config.origin, Origin::Files) {
        return library.originals.archives.clone();
    }
    // For Microsoft's linker `cc` gives the archive a second name, and it also takes a whole file name.
    let name = library.name;
    let names = match name
        .strip_prefix("lib")
        .and_then(|rest| rest.strip_suffix(".a"))
    {
        Some(inner) => [name.to_owned(), format!("{inner}.lib")],
        None => [format!("lib{name}.a"), format!("{name}.lib")],
    };
    names
        .iter()
        .map(|name| library.environment.out_dir.join(name))
        .filter(|path| path.is_file())
        .collect()
}

/// Of a library that FACC compiles itself.
fn objects(library: &Library, product: &Product) -> Vec<PathBuf> {
    let mut objects = Vec::new();
    for (index, unit) in library.originals.units.iter().enumerate() {
        objects.push(product.replaced.get(&index).unwrap_or(&unit.object).clone());
    }
    objects.extend_from_slice(&library.originals.other_objects);
    objects.extend_from_slice(&product.added);
    objects
}

fn make_archive(
    library: &Library,
    objects: Vec<PathBuf>,
    work: &Path,
    path: &Path,
) -> Result<(), Error> {
    fs::create_dir_all(work).map_err(|error| error::cannot_write(work, &error))?;
    let mut build = toolchain::quiet_build(library.environment, Language::C);
    build.objects(objects).out_dir(work).cargo_metadata(false);
    build
        .try_compile("whole")
        .map_err(|error| Error::Failure(format!("the archiver failed: {error}")))?;
    fs::rename(work.join("libwhole.a"), path).map_err(|error| error::cannot_write(path, &error))
}
