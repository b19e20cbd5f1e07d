//! Finds the calls that make a function's plans, fill its tables and set its globals.

use super::ports::record_of;
use super::{Callee, choices};
use crate::analysis;
use crate::analysis::sources::Sources;
use crate::analysis::{Assumptions, Effects, Holds, Input};
use crate::ir::{FunctionId, GlobalId, Pointee, Scalar, Signature, Slot, Type};
use crate::spec::{Argument, Port};
use std::collections::{BTreeMap, BTreeSet};
use std::sync::OnceLock;

const MOST_SETUPS: usize = 6;
/// How often the search for setups goes through the makers. A library may have hundreds for one type.
const MOST_PASSES: usize = 64;
const MOST_PARAMETERS: usize = 8;

/// One way to prepare for a call.
#[derive(Clone, Default)]
pub(crate) struct Setup {
    pub constructors: Vec<Callee>,
    /// What the function is then given in each of these ports.
    pub handed: Vec<(usize, Argument)>,
    /// The globals that the makers write.
    pub writes: BTreeSet<GlobalId>,
    /// The functions whose addresses they store.
    pub code: BTreeSet<FunctionId>,
    /// Whether what they make depends on their arguments alone.
    pub pure: bool,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) enum Need {
    Port(usize),
    Global(GlobalId),
}

/// How a maker hands over what it made: by parameter, unless it returns it.
#[derive(Clone, Copy, PartialEq, PartialOrd, Eq, Ord)]
enum Offer {
    Result,
    Out(usize),
    Fill(usize),
}

/// What is known of every function as a maker.
pub(crate) struct Constructors<'a, 's> {
    sources: &'a Sources<'s>,
    effects: BTreeMap<FunctionId, OnceLock<Option<Effects>>>,
    /// For each global, the functions that reach a mention of it.
    reachers: Vec<OnceLock<BTreeSet<FunctionId>>>,
}

/// The function that something is to be made for.
#[derive(Clone, Copy)]
pub(super) struct Client<'a> {
    pub id: FunctionId,
    pub ports: &'a [Port],
    pub reads: &'a BTreeSet<GlobalId>,
}

fn is_table(slot: &Slot) -> bool {
    slot.kind
        .pointee()
        .and_then(Pointee::floats)
        .is_some_and(|element| element.members.len() == element.length)
}

impl<'a, 's> Constructors<'a, 's> {
    pub fn new(sources: &'a Sources<'s>) -> Constructors<'a, 's> {
        let reachers = sources
            .program
            .globals
            .iter()
            .map(|_| OnceLock::new())
            .collect();
        Constructors {
            sources,
            reachers,
            effects: sources
                .signatures
                .keys()
                .map(|id| (*id, OnceLock::new()))
                .collect(),
        }
    }

    /// `None` if it must not be run.
    fn effects(&self, id: FunctionId) -> Option<&Effects> {
        let analyse = || {
            let input = |(index, slot): (usize, &Slot)| match slot.kind {
                _ if is_table(slot) => Some(Input {
                    optional: self.sources.uses.is_optional(id, index),
                    ..Holds::Samples.into()
                }),
                Type::Pointer(_) => Some(Input {
                    optional: true,
                    ..Holds::Object.into()
                }),
                _ => slot.kind.is_number().then(|| Holds::Number.into()),
            };
            let inputs = self.sources.signatures[&id]
                .parameters
                .iter()
                .enumerate()
                .map(input)
                .collect::<Option<_>>()?;
            let given = Assumptions {
                inputs,
                is_safe_or_nothing: true,
                ..Assumptions::default()
            };
            let effects = analysis::analyse(&self.sources.uses, id, &given);
            effects.hazard.is_none().then_some(effects)
        };
        self.effects[&id].get_or_init(analyse).as_ref()
    }

