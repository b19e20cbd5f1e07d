//! Who else can see what a transform leaves in its plan or in a global.
//!
//! The original may use such memory as scratch, and an adapter leaves nothing there. That shows nowhere only if the
//! memory is *private*: callers cannot name it, and no other function reads it or hands out a pointer to it.

use super::{Candidate, analyses, is_void_pointer, opacity, sealing};
use crate::analysis::sources::{Sources, without_arguments};
use crate::analysis::{self, Area, Cell, Effects, Loaded, Stored, Watch};
use crate::ir::{FunctionId, GlobalId, Pointee, Record, Type};
use crate::spec::{Argument, Root};
use facc_core::hint::Hint;
use std::collections::BTreeSet;

/// Whether nothing but `transforms` could read what the function leaves behind this root.
pub(crate) fn is_private(
    sources: &Sources,
    candidate: &Candidate,
    root: Root,
    transforms: &[FunctionId],
    hints: &[&Hint],
) -> bool {
    let is_hidden = match root {
        Root::Global(global) | Root::Entry { global, .. } => {
            sources.uses.accessors(global).is_some()
        }
        Root::Port(port) => match candidate.record(sources, port) {
            Some(record) => {
                opacity::is_opaque(sources, candidate, port, record, hints)
                    || opacity::is_hidden_class(sources, candidate, port, record)
            }
            None => false,
        },
        Root::Code(_) => false,
    };
    is_hidden && reader(sources, candidate, root, transforms).is_none()
}

/// An entry point of the library, other than `transforms`, that may read what the function leaves behind this root,
/// or that may let a caller get at it.
pub(crate) fn reader(
    sources: &Sources,
    candidate: &Candidate,
    root: Root,
    transforms: &[FunctionId],
) -> Option<FunctionId> {
    // If not all calls of the function can be followed, it may itself be such a reader.
    let Some(own) = analyses::unpinned(sources, candidate, &[]) else {
        return Some(candidate.callee.id);
    };
    let mut search = Search {
        sources,
        candidate,
        transforms,
        watch: None,
        left: own.log.stores().map(|(_, cell, it)| (cell, it)).collect(),
    };

    match root {
        Root::Port(port) => {
            search.left.retain(|it| it.0.area.input() == Some(port));
            search.watch = Some(watch(sources, candidate, port, transforms));
            search.in_plan(port)
        }
        Root::Global(global) | Root::Entry { global, .. } => {
            search.left.retain(|it| it.0.area.global() == Some(global));
            search.in_global(global)
        }
        Root::Code(_) => None,
    }
}

fn watch(
    sources: &Sources,
    candidate: &Candidate,
    mut port: usize,
    transforms: &[FunctionId],
) -> Watch {
    while let Some(parent) = candidate.ports[port].parent() {
        port = parent;
    }

    // A struct that is passed or returned may move a parameter to a later place in the IR, or give it two.
    let transform = candidate.callee.id;
    let body = sources.program.functions[transform].body.as_ref();
    let count = body.map_or(0, |body| body.parameters);
    let further = count.saturating_sub(candidate.signature.parameters.len());
    Watch {
        transform,
        parameters: port.min(count)..(port + further + 1).min(count),
        trusted: [&[transform], transforms, &sealing::constructors(candidate)].concat(),
    }
}

struct Search<'a, 's> {
    sources: &'a Sources<'s>,
    candidate: &'a Candidate<'a>,
    transforms: &'a [FunctionId],
    /// Set if the root is a plan, which other functions may also make for themselves.
    watch: Option<Watch>,
    /// Where the transform may store behind the root, and what.
    left: Vec<(Cell, Stored)>,
}

/// The plan whose readers are sought.
struct Plan<'a> {
    port: usize,
    record: &'a Record,
    /// The names of its struct and of those that it starts with.
    names: Vec<&'a str>,
    constructors: Vec<FunctionId>,
}

impl Search<'_, '_> {
    /// The first of these entry points that cannot be followed, or that `sees` something. The transforms are left to
    /// `state`, which judges what they read.
    fn first(
        &self,
        entries: BTreeSet<FunctionId>,
        sees: impl Fn(FunctionId, &Effects) -> bool,
    ) -> Option<FunctionId> {
        for id in entries {
            if self.transforms.contains(&id) || id == self.candidate.callee.id {
                continue;
            }
            match analyses::blind(
                self.sources,
                id,
                &self.candidate.assumptions.code,
                self.watch.clone(),
            ) {
                Some(effects) if !sees(id, &effects) => {}
                _ => return Some(id),
            }
        }
        None
    }

