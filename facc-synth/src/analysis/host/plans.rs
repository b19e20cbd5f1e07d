//! Whether the rest of the library leaves alone a region's scratch that a plan points to.
//!
//! Pointers to the plan are followed through the library, and may be used only to take its members. So each access
//! of the member is in sight. It must be given a block of its own, which nothing but the region reads. The members
//! that steer the region must be set only while the plan is made.

use super::PlanScratch;
use super::accesses::Accesses;
use super::graph::{Graph, Place, allocates, model};
use crate::analysis::uses::Uses;
use crate::ir::library::Model;
use crate::ir::{Body, FunctionId, Instruction, Kind, MemberId, Operand};
use std::collections::{BTreeSet, HashSet};

struct Search<'a, 'p> {
    uses: &'a Uses<'p>,
    scratch: &'a PlanScratch,
    steering: &'a BTreeSet<u64>,
    host: FunctionId,
    /// The functions that may call the host, and it.
    callers: BTreeSet<FunctionId>,
    is_copy: &'a dyn Fn(FunctionId) -> bool,
    /// The values that may be a plan, and are yet to be followed.
    open: Vec<(FunctionId, Operand)>,
    is_allocated: bool,
}

/// A function that may read the scratch, share it or change the way through the region, if there is one.
///
/// `takers` are the parameters by which callers may pass a plan. `is_copy` tells the outlined copies of regions.
pub(crate) fn intruder(
    uses: &Uses,
    host: FunctionId,
    scratch: &PlanScratch,
    steering: &BTreeSet<u64>,
    takers: &[(FunctionId, usize)],
    is_copy: &dyn Fn(FunctionId) -> bool,
) -> Option<FunctionId> {
    let mut open: Vec<_> = takers
        .iter()
        .map(|(function, index)| (*function, Operand::Register(*index)))
        .collect();
    for (id, function) in uses.program.functions.iter().enumerate() {
        for instruction in function.body.iter().flat_map(|body| body.instructions()) {
            if matches!(&instruction.kind, Kind::Address { record: Some(record), .. } if *record == scratch.record)
            {
                open.push((id, instruction.operands[0]));
            }
        }
    }

    let callers = uses.reaching(BTreeSet::from([host]), &[]);
    let mut search = Search {
        uses,
        scratch,
        steering,
        host,
        callers,
        is_copy,
        open,
        is_allocated: false,
    };
    let mut seen = HashSet::new();
    while let Some((function, plan)) = search.open.pop() {
        if plan == Operand::Int(0) || (search.is_copy)(function) || !seen.insert((function, plan)) {
            continue;
        }
        let mut users = uses.users(function, plan).iter();
        if !search.has_known_source(function, plan)
            || !users.all(|(_, user)| search.is_known_use(function, plan, user))
        {
            return Some(function);
        }
    }
    (!search.is_allocated).then_some(host)
}

