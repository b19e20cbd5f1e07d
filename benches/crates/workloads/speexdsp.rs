//! Cancels an echo and suppresses the noise in two minutes at 16 kHz.

mod common;

const FRAME: usize = 160;

fn main() {
    let played = common::to_i16(&common::sound(16000.0, 120.0));

    // The microphone hears an echo, and another voice, which is the same sound backwards.
    let mut heard = Vec::new();
    for (index, other_voice) in played.iter().rev().enumerate() {
        heard.push(played[index.saturating_sub(300)] / 3 + other_voice / 4);
    }

    let mut clean = vec![0; played.len()];
    // SAFETY: every frame has the 160 samples that the states are made for.
    common::run(|| unsafe {
        let echo = subject::speex_echo_state_init(160, 1600);
        let noise = subject::speex_preprocess_state_init(160, 16000);

        let inputs = heard.chunks_exact(FRAME).zip(played.chunks_exact(FRAME));
        for ((heard, played), clean) in inputs.zip(clean.chunks_exact_mut(FRAME)) {
            let clean = clean.as_mut_ptr();
            subject::speex_echo_cancellation(echo, heard.as_ptr(), played.as_ptr(), clean);
            subject::speex_preprocess_run(noise, clean);
        }
        clean
            .iter()
            .map(|sample| f64::from(*sample) / 32768.0)
            .collect()
    });
}
