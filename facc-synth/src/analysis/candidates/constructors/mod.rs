//! Finds *constructors*: the calls that make a function's plans, fill its tables and set its globals.
//!
//! The function that they prepare for is the *client*, and what it wants are its *needs*. `offers` finds how a
//! constructor can meet a need, `arguments` what to call it with, and `setups` combines calls until all needs are met.
//! `sizing` adds the plans that get their size from a second call, and `options` those that get it from a struct.
//! Where no constructor hands a plan over, `constants` looks for it in static data, and `owners` in a larger struct.
//! `shown` takes it from the user's example.

mod arguments;
mod constants;
mod offers;
mod options;
mod owners;
mod setups;
mod shown;
mod sizing;

pub(crate) use setups::Setup;
pub(super) use setups::Setups;
pub(crate) use shown::Shown;

use super::admission::made_ports;
use crate::analysis::sources::Sources;
use crate::analysis::{self, Assumptions, Effects, Holds, Input};
use crate::ir::{FunctionId, GlobalId, Pointee, Slot, Type};
use crate::spec::Port;
use arguments::OtherTables;
use std::collections::{BTreeMap, BTreeSet};
use std::sync::{Mutex, OnceLock, PoisonError};

const MOST_PARAMETERS: usize = 8;

/// Something that must be made before the client is called.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) enum Need {
    Port(usize),
    Global(GlobalId),
}

impl Need {
    /// One for each port that holds a plan, a table or a handle.
    pub fn of_ports(ports: &[Port]) -> Vec<Need> {
        made_ports(ports).into_iter().map(Need::Port).collect()
    }
}

/// The function that something is to be made for.
#[derive(Clone, Copy)]
pub(super) struct Client<'a> {
    pub id: FunctionId,
    pub ports: &'a [Port],
    /// The globals that it reads, if those are known yet.
    pub reads: &'a BTreeSet<GlobalId>,
}

/// What is known of every function as a constructor. It is worked out when first needed, and shared between threads.
pub(crate) struct Constructors<'a, 's> {
    sources: &'a Sources<'s>,
    effects: BTreeMap<FunctionId, OnceLock<Option<Effects>>>,
    /// For each client, the functions that could be called before it.
    usable: BTreeMap<FunctionId, OnceLock<Vec<FunctionId>>>,
    /// For a client and the name of one of its ports, those of them whose types let them make it.
    fitting: Mutex<BTreeMap<(FunctionId, String), Vec<FunctionId>>>,
    /// For each global, the functions that mention it, themselves or through a callee.
    reachers: Vec<OnceLock<BTreeSet<FunctionId>>>,
    shown: Shown,
}

/// Whether a parameter points to floats with nothing between them.
fn is_table(slot: &Slot) -> bool {
    match slot.kind.pointee().and_then(Pointee::floats) {
        Some(element) => element.members.len() == element.length,
        None => false,
    }
}

impl<'a, 's> Constructors<'a, 's> {
    pub fn new(sources: &'a Sources<'s>, shown: Shown) -> Constructors<'a, 's> {
        let functions = sources.signatures.keys();
        Constructors {
            sources,
            effects: functions.clone().map(|id| (*id, OnceLock::new())).collect(),
            usable: functions.map(|id| (*id, OnceLock::new())).collect(),
            fitting: Mutex::default(),
            reachers: vec![OnceLock::new(); sources.program.globals.len()],
            shown,
        }
    }

    /// What a function does as a constructor. `None` if it must not be run.
    fn effects(&self, id: FunctionId) -> Option<&Effects> {
        self.effects[&id].get_or_init(|| self.analyse(id)).as_ref()
    }

    fn analyse(&self, id: FunctionId) -> Option<Effects> {
        let mut given = Assumptions {
            is_safe_or_nothing: true,
            ..Assumptions::default()
        };
        for (index, slot) in self.sources.signatures[&id].parameters.iter().enumerate() {
            given.inputs.push(match slot.kind {
                _ if is_table(slot) => Input {
                    optional: self.sources.uses.is_optional(id, index),
                    ..Holds::Samples.into()
                },
                Type::Pointer(_) => Input {
                    optional: true,
                    ..Holds::Object.into()
                },
                Type::Integer(_) | Type::Float(_) => Holds::Number.into(),
                Type::Struct(ref record) => Holds::Struct(record.bytes).into(),
                _ => return None,
            });
        }

        let effects = analysis::analyse(&self.sources.uses, id, &given);
        effects.hazard.is_none().then_some(effects)
    }

