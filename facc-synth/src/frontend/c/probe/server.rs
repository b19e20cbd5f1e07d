//! Builds the server from the C in `c/`, with the runtime that the program will link.

use super::platform::{Kind, Platform, System};
use super::{SANITIZER, write};
use crate::harness::probe::Launch;
use facc_core::env::Environment;
use facc_core::request::Request;
use facc_core::{parallel, toolchain};
use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;
use std::sync::OnceLock;

const SOURCES: [(&str, &str); 6] = [
    ("probe.h", include_str!("c/probe.h")),
    ("server.c", include_str!("c/server.c")),
    ("calls.c", include_str!("c/calls.c")),
    ("trace.c", include_str!("c/trace.c")),
    ("heap.c", include_str!("c/heap.c")),
    ("host.c", include_str!("c/host.c")),
];

const LINUX: (&str, &str) = ("linux.c", include_str!("c/linux.c"));
const WINDOWS: (&str, &str) = ("windows.c", include_str!("c/windows.c"));
const WASI: (&str, &str) = ("wasi.c", include_str!("c/wasi.c"));

/// These files of the runtime compute the reference transforms, so they are optimised. The rest is only checked.
const OPTIMISED: [&str; 2] = ["passes.c", "portable.c"];

#[derive(Clone, Debug)]
pub(crate) struct Server {
    program: PathBuf,
    pub platform: Platform,
    /// Without AddressSanitizer, only overruns of the caller's buffers are seen.
    pub(super) is_sanitized: bool,
    /// What each library must be linked with, where it cannot find the server's symbols by itself.
    pub(super) parts: Vec<PathBuf>,
}

impl Server {
    /// The build script's one server on this platform: it depends on nothing that differs between its libraries.
    pub fn shared(request: &Request, platform: &Platform) -> Result<Server, String> {
        static EXACT: OnceLock<Result<Server, String>> = OnceLock::new();
        static ON_HOST: OnceLock<Result<Server, String>> = OnceLock::new();

        let (server, folder) = match platform.kind {
            Kind::Target | Kind::Sibling => (&EXACT, "facc/.probe"),
            Kind::Host => (&ON_HOST, "facc/.host-probe"),
        };
        let builder = Builder {
            environment: &request.environment,
            platform,
            folder: request.environment.out_dir.join(folder),
        };
        server.get_or_init(|| builder.build()).clone()
    }

    pub(super) fn launch(&self) -> Launch {
        Launch {
            emulator: self.platform.runner.clone(),
            program: self.program.clone(),
        }
    }

    /// Whether it starts, and ends well when it is asked nothing.
    fn runs(&self) -> bool {
        let output = self.launch().command().output();
        output.is_ok_and(|output| output.status.success())
    }
}

struct Builder<'a> {
    environment: &'a Environment,
    platform: &'a Platform,
    folder: PathBuf,
}

