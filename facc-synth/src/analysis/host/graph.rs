//! One function, with the answers to simple questions about its blocks and values.

use crate::ir::library::Model;
use crate::ir::{
    BlockId, Body, Function, FunctionId, Instruction, Kind, Operand, Program, library,
};
use std::collections::{BTreeSet, HashMap};

/// Where an instruction stands.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(super) struct Position {
    pub block: BlockId,
    pub index: usize,
}

impl Position {
    pub fn start_of(block: BlockId) -> Position {
        Position { block, index: 0 }
    }

    pub fn next(self) -> Position {
        Position {
            index: self.index + 1,
            ..self
        }
    }
}

/// An address: `base + offset`, plus each index times its scale.
pub(super) struct Place {
    pub base: Operand,
    pub offset: i64,
    pub indices: Vec<(Operand, i64)>,
}

impl Place {
    pub fn of(body: &Body, pointer: Operand) -> Place {
        let mut place = Place {
            base: pointer,
            offset: 0,
            indices: Vec::new(),
        };
        while let Some(step) = body.definition(place.base) {
            match &step.kind {
                Kind::Copy => {}
                Kind::Address { offset, scales, .. } => {
                    place.offset = place.offset.wrapping_add(*offset as i64);
                    for (index, scale) in step.operands[1..].iter().zip(scales).rev() {
                        match index {
                            Operand::Int(count) => place.advance(*count, *scale as i64),
                            _ => place.indices.push((*index, *scale as i64)),
                        }
                    }
                }
                _ => break,
            }
            place.base = step.operands[0];
        }
        place
    }

    pub fn advance(&mut self, count: i64, scale: i64) {
        self.offset = self.offset.wrapping_add(count.wrapping_mul(scale));
    }

    /// The offset, if it is a constant distance from this object.
    pub fn offset_in(&self, object: Operand) -> Option<u64> {
        (self.base == object && self.indices.is_empty()).then_some(self.offset as u64)
    }
}

/// What a call does, if it is one of the C library.
pub(super) fn model(program: &Program, instruction: &Instruction) -> Option<Model> {
    library::model(
        &callee(program, instruction)
            .filter(|function| function.body.is_none())?
            .name,
    )
}

fn callee<'p>(program: &'p Program, instruction: &Instruction) -> Option<&'p Function> {
    match (&instruction.kind, instruction.operands.first()) {
        (Kind::Call, Some(Operand::Function(id))) => Some(&program.functions[*id]),
        _ => None,
    }
}

pub(super) fn allocates(program: &Program, instruction: &Instruction) -> bool {
    matches!(
        model(program, instruction),
        Some(Model::Allocate | Model::AllocateAligned)
    )
}

/// Whether it only computes a value from its operands, or chooses a block. Calls are followed `depth` deep.
fn is_pure(program: &Program, instruction: &Instruction, depth: usize) -> bool {
    match instruction.kind {
        Kind::Load(_) | Kind::Store(_) | Kind::Alloca { .. } | Kind::Opaque(_) => false,
        Kind::Call => callee(program, instruction).is_some_and(|function| match &function.body {
            None => library::is_mathematical(&function.name),
            Some(_) if function.replaceable || depth == 0 => false,
            Some(body) => body
                .instructions()
                .all(|inner| is_pure(program, inner, depth - 1)),
        }),
        _ => true,
    }
}

pub(super) struct Graph<'p> {
    pub program: &'p Program,
    pub id: FunctionId,
    pub body: &'p Body,
    pub predecessors: Vec<Vec<BlockId>>,
    users: HashMap<Operand, Vec<Position>>,
}

impl<'p> Graph<'p> {
    pub fn new(program: &'p Program, id: FunctionId) -> Option<Graph<'p>> {
        let body = program.functions[id].body.as_ref()?;
        let mut predecessors = vec![Vec::new(); body.blocks.len()];
        let mut users: HashMap<Operand, Vec<Position>> = HashMap::new();

        for (block, contents) in body.blocks.iter().enumerate() {
            for successor in &contents.successors {
                predecessors[*successor].push(block);
            }
            for (index, instruction) in contents.instructions.iter().enumerate() {
                for operand in &instruction.operands {
                    users
                        .entry(*operand)
                        .or_default()
                        .push(Position { block, index });
                }
            }
        }
        Some(Graph {
            program,
            id,
            body,
            predecessors,
            users,
        })
    }

    pub fn at(&self, position: Position) -> &'p Instruction {
        &self.body.blocks[position.block].instructions[position.index]
    }

    pub fn positions(&self, block: BlockId) -> impl Iterator<Item = Position> + use<> {
        (0..self.body.blocks[block].instructions.len()).map(move |index| Position { block, index })
    }

    pub fn end_of(&self, block: BlockId) -> Position {
        Position {
            block,
            index: self.body.blocks[block].instructions.len() - 1,
        }
    }

