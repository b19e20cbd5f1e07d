//! The loops of a function, and where each of its variables is used.

use crate::ir::source::{Extent, Position, SourceMap, Variable};
use crate::ir::{BlockId, Body, FunctionId, Instruction, Kind, Operand, Program, Register};
use std::cell::RefCell;
use std::collections::{BTreeMap, BTreeSet, HashMap};
use std::ops::RangeInclusive;
use std::rc::Rc;

/// A block, and the index of an instruction in it.
pub(super) type Point = (BlockId, usize);

pub(super) struct LoopShape {
    /// The last block that goes back to its head.
    pub last: BlockId,
    /// `None` unless it is a statement that runs from `start` to the end of `last`, and nothing else does.
    pub extent: Option<Extent>,
    /// Where that statement starts. For a `for` it is before the head.
    pub start: Point,
    /// The block in which its body starts.
    pub body: BlockId,
}

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Touch {
    /// With the offset and the number of bytes.
    Read(i64, i64),
    Write(i64, i64),
    /// Its address is used in any other way.
    Escape,
}

#[derive(Default)]
pub(super) struct Storage {
    /// `None` for a temporary.
    pub variable: Option<Variable>,
    /// `None` for an array whose length is a variable, and for a parameter that is passed in memory.
    pub bytes: Option<i64>,
    pub touches: Vec<(Point, Touch)>,
}

pub(super) struct Shape {
    /// By their heads.
    pub loops: BTreeMap<BlockId, LoopShape>,
    /// By the register that has the address.
    pub storage: BTreeMap<Register, Storage>,
    /// For each block, whether every path from it soon ends without a return, as after a failed assertion.
    pub is_dead_end: Vec<bool>,
    successors: Vec<Vec<BlockId>>,
}

#[derive(Default)]
pub(super) struct Shapes(RefCell<HashMap<FunctionId, Rc<Shape>>>);

impl Shapes {
    /// `None` unless the function's code was read, and is what will be linked.
    pub fn of(&self, program: &Program, map: &SourceMap, id: FunctionId) -> Option<Rc<Shape>> {
        let function = &program.functions[id];
        let body = function
            .body
            .as_ref()
            .filter(|it| function.is_read && !function.replaceable && !it.is_too_long)?;
        let mut known = self.0.borrow_mut();
        Some(
            known
                .entry(id)
                .or_insert_with(|| Rc::new(Shape::new(body, map, &function.name)))
                .clone(),
        )
    }
}

pub(super) fn position(map: &SourceMap, instruction: &Instruction) -> Option<Position> {
    map.places.get(&instruction.place?).copied()
}

fn points(body: &Body) -> impl Iterator<Item = (Point, &Instruction)> {
    let blocks = body.blocks.iter().enumerate();
    blocks.flat_map(|(id, block)| {
        block
            .instructions
            .iter()
            .enumerate()
            .map(move |(index, it)| ((id, index), it))
    })
}

fn dead_ends(body: &Body) -> Vec<bool> {
    let mut is_dead_end = vec![false; body.blocks.len()];
    for (id, block) in body.blocks.iter().enumerate().rev() {
        // The second successor of a call is for exceptions.
        let is_call = block
            .instructions
            .last()
            .is_some_and(|it| it.kind == Kind::Call);
        let successors = &block.successors[..if is_call { 1 } else { block.successors.len() }];
        is_dead_end[id] = !block.returns() && successors.iter().all(|it| is_dead_end[*it]);
    }
    is_dead_end
}

