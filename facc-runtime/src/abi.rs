//! The Rust side of `include/facc_backend.h`.

use core::ffi::c_int;

unsafe extern "C" {
    pub safe fn facc2_warm_up(points: usize) -> c_int;
    pub safe fn facc2_set_enabled(enabled: c_int);
}
