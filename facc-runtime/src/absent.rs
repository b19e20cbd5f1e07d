//! Stands in for the C where that cannot be built. No adapter is linked then, so there is nothing to prepare or count.

use core::ffi::{c_int, c_uint};
use core::ptr::null_mut;
use core::sync::atomic::AtomicPtr;

#[unsafe(no_mangle)]
extern "C" fn facc2_warm_up(_points: usize) -> c_int {
    0
}

#[unsafe(no_mangle)]
extern "C" fn facc2_begin_rehearsal() {}

#[unsafe(no_mangle)]
extern "C" fn facc2_end_rehearsal() -> c_int {
    0
}

#[unsafe(no_mangle)]
extern "C" fn facc2_set_real_time(_is_on: c_int) {}

#[unsafe(no_mangle)]
extern "C" fn facc2_set_widest_vectors(_bits: c_uint) {}

#[unsafe(no_mangle)]
extern "C" fn facc2_set_enabled(_enabled: c_int) {}

#[unsafe(export_name = "facc2_counters")]
static COUNTERS: AtomicPtr<crate::abi::Counter> = AtomicPtr::new(null_mut());
