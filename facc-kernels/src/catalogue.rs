//! The codelets that the runtime has, and what each costs.

use crate::abi::{Cost, Role, SHARED_PRIMES};
use crate::unit::{Isa, Unit};

/// A radix, and the nanoseconds for one vector of points with near inputs and with far ones.
///
/// The times are the means of AVX2 and AVX-512 on one processor, and the narrower units keep the same proportions.
/// `cargo facc tune` measures them for another.
type Row = (u8, f32, f32);

const FIRST: &[Row] = &[
    (1, 1.1, 1.1),
    (2, 1.3, 1.5),
    (3, 1.7, 2.0),
    (4, 1.5, 1.9),
    (5, 2.7, 3.0),
    (6, 2.5, 2.8),
    (7, 2.7, 3.0),
    (8, 2.0, 2.5),
    (9, 4.9, 5.2),
    (10, 3.6, 4.0),
    (11, 4.2, 4.6),
    (12, 3.1, 3.6),
    (13, 4.2, 4.6),
    (14, 3.0, 3.6),
    (15, 2.8, 3.4),
    (16, 2.28, 3.3),
    (32, 2.8, 5.0),
];
const MIDDLE: &[Row] = &[
    (2, 0.9, 0.95),
    (3, 0.97, 1.0),
    (4, 0.92, 1.0),
    (5, 1.27, 1.3),
    (6, 1.14, 1.2),
    (7, 1.84, 1.9),
    (8, 1.18, 1.35),
    (10, 1.6, 1.9),
    (11, 2.7, 2.7),
    (12, 1.4, 1.8),
    (13, 3.15, 3.3),
    (16, 1.75, 2.2),
];
const LAST: &[Row] = &[
    (1, 1.1, 1.1),
    (2, 1.15, 1.5),
    (3, 1.43, 1.7),
    (4, 1.28, 1.6),
    (5, 1.8, 2.0),
    (6, 1.6, 2.0),
    (7, 2.2, 2.5),
    (8, 1.72, 2.3),
    (16, 2.15, 3.4),
];

/// Whether this pass runs on the one codelet that the larger primes share.
pub(crate) fn is_shared(role: Role, radix: usize) -> bool {
    role == Role::Middle && radix >= SHARED_PRIMES[0].into()
}

/// Every codelet that the runtime has for a unit, with its estimated cost. The whole kernels come last.
pub fn costs(unit: Unit) -> Vec<Cost> {
    let slowdown = if is_fallback(unit) { 1.15 } else { 1.0 } / unit.lanes() as f32;
    let shared_primes = SHARED_PRIMES.map(shared_prime_row);
    let whole_kernels = [1, 2, 4, 8, 16, 32, 64, 128].map(whole_kernel_row);
    let tables = [
        (Role::First, FIRST),
        (Role::Middle, MIDDLE),
        (Role::Middle, &shared_primes),
        (Role::Last, LAST),
        (Role::Whole, &whole_kernels),
    ];

    let mut costs = Vec::new();
    for (role, rows) in tables {
        for &(radix, near, far) in rows {
            if has_codelet(unit, role, radix) {
                let factor = slowdown * register_factor(unit, role, radix);
                costs.push(Cost {
                    role,
                    radix,
                    near: near * factor,
                    far: far * factor,
                });
            }
        }
    }
    costs
}

/// With AVX2's sixteen registers, a first pass of radix 8 is the largest that keeps all its values in them.
fn register_factor(unit: Unit, role: Role, radix: u8) -> f32 {
    if (unit.isa, role, radix) == (Isa::Avx2, Role::First, 8) {
        0.9
    } else {
        1.0
    }
}

fn shared_prime_row(radix: u8) -> Row {
    let matrix_time = 0.2 * f32::from(radix);
    (radix, 2.6 + matrix_time, 2.8 + matrix_time)
}

fn whole_kernel_row(points: u8) -> Row {
    let time = 0.6 * f32::from(points.max(2)).log2();
    (points, time, time)
}

/// The lengths of the rows that are transformed whole, several at a time.
pub(crate) fn short_rows(unit: Unit) -> Vec<usize> {
    let mut lengths = vec![4, 6, 8, 10, 12, 16];
    lengths.retain(|points| !is_fallback(unit) && 2 * points >= unit.lanes());
    lengths
}

/// The radices of the passes down the columns of a grid: of the first, which has no twiddles, or of the others.
pub(crate) fn column_radices(has_twiddles: bool) -> &'static [usize] {
    if has_twiddles {
        &[2, 3, 4, 5, 8]
    } else {
        &[2, 3, 4, 5, 8, 16]
    }
}

/// Whether most machines have wider vectors than this unit. Its large composite radices would then add more compile
/// time than speed.
fn is_fallback(unit: Unit) -> bool {
    matches!(unit.isa, Isa::Plain | Isa::Sse2)
}

fn has_codelet(unit: Unit, role: Role, radix: u8) -> bool {
    match role {
        Role::First => first_radices(unit).contains(&radix),
        Role::Middle => !(is_fallback(unit) && [6, 10, 12, 16].contains(&radix)),
        Role::Last => radix <= 5 || (!is_fallback(unit) && radix <= 8) || unit.isa == Isa::Avx512,
        Role::Whole => has_whole_kernel(unit, radix.into()),
    }
}

/// A first radix that is no multiple of the lanes must fill more than half a vector, and at most two.
fn first_radices(unit: Unit) -> &'static [u8] {
    match unit.lanes() {
        1 => &[1, 2, 4],
        2 => &[2, 3, 4, 8],
        4 if is_fallback(unit) => &[3, 4, 8],
        4 => &[3, 4, 5, 7, 8, 16],
        8 => &[5, 6, 7, 8, 11, 13, 15, 16],
        _ => &[9, 10, 11, 12, 13, 14, 15, 16, 32],
    }
}

/// A whole kernel takes at least a square of complex numbers or two of the widest vectors, and at most sixteen vectors.
fn has_whole_kernel(unit: Unit, points: usize) -> bool {
    if unit.lanes() == 1 {
        return points <= 4;
    }

    let pairs = unit.lanes() / 2;
    let least_vectors = if pairs > 4 { 2 } else { pairs };
    let most_vectors = if is_fallback(unit) { 4 } else { 16 };
    points >= (least_vectors * pairs).max(2) && points <= most_vectors * pairs
}
