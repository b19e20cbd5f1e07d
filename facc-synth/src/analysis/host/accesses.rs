//! What one function does with an object in memory.

use super::graph::{Graph, Position};
use crate::analysis::uses::Uses;
use crate::ir::library::Model;
use crate::ir::{Instruction, Kind, Operand};
use std::collections::{BTreeSet, HashSet};

#[derive(Default)]
pub(super) struct Accesses {
    pub reads: BTreeSet<Position>,
    pub writes: BTreeSet<Position>,
    /// Where its address goes out of sight. From then on anything may be done with it.
    pub escapes: BTreeSet<Position>,
    /// The phis that may hold a pointer to it.
    pub phis: Vec<Position>,
}

impl Accesses {
    /// Follows these pointers, and all that are computed from them.
    pub fn of(uses: &Uses, graph: &Graph, pointers: &[Operand]) -> Accesses {
        let (mut accesses, mut open, mut seen) =
            (Accesses::default(), pointers.to_vec(), HashSet::new());
        while let Some(pointer) = open.pop() {
            if !seen.insert(pointer) {
                continue;
            }
            for &at in graph.users(pointer) {
                let user = graph.at(at);
                for index in
                    (0..user.operands.len()).filter(|index| user.operands[*index] == pointer)
                {
                    if accesses.add(uses, graph, at, index) {
                        open.extend(user.result.map(Operand::Register));
                    }
                }
            }
        }
        accesses
    }

    /// Notes what an instruction does with the pointer at this index of its operands. Tells whether it gives another.
    fn add(&mut self, uses: &Uses, graph: &Graph, at: Position, index: usize) -> bool {
        let user = graph.at(at);
        match (&user.kind, graph.model(user), index) {
            (Kind::Address { .. } | Kind::Copy | Kind::Select, ..) => return true,
            (Kind::Phi(_), ..) => {
                self.phis.push(at);
                return true;
            }
            (_, Some(Model::Copy | Model::Fill), 1) => {
                self.writes.insert(at);
                return true;
            }
            (Kind::Compare(..), ..) | (_, Some(Model::Free), _) => {}
            (Kind::Store(_), _, 1) => drop(self.writes.insert(at)),
            (Kind::Load(_), ..) | (_, Some(Model::Copy), _) => drop(self.reads.insert(at)),
            (Kind::Call, ..) if only_reads(uses, user, index) => drop(self.reads.insert(at)),
            _ => drop(self.escapes.insert(at)),
        }
        false
    }

    /// Leaves those that lie elsewhere than `inside`.
    pub fn outside(mut self, inside: &BTreeSet<Position>) -> Accesses {
        for positions in [&mut self.reads, &mut self.writes, &mut self.escapes] {
            positions.retain(|at| !inside.contains(at));
        }
        self
    }

    /// The first place at which the contents may be seen.
    pub fn first_reader(&self) -> Option<Position> {
        self.reads.union(&self.escapes).next().copied()
    }

    /// Whether the contents may be changed at one of these places.
    pub fn may_write_in(&self, positions: &BTreeSet<Position>) -> bool {
        self.writes
            .union(&self.escapes)
            .any(|at| positions.contains(at))
    }
}

/// Whether a function of the sources neither writes through this operand of a call, nor keeps it.
pub(super) fn only_reads(uses: &Uses, call: &Instruction, index: usize) -> bool {
    let receivers = uses
        .receivers(call, call.operands[index])
        .filter(|_| index > 0);
    let is_reader = |(callee, parameter): &(usize, Operand)| matches!(parameter, Operand::Register(parameter) if !uses.writes_through(*callee, *parameter));
    receivers.is_some_and(|receivers| receivers.iter().all(is_reader))
}

/// Whether a pointer leads only to globals that never change.
pub(super) fn leads_to_constants(uses: &Uses, graph: &Graph, pointer: Operand) -> bool {
    graph
        .origins(pointer)
        .iter()
        .all(|origin| matches!(origin, Operand::Global(id) if uses.is_constant(*id)))
}

/// Whether an instruction is a `memcpy` from memory that may change.
pub(super) fn copies_variable(uses: &Uses, graph: &Graph, instruction: &Instruction) -> bool {
    graph.model(instruction) == Some(Model::Copy)
        && !leads_to_constants(uses, graph, instruction.operands[2])
}