    /// Whether a load from memory behind a pointer may find what was left. Two pointers may lead to one array, so any
    /// number may be such, and a pointer or a member too if more than samples is left.
    fn may_see_behind(&self, loaded: Loaded) -> bool {
        match loaded {
            Loaded::Numbers | Loaded::Integer => true,
            Loaded::IntegerMember | Loaded::Pointer => {
                self.left.iter().any(|(_, it)| *it != Stored::Samples)
            }
        }
    }

    fn is_left(&self, cell: Cell) -> bool {
        self.left.iter().any(|(left, _)| left.overlaps(cell))
    }

    /// The same for a cell of another function, which has the plan in another parameter.
    fn is_left_in_plan(&self, plan: &Plan, cell: Cell) -> bool {
        let area = Area::Input(plan.port);
        self.is_left(Cell { area, ..cell })
    }

    fn in_global(&self, global: GlobalId) -> Option<FunctionId> {
        let uses = &self.sources.uses;
        let mut constructors = Vec::new();
        for setup in &self.candidate.setups {
            constructors.extend(setup.constructors.iter().map(|callee| callee.id));
        }
        let known = [&constructors, self.transforms].concat();
        let entries = uses.entries(uses.functions_naming(global), &known);

        self.first(entries, |id, effects| {
            // A constructor reads its own tables, to compute one from another.
            let reads = !constructors.contains(&id) && self.reads_global(global, effects);
            reads || self.shares_global(global, effects)
        })
    }

    fn reads_global(&self, global: GlobalId, effects: &Effects) -> bool {
        let mut loads = effects.log.loads();
        loads.any(|(_, cell, loaded)| match cell.area {
            Area::Held(holder, _) if holder == global => self.may_see_behind(loaded),
            _ => self.is_left(cell),
        })
    }

    /// Whether a function lets a pointer into the global go where callers can find it, or puts one of its caller's
    /// into the global. The caller then has the memory that the transform writes.
    fn shares_global(&self, global: GlobalId, effects: &Effects) -> bool {
        for (area, place) in &effects.log.escapes {
            let holder = place.and_then(Area::global);
            if area.input().is_some() && holder == Some(global) {
                return true;
            }
            if area.global() == Some(global)
                && holder.is_none_or(|holder| self.sources.uses.accessors(holder).is_none())
            {
                return true;
            }
        }
        false
    }

    fn in_plan(&self, port: usize) -> Option<FunctionId> {
        let sources = self.sources;
        let record = self.candidate.record(sources, port)?;
        let template = without_arguments(&record.name);
        let mut names = sources.program.with_bases(&template);
        names.push(&record.name);
        let plan = Plan {
            port,
            record,
            names,
            constructors: sealing::constructors(self.candidate),
        };

        // A function that is given the plan can read it without naming a member.
        let mut users = BTreeSet::new();
        for name in &plan.names {
            users.extend(sources.uses.record_users(name));
        }
        for &id in sources.signatures.keys() {
            if !sealing::plan_parameters(sources, id, &plan.names).is_empty() {
                users.insert(id);
            }
        }
        let known = [&plan.constructors, self.transforms].concat();
        let mut entries = sources.uses.entries(users, &known);
        entries.extend(&plan.constructors);

        if is_void_pointer(&self.candidate.ports[port].slot.kind)
            && let Some(reader) = self.through_cast(&plan, &entries)
        {
            return Some(reader);
        }
        self.first(entries, |id, effects| {
            self.reads_plan(&plan, id, effects) || self.shares_memory(&plan, id, effects)
        })
    }

    /// Whether a parameter is the memory that a constructor is given to put a new plan in. No transform has left
    /// anything in that plan, and a pointer to it is the plan itself.
    fn is_new_plan(&self, plan: &Plan, id: FunctionId, input: usize) -> bool {
        if !plan.constructors.contains(&id) {
            return false;
        }
        let is_this = input == 0 && self.sources.signatures[&id].is_constructor();
        is_this || sealing::only_places(self.sources, id, input)
    }

    /// The type of a parameter, if the function has a signature.
    fn kind(&self, id: FunctionId, input: usize) -> Option<&Type> {
        Some(&self.sources.signatures.get(&id)?.parameters[input].kind)
    }

