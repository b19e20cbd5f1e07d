//! The functions that the build script accelerated, behind one signature.

use std::ffi::c_void;

pub type Call = unsafe extern "C" fn(plan: *mut c_void, arrays: *const *mut u8);

/// As `facc-build`'s `emit/harness.rs` writes it.
#[repr(C)]
pub struct Harness {
    pub make_plan: extern "C" fn() -> *mut c_void,
    pub original: Call,
    pub adapter: Call,
    pub points: usize,
    pub real: usize,
    pub scalar_bytes: usize,
    /// Whether the data is interleaved, in order and unscaled, as the back ends have it.
    pub matches: usize,
    pub in_place: usize,
    /// A bit for each array whose input a call overwrites.
    pub spoilt: usize,
    pub bytes: [usize; 6],
}

pub struct Library {
    pub name: &'static str,
    /// Of the whole build: synthesis, verification and compilation.
    pub seconds: f64,
    pub megabytes: u64,
    pub functions: Vec<(&'static str, &'static Harness)>,
}

include!(concat!(env!("OUT_DIR"), "/libraries.rs"));
