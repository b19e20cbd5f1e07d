//! Checks that an adapter can take the place of a region in the function that holds it, its *host*.
//!
//! The IR is that of a unit in which the host has the branch that the guard will add, with calls of `marks` on both
//! arms, and which ends with the copy that the experiments run. Nothing else is taken from the syntax tree.
//!
//! - `compare` shows that the region and the copy compute the same from the arguments. That covers the numbers that
//!   the copy computes for itself, and what each name and macro means in it. `variables` does so for its own arrays.
//! - The host's results are overwritten after the branch, so a phi where its arms meet is a variable that was missed.
//! - `leftovers` and `steady` find who could read the working that the region leaves in memory, and `plans` goes on
//!   with that in the rest of the library.
//! - `observer` shows that printing can wait until the transform is done.
//!
//! A jump out of the region is no concern: the copy returns early there, and such a pass runs the original statements.

mod accesses;
mod compare;
mod faults;
mod graph;
mod halves;
mod leftovers;
pub(crate) mod marks;
mod observer;
mod plans;
mod steady;
mod variables;

pub(crate) use faults::Objection;
pub(crate) use plans::intruder;

use super::uses::Uses;
use crate::ir::{Instruction, Kind, Operand, Program};
use accesses::Accesses;
use compare::{Comparison, Stretch};
use faults::{Fault, unmarked};
use graph::{Graph, Position};
use observer::Turn;
use std::collections::{BTreeMap, BTreeSet, HashMap, HashSet};

/// Whose memory an array is.
#[derive(Clone, Debug, PartialEq)]
pub(crate) enum Owner {
    /// A variable of the host, or a block that it has allocated.
    Host,
    Plan(PlanScratch),
    Caller,
}

/// An array that a member of a plan points to, and that the host reads nowhere but in the region.
#[derive(Clone, Debug, PartialEq)]
pub(crate) struct PlanScratch {
    /// Of the host, as the IR counts them.
    pub parameter: usize,
    pub record: String,
    pub offset: u64,
    /// The offsets of the members that decide the way through the region, if nothing else does.
    pub steering: Result<BTreeSet<u64>, Objection>,
}

/// What the host does with an array that the region has worked in.
#[derive(Clone, Debug, PartialEq)]
pub(crate) struct Leftover {
    pub owner: Owner,
    /// Whether a later pass through the region finds it as it was left. An error if anything else may read it.
    pub is_found_again: Result<bool, Objection>,
}

/// What still depends on what the experiments find.
#[derive(Debug)]
pub(crate) struct Confirmed {
    /// For each argument, and for each pointer that the region loads from a struct, by its name and the offset.
    pub arguments: Vec<Leftover>,
    pub members: BTreeMap<(String, u64), Leftover>,
    /// The size of the largest variable that is taken not to change in the region, though a pointer could lead to it.
    pub variable_bytes: u64,
}

/// A host whose region has been compared with the copy.
struct Host<'p> {
    uses: &'p Uses<'p>,
    graph: &'p Graph<'p>,
    /// The calls of those marks.
    start: Position,
    bypass: Position,
    begin: Position,
    end: Position,
    /// The instructions that the adapter stands for.
    inside: BTreeSet<Position>,
    /// The host's variables in memory of which the copy has its own, and those of them that only the region sets.
    variables: HashMap<Operand, Accesses>,
    temporaries: Vec<Operand>,
}

/// `program` is the marked unit alone, and `host` the name of the function. `library` has all the units.
pub(crate) fn confirm(
    mut program: Program,
    host: &str,
    library: &Program,
) -> Result<Confirmed, Objection> {
    let [Some(host), Some(copy)] = [host, marks::COPY].map(|name| program.definition(0, name))
    else {
        return Err(unmarked());
    };

    // What another unit defines is not the C library's function of that name.
    let defined = library
        .functions
        .iter()
        .filter(|function| function.public && function.body.is_some());
    let defined: HashSet<&str> = defined.map(|function| function.name.as_str()).collect();
    for function in &mut program.functions {
        if function.body.is_none() && defined.contains(function.name.as_str()) {
            function.body = Some(crate::ir::Body::unread());
        }
    }
    for id in [host, copy] {
        program.functions[id].body = program.functions[id].body.as_ref().map(halves::promote);
    }

    let uses = Uses::new(&program);
    let [Some(host), Some(copy)] = [host, copy].map(|id| Graph::new(&program, id)) else {
        return Err(unmarked());
    };
    check(&uses, &host, &copy).map_err(|fault| fault.objection(&host))
}

