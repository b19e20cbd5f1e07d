//! Turns one interpretation into a candidate, if it is safe to run and an adapter could have all of its effects.

use super::constructors::{Client, Constructors, Need, Setup, Setups};
use super::{Callee, Candidate, choices, misreading, pointed, ports, roles, sealing, sides, waves};
use crate::analysis::sources::Sources;
use crate::analysis::{self, Assumptions, Effects, Integers};
use crate::ir::{FunctionId, GlobalId, Program, Region};
use crate::spec::{Argument, Port, Role, Root};
use facc_core::hint::Hint;
use facc_core::reason::Reason;
use std::collections::BTreeSet;
use std::ops::Range;

pub(super) const MOST_ARRAYS: usize = 6;
/// A guard compares a table on every call, so a larger one would eat the gain.
const MOST_GUARDED_BYTES: u64 = 64 << 10;
/// The most bytes of globals that a function may touch and still be experimented on.
const MOST_STATIC_BYTES: u64 = 64 << 20;
/// A value in the profile is taken for a flag if it is this small, and otherwise for a size.
const FLAG_VALUES: Range<i64> = -8..8;

/// Judges the interpretations of one function.
pub(super) struct Judge<'a, 's> {
    pub sources: &'a Sources<'s>,
    pub constructors: &'a Constructors<'a, 's>,
    pub id: FunctionId,
    pub hints: &'a [&'a Hint],
    /// Whether the user allows samples that are all integers.
    pub fixed_point: bool,
    /// Whether an analysis of the function has run out of its budget.
    pub has_given_up: bool,
}

