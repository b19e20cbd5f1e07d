//! The code that C++ runs to construct a variable at file scope, and to destroy it when the program ends.
//!
//! That code names the variable, but it need not share the state that a transform keeps there. The constructor has run
//! before any call, in the probe too. The destructor may read what the calls have left, if nothing comes of that.

use crate::analysis::sources::Sources;
use crate::analysis::{self, Assumptions, Effects};
use crate::ir::library::{Model, is_standard};
use crate::ir::{FunctionId, GlobalId, Program};
use std::collections::BTreeSet;

/// Whether a function does no more than construct this global when the library is loaded, and have it destroyed.
pub(crate) fn only_constructs(sources: &Sources, id: FunctionId, global: GlobalId) -> bool {
    if !runs_only_at_load(sources, id) {
        return false;
    }

    // The analysis follows the destructor from the call that registers it.
    let given = Assumptions {
        logs: true,
        ..Assumptions::default()
    };
    let effects = analysis::analyse(&sources.uses, id, &given);
    effects.hazard.is_none()
        && effects.objection.is_none()
        && !effects.prints
        && effects.writes.is_subset(&BTreeSet::from([global]))
        && effects.log.escapes.is_empty()
        && !may_exit(sources.program, &effects)
}

/// Whether only the initialisers that C++ makes for its units call this function.
fn runs_only_at_load(sources: &Sources, id: FunctionId) -> bool {
    let program = sources.program;
    let callers = sources.uses.callers(id);
    !sources.uses.is_entry(id)
        && !callers.is_empty()
        && callers.iter().all(|caller| {
            program.initialisers.contains(caller)
                && program.functions[*caller].name.starts_with("_GLOBAL__")
        })
}

/// Whether it may end the program as `assert` does. The exceptions of a container that fails to allocate do not count.
fn may_exit(program: &Program, effects: &Effects) -> bool {
    for &id in &effects.calls {
        for instruction in program.functions[id].instructions() {
            if program.model_of(instruction) == Some(Model::Exit)
                && !is_standard(&program.functions[id].name)
            {
                return true;
            }
        }
    }
    false
}