impl Shape {
    fn new(body: &Body, map: &SourceMap, symbol: &str) -> Shape {
        let mut shape = Shape {
            loops: BTreeMap::new(),
            storage: BTreeMap::new(),
            is_dead_end: dead_ends(body),
            successors: body.blocks.iter().map(|it| it.successors.clone()).collect(),
        };
        shape.find_storage(body, map, symbol);

        let mut lasts = BTreeMap::new();
        for (id, block) in body.blocks.iter().enumerate() {
            let heads = block
                .successors
                .iter()
                .filter(|it| **it <= id && !shape.is_dead_end[**it]);
            lasts.extend(heads.map(|head| (*head, id)));
        }
        let placed: Vec<(Point, Position, bool)> = points(body)
            .filter_map(|(point, it)| {
                Some((
                    point,
                    position(map, it)?,
                    it.kind == Kind::Branch && it.operands.is_empty(),
                ))
            })
            .collect();
        for (head, last) in lasts {
            let extent = map
                .functions
                .get(symbol)
                .and_then(|it| it.loops.get(&last).copied());
            let own = shape.describe_loop(body, &placed, head..=last, extent);
            shape.loops.insert(head, own);
        }
        shape
    }

    fn find_storage(&mut self, body: &Body, map: &SourceMap, symbol: &str) {
        let source = map.functions.get(symbol);
        let allocas = body.instructions().filter_map(|it| match it.kind {
            Kind::Alloca { bytes } => Some((it.result?, bytes)),
            _ => None,
        });
        for (number, (register, bytes)) in allocas.enumerate() {
            let storage = self.storage.entry(register).or_default();
            storage.variable = source.and_then(|it| it.of_allocas.get(&number).cloned());
            storage.bytes = bytes.map(|it| it as i64);
        }
        for (register, variable) in source.iter().flat_map(|it| &it.of_parameters) {
            self.storage.entry(*register).or_default().variable = Some(variable.clone());
        }

        // For each register that is a fixed place in a variable, that variable and the offset.
        let mut places: HashMap<Register, (Register, i64)> =
            self.storage.keys().map(|it| (*it, (*it, 0))).collect();
        for (point, instruction) in points(body) {
            for (index, operand) in instruction.operands.iter().enumerate() {
                let Operand::Register(register) = operand else {
                    continue;
                };
                let Some(&(variable, offset)) = places.get(register) else {
                    continue;
                };
                let touch = match (
                    &instruction.kind,
                    index,
                    fixed_offset(instruction),
                    instruction.result,
                ) {
                    (Kind::Load(transfer), ..) if transfer.is_plain() => {
                        Touch::Read(offset, transfer.bytes as i64)
                    }
                    (Kind::Store(transfer), 1, ..) if transfer.is_plain() => {
                        Touch::Write(offset, transfer.bytes as i64)
                    }
                    (_, 0, Some(further), Some(result)) => {
                        places.insert(result, (variable, offset + further));
                        continue;
                    }
                    _ => Touch::Escape,
                };
                self.storage
                    .entry(variable)
                    .or_default()
                    .touches
                    .push((point, touch));
            }
        }
    }

    fn describe_loop(
        &self,
        body: &Body,
        placed: &[(Point, Position, bool)],
        blocks: RangeInclusive<BlockId>,
        extent: Option<Extent>,
    ) -> LoopShape {
        let (head, last) = blocks.into_inner();
        let before = head.saturating_sub(1);
        let mut own = LoopShape {
            last,
            extent: None,
            start: (
                before,
                body.blocks[before].instructions.len().saturating_sub(1),
            ),
            body: head,
        };
        let Some(extent) = extent.filter(|_| head > 0) else {
            return own;
        };

        let mut inside = placed.iter().filter(|(point, at, is_jump)| {
            extent.contains(*at) && !is_jump && !self.is_dead_end[point.0]
        });
        own.start = inside
            .clone()
            .next()
            .map_or(own.start, |it| it.0.min(own.start));
        let is_all_there = inside.all(|it| it.0.0 <= last);
        let is_only_this = placed.iter().all(|(point, at, is_jump)| {
            !(own.start..(last + 1, 0)).contains(point)
                || *is_jump
                || extent.contains(*at)
                || self.is_dead_end[point.0]
        });
        let has_one_entry = self.successors.iter().enumerate().all(|(from, targets)| {
            (own.start.0..=last).contains(&from)
                || !targets
                    .iter()
                    .any(|it| (own.start.0 + 1..=last).contains(it) && !self.is_dead_end[*it])
        });
        own.extent = (is_all_there && is_only_this && has_one_entry).then_some(extent);

        // clang gives the test at the top the place of the whole statement.
        let is_test = |it: &&(Point, Position, bool)| {
            let is_last = it.0.1 + 1 == body.blocks[it.0.0].instructions.len();
            (head..last).contains(&it.0.0)
                && it.1 == extent.first
                && is_last
                && self.successors[it.0.0]
                    .get(1)
                    .is_some_and(|exit| *exit > last)
        };
        own.body = placed
            .iter()
            .find(is_test)
            .map_or(head, |it| self.successors[it.0.0][0]);
        own
    }

