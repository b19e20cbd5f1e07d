//! Where one function reads and writes an object in memory, and where it lets the object's address out of sight.

use super::graph::{Graph, Position};
use crate::analysis::uses::Uses;
use crate::ir::library::{self, Model};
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
        let mut accesses = Accesses::default();
        let mut pending = pointers.to_vec();
        let mut seen = HashSet::new();
        while let Some(pointer) = pending.pop() {
            if !seen.insert(pointer) {
                continue;
            }
            for &at in graph.users(pointer) {
                for (index, operand) in graph.at(at).operands.iter().enumerate() {
                    if *operand == pointer {
                        pending.extend(accesses.add(uses, graph, at, index));
                    }
                }
            }
        }
        accesses
    }

    /// Notes what an instruction does with the pointer at this index of its operands. Returns its result if that is
    /// another pointer to the object.
    fn add(&mut self, uses: &Uses, graph: &Graph, at: Position, index: usize) -> Option<Operand> {
        let user = graph.at(at);
        let positions = match (&user.kind, graph.model(user), index) {
            (Kind::Address { .. } | Kind::Copy | Kind::Select, ..) => return user.value(),
            (Kind::Phi(_), ..) => {
                self.phis.push(at);
                return user.value();
            }
            // `memcpy` and `memset` return their destination.
            (_, Some(Model::Copy | Model::Fill), 1) => {
                self.writes.insert(at);
                return user.value();
            }
            (Kind::Compare(..), ..) | (_, Some(Model::Free), _) => return None,
            (Kind::Store(_), _, 1) => &mut self.writes,
            (Kind::Load(_), ..) | (_, Some(Model::Copy), _) => &mut self.reads,
            (Kind::Call, _, 1) if sets_complex_number(graph, user) => &mut self.writes,
            (Kind::Call, ..) if only_reads(uses, user, index) => &mut self.reads,
            _ => &mut self.escapes,
        };
        positions.insert(at);
        None
    }

    /// Keeps only the reads, writes and escapes that are not `inside`.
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
        !self.writes.is_disjoint(positions) || !self.escapes.is_disjoint(positions)
    }
}

/// Whether it calls the constructor of a `std::complex` that takes the two parts.
fn sets_complex_number(graph: &Graph, call: &Instruction) -> bool {
    let callee = graph.program.callee(call);
    callee.is_some_and(|callee| library::is_complex_constructor(&callee.name))
}

/// Whether the callee is a function of the sources that neither writes through this operand of the call, nor keeps it.
pub(super) fn only_reads(uses: &Uses, call: &Instruction, index: usize) -> bool {
    let is_argument = index > 0;
    if !is_argument {
        return false;
    }
    let Some(receivers) = uses.receivers(call, call.operands[index]) else {
        return false;
    };

    for (callee, parameter) in receivers {
        match parameter {
            Operand::Register(parameter) if !uses.writes_through(callee, parameter) => {}
            _ => return false,
        }
    }
    true
}

/// Whether a pointer leads only to globals that never change.
pub(super) fn leads_to_constants(uses: &Uses, graph: &Graph, pointer: Operand) -> bool {
    let mut origins = graph.origins(pointer).into_iter();
    origins.all(|origin| matches!(origin, Operand::Global(id) if uses.is_constant(id)))
}

/// Whether an instruction is a `memcpy` from memory that may change.
pub(super) fn copies_variable(uses: &Uses, graph: &Graph, instruction: &Instruction) -> bool {
    graph.model(instruction) == Some(Model::Copy)
        && !leads_to_constants(uses, graph, instruction.operands[2])
}
