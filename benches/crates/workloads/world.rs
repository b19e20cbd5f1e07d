//! Analyses ten seconds of voice into pitch, envelope and aperiodicity, and synthesises it again.

mod common;

use subject::*;

const RATE: i32 = 16000;

fn main() {
    let input: Vec<f64> = common::sound(RATE.into(), 10.0)
        .into_iter()
        .map(f64::from)
        .collect();
    common::run(|| resynthesise(&input));
}

#[rustfmt::skip]
fn resynthesise(input: &[f64]) -> Vec<f64> {
    let x = input.as_ptr();
    let length = input.len() as i32;

    // SAFETY: every array has the length that the library names for it.
    unsafe {
        let dio = DioOption::new();
        let trick = CheapTrickOption::new(RATE);
        let d4c = D4COption::new();
        let frames = GetSamplesForDIO(RATE, length, dio.frame_period);
        let size = trick.fft_size;

        let mut times = vec![0.0; frames as usize];
        let mut rough_pitch = times.clone();
        let mut pitch = times.clone();
        Dio(x, length, RATE, &dio, times.as_mut_ptr(), rough_pitch.as_mut_ptr());
        StoneMask(x, length, RATE, times.as_ptr(), rough_pitch.as_ptr(), frames, pitch.as_mut_ptr());

        // The library takes a spectrogram as a pointer to each of its rows.
        let mut envelope_rows = vec![vec![0.0; size as usize / 2 + 1]; frames as usize];
        let mut noise_rows = envelope_rows.clone();
        let mut envelope: Vec<*mut f64> = envelope_rows.iter_mut().map(Vec::as_mut_ptr).collect();
        let mut noise: Vec<*mut f64> = noise_rows.iter_mut().map(Vec::as_mut_ptr).collect();
        CheapTrick(x, length, RATE, times.as_ptr(), pitch.as_ptr(), frames, &trick, envelope.as_mut_ptr());
        D4C(x, length, RATE, times.as_ptr(), pitch.as_ptr(), frames, size, &d4c, noise.as_mut_ptr());

        let mut output = vec![0.0; input.len()];
        Synthesis(
            pitch.as_ptr(), frames, envelope.as_ptr().cast(), noise.as_ptr().cast(), size,
            dio.frame_period, RATE, length, output.as_mut_ptr(),
        );
        output
    }
}
