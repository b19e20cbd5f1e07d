//! What the runtime's C asks of its host.

use crate::abi::{Kernel, Plan, Scalar};
use crate::{backend, cache, scratch};
use std::ffi::{c_int, c_void};
use std::{alloc, mem::MaybeUninit, panic, ptr};

unsafe extern "C" {
    fn facc2_plan_init(plan: *mut Plan, points: usize, scalar: Scalar) -> c_int;
}

impl Plan {
    pub fn new(points: usize, scalar: Scalar) -> Option<Plan> {
        let mut plan = MaybeUninit::uninit();
        // SAFETY: the function takes any size, and has filled the plan if it returns non-zero.
        unsafe { (facc2_plan_init(plan.as_mut_ptr(), points, scalar) != 0).then(|| plan.assume_init()) }
    }
}

#[unsafe(no_mangle)]
extern "C" fn facc2_backend_kernel(points: usize, scalar: Scalar, kernel: &mut MaybeUninit<Kernel>) -> c_int {
    let made = panic::catch_unwind(|| backend::kernel(points, scalar)).ok().flatten();
    made.map(|made| kernel.write(made)).is_some().into()
}

#[unsafe(no_mangle)]
extern "C" fn facc2_plan_for(points: usize, scalar: Scalar) -> Option<&'static Plan> {
    cache::plan(points, scalar)
}

#[unsafe(no_mangle)]
extern "C" fn facc2_thread_scratch(bytes: usize) -> *mut u8 {
    scratch::reserve(bytes)
}

/// The tables of FACC's own kernels come from the program's global allocator.
#[unsafe(no_mangle)]
unsafe extern "C" fn facc2_plan_memory(_context: *mut c_void, block: *mut u8, bytes: usize) -> *mut u8 {
    let Ok(layout) = alloc::Layout::from_size_align(bytes.max(1), 64) else { return ptr::null_mut() };
    // SAFETY: the layout is not empty, and a block comes back once, with the size that it was given for.
    unsafe {
        if block.is_null() {
            return alloc::alloc(layout);
        }
        alloc::dealloc(block, layout);
    }
    ptr::null_mut()
}
