//! A scratch crate. All share one target folder, so the dependencies are compiled once.

use std::path::{Path, PathBuf};
use std::process::Command;
use std::{env, fs};

pub const FFT: &str = include_str!("../../examples/tiny/vendor/fft.c");
pub const MAIN: &str = include_str!("../../examples/tiny/src/main.rs");
pub const ONE_LINE: &str = r#"facc_build::accelerate("vendor/fft.c");"#;

pub fn checkout() -> &'static Path {
    Path::new(env!("CARGO_MANIFEST_DIR")).parent().unwrap()
}

pub fn scratch() -> PathBuf {
    Path::new(env!("CARGO_TARGET_TMPDIR")).join("outside")
}

/// The statements with a variable set. One that `cc` reads would, if set from outside, have Cargo build the shared dependencies again.
pub fn with_variable(name: &str, value: &str, statements: &str) -> String {
    format!("std::env::set_var({name:?}, {value:?}); {statements}")
}

pub struct Project {
    pub folder: PathBuf,
    name: String,
}

pub struct Run {
    pub success: bool,
    pub printed: String,
    pub log: String,
}

impl Project {
    /// The tiny example, with these statements as its build script.
    pub fn new(name: &str, build: &str) -> Project {
        let project = Project {
            folder: scratch().join(name),
            name: name.into(),
        };
        let _ = fs::remove_dir_all(&project.folder);
        project.depend_on("", "");
        project.write(
            "Cargo.lock",
            fs::read(checkout().join("Cargo.lock")).unwrap(),
        );
        project
            .script(build)
            .write("vendor/fft.c", FFT)
            .write("src/main.rs", MAIN);
        project
    }

    /// Beside FACC.
    pub fn depend_on(&self, dependencies: &str, build_dependencies: &str) -> &Project {
        let (facc, facc_build) = (checkout(), checkout().join("facc-build"));
        self.manifest(
            &format!("facc.path = {facc:?}\n{dependencies}"),
            &format!("facc-build.path = {facc_build:?}\n{build_dependencies}"),
        )
    }

    /// With only these features of `facc`, which have commas between them.
    pub fn features(&self, features: &str) -> &Project {
        let features = Vec::from_iter(features.split_terminator(','));
        self.manifest(
            &format!(
                "facc = {{ path = {:?}, default-features = false, features = {features:?} }}",
                checkout()
            ),
            &format!("facc-build.path = {:?}", checkout().join("facc-build")),
        )
    }

