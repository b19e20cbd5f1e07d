//! Arrays that list the *sides* of a grid, as `dims` does in `plan_create(const int *dims, int count)`.
//!
//! The experiments give such an array blank space, and try its first entries like parameters. The guard then compares
//! the entries that a call reads, or the plan that was made from them, as it does any table.

use super::Callee;
use crate::analysis::Effects;
use crate::analysis::sources::Sources;
use crate::ir::{FunctionId, Slot, Type};
use crate::spec::{Argument, OptionMember, Port, Role};

/// Three sides, in an array that may count from one.
const ENTRIES: usize = 4;
/// The counts of sides that are tried first.
const COUNTS: [Argument; 2] = [Argument::Integer(2), Argument::Integer(3)];
/// Beside a count and a direction, another integer would most likely be the size itself.
const MOST_INTEGERS: usize = 2;

/// The parameter that may be such an array.
pub(super) fn parameter(sources: &Sources, id: FunctionId, effects: &Effects) -> Option<usize> {
    let signature = sources.signatures[&id];
    let slots = &signature.parameters;
    let integers = slots
        .iter()
        .filter(|it| matches!(it.kind, Type::Integer(_)));
    // A struct that is passed by value makes the IR number the parameters differently.
    let has_struct = slots
        .iter()
        .any(|it| matches!(it.kind, Type::Struct(_) | Type::Other(_)));
    if integers.count() > MOST_INTEGERS || has_struct || signature.region.is_some() {
        return None;
    }

    for (index, slot) in slots.iter().enumerate() {
        let access = effects.inputs[index];
        if let Some(entry) = entries(slot).first()
            && access.read
            && !access.written
            && !sources
                .uses
                .points_to_one(id, index, entry.kind.bytes() as u64)
            && sources.uses.multiplies_elements(id, index)
        {
            return Some(index);
        }
    }
    None
}

/// The entries that are tried, if the slot points to integers that are wide enough.
fn entries(array: &Slot) -> Vec<Slot> {
    let mut entries = Vec::new();
    if let Some(pointee) = array.kind.pointee()
        && let Some(integer) = pointee.number.as_deref()
        && integer.bytes >= 4
    {
        for index in 0..ENTRIES {
            entries.push(Slot {
                name: format!("{}[{index}]", array.name),
                spelling: integer.c_name.into(),
                kind: Type::Integer(integer.clone()),
            });
        }
    }
    entries
}

/// Adds a port for each entry of a function's own array.
pub(super) fn add_ports(ports: &mut Vec<Port>, array: usize) {
    ports[array].role = Role::Made;
    for (index, slot) in entries(&ports[array].slot).into_iter().enumerate() {
        ports.push(Port {
            within: Some((array, index * slot.kind.bytes())),
            role: Role::Held,
            slot,
        });
    }
}

impl Callee {
    /// Adds each entry of a constructor's array as a further argument.
    pub(super) fn add_sides(&mut self, array: usize, slot: &Slot) {
        for (index, slot) in entries(slot).into_iter().enumerate() {
            self.kinds.push(slot.kind.clone());
            self.choices.push(Vec::new());
            self.options.push(OptionMember {
                parameter: array,
                offset: index * slot.kind.bytes(),
                slot,
            });
        }
        self.mark_sides(array);
    }

    /// Notes that the last arguments are the entries of this array. An integer beside the array may count them.
    pub(super) fn mark_sides(&mut self, array: usize) {
        let first = self.kinds.len() - ENTRIES;
        self.sides = first..self.kinds.len();
        self.choices[first..].fill(vec![Argument::Integer(0)]);

        for neighbour in [array + 1, array.wrapping_sub(1)] {
            if neighbour < first && matches!(self.kinds[neighbour], Type::Integer(_)) {
                let choices = &mut self.choices[neighbour];
                choices.retain(|it| !COUNTS.contains(it));
                choices.splice(..0, COUNTS);
                break;
            }
        }
    }
}