    /// A static function can be called only where the client can.
    fn all(&self, client: FunctionId) -> impl Iterator<Item = (FunctionId, &'s Signature)> {
        let (sources, own) = (self.sources, self.sources.signatures[&client]);
        let is_usable = move |(id, signature): &(FunctionId, &Signature)| {
            (signature.public
                || (!own.public || own.region.is_some())
                    && sources.unit_of(*id) == sources.unit_of(client))
                && signature.region.is_none()
                && (*id != client
                    && !signature.variadic
                    && signature.parameters.len() <= MOST_PARAMETERS)
                && !(sources.program.functions[*id].replaceable
                    || matches!(signature.result.kind, Type::Other(_)))
        };
        sources
            .signatures
            .iter()
            .map(|(id, signature)| (*id, *signature))
            .filter(is_usable)
    }

    fn offers(&self, constructor: FunctionId, client: Client, port: usize) -> Vec<Offer> {
        let (signature, wanted) = (
            self.sources.signatures[&constructor],
            &client.ports[port].slot.kind,
        );
        let record = record_of(self.sources, client.id, client.ports, port)
            .map(|record| record.name.as_str());
        let fits = |given: &Pointee| {
            let Some(pointee) = wanted.pointee() else {
                return given.record.is_some() && given.record.as_deref() == record;
            };
            let scalars = given.element.as_ref().zip(pointee.element.as_ref());
            let is_dense = |pointee: &Pointee| {
                let is_number = |scalar: Scalar| scalar != Scalar::I32 || pointee.record.is_none();
                pointee.element.as_ref().is_some_and(|e| {
                    e.length <= 2 && e.members.len() == e.length && is_number(e.scalar)
                })
            };
            (given.void && pointee.void)
                || (given.record.is_some()
                    && given.record.as_deref() == record.or(pointee.record.as_deref()))
                || (given.integer && pointee.integer && given.bytes == pointee.bytes)
                || (is_dense(given)
                    && is_dense(pointee)
                    && scalars.is_some_and(|(a, b)| a.scalar == b.scalar))
        };
        let is_handle = matches!(wanted, Type::Integer(_));
        let returned = match &signature.result.kind {
            Type::Integer(integer) => is_handle && !integer.is_bool() && integer.named.is_empty(),
            Type::Pointer(given) => fits(given),
            Type::Struct(given) => Some(given.name.as_str()) == record,
            _ => false,
        };
        let passed = signature
            .parameters
            .iter()
            .enumerate()
            .filter_map(|(index, slot)| {
                let given = slot.kind.pointee().filter(|given| !given.constant)?;
                let is_out = if is_handle {
                    given.integer && given.bytes == wanted.bytes()
                } else {
                    given.inner.as_deref().is_some_and(fits)
                };
                if is_out {
                    Some(Offer::Out(index))
                } else {
                    (!is_handle && fits(given)).then_some(Offer::Fill(index))
                }
            });
        let mut offers: Vec<Offer> = returned
            .then_some(Offer::Result)
            .into_iter()
            .chain(passed)
            .collect();
        if offers.is_empty()
            || (is_handle
                && !client
                    .reads
                    .iter()
                    .any(|global| self.may_set(constructor, *global)))
        {
            return Vec::new();
        }
        let Some(effects) = self.effects(constructor) else {
            return Vec::new();
        };
        // A constructor frees its members only when it throws.
        let is_constructor = signature.is_constructor();
        offers.retain(|offer| match *offer {
            Offer::Result => !is_handle || !effects.writes.is_disjoint(client.reads),
            Offer::Out(index) => effects.inputs[index].written,
            Offer::Fill(index) => {
                effects.inputs[index].filled && (is_constructor || !effects.inputs[index].freed)
            }
        });
        offers
    }

    /// Whether the function, or one that it calls, mentions the global.
    fn may_set(&self, constructor: FunctionId, global: GlobalId) -> bool {
        self.reachers[global]
            .get_or_init(|| {
                self.sources
                    .uses
                    .reaching(self.sources.uses.mentioners(global), &[])
            })
            .contains(&constructor)
    }

