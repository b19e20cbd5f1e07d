//! The one list of the runtime's hand-written C, by paths from the crate's root.
//!
//! Other packages learn of these files from the lists that the build script leaves beside the archive.

/// Compiled for every target.
pub const EVERYWHERE: &[&str] = &[
    "c/host/count.c",
    "c/host/engine.c",
    "c/host/switch.c",
    "c/guard/tables.c",
    "c/dft/bluestein.c",
    "c/dft/dft.c",
    "c/dft/fixed.c",
    "c/dft/grid.c",
    PASSES,
    "c/dft/plan.c",
    "c/dft/portable.c",
    "c/dft/real.c",
    "c/dft/relatives.c",
    "c/dft/rows.c",
];

/// The loops over samples. On x86-64 they are compiled a second time, for AVX2.
pub const PASSES: &str = "c/dft/passes.c";

/// Compiled where there is an operating system.
pub const HOSTED: &[&str] = &[
    "c/host/cache.c",
    "c/host/memory.c",
    "c/host/pages.c",
    "c/host/scratch.c",
    "c/guard/patterns.c",
    "c/guard/trial.c",
    "c/guard/verdicts.c",
    "c/guard/waves.c",
];

/// Holds plans and scratch in a static arena where there is no operating system.
pub const BARE: &str = "c/host/bare.c";

/// Takes the place of `src/backend` where neither rustfft nor FFTW is used.
pub const NO_BACKEND: &str = "c/dft/no_backend.c";

/// Plans and runs the generated kernels of the `native` back end. It needs nothing else of the runtime.
pub const NATIVE_PLANNER: &[&str] = &[
    "c/dft/native/choose.c",
    "c/dft/native/convolution.c",
    "c/dft/native/passes.c",
    "c/dft/native/plan.c",
    "c/dft/native/roots.c",
];

/// Joins the `native` back end to the rest of the runtime.
pub const NATIVE_GLUE: &[&str] = &["c/dft/fused.c", "c/dft/real_fused.c"];

/// Only ever included.
pub const HEADERS: &[&str] = &[
    "include/facc.h",
    "include/facc_backend.h",
    "include/facc_engine.h",
    "include/facc_engine.inc",
    "include/facc_native.h",
    "include/facc_quick.h",
    "include/facc_thumb.h",
    "c/internal.h",
    "c/host/memory.h",
    "c/guard/tables.h",
    "c/dft/folds.inc",
    "c/dft/fused.h",
    "c/dft/passes.inc",
    "c/dft/portable.inc",
    "c/dft/native/native.h",
];
