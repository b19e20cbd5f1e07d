//! The same as `with`, but for FACC. The difference in their sizes is what FACC adds.

#![no_std]
#![no_main]

use core::hint::black_box;

firmware::start!(|| {
    let mut z = [1.0; 16];
    // SAFETY: the array has eight pairs.
    unsafe { firmware::original::fft(z.as_mut_ptr(), black_box(8), black_box(0)) }
});
