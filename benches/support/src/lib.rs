//! What the benchmarks share, with each other and with `cargo facc`.
//!
//! The timer, the plotter and the reader of harnesses are cargo-facc's. They are included by path, since a dependency on
//! that package would turn on its back ends, and a benchmark must be able to choose its own.

pub mod child;
pub mod contest;
#[path = "../../../cargo-facc/src/measure/harness.rs"]
pub mod harness;
#[path = "../../../cargo-facc/src/render/plot.rs"]
pub mod plot;
#[path = "../../../cargo-facc/src/measure/timing.rs"]
pub mod timing;
