//! Resamples two minutes from 48 to 96 kHz.

mod common;

use std::ptr::{null, null_mut};

fn main() {
    let input = common::sound(48000.0, 120.0);
    let mut output = vec![1f32; 2 * input.len()];
    common::run(|| {
        // SAFETY: each block is as long as its count says, and null asks for the defaults.
        unsafe {
            let resampler =
                subject::soxr_create(48000.0, 96000.0, 1, null_mut(), null(), null(), null());
            for (from, to) in input.chunks(4096).zip(output.chunks_mut(8192)) {
                let mut taken = 0;
                let mut given = 0;
                subject::soxr_process(
                    resampler,
                    from.as_ptr().cast(),
                    from.len(),
                    &mut taken,
                    to.as_mut_ptr().cast(),
                    to.len(),
                    &mut given,
                );
                to[given..].fill(0.0);
            }
        }
        output.iter().step_by(97).copied().map(f64::from).collect()
    });
}
