//! Tables that the caller computes, as `c` and `s` are in `fft(re, im, c, s, n)`.
//!
//! No constructor hands them over, so the experiments try the tables that such transforms commonly take.

use super::Setup;
use crate::analysis::Effects;
use crate::ir::Scalar;
use crate::spec::{Argument, Entries, Port, Role, Wave};

const ONE_TABLE: [&[Entries]; 5] = [
    &[Entries::Roots],
    &[Entries::InverseRoots],
    &[Entries::Cosines],
    &[Entries::Sines],
    &[Entries::MinusSines],
];
const TWO_TABLES: [&[Entries]; 4] = [
    &[Entries::Cosines, Entries::MinusSines],
    &[Entries::Cosines, Entries::Sines],
    &[Entries::MinusSines, Entries::Cosines],
    &[Entries::Sines, Entries::Cosines],
];

/// Each set of one or two ports that may hold such tables. `effects` are those of a call with samples in all arrays.
///
/// The guard accepts entries that differ by rounding, so none may steer the code. That is so if the analysis has no
/// objection even when they are samples.
pub(super) fn possible_tables(ports: &[Port], effects: &Effects) -> Vec<Vec<usize>> {
    let mut sets = Vec::new();
    let is_harmless = effects.hazard.is_none() && effects.objection.is_none();
    if !is_harmless || !effects.mixes_deeply || !effects.maybe_nonlinear {
        return sets;
    }
    if ports.iter().any(|port| port.role == Role::Made) {
        return sets;
    }

    let mut tables = Vec::new();
    for (index, port) in ports.iter().enumerate() {
        let access = effects.inputs[index];
        let is_array = matches!(port.role, Role::Samples(_)) && scalar(port).is_some();
        if is_array && access.read && !access.written {
            tables.push(index);
        }
    }
    for (position, &first) in tables.iter().enumerate() {
        sets.push(vec![first]);
        for &second in &tables[position + 1..] {
            sets.push(vec![first, second]);
        }
    }
    sets.sort_by_key(Vec::len);
    sets
}

/// The type of the numbers, if the port points to real or complex floats with nothing between them.
fn scalar(port: &Port) -> Option<Scalar> {
    let element = port.slot.kind.pointee()?.floats()?;
    let is_dense = element.length <= 2 && element.members.len() == element.length;
    is_dense.then_some(element.scalar)
}

/// One setup for each way to fill these ports, the likeliest first.
pub(super) fn setups(ports: &[Port], tables: &[usize]) -> Vec<Setup> {
    let forms = match tables.len() {
        1 => &ONE_TABLE[..],
        _ => &TWO_TABLES[..],
    };

    let mut setups = Vec::new();
    for steps_per_point in [1, 2] {
        for form in forms {
            let mut setup = Setup::default();
            for (space, (&port, &entries)) in tables.iter().zip(*form).enumerate() {
                let wave = Wave {
                    entries,
                    scalar: scalar(&ports[port]).unwrap_or(Scalar::F32),
                    steps_per_point,
                };
                setup.handed.push((port, Argument::Wave(space, wave)));
            }
            setups.push(setup);
        }
    }
    setups
}
