//! Who can reach a function or a global: the call graph, and the ways into it from outside the sources.

use super::Uses;
use crate::ir::library::{Model, is_standard, model};
use crate::ir::{FunctionId, GlobalId, Instruction, Kind, Operand};
use std::collections::{BTreeSet, HashSet};

impl Uses<'_> {
    fn functions_mentioning(&self, symbol: Operand) -> BTreeSet<FunctionId> {
        let mentions = self.mentions(symbol).iter();
        mentions.map(|(function, _)| *function).collect()
    }

    /// The functions that name this global.
    pub fn functions_naming(&self, global: GlobalId) -> BTreeSet<FunctionId> {
        self.functions_mentioning(Operand::Global(global))
    }

    /// The functions that call this one or take its address.
    pub fn callers(&self, function: FunctionId) -> BTreeSet<FunctionId> {
        self.functions_mentioning(Operand::Function(function))
    }

    /// The functions that name this global, or a global whose initialiser leads to it. `None` if code outside the
    /// sources can do so too.
    pub fn accessors(&self, global: GlobalId) -> Option<BTreeSet<FunctionId>> {
        let mut pending = vec![global];
        let mut seen = vec![global];
        let mut found = BTreeSet::new();
        while let Some(held) = pending.pop() {
            if self.program.globals[held].public {
                return None;
            }
            found.extend(self.functions_naming(held));

            for (id, holder) in self.program.globals.iter().enumerate() {
                if holder.refers_to.contains(&Operand::Global(held)) && !seen.contains(&id) {
                    seen.push(id);
                    pending.push(id);
                }
            }
        }
        Some(found)
    }

    /// Whether any function or initialiser of the sources names this function.
    pub fn is_mentioned(&self, function: FunctionId) -> bool {
        let address = Operand::Function(function);
        !self.mentions(address).is_empty() || self.in_initialisers.contains(&address)
    }

    /// Whether a function can be called other than by a plain call in the sources.
    pub fn is_entry(&self, function: FunctionId) -> bool {
        let address = Operand::Function(function);
        if self.program.functions[function].public || self.in_initialisers.contains(&address) {
            return true;
        }
        let mut mentions = self.mentions(address).iter();
        mentions.any(|(_, user)| self.lets_escape(user, address))
    }

    /// The functions with so many parameters whose addresses the code that was read could store.
    pub fn possible_handlers(&self, parameters: usize) -> Vec<FunctionId> {
        let mut found = self.stored_functions(parameters);
        found.retain(|id| self.program.functions[*id].is_read);
        found
    }

    /// The same among all the functions of the sources.
    pub fn stored_functions(&self, parameters: usize) -> Vec<FunctionId> {
        let mut found = Vec::new();
        for (id, function) in self.program.functions.iter().enumerate() {
            let fits = matches!(&function.body, Some(body) if body.parameters == parameters);
            if fits && !is_standard(&function.name) && self.is_stored(id) {
                found.push(id);
            }
        }
        found
    }

    /// Whether an instruction takes the address of a function, or a variable of the sources starts with it.
    fn is_stored(&self, function: FunctionId) -> bool {
        let address = Operand::Function(function);
        let mut mentions = self.mentions(address).iter();
        let mut variables = self.program.globals.iter();
        mentions.any(|(_, user)| self.lets_escape(user, address))
            || self.in_initialisers.contains(&address)
                && variables
                    .any(|it| !it.name.starts_with("llvm.") && it.refers_to.contains(&address))
    }

    /// Whether an instruction does more with the address of a function than to call it, or to have `pthread_once` do so.
    fn lets_escape(&self, user: &Instruction, function: Operand) -> bool {
        if user.kind != Kind::Call {
            return true;
        }
        if !user.operands[1..].contains(&function) {
            return false;
        }
        match user.callee() {
            Some(callee) => model(&self.program.functions[callee].name) != Some(Model::Once),
            None => true,
        }
    }

    /// These functions and all that reach them, not looking past those in `stop`.
    pub fn reaching(
        &self,
        functions: BTreeSet<FunctionId>,
        stop: &[FunctionId],
    ) -> BTreeSet<FunctionId> {
        let mut pending: Vec<FunctionId> = functions.iter().copied().collect();
        let mut found = functions;
        while let Some(function) = pending.pop() {
            if stop.contains(&function) {
                continue;
            }
            for &(caller, _) in self.mentions(Operand::Function(function)) {
                if found.insert(caller) {
                    pending.push(caller);
                }
            }
        }
        found
    }

    /// The entry points from which these functions are reached. A function in `stop` counts as one.
    pub fn entries(
        &self,
        functions: BTreeSet<FunctionId>,
        stop: &[FunctionId],
    ) -> BTreeSet<FunctionId> {
        let mut found = self.reaching(functions, stop);
        found.retain(|function| stop.contains(function) || self.is_entry(*function));
        found
    }

    /// The units that define these functions, and all that they mention, directly or not.
    pub fn units_below(&self, functions: BTreeSet<FunctionId>) -> BTreeSet<usize> {
        self.units_of(functions.into_iter().map(Operand::Function).collect())
    }

    /// The same for functions and globals.
    pub fn units_of(&self, mut pending: Vec<Operand>) -> BTreeSet<usize> {
        let mut seen = HashSet::new();
        let mut units = BTreeSet::new();
        while let Some(operand) = pending.pop() {
            match operand {
                Operand::Function(id) if seen.insert(operand) => {
                    let function = &self.program.functions[id];
                    if function.body.is_some() {
                        units.insert(function.unit);
                    }
                    for instruction in function.instructions() {
                        pending.extend_from_slice(&instruction.operands);
                    }
                }
                Operand::Global(id) if seen.insert(operand) => {
                    let global = &self.program.globals[id];
                    // A weak definition is not `defined`, but it has a size and its unit is needed.
                    if global.defined || global.bytes > 0 {
                        units.insert(global.unit);
                    }
                    pending.extend_from_slice(&global.refers_to);
                }
                _ => {}
            }
        }
        units
    }
}
