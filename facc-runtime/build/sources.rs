//! Chooses and generates the C files of one build, and gives each its flags.

use crate::settings::{self, Kernels, Settings};
use crate::{files, write};
use facc_kernels::{Dialect, Family, Isa, Precision, library};
use std::path::PathBuf;

/// A C file, and the flags that only it has.
#[derive(Clone)]
pub struct Source {
    pub path: PathBuf,
    pub flags: Vec<String>,
}

impl Source {
    fn new(path: PathBuf, flags: &[&str]) -> Source {
        let flags = flags.iter().map(ToString::to_string).collect();
        Source { path, flags }
    }
}

/// The runtime's C for one build.
#[derive(Default)]
pub struct Sources {
    /// The generated codelets, the slowest to compile first.
    pub codelets: Vec<Source>,
    /// The other files that the verifier can also compile for the host, as a cross build may need.
    pub shared: Vec<Source>,
    /// The flags that `codelets` and `shared` need on any machine.
    pub shared_flags: Vec<String>,
    /// The files that only this target and these features need.
    pub for_target: Vec<Source>,
    /// The flags that every file gets when it is compiled for the target, after `shared_flags`.
    pub target_flags: Vec<String>,
    pub headers: Vec<PathBuf>,
    /// Whether there is a second copy of the loops over samples, for AVX2.
    has_avx2: bool,
}

impl Sources {
    /// Writes the generated files to `OUT_DIR`.
    pub fn prepare(settings: &Settings, dialect: &Dialect) -> Sources {
        let level = if settings.is_bare || matches!(dialect.family, Family::Msvc | Family::ClangCl)
        {
            "-O2"
        } else {
            "-O3"
        };

        let mut sources = Sources {
            has_avx2: dialect.isas.contains(&Isa::Avx2),
            target_flags: dialect.flags.iter().map(ToString::to_string).collect(),
            ..Sources::default()
        };
        sources
            .shared_flags
            .push(format!("-I{}", settings.out.display()));
        sources
            .headers
            .extend(files::HEADERS.iter().map(|file| settings.root.join(file)));

        if settings.has_native {
            sources.generate_native(settings, dialect);
            sources.add_shared(settings, files::NATIVE_PLANNER, level);
            sources.add_shared(settings, files::NATIVE_GLUE, level);
        } else {
            sources.add_shared(settings, &[files::NO_CODELETS], level);
        }
        sources.add_shared(settings, files::EVERYWHERE, level);
        if !settings.is_bare {
            sources.add_shared(settings, files::HOSTED, level);
        }

        sources.add_for_target(settings, level);
        sources
    }

    /// Only the loops over samples get the `level`. The rest would just be larger with it, and take longer to compile.
    fn add_shared(&mut self, settings: &Settings, files: &[&str], level: &str) {
        for file in files {
            // On x86-64 the plain copy of the passes serves only processors that are too old for the other.
            let is_spare = *file == files::PASSES && self.has_avx2;
            let is_hot = files::VECTORISED.contains(file) && !is_spare;
            let flags = [if is_hot { level } else { "-O2" }];
            self.shared
                .push(Source::new(settings.root.join(file), &flags));
        }
    }

    /// Generates the codelets for each instruction set of the target, and copies the C that `facc-kernels` holds.
    fn generate_native(&mut self, settings: &Settings, dialect: &Dialect) {
        self.shared_flags.push(format!(
            "-DFACC_NATIVE={}",
            settings.kernels.as_native_macro()
        ));

        let isas = dialect.isas;
        let flags = &dialect.family.codelet_flags();
        for set in library::Set::ALL {
            for precision in Precision::ALL {
                let path = settings.out.join(format!("{}.c", set.stem(precision)));
                write(&path, &library::codelets(set, precision, isas));
                self.codelets.push(Source::new(path, flags));
            }
        }

        let index = settings.out.join("index.c");
        write(&index, &library::index(isas));
        self.shared.push(Source::new(index, &[]));

        for (name, text) in library::SOURCES {
            let path = settings.out.join(name);
            write(&path, text);
            if name.ends_with(".c") {
                self.shared.push(Source::new(path, &[]));
            } else {
                self.headers.push(path);
            }
        }
    }

    fn add_for_target(&mut self, settings: &Settings, level: &str) {
        self.target_flags.push("-Iinclude".into());
        if settings.needs_own_headers() {
            self.target_flags
                .extend(["-nostdlibinc".into(), format!("-I{}", files::LIBC)]);
        }

        if settings.is_bare {
            self.target_flags.push("-DFACC_BARE".into());
            let arena = format!("-DFACC_ARENA={}", settings::arena_bytes());
            self.for_target
                .push(Source::new(settings.root.join(files::BARE), &[&arena]));
        } else if matches!(settings.kernels, Kernels::Portable | Kernels::None) {
            let portable = format!(
                "-DFACC_PORTABLE={}",
                u8::from(settings.kernels == Kernels::Portable)
            );
            self.for_target.push(Source::new(
                settings.root.join(files::NO_BACKEND),
                &[&portable],
            ));
        }

        if self.has_avx2 {
            self.target_flags.push("-DFACC_HAVE_AVX2".into());
            let flags = [level, "-mavx2", "-DFACC_PASSES=facc_passes_avx2"];
            self.for_target
                .push(Source::new(settings.root.join(files::PASSES), &flags));
        }
    }

    /// Leaves two lists beside the archive, with one item on each line.
    ///
    /// - `sources.txt` has the flags and then the files with which the verifier compiles the runtime for the host.
    /// - `standalone.txt` has every source and header of a runtime without Rust, which `cargo facc emit` hands out.
    pub fn write_lists(&self, settings: &Settings) {
        let mut paths = Vec::new();
        for source in self.codelets.iter().chain(&self.shared) {
            paths.push(source.path.display().to_string());
        }
        let for_host = [self.shared_flags.as_slice(), &paths].concat();
        write(&settings.out.join("sources.txt"), &for_host.join("\n"));

        paths.push(settings.root.join(files::NO_BACKEND).display().to_string());
        for header in &self.headers {
            paths.push(header.display().to_string());
        }
        write(&settings.out.join("standalone.txt"), &paths.join("\n"));
    }
}
