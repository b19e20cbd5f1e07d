//! One library, from the builder's settings to the archive, the routes and the report.
//!
//! The plain library is finished first. Whatever fails after that leaves it in place, unless it is the user's mistake.

#[cfg(all(feature = "synthesis", target_os = "linux"))]
mod child;
mod deliver;
#[cfg(all(feature = "synthesis", target_os = "linux"))]
mod message;
#[cfg(feature = "synthesis")]
mod tuning;

use crate::compilation::Compilation;
use crate::config::{Config, Origin};
use crate::env::Environment;
use crate::error::{BuildError, Error, Fault};
use crate::failure::Mark;
use crate::hint::Hint;
use crate::origin::{self, Library, Originals};
use crate::report::{FunctionReport, Report, Status};
use crate::routes::{self, Route};
use crate::target::Target;
use crate::toolchain::Toolchain;
use crate::{driver, fftw, frozen, link, text, watch};
use deliver::Delivery;
use std::collections::BTreeMap;
use std::panic::{self, AssertUnwindSafe};
use std::path::{Path, PathBuf};
use std::sync::{Mutex, PoisonError};
use std::time::Instant;

/// Everything that the stages of one build share.
pub(crate) struct Job<'a> {
    pub config: &'a Config,
    pub library: &'a str,
    pub originals: &'a Originals,
    pub hints: Vec<Hint>,
    pub environment: Environment,
    pub target: Target,
    pub tools: Toolchain,
    /// The package's `facc-tuning.toml`, or an empty one.
    #[cfg(feature = "synthesis")]
    pub tuning: facc_kernels::Tuning,
    /// Its `facc-profile.json`, or an empty one.
    #[cfg(feature = "synthesis")]
    pub profile: crate::profile::Profile,
    /// `OUT_DIR/facc/<library>`
    pub folder: PathBuf,
    lists_files: bool,
}

/// What is to change in the library.
#[derive(Default)]
pub(crate) struct Product {
    /// By unit, the object of its patched copy.
    pub replaced: BTreeMap<usize, PathBuf>,
    /// Adapters and kernels.
    pub added: Vec<PathBuf>,
    pub functions: Vec<FunctionReport>,
    pub routes: Vec<Route>,
    /// Public functions that may have no route.
    pub others: Vec<String>,
    /// Whether those and the routes are all the public functions.
    pub complete: bool,
    /// Whether an experiment could not be run, which may be otherwise the next time.
    pub is_provisional: bool,
    /// How a tool or the machine failed while this was made. It is safe to link, but is no verdict on what was kept.
    pub failure: Option<String>,
    /// Why the sources were not examined.
    pub gaps: Vec<String>,
    /// Why some of a tree was not.
    pub unread: Vec<String>,
    /// How many functions of a tree were too unlikely to be tried.
    pub skipped: usize,
}

impl Product {
    pub fn unexamined(why: String) -> Product {
        Product { gaps: vec![format!("the C was built as it is, because {why}")], ..Product::default() }
    }
}

/// The libraries that this build script has made, and whether it has warned.
static DONE: Mutex<(Vec<String>, bool)> = Mutex::new((Vec::new(), false));

fn done() -> std::sync::MutexGuard<'static, (Vec<String>, bool)> {
    DONE.lock().unwrap_or_else(PoisonError::into_inner)
}

/// A library name from a file name. An archive named like a system library would hide that library.
pub(crate) fn unused_name(file: &Path) -> String {
    const SYSTEM: [&str; 9] = ["", "c", "m", "z", "dl", "rt", "util", "pthread", "fftw3"];
    let stem = text::identifier(&file.file_stem().unwrap_or_default().to_string_lossy());
    let mut names = std::iter::once(stem.clone()).chain((2..).map(|number| format!("{stem}_{number}")));
    names.find(|name| !SYSTEM.contains(&name.as_str()) && !done().0.contains(name)).unwrap_or(stem)
}

fn hints(config: &Config) -> Result<Vec<Hint>, Error> {
    config.hints.iter().map(|(function, hint)| Hint::parse(function, hint)).collect()
}

fn folder_of(library: &str, environment: &Environment) -> PathBuf {
    environment.out_dir.join("facc").join(library)
}

