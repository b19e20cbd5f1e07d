//! What synthesis is asked to do for one library.
//!
//! A request is plain data. It is serialised for the child process, which needs none of Cargo's variables.

use crate::config::{Config, Origin};
use crate::env::{Environment, Package};
use crate::error::{Error, Fault};
use crate::hint::Hint;
use crate::originals::Originals;
use crate::target::{DescriptionFile, Target};
use crate::text;
use crate::toolchain::{Compilation, Toolchain};
use std::path::PathBuf;

/// One library, as it is built without FACC, and all the settings for it.
///
/// The fields that are not serialised follow from those that are.
#[cfg_attr(feature = "synthesis", derive(serde::Serialize, serde::Deserialize))]
#[cfg_attr(feature = "synthesis", serde(try_from = "Inputs"))]
pub struct Request {
    pub config: Config,
    pub library: String,
    pub originals: Originals,
    pub environment: Environment,
    /// The compiler for FACC's own C.
    pub tools: Toolchain,
    #[cfg_attr(
        not(feature = "synthesis"),
        expect(dead_code, reason = "it is for the child process")
    )]
    description: Option<DescriptionFile>,
    #[cfg_attr(feature = "synthesis", serde(skip))]
    pub hints: Vec<Hint>,
    #[cfg_attr(feature = "synthesis", serde(skip_serializing))]
    pub target: Target,
    /// `OUT_DIR/facc/<library>`
    #[cfg_attr(feature = "synthesis", serde(skip))]
    pub folder: PathBuf,
    #[cfg_attr(feature = "synthesis", serde(skip))]
    lists_files: bool,
}

/// The serialised fields of a [`Request`].
#[cfg_attr(feature = "synthesis", derive(serde::Deserialize))]
struct Inputs {
    config: Config,
    library: String,
    originals: Originals,
    environment: Environment,
    tools: Toolchain,
    description: Option<DescriptionFile>,
}

impl TryFrom<Inputs> for Request {
    type Error = Error;

    fn try_from(inputs: Inputs) -> Result<Request, Error> {
        let Inputs {
            config,
            library,
            originals,
            environment,
            tools,
            description,
        } = inputs;
        Ok(Request {
            hints: hints(&config)?,
            target: Target::new(&environment, description.as_ref())?,
            folder: folder_of(&library, &environment),
            lists_files: matches!(config.origin, Origin::Files) && !config.is_tree(),
            config,
            library,
            originals,
            environment,
            tools,
            description,
        })
    }
}

/// Parses the builder's hints.
pub fn hints(config: &Config) -> Result<Vec<Hint>, Error> {
    let mut hints = Vec::new();
    for (function, hint) in &config.hints {
        hints.push(Hint::parse(function, hint)?);
    }
    Ok(hints)
}

/// The folder for a library's adapters and report.
pub fn folder_of(library: &str, environment: &Environment) -> PathBuf {
    environment.out_dir.join("facc").join(library)
}

/// What the symbols of a library's adapters start with.
///
/// They are unique to the crate, its version and the library, so that two copies of the same C link together.
pub fn symbol_prefix(library: &str, environment: &Environment) -> String {
    let Package { name, version, .. } = &environment.package;

    // This is FNV-1a, since the standard library's hash may change between releases.
    let mut hash = 0x811C_9DC5_u32;
    for byte in format!("{name} {version} {library}").bytes() {
        hash = (hash ^ u32::from(byte)).wrapping_mul(0x0100_0193);
    }
    format!("facc_{}_{hash:08x}", text::identifier(name))
}

impl Request {
    /// Reads the target description and finds the compiler.
    pub fn new(
        config: Config,
        library: &str,
        originals: Originals,
        environment: Environment,
    ) -> Result<Request, Error> {
        Request::try_from(Inputs {
            description: DescriptionFile::find(&config, &environment)?,
            tools: Toolchain::find(&environment)?,
            config,
            library: library.to_owned(),
            originals,
            environment,
        })
    }

    /// The folder for files that are of no interest once the build is over.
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

    /// Tells the parent process of a scan that one more of `total` steps of this kind is done.
    pub fn progress(&self, kind: &str, total: usize, name: &str) {
        if self.config.purpose.is_scan() {
            println!(
                "{}\t{kind}\t{total}\t{}",
                Progress::MARK,
                text::one_line(name)
            );
        }
    }

    /// See [`symbol_prefix`].
    pub fn symbol_prefix(&self) -> String {
        symbol_prefix(&self.library, &self.environment)
    }

    /// All that shapes the adapters, beside the sources.
    pub fn settings(&self) -> String {
        self.config.settings() + &self.target.settings()
    }

    /// The error for a builder call that names a function which is not among `known`.
    pub fn unknown_function(&self, call: String, name: &str, known: &[&str]) -> Error {
        let fault = Fault::UnknownFunction {
            call,
            name: name.into(),
            files: self.units().iter().map(|unit| unit.file.clone()).collect(),
            similar: text::most_like(name, known.iter().copied()).map(str::to_owned),
        };
        fault.into()
    }
}

/// One more step of a scan is done.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Progress<'a> {
    /// What is being counted, such as `files`.
    pub kind: &'a str,
    /// How many steps of this kind there are.
    pub total: usize,
    /// The file or function of this step.
    pub name: &'a str,
}

impl Progress<'_> {
    const MARK: &'static str = "facc:progress";

    /// Reads a line that [`Request::progress`] has printed.
    pub fn parse(line: &str) -> Option<Progress<'_>> {
        let fields: Vec<&str> = line.split('\t').collect();
        let [Progress::MARK, kind, total, name] = fields[..] else {
            return None;
        };
        let total = total.parse().ok()?;
        Some(Progress { kind, total, name })
    }
}
