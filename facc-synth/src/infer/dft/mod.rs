//! Recognises the DFT and its relatives, and answers [`super::recogniser`]'s questions about them.
//!
//! [`complex`], [`real`], [`real_grid`] and [`relative`] each try the layouts of one kind of transform. They
//! rely on [`scale`], [`order`], [`packing`] and [`window`] for one convention each.

mod complex;
mod headroom;
mod low_overlap;
mod memo;
mod order;
mod packing;
mod real;
mod real_grid;
mod relative;
mod scale;
#[cfg(test)]
mod tests;
mod window;

pub(super) use headroom::{loudest, with_headroom};

use super::evidence::{Evidence, Layout, Recognised};
use super::recogniser::Properties;
use super::search::Fit;
use super::{Hypothesis, Inference, Tested};
use crate::operator::dft::{Order, Transform};
use crate::operator::{Extent, Operator, Oracle, Shape};
use crate::spec::{Interface, Mode, Operand, Pitch, Rows, Signal};
use complex::Conventions;
use facc_core::reason::Reason;
use memo::Memo;

/// The sides of a transform, as `Window::side` and the pairs of a `Relative` count them.
const INPUT: usize = 0;
const OUTPUT: usize = 1;

/// The error up to which a transform fits a call. It is far looser than what is accepted in the end, so
/// that a near miss is reported as one.
const NEAR: f64 = 0.03;

/// With fewer points, the index of a bin does not show how it grows with the size.
const FEWEST_REAL_POINTS: usize = 8;

/// A transform that takes one call's input to its output.
struct Match {
    transform: Transform,
    error: f64,
}

impl Match {
    fn between(
        self,
        evidence: &Evidence,
        input: Layout,
        output: Layout,
        signal: Signal,
    ) -> Recognised {
        Recognised {
            interface: evidence.interface(input, output, signal),
            operator: Operator::Dft(self.transform),
            error: self.error,
        }
    }
}

/// Tries the kinds of transform, from the commonest to the rarest.
pub(super) fn recognise(
    oracle: &mut dyn Oracle,
    evidence: &Evidence,
) -> Result<Option<Recognised>, Reason> {
    if !evidence.has_changes() {
        return Ok(None);
    }
    let oracle = &mut Memo::new(oracle);
    if evidence.shape.all_rows() > 1 {
        return recognise_grid(oracle, evidence);
    }
    if evidence.is_odd {
        return real::recognise(oracle, evidence, Signal::OddReal, None);
    }

    let mut found = complex::recognise(oracle, evidence, Conventions::Usual)?;
    if !is_conclusive(&found) {
        found = real::recognise(oracle, evidence, Signal::Real, None)?.or(found);
    }
    if found.is_none() {
        found = complex::recognise(oracle, evidence, Conventions::Unusual)?;
    }
    if !is_conclusive(&found) {
        found = relative::recognise(oracle, evidence, None)?.or(found);
    }

    if found.is_none() {
        found = low_overlap::recognise(oracle, evidence)?;
    }

    // Each taper takes as long to look for as all of the above. A region can leave its window out.
    if evidence.is_promising && !evidence.is_region {
        for taper in window::TAPERS {
            if found.is_none() {
                found = real::recognise(oracle, evidence, Signal::Real, Some(taper))?;
            }
            if found.is_none() {
                found = relative::recognise(oracle, evidence, Some(taper))?;
            }
        }
    }
    Ok(found)
}

/// In two and three dimensions only the usual conventions are known, and no fixed point.
fn recognise_grid(
    oracle: &mut dyn Oracle,
    evidence: &Evidence,
) -> Result<Option<Recognised>, Reason> {
    let mut found;
    if evidence.is_odd {
        found = real_grid::recognise(oracle, evidence, Signal::OddReal)?;
    } else {
        found = complex::recognise(oracle, evidence, Conventions::Usual)?;
        if !is_conclusive(&found) {
            found = real_grid::recognise(oracle, evidence, Signal::Real)?.or(found);
        }
    }
    Ok(found.filter(|it| !it.interface.is_fixed_point()))
}

/// A real transform or a relative may leave behind the DFT that it is built on. So a transform that does
/// not account for all that changed may be only a step on the way.
fn is_conclusive(found: &Option<Recognised>) -> bool {
    match found {
        Some(found) => !found.interface.arrays.iter().any(|array| array.scratch),
        None => false,
    }
}

