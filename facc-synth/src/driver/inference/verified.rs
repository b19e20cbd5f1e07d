//! Analyses a transform with what its guard pins, which tells what the verified calls may do with its state.

use super::Found;
use crate::analysis::Log;
use crate::analysis::candidates::{self, Pinned};
use crate::analysis::sources::Sources;
use crate::ir::GlobalId;
use crate::operator::{Dimension, Shape};
use crate::spec::{Argument, Domain, Mode, Spec};
use std::collections::BTreeMap;

/// What the analysis is told of the length.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Lengths {
    /// Only that it lies between the smallest and the largest that were verified.
    Range,
    /// A few verified values, one after another.
    AFew,
}

/// What a function does in each verified mode. `all` has all its interpretations, of which those count that
/// have the same plans and tables as `found`.
pub(super) fn calls(sources: &Sources, found: &Found, all: &[Found], lengths: Lengths) -> Vec<Log> {
    let mut logs = Vec::new();
    for Found {
        candidate, specs, ..
    } in all
    {
        if candidate.roots != found.candidate.roots {
            continue;
        }
        for spec in specs {
            let sizes = &spec.domain.sizes;
            for (mode, members) in spec.modes.iter().zip(&spec.facts.constants) {
                for arguments in tried_arguments(spec, mode, lengths) {
                    let pinned = Pinned {
                        arguments: &arguments,
                        members,
                        length: spec.facts.lengths.first(),
                        globals: guarded_integers(&spec.guarded),
                        may_coincide: Some(ports_in_place(spec)),
                        points: Some(sizes[0]..=sizes[sizes.len() - 1]),
                        ..Pinned::default()
                    };
                    logs.push(candidates::pinned(sources, candidate, &pinned).log);
                }
            }
        }
    }
    logs
}

/// The arguments of a mode with the strides, pitches and count of rows of a few verified shapes. A grid's sides stay
/// open.
fn tried_arguments(spec: &Spec, mode: &Mode, lengths: Lengths) -> Vec<Vec<Argument>> {
    let mut all = Vec::new();
    for shape in few_shapes(spec, lengths) {
        let mut arguments = mode.recipe.arguments.clone();
        for argument in &mut arguments {
            let Argument::Size(dimension, encoding, _) = *argument else {
                continue;
            };
            let stays_open = match dimension {
                Dimension::Points => lengths == Lengths::Range,
                Dimension::Stride(_) | Dimension::Pitch(_) => false,
                Dimension::Rows => spec.interface.is_grid(),
                _ => true,
            };
            if !stays_open && let Some(value) = encoding.encode(shape.get(dimension)) {
                *argument = Argument::Integer(value);
            }
        }
        if !all.contains(&arguments) {
            all.push(arguments);
        }
    }
    all
}

/// The arguments of a mode with the strides and pitches of a few verified shapes. All sizes stay open.
pub(super) fn with_tried_strides(spec: &Spec, mode: &Mode) -> Vec<Vec<Argument>> {
    let mut all = tried_arguments(spec, mode, Lengths::Range);
    for arguments in &mut all {
        for (argument, open) in arguments.iter_mut().zip(&mode.recipe.arguments) {
            if open.dimension() == Some(Dimension::Rows) {
                *argument = *open;
            }
        }
    }
    all
}

fn few_shapes(spec: &Spec, lengths: Lengths) -> Vec<Shape> {
    let Domain { sizes, shapes, .. } = &spec.domain;
    let mut chosen = vec![sizes[0]];
    if lengths == Lengths::AFew {
        chosen.extend(sizes.iter().filter(|it| it.is_power_of_two()).rev().take(2));
        chosen.extend(sizes.iter().find(|it| *it % 2 == 1));
        chosen.extend(sizes.iter().rfind(|it| !it.is_power_of_two()));
    }

    let mut few: Vec<Shape> = chosen.iter().map(|it| spec.interface.plain(*it)).collect();
    few.extend(shapes.first());
    few.extend(shapes.last());
    few
}

/// The pairs of ports that a verified call may give the same array.
fn ports_in_place(spec: &Spec) -> Vec<(usize, usize)> {
    let arrays = &spec.interface.arrays;
    let mut pairs = Vec::new();
    if spec.domain.aliased {
        for (output, input) in spec.interface.aliases() {
            pairs.push((arrays[output].port, arrays[input].port));
        }
    }
    pairs
}

/// The values of those guarded globals that are small enough to be one signed integer.
pub(super) fn guarded_integers(guarded: &[(GlobalId, Vec<u8>)]) -> BTreeMap<GlobalId, i64> {
    let mut values = BTreeMap::new();
    for (id, contents) in guarded {
        if (1..=8).contains(&contents.len()) {
            let mut word = [0; 8];
            word[..contents.len()].copy_from_slice(contents);
            let unused_bits = 64 - 8 * contents.len();
            values.insert(*id, i64::from_le_bytes(word) << unused_bits >> unused_bits);
        }
    }
    values
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn small_globals_are_read_as_signed_integers() {
        let guarded = [
            (0, vec![0xFF]),
            (1, vec![0, 1, 0, 0]),
            (2, (-5_i64).to_le_bytes().into()),
            (3, vec![0; 9]),
            (4, Vec::new()),
        ];
        assert_eq!(
            guarded_integers(&guarded),
            [(0, -1), (1, 256), (2, -5)].into()
        );
    }
}
