//! Checks that an adapter can take the place of a region in the function that holds it, its *host*.
//!
//! The experiments run an outlined *copy* of the region. Their results carry over to the host only if the region is
//! the same code as that copy, and if the host never reads the working that an adapter would not leave behind.
//!
//! Both are judged on the IR of a unit in which the host has the branch that the guard will add, with calls of
//! [`marks`] on both arms, and which ends with the copy:
//!
//! ```text
//! if (START(0, arguments)) { BYPASS(); BYPASSED(); }
//! else { BEGIN(); region; END(); RESULTS(0, results); }
//! results = ANY();
//! ```
//!
//! - `compare` shows that the region and the copy compute the same from the arguments. That covers the numbers that
//!   the copy computes for itself, and what each name and macro means in it. `variables` does so for its own arrays.
//! - The host's results are overwritten after the branch, so a phi where its arms meet is a variable that was missed.
//! - `leftovers` and `invariance` find who could read the working that the region leaves in memory, and `plans` goes
//!   on with that in the rest of the library.
//! - `printing` shows that a loop's printing can wait until the transform is done.
//!
//! A jump out of the region is no concern: the copy returns early there, and such a pass runs the original statements.

mod accesses;
mod address;
mod compare;
mod complex;
mod faults;
mod graph;
mod invariance;
mod leftovers;
pub(crate) mod marks;
mod plans;
mod printing;
mod variables;

pub(crate) use faults::Objection;
pub(crate) use plans::intruder;

use super::uses::Uses;
use crate::ir::{Body, FunctionId, Instruction, Kind, Operand, Program};
use accesses::Accesses;
use compare::{Comparison, Pair, Place, Stretch};
use faults::Fault;
use graph::{Graph, Position};
use printing::Iteration;
use std::collections::{BTreeMap, BTreeSet, HashMap, HashSet};

/// Whose memory an array is.
#[derive(Clone, Debug, PartialEq)]
pub(crate) enum Owner {
    /// It is a variable of the host, or a block that the host has allocated.
    Host,
    Plan(PlanScratch),
    /// It is any other memory, which the host's caller may read.
    Caller,
}

/// An array that a member of a plan points to, and that the host reads nowhere but in the region.
#[derive(Clone, Debug, PartialEq)]
pub(crate) struct PlanScratch {
    /// The host's parameter that points to the plan, as the IR counts parameters.
    pub parameter: usize,
    /// The name of the plan's struct.
    pub record: String,
    /// The member's offset in that struct.
    pub offset: u64,
    /// The offsets of the members that decide the path through the region, or why something else may decide it too.
    pub steering: Result<BTreeSet<u64>, Objection>,
}

/// What the host does with an array that the region has worked in.
#[derive(Clone, Debug, PartialEq)]
pub(crate) struct Leftover {
    pub owner: Owner,
    /// Whether a later pass through the region finds it as it was left. It is an error if anything else may read it.
    pub is_found_again: Result<bool, Objection>,
}

/// A region that matches its copy. Which arrays are scratch is not known until the experiments have run, so this has a
/// verdict for each that could be.
#[derive(Debug)]
pub(crate) struct Confirmed {
    /// A verdict for each argument.
    pub arguments: Vec<Leftover>,
    /// A verdict for each pointer that the region loads from a struct, by the struct's name and the member's offset.
    pub members: BTreeMap<(String, u64), Leftover>,
    /// The size of the largest variable that is taken not to change in the region, though a pointer could lead to it.
    pub variable_bytes: u64,
    /// Whether one of those is a member or a reference of C++. It is no float, but may lie in any struct or array.
    pub has_indirect_variable: bool,
}

/// A host whose region has been compared with the copy.
struct Host<'p> {
    uses: &'p Uses<'p>,
    graph: &'p Graph<'p>,
    /// The calls of the marks with these names.
    start: Position,
    bypass: Position,
    begin: Position,
    end: Position,
    /// The instructions that the adapter stands for.
    inside: BTreeSet<Position>,
    /// The host's variables in memory of which the copy has its own.
    variables: HashMap<Operand, Accesses>,
    /// Those of them that only the region sets.
    temporaries: Vec<Operand>,
}

