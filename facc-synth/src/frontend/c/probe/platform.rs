//! The *platform*: where experiments run, and how code is compiled to run there.
//!
//! In a native build that is simply this machine. In a cross build it is an emulator, or the host if the sources mean
//! the same there.

use super::flags;
use facc_core::request::Request;
use facc_core::toolchain::{Compilation, Toolchain};
use facc_kernels::Isa;
use std::path::PathBuf;
use std::process::Command;

const CAN_RUN_PROBE: bool = cfg!(all(target_os = "linux", target_pointer_width = "64"));

/// The starts of the Linux targets that a cross build can run experiments for.
const EMULATED_TARGETS: [&str; 6] = [
    "x86_64-",
    "aarch64-",
    "riscv64",
    "arm-",
    "armv7-",
    "thumbv7neon-",
];
/// The starts of the targets that the host may stand in for.
const HOST_LIKE_TARGETS: [&str; 4] = ["arm-", "armv", "thumb", "riscv"];

#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum Kind {
    /// The program's own objects, on this machine or under an emulator of the target's Linux.
    Target,
    /// A board's code from its own compiler, inside a Linux program for a core of its family.
    Sibling,
    /// The sources, compiled again for the host. They must mean the same there.
    Host,
}

#[derive(Clone, Debug)]
pub(crate) struct Platform {
    pub kind: Kind,
    /// The compiler for the server, and for what else is no part of the product.
    pub tools: Toolchain,
    /// The emulator and its arguments. It is empty if programs run as they are.
    pub runner: Vec<String>,
    /// Whether the program is built for coverage, a sanitizer or the like, and the probe's code without.
    is_instrumented: bool,
    /// Whether nothing is built for a program. The flags may then be for code that no shared library can hold.
    is_scan: bool,
}

fn starts_with_any(text: &str, starts: &[&str]) -> bool {
    starts.iter().any(|start| text.starts_with(start))
}

/// The command for QEMU, with the libraries of the cross compiler.
fn qemu(target: &str, tools: &Toolchain) -> Vec<String> {
    let mut architecture = target.split('-').next().unwrap_or_default();
    if starts_with_any(architecture, &["arm", "thumb"]) {
        architecture = "arm";
    }
    let mut command = vec![format!("qemu-{}", architecture.trim_end_matches("gc"))];

    if let Some(libc) = tools.file("libc.so.6")
        && let Some(root) = libc.ancestors().nth(2)
        && let Some(root) = root.to_str()
    {
        command.extend(["-L".into(), root.into()]);
    }
    command
}

fn is_instrumented(request: &Request) -> bool {
    let units = request.units().iter().map(|unit| &unit.compiler);
    let mut compilers = units.chain([&request.tools.compiler]);
    compilers.any(flags::is_instrumenting)
}

impl Platform {
    /// The platform on which the target's own code runs. Fails, with the reason, if there is none.
    pub fn exact(request: &Request) -> Result<Platform, String> {
        if !CAN_RUN_PROBE {
            return Err("its experiments need 64-bit Linux as the host".into());
        }

        let environment = &request.environment;
        let target = environment.target.as_str();
        let has_sibling =
            starts_with_any(target, &["thumb", "armv7a"]) && target.ends_with("eabihf");
        let can_run = !environment.cross || starts_with_any(target, &EMULATED_TARGETS);
        let platform = if environment.is_bare && has_sibling {
            Platform::sibling(request)?
        } else if target.contains("-linux-") && can_run {
            Platform::linux(request)
        } else {
            return Err(format!("its experiments cannot run code for {target}"));
        };

        if let Some(program) = platform.runner.first()
            && Command::new(program).arg("--version").output().is_err()
        {
            return Err(format!(
                "its experiments need {program} in a cross build; install the package `qemu-user`"
            ));
        }
        Ok(platform)
    }

