//! The public builder.

use crate::{Error, script};
use facc_core::config::{Config, Origin, Purpose};
use facc_core::report::Report;
use std::borrow::Borrow;
use std::path::Path;

/// A C library to compile, and how to accelerate it.
///
/// ```no_run
/// facc_build::Build::new()
///     .file("vendor/fft.c")
///     .include("vendor")
///     .define("FLOAT", None)
///     .everywhere()
///     .sizes([400, 960])
///     .hint("fft", "scratch(work)")
///     .require("fft")
///     .compile("fft");
/// ```
#[derive(Clone, Debug, Default)]
pub struct Build {
    config: Config,
}

impl Build {
    /// A library with no files.
    pub fn new() -> Build {
        Build::default()
    }

    /// The library that `build` describes, with its files, flags and compiler. [`Build::compile`] stands in for its `compile`.
    ///
    /// ```no_run
    /// # let mut build = cc::Build::new();
    /// facc_build::Build::from_cc(&build).everywhere().compile("resampler");
    /// ```
    pub fn from_cc(build: impl Borrow<cc::Build>) -> Build {
        Build {
            config: Config {
                origin: Origin::Cc(build.borrow().clone().into()),
                ..Config::default()
            },
        }
    }

    /// The static libraries that CMake, autotools or make has just built in `folder`, which must be in `OUT_DIR`.
    ///
    /// The commands come from a `compile_commands.json` there, or from [`c_compiler`](crate::c_compiler).
    /// [`Build::compile`] puts the adapters into those libraries, and the build script links them as before.
    pub fn from_project(folder: impl AsRef<Path>) -> Build {
        Build {
            config: Config {
                origin: Origin::Project(folder.as_ref().into()),
                ..Config::default()
            },
        }
    }

    /// Adds a C or C++ file. A header is compiled too, which suits header-only libraries. So is assembly, which FACC does not read.
    ///
    /// A folder stands for all the sources under it, and a `compile_commands.json` for its commands. Those of
    /// them that do not compile are left out, and the report says so.
    pub fn file(&mut self, path: impl AsRef<Path>) -> &mut Build {
        self.config.files.push(path.as_ref().to_owned());
        self
    }

    /// Adds several files.
    pub fn files(&mut self, paths: impl IntoIterator<Item = impl AsRef<Path>>) -> &mut Build {
        for path in paths {
            self.file(path);
        }
        self
    }

    /// Adds a folder to search for headers.
    pub fn include(&mut self, folder: impl AsRef<Path>) -> &mut Build {
        self.config.includes.push(folder.as_ref().to_owned());
        self
    }

