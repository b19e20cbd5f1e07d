//! The ways in which a function may lay out several rows, given an argument that counts them.

use super::roles::{Guess, Position, SizeArgument};
use super::shapes::{Proposal, has_fixed_offsets, shares_arrays};
use crate::operator::{Dimension, SizeExpr};
use crate::spec::{Encoding, Interface, Operand, Pitch, Rows};

/// What an argument that gives a pitch counts.
#[derive(Clone, Copy)]
enum Unit {
    Elements,
    Numbers,
}

/// Each layout of rows, as a grid and as a batch. `pitches` are the arguments that may give a pitch.
pub(super) fn proposals(
    interface: &Interface,
    guess: &Guess,
    count: SizeArgument,
    pitches: &[Position],
) -> Vec<Proposal> {
    if interface.is_fixed_point() {
        return Vec::new();
    }

    let mut proposals = Vec::new();
    for layout in layouts(interface, pitches) {
        if !interface.is_real() {
            let grid = Rows::Grid { square: false };
            if layout.interface.input().stride.is_none()
                && let Some(swapped) = swapped_with_length(guess, count)
            {
                proposals.push(with_rows(&layout, grid, &swapped));
            }
            proposals.push(with_rows(&layout, grid, &[count]));
        }
        proposals.push(with_rows(&layout, Rows::Batch, &[count]));
    }
    proposals
}

/// The length that was found may be a grid's height. The runtime is faster with the points along a row.
fn swapped_with_length(guess: &Guess, count: SizeArgument) -> Option<[SizeArgument; 2]> {
    let mut lengths = guess.sizes.clone();
    lengths.retain(|size| size.dimension == Dimension::Points);
    let [length] = lengths[..] else {
        return None;
    };
    Some([
        SizeArgument::new(count.position, Dimension::Points, count.encoding),
        SizeArgument::new(length.position, Dimension::Rows, length.encoding),
    ])
}

fn with_rows(layout: &Proposal, rows: Rows, counts: &[SizeArgument]) -> Proposal {
    let mut proposal = Proposal::new(&layout.interface, &[counts, &layout.sizes].concat());
    proposal.interface.rows = rows;
    proposal
}

/// Rows one after the other, then interleaved, and then at pitches that arguments give.
fn layouts(interface: &Interface, pitches: &[Position]) -> Vec<Proposal> {
    let mut layouts = vec![consecutive(interface)];
    if !interface.is_real() && interface.operands().all(has_fixed_offsets) {
        layouts.push(interleaved(interface));
    }

    for &of_input in pitches {
        for &of_output in pitches {
            if of_input == of_output || !shares_arrays(interface) {
                layouts.push(pitched(interface, of_input, of_output, Unit::Elements));
                layouts.push(pitched(interface, of_input, of_output, Unit::Numbers));
            }
        }
    }
    layouts
}

fn consecutive(interface: &Interface) -> Proposal {
    let mut layout = Proposal::new(interface, &[]);
    for operand in layout.interface.operands_mut() {
        if let Pitch::Spaced(extent, _) = operand.pitch {
            operand.pitch = Pitch::Spaced(extent, operand.stride);
        }
    }
    layout
}

/// As the channels of a sound are: the first sample of each row, then the second of each.
fn interleaved(interface: &Interface) -> Proposal {
    let mut layout = Proposal::new(interface, &[]);
    for operand in layout.interface.operands_mut() {
        if operand.pitch != Pitch::Pointed {
            operand.pitch = Pitch::Spaced(SizeExpr::constant(operand.step), None);
            operand.stride = operand.stride.or(Some(Dimension::Rows));
        }
    }
    layout
}

fn pitched(interface: &Interface, of_input: Position, of_output: Position, unit: Unit) -> Proposal {
    let input_pitch = Dimension::Pitch(0);
    let output_pitch = Dimension::Pitch(if of_input == of_output { 0 } else { 1 });
    let sizes = [
        SizeArgument::new(of_input, input_pitch, Encoding::Points),
        SizeArgument::new(of_output, output_pitch, Encoding::Points),
    ];

    let mut layout = Proposal::new(interface, &sizes);
    set_pitch(interface, layout.interface.input_mut(), input_pitch, unit);
    set_pitch(interface, &mut layout.interface.output, output_pitch, unit);
    layout
}

fn set_pitch(interface: &Interface, operand: &mut Operand, pitch: Dimension, unit: Unit) {
    if operand.pitch == Pitch::Pointed {
        return;
    }

    // A packed spectrum has a step of one even if its array is of complex numbers.
    let element = interface.port(operand.re.array).element();
    let is_packed_in_pairs = interface.is_real() && element.is_some_and(|it| it.length == 2);
    let numbers = match unit {
        Unit::Numbers => 1,
        Unit::Elements if is_packed_in_pairs => 2,
        Unit::Elements => operand.step,
    };
    operand.pitch = Pitch::Spaced(SizeExpr::constant(numbers), Some(pitch));
}
