//! Plans and tables that are static data, and so need no call to make them.
//!
//! A variable of the plan's type is one, and so is such a member of a larger variable. The library's own calls show
//! which tables and numbers go with it.

use super::{Client, Constructors, Setup};
use crate::analysis::candidates::ports::record_of;
use crate::analysis::{Origin, Site, Source};
use crate::ir::{GlobalId, Operand, Type};
use crate::spec::{Argument, Path, Role, Start, Trail};
use std::collections::BTreeSet;

/// The most setups that are made of constants.
const MOST_CONSTANTS: usize = 12;

/// A variable that stands for any struct of this name.
type Instance<'r> = (&'r str, Trail);

impl Constructors<'_, '_> {
    /// The variables, and the members of variables, that are structs of this name and do not start as zeros.
    fn instances(&self, record: &str) -> Vec<Trail> {
        let globals = &self.sources.program.globals;
        let mut instances = Vec::new();
        // Each unit that includes a header has its own copy of that header's constants.
        let mut seen = BTreeSet::new();
        for (index, unit) in self.sources.units.iter().enumerate() {
            for found in unit.static_structs.iter().filter(|it| it.record == record) {
                let mut all = globals.iter();
                let Some(id) = all.position(|it| {
                    it.unit == index && it.at_file_scope() && it.c_name() == found.variable
                }) else {
                    continue;
                };

                let global = &globals[id];
                if self.is_static_data(id)
                    && seen.insert((&global.name, global.contents, found.offset))
                {
                    instances.push(Trail {
                        start: Start::Global(id),
                        path: Path::default().plus(found.offset as i64),
                    });
                }
            }
        }
        instances
    }

    /// Whether a global has its contents from the start. The guard compares them, so they need not stay as they are.
    fn is_static_data(&self, id: GlobalId) -> bool {
        let global = &self.sources.program.globals[id];
        let has_contents = global.constant || !global.records.is_empty();
        has_contents && global.defined && global.at_file_scope() && !global.per_thread
    }

    /// The constants that have the type of a port.
    pub(super) fn constants_for(&self, client: Client, port: usize) -> Vec<Trail> {
        let slot = &client.ports[port].slot;
        match record_of(self.sources, client.id, client.ports, port) {
            Some(record) if !super::is_table(slot) && slot.kind.record().is_some() => {
                self.instances(&record.name)
            }
            _ => Vec::new(),
        }
    }

    /// The setups in which all the `made` ports are given constants.
    pub(super) fn constant_setups(
        &self,
        client: Client,
        made: &[usize],
        sites: &[Site],
    ) -> Vec<Setup> {
        let mut all = Vec::new();
        if let [port] = *made {
            for trail in self.constants_for(client, port) {
                all.push(vec![(port, Argument::Found(trail))]);
            }
        }

        // The type alone gives each plan with any flags, which includes the flags of these calls.
        if all.is_empty() {
            for site in sites {
                all.extend(self.as_at(site, client, made, None));
                for instance in self.instances_at(site, made[0]) {
                    all.extend(self.as_at(site, client, made, Some(instance)));
                }
            }
        }

        let mut setups: Vec<Setup> = Vec::new();
        for handed in all {
            if setups.len() < MOST_CONSTANTS && setups.iter().all(|it| it.handed != handed) {
                setups.push(self.setup_of(handed));
            }
        }
        setups
    }

    /// The constants that could be the struct in which a call finds this port.
    fn instances_at<'p>(&self, site: &Site<'p>, port: usize) -> Vec<Instance<'p>> {
        let mut instances = Vec::new();
        for origin in &site.arguments[port] {
            if let Source::Struct(record) = origin.source {
                instances.extend(self.instances(record).into_iter().map(|it| (record, it)));
            }
        }
        instances
    }

    /// What a call passes, if all its plans and tables come from constants.
    fn as_at(
        &self,
        site: &Site,
        client: Client,
        made: &[usize],
        instance: Option<Instance>,
    ) -> Option<Vec<(usize, Argument)>> {
        let mut handed = Vec::new();
        for (port, origins) in site.arguments.iter().enumerate() {
            let mut origins = origins.iter();
            let trail = origins.find_map(|origin| self.trail_of(origin, instance));
            if made.contains(&port) {
                handed.push((port, Argument::Found(trail?)));
            } else if client.ports[port].role == Role::Number
                && self.sources.uses.is_used(client.id, port)
                && let Type::Integer(_) = client.ports[port].slot.kind
            {
                let number = trail.map(Argument::Found).or(literal(site, port));
                handed.extend(number.map(|number| (port, number)));
            }
        }
        Some(handed)
    }

    fn trail_of(&self, origin: &Origin, instance: Option<Instance>) -> Option<Trail> {
        match (origin.source, instance) {
            (Source::Global(id), _) if self.is_static_data(id) => Some(Trail {
                start: Start::Global(id),
                path: origin.path,
            }),
            (Source::Struct(name), Some((record, trail))) if name == record => Some(Trail {
                start: trail.start,
                path: trail.path.then(origin.path)?,
            }),
            _ => None,
        }
    }

    /// A constant may lead to any function whose address is in it, or in a global that it leads to.
    fn setup_of(&self, handed: Vec<(usize, Argument)>) -> Setup {
        let mut setup = Setup {
            handed,
            is_ready: true,
            ..Setup::default()
        };

        let mut pending: Vec<GlobalId> = setup.constants().collect();
        let mut seen = BTreeSet::new();
        while let Some(id) = pending.pop() {
            for operand in &self.sources.program.globals[id].refers_to {
                match *operand {
                    Operand::Global(next) if seen.insert(next) => pending.push(next),
                    Operand::Function(function) => setup.code.extend([function]),
                    _ => {}
                }
            }
        }
        setup
    }
}

/// A constant that is too large to be tried as a flag anyway.
fn literal(site: &Site, port: usize) -> Option<Argument> {
    match site.arguments[port].first()?.source {
        Source::Integer(value @ (..-1 | 2..)) => Some(Argument::Integer(value)),
        _ => None,
    }
}
