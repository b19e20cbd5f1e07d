//! From a function to its candidates: each reading of it that the static analysis lets pass.

use super::constructors::{Client, Constructors, Need, Setup};
use super::{Callee, Candidate, choices, ports, sealing};
use crate::analysis;
use crate::analysis::sources::Sources;
use crate::analysis::{Assumptions, Effects, Integers};
use crate::ir::{FunctionId, GlobalId, Scalar, Type};
use crate::spec::{Argument, Port, Role, Root, is_in_plan};
use facc_core::hint::{Claim, Hint};
use facc_core::reason::Reason;
use std::cell::RefCell;
use std::collections::BTreeSet;

const MOST_PARAMETERS: usize = 12;
const MOST_ARRAYS: usize = 6;
const MOST_TABLES: u32 = 3;
/// The analyses that may go into finding which arrays are tables, beyond one for each.
const MOST_TABLE_WORK: u64 = 1_000_000;
const MOST_CANDIDATES: usize = 8;
/// A guard compares a table on every call, so a larger one would eat the gain.
const MOST_GUARDED_BYTES: u64 = 64 << 10;
const MOST_STATIC_BYTES: u64 = 64 << 20;

struct Screen<'a, 's> {
    sources: &'a Sources<'s>,
    constructors: &'a Constructors<'a, 's>,
    id: FunctionId,
    hints: &'a [&'a Hint],
    fixed_point: bool,
    found: Vec<Candidate<'s>>,
    /// Why the first reading that was refused was refused.
    refusal: Option<Reason>,
    analysed: RefCell<Vec<(Assumptions, Effects)>>,
}

/// At least one candidate, the likeliest first.
pub(crate) fn find<'s>(
    sources: &Sources<'s>,
    constructors: &Constructors<'_, 's>,
    id: FunctionId,
    hints: &[&Hint],
    fixed_point: bool,
) -> Result<Vec<Candidate<'s>>, Reason> {
    let (signature, none) = (sources.signatures[&id], BTreeSet::new());
    let can_make = |ports: &[Port], port: usize| {
        constructors.can_make(
            Client {
                id,
                ports,
                reads: &none,
            },
            Need::Port(port),
        )
    };
    let interpretations = ports::interpretations(sources, id, &can_make);
    let refuse = |what: String| Err(Reason::Signature(what));
    match &signature.result.kind {
        _ if interpretations.is_empty() => return refuse("it takes no array of samples".into()),
        _ if signature.variadic || signature.parameters.len() > MOST_PARAMETERS => {
            return refuse("it takes too many arguments".into());
        }
        Type::Float(_) | Type::Struct(_) | Type::Other(_) => {
            return refuse(format!("it returns a `{}`", signature.result.spelling));
        }
        _ if sources.program.functions[id].replaceable => {
            let difference = sources.program.functions[id].differs.clone();
            return Err(difference.map_or(Reason::Replaceable, Reason::CompilerSpecific));
        }
        _ => {}
    }
    let mut screen = Screen {
        sources,
        constructors,
        id,
        hints,
        fixed_point,
        found: Vec::new(),
        refusal: None,
        analysed: RefCell::default(),
    };
    for ports in interpretations {
        if screen
            .analysed
            .borrow()
            .iter()
            .any(|(_, effects)| effects.unfinished)
        {
            break;
        }
        // A function that is given a plan and two arrays looks for no more in the plan's members.
        let is_ample = |found: &Candidate| {
            found
                .ports
                .iter()
                .filter(|port| port.within.is_none() && port.element().is_some())
                .count()
                > 1
        };
        if screen.found.iter().any(is_ample)
            && ports
                .iter()
                .any(|port| port.within.is_some() && port.element().is_some() && !port.is_new())
        {
            continue;
        }
        if let Err(reason) = screen.vary(ports) {
            // That a reading does not suit the signature says least.
            let says_more = matches!(screen.refusal, Some(Reason::Signature(_)))
                && !matches!(reason, Reason::Signature(_));
            screen.refusal = screen
                .refusal
                .take()
                .filter(|_| !says_more)
                .or(Some(reason));
        }
    }
    let Screen {
        mut found, refusal, ..
    } = screen;
    found.truncate(MOST_CANDIDATES);
    let names_plan = |hint: &Hint| {
        let is_named = |port: &Port| port.role == Role::Made && port.subject() == hint.subject;
        found.is_empty()
            || found
                .iter()
                .flat_map(|candidate| &candidate.ports)
                .any(is_named)
    };
    match hints
        .iter()
        .find(|hint| hint.claim == Claim::Opaque && !names_plan(hint))
    {
        Some(hint) => Err(Reason::Contradicts(
            (*hint).clone(),
            "names no plan that a constructor in the sources makes".into(),
        )),
        None if found.is_empty() => Err(refusal.unwrap_or(Reason::NoMixing)),
        None => Ok(found),
    }
}

