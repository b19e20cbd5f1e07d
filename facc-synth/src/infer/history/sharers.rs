//! Finds the other entry points of a library that touch the globals that a function writes.

use crate::analysis::candidates::{self, Candidate};
use crate::analysis::sources::Sources;
use crate::ir::FunctionId;
use facc_core::hint::{Claim, Hint};
use facc_core::reason::Reason;

/// The other entry points that touch a function's state.
#[derive(Default)]
pub(crate) struct Sharers {
    pub transforms: Vec<FunctionId>,
    /// Those that only clear it.
    pub resetters: Vec<FunctionId>,
    /// A hint that vouches for some of the state.
    pub hint: Option<Hint>,
}

/// Fails if anything but `transforms` and resetters can see the state, and no hint vouches for it.
pub(crate) fn sharers(
    sources: &Sources,
    candidate: &Candidate,
    transforms: &[FunctionId],
    hints: &[&Hint],
) -> Result<Sharers, Reason> {
    let id = candidate.callee.id;
    let mut sharers = Sharers::default();
    let mut missing = Vec::new();

    for global in candidate.private_writes() {
        if sources.uses.is_late_constant(global) {
            continue;
        }
        let name = sources.program.globals[global].c_name();
        let hint = Hint::new(sources.name(id), Claim::Scratch, name);
        let is_vouched = hints.contains(&&hint);
        let accessors = sources.uses.accessors(global);
        if is_vouched {
            sharers.hint = Some(hint);
        } else if accessors.is_none() {
            // Code outside the library may see it.
            missing.push(hint);
        }

        let mut accessors = accessors.unwrap_or_default();
        accessors.retain(|other| !candidates::only_constructs(sources, *other, global));
        for other in sources.uses.entries(accessors, transforms) {
            if other == id {
                continue;
            }
            if transforms.contains(&other) {
                add_once(&mut sharers.transforms, other);
            } else if candidates::is_resetter(sources, other) {
                add_once(&mut sharers.resetters, other);
            } else if !is_vouched {
                return Err(Reason::SharedState {
                    state: name.into(),
                    with: sources.name(other).into(),
                });
            }
        }
    }

    if !missing.is_empty() {
        return Err(Reason::Scratch(missing));
    }
    Ok(sharers)
}

fn add_once(functions: &mut Vec<FunctionId>, id: FunctionId) {
    if !functions.contains(&id) {
        functions.push(id);
    }
}
