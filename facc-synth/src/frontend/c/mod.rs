//! C and C++: reads the sources, builds them for experiments, and writes adapters.

pub(crate) mod clang;
pub(crate) mod emit;
pub(crate) mod example;
pub(crate) mod prefilter;
pub(crate) mod probe;
pub(crate) mod region;
pub(crate) mod sums;
