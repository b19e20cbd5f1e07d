//! Whether the rest of the library leaves alone a region's scratch that a plan points to.
//!
//! Pointers to the plan are followed through the library, and may be used only to take its members. So each access
//! of the scratch member is in sight. It must be given a block of its own, which nothing but the region reads. The
//! members that steer the region must be set only while the plan is made.

use super::PlanScratch;
use super::accesses::Accesses;
use super::address::Address;
use super::graph::{Graph, Position};
use crate::analysis::uses::{Uses, ValueIn};
use crate::ir::library::Model;
use crate::ir::{FunctionId, Instruction, Kind, Operand, Transfer};
use std::collections::{BTreeSet, HashSet};

struct Search<'a, 'p> {
    uses: &'a Uses<'p>,
    scratch: &'a PlanScratch,
    steering: &'a BTreeSet<u64>,
    host: FunctionId,
    /// The host, and the functions that may call it.
    reach_host: BTreeSet<FunctionId>,
    /// The values that may be a plan, and are yet to be followed.
    pending: Vec<ValueIn>,
    /// Whether the library has been seen to allocate the scratch. If it never does, the scratch is a caller's.
    is_allocated: bool,
}

/// Finds a function that may read the scratch, share it, or change the path through the region.
///
/// `takers` are the parameters by which callers may pass a plan. `is_copy` tells the outlined copies of regions, which
/// are no part of the product.
pub(crate) fn intruder(
    uses: &Uses,
    host: FunctionId,
    scratch: &PlanScratch,
    steering: &BTreeSet<u64>,
    takers: &[(FunctionId, usize)],
    is_copy: &dyn Fn(FunctionId) -> bool,
) -> Option<FunctionId> {
    let mut search = Search {
        uses,
        scratch,
        steering,
        host,
        reach_host: uses.reaching(BTreeSet::from([host]), &[]),
        pending: known_plans(uses, &scratch.record, takers),
        is_allocated: false,
    };

    let mut seen = HashSet::new();
    while let Some((function, plan)) = search.pending.pop() {
        if plan == Operand::Int(0) || is_copy(function) || !seen.insert((function, plan)) {
            continue;
        }
        if !search.has_known_source(function, plan) {
            return Some(function);
        }
        for (_, user) in uses.users(function, plan) {
            if !search.is_known_use(function, plan, user) {
                return Some(function);
            }
        }
    }

    if search.is_allocated {
        None
    } else {
        Some(host)
    }
}

/// The parameters that take a plan, and every pointer from which a member of one is taken.
fn known_plans(uses: &Uses, record: &str, takers: &[(FunctionId, usize)]) -> Vec<ValueIn> {
    let mut plans = Vec::new();
    for &(function, parameter) in takers {
        plans.push((function, Operand::Register(parameter)));
    }
    for (id, function) in uses.program.functions.iter().enumerate() {
        for instruction in function.instructions() {
            if instruction.takes_member_of(record) {
                plans.push((id, instruction.operands[0]));
            }
        }
    }
    plans
}

impl Search<'_, '_> {
    /// Whether a plan comes from a caller or from the heap, and so is no part of something larger. This goes on with
    /// the values that it comes from.
    fn has_known_source(&mut self, function: FunctionId, plan: Operand) -> bool {
        let program = self.uses.program;
        let (Operand::Register(register), Some(body)) = (plan, &program.functions[function].body)
        else {
            return false;
        };
        let Some(source) = body.definition(plan) else {
            for (caller, call) in self.uses.calls_of(function) {
                if let Some(argument) = call.operands.get(register + 1) {
                    self.pending.push((caller, *argument));
                }
            }
            return true;
        };

        match (&source.kind, &source.operands[..]) {
            (Kind::Copy | Kind::Phi(_), choices) | (Kind::Select, [_, choices @ ..]) => {
                for choice in choices {
                    // An undefined value is what a variable holds before it is set.
                    if *choice != Operand::Constant {
                        self.pending.push((function, *choice));
                    }
                }
                true
            }
            (Kind::Call, _) if program.allocates(source) => true,
            (Kind::Call, &[Operand::Function(callee), ..])
                if !program.functions[callee].replaceable =>
            {
                self.pending.extend(self.uses.results(callee));
                true
            }
            _ => false,
        }
    }