    /// Compiles these files of the corpus as well, each as a library with `calls` on its builder.
    pub fn with_corpus(&self, files: &str, calls: &str) -> &Project {
        let corpus = checkout().join("tests/corpus");
        self.script(&format!(
            r#"for name in {files:?}.split(' ') {{
                facc_build::Build::new().file(std::path::Path::new({corpus:?}).join(name).with_extension("c")){calls}.compile(name);
            }}
            facc_build::Build::new().file("vendor/fft.c"){calls}.compile("fft");"#
        ))
    }

    /// Adds the corpus's real transforms to `vendor/fft.c`, as `bins_rfft32` and so on. In the corpus they
    /// compute in `double`, which no engine of `float`s matches.
    pub fn with_real_floats(&self) -> &Project {
        let real = include_str!("../corpus/real.c")
            .replace("double", "float")
            .replace("rfft", "rfft32");
        self.write("vendor/radix2.h", include_str!("../corpus/radix2.h"))
            .write("vendor/fft.c", format!("{FFT}{real}"))
    }

    /// Asserts that each of these functions, named as `library/function`, has an engine at this size.
    #[track_caller]
    pub fn assert_on_engine(&self, functions: &str, size: u64) {
        for (library, name) in functions
            .split(' ')
            .filter_map(|function| function.split_once('/'))
        {
            let report: serde_json::Value =
                serde_json::from_str(&self.output(&format!("{library}/report.json"))).unwrap();
            let entry = report["functions"]
                .as_array()
                .unwrap()
                .iter()
                .find(|entry| entry["name"] == name)
                .unwrap();
            assert!(
                entry["engine_sizes"]
                    .as_array()
                    .is_some_and(|sizes| sizes.contains(&size.into())),
                "{entry:#}"
            );
        }
    }

    pub fn manifest(&self, dependencies: &str, build_dependencies: &str) -> &Project {
        let package = format!(
            "[package]\nname = {:?}\nversion = \"0.1.0\"\nedition = \"2021\"\n",
            self.name
        );
        let tables =
            format!("[dependencies]\n{dependencies}\n[build-dependencies]\n{build_dependencies}\n");
        self.write(
            "Cargo.toml",
            format!("{package}{tables}[profile.dev]\ndebug = false\n[workspace]\n"),
        )
    }

    pub fn script(&self, build: &str) -> &Project {
        self.write("build.rs", format!("fn main() {{ {build} }}"))
    }

    pub fn write(&self, file: &str, contents: impl AsRef<[u8]>) -> &Project {
        let path = self.folder.join(file);
        fs::create_dir_all(path.parent().unwrap()).unwrap();
        fs::write(path, contents).unwrap();
        self
    }

    pub fn run(&self, variables: &[(&str, &str)]) -> Run {
        let mut cargo = Command::new(env!("CARGO"));
        cargo
            .args(["run", "--color=never", "--target-dir"])
            .arg(scratch().join("target"))
            .current_dir(&self.folder);
        for (name, _) in
            env::vars_os().filter(|(name, _)| name.to_string_lossy().starts_with("FACC"))
        {
            cargo.env_remove(name);
        }
        let output = cargo
            .env_remove("OUT_DIR")
            .env("RUST_BACKTRACE", "1")
            .envs(variables.iter().copied())
            .output()
            .unwrap();
        let [printed, log] = [output.stdout, output.stderr]
            .map(|bytes| String::from_utf8_lossy(&bytes).into_owned());
        Run {
            success: output.status.success(),
            printed,
            log,
        }
    }

    /// Runs the tiny example's program, and gives Cargo's log.
    #[track_caller]
    pub fn works(&self, variables: &[(&str, &str)]) -> String {
        let run = self.run(variables);
        assert!(
            run.success && run.printed == "bin 5: 64.0\n",
            "{}{}",
            run.printed,
            run.log
        );
        run.log
    }

    #[track_caller]
    pub fn fails_with(&self, parts: &[&str]) {
        let Run { success, log, .. } = self.run(&[]);
        assert!(
            !success && parts.iter().all(|part| log.contains(part)),
            "{log}"
        );
        assert!(
            log.matches("error: facc: ").count() == 1
                && log.contains("help: ")
                && !log.contains("panicked"),
            "{log}"
        );
    }

    /// The crate's `OUT_DIR/facc` of its latest build.
    pub fn outputs(&self) -> PathBuf {
        let builds = [
            "debug",
            "aarch64-unknown-linux-gnu/debug",
            "armv7-unknown-linux-gnueabihf/debug",
        ]
        .map(|profile| scratch().join("target").join(profile).join("build"));
        let own = builds
            .iter()
            .flat_map(|folder| folder.read_dir())
            .flatten()
            .flatten()
            .filter(|entry| {
                entry
                    .file_name()
                    .to_string_lossy()
                    .rsplit_once('-')
                    .is_some_and(|(name, _)| name == self.name)
            });
        let folders = own
            .map(|entry| entry.path().join("out/facc"))
            .filter(|path| path.exists());
        folders
            .max_by_key(|path| path.metadata().unwrap().modified().unwrap())
            .unwrap()
    }

    pub fn output(&self, file: &str) -> String {
        fs::read_to_string(self.outputs().join(file)).unwrap()
    }

    #[track_caller]
    pub fn assert_accelerated(&self) {
        let report = self.output("fft/report.txt");
        assert!(
            report.starts_with("library fft: 1 of 1 functions accelerated"),
            "{report}"
        );
    }
}
