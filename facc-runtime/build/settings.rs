//! What Cargo's features and environment ask of the runtime. No other module reads the environment.

#![allow(
    clippy::disallowed_methods,
    reason = "this is the one module that reads the environment"
)]

use crate::fail;
use std::env;
use std::path::PathBuf;

const BOARDS: [&str; 2] = ["powerquad", "ffta"];
const DEFAULT_ARENA_BYTES: usize = 32768;
const MOST_JOBS: usize = 8;

/// What computes the transforms that FACC's own kernels do not take.
#[derive(Clone, Copy, PartialEq)]
pub enum Kernels {
    Fftw,
    Rustfft,
    /// Plain C, which stands in for rustfft in an unoptimised build.
    Portable,
    None,
}

impl Kernels {
    pub fn name(self) -> &'static str {
        match self {
            Kernels::Fftw => "fftw",
            Kernels::Rustfft => "rustfft",
            Kernels::Portable => "portable",
            Kernels::None => "none",
        }
    }

    /// The value of `FACC_NATIVE`, which tells `fused.c` what competes with FACC's own kernels for each size.
    pub fn as_native_macro(self) -> u8 {
        match self {
            Kernels::Fftw => 0,
            Kernels::Rustfft => 1,
            Kernels::Portable | Kernels::None => 2,
        }
    }
}

pub struct Settings {
    /// The folder of this crate.
    pub root: PathBuf,
    pub out: PathBuf,
    pub target: String,
    /// Whether the target has no operating system.
    pub is_bare: bool,
    /// Cargo's list of the target's features.
    pub target_features: String,
    pub has_native: bool,
    pub has_stats: bool,
    pub has_model: bool,
    pub kernels: Kernels,
    /// The description of the board that a feature selects.
    pub board: Option<PathBuf>,
    /// How many compilers may run at once.
    pub jobs: usize,
}

impl Settings {
    pub fn from_environment() -> Settings {
        let root = PathBuf::from(variable("CARGO_MANIFEST_DIR"));
        let is_bare = variable("CARGO_CFG_TARGET_OS") == "none";
        let board = board().map(|name| root.join("boards").join(name).join("board.toml"));

        Settings {
            root,
            out: variable("OUT_DIR").into(),
            target: variable("TARGET"),
            is_bare,
            target_features: variable("CARGO_CFG_TARGET_FEATURE"),
            has_native: has_feature("native"),
            has_stats: has_feature("stats"),
            has_model: has_feature("model"),
            // rustfft and FFTW need `std`.
            kernels: if is_bare {
                Kernels::None
            } else {
                hosted_kernels()
            },
            board,
            jobs: variable("NUM_JOBS")
                .parse()
                .unwrap_or(1)
                .clamp(1, MOST_JOBS),
        }
    }

    /// Whether the compiler may have no C library for the target. Emscripten brings its own.
    pub fn needs_own_headers(&self) -> bool {
        self.target.starts_with("wasm") && !self.target.contains("emscripten")
    }

    /// The back end as reports name it.
    pub fn backend(&self) -> &'static str {
        match (self.kernels, self.has_native) {
            (Kernels::Fftw, true) => "fftw+native",
            (Kernels::Fftw, false) => "fftw",
            (Kernels::Rustfft, true) => "native+rustfft",
            (Kernels::Portable | Kernels::None, true) => "native",
            (Kernels::Rustfft | Kernels::Portable, false) => "rustfft",
            (Kernels::None, false) => "none",
        }
    }
}

fn variable(name: &str) -> String {
    env::var(name).unwrap_or_default()
}

fn has_feature(feature: &str) -> bool {
    env::var_os(format!("CARGO_FEATURE_{}", feature.to_uppercase())).is_some()
}

fn hosted_kernels() -> Kernels {
    if has_feature("fftw") {
        return Kernels::Fftw;
    }
    if !has_feature("rustfft") {
        return Kernels::None;
    }

    // Unoptimised rustfft is slower than the unoptimised C that it would replace.
    if variable("OPT_LEVEL") != "0" {
        Kernels::Rustfft
    } else if has_feature("native") {
        Kernels::None
    } else {
        Kernels::Portable
    }
}

fn board() -> Option<&'static str> {
    let mut boards = BOARDS.to_vec();
    boards.retain(|board| has_feature(board));
    if boards.len() > 1 {
        fail(&format!(
            "the features `{}` are both on, and a program runs on one board\n\
             help: turn one off; features add up across crates, and `cargo tree -e features -i facc` shows who asks for each",
            boards.join("` and `")
        ));
    }
    boards.pop()
}

/// The bytes that plans and scratch may take where there is no heap.
pub fn arena_bytes() -> usize {
    println!("cargo:rerun-if-env-changed=FACC_ARENA");
    let Ok(given) = env::var("FACC_ARENA") else {
        return DEFAULT_ARENA_BYTES;
    };

    match given.parse::<usize>() {
        Ok(bytes) if (1024..1 << 30).contains(&bytes) => bytes / 64 * 64,
        _ => fail(&format!(
            "FACC_ARENA is set to {given:?}\nhelp: give a number of bytes from 1024, or unset it"
        )),
    }
}
