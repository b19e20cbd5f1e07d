//! The Rust side of `facc_native.h`. The runtime's `tests/abi` compares it with the header.

use facc_kernels::Recipe;
use facc_runtime::abi::Allocator;
use std::ffi::{c_int, c_uint, c_void};

/// A `facc_native`: a plan, which only the runtime looks into.
#[repr(C)]
pub struct Native {
    _opaque: [u8; 0],
}

unsafe extern "C" {
    pub safe fn facc2_link_everything();
    pub safe fn facc2_native_has(isa: c_uint) -> c_int;
    pub safe fn facc2_native_estimate(points: usize, scalar: c_uint, recipe: &mut Recipe) -> f32;
    pub fn facc2_native_plan(
        points: usize,
        scalar: c_uint,
        recipe: &Recipe,
        memory: &Allocator,
    ) -> *const Native;
    pub fn facc2_native_scratch(plan: *const Native) -> usize;
    pub fn facc2_native_run(
        plan: *const Native,
        sign: c_int,
        input: *const c_void,
        output: *mut c_void,
        scratch: *mut c_void,
    );
    pub fn facc2_native_pass(
        plan: *const Native,
        index: c_uint,
        input: *const c_void,
        output: *mut c_void,
        scratch: *mut c_void,
    );
}