fn check<'p>(
    uses: &'p Uses<'p>,
    graph: &'p Graph<'p>,
    copy: &'p Graph<'p>,
) -> Result<Confirmed, Fault> {
    let mark = |name: &str| graph.call_of(name).ok_or(Fault::Unmarked);
    let marks = |name: &str| Ok([mark(name)?, copy.call_of(name).ok_or(Fault::Unmarked)?]);
    let (start, begin, end) = (
        marks(marks::START)?,
        marks(marks::BEGIN)?,
        marks(marks::END)?,
    );
    check_jumps(graph)?;

    let turn = Turn::find(graph, end[0])?;
    let region = Stretch {
        graph,
        begin: begin[0],
        end: end[0],
        gap: turn.map(|turn| [turn.printing, turn.end]),
    };
    let mut comparison = Comparison::new(
        uses,
        region,
        Stretch {
            graph: copy,
            begin: begin[1],
            end: end[1],
            gap: None,
        },
    );
    comparison.pass(start)?;
    comparison.compare_stretches()?;
    comparison.compare_instructions(marks(marks::RESULTS)?)?;
    let initialised =
        variables::compare_first_values(uses, [graph, copy], begin[0], &mut comparison)?;
    check_entry(graph, begin[0], &comparison.visited[0])?;
    check_registers(graph, end[0])?;

    let variables = || comparison.variables.iter().map(|pair| pair[0]);
    let host = Host {
        uses,
        graph,
        start: start[0],
        bypass: mark(marks::BYPASS)?,
        begin: begin[0],
        end: end[0],
        inside: comparison.visited[0].clone(),
        variables: variables()
            .map(|variable| (variable, Accesses::of(uses, graph, &[variable])))
            .collect(),
        temporaries: variables()
            .filter(|variable| !initialised.contains(variable))
            .collect(),
    };
    for variable in variables() {
        host.check_variable(variable)?;
    }
    let bypassed = mark(marks::BYPASSED)?;
    match turn {
        Some(turn) => observer::check(&host, turn, bypassed, &mut comparison)?,
        // The marks of a loop are missing if its printing is dead code.
        None if bypassed != host.bypass.next() => return Err(Fault::Printing(host.bypass.next())),
        None => {}
    }
    host.confirmed(&comparison)
}

/// The graph of blocks must have all the ways that control can take.
fn check_jumps(graph: &Graph) -> Result<(), Fault> {
    for block in 0..graph.body.blocks.len() {
        for at in graph.positions(block) {
            let is_unknown_jump =
                at == graph.end_of(block) && matches!(graph.at(at).kind, Kind::Opaque(_));
            if is_unknown_jump
                || graph
                    .callee(graph.at(at))
                    .is_some_and(|callee| callee.returns_twice)
            {
                return Err(Fault::Unfollowed(at));
            }
        }
    }
    Ok(())
}

/// Control must enter the region only at its start.
fn check_entry(graph: &Graph, begin: Position, inside: &BTreeSet<Position>) -> Result<(), Fault> {
    let others = graph.blocks_after(0, |block| block == begin.block);
    match inside
        .iter()
        .find(|at| at.block != begin.block && others.contains(&at.block))
    {
        Some(entered) => Err(Fault::Unfollowed(*entered)),
        None => Ok(()),
    }
}

/// No variable but the results may differ between the two arms, and be read later.
fn check_registers(graph: &Graph, end: Position) -> Result<(), Fault> {
    let &[meeting] = graph.successors(end.block) else {
        return Err(Fault::Unmarked);
    };
    let first = graph.at(Position::start_of(meeting));
    let (Kind::Phi(_), Some(value)) = (&first.kind, first.result) else {
        return Ok(());
    };

    let reader = graph.users(Operand::Register(value)).first();
    Err(Fault::Sets(*reader.unwrap_or(&end)))
}

impl Host<'_> {
    fn objection(&self, fault: Fault) -> Objection {
        fault.objection(self.graph)
    }

    fn is_mark(&self, instruction: &Instruction) -> bool {
        self.graph
            .callee(instruction)
            .is_some_and(|callee| marks::ALL.contains(&&*callee.name))
    }

    fn confirmed(&self, comparison: &Comparison) -> Result<Confirmed, Fault> {
        let mut variable_bytes = 0;
        for &variable in &comparison.loaded_variables {
            let writes = Accesses::of(self.uses, self.graph, &[variable]).writes;
            if let Some(write) = writes.intersection(&self.inside).next() {
                return Err(Fault::Differs(*write));
            }
            variable_bytes = variable_bytes.max(self.graph.bytes_of(variable).unwrap_or(0));
        }

        let mut members = BTreeMap::new();
        for instruction in self.inside.iter().map(|at| self.graph.at(*at)) {
            if let (Kind::Load(load), Some(pointer)) = (&instruction.kind, instruction.result)
                && let Some(member) = load.member.filter(|_| load.pointer)
            {
                let name = self.graph.program.members[member].clone();
                members
                    .entry(name)
                    .or_insert_with(|| self.leftover(Operand::Register(pointer)));
            }
        }

        // The first operands are the mark, and the zero that a variadic function needs.
        let arguments = self.graph.at(self.start).operands[2..]
            .iter()
            .map(|it| self.leftover(*it))
            .collect();
        Ok(Confirmed {
            arguments,
            members,
            variable_bytes,
        })
    }
}
