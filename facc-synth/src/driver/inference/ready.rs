//! Looks at the setups that are ready-made, before any experiment: constants, and the calls in the user's example.
//!
//! Only a run tells which numbers they hold, and whether their pointers lead anywhere.

use super::Candidates;
use super::libraries::Libraries;
use crate::analysis::candidates::{Candidate, Setup};
use crate::driver::Findings;
use crate::harness::experiment::{self, Look};
use crate::harness::probe::{Peeked, Probe};
use crate::ir::{FunctionId, Type};
use crate::operator::Shape;
use crate::spec::{Argument, ExampleCall, Place, Port, Recipe, Role, Root, Trail};
use facc_core::reason::Reason;
use std::collections::BTreeMap;

/// So many bytes at the start of a struct are searched for its size.
const HEAD_BYTES: usize = 32;

/// Gives each ready setup its numbers, and drops those that cannot be used, and the functions that are left with none.
///
/// Returns why the example is of no use for some functions.
pub(super) fn inspect_all(
    libraries: &Libraries,
    candidates: &mut Candidates,
    findings: &mut Findings,
) -> BTreeMap<FunctionId, Reason> {
    let mut probe = Probe::new(libraries.instrumented());
    let mut problems = BTreeMap::new();
    for (&id, interpretations) in candidates.iter_mut() {
        for candidate in interpretations.iter_mut() {
            if let Err(why) = inspect(&mut probe, candidate) {
                candidate.setups.clear();
                problems.insert(id, why);
            }
        }

        interpretations.retain(|candidate| !candidate.setups.is_empty());
        if interpretations.is_empty() {
            findings.kept.insert(id, Reason::NotDft(None));
        }
    }
    candidates.retain(|_, interpretations| !interpretations.is_empty());
    problems
}

fn inspect(probe: &mut Probe, candidate: &mut Candidate) -> Result<(), Reason> {
    let has_state = !candidate.roots.is_empty();
    for setup in std::mem::take(&mut candidate.setups) {
        if !setup.is_ready {
            candidate.setups.push(setup);
            continue;
        }
        if let Some(call) = setup.example
            && !is_reached(probe, call)?
        {
            break;
        }
        let Some(setup) = with_values(probe, &candidate.ports, setup)? else {
            continue;
        };

        // Two calls in the example may have the same numbers and other tables.
        let is_repeat = candidate.setups.iter().any(|it| it.handed == setup.handed);
        if !is_repeat || has_state && setup.example.is_some() {
            candidate.setups.push(setup);
        }
    }
    Ok(())
}

/// Whether the example gets to this call. Fails if it does not get to the function at all.
fn is_reached(probe: &mut Probe, call: ExampleCall) -> Result<bool, Reason> {
    let problem = match experiment::run_example(probe, call)? {
        Ok(true) => return Ok(true),
        _ if call.earlier > 0 => return Ok(false),
        Ok(false) => "it ends without calling this function".into(),
        Err(failure) => format!("it {failure} before it calls this function"),
    };
    Err(Reason::Example(problem))
}

/// The setup with a value in place of each trail to a number. `None` if it does not suit the ports' roles.
fn with_values(
    probe: &mut Probe,
    ports: &[Port],
    mut setup: Setup,
) -> Result<Option<Setup>, Reason> {
    let mut recipe = Recipe {
        arguments: vec![Argument::Left; ports.len()],
        setup: Vec::new(),
        example: setup.example,
        global: true,
    };
    let mut looks = Vec::new();
    for &(port, argument) in &setup.handed {
        let Argument::Found(Trail { start, mut path }) = argument else {
            continue;
        };
        if !is_address(&ports[port]) {
            let Some(holder) = path.holder() else {
                return Ok(None);
            };
            path = holder;
        }
        recipe.arguments[port] = Argument::Found(Trail { start, path });
        looks.push(Look::Bytes(Place::of(Root::Port(port)), HEAD_BYTES));
    }

    let mut all_seen = experiment::inspect(probe, &recipe, &Shape::line(1), 0, &looks)?.into_iter();
    for (port, argument) in &mut setup.handed {
        if let Argument::Found(_) = argument {
            let Some(seen) = all_seen.next() else {
                return Ok(None);
            };
            let Some(value) = value_of(&ports[*port], *argument, &seen) else {
                return Ok(None);
            };
            *argument = value;
            if ports[*port].role == Role::Made && ports[*port].slot.kind.record().is_some() {
                setup.numbers.extend(integers(&seen.bytes));
            }
        }
        if let Argument::Integer(value) = argument {
            setup.numbers.push(*value);
        }
    }
    Ok(Some(setup))
}

/// Whether the port is given the address of a plan or a table.
fn is_address(port: &Port) -> bool {
    port.role == Role::Made && !port.slot.kind.is_number()
}

fn value_of(port: &Port, trail: Argument, seen: &Peeked) -> Option<Argument> {
    if is_address(port) {
        return (!seen.bytes.is_empty()).then_some(trail);
    }

    let value = port.slot.kind.decode(&seen.bytes)?;
    match (&port.role, &port.slot.kind) {
        (Role::Made, _) => Some(trail),
        (Role::Null, _) => (value == 0).then_some(Argument::Null),
        (_, Type::Float(_)) => {
            let number = f64::from_bits(value as u64);
            number.is_finite().then_some(Argument::Float(number))
        }
        _ => Some(Argument::Integer(value)),
    }
}

fn integers(bytes: &[u8]) -> Vec<i64> {
    let (words, _) = bytes.as_chunks();
    words
        .iter()
        .map(|it| i32::from_ne_bytes(*it).into())
        .collect()
}
