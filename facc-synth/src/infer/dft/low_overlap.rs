//! Recognises an MDCT with a low overlap, or its inverse. The overlap must be one of the call's arguments.

use super::relative::{likeness, unscaled};
use super::{INPUT, Match, OUTPUT, one_row, suits_relative, window};
use crate::infer::evidence::{Evidence, Layout, Recognised};
use crate::operator::dft::{self, Kind, Relative};
use crate::operator::{Oracle, SizeExpr};
use crate::spec::{Operand, Signal};
use facc_core::reason::Reason;
use std::f64::consts::FRAC_PI_2;

/// Any slope that is of use in a codec is about as like a sine as this. Its weights are measured later.
const LEAST_LIKENESS: f64 = 0.95;

pub(super) fn recognise(
    oracle: &mut dyn Oracle,
    evidence: &Evidence,
) -> Result<Option<Recognised>, Reason> {
    let points = evidence.shape.points;
    for &overlap in evidence.overlaps {
        if overlap > points || points % 2 == 1 {
            continue;
        }
        for kind in [Kind::LowMdct(overlap), Kind::LowImdct(overlap)] {
            for (input, output) in layouts(evidence, kind) {
                if fits(oracle, evidence, kind, &input.operand, &output.operand)? {
                    return Ok(Some(recognised(evidence, kind, input, output)));
                }
            }
        }
    }
    Ok(None)
}

/// Each way in which the input and the output may lie in two arrays.
fn layouts(evidence: &Evidence, kind: Kind) -> Vec<(Layout, Layout)> {
    let [input_count, output_count] = kind.counts();
    let mut pairs = Vec::new();
    for output in evidence.real_layouts(output_count, None) {
        if !evidence.can_be_output(&output.operand, 0) || evidence.is_new(output.operand.re.array) {
            continue;
        }
        for input in evidence.real_layouts(input_count, None) {
            if input.operand.re.array != output.operand.re.array
                && suits_relative(evidence, &input.operand, &output.operand)
            {
                pairs.push((input, output));
            }
        }
    }
    pairs
}

fn fits(
    oracle: &mut dyn Oracle,
    evidence: &Evidence,
    kind: Kind,
    input: &Operand,
    output: &Operand,
) -> Result<bool, Reason> {
    let (mut given, got) = (evidence.before(input), evidence.after(output));
    let overlap = kind.overlap();

    // Of an inverse, only the samples after the slope are compared, since the carry has no part in those.
    let mut first_compared = overlap;
    if let Kind::LowMdct(_) = kind {
        first_compared = 0;
        let last = given.len() - 1;
        for t in 0..overlap {
            let weight = (FRAC_PI_2 * (t as f64 + 0.5) / overlap as f64).sin();
            given[t] *= weight;
            given[last - t] *= weight;
        }
    }

    let transform = unscaled(Relative::of(kind), 1);
    let wanted = dft::apply(oracle, &transform, &given, one_row(evidence.shape.points))?;
    Ok(likeness(&wanted[first_compared..], &got[first_compared..]) > LEAST_LIKENESS)
}

fn recognised(evidence: &Evidence, kind: Kind, input: Layout, output: Layout) -> Recognised {
    let is_inverse = matches!(kind, Kind::LowImdct(_));
    let mut transform = unscaled(Relative::of(kind), 1);
    window::add_unmeasured(&mut transform, if is_inverse { OUTPUT } else { INPUT });

    let found = Match {
        transform,
        error: 0.0,
    };
    let mut recognised = found.between(evidence, input, output, Signal::Related(kind.length()));
    if is_inverse {
        let interface = &mut recognised.interface;
        interface.inputs.push(Operand {
            count: SizeExpr::constant(kind.overlap() / 2),
            ..interface.output
        });
    }
    recognised
}
