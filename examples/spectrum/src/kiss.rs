//! A safe wrapper for KISS FFT that can call either version of the transform, so that the two can be compared.

use std::ffi::{c_int, c_void};
use std::ptr::{NonNull, null_mut};

pub type Complex = [f32; 2];

unsafe extern "C" {
    fn kiss_fft_alloc(
        points: c_int,
        inverse: c_int,
        memory: *mut c_void,
        bytes: *mut usize,
    ) -> *mut c_void;
    fn free(block: *mut c_void);
    #[link_name = "kiss_fft"]
    fn original(plan: *mut c_void, input: *const Complex, output: *mut Complex);
    #[facc::accelerate]
    fn kiss_fft(plan: *mut c_void, input: *const Complex, output: *mut Complex);
}

#[derive(Clone, Copy)]
pub enum Version {
    Original,
    Accelerated,
}

/// A plan for forward transforms of `N` points.
pub struct Fft<const N: usize>(NonNull<c_void>);

impl<const N: usize> Fft<N> {
    pub fn new() -> Self {
        // SAFETY: with two null pointers, it allocates the plan itself.
        let plan = unsafe { kiss_fft_alloc(N as c_int, 0, null_mut(), null_mut()) };
        Fft(NonNull::new(plan).expect("memory for a plan"))
    }

    pub fn run(&self, version: Version, input: &[Complex; N], output: &mut [Complex; N]) {
        let function = match version {
            Version::Original => original,
            Version::Accelerated => kiss_fft,
        };
        // SAFETY: the plan is alive, and was made for arrays of this length.
        unsafe { function(self.0.as_ptr(), input.as_ptr(), output.as_mut_ptr()) }
    }
}

impl<const N: usize> Drop for Fft<N> {
    fn drop(&mut self) {
        // SAFETY: the plan is one block from `malloc`.
        unsafe { free(self.0.as_ptr()) }
    }
}
