//! What a constructor does with one of its arguments.
//!
//! A guard may leave a plan's tables uncompared only if it can read back every argument that went into them. After
//! `plan->n = n` it can read `n` back, and after `plan->half = n / 2` it can if `n` is known to be even.

use super::uses::Uses;
use crate::ir::{
    BlockId, Body, Conversion, FunctionId, Instruction, IntegerOperation, Kind, MemberId, Operand,
};
use std::collections::HashSet;

/// What becomes of an argument.
#[derive(Clone, Debug, Default, PartialEq)]
pub(crate) struct Fate {
    /// The members that get the number as it is, or doubled or as a power of two, and that nothing else writes.
    pub members: Vec<MemberId>,
    /// The members that get half of it in the same way. There are none unless its lowest bit is tested as well.
    pub halved: Vec<MemberId>,
    /// Whether anything is done with it but to keep it in a member, and to test it for being one of some constants.
    pub is_computed_with: bool,
    pub is_used: bool,
    /// Whether it is a pointer that decides only where the plan is put.
    pub only_places: bool,
}

/// A value from which the argument can be computed again.
#[derive(Clone, Copy)]
struct Derived {
    function: FunctionId,
    value: Operand,
    /// Whether it has lost the argument's lowest bit.
    is_halved: bool,
}

struct Search<'a, 'p> {
    uses: &'a Uses<'p>,
    pending: Vec<Derived>,
    tests_parity: bool,
    fate: Fate,
}

pub(crate) fn fate(uses: &Uses, function: FunctionId, parameter: usize) -> Fate {
    let argument = Derived {
        function,
        value: Operand::Register(parameter),
        is_halved: false,
    };
    let mut search = Search {
        uses,
        pending: vec![argument],
        tests_parity: false,
        fate: Fate {
            is_used: uses.is_used(function, parameter),
            only_places: only_places(uses, function, argument.value),
            ..Fate::default()
        },
    };

    let mut seen = HashSet::new();
    while let Some(derived) = search.pending.pop() {
        if seen.insert((derived.function, derived.value)) {
            for (_, user) in uses.users(derived.function, derived.value) {
                search.visit(derived, user);
            }
        }
    }

    if !search.tests_parity {
        search.fate.halved.clear();
    }
    search.fate
}

fn is_extension(kind: &Kind) -> bool {
    matches!(kind.conversion(), Some(Conversion::Extend { .. }))
}

impl Search<'_, '_> {
    /// Goes on with the result of `user`, which tells as much of the argument as `from` does.
    fn follow(&mut self, from: Derived, user: &Instruction) {
        if let Some(value) = user.value() {
            self.pending.push(Derived { value, ..from });
        }
    }

    fn visit(&mut self, derived: Derived, user: &Instruction) {
        match (&user.kind, &user.operands[..]) {
            (kind, _) if is_extension(kind) => self.follow(derived, user),
            (Kind::Store(store), [stored, _]) if *stored == derived.value => match store.member {
                Some(member) if self.uses.stores_to(member) == 1 => {
                    if derived.is_halved {
                        self.fate.halved.push(member);
                    } else {
                        self.fate.members.push(member);
                    }
                }
                _ => self.fate.is_computed_with = true,
            },
            (Kind::Compare(predicate, _), [_, Operand::Int(_)]) if predicate.is_symmetric() => {}
            (Kind::Call, _) => match self.uses.receivers(user, derived.value) {
                Some(receivers) => {
                    for (function, value) in receivers {
                        self.pending.push(Derived {
                            function,
                            value,
                            ..derived
                        });
                    }
                }
                None => self.fate.is_computed_with = true,
            },
            (Kind::Integer { operation, .. }, _) => {
                self.fate.is_computed_with = true;
                self.visit_arithmetic(derived, *operation, user);
            }
            _ => self.fate.is_computed_with = true,
        }
    }

