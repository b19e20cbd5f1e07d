//! Links the user's code into a library that the server loads. For WASI the server is linked into it.

use super::dispatch::{self, Export};
use super::platform::{Kind, System};
use super::{Server, write};
use crate::frontend::c::clang;
use crate::harness::probe::Library;
use crate::ir;
use facc_core::request::Request;
use facc_core::text;
use facc_core::toolchain::{self, Compilation, Language};
use std::path::{Path, PathBuf};
use std::process::Command;

/// A library's calls of these go to the server, which watches allocations and the use of the runtime.
const WRAPPED: &str = "malloc calloc realloc free memalign aligned_alloc posix_memalign facc2_allocate facc2_release facc2_run \
    facc2_trial_adopt facc2_engine_end";
/// It also watches locks, jumps and exits, where they could harm it.
const WRAPPED_ON_LINUX: &str = "pthread_mutex_lock longjmp _longjmp siglongjmp __longjmp_chk";
const WRAPPED_ON_WINDOWS: &str = "exit _exit longjmp __emutls_get_address";

/// All other symbols stay local, so that two libraries in one server never bind to each other's.
const VERSION_SCRIPT: &str = "{ global: facc_probe_dispatch; local: *; };\n";

impl Server {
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
        let dispatch_file = stem.with_extension("c");
        write(&dispatch_file, &dispatch::source(exports))?;

        let mut link = self.platform.tools.own();
        link.args(["-w", "-O0", "-fno-builtin"]);
        if self.platform.system == System::Wasi {
            link.arg(write_marker(&stem, "first")?);
        }
        link.arg(dispatch_file).args(objects);
        wrap(&mut link, WRAPPED.split(' '));

        let path = match self.platform.system {
            System::Linux => self.link_for_linux(request, link, &stem, absent)?,
            System::Windows => self.link_for_windows(request, link, &stem, absent)?,
            System::Wasi => self.link_for_wasi(request, link, &stem)?,
        };
        Ok(Library {
            server: self.launch(),
            path,
        })
    }

    fn link_for_linux(
        &self,
        request: &Request,
        mut link: Command,
        stem: &Path,
        absent: &[String],
    ) -> Result<PathBuf, String> {
        // The loops that a compiler shares out call OpenMP's runtime, so its functions must not become traps.
        let openmp = openmp_flag(request);
        let mut absent = absent.to_vec();
        absent.retain(|symbol| openmp.is_none() || !symbol.starts_with("omp_"));

        link.args(["-shared", "-fPIC"]);
        link.arg(write_traps(stem, &absent, "weak, ")?);
        link.args(self.platform.libraries(request));
        let example = request.config.example.as_deref();
        if has_cpp(request) && self.platform.kind == Kind::Target {
            link.args(clang::cpp_library(request).unwrap_or_default());
        } else if has_cpp(request) || example.and_then(Language::of) == Some(Language::Cpp) {
            link.arg("-lstdc++");
        }
        link.args(openmp);

        let script_file = stem.with_extension("map");
        write(&script_file, VERSION_SCRIPT)?;
        link.arg("-Wl,--gc-sections,-z,lazy,--allow-multiple-definition");
        // `-Wl` would split a path at its commas.
        link.args(["-Xlinker", "--version-script", "-Xlinker"]);
        link.arg(script_file);
        wrap(&mut link, WRAPPED_ON_LINUX.split(' '));
        wrap(&mut link, ir::library::new_and_delete());
        finish(link.arg("-lm"), stem.with_extension("so"))
    }

    /// The library of C++ is linked in, since Wine would have to find it. Weak symbols hardly work here, but the first
    /// definition wins.
    fn link_for_windows(
        &self,
        request: &Request,
        mut link: Command,
        stem: &Path,
        absent: &[String],
    ) -> Result<PathBuf, String> {
        link.args(["-shared", "-static"]);
        link.arg(write_traps(stem, absent, "")?);
        link.args(has_cpp(request).then_some("-lstdc++"));
        link.arg(
            "-Wl,--gc-sections,--allow-multiple-definition,--export-all-symbols,--exclude-libs=ALL",
        );
        wrap(&mut link, WRAPPED_ON_WINDOWS.split(' '));
        // The C library comes after the server, and calls some of these.
        for symbol in WRAPPED.split(' ').chain(WRAPPED_ON_WINDOWS.split(' ')) {
            link.arg(format!("-Wl,--undefined=__wrap_{symbol}"));
        }
        finish(link.args(&self.parts), stem.with_extension("dll"))
    }

    /// The linker makes the traps itself. It wraps the calls of the server and of the runtime too, which `c/wasi.c` allows for.
    fn link_for_wasi(
        &self,
        request: &Request,
        mut link: Command,
        stem: &Path,
    ) -> Result<PathBuf, String> {
        if has_cpp(request) {
            link.args(["-lc++", "-lc++abi"]);
        }
        link.arg(write_marker(stem, "last")?).args(&self.parts);
        wrap(&mut link, ["facc2_map", "facc2_unmap"]);
        link.args([
            "-nostartfiles",
            "-Wl,--no-entry,--unresolved-symbols=ignore-all",
        ]);
        // A stack that overflows then leaves the memory, and does not run into the variables.
        link.arg("-Wl,--stack-first,-z,stack-size=8388608");
        finish(&mut link, stem.with_extension("wasm"))
    }
}

fn has_cpp(request: &Request) -> bool {
    let mut units = request.units().iter();
    units.any(|it| it.language == Language::Cpp)
}

fn wrap(link: &mut Command, symbols: impl IntoIterator<Item = impl std::fmt::Display>) {
    for symbol in symbols {
        link.arg(format!("-Wl,--wrap={symbol}"));
    }
}

fn finish(link: &mut Command, output: PathBuf) -> Result<PathBuf, String> {
    toolchain::run(link.arg("-o").arg(&output))?;
    Ok(output)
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

/// Writes C that defines each of these symbols as a function that traps.
fn write_traps(stem: &Path, symbols: &[String], attributes: &str) -> Result<PathBuf, String> {
    let mut source = String::from("static void facc_trap(void) { __builtin_trap(); }\n");
    let plain = symbols.iter().filter(|symbol| text::is_identifier(symbol));
    for (index, symbol) in plain.enumerate() {
        source += &format!(
            "void facc_absent{index}(void) __asm__(\"{symbol}\") __attribute__(({attributes}alias(\"facc_trap\")));\n"
        );
    }

    let file = stem.with_extension("traps.c");
    write(&file, &source)?;
    Ok(file)
}

/// Writes C with the variables by which `c/wasi.c` finds one end of the library's.
fn write_marker(stem: &Path, end: &str) -> Result<PathBuf, String> {
    let file = stem.with_extension(format!("{end}.c"));
    let source = format!("char facc_{end}_data[1] = {{1}}, facc_{end}_zeros[1] = {{0}};\n");
    write(&file, &source)?;
    Ok(file)
}
