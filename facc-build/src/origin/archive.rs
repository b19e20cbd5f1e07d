//! Puts a product's objects into an archive that another build has made.
//!
//! That build may keep the archive for its next run, so each member that is changed is named after
//! the object that it stands for, and can be put back.

use super::Library;
use facc_core::error::Error;
use facc_core::product::Product;
use facc_core::{digest, error};
use std::collections::{BTreeSet, HashMap};
use std::fs;
use std::io::{self, Read};
use std::path::{Path, PathBuf};

const ADDED: &str = "facc-added-";
/// In OUT_DIR. For each changed member, a file of its name holds the path of its object.
const CHANGED: &str = "facc/.members";

pub(super) struct Member {
    pub name: String,
    data: Vec<u8>,
}

/// The files below a folder, in order, without following links and without FACC's own folder.
pub(super) fn files_under(folder: &Path, out_dir: &Path) -> Vec<PathBuf> {
    let entries = folder
        .read_dir()
        .into_iter()
        .flatten()
        .flatten()
        .filter(|entry| entry.path() != out_dir.join("facc"));
    let expand = |entry: fs::DirEntry| match entry.file_type() {
        Ok(kind) if kind.is_dir() => files_under(&entry.path(), out_dir),
        Ok(kind) if kind.is_file() => vec![entry.path()],
        _ => Vec::new(),
    };
    entries
        .flat_map(expand)
        .collect::<BTreeSet<_>>()
        .into_iter()
        .collect()
}

pub(super) fn under(folder: &Path, out_dir: &Path) -> Vec<PathBuf> {
    let is_archive = |path: &PathBuf| {
        path.extension()
            .is_some_and(|ending| ending == "a" || ending == "lib")
    };
    files_under(folder, out_dir)
        .into_iter()
        .filter(is_archive)
        .collect()
}

pub(super) fn members(path: &Path) -> Result<Vec<Member>, Error> {
    let read = || -> io::Result<Vec<Member>> {
        let (mut archive, mut all) = (
            ar::Archive::new(io::BufReader::new(fs::File::open(path)?)),
            Vec::new(),
        );
        while let Some(mut entry) = archive.next_entry().transpose()? {
            let (name, mut data) = (
                String::from_utf8_lossy(entry.header().identifier()).into_owned(),
                Vec::new(),
            );
            entry.read_to_end(&mut data)?;
            all.extend((!name.starts_with("__.SYMDEF")).then_some(Member { name, data }));
        }
        Ok(all)
    };
    read().map_err(|error| {
        Error::Failure(format!(
            "the archive {} cannot be read: {error}",
            path.display()
        ))
    })
}

/// A thin archive holds only the paths of its members.
pub(super) fn is_thin(path: &Path) -> bool {
    let mut magic = [0; 8];
    fs::File::open(path)
        .and_then(|mut file| file.read_exact(&mut magic))
        .is_ok()
        && magic == *b"!<thin>\n"
}

fn stand_in(object: &Path) -> String {
    format!(
        "facc-{}.o",
        &digest::of(object.as_os_str().as_encoded_bytes())[16..]
    )
}

impl Member {
    pub fn is_added(&self) -> bool {
        self.name.starts_with(ADDED)
    }

    fn is_stand_in(&self) -> bool {
        let digest = self
            .name
            .strip_prefix("facc-")
            .and_then(|rest| rest.strip_suffix(".o"));
        digest.is_some_and(|digest| {
            digest.len() == 16 && digest.bytes().all(|byte| byte.is_ascii_hexdigit())
        })
    }
}

/// Whether an earlier run has left members of its own in the archive.
pub(super) fn was_changed(path: &Path) -> bool {
    members(path).is_ok_and(|members| {
        members
            .iter()
            .any(|member| member.is_added() || member.is_stand_in())
    })
}

/// For each member, the index of the object that it is or stands for.
pub(super) fn owners(members: &[Member], objects: &[PathBuf]) -> Vec<Option<usize>> {
    let names: HashMap<String, usize> = objects
        .iter()
        .map(|object| stand_in(object))
        .zip(0..)
        .collect();
    let owner = |member: &Member| {
        let is_same = |object: &PathBuf| {
            object.file_name() == Path::new(&member.name).file_name()
                && fs::read(object).is_ok_and(|data| data == member.data)
        };
        names
            .get(&member.name)
            .copied()
            .or_else(|| objects.iter().position(is_same))
    };
    members.iter().map(owner).collect()
}

/// The objects of the units, and then those of members that an earlier run changed and that are no units now.
fn known_objects(library: &Library, members: &[Member]) -> Vec<PathBuf> {
    let mut objects: Vec<PathBuf> = library
        .originals
        .units
        .iter()
        .map(|unit| unit.object.clone())
        .collect();
    for member in members.iter().filter(|member| member.is_stand_in()) {
        let record = library.environment.out_dir.join(CHANGED).join(&member.name);
        if let Ok(object) = fs::read_to_string(record).map(PathBuf::from)
            && !objects.contains(&object)
        {
            objects.push(object);
        }
    }
    objects
}

fn load(name: String, file: &Path) -> Result<Member, Error> {
    let data = fs::read(file)
        .map_err(|error| Error::Failure(format!("{} cannot be read: {error}", file.display())))?;
    Ok(Member { name, data })
}

/// The members that the archive is to have with this product in it, as files in `work`.
pub(super) fn new_members(
    library: &Library,
    path: &Path,
    product: &Product,
    work: &Path,
) -> Result<Vec<PathBuf>, Error> {
    let old = members(path)?;
    let objects = known_objects(library, &old);
    let owners = owners(&old, &objects);

    let (mut new, mut seen) = (Vec::new(), BTreeSet::new());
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
            let record = library
                .environment
                .out_dir
                .join(CHANGED)
                .join(stand_in(object));
            error::write(&record, object.as_os_str().as_encoded_bytes())?;
            new.push(load(stand_in(object), replacement.unwrap_or(object))?);
        } else {
            new.push(member);
        }
    }
    if product.replaced.is_empty() || product.replaced.keys().any(|unit| seen.contains(unit)) {
        for (index, object) in product.added.iter().enumerate() {
            new.push(load(format!("{ADDED}{index}.o"), object)?);
        }
    }

    // Members may have the same name, so each gets a folder.
    let mut files = Vec::new();
    for (index, member) in new.iter().enumerate() {
        let name = Path::new(&member.name)
            .file_name()
            .unwrap_or("member.o".as_ref());
        let file = work.join(index.to_string()).join(name);
        error::write(&file, &member.data)?;
        files.push(file);
    }
    Ok(files)
}
