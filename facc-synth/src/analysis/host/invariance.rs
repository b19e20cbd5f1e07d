//! Whether every pass through a region takes the same path: by the same branches, to the same elements.
//!
//! The experiments show that a pass which the adapter takes writes its scratch before it reads it. Another pass, which
//! falls back, could look for something that the adapter has not left there. It cannot if it takes the same path, and
//! it does so if every value that steers the region is *invariant*, that is, the same in all passes.

use super::Host;
use super::accesses::{Accesses, copies_variable, leads_to_constants};
use super::graph::Position;
use crate::ir::library::Model;
use crate::ir::{BlockId, Compared, Instruction, Kind, Operand, Transfer};
use std::collections::{BTreeSet, HashSet};

/// The passes that share some scratch.
#[derive(Clone, Copy)]
pub(super) enum Passes<'a> {
    /// The passes in one call of the host, with these blocks between them.
    InLoop(&'a BTreeSet<BlockId>),
    /// The passes in all calls that are given the same plan in this parameter.
    WithPlan(Operand),
}

struct Search<'a, 'p> {
    host: &'a Host<'p>,
    passes: Passes<'a>,
    /// The values that must be invariant, and are yet to be looked at.
    pending: Vec<Operand>,
    /// The offsets of the plan's members that must be invariant.
    members: BTreeSet<u64>,
}

/// Returns the offsets of the plan's members that decide the path, or else an instruction that may differ between
/// passes.
pub(super) fn check(host: &Host, passes: Passes) -> Result<BTreeSet<u64>, Position> {
    let mut search = Search {
        host,
        passes,
        pending: Vec::new(),
        members: BTreeSet::new(),
    };

    let mut seen = HashSet::new();
    for &at in &host.inside {
        search
            .pending
            .extend(steering_operands(host, at).ok_or(at)?);
        while let Some(value) = search.pending.pop() {
            if seen.insert(value) && !search.is_invariant(value) {
                return Err(at);
            }
        }
    }
    Ok(search.members)
}

/// The operands that decide where an instruction goes, or what it touches. `None` if memory may decide that too.
fn steering_operands<'p>(host: &Host<'p>, at: Position) -> Option<&'p [Operand]> {
    let instruction = host.graph.at(at);
    let operands = &instruction.operands[..];
    match (&instruction.kind, host.graph.model(instruction)) {
        (Kind::Branch, _) if only_repairs_nan(host, at) => Some(&[]),
        (Kind::Branch | Kind::Switch, _) => Some(operands),
        (Kind::Address { .. }, _) => Some(&operands[1..]),
        (Kind::Select, _) if !chooses_numbers(instruction) => Some(&operands[..1]),
        (_, Some(Model::Copy)) => Some(&operands[3..]),
        (_, Some(Model::Fill)) => Some(&operands[2..]),
        (Kind::Call, None) if !host.is_mark(instruction) && !host.graph.is_pure(instruction) => {
            None
        }
        _ => Some(&[]),
    }
}

/// Whether a select chooses between two literal numbers, so that it cannot choose an array.
fn chooses_numbers(select: &Instruction) -> bool {
    let mut choices = select.operands[1..].iter();
    choices.all(|choice| matches!(choice, Operand::Int(_) | Operand::Float(_)))
}

/// Whether a branch only has a product of complex numbers computed again if it is NaN. That touches no array.
fn only_repairs_nan(host: &Host, branch: Position) -> bool {
    let graph = host.graph;
    if let [condition, ..] = graph.at(branch).operands[..]
        && let Some(test) = graph.definition(condition)
        && let Kind::Compare(predicate, Compared::Floats) = test.kind
        && predicate.is_nan_test()
        && let Some((arms, _)) = graph.body.arms(branch.block)
    {
        let mut repair = graph.body.instructions_in(&arms);
        return repair.all(|instruction| touches_only_temporaries(host, instruction));
    }
    false
}

fn touches_only_temporaries(host: &Host, instruction: &Instruction) -> bool {
    let graph = host.graph;
    match (&instruction.kind, instruction.operands.last()) {
        (Kind::Load(_) | Kind::Store(_), Some(pointer)) => {
            let origins = graph.origins(*pointer);
            origins.iter().all(|it| host.temporaries.contains(it))
        }
        _ => graph.is_pure(instruction) || graph.model(instruction) == Some(Model::Product(2)),
    }
}

