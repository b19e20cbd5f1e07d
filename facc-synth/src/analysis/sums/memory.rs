//! Loads, stores and copies.

use super::state::{State, Value, as_type};
use super::walk::Walker;
use crate::ir::Transfer;
use facc_sums::Refusal;
use facc_sums::expression::{Id, MOST_LOOPS, Op, Type};
use facc_sums::loops::{self, Access, Claim, Write};

/// A longer block is not copied number by number.
const MOST_COPIED: i64 = 128;

pub(super) const ODD_TYPE: Refusal =
    "it is vectorised already, or has a type that FACC's kernels lack";

/// `None` for a struct, a vector or a number of an unusual size.
pub(super) fn type_of(transfer: Transfer) -> Option<Type> {
    let bits = u8::try_from(transfer.bytes * 8).ok()?;
    match (transfer.lane_bits, transfer.float) {
        (0, None) if transfer.pointer && transfer.bytes <= 8 => Some(Type::Pointer),
        (lane, _) if lane != u64::from(bits) => None,
        (32 | 64, Some(_)) => Some(Type::Float(bits)),
        (8 | 16 | 32 | 64, None) => Some(Type::Int(bits)),
        _ => None,
    }
}

fn check(transfer: Transfer) -> Result<(), Refusal> {
    if !transfer.is_plain() {
        return Err("it has a volatile or atomic access");
    }
    // Small structs are passed around as wider integers, with the alignment of their members.
    let is_aligned = transfer.align >= transfer.bytes.min(4);
    if !is_aligned || transfer.bytes > 16 || transfer.lane_bits > 64 || transfer.float == Some(2) {
        Err(ODD_TYPE)
    } else {
        Ok(())
    }
}

