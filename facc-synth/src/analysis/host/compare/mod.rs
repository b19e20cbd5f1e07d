//! Shows that two stretches of code compute the same, by walking through both in step.
//!
//! They must load, store, call and branch alike and in the same order. That raises `claims` that two operands are
//! equal. The left stretch always lies in the host.

mod claims;
mod fold;

use super::graph::{Graph, Position};
use super::{Fault, marks};
use crate::analysis::uses::Uses;
use crate::ir::{BlockId, FunctionId, Instruction, Kind, Operand, Transfer};
use std::collections::{BTreeSet, HashMap, HashSet};

/// The code between two marks.
#[derive(Clone, Copy)]
pub(super) struct Stretch<'p> {
    pub graph: &'p Graph<'p>,
    pub begin: Position,
    pub end: Position,
    /// Two more marks, between which the code does not count.
    pub gap: Option<[Position; 2]>,
}

/// An operand of one function. Constants and globals count as the host's.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
struct Value {
    function: FunctionId,
    operand: Operand,
}

const LEFT: usize = 0;
const RIGHT: usize = 1;

pub(super) struct Comparison<'p> {
    uses: &'p Uses<'p>,
    sides: [Stretch<'p>; 2],
    /// The right blocks that lead to the end. An adapter takes no call that enters another, so those are not compared.
    finishing: BTreeSet<BlockId>,
    /// Values that stand for others, such as the copy's parameters.
    aliases: HashMap<Value, Value>,
    /// For each left block and each result of a load or a call, the right one.
    blocks: HashMap<BlockId, BlockId>,
    results: HashMap<Value, Value>,
    /// For each left block, the pairs of blocks from which it and the right one are entered.
    edges: HashMap<BlockId, Vec<[BlockId; 2]>>,
    /// Each claim comes with the left instruction that it goes back to.
    claims: Vec<(Value, Value, Position)>,
    shown: HashSet<(Value, Value)>,
    /// The variables in memory that the copy is passed by value, with the load that gives that.
    passed_variables: HashMap<Operand, Operand>,
    /// Those of them that the left stretch loads.
    pub loaded_variables: HashSet<Operand>,
    /// The local variables in memory that stand for each other. The caller must see to their contents.
    pub variables: Vec<[Operand; 2]>,
    /// The instructions of each stretch.
    pub visited: [BTreeSet<Position>; 2],
}

fn is_same_transfer(a: Transfer, b: Transfer) -> bool {
    a == Transfer {
        align: a.align,
        member: a.member,
        ..b
    }
}

fn is_same_kind(a: &Instruction, b: &Instruction) -> bool {
    let is_alike = match (&a.kind, &b.kind) {
        (Kind::Load(a), Kind::Load(b)) | (Kind::Store(a), Kind::Store(b)) => {
            is_same_transfer(*a, *b)
        }
        // Their operands do not tell all about these.
        (Kind::Opaque(_) | Kind::FromAddresses, _) => false,
        (a, b) => a == b,
    };
    is_alike && a.operands.len() == b.operands.len()
}

/// Whether it matters when and how often the instruction runs.
fn is_ordered(kind: &Kind) -> bool {
    use Kind::*;
    matches!(
        kind,
        Load(_)
            | Store(_)
            | Alloca { .. }
            | Call
            | Branch
            | Switch
            | Return
            | Unreachable
            | Opaque(_)
    )
}

