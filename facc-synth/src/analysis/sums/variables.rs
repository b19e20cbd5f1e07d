//! The variables that a nest uses, and the inputs that it takes from the code around it.
//!
//! A variable is followed part by part as long as each access is at a fixed place in it. Otherwise it is *in memory*, like
//! any array of the caller's. That shows only on the way, and the walk then starts again.

use super::shape::{Shape, Touch};
use super::state::{Slot, State, stored_type};
use super::walk::{Frame, Walker};
use super::{Part, Source};
use crate::ir::source::{Class, Variable};
use crate::ir::{BlockId, FunctionId, GlobalId, Register};
use facc_core::text;
use facc_sums::Refusal;
use facc_sums::expression::{Id, Op, Type};
use std::collections::{BTreeMap, BTreeSet};

/// Not a true refusal: a variable has turned out to be in memory.
pub(super) const START_AGAIN: Refusal = "it uses too many local arrays";

type Key = (FunctionId, Register);

#[derive(Default)]
pub(super) struct Variables {
    /// The variables that have been met, each with its declaration if that lies outside the nest.
    pub met: Vec<(Key, Option<Variable>)>,
    /// Those that are in memory, each with the size of its elements.
    pub in_memory: BTreeMap<Key, i64>,
    /// The functions that have been followed.
    pub followed: BTreeSet<FunctionId>,
    /// Whether a function is being followed only to see if a pointer may lead to it.
    pub is_trying_targets: bool,
}