pub(crate) fn run(config: &Config, name: &str) -> Result<Report, BuildError> {
    config.validate(name)?;
    if done().0.iter().any(|known| known == name) {
        return Err(Fault::LibraryTwice(name.into()).into());
    }
    hints(config).map_err(Error::without_fallback)?;
    let environment = &Environment::read()?;
    if config.fftw_api {
        return fftw::with_layer(config, name, environment).map_err(Error::without_fallback);
    }
    let config = &Config { harness: config.harness || environment.tuner, ..config.clone() };

    // The plain library. What an earlier build left in the folder must not pass for this one's.
    let (start, folder) = (Mark::now(), &folder_of(name, environment));
    let _ = std::fs::remove_dir_all(folder);
    let originals = &origin::build(config, name, environment, &folder.join("work")).map_err(Error::without_fallback)?;
    let begun = Instant::now();
    let library = Library { config, name, originals, environment, folder };
    let mut renamed = BTreeMap::new();
    if !config.scans {
        renamed = origin::finish_plain(&library).map_err(Error::without_fallback)?;
        link::watch(originals.inputs(), &environment.out_dir);
        watch::package(config, environment);
    }

    let (delivery, has_failed) = match catching_panics(|| accelerate(&library, &renamed, &start)) {
        Ok(outcome) => outcome,
        Err(Error::Fatal(error)) => return Err(error),
        Err(Error::Failure(why)) if environment.freezer => return Err(Fault::CannotFreeze(why).into()),
        Err(Error::Failure(why)) if environment.profiler || config.scans => return Err(Fault::Command(why).into()),
        Err(Error::Failure(why)) => (deliver::plain(&library, why, &renamed)?, true),
    };

    let Delivery { report, routes, warnings } = delivery;
    if environment.off.is_none() {
        check_required(&library, &report)?;
        if warnings > 0 && !std::mem::replace(&mut done().1, true) {
            link::warn(&report.notes[0]);
        }
        watch::retry_after_failure(name, has_failed, &environment.out_dir);
    }
    routes::publish(name, routes.as_deref());
    done().0.push(name.into());
    // Cargo shows this under `-vv`, and keeps it otherwise.
    eprintln!("{report}\nFACC added {:.2} s to the build of {name}", begun.elapsed().as_secs_f64());
    Ok(report)
}

/// Makes the product and puts it in place. Also tells whether a tool has failed since `start`.
fn accelerate(library: &Library, renamed: &BTreeMap<String, String>, start: &Mark) -> Result<(Delivery, bool), Error> {
    let (config, environment) = (library.config, library.environment);
    let job = Job::new(config, library.name, library.originals, environment.clone())?;
    let mut product = job.product()?;
    product.failure = product.failure.or(start.failure());

    // These commands would replace good adapters with fewer.
    if (environment.freezer || config.emits)
        && let Some(failure) = product.failure
    {
        return Err(Error::Failure(format!("a tool failed: {failure}")));
    }
    if environment.freezer && !product.gaps.is_empty() {
        return Err(Error::Failure(product.gaps.swap_remove(0)));
    }

    let has_adapters = !product.added.is_empty() && !config.scans && !environment.profiler;
    if has_adapters && let Some(engine) = &job.target.engine {
        let before = Mark::now();
        let objects = driver::compile(&job, &engine.description, engine.is_model, &job.tools, &job.work());
        product.added.extend(objects.map_err(|error| before.failure().map_or(error, Error::Failure))?);
    }
    Ok((deliver::product(library, &product, renamed)?, product.failure.is_some()))
}

/// A panic is a failure of FACC's own.
fn catching_panics<T>(work: impl FnOnce() -> Result<T, Error>) -> Result<T, Error> {
    let payload = match panic::catch_unwind(AssertUnwindSafe(work)) {
        Ok(result) => return result,
        Err(payload) => payload,
    };
    let message = match payload.downcast_ref::<String>() {
        Some(message) => message.as_str(),
        None => payload.downcast_ref::<&str>().copied().unwrap_or("no message"),
    };
    Err(Error::Failure(format!("FACC met a bug of its own: {message}")))
}

