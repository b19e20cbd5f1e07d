//! What the firmware's programs share: the C, and a way to start, print and stop on either board.

#![cfg_attr(target_os = "none", no_std)]

#[cfg(feature = "model")]
pub mod runtime;
#[cfg(feature = "model")]
pub mod subjects;

#[cfg(target_os = "none")]
pub use semihosting::{println, process::exit};
#[cfg(not(target_os = "none"))]
pub use std::{println, process::exit};

use core::ffi::c_int;

/// The vendored FFT, on the engine where that can take it.
pub mod fast {
    use super::*;

    #[facc::accelerate]
    unsafe extern "C" {
        pub fn fft(z: *mut f32, n: c_int, inverse: c_int);
    }
}

/// The same as it was written.
pub mod original {
    use super::*;

    unsafe extern "C" {
        pub fn fft(z: *mut f32, n: c_int, inverse: c_int);
    }
}

/// Makes a function the program.
#[macro_export]
macro_rules! start {
    ($run:expr) => {
        #[cfg_attr(target_os = "none", cortex_m_rt::entry)]
        fn main() -> ! {
            ($run)();
            $crate::exit(0)
        }
    };
}