impl<'s> Judge<'_, 's> {
    pub fn analyse(&mut self, given: &Assumptions) -> Effects {
        let effects = analysis::analyse(&self.sources.uses, self.id, given);
        self.has_given_up |= effects.unfinished;
        effects
    }

    /// The candidate with these ports, for which `globals` are set first.
    ///
    /// `base` is the analysis of a like interpretation, which shows what the function reads and fills.
    pub fn admit(
        &mut self,
        ports: Vec<Port>,
        globals: &[Need],
        base: &Effects,
    ) -> Result<Candidate<'s>, Reason> {
        check_arrays(&ports)?;
        let setups = self.setups(&ports, globals, base)?;
        self.admit_after(ports, setups, base)
    }

    /// The candidate with these ports, of which `tables` hold what the caller has computed.
    pub fn admit_with_waves(
        &mut self,
        ports: Vec<Port>,
        tables: &[usize],
        base: &Effects,
    ) -> Result<Candidate<'s>, Reason> {
        check_arrays(&ports)?;
        let setups = Setups {
            list: waves::setups(&ports, tables),
            is_complete: false,
        };
        self.admit_after(ports, setups, base)
    }

    /// The candidate for which the `globals` are tables that need no setup: they have their initial values, or the
    /// function fills them at its first call.
    pub fn admit_with_own_globals(
        &mut self,
        like: &Candidate,
        globals: &BTreeSet<GlobalId>,
    ) -> Result<Candidate<'s>, Reason> {
        let mut list = like.setups.clone();
        for setup in &mut list {
            setup.writes.extend(globals);
        }
        let is_complete = false;
        let setups = Setups { list, is_complete };
        let mut candidate = self.admit_after(like.ports.clone(), setups, &like.effects)?;
        candidate.is_last_resort = true;
        Ok(candidate)
    }

    /// The candidate with these ports, which is given what the user's example passes.
    pub fn admit_as_shown(
        &mut self,
        ports: Vec<Port>,
        base: &Effects,
    ) -> Result<Candidate<'s>, Reason> {
        check_arrays(&ports)?;
        let mut list = self.constructors.shown_setups(Client {
            id: self.id,
            ports: &ports,
            reads: &base.reads,
        });

        // The example may have set any global that the function only reads, so each is compared like a table.
        let settable = &(&base.reads - &base.writes) - &base.hooks;
        for setup in &mut list {
            setup.writes.extend(&settable);
            setup
                .handed
                .retain(|(port, _)| !self.is_ignored(&ports, *port));
        }
        let is_complete = false;
        self.admit_after(ports, Setups { list, is_complete }, base)
    }

    /// The candidate in which the port `array` lists the sides of a grid.
    pub fn admit_with_sides(
        &mut self,
        mut ports: Vec<Port>,
        array: usize,
        base: &Effects,
    ) -> Result<Candidate<'s>, Reason> {
        sides::add_ports(&mut ports, array);
        check_arrays(&ports)?;
        let mut blank = Setup::default();
        blank.handed.push((array, Argument::Space(0)));
        let setups = Setups {
            list: vec![blank],
            is_complete: false,
        };

        let mut candidate = self.admit_after(ports, setups, base)?;
        candidate.callee.mark_sides(array);
        Ok(candidate)
    }

    fn admit_after(
        &mut self,
        ports: Vec<Port>,
        setups: Setups,
        base: &Effects,
    ) -> Result<Candidate<'s>, Reason> {
        // A global that a setup writes and the function reads is a table, like a plan.
        let mut assumptions = roles::assumptions(&ports);
        for setup in &setups.list {
            assumptions.code.extend(&setup.code);
            assumptions.traced.extend(&setup.writes & &base.reads);
        }
        let mut effects = self.analyse(&assumptions);

        // An entry that is copied from a plan as bytes may be taken for the scratch beside it. The calls that use no
        // scratch are free of that doubt. A plain array of floats has no such entries, so there the objection stands.
        if misreading::entangled(&ports, &effects).is_some() && !ports.iter().any(is_made_array) {
            let mut narrower = assumptions.clone();
            narrower.has_no_scratch = true;
            let without_scratch = self.analyse(&narrower);
            if without_scratch.objection.is_none() {
                (assumptions, effects) = (narrower, without_scratch);
            }
        }
        self.check_effects(&ports, &assumptions, &effects)?;

        let mut candidate = Candidate {
            signature: self.sources.signatures[&self.id],
            callee: self.callee(&ports),
            roots: made_ports(&ports).into_iter().map(Root::Port).collect(),
            doubt: effects
                .objection
                .clone()
                .or(effects.returns_shared.then_some(Reason::ReturnsShared)),
            ports,
            assumptions,
            effects,
            setups: setups.list,
            sealed: None,
            guarded: Vec::new(),
            additional: false,
            looks_whole: false,
            is_last_resort: false,
        };
        add_globals(self.sources.program, &mut candidate);
        if let Some(region) = &candidate.signature.region {
            check_region(self.sources.program, &candidate, region)?;
        }

        // A constructor that was left out could make a plan that no experiment has seen.
        if setups.is_complete && !candidate.assumptions.has_no_scratch {
            candidate.sealed = sealing::sealed(self.sources, &candidate, self.hints);
        }
        if candidate.doubt.is_none() {
            candidate.doubt = pointed::doubt(self.sources, &candidate);
        }
        Ok(candidate)
    }

    /// The ways to prepare for a call. Fails if there is none.
    fn setups(&self, ports: &[Port], globals: &[Need], base: &Effects) -> Result<Setups, Reason> {
        let client = Client {
            id: self.id,
            ports,
            reads: &base.reads,
        };
        let mut needs = Need::of_ports(ports);
        needs.extend(globals);
        let mut setups = self.constructors.setups(client, &needs);

        // A function may fill its own tables at its first call, and then needs only blank space.
        let made = made_ports(ports);
        let fills_all = made.iter().all(|port| fills_table(ports, *port, base));
        if !made.is_empty() && globals.is_empty() && fills_all {
            let mut blank = Setup::default();
            for (space, &port) in made.iter().enumerate() {
                blank.handed.push((port, Argument::Space(space)));
            }
            let ready = setups.list.partition_point(|setup| setup.is_ready);
            setups.list.insert(ready, blank);
        }

        if !setups.list.is_empty() {
            return Ok(setups);
        }
        let Some(&port) = made.first() else {
            return Err(Reason::NoMixing);
        };
        Err(Reason::NoArgument(format!(
            "FACC found no function that it may run to make what `{}` points to",
            ports[port].slot.name
        )))
    }

    /// The order of these checks decides which reason the user is given.
    fn check_effects(
        &self,
        ports: &[Port],
        assumptions: &Assumptions,
        effects: &Effects,
    ) -> Result<(), Reason> {
        if let Some(hazard) = &effects.hazard {
            return Err(hazard.clone());
        }
        if !effects.mixes {
            return Err(Reason::NoMixing);
        }
        // A transform that skips zeros is kept too, but the report can say what it computes.
        if let Some(objection) = &effects.objection
            && !effects.only_matches_samples
        {
            return Err(objection.clone());
        }
        if assumptions.integers == Integers::FixedPoint && !self.fixed_point {
            return Err(Reason::Integers);
        }
        // An adapter frees nothing of its caller's.
        if let Some(freed) = effects.inputs.iter().position(|access| access.freed) {
            return Err(Reason::Frees(ports[freed].slot.name.clone()));
        }

        let globals = &self.sources.program.globals;
        let touched = effects.reads.union(&effects.writes);
        if touched.map(|id| globals[*id].bytes).sum::<u64>() > MOST_STATIC_BYTES {
            return Err(Reason::LargeGlobals);
        }
        Ok(())
    }

    fn callee(&self, ports: &[Port]) -> Callee {
        let mut callee = Callee {
            id: self.id,
            kinds: Vec::new(),
            choices: Vec::new(),
            options: Vec::new(),
            selectors: Vec::new(),
            sides: 0..0,
        };
        for (index, port) in ports.iter().enumerate() {
            let kind = &port.slot.kind;
            callee.kinds.push(kind.clone());
            callee.choices.push(match port.role {
                _ if self.is_ignored(ports, index) => vec![Argument::Left],
                Role::Number if port.within.is_none() => choices(kind, self.flag_values(index)),
                Role::Number => choices(kind, []),
                Role::Samples(_) | Role::Rows(_) | Role::Inline(_) => vec![Argument::Array],
                Role::Null => vec![Argument::Null],
                _ => vec![Argument::Left],
            });
        }
        callee.mark_selectors(self.sources);
        callee
    }

    /// Whether a port is a number among the parameters that the code never uses. The guard takes any value there.
    fn is_ignored(&self, ports: &[Port], parameter: usize) -> bool {
        let sources = self.sources;
        ports[parameter].role == Role::Number
            && ports[parameter].within.is_none()
            && sources.keeps_places(self.id)
            && sources.region(self.id).is_none()
            && !sources.uses.is_used(self.id, parameter)
    }

    /// The small values that the profile has for a parameter, and the constants that the code compares it with.
    fn flag_values(&self, parameter: usize) -> Vec<i64> {
        let mut values = self.sources.observed(self.id, parameter);
        values.retain(|value| FLAG_VALUES.contains(value));
        values.extend(self.sources.uses.compared_with(self.id, parameter));
        values
    }
}