/// Checks the marked region of the function named `host`. `program` is the marked unit alone, and `library` has all
/// the units.
pub(crate) fn confirm(
    mut program: Program,
    host: &str,
    library: &Program,
) -> Result<Confirmed, Objection> {
    let host = prepare(&mut program, host).ok_or(faults::UNMARKED)?;
    let copy = prepare(&mut program, marks::COPY).ok_or(faults::UNMARKED)?;
    hide_other_units(&mut program, library);

    let uses = Uses::new(&program);
    let host = Graph::new(&program, host).ok_or(faults::UNMARKED)?;
    let copy = Graph::new(&program, copy).ok_or(faults::UNMARKED)?;
    check(&uses, &host, &copy).map_err(|fault| fault.objection(&host))
}

/// Finds the function of this name, and moves its complex variables to registers.
fn prepare(program: &mut Program, name: &str) -> Option<FunctionId> {
    let id = program.definition(0, name)?;
    let body = program.functions[id].body.as_mut()?;
    *body = complex::promote(body);
    Some(id)
}

/// Makes the functions that other units define unknown. Left as declarations, they would be taken for the C library's
/// functions of the same names.
fn hide_other_units(program: &mut Program, library: &Program) {
    let mut defined = HashSet::new();
    for function in &library.functions {
        if function.public && function.body.is_some() {
            defined.insert(function.name.as_str());
        }
    }
    for function in &mut program.functions {
        if function.body.is_none() && defined.contains(function.name.as_str()) {
            function.body = Some(Body::unread());
        }
    }
}

/// The call of a mark in the host, on the left, and in the copy.
fn find_marks(host: &Graph, copy: &Graph, name: &str) -> Result<Pair<Position>, Fault> {
    Ok(Pair {
        left: find_mark(host, name)?,
        right: find_mark(copy, name)?,
    })
}

fn find_mark(graph: &Graph, name: &str) -> Result<Position, Fault> {
    graph.only_call_of(name).ok_or(Fault::Unmarked)
}

fn check<'p>(
    uses: &'p Uses<'p>,
    graph: &'p Graph<'p>,
    copy: &'p Graph<'p>,
) -> Result<Confirmed, Fault> {
    let start = find_marks(graph, copy, marks::START)?;
    let begin = find_marks(graph, copy, marks::BEGIN)?;
    let end = find_marks(graph, copy, marks::END)?;
    check_jumps(graph)?;

    // The copy has no printing, so the comparison leaves it out of the region.
    let iteration = Iteration::find(graph, end.left)?;
    let mut region = Stretch::new(graph, begin.left, end.left);
    if let Some(iteration) = iteration {
        region = region.without(iteration.printing, iteration.end);
    }
    let mut comparison = Comparison::new(uses, region, Stretch::new(copy, begin.right, end.right));
    comparison.bind_parameters(start)?;
    comparison.compare_stretches()?;
    comparison.compare_instructions(find_marks(graph, copy, marks::RESULTS)?)?;
    let temporaries = variables::compare_initial_values(uses, &mut comparison)?;
    check_entry(graph, begin.left, &comparison.visited.left)?;
    check_registers(graph, end.left)?;

    let mut host = Host {
        uses,
        graph,
        start: start.left,
        bypass: find_mark(graph, marks::BYPASS)?,
        begin: begin.left,
        end: end.left,
        inside: comparison.visited.left.clone(),
        variables: HashMap::new(),
        temporaries,
    };
    for variable in &comparison.variables {
        let accesses = host.accesses(&[variable.left]);
        host.variables.insert(variable.left, accesses);
    }
    for variable in &comparison.variables {
        host.check_variable(variable.left)?;
    }

    let bypassed = find_mark(graph, marks::BYPASSED)?;
    match iteration {
        Some(iteration) => printing::check(&host, iteration, bypassed, &mut comparison)?,
        // The marks of a loop are missing if its printing is dead code. The bypass must then be empty.
        None if bypassed != host.bypass.next() => return Err(Fault::Printing(host.bypass.next())),
        None => {}
    }
    host.confirmed(&comparison)
}

