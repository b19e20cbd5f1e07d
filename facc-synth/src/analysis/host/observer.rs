//! A loop whose turns each end by printing. After the adapter, the host repeats the loop with the printing alone.
//!
//! That prints the same if the printing changes no memory, and reads nothing that a later turn writes.

use super::accesses::{Accesses, only_reads};
use super::compare::{Comparison, Stretch};
use super::graph::{Graph, Place, Position};
use super::{Fault, Host, marks};
use crate::ir::library::Model;
use crate::ir::{Compared, Conversion, Instruction, IntegerOperation, Kind, Operand};

/// The marks in the loop's body.
#[derive(Clone, Copy)]
pub(super) struct Turn {
    pub work: Position,
    pub printing: Position,
    pub end: Position,
}

impl Turn {
    /// `None` if the region has no printing to split off.
    pub fn find(graph: &Graph, region_end: Position) -> Result<Option<Turn>, Fault> {
        let [Some(work), Some(printing), Some(end)] = marks::TURN.map(|name| graph.call_of(name))
        else {
            return Ok(None);
        };

        // No `break` or `continue` may cut either part short.
        for (from, to) in [(work, printing), (printing, end)]
            .into_iter()
            .filter(|(from, to)| from.block != to.block)
        {
            for &first in graph.successors(from.block) {
                let reached = graph.blocks_after(first, |block| block == to.block);
                let returns = reached
                    .iter()
                    .any(|block| graph.at(graph.end_of(*block)).kind == Kind::Return);
                if returns || reached.contains(&from.block) || reached.contains(&region_end.block) {
                    return Err(Fault::Printing(graph.end_of(from.block)));
                }
            }
        }
        Ok(Some(Turn {
            work,
            printing,
            end,
        }))
    }
}

/// The loop is `for (counter = 0; counter < bound; counter++)`.
struct Counting {
    counter: Operand,
    bound: Operand,
}

fn unextended(graph: &Graph, value: Operand) -> Operand {
    match graph.body.definition(value) {
        Some(Instruction {
            kind:
                Kind::Convert {
                    conversion: Conversion::Extend { .. },
                    ..
                },
            operands,
            ..
        }) => operands[0],
        _ => value,
    }
}

fn sum<'p>(graph: &Graph<'p>, value: Operand) -> Option<&'p [Operand]> {
    let source = graph.body.definition(value)?;
    matches!(
        source.kind,
        Kind::Integer {
            operation: IntegerOperation::Add,
            ..
        }
    )
    .then_some(&source.operands)
}

fn counting(host: &Host, turn: Turn) -> Option<Counting> {
    let graph = host.graph;
    let &[head] = &graph.predecessors[turn.work.block][..] else {
        return None;
    };
    let test = graph
        .body
        .definition(*graph.at(graph.end_of(head)).operands.first()?)?;
    let Kind::Compare(predicate, Compared::Integers { .. }) = test.kind else {
        return None;
    };
    let (counter, bound) = (
        unextended(graph, test.operands[0]),
        unextended(graph, test.operands[1]),
    );

    let phi = graph.at(graph.position_of(counter).filter(|at| at.block == head)?);
    let (Kind::Phi(blocks), &[Operand::Int(0), next]) = (&phi.kind, &phi.operands[..]) else {
        return None;
    };
    let counts_up =
        blocks[0] == host.begin.block && sum(graph, next)? == [counter, Operand::Int(1)];
    let is_less = predicate.less && !predicate.equal && !predicate.greater;
    (counts_up && is_less && graph.successors(head)[0] == turn.work.block)
        .then_some(Counting { counter, bound })
}

struct Split<'a, 'p> {
    host: &'a Host<'p>,
    turn: Turn,
    counting: Counting,
    /// Of the work with the copy.
    work: &'a mut Comparison<'p>,
    /// The variables through which the printing passes complex numbers.
    temporaries: Vec<Operand>,
}

/// The repeated loop ends at `bypassed`. This also adds the variables that the printing loads to those of `work`.
pub(super) fn check<'p>(
    host: &'p Host<'p>,
    turn: Turn,
    bypassed: Position,
    work: &mut Comparison<'p>,
) -> Result<(), Fault> {
    let graph = host.graph;
    let original = Stretch {
        graph,
        begin: host.begin,
        end: host.end,
        gap: Some([turn.work, turn.printing]),
    };
    let repeated = Stretch {
        graph,
        begin: host.bypass,
        end: bypassed,
        gap: None,
    };
    let mut printing = Comparison::new(host.uses, original, repeated);
    printing.compare_stretches().map_err(Fault::of_printing)?;

    for pair in &printing.variables {
        for (variable, inside) in pair.iter().zip(&printing.visited) {
            let accesses = Accesses::of(host.uses, graph, &[*variable]).outside(inside);
            if let Some(at) = accesses.first_reader().or(accesses.writes.first().copied()) {
                return Err(Fault::Printing(at));
            }
        }
    }

    let counting = counting(host, turn).ok_or(Fault::Printing(turn.printing))?;
    let temporaries = printing.variables.iter().map(|pair| pair[0]).collect();
    let mut split = Split {
        host,
        turn,
        counting,
        work,
        temporaries,
    };
    match printing.visited[0].iter().find(|at| !split.can_wait(**at)) {
        Some(at) => Err(Fault::Printing(*at)),
        None => Ok(()),
    }
}

