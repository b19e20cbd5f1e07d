//! Compiles the user's code for experiments, and links it into a library that the server loads.

use super::dispatch::{self, Export};
use super::platform::Kind;
use super::{SANITIZER, Server, flags, write};
use crate::frontend::c::clang;
use crate::harness::probe::Library;
use crate::ir;
use facc_core::request::Request;
use facc_core::text;
use facc_core::toolchain::{self, Compilation, Language, Source};
use std::path::{Path, PathBuf};
use std::process::Command;

/// A library's calls of these go to the server, which watches allocations, locks, jumps and the use of the runtime.
const WRAPPED: &str = "malloc calloc realloc free memalign aligned_alloc posix_memalign facc2_allocate facc2_release facc2_run facc2_trial_adopt \
    facc2_engine_end pthread_mutex_lock longjmp _longjmp siglongjmp __longjmp_chk";

/// With these the linker can drop the code that no experiment reaches, and so all that only that code needs.
const SEPARATE_SECTIONS: [&str; 2] = ["-ffunction-sections", "-fdata-sections"];

/// All other symbols stay local, so that two libraries in one server never bind to each other's.
const VERSION_SCRIPT: &str = "{ global: facc_probe_dispatch; local: *; };\n";

impl Server {
    /// Compiles a source so that its steps are counted and its accesses checked.
    pub fn instrument(
        &self,
        request: &Request,
        unit: &Compilation,
        source: &Source,
        object: &Path,
    ) -> Result<(), String> {
        let mut for_probe = self.platform.unit(unit);
        flags::ignore_precompiled(&mut for_probe.compiler);

        let mut command = for_probe.command(source);
        command.args(["-c", "-w", "-O1", "-g0", "-fPIC", "-fno-lto"]);
        command.args(SEPARATE_SECTIONS);
        command.arg("-fsanitize-coverage=trace-pc");
        if self.is_sanitized {
            command.arg(SANITIZER);
        }
        command.args(clang::option_macros(request, unit));

        toolchain::run(command.arg("-o").arg(object))?;
        Ok(())
    }

    /// Compiles a source with clang so that each of its loads and stores is reported.
    pub fn trace(
        &self,
        request: &Request,
        unit: &Compilation,
        source: &Source,
        object: &Path,
    ) -> Result<(), String> {
        if self.platform.kind == Kind::Host {
            return Err("its plans and tables can be traced only in the target's own code".into());
        }

        // The code must not notice `-fPIC` by `__PIC__` or `__PIE__`.
        let macros = clang::option_macros(request, unit);
        let mut flags = vec!["-fPIC"];
        for flag in &macros {
            if flag.to_uppercase().contains("__PI") {
                flags.push(flag);
            }
        }
        let plain = clang::lower(request, unit, source, &flags)?;
        let instrumented = object.with_extension("ll");
        write(&instrumented, &ir::instrument(&plain))?;

        let mut command = Command::new(&request.environment.clang);
        command.args(["-c", "-w", "-O0", "-fPIC"]);
        command.args(SEPARATE_SECTIONS).arg(instrumented);
        command.arg(format!("--target={}", request.environment.target));
        for (flag, _) in unit.meaningful_flags() {
            if flag.starts_with("-m") {
                command.arg(flag);
            }
        }
        toolchain::run(command.arg("-o").arg(object))?;
        Ok(())
    }

    /// Compiles the IR of the user's example, and gives the files that a library needs to run it.
    pub fn example(request: &Request, ir: &str, object: &Path) -> Result<Vec<PathBuf>, String> {
        let code = object.with_extension("ll");
        let support = object.with_extension("c");
        write(&code, ir)?;
        write(&support, include_str!("c/example.c"))?;

        let mut command = Command::new(&request.environment.clang);
        command.args(["-c", "-w", "-O0", "-fPIC", "-fsanitize-coverage=trace-pc"]);
        command.arg(format!("--target={}", request.environment.target));
        toolchain::run(command.arg(code).arg("-o").arg(object))?;
        Ok(vec![object.into(), support])
    }

    /// Links objects into a library. Each of the `absent` symbols, which no experiment uses, becomes a trap, so that
    /// the library loads.
    pub fn link(
        &self,
        request: &Request,
        name: &str,
        objects: &[PathBuf],
        exports: &[Export],
        absent: &[String],
    ) -> Result<Library, String> {
        let stem = request.work().join(name);
        let traps_file = stem.with_extension("traps.c");
        let dispatch_file = stem.with_extension("c");
        let script_file = stem.with_extension("map");

        // The loops that a compiler shares out call OpenMP's runtime, so its functions must not become traps.
        let openmp = openmp_flag(request);
        let mut absent = absent.to_vec();
        absent.retain(|symbol| openmp.is_none() || !symbol.starts_with("omp_"));

        write(&traps_file, &traps(&absent))?;
        write(&dispatch_file, &dispatch::source(exports))?;
        write(&script_file, VERSION_SCRIPT)?;

        let mut link = self.platform.tools.own();
        link.args(["-shared", "-fPIC", "-w", "-O0", "-fno-builtin"]);
        link.arg(dispatch_file).args(objects).arg(traps_file);
        link.args(self.platform.libraries(request));
        let example = request.config.example.as_deref();
        let has_cpp = request
            .units()
            .iter()
            .any(|it| it.language == Language::Cpp);
        if has_cpp && self.platform.kind == Kind::Target {
            link.args(clang::cpp_library(request).unwrap_or_default());
        } else if has_cpp || example.and_then(Language::of) == Some(Language::Cpp) {
            link.arg("-lstdc++");
        }
        link.args(openmp);

        link.arg("-Wl,--gc-sections,-z,lazy,--allow-multiple-definition");
        // `-Wl` would split a path at its commas.
        link.args(["-Xlinker", "--version-script", "-Xlinker"]);
        link.arg(script_file);
        for symbol in WRAPPED
            .split(' ')
            .map(String::from)
            .chain(ir::library::new_and_delete())
        {
            link.arg(format!("-Wl,--wrap={symbol}"));
        }

        let path = stem.with_extension("so");
        toolchain::run(link.args(["-lm", "-o"]).arg(&path))?;
        Ok(Library {
            server: self.launch(),
            path,
        })
    }
}

/// The flag with which a unit is compiled for OpenMP, if one is. For the linker it names OpenMP's runtime.
fn openmp_flag(request: &Request) -> Option<String> {
    let flags = request
        .units()
        .iter()
        .flat_map(Compilation::meaningful_flags);
    flags
        .map(|(flag, _)| flag)
        .find(|flag| flag == "-fopenmp" || flag.starts_with("-fopenmp="))
}

/// C that defines each of these symbols, weakly, as a function that traps.
fn traps(symbols: &[String]) -> String {
    let mut source = String::from("static void facc_trap(void) { __builtin_trap(); }\n");
    let plain = symbols.iter().filter(|symbol| text::is_identifier(symbol));
    for (index, symbol) in plain.enumerate() {
        source += &format!(
            "void facc_absent{index}(void) __asm__(\"{symbol}\") __attribute__((weak, alias(\"facc_trap\")));\n"
        );
    }
    source
}