fn made(ports: &[Port]) -> Vec<Need> {
    (0..ports.len())
        .filter(|port| ports[*port].role == Role::Made)
        .map(Need::Port)
        .collect()
}

impl<'s> Screen<'_, 's> {
    fn analyse(&self, given: &Assumptions) -> Effects {
        let mut analysed = self.analysed.borrow_mut();
        analysed
            .iter()
            .find(|(known, _)| known == given)
            .map(|(_, effects)| effects.clone())
            .unwrap_or_else(|| {
                let effects = analysis::analyse(&self.sources.uses, self.id, given);
                analysed.push((given.clone(), effects.clone()));
                effects
            })
    }

    /// Adds a reading, and those in which some of its arrays are tables or are not given, a number is a
    /// handle, or globals are set first.
    fn vary(&mut self, mut ports: Vec<Port>) -> Result<(), Reason> {
        let (id, constructors, none) = (self.id, self.constructors, BTreeSet::new());
        // A pointer of no known use may still be tested for null, so the guard asks for what the experiments passed.
        for (index, port) in ports
            .iter_mut()
            .enumerate()
            .filter(|(_, port)| port.within.is_none() && port.role == Role::Held)
        {
            if port.slot.kind.pointee().is_some() && self.sources.uses.is_used(id, index) {
                port.role = Role::Null;
            }
        }
        let mut assumptions = ports::assumptions(&ports);
        let (setups, _) = constructors.setups(
            Client {
                id,
                ports: &ports,
                reads: &none,
            },
            &made(&ports),
        );
        assumptions.code = setups
            .iter()
            .flat_map(|setup| setup.code.iter().copied())
            .collect();
        let first = self.analyse(&assumptions);
        if let Some(reason) = first.hazard.clone().filter(|_| first.unfinished) {
            return Err(reason);
        }
        if !first.mixes && first.hazard.is_none() {
            return Err(Reason::NoMixing);
        }
        ports::settle(&mut ports, &first)?;
        for (index, port) in ports.iter_mut().enumerate() {
            if let Role::Outlet { reads } = &mut port.role {
                *reads &= !self.sources.uses.stores_first(id, index);
            }
        }

        let client = Client {
            id,
            ports: &ports,
            reads: &first.reads,
        };
        let is_set = |global: &GlobalId| constructors.can_make(client, Need::Global(*global));
        let globals: Vec<Need> = first
            .reads
            .iter()
            .copied()
            .filter(is_set)
            .map(Need::Global)
            .collect();
        let with = |changed: &[usize], role: Role| {
            let mut ports = ports.clone();
            changed
                .iter()
                .for_each(|port| ports[*port].role = role.clone());
            ports
        };
        let is_pointer = |port: &usize| {
            matches!(ports[*port].role, Role::Samples(_)) && !is_in_plan(&ports, *port)
        };
        let arrays: Vec<usize> = (0..ports.len())
            .filter(is_pointer)
            .take(MOST_ARRAYS)
            .collect();
        let mut tables = Vec::new();
        if first.maybe_nonlinear
            || first.objection.is_some()
            || assumptions.integers == Integers::Converted
        {
            let mut subsets: Vec<u32> = (1..1u32 << arrays.len())
                .filter(|bits| bits.count_ones() <= MOST_TABLES)
                .collect();
            subsets.sort_by_key(|bits| bits.count_ones());
            for bits in subsets
                .into_iter()
                .take(MOST_ARRAYS.max((MOST_TABLE_WORK / first.work.max(1)) as usize))
            {
                let chosen: Vec<usize> = (0..arrays.len())
                    .filter(|bit| bits >> bit & 1 == 1)
                    .map(|bit| arrays[bit])
                    .collect();
                tables.extend(self.candidate(with(&chosen, Role::Made), &[], &first));
            }
        }
        let (linear, others): (Vec<_>, Vec<_>) = tables
            .into_iter()
            .partition(|candidate| !candidate.effects.maybe_nonlinear);
        self.found.extend(linear);
        let plain = self
            .candidate(ports.clone(), &[], &first)
            .map(|candidate| self.add(candidate));
        self.found.extend(others);

        if !globals.is_empty() {
            let can_count = |port: &usize| matches!(&ports[*port].slot.kind, Type::Integer(integer) if integer.named.is_empty());
            // Only the first few handles are tried, so no later one may be singled out.
            let is_even = |port: &usize| {
                self.sources
                    .uses
                    .compared_with(id, *port)
                    .iter()
                    .all(|value| *value <= 0)
            };
            let handles = (0..ports.len())
                .filter(|port| ports[*port].within.is_none())
                .filter(can_count)
                .filter(is_even);
            let handled: Vec<_> = handles
                .flat_map(|port| self.candidate(with(&[port], Role::Made), &[], &first))
                .collect();
            let set = self.candidate(ports.clone(), &globals, &first);
            handled
                .into_iter()
                .chain(set)
                .for_each(|candidate| self.add(candidate));
        }
        for &port in arrays
            .iter()
            .filter(|port| ports[**port].within.is_none() && arrays.len() > 1)
        {
            if self.sources.uses.is_optional(id, port) {
                let without = self.candidate(with(&[port], Role::Null), &[], &first);
                self.found.extend(without.map(|candidate| Candidate {
                    additional: true,
                    ..candidate
                }));
            }
        }
        plain
    }

    /// Untyped arrays are tried as each kind of float that the code does not rule out.
    fn add(&mut self, candidate: Candidate<'s>) {
        let is_untyped = |port: &Port| {
            matches!(port.role, Role::Samples(_))
                && port.slot.kind.pointee().is_some_and(|p| p.void)
        };
        let widths = candidate
            .ports
            .iter()
            .zip(&candidate.effects.inputs)
            .filter(|(port, _)| is_untyped(port));
        let scalars: &[Scalar] = match widths
            .map(|(_, access)| access.float_bytes)
            .min_by_key(|bytes| bytes.wrapping_sub(1))
        {
            None | Some(4) => &[Scalar::F32],
            Some(8) => &[Scalar::F64],
            Some(_) => &[Scalar::F32, Scalar::F64],
        };
        for scalar in scalars {
            let mut typed = candidate.clone();
            typed
                .ports
                .iter_mut()
                .filter(|port| is_untyped(port))
                .for_each(|port| port.role = Role::Samples(ports::untyped(*scalar)));
            self.found.push(typed);
        }
    }

    /// `first` is the analysis of a like reading, which shows what it reads and fills.
    fn setups(
        &self,
        ports: &[Port],
        globals: &[Need],
        first: &Effects,
    ) -> Result<(Vec<Setup>, bool), Reason> {
        let needs = made(ports);
        let client = Client {
            id: self.id,
            ports,
            reads: &first.reads,
        };
        let (mut setups, complete) = self
            .constructors
            .setups(client, &[&needs[..], globals].concat());
        let own = needs.iter().filter_map(|need| {
            if let Need::Port(port) = need {
                Some(*port)
            } else {
                None
            }
        });
        let can_fill = |port: usize| {
            first.inputs[port].filled
                && first.inputs[port].read
                && ports[port]
                    .slot
                    .kind
                    .pointee()
                    .is_some_and(|p| p.record.is_none() || p.element.is_some())
        };
        if !needs.is_empty() && globals.is_empty() && own.clone().all(can_fill) {
            setups.insert(
                0,
                Setup {
                    handed: own
                        .zip(0..)
                        .map(|(port, space)| (port, Argument::Space(space)))
                        .collect(),
                    ..Setup::default()
                },
            );
        }
        match needs.first() {
            Some(Need::Port(port)) if setups.is_empty() => Err(Reason::Signature(format!(
                "no function in the sources makes what `{}` points to",
                ports[*port].slot.name
            ))),
            _ if setups.is_empty() => Err(Reason::NoMixing),
            _ => Ok((setups, complete)),
        }
    }

    fn candidate(
        &self,
        ports: Vec<Port>,
        globals: &[Need],
        first: &Effects,
    ) -> Result<Candidate<'s>, Reason> {
        let (sources, id) = (self.sources, self.id);
        let arrays = ports
            .iter()
            .filter(|port| port.element().is_some() && !port.is_new())
            .count();
        if !(1..=MOST_ARRAYS).contains(&arrays) {
            return Err(Reason::Signature(format!("it takes {arrays} arrays")));
        }
        let (setups, complete) = self.setups(&ports, globals, first)?;
        let mut assumptions = ports::assumptions(&ports);
        for setup in &setups {
            assumptions.code.extend(&setup.code);
            assumptions
                .traced
                .extend(setup.writes.intersection(&first.reads));
        }
        let effects = self.analyse(&assumptions);
        let is_refused = assumptions.integers == Integers::FixedPoint && !self.fixed_point;
        let unmixed = (!effects.mixes).then_some(Reason::NoMixing);
        if let Some(reason) = effects
            .hazard
            .clone()
            .or(unmixed)
            .or(effects.objection.clone())
            .or(is_refused.then_some(Reason::Integers))
        {
            return Err(reason);
        }
        if let Some(freed) = effects.inputs.iter().position(|access| access.freed) {
            return Err(Reason::Frees(ports[freed].slot.name.clone()));
        }
        let all = &sources.program.globals;
        if effects
            .reads
            .union(&effects.writes)
            .map(|id| all[*id].bytes)
            .sum::<u64>()
            > MOST_STATIC_BYTES
        {
            return Err(Reason::LargeGlobals);
        }
        let traced: Vec<GlobalId> = assumptions
            .traced
            .iter()
            .copied()
            .filter(|id| all[*id].at_file_scope())
            .collect();
        let read_only: Vec<GlobalId> = effects
            .reads
            .difference(&effects.writes)
            .copied()
            .filter(|id| !traced.contains(id))
            .collect();
        // State could have been computed from a table before the table was put back as it was.
        let can_guard = |id: &GlobalId| {
            let is_stateless = effects.writes.iter().all(|id| traced.contains(id));
            all[*id].at_file_scope()
                && !all[*id].has_pointers
                && all[*id].bytes <= MOST_GUARDED_BYTES
                && is_stateless
        };
        let unguardable = read_only
            .iter()
            .find(|id| !can_guard(id))
            .map(|id| Reason::Unguardable(all[*id].c_name().into()));
        let guarded = read_only
            .into_iter()
            .filter(can_guard)
            .map(|id| (id, all[id].bytes as usize))
            .collect();
        let made = (0..ports.len()).filter(|port| ports[*port].role == Role::Made);
        let mut candidate = Candidate {
            signature: sources.signatures[&id],
            callee: self.callee(&ports),
            roots: made
                .map(Root::Port)
                .chain(traced.iter().copied().map(Root::Global))
                .collect(),
            doubt: effects
                .returns_shared
                .then_some(Reason::ReturnsShared)
                .or(unguardable),
            sealed: None,
            additional: false,
            ports,
            assumptions,
            effects,
            setups,
            guarded,
        };
        if let Some(region) = &candidate.signature.region {
            let touched = candidate
                .effects
                .reads
                .union(&candidate.effects.writes)
                .map(|id| all[*id].c_name());
            if let Some(name) = touched
                .into_iter()
                .find(|name| region.captured.iter().any(|it| it == name))
            {
                return Err(Reason::Unguardable(name.into()));
            }
            if candidate.writes_context() || !candidate.effects.writes.is_empty() {
                return Err(Reason::History("it writes to a table or a global"));
            }
        }
        candidate.sealed = sealing::sealed(sources, &candidate, self.hints).filter(|_| complete);
        Ok(candidate)
    }

    fn callee(&self, ports: &[Port]) -> Callee {
        let options = |(index, port): (usize, &Port)| match port.role {
            Role::Number if port.within.is_none() => {
                let flags = self
                    .sources
                    .observed(self.id, index)
                    .into_iter()
                    .filter(|value| (-8..8).contains(value));
                choices(
                    &port.slot.kind,
                    flags.chain(self.sources.uses.compared_with(self.id, index)),
                )
            }
            Role::Number => choices(&port.slot.kind, []),
            Role::Samples(_) | Role::Rows(_) | Role::Inline(_) => vec![Argument::Array],
            Role::Null => vec![Argument::Null],
            _ => vec![Argument::Left],
        };
        let kinds = ports.iter().map(|port| port.slot.kind.clone()).collect();
        Callee {
            id: self.id,
            kinds,
            choices: ports.iter().enumerate().map(options).collect(),
        }
    }
}
