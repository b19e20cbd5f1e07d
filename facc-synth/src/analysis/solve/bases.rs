//! Which value a pointer is an offset from, as the instructions of one function show it.

use crate::ir::{Body, Conversion, Instruction, Kind, Operand, Program};

/// How many calls may lie between a function and the one that hands its argument back.
const MOST_CALLS: usize = 3;

/// The operand in whose array the result of an instruction lies, if there is one.
fn base(program: &Program, instruction: &Instruction, calls: usize) -> Option<Operand> {
    match &instruction.kind {
        Kind::Address { .. } | Kind::Copy => Some(instruction.operands[0]),
        Kind::Call if calls < MOST_CALLS => returned_argument(program, instruction, calls + 1),
        kind if kind.conversion() == Some(Conversion::PointerToInteger) => {
            Some(instruction.operands[0])
        }
        _ => None,
    }
}

/// The argument that a call hands back, as the helpers of `std::copy` do with a pointer.
fn returned_argument(program: &Program, call: &Instruction, calls: usize) -> Option<Operand> {
    let callee = &program.functions[call.callee()?];
    let body = callee.body.as_ref().filter(|_| !callee.replaceable)?;
    let [block] = &body.blocks[..] else {
        return None;
    };
    let last = block.instructions.last()?;
    let (Kind::Return, &[result]) = (&last.kind, &last.operands[..]) else {
        return None;
    };

    match *chain(program, body, result, calls).last()? {
        Operand::Register(index) if index < body.parameters => {
            call.operands.get(index + 1).copied()
        }
        _ => None,
    }
}

/// The values that a pointer is an offset from, nearest first, itself included.
fn chain(program: &Program, body: &Body, mut pointer: Operand, calls: usize) -> Vec<Operand> {
    let mut found = vec![pointer];
    while let Some(instruction) = body.definition(pointer)
        && let Some(next) = base(program, instruction, calls)
    {
        pointer = next;
        found.push(pointer);
    }
    found
}

/// The values that a pointer comes from, through offsets and loops, not looking past `stop`.
pub(super) fn roots(
    program: &Program,
    body: &Body,
    pointer: Operand,
    stop: Option<Operand>,
) -> Vec<Operand> {
    let mut pending = vec![pointer];
    let mut seen = Vec::new();
    let mut found = Vec::new();
    while let Some(value) = pending.pop() {
        if seen.contains(&value) {
            continue;
        }
        seen.push(value);

        let source = body.definition(value).filter(|_| Some(value) != stop);
        match (source, source.and_then(|it| base(program, it, 0))) {
            (_, Some(next)) => pending.push(next),
            (Some(phi), _) if matches!(phi.kind, Kind::Phi(_)) => pending.extend(&phi.operands),
            _ => found.push(value),
        }
    }
    found
}

/// Whether both pointers are always offsets from the same value.
pub(super) fn have_common(program: &Program, body: &Body, a: Operand, b: Operand) -> bool {
    let mut candidates = chain(program, body, a, 0);
    candidates.extend(chain(program, body, b, 0));
    candidates.extend(roots(program, body, a, None));
    candidates.into_iter().any(|base| {
        let is_only_root = |pointer| roots(program, body, pointer, Some(base)) == [base];
        is_only_root(a) && is_only_root(b)
    })
}
