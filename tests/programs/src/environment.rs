//! Describes this program to facc-build, which then verifies adapters on the runtime that is linked here.

use facc_build::standalone::{Environment, Runtime};
use std::path::Path;

/// For libraries that are built in `out_dir`.
pub fn environment(out_dir: &Path) -> Environment {
    let runtime = Runtime {
        include: env!("RUNTIME_INCLUDE").into(),
        archive: env!("RUNTIME_ARCHIVE").into(),
        backend: env!("RUNTIME_BACKEND").into(),
        kernels: env!("RUNTIME_KERNELS").into(),
        stats: true,
        ..Runtime::default()
    };
    Environment::of_program("programs", env!("TARGET"), out_dir, runtime)
}
