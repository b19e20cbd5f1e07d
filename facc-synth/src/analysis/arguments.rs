//! What a constructor does with one of its arguments. A plan goes uncompared only if a guard can read each back.

use super::uses::Uses;
use crate::ir::library::{Model, model};
use crate::ir::{
    Body, Conversion, FunctionId, Instruction, IntegerOperation, Kind, MemberId, Operand,
};
use std::collections::HashSet;

#[derive(Clone, Debug, Default, PartialEq)]
pub(crate) struct Fate {
    /// The members that get a number as it is, or doubled or as a power of two, and that nothing else writes.
    pub members: Vec<MemberId>,
    /// The same for half of it, if its lowest bit is tested as well.
    pub halved: Vec<MemberId>,
    /// Whether anything is done with it but to keep it so, and to test it for being one of some constants.
    pub is_computed_with: bool,
    pub is_used: bool,
    /// Whether it is a pointer that decides only where the plan is put.
    pub only_places: bool,
}

pub(crate) fn fate(uses: &Uses, function: FunctionId, parameter: usize) -> Fate {
    let start = Operand::Register(parameter);
    let mut fate = Fate {
        is_used: uses.is_used(function, parameter),
        only_places: only_places(uses, function, start),
        ..Fate::default()
    };

    let (mut open, mut seen, mut tests_parity) =
        (vec![(function, start, false)], HashSet::new(), false);
    while let Some((owner, value, is_halved)) = open.pop() {
        if !seen.insert((owner, value)) {
            continue;
        }
        for &(_, user) in uses.users(owner, value) {
            let mut follow = |is_halved: bool| {
                open.extend(
                    user.result
                        .map(|it| (owner, Operand::Register(it), is_halved)),
                )
            };
            match (&user.kind, &user.operands[..]) {
                (
                    Kind::Convert {
                        conversion: Conversion::Extend { .. },
                        ..
                    },
                    _,
                ) => follow(is_halved),
                (Kind::Store(store), [stored, _]) if *stored == value => {
                    match store.member.filter(|member| uses.stores_to(*member) == 1) {
                        Some(member) if is_halved => fate.halved.push(member),
                        Some(member) => fate.members.push(member),
                        None => fate.is_computed_with = true,
                    }
                }
                (Kind::Compare(predicate, _), [_, Operand::Int(_)]) if predicate.is_symmetric() => {
                }
                (Kind::Call, _) => match uses.receivers(user, value) {
                    Some(receivers) => open.extend(
                        receivers
                            .into_iter()
                            .map(|(callee, it)| (callee, it, is_halved)),
                    ),
                    None => fate.is_computed_with = true,
                },
                (Kind::Integer { operation, .. }, operands) => {
                    use IntegerOperation::*;
                    fate.is_computed_with = true;
                    match (operation, operands) {
                        (ShiftLeft, [Operand::Int(1), _] | [_, Operand::Int(1)]) => {
                            follow(is_halved)
                        }
                        (Multiply, [Operand::Int(2), _] | [_, Operand::Int(2)]) => {
                            follow(is_halved)
                        }
                        (ShiftRight { .. }, [_, Operand::Int(1)])
                        | (Divide { .. }, [_, Operand::Int(2)])
                            if !is_halved =>
                        {
                            follow(true);
                        }
                        (And, [_, Operand::Int(1)]) | (Remainder { .. }, [_, Operand::Int(2)]) => {
                            tests_parity |= !is_halved
                        }
                        _ => {}
                    }
                }
                _ => fate.is_computed_with = true,
            }
        }
    }
    fate.halved.retain(|_| tests_parity);
    fate
}

/// Such a pointer is memory that may become the plan, or says how large that is and learns how large it must be.
fn only_places(uses: &Uses, function: FunctionId, pointer: Operand) -> bool {
    let Some(body) = &uses.program.functions[function].body else {
        return false;
    };
    let (mut open, mut conditions) = (vec![pointer], Vec::new());
    while let Some(value) = open.pop() {
        for &(_, user) in uses.users(function, value) {
            let result = user.result.map(Operand::Register);
            match &user.kind {
                Kind::Copy
                | Kind::Convert {
                    conversion: Conversion::Extend { .. },
                    ..
                } => open.extend(result),
                Kind::Load(load) if !load.pointer => open.extend(result),
                Kind::Compare(..) => conditions.extend(result),
                Kind::Store(_) if user.operands[1] == pointer => {}
                Kind::Phi(_) if is_place(uses, body, value) => {}
                _ => return false,
            }
        }
    }

    let is_branch = |condition: &Operand| {
        uses.users(function, *condition)
            .iter()
            .all(|(_, it)| it.kind == Kind::Branch)
    };
    let is_steered = |block: &usize| {
        let last = body.blocks[*block].instructions.last();
        last.is_some_and(|last| {
            last.operands
                .iter()
                .any(|operand| conditions.contains(operand))
        })
    };
    let only_chooses_place = |block: usize| {
        let Some((arms, meeting)) = body.arms(block) else {
            return false;
        };
        let is_harmless = |instruction: &Instruction| match instruction.kind {
            Kind::Store(_) => instruction.operands[1] == pointer,
            Kind::Call => allocates(uses, instruction),
            _ => true,
        };
        let chooses_places = |it: &Instruction| {
            !matches!(it.kind, Kind::Phi(_))
                || it
                    .operands
                    .iter()
                    .all(|operand| is_place(uses, body, *operand))
        };
        let steered = || arms.iter().flat_map(|arm| &body.blocks[*arm].instructions);
        steered().all(is_harmless)
            && steered()
                .chain(&body.blocks[meeting].instructions)
                .all(chooses_places)
    };
    conditions.iter().all(is_branch)
        && (0..body.blocks.len())
            .filter(is_steered)
            .all(only_chooses_place)
}

fn allocates(uses: &Uses, call: &Instruction) -> bool {
    let Operand::Function(callee) = call.operands[0] else {
        return false;
    };
    let function = &uses.program.functions[callee];
    function.body.is_none()
        && matches!(
            model(&function.name),
            Some(Model::Allocate | Model::AllocateAligned)
        )
}

/// Whether a value is null, a new block, a pointer that was passed, or a choice of those.
fn is_place(uses: &Uses, body: &Body, value: Operand) -> bool {
    let (mut open, mut seen) = (vec![value], Vec::new());
    while let Some(value) = open.pop() {
        if seen.contains(&value) {
            continue;
        }
        seen.push(value);
        match body.definition(value) {
            Some(it) if matches!(it.kind, Kind::Copy | Kind::Phi(_)) => open.extend(&it.operands),
            Some(it) if it.kind == Kind::Call && allocates(uses, it) => {}
            None if value == Operand::Int(0) => {}
            None if matches!(value, Operand::Register(index) if body.pointer_parameters.contains(&index)) =>
                {}
            _ => return false,
        }
    }
    true
}
