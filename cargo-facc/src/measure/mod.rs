//! Times code on this machine.
//!
//! FACC's own kernels are linked into this program, and `kernel` calls them. The user's C is not: `originals` links each
//! of its functions into a small program of its own, the `racer`. Both use the one timer in `timing`.
//! A loop that sums comes with a program that times it, which `loops` runs.

pub mod arrays;
// Only the racer reads a harness. It is compiled here to be linted and tested.
#[cfg(any(clippy, test))]
#[allow(dead_code)]
mod harness;
pub mod kernel;
#[cfg(test)]
mod layouts;
mod loops;
pub mod machine;
mod native;
pub mod originals;
// Only linted here: `originals` compiles it into a program of its own.
#[cfg(clippy)]
#[expect(dead_code, unexpected_cfgs)]
mod racer;
mod size;
pub mod speedups;
pub mod timing;

pub use size::Size;
