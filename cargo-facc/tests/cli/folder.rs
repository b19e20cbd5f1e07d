//! A scratch folder to run the program in.

use serde_json::Value;
use std::path::{Path, PathBuf};
use std::process::Command;
use std::{env, fs};

pub struct Folder(pub PathBuf);

impl Folder {
    pub fn new(name: &str) -> Folder {
        let path = Path::new(env!("CARGO_TARGET_TMPDIR"))
            .join("cli")
            .join(name);
        let _ = fs::remove_dir_all(&path);
        fs::create_dir_all(&path).unwrap();
        Folder(path)
    }

    pub fn write(&self, file: &str, text: &str) {
        fs::write(self.0.join(file), text).unwrap();
    }

    /// The tiny example, with these statements as its build script.
    pub fn tiny(name: &str, script: &str) -> Folder {
        let (folder, checkout) = (
            Folder::new(name),
            Path::new(env!("CARGO_MANIFEST_DIR")).parent().unwrap(),
        );
        let manifest = format!(
            "[package]\nname = {name:?}\nedition = \"2021\"\n[[bin]]\nname = {name:?}\npath = \"main.rs\"\n\
             [dependencies]\nfacc.path = {checkout:?}\n[build-dependencies]\nfacc-build = {{ path = {:?} }}\n\
             [profile.dev]\ndebug = false\n[workspace]\n",
            checkout.join("facc-build")
        );
        folder.write("Cargo.toml", &manifest);
        folder.write("Cargo.lock", include_str!("../../../Cargo.lock"));
        folder.write(
            "main.rs",
            include_str!("../../../examples/tiny/src/main.rs"),
        );
        folder.write("fft.c", include_str!("../../../examples/tiny/vendor/fft.c"));
        folder.write("build.rs", &format!("fn main() {{ {script} }}"));
        folder
    }

    pub fn command(&self, program: &str, arguments: &str) -> Command {
        let mut command = Command::new(program);
        for (name, _) in
            env::vars_os().filter(|(name, _)| name.to_string_lossy().starts_with("FACC"))
        {
            command.env_remove(name);
        }
        // That of the tests of crates outside the workspace, so that FACC is compiled once for both.
        command.env(
            "CARGO_TARGET_DIR",
            Path::new(env!("CARGO_TARGET_TMPDIR")).join("outside/target"),
        );
        command
            .env_remove("OUT_DIR")
            .current_dir(&self.0)
            .args(arguments.split(' '));
        command
    }

    pub fn facc(&self, arguments: &str) -> Command {
        self.command(
            env!("CARGO_BIN_EXE_cargo-facc"),
            &format!("facc {arguments}"),
        )
    }

    /// The report of `scan --json` with these arguments.
    #[track_caller]
    pub fn scan(&self, arguments: &str) -> Value {
        let [printed, _] = succeeds(self.facc(&format!("scan --json {arguments}")));
        serde_json::from_str(&printed).unwrap()
    }

    #[track_caller]
    pub fn refuses(&self, arguments: &str, parts: &[&str]) {
        let output = self.facc(arguments).output().unwrap();
        let log = String::from_utf8_lossy(&output.stderr);
        assert!(
            !output.status.success() && parts.iter().all(|part| log.contains(part)),
            "{log}"
        );
        assert!(log.contains("help") && !log.contains("panicked"), "{log}");
    }
}

/// Standard output, of a command whose answer is no.
#[track_caller]
pub fn denies(mut command: Command) -> String {
    let output = command.output().unwrap();
    assert_eq!(
        output.status.code(),
        Some(3),
        "{}",
        String::from_utf8_lossy(&output.stderr)
    );
    String::from_utf8(output.stdout).unwrap()
}

/// Standard output and standard error.
#[track_caller]
pub fn succeeds(mut command: Command) -> [String; 2] {
    let output = command.output().unwrap();
    let texts = [output.stdout, output.stderr].map(|bytes| String::from_utf8(bytes).unwrap());
    assert!(output.status.success(), "{}", texts[1]);
    texts
}

/// What a report says of a function: `accelerated`, or why it is kept.
#[track_caller]
pub fn verdict<'r>(report: &'r Value, name: &str) -> &'r str {
    let mut functions = report["functions"].as_array().unwrap().iter();
    match functions.find(|function| function["name"] == name) {
        Some(function) => function["reason"].as_str().unwrap_or("accelerated"),
        None => panic!("`{name}` is not in {report:#}"),
    }
}
