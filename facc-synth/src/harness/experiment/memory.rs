//! Moves samples into and out of the bytes of a call's buffers.

use super::signal::{Samples, noise};
use crate::ir::Scalar;
use crate::spec::{Lane, Layout, Pitch, Shape, SizeExpr};
use std::sync::LazyLock;

/// `count` ordinary numbers. Each `stream` gives others. Integers are at about `level` of full scale.
pub(crate) fn garbage(scalar: Scalar, count: usize, stream: usize, level: f64) -> Vec<u8> {
    /// A prime, so that the period fits no transform.
    const PERIOD: usize = 8191;
    static NUMBERS: LazyLock<Samples> =
        LazyLock::new(|| noise(PERIOD, u64::from(u32::MAX), Scalar::F64));
    static FLOATS: LazyLock<[Vec<u8>; 2]> =
        LazyLock::new(|| [Scalar::F32, Scalar::F64].map(|scalar| encode(scalar, &NUMBERS)));
    let whole = || {
        encode(
            scalar,
            &super::scaled(&NUMBERS[..], level * scalar.full_scale()),
        )
    };
    let own = (!scalar.is_float()).then(whole);
    let pool = own.as_ref().unwrap_or(&FLOATS[scalar.pick(0, 1)]);
    let (start, bytes) = (
        stream * 1201 % PERIOD * scalar.bytes(),
        count * scalar.bytes(),
    );
    let mut filled = Vec::with_capacity(bytes);
    let mut rest = &pool[start..];
    while filled.len() < bytes {
        filled.extend_from_slice(&rest[..rest.len().min(bytes - filled.len())]);
        rest = pool;
    }
    filled
}

pub(crate) fn encode(scalar: Scalar, numbers: &[f64]) -> Vec<u8> {
    let mut bytes = vec![0; numbers.len() * scalar.bytes()];
    bytes
        .chunks_mut(scalar.bytes())
        .zip(numbers)
        .for_each(|(place, number)| store(place, scalar, *number));
    bytes
}

pub(crate) fn decode(scalar: Scalar, bytes: &[u8]) -> Samples {
    let (re, count) = (
        Lane {
            array: 0,
            offset: SizeExpr::default(),
        },
        SizeExpr::POINTS,
    );
    let layout = Layout {
        re,
        im: None,
        step: 1,
        stride: None,
        pitch: Pitch::Spaced(count, None),
        count,
    };
    read(
        &[bytes],
        &layout,
        scalar,
        &Shape::line(bytes.len() / scalar.bytes()),
    )
}

fn store(place: &mut [u8], scalar: Scalar, number: f64) {
    match (scalar, place) {
        (Scalar::F32, [a, b, c, d, ..]) => [*a, *b, *c, *d] = (number as f32).to_ne_bytes(),
        (Scalar::F64, [a, b, c, d, e, f, g, h, ..]) => {
            [*a, *b, *c, *d, *e, *f, *g, *h] = number.to_ne_bytes()
        }
        (Scalar::I16, [a, b, ..]) => [*a, *b] = (number as i16).to_ne_bytes(),
        (_, place) => place[..4].copy_from_slice(&(number as i32).to_ne_bytes()),
    }
}

/// The index of the first number of a lane in each row, in a buffer of so many numbers.
pub(crate) fn row_starts(
    layout: &Layout,
    lane: Lane,
    shape: &Shape,
    numbers: usize,
) -> impl Iterator<Item = usize> + use<> {
    let (offset, rows) = (lane.offset.at(shape.points), shape.rows);
    let pitch = match layout.pitch {
        Pitch::Spaced(unit, by) => {
            Some(unit.at(shape.points) * by.map_or(1, |dimension| shape.get(dimension)))
        }
        Pitch::Pointed => None,
    };
    (0..rows).map(move |row| {
        offset + pitch.map_or((rows - 1 - row) * (numbers / rows), |pitch| row * pitch)
    })
}

/// Row by row, with the lanes interleaved. What lies beyond a buffer is NaN.
pub(crate) fn read(buffers: &[&[u8]], layout: &Layout, scalar: Scalar, shape: &Shape) -> Samples {
    let (mut samples, lanes) = (
        vec![f64::NAN; layout.numbers(shape)],
        layout.lanes().count(),
    );
    let (width, count) = (scalar.bytes(), layout.count.at(shape.points));
    for (part, lane) in layout.lanes().enumerate() {
        let (bytes, stride) = (buffers[lane.array], layout.step_at(shape) * width);
        for (row, start) in row_starts(layout, lane, shape, bytes.len() / width).enumerate() {
            let (row, mut at, mut index) = (
                &mut samples[row * count * lanes..][..count * lanes],
                start * width,
                part,
            );
            while index < row.len() && at < bytes.len() {
                row[index] = match (scalar, &bytes[at..]) {
                    (Scalar::F32, &[a, b, c, d, ..]) => f32::from_ne_bytes([a, b, c, d]).into(),
                    (Scalar::F64, &[a, b, c, d, e, f, g, h, ..]) => {
                        f64::from_ne_bytes([a, b, c, d, e, f, g, h])
                    }
                    (Scalar::I16, &[a, b, ..]) => i16::from_ne_bytes([a, b]).into(),
                    (Scalar::I32, &[a, b, c, d, ..]) => i32::from_ne_bytes([a, b, c, d]).into(),
                    _ => f64::NAN,
                };
                (at, index) = (at + stride, index + lanes);
            }
        }
    }
    samples
}

pub(super) fn write(
    buffers: &mut [Vec<u8>],
    layout: &Layout,
    scalar: Scalar,
    shape: &Shape,
    samples: &[f64],
) {
    let (width, count, lanes) = (
        scalar.bytes(),
        layout.count.at(shape.points),
        layout.lanes().count(),
    );
    for (part, lane) in layout.lanes().enumerate() {
        let (bytes, stride) = (&mut buffers[lane.array][..], layout.step_at(shape) * width);
        for (row, start) in row_starts(layout, lane, shape, bytes.len() / width).enumerate() {
            let (row, mut at, mut index) = (
                &samples[row * count * lanes..][..count * lanes],
                start * width,
                part,
            );
            while index < row.len() {
                store(&mut bytes[at..], scalar, row[index]);
                (at, index) = (at + stride, index + lanes);
            }
        }
    }
}

/// Whether the buffer `index` has changed anywhere but in the lanes of `layout`.
pub(super) fn differs_beside(
    before: &[u8],
    after: &[u8],
    layout: &Layout,
    index: usize,
    scalar: Scalar,
    shape: &Shape,
) -> bool {
    let lanes: Vec<_> = layout.lanes().filter(|lane| lane.array == index).collect();
    let (width, count, step) = (
        scalar.bytes(),
        layout.count.at(shape.points),
        layout.step_at(shape),
    );
    if lanes.len() * count * shape.rows * width == before.len() {
        return false;
    }
    let mut wanted = before.to_vec();
    for start in lanes
        .iter()
        .flat_map(|lane| row_starts(layout, *lane, shape, before.len() / width))
    {
        for at in (0..count).map(|k| (start + k * step) * width) {
            wanted[at..at + width].copy_from_slice(&after[at..at + width]);
        }
    }
    wanted != after
}
