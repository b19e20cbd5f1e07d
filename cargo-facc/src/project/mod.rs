pub mod builds;
pub mod cargo;
pub mod package;
