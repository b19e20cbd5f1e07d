//! The user's Cargo workspace.
//!
//! `package` builds one package in the ways that the commands need. `reports` builds nothing, and reads what earlier
//! builds have left in the target folder.

mod cargo;
pub mod package;
pub mod reports;