impl Search<'_, '_> {
    /// Whether a value is invariant, provided that those are which this adds to `pending`.
    fn is_invariant(&mut self, value: Operand) -> bool {
        let graph = self.host.graph;
        let Some(at) = graph.position_of(value) else {
            // A constant never changes, and a parameter changes only from one call to the next.
            return matches!(self.passes, Passes::InLoop(_)) || !graph.is_parameter(value);
        };
        let is_inside = self.host.inside.contains(&at);
        if let Passes::InLoop(between) = self.passes
            && !is_inside
            && !between.contains(&at.block)
        {
            return true;
        }

        let source = graph.at(at);
        match source.kind {
            Kind::Load(load) => self.is_invariant_load(value, source.operands[0], load),
            Kind::Compare(_, Compared::Pointers)
                if is_inside && self.walk_one_array(source.operands[0], source.operands[1]) =>
            {
                true
            }
            // The branches inside the region are checked too, but not those that choose this value.
            Kind::Phi(_) if !is_inside => false,
            _ => {
                self.pending.extend(&source.operands);
                graph.is_pure(source)
            }
        }
    }

    /// Whether the region computes two pointers from one. Only its indices then tell them apart.
    fn walk_one_array(&self, first: Operand, second: Operand) -> bool {
        let origins = self.origins_outside(first);
        origins.len() == 1 && origins == self.origins_outside(second)
    }

    /// The pointers from outside the region that the region computes this one from.
    fn origins_outside(&self, pointer: Operand) -> Vec<Operand> {
        let Host { graph, inside, .. } = self.host;
        graph.origins_within(pointer, |at| inside.contains(&at))
    }

    fn is_invariant_load(&mut self, value: Operand, pointer: Operand, load: Transfer) -> bool {
        let host = self.host;
        if leads_to_constants(host.uses, host.graph, pointer) {
            return true;
        }
        if let [variable] = host.graph.origins(pointer)[..]
            && let Some(accesses) = host.variables.get(&variable)
        {
            return self.is_invariant_table(accesses);
        }

        match self.passes {
            Passes::WithPlan(plan) => match host.member_of(value) {
                Some((base, member)) if base == plan => {
                    let (_, offset) = host.graph.program.members[member];
                    self.members.insert(offset);
                    true
                }
                _ => false,
            },
            Passes::InLoop(between) => {
                self.pending.push(pointer);
                load.is_plain() && !self.may_change_in_loop(between, pointer, load)
            }
        }
    }

    /// One of the region's own tables is invariant if all that is stored there is.
    fn is_invariant_table(&mut self, table: &Accesses) -> bool {
        let host = self.host;
        for at in &table.writes {
            let write = host.graph.at(*at);
            if copies_variable(host.uses, host.graph, write) {
                return false;
            }
            let stored = match write.kind {
                Kind::Call => write.operands[2],
                _ => write.operands[0],
            };
            self.pending.push(stored);
        }
        table.escapes.is_empty()
    }

    /// Whether anything in the region, or between two passes, may change what is loaded through a pointer.
    fn may_change_in_loop(
        &self,
        between: &BTreeSet<BlockId>,
        pointer: Operand,
        load: Transfer,
    ) -> bool {
        for block in between {
            for at in self.host.graph.positions(*block) {
                if self.may_change(at, pointer, load) {
                    return true;
                }
            }
        }
        let mut inside = self.host.inside.iter();
        inside.any(|at| self.may_change(*at, pointer, load))
    }

    fn may_change(&self, at: Position, pointer: Operand, load: Transfer) -> bool {
        use Model::{Allocate, Free, Nothing, Print, Product};
        let graph = self.host.graph;
        let instruction = graph.at(at);
        match (&instruction.kind, graph.model(instruction)) {
            // By C's rules on aliasing, a store of a float changes no integer.
            (Kind::Store(store), _) if store.float.is_some() && load.float.is_none() => false,
            (Kind::Store(_), _) | (_, Some(Model::Copy | Model::Fill)) => {
                !graph.are_apart(instruction.operands[1], pointer)
            }
            (Kind::Load(_) | Kind::Alloca { .. }, _) => false,
            (_, Some(Print(_) | Allocate | Free | Nothing | Product(_))) => false,
            _ => !graph.is_pure(instruction) && !self.host.is_mark(instruction),
        }
    }
}
