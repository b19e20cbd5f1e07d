//! The tuning file on disk.

use anyhow::{Result, bail};
use facc_kernels::Tuning;
use std::fs::{self, File};
use std::io::{self, Write};
use std::path::{Path, PathBuf};

pub struct Store {
    path: PathBuf,
    pub tuning: Tuning,
}

/// What becomes of the results that the file has.
#[derive(Clone, Copy)]
pub enum Earlier {
    Keep,
    /// A valid file still stays as it is until the first save.
    Discard,
}

impl Store {
    /// Reads what was measured so far. Results from another `cpu` cannot be continued.
    pub fn open(path: &Path, cpu: &str, earlier: Earlier) -> Result<Store> {
        let mut store = Store {
            // A link is written through, and not replaced.
            path: fs::canonicalize(path).unwrap_or(path.into()),
            tuning: Tuning {
                cpu: cpu.into(),
                ..Tuning::default()
            },
        };

        let shown = path.display();
        let parsed = match fs::read(path) {
            Ok(bytes) => Tuning::parse(&String::from_utf8_lossy(&bytes)),
            Err(error) if error.kind() == io::ErrorKind::NotFound => return Ok(store),
            Err(error) => {
                bail!("cannot read {shown}: {error}\nhelp: make it a readable file, or remove it")
            }
        };

        match (parsed, earlier) {
            (Ok(found), Earlier::Keep) if found.cpu == cpu => store.tuning = found,
            (Ok(found), Earlier::Keep) => bail!(
                "{shown} was measured on {}, and this machine has {cpu}\n\
                 help: go on where it was made, or make it anew with `cargo facc tune --force`",
                found.cpu
            ),
            (Err(error), Earlier::Keep) => bail!("cannot use {shown}: {error}"),
            (Ok(_), Earlier::Discard) => {}
            // The package would not build with the damaged file.
            (Err(_), Earlier::Discard) => store.save()?,
        }
        Ok(store)
    }

    /// Whenever this is interrupted, the file is the old one or the new one.
    pub fn save(&self) -> Result<()> {
        let temporary = self.path.with_extension("toml.new");
        if let Err(error) = self.write_through(&temporary) {
            let _ = fs::remove_file(&temporary);
            let path = self.path.display();
            bail!(
                "cannot write {path}: {error}\nhelp: its folder must exist, be writable and have room"
            );
        }
        Ok(())
    }

    fn write_through(&self, temporary: &Path) -> io::Result<()> {
        let mut file = File::create(temporary)?;
        file.write_all(self.tuning.to_string().as_bytes())?;
        file.sync_all()?;
        fs::rename(temporary, &self.path)
    }
}