    /// The heads of the loops that lie directly in a loop, or in none.
    pub fn loops_within(&self, head: Option<BlockId>) -> Vec<BlockId> {
        let (mut next, last) =
            head.map_or((0, usize::MAX), |head| (head + 1, self.loops[&head].last));
        let mut found = Vec::new();
        while let Some((head, inner)) = self.loops.range(next..).next().filter(|it| *it.0 <= last) {
            found.push(*head);
            next = inner.last + 1;
        }
        found
    }

    /// Whether a variable exists only within a loop's statement.
    pub fn is_inside(&self, register: Register, head: BlockId) -> bool {
        let (storage, own) = (&self.storage[&register], &self.loops[&head]);
        match (&storage.variable, own.extent) {
            (Some(variable), Some(extent)) => extent.contains(variable.declared),
            (Some(_), None) => false,
            (None, _) => storage
                .touches
                .iter()
                .all(|(point, _)| own.has(*point) || self.is_dead_end[point.0]),
        }
    }

    /// Whether anything may read some bytes of a variable after a loop has been left for the block `exit`.
    pub fn is_read_after(
        &self,
        register: Register,
        (offset, bytes): (i64, i64),
        head: BlockId,
        exit: BlockId,
    ) -> bool {
        let touches = &self.storage[&register].touches;
        if self.is_inside(register, head) {
            return false;
        }
        if touches.iter().any(|it| it.1 == Touch::Escape) {
            return true;
        }

        let (mut waiting, mut seen) = (vec![exit], BTreeSet::new());
        while let Some(block) = waiting.pop() {
            if !seen.insert(block) {
                continue;
            }
            let first = touches.partition_point(|it| it.0.0 < block);
            let mut in_block = touches[first..]
                .iter()
                .take_while(|it| it.0.0 == block)
                .map(|it| it.1);
            let deciding = in_block.find(|touch| match *touch {
                Touch::Read(start, size) => start < offset + bytes && offset < start + size,
                Touch::Write(start, size) => start <= offset && offset + bytes <= start + size,
                Touch::Escape => true,
            });
            match deciding {
                Some(Touch::Write(..)) => {}
                Some(_) => return true,
                None => waiting.extend(&self.successors[block]),
            }
        }
        false
    }
}

impl LoopShape {
    pub fn has(&self, point: Point) -> bool {
        self.start <= point && point.0 <= self.last
    }
}

/// How far the address that an instruction gives lies from its first operand, if that is a constant.
fn fixed_offset(instruction: &Instruction) -> Option<i64> {
    match &instruction.kind {
        Kind::Copy => Some(0),
        Kind::Address { offset, scales, .. } => {
            let mut total = *offset as i64;
            for (index, scale) in instruction.operands[1..].iter().zip(scales) {
                let Operand::Int(index) = index else {
                    return None;
                };
                total = total.checked_add(index.checked_mul(*scale as i64)?)?;
            }
            Some(total)
        }
        _ => None,
    }
}
