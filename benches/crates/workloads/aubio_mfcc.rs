//! Takes 13 cepstral coefficients from 40 mel bands, over four minutes. The results are in hundreds.

mod common;

use subject::{aubio_mfcc_do, aubio_pvoc_do, fvec_t, new_aubio_mfcc, new_aubio_pvoc, new_cvec};

const WINDOW: u32 = 1024;
const HOP: u32 = 512;

fn vector(numbers: &mut [f32]) -> fvec_t {
    fvec_t {
        length: numbers.len() as u32,
        data: numbers.as_mut_ptr(),
    }
}

fn main() {
    let mut input = common::sound(44100.0, 240.0);
    // SAFETY: each vector is as long as it says, and as the objects are made for.
    common::run(|| unsafe {
        let vocoder = new_aubio_pvoc(WINDOW, HOP);
        let spectrum = new_cvec(WINDOW);
        let mfcc = new_aubio_mfcc(WINDOW, 40, 13, 44100);

        let mut results = Vec::new();
        for hop in input.chunks_exact_mut(HOP as usize) {
            let mut coefficients = [0.0; 13];
            aubio_pvoc_do(vocoder, &vector(hop), spectrum);
            aubio_mfcc_do(mfcc, spectrum, &mut vector(&mut coefficients));
            results.extend(coefficients.map(|it| f64::from(it) / 100.0));
        }
        results
    });
}
