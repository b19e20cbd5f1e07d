//! The reference transforms against their definitions in textbooks.

use super::reference::reversed;
use super::*;
use crate::operator::samples::{Samples, distance};
use crate::operator::{Extent, Oracle};
use facc_core::reason::Reason;
use std::f64::consts::PI;

/// Sums each bin of a single row term by term.
pub(crate) struct Direct;

impl Oracle for Direct {
    fn dft(&mut self, pairs: &[f64], sign: i32, rows: usize, _: bool) -> Result<Samples, Reason> {
        let n = pairs.len() / 2 / rows;
        let mut all_bins = vec![0.0; pairs.len()];
        for (pairs, bins) in pairs.chunks(2 * n).zip(all_bins.chunks_mut(2 * n)) {
            for k in 0..n {
                for t in 0..n {
                    let angle = f64::from(sign) * 2.0 * PI * (k * t) as f64 / n as f64;
                    let (sine, cosine) = angle.sin_cos();
                    bins[2 * k] += pairs[2 * t] * cosine - pairs[2 * t + 1] * sine;
                    bins[2 * k + 1] += pairs[2 * t] * sine + pairs[2 * t + 1] * cosine;
                }
            }
        }
        Ok(all_bins)
    }
}

fn line(length: usize) -> Extent {
    Extent {
        length,
        rows: 1,
        planes: 1,
        across: false,
    }
}

#[track_caller]
fn assert_gives(transform: &Transform, length: usize, input: &[f64], wanted: &[f64]) {
    let got = expected(&mut Direct, transform, input, line(length)).unwrap();
    assert!(distance(wanted, &got).0 < 1e-12, "{transform:?}: {got:?}");
}

#[test]
fn each_convention_of_a_complex_transform() {
    // An impulse at t = 1, so that bin k is exp(sign 2 pi i k / 4).
    let impulse = [0.0, 0.0, 1.0, 0.0, 0.0, 0.0, 0.0, 0.0];
    let clockwise = [1.0, 0.0, 0.0, -1.0, -1.0, 0.0, 0.0, 1.0];
    let anticlockwise = [1.0, 0.0, 0.0, 1.0, -1.0, 0.0, 0.0, -1.0];
    assert_gives(&Transform::plain(-1), 4, &impulse, &clockwise);
    assert_gives(&Transform::plain(1), 4, &impulse, &anticlockwise);

    let mut conjugated = Transform::plain(-1);
    conjugated.conjugated = true;
    assert_gives(&conjugated, 4, &impulse, &anticlockwise);

    let mut unitary = Transform::plain(-1);
    unitary.scale.half_powers = -1;
    assert_gives(&unitary, 4, &impulse, &clockwise.map(|part| part / 2.0));

    let mut scrambled = Transform::plain(-1);
    scrambled.output = Order::BitReversed;
    let swapped = [1.0, 0.0, -1.0, 0.0, 0.0, -1.0, 0.0, 1.0];
    assert_gives(&scrambled, 4, &impulse, &swapped);

    scrambled.output = Order::Listed;
    scrambled.lists.insert(4, vec![0, 3, 2, 1]);
    assert_gives(&scrambled, 4, &impulse, &anticlockwise);
}

#[test]
fn a_packed_real_spectrum_there_and_back() {
    let run = |bins, part, fixed| Run {
        bins,
        part,
        array: 0,
        per_point: 0,
        fixed,
        step: 2,
        gain: 1.0,
    };
    let runs = vec![
        run(Bins::First, 0, 0),
        run(Bins::Last, 0, 1),
        run(Bins::Inner, 0, 2),
        run(Bins::Inner, 1, 3),
    ];
    let mut transform = Transform::plain(-1);
    transform.packing = Some(Packing {
        arrays: 1,
        runs,
        skipped: Vec::new(),
    });

    let spectrum = [10.0, -2.0, -2.0, 2.0];
    assert_gives(&transform, 4, &[1.0, 2.0, 3.0, 4.0], &spectrum);
    transform.sign = 1;
    assert_gives(&transform, 4, &spectrum, &[4.0, 8.0, 12.0, 16.0]);
}

#[test]
fn each_relative_is_its_sum_of_cosines_or_sines() {
    const N: f64 = 6.0;
    type Entry = fn(f64, f64) -> f64;
    let table: [(Kind, Entry); 13] = [
        (Kind::RotatedDst(2), |t, k| {
            (PI * (t + 0.5) * ((k + 5.0) % N + 1.0) / N).sin()
        }),
        (Kind::RotatedDst(3), |t, k| {
            (PI * ((t + 5.0) % N + 1.0) * (k + 0.5) / N).sin()
        }),
        (Kind::Dct(1), |t, k| (PI * t * k / N).cos()),
        (Kind::Dct(2), |t, k| (PI * (t + 0.5) * k / N).cos()),
        (Kind::Dct(3), |t, k| (PI * t * (k + 0.5) / N).cos()),
        (Kind::Dct(4), |t, k| (PI * (t + 0.5) * (k + 0.5) / N).cos()),
        (Kind::Dst(1), |t, k| (PI * (t + 1.0) * (k + 1.0) / N).sin()),
        (Kind::Dst(2), |t, k| (PI * (t + 0.5) * (k + 1.0) / N).sin()),
        (Kind::Dst(3), |t, k| (PI * (t + 1.0) * (k + 0.5) / N).sin()),
        (Kind::Dst(4), |t, k| (PI * (t + 0.5) * (k + 0.5) / N).sin()),
        (Kind::Mdct, |t, k| (PI * (t + 3.5) * (k + 0.5) / N).cos()),
        (Kind::Imdct, |t, k| (PI * (t + 0.5) * (k + 3.5) / N).cos()),
        (Kind::Hartley, |t, k| {
            (2.0 * PI * t * k / N).cos() + (2.0 * PI * t * k / N).sin()
        }),
    ];

    for (kind, entry) in table {
        let [inputs, outputs] = kind.counts().map(|count| count.at(6));
        let input: Samples = (0..inputs).map(|t| (t * t % 7) as f64 - 2.5).collect();
        let mut wanted = vec![0.0; outputs];
        for (k, sum) in wanted.iter_mut().enumerate() {
            for (t, sample) in input.iter().enumerate() {
                *sum += sample * entry(t as f64, k as f64);
            }
        }

        let mut transform = Transform::plain(1);
        transform.relative = Some(Relative::of(kind));
        assert_gives(&transform, 6, &input, &wanted);
    }
}

#[test]
fn a_fault_in_one_column_is_not_diluted() {
    let transform = Transform::plain(-1);
    let input = [1.0, 0.0].repeat(64);
    let mut misread = input.clone();
    misread[10] = 1.01;
    let got = expected(&mut Direct, &transform, &misread, line(64)).unwrap();

    let wanted = expected(&mut Direct, &transform, &input, line(64)).unwrap();
    assert!(distance(&wanted, &got).0 < 0.002);
    let found = error(&mut Direct, &transform, &input, &got, line(64)).unwrap();
    assert!((found - 0.01).abs() < 1e-9, "{found}");
}

#[test]
fn bits_are_reversed() {
    let order: [usize; 8] = std::array::from_fn(|index| reversed(index, 8));
    assert_eq!(order, [0, 4, 2, 6, 1, 5, 3, 7]);
    assert_eq!(reversed(0, 1), 0);
}
