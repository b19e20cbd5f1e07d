//! Moves samples into and out of the bytes of a call's buffers.

use super::signal::{Samples, noise};
use crate::scan::Scalar;
use crate::spec::Layout;
use std::sync::LazyLock;

/// `count` ordinary numbers. Each `stream` gives others.
pub(crate) fn garbage(scalar: Scalar, count: usize, stream: usize) -> Vec<u8> {
    /// A prime, so that the period fits no transform.
    const PERIOD: usize = 4099;
    static POOLS: LazyLock<[Vec<u8>; 2]> = LazyLock::new(|| {
        let numbers = noise(PERIOD, u64::from(u32::MAX), Scalar::F64);
        let singles = numbers.iter().flat_map(|[value, _]| (*value as f32).to_ne_bytes());
        [singles.collect(), numbers.iter().flat_map(|[value, _]| value.to_ne_bytes()).collect()]
    });
    let pool = &POOLS[scalar.pick(0, 1)];
    let (start, bytes) = (stream * 601 % PERIOD * scalar.bytes(), count * scalar.bytes());
    let mut filled = Vec::with_capacity(bytes);
    let mut rest = &pool[start..];
    while filled.len() < bytes {
        filled.extend_from_slice(&rest[..rest.len().min(bytes - filled.len())]);
        rest = pool;
    }
    filled
}

pub(crate) fn read(buffers: &[&[u8]], layout: &Layout, scalar: Scalar, points: usize) -> Samples {
    let mut samples = vec![[0.0; 2]; layout.count.at(points)];
    for (part, lane) in [layout.re, layout.im].into_iter().enumerate() {
        let (bytes, mut at) = (buffers[lane.array], lane.offset.at(points) * scalar.bytes());
        let stride = layout.step * scalar.bytes();
        for sample in &mut samples {
            sample[part] = match (scalar, &bytes[at..]) {
                (Scalar::F32, &[a, b, c, d, ..]) => f32::from_ne_bytes([a, b, c, d]).into(),
                (Scalar::F64, &[a, b, c, d, e, f, g, h, ..]) => f64::from_ne_bytes([a, b, c, d, e, f, g, h]),
                _ => f64::NAN,
            };
            at += stride;
        }
    }
    samples
}

pub(super) fn write(buffers: &mut [Vec<u8>], layout: &Layout, scalar: Scalar, samples: &Samples) {
    for (part, lane) in [layout.re, layout.im].into_iter().enumerate() {
        let (bytes, mut at) = (&mut buffers[lane.array][..], lane.offset.at(samples.len()) * scalar.bytes());
        let stride = layout.step * scalar.bytes();
        for sample in samples {
            match (scalar, &mut bytes[at..]) {
                (Scalar::F32, [a, b, c, d, ..]) => [*a, *b, *c, *d] = (sample[part] as f32).to_ne_bytes(),
                (_, place) => place[..8].copy_from_slice(&sample[part].to_ne_bytes()),
            }
            at += stride;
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
    points: usize,
) -> bool {
    let lanes: Vec<_> = [layout.re, layout.im].into_iter().filter(|lane| lane.array == index).collect();
    let (width, count) = (scalar.bytes(), layout.count.at(points));
    if lanes.len() * count * width == before.len() {
        return false;
    }
    let mut wanted = before.to_vec();
    for at in lanes.iter().flat_map(|lane| (0..count).map(|k| (lane.offset.at(points) + k * layout.step) * width)) {
        wanted[at..at + width].copy_from_slice(&after[at..at + width]);
    }
    wanted != after
}
