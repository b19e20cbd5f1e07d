//! Moves samples into and out of the bytes of a call's buffers.
//!
//! The inner loops use slice patterns and plain indices, which are quick in an unoptimised build script.

use super::signal::noise;
use crate::ir::Scalar;
use crate::operator::samples::{Samples, scaled};
use crate::operator::{Shape, SizeExpr};
use crate::spec::{Axes, Lane, Operand, Pitch};
use std::sync::LazyLock;

/// How many numbers of garbage there are before they repeat. It is a prime, so that it fits no transform.
const PERIOD: usize = 8191;

static NUMBERS: LazyLock<Samples> =
    LazyLock::new(|| noise(PERIOD, u64::from(u32::MAX), Scalar::F64));
static FLOATS: LazyLock<Vec<u8>> = LazyLock::new(|| encode(Scalar::F32, &NUMBERS));
static DOUBLES: LazyLock<Vec<u8>> = LazyLock::new(|| encode(Scalar::F64, &NUMBERS));

/// `count` ordinary numbers. Each `stream` gives others. Integers are at about `level` of full scale.
pub(crate) fn garbage(scalar: Scalar, count: usize, stream: usize, level: f64) -> Vec<u8> {
    let integers;
    let pool: &[u8] = match scalar {
        Scalar::F32 => &FLOATS,
        Scalar::F64 => &DOUBLES,
        Scalar::I16 | Scalar::I32 => {
            integers = encode(scalar, &scaled(&NUMBERS, level * scalar.full_scale()));
            &integers
        }
    };

    let start = stream * 1201 % PERIOD * scalar.bytes();
    let bytes = count * scalar.bytes();
    let mut filled = Vec::with_capacity(bytes);
    let mut rest = &pool[start..];
    while filled.len() < bytes {
        let taken = rest.len().min(bytes - filled.len());
        filled.extend_from_slice(&rest[..taken]);
        rest = pool;
    }
    filled
}

pub(crate) fn encode(scalar: Scalar, numbers: &[f64]) -> Vec<u8> {
    let mut bytes = vec![0; numbers.len() * scalar.bytes()];
    for (place, number) in bytes.chunks_mut(scalar.bytes()).zip(numbers) {
        store(place, scalar, *number);
    }
    bytes
}

pub(crate) fn decode(scalar: Scalar, bytes: &[u8]) -> Samples {
    let whole_buffer = Operand {
        re: Lane {
            array: 0,
            offset: SizeExpr::default(),
        },
        im: None,
        step: 1,
        stride: None,
        pitch: Pitch::Spaced(SizeExpr::POINTS, None),
        count: SizeExpr::POINTS,
        axes: Axes::ROWS_OF_POINTS,
    };
    let shape = Shape::line(bytes.len() / scalar.bytes());
    read(&[bytes], &whole_buffer, scalar, &shape)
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

/// The number that the bytes start with, or NaN if there are too few.
fn load(place: &[u8], scalar: Scalar) -> f64 {
    match (scalar, place) {
        (Scalar::F32, &[a, b, c, d, ..]) => f32::from_ne_bytes([a, b, c, d]).into(),
        (Scalar::F64, &[a, b, c, d, e, f, g, h, ..]) => {
            f64::from_ne_bytes([a, b, c, d, e, f, g, h])
        }
        (Scalar::I16, &[a, b, ..]) => i16::from_ne_bytes([a, b]).into(),
        (Scalar::I32, &[a, b, c, d, ..]) => i32::from_ne_bytes([a, b, c, d]).into(),
        _ => f64::NAN,
    }
}

/// The index of the first number of a lane in each row, in a buffer of so many numbers.
pub(crate) fn row_starts(
    operand: &Operand,
    lane: Lane,
    shape: &Shape,
    numbers: usize,
) -> impl Iterator<Item = usize> + use<> {
    let offset = lane.offset.at(operand.size_at(shape));
    let rows = operand.rows_at(shape);
    let pitch = operand.pitch_at(shape);

    // Rows with pointers lie in reverse, so that code that ignores the pointers gets them wrong.
    (0..rows).map(move |row| match pitch {
        Some(pitch) => offset + row * pitch,
        None => offset + (rows - 1 - row) * (numbers / rows),
    })
}

/// An operand's numbers row by row, with the lanes interleaved. What lies beyond a buffer is NaN.
pub(crate) fn read(buffers: &[&[u8]], operand: &Operand, scalar: Scalar, shape: &Shape) -> Samples {
    let width = scalar.bytes();
    let stride = operand.step_at(shape) * width;
    let lanes = operand.lanes().count();
    let row_length = operand.count_at(shape) * lanes;

    let mut samples = vec![f64::NAN; operand.numbers(shape)];
    for (part, lane) in operand.lanes().enumerate() {
        let numbers = buffers[lane.array].len() / width;
        for (row, start) in row_starts(operand, lane, shape, numbers).enumerate() {
            let bytes = buffers[operand.array_of(lane, row)];
            let row = &mut samples[row * row_length..][..row_length];
            let mut at = start * width;
            let mut index = part;
            while index < row_length && at < bytes.len() {
                row[index] = load(&bytes[at..], scalar);
                at += stride;
                index += lanes;
            }
        }
    }
    samples
}

/// The reverse of [`read`].
pub(super) fn write(
    buffers: &mut [Vec<u8>],
    operand: &Operand,
    scalar: Scalar,
    shape: &Shape,
    samples: &[f64],
) {
    let width = scalar.bytes();
    let stride = operand.step_at(shape) * width;
    let lanes = operand.lanes().count();
    let row_length = operand.count_at(shape) * lanes;

    for (part, lane) in operand.lanes().enumerate() {
        let numbers = buffers[lane.array].len() / width;
        for (row, start) in row_starts(operand, lane, shape, numbers).enumerate() {
            let bytes = &mut buffers[operand.array_of(lane, row)][..];
            let row = &samples[row * row_length..][..row_length];
            let mut at = start * width;
            let mut index = part;
            while index < row_length {
                store(&mut bytes[at..], scalar, row[index]);
                at += stride;
                index += lanes;
            }
        }
    }
}

/// Whether the buffer of `array` has changed anywhere but in the lanes of `operand`.
pub(super) fn differs_beside(
    before: &[u8],
    after: &[u8],
    operand: &Operand,
    array: usize,
    scalar: Scalar,
    shape: &Shape,
) -> bool {
    let width = scalar.bytes();
    let count = operand.count_at(shape);
    let step = operand.step_at(shape);

    let mut starts = Vec::new();
    for lane in operand.lanes() {
        for (row, start) in row_starts(operand, lane, shape, before.len() / width).enumerate() {
            if operand.array_of(lane, row) == array {
                starts.push(start);
            }
        }
    }
    let lanes_fill_it = starts.len() * count * width == before.len();
    if lanes_fill_it {
        return false;
    }

    let mut wanted = before.to_vec();
    for start in starts {
        for index in 0..count {
            let at = (start + index * step) * width;
            wanted[at..at + width].copy_from_slice(&after[at..at + width]);
        }
    }
    wanted != after
}
