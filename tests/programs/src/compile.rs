//! Compiles and links the programs, with the system's compiler and with FACC.

use crate::generate::{Program, TRANSFORM};
use crate::recipe::{Language, Recipe, Sample};
use anyhow::{Context, Result, ensure};
use facc_build::Report;
use facc_build::standalone::{self, Config, Environment, Outcome};
use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;

const HARNESS: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/c");
const SANITIZERS: [&str; 3] = [
    "-fsanitize=address,undefined",
    "-fno-sanitize-recover=all",
    "-Drun_program=main",
];

pub fn run(command: &mut Command) -> Result<()> {
    let output = command
        .output()
        .with_context(|| format!("cannot run {command:?}"))?;
    ensure!(
        output.status.success(),
        "{command:?} failed: {}",
        String::from_utf8_lossy(&output.stderr)
    );
    Ok(())
}

/// The objects that every caller is linked with.
pub fn harness(folder: &Path, is_sanitized: bool) -> Result<Vec<PathBuf>> {
    let mut objects = Vec::new();
    for name in ["harness", "concurrency"] {
        let object = folder.join(format!(
            "{name}{}.o",
            if is_sanitized { "-sanitized" } else { "" }
        ));
        let mut command = Command::new("cc");
        command.args(["-c", "-O1", "-fPIC", "-Wall", "-Wextra", "-Werror"]);
        if is_sanitized {
            command.args(SANITIZERS);
        }
        run(command
            .arg(format!("{HARNESS}/{name}.c"))
            .arg("-o")
            .arg(&object))?;
        objects.push(object);
    }
    Ok(objects)
}

/// A program whose sources are in a folder.
pub struct Sources<'a> {
    recipe: &'a Recipe,
    program: Program,
    folder: &'a Path,
    caller: &'static str,
}

impl<'a> Sources<'a> {
    pub fn write(
        recipe: &'a Recipe,
        mut program: Program,
        folder: &'a Path,
    ) -> Result<Sources<'a>> {
        let mut caller = "caller.c";
        if recipe.language == Language::Cpp {
            caller = "caller.cpp";
            // Later standards have far longer headers.
            program.flags.push("-std=c++11");
        }

        for (name, contents) in &program.files {
            let path = folder.join(name);
            fs::create_dir_all(path.parent().unwrap_or(folder))?;
            fs::write(path, contents)?;
        }
        fs::write(folder.join(caller), &program.caller)?;
        fs::write(folder.join("recipe.txt"), format!("{recipe:#?}\n"))?;
        Ok(Sources {
            recipe,
            program,
            folder,
            caller,
        })
    }

    fn units(&self) -> Vec<PathBuf> {
        let names = self.program.files.iter().map(|(name, _)| name);
        names
            .filter(|name| !name.ends_with(".h"))
            .map(|name| self.folder.join(name))
            .collect()
    }

    fn compiler(&self) -> Command {
        let mut command = Command::new(if self.recipe.language == Language::Cpp {
            "c++"
        } else {
            "cc"
        });
        command
            .current_dir(self.folder)
            .args(["-fPIC", "-w", "-pthread", "-I", HARNESS])
            .args(&self.program.flags);
        for folder in &self.program.includes {
            command.args(["-I", folder]);
        }
        command
    }

    /// Adds what makes a shared library that the runner can load.
    fn link(&self, command: &mut Command, harness: &[PathBuf], name: &str) -> Result<PathBuf> {
        run(command
            .args(harness)
            .args(["-shared", "-Wl,-Bsymbolic,-z,now", "-lm", "-o", name]))?;
        Ok(self.folder.join(name))
    }

    /// The caller with the library as it is. It leaves the caller's object for `link_with_facc`.
    pub fn link_plain(&self, harness: &[PathBuf]) -> Result<PathBuf> {
        run(self.compiler().args(["-c", self.caller, "-o", "caller.o"]))?;
        self.link(
            self.compiler().args(["-O1", "caller.o"]).args(self.units()),
            harness,
            "plain.so",
        )
    }

    /// The same as an executable that stops at undefined behaviour.
    pub fn link_sanitized(&self, harness: &[PathBuf]) -> Result<PathBuf> {
        let mut command = self.compiler();
        command
            .args(SANITIZERS)
            .arg(self.caller)
            .args(self.units())
            .args(harness);
        run(command.args(["-lm", "-o", "sanitized"]))?;
        Ok(self.folder.join("sanitized"))
    }

    /// Does what the library's build script would.
    pub fn accelerate(&self, library: &str, environment: &Environment) -> Result<Outcome> {
        let mut config = Config {
            files: self.units(),
            everywhere: self.recipe.is_everywhere,
            fixed_point: self.recipe.sample == Sample::Q15,
            ..Config::default()
        };
        for folder in &self.program.includes {
            config.includes.push(self.folder.join(folder));
        }
        for flag in &self.program.flags {
            config.flags.push(flag.to_string());
        }
        if self.recipe.needs_scratch_hint() {
            config
                .hints
                .push((TRANSFORM.into(), "scratch(plan)".into()));
        }
        Ok(standalone::build(&config, library, environment, |_| {})?)
    }

    /// The caller with FACC's archive. Its calls are pointed at the adapter, as the attribute does for Rust.
    pub fn link_with_facc(
        &self,
        harness: &[PathBuf],
        archive: &Path,
        report: &Report,
    ) -> Result<PathBuf> {
        if let Some(adapter) = report.link_name(TRANSFORM) {
            let rename = format!("--redefine-sym={TRANSFORM}={adapter}");
            run(Command::new("objcopy")
                .current_dir(self.folder)
                .args([&rename, "caller.o"]))?;
        }
        self.link(
            self.compiler().arg("caller.o").arg(archive),
            harness,
            "facc.so",
        )
    }
}
