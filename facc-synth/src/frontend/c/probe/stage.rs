//! Where experiments run, and how code is compiled to run there.

use super::flags;
use facc_core::request::Request;
use facc_core::toolchain::{Compilation, Toolchain};
use facc_kernels::Isa;
use std::path::PathBuf;
use std::process::Command;

#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum Kind {
    /// The program's own objects, on this machine or under an emulator of the target's Linux.
    Target,
    /// A microcontroller's code from its own compiler, inside a Linux program for a larger core of its family.
    Sibling,
    /// The sources, compiled again for the host. They must mean the same there.
    Host,
}

#[derive(Clone, Debug)]
pub(crate) struct Stage {
    pub kind: Kind,
    /// For the server and for what else is no part of the product.
    pub tools: Toolchain,
    /// The emulator, and its arguments.
    pub runner: Vec<String>,
    /// Whether the program is built for coverage, a sanitizer or the like, and the probe's code without.
    is_instrumented: bool,
}

/// QEMU, with the libraries of the cross compiler.
fn qemu(target: &str, tools: &Toolchain) -> Vec<String> {
    let architecture = target.split('-').next().unwrap_or_default();
    let is_arm = ["arm", "thumb"]
        .iter()
        .any(|start| architecture.starts_with(start));
    let root = tools
        .file("libc.so.6")
        .and_then(|file| Some(file.ancestors().nth(2)?.to_str()?.to_owned()));
    let program = format!(
        "qemu-{}",
        if is_arm {
            "arm"
        } else {
            architecture.trim_end_matches("gc")
        }
    );
    [program]
        .into_iter()
        .chain(root.into_iter().flat_map(|root| ["-L".into(), root]))
        .collect()
}

impl Stage {
    /// The stage on which the target's own code runs. Fails, with the reason, if there is none.
    pub fn exact(request: &Request) -> Result<Stage, String> {
        let (environment, target) = (&request.environment, request.environment.target.as_str());
        let is_known = [
            "x86_64-",
            "aarch64-",
            "riscv64",
            "arm-",
            "armv7-",
            "thumbv7neon-",
        ]
        .iter()
        .any(|start| target.starts_with(start));
        let is_instrumented = flags::is_instrumenting(&request.tools.compiler)
            || request
                .units()
                .iter()
                .any(|unit| flags::is_instrumenting(&unit.compiler));
        let stage = if !cfg!(all(target_os = "linux", target_pointer_width = "64")) {
            return Err("its experiments need 64-bit Linux as the host".into());
        } else if environment.is_bare && target.starts_with("thumb") && target.ends_with("eabihf") {
            let tools = Toolchain::named("arm-linux-gnueabihf-gcc".as_ref());
            let tools = tools
                .ok_or("its experiments need arm-linux-gnueabihf-gcc; install the package `gcc-arm-linux-gnueabihf`")?;
            let tools = tools
                .with("-fshort-enums")
                .with("-Wl,--no-warn-mismatch,--no-enum-size-warning");
            Stage {
                kind: Kind::Sibling,
                runner: qemu(target, &tools),
                tools,
                is_instrumented,
            }
        } else if target.contains("-linux-") && (is_known || !environment.cross) {
            let runner = match &environment.runner {
                _ if !environment.cross || target.starts_with(std::env::consts::ARCH) => Vec::new(),
                Some(runner) => runner.split_whitespace().map(String::from).collect(),
                None => qemu(target, &request.tools),
            };
            let tools = Toolchain {
                compiler: flags::for_probe(&request.tools.compiler),
                ..request.tools.clone()
            };
            Stage {
                kind: Kind::Target,
                tools,
                runner,
                is_instrumented,
            }
        } else {
            return Err(format!("its experiments cannot run code for {target}"));
        };
        match stage
            .runner
            .first()
            .filter(|program| Command::new(program).arg("--version").output().is_err())
        {
            Some(program) => Err(format!(
                "its experiments need {program} in a cross build; install the package `qemu-user`"
            )),
            None => Ok(stage),
        }
    }

    /// The host, if it can stand in for this target at all: the runtime must be plain C there.
    pub fn host(request: &Request) -> Option<Stage> {
        let target = &request.environment.target;
        let is_alike = ["arm-", "armv", "thumb", "riscv"]
            .iter()
            .any(|start| target.starts_with(start))
            && (request.environment.is_bare || target.contains("-linux-"))
            && Isa::of_target(target) == [Isa::Plain];
        let can = request.environment.cross
            && is_alike
            && cfg!(all(target_os = "linux", target_pointer_width = "64"));
        let tools = can.then(|| Toolchain::named(&request.environment.host_cc))??;
        Some(Stage {
            kind: Kind::Host,
            tools,
            runner: Vec::new(),
            is_instrumented: false,
        })
    }

    /// Whether what it runs is compiled apart from the product.
    pub fn uses_host_objects(&self) -> bool {
        self.kind != Kind::Target || self.is_instrumented
    }

    /// How a unit is compiled to run here. A twin has yet to be given an object.
    pub fn unit(&self, unit: &Compilation) -> Compilation {
        let mut compiler = flags::for_probe(&unit.compiler);
        if self.kind == Kind::Host {
            let kept = unit
                .meaningful_flags()
                .into_iter()
                .filter(|(flag, _)| !flag.starts_with("-m") && flag != "--sysroot");
            compiler = self.tools.compiler.clone();
            compiler.flags.extend(
                kept.flat_map(|(flag, value)| [flag].into_iter().chain(value))
                    .map(Into::into),
            );
        }
        compiler
            .flags
            .extend(self.uses_host_objects().then(|| "-fPIC".into()));
        Compilation {
            compiler,
            ..unit.clone()
        }
    }

    /// The same for adapters.
    pub fn adapter_tools(&self, request: &Request) -> Toolchain {
        if self.kind == Kind::Sibling {
            request.tools.with("-fPIC")
        } else {
            self.tools.clone()
        }
    }

    /// The board's own sines and helpers, so that tables come out as they will there.
    pub(super) fn libraries(&self, request: &Request) -> Vec<PathBuf> {
        ["libm.a", "libgcc.a"]
            .into_iter()
            .filter(|_| self.kind == Kind::Sibling)
            .filter_map(|name| request.tools.file(name))
            .collect()
    }

    /// For the report of a cross build.
    pub fn words(&self) -> Option<String> {
        match (self.kind, self.runner.first()) {
            (Kind::Host, _) => Some("on the host, where its source means the same".into()),
            (_, program) => program.map(|program| format!("under {program}")),
        }
    }
}
