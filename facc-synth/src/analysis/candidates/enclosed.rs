//! The vectors of a C++ object that nothing but its transforms can look into.
//!
//! ```cpp
//! class Fft {
//!     std::vector<Complex> work;
//! public:
//!     void resize(size_t n) { work.resize(n); }
//!     void forward(Complex *data);
//! };
//! ```
//!
//! `privacy` asks what any code that has the plan may load, which is too coarse if the object is a part of a larger
//! one. But a vector owns its elements, so each way to them starts where a method names the member. The vector is
//! *enclosed* if all those places only size it, or are reached only through the class's transforms. An adapter need
//! not write such a vector. What the transforms themselves read there is left to `state`.

use super::{Candidate, opacity, sealing};
use crate::analysis::sources::{Sources, without_arguments};
use crate::ir::{FunctionId, Record};
use crate::spec::Root;

/// The offsets of the enclosed vectors in the object behind this root, if `transforms` are all replaced.
pub(crate) fn enclosed_vectors(
    sources: &Sources,
    candidate: &Candidate,
    root: Root,
    transforms: &[FunctionId],
) -> Vec<usize> {
    let Root::Port(port) = root else {
        return Vec::new();
    };
    let Some(class) = candidate.record(sources, port) else {
        return Vec::new();
    };

    // A caller that has the class could use a method that the library does not, and that is therefore not in the IR.
    if class.private_vectors.is_empty()
        || sources.is_named_by_unread_code(class)
        || !opacity::is_out_of_sight(sources, candidate.callee.id, class)
    {
        return Vec::new();
    }

    let methods = own_transforms(sources, candidate, class, transforms);
    let name = without_arguments(&class.name);
    let mut enclosed = Vec::new();
    for &offset in &class.private_vectors {
        let Some(users) = sources.uses.vector_users(&name, offset as u64) else {
            continue;
        };
        let entries = sources.uses.entries(users, &methods);
        if entries.contains(&candidate.callee.id) && entries.iter().all(|id| methods.contains(id)) {
            enclosed.push(offset);
        }
    }
    enclosed
}

/// The transforms that are given an object of this template, and that let no pointer into it go.
fn own_transforms(
    sources: &Sources,
    candidate: &Candidate,
    class: &Record,
    transforms: &[FunctionId],
) -> Vec<FunctionId> {
    let mut found = Vec::new();
    for &id in transforms {
        if !sources.signatures[&id].parameters.is_empty()
            && let Some(own) = sources.record_of(id, 0)
            && without_arguments(&own.name) == without_arguments(&class.name)
            && sealing::leaves_only_samples(sources, candidate, id, &[&own.name])
        {
            found.push(id);
        }
    }
    found
}