    /// The functions that the client's callers could call first, and that the experiments can.
    fn usable(&self, client: Client) -> impl Iterator<Item = FunctionId> {
        let list = self.usable[&client.id].get_or_init(|| {
            let functions = self.sources.signatures.keys().copied();
            functions
                .filter(|id| self.is_usable(*id, client.id))
                .collect()
        });
        list.iter().copied()
    }

    /// The usable functions that may meet a need. A large library has hundreds of others.
    fn suppliers(&self, client: Client, need: Need) -> Vec<FunctionId> {
        let Need::Port(port) = need else {
            return self.usable(client).collect();
        };

        let key = (client.id, client.ports[port].slot.name.clone());
        let mut fitting = self.fitting.lock().unwrap_or_else(PoisonError::into_inner);
        let list = fitting
            .entry(key)
            .or_insert_with(|| self.with_fitting_types(client, port));
        list.clone()
    }

    fn is_usable(&self, id: FunctionId, client: FunctionId) -> bool {
        let sources = self.sources;
        let signature = sources.signatures[&id];

        // A static function can be called only where the client is called from the same unit.
        let own = sources.signatures[&client];
        let is_client_local = !own.public || own.region.is_some();
        let is_visible = signature.public
            || (is_client_local && sources.unit_of(id) == sources.unit_of(client))
            || (!is_client_local && self.is_inline_constructor(id));

        let can_be_called = !signature.variadic
            && signature.parameters.len() <= MOST_PARAMETERS
            && self.can_receive_result(id);
        is_visible
            && can_be_called
            && id != client
            && signature.region.is_none()
            && !sources.program.functions[id].replaceable
    }

    /// Whether it is a constructor of C++ that callers have from a header. The first unit's copy stands for all.
    fn is_inline_constructor(&self, id: FunctionId) -> bool {
        let Sources {
            program,
            signatures,
            ..
        } = self.sources;
        let signature = signatures[&id];
        let mut earlier = signatures.range(..id);
        program.functions[id].is_shared
            && signature.is_constructor()
            && earlier.all(|(_, other)| other.symbol != signature.symbol)
    }

    /// Whether a call from C gets the function's result. It expects a struct of more than two words to come through a
    /// hidden pointer, which is not so for every class that such a struct stands in for.
    fn can_receive_result(&self, id: FunctionId) -> bool {
        let signature = self.sources.signatures[&id];
        match &signature.result.kind {
            Type::Other(_) => false,
            Type::Struct(record) if record.bytes > 16 => {
                let body = self.sources.program.functions[id].body.as_ref();
                body.is_some_and(|body| body.parameters > signature.parameters.len())
            }
            _ => true,
        }
    }

    /// Whether the function, or one that it calls, mentions the global. This is much cheaper than an analysis.
    fn may_set(&self, constructor: FunctionId, global: GlobalId) -> bool {
        let uses = &self.sources.uses;
        self.reachers[global]
            .get_or_init(|| uses.reaching(uses.functions_naming(global), &[]))
            .contains(&constructor)
    }

    /// Whether the function writes the global, and is not a caller of the client.
    fn sets(&self, constructor: FunctionId, client: Client, global: GlobalId) -> bool {
        if !self.may_set(constructor, global) {
            return false;
        }
        match self.effects(constructor) {
            Some(effects) => {
                effects.writes.contains(&global) && !effects.calls.contains(&client.id)
            }
            None => false,
        }
    }

    /// Whether some function could meet this need.
    pub(super) fn can_make(&self, client: Client, need: Need) -> bool {
        let other_tables = match need {
            Need::Port(_) => OtherTables::MayBeMetLater,
            Need::Global(_) => OtherTables::AreBlank,
        };
        for constructor in self.suppliers(client, need) {
            for met in self.ways_to_meet(constructor, client, need) {
                if self.callee(constructor, &met, other_tables).is_some() {
                    return true;
                }
            }
        }
        let Need::Port(port) = need else {
            return false;
        };
        let is_struct = client.ports[port].slot.kind.record().is_some();
        self.has_sizer(client, port)
            || !self.setups_with_options(client, port, &[]).is_empty()
            || is_struct && !self.found_setups(client, &[port]).is_empty()
    }

    /// For each way in which a function can meet a need, the port that it then supplies. A global takes no port.
    fn ways_to_meet(
        &self,
        constructor: FunctionId,
        client: Client,
        need: Need,
    ) -> Vec<Vec<offers::Supply>> {
        let mut ways = Vec::new();
        match need {
            Need::Port(port) => {
                for offer in self.offers(constructor, client, port) {
                    ways.push(vec![offers::Supply { port, offer }]);
                }
            }
            Need::Global(global) if self.sets(constructor, client, global) => ways.push(Vec::new()),
            Need::Global(_) => {}
        }
        ways
    }
}
