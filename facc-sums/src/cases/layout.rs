//! Finds how large each array of a case must be, and what kind of numbers it holds.

use super::machine::{BLOCK_SPACING, Machine, Place};
use super::{Case, Target};
use crate::expression::{Graph, Id, Loops, Op, Type};
use crate::loops::Access;
use crate::plan::{Form, Plan};

const MOST_BYTES: i64 = 24 << 20;
const USUAL_BYTES: i64 = 1 << 19;
/// The room on either side of a pointer whose index is not known.
const MARGIN: i64 = 4096;

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Value {
    /// The bits of a number.
    Number(i64),
    Address {
        block: usize,
        offset: i64,
    },
}

/// Memory that a pointer leads to. It goes from `start` to `end`, counted from where that pointer points.
#[derive(Clone, Debug, Default)]
pub struct Block {
    pub start: i64,
    pub end: i64,
    pub fills: Vec<Fill>,
}

/// A part of a block that is to hold samples.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Fill {
    pub start: i64,
    pub end: i64,
    pub ty: Type,
}

#[derive(Clone, Copy, Debug)]
pub struct Word {
    pub block: usize,
    pub offset: i64,
    pub bytes: i64,
    pub value: Value,
}

fn split(address: i64) -> Option<(usize, i64)> {
    let number = (address + BLOCK_SPACING / 2) / BLOCK_SPACING;
    Some((
        usize::try_from(number - 1).ok()?,
        address - number * BLOCK_SPACING,
    ))
}

fn value(bits: i64, ty: Type) -> Value {
    match (ty, split(bits)) {
        (Type::Pointer, Some((block, offset))) => Value::Address { block, offset },
        (Type::Float(32), _) => {
            Value::Number((f64::from_bits(bits as u64) as f32).to_bits().into())
        }
        _ => Value::Number(bits),
    }
}

pub(super) fn case(machine: &mut Machine, plan: &Plan, work: i64) -> Option<Case> {
    let mut blocks = Vec::new();
    for fact in &plan.facts {
        let graph = machine.graph;
        let Some(access) = fact.access().filter(|it| {
            !graph
                .base(it.address)
                .is_some_and(|it| matches!(graph.op(it), Op::Local(_)))
        }) else {
            continue;
        };
        let mut fixed = fact
            .when
            .iter()
            .filter(|it| graph.is_invariant(**it) && !graph.traits(**it).has_fold);
        if fixed.all(|it| machine.evaluate(*it) == Some(1)) {
            machine.look_afresh();
            add_access(
                machine,
                access,
                matches!(plan.form, Form::Ahead(_)),
                &mut blocks,
            )?;
            check_sizes(machine, &blocks)?;
        }
    }

    let mut inputs = Vec::new();
    for (number, input) in plan.inputs[..plan.given].iter().enumerate() {
        inputs.push(value(
            machine.read(Place::Input(number), input.ty, None)?,
            input.ty,
        ));
    }
    blocks.resize(machine.blocks.len(), Block::default());

    let mut words = Vec::new();
    for (place, ty, bits) in &machine.found {
        if let Place::Memory(address) = place {
            let ((block, offset), bytes) = (split(*address)?, machine.graph.bytes(*ty));
            let within: &mut Block = blocks.get_mut(block)?;
            (within.start, within.end) = (within.start.min(offset), within.end.max(offset + bytes));
            words.push(Word {
                block,
                offset,
                bytes,
                value: value(*bits, *ty),
            });
        }
    }

    check_sizes(machine, &blocks)?;
    Some(Case {
        inputs,
        blocks,
        words,
        work,
    })
}

/// Fails if a block is larger than the variable that it stands for, or needlessly large.
fn check_sizes(machine: &Machine, blocks: &[Block]) -> Option<()> {
    for (block, place) in blocks.iter().zip(&machine.blocks) {
        let target = match place {
            Place::Input(number) => machine.targets.get(*number).copied(),
            Place::Memory(_) => None,
        };
        let fits = match target {
            Some(Target::Variable(bytes)) => block.start >= 0 && block.end <= bytes,
            _ => {
                block.end - block.start <= MOST_BYTES
                    && (block.end - block.start <= USUAL_BYTES || block.start >= 0)
            }
        };
        if !fits {
            return None;
        }
    }
    Some(())
}

