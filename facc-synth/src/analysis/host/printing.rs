//! A loop whose iterations each end by printing, as in `for (k = 0; k < n; k++) { out[k] = ...; printf(..., out[k]); }`.
//!
//! After the adapter, the host repeats the loop with the printing alone. That prints the same if the printing changes
//! no memory, and reads nothing that a later iteration writes.

use super::accesses::only_reads;
use super::address::Address;
use super::compare::{Comparison, Place, Stretch};
use super::graph::{Graph, Position};
use super::{Fault, Host, marks};
use crate::ir::library::Model;
use crate::ir::{Compared, Conversion, Instruction, IntegerOperation, Kind, Operand};
use std::collections::BTreeSet;

/// The marks in the loop's body.
#[derive(Clone, Copy)]
pub(super) struct Iteration {
    pub work: Position,
    pub printing: Position,
    pub end: Position,
}

impl Iteration {
    /// `None` if the region has no printing to split off.
    pub fn find(graph: &Graph, region_end: Position) -> Result<Option<Iteration>, Fault> {
        let found = marks::ITERATION.map(|name| graph.only_call_of(name));
        let [Some(work), Some(printing), Some(end)] = found else {
            return Ok(None);
        };

        check_runs_through(graph, work, printing, region_end)?;
        check_runs_through(graph, printing, end, region_end)?;
        Ok(Some(Iteration {
            work,
            printing,
            end,
        }))
    }
}

/// Checks that no `break`, `continue` or `return` cuts short the code between two marks.
fn check_runs_through(
    graph: &Graph,
    from: Position,
    to: Position,
    region_end: Position,
) -> Result<(), Fault> {
    if from.block == to.block {
        return Ok(());
    }
    for &first in graph.successors(from.block) {
        for block in graph.blocks_after(first, |block| block == to.block) {
            if block == from.block
                || block == region_end.block
                || graph.body.blocks[block].returns()
            {
                return Err(Fault::Printing(graph.end_of(from.block)));
            }
        }
    }
    Ok(())
}

/// The head of a loop `for (counter = 0; counter < bound; counter++)`.
#[derive(Clone, Copy)]
struct Counting {
    counter: Operand,
    bound: Operand,
}

/// A value as it was before any extension to a wider integer.
fn unextended(graph: &Graph, value: Operand) -> Operand {
    match graph.definition(value) {
        Some(source) if matches!(source.kind.conversion(), Some(Conversion::Extend { .. })) => {
            source.operands[0]
        }
        _ => value,
    }
}

/// The two integers that a value is the sum of.
fn terms(graph: &Graph, value: Operand) -> Option<(Operand, Operand)> {
    let source = graph.definition(value)?;
    match (source.kind.integer_operation()?, &source.operands[..]) {
        (IntegerOperation::Add, &[a, b]) => Some((a, b)),
        _ => None,
    }
}

impl Counting {
    /// `None` unless the loop has exactly that form.
    fn of(host: &Host, iteration: Iteration) -> Option<Counting> {
        let graph = host.graph;
        let &[head] = &graph.predecessors[iteration.work.block][..] else {
            return None;
        };

        let branch = graph.at(graph.end_of(head));
        let test = graph.definition(*branch.operands.first()?)?;
        let Kind::Compare(predicate, Compared::Integers { .. }) = test.kind else {
            return None;
        };
        let is_less = predicate.less && !predicate.equal && !predicate.greater;
        if !is_less || graph.successors(head)[0] != iteration.work.block {
            return None;
        }
        let counter = unextended(graph, test.operands[0]);
        let bound = unextended(graph, test.operands[1]);

        let at = graph.position_of(counter)?;
        let phi = graph.at(at);
        let (Kind::Phi(blocks), &[Operand::Int(0), next]) = (&phi.kind, &phi.operands[..]) else {
            return None;
        };
        let starts_with_region = at.block == head && blocks[0] == host.begin.block;
        if !starts_with_region || terms(graph, next)? != (counter, Operand::Int(1)) {
            return None;
        }
        Some(Counting { counter, bound })
    }
}