    /// Defines a macro, with a value or with `None`.
    pub fn define<'a>(&mut self, name: &str, value: impl Into<Option<&'a str>>) -> &mut Build {
        let value = value.into().map(str::to_owned);
        self.config.defines.push((name.to_owned(), value));
        self
    }

    /// Passes a flag to the C compiler.
    pub fn flag(&mut self, flag: &str) -> &mut Build {
        self.config.flags.push(flag.to_owned());
        self
    }

    /// Gives the gain to every caller: C code, function pointers and bindings without the attribute.
    ///
    /// A guard is put at the top of each FFT, in a copy of its source under `OUT_DIR`. If the crate
    /// does not use the attribute it must say `use facc as _;`, so that the runtime is linked.
    pub fn everywhere(&mut self) -> &mut Build {
        self.config.everywhere = true;
        self
    }

    /// Lets transforms of 16- and 32-bit integers be replaced, though their last bits then change.
    ///
    /// The result keeps the original's scale and is at least as close to the true DFT. Input on which the
    /// original could overflow or saturate still goes to the original.
    pub fn fixed_point(&mut self) -> &mut Build {
        self.config.fixed_point = true;
        self
    }

    /// Leaves alone all loops that sum products, such as filters and products of matrices.
    pub fn only_transforms(&mut self) -> &mut Build {
        self.config.only_transforms = true;
        self
    }

    /// Lets sums of floats be taken in another order, and with fused multiply-adds. Their last bits then change.
    ///
    /// A sum of k terms moves by at most about 2 k times the precision of its type, times the sum of the terms' magnitudes.
    /// Lone sums, such as a dot product, gain only with this. A compensated sum is never touched.
    pub fn reorder_sums(&mut self) -> &mut Build {
        self.config.reorder_sums = true;
        self
    }

    /// Also tries the functions of a folder that have little arithmetic, or that the ranker gives no chance, and gives each
    /// function of a large library all the experiments. That takes longer.
    pub fn exhaustive(&mut self) -> &mut Build {
        self.config.exhaustive = true;
        self
    }

    /// Examines only this function, or the functions of this source file, and keeps all others. Call it again to name more.
    ///
    /// That is quick in a large library. Name a transform's inverse too, if the two share a plan or a table.
    pub fn only(&mut self, function_or_file: &str) -> &mut Build {
        self.config.only.push(function_or_file.to_owned());
        self
    }

    /// Verifies these numbers of points, complex or real, at build time, beside those that are tried anyway.
    pub fn sizes(&mut self, sizes: impl IntoIterator<Item = usize>) -> &mut Build {
        self.config.sizes.extend(sizes);
        self
    }

    /// States a fact about `function` that no experiment can show. The report prints the line to add.
    ///
    /// - `scratch(NAME)`: nothing reads what the function leaves in this array, plan or global.
    /// - `opaque(NAME)`: no caller reads or writes the members of the plan in this parameter.
    /// - `headroom(NAME, BITS)`: every integer in this input would fit with so many bits less, so an engine need not look.
    pub fn hint(&mut self, function: &str, hint: &str) -> &mut Build {
        self.config
            .hints
            .push((function.to_owned(), hint.to_owned()));
        self
    }

    /// Names a C or C++ program whose `main` sets up and calls the library's transforms, for those whose plans or tables
    /// FACC cannot make by itself. Each size and setting that it shows can then be accelerated.
    ///
    /// The build runs the example. It is never linked into your program. A library has one, so a later call replaces this.
    pub fn example(&mut self, path: impl AsRef<Path>) -> &mut Build {
        self.config.example = Some(path.as_ref().to_owned());
        self
    }

    /// Makes it an error if `function` is not accelerated, unless acceleration is switched off.
    pub fn require(&mut self, function: &str) -> &mut Build {
        self.config.required.push(function.to_owned());
        self
    }

    /// Uses only the adapters that `cargo facc freeze` has written to `folder`. The build then needs no clang, and runs
    /// none of the vendored code. If they do not fit the sources or the target, it keeps the original and warns.
    pub fn frozen(&mut self, folder: impl AsRef<Path>) -> &mut Build {
        self.config.frozen = Some(folder.as_ref().to_owned());
        self
    }

    /// Puts `prefix` before each public symbol of the library, so that another copy of it can be in the same program.
    ///
    /// The attribute and [`bindgen_callbacks!`](crate::bindgen_callbacks) point declarations at the new names.
    pub fn prefix(&mut self, prefix: &str) -> &mut Build {
        self.config.prefix = Some(prefix.to_owned());
        self
    }

    /// Runs transforms on the accelerator that this TOML file describes, in place of any that a feature selects.
    pub fn target_file(&mut self, path: impl AsRef<Path>) -> &mut Build {
        self.config.target_file = Some(path.as_ref().to_owned());
        self
    }

    /// Limits the static memory that adapters work in on a board without an operating system. Sizes that
    /// would need more are not given to its engine. The default is the `memory` of the target's description.
    pub fn engine_memory(&mut self, bytes: usize) -> &mut Build {
        self.config.engine_memory = Some(bytes);
        self
    }

    /// Lets the C call FFTW's interface in single and double precision without FFTW: it gets an `fftw3.h`, and a layer
    /// that runs on the selected back end. What the layer lacks is a link error.
    pub fn fftw_api(&mut self) -> &mut Build {
        self.config.fftw_api = true;
        self
    }

    /// For FACC's own benchmark. Not a public interface.
    #[doc(hidden)]
    pub fn with_harness(&mut self) -> &mut Build {
        self.config.purpose = Purpose::Benchmark;
        self
    }

    /// Builds the static library `library` and tells Cargo to link it.
    ///
    /// On an error this prints it and ends the build script.
    pub fn compile(&self, library: &str) -> Report {
        self.try_compile(library)
            .unwrap_or_else(|error| error.exit())
    }

    /// As [`Build::compile`], but returns the error.
    pub fn try_compile(&self, library: &str) -> Result<Report, Error> {
        if matches!(self.config.origin, Origin::Files) {
            return script::compile(&self.config, library);
        }

        // The `cc` crate also takes the archive's whole name.
        let inner = library
            .strip_prefix("lib")
            .and_then(|rest| rest.strip_suffix(".a"));
        script::compile(&self.config, inner.unwrap_or(library))
    }
}
