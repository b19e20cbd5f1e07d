//! Who else can see what a transform leaves in its plan. An adapter leaves nothing there.

use super::ports::record_of;
use super::{Candidate, analyses, opacity, sealing};
use crate::analysis::sources::Sources;
use crate::analysis::{Area, Cell, Effects, Loaded, Stored};
use crate::ir::{FunctionId, GlobalId, Pointee, Type};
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
        Root::Port(port) => record_of(sources, candidate.callee.id, &candidate.ports, port)
            .is_some_and(|record| opacity::is_opaque(sources, candidate, port, record, hints)),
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
    let Some(own) = analyses::unpinned(sources, candidate, &[]) else {
        return Some(candidate.callee.id);
    };
    let is_behind_root = |area: Area| match root {
        Root::Port(port) => area.input() == Some(port),
        Root::Global(global) | Root::Entry { global, .. } => area.global() == Some(global),
        Root::Code(_) => false,
    };
    let left = own
        .log
        .stores()
        .filter(|(_, cell, _)| is_behind_root(cell.area))
        .map(|(_, cell, stored)| (cell, stored));
    let search = Search {
        sources,
        candidate,
        transforms,
        left: left.collect(),
    };

    match root {
        Root::Port(port) => search.in_plan(port),
        Root::Global(global) | Root::Entry { global, .. } => search.in_global(global),
        Root::Code(_) => None,
    }
}

struct Search<'a, 's> {
    sources: &'a Sources<'s>,
    candidate: &'a Candidate<'a>,
    transforms: &'a [FunctionId],
    /// Where the transform may store, and what.
    left: Vec<(Cell, Stored)>,
}

impl Search<'_, '_> {
    /// The first of these entry points that cannot be followed, or that `sees` something.
    fn first(
        &self,
        entries: BTreeSet<FunctionId>,
        sees: impl Fn(FunctionId, &Effects) -> bool,
    ) -> Option<FunctionId> {
        let code = &self.candidate.assumptions.code;
        let mut others = entries
            .into_iter()
            .filter(|id| !self.transforms.contains(id) && *id != self.candidate.callee.id);
        others.find(|id| {
            analyses::blind(self.sources, *id, code).is_none_or(|effects| sees(*id, &effects))
        })
    }

    /// Two pointers may lead to one array, so any number behind a pointer may be one that was left.
    fn may_see_behind(&self, loaded: Loaded) -> bool {
        match loaded {
            Loaded::Numbers | Loaded::Integer => true,
            Loaded::IntegerMember | Loaded::Pointer => self
                .left
                .iter()
                .any(|(_, stored)| *stored != Stored::Samples),
        }
    }

    fn is_left(&self, cell: Cell) -> bool {
        self.left.iter().any(|(left, _)| left.overlaps(cell))
    }

    fn in_global(&self, global: GlobalId) -> Option<FunctionId> {
        let (uses, candidate) = (&self.sources.uses, self.candidate);
        let is_constructor = |id: FunctionId| {
            candidate
                .setups
                .iter()
                .flat_map(|setup| &setup.constructors)
                .any(|constructor| constructor.id == id)
        };
        let constructors = self
            .sources
            .signatures
            .keys()
            .copied()
            .filter(|id| is_constructor(*id));
        let known: Vec<FunctionId> = constructors
            .chain(self.transforms.iter().copied())
            .collect();

        self.first(
            uses.entries(uses.mentioners(global), &known),
            |id, effects| {
                let is_own = |area: Area| area.global() == Some(global);
                let sees = |(_, cell, loaded): (_, Cell, Loaded)| match cell.area {
                    // It computes tables from each other.
                    _ if is_constructor(id) => false,
                    Area::Held(..) if is_own(cell.area) => self.may_see_behind(loaded),
                    _ => self.is_left(cell),
                };
                let lends = |(area, place): &(Area, Option<Area>)| {
                    is_own(*area)
                        && place.is_none_or(|place| {
                            place.global().is_none_or(|id| uses.accessors(id).is_none())
                        })
                        || area.input().is_some() && place.is_some_and(is_own)
                };
                effects.log.loads().any(sees) || effects.log.escapes.iter().any(lends)
            },
        )
    }

    fn in_plan(&self, port: usize) -> Option<FunctionId> {
        let (sources, candidate) = (self.sources, self.candidate);
        let record = record_of(sources, candidate.callee.id, &candidate.ports, port)?;
        let names = sources.program.with_bases(&record.name);
        let is_untyped = candidate.ports[port]
            .slot
            .kind
            .pointee()
            .is_some_and(|pointee| pointee.void);

        let mut users: BTreeSet<FunctionId> = names
            .iter()
            .flat_map(|name| sources.uses.record_users(name))
            .collect();
        users.extend(
            sources
                .signatures
                .keys()
                .filter(|id| !sealing::takers(sources, **id, &names).is_empty()),
        );
        let constructors = sealing::constructors(candidate);
        let mut entries = sources
            .uses
            .entries(users, &[&constructors[..], self.transforms].concat());
        entries.extend(&constructors);

        let through_cast = if is_untyped {
            self.through_cast(port, record.bytes as u64, &entries)
        } else {
            None
        };
        through_cast.or(self.first(entries, |id, effects| {
            let plans = sealing::takers(sources, id, &names);
            let parameters = &sources.signatures[&id].parameters;
            // The memory that a constructor is given to put the plan in is the plan.
            let is_placed = |input: usize| {
                constructors.contains(&id)
                    && crate::analysis::fate(&sources.uses, id, input).only_places
            };
            let may_hold_plan = |input: usize| {
                !is_placed(input) && self.may_lead_to(id, &parameters[input].kind, &names)
            };
            let sees = |(_, cell, loaded): (_, Cell, Loaded)| match cell.area {
                Area::Input(input) if plans.contains(&input) => {
                    !is_placed(input)
                        && self.is_left(Cell {
                            area: Area::Input(port),
                            ..cell
                        })
                }
                Area::Input(input) => {
                    may_hold_plan(input)
                        && parameters[input].kind.record().is_none()
                        && self.may_see_behind(loaded)
                }
                Area::Behind(input, _) => may_hold_plan(input) && self.may_see_behind(loaded),
                Area::Held(..) => self.may_see_behind(loaded),
                Area::Global(_) => false,
            };
            effects.log.loads().any(sees)
                || self.shares_memory(id, effects, constructors.contains(&id), &is_placed)
        }))
    }