    fn sets(&self, constructor: FunctionId, client: Client, global: GlobalId) -> bool {
        let is_setter = |effects: &Effects| {
            effects.writes.contains(&global) && !effects.calls.contains(&client.id)
        };
        self.may_set(constructor, global) && self.effects(constructor).is_some_and(is_setter)
    }

    pub(super) fn can_make(&self, client: Client, need: Need) -> bool {
        self.all(client.id).any(|(constructor, _)| match need {
            Need::Port(port) => self
                .offers(constructor, client, port)
                .iter()
                .any(|offer| self.callee(constructor, &[(port, *offer)], true).is_some()),
            Need::Global(global) => {
                self.sets(constructor, client, global)
                    && self.callee(constructor, &[], false).is_some()
            }
        })
    }

    /// The ways to meet all the needs, constructors first, and whether those are all the ways.
    pub(super) fn setups(&self, client: Client, needs: &[Need]) -> (Vec<Setup>, bool) {
        let (mut found, mut passes) = (Vec::new(), 0);
        let is_offered = |need: &Need| match *need {
            Need::Port(port) => self
                .all(client.id)
                .any(|(constructor, _)| !self.offers(constructor, client, port).is_empty()),
            Need::Global(_) => true,
        };
        if needs.iter().skip(1).all(is_offered) {
            self.cover(
                client,
                needs,
                Setup {
                    pure: true,
                    ..Setup::default()
                },
                &mut found,
                &mut passes,
            );
        }
        let fills = |setup: &Setup| {
            setup
                .handed
                .iter()
                .filter(|(_, argument)| matches!(argument, Argument::Space(_)))
                .count()
        };
        let is_sized = |setup: &Setup| {
            setup
                .constructors
                .iter()
                .flat_map(|constructor| &constructor.kinds)
                .any(Type::is_number)
        };
        // A maker tends to stand near the function that it is for.
        let distance = |setup: &Setup| {
            setup
                .constructors
                .iter()
                .map(|constructor| constructor.id.abs_diff(client.id))
                .sum::<usize>()
        };
        found.sort_by_key(|setup| {
            (
                setup.constructors.len(),
                fills(setup),
                !is_sized(setup),
                distance(setup),
            )
        });
        let complete = found.len() <= MOST_SETUPS && passes <= MOST_PASSES;
        found.truncate(MOST_SETUPS);
        (found, complete)
    }

    fn cover(
        &self,
        client: Client,
        needs: &[Need],
        so_far: Setup,
        found: &mut Vec<Setup>,
        passes: &mut usize,
    ) {
        let Some(first) = needs.first() else {
            return found.push(so_far);
        };
        *passes += 1;
        if *passes > MOST_PASSES {
            return;
        }
        for (constructor, _) in self.all(client.id) {
            let starts: Vec<Vec<(usize, Offer)>> = match *first {
                Need::Port(port) => self
                    .offers(constructor, client, port)
                    .into_iter()
                    .map(|offer| vec![(port, offer)])
                    .collect(),
                Need::Global(global) => self
                    .sets(constructor, client, global)
                    .then(Vec::new)
                    .into_iter()
                    .collect(),
            };
            for mut met in starts {
                let Some(effects) = self
                    .effects(constructor)
                    .filter(|_| found.len() < 8 * MOST_SETUPS)
                else {
                    continue;
                };
                // It meets every other need that it can.
                let mut rest = needs[1..].to_vec();
                rest.retain(|need| match *need {
                    Need::Global(global) => !effects.writes.contains(&global),
                    Need::Port(port) => {
                        let mut offers = self.offers(constructor, client, port).into_iter();
                        let free = offers.find(|offer| met.iter().all(|(_, taken)| taken != offer));
                        met.extend(free.map(|offer| (port, offer)));
                        free.is_none()
                    }
                });
                let Some(callee) = self.callee(constructor, &met, false) else {
                    continue;
                };
                let mut setup = so_far.clone();
                let handed = |&(port, offer): &(usize, Offer)| match offer {
                    Offer::Result => (port, Argument::Result(so_far.constructors.len())),
                    Offer::Out(index) => (
                        port,
                        Argument::Loaded(space(so_far.constructors.len(), index)),
                    ),
                    Offer::Fill(index) => (
                        port,
                        Argument::Space(space(so_far.constructors.len(), index)),
                    ),
                };
                setup.handed.extend(met.iter().map(handed));
                setup
                    .constructors
                    .push(callee.shifted(space(so_far.constructors.len(), 0)));
                setup.writes.extend(&effects.writes);
                setup.code.extend(&effects.code);
                setup.pure &= effects.reads.is_empty()
                    && effects.writes.is_empty()
                    && !effects.lends
                    && effects.code.is_empty();
                if setup.constructors.len() <= 3 {
                    self.cover(client, &rest, setup, found, passes);
                }
            }
        }
    }

