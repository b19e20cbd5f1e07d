//! The tuning file on disk.

use anyhow::{Result, anyhow, bail};
use facc_kernels::Tuning;
use std::fs::{self, File};
use std::io::{self, Write};
use std::path::{Path, PathBuf};

pub struct Store {
    pub path: PathBuf,
    pub tuning: Tuning,
}

impl Store {
    /// What was measured on this `cpu` so far. With `force` that is nothing, but a sound file stays until the
    /// first save.
    pub fn open(path: &Path, cpu: String, force: bool) -> Result<Store> {
        let (shown, empty) = (
            path.display(),
            Tuning {
                cpu,
                ..Tuning::default()
            },
        );
        // A link is written through, and not replaced.
        let store = |tuning: Tuning| Store {
            path: fs::canonicalize(path).unwrap_or_else(|_| path.into()),
            tuning,
        };
        let found = match fs::read(path) {
            Ok(bytes) => Tuning::parse(&String::from_utf8_lossy(&bytes)),
            Err(error) if error.kind() == io::ErrorKind::NotFound => return Ok(store(empty)),
            Err(error) => {
                bail!("cannot read {shown}: {error}\nhelp: make it a readable file, or remove it")
            }
        };
        match found {
            Ok(_) if force => Ok(store(empty)),
            Ok(found) if found.cpu == empty.cpu => Ok(store(found)),
            Ok(found) => bail!(
                "{shown} was measured on {}, and this machine has {}\n\
                 help: go on where it was made, or make it anew with `cargo facc tune --force`",
                found.cpu,
                empty.cpu
            ),
            // The package would not build with it.
            Err(_) if force => {
                let store = store(empty);
                store.save().map(|()| store)
            }
            Err(error) => bail!("cannot use {shown}: {error}"),
        }
    }

    /// Whenever this is interrupted, the file is the old one or the new one.
    pub fn save(&self) -> Result<()> {
        let draft = self.path.with_extension("toml.new");
        let write = || {
            let mut file = File::create(&draft)?;
            file.write_all(self.tuning.to_string().as_bytes())?;
            file.sync_all()?;
            fs::rename(&draft, &self.path)
        };
        write().map_err(|error| {
            let _ = fs::remove_file(&draft);
            let path = self.path.display();
            anyhow!("cannot write {path}: {error}\nhelp: its folder must exist, be writable and have room")
        })
    }
}
