//! What synthesis is asked to do for one library.

use crate::config::{Config, Origin};
use crate::env::Environment;
use crate::error::{Error, Fault};
use crate::hint::Hint;
use crate::originals::Originals;
use crate::target::Target;
use crate::text;
use crate::toolchain::{Compilation, Toolchain};
use std::path::PathBuf;

/// One library, as it is built without FACC, and all the settings for it.
pub struct Request {
    pub config: Config,
    pub library: String,
    pub originals: Originals,
    pub hints: Vec<Hint>,
    pub environment: Environment,
    pub target: Target,
    pub tools: Toolchain,
    /// `OUT_DIR/facc/<library>`
    pub folder: PathBuf,
    lists_files: bool,
}

pub fn hints(config: &Config) -> Result<Vec<Hint>, Error> {
    config
        .hints
        .iter()
        .map(|(function, hint)| Hint::parse(function, hint))
        .collect()
}

pub fn folder_of(library: &str, environment: &Environment) -> PathBuf {
    environment.out_dir.join("facc").join(library)
}

impl Request {
    pub fn new(
        config: Config,
        library: &str,
        originals: Originals,
        environment: Environment,
    ) -> Result<Request, Error> {
        Ok(Request {
            library: library.to_owned(),
            originals,
            hints: hints(&config)?,
            target: Target::of(&config, &environment)?,
            tools: Toolchain::find()?,
            folder: folder_of(library, &environment),
            lists_files: matches!(config.origin, Origin::Files) && !config.is_tree(),
            config,
            environment,
        })
    }

    /// For files that are of no interest once the build is over.
    pub fn work(&self) -> PathBuf {
        self.folder.join("work")
    }

    pub fn units(&self) -> &[Compilation] {
        &self.originals.units
    }

    /// Whether the builder names each file itself.
    pub fn lists_files(&self) -> bool {
        self.lists_files
    }

    /// Tells `cargo facc scan` that one more of `total` steps of this kind is done.
    pub fn progress(&self, kind: &str, total: usize, name: &str) {
        if self.config.purpose.is_scan() {
            println!("facc:progress\t{kind}\t{total}\t{}", text::one_line(name));
        }
    }

    /// Symbols are unique to the crate, its version and the library, so that two copies of the same C link together.
    pub fn symbol_prefix(&self) -> String {
        let (package, version) = &self.environment.package;
        let identity = format!("{package} {version} {}", self.library);
        // FNV-1a, since the standard library's hash may change between releases.
        let hash = identity.bytes().fold(0x811C_9DC5_u32, |hash, byte| {
            (hash ^ u32::from(byte)).wrapping_mul(0x0100_0193)
        });
        format!("facc_{}_{hash:08x}", text::identifier(package))
    }

    /// All that shapes the adapters, beside the sources.
    pub fn settings(&self) -> String {
        self.config.settings() + &self.target.settings()
    }

    /// The error for a builder call that names a function which is not among `known`.
    pub fn unknown_function(&self, call: String, name: &str, known: &[&str]) -> Error {
        let similar = text::most_like(name, known.iter().copied()).map(str::to_owned);
        let files = self.units().iter().map(|unit| unit.file.clone()).collect();
        Fault::UnknownFunction {
            call,
            name: name.into(),
            files,
            similar,
        }
        .into()
    }
}