fn check_required(library: &Library, report: &Report) -> Result<(), BuildError> {
    if library.environment.profiler {
        return Ok(());
    }
    for name in &library.config.required {
        let why = match report.function(name) {
            Some(function) if function.status == Status::Accelerated => continue,
            Some(function) => function.to_string(),
            None => report.notes.iter().map(|note| format!("{note}\n")).collect(),
        };
        let why = format!("{why}help: remove the cause, or remove `.require({name:?})` to build the original");
        return Err(Fault::Required { name: name.clone(), why }.into());
    }
    Ok(())
}

impl<'a> Job<'a> {
    fn new(
        config: &'a Config,
        library: &'a str,
        originals: &'a Originals,
        environment: Environment,
    ) -> Result<Job<'a>, Error> {
        let folder = folder_of(library, &environment);
        Ok(Job {
            config,
            library,
            originals,
            hints: hints(config)?,
            target: Target::of(config, &environment)?,
            tools: Toolchain::find()?,
            #[cfg(feature = "synthesis")]
            tuning: tuning::read(config, &environment, &folder.join("work"))?,
            #[cfg(feature = "synthesis")]
            profile: crate::profile::Profile::read(&environment, library, &folder.join("work"))?,
            environment,
            folder,
            lists_files: matches!(config.origin, Origin::Files) && !config.is_tree(),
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
        if self.config.scans {
            println!("facc:progress\t{kind}\t{total}\t{}", text::one_line(name));
        }
    }

    /// Symbols are unique to the crate, its version and the library, so that two copies of the same C link together.
    pub fn symbol_prefix(&self) -> String {
        let (package, version) = &self.environment.package;
        let identity = format!("{package} {version} {}", self.library);
        // FNV-1a, since the standard library's hash may change between releases.
        let hash =
            identity.bytes().fold(0x811C_9DC5_u32, |hash, byte| (hash ^ u32::from(byte)).wrapping_mul(0x0100_0193));
        format!("facc_{}_{hash:08x}", text::identifier(package))
    }

    /// All that shapes the adapters, beside the sources.
    pub fn settings(&self) -> String {
        self.config.settings() + &self.target.settings()
    }

    fn product(&self) -> Result<Product, Error> {
        let why = match (self.environment.off, &self.config.frozen) {
            (Some(switch), _) => format!("{switch} is set"),
            _ if self.units().is_empty() => match self.originals.skipped.first() {
                Some(why) => why.clone(),
                None => "no static library in OUT_DIR holds its objects".into(),
            },
            _ if !self.target.has_software && self.target.engine.is_none() => {
                "no back end is enabled: turn on the feature `native`, `rustfft` or `fftw` of facc".into()
            }
            (_, Some(folder)) if !self.environment.freezer && !self.environment.profiler => {
                return frozen::thaw(self, folder);
            }
            _ => return self.accelerated(),
        };
        Ok(Product::unexamined(why))
    }

    #[cfg(all(feature = "synthesis", target_os = "linux"))]
    fn accelerated(&self) -> Result<Product, Error> {
        child::synthesise(self)
    }

    /// Elsewhere synthesis only says that it cannot run.
    #[cfg(all(feature = "synthesis", not(target_os = "linux")))]
    fn accelerated(&self) -> Result<Product, Error> {
        self.synthesise_here()
    }

    #[cfg(feature = "synthesis")]
    fn synthesise_here(&self) -> Result<Product, Error> {
        let product = crate::synthesis::run(self)?;
        if self.environment.tuner {
            tuning::compile_harnesses(self, &product.functions)?;
        }
        Ok(product)
    }

    #[cfg(not(feature = "synthesis"))]
    fn accelerated(&self) -> Result<Product, Error> {
        Ok(Product::unexamined("the feature `synthesis` of facc-build is off".into()))
    }

    /// The error for a builder call that names a function which is not among `known`.
    pub fn unknown_function(&self, call: String, name: &str, known: &[&str]) -> Error {
        let similar = text::most_like(name, known.iter().copied()).map(str::to_owned);
        let files = self.units().iter().map(|unit| unit.file.clone()).collect();
        Fault::UnknownFunction { call, name: name.into(), files, similar }.into()
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_panic_is_a_failure_and_no_error_of_the_users() {
        let caught = catching_panics::<()>(|| panic!("index {} is out of range", 7));
        assert!(matches!(caught, Err(Error::Failure(why)) if why.ends_with("index 7 is out of range")));
    }
}