/// Checks that the graph of blocks has every path that control can take. A computed `goto` or a `setjmp` adds others.
fn check_jumps(graph: &Graph) -> Result<(), Fault> {
    for block in 0..graph.body.blocks.len() {
        for at in graph.positions(block) {
            let instruction = graph.at(at);
            let is_unknown_jump =
                graph.ends_block(at) && matches!(instruction.kind, Kind::Opaque(_));
            let callee = graph.program.callee(instruction);
            if is_unknown_jump || callee.is_some_and(|callee| callee.returns_twice) {
                return Err(Fault::Unfollowed(at));
            }
        }
    }
    Ok(())
}

/// Checks that control enters the region only at its start, where the guard will be.
fn check_entry(graph: &Graph, begin: Position, inside: &BTreeSet<Position>) -> Result<(), Fault> {
    let unguarded = graph.blocks_after(0, |block| block == begin.block);
    for at in inside {
        if at.block != begin.block && unguarded.contains(&at.block) {
            return Err(Fault::Unfollowed(*at));
        }
    }
    Ok(())
}

/// Checks that no variable but the results differs between the two arms and is read later. Such a variable would have
/// a phi where the arms meet.
fn check_registers(graph: &Graph, end: Position) -> Result<(), Fault> {
    let &[meeting] = graph.successors(end.block) else {
        return Err(Fault::Unmarked);
    };
    let first = graph.at(Position::start_of(meeting));
    if let Kind::Phi(_) = first.kind
        && let Some(variable) = first.value()
    {
        let reader = graph.users(variable).first();
        return Err(Fault::Sets(*reader.unwrap_or(&end)));
    }
    Ok(())
}

impl Host<'_> {
    fn accesses(&self, pointers: &[Operand]) -> Accesses {
        Accesses::of(self.uses, self.graph, pointers)
    }

    fn is_mark(&self, instruction: &Instruction) -> bool {
        let callee = self.graph.program.callee(instruction);
        callee.is_some_and(|callee| marks::ALL.contains(&callee.name.as_str()))
    }

    fn confirmed(&self, comparison: &Comparison) -> Result<Confirmed, Fault> {
        // The copy has these variables by value, which is the same only if the region does not change them.
        let mut variable_bytes = 0;
        let mut has_indirect_variable = false;
        for (variable, &bytes) in &comparison.loaded_variables {
            let writes = self.accesses(&[variable.base]).writes;
            let mut writes = writes.intersection(&self.inside);
            if let Some(write) = writes.find(|at| !self.is_in_array_beside(**at, *variable, bytes))
            {
                return Err(Fault::Differs(*write));
            }
            variable_bytes = variable_bytes.max(bytes);
            has_indirect_variable |= self.graph.is_parameter(variable.base);
        }

        let mut members = BTreeMap::new();
        for at in &self.inside {
            let instruction = self.graph.at(*at);
            if let Kind::Load(load) = instruction.kind
                && load.pointer
                && let Some(member) = load.member
                && let Some(pointer) = instruction.value()
            {
                let key = self.graph.program.members[member].clone();
                members.entry(key).or_insert_with(|| self.leftover(pointer));
            }
        }

        // The first operands are the mark, and the zero that a variadic function needs.
        let mut arguments = Vec::new();
        for argument in &self.graph.at(self.start).operands[2..] {
            arguments.push(self.leftover(*argument));
        }
        Ok(Confirmed {
            arguments,
            members,
            variable_bytes,
            has_indirect_variable,
        })
    }

    /// Whether a write is a store into an array that is another member of the object that has this variable.
    fn is_in_array_beside(&self, write: Position, variable: Place, bytes: u64) -> bool {
        let store = self.graph.at(write);
        let Kind::Store(_) = store.kind else {
            return false;
        };
        let address = self.graph.address(store.operands[1]);
        let start = address.offset as u64;
        address.base == variable.base
            && !address.indices.is_empty()
            && !(variable.offset..variable.offset + bytes).contains(&start)
    }
}

#[cfg(test)]
mod tests;
