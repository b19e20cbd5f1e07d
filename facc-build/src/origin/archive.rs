//! Puts a product's objects into an archive that another build has made.
//!
//! That build may keep the archive for its next run, so each member that is changed is a *stand-in*: it is named after
//! the object that it stands for, and can be put back.

use super::Library;
use super::ar_format::{self, Member};
use facc_core::digest;
use facc_core::error::{self, Error};
use facc_core::product::Product;
use facc_core::toolchain::{self, Language};
use std::collections::{BTreeSet, HashMap};
use std::fs;
use std::path::{Path, PathBuf};

/// What the names of adapters and kernels in an archive start with.
const ADDED: &str = "facc-added-";
/// A folder in OUT_DIR. For each stand-in, a file of its name there holds the path of its object.
const STAND_INS: &str = "facc/.members";
/// A folder in OUT_DIR, with the files of the members that FACC has put into thin archives.
const THIN_MEMBERS: &str = "facc/.thin-members";

impl Member {
    fn load(name: String, file: &Path) -> Result<Member, Error> {
        match fs::read(file) {
            Ok(data) => Ok(Member {
                name,
                data,
                file: None,
            }),
            Err(error) => Err(Error::Failure(format!(
                "{} cannot be read: {error}",
                file.display()
            ))),
        }
    }

    /// Whether an earlier run has added this member.
    pub fn is_added(&self) -> bool {
        self.file_name().starts_with(ADDED)
    }

    fn is_stand_in(&self) -> bool {
        let rest = self.file_name().strip_prefix("facc-").unwrap_or_default();
        let digest = rest.strip_suffix(".o").unwrap_or_default();
        digest.len() == 16 && digest.bytes().all(|byte| byte.is_ascii_hexdigit())
    }

    /// Whether it has the name and the contents of the file `object`.
    fn is_copy_of(&self, object: &Path) -> bool {
        object.file_name() == Some(self.file_name().as_ref())
            && fs::read(object).is_ok_and(|data| data == self.data)
    }
}

fn stand_in_name(object: &Path) -> String {
    let digest = digest::of(object.as_os_str().as_encoded_bytes());
    format!("facc-{}.o", &digest[16..])
}

/// The files below a folder, in order, without following links and without FACC's own folder.
pub(super) fn files_under(folder: &Path, out_dir: &Path) -> BTreeSet<PathBuf> {
    let own_folder = out_dir.join("facc");
    let mut files = BTreeSet::new();
    for entry in folder.read_dir().into_iter().flatten().flatten() {
        let path = entry.path();
        match entry.file_type() {
            _ if path == own_folder => {}
            Ok(kind) if kind.is_dir() => files.extend(files_under(&path, out_dir)),
            Ok(kind) if kind.is_file() => files.extend([path]),
            _ => {}
        }
    }
    files
}

/// Those of the files below a folder that are named like archives.
pub(super) fn under(folder: &Path, out_dir: &Path) -> Vec<PathBuf> {
    let mut archives = Vec::new();
    for path in files_under(folder, out_dir) {
        let extension = path.extension().unwrap_or_default();
        if extension == "a" || extension == "lib" {
            archives.push(path);
        }
    }
    archives
}

/// The members of the archive at `path`, without its table of symbols.
pub(super) fn members(path: &Path) -> Result<Vec<Member>, Error> {
    ar_format::read(path).map_err(|error| {
        Error::Failure(format!(
            "the archive {} cannot be read: {error}",
            path.display()
        ))
    })
}

/// Whether an earlier run has left members of its own in the archive.
pub(super) fn was_changed(path: &Path) -> bool {
    let members = members(path).unwrap_or_default();
    members
        .iter()
        .any(|member| member.is_added() || member.is_stand_in())
}

/// For each member, the index of the object that it is or stands for.
pub(super) fn owners(members: &[Member], objects: &[PathBuf]) -> Vec<Option<usize>> {
    let mut by_stand_in = HashMap::new();
    for (index, object) in objects.iter().enumerate() {
        by_stand_in.insert(stand_in_name(object), index);
    }

    let mut owners = Vec::new();
    for member in members {
        owners.push(match by_stand_in.get(member.file_name()) {
            Some(&index) => Some(index),
            None => objects.iter().position(|object| member.is_copy_of(object)),
        });
    }
    owners
}

fn record_path(library: &Library, stand_in: &str) -> PathBuf {
    library.environment.out_dir.join(STAND_INS).join(stand_in)
}

