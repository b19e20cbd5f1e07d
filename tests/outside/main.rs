//! FACC as a user meets it: from crates outside this workspace.

mod bad_input;
mod boards;
mod builds;
mod failures;
mod fftw;
mod flags;
mod maintainers;
mod manual;
mod project;
mod projects;
mod runtime;
mod targets;
mod wrappers;
