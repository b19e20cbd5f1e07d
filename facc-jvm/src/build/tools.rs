//! Runs the compilers and the JVM.

use anyhow::{Context, Result, bail, ensure};
use std::ffi::OsString;
use std::fs::{self, File};
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};
use std::thread;
use std::time::{Duration, Instant};

const SEE_DOCTOR: &str = "help: `cargo facc doctor` says what is missing";

/// A program with its first arguments.
#[derive(Clone, Debug)]
pub struct Program(pub Vec<OsString>);

/// The programs that a build runs.
#[derive(Clone, Debug)]
pub struct Tools {
    /// Compiles the kernels.
    pub clang: Program,
    /// Compiles the adapters, and links.
    pub c_compiler: Program,
    /// The folder of a JDK, with `bin/javac` and `include/jni.h`.
    pub jdk: PathBuf,
    /// How many programs may run at once.
    pub jobs: usize,
}

impl Program {
    pub(super) fn command(&self) -> Command {
        let mut command = Command::new(self.0.first().cloned().unwrap_or_default());
        command.args(self.0.iter().skip(1));
        command
    }
}

impl Tools {
    /// Finds the JDK that a `javac` belongs to, which may be just a name on the path.
    pub fn jdk_of(javac: &Path) -> Result<PathBuf> {
        let mut command = Command::new(javac);
        let output = command
            .args(["-J-XshowSettings:properties", "-version"])
            .output();
        let output =
            output.with_context(|| format!("cannot run {}\n{SEE_DOCTOR}", javac.display()))?;

        let text = String::from_utf8_lossy(&output.stderr);
        let home = text
            .lines()
            .find_map(|line| line.trim().strip_prefix("java.home = "));
        match home.map(PathBuf::from) {
            Some(home) if home.join("include/jni.h").exists() => Ok(home),
            _ => bail!(
                "{} belongs to no JDK with include/jni.h\n{SEE_DOCTOR}",
                javac.display()
            ),
        }
    }

    pub(super) fn jdk_tool(&self, name: &str) -> Command {
        Command::new(self.jdk.join("bin").join(name))
    }

    /// Java 24 has removed it.
    pub(super) fn has_security_manager(&self) -> bool {
        let release = fs::read_to_string(self.jdk.join("release")).unwrap_or_default();
        let version = release.split("JAVA_VERSION=\"").nth(1).unwrap_or_default();
        let major = version.split(|c: char| !c.is_ascii_digit()).next();
        major
            .and_then(|major| major.parse().ok())
            .is_some_and(|major: u32| major < 24)
    }
}

/// Runs a compiler on FACC's own files.
pub fn run(command: &mut Command) -> Result<()> {
    let program = Path::new(command.get_program()).display().to_string();
    let output = command.stdin(Stdio::null()).output();
    let output = output.with_context(|| format!("cannot run {program}\n{SEE_DOCTOR}"))?;

    let printed = String::from_utf8_lossy(&output.stderr);
    let start: Vec<&str> = printed.lines().take(30).collect();
    ensure!(
        output.status.success(),
        "{program} cannot build the agent:\n{}\n{SEE_DOCTOR}",
        start.join("\n")
    );
    Ok(())
}

/// Runs a program that may not end. What it prints on standard error goes to a file.
pub fn run_at_most(command: &mut Command, limit: Duration, errors: &Path) -> Result<()> {
    command
        .stdin(Stdio::null())
        .stdout(Stdio::null())
        .stderr(File::create(errors)?);
    let mut child = command
        .spawn()
        .with_context(|| format!("cannot run java\n{SEE_DOCTOR}"))?;

    let start = Instant::now();
    while child.try_wait()?.is_none() {
        if start.elapsed() > limit {
            child.kill()?;
        }
        thread::sleep(Duration::from_millis(20));
    }
    Ok(())
}