/// Whether the runtime can run a relative of the DFT between these operands.
fn suits_relative(evidence: &Evidence, input: &Operand, output: &Operand) -> bool {
    evidence.scalar(input) == evidence.scalar(output)
        && evidence.scalar(input).is_float()
        && !evidence.is_new(input.re.array)
        && input.pitch != Pitch::Pointed
        && output.pitch != Pitch::Pointed
}

fn one_row(length: usize) -> Extent {
    Extent {
        length,
        rows: 1,
        planes: 1,
        across: false,
    }
}

pub(super) fn generalise(
    interface: &Interface,
    first: &Fit,
    second: Option<&Fit>,
) -> Option<Operator> {
    let Operator::Dft(transform) = &first.operator;
    let mut other_gain = None;
    if let Some(second) = second {
        let Operator::Dft(other) = &second.operator;
        if other.packing != transform.packing || other.relative != transform.relative {
            return None;
        }
        other_gain = Some(gain(interface, other, second.points));
    }

    let has_strides = interface.operands().any(|operand| operand.stride.is_some());
    let has_shapes = interface.rows != Rows::One || has_strides;
    let is_plain =
        !transform.conjugated && transform.relative.is_none() && !transform.has_reversed_part();
    if has_shapes && !is_plain && transform.kind().overlap() == 0 {
        return None;
    }

    let first_gain = gain(interface, transform, first.points);
    let mut general = transform.clone();
    general.scale = scale::law(first_gain, other_gain, first.error)?;
    Some(Operator::Dft(general))
}

fn gain(interface: &Interface, measured: &Transform, points: usize) -> scale::Gain {
    scale::Gain {
        total: interface.total(&interface.plain(points)),
        factor: measured.scale.factor,
    }
}

pub(super) fn learn_tables(
    inference: &mut Inference,
    hypothesis: &Hypothesis,
    mode: &mut Mode,
    points: usize,
) -> Tested<()> {
    let window = window::measure(inference, hypothesis, mode, points)?;
    let order = order::measure(inference, hypothesis, mode, points)?;
    Ok(window.and(order))
}

pub(super) fn longest_table(hypothesis: &Hypothesis) -> Option<usize> {
    let modes = &hypothesis.modes;
    if modes.iter().any(|mode| mode.dft().has_order(Order::Listed)) {
        return Some(order::MOST_POINTS);
    }
    if modes.iter().any(|mode| mode.dft().window().is_some()) {
        return Some(window::MOST_WEIGHTS / hypothesis.interface.signal.length().per_point);
    }
    None
}

pub(super) fn is_defined_at(transform: &Transform, interface: &Interface, shape: &Shape) -> bool {
    if transform.kind().is_halved() && !shape.points.is_multiple_of(2)
        || shape.points < transform.kind().overlap()
    {
        return false;
    }
    let reverses = transform.has_order(Order::BitReversed) || transform.has_reversed_part();
    if reverses && !interface.total(shape).is_power_of_two() {
        return false;
    }
    !transform.has_order(Order::Listed) || shape.points <= order::MOST_POINTS
}

pub(super) fn properties(transform: &Transform, interface: &Interface) -> Properties {
    let is_irregular = transform.has_order(Order::Listed) || transform.conjugated;
    let has_window = transform.window().is_some();
    let skips_numbers = match &transform.packing {
        Some(packing) => !packing.skipped.is_empty(),
        None => false,
    };
    let is_complex_dft = interface.signal == Signal::Complex && transform.relative.is_none();
    let is_plain = !is_irregular && transform.relative.is_none() && !transform.has_reversed_part();
    let scale = transform.scale;

    Properties {
        takes_strides: is_plain || transform.kind().overlap() > 0,
        takes_rows: is_plain,
        can_be_checked: !is_irregular && !has_window && !skips_numbers,
        has_measured_weights: has_window,
        has_modest_gain: (1.0 / 16.0..=16.0).contains(&scale.factor.abs())
            && scale.half_powers <= 1,
        widens_mixed_precision: is_complex_dft,
        fewest_points: if is_complex_dft {
            2
        } else {
            FEWEST_REAL_POINTS
        },
    }
}
