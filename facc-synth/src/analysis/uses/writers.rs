//! Who may write to a global, a struct or what a pointer leads to.
//!
//! Effects decide this, not the shape of a function. One that lets the address out of sight counts as a writer, since
//! anything may be done with it from then on.

use super::{ANY_FUNCTION, Uses, ValueIn};
use crate::ir::library::{Model, model};
use crate::ir::{FunctionId, GlobalId, Instruction, Kind, MemberId, Operand};
use std::collections::{BTreeMap, BTreeSet, HashSet};

/// Which memory a search for writers watches.
#[derive(Clone, Copy, PartialEq)]
enum Depth {
    /// Only what the addresses point to.
    Shallow,
    /// Also all that pointers in there lead to.
    Deep,
}

/// What an instruction does with an address.
enum Handling {
    /// It may write through the address, or lets it out of sight.
    Writes,
    /// It does no more than read through it, or compare it.
    Reads,
    /// Its result is an address that must be watched too.
    Derives,
    /// It passes the address to these parameters.
    Passes(Vec<ValueIn>),
}

impl Uses<'_> {
    /// Whether the global is defined as constant, or no code can name it but code that only reads it.
    pub(super) fn is_never_written(&self, id: GlobalId) -> bool {
        let global = &self.program.globals[id];
        if !global.defined {
            return false;
        }
        if global.constant {
            return true;
        }

        let address = Operand::Global(id);
        if global.public || self.in_initialisers.contains(&address) {
            return false;
        }
        let writers = self.writers(vec![(ANY_FUNCTION, address)], Depth::Shallow);
        writers.is_empty()
    }

    /// The functions that write through these addresses or those computed from them, or let one out of sight.
    fn writers(&self, mut pending: Vec<ValueIn>, depth: Depth) -> BTreeSet<FunctionId> {
        let mut seen: HashSet<ValueIn> = pending.iter().copied().collect();
        let mut found = BTreeSet::new();
        while let Some((owner, address)) = pending.pop() {
            for &(function, user) in self.users(owner, address) {
                match self.handling(function, user, address, depth) {
                    Handling::Writes => {
                        found.insert(function);
                    }
                    Handling::Reads => {}
                    Handling::Derives => {
                        if let Some(result) = user.value()
                            && seen.insert((function, result))
                        {
                            pending.push((function, result));
                        }
                    }
                    Handling::Passes(receivers) => {
                        for receiver in receivers {
                            if seen.insert(receiver) {
                                pending.push(receiver);
                            }
                        }
                    }
                }
            }
        }
        found
    }

    fn handling(
        &self,
        function: FunctionId,
        user: &Instruction,
        address: Operand,
        depth: Depth,
    ) -> Handling {
        match &user.kind {
            // Memory that is read as volatile is expected to change unseen.
            Kind::Load(load) if load.volatile => Handling::Writes,
            Kind::Load(load) if load.pointer && depth == Depth::Deep => Handling::Derives,
            Kind::Load(_) | Kind::Compare(..) | Kind::Switch => Handling::Reads,
            Kind::Address { .. } if user.operands[0] != address => Handling::Reads,
            Kind::Address { .. } | Kind::Copy | Kind::Phi(_) | Kind::Rearrange | Kind::Select => {
                Handling::Derives
            }
            Kind::Call if depth == Depth::Deep && self.may_copy_pointer(function, user) => {
                Handling::Writes
            }
            Kind::Call => match self.passed_on(user, address) {
                Some(receivers) => Handling::Passes(receivers),
                None => Handling::Writes,
            },
            _ => Handling::Writes,
        }
    }

    /// Whether a call is a `memcpy` to a variable from which a pointer is then loaded as it is, not as a member. That
    /// takes a pointer out of the watched memory without a load from there.
    fn may_copy_pointer(&self, function: FunctionId, call: &Instruction) -> bool {
        let [Operand::Function(callee), mut destination, ..] = call.operands[..] else {
            return false;
        };
        if model(&self.program.functions[callee].name) != Some(Model::Copy) {
            return false;
        }

        while let Some(cast) = self.program.functions[function].definition(destination)
            && cast.kind == Kind::Copy
        {
            destination = cast.operands[0];
        }
        let mut users = self.users(function, destination).iter();
        users.any(|(_, user)| matches!(user.kind, Kind::Load(load) if load.pointer))
    }

    /// How many instructions of the program store to this member.
    pub fn stores_to(&self, member: MemberId) -> usize {
        let mut count = 0;
        for function in &self.program.functions {
            for instruction in function.instructions() {
                if matches!(instruction.kind, Kind::Store(store) if store.member == Some(member)) {
                    count += 1;
                }
            }
        }
        count
    }

    /// The functions that may write to a global.
    pub fn global_setters(&self, global: GlobalId) -> BTreeSet<FunctionId> {
        self.writers(
            vec![(ANY_FUNCTION, Operand::Global(global))],
            Depth::Shallow,
        )
    }

    /// For each member that holds an integer, the functions that store to it.
    pub fn integer_writers(&self) -> BTreeMap<MemberId, BTreeSet<FunctionId>> {
        let mut found: BTreeMap<MemberId, BTreeSet<FunctionId>> = BTreeMap::new();
        for (id, function) in self.program.functions.iter().enumerate() {
            for instruction in function.instructions() {
                if let Kind::Store(store) = instruction.kind
                    && let Some(member) = store.member
                    && !store.pointer
                    && store.float.is_none()
                {
                    found.entry(member).or_default().insert(id);
                }
            }
        }
        found
    }

    /// The functions that take a member of a struct of this name.
    pub fn record_users(&self, name: &str) -> BTreeSet<FunctionId> {
        let mut found = BTreeSet::new();
        for (id, function) in self.program.functions.iter().enumerate() {
            if function.instructions().any(|it| it.takes_member_of(name)) {
                found.insert(id);
            }
        }
        found
    }

    /// The functions that take a member of a struct of this name and write to it, or to what it points to, themselves
    /// or through a callee.
    pub fn record_writers(&self, name: &str) -> BTreeSet<FunctionId> {
        let mut found = BTreeSet::new();
        for (id, function) in self.program.functions.iter().enumerate() {
            let mut members = Vec::new();
            for instruction in function.instructions() {
                if instruction.takes_member_of(name)
                    && let Some(member) = instruction.value()
                {
                    members.push((id, member));
                }
            }
            if !self.writers(members, Depth::Deep).is_empty() {
                found.insert(id);
            }
        }
        found
    }

    /// The functions that write through a pointer, or to what lies behind it, that is the result of an instruction for
    /// which `gives_pointer` is true.
    pub fn writers_through(
        &self,
        gives_pointer: impl Fn(FunctionId, &Instruction) -> bool,
    ) -> BTreeSet<FunctionId> {
        let mut pointers = Vec::new();
        for (id, function) in self.program.functions.iter().enumerate() {
            for instruction in function.instructions() {
                if gives_pointer(id, instruction)
                    && let Some(pointer) = instruction.value()
                {
                    pointers.push((id, pointer));
                }
            }
        }
        self.writers(pointers, Depth::Deep)
    }

    /// Whether a function may write through a parameter, to what it points to or to what lies behind that.
    pub fn writes_through(&self, function: FunctionId, parameter: usize) -> bool {
        let pointer = (function, Operand::Register(parameter));
        !self.writers(vec![pointer], Depth::Deep).is_empty()
    }
}