impl Walker<'_> {
    pub fn input(&mut self, source: Source, ty: Type) -> Id {
        match self.sources.iter().position(|it| *it == source) {
            Some(number) => self.setting.graph.leaf(Op::Input(number), ty),
            None => {
                let input = self.setting.add_input(source.name(), ty);
                self.sources.push(source);
                input
            }
        }
    }

    /// The address of a variable or a temporary.
    pub fn address_of(&mut self, frame: &Frame, register: Register) -> Result<Id, Refusal> {
        let (key, storage) = ((frame.function, register), &frame.shape.storage[&register]);
        let mut declared_outside = None;
        if self.calls.is_empty() && !frame.shape.is_inside(register, self.root.1) {
            let variable = storage
                .variable
                .clone()
                .ok_or("it uses a value that has no name")?;
            let own = &frame.shape.loops[&self.root.1];
            let escapes = storage
                .touches
                .iter()
                .any(|(point, touch)| *touch == Touch::Escape && !own.has(*point));
            if escapes || storage.bytes.is_none() || self.variables.in_memory.contains_key(&key) {
                return Ok(self.input(Source::Address(variable, storage.bytes), Type::Pointer));
            }
            declared_outside = Some(variable);
        }

        let met = &mut self.variables.met;
        let number = met.iter().position(|it| it.0 == key).unwrap_or(met.len());
        if number == met.len() {
            met.push((key, declared_outside));
        }
        Ok(self.setting.graph.leaf(Op::Local(number), Type::Pointer))
    }

    /// The address of a global, if the nest's code could name it.
    pub fn address_of_global(&mut self, id: GlobalId) -> Id {
        let global = &self.code.program.globals[id];
        let is_own_static = self.calls.is_empty()
            && global.name.split('.').next()
                == Some(&self.code.program.functions[self.root.0].name);
        let name = if global.at_file_scope() {
            global.source_name()
        } else {
            global.c_name().into()
        };
        let is_hidden = !self.calls.is_empty() && self.has_variable(&name);
        if !(global.at_file_scope() || is_own_static)
            || is_hidden
            || global.may_be_absent
            || !name.split("::").all(text::is_identifier)
        {
            return self.setting.graph.unknown(Type::Pointer);
        }

        let source = Source::Global {
            name,
            symbol: global.name.clone(),
            bytes: (global.bytes > 0).then_some(global.bytes as i64),
            is_constant: global.constant,
        };
        self.input(source, Type::Pointer)
    }

    /// Whether the nest's function has a variable of this name, which would hide a global.
    pub fn has_variable(&self, name: &str) -> bool {
        self.code
            .shape(self.root.0)
            .is_none_or(|shape| count_named(&shape, name) > 0)
    }

    /// The slot at an address, if that lies at a fixed place in a variable that is followed.
    pub fn slot_at(&self, address: Id) -> Option<Slot> {
        let graph = &self.setting.graph;
        let (terms, offset) = graph.terms(address);
        match terms[..] {
            [(base, 1)] => match graph.op(base) {
                Op::Local(number)
                    if !self
                        .variables
                        .in_memory
                        .contains_key(&self.variables.met[*number].0) =>
                {
                    Some((*number, offset))
                }
                _ => None,
            },
            _ => None,
        }
    }

    /// Fails, so that the walk starts again, if these expressions have the address of a variable that is followed.
    pub fn keep_in_memory(&mut self, roots: &[Id], element_bytes: i64) -> Result<(), Refusal> {
        let graph = &self.setting.graph;
        let mut waiting: Vec<Id> = roots.to_vec();
        let mut outcome = Ok(());
        while let Some(id) = waiting.pop() {
            match graph.op(id) {
                Op::Local(number)
                    if !self
                        .variables
                        .in_memory
                        .contains_key(&self.variables.met[*number].0) =>
                {
                    self.variables
                        .in_memory
                        .insert(self.variables.met[*number].0, element_bytes);
                    outcome = Err(START_AGAIN);
                }
                Op::Sum(..) | Op::Wrap => waiting.extend(
                    graph
                        .operands(id)
                        .iter()
                        .filter(|it| graph.ty(**it) == Type::Pointer),
                ),
                Op::Select if graph.ty(id) == Type::Pointer => {
                    waiting.extend(&graph.operands(id)[1..])
                }
                _ => {}
            }
        }
        outcome
    }

    /// The slots that share bytes with a range.
    pub fn overlapping(&self, state: &State, (number, offset): Slot, bytes: i64) -> Vec<(i64, Id)> {
        let graph = &self.setting.graph;
        let near = state
            .slots
            .range((number, offset - 7)..(number, offset + bytes));
        let touching =
            near.filter(|(slot, value)| slot.1 + graph.bytes(graph.ty(**value)) > offset);
        touching.map(|(slot, value)| (slot.1, *value)).collect()
    }

    pub fn write_slot(&mut self, state: &mut State, slot: Slot, value: Id) {
        let bytes = self.setting.graph.bytes(self.setting.graph.ty(value));
        for (offset, old) in self.overlapping(state, slot, bytes) {
            state.slots.remove(&(slot.0, offset));
            // What is left of a wider slot is no longer known.
            let end = offset + self.setting.graph.bytes(self.setting.graph.ty(old));
            for byte in (offset..slot.1).chain(slot.1 + bytes..end) {
                state
                    .slots
                    .insert((slot.0, byte), self.setting.graph.unknown(Type::Int(8)));
            }
        }
        state.slots.insert(slot, value);
    }

    pub fn read_slot(&mut self, state: &State, slot: Slot, ty: Type) -> Id {
        let bytes = self.setting.graph.bytes(ty);
        let parts = self.overlapping(state, slot, bytes);
        let graph = &mut self.setting.graph;
        let size = |id: Id| graph.bytes(graph.ty(id));
        let covered: i64 = parts.iter().map(|it| size(it.1)).sum();

        match parts[..] {
            [] => self.initial(slot, ty),
            [(offset, value)] if offset == slot.1 && stored_type(graph, value) == ty => value,
            [(offset, value)] if offset == slot.1 && covered == bytes => {
                self.copied(state, value, 0, ty)
            }
            [(offset, value)]
                if offset <= slot.1
                    && offset + covered >= slot.1 + bytes
                    && (graph.is_load(value) || graph.is_false(value)) =>
            {
                self.copied(state, value, slot.1 - offset, ty)
            }
            [(offset, low), (_, high)]
                if offset == slot.1 && covered == bytes && size(low) == 4 =>
            {
                let are_neighbours = graph.is_load(low) && graph.op(low) == graph.op(high) && {
                    let next = graph.offset(graph.operand(low, 0), 4);
                    next == graph.operand(high, 0)
                };
                if are_neighbours || graph.is_false(low) && graph.is_false(high) {
                    self.copied(state, low, 0, ty)
                } else {
                    graph.unknown(ty)
                }
            }
            _ => graph.unknown(ty),
        }
    }

    /// What a slot holds before the nest has written it.
    fn initial(&mut self, (number, offset): Slot, ty: Type) -> Id {
        match self.variables.met[number].1.clone() {
            Some(variable)
                if offset == 0 || matches!(variable.class, Class::Array | Class::Record) =>
            {
                self.input(
                    Source::Value(Part {
                        variable,
                        offset,
                        ty,
                    }),
                    ty,
                )
            }
            _ => self.setting.graph.unknown(ty),
        }
    }

    /// Whether anything may read a slot after a loop of this frame.
    pub fn is_read_after(
        &self,
        frame: &Frame,
        slot: Slot,
        ty: Type,
        head: BlockId,
        exit: BlockId,
    ) -> bool {
        let (function, register) = self.variables.met[slot.0].0;
        function != frame.function
            || frame.shape.is_read_after(
                register,
                (slot.1, self.setting.graph.bytes(ty)),
                head,
                exit,
            )
    }
}

pub(super) fn count_named(shape: &Shape, name: &str) -> usize {
    shape
        .storage
        .values()
        .flat_map(|it| &it.variable)
        .filter(|it| it.name == name)
        .count()
}
