//! Results that are kept in OUT_DIR from one run of the build script to the next.
//!
//! An entry is one file that appears by a rename and starts with a digest of itself, so a killed build, or
//! another at the same time, leaves a whole entry or none.

use facc_core::request::Request;
use facc_core::toolchain::Compilation;
use facc_core::{digest, error};
use std::collections::HashMap;
use std::ffi::OsStr;
use std::fs;
use std::path::{Path, PathBuf};

pub(crate) struct Cache {
    folder: PathBuf,
    /// For each unit, a key that changes with its command and with anything that it reads.
    pub units: Vec<String>,
    /// The same for FACC and the tools.
    tools: String,
}

/// For large files that are only ever replaced.
fn stamp(file: &Path) -> String {
    format!(
        "{:?}",
        fs::metadata(file)
            .map(|metadata| (metadata.len(), metadata.modified().ok()))
            .ok()
    )
}

impl Cache {
    /// `tools` describes those that the results depend on.
    pub fn new(request: &Request, tools: &str) -> Cache {
        let mut known: HashMap<&OsStr, String> = HashMap::new();
        let mut units = Vec::new();
        for Compilation {
            language,
            compiler,
            reads,
            ..
        } in request.units()
        {
            let mut key = format!("{language:?}{compiler:?}");
            for file in reads {
                let state = || {
                    if file.starts_with("/usr") {
                        stamp(file)
                    } else {
                        digest::of(fs::read(file).unwrap_or_default())
                    }
                };
                key += known
                    .entry(file.as_os_str())
                    .or_insert_with(|| digest::of(format!("{file:?}{}", state())));
            }
            units.push(digest::of(key));
        }
        let runtime = &request.environment.runtime;
        let tools = format!(
            "{}{tools}{runtime:?}{}",
            env!("FACC_SOURCES"),
            stamp(&runtime.archive)
        );
        Cache {
            folder: request
                .environment
                .out_dir
                .join("facc/.cache")
                .join(&request.library),
            units,
            tools,
        }
    }

    /// The parts that were stored under `name`, if that was with this key.
    pub fn get(&self, name: &str, key: &str) -> Option<Vec<Vec<u8>>> {
        let contents = fs::read(self.folder.join(digest::of(name))).ok()?;
        let mut rest = contents.strip_prefix(digest::of(self.tools.clone() + key).as_bytes())?;
        let sum = rest.split_off(..32)?;
        let mut parts = (sum == digest::of(rest).as_bytes()).then(Vec::new)?;
        while let Some(length) = rest.split_off(..8) {
            parts.push(
                rest.split_off(..u64::from_le_bytes(length.try_into().ok()?) as usize)?
                    .to_vec(),
            );
        }
        Some(parts)
    }

    /// Without room for it, the next build only takes longer.
    pub fn put(&self, name: &str, key: &str, parts: &[impl AsRef<[u8]>]) {
        let framed = |part: &[u8]| [&(part.len() as u64).to_le_bytes(), part].concat();
        let body = parts
            .iter()
            .map(|part| framed(part.as_ref()))
            .collect::<Vec<_>>()
            .concat();
        let head = digest::of(self.tools.clone() + key) + &digest::of(&body);
        let entry = self.folder.join(digest::of(name));
        let draft = entry.with_extension(std::process::id().to_string());
        if error::write(&draft, [head.as_bytes(), &body].concat()).is_err()
            || fs::rename(&draft, entry).is_err()
        {
            let _ = fs::remove_file(draft);
        }
    }
}