    /// The values to try for each parameter. A pointer that meets no need is null if it may be, and otherwise
    /// a blank space. `None` if the function reads samples there, unless `lenient` allows for a second table.
    fn callee(
        &self,
        constructor: FunctionId,
        met: &[(usize, Offer)],
        lenient: bool,
    ) -> Option<Callee> {
        let (signature, effects) = (
            self.sources.signatures[&constructor],
            self.effects(constructor)?,
        );
        let has_room = signature
            .parameters
            .iter()
            .any(|slot| slot.kind.pointee().is_some_and(|pointee| pointee.void));
        let options = |(index, slot): (usize, &Slot)| {
            let access = effects.inputs[index];
            let is_met = met
                .iter()
                .any(|(_, offer)| *offer == Offer::Out(index) || *offer == Offer::Fill(index));
            Some(match &slot.kind {
                _ if is_met => vec![Argument::Space(index)],
                Type::Pointer(_)
                    if access.read
                        && !access.filled
                        && self.sources.uses.is_optional(constructor, index) =>
                {
                    vec![Argument::Null]
                }
                Type::Pointer(pointee)
                    if pointee.element.is_some() && !pointee.integer || is_table(slot) =>
                {
                    (!access.read || lenient && access.filled)
                        .then(|| vec![Argument::Space(index)])?
                }
                Type::Pointer(_) if self.sources.uses.is_optional(constructor, index) => {
                    vec![Argument::Null]
                }
                Type::Pointer(pointee) => (pointee.record.is_none() || !access.read)
                    .then(|| vec![Argument::Space(index)])?,
                // A flag that is baked into a table and stored as true or false shows itself at the value 2.
                kind => {
                    let is_size = matches!(kind, Type::Integer(integer)
                        if integer.bytes == 8 || !integer.signed && integer.bytes as u64 == self.sources.program.pointer_bytes);
                    let room = (has_room && is_size).then_some(Argument::Room);
                    room.into_iter()
                        .chain(choices(
                            kind,
                            self.sources
                                .uses
                                .compared_with(constructor, index)
                                .into_iter()
                                .chain([2]),
                        ))
                        .collect()
                }
            })
        };
        let choices = signature
            .parameters
            .iter()
            .enumerate()
            .map(options)
            .collect::<Option<_>>()?;
        Some(Callee {
            id: constructor,
            kinds: signature
                .parameters
                .iter()
                .map(|slot| slot.kind.clone())
                .collect(),
            choices,
        })
    }
}

/// Each parameter of each maker has a number for its space.
fn space(setup_call: usize, parameter: usize) -> usize {
    setup_call * MOST_PARAMETERS + parameter
}

impl Callee {
    fn shifted(mut self, by: usize) -> Callee {
        for argument in self.choices.iter_mut().flatten() {
            if let Argument::Space(index) = argument {
                *index += by;
            }
        }
        self
    }
}
