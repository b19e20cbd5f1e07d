//! Pairs the loads, stores, calls and branches of two stretches, in the order in which they run.

use super::{Claim, Comparison, Pair, Place, Side, is_ordered, is_same_kind};
use crate::analysis::host::graph::{Graph, Position};
use crate::analysis::host::{Fault, marks};
use crate::ir::{Instruction, Kind};

/// Where the code of a walk lies.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Scope {
    /// In the stretches.
    Stretch,
    /// Before them. Such code runs at other times on the two sides, so it must not touch memory.
    Earlier,
}

fn is_iteration_mark(graph: &Graph, call: &Instruction) -> bool {
    let callee = graph.program.callee(call);
    callee.is_some_and(|callee| marks::ITERATION.contains(&callee.name.as_str()))
}

/// Where a call that may throw goes on if it returns.
fn after_return(graph: &Graph, call: Position) -> Result<Position, Fault> {
    match graph.successors(call.block) {
        &[next, _] if graph.at(call).kind == Kind::Call && graph.predecessors[next].len() == 1 => {
            Ok(Position::start_of(next))
        }
        _ => Err(Fault::Differs(call)),
    }
}

impl Comparison<'_> {
    /// Pairs the instructions on all paths from `start`.
    pub(super) fn walk(&mut self, start: Pair<Position>, scope: Scope) -> Result<(), Fault> {
        let Pair { left, right } = self.stretches;
        let mut pending = vec![start];
        while let Some(from) = pending.pop() {
            let at = Pair {
                left: self.next_ordered(Side::Left, from.left, scope),
                right: self.next_ordered(Side::Right, from.right, scope),
            };
            if at == Pair::new(left.end, right.end) {
                continue;
            }
            if scope == Scope::Earlier && !left.graph.is_pure(left.graph.at(at.left)) {
                return Err(Fault::Differs(at.left));
            }
            self.match_instructions(at)?;

            // A call ends its block if it may throw and there is something to destroy or a handler. The host may have
            // more of those than the copy, but an adapter takes no call in which the statements would throw.
            match (
                left.graph.ends_block(at.left),
                right.graph.ends_block(at.right),
            ) {
                (true, true) => self.match_successors(at, &mut pending)?,
                (false, false) => pending.push(at.map(Position::next)),
                (true, false) => pending.push(Pair {
                    left: after_return(left.graph, at.left)?,
                    right: at.right.next(),
                }),
                (false, true) => return Err(Fault::Differs(at.left)),
            }
        }
        Ok(())
    }

    /// Pairs the blocks that two jumps lead to, and adds the pairs that are new to `pending`.
    fn match_successors(
        &mut self,
        jumps: Pair<Position>,
        pending: &mut Vec<Pair<Position>>,
    ) -> Result<(), Fault> {
        let from = jumps.map(|at| at.block);
        let left_targets = self.stretches.left.graph.successors(from.left);
        let right_targets = self.stretches.right.graph.successors(from.right);
        for (&left, &right) in left_targets.iter().zip(right_targets) {
            if !self.finishing.contains(&right) {
                continue;
            }
            self.edges.entry(left).or_default().push(from);
            match self.blocks.insert(left, right) {
                None => pending.push(Pair { left, right }.map(Position::start_of)),
                Some(earlier) if earlier == right => {}
                Some(_) => return Err(Fault::Differs(jumps.left)),
            }
        }
        Ok(())
    }

    /// Checks that two instructions are of one kind, claims that their operands are equal, and takes their results
    /// for equal.
    pub(super) fn match_instructions(&mut self, at: Pair<Position>) -> Result<(), Fault> {
        let left = self.stretches.left.graph.at(at.left);
        let right = self.stretches.right.graph.at(at.right);
        if !is_same_kind(left, right) {
            return Err(Fault::Differs(at.left));
        }

        for (a, b) in left.operands.iter().zip(&right.operands) {
            self.claims.push(Claim {
                values: Pair::new(self.value(Side::Left, *a), self.value(Side::Right, *b)),
                origin: at.left,
            });
        }
        if let (Some(a), Some(b)) = (left.value(), right.value()) {
            self.results
                .insert(self.value(Side::Left, a), self.value(Side::Right, b));
        }
        Ok(())
    }

    /// The first instruction from `at` on that has to be paired. Pure instructions are compared only when a claim leads
    /// to them, so the two sides may have them in different places.
    fn next_ordered(&mut self, side: Side, mut at: Position, scope: Scope) -> Position {
        let stretch = self.stretch(side);
        let graph = stretch.graph;
        loop {
            if let Some((from, to)) = stretch.gap
                && at == from
            {
                at = to.next();
            }
            if scope == Scope::Stretch {
                match side {
                    Side::Left => self.visited.left.insert(at),
                    Side::Right => self.visited.right.insert(at),
                };
            }

            let instruction = graph.at(at);
            let is_in_region = side == Side::Left && scope == Scope::Stretch;
            at = match (&instruction.kind, graph.successors(at.block)) {
                (Kind::Branch, &[only]) if graph.predecessors[only].len() == 1 => {
                    Position::start_of(only)
                }
                (Kind::Load(_), _) if is_in_region && self.bind_reload(instruction) => at.next(),
                (Kind::Call, _) if is_iteration_mark(graph, instruction) => at.next(),
                (kind, _) if is_ordered(kind) => return at,
                _ => at.next(),
            };
        }
    }

    /// If the host loads a variable that the copy has as a parameter, lets the load stand for the argument. Tells
    /// whether it did.
    fn bind_reload(&mut self, load: &Instruction) -> bool {
        let host = self.stretches.left.graph;
        if let Some(variable) = Place::at(host, load.operands[0])
            && let Some(&argument) = self.passed_variables.get(&variable)
            && let Some(first_load) = host.definition(argument)
            && let Some(result) = load.value()
            && is_same_kind(first_load, load)
        {
            let result = self.value(Side::Left, result);
            self.aliases
                .insert(result, self.value(Side::Left, argument));
            if let Kind::Load(transfer) = load.kind {
                self.loaded_variables.insert(variable, transfer.bytes);
            }
            return true;
        }
        false
    }
}
