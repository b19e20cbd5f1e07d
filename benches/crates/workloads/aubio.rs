//! Tracks the pitch of two minutes with `yinfft`. The results are in kilohertz.

mod common;

use subject::{aubio_pitch_do, fvec_t, new_aubio_pitch};

fn main() {
    let mut input = common::sound(44100.0, 120.0);
    common::run(|| {
        // SAFETY: the name ends in NUL.
        let tracker = unsafe { new_aubio_pitch(c"yinfft".as_ptr(), 2048, 512, 44100) };

        let mut pitches = Vec::new();
        for hop in input.chunks_exact_mut(512) {
            let mut hertz = 0.0;
            let samples = fvec_t {
                length: 512,
                data: hop.as_mut_ptr(),
            };
            let mut pitch = fvec_t {
                length: 1,
                data: &mut hertz,
            };
            // SAFETY: each vector is as long as it says.
            unsafe { aubio_pitch_do(tracker, &samples, &mut pitch) };
            pitches.push(f64::from(hertz) / 1000.0);
        }
        pitches
    });
}
