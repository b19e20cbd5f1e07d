//! The runtime's own C kernels, which stand in for rustfft where that would be unoptimised.

use crate::abi::{Kernel, Scalar};
use std::{ffi::c_int, mem::MaybeUninit};

unsafe extern "C" {
    fn facc2_portable_kernel(points: usize, scalar: Scalar, kernel: *mut Kernel) -> c_int;
}

pub(crate) fn kernel(points: usize, scalar: Scalar) -> Option<Kernel> {
    let mut kernel = MaybeUninit::uninit();
    // SAFETY: the planner passes no size of zero, and the kernel is filled if the result is non-zero.
    unsafe { (facc2_portable_kernel(points, scalar, kernel.as_mut_ptr()) != 0).then(|| kernel.assume_init()) }
}