impl<'p> Comparison<'p> {
    pub fn new(uses: &'p Uses<'p>, left: Stretch<'p>, right: Stretch<'p>) -> Comparison<'p> {
        Comparison {
            uses,
            sides: [left, right],
            finishing: right.graph.blocks_before(right.end.block, |_| false),
            aliases: HashMap::new(),
            blocks: HashMap::new(),
            results: HashMap::new(),
            edges: HashMap::new(),
            claims: Vec::new(),
            shown: HashSet::new(),
            passed_variables: HashMap::new(),
            loaded_variables: HashSet::new(),
            variables: Vec::new(),
            visited: Default::default(),
        }
    }

    fn value(&self, side: usize, operand: Operand) -> Value {
        let side = if matches!(operand, Operand::Register(_)) {
            side
        } else {
            LEFT
        };
        Value {
            function: self.sides[side].graph.id,
            operand,
        }
    }

    fn side(&self, value: Value) -> usize {
        if value.function == self.sides[LEFT].graph.id {
            LEFT
        } else {
            RIGHT
        }
    }

    fn definition(&self, value: Value) -> Option<&'p Instruction> {
        self.sides[self.side(value)]
            .graph
            .body
            .definition(value.operand)
    }

    /// Takes the arguments of two calls for equal: that by which the host passes its values, and that which names the
    /// copy's parameters.
    pub fn pass(&mut self, calls: [Position; 2]) -> Result<(), Fault> {
        let [host, copy] = self.sides.map(|side| side.graph);
        let (given, taken) = (
            &host.at(calls[LEFT]).operands,
            &copy.at(calls[RIGHT]).operands,
        );
        if given.len() != taken.len() {
            return Err(Fault::Differs(calls[LEFT]));
        }

        for (mut argument, mut parameter) in given.iter().copied().zip(taken.iter().copied()) {
            // Both have been widened for the call.
            while let (Some(a), Some(b)) = (
                host.body.definition(argument),
                copy.body.definition(parameter),
            ) && matches!(a.kind, Kind::Convert { .. })
                && a.kind == b.kind
            {
                (argument, parameter) = (a.operands[0], b.operands[0]);
            }
            if matches!(parameter, Operand::Register(_)) {
                self.aliases
                    .insert(self.value(RIGHT, parameter), self.value(LEFT, argument));
            }
            if let Some(variable) = loaded_variable(host, argument, calls[LEFT]) {
                self.passed_variables.insert(variable, argument);
            }
        }
        Ok(())
    }

    pub fn compare_stretches(&mut self) -> Result<(), Fault> {
        self.walk(self.sides.map(|side| side.begin.next()), true)?;
        self.settle()
    }

    /// Compares one more left instruction with a right one.
    pub fn compare_instructions(&mut self, at: [Position; 2]) -> Result<(), Fault> {
        self.match_instructions(at)?;
        self.settle()
    }

    /// Compares two values of the left stretch.
    pub fn are_equal(&mut self, first: Operand, second: Operand) -> bool {
        self.claims.push((
            self.value(LEFT, first),
            self.value(LEFT, second),
            self.sides[LEFT].begin,
        ));
        self.settle().is_ok()
    }

    fn match_instructions(&mut self, at: [Position; 2]) -> Result<(), Fault> {
        let (left, right) = (
            self.sides[LEFT].graph.at(at[LEFT]),
            self.sides[RIGHT].graph.at(at[RIGHT]),
        );
        if !is_same_kind(left, right) {
            return Err(Fault::Differs(at[LEFT]));
        }

        for (a, b) in left.operands.iter().zip(&right.operands) {
            self.claims
                .push((self.value(LEFT, *a), self.value(RIGHT, *b), at[LEFT]));
        }
        if let (Some(a), Some(b)) = (left.result, right.result) {
            self.results.insert(
                self.value(LEFT, Operand::Register(a)),
                self.value(RIGHT, Operand::Register(b)),
            );
        }
        Ok(())
    }

    /// Pairs instructions from these on. Code that is not `in_stretch` runs at other times on the two sides, so it
    /// must not touch memory.
    fn walk(&mut self, start: [Position; 2], in_stretch: bool) -> Result<(), Fault> {
        let [left, right] = self.sides;
        let mut open = vec![start];
        while let Some(from) = open.pop() {
            let at = [LEFT, RIGHT].map(|side| self.next_ordered(side, from[side], in_stretch));
            if at == [left.end, right.end] {
                continue;
            }
            let instruction = left.graph.at(at[LEFT]);
            if !in_stretch && !left.graph.is_pure(instruction) {
                return Err(Fault::Differs(at[LEFT]));
            }
            self.match_instructions(at)?;

            // A call that may throw ends its block.
            match [LEFT, RIGHT]
                .map(|side| at[side] == self.sides[side].graph.end_of(at[side].block))
            {
                [true, true] => {}
                [false, false] => {
                    open.push(at.map(Position::next));
                    continue;
                }
                _ => return Err(Fault::Differs(at[LEFT])),
            }
            let targets = left
                .graph
                .successors(at[LEFT].block)
                .iter()
                .zip(right.graph.successors(at[RIGHT].block));
            for (&target, &other) in targets.filter(|(_, other)| self.finishing.contains(other)) {
                self.edges
                    .entry(target)
                    .or_default()
                    .push(at.map(|position| position.block));
                match self.blocks.insert(target, other) {
                    None => open.push([target, other].map(Position::start_of)),
                    Some(known) if known == other => {}
                    Some(_) => return Err(Fault::Differs(at[LEFT])),
                }
            }
        }
        Ok(())
    }

    /// The first instruction from `at` on that has to be paired.
    fn next_ordered(&mut self, side: usize, mut at: Position, in_stretch: bool) -> Position {
        let Stretch { graph, gap, .. } = self.sides[side];
        loop {
            if let Some([_, end]) = gap.filter(|[start, _]| at == *start) {
                at = end.next();
            }
            if in_stretch {
                self.visited[side].insert(at);
            }

            let instruction = graph.at(at);
            at = match (&instruction.kind, graph.successors(at.block)) {
                (Kind::Branch, [only]) if graph.predecessors[*only].len() == 1 => {
                    Position::start_of(*only)
                }
                (Kind::Load(_), _) if in_stretch && self.reloads_argument(side, instruction) => {
                    at.next()
                }
                (Kind::Call, _)
                    if graph
                        .callee(instruction)
                        .is_some_and(|it| marks::TURN.contains(&&*it.name)) =>
                {
                    at.next()
                }
                (kind, _) if is_ordered(kind) => return at,
                _ => at.next(),
            };
        }
    }

    /// Whether the host loads a variable that the copy has as a parameter. The load then stands for the argument.
    fn reloads_argument(&mut self, side: usize, load: &Instruction) -> bool {
        let (host, variable) = (self.sides[LEFT].graph, load.operands[0]);
        let Some(&argument) = self
            .passed_variables
            .get(&variable)
            .filter(|_| side == LEFT)
        else {
            return false;
        };
        let (Some(first), Some(result)) = (host.body.definition(argument), load.result) else {
            return false;
        };
        if !is_same_kind(first, load) {
            return false;
        }

        self.aliases.insert(
            self.value(LEFT, Operand::Register(result)),
            self.value(LEFT, argument),
        );
        self.loaded_variables.insert(variable);
        true
    }
}

/// The variable in memory whose whole value an argument is, at the time of the call.
fn loaded_variable(host: &Graph, argument: Operand, call: Position) -> Option<Operand> {
    let at = host
        .position_of(argument)
        .filter(|at| at.block == call.block)?;
    let (Kind::Load(load), variable) = (&host.at(at).kind, *host.at(at).operands.first()?) else {
        return None;
    };

    let between = &host.body.blocks[at.block].instructions[at.index..call.index];
    let is_current = between
        .iter()
        .all(|it| matches!(it.kind, Kind::Load(_)) || !is_ordered(&it.kind));
    (is_current && !load.volatile && !load.atomic && host.bytes_of(variable) == Some(load.bytes))
        .then_some(variable)
}
