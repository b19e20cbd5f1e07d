//! Checks the user's hints against what a function has turned out to do. An untrue hint fails the build.

use crate::analysis::candidates::{self, Candidate};
use crate::analysis::sources::Sources;
use crate::ir::FunctionId;
use crate::spec::Interface;
use facc_core::hint::{Claim, Hint};
use facc_core::reason::Reason;

pub(super) fn check(
    sources: &Sources,
    candidate: &Candidate,
    interface: &Interface,
    hints: &[&Hint],
    transforms: &[FunctionId],
) -> Result<(), Reason> {
    for &hint in hints {
        if hint.claim == Claim::Scratch && !may_write(sources, candidate, interface, &hint.subject)
        {
            let problem = "is contradicted: the function never writes to it";
            return Err(Reason::Contradicts(hint.clone(), problem.into()));
        }
    }
    for &hint in hints {
        if matches!(hint.claim, Claim::Headroom(_)) && !is_integer_input(interface, &hint.subject) {
            let problem = "is contradicted: that is not the input of a transform of integers";
            return Err(Reason::Contradicts(hint.clone(), problem.into()));
        }
    }

    // A plan that a hint calls opaque must have no function that sets its members.
    if let Some(plan) = &candidate.sealed
        && let Some(hint) = &plan.hint
    {
        for writer in candidates::writers(sources, candidate, plan, transforms) {
            if !transforms.contains(&writer)
                && candidates::is_setter(sources, candidate, plan, writer)
            {
                let problem = format!("is untrue: `{}` writes to it", sources.name(writer));
                return Err(Reason::Contradicts(hint.clone(), problem));
            }
        }
    }
    Ok(())
}

/// Whether the function may write to the array, plan or global of this name.
fn may_write(sources: &Sources, candidate: &Candidate, interface: &Interface, name: &str) -> bool {
    for (index, port) in interface.ports.iter().enumerate() {
        // An additional interpretation covers only some calls, and the hint may be about the others.
        if port.subject() == name
            && (port.element().is_some() || candidate.writes_behind(index) || candidate.additional)
        {
            return true;
        }
    }
    let globals = &sources.program.globals;
    let effects = &candidate.effects;
    let mut written = effects.writes.union(&effects.on_error_paths);
    written.any(|id| globals[*id].c_name() == name)
}

fn is_integer_input(interface: &Interface, name: &str) -> bool {
    let mut lanes = interface.inputs.iter().flat_map(|input| input.lanes());
    interface.is_fixed_point() && lanes.any(|lane| interface.port(lane.array).subject() == name)
}