/// Whether a port is a plain array of floats that a constructor fills.
fn is_made_array(port: &Port) -> bool {
    let pointee = port.slot.kind.pointee();
    port.role == Role::Made
        && pointee.is_some_and(|to| to.floats().is_some() && to.record.is_none())
}

fn check_arrays(ports: &[Port]) -> Result<(), Reason> {
    let arrays = ports::count_given_arrays(ports);
    if !(1..=MOST_ARRAYS).contains(&arrays) {
        return Err(Reason::Signature(format!("it takes {arrays} arrays")));
    }
    Ok(())
}

/// The ports that hold a plan, a table or a handle.
pub(super) fn made_ports(ports: &[Port]) -> Vec<usize> {
    let indices = 0..ports.len();
    indices.filter(|at| ports[*at].role == Role::Made).collect()
}

/// Whether a port is an array that the function both fills and reads.
fn fills_table(ports: &[Port], port: usize, effects: &Effects) -> bool {
    let Some(pointee) = ports[port].slot.kind.pointee() else {
        return false;
    };
    let access = effects.inputs[port];
    access.filled && access.read && (pointee.record.is_none() || pointee.element.is_some())
}

/// Accounts for each global that the function only reads: a setup makes it, the guard compares it, or it is a doubt.
fn add_globals(program: &Program, candidate: &mut Candidate) {
    // The guard can name only a global at file scope.
    let mut tables: BTreeSet<GlobalId> = candidate.assumptions.traced.clone();
    tables.retain(|id| program.globals[*id].at_file_scope());
    for &id in &tables {
        candidate.roots.push(Root::Global(id));
    }

    // Other state could have been computed from a global before that was put back as the guard expects it.
    let effects = &candidate.effects;
    let is_stateless = effects.writes.is_subset(&tables);
    for id in &(&effects.reads - &effects.writes) - &tables {
        let global = &program.globals[id];
        // Equal pointers do not show that what they point to is unchanged. A stream or a handler will have to be null.
        let is_plain = !global.has_pointers || effects.hooks.contains(&id);
        let can_compare = global.at_file_scope() && is_plain && global.bytes <= MOST_GUARDED_BYTES;
        if can_compare && is_stateless {
            candidate.guarded.push((id, global.bytes as usize));
        } else if candidate.doubt.is_none() {
            candidate.doubt = Some(Reason::Unguardable(global.c_name().into()));
        }
    }
}

fn check_region(program: &Program, candidate: &Candidate, region: &Region) -> Result<(), Reason> {
    let effects = &candidate.effects;
    if let Some(report) = &effects.report {
        return Err(report.clone());
    }

    // The experiments pass other memory for a captured variable, so the copy must not also reach it by its name.
    for id in effects
        .reads
        .union(&effects.writes)
        .chain(&effects.on_error_paths)
    {
        let name = program.globals[*id].c_name();
        if region.captured.iter().any(|captured| captured == name) {
            return Err(Reason::Unguardable(name.into()));
        }
    }

    // The rest of the host could read what an adapter would leave unwritten.
    if candidate.writes_context() || !effects.writes.is_empty() {
        return Err(Reason::History("it writes to a table or a global"));
    }
    Ok(())
}