/// Checks that the loop's printing can be done after all its work. The repeated loop ends at `bypassed`, and `work` is
/// the comparison of the region with the copy. This adds the variables that the printing loads to those of `work`.
pub(super) fn check<'p>(
    host: &'p Host<'p>,
    iteration: Iteration,
    bypassed: Position,
    work: &mut Comparison<'p>,
) -> Result<(), Fault> {
    let region = Stretch::new(host.graph, host.begin, host.end);
    let original = region.without(iteration.work, iteration.printing);
    let repeated = Stretch::new(host.graph, host.bypass, bypassed);
    let mut printing = Comparison::new(host.uses, original, repeated);
    printing.compare_stretches().map_err(Fault::of_printing)?;

    let mut temporaries = Vec::new();
    for variable in &printing.variables {
        check_used_only_in(host, variable.left, &printing.visited.left)?;
        check_used_only_in(host, variable.right, &printing.visited.right)?;
        temporaries.push(variable.left);
    }

    let mut split = Split {
        host,
        iteration,
        counting: Counting::of(host, iteration).ok_or(Fault::Printing(iteration.printing))?,
        work,
        temporaries,
    };
    for &at in &printing.visited.left {
        if !split.can_wait(at) {
            return Err(Fault::Printing(at));
        }
    }
    Ok(())
}

fn check_used_only_in(
    host: &Host,
    variable: Operand,
    code: &BTreeSet<Position>,
) -> Result<(), Fault> {
    let others = host.accesses(&[variable]).outside(code);
    match others.first_reader().or(others.writes.first().copied()) {
        Some(at) => Err(Fault::Printing(at)),
        None => Ok(()),
    }
}

/// Which elements of an array an iteration may access.
#[derive(Clone, Copy, PartialEq)]
enum Elements {
    /// Only `[counter]`.
    Current,
    /// Also `[counter + bound]`, which no iteration prints.
    CurrentOrBeyond,
}

/// A loop that is being split into its work and its printing.
struct Split<'a, 'p> {
    host: &'a Host<'p>,
    iteration: Iteration,
    counting: Counting,
    /// The comparison of the work with the copy.
    work: &'a mut Comparison<'p>,
    /// The variables through which the printing passes complex numbers.
    temporaries: Vec<Operand>,
}

impl Split<'_, '_> {
    /// Whether an instruction of the printing, or of the loop's head, does the same after all the work.
    fn can_wait(&mut self, at: Position) -> bool {
        let graph = self.host.graph;
        let instruction = graph.at(at);
        let model = graph.model(instruction);
        match (&instruction.kind, model, &instruction.operands[..]) {
            (Kind::Load(_) | Kind::Store(_), _, &[.., pointer]) if self.is_temporary(pointer) => {
                true
            }
            (Kind::Load(load), _, &[pointer]) => {
                load.is_plain() && self.is_final(at, pointer, load.bytes)
            }
            (_, Some(Model::Print(stream)), [_, arguments @ ..]) => {
                let mut arguments = arguments.iter().enumerate();
                arguments.all(|(index, it)| stream == Some(index) || !self.may_be_pointer(*it))
            }
            _ => graph.is_pure(instruction) || self.host.is_mark(instruction),
        }
    }

    fn is_temporary(&self, pointer: Operand) -> bool {
        let base = self.host.graph.address(pointer).base;
        self.temporaries.contains(&base)
    }

    /// Whether a value may be a pointer to something that can change.
    fn may_be_pointer(&self, value: Operand) -> bool {
        let mut origins = self.host.graph.origins(value).into_iter();
        origins.any(|origin| self.is_pointer_origin(origin))
    }

    fn is_pointer_origin(&self, origin: Operand) -> bool {
        let graph = self.host.graph;
        let Some(source) = graph.definition(origin) else {
            return match origin {
                Operand::Global(id) => !self.host.uses.is_constant(id),
                Operand::Register(index) => graph.body.pointer_parameters.contains(&index),
                _ => false,
            };
        };
        match source.kind {
            Kind::Load(load) => load.pointer,
            Kind::Convert { conversion, .. } => conversion == Conversion::IntegerToPointer,
            _ => graph.is_own(origin),
        }
    }

    /// Whether a load finds what is there at the end of the work.
    fn is_final(&mut self, at: Position, pointer: Operand, bytes: u64) -> bool {
        let graph = self.host.graph;
        let address = graph.address(pointer);
        if matches!(address.base, Operand::Global(id) if self.host.uses.is_constant(id)) {
            return true;
        }

        // That the region does not write a scalar variable is checked later, with the others that it loads.
        let is_all_of_it = graph.bytes_of(address.base) == Some(bytes) || self.is_stream(pointer);
        if address.constant_offset() == Some(0) && is_all_of_it {
            let variable = Place::whole(address.base);
            self.work.loaded_variables.insert(variable, bytes);
            return true;
        }

        match self.element_size(&address, bytes, Elements::Current) {
            Some(size) if graph.dominates(self.iteration.printing, at) => {
                self.is_written_in_order(address.base, size)
            }
            _ => false,
        }
    }