impl Split<'_, '_> {
    /// Whether an instruction of the printing, or of the loop's head, does the same after all the work.
    fn can_wait(&mut self, at: Position) -> bool {
        let (graph, instruction) = (self.host.graph, self.host.graph.at(at));
        match (
            &instruction.kind,
            graph.model(instruction),
            &instruction.operands[..],
        ) {
            (Kind::Load(_) | Kind::Store(_), _, [.., address]) if self.is_temporary(*address) => {
                true
            }
            (Kind::Load(load), _, [address]) => {
                !load.volatile && !load.atomic && self.is_final(at, *address, load.bytes)
            }
            (_, Some(Model::Print(stream)), [_, arguments @ ..]) => (0..arguments.len())
                .all(|index| stream == Some(index) || !self.may_be_pointer(arguments[index])),
            _ => graph.is_pure(instruction) || self.host.is_mark(instruction),
        }
    }

    fn is_temporary(&self, address: Operand) -> bool {
        self.temporaries
            .contains(&Place::of(self.host.graph.body, address).base)
    }

    /// Whether it may be a pointer to something that can change.
    fn may_be_pointer(&self, value: Operand) -> bool {
        let graph = self.host.graph;
        graph.origins(value).into_iter().any(|origin| {
            match (origin, graph.body.definition(origin).map(|it| &it.kind)) {
                (Operand::Global(id), _) => !self.host.uses.is_constant(id),
                (Operand::Register(register), None) => {
                    graph.body.pointer_parameters.contains(&register)
                }
                (_, Some(Kind::Load(load))) => load.pointer,
                (_, Some(Kind::Convert { conversion, .. })) => {
                    *conversion == Conversion::IntegerToPointer
                }
                _ => graph.is_own(origin),
            }
        })
    }

    /// Whether a load finds what is there at the end of the work.
    fn is_final(&mut self, at: Position, address: Operand, bytes: u64) -> bool {
        let (host, graph) = (self.host, self.host.graph);
        let place = Place::of(graph.body, address);
        if matches!(place.base, Operand::Global(id) if host.uses.is_constant(id)) {
            return true;
        }
        if place.offset_in(place.base) == Some(0)
            && (graph.bytes_of(place.base) == Some(bytes) || self.is_stream(address))
        {
            self.work.loaded_variables.insert(place.base);
            return true;
        }

        let Some(scale) = self
            .element(&place, bytes, false)
            .filter(|_| graph.dominates(self.turn.printing, at))
        else {
            return false;
        };
        let mut is_written = false;
        for &other in &host.inside {
            let instruction = graph.at(other);
            match (&instruction.kind, &instruction.operands[..]) {
                (Kind::Store(store), [_, target]) => {
                    let written = Place::of(graph.body, *target);
                    if self.is_other_array(written.base, place.base) {
                        continue;
                    }
                    if self.source(written.base) != self.source(place.base)
                        || self.element(&written, store.bytes, true) != Some(scale)
                    {
                        return false;
                    }
                    is_written |= graph.dominates(other, self.turn.printing);
                }
                (Kind::Call, operands) if !graph.is_pure(instruction) => {
                    let is_safe = |index: usize| {
                        let base = Place::of(graph.body, operands[index]).base;
                        !self.may_be_pointer(operands[index])
                            || self.is_other_array(base, place.base)
                            || only_reads(host.uses, instruction, index)
                    };
                    if !(1..operands.len()).all(is_safe) {
                        return false;
                    }
                }
                _ => {}
            }
        }
        // So the element lies in an array that the guard knows of.
        is_written
    }

    fn is_stream(&self, address: Operand) -> bool {
        let globals = &self.host.graph.program.globals;
        matches!(address, Operand::Global(id) if !globals[id].defined && matches!(&*globals[id].name, "stdout" | "stderr"))
    }

    /// All loads of a pointer from a variable that does not change stand for that variable.
    fn source(&self, pointer: Operand) -> Operand {
        match self
            .host
            .graph
            .body
            .definition(pointer)
            .map(|it| (&it.kind, &it.operands[..]))
        {
            Some((Kind::Load(_), [variable])) if self.work.loaded_variables.contains(variable) => {
                *variable
            }
            _ => pointer,
        }
    }

    /// Whether two pointers lead to different objects, or are different arguments. The guard sees to it that the
    /// arrays of a call lie apart.
    fn is_other_array(&self, first: Operand, second: Operand) -> bool {
        let graph = self.host.graph;
        let is_passed = |base: Operand| {
            let mut arguments = graph.at(self.host.start).operands.iter();
            arguments.any(|argument| {
                self.source(Place::of(graph.body, *argument).base) == self.source(base)
            })
        };
        graph.are_apart(first, second)
            || self.source(first) != self.source(second) && is_passed(first) && is_passed(second)
    }

    /// The size of an element, if these bytes lie in the one at the counter, or if `or_later`, at that plus the bound.
    fn element(&mut self, place: &Place, bytes: u64, or_later: bool) -> Option<i64> {
        let (graph, Counting { counter, bound }) = (self.host.graph, &self.counting);
        let &[(index, scale)] = &place.indices[..] else {
            return None;
        };
        let index = unextended(graph, index);

        let is_there = match sum(graph, index) {
            _ if index == *counter => true,
            Some(&[a, b]) if or_later && unextended(graph, a) == *counter => {
                self.work.are_equal(unextended(graph, b), *bound)
            }
            Some(&[a, b]) if or_later && unextended(graph, b) == *counter => {
                self.work.are_equal(unextended(graph, a), *bound)
            }
            _ => false,
        };
        (is_there && place.offset >= 0 && place.offset + bytes as i64 <= scale).then_some(scale)
    }
}
