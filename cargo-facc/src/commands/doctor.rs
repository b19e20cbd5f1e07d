//! `cargo facc doctor`: tries each tool that FACC can use, and gives the command that installs what is missing.

use super::Answer;
use crate::system::env::{self, Tool};
use crate::system::files;
use anyhow::Result;
use clap::Args;
use console::style;
use serde::Serialize;
use std::fs;
use std::path::Path;
use std::process::{Command, Stdio};

const CAN_SYNTHESISE: bool = cfg!(all(target_os = "linux", target_pointer_width = "64"));

#[derive(Args)]
pub struct Options {
    /// Print the checks as JSON
    #[arg(long)]
    json: bool,
}

/// Something that FACC can use.
struct Requirement {
    name: &'static str,
    purpose: &'static str,
    need: Need,
    /// Tries it. The argument is a C file with an empty `main`.
    works: fn(&Path) -> bool,
    /// The packages that provide it, for `apt-get` and for `dnf`.
    apt: &'static str,
    dnf: &'static str,
}

#[derive(PartialEq)]
enum Need {
    EveryBuild,
    Optional,
    /// Builds for this target of Rust's, which must be installed too.
    CrossBuild(&'static str),
}

const REQUIREMENTS: [Requirement; 10] = [
    Requirement {
        name: "C compiler",
        purpose: "builds the C",
        need: Need::EveryBuild,
        works: |source| links(Tool::CCompiler.command(), source, &["-lm"]),
        apt: "build-essential",
        dnf: "gcc",
    },
    Requirement {
        name: "clang",
        purpose: "gives the code that FACC analyses",
        need: Need::EveryBuild,
        works: |_| runs(env::clang().arg("--version")),
        apt: "clang",
        dnf: "clang",
    },
    Requirement {
        name: "libclang",
        purpose: "gives the types",
        need: Need::EveryBuild,
        works: |_| clang_sys::load().is_ok(),
        apt: "libclang-dev",
        dnf: "clang-devel",
    },
    Requirement {
        name: "AddressSanitizer",
        purpose: "finds more overruns in the experiments",
        need: Need::Optional,
        works: sanitizer_works,
        apt: "build-essential libclang-rt-dev",
        dnf: "libasan compiler-rt",
    },
    Requirement {
        name: "C++ compiler",
        purpose: "for C++ sources",
        need: Need::Optional,
        works: |source| links(Tool::CppCompiler.command(), source, &[]),
        apt: "g++ binutils",
        dnf: "gcc-c++ binutils",
    },
    Requirement {
        name: "FFTW",
        purpose: "for the feature `fftw`",
        need: Need::Optional,
        works: |source| links(Tool::CCompiler.command(), source, &["-lfftw3", "-lfftw3f"]),
        apt: "libfftw3-dev",
        dnf: "fftw-devel",
    },
    Requirement {
        name: "JDK",
        purpose: "for `cargo facc jvm`",
        need: Need::Optional,
        works: |_| facc_jvm::Tools::jdk_of(&env::javac()).is_ok(),
        apt: "default-jdk-headless",
        dnf: "java-21-openjdk-devel",
    },
    Requirement {
        name: "AArch64 tools",
        purpose: "for cross builds",
        need: Need::CrossBuild("aarch64-unknown-linux-gnu"),
        works: |source| can_emulate("aarch64-linux-gnu-gcc", "qemu-aarch64", source),
        apt: "gcc-aarch64-linux-gnu libc6-dev-arm64-cross qemu-user",
        dnf: "gcc-aarch64-linux-gnu qemu-user",
    },
    Requirement {
        name: "Arm Linux tools",
        purpose: "for the feature `ffta`, and to verify for any board",
        need: Need::CrossBuild("armv7-unknown-linux-gnueabihf"),
        works: |source| can_emulate("arm-linux-gnueabihf-gcc", "qemu-arm", source),
        apt: "gcc-arm-linux-gnueabihf libc6-dev-armhf-cross qemu-user",
        dnf: "gcc-arm-linux-gnu qemu-user",
    },
    Requirement {
        name: "Cortex-M tools",
        purpose: "for the feature `powerquad`",
        need: Need::CrossBuild("thumbv8m.main-none-eabihf"),
        works: |source| {
            links(
                Command::new("arm-none-eabi-gcc"),
                source,
                &["--specs=nosys.specs"],
            )
        },
        apt: "gcc-arm-none-eabi libnewlib-arm-none-eabi",
        dnf: "arm-none-eabi-gcc-cs arm-none-eabi-newlib",
    },
];

#[derive(Clone, Copy)]
enum PackageManager {
    Apt,
    Dnf,
}

#[derive(Serialize)]
struct Diagnosis {
    version: u32,
    ready: bool,
    checks: Vec<Check>,
}

/// What was found out about one requirement.
#[derive(Serialize)]
struct Check {
    name: &'static str,
    purpose: &'static str,
    required: bool,
    found: bool,
    /// The command that installs it, if it is missing.
    install: Option<String>,
}

pub fn run(options: &Options) -> Result<Answer> {
    let folder = files::temporary_folder()?;
    let source = folder.path().join("empty.c");
    fs::write(&source, "int main(void) { return 0; }\n")?;

    let manager = if exists("dnf") && !exists("apt-get") {
        PackageManager::Dnf
    } else {
        PackageManager::Apt
    };
    let mut checks = Vec::new();
    for requirement in &REQUIREMENTS {
        checks.push(requirement.check(&source, manager));
    }

    let ready = CAN_SYNTHESISE && checks.iter().all(|check| check.found || !check.required);
    let diagnosis = Diagnosis {
        version: 1,
        ready,
        checks,
    };
    let answer = if options.json {
        Answer::json(&diagnosis)?
    } else {
        Answer::text(diagnosis.text())
    };
    Ok(answer.yes_if(ready))
}

impl Requirement {
    fn check(&self, source: &Path, manager: PackageManager) -> Check {
        let mut found = (self.works)(source);
        let mut install = match manager {
            PackageManager::Apt => format!("sudo apt-get install {}", self.apt),
            PackageManager::Dnf => format!("sudo dnf install {}", self.dnf),
        };
        if let Need::CrossBuild(triple) = self.need
            && !has_rust_target(triple)
        {
            found = false;
            install += &format!(" && rustup target add {triple}");
        }

        Check {
            name: self.name,
            purpose: self.purpose,
            required: self.need == Need::EveryBuild,
            found,
            install: if found { None } else { Some(install) },
        }
    }
}

impl Diagnosis {
    fn text(&self) -> String {
        let mut text = String::new();
        for check in &self.checks {
            let state = if check.found {
                style("found  ").green()
            } else if check.required {
                style("MISSING").red().bold()
            } else {
                style("missing").yellow()
            };
            text += &format!("{state}  {:<17}{}\n", check.name, check.purpose);
            if CAN_SYNTHESISE && let Some(command) = &check.install {
                text += &format!("           {command}\n");
            }
        }

        let verdict = if self.ready {
            "FACC can find and verify transforms here."
        } else if CAN_SYNTHESISE {
            "Until that is installed, builds use frozen adapters or the C as it is."
        } else {
            "Synthesis needs 64-bit Linux. Here builds use frozen adapters or the C as it is."
        };
        format!("{text}\n{verdict}\n")
    }
}

fn runs(command: &mut Command) -> bool {
    match command.stdin(Stdio::null()).output() {
        Ok(output) => output.status.success(),
        Err(_) => false,
    }
}

fn exists(program: &str) -> bool {
    runs(Command::new(program).arg("--version"))
}

/// Builds a program beside the source, with its name.
fn links(mut compiler: Command, source: &Path, flags: &[&str]) -> bool {
    let program = source.with_extension("");
    runs(compiler.arg(source).args(flags).arg("-o").arg(program))
}

/// Some kernels and containers let such a program link, but not start.
fn sanitizer_works(source: &Path) -> bool {
    let mut program = Command::new(source.with_extension(""));
    program.env("ASAN_OPTIONS", "detect_leaks=0");
    links(Tool::CCompiler.command(), source, &["-fsanitize=address"]) && runs(&mut program)
}

fn can_emulate(compiler: &str, emulator: &str, source: &Path) -> bool {
    links(Command::new(compiler), source, &["-static"]) && exists(emulator)
}

fn has_rust_target(triple: &str) -> bool {
    let arguments = ["--print", "target-libdir", "--target", triple];
    let Ok(output) = Command::new("rustc").args(arguments).output() else {
        return false;
    };
    Path::new(String::from_utf8_lossy(&output.stdout).trim()).is_dir()
}
