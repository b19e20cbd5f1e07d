//! Resamples ten seconds of stereo from 44.1 to 48 kHz, at libsamplerate's best quality.

mod common;

use subject::{SRC_DATA, SRC_SINC_BEST_QUALITY, src_simple};

fn main() {
    // The right channel is the left one backwards.
    let left = common::sound(44100.0, 10.0);
    let mut input = Vec::new();
    for (one, other) in left.iter().zip(left.iter().rev()) {
        input.extend([*one, *other]);
    }

    let mut output = vec![0.0; 2 * 480_000];
    common::run(|| {
        let mut data = SRC_DATA {
            data_in: input.as_ptr(),
            data_out: output.as_mut_ptr(),
            input_frames: (input.len() / 2) as _,
            output_frames: (output.len() / 2) as _,
            src_ratio: 48000.0 / 44100.0,
            ..SRC_DATA::default()
        };
        // SAFETY: each array has as many frames of two channels as `data` says.
        let status = unsafe { src_simple(&mut data, SRC_SINC_BEST_QUALITY as _, 2) };
        assert_eq!(status, 0);

        let made = &output[..2 * data.output_frames_gen as usize];
        made.iter().copied().map(f64::from).collect()
    });
}