    /// Whether each iteration writes its own element of an array before it prints, and no other that is printed.
    fn is_written_in_order(&mut self, array: Operand, element_size: i64) -> bool {
        let host = self.host;
        let graph = host.graph;
        let mut is_written = false;
        for &at in &host.inside {
            let instruction = graph.at(at);
            match (&instruction.kind, &instruction.operands[..]) {
                (Kind::Store(store), &[_, pointer]) => {
                    let target = graph.address(pointer);
                    if self.is_other_array(target.base, array) {
                        continue;
                    }
                    if self.source(target.base) != self.source(array)
                        || self.element_size(&target, store.bytes, Elements::CurrentOrBeyond)
                            != Some(element_size)
                    {
                        return false;
                    }
                    is_written |= graph.dominates(at, self.iteration.printing);
                }
                (Kind::Call, _)
                    if !graph.is_pure(instruction) && self.may_write(instruction, array) =>
                {
                    return false;
                }
                _ => {}
            }
        }
        // An array that the region writes is one that the guard knows of, and has checked for overlap.
        is_written
    }

    /// Whether a call may write to an array through one of its arguments.
    fn may_write(&self, call: &Instruction, array: Operand) -> bool {
        for (index, &argument) in call.operands.iter().enumerate().skip(1) {
            if self.may_be_pointer(argument)
                && !self.is_other_array(self.host.graph.address(argument).base, array)
                && !only_reads(self.host.uses, call, index)
            {
                return true;
            }
        }
        false
    }

    fn is_stream(&self, pointer: Operand) -> bool {
        let Operand::Global(id) = pointer else {
            return false;
        };
        let global = &self.host.graph.program.globals[id];
        !global.defined && matches!(global.name.as_str(), "stdout" | "stderr")
    }

    /// One name for all loads of a pointer from a variable that does not change: that variable. Any other pointer is
    /// its own source.
    fn source(&self, pointer: Operand) -> Operand {
        if let Some(load) = self.host.graph.definition(pointer)
            && let (Kind::Load(_), &[variable]) = (&load.kind, &load.operands[..])
            && self
                .work
                .loaded_variables
                .contains_key(&Place::whole(variable))
        {
            return variable;
        }
        pointer
    }

    /// Whether two pointers lead to different objects, or are different arguments. The guard sees to it that the
    /// arrays of a call lie apart.
    fn is_other_array(&self, first: Operand, second: Operand) -> bool {
        self.host.graph.are_apart(first, second)
            || self.source(first) != self.source(second)
                && self.is_argument(first)
                && self.is_argument(second)
    }

    /// Whether the adapter is passed a pointer into this array.
    fn is_argument(&self, array: Operand) -> bool {
        let graph = self.host.graph;
        let mut arguments = graph.at(self.host.start).operands.iter();
        arguments.any(|argument| self.source(graph.address(*argument).base) == self.source(array))
    }

    /// If these bytes lie within one of the `allowed` elements of an array, the size of an element.
    fn element_size(&mut self, address: &Address, bytes: u64, allowed: Elements) -> Option<i64> {
        let &[(index, size)] = &address.indices[..] else {
            return None;
        };
        let index = unextended(self.host.graph, index);

        let is_allowed = index == self.counting.counter
            || allowed == Elements::CurrentOrBeyond && self.is_counter_plus_bound(index);
        if is_allowed && address.offset >= 0 && address.offset + bytes as i64 <= size {
            Some(size)
        } else {
            None
        }
    }

    fn is_counter_plus_bound(&mut self, index: Operand) -> bool {
        let graph = self.host.graph;
        let Some((a, b)) = terms(graph, index) else {
            return false;
        };
        let a = unextended(graph, a);
        let b = unextended(graph, b);

        let Counting { counter, bound } = self.counting;
        if a == counter {
            self.work.are_equal(b, bound)
        } else {
            b == counter && self.work.are_equal(a, bound)
        }
    }
}
