//! Recognises the DFT's relatives: those that are real on both sides, such as the DCTs, and complex DFTs
//! with a shift or a window.

use super::scale::{self, dot};
use super::window::{self, Taper};
use super::{FEWEST_REAL_POINTS, INPUT, Match, NEAR, OUTPUT, one_row, suits_relative};
use crate::infer::evidence::{Evidence, Recognised};
use crate::operator::dft::{self, Kind, Relative, Spectrum, Transform};
use crate::operator::{Oracle, samples};
use crate::spec::Signal;
use facc_core::reason::Reason;
use std::f64::consts::{FRAC_1_SQRT_2, SQRT_2};

/// The weights that libraries give to a number on an axis of symmetry.
const EDGE_WEIGHTS: [f64; 5] = [1.0, 0.5, FRAC_1_SQRT_2, SQRT_2, 2.0];

/// How far the phases of a windowed transform may be off, as `skew` measures it.
const MOST_SKEW: f64 = NEAR / 10.0;

/// How many numbers of the output are compared before all are.
const PREVIEW: usize = 14;

/// Recognises a transform from real numbers to real numbers. If a `taper` is given, only the MDCT and its
/// inverse are tried, with that window on their longer side.
pub(super) fn recognise(
    oracle: &mut dyn Oracle,
    evidence: &Evidence,
    taper: Option<Taper>,
) -> Result<Option<Recognised>, Reason> {
    let points = evidence.shape.points;
    if points < FEWEST_REAL_POINTS {
        return Ok(None);
    }

    let mut kinds: Vec<Kind> = match taper {
        Some(_) => vec![Kind::Mdct, Kind::Imdct],
        None => Kind::real().collect(),
    };
    kinds.sort_by_key(|kind| kind.counts().map(|count| count.at(points)));

    for kinds in kinds.chunk_by(|a, b| a.counts() == b.counts()) {
        let [input_count, output_count] = kinds[0].counts();
        let mut outputs = evidence.real_layouts(output_count, None);
        outputs.retain(|output| evidence.can_be_output(&output.operand, 0));
        if outputs.is_empty() {
            continue;
        }
        let inputs = evidence.real_layouts(input_count, None);
        let all_given: Vec<_> = inputs
            .iter()
            .map(|it| evidence.before(&it.operand))
            .collect();

        for output in outputs {
            let got = evidence.after(&output.operand);
            for (&input, given) in inputs.iter().zip(&all_given) {
                if !suits_relative(evidence, &input.operand, &output.operand) {
                    continue;
                }

                let found = match taper {
                    Some(taper) => identify_tapered(oracle, kinds[0], given, &got, points, taper)?,
                    None => identify(oracle, kinds, given, &got, points)?,
                };
                if let Some(found) = found {
                    let signal = Signal::Related(found.transform.kind().length());
                    return Ok(Some(found.between(evidence, input, output, signal)));
                }
            }
        }
    }
    Ok(None)
}

/// The closest of `kinds`, which all take and give as many numbers as this call did.
fn identify(
    oracle: &mut dyn Oracle,
    kinds: &[Kind],
    given: &[f64],
    got: &[f64],
    points: usize,
) -> Result<Option<Match>, Reason> {
    let spectrum = Spectrum::of(oracle, given, points)?;

    let mut matches = Vec::new();
    for &kind in kinds {
        let signs: &[i32] = if kind == Kind::Hartley {
            &[1, -1]
        } else {
            &[1]
        };
        for &sign in signs {
            if !looks_like(&spectrum, kind, sign, got) {
                continue;
            }
            for &on_input in edge_weights(kind, INPUT, points) {
                for &on_output in edge_weights(kind, OUTPUT, points) {
                    let mut relative = Relative::of(kind);
                    relative.edges = [on_input, on_output];
                    let transform = unscaled(relative, sign);
                    matches.extend(scale::fit(oracle, transform, given, got, one_row(points))?);
                }
            }
        }
    }
    Ok(matches
        .into_iter()
        .min_by(|a, b| a.error.total_cmp(&b.error)))
}

/// Compares a few inner numbers of the output, which is much cheaper than a fit.
fn looks_like(spectrum: &Spectrum, kind: Kind, sign: i32, got: &[f64]) -> bool {
    let inner = 1..(got.len() - 1).min(PREVIEW + 1);
    let mut wanted = Vec::new();
    for index in inner.clone() {
        wanted.push(spectrum.number(kind, sign, index));
    }
    likeness(&wanted, &got[inner]) > 0.85
}