impl Walker<'_> {
    fn access(&mut self, address: Id, ty: Type) -> Access {
        let graph = &mut self.setting.graph;
        let bytes = graph.number(graph.bytes(ty));
        Access {
            address,
            bytes,
            ty: Some(ty),
        }
    }

    pub fn load(
        &mut self,
        state: &mut State,
        address: Id,
        transfer: Transfer,
    ) -> Result<Value, Refusal> {
        check(transfer)?;
        let holds_pair = self.slot_at(address).is_some_and(|slot| {
            let parts = self.overlapping(state, slot, 8);
            parts.len() == 2
                && parts.iter().any(|it| {
                    !self.setting.graph.is_false(it.1) && !self.setting.graph.is_load(it.1)
                })
        });
        match type_of(transfer) {
            Some(Type::Int(64)) if holds_pair => {
                self.load_parts(state, address, 8, 4).map(Value::Parts)
            }
            Some(ty) => self.load_one(state, address, ty).map(Value::One),
            None => self
                .load_parts(
                    state,
                    address,
                    transfer.bytes as i64,
                    transfer.float.map_or(4, |it| it as i64),
                )
                .map(Value::Parts),
        }
    }

    fn load_one(&mut self, state: &mut State, address: Id, ty: Type) -> Result<Id, Refusal> {
        if let Some(slot) = self.slot_at(address) {
            return Ok(self.read_slot(state, slot, ty));
        }

        // `std::min` gives one of two references.
        let graph = &mut self.setting.graph;
        if let (Op::Select, &[condition, yes, no]) = (graph.op(address), graph.operands(address)) {
            let mut values = Vec::new();
            for (test, arm) in [(condition, yes), (graph.not(condition), no)] {
                state.when.push(test);
                values.push(self.load_one(state, arm, ty)?);
                state.when.pop();
            }
            return Ok(self.setting.graph.select(condition, values[0], values[1]));
        }

        self.keep_in_memory(&[address], self.setting.graph.bytes(ty))?;
        let access = self.access(address, ty);
        self.note(state, Claim::Reads(access));
        Ok(loops::read(
            &mut self.setting.graph,
            &state.writes,
            self.scope,
            address,
            ty,
        ))
    }

    /// Some bytes as the numbers that were stored there, or else as integers of the usual size.
    fn load_parts(
        &mut self,
        state: &mut State,
        address: Id,
        bytes: i64,
        usual: i64,
    ) -> Result<Vec<(i64, Id)>, Refusal> {
        let mut parts = Vec::new();
        let mut offset = 0;
        while offset < bytes {
            let graph = &mut self.setting.graph;
            let place = graph.offset(address, offset);
            let known = match self.slot_at(place) {
                Some(slot) => state.slots.get(&slot).copied(),
                None => state
                    .writes
                    .iter()
                    .find(|it| it.address == place)
                    .map(|it| it.value),
            };

            let graph = &self.setting.graph;
            let size = [usual, 4, 2, 1]
                .into_iter()
                .find(|it| offset + it <= bytes && offset % it == 0)
                .unwrap_or(1);
            let stored = known
                .map(|it| super::state::stored_type(graph, it))
                .filter(|ty| offset + graph.bytes(*ty) <= bytes);
            let ty = stored.unwrap_or(Type::Int(8 * size as u8));
            parts.push((offset, self.load_one(state, place, ty)?));
            offset += self.setting.graph.bytes(ty);
        }
        Ok(parts)
    }

    /// Bytes that were copied or cleared before their type was known. They start so far into `value`.
    pub fn copied(&mut self, state: &State, value: Id, offset: i64, ty: Type) -> Id {
        let graph = &mut self.setting.graph;
        if graph.is_false(value) {
            let zero = graph.integer(0, Type::Int(64));
            return as_type(graph, zero, ty);
        }
        let Op::Load(scope) = *graph.op(value) else {
            return graph.retype(value, ty);
        };

        let address = graph.offset(graph.operand(value, 0), offset);
        let access = self.access(address, ty);
        self.note(state, Claim::Reads(access));
        self.setting.graph.load(scope, address, ty)
    }

    pub fn store(
        &mut self,
        state: &mut State,
        address: Id,
        value: Value,
        transfer: Transfer,
    ) -> Result<(), Refusal> {
        check(transfer)?;
        match (value, type_of(transfer)) {
            (Value::One(value), Some(ty)) => {
                let value = as_type(&mut self.setting.graph, value, ty);
                self.store_one(state, address, value)
            }
            (Value::Parts(parts), _) => self.store_parts(state, address, &parts),
            (Value::One(_), None) => Err(ODD_TYPE),
        }
    }

    fn store_parts(
        &mut self,
        state: &mut State,
        address: Id,
        parts: &[(i64, Id)],
    ) -> Result<(), Refusal> {
        for (offset, value) in parts {
            let place = self.setting.graph.offset(address, *offset);
            self.store_one(state, place, *value)?;
        }
        Ok(())
    }

    fn store_one(&mut self, state: &mut State, address: Id, value: Id) -> Result<(), Refusal> {
        if let Some(slot) = self.slot_at(address) {
            self.write_slot(state, slot, value);
            return Ok(());
        }
        // Some code stores to address zero to crash on purpose.
        if self.setting.graph.is_false(address) {
            self.note_stop(state, true);
            return Ok(());
        }

        let ty = super::state::stored_type(&self.setting.graph, value);
        self.keep_in_memory(&[address, value], self.setting.graph.bytes(ty))?;
        self.write(state, address, Vec::new(), value);
        Ok(())
    }

    fn write(&mut self, state: &mut State, address: Id, counters: Vec<Id>, value: Id) {
        let access = self.access(
            address,
            super::state::stored_type(&self.setting.graph, value),
        );
        self.note(state, Claim::Writes(access));
        let condition = self.setting.graph.truth(true);
        let write = Write {
            address,
            counters,
            value,
            condition,
        };
        loops::store(&mut self.setting.graph, &mut state.writes, write);
    }

    /// `memcpy` or `memmove`.
    pub fn copy(&mut self, state: &mut State, to: Id, from: Id, bytes: Id) -> Result<(), Refusal> {
        if let Some(bytes @ 0..=MOST_COPIED) = self.setting.graph.as_constant(bytes) {
            let parts = self.load_parts(state, from, bytes, 4)?;
            return self.store_parts(state, to, &parts);
        }
        self.keep_in_memory(&[from], 4)?;
        self.note(
            state,
            Claim::Reads(Access {
                address: from,
                bytes,
                ty: None,
            }),
        );
        self.write_block(state, to, bytes)
    }

    /// `memset`
    pub fn fill(&mut self, state: &mut State, to: Id, byte: Id, bytes: Id) -> Result<(), Refusal> {
        let graph = &mut self.setting.graph;
        let length = graph
            .as_constant(bytes)
            .filter(|it| graph.is_false(byte) && it % 4 == 0);
        let element = match graph.op(to) {
            Op::Local(number) => self
                .variables
                .in_memory
                .get(&self.variables.met[*number].0)
                .copied(),
            _ => None,
        };

        match (length, element) {
            (Some(length), Some(size))
                if self.loops_made + 1 < MOST_LOOPS && length % size == 0 =>
            {
                self.loops_made += 1;
                let count = graph.number(length / size);
                let counter = graph.counter(self.loops_made, count);
                let (address, zero) = (
                    graph.combine(&[(to, 1), (counter, size)], 0),
                    graph.integer(0, Type::Int(8 * size as u8)),
                );
                self.write(state, address, vec![counter], zero);
                Ok(())
            }
            (Some(length @ 0..=MOST_COPIED), None) => {
                let zero = graph.integer(0, Type::Int(32));
                let parts: Vec<(i64, Id)> = (0..length)
                    .step_by(4)
                    .map(|offset| (offset, zero))
                    .collect();
                self.store_parts(state, to, &parts)
            }
            _ => self.write_block(state, to, bytes),
        }
    }

    /// A write whose bytes are not followed. The guard sees to it that no sum reads them.
    fn write_block(&mut self, state: &mut State, to: Id, bytes: Id) -> Result<(), Refusal> {
        self.keep_in_memory(&[to], 4)?;
        let graph = &self.setting.graph;
        if graph
            .base(to)
            .is_some_and(|it| matches!(graph.op(it), Op::Local(_)))
        {
            return Err("it uses a local array in a way that FACC cannot follow");
        }
        self.note(
            state,
            Claim::Writes(Access {
                address: to,
                bytes,
                ty: None,
            }),
        );
        self.note(state, Claim::Calls);
        Ok(())
    }
}
