//! Results that are kept in OUT_DIR from one run of the build script to the next.
//!
//! An entry is one file: a digest of its key, a digest of its body, and the body, which is a list of
//! byte strings, each after its length. The file appears by a rename, so a build that is killed, or
//! another that runs at the same time, leaves a complete entry or none.

use facc_core::request::Request;
use facc_core::toolchain::{Compilation, Compiler};
use facc_core::{digest, error};
use std::collections::HashMap;
use std::ffi::OsStr;
use std::fs;
use std::hash::{Hash, Hasher};
use std::path::{Path, PathBuf};
use std::time::SystemTime;

/// The length of a digest, in hexadecimal digits.
const DIGEST_BYTES: usize = 32;

pub(crate) struct Cache {
    folder: PathBuf,
    /// For each unit, a key that changes with its command, its object and any file that it reads.
    pub units: Vec<String>,
    /// A key that changes with FACC itself, the runtime and the tools. It is part of every entry's key.
    tools: String,
}

/// A digest of a typed value, such as a tuple of everything that a result depends on.
///
/// `Hash` may change between releases of Rust, so this is for the cache only, not for stored formats.
pub(crate) fn key(value: impl Hash) -> String {
    let mut recorder = Recorder(Vec::new());
    value.hash(&mut recorder);
    digest::of(recorder.0)
}

/// Keeps the bytes that it is fed, since the 64 bits of `Hasher::finish` are too few for a key.
struct Recorder(Vec<u8>);

impl Hasher for Recorder {
    fn write(&mut self, bytes: &[u8]) {
        self.0.extend_from_slice(bytes);
    }

    fn finish(&self) -> u64 {
        unreachable!("`key` digests the bytes itself")
    }
}

/// The size and time of a file. They stand for the contents of large files that are only ever replaced.
fn stamp(file: &Path) -> Option<(u64, Option<SystemTime>)> {
    let metadata = fs::metadata(file).ok()?;
    Some((metadata.len(), metadata.modified().ok()))
}

fn file_key(file: &Path) -> String {
    let name = file.as_os_str();
    if file.starts_with("/usr") {
        key((name, stamp(file)))
    } else {
        key((name, fs::read(file).unwrap_or_default()))
    }
}

fn unit_keys(units: &[Compilation]) -> Vec<String> {
    // Most headers are read by many units.
    let mut known: HashMap<&OsStr, String> = HashMap::new();

    let mut keys = Vec::new();
    for unit in units {
        let mut files = Vec::new();
        for file in &unit.reads {
            let entry = known.entry(file.as_os_str());
            files.push(entry.or_insert_with(|| file_key(file)).clone());
        }

        // `cc` gives the compiler the whole environment, most of which means nothing to it. A variable that does, to
        // the compiler or to a wrapper around it, shows in the object.
        let Compiler { program, flags, .. } = &unit.compiler;
        let object = fs::read(&unit.object).unwrap_or_default();
        keys.push(key((unit.language, program, flags, object, files)));
    }
    keys
}

impl Cache {
    /// `tools` identifies the compilers that the results depend on.
    pub fn new(request: &Request, tools: impl Hash) -> Cache {
        let environment = &request.environment;
        let runtime = (&environment.runtime, stamp(&environment.runtime.archive));
        Cache {
            folder: environment
                .out_dir
                .join("facc/.cache")
                .join(&request.library),
            units: unit_keys(request.units()),
            tools: key((env!("FACC_SOURCES"), tools, runtime)),
        }
    }

    fn path(&self, name: &str) -> PathBuf {
        self.folder.join(digest::of(name))
    }

    fn header(&self, entry_key: &str) -> String {
        key((&self.tools, entry_key))
    }

