//! The host's variables in memory of which the copy has its own: tables, scratch, and the compiler's temporaries.

use super::accesses::{Accesses, copies_variable};
use super::compare::Comparison;
use super::graph::{Graph, Position};
use super::{Fault, Host};
use crate::analysis::uses::Uses;
use crate::ir::Operand;
use std::collections::BTreeSet;

/// Each of them must have been given the same first value, and nothing else.
/// Gives those that have one. clang is told to fill a variable with a pattern if its declaration gives it no value.
pub(super) fn compare_first_values(
    uses: &Uses,
    graphs: [&Graph; 2],
    begin: Position,
    comparison: &mut Comparison,
) -> Result<Vec<Operand>, Fault> {
    let (host, mut initialised, mut next) = (graphs[0], Vec::new(), 0);
    while let Some(&pair) = comparison.variables.get(next) {
        let [ours, theirs] = [0, 1].map(|side| {
            Accesses::of(uses, graphs[side], &[pair[side]]).outside(&comparison.visited[side])
        });
        if let Some(escape) = ours.escapes.first() {
            return Err(Fault::Escapes(*escape));
        }
        let is_in_one_block = |writes: &BTreeSet<Position>| {
            writes.first().map(|at| at.block) == writes.last().map(|at| at.block)
        };
        if ours.writes.len() != theirs.writes.len()
            || !theirs.escapes.is_empty()
            || !is_in_one_block(&ours.writes)
        {
            return Err(Fault::Differs(*ours.writes.last().unwrap_or(&begin)));
        }

        for (&at, &other) in ours.writes.iter().zip(&theirs.writes) {
            if !host.dominates(at, begin) || copies_variable(uses, host, host.at(at)) {
                return Err(Fault::Differs(at));
            }
            comparison.compare_instructions([at, other])?;
        }
        if !ours.writes.is_empty() {
            initialised.push(pair[0]);
        }
        next += 1;
    }
    Ok(initialised)
}

impl Host<'_> {
    /// The adapter does not write to such a variable, so nothing may read what the region leaves there.
    pub(super) fn check_variable(&self, variable: Operand) -> Result<(), Fault> {
        if !self.variables[&variable].may_write_in(&self.inside) {
            return Ok(());
        }
        let accesses = Accesses::of(self.uses, self.graph, &[variable]).outside(&self.inside);
        // What the region itself declares carries nothing to the next pass.
        if self.temporaries.contains(&variable)
            && accesses
                .reads
                .iter()
                .all(|at| self.graph.dominates(self.begin, *at))
        {
            return Ok(());
        }
        self.check_unread(&[variable], &accesses).map(drop)
    }
}
