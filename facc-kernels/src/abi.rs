//! The Rust side of `c/facc_recipe.h` and `c/facc_codelet.h`.
//!
//! The test `abi` of `facc-runtime` compares each item here with those headers.

use std::ffi::{c_int, c_uint, c_void};
use std::ptr;

/// `FACC_MOST_PASSES`: the most passes that a recipe holds.
pub const MOST_PASSES: usize = 23;
/// `FACC_MOST_DENSE`: the longest transform that is computed as a product with its matrix.
pub const MOST_DENSE: usize = 128;
/// `FACC_MOST_ACROSS`: the longest row, and the largest radix, that is transformed with a line in each pair of lanes.
pub const MOST_ACROSS: usize = 16;
/// `FACC_FAR`: the inputs of a butterfly are far if they are at least this many bytes apart.
pub const FAR: usize = 4096;
/// The primes from `FACC_LEAST_PRIME` to `FACC_MOST_PRIME`. Their middle passes share one codelet, which loops over
/// the matrix.
pub const SHARED_PRIMES: [u8; 12] = [17, 19, 23, 29, 31, 37, 41, 43, 47, 53, 59, 61];

/// A `facc_role`: where a codelet stands in a plan.
#[repr(u8)]
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Role {
    /// Reads the caller's input, and writes scratch.
    First,
    /// Works within scratch.
    Middle,
    /// Reads scratch, and writes the caller's output.
    Last,
    /// Does all of a small transform, whose size is the radix.
    Whole,
}

impl Role {
    /// Every role, in the order of their values.
    pub const ALL: [Role; 4] = [Role::First, Role::Middle, Role::Last, Role::Whole];

    /// The name in symbols and tuning files.
    pub fn name(self) -> &'static str {
        match self {
            Role::First => "first",
            Role::Middle => "middle",
            Role::Last => "last",
            Role::Whole => "whole",
        }
    }
}

/// A `facc_cost`: the nanoseconds that a codelet takes for each point.
#[repr(C)]
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Cost {
    /// Where the codelet stands in a plan.
    pub role: Role,
    /// The size of its butterfly.
    pub radix: u8,
    /// The time when the inputs of a butterfly are less than [`FAR`] bytes apart.
    pub near: f32,
    /// The time when they are further apart.
    pub far: f32,
}

/// The values of `facc_method`, which are the variants of [`Plan`](crate::Plan).
#[expect(missing_docs, reason = "`Plan` describes them")]
pub mod method {
    pub const WHOLE: u8 = 0;
    pub const PASSES: u8 = 1;
    pub const DENSE: u8 = 2;
    pub const RADER: u8 = 3;
    pub const BLUESTEIN: u8 = 4;
}

/// A `facc_recipe`: a [`Plan`](crate::Plan) in the form that the runtime takes.
#[repr(C)]
#[derive(Clone, Copy, Debug, Default)]
#[expect(missing_docs, reason = "the header describes the members")]
pub struct Recipe {
    pub length: u32,
    pub method: u8,
    pub isa: u8,
    pub block: u8,
    pub padded: u8,
    pub tile: u8,
    pub count: u8,
    pub radix: [u8; MOST_PASSES],
}

/// A `facc_pass`: the bounds and strides of one codelet's loops, and its tables.
#[repr(C)]
#[derive(Clone, Copy)]
#[expect(missing_docs, reason = "the header describes the members")]
pub struct Pass {
    pub count: usize,
    pub groups: usize,
    pub stride: usize,
    pub gap: usize,
    pub half: usize,
    pub step: usize,
    pub steps: usize,
    pub table: *const c_void,
    pub reversed: *const c_uint,
    pub radix: usize,
    pub roots: *const c_void,
    pub natural_table: *const c_void,
    pub fetches: usize,
}

impl Pass {
    pub(crate) const EMPTY: Pass = Pass {
        count: 0,
        groups: 0,
        stride: 0,
        gap: 0,
        half: 0,
        step: 0,
        steps: 0,
        table: ptr::null(),
        reversed: ptr::null(),
        radix: 0,
        roots: ptr::null(),
        natural_table: ptr::null(),
        fetches: 0,
    };
}

// The build script compiles these under names of their own, so that a program can link the runtime's too.
unsafe extern "C" {
    /// `facc_lay_out`. It writes one pass for each radix of the recipe.
    pub fn facc2_host_lay_out(
        recipe: &Recipe,
        width: usize,
        lanes: usize,
        passes: *mut Pass,
    ) -> c_uint;

    /// `facc_estimate`. It reads `count` costs.
    pub fn facc2_host_estimate(
        points: usize,
        width: usize,
        lanes: usize,
        reverses: c_int,
        costs: *const Cost,
        count: usize,
        recipe: &mut Recipe,
    ) -> f32;
}