    /// Whether a parameter may be a plan that has been used, or may lead to one.
    fn may_hold_plan(&self, plan: &Plan, id: FunctionId, input: usize) -> bool {
        let kind = self.kind(id, input);
        !self.is_new_plan(plan, id, input)
            && kind.is_none_or(|kind| may_lead_to(self.sources, id, kind, &plan.names))
    }

    fn reads_plan(&self, plan: &Plan, id: FunctionId, effects: &Effects) -> bool {
        let mut plans = Vec::new();
        if self.sources.signatures.contains_key(&id) {
            plans = sealing::plan_parameters(self.sources, id, &plan.names);
        }
        let renewed: Vec<usize> = plans
            .iter()
            .copied()
            .filter(|input| follows_only_new_pointers(effects, *input))
            .collect();

        if effects
            .own_plan_loads
            .iter()
            .any(|loaded| self.may_see_behind(*loaded))
        {
            return true;
        }

        // A plan that lies in something else can be read through that, whatever its type is.
        let mut handed = self.candidate.setups.iter().flat_map(|setup| &setup.handed);
        let is_found =
            handed.any(|(port, it)| *port == plan.port && matches!(it, Argument::Found(_)));

        let mut loads = effects.log.loads();
        loads.any(|(_, cell, loaded)| match cell.area {
            Area::Behind(..) | Area::Global(_) if is_found => self.may_see_behind(loaded),
            Area::Input(input) if plans.contains(&input) => {
                !self.is_new_plan(plan, id, input) && self.is_left_in_plan(plan, cell)
            }
            // With no signature, it may be the plan itself.
            Area::Input(input) if self.kind(id, input).is_none() => {
                loaded == Loaded::Numbers || self.is_left_in_plan(plan, cell)
            }
            // Another struct is not the plan, though it may point to one.
            Area::Input(input) => {
                self.may_hold_plan(plan, id, input)
                    && self.kind(id, input).and_then(Type::record).is_none()
                    && self.may_see_behind(loaded)
            }
            Area::Behind(input, _) if renewed.contains(&input) => false,
            Area::Behind(input, _) => {
                self.may_hold_plan(plan, id, input) && self.may_see_behind(loaded)
            }
            // A global may point to a plan, but is not itself one that a constructor has made.
            Area::Held(..) => self.may_see_behind(loaded),
            Area::Global(_) => false,
        })
    }

    /// A function, other than those that are `known` to use the plan, that could be given it as `void *` and read it so.
    fn through_cast(&self, plan: &Plan, known: &BTreeSet<FunctionId>) -> Option<FunctionId> {
        let mut others = BTreeSet::new();
        for (&id, signature) in &self.sources.signatures {
            if signature.public && !known.contains(&id) && !self.untyped_inputs(id).is_empty() {
                others.insert(id);
            }
        }

        self.first(others, |id, effects| {
            self.reads_through_cast(plan, &self.untyped_inputs(id), effects)
        })
    }

    /// The `void *` parameters that a function does not cast to any struct.
    fn untyped_inputs(&self, id: FunctionId) -> Vec<usize> {
        let mut found = Vec::new();
        for (index, slot) in self.sources.signatures[&id].parameters.iter().enumerate() {
            if is_void_pointer(&slot.kind) && self.sources.record_of(id, index).is_none() {
                found.push(index);
            }
        }
        found
    }

    fn reads_through_cast(&self, plan: &Plan, inputs: &[usize], effects: &Effects) -> bool {
        for (_, cell, loaded) in effects.log.loads() {
            let sees = match cell.area {
                area if !is_behind_any(area, inputs) => false,
                Area::Input(_) if cell.end <= plan.record.bytes as u64 => {
                    self.is_left_in_plan(plan, cell)
                }
                // A plan's arrays may follow it in the same block.
                _ => self.may_see_behind(loaded),
            };
            if sees {
                return true;
            }
        }

        let mut escapes = effects.log.escapes.iter();
        escapes.any(|(area, _)| is_behind_any(*area, inputs))
    }

