//! The values to try for each parameter of a constructor.

use super::offers::{Offer, Supply};
use super::{Constructors, is_table};
use crate::analysis::candidates::{Callee, choices, is_void_pointer, sides};
use crate::ir::{FunctionId, Type};
use crate::spec::Argument;

/// What to assume of an array that a constructor fills and reads, and that meets no need.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum OtherTables {
    /// It would be passed blank, so the constructor cannot be used.
    AreBlank,
    /// It may be a second table of the client, whose need is not known yet.
    MayBeMetLater,
}

impl Constructors<'_, '_> {
    /// How to call a constructor so that it makes these supplies. `None` if it wants something that cannot be given.
    pub(super) fn callee(
        &self,
        id: FunctionId,
        supplies: &[Supply],
        other_tables: OtherTables,
    ) -> Option<Callee> {
        // A function that must not be run has no effects.
        let effects = self.effects(id)?;

        let mut callee = Callee {
            id,
            kinds: Vec::new(),
            choices: Vec::new(),
            options: Vec::new(),
            selectors: Vec::new(),
            sides: 0..0,
        };
        for (index, slot) in self.sources.signatures[&id].parameters.iter().enumerate() {
            let is_supply = supplies.iter().any(
                |supply| matches!(supply.offer, Offer::Out(at) | Offer::Fill(at) if at == index),
            );
            callee.kinds.push(slot.kind.clone());
            callee.choices.push(match slot.kind {
                _ if is_supply => vec![Argument::Space(index)],
                Type::Pointer(_) => vec![self.pointer_argument(id, index, other_tables)?],
                Type::Struct(_) => return None,
                _ => self.number_arguments(id, index),
            });
        }
        callee.mark_selectors(self.sources);

        if let Some(array) = sides::parameter(self.sources, id, effects) {
            callee.choices[array] = vec![Argument::Space(array)];
            callee.add_sides(array, &self.sources.signatures[&id].parameters[array]);
        }
        Some(callee)
    }

    /// A pointer that meets no need is null if it may be, and otherwise points to blank space. `None` if the
    /// constructor reads samples or a struct there.
    fn pointer_argument(
        &self,
        id: FunctionId,
        index: usize,
        other_tables: OtherTables,
    ) -> Option<Argument> {
        let slot = &self.sources.signatures[&id].parameters[index];
        let pointee = slot.kind.pointee()?;
        let access = self.effects(id)?.inputs[index];
        let is_array = (pointee.element.is_some() && !pointee.integer) || is_table(slot);
        let is_input = access.read && !access.filled;

        if (is_input || !is_array) && self.sources.uses.is_optional(id, index) {
            return Some(Argument::Null);
        }
        let can_be_blank = if is_array {
            !access.read || (access.filled && other_tables == OtherTables::MayBeMetLater)
        } else {
            !access.read || pointee.record.is_none()
        };
        can_be_blank.then_some(Argument::Space(index))
    }

    fn number_arguments(&self, id: FunctionId, index: usize) -> Vec<Argument> {
        let parameters = &self.sources.signatures[&id].parameters;
        let kind = &parameters[index].kind;
        let mut arguments = Vec::new();

        // Beside a `void *`, a `size_t` may tell how much room the caller gives for the plan.
        if let Type::Integer(integer) = kind {
            let is_word = integer.bytes as u64 == self.sources.program.pointer_bytes;
            let is_size = integer.bytes == 8 || (is_word && !integer.signed);
            if is_size && parameters.iter().any(|slot| is_void_pointer(&slot.kind)) {
                arguments.push(Argument::Room);
            }
        }

        // A flag that is baked into a table and stored as true or false shows itself at the value 2.
        let constants = self.sources.uses.compared_with(id, index);
        arguments.extend(choices(kind, constants.into_iter().chain([2])));
        arguments
    }
}
