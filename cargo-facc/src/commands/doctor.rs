//! `cargo facc doctor`: tries each tool that FACC can use, and gives the command that installs what is missing.

use crate::commands::answer::Answer;
use crate::commands::cli::Doctor;
use crate::system::files;
use anyhow::Result;
use console::style;
use serde_json::{Value, json};
use std::path::Path;
use std::process::{Command, Stdio};
use std::{env, fs};

struct Check {
    name: &'static str,
    purpose: &'static str,
    is_required: bool,
    is_present: bool,
    /// For `apt-get`, and for `dnf`.
    packages: [&'static str; 2],
    /// A target of Rust's that is wanted for it and missing.
    target: Option<&'static str>,
}

fn runs(command: &mut Command) -> bool {
    command
        .stdin(Stdio::null())
        .output()
        .is_ok_and(|output| output.status.success())
}

fn exists(program: &str) -> bool {
    runs(Command::new(program).arg("--version"))
}

fn lacks_target(triple: &str) -> bool {
    let output = Command::new("rustc")
        .args(["--print", "target-libdir", "--target", triple])
        .output();
    !output.is_ok_and(|output| Path::new(String::from_utf8_lossy(&output.stdout).trim()).is_dir())
}

fn checks(folder: &Path) -> Result<Vec<Check>> {
    let (source, program) = (folder.join("empty.c"), folder.join("empty"));
    fs::write(&source, "int main(void) { return 0; }\n")?;
    let links = |compiler: &str, flags: &str| {
        let mut words = compiler.split_whitespace();
        runs(
            Command::new(words.next().unwrap_or("cc"))
                .args(words)
                .arg(&source)
                .args(flags.split_whitespace())
                .arg("-o")
                .arg(&program),
        )
    };
    let tool = |variable: &str, usual: &str| env::var(variable).unwrap_or(usual.into());
    let (cc, check) = (tool("CC", "cc"), |name, purpose, is_present, packages| {
        Check {
            name,
            purpose,
            is_required: false,
            is_present,
            packages,
            target: None,
        }
    });
    let required = |it: Check| Check {
        is_required: true,
        ..it
    };
    let cross = |it: Check, triple: &'static str| {
        let target = Some(triple).filter(|triple| lacks_target(triple));
        Check {
            is_present: it.is_present && target.is_none(),
            target,
            ..it
        }
    };
    let is_sanitised = links(&cc, "-fsanitize=address")
        && runs(Command::new(&program).env("ASAN_OPTIONS", "detect_leaks=0"));
    let has_cpp = links(&tool("CXX", "c++"), "") && exists("c++filt");
    let has_aarch64 = links("aarch64-linux-gnu-gcc", "-static") && exists("qemu-aarch64");
    let has_arm = links("arm-linux-gnueabihf-gcc", "-static") && exists("qemu-arm");
    let has_cortex_m = links("arm-none-eabi-gcc", "--specs=nosys.specs");
    Ok(vec![
        required(check(
            "C compiler",
            "builds the C",
            links(&cc, "-lm"),
            ["build-essential", "gcc"],
        )),
        required(check(
            "clang",
            "gives the code that FACC analyses",
            exists(&tool("CLANG_PATH", "clang")),
            ["clang"; 2],
        )),
        required(check(
            "libclang",
            "gives the types",
            clang_sys::load().is_ok(),
            ["libclang-dev", "clang-devel"],
        )),
        check(
            "AddressSanitizer",
            "finds more overruns in the experiments",
            is_sanitised,
            ["build-essential libclang-rt-dev", "libasan compiler-rt"],
        ),
        check(
            "C++ compiler",
            "for C++ sources",
            has_cpp,
            ["g++ binutils", "gcc-c++ binutils"],
        ),
        check(
            "FFTW",
            "for the feature `fftw`",
            links(&cc, "-lfftw3 -lfftw3f"),
            ["libfftw3-dev", "fftw-devel"],
        ),
        cross(
            check(
                "AArch64 tools",
                "for cross builds",
                has_aarch64,
                [
                    "gcc-aarch64-linux-gnu libc6-dev-arm64-cross qemu-user",
                    "gcc-aarch64-linux-gnu qemu-user",
                ],
            ),
            "aarch64-unknown-linux-gnu",
        ),
        cross(
            check(
                "Arm Linux tools",
                "for the feature `ffta`, and to verify for any board",
                has_arm,
                [
                    "gcc-arm-linux-gnueabihf libc6-dev-armhf-cross qemu-user",
                    "gcc-arm-linux-gnu qemu-user",
                ],
            ),
            "armv7-unknown-linux-gnueabihf",
        ),
        cross(
            check(
                "Cortex-M tools",
                "for the feature `powerquad`",
                has_cortex_m,
                [
                    "gcc-arm-none-eabi libnewlib-arm-none-eabi",
                    "arm-none-eabi-gcc-cs arm-none-eabi-newlib",
                ],
            ),
            "thumbv8m.main-none-eabihf",
        ),
    ])
}

impl Check {
    fn install(&self, has_dnf: bool) -> Option<String> {
        let packages = format!(
            "sudo {} install {}",
            if has_dnf { "dnf" } else { "apt-get" },
            self.packages[usize::from(has_dnf)]
        );
        let target = self
            .target
            .map(|triple| format!(" && rustup target add {triple}"))
            .unwrap_or_default();
        (!self.is_present).then_some(packages + &target)
    }
}

pub fn run(options: &Doctor) -> Result<Answer> {
    let (checks, has_dnf) = (
        checks(files::temporary()?.path())?,
        exists("dnf") && !exists("apt-get"),
    );
    let is_host = cfg!(all(target_os = "linux", target_pointer_width = "64"));
    let is_ready = is_host
        && checks
            .iter()
            .all(|check| check.is_present || !check.is_required);
    let line = |check: &Check| {
        let state = match (check.is_present, check.is_required) {
            (true, _) => style("found  ").green(),
            (false, true) => style("MISSING").red().bold(),
            (false, false) => style("missing").yellow(),
        };
        let install = check
            .install(has_dnf)
            .filter(|_| is_host)
            .map(|command| format!("           {command}\n"));
        format!(
            "{state}  {:<17}{}\n{}",
            check.name,
            check.purpose,
            install.unwrap_or_default()
        )
    };
    let verdict = match (is_ready, is_host) {
        (true, _) => "FACC can find and verify transforms here.",
        (false, true) => "Until that is installed, builds use frozen adapters or the C as it is.",
        (false, false) => {
            "Synthesis needs 64-bit Linux. Here builds use frozen adapters or the C as it is."
        }
    };
    let entry = |it: &Check| json!({"name": it.name, "purpose": it.purpose, "required": it.is_required, "found": it.is_present, "install": it.install(has_dnf)});
    let json = json!({"version": 1, "ready": is_ready, "checks": Value::from_iter(checks.iter().map(entry))});
    Ok(Answer::new(
        options.json,
        json,
        format!(
            "{}\n{verdict}\n",
            String::from_iter(checks.iter().map(line))
        ),
        is_ready,
    ))
}