/// `has_slack` is for a loop that may get as far as this access once more, before it ends.
fn add_access(
    machine: &mut Machine,
    access: Access,
    has_slack: bool,
    blocks: &mut Vec<Block>,
) -> Option<()> {
    let graph = machine.graph;
    let is_known = |id: Id| !graph.traits(id).is_unknown && !graph.traits(id).has_fold;
    let mut extents = Vec::new();
    if is_known(access.address) && is_known(access.bytes) {
        let counters = graph.counters(&[access.address, access.bytes]);
        visit(
            machine,
            access,
            &counters,
            uneven_loops(graph, access.address, &counters),
            &mut extents,
        )?;
    } else if let Some(base) = graph
        .base(access.address)
        .filter(|it| graph.is_invariant(*it) && is_known(*it))
    {
        let base = machine.evaluate(base)?;
        extents.push((base, base + MARGIN));
    }

    for (start, end) in extents {
        let (number, offset) = split(start)?;
        blocks.resize(blocks.len().max(number + 1), Block::default());
        let limit = match machine.blocks.get(number)? {
            Place::Input(input) => machine.targets.get(*input).copied(),
            Place::Memory(_) => None,
        };
        let mut end = offset + (end - start);
        match limit {
            Some(Target::Variable(bytes)) if !is_known(access.address) => end = end.min(bytes),
            Some(Target::Variable(_)) => {}
            _ if has_slack && !graph.is_invariant(access.address) => end += 64,
            _ => {}
        }

        let block = &mut blocks[number];
        (block.start, block.end) = (block.start.min(offset), block.end.max(end));
        if let Some(ty @ (Type::Int(_) | Type::Float(_))) = access.ty {
            add_fill(
                block,
                Fill {
                    start: offset,
                    end,
                    ty,
                },
            );
        }
    }
    Some(())
}

fn add_fill(block: &mut Block, fill: Fill) {
    if !block
        .fills
        .iter()
        .any(|it| it.ty == fill.ty && it.start <= fill.start && it.end >= fill.end)
    {
        block.fills.push(fill);
    }
}

/// The loops for which an address does not simply lie between those of the first and the last iteration.
fn uneven_loops(graph: &Graph, address: Id, counters: &[Id]) -> Loops {
    let mut loops = counters
        .iter()
        .fold(0, |all, it| all | graph.traits(graph.count_of(*it)).loops);
    for (term, _) in graph.terms(address).0 {
        for atom in graph
            .atoms(term)
            .into_iter()
            .filter(|it| !counters.contains(it))
        {
            loops |= graph.traits(atom).loops;
        }
    }
    loops
}

/// Adds the bytes that an access touches, as one range for each block.
fn visit(
    machine: &mut Machine,
    access: Access,
    counters: &[Id],
    uneven: Loops,
    extents: &mut Vec<(i64, i64)>,
) -> Option<()> {
    let graph = machine.graph;
    let Some((counter, inner)) = counters.split_first() else {
        let start = machine.evaluate(access.address)?;
        let end = start + machine.evaluate(access.bytes)?;
        // A size or a pointer that only the rest of the loop reads needs a sensible value too.
        if let Some(ty @ (Type::Int(_) | Type::Pointer)) = access
            .ty
            .filter(|it| graph.is_invariant(access.address) || *it == Type::Pointer)
        {
            machine.read(Place::Memory(start), ty, None)?;
        }
        match extents
            .iter_mut()
            .rev()
            .find(|it| (it.0 - start).abs() < BLOCK_SPACING / 2)
        {
            Some(known) => *known = (known.0.min(start), known.1.max(end)),
            None => extents.push((start, end)),
        }
        return Some(());
    };

    let count = machine.evaluate(graph.count_of(*counter))?;
    let step = if graph.traits(*counter).loops & uneven == 0 {
        (count - 1).max(1)
    } else {
        1
    };
    for value in (0..count).step_by(step as usize) {
        machine.counters[usize::from(graph.loop_of(*counter))] = value;
        visit(machine, access, inner, uneven, extents)?;
    }
    Some(())
}
