//! Strides, batches and second dimensions. With such an argument at one, a function looks like a plain
//! transform, so each flag that works at one is tried in each of these parts.

use super::roles::{Guess, Position};
use super::{Hypothesis, Inference, roles};
use crate::harness::experiment;
use crate::harness::experiment::TestCase;
use crate::operator::dft::Order;
use crate::operator::{Dimension, Shape, SizeExpr};
use crate::spec::{Argument, Encoding, Interface, Mode, Operand, Pitch, Role, Rows};
use facc_core::reason::{Failure, Reason};

#[derive(Clone)]
struct Idea {
    interface: Interface,
    sizes: Vec<(Position, Dimension, Encoding)>,
}

/// Changes the draft's frame to the widest one that holds, and gives the guess that goes with it.
pub(super) fn extend(
    inference: &mut Inference,
    hypothesis: &mut Hypothesis,
    mut guess: Guess,
    mut mode: Mode,
) -> Result<Guess, Reason> {
    let is_inline = hypothesis
        .interface
        .ports
        .iter()
        .any(|port| matches!(port.role, Role::Inline(_)));
    if mode.dft().has_order(Order::Listed)
        || mode.dft().conjugated
        || mode.dft().relative.is_some()
        || is_inline
    {
        return Ok(guess);
    }
    let counters = roles::counters(inference.candidate, guess.setup);
    let mut reaching = Vec::new();
    for &position in &counters {
        if matches!(
            roles::argument(&mode.recipe, position),
            Argument::Integer(0 | 1)
        ) && reaches_further(inference, hypothesis, &mode, position)?
        {
            reaching.push(position);
        }
    }
    // A square call may have been given its one size twice.
    let lengths: Vec<Position> = guess.sizes.iter().map(|(position, ..)| *position).collect();
    let is_square = hypothesis.interface.is_grid();
    let doubled = lengths
        .iter()
        .filter(|_| is_square)
        .map(|position| (*position, true));
    for (position, as_rows) in [false, true]
        .into_iter()
        .flat_map(|as_rows| reaching.iter().map(move |p| (*p, as_rows)))
        .chain(doubled)
    {
        let is_free = |other: &Position| {
            roles::argument(&mode.recipe, *other).is_flag() && *other != position
        };
        let ideas = match (roles::argument(&mode.recipe, position), as_rows) {
            _ if as_rows && mode.recipe.has(Dimension::Rows) => Vec::new(),
            (Argument::Integer(1), false) if position.0 == mode.recipe.setup.len() => {
                strides(&hypothesis.interface, position)
            }
            (Argument::Integer(value), true) if hypothesis.interface.rows == Rows::One => {
                let pitches: Vec<Position> = counters
                    .iter()
                    .copied()
                    .filter(is_free)
                    .filter(|p| p.0 == mode.recipe.setup.len())
                    .collect();
                rows(
                    &hypothesis.interface,
                    &guess,
                    position,
                    if value == 0 {
                        Encoding::Log2
                    } else {
                        Encoding::Points
                    },
                    &pitches,
                )
            }
            (Argument::Size(Dimension::Points, encoding, _), true) => {
                // Its twin in the other call of the recipe, if it has one, goes with it.
                let rank = |p: &Position| {
                    lengths
                        .iter()
                        .filter(|other| other.0 == p.0 && other.1 < p.1)
                        .count()
                };
                let same_size = lengths
                    .iter()
                    .filter(|other| rank(other) == rank(&position));
                vec![Idea {
                    interface: hypothesis.interface.clone(),
                    sizes: same_size.map(|p| (*p, Dimension::Rows, encoding)).collect(),
                }]
            }
            _ => Vec::new(),
        };
        for idea in ideas {
            let mut recipe = mode.recipe.clone();
            for &(position, dimension, encoding) in &idea.sizes {
                roles::set(
                    &mut recipe,
                    position,
                    roles::size(
                        inference.candidate,
                        guess.setup,
                        position,
                        dimension,
                        encoding,
                    ),
                );
            }
            let (tried, wider) = (
                Mode {
                    recipe,
                    ..mode.clone()
                },
                Hypothesis {
                    interface: idea.interface,
                    ..hypothesis.clone()
                },
            );
            let rows = if tried.recipe.has(Dimension::Rows) {
                4
            } else {
                wider.interface.plain(hypothesis.points).rows
            };
            let test_cases = [
                variant(&wider.interface, &tried, hypothesis.points, rows, 3),
                wider.interface.plain(hypothesis.points),
            ];
            let test_cases = test_cases.map(|shape| inference.test_case(&wider, &tried, shape, 30));
            if inference
                .measure(&test_cases)?
                .is_ok_and(|measured| measured.iter().all(|(_, error)| *error <= 1e-3))
            {
                guess.sizes.retain(|(position, ..)| {
                    idea.sizes.iter().all(|(changed, ..)| changed != position)
                });
                guess.sizes.extend(idea.sizes);
                (hypothesis.interface, mode) = (wider.interface.clone(), tried.clone());
                break;
            }
        }
    }
    Ok(guess)
}

