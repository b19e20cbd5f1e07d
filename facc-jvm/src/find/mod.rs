//! Finds what is worth translating, by how code is used and by its types, and never by its name.

mod functions;
mod transforms;

pub use functions::{Found, functions};
pub use transforms::{Methods, has_butterflies};

use crate::classpath::MethodRef;
use crate::kernel::Place;

/// A method's first line.
pub fn place_of(method: &MethodRef) -> Place {
    match method.code() {
        Some(code) => method.class.place(code, 0),
        None => Place::default(),
    }
}
