//! The codelets that the runtime has, and what each costs.

use crate::unit::{Isa, Unit};

/// Where a codelet stands in a plan. The values are those of `facc_role`.
#[repr(u8)]
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Role {
    /// From the caller's input to scratch.
    First,
    /// In scratch.
    Middle,
    /// From scratch to the caller's output.
    Last,
    /// All of a small transform, whose size is the radix.
    Whole,
}

/// A `facc_cost`: nanoseconds for each point that a codelet takes.
#[repr(C)]
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Cost {
    /// Where it stands.
    pub role: Role,
    /// The size of its butterfly.
    pub radix: u8,
    /// When the inputs of a butterfly are less than 4096 bytes apart.
    pub near: f32,
    /// When they are further.
    pub far: f32,
}

/// By radix, nanoseconds for a vector's worth of points, near and far. They are the means of AVX2 and AVX-512 on one
/// processor, and the narrower units keep the same proportions. `cargo facc tune` measures them for another.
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
    (10, 1.7, 1.9),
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

/// Middle passes that share one codelet, which loops over the matrix: from `FACC_LEAST_PRIME` to `FACC_MOST_PRIME`.
const PRIMES: [u8; 12] = [17, 19, 23, 29, 31, 37, 41, 43, 47, 53, 59, 61];

pub(crate) fn is_shared(role: Role, radix: usize) -> bool {
    role == Role::Middle && radix >= PRIMES[0].into()
}

/// Every codelet that the runtime has for a unit, with its estimated cost.
pub fn costs(unit: Unit) -> Vec<Cost> {
    let lanes = unit.lanes();
    // Where there are wider vectors, the large composite radices would add more compile time than speed.
    let is_minor = matches!(unit.isa, Isa::Plain | Isa::Sse2);
    let slowdown = if is_minor { 1.15 } else { 1.0 } / lanes as f32;
    // A first radix that is no multiple of the lanes must fill more than half a vector, and at most two.
    let firsts: &[u8] = match (lanes, is_minor) {
        (1, _) => &[1, 2, 4],
        (2, _) => &[2, 3, 4, 8],
        (4, true) => &[3, 4, 8],
        (4, false) => &[3, 4, 5, 7, 8, 16],
        (8, _) => &[5, 6, 7, 8, 11, 13, 15, 16],
        _ => &[9, 10, 11, 12, 13, 14, 15, 16, 32],
    };
    let has = |role: Role, radix: u8| match role {
        Role::First => firsts.contains(&radix),
        Role::Middle => !(is_minor && [6, 10, 12, 16].contains(&radix)),
        _ => radix <= 5 || (!is_minor && radix <= 8) || unit.isa == Isa::Avx512,
    };
    let mut all = Vec::new();
    let shared = PRIMES.map(|radix| {
        (
            radix,
            2.6 + 0.2 * f32::from(radix),
            2.8 + 0.2 * f32::from(radix),
        )
    });
    for (role, table) in [
        (Role::First, FIRST),
        (Role::Middle, MIDDLE),
        (Role::Middle, &shared),
        (Role::Last, LAST),
    ] {
        let cost = |&(radix, near, far): &Row| Cost {
            role,
            radix,
            near: near * slowdown,
            far: far * slowdown,
        };
        all.extend(
            table
                .iter()
                .filter(|(radix, ..)| has(role, *radix))
                .map(cost),
        );
    }
    // A whole kernel takes at least a square of pairs or two of the widest vectors, and at most sixteen vectors.
    let pairs = lanes.div_ceil(2);
    let wholes = (0..8)
        .map(|power| 1u8 << power)
        .filter(|points| match usize::from(*points) {
            points if lanes == 1 => points <= 4,
            points => {
                points >= (pairs * if pairs > 4 { 2 } else { pairs }).max(2)
                    && points <= if is_minor { 4 } else { 16 } * pairs
            }
        });
    let time = |radix: u8| 0.6 * f32::from(radix.max(2)).log2() * slowdown;
    all.extend(wholes.map(|radix| Cost {
        role: Role::Whole,
        radix,
        near: time(radix),
        far: time(radix),
    }));
    all
}