/// Whether a larger value of a flag makes the call leave its arrays.
fn reaches_further(
    inference: &mut Inference,
    hypothesis: &Hypothesis,
    mode: &Mode,
    position: Position,
) -> Result<bool, Reason> {
    let mut larger = mode.clone();
    roles::set(&mut larger.recipe, position, Argument::Integer(4));
    let test_case: TestCase = inference.test_case(
        hypothesis,
        &larger,
        hypothesis.interface.plain(hypothesis.points),
        31,
    );
    Ok(experiment::run_cases(inference.probe, &[test_case])?
        .remove(0)
        .map_or_else(Some, |outcome| outcome.fault)
        == Some(Failure::Crashes))
}

/// Whether the numbers of a side may be spread out: not a packed spectrum, or two halves of one array.
fn can_spread(interface: &Interface, layout: &Operand) -> bool {
    let is_spectrum =
        interface.is_real() && (layout.im.is_some() || layout.count != interface.signal.length());
    !is_spectrum && layout.stride.is_none() && layout.lanes().all(|lane| lane.offset.per_point == 0)
}

fn share_arrays(interface: &Interface) -> bool {
    interface.inputs[0]
        .lanes()
        .any(|lane| interface.output.uses(lane.array))
}

fn strides(interface: &Interface, position: Position) -> Vec<Idea> {
    let taken =
        [interface.inputs[0].stride, interface.output.stride].contains(&Some(Dimension::Stride(0)));
    let dimension = Dimension::Stride(taken.into());
    let idea = |(input, output): (bool, bool)| {
        let mut interface = interface.clone();
        let fits = (!input || can_spread(&interface, interface.input()))
            && (!output || can_spread(&interface, &interface.output) && !interface.allocates());
        interface.inputs[0].stride = if input {
            Some(dimension)
        } else {
            interface.inputs[0].stride
        };
        interface.output.stride = if output {
            Some(dimension)
        } else {
            interface.output.stride
        };
        // The runtime takes no stride on a spectrum.
        let suits = if interface.is_real() {
            input != output && !share_arrays(&interface)
        } else {
            input == output || !share_arrays(&interface)
        };
        (fits && suits).then(|| Idea {
            interface,
            sizes: vec![(position, dimension, Encoding::Points)],
        })
    };
    [(true, true), (true, false), (false, true)]
        .into_iter()
        .filter_map(idea)
        .collect()
}

