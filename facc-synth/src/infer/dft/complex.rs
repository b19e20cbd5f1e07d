//! Recognises a transform from complex numbers to complex numbers.

use super::{Match, order, relative, scale, suits_relative};
use crate::infer::evidence::{Evidence, Layout, Recognised};
use crate::operator::dft::{self, Order, Transform};
use crate::operator::{Extent, Oracle};
use crate::spec::{Operand, Signal};
use facc_core::reason::Reason;

#[derive(Clone, Copy)]
pub(super) enum Conventions {
    /// Either sign and any scale, in natural or bit-reversed order.
    Usual,
    /// A conjugated output, any other order, a shift of half a bin, or a window.
    Unusual,
}

/// Intermediate results that are left behind may be a DFT too, in a scrambled order or in the input's
/// place. So of several matches the least is taken.
#[derive(PartialEq, Eq, PartialOrd, Ord)]
struct Doubt {
    is_scrambled: bool,
    is_in_place: bool,
}

pub(super) fn recognise(
    oracle: &mut dyn Oracle,
    evidence: &Evidence,
    conventions: Conventions,
) -> Result<Option<Recognised>, Reason> {
    let layouts = evidence.complex_layouts();
    let extent = evidence.extent(evidence.shape.points);

    let outputs = outputs(evidence, &layouts);
    if outputs.is_empty() {
        return Ok(None);
    }
    let all_samples: Vec<_> = layouts
        .iter()
        .map(|it| evidence.before(&it.operand))
        .collect();

    let mut best: Option<(Doubt, Recognised)> = None;
    for output in outputs {
        let bins = evidence.after(&output.operand);
        for (&input, samples) in layouts.iter().zip(&all_samples) {
            let (from, to) = (&input.operand, &output.operand);
            if !evidence.can_feed(from, to) || !are_same_or_apart(from, to) {
                continue;
            }

            let found = match conventions {
                Conventions::Usual => identify(oracle, samples, &bins, extent)?,
                Conventions::Unusual => {
                    identify_unusual(oracle, evidence, [from, to], samples, &bins, extent)?
                }
            };
            let Some(found) = found else { continue };

            let is_scrambled = found.transform.output != Order::Natural;
            let found = found.between(evidence, input, output, Signal::Complex);
            let doubt = Doubt {
                is_scrambled,
                is_in_place: *found.interface.input() == found.interface.output,
            };
            if best.as_ref().is_none_or(|(least, _)| doubt < *least) {
                best = Some((doubt, found));
            }
        }
    }
    Ok(best.map(|(_, found)| found))
}

/// The layouts that were written, each with its two parts either way round. The input's need not be
/// swapped too, since swapping both gives the same transform with the other sign.
fn outputs(evidence: &Evidence, layouts: &[Layout]) -> Vec<Layout> {
    let mut outputs = Vec::new();
    for &layout in layouts {
        if !evidence.can_be_output(&layout.operand, 0) {
            continue;
        }
        outputs.push(layout);

        let mut swapped = layout;
        if let Some(im) = &mut swapped.operand.im {
            std::mem::swap(&mut swapped.operand.re, im);
            outputs.push(swapped);
        }
    }
    outputs
}

/// The runtime takes no operands that overlap in part.
fn are_same_or_apart(input: &Operand, output: &Operand) -> bool {
    input == output || !input.lanes().any(|lane| output.uses(lane.array))
}

fn identify(
    oracle: &mut dyn Oracle,
    samples: &[f64],
    bins: &[f64],
    extent: Extent,
) -> Result<Option<Match>, Reason> {
    if !scale::starts_with_sum(bins, samples, 0.3) || !scale::has_energy_of(bins, samples) {
        return Ok(None);
    }

    let mut orders = vec![Order::Natural];
    if extent.total().is_power_of_two() {
        orders.push(Order::BitReversed);
    }
    for &input in &orders {
        for &output in &orders {
            for sign in [-1, 1] {
                let transform = Transform {
                    input,
                    output,
                    ..Transform::plain(sign)
                };
                if let Some(found) = scale::fit(oracle, transform, samples, bins, extent)? {
                    return Ok(Some(found));
                }
            }
        }
    }
    Ok(None)
}

fn identify_unusual(
    oracle: &mut dyn Oracle,
    evidence: &Evidence,
    [input, output]: [&Operand; 2],
    samples: &[f64],
    bins: &[f64],
    extent: Extent,
) -> Result<Option<Match>, Reason> {
    if !evidence.scalar(input).is_float() {
        return Ok(None);
    }
    if let Some(mut found) = identify(oracle, samples, &dft::conjugate(bins), extent)? {
        found.transform.conjugated = true;
        return Ok(Some(found));
    }
    if let Some(found) = order::identify_reversed_part(oracle, samples, bins, extent)? {
        return Ok(Some(found));
    }
    if let Some(found) = order::identify(oracle, samples, bins, extent)? {
        return Ok(Some(found));
    }

    if !suits_relative(evidence, input, output) || samples.len() / 2 < 8 {
        return Ok(None);
    }
    let shifted = relative::identify_shifted(oracle, samples, bins)?;
    // A region can leave out the statements that apply a window.
    if shifted.is_some() || evidence.is_region {
        return Ok(shifted);
    }
    relative::identify_windowed(oracle, samples, bins)
}
