//! What the checks use of the runtime's C directly. The test `abi` of `facc-runtime` compares it with the headers.

use core::ffi::{c_char, c_int, c_uint};

/// A `facc_model_state`: what the engine's model has done, and how it is to misbehave.
#[repr(C)]
pub struct Model {
    pub runs: c_uint,
    pub rejections: c_uint,
    pub failures: c_uint,
    pub is_idle: c_uint,
}

unsafe extern "C" {
    pub static mut facc_model: Model;
    pub fn facc2_engine_begin(fixed: *mut c_char, bytes: usize) -> *mut c_char;
    pub fn facc2_engine_end(work: *mut c_char, done: c_int) -> c_int;
}