/// The cosine of the angle between two lists, without its sign.
pub(super) fn likeness(a: &[f64], b: &[f64]) -> f64 {
    (dot(a, b) / (dot(a, a) * dot(b, b)).sqrt()).abs()
}

fn edge_weights(kind: Kind, side: usize, points: usize) -> &'static [f64] {
    if kind.edges(side, points).is_empty() {
        &[1.0]
    } else {
        &EDGE_WEIGHTS
    }
}

pub(super) fn unscaled(relative: Relative, sign: i32) -> Transform {
    Transform {
        relative: Some(relative),
        ..Transform::plain(sign)
    }
}

/// An MDCT whose input has the taper, or an inverse MDCT whose output has it.
fn identify_tapered(
    oracle: &mut dyn Oracle,
    kind: Kind,
    given: &[f64],
    got: &[f64],
    points: usize,
    taper: Taper,
) -> Result<Option<Match>, Reason> {
    if kind == Kind::Mdct {
        let mut found = identify(oracle, &[kind], &window::tapered(given, taper), got, points)?;
        if let Some(found) = &mut found {
            window::add_unmeasured(&mut found.transform, INPUT);
        }
        return Ok(found);
    }

    let mut transform = unscaled(Relative::of(kind), 1);
    let plain = dft::expected(oracle, &transform, given, one_row(points))?;
    let cosine = likeness(&window::tapered(&plain, taper), got);
    let error = (1.0 - cosine.powi(2)).abs().sqrt();
    if error <= NEAR / 3.0 {
        window::add_unmeasured(&mut transform, OUTPUT);
        return Ok(Some(Match { transform, error }));
    }
    Ok(None)
}

/// A complex DFT with a shift of half a bin or half a sample.
pub(super) fn identify_shifted(
    oracle: &mut dyn Oracle,
    samples: &[f64],
    bins: &[f64],
) -> Result<Option<Match>, Reason> {
    let extent = one_row(samples.len() / 2);
    for (side, halves) in [(OUTPUT, -1), (OUTPUT, 1), (INPUT, -1), (INPUT, 1)] {
        // A shift of one side rotates the other. With that rotation, the shifted side starts with the sum.
        let (shifted, rotated) = if side == OUTPUT {
            (bins, samples)
        } else {
            (samples, bins)
        };
        if !scale::starts_with_sum(shifted, &dft::turned(rotated.to_vec(), halves), 0.05) {
            continue;
        }

        for sign in [-1, 1] {
            let mut relative = Relative::of(Kind::Dft);
            relative.shifts[side] = if side == OUTPUT {
                sign * halves
            } else {
                -sign * halves
            };
            if let Some(found) =
                scale::fit(oracle, unscaled(relative, sign), samples, bins, extent)?
            {
                return Ok(Some(found));
            }
        }
    }
    Ok(None)
}

/// A complex DFT with any window. A real weight leaves the phase of its sample alone, which gives it away.
pub(super) fn identify_windowed(
    oracle: &mut dyn Oracle,
    samples: &[f64],
    bins: &[f64],
) -> Result<Option<Match>, Reason> {
    let (bins_rms, largest) = samples::levels(bins);
    if !largest.is_finite() {
        return Ok(None);
    }
    // An unscaled DFT raises the RMS by this much.
    let gain = (bins.len() as f64 / 2.0).sqrt();

    for (side, sign) in [(INPUT, -1), (INPUT, 1), (OUTPUT, 1), (OUTPUT, -1)] {
        let error = if side == INPUT {
            skew(
                &oracle.dft(bins, -sign, 1, false)?,
                samples,
                bins_rms * gain,
            )
        } else {
            skew(bins, &oracle.dft(samples, sign, 1, false)?, bins_rms)
        };
        if error <= MOST_SKEW {
            let mut transform = Transform::plain(sign);
            window::add_unmeasured(&mut transform, side);
            return Ok(Some(Match { transform, error }));
        }
    }
    Ok(None)
}

/// How far the pairs of `weighted` are from being real multiples of those of `plain`, over their `rms`. It stops at the
/// first pair that is too far.
fn skew(weighted: &[f64], plain: &[f64], rms: f64) -> f64 {
    let mut worst = 0f64;
    for (a, b) in weighted.chunks(2).zip(plain.chunks(2)) {
        let across = (a[0] * b[1] - a[1] * b[0]) / b[0].hypot(b[1]);
        worst = worst.max(across.abs());
        if worst > MOST_SKEW * rms {
            break;
        }
    }
    worst / rms
}
