pub mod arrays;
pub mod kernel;
pub mod machine;
pub mod originals;
pub mod size;
pub mod timing;

// Only checked here: `originals` compiles it into a program of its own.
#[cfg(clippy)]
#[expect(dead_code, unexpected_cfgs)]
mod racer;
