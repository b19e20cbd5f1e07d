//! The libraries that the build script made, and their accelerated functions.

use facc_bench_support::harness::Harness;

pub struct Library {
    pub name: &'static str,
    /// The time of its whole build: synthesis, verification and compilation.
    pub seconds: f64,
    /// The peak memory of that build.
    pub megabytes: u64,
    pub functions: Vec<Function>,
}

pub struct Function {
    library: &'static str,
    name: &'static str,
    pub harness: &'static Harness,
}

impl Function {
    pub fn label(&self) -> String {
        format!("{}: {}", self.library, self.name)
    }
}

// This defines `all`, which returns the libraries.
include!(concat!(env!("OUT_DIR"), "/libraries.rs"));
