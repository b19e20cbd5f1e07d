//! Questions about the whole program: who can write a global, and who can reach a function.

use crate::ir::library::{Model, model};
use crate::ir::{
    Compared, Conversion, FunctionId, GlobalId, Instruction, IntegerOperation, Kind, MemberId,
    Operand, Program,
};
use std::collections::{BTreeSet, HashMap, HashSet};

pub(crate) struct Uses<'p> {
    pub program: &'p Program,
    /// Where each global, function or register is an operand. A register is keyed with its function.
    users: HashMap<(FunctionId, Operand), Vec<(FunctionId, &'p Instruction)>>,
    /// Globals and functions whose address is in the first value of a global.
    listed: HashSet<Operand>,
    constant: Vec<bool>,
}

fn key(function: FunctionId, operand: Operand) -> (FunctionId, Operand) {
    (
        if matches!(operand, Operand::Register(_)) {
            function
        } else {
            0
        },
        operand,
    )
}

impl<'p> Uses<'p> {
    pub fn new(program: &'p Program) -> Uses<'p> {
        let mut users: HashMap<_, Vec<_>> = HashMap::new();
        for (id, function) in program.functions.iter().enumerate() {
            let parameters = function.body.as_ref().map_or(0, |body| body.parameters);
            for instruction in function.body.iter().flat_map(|body| body.instructions()) {
                // Arithmetic on floats cannot lead to an address, and it is most of an FFT.
                if matches!(instruction.kind, Kind::Float { .. })
                    && !instruction
                        .operands
                        .iter()
                        .any(|it| matches!(it, Operand::Register(at) if *at < parameters))
                {
                    continue;
                }
                for operand in instruction.operands.iter().filter(|o| {
                    matches!(
                        o,
                        Operand::Register(_) | Operand::Global(_) | Operand::Function(_)
                    )
                }) {
                    users
                        .entry(key(id, *operand))
                        .or_default()
                        .push((id, instruction));
                }
            }
        }
        let listed = program
            .globals
            .iter()
            .flat_map(|global| global.refers_to.iter().copied())
            .collect();
        let mut uses = Uses {
            program,
            users,
            listed,
            constant: Vec::new(),
        };
        let constant = program.globals.iter().enumerate().map(|(id, global)| {
            let address = Operand::Global(id);
            let hidden = !global.public && !uses.listed.contains(&address);
            global.defined
                && (global.constant || hidden && uses.writers(vec![(0, address)], false).is_empty())
        });
        uses.constant = constant.collect();
        uses
    }

    /// Whether the global keeps its first value, whatever is called.
    pub fn is_constant(&self, global: GlobalId) -> bool {
        self.constant[global]
    }

    pub(super) fn users(
        &self,
        function: FunctionId,
        operand: Operand,
    ) -> &[(FunctionId, &'p Instruction)] {
        self.users
            .get(&key(function, operand))
            .map_or(&[], Vec::as_slice)
    }

    /// The functions that write through these addresses, or let them out of sight. With `deep`,
    /// pointers that are loaded from there are followed too.
    fn writers(&self, mut pending: Vec<(FunctionId, Operand)>, deep: bool) -> BTreeSet<FunctionId> {
        let mut seen: HashSet<_> = pending.iter().copied().collect();
        let mut found = BTreeSet::new();
        while let Some((owner, address)) = pending.pop() {
            for &(user, instruction) in self.users(owner, address) {
                let result = instruction
                    .result
                    .map(|register| (user, Operand::Register(register)));
                let onward: Option<Vec<_>> = match &instruction.kind {
                    Kind::Load(transfer) if transfer.volatile => None,
                    Kind::Load(transfer) if transfer.pointer && deep => {
                        Some(result.into_iter().collect())
                    }
                    Kind::Load(_) | Kind::Compare(..) | Kind::Switch => Some(Vec::new()),
                    Kind::Address { .. } if instruction.operands[0] != address => Some(Vec::new()),
                    Kind::Address { .. }
                    | Kind::Copy
                    | Kind::Phi(_)
                    | Kind::Rearrange
                    | Kind::Select => Some(result.into_iter().collect()),
                    Kind::Call if deep && self.may_copy_pointer(user, instruction) => None,
                    Kind::Call => self.passed_on(instruction, address),
                    _ => None,
                };
                match onward {
                    Some(onward) => {
                        pending.extend(onward.into_iter().filter(|next| seen.insert(*next)))
                    }
                    None => drop(found.insert(user)),
                }
            }
        }
        found
    }

    /// Whether a call copies bytes to a variable from which a pointer is then loaded as it is, not as a member.
    fn may_copy_pointer(&self, function: FunctionId, call: &Instruction) -> bool {
        let [Operand::Function(callee), mut place, ..] = call.operands[..] else {
            return false;
        };
        let Some(body) = &self.program.functions[function].body else {
            return false;
        };
        while let Some(cast) = body.definition(place).filter(|it| it.kind == Kind::Copy) {
            place = cast.operands[0];
        }
        let loads_pointer =
            |(_, user): &(_, &Instruction)| matches!(user.kind, Kind::Load(load) if load.pointer);
        model(&self.program.functions[callee].name) == Some(Model::Copy)
            && self.users(function, place).iter().any(loads_pointer)
    }

    /// The parameters that receive this argument, or `None` if the callee's code is not known.
    pub(super) fn receivers(
        &self,
        call: &Instruction,
        argument: Operand,
    ) -> Option<Vec<(FunctionId, Operand)>> {
        let Operand::Function(callee) = call.operands[0] else {
            return None;
        };
        let function = &self.program.functions[callee];
        let body = function.body.as_ref().filter(|_| !function.replaceable)?;
        let positions = call.operands[1..]
            .iter()
            .enumerate()
            .filter(|(_, o)| **o == argument)
            .map(|(index, _)| index);
        positions
            .map(|index| (index < body.parameters).then_some((callee, Operand::Register(index))))
            .collect()
    }

    /// How many instructions of the program store to this member.
    pub(super) fn stores_to(&self, member: MemberId) -> usize {
        let bodies = self
            .program
            .functions
            .iter()
            .flat_map(|function| &function.body);
        let is_store = |it: &&Instruction| matches!(it.kind, Kind::Store(store) if store.member == Some(member));
        bodies
            .flat_map(|body| body.instructions())
            .filter(is_store)
            .count()
    }

    /// The parameters that receive this argument, or `None` if the callee may write through it.
    fn passed_on(
        &self,
        call: &Instruction,
        argument: Operand,
    ) -> Option<Vec<(FunctionId, Operand)>> {
        let Operand::Function(callee) = call.operands[0] else {
            return None;
        };
        let function = &self.program.functions[callee];
        match &function.body {
            Some(_) => self.receivers(call, argument),
            _ => match model(&function.name)? {
                Model::Copy | Model::Fill if call.operands[1] != argument => Some(Vec::new()),
                Model::Pure | Model::Print(_) | Model::Exit | Model::Free | Model::Allocate => {
                    Some(Vec::new())
                }
                _ => None,
            },
        }
    }

    /// The functions that take a member of a struct of this name, and write to it or to what it points
    /// to, themselves or through a callee.
    pub fn record_writers(&self, name: &str) -> BTreeSet<FunctionId> {
        let writes = |id: &FunctionId| {
            let instructions = self.program.functions[*id]
                .body
                .iter()
                .flat_map(|body| body.instructions());
            let members = instructions.filter(
                |i| matches!(&i.kind, Kind::Address { record: Some(record), .. } if record == name),
            );
            !self
                .writers(
                    members
                        .filter_map(|i| Some((*id, Operand::Register(i.result?))))
                        .collect(),
                    true,
                )
                .is_empty()
        };
        (0..self.program.functions.len()).filter(writes).collect()
    }

    /// The functions that write through a pointer that one of these instructions gives, or to what lies behind it.
    pub fn writers_through(
        &self,
        gives: impl Fn(FunctionId, &Instruction) -> bool,
    ) -> BTreeSet<FunctionId> {
        let mut pointers = Vec::new();
        for (id, function) in self.program.functions.iter().enumerate() {
            let instructions = function.body.iter().flat_map(|body| body.instructions());
            let results = instructions
                .filter(|it| gives(id, it))
                .filter_map(|it| it.result);
            pointers.extend(results.map(|register| (id, Operand::Register(register))));
        }
        self.writers(pointers, true)
    }

    /// The functions that take a member of a struct of this name.
    pub fn record_users(&self, name: &str) -> BTreeSet<FunctionId> {
        let is_member = |i: &Instruction| matches!(&i.kind, Kind::Address { record: Some(record), .. } if record == name);
        let uses = |id: &FunctionId| {
            self.program.functions[*id]
                .body
                .iter()
                .flat_map(|body| body.instructions())
                .any(is_member)
        };
        (0..self.program.functions.len()).filter(uses).collect()
    }

    /// The functions that name this global.
    pub fn mentioners(&self, global: GlobalId) -> BTreeSet<FunctionId> {
        self.users(0, Operand::Global(global))
            .iter()
            .map(|(user, _)| *user)
            .collect()
    }

    /// Whether a function may write through a parameter, to what it points to or to what lies behind that.
    pub fn writes_through(&self, function: FunctionId, parameter: usize) -> bool {
        !self
            .writers(vec![(function, Operand::Register(parameter))], true)
            .is_empty()
    }

    /// The struct that a function, or one that it hands a parameter to, takes that parameter to point to.
    pub fn cast_of(&self, function: FunctionId, parameter: usize) -> Option<&'p str> {
        let mut seen = vec![(function, Operand::Register(parameter))];
        let mut next = 0;
        while let Some(&(owner, pointer)) = seen.get(next) {
            for &(user, instruction) in self.users(owner, pointer) {
                let onward = match &instruction.kind {
                    Kind::Address {
                        record: Some(record),
                        ..
                    } if instruction.operands[0] == pointer => {
                        return Some(record);
                    }
                    Kind::Copy | Kind::Phi(_) => instruction
                        .result
                        .map(|register| (user, Operand::Register(register)))
                        .into_iter()
                        .collect(),
                    Kind::Call => self.passed_on(instruction, pointer).unwrap_or_default(),
                    _ => Vec::new(),
                };
                let unseen: Vec<_> = onward
                    .into_iter()
                    .filter(|place| !seen.contains(place))
                    .collect();
                seen.extend(unseen);
            }
            next += 1;
        }
        None
    }

    /// The functions that mention this global, directly or through another global's first value.
    /// `None` if code outside the sources can name it in one of those ways.
    pub fn accessors(&self, global: GlobalId) -> Option<BTreeSet<FunctionId>> {
        let mut holders = vec![global];
        let mut next = 0;
        while let Some(&held) = holders.get(next) {
            for (id, holder) in self.program.globals.iter().enumerate() {
                if holder.refers_to.contains(&Operand::Global(held)) && !holders.contains(&id) {
                    holders.push(id);
                }
            }
            next += 1;
        }
        let users = holders.iter().flat_map(|id| self.mentioners(*id));
        holders
            .iter()
            .all(|id| !self.program.globals[*id].public)
            .then(|| users.collect())
    }

    /// The functions that call this one or take its address.
    pub fn callers(&self, function: FunctionId) -> BTreeSet<FunctionId> {
        self.users(0, Operand::Function(function))
            .iter()
            .map(|(user, _)| *user)
            .collect()
    }

    /// Whether it can be called other than by a plain call in the sources.
    pub fn is_entry(&self, function: FunctionId) -> bool {
        let address = Operand::Function(function);
        let escapes = |user: &Instruction| match (&user.kind, user.operands.first()) {
            (Kind::Call, Some(Operand::Function(callee)))
                if user.operands[1..].contains(&address) =>
            {
                model(&self.program.functions[*callee].name) != Some(Model::Once)
            }
            (Kind::Call, _) => user.operands[1..].contains(&address),
            _ => true,
        };
        self.program.functions[function].public
            || self.listed.contains(&address)
            || self.users(0, address).iter().any(|(_, user)| escapes(user))
    }

    /// These functions and all that reach them, not looking past those in `stop`.
    pub fn reaching(
        &self,
        functions: BTreeSet<FunctionId>,
        stop: &[FunctionId],
    ) -> BTreeSet<FunctionId> {
        let mut pending: Vec<FunctionId> = functions.iter().copied().collect();
        let mut seen = functions;
        while let Some(function) = pending.pop() {
            if !stop.contains(&function) {
                pending.extend(
                    self.callers(function)
                        .into_iter()
                        .filter(|caller| seen.insert(*caller)),
                );
            }
        }
        seen
    }

    /// The units of these functions, and of all that they mention, directly or not.
    pub fn units_below(&self, functions: BTreeSet<FunctionId>) -> BTreeSet<usize> {
        let mut pending: Vec<Operand> = functions.into_iter().map(Operand::Function).collect();
        let (mut seen, mut units): (HashSet<Operand>, _) =
            (pending.iter().copied().collect(), BTreeSet::new());
        while let Some(symbol) = pending.pop() {
            let (unit, mentioned): (_, Vec<&Operand>) = match symbol {
                Operand::Function(id) => {
                    let function = &self.program.functions[id];
                    (
                        function.body.as_ref().map(|_| function.unit),
                        function
                            .body
                            .iter()
                            .flat_map(|body| body.instructions())
                            .flat_map(|i| &i.operands)
                            .collect(),
                    )
                }
                Operand::Global(id) => {
                    let global = &self.program.globals[id];
                    (
                        (global.defined || global.bytes > 0).then_some(global.unit),
                        global.refers_to.iter().collect(),
                    )
                }
                _ => continue,
            };
            units.extend(unit);
            pending.extend(mentioned.into_iter().filter(|it| {
                matches!(it, Operand::Function(_) | Operand::Global(_)) && seen.insert(**it)
            }));
        }
        units
    }

    /// The constants that callers pass in a parameter, directly or through their own parameters and variables.
    pub fn passed_to(&self, function: FunctionId, parameter: usize) -> BTreeSet<i64> {
        let (mut pending, mut seen, mut found) = (
            vec![(function, Operand::Register(parameter))],
            HashSet::new(),
            BTreeSet::new(),
        );
        while let Some((owner, value)) = pending.pop() {
            let Some(body) = self.program.functions[owner]
                .body
                .as_ref()
                .filter(|_| seen.insert((owner, value)))
            else {
                continue;
            };
            match value {
                Operand::Int(value) => drop(found.insert(value)),
                Operand::Register(index) if index < body.parameters => {
                    let calls = self
                        .users(0, Operand::Function(owner))
                        .iter()
                        .filter(|(_, it)| {
                            it.kind == Kind::Call && it.operands[0] == Operand::Function(owner)
                        });
                    pending.extend(calls.filter_map(|(caller, call)| {
                        Some((*caller, *call.operands.get(index + 1)?))
                    }));
                }
                Operand::Register(index) => {
                    match body
                        .definition(Operand::Register(index))
                        .map(|it| (&it.kind, &it.operands[..]))
                    {
                        Some(
                            (
                                Kind::Phi(_)
                                | Kind::Convert {
                                    conversion: Conversion::Extend { .. } | Conversion::Truncate,
                                    ..
                                },
                                operands,
                            )
                            | (Kind::Select, [_, operands @ ..]),
                        ) => {
                            pending.extend(operands.iter().map(|operand| (owner, *operand)));
                        }
                        // A variable whose address is taken stays in memory.
                        Some((Kind::Load(_), [place @ Operand::Register(_)])) => {
                            let stores = self.users(owner, *place).iter().filter(|(_, it)| {
                                matches!(it.kind, Kind::Store(_)) && it.operands[1] == *place
                            });
                            pending.extend(stores.map(|(_, store)| (owner, store.operands[0])));
                        }
                        Some((Kind::Load(_), [Operand::Global(id)])) => {
                            found.extend(self.program.globals[*id].value)
                        }
                        _ => {}
                    }
                }
                _ => {}
            }
        }
        found
    }

    /// The entry points among those. The ones in `stop` that are met are in the answer.
    pub fn entries(
        &self,
        functions: BTreeSet<FunctionId>,
        stop: &[FunctionId],
    ) -> BTreeSet<FunctionId> {
        self.reaching(functions, stop)
            .into_iter()
            .filter(|function| stop.contains(function) || self.is_entry(*function))
            .collect()
    }

    /// Whether every path stores through a pointer parameter before it does anything else with it but compare it.
    pub fn stores_first(&self, function: FunctionId, parameter: usize) -> bool {
        let (Some(body), pointer) = (
            &self.program.functions[function].body,
            Operand::Register(parameter),
        ) else {
            return false;
        };
        let (mut seen, mut next) = (vec![0], 0);
        while let Some(block) = seen.get(next).map(|id| &body.blocks[*id]) {
            let mut uses = block
                .instructions
                .iter()
                .filter(|i| i.operands.contains(&pointer) && !matches!(i.kind, Kind::Compare(..)));
            match uses.next() {
                Some(Instruction {
                    kind: Kind::Store(_),
                    operands,
                    ..
                }) if operands[0] != pointer => {}
                Some(_) => return false,
                None => seen.extend(
                    block
                        .successors
                        .iter()
                        .filter(|id| !seen.contains(id))
                        .collect::<Vec<_>>(),
                ),
            }
            next += 1;
        }
        true
    }

    pub fn is_used(&self, function: FunctionId, parameter: usize) -> bool {
        !self
            .users(function, Operand::Register(parameter))
            .is_empty()
    }

    /// Whether a pointer parameter is compared with null.
    pub fn is_optional(&self, function: FunctionId, parameter: usize) -> bool {
        self.compared_with(function, parameter).contains(&0)
    }

    /// The constants that a parameter is compared or masked with, here or in the functions it is passed to.
    pub fn compared_with(&self, function: FunctionId, parameter: usize) -> BTreeSet<i64> {
        let mut pending = vec![(function, Operand::Register(parameter))];
        let mut seen = HashSet::new();
        let mut found = BTreeSet::new();
        while let Some((owner, value)) = pending.pop() {
            for &(user, instruction) in self
                .users(owner, value)
                .iter()
                .filter(|_| !seen.contains(&(owner, value)))
            {
                match instruction.kind {
                    Kind::Compare(predicate, compared)
                        if !predicate.is_symmetric() || compared == Compared::Floats => {}
                    Kind::Compare(..)
                    | Kind::Switch
                    | Kind::Integer {
                        operation: IntegerOperation::And,
                        ..
                    } => {
                        found.extend(instruction.operands.iter().filter_map(|o| {
                            if let Operand::Int(i) = o {
                                Some(*i)
                            } else {
                                None
                            }
                        }));
                    }
                    Kind::Copy | Kind::Convert { .. } => {
                        pending.extend(
                            instruction
                                .result
                                .map(|register| (user, Operand::Register(register))),
                        );
                    }
                    Kind::Call => {
                        pending.extend(self.passed_on(instruction, value).unwrap_or_default())
                    }
                    _ => {}
                }
            }
            seen.insert((owner, value));
        }
        found
    }
}