    /// A function, other than those that are `known` to use the plan, that could be given it as `void *` and read it so.
    fn through_cast(
        &self,
        port: usize,
        plan_bytes: u64,
        known: &BTreeSet<FunctionId>,
    ) -> Option<FunctionId> {
        let sources = self.sources;
        let takes_anything = |id: FunctionId, input: usize| {
            let pointee = sources.signatures[&id]
                .parameters
                .get(input)
                .and_then(|slot| slot.kind.pointee());
            pointee.is_some_and(|it| it.void) && sources.record_of(id, input).is_none()
        };
        let may_take = |id: &FunctionId| {
            let signature = sources.signatures[id];
            signature.public
                && (0..signature.parameters.len()).any(|input| takes_anything(*id, input))
        };

        let others = sources
            .signatures
            .keys()
            .copied()
            .filter(|id| may_take(id) && !known.contains(id));
        self.first(others.collect(), |id, effects| {
            let is_taken = |area: Area| area.input().is_some_and(|input| takes_anything(id, input));
            let sees = |(_, cell, loaded): (_, Cell, Loaded)| match cell.area {
                area if !is_taken(area) => false,
                Area::Input(_) if cell.end <= plan_bytes => self.is_left(Cell {
                    area: Area::Input(port),
                    ..cell
                }),
                _ => self.may_see_behind(loaded),
            };
            effects.log.loads().any(sees)
                || effects.log.escapes.iter().any(|(area, _)| is_taken(*area))
        })
    }

    /// Whether a function lets go of a pointer, or puts one of its caller's into a plan.
    fn shares_memory(
        &self,
        id: FunctionId,
        effects: &Effects,
        is_constructor: bool,
        is_placed: &dyn Fn(usize) -> bool,
    ) -> bool {
        let is_string = |input: usize| {
            let pointee = self.sources.signatures[&id].parameters[input]
                .kind
                .pointee();
            pointee.is_some_and(|pointee| pointee.integer && pointee.bytes == 1 && pointee.constant)
        };
        let is_shared = |(area, _): &(Area, _)| {
            area.input()
                .is_none_or(|input| !is_placed(input) && !is_string(input))
        };
        if effects.log.escapes.iter().any(is_shared) {
            return true;
        }

        // A constructor hands over one pointer: the plan.
        let pointer_stores = effects
            .log
            .stores()
            .filter(|(.., stored)| matches!(stored, Stored::Pointer | Stored::InputAddress));
        let receivers: BTreeSet<Area> = pointer_stores
            .map(|(_, cell, _)| cell.area)
            .filter(|area| !area.input().is_some_and(is_placed))
            .collect();
        let hands_behind_pointer = |setup: &&super::Setup| {
            setup
                .handed
                .iter()
                .any(|(_, it)| matches!(it, Argument::Loaded(_)))
        };
        let mut constructors = self
            .candidate
            .setups
            .iter()
            .filter(hands_behind_pointer)
            .flat_map(|setup| &setup.constructors);
        let allowed = if constructors.any(|constructor| constructor.id == id) {
            receivers.iter().find_map(|area| area.input())
        } else {
            None
        };
        is_constructor
            && receivers
                .iter()
                .any(|area| area.input().is_none() || area.input() != allowed)
    }

    /// Whether a parameter of this type can be one of these structs, or lead to one.
    fn may_lead_to(&self, id: FunctionId, kind: &Type, names: &[&str]) -> bool {
        let as_pointee = |name: &str| Pointee {
            record: Some(name.into()),
            ..Pointee::default()
        };
        let first = kind
            .pointee()
            .cloned()
            .or_else(|| kind.record().map(as_pointee));
        let (mut open, mut seen) = (Vec::from_iter(first), Vec::new());
        while let Some(pointee) = open.pop() {
            open.extend(pointee.inner.map(|inner| *inner));
            let Some(name) = pointee.record.filter(|name| !seen.contains(name)) else {
                if pointee.void {
                    return true;
                }
                continue;
            };
            let Some(record) = self
                .sources
                .record(id, &name)
                .filter(|_| !names.contains(&&*name))
            else {
                return true;
            };
            for (_, slot) in &record.members {
                match &slot.kind {
                    Type::Pointer(next) | Type::Array(next, _) => open.push(next.clone()),
                    Type::Other(_) => return true,
                    _ => {}
                }
            }
            seen.push(name);
        }
        false
    }
}
