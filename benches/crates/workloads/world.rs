//! Analyses ten seconds of voice into pitch, envelope and aperiodicity, and synthesises it again.

mod common;

use subject::*;

fn main() {
    let input: Vec<f64> = common::sound(16000.0, 10.0)
        .into_iter()
        .map(f64::from)
        .collect();
    let (x, length, rate) = (input.as_ptr(), input.len() as i32, 16000);
    // SAFETY: every array has the length that the library names for it.
    common::run(|| unsafe {
        let (dio, trick, d4c) = (
            DioOption::new(),
            CheapTrickOption::new(rate),
            D4COption::new(),
        );
        let (frames, size) = (
            GetSamplesForDIO(rate, length, dio.frame_period),
            trick.fft_size,
        );
        let [mut times, mut rough, mut pitch] = [(); 3].map(|()| vec![0.0; frames as usize]);
        let mut tables = [(); 2].map(|()| vec![vec![0.0; size as usize / 2 + 1]; frames as usize]);
        let [mut envelope, mut noise] = tables
            .each_mut()
            .map(|rows| rows.iter_mut().map(Vec::as_mut_ptr).collect::<Vec<_>>());
        let mut output = vec![0.0; input.len()];
        Dio(
            x,
            length,
            rate,
            &dio,
            times.as_mut_ptr(),
            rough.as_mut_ptr(),
        );
        StoneMask(
            x,
            length,
            rate,
            times.as_ptr(),
            rough.as_ptr(),
            frames,
            pitch.as_mut_ptr(),
        );
        CheapTrick(
            x,
            length,
            rate,
            times.as_ptr(),
            pitch.as_ptr(),
            frames,
            &trick,
            envelope.as_mut_ptr(),
        );
        D4C(
            x,
            length,
            rate,
            times.as_ptr(),
            pitch.as_ptr(),
            frames,
            size,
            &d4c,
            noise.as_mut_ptr(),
        );
        Synthesis(
            pitch.as_ptr(),
            frames,
            envelope.as_ptr().cast(),
            noise.as_ptr().cast(),
            size,
            dio.frame_period,
            rate,
            length,
            output.as_mut_ptr(),
        );
        output
    });
}
