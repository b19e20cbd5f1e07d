//! An index from each value to the instructions that use it, for questions about the whole program.
//!
//! The solver follows one entry point. These questions are about all the other code too: who else can write a global
//! (`writers`), who can reach a function or a global (`reach`), what is done with a parameter (`parameters`), and
//! what its callers pass there (`origins`).

mod addresses;
mod origins;
mod parameters;
mod reach;
mod statics;
mod vectors;
mod writers;

pub(crate) use origins::{Origin, Site, Source};

use super::answers::Answers;
use crate::ir::library::{Model, model};
use crate::ir::{FunctionId, GlobalId, Instruction, Kind, Operand, Program};
use std::collections::{HashMap, HashSet};

/// An operand, with the function that it is in. A register means nothing without that.
pub(super) type ValueIn = (FunctionId, Operand);

/// An instruction, with the function that it is in.
pub(super) type User<'p> = (FunctionId, &'p Instruction);

/// The function under which globals and functions are indexed, since they mean the same in all.
const ANY_FUNCTION: FunctionId = 0;

pub(crate) struct Uses<'p> {
    pub program: &'p Program,
    users: HashMap<ValueIn, Vec<User<'p>>>,
    /// The globals and functions whose address is in the initialiser of a global.
    in_initialisers: HashSet<Operand>,
    /// For each global, the answer of `is_constant`.
    constant: Vec<bool>,
    /// What the solver has found of this program so far.
    pub(super) answers: Answers,
}

/// The key of an operand in the index. Numbers have none.
fn key(function: FunctionId, operand: Operand) -> Option<ValueIn> {
    match operand {
        Operand::Register(_) => Some((function, operand)),
        Operand::Global(_) | Operand::Function(_) => Some((ANY_FUNCTION, operand)),
        _ => None,
    }
}

/// Whether an instruction can be left out of the index. Arithmetic on floats is most of an FFT and cannot lead to an
/// address, so it counts only as the use of a parameter.
fn is_irrelevant(instruction: &Instruction, parameters: usize) -> bool {
    if !matches!(instruction.kind, Kind::Float { .. }) {
        return false;
    }
    let mut operands = instruction.operands.iter();
    !operands.any(|operand| matches!(operand, Operand::Register(index) if *index < parameters))
}

fn index(program: &Program) -> HashMap<ValueIn, Vec<User<'_>>> {
    let mut users: HashMap<_, Vec<_>> = HashMap::new();
    for (id, function) in program.functions.iter().enumerate() {
        let Some(body) = &function.body else {
            continue;
        };
        for instruction in body.instructions() {
            if is_irrelevant(instruction, body.parameters) {
                continue;
            }
            for operand in &instruction.operands {
                if let Some(key) = key(id, *operand) {
                    users.entry(key).or_default().push((id, instruction));
                }
            }
        }
    }
    users
}

impl<'p> Uses<'p> {
    pub fn new(program: &'p Program) -> Uses<'p> {
        let mut uses = Uses {
            program,
            users: index(program),
            in_initialisers: HashSet::new(),
            constant: Vec::new(),
            answers: Answers::new(program),
        };
        for global in &program.globals {
            uses.in_initialisers.extend(&global.refers_to);
        }
        for id in 0..program.globals.len() {
            uses.constant.push(uses.is_never_written(id));
        }
        uses
    }

    /// Whether the global keeps its initial value, whatever is called.
    pub fn is_constant(&self, global: GlobalId) -> bool {
        self.constant[global]
    }

    /// The instructions that have this value as an operand, once for each time that they do.
    pub(super) fn users(&self, function: FunctionId, operand: Operand) -> &[User<'p>] {
        if let Some(key) = key(function, operand)
            && let Some(users) = self.users.get(&key)
        {
            return users;
        }
        &[]
    }

    /// The instructions, in any function, that have this global or function as an operand.
    pub(super) fn mentions(&self, symbol: Operand) -> &[User<'p>] {
        self.users(ANY_FUNCTION, symbol)
    }

    /// The calls that name this function as their callee.
    pub(super) fn calls_of(&self, function: FunctionId) -> impl Iterator<Item = User<'p>> {
        let mentions = self.mentions(Operand::Function(function)).iter().copied();
        mentions.filter(move |(_, user)| user.callee() == Some(function))
    }

    /// The values that a function returns.
    pub(super) fn results(&self, function: FunctionId) -> Vec<ValueIn> {
        let mut found = Vec::new();
        for instruction in self.program.functions[function].instructions() {
            if let (Kind::Return, &[value]) = (&instruction.kind, &instruction.operands[..]) {
                found.push((function, value));
            }
        }
        found
    }

    /// The parameters that receive this argument of a call, or `None` if the callee's code is not known.
    pub(super) fn receivers(&self, call: &Instruction, argument: Operand) -> Option<Vec<ValueIn>> {
        let callee = call.callee()?;
        let function = &self.program.functions[callee];
        let body = function.body.as_ref()?;
        if function.replaceable {
            return None;
        }

        let mut receivers = Vec::new();
        for (index, operand) in call.operands[1..].iter().enumerate() {
            if *operand != argument {
                continue;
            }
            // A variadic function reads its further arguments in ways that are not followed.
            if index >= body.parameters {
                return None;
            }
            receivers.push((callee, Operand::Register(index)));
        }
        Some(receivers)
    }

    /// As `receivers`, but a library function that does not write through the argument has none and is no obstacle.
    fn passed_on(&self, call: &Instruction, argument: Operand) -> Option<Vec<ValueIn>> {
        let function = &self.program.functions[call.callee()?];
        if function.body.is_some() {
            return self.receivers(call, argument);
        }
        match model(&function.name)? {
            Model::Copy | Model::Fill if call.operands[1] != argument => Some(Vec::new()),
            Model::Pure | Model::Print(_) | Model::Exit | Model::Free | Model::Allocate => {
                Some(Vec::new())
            }
            _ => None,
        }
    }
}
