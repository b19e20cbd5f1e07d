//! Finds the FFT in vendored C, verifies a fast replacement and compiles both, from `build.rs`.
//!
//! ```no_run
//! facc_build::accelerate("vendor/fft.c");
//! ```
//!
//! The crate must also depend on `facc`, whose `#[facc::accelerate]` routes Rust's declarations to
//! the replacement. [`Build`] gives more control.

#![warn(clippy::disallowed_methods)]

// `builder` hands the settings to `script`, which talks to Cargo and adds the `fftw` layer. `standalone` is the other
// way in. Both call `pipeline`, which has `origin` build the plain library, takes a product from `frozen` or from
// synthesis, and has `origin` install it.
mod bindings;
mod builder;
mod fftw;
mod frozen;
mod origin;
mod pipeline;
mod runtime;
mod script;
#[doc(hidden)]
pub mod standalone;
mod warning;
mod watch;

pub use builder::Build;
pub use facc_core::error::BuildError as Error;
pub use facc_core::report::{FunctionReport, Report, Status};

use facc_core::env::Environment;
use facc_core::error;
use facc_core::toolchain::Language;
use std::path::{Path, PathBuf};

/// Compiles and links a C or C++ file, or [all in a folder](Build::file), with a verified fast path for each FFT.
///
/// The library is named after the file or folder. On an error this prints it and ends the build script.
pub fn accelerate(file: impl AsRef<Path>) -> Report {
    try_accelerate(file).unwrap_or_else(|error| error.exit())
}

/// As [`accelerate`], but returns the error.
pub fn try_accelerate(file: impl AsRef<Path>) -> Result<Report, Error> {
    let file = file.as_ref();
    Build::new()
        .file(file)
        .try_compile(&script::unused_name(file))
}

/// The target's C compiler, as the `cc` crate finds it, wrapped in a script that records its commands for
/// [`Build::from_project`]. Give it as `CC` to a build that writes no `compile_commands.json`, such as one by autotools or make.
///
/// On an error this prints it and ends the build script.
pub fn c_compiler() -> PathBuf {
    try_c_compiler().unwrap_or_else(|error| error.exit())
}

/// As [`c_compiler`], but returns the error.
pub fn try_c_compiler() -> Result<PathBuf, Error> {
    origin::recording_compiler(&Environment::of_build_script()?, Language::C)
        .map_err(error::Error::without_fallback)
}

/// As [`c_compiler`], for `CXX`.
pub fn cpp_compiler() -> PathBuf {
    try_cpp_compiler().unwrap_or_else(|error| error.exit())
}

/// As [`cpp_compiler`], but returns the error.
pub fn try_cpp_compiler() -> Result<PathBuf, Error> {
    origin::recording_compiler(&Environment::of_build_script()?, Language::Cpp)
        .map_err(error::Error::without_fallback)
}

/// A program to put before a compiler of your own choice, as in `CC="<launcher> clang"`. It records the commands as
/// [`c_compiler`] does. That compiler must be one for the target.
///
/// On an error this prints it and ends the build script.
pub fn launcher() -> PathBuf {
    try_launcher().unwrap_or_else(|error| error.exit())
}

/// As [`launcher`], but returns the error.
pub fn try_launcher() -> Result<PathBuf, Error> {
    origin::launcher(&Environment::of_build_script()?.out_dir)
        .map_err(error::Error::without_fallback)
}
