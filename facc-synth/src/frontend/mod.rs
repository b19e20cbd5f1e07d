//! One folder for each language that FACC reads and writes.

pub(crate) mod c;
