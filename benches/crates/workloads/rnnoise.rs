//! Denoises twenty seconds.

mod common;

fn main() {
    let input: Vec<f32> = common::sound(48000.0, 20.0)
        .iter()
        .map(|sample| sample * 32768.0)
        .collect();
    let mut output = vec![0.0; input.len()];
    common::run(|| {
        // SAFETY: null asks for the built-in model, and a frame has 480 samples.
        unsafe {
            let state = subject::rnnoise_create(std::ptr::null_mut());
            for (from, to) in input.chunks_exact(480).zip(output.chunks_exact_mut(480)) {
                subject::rnnoise_process_frame(state, to.as_mut_ptr(), from.as_ptr());
            }
        }
        output
            .iter()
            .map(|sample| f64::from(*sample) / 32768.0)
            .collect()
    });
}