/// The objects of the units, and then those of members that an earlier run changed and that are no units now.
/// In a thin archive the object of every member is known.
fn known_objects(library: &Library, members: &[Member]) -> Vec<PathBuf> {
    let mut objects: Vec<PathBuf> = library
        .originals
        .units
        .iter()
        .map(|unit| unit.object.clone())
        .collect();
    for member in members {
        let object = if member.is_stand_in() {
            let record = fs::read_to_string(record_path(library, member.file_name()));
            record.ok().map(PathBuf::from)
        } else if member.is_added() || objects.iter().any(|object| member.is_copy_of(object)) {
            None
        } else {
            member.file.clone()
        };
        if let Some(object) = object.filter(|object| !objects.contains(object)) {
            objects.push(object);
        }
    }
    objects
}

/// Makes the member that stands for `object` and holds the file `contents`, and records that for later runs.
fn stand_in(library: &Library, object: &Path, contents: &Path) -> Result<Member, Error> {
    let name = stand_in_name(object);
    error::write(
        &record_path(library, &name),
        object.as_os_str().as_encoded_bytes(),
    )?;
    Member::load(name, contents)
}

/// The members that the archive at `path` is to have with this product in it, as files in `work`.
pub(super) fn new_members(
    library: &Library,
    path: &Path,
    product: &Product,
    work: &Path,
) -> Result<Vec<PathBuf>, Error> {
    let old = members(path)?;
    let objects = known_objects(library, &old);
    let owners = owners(&old, &objects);

    let mut new = Vec::new();
    let mut seen = BTreeSet::new();
    for (member, owner) in old.into_iter().zip(owners) {
        let Some(index) = owner else {
            if !member.is_added() {
                new.push(member);
            }
            continue;
        };

        // `ar r` adds an object that was compiled again beside its stand-in. One that is gone has left the project.
        let object = &objects[index];
        if !seen.insert(index) || !object.exists() {
            continue;
        }

        // A prefix is about to change every member.
        let replacement = product.replaced.get(&index);
        if replacement.is_some() || member.is_stand_in() || library.config.renames_symbols() {
            new.push(stand_in(library, object, replacement.unwrap_or(object))?);
        } else {
            new.push(member);
        }
    }

    // If there are patched units, only their archives need the adapters.
    if product.replaced.is_empty() || product.replaced.keys().any(|unit| seen.contains(unit)) {
        for (index, object) in product.added.iter().enumerate() {
            new.push(Member::load(format!("{ADDED}{index}.o"), object)?);
        }
    }
    write_members(&new, work)
}

/// Members may have the same name, so each gets a folder of its own. One that has a file already keeps it.
fn write_members(members: &[Member], work: &Path) -> Result<Vec<PathBuf>, Error> {
    let mut files = Vec::new();
    for (index, member) in members.iter().enumerate() {
        let copy = work.join(index.to_string()).join(member.file_name());
        if member.file.is_none() {
            error::write(&copy, &member.data)?;
        }
        files.push(member.file.clone().unwrap_or(copy));
    }
    Ok(files)
}

/// Makes the archive at `path`, whose members are copies of `objects` with their symbols renamed, a thin one.
/// Its build may want to add to it, and `ar` cannot change an archive's form.
pub(super) fn make_thin(library: &Library, path: &Path, objects: &[PathBuf]) -> Result<(), Error> {
    let out_dir = &library.environment.out_dir;
    let mut files = Vec::new();
    for (member, object) in members(path)?.iter().zip(objects) {
        if !object.starts_with(library.folder) && member.is_copy_of(object) {
            files.push(object.clone());
            continue;
        }

        // The library's own folder is emptied at the next run, when the archive must still be readable.
        let folder = out_dir.join(THIN_MEMBERS).join(digest::of(&member.data));
        let file = folder.join(member.file_name());
        error::write(&file, &member.data)?;
        files.push(file);
    }

    fs::remove_file(path).map_err(|error| error::cannot_write(path, &error))?;
    let mut archiver = toolchain::quiet_build(library.environment, Language::C)
        .try_get_archiver()
        .map_err(|error| Error::Failure(error.to_string()))?;
    match toolchain::run(archiver.arg("qcsT").arg(path).args(files)) {
        Ok(_) => Ok(()),
        Err(message) => Err(Error::Failure(format!(
            "the archiver failed: {}",
            toolchain::gist(&message)
        ))),
    }
}
