//! Corrects a refusal that is true only because an interpretation has taken a table for samples.
//!
//! Where no constructor is found, the indices in `x[order[i]]` are analysed as samples. "An index depends on the
//! samples' values" would then blame the function for what FACC could not make. Likewise, the analysis does not
//! always tell the scratch in a plan from its other members.

use super::admission::Judge;
use super::ports;
use crate::analysis::Effects;
use crate::spec::{Port, Role};
use facc_core::reason::{Reason, SampleUse};

/// The reason to give for an interpretation with these ports, which was refused for `reason`.
pub(super) fn corrected(
    judge: &mut Judge,
    ports: &[Port],
    effects: &Effects,
    reason: Reason,
) -> Reason {
    if matches!(reason, Reason::DependsOnSamples { .. })
        && let Some(entangled) = entangled(ports, effects)
    {
        return entangled;
    }

    let tables = integer_arrays(ports, effects);
    let has_floats = ports
        .iter()
        .filter_map(Port::element)
        .any(|it| it.scalar.is_float());
    if !matches!(reason, Reason::DependsOnSamples { .. }) || !has_floats || tables.is_empty() {
        return reason;
    }

    if let Some(parent) = tables.iter().find_map(|table| ports[*table].parent()) {
        let plan = &ports[parent].slot.name;
        return Reason::NoArgument(format!(
            "FACC found no function that it may run to make the tables in `{plan}`"
        ));
    }

    let mut with_tables = ports.to_vec();
    for table in tables {
        with_tables[table].role = Role::Made;
    }
    judge
        .admit(with_tables, &[], effects)
        .err()
        .unwrap_or(reason)
}

/// The truer reason, if samples seem to steer a function that also writes to its plan.
pub(super) fn entangled(ports: &[Port], effects: &Effects) -> Option<Reason> {
    let Some(Reason::DependsOnSamples {
        how: SampleUse::Branch | SampleUse::Index,
        at,
    }) = &effects.objection
    else {
        return None;
    };
    let mut accesses = ports.iter().zip(&effects.inputs);
    let (plan, _) = accesses.find(|(port, access)| port.role == Role::Made && access.written)?;
    Some(Reason::Entangled {
        plan: plan.slot.name.clone(),
        at: at.clone(),
    })
}

/// The arrays of integers that the function is given and reads.
fn integer_arrays(ports: &[Port], effects: &Effects) -> Vec<usize> {
    let mut arrays = Vec::new();
    for (index, port) in ports.iter().enumerate() {
        let has_integers = port.element().is_some_and(|it| !it.scalar.is_float());
        let access = effects.inputs[index];
        if has_integers && ports::is_given_array(port) && (access.read || access.loaded) {
            arrays.push(index);
        }
    }
    arrays
}
