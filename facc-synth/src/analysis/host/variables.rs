//! The host's variables in memory of which the copy has its own: tables, scratch, and the compiler's temporaries.
//!
//! The region and the copy compute the same only if such a variable starts out the same in both. And since an adapter
//! does not write the host's, nothing may read what the region would have left there.

use super::accesses::{Accesses, copies_variable};
use super::compare::{Comparison, Pair, Stretch};
use super::graph::Position;
use super::{Fault, Host};
use crate::analysis::uses::Uses;
use crate::ir::Operand;
use std::collections::BTreeSet;

/// Checks that, outside the region, each variable is given the same initial value as in the copy, and nothing else.
/// Returns the variables that are given none.
///
/// clang is told to fill a variable with a pattern if its declaration gives it no value, so those that are returned are
/// the compiler's temporaries and the variables that the region itself declares.
pub(super) fn compare_initial_values(
    uses: &Uses,
    comparison: &mut Comparison,
) -> Result<Vec<Operand>, Fault> {
    let mut temporaries = Vec::new();
    // Comparing the initial values may pair more variables.
    let mut next = 0;
    while let Some(&variable) = comparison.variables.get(next) {
        let is_initialised = compare_initial_value(uses, comparison, variable)?;
        if !is_initialised {
            temporaries.push(variable.left);
        }
        next += 1;
    }
    Ok(temporaries)
}

/// Checks one variable, and tells whether it has an initial value.
fn compare_initial_value(
    uses: &Uses,
    comparison: &mut Comparison,
    variable: Pair<Operand>,
) -> Result<bool, Fault> {
    let region = comparison.stretches.left;
    let host = region.graph;
    let copy = comparison.stretches.right;
    let in_host = accesses_outside(uses, region, variable.left, &comparison.visited.left);
    let in_copy = accesses_outside(uses, copy, variable.right, &comparison.visited.right);
    if let Some(escape) = in_host.escapes.first() {
        return Err(Fault::Escapes(*escape));
    }

    let first_write = in_host.writes.first().unwrap_or(&region.begin);
    let last_write = in_host.writes.last().unwrap_or(&region.begin);
    if in_host.writes.len() != in_copy.writes.len()
        || !in_copy.escapes.is_empty()
        || first_write.block != last_write.block
    {
        return Err(Fault::Differs(*last_write));
    }

    for (&left, &right) in in_host.writes.iter().zip(&in_copy.writes) {
        if !host.dominates(left, region.begin) || copies_variable(uses, host, host.at(left)) {
            return Err(Fault::Differs(left));
        }
        comparison.compare_instructions(Pair { left, right })?;
    }
    Ok(!in_host.writes.is_empty())
}

/// What is done with a variable other than `inside` a stretch, and other than to destroy it if the stretch throws.
fn accesses_outside(
    uses: &Uses,
    stretch: Stretch,
    variable: Operand,
    inside: &BTreeSet<Position>,
) -> Accesses {
    let graph = stretch.graph;
    let mut accesses = Accesses::of(uses, graph, &[variable]).outside(inside);
    accesses.escapes.retain(|at| {
        let can_come_back = || {
            let later = graph.blocks_after(at.block, |_| false);
            later.contains(&stretch.begin.block)
        };
        !graph.dominates(stretch.begin, *at) || can_come_back()
    });
    accesses
}

impl Host<'_> {
    /// Checks that nothing reads what the region leaves in a variable.
    pub(super) fn check_variable(&self, variable: Operand) -> Result<(), Fault> {
        if !self.variables[&variable].may_write_in(&self.inside) {
            return Ok(());
        }

        // What the region itself declares carries nothing to the next pass.
        let accesses = self.accesses(&[variable]).outside(&self.inside);
        let mut reads = accesses.reads.iter();
        if self.temporaries.contains(&variable)
            && reads.all(|at| self.graph.dominates(self.begin, *at))
        {
            return Ok(());
        }

        self.check_unread(&[variable], &accesses)?;
        Ok(())
    }
}
