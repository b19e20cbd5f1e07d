//! Finishes the plain library, and later puts a product in its place.
//!
//! What another build has made is changed in its archive, so that all its settings and directives still hold.

use super::{Library, Renamed, ar_format, archive, symbols};
use facc_core::config::Origin;
use facc_core::error::{self, Error, Fault};
use facc_core::product::Product;
use facc_core::toolchain::{self, Language};
use std::fs;
use std::path::{Path, PathBuf};

/// After this the library links, with nothing of FACC's in it.
pub(crate) fn finish_plain(library: &Library) -> Result<Renamed, Error> {
    let mut needs_install = library.config.renames_symbols();
    if matches!(library.config.origin, Origin::Files) {
        archive_own_objects(library)?;
    } else {
        // A project may have kept the archive that the last run changed.
        needs_install |= library
            .originals
            .archives
            .iter()
            .any(|path| archive::was_changed(path));
    }

    if needs_install {
        install(library, &Product::default())
    } else {
        Ok(Renamed::new())
    }
}

/// Has `cc` make the archive, and tell Cargo to link it, with the standard library of C++ if it needs that.
fn archive_own_objects(library: &Library) -> Result<(), Error> {
    let has_cpp = library
        .originals
        .units
        .iter()
        .any(|unit| unit.language == Language::Cpp);
    let language = if has_cpp { Language::Cpp } else { Language::C };

    toolchain::quiet_build(library.environment, language)
        .objects(own_objects(library, &Product::default()))
        .try_compile(library.name)
        .map_err(|error| Error::Failure(error.to_string()))
}

/// Puts the product into the archives. The new ones are made beside the old, and take their names once all are finished.
pub(crate) fn install(library: &Library, product: &Product) -> Result<Renamed, Error> {
    let archives = archives(library);
    let temporaries: Vec<PathBuf> = archives.iter().map(|path| temporary_for(path)).collect();

    let renamed = write_archives(library, product, &archives, &temporaries);
    if renamed.is_err() {
        for temporary in &temporaries {
            let _ = fs::remove_file(temporary);
        }
        return renamed;
    }

    for (done, (temporary, path)) in temporaries.iter().zip(&archives).enumerate() {
        let Err(error) = fs::rename(temporary, path) else {
            continue;
        };
        let failure = error::cannot_write(path, &error);
        if done == 0 {
            return Err(failure);
        }
        // The plain library is gone, and the archives that have been replaced may need this one.
        return Err(Fault::Plain(failure.to_string()).into());
    }
    renamed
}

fn temporary_for(archive: &Path) -> PathBuf {
    let mut name = archive.as_os_str().to_owned();
    name.push(".facc-draft");
    name.into()
}

/// Writes the new form of each of `archives` to its file among `temporaries`.
fn write_archives(
    library: &Library,
    product: &Product,
    archives: &[PathBuf],
    temporaries: &[PathBuf],
) -> Result<Renamed, Error> {
    let mut thin = Vec::new();
    for (index, (path, temporary)) in archives.iter().zip(temporaries).enumerate() {
        let work = library.work().join("members").join(index.to_string());
        let objects = match library.config.origin {
            Origin::Files => own_objects(library, product),
            _ => archive::new_members(library, path, product, &work)?,
        };
        make_archive(library, &objects, &work, temporary)?;
        if ar_format::is_thin(path) {
            thin.push((temporary, objects));
        }
    }

    if let Some(layer_prefix) = &library.config.layer_prefix {
        symbols::redirect_fftw_calls(library, layer_prefix, temporaries)?;
    }
    let renamed = match &library.config.prefix {
        Some(prefix) => symbols::add_prefix(library, prefix, temporaries)?,
        None => Renamed::new(),
    };

    // This comes last, since `objcopy` takes no thin archive.
    for (temporary, objects) in thin {
        archive::make_thin(library, temporary, &objects)?;
    }
    Ok(renamed)
}

/// The archives of a library whose plain form is finished.
pub(crate) fn archives(library: &Library) -> Vec<PathBuf> {
    if !matches!(library.config.origin, Origin::Files) {
        return library.originals.archives.clone();
    }

    // `cc` also takes the archive's whole name. For Microsoft's linker it gives the archive a second one.
    let inner = library
        .name
        .strip_prefix("lib")
        .and_then(|rest| rest.strip_suffix(".a"));
    let name = inner.unwrap_or(library.name);
    let out_dir = &library.environment.out_dir;

    let mut paths = vec![
        out_dir.join(format!("lib{name}.a")),
        out_dir.join(format!("{name}.lib")),
    ];
    paths.retain(|path| path.is_file());
    paths
}

/// All the objects of a library that FACC compiles itself, with the product among them.
fn own_objects(library: &Library, product: &Product) -> Vec<PathBuf> {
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
    objects: &[PathBuf],
    work: &Path,
    path: &Path,
) -> Result<(), Error> {
    error::create_folder(work)?;
    toolchain::quiet_build(library.environment, Language::C)
        .objects(objects)
        .out_dir(work)
        .cargo_metadata(false)
        .try_compile("whole")
        .map_err(|error| Error::Failure(format!("the archiver failed: {error}")))?;
    fs::rename(work.join("libwhole.a"), path).map_err(|error| error::cannot_write(path, &error))
}
