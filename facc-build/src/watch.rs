//! Makes Cargo run the build script again whenever it would have without FACC.
//!
//! Cargo watches the whole package until a script prints one `rerun-if` line, and FACC must print some. Whether the
//! script prints its own cannot be known, so FACC names the package's files. Cargo watches a folder with all that is
//! under it, new files too, so a folder is named whole unless something in it must not be watched.

use facc_core::config::{Config, Origin};
use facc_core::env::Environment;
use facc_core::{cargo, error, toolchain};
use std::collections::BTreeSet;
use std::ffi::c_int;
use std::fs;
use std::io::{self, Write};
use std::path::{Path, PathBuf};
use std::process::Command;
use std::sync::{Mutex, PoisonError};
use std::time::SystemTime;

/// How many builds in a row try again after a failure. One that lasts must not slow every build.
const MOST_RETRIES: u32 = 2;

struct Package {
    root: PathBuf,
    out_dir: PathBuf,
    /// When the script was started.
    start: SystemTime,
    watches_rust: bool,
}

static PACKAGE: Mutex<Option<Package>> = Mutex::new(None);

unsafe extern "C" {
    safe fn atexit(handler: extern "C" fn()) -> c_int;
}

/// The files are named when the script ends. Only then is it known which of them it writes itself.
pub(crate) fn package(config: &Config, environment: &Environment) {
    // `cc`, which FACC stands in for, prints such lines too. So there an edit of Rust has never compiled the C again.
    let watches_rust = matches!(config.origin, Origin::Project(_));
    let mut package = PACKAGE.lock().unwrap_or_else(PoisonError::into_inner);
    if let Some(package) = package.as_mut() {
        package.watches_rust |= watches_rust;
        return;
    }

    let (Ok(root), Ok(out_dir)) = (
        environment.manifest_dir.canonicalize(),
        environment.out_dir.canonicalize(),
    ) else {
        return;
    };
    // Cargo compares with this file's time, where it keeps one.
    let start =
        modified(&out_dir.with_file_name("invoked.timestamp")).unwrap_or_else(SystemTime::now);
    *package = Some(Package {
        root,
        out_dir,
        start,
        watches_rust,
    });
    atexit(name_files);
}

extern "C" fn name_files() {
    let Some(package) = PACKAGE
        .lock()
        .unwrap_or_else(PoisonError::into_inner)
        .take()
    else {
        return;
    };
    let record = package.out_dir.join("facc/.written");
    let earlier = fs::read_to_string(&record).unwrap_or_default();

    let mut walk = Walk {
        package: &package,
        ignored: ignored_by_git(&package.root),
        written_before: earlier.lines().map(PathBuf::from).collect(),
        written: String::new(),
    };
    for path in walk.visit(&package.root).paths {
        // A name that Cargo cannot be told would stand for its whole folder.
        let name = cargo::printable(&path);
        if Path::new(&name) == path {
            let _ = writeln!(io::stdout(), "cargo:rerun-if-changed={name}");
        }
    }
    let _ = io::stdout().flush();
    let _ = error::write(&record, walk.written);
}

fn modified(path: &Path) -> Option<SystemTime> {
    path.metadata().ok()?.modified().ok()
}

/// `None` unless Git tracks the package. Cargo then leaves out hidden files instead.
fn ignored_by_git(root: &Path) -> Option<BTreeSet<PathBuf>> {
    let list = |arguments: &[&str]| {
        toolchain::attempt(
            Command::new("git")
                .arg("ls-files")
                .args(arguments)
                .current_dir(root),
        )
    };
    list(&["--error-unmatch", "Cargo.toml"]).ok()?;
    let names = list(&[
        "-z",
        "--others",
        "--ignored",
        "--exclude-standard",
        "--directory",
    ])
    .ok()?;
    Some(
        String::from_utf8_lossy(&names)
            .split_terminator('\0')
            .map(|name| root.join(name))
            .collect(),
    )
}

/// What to watch of a file or a folder.
struct Watched {
    paths: Vec<PathBuf>,
    /// Whether it can be watched as a part of the folder above it.
    is_whole: bool,
}

struct Walk<'p> {
    package: &'p Package,
    ignored: Option<BTreeSet<PathBuf>>,
    /// What changed while the script ran the last time, and in lines, what did this time.
    written_before: BTreeSet<PathBuf>,
    written: String,
}

impl Walk<'_> {
    /// What changes during two runs in a row is the script's own output. After one it may be an edit of the user's.
    fn is_output(&mut self, path: &Path) -> bool {
        if modified(path).is_none_or(|time| time < self.package.start) {
            return false;
        }
        self.written += &format!("{}\n", path.display());
        self.written_before.contains(path)
    }

    /// Whether Cargo would not count it among the package's files.
    fn is_ignored(&self, path: &Path) -> bool {
        match &self.ignored {
            Some(ignored) => ignored.contains(path),
            None => path
                .file_name()
                .is_some_and(|name| name.as_encoded_bytes().starts_with(b".")),
        }
    }

    /// Whether it changes with every build or commit, or is another package.
    fn is_unwatchable(&self, folder: &Path) -> bool {
        let holds_output = folder
            .canonicalize()
            .is_ok_and(|real| self.package.out_dir.starts_with(real));
        holds_output
            || folder == self.package.root.join("target")
            || folder.ends_with(".git")
            || folder.join("CACHEDIR.TAG").exists()
            || folder.join("Cargo.toml").exists()
    }

    fn visit(&mut self, path: &Path) -> Watched {
        let is_root = path == self.package.root;
        let is_rust = path.extension().is_some_and(|ending| ending == "rs");
        if is_rust && !self.package.watches_rust
            || !is_root && path.is_dir() && self.is_unwatchable(path)
        {
            return Watched {
                paths: Vec::new(),
                is_whole: false,
            };
        }
        // Cargo runs a script at every build if a path that it watches is missing.
        if !path.exists() {
            return Watched {
                paths: Vec::new(),
                is_whole: true,
            };
        }

        let (mut paths, mut is_whole) = (Vec::new(), !self.is_output(path));
        if path.is_dir() && !path.is_symlink() {
            let entries: BTreeSet<PathBuf> = path
                .read_dir()
                .into_iter()
                .flatten()
                .flatten()
                .map(|it| it.path())
                .collect();
            for entry in entries {
                let is_ignored = self.is_ignored(&entry);
                if is_ignored && is_root {
                    is_whole = false;
                    continue;
                }
                let inner = self.visit(&entry);
                is_whole &= inner.is_whole;
                if !is_ignored {
                    paths.extend(inner.paths);
                }
            }
        }
        if is_whole {
            paths = vec![path.to_owned()];
        }
        Watched { paths, is_whole }
    }
}

/// Has Cargo run the script at the next build too, if a tool has failed and few builds have tried again so far.
///
/// Cargo keeps a script's result until an input changes, but a failure of the machine may be over by the next build.
pub(crate) fn retry_after_failure(library: &str, has_failed: bool, environment: &Environment) {
    let counter = environment.out_dir.join(format!("facc/.retries-{library}"));
    if !has_failed {
        let _ = fs::remove_file(counter);
        return;
    }

    let retries: u32 = fs::read_to_string(&counter)
        .unwrap_or_default()
        .parse()
        .unwrap_or(0);
    if retries < MOST_RETRIES {
        let _ = error::write(&counter, (retries + 1).to_string());
        cargo::watch_even_if_missing(&environment.out_dir.join("facc/.never-there"), environment);
    }
}
