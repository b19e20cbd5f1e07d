//! The program's surroundings: environment variables, files and the terminal.

pub mod env;
pub mod files;
pub mod progress;
