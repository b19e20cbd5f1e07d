//! The control-flow graph of one function, with the answers to simple questions about its blocks and values.

use super::address::Address;
use crate::ir::library::{self, Model};
use crate::ir::{BlockId, Body, FunctionId, Instruction, Kind, Operand, Program};
use facc_core::reason::Location;
use std::collections::{BTreeSet, HashMap};

/// How many calls deep a function is searched for effects before it is taken to have some.
const PURITY_DEPTH: usize = 3;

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

pub(super) struct Graph<'p> {
    pub program: &'p Program,
    pub id: FunctionId,
    pub body: &'p Body,
    pub predecessors: Vec<Vec<BlockId>>,
    users: HashMap<Operand, Vec<Position>>,
}

impl<'p> Graph<'p> {
    /// `None` if the function has no body.
    pub fn new(program: &'p Program, id: FunctionId) -> Option<Graph<'p>> {
        let body = program.functions[id].body.as_ref()?;
        let mut predecessors = vec![Vec::new(); body.blocks.len()];
        let mut users: HashMap<Operand, Vec<Position>> = HashMap::new();
        for (block, contents) in body.blocks.iter().enumerate() {
            for successor in &contents.successors {
                predecessors[*successor].push(block);
            }
            for (index, instruction) in contents.instructions.iter().enumerate() {
                let at = Position { block, index };
                for operand in &instruction.operands {
                    users.entry(*operand).or_default().push(at);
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

    /// The position of a block's last instruction.
    pub fn end_of(&self, block: BlockId) -> Position {
        Position {
            block,
            index: self.body.blocks[block].instructions.len() - 1,
        }
    }

    pub fn ends_block(&self, at: Position) -> bool {
        at == self.end_of(at.block)
    }

    pub fn successors(&self, block: BlockId) -> &'p [BlockId] {
        &self.body.blocks[block].successors
    }

    /// The line of an instruction. One that has none, such as a phi, gets that of the next.
    pub fn location(&self, at: Position) -> Option<Location> {
        let mut rest = self.body.blocks[at.block].instructions[at.index..].iter();
        rest.find_map(|instruction| self.program.location(self.id, instruction))
    }

    /// Where a value is computed. `None` for a parameter or a constant.
    pub fn position_of(&self, value: Operand) -> Option<Position> {
        let Operand::Register(register) = value else {
            return None;
        };
        let (block, index) = self.body.definitions[register]?;
        Some(Position { block, index })
    }

    /// The instruction that computes a value. `None` for a parameter or a constant.
    pub fn definition(&self, value: Operand) -> Option<&'p Instruction> {
        self.body.definition(value)
    }

    pub fn users(&self, value: Operand) -> &[Position] {
        self.users.get(&value).map_or(&[], Vec::as_slice)
    }

    pub fn address(&self, pointer: Operand) -> Address {
        Address::of(self.body, pointer)
    }

    /// What an instruction does, if it calls the C library.
    pub fn model(&self, instruction: &Instruction) -> Option<Model> {
        self.program.model_of(instruction)
    }

    /// Whether an instruction only computes a value from its operands, or chooses a block.
    pub fn is_pure(&self, instruction: &Instruction) -> bool {
        self.is_pure_within(instruction, PURITY_DEPTH)
    }

    fn is_pure_within(&self, instruction: &Instruction, depth: usize) -> bool {
        match instruction.kind {
            Kind::Load(_) | Kind::Store(_) | Kind::Alloca { .. } | Kind::Opaque(_) => return false,
            Kind::Call => {}
            _ => return true,
        }

        let Some(callee) = self.program.callee(instruction) else {
            return false;
        };
        if callee.body.is_none() {
            return library::is_mathematical(&callee.name);
        }
        let mut code = callee.instructions();
        !callee.replaceable && depth > 0 && code.all(|inner| self.is_pure_within(inner, depth - 1))
    }

    /// The call of the function with this name, if there is exactly one.
    pub fn only_call_of(&self, name: &str) -> Option<Position> {
        let functions = &self.program.functions;
        let id = functions.iter().position(|it| it.name == name)?;
        match self.users(Operand::Function(id)) {
            [only] => Some(*only),
            _ => None,
        }
    }

    /// This block and those that can follow it. A block for which `stops` is true is included, but not gone past.
    pub fn blocks_after(
        &self,
        start: BlockId,
        stops: impl Fn(BlockId) -> bool,
    ) -> BTreeSet<BlockId> {
        reachable(start, stops, |block| self.successors(block))
    }

    /// As `blocks_after`, for the blocks that can lead to this one.
    pub fn blocks_before(
        &self,
        end: BlockId,
        stops: impl Fn(BlockId) -> bool,
    ) -> BTreeSet<BlockId> {
        reachable(end, stops, |block| &self.predecessors[block])
    }

    /// Whether every path to `second` goes through `first`.
    pub fn dominates(&self, first: Position, second: Position) -> bool {
        if first.block == second.block {
            return first.index < second.index;
        }
        let avoiding_first = self.blocks_after(0, |block| block == first.block);
        !avoiding_first.contains(&second.block)
    }

    /// The objects, parameters and loaded pointers that a pointer may be computed from. Null is not among them.
    pub fn origins(&self, pointer: Operand) -> Vec<Operand> {
        self.origins_within(pointer, |_| true)
    }

    /// As `origins`, but looking only through the instructions for which `is_visible` is true.
    pub fn origins_within(
        &self,
        pointer: Operand,
        is_visible: impl Fn(Position) -> bool,
    ) -> Vec<Operand> {
        let mut pending = vec![pointer];
        let mut seen = Vec::new();
        let mut found = Vec::new();
        while let Some(value) = pending.pop() {
            if value == Operand::Int(0) || seen.contains(&value) {
                continue;
            }
            seen.push(value);

            let source = match self.position_of(value) {
                Some(at) if is_visible(at) => self.at(at),
                _ => {
                    found.push(value);
                    continue;
                }
            };
            match source.kind {
                Kind::Address { .. } | Kind::Copy => pending.push(source.operands[0]),
                Kind::Phi(_) => pending.extend(&source.operands),
                Kind::Select => pending.extend(&source.operands[1..]),
                _ => found.push(value),
            }
        }
        found
    }

    /// Whether an origin is a block that this function has allocated.
    pub fn is_allocation(&self, origin: Operand) -> bool {
        matches!(self.definition(origin), Some(source) if self.program.allocates(source))
    }

    /// Whether an origin is a variable of this function, or a block that it has allocated.
    pub fn is_own(&self, origin: Operand) -> bool {
        matches!(self.definition(origin), Some(source) if matches!(source.kind, Kind::Alloca { .. }))
            || self.is_allocation(origin)
    }

    pub fn is_parameter(&self, value: Operand) -> bool {
        matches!(value, Operand::Register(register) if register < self.body.parameters)
    }

    /// The size of a global, or of a local variable that has a fixed one.
    pub fn bytes_of(&self, object: Operand) -> Option<u64> {
        if let Operand::Global(id) = object {
            let bytes = self.program.globals[id].bytes;
            return if bytes > 0 { Some(bytes) } else { None };
        }
        match self.definition(object)?.kind {
            Kind::Alloca { bytes } => bytes,
            _ => None,
        }
    }

    /// Whether two pointers surely lead to different objects.
    pub fn are_apart(&self, first: Operand, second: Operand) -> bool {
        let others = self.origins(second);
        for origin in self.origins(first) {
            if !others.iter().all(|other| self.are_distinct(origin, *other)) {
                return false;
            }
        }
        true
    }

    /// Whether two origins are surely different objects. No caller can pass what this call has made.
    fn are_distinct(&self, a: Operand, b: Operand) -> bool {
        a != b && self.is_object(a) && self.is_object(b)
            || self.is_own(a) && self.is_parameter(b)
            || self.is_own(b) && self.is_parameter(a)
    }

    fn is_object(&self, origin: Operand) -> bool {
        matches!(origin, Operand::Global(_)) || self.is_own(origin)
    }
}

fn reachable<'g>(
    start: BlockId,
    stops: impl Fn(BlockId) -> bool,
    neighbours: impl Fn(BlockId) -> &'g [BlockId],
) -> BTreeSet<BlockId> {
    let mut pending = vec![start];
    let mut found = BTreeSet::new();
    while let Some(block) = pending.pop() {
        if found.insert(block) && !stops(block) {
            pending.extend(neighbours(block));
        }
    }
    found
}