    /// Whether a use of a plan keeps its members in sight. This goes on with the values that the plan goes to.
    fn is_known_use(&mut self, function: FunctionId, plan: Operand, user: &Instruction) -> bool {
        match (&user.kind, self.uses.program.model_of(user)) {
            (Kind::Compare(..), _) | (_, Some(Model::Free)) => true,
            (Kind::Copy | Kind::Phi(_) | Kind::Select, _) => {
                self.follow_result(function, user);
                true
            }
            (Kind::Address { offset, .. }, _) if user.takes_member_of(&self.scratch.record) => {
                let is_in_array = user.operands[1] != Operand::Int(0);
                match user.value() {
                    Some(member) if !is_in_array => {
                        self.is_safe_member(function, plan, member, *offset)
                    }
                    _ => false,
                }
            }
            (_, Some(Model::Fill)) => self.is_being_made(function, plan),
            (Kind::Call, _) => {
                let Some(receivers) = self.uses.receivers(user, plan) else {
                    return false;
                };
                self.pending.extend(receivers);
                true
            }
            (Kind::Return, _) => {
                for (caller, call) in self.uses.calls_of(function) {
                    self.follow_result(caller, call);
                }
                true
            }
            (Kind::Store(_), _) => self.is_handed_out(function, plan, user.operands[1]),
            _ => false,
        }
    }

    fn follow_result(&mut self, function: FunctionId, instruction: &Instruction) {
        if let Some(result) = instruction.value() {
            self.pending.push((function, result));
        }
    }

    /// Whether storing a plan at `destination` hands it to a caller outside the library, and to no one else.
    fn is_handed_out(&self, function: FunctionId, plan: Operand, destination: Operand) -> bool {
        let source = self.uses.program.functions[function].definition(destination);
        let is_parameter = matches!(destination, Operand::Register(_)) && source.is_none();
        is_parameter && destination != plan && self.uses.callers(function).is_empty()
    }

    /// Whether a function has just allocated this plan, and cannot run the region.
    fn is_being_made(&self, function: FunctionId, plan: Operand) -> bool {
        let program = self.uses.program;
        let Some(body) = &program.functions[function].body else {
            return false;
        };
        let Some(source) = body.definition(Address::of(body, plan).base) else {
            return false;
        };
        program.allocates(source) && !self.reach_host.contains(&function)
    }

    /// Checks what a function does with `member`, the address of the member at `offset` in a plan.
    fn is_safe_member(
        &mut self,
        function: FunctionId,
        plan: Operand,
        member: Operand,
        offset: u64,
    ) -> bool {
        let is_scratch = offset == self.scratch.offset;
        if !is_scratch && !self.steering.contains(&offset) {
            return true;
        }
        let Some(graph) = Graph::new(self.uses.program, function) else {
            return false;
        };

        let accesses = Accesses::of(self.uses, &graph, &[member]);
        if !is_scratch {
            return accesses.escapes.is_empty()
                && (accesses.writes.is_empty() || self.is_being_made(function, plan));
        }
        for positions in [&accesses.reads, &accesses.writes, &accesses.escapes] {
            for &at in positions {
                if !self.is_safe_scratch_access(&graph, at, &accesses) {
                    return false;
                }
            }
        }
        true
    }

    /// Checks one of the accesses of the member that points to the scratch.
    fn is_safe_scratch_access(&mut self, graph: &Graph, at: Position, member: &Accesses) -> bool {
        let access = graph.at(at);
        match (&access.kind, graph.model(access), access.value()) {
            // The check of the host has followed these.
            (Kind::Load(load), ..) if graph.id == self.host && self.loads_scratch_member(load) => {
                true
            }
            (Kind::Load(load), _, Some(pointer)) if load.pointer => {
                let scratch = Accesses::of(self.uses, graph, &[pointer]);
                scratch.first_reader().is_none()
            }
            (Kind::Store(_), ..) if !member.escapes.contains(&at) => {
                let blocks = graph.origins(access.operands[0]);
                self.is_allocated |= !blocks.is_empty();

                let others = Accesses::of(self.uses, graph, &blocks).outside(&BTreeSet::from([at]));
                blocks.iter().all(|block| graph.is_allocation(*block))
                    && others.first_reader().is_none()
            }
            (_, Some(Model::AllocateInto), _) => {
                self.is_allocated = true;
                true
            }
            _ => false,
        }
    }

    fn loads_scratch_member(&self, load: &Transfer) -> bool {
        let Some(member) = load.member else {
            return false;
        };
        let (record, offset) = &self.uses.program.members[member];
        *record == self.scratch.record && *offset == self.scratch.offset
    }
}