impl Builder<'_> {
    fn build(&self) -> Result<Server, String> {
        let object = self.compile_server()?;
        let runtime = match self.platform.kind {
            Kind::Target | Kind::Sibling => vec![self.environment.runtime.archive.clone()],
            Kind::Host => self.compile_runtime()?,
        };
        // The experiments run in this folder.
        fs::create_dir_all(self.folder.join("empty")).map_err(|error| error.to_string())?;

        let mut server = Server {
            program: self.folder.join("server"),
            platform: self.platform.clone(),
            is_sanitized: false,
            parts: Vec::new(),
        };
        match self.platform.system {
            System::Linux => self.link_for_linux(&mut server, &object, &runtime)?,
            System::Windows => self.link_for_windows(&mut server, &object, &runtime)?,
            System::Wasi => {
                server.program.set_extension("mjs");
                write(&server.program, include_str!("c/wasi.mjs"))?;
                server.parts = [vec![object], runtime].concat();
            }
        }
        Ok(server)
    }

    fn link_for_windows(
        &self,
        server: &mut Server,
        object: &Path,
        runtime: &[PathBuf],
    ) -> Result<(), String> {
        server.program.set_extension("exe");
        server.parts = vec![self.folder.join("server.a")];

        let mut link = self.platform.tools.own();
        link.args(["-municode", "-static"]).arg(object);
        link.arg("-Wl,--whole-archive").args(runtime);
        link.arg("-Wl,--no-whole-archive,--export-all-symbols,--wrap=facc2_map,--wrap=facc2_unmap");
        // This does what weak symbols do elsewhere: the server's definitions come before the runtime's.
        link.arg("-Wl,--allow-multiple-definition");
        link.args(["-Xlinker", "--out-implib", "-Xlinker"]);
        toolchain::run(link.args(&server.parts).arg("-o").arg(&server.program))?;
        toolchain::run(&mut server.launch().command()).map(drop)
    }

    fn link_for_linux(
        &self,
        server: &mut Server,
        object: &Path,
        runtime: &[PathBuf],
    ) -> Result<(), String> {
        server.is_sanitized = true;
        // Under an emulator each fork with the sanitizer's shadow memory would take seconds. Elsewhere the compiler may
        // lack the sanitizer, and a server that links may still not run on this kernel.
        if self.platform.runner.is_empty()
            && toolchain::attempt(&mut self.link_command(server, object, runtime)).is_ok()
            && server.runs()
        {
            return Ok(());
        }

        server.is_sanitized = false;
        toolchain::run(&mut self.link_command(server, object, runtime))?;
        toolchain::run(&mut server.launch().command()).map(drop)
    }

    /// A command that compiles against the runtime's headers.
    fn compiler(&self) -> Command {
        let mut command = self.platform.tools.own();
        command.args(["-c", "-I"]);
        command.arg(&self.environment.runtime.include);
        if self.environment.is_bare {
            command.arg("-DFACC_BARE");
        }
        command
    }

    /// Compiles the server's own C. It goes into one unit, which compiles sooner than several.
    fn compile_server(&self) -> Result<PathBuf, String> {
        let of_system = match self.platform.system {
            System::Linux => LINUX,
            System::Windows => WINDOWS,
            System::Wasi => WASI,
        };
        let mut includes = String::new();
        for (name, text) in SOURCES.into_iter().chain([of_system]) {
            write(&self.folder.join(name), text)?;
            if name.ends_with(".c") {
                includes += &format!("#include \"{name}\"\n");
            }
        }
        let source = self.folder.join("all.c");
        write(&source, &includes)?;

        let object = self.folder.join("all.o");
        let kernels = &self.environment.runtime.kernels;
        let mut command = self.compiler();
        command.arg("-O1").arg(format!("-DFACC_KERNELS_{kernels}"));
        toolchain::run(command.arg(source).arg("-o").arg(&object))?;
        Ok(object)
    }

    /// Compiles the runtime's C for the host, by the list of flags and files that lies beside its archive.
    fn compile_runtime(&self) -> Result<Vec<PathBuf>, String> {
        let list = self
            .environment
            .runtime
            .archive
            .with_file_name("sources.txt");
        let list = fs::read_to_string(list).map_err(|error| error.to_string())?;
        let (flags, files): (Vec<&str>, Vec<&str>) =
            list.lines().partition(|line| line.starts_with('-'));

        let numbered = files.into_iter().enumerate().collect();
        let objects = parallel::map(self.environment.jobs, numbered, |(index, file)| {
            let mut command = self.compiler();
            command.args(["-O0", "-w"]).args(&flags);
            if OPTIMISED.iter().any(|name| file.ends_with(name)) {
                command.arg("-O1");
            }

            let object = self.folder.join(format!("runtime{index}.o"));
            toolchain::run(command.arg(file).arg("-o").arg(&object))?;
            Ok(object)
        });
        objects.into_iter().collect()
    }

    fn link_command(&self, server: &Server, object: &Path, runtime: &[PathBuf]) -> Command {
        let mut link = self.platform.tools.own();
        if server.is_sanitized {
            link.arg(SANITIZER);
        }
        // The libraries find the runtime in the server, so all of it is linked and exported.
        link.arg("-rdynamic").arg(object);
        // A board's runtime is not position-independent.
        if self.platform.kind == Kind::Sibling {
            link.arg("-no-pie");
        }
        link.arg("-Wl,--whole-archive").args(runtime);
        link.args(["-Wl,--no-whole-archive", "-ldl", "-lm"]);

        if self.environment.runtime.kernels == "fftw" {
            link.args(["-lfftw3", "-lfftw3f"]);
        }
        link.arg("-o").arg(&server.program);
        link
    }
}
