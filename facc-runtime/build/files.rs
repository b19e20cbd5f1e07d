//! The one list of the runtime's hand-written C, by paths from the crate's root.
//!
//! Other packages learn of these files from the lists that the build script leaves beside the archive.

/// Compiled for every target.
pub const EVERYWHERE: &[&str] = &[
    "c/host/count.c",
    "c/host/engine.c",
    PROCESSOR,
    "c/host/switch.c",
    "c/host/thread.c",
    "c/guard/tables.c",
    "c/dft/back_end.c",
    "c/dft/bluestein.c",
    "c/dft/dft.c",
    "c/dft/everything.c",
    "c/dft/fixed.c",
    "c/dft/grid.c",
    PASSES,
    "c/dft/plan.c",
    "c/dft/portable.c",
    "c/dft/real.c",
    "c/dft/relatives.c",
    ROOTS,
    "c/dft/rows.c",
    "c/dft/warm_up.c",
];

/// The loops over samples. On x86-64 they are compiled a second time, for AVX2.
pub const PASSES: &str = "c/dft/passes.c";

/// The files whose loops the compiler is to vectorise.
pub const VECTORISED: &[&str] = &[
    PASSES,
    "c/dft/fixed.c",
    "c/dft/portable.c",
    "c/guard/fence.c",
];

/// Asks an x86-64 processor what it can do.
pub const PROCESSOR: &str = "c/host/processor.c";

/// The roots of unity for all tables.
pub const ROOTS: &str = "c/dft/roots.c";

/// Compiled where there is an operating system.
pub const HOSTED: &[&str] = &[
    "c/host/cache.c",
    "c/host/memory.c",
    "c/host/pages.c",
    "c/host/realtime.c",
    "c/host/scratch.c",
    "c/guard/fence.c",
    "c/guard/patterns.c",
    "c/guard/rounds.c",
    "c/guard/sketch.c",
    "c/guard/trial.c",
    "c/guard/verdicts.c",
    "c/guard/waves.c",
    "c/sum/level.c",
    "c/sum/pack.c",
    "c/sum/panel.c",
];

/// Holds plans and scratch in a static arena where there is no operating system.
pub const BARE: &str = "c/host/bare.c";

/// Takes the place of `src/backend` where neither rustfft nor FFTW is used.
pub const NO_BACKEND: &str = "c/dft/no_backend.c";

/// Takes the place of the generated codelets without the `native` back end.
pub const NO_CODELETS: &str = "c/dft/no_codelets.c";

/// Plans and runs the generated kernels of the `native` back end. It needs nothing else of the runtime but `ROOTS` and
/// `PROCESSOR`.
pub const NATIVE_PLANNER: &[&str] = &[
    "c/dft/native/choose.c",
    "c/dft/native/columns.c",
    "c/dft/native/convolution.c",
    "c/dft/native/machine.c",
    "c/dft/native/passes.c",
    "c/dft/native/plan.c",
];

/// Joins the `native` back end to the rest of the runtime.
pub const NATIVE_GLUE: &[&str] = &["c/dft/across.c", "c/dft/fused.c", "c/dft/real_fused.c"];

/// Only ever included.
pub const HEADERS: &[&str] = &[
    "include/facc.h",
    "include/facc_backend.h",
    "include/facc_engine.h",
    "include/facc_engine.inc",
    "include/facc_lanes.h",
    "include/facc_native.h",
    "include/facc_parts.h",
    "include/facc_quick.h",
    "include/facc_sums.h",
    "include/facc_thread.h",
    "include/facc_thumb.h",
    "c/internal.h",
    "c/host/memory.h",
    "c/host/processor.h",
    "c/guard/fence.h",
    "c/guard/tables.h",
    "c/guard/trial.h",
    "c/dft/across.h",
    "c/dft/folds.inc",
    "c/dft/fused.h",
    "c/dft/passes.inc",
    "c/dft/portable.inc",
    "c/dft/roots.h",
    "c/dft/native/native.h",
    "c/sum/transpose.inc",
];

/// The folder with headers that take the place of the C library's on WebAssembly.
pub const LIBC: &str = "c/libc";
