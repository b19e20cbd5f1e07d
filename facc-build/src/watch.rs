//! Makes Cargo run the build script again whenever it would have without FACC.
//!
//! Cargo watches the whole package until a script prints one `rerun-if` line, and FACC must print some. Whether the
//! script prints its own cannot be known, so FACC names the package's files. Cargo watches a folder with all that is
//! under it, new files too, so a folder is named whole unless something in it must not be watched.

use facc_core::config::{Config, Origin};
use facc_core::env::Environment;
use facc_core::parallel::lock;
use facc_core::{cargo, error, toolchain};
use std::collections::BTreeSet;
use std::ffi::c_int;
use std::fs;
use std::io::{self, Write};
use std::path::{Path, PathBuf};
use std::process::Command;
use std::sync::Mutex;
use std::time::SystemTime;

/// How many builds in a row try again after a failure. One that lasts must not slow every build.
const MOST_RETRIES: u32 = 2;

/// The package whose files are to be named. Its paths are real ones.
struct Package {
    root: PathBuf,
    out_dir: PathBuf,
    /// When the script was started.
    start: SystemTime,
    /// Whether its `.rs` files are named too.
    watches_rust: bool,
}

static PACKAGE: Mutex<Option<Package>> = Mutex::new(None);

// SAFETY: this is the signature of `atexit` in every C library, and any such function is a valid handler.
unsafe extern "C" {
    pub(crate) safe fn atexit(handler: extern "C" fn()) -> c_int;
}

/// Has the package's files named when the script ends. Only then is it known which of them the script writes itself.
pub(crate) fn package(config: &Config, environment: &Environment) {
    // `cc`, which FACC stands in for, prints such lines too. So there an edit of Rust has never compiled the C again.
    let watches_rust = matches!(config.origin, Origin::Project(_));
    let mut package = lock(&PACKAGE);
    if let Some(package) = package.as_mut() {
        package.watches_rust |= watches_rust;
        return;
    }

    let Ok(root) = environment.manifest_dir.canonicalize() else {
        return;
    };
    let Ok(out_dir) = environment.out_dir.canonicalize() else {
        return;
    };
    // Cargo compares with this file's time, where it keeps one.
    let start = modified(&out_dir.with_file_name("invoked.timestamp")).unwrap_or(SystemTime::now());

    *package = Some(Package {
        root,
        out_dir,
        start,
        watches_rust,
    });
    atexit(name_files);
}

/// Runs at the script's exit, where a panic would abort it. So it does not use `println!`.
extern "C" fn name_files() {
    let Some(package) = lock(&PACKAGE).take() else {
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

/// The files and folders that Git ignores. `None` unless Git tracks the package. Cargo then leaves out hidden files instead.
fn ignored_by_git(root: &Path) -> Option<BTreeSet<PathBuf>> {
    git_ls_files(root, "--error-unmatch Cargo.toml")?;
    let names = git_ls_files(root, "-z --others --ignored --exclude-standard --directory")?;
    Some(
        names
            .split_terminator('\0')
            .map(|name| root.join(name))
            .collect(),
    )
}

fn git_ls_files(root: &Path, arguments: &str) -> Option<String> {
    let mut command = Command::new("git");
    command
        .arg("ls-files")
        .args(arguments.split(' '))
        .current_dir(root);
    let output = toolchain::attempt(&mut command).ok()?;
    Some(String::from_utf8_lossy(&output).into())
}

/// What to watch of a file or a folder.
#[derive(Default)]
struct Watched {
    paths: Vec<PathBuf>,
    /// Whether it can be watched as a part of the folder above it.
    is_whole: bool,
}

/// A walk through the package's folders.
struct Walk<'p> {
    package: &'p Package,
    ignored: Option<BTreeSet<PathBuf>>,
    /// What changed while the script ran the last time.
    written_before: BTreeSet<PathBuf>,
    /// What has changed while it ran this time, with one path on each line.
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

    /// Whether Cargo would not count the path among the package's files.
    fn is_ignored(&self, path: &Path) -> bool {
        match &self.ignored {
            Some(ignored) => ignored.contains(path),
            None => path
                .file_name()
                .unwrap_or_default()
                .as_encoded_bytes()
                .starts_with(b"."),
        }
    }

    /// Whether the folder changes with every build or commit, or is another package.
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
        if path.extension() == Some("rs".as_ref()) && !self.package.watches_rust {
            return Watched::default();
        }
        if !is_root && path.is_dir() && self.is_unwatchable(path) {
            return Watched::default();
        }
        // Cargo runs a script at every build if a path that it watches is missing.
        if !path.exists() {
            return Watched {
                paths: Vec::new(),
                is_whole: true,
            };
        }

        let mut watched = Watched {
            paths: Vec::new(),
            is_whole: !self.is_output(path),
        };
        if path.is_dir() && !path.is_symlink() {
            self.visit_entries(path, &mut watched);
        }
        if watched.is_whole {
            watched.paths = vec![path.to_owned()];
        }
        watched
    }

    fn visit_entries(&mut self, folder: &Path, watched: &mut Watched) {
        let mut entries = BTreeSet::new();
        for entry in folder.read_dir().into_iter().flatten().flatten() {
            entries.insert(entry.path());
        }

        for entry in entries {
            let is_ignored = self.is_ignored(&entry);
            if is_ignored && folder == self.package.root {
                watched.is_whole = false;
                continue;
            }

            let inner = self.visit(&entry);
            watched.is_whole &= inner.is_whole;
            if !is_ignored {
                watched.paths.extend(inner.paths);
            }
        }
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