    pub fn successors(&self, block: BlockId) -> &'p [BlockId] {
        &self.body.blocks[block].successors
    }

    /// `None` for a parameter or a constant.
    pub fn position_of(&self, value: Operand) -> Option<Position> {
        let Operand::Register(register) = value else {
            return None;
        };
        self.body.definitions[register].map(|(block, index)| Position { block, index })
    }

    pub fn users(&self, value: Operand) -> &[Position] {
        self.users.get(&value).map_or(&[], Vec::as_slice)
    }

    pub fn callee(&self, instruction: &Instruction) -> Option<&'p Function> {
        callee(self.program, instruction)
    }

    pub fn model(&self, instruction: &Instruction) -> Option<Model> {
        model(self.program, instruction)
    }

    pub fn is_pure(&self, instruction: &Instruction) -> bool {
        is_pure(self.program, instruction, 3)
    }

    /// The one call of the function with this name.
    pub fn call_of(&self, name: &str) -> Option<Position> {
        let id = self
            .program
            .functions
            .iter()
            .position(|function| function.name == name)?;
        if let [only] = self.users(Operand::Function(id)) {
            Some(*only)
        } else {
            None
        }
    }

    /// This block and those that follow it, without going past one that `stops`.
    pub fn blocks_after(
        &self,
        start: BlockId,
        stops: impl Fn(BlockId) -> bool,
    ) -> BTreeSet<BlockId> {
        closure(start, |block| {
            if stops(block) {
                &[]
            } else {
                self.successors(block)
            }
        })
    }

    /// The same for those that lead to it.
    pub fn blocks_before(
        &self,
        end: BlockId,
        stops: impl Fn(BlockId) -> bool,
    ) -> BTreeSet<BlockId> {
        closure(end, |block| {
            if stops(block) {
                &[]
            } else {
                &self.predecessors[block]
            }
        })
    }

    /// Whether every path to the second goes through the first.
    pub fn dominates(&self, first: Position, second: Position) -> bool {
        if first.block == second.block {
            return first.index < second.index;
        }
        !self
            .blocks_after(0, |block| block == first.block)
            .contains(&second.block)
    }

    /// The values that a pointer may be computed from, looking only through the instructions that `is_seen`.
    pub fn origins_within(
        &self,
        pointer: Operand,
        is_seen: impl Fn(Position) -> bool,
    ) -> Vec<Operand> {
        let (mut open, mut seen, mut found) = (vec![pointer], Vec::new(), Vec::new());
        while let Some(value) = open.pop() {
            if seen.contains(&value) {
                continue;
            }
            seen.push(value);

            let source = self
                .position_of(value)
                .filter(|at| is_seen(*at))
                .map(|at| self.at(at));
            match source.map(|it| (&it.kind, &it.operands)) {
                Some((Kind::Address { .. } | Kind::Copy, operands)) => open.push(operands[0]),
                Some((Kind::Phi(_), operands)) => open.extend(operands),
                Some((Kind::Select, operands)) => open.extend(&operands[1..]),
                _ if value == Operand::Int(0) => {}
                _ => found.push(value),
            }
        }
        found
    }

    /// The objects, parameters and loaded pointers that a pointer may be computed from. Null is not among them.
    pub fn origins(&self, pointer: Operand) -> Vec<Operand> {
        self.origins_within(pointer, |_| true)
    }

    /// Whether it is a variable of this function, or a block that it has allocated.
    pub fn is_own(&self, origin: Operand) -> bool {
        let is_new = |it: &Instruction| {
            matches!(it.kind, Kind::Alloca { .. }) || allocates(self.program, it)
        };
        self.body.definition(origin).is_some_and(is_new)
    }

    pub fn is_parameter(&self, value: Operand) -> bool {
        matches!(value, Operand::Register(register) if register < self.body.parameters)
    }

    /// The size of a global, or of a local variable that has a fixed one.
    pub fn bytes_of(&self, object: Operand) -> Option<u64> {
        match (object, self.body.definition(object).map(|it| &it.kind)) {
            (Operand::Global(id), _) => {
                Some(self.program.globals[id].bytes).filter(|bytes| *bytes > 0)
            }
            (_, Some(Kind::Alloca { bytes })) => *bytes,
            _ => None,
        }
    }

    /// Whether two pointers surely lead to different objects.
    pub fn are_apart(&self, first: Operand, second: Operand) -> bool {
        let is_object =
            |origin: Operand| self.is_own(origin) || matches!(origin, Operand::Global(_));
        let differ = |a: Operand, b: Operand| {
            a != b && is_object(a) && is_object(b) || self.is_own(a) && self.is_parameter(b)
        };
        let others = self.origins(second);
        self.origins(first)
            .into_iter()
            .all(|a| others.iter().all(|b| differ(a, *b) || differ(*b, a)))
    }
}

fn closure<'g>(start: BlockId, neighbours: impl Fn(BlockId) -> &'g [BlockId]) -> BTreeSet<BlockId> {
    let (mut open, mut found) = (vec![start], BTreeSet::new());
    while let Some(block) = open.pop() {
        if found.insert(block) {
            open.extend(neighbours(block));
        }
    }
    found
}
