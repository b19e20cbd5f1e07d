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
    if let Reason::DependsOnSamples { how, at } = &reason
        && matches!(how, SampleUse::Branch | SampleUse::Index)
        && let Some(plan) = written_plan(ports, effects)
    {
        return Reason::Entangled {
            plan: plan.slot.name.clone(),
            at: at.clone(),
        };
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

fn written_plan<'p>(ports: &'p [Port], effects: &Effects) -> Option<&'p Port> {
    for (port, access) in ports.iter().zip(&effects.inputs) {
        if port.role == Role::Made && access.written {
            return Some(port);
        }
    }
    None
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
