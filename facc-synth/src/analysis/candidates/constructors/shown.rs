//! The calls that the user's example makes. Each is a setup: the example runs until it gets there, and the
//! client is then given the same plans, tables and numbers.

use super::{Client, Constructors, Setup};
use crate::ir::{FunctionId, Type};
use crate::spec::{Argument, ExampleCall, Path, Port, Role, Start, Trail, is_in_plan};
use std::collections::BTreeMap;

/// How many of the example's calls of one function are looked at.
const MOST_CALLS: usize = 16;
/// The room that each argument of a stopped call takes.
const ARGUMENT_BYTES: i64 = 8;

/// The library's functions that the example mentions, each with the number that it knows them by.
pub(crate) type Shown = BTreeMap<FunctionId, usize>;

impl Constructors<'_, '_> {
    pub(in crate::analysis::candidates) fn is_shown(&self, id: FunctionId) -> bool {
        self.shown.contains_key(&id)
    }

    /// One setup for each call that the example may make. A run will tell how many it does.
    pub(in crate::analysis::candidates) fn shown_setups(&self, client: Client) -> Vec<Setup> {
        let Some(&callee) = self.shown.get(&client.id) else {
            return Vec::new();
        };

        let mut setup = Setup {
            handed: handed(client.ports),
            is_ready: true,
            ..Setup::default()
        };
        for &id in self.shown.keys() {
            if self.sources.signatures.contains_key(&id)
                && let Some(effects) = self.effects(id)
            {
                setup.code.extend(&effects.code);
                if id != client.id && !effects.calls.contains(&client.id) {
                    setup.writes.extend(&effects.writes);
                }
            }
        }

        let mut setups = Vec::new();
        for earlier in 0..MOST_CALLS {
            setup.example = Some(ExampleCall { callee, earlier });
            setups.push(setup.clone());
        }
        setups
    }
}

/// The example gives all but the samples. Where the client is to get a null pointer, the example must have one too.
fn handed(ports: &[Port]) -> Vec<(usize, Argument)> {
    let mut handed = Vec::new();
    for (index, port) in ports.iter().enumerate() {
        // The length of a vector is not stored as a number.
        let is_taken = matches!(port.role, Role::Made | Role::Number | Role::Null)
            && port.slot.kind.counts().is_none();
        if is_taken
            && !is_in_plan(ports, index)
            && let Some(path) = path_to(ports, index)
        {
            let start = Start::Example;
            handed.push((index, Argument::Found(Trail { start, path })));
        }
    }
    handed
}

/// The way from the arguments of a stopped call to the value of a port.
fn path_to(ports: &[Port], index: usize) -> Option<Path> {
    let Some((parent, offset)) = ports[index].within else {
        return Path::default().plus(ARGUMENT_BYTES * index as i64).load();
    };

    let member = path_to(ports, parent)?.plus(offset as i64);
    match ports[index].slot.kind {
        Type::Struct(_) => Some(member),
        _ => member.load(),
    }
}