fn rows(
    interface: &Interface,
    guess: &Guess,
    position: Position,
    encoding: Encoding,
    pitches: &[Position],
) -> Vec<Idea> {
    let count = (position, Dimension::Rows, encoding);
    let spaced = |change: &dyn Fn(usize, &mut Operand, SizeExpr)| {
        let mut interface = interface.clone();
        for (side, layout) in [&mut interface.inputs[0], &mut interface.output]
            .into_iter()
            .enumerate()
        {
            if let Pitch::Spaced(extent, _) = layout.pitch {
                change(side, layout, extent);
            }
        }
        interface
    };
    let unit = SizeExpr::constant;
    // One after the other; interleaved; and at a pitch that counts elements or numbers.
    let mut forms = vec![(
        spaced(&|_, layout, extent| layout.pitch = Pitch::Spaced(extent, layout.stride)),
        Vec::new(),
    )];
    if !interface.is_real()
        && [interface.input(), &interface.output]
            .iter()
            .all(|layout| layout.lanes().all(|lane| lane.offset.per_point == 0))
    {
        let interleave = |_, layout: &mut Operand, _| {
            (layout.pitch, layout.stride) = (
                Pitch::Spaced(unit(layout.step), None),
                layout.stride.or(Some(Dimension::Rows)),
            );
        };
        forms.push((spaced(&interleave), Vec::new()));
    }
    for (&a, &b) in pitches
        .iter()
        .flat_map(|a| pitches.iter().map(move |b| (a, b)))
        .filter(|(a, b)| a == b || !share_arrays(interface))
    {
        let pitch = |side: usize| Dimension::Pitch(if a == b { 0 } else { side });
        let sizes = vec![
            (a, pitch(0), Encoding::Points),
            (b, pitch(1), Encoding::Points),
        ];
        let is_pairs = |layout: &Operand| {
            interface
                .port(layout.re.array)
                .element()
                .is_some_and(|element| element.length == 2)
        };
        let element = |layout: &Operand| {
            if interface.is_real() && is_pairs(layout) {
                2
            } else {
                layout.step
            }
        };
        forms.push((
            spaced(&|side, layout, _| {
                layout.pitch = Pitch::Spaced(unit(element(layout)), Some(pitch(side)))
            }),
            sizes.clone(),
        ));
        forms.push((
            spaced(&|side, layout, _| layout.pitch = Pitch::Spaced(unit(1), Some(pitch(side)))),
            sizes,
        ));
    }
    let mut ideas = Vec::new();
    for (interface, pitches) in forms.into_iter().filter(|_| !interface.is_fixed_point()) {
        let with = |rows: Rows, sizes: &[_]| Idea {
            interface: Interface {
                rows,
                ..interface.clone()
            },
            sizes: [sizes, &pitches].concat(),
        };
        if !interface.is_real() {
            // The length that was found may be the height. The runtime is faster with the points along a row.
            if let [(length, _, was)] = guess
                .sizes
                .iter()
                .copied()
                .filter(|(_, of, _)| *of == Dimension::Points)
                .collect::<Vec<_>>()[..]
            {
                let swapped = [
                    (position, Dimension::Points, encoding),
                    (length, Dimension::Rows, was),
                ];
                ideas.extend(
                    interface.inputs[0]
                        .stride
                        .is_none()
                        .then(|| with(Rows::Grid { square: false }, &swapped)),
                );
            }
            ideas.push(with(Rows::Grid { square: false }, &[count]));
        }
        ideas.push(with(Rows::Batch, &[count]));
    }
    ideas
}

/// Gives a frame for odd lengths the strides and rows of the one for even lengths.
pub(super) fn carry_over(even: &Interface, odd: &mut Interface) {
    odd.rows = even.rows;
    for (from, to) in [
        (even.input(), &mut odd.inputs[0]),
        (&even.output, &mut odd.output),
    ] {
        to.stride = from.stride;
        to.pitch = match (from.pitch, to.pitch) {
            (Pitch::Spaced(SizeExpr { per_point: 1.., .. }, by), Pitch::Spaced(extent, _)) => {
                Pitch::Spaced(extent, by)
            }
            (pitch, _) => pitch,
        };
    }
}

/// A shape with so many rows and about this stride, as far as the call has them.
pub(super) fn variant(
    interface: &Interface,
    mode: &Mode,
    points: usize,
    rows: usize,
    stride: usize,
) -> Shape {
    let mut shape = Shape {
        rows: if mode.recipe.has(Dimension::Rows) {
            rows
        } else {
            interface.plain(points).rows
        },
        ..Shape::line(points)
    };
    let are_interleaved = matches!(
        interface.inputs[0].pitch,
        Pitch::Spaced(SizeExpr { per_point: 0, .. }, None)
    );
    for side in (0..2).filter(|side| mode.recipe.has(Dimension::Stride(*side))) {
        shape.strides[side] = if are_interleaved {
            shape.rows + stride - 1
        } else {
            stride
        } + side * usize::from(stride > 2);
    }
    interface.padded(shape, usize::from(stride > 2))
}