    /// Whether a function lets go of a pointer, or puts one of its caller's into a plan. Either way, the caller may then
    /// have the plan's scratch.
    fn shares_memory(&self, plan: &Plan, id: FunctionId, effects: &Effects) -> bool {
        for (area, _) in &effects.log.escapes {
            match area.input() {
                Some(input) if self.is_new_plan(plan, id, input) => {}
                None if self.is_constant(*area) => {}
                // A plan may keep its name, which is no scratch.
                Some(input) if self.kind(id, input).is_some_and(is_string) => {}
                _ => return true,
            }
        }
        plan.constructors.contains(&id) && self.hands_out_more_than_plan(plan, id, effects)
    }

    /// Whether it is a table that no scratch can lie in or behind: one of numbers, or that of a class's virtual functions.
    fn is_constant(&self, area: Area) -> bool {
        let Area::Global(id) = area else {
            return false;
        };
        let global = &self.sources.program.globals[id];
        global.name.starts_with("_ZTV") || self.sources.uses.is_constant(id) && !global.has_pointers
    }

    /// A constructor hands over one pointer: the plan. A second one, in a global or through a parameter, may be to its
    /// scratch.
    fn hands_out_more_than_plan(&self, plan: &Plan, id: FunctionId, effects: &Effects) -> bool {
        let mut receivers = BTreeSet::new();
        for (_, cell, stored) in effects.log.stores() {
            if !matches!(stored, Stored::Pointer | Stored::InputAddress) {
                continue;
            }
            match cell.area.input() {
                Some(input) if self.is_new_plan(plan, id, input) => {}
                Some(input) => {
                    receivers.insert(input);
                }
                None => return true,
            }
        }

        let has_outlet = self.candidate.setups.iter().any(|setup| {
            let mut handed = setup.handed.iter();
            setup.calls(id) && handed.any(|(_, it)| matches!(it, Argument::Loaded(_)))
        });
        receivers.len() > usize::from(has_outlet)
    }
}

/// Whether a function sets each pointer of a struct before it loads it, as one does that initialises a plan. What it
/// then reads behind them is not what an earlier call has left.
fn follows_only_new_pointers(effects: &Effects, input: usize) -> bool {
    const NARROWEST_POINTER: u64 = 4;
    let mut cells = BTreeSet::new();
    for (_, cell, _) in effects.log.loads() {
        if cell.area == Area::Input(input) && cell.end - cell.start >= NARROWEST_POINTER {
            cells.insert(cell);
        }
    }

    // A store counts for each cell that it overlaps, so all of them must be whole members.
    let mut stores = effects.log.stores().map(|(_, cell, _)| cell);
    let are_stores_whole = stores.all(|to| cells.iter().all(|it| !it.overlaps(to) || *it == to));
    let cells: Vec<Cell> = cells.into_iter().collect();
    are_stores_whole
        && !cells.is_empty()
        && cells.iter().all(|cell| cell.end - cell.start <= 8)
        && cells.len() <= analysis::MOST_CELLS
        && analysis::exposure(&effects.log, &cells).loads.is_empty()
}

fn is_behind_any(area: Area, inputs: &[usize]) -> bool {
    area.input().is_some_and(|input| inputs.contains(&input))
}

/// Whether it is `const char *`.
fn is_string(kind: &Type) -> bool {
    matches!(kind.pointee(), Some(it) if it.integer && it.bytes == 1 && it.constant)
}

/// Whether a parameter of this type can be one of the structs of these names, or lead to one. A `void *`, and a type
/// that is not known, can lead anywhere.
fn may_lead_to(sources: &Sources, id: FunctionId, kind: &Type, names: &[&str]) -> bool {
    let mut pending = Vec::new();
    match kind {
        Type::Pointer(pointee) => pending.push(pointee.clone()),
        Type::Struct(record) => pending.push(Pointee {
            record: Some(record.name.clone()),
            ..Pointee::default()
        }),
        _ => {}
    }

    let mut seen = BTreeSet::new();
    while let Some(pointee) = pending.pop() {
        if let Some(inner) = pointee.inner {
            pending.push(*inner);
        }
        let name = match pointee.record {
            Some(name) if seen.insert(name.clone()) => name,
            _ if pointee.void => return true,
            _ => continue,
        };
        if names.contains(&&*name) {
            return true;
        }
        let Some(record) = sources.record(id, &name) else {
            return true;
        };

        for (_, slot) in &record.members {
            match &slot.kind {
                Type::Pointer(next) | Type::Array(next, _) => pending.push(next.clone()),
                Type::Other(_) => return true,
                _ => {}
            }
        }
    }
    false
}
