//! Tells which of the DFT's relatives one call on noise has computed.

use super::layout::{NEAR, fit_scale};
use super::window;
use crate::harness::probe::Probe;
use crate::operator::Extent;
use crate::operator::Oracle;
use crate::operator::dft;
use crate::operator::dft::Spectrum;
use crate::operator::dft::{Kind, Relative, Transform};
use crate::operator::samples;
use facc_core::reason::Reason;
use std::f64::consts::{FRAC_1_SQRT_2, SQRT_2};

const EDGES: [f64; 5] = [1.0, 0.5, FRAC_1_SQRT_2, SQRT_2, 2.0];
/// How many numbers are compared before all are.
const GLANCE: usize = 14;

type Found = Option<(Transform, f64)>;

/// The cosine of the angle between two lists.
fn likeness(a: &[f64], b: &[f64]) -> f64 {
    let dot = |a: &[f64], b: &[f64]| a.iter().zip(b).map(|(a, b)| a * b).sum::<f64>();
    (dot(a, b) / (dot(a, a) * dot(b, b)).sqrt()).abs()
}

fn line(length: usize) -> Extent {
    Extent {
        length,
        rows: 1,
        across: false,
    }
}

/// One of `kins`, which take and give as many real numbers as these. A `shape` of window is assumed on the longer side.
pub(super) fn identify(
    probe: &mut Probe,
    kins: &[Kind],
    given: &[f64],
    got: &[f64],
    points: usize,
    shape: Option<window::Shape>,
) -> Result<Found, Reason> {
    let (side, mut best): (_, Found) = (usize::from(got.len() > given.len()), None);
    let given = &shape
        .filter(|_| side == 0)
        .map_or(given.to_vec(), |shape| window::shaped(given, shape));
    let spectrum = Spectrum::of(probe, given, points)?;
    for (kind, sign) in kins
        .iter()
        .flat_map(|kind| [(*kind, 1), (*kind, -1)])
        .filter(|it| it.1 > 0 || it.0 == Kind::Hartley)
    {
        let plain = |edges| Transform {
            relative: Some(Relative {
                edges,
                ..Relative::of(kind)
            }),
            ..Transform::plain(sign)
        };
        if let Some(shape) = shape.filter(|_| side == 1) {
            let wanted = dft::expected(probe, &plain([1.0; 2]), given, line(points))?;
            let error = (1.0 - likeness(&window::shaped(&wanted, shape), got).powi(2))
                .abs()
                .sqrt();
            return Ok((error <= NEAR / 3.0).then(|| (window::on(plain([1.0; 2]), side), error)));
        }
        let rows = 1..(got.len() - 1).min(GLANCE + 1);
        let glance = Vec::from_iter(rows.clone().map(|k| spectrum.number(kind, sign, k)));
        if likeness(&glance, &got[rows]) > 0.85 {
            let [first, last] = [0, 1].map(|side| {
                &EDGES[..if kind.edges(side, points).is_empty() {
                    1
                } else {
                    5
                }]
            });
            for edges in first.iter().flat_map(|a| last.iter().map(|b| [*a, *b])) {
                let found = fit_scale(probe, plain(edges), given, got, line(points))?;
                best = best
                    .into_iter()
                    .chain(found)
                    .min_by(|a, b| a.1.total_cmp(&b.1));
            }
        }
    }
    Ok(best.map(|(transform, error)| {
        (
            if shape.is_some() {
                window::on(transform, side)
            } else {
                transform
            },
            error,
        )
    }))
}

/// How far the pairs of `a` are from being real multiples of those of `b`, over their RMS.
fn skew(a: &[f64], b: &[f64]) -> f64 {
    let miss = |(a, b): (&[f64], &[f64])| ((a[0] * b[1] - a[1] * b[0]) / b[0].hypot(b[1])).abs();
    let worst = a.chunks(2).zip(b.chunks(2)).map(miss).fold(0.0, f64::max);
    Some(worst / samples::levels(a).0)
        .filter(|_| samples::levels(a).1.is_finite())
        .unwrap_or(f64::INFINITY)
}

/// A complex DFT with a shift of half a bin or half a sample, or with any window.
pub(super) fn complex(
    probe: &mut Probe,
    samples: &[f64],
    bins: &[f64],
    windows: bool,
) -> Result<Found, Reason> {
    let extent = line(samples.len() / 2);
    if extent.length < 8 {
        return Ok(None);
    }
    // With the other side's shift taken out, the first number of one side is a multiple of the other's sum.
    for (side, halves) in [(1, -1), (1, 1), (0, -1), (0, 1)] {
        let (summed, first) = if side == 1 {
            (samples, bins)
        } else {
            (bins, samples)
        };
        let signs = super::layout::is_like_sum(first, &dft::turned(summed.to_vec(), halves), 0.05)
            .then_some([-1, 1]);
        for sign in signs.into_iter().flatten() {
            let shifts = if side == 1 {
                [0, sign * halves]
            } else {
                [-sign * halves, 0]
            };
            let plain = Transform {
                relative: Some(Relative {
                    shifts,
                    ..Relative::of(Kind::Dft)
                }),
                ..Transform::plain(sign)
            };
            if let Some(found) = fit_scale(probe, plain, samples, bins, extent)? {
                return Ok(Some(found));
            }
        }
    }
    for (side, sign) in [(0, -1), (0, 1), (1, 1), (1, -1)]
        .into_iter()
        .filter(|_| windows)
    {
        let error = match side {
            0 => skew(&probe.dft(bins, -sign, 1, false)?, samples),
            _ => skew(bins, &probe.dft(samples, sign, 1, false)?),
        };
        if error <= NEAR / 10.0 {
            return Ok(Some((window::on(Transform::plain(sign), side), error)));
        }
    }
    Ok(None)
}
