//! Cancels an echo and suppresses the noise in two minutes at 16 kHz.

mod common;

fn main() {
    let played = common::whole(&common::sound(16000.0, 120.0));
    let heard: Vec<i16> = (0..played.len())
        .map(|at| played[at.saturating_sub(300)] / 3 + played[played.len() - 1 - at] / 4)
        .collect();
    let mut clean = vec![0; played.len()];
    common::run(|| {
        // SAFETY: every frame has the 160 samples that the states are made for.
        unsafe {
            let (echo, noise) = (
                subject::speex_echo_state_init(160, 1600),
                subject::speex_preprocess_state_init(160, 16000),
            );
            for ((heard, played), clean) in heard
                .chunks_exact(160)
                .zip(played.chunks_exact(160))
                .zip(clean.chunks_exact_mut(160))
            {
                subject::speex_echo_cancellation(
                    echo,
                    heard.as_ptr(),
                    played.as_ptr(),
                    clean.as_mut_ptr(),
                );
                subject::speex_preprocess_run(noise, clean.as_mut_ptr());
            }
        }
        clean
            .iter()
            .map(|sample| f64::from(*sample) / 32768.0)
            .collect()
    });
}