    /// Follows the operations that can be undone: `1 << n`, `2 * n`, and `n / 2` beside a test of `n % 2`.
    fn visit_arithmetic(
        &mut self,
        derived: Derived,
        operation: IntegerOperation,
        user: &Instruction,
    ) {
        use IntegerOperation::*;
        use Operand::Int;
        match (operation, &user.operands[..]) {
            (ShiftLeft, [Int(1), _] | [_, Int(1)]) | (Multiply, [Int(2), _] | [_, Int(2)]) => {
                self.follow(derived, user);
            }
            _ if derived.is_halved => {}
            (ShiftRight { .. }, [_, Int(1)]) | (Divide { .. }, [_, Int(2)]) => {
                let halved = Derived {
                    is_halved: true,
                    ..derived
                };
                self.follow(halved, user);
            }
            (And, [_, Int(1)]) | (Remainder { .. }, [_, Int(2)]) => self.tests_parity = true,
            _ => {}
        }
    }
}

/// Whether a pointer decides only where the plan is put, as `mem` and `lenmem` do in `kiss_fft_alloc`. Such a pointer is
/// memory that may become the plan, or it says how large that is and learns how large it must be.
fn only_places(uses: &Uses, function: FunctionId, pointer: Operand) -> bool {
    let Some(body) = &uses.program.functions[function].body else {
        return false;
    };
    let Some(conditions) = conditions_on(uses, function, body, pointer) else {
        return false;
    };

    for condition in &conditions {
        let users = uses.users(function, *condition);
        if users.iter().any(|(_, user)| user.kind != Kind::Branch) {
            return false;
        }
    }
    for (id, block) in body.blocks.iter().enumerate() {
        if let Some(last) = block.instructions.last()
            && last.operands.iter().any(|it| conditions.contains(it))
            && !only_chooses_place(uses, body, id, pointer)
        {
            return false;
        }
    }
    true
}

/// The comparisons of a pointer and of the numbers that it points to. `None` if more is done with it than that, a store
/// through it, or a choice between it and other places for the plan.
fn conditions_on(
    uses: &Uses,
    function: FunctionId,
    body: &Body,
    pointer: Operand,
) -> Option<Vec<Operand>> {
    let mut pending = vec![pointer];
    let mut conditions = Vec::new();
    while let Some(value) = pending.pop() {
        for &(_, user) in uses.users(function, value) {
            match &user.kind {
                Kind::Copy => pending.extend(user.value()),
                kind if is_extension(kind) => pending.extend(user.value()),
                Kind::Load(load) if !load.pointer => pending.extend(user.value()),
                Kind::Compare(..) => conditions.extend(user.value()),
                Kind::Store(_) if user.operands[1] == pointer => {}
                Kind::Phi(_) if is_place(uses, body, value) => {}
                _ => return None,
            }
        }
    }
    Some(conditions)
}

/// Whether the branch that ends `block` decides no more than what is allocated, what is stored through `pointer`, and
/// which place is used.
fn only_chooses_place(uses: &Uses, body: &Body, block: BlockId, pointer: Operand) -> bool {
    let Some((mut blocks, meeting)) = body.arms(block) else {
        return false;
    };
    for instruction in body.instructions_in(&blocks) {
        match instruction.kind {
            Kind::Store(_) if instruction.operands[1] != pointer => return false,
            Kind::Call if !uses.program.allocates(instruction) => return false,
            _ => {}
        }
    }

    blocks.push(meeting);
    for instruction in body.instructions_in(&blocks) {
        let mut operands = instruction.operands.iter();
        if matches!(instruction.kind, Kind::Phi(_)) && !operands.all(|it| is_place(uses, body, *it))
        {
            return false;
        }
    }
    true
}

/// Whether a value is null, a new block, a pointer that was passed, or a choice of those.
fn is_place(uses: &Uses, body: &Body, value: Operand) -> bool {
    let mut pending = vec![value];
    let mut seen = Vec::new();
    while let Some(value) = pending.pop() {
        if seen.contains(&value) {
            continue;
        }
        seen.push(value);

        match (body.definition(value), value) {
            (Some(source), _) if matches!(source.kind, Kind::Copy | Kind::Phi(_)) => {
                pending.extend(&source.operands);
            }
            (Some(source), _) if uses.program.allocates(source) => {}
            (None, Operand::Int(0)) => {}
            (None, Operand::Register(index)) if body.pointer_parameters.contains(&index) => {}
            _ => return false,
        }
    }
    true
}