    /// The parts that were stored under `name`, if they were stored with this key and are undamaged.
    pub fn get(&self, name: &str, key: &str) -> Option<Vec<Vec<u8>>> {
        let contents = fs::read(self.path(name)).ok()?;
        let mut body = contents.strip_prefix(self.header(key).as_bytes())?;
        let checksum = body.split_off(..DIGEST_BYTES)?;
        if checksum != digest::of(body).as_bytes() {
            return None;
        }

        let mut parts = Vec::new();
        while let Some(length) = body.split_off(..size_of::<u64>()) {
            let length = u64::from_le_bytes(length.try_into().ok()?);
            parts.push(body.split_off(..length as usize)?.to_vec());
        }
        Some(parts)
    }

    /// Replaces the entry called `name`. A failure is ignored, since it only makes the next build slower.
    pub fn put(&self, name: &str, key: &str, parts: &[impl AsRef<[u8]>]) {
        let mut body = Vec::new();
        for part in parts {
            let part = part.as_ref();
            body.extend_from_slice(&(part.len() as u64).to_le_bytes());
            body.extend_from_slice(part);
        }
        let head = self.header(key) + &digest::of(&body);

        let entry = self.path(name);
        let temporary = entry.with_extension(std::process::id().to_string());
        let is_written = error::write(&temporary, [head.as_bytes(), &body].concat()).is_ok();
        if !is_written || fs::rename(&temporary, entry).is_err() {
            let _ = fs::remove_file(temporary);
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use facc_core::scratch::Scratch;

    fn cache(scratch: &Scratch, tools: &str) -> Cache {
        Cache {
            folder: scratch.0.clone(),
            units: Vec::new(),
            tools: tools.into(),
        }
    }

    #[test]
    fn a_key_keeps_its_fields_apart() {
        assert_eq!(key(("ab", "c")), key(("ab", "c")));
        assert_ne!(key(("ab", "c")), key(("a", "bc")));
        assert_ne!(key((vec![1], vec![2, 3])), key((vec![1, 2], vec![3])));
    }

    #[test]
    fn an_entry_comes_back_only_undamaged_and_with_its_key_and_tools() {
        let scratch = Scratch::new("cache-entries");
        let stored = cache(&scratch, "clang 14");
        stored.put("name", "key", &["one", ""]);

        assert_eq!(stored.get("name", "key"), Some(vec![b"one".into(), vec![]]));
        assert_eq!(stored.get("name", "other"), None);
        assert_eq!(stored.get("other", "key"), None);
        assert_eq!(cache(&scratch, "clang 15").get("name", "key"), None);

        let contents = fs::read(stored.path("name")).unwrap();
        fs::write(stored.path("name"), &contents[..contents.len() - 8]).unwrap();
        assert_eq!(stored.get("name", "key"), None);
    }

    #[test]
    fn a_variable_changes_the_key_of_a_unit_only_through_its_object() {
        let scratch = Scratch::new("cache-variables");
        let key_with = |value: &str, object: &str| {
            let mut unit = scratch.unit("a.c", "gcc", "-O2");
            unit.compiler.variables.push(("ANY".into(), value.into()));
            unit.object = scratch.write("a.o", object);
            unit_keys(&[unit])
        };
        assert_eq!(key_with("1", "code"), key_with("2", "code"));
        assert_ne!(key_with("1", "code"), key_with("2", "other code"));
    }

    #[test]
    fn the_key_of_a_unit_follows_its_command_and_its_headers() {
        let scratch = Scratch::new("cache-units");
        let key_with = |program: &str, flags: &str, header: &str| {
            let mut unit = scratch.unit("a.c", program, flags);
            unit.reads.push(scratch.write("a.h", header));
            unit_keys(&[unit])
        };

        let first = key_with("gcc", "-O2", "int a;");
        assert_eq!(first, key_with("gcc", "-O2", "int a;"));
        assert_ne!(first, key_with("clang", "-O2", "int a;"));
        assert_ne!(first, key_with("gcc", "-O3", "int a;"));
        assert_ne!(first, key_with("gcc", "-O2", "int b;"));
    }
}