    fn sibling(request: &Request) -> Result<Platform, String> {
        let Some(tools) = Toolchain::named("arm-linux-gnueabihf-gcc".as_ref()) else {
            let why = "its experiments need arm-linux-gnueabihf-gcc; install the package `gcc-arm-linux-gnueabihf`";
            return Err(why.into());
        };
        let tools = tools
            .with("-fshort-enums")
            .with("-Wl,--no-warn-mismatch,--no-enum-size-warning");
        Ok(Platform {
            kind: Kind::Sibling,
            runner: qemu(&request.environment.target, &tools),
            tools,
            is_instrumented: is_instrumented(request),
            is_scan: request.config.purpose.is_scan(),
        })
    }

    fn linux(request: &Request) -> Platform {
        let environment = &request.environment;
        let is_native =
            !environment.cross || environment.target.starts_with(std::env::consts::ARCH);
        let runner = match &environment.runner {
            _ if is_native => Vec::new(),
            Some(runner) => runner.split_whitespace().map(String::from).collect(),
            None => qemu(&environment.target, &request.tools),
        };

        let mut tools = request.tools.clone();
        tools.compiler = flags::for_probe(&tools.compiler);
        Platform {
            kind: Kind::Target,
            tools,
            runner,
            is_instrumented: is_instrumented(request),
            is_scan: request.config.purpose.is_scan(),
        }
    }

    /// The host, if it can stand in for this target at all: the target's runtime must be plain C.
    pub fn host(request: &Request) -> Option<Platform> {
        let environment = &request.environment;
        let target = &environment.target;
        let is_alike = starts_with_any(target, &HOST_LIKE_TARGETS)
            && (environment.is_bare || target.contains("-linux-"))
            && Isa::of_target(target) == [Isa::Plain];
        if !(CAN_RUN_PROBE && environment.cross && is_alike) {
            return None;
        }

        Some(Platform {
            kind: Kind::Host,
            tools: Toolchain::named(&environment.host_cc)?,
            runner: Vec::new(),
            is_instrumented: false,
            is_scan: request.config.purpose.is_scan(),
        })
    }

    /// Whether the code that runs here is compiled apart from the product's objects.
    pub fn uses_host_objects(&self) -> bool {
        self.kind != Kind::Target || self.is_instrumented
    }

    /// How a unit is compiled to run here. It still names the product's object, so the caller must give it another.
    pub fn unit(&self, unit: &Compilation) -> Compilation {
        let mut compiler = flags::for_probe(&unit.compiler);
        if self.kind == Kind::Host {
            compiler = self.tools.compiler.clone();
            for (flag, value) in unit.meaningful_flags() {
                // These choose the target's processor and C library.
                if !flag.starts_with("-m") && !flag.ends_with("sysroot") {
                    compiler.flags.push(flag.into());
                    compiler.flags.extend(value.map(Into::into));
                }
            }
        }
        if self.uses_host_objects() || self.is_scan {
            compiler.flags.push("-fPIC".into());
        }

        Compilation {
            compiler,
            ..unit.clone()
        }
    }

    /// How adapters are compiled to run here.
    pub fn adapter_tools(&self, request: &Request) -> Toolchain {
        if self.kind == Kind::Sibling {
            request.tools.with("-fPIC")
        } else {
            self.tools.clone()
        }
    }

    /// A board's own sines and helpers, so that tables come out as they will there. Those of a Cortex-A have
    /// addresses in their code, which no shared library can hold, so it gets those of Linux.
    pub(super) fn libraries(&self, request: &Request) -> Vec<PathBuf> {
        let board = &request.tools;
        let mut libraries = Vec::new();
        if self.kind == Kind::Sibling && !request.environment.target.contains("v7a-") {
            libraries.extend(board.file("libm.a"));
            libraries.extend(board.file("libgcc.a"));
        }
        libraries
    }

    /// Where the experiments ran, for the report of a cross build.
    pub fn words(&self) -> Option<String> {
        if self.kind == Kind::Host {
            return Some("on the host, where its source means the same".into());
        }
        Some(format!("under {}", self.runner.first()?))
    }
}
