//! The least program that calls the FFT through FACC.

#![no_std]
#![no_main]

use core::hint::black_box;

firmware::start!(|| {
    let mut z = [1.0; 16];
    // SAFETY: the array has eight pairs.
    unsafe { firmware::fast::fft(z.as_mut_ptr(), black_box(8), black_box(0)) }
});
