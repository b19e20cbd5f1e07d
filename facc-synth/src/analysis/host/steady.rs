//! Whether every pass through a region goes the same way: by the same branches, to the same elements.
//!
//! The experiments show that a pass which the adapter takes writes its scratch before it reads it. Another pass, which
//! falls back, could look for something that the adapter has not left there. It cannot if it goes the same way.

use super::Host;
use super::accesses::{copies_variable, leads_to_constants};
use super::graph::Position;
use crate::ir::library::Model;
use crate::ir::{BlockId, Compared, Instruction, Kind, Operand, Transfer};
use std::collections::{BTreeSet, HashSet};

/// The passes that share some scratch.
pub(super) enum Passes<'a> {
    /// Those of one call of the host, with these blocks between them.
    InLoop(&'a BTreeSet<BlockId>),
    /// Those of all calls that are given the plan in this parameter.
    WithPlan(Operand),
}

struct Search<'a, 'p> {
    host: &'a Host<'p>,
    passes: &'a Passes<'a>,
    /// The values that must be the same in every pass, and are yet to be looked at.
    open: Vec<Operand>,
    members: BTreeSet<u64>,
}

/// Gives the offsets of the plan's members that decide the way, or else an instruction that may differ between passes.
pub(super) fn check(host: &Host, passes: &Passes) -> Result<BTreeSet<u64>, Position> {
    let mut search = Search {
        host,
        passes,
        open: Vec::new(),
        members: BTreeSet::new(),
    };
    let mut seen = HashSet::new();
    for &at in &host.inside {
        search.open = steering(host, at).ok_or(at)?.to_vec();
        while let Some(value) = search.open.pop() {
            if seen.insert(value) && !search.is_steady(value) {
                return Err(at);
            }
        }
    }
    Ok(search.members)
}

/// The operands that decide where an instruction goes, or what it touches. `None` if memory may decide that too.
fn steering<'p>(host: &Host<'p>, at: Position) -> Option<&'p [Operand]> {
    let instruction = host.graph.at(at);
    match (&instruction.kind, host.graph.model(instruction)) {
        (Kind::Branch, _) if only_repairs_nan(host, at) => Some(&[]),
        (Kind::Branch | Kind::Switch, _) => Some(&instruction.operands),
        (Kind::Address { .. }, _) => Some(&instruction.operands[1..]),
        (Kind::Select, _) if chooses_variables(instruction) => Some(&instruction.operands[..1]),
        (_, Some(Model::Copy)) => Some(&instruction.operands[3..]),
        (_, Some(Model::Fill)) => Some(&instruction.operands[2..]),
        (Kind::Call, None) if !host.is_mark(instruction) && !host.graph.is_pure(instruction) => {
            None
        }
        _ => Some(&[]),
    }
}

fn chooses_variables(select: &Instruction) -> bool {
    !select.operands[1..]
        .iter()
        .all(|operand| matches!(operand, Operand::Int(_) | Operand::Float(_)))
}

/// A product of complex numbers is computed again if it is NaN, which touches no array.
fn only_repairs_nan(host: &Host, branch: Position) -> bool {
    let graph = host.graph;
    let test = graph
        .at(branch)
        .operands
        .first()
        .and_then(|condition| graph.body.definition(*condition));
    if !matches!(test.map(|it| &it.kind), Some(Kind::Compare(predicate, Compared::Floats)) if predicate.is_nan_test())
    {
        return false;
    }

    let is_harmless =
        |instruction: &Instruction| match (&instruction.kind, instruction.operands.last()) {
            (Kind::Load(_) | Kind::Store(_), Some(address)) => graph
                .origins(*address)
                .iter()
                .all(|origin| host.temporaries.contains(origin)),
            _ => graph.is_pure(instruction) || graph.model(instruction) == Some(Model::Product(2)),
        };
    let Some((arms, _)) = graph.body.arms(branch.block) else {
        return false;
    };
    arms.iter()
        .flat_map(|arm| &graph.body.blocks[*arm].instructions)
        .all(is_harmless)
}

impl Search<'_, '_> {
    /// Whether a value is the same in every pass, provided that those are which this adds to `open`.
    fn is_steady(&mut self, value: Operand) -> bool {
        let (host, graph) = (self.host, self.host.graph);
        let Some(at) = graph.position_of(value) else {
            return matches!(self.passes, Passes::InLoop(_)) || !graph.is_parameter(value);
        };
        let (source, is_inside) = (graph.at(at), host.inside.contains(&at));
        if matches!(self.passes, Passes::InLoop(between) if !is_inside && !between.contains(&at.block))
        {
            return true;
        }

        match &source.kind {
            Kind::Load(load) => return self.is_steady_load(value, source.operands[0], *load),
            Kind::Compare(_, Compared::Pointers)
                if is_inside && self.walk_one_array(&source.operands) =>
            {
                return true;
            }
            Kind::Phi(_) if !is_inside => return false,
            _ => {}
        }
        self.open.extend(&source.operands);
        graph.is_pure(source)
    }

    /// Whether the region computes two pointers from one. Only its indices then tell them apart.
    fn walk_one_array(&self, pointers: &[Operand]) -> bool {
        let origins = |pointer: Operand| {
            self.host
                .graph
                .origins_within(pointer, |at| self.host.inside.contains(&at))
        };
        origins(pointers[0]).len() == 1 && origins(pointers[0]) == origins(pointers[1])
    }

    fn is_steady_load(&mut self, value: Operand, address: Operand, load: Transfer) -> bool {
        let (host, graph) = (self.host, self.host.graph);
        if leads_to_constants(host.uses, graph, address) {
            return true;
        }

        // The region's own tables hold what it has stored there.
        if let [variable] = graph.origins(address)[..]
            && let Some(accesses) = host.variables.get(&variable)
        {
            for write in accesses.writes.iter().map(|at| graph.at(*at)) {
                if copies_variable(host.uses, graph, write) {
                    return false;
                }
                self.open
                    .push(write.operands[if write.kind == Kind::Call { 2 } else { 0 }]);
            }
            return accesses.escapes.is_empty();
        }

        match self.passes {
            Passes::WithPlan(plan) => {
                let Some((_, member)) = host.member_of(value).filter(|(base, _)| base == plan)
                else {
                    return false;
                };
                self.members.insert(graph.program.members[member].1);
                true
            }
            Passes::InLoop(between) => {
                self.open.push(address);
                let mut all = between
                    .iter()
                    .flat_map(|block| graph.positions(*block))
                    .chain(host.inside.iter().copied());
                !load.volatile && !load.atomic && !all.any(|at| self.may_change(at, address, load))
            }
        }
    }

    /// Whether an instruction may change what is loaded from an address. As in C, a float is stored over no integer.
    fn may_change(&self, at: Position, address: Operand, load: Transfer) -> bool {
        let (graph, instruction) = (self.host.graph, self.host.graph.at(at));
        match (&instruction.kind, graph.model(instruction)) {
            (Kind::Store(store), _) if store.float.is_some() && load.float.is_none() => false,
            (Kind::Store(_), _) | (_, Some(Model::Copy | Model::Fill)) => {
                !graph.are_apart(instruction.operands[1], address)
            }
            (Kind::Load(_) | Kind::Alloca { .. }, _) => false,
            (
                _,
                Some(
                    Model::Print(_)
                    | Model::Allocate
                    | Model::Free
                    | Model::Nothing
                    | Model::Product(_),
                ),
            ) => false,
            _ => !graph.is_pure(instruction) && !self.host.is_mark(instruction),
        }
    }
}
