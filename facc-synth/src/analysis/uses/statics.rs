//! A local static variable of C++ that is a constant in all but its initialiser, such as `static double pi = acos(-1);`.
//!
//! Whichever call comes first gives it the same value. So it does not matter that an adapter leaves it unset.

use super::Uses;
use crate::ir::library::{self, Model};
use crate::ir::{FunctionId, GlobalId, Instruction, Kind, Operand};

/// How many calls of functions such as `std::acos` may lie between an initialiser and the C library.
const MOST_CALLS: usize = 3;

impl Uses<'_> {
    /// Whether a global is such a variable, or the flag that tells whether it has been initialised.
    pub fn is_late_constant(&self, global: GlobalId) -> bool {
        let own = &self.program.globals[global];
        let Some(name) = own
            .name
            .strip_prefix("_ZGVZ")
            .or(own.name.strip_prefix("_ZZ"))
        else {
            return false;
        };
        let find = |prefix: &str| {
            let mut all = self.program.globals.iter();
            all.position(|it| {
                it.name.strip_prefix(prefix) == Some(name) && (it.unit == own.unit || own.public)
            })
        };
        match (find("_ZZ"), find("_ZGVZ")) {
            (Some(variable), Some(_)) => self.has_one_constant_store(variable),
            _ => false,
        }
    }

    /// A variable with a flag has an initialiser that runs. If there is only one store, it is that.
    fn has_one_constant_store(&self, variable: GlobalId) -> bool {
        let address = Operand::Global(variable);
        if self.in_initialisers.contains(&address) {
            return false;
        }

        let mut stores = 0;
        for &(function, user) in self.mentions(address) {
            match user.kind {
                Kind::Load(load) if load.is_plain() => {}
                Kind::Store(store) if store.float.is_some() && user.operands[1] == address => {
                    if !self.is_from_constants(function, user.operands[0], 0) {
                        return false;
                    }
                    stores += 1;
                }
                // clang tells the optimiser that a `const` variable stays as it is.
                Kind::Call if self.program.model_of(user) == Some(Model::Nothing) => {}
                _ => return false,
            }
        }
        stores == 1
    }

    /// Whether a value is computed from constants alone. `depth` counts the calls that it lies in, whose arguments are such.
    fn is_from_constants(&self, function: FunctionId, value: Operand, depth: usize) -> bool {
        let Some(source) = self.program.functions[function].definition(value) else {
            return match value {
                Operand::Int(_) | Operand::Float(_) | Operand::Literal(_) => true,
                Operand::Register(_) => depth > 0,
                _ => false,
            };
        };

        let operands = match source.kind {
            Kind::Float { .. } | Kind::Convert { .. } => &source.operands[..],
            Kind::Call if self.is_mathematical(source, depth) => &source.operands[1..],
            _ => return false,
        };
        let mut operands = operands.iter();
        operands.all(|it| self.is_from_constants(function, *it, depth))
    }

    fn is_mathematical(&self, call: &Instruction, depth: usize) -> bool {
        let Some(id) = call.callee() else {
            return false;
        };
        let callee = &self.program.functions[id];
        if callee.body.is_none() {
            return library::is_mathematical(&callee.name);
        }

        let mut results = self.results(id).into_iter();
        library::is_standard(&callee.name)
            && callee.is_read
            && depth < MOST_CALLS
            && results.all(|(_, value)| self.is_from_constants(id, value, depth + 1))
    }
}
