//! Runs test cases against compiled code.

pub(crate) mod experiment;
pub(crate) mod probe;
