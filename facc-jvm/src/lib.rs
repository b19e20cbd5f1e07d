//! Builds the Java agent of `cargo facc jvm`. This crate is not a public interface.
//!
//! Each module uses only those above it:
//!
//! | Module | Job |
//! |---|---|
//! | [`kernel`] | The form in which a function is handed from a front end to a back end. |
//! | `class`, `classpath` | Class files and jars. |
//! | `shape` | Where a kernel's inputs and results lie among the JVM's objects. |
//! | `translate` | Bytecode to a kernel. |
//! | `c` | A kernel to C. The headers that this includes are in the crate's folder `c`. |
//! | `find` | The functions and the methods that are worth translating. |
//! | `fft` | Judges a translated method, and writes the C that FACC's synthesis examines. |
//! | `agent` | The agent's generated Java, and its jar. The rest of its Java is in the crate's folder `java`. |
//! | [`report`] | What was accelerated and what was kept. |
//! | `build` | The only code that knows the order, and that runs tools. |

#![warn(clippy::disallowed_methods)]

mod agent;
mod build;
mod c;
mod class;
mod classpath;
mod fft;
mod find;
pub mod kernel;
pub mod report;
mod shape;
mod translate;

#[cfg(test)]
mod fuzz;

pub use build::{Adapter, Outcome, Program, Request, Synthesis, Synthesised, Tools, build};