impl<'p> Search<'_, 'p> {
    fn body(&self, function: FunctionId) -> Option<&'p Body> {
        self.uses.program.functions[function].body.as_ref()
    }

    /// Each plain call of a function, with the function that it stands in.
    fn calls_of(&self, function: FunctionId) -> Vec<(FunctionId, &'p Instruction)> {
        let users = self
            .uses
            .users(0, Operand::Function(function))
            .iter()
            .copied();
        users
            .filter(|(_, user)| {
                user.kind == Kind::Call && user.operands[0] == Operand::Function(function)
            })
            .collect()
    }

    /// A plan comes from a caller or from the heap, and is no part of something larger.
    fn has_known_source(&mut self, function: FunctionId, plan: Operand) -> bool {
        let (Operand::Register(register), Some(body)) = (plan, self.body(function)) else {
            return false;
        };
        let Some(source) = body.definition(plan) else {
            for (caller, call) in self.calls_of(function) {
                self.open.extend(
                    call.operands
                        .get(register + 1)
                        .map(|argument| (caller, *argument)),
                );
            }
            return true;
        };

        match (&source.kind, &source.operands[..]) {
            (Kind::Copy | Kind::Phi(_), operands) | (Kind::Select, [_, operands @ ..]) => {
                // The others are what a variable holds before it is set.
                let set = operands
                    .iter()
                    .filter(|operand| **operand != Operand::Constant);
                self.open.extend(set.map(|operand| (function, *operand)));
                true
            }
            (Kind::Call, _) if allocates(self.uses.program, source) => true,
            (Kind::Call, &[Operand::Function(callee), ..])
                if !self.uses.program.functions[callee].replaceable =>
            {
                let returns = self
                    .body(callee)
                    .into_iter()
                    .flat_map(Body::instructions)
                    .filter(|it| it.kind == Kind::Return);
                self.open.extend(
                    returns
                        .flat_map(|it| &it.operands)
                        .map(|operand| (callee, *operand)),
                );
                true
            }
            _ => false,
        }
    }

    fn is_known_use(&mut self, function: FunctionId, plan: Operand, user: &Instruction) -> bool {
        let result = user.result.map(Operand::Register);
        match (&user.kind, model(self.uses.program, user)) {
            (Kind::Compare(..), _) | (_, Some(Model::Free)) => {}
            (Kind::Copy | Kind::Phi(_) | Kind::Select, _) => {
                self.open.extend(result.map(|it| (function, it)))
            }
            (
                Kind::Address {
                    record: Some(record),
                    offset,
                    ..
                },
                _,
            ) if *record == self.scratch.record => {
                let is_one_plan = user.operands[1] == Operand::Int(0);
                return is_one_plan
                    && result.is_some_and(|member| {
                        self.is_safe_member(function, plan, member, *offset)
                    });
            }
            (_, Some(Model::Fill)) => return self.is_being_made(function, plan),
            (Kind::Call, _) => match self.uses.receivers(user, plan) {
                Some(receivers) => self.open.extend(receivers),
                None => return false,
            },
            (Kind::Return, _) => {
                for (caller, call) in self.calls_of(function) {
                    self.open
                        .extend(call.result.map(|it| (caller, Operand::Register(it))));
                }
            }
            // It may be handed to a caller outside the library.
            (Kind::Store(_), _) => {
                let is_parameter = self
                    .body(function)
                    .is_some_and(|body| body.definition(user.operands[1]).is_none());
                let is_outlet = is_parameter
                    && matches!(user.operands[1], Operand::Register(_))
                    && user.operands[1] != plan;
                return is_outlet && self.uses.callers(function).is_empty();
            }
            _ => return false,
        }
        true
    }

    /// Whether a function has just allocated this plan, and cannot run the region.
    fn is_being_made(&self, function: FunctionId, plan: Operand) -> bool {
        let Some(body) = self.body(function) else {
            return false;
        };
        let source = body.definition(Place::of(body, plan).base);
        source.is_some_and(|source| allocates(self.uses.program, source))
            && !self.callers.contains(&function)
    }

    fn is_scratch_member(&self, member: Option<MemberId>) -> bool {
        let member = member.map(|member| &self.uses.program.members[member]);
        member.is_some_and(|(record, offset)| {
            *record == self.scratch.record && *offset == self.scratch.offset
        })
    }

    fn is_safe_member(
        &mut self,
        function: FunctionId,
        plan: Operand,
        address: Operand,
        offset: u64,
    ) -> bool {
        let is_scratch = offset == self.scratch.offset;
        if !is_scratch && !self.steering.contains(&offset) {
            return true;
        }
        let Some(graph) = Graph::new(self.uses.program, function) else {
            return false;
        };
        let member = Accesses::of(self.uses, &graph, &[address]);
        if !is_scratch {
            return member.escapes.is_empty()
                && (member.writes.is_empty() || self.is_being_made(function, plan));
        }

        for &at in member
            .reads
            .iter()
            .chain(&member.writes)
            .chain(&member.escapes)
        {
            let access = graph.at(at);
            let is_safe = match (&access.kind, graph.model(access), access.result) {
                // The check of the host has followed these.
                (Kind::Load(load), ..)
                    if function == self.host && self.is_scratch_member(load.member) =>
                {
                    true
                }
                (Kind::Load(load), _, Some(pointer)) if load.pointer => {
                    Accesses::of(self.uses, &graph, &[Operand::Register(pointer)])
                        .first_reader()
                        .is_none()
                }
                (Kind::Store(_), ..) if !member.escapes.contains(&at) => {
                    let blocks = graph.origins(access.operands[0]);
                    let is_new = |block: &Operand| {
                        graph
                            .body
                            .definition(*block)
                            .is_some_and(|it| allocates(graph.program, it))
                    };
                    let others =
                        Accesses::of(self.uses, &graph, &blocks).outside(&BTreeSet::from([at]));
                    self.is_allocated |= !blocks.is_empty();
                    blocks.iter().all(is_new) && others.first_reader().is_none()
                }
                (_, Some(Model::AllocateInto), _) => {
                    self.is_allocated = true;
                    true
                }
                _ => false,
            };
            if !is_safe {
                return false;
            }
        }
        true
    }
}
