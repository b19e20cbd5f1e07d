//! What the firmware's programs share: the C, and a way to start, print and stop on either board.

#![no_std]

#[cfg(feature = "model")]
pub mod runtime;
#[cfg(feature = "model")]
pub mod subjects;

pub use semihosting::{println, process::exit};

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
        #[cfg_attr(feature = "powerquad", cortex_m_rt::entry)]
        #[cfg_attr(feature = "ffta", unsafe(no_mangle))]
        fn main() -> ! {
            ($run)();
            $crate::exit(0)
        }
    };
}
