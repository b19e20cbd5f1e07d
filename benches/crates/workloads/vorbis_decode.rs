//! Decodes a minute at 44.1 kHz, four times.

mod common;
mod packets;
mod vorbis;

fn main() {
    let packets = packets::kept(|| vorbis::encode(&common::sound(vorbis::RATE, 60.0)));

    common::run(|| {
        let mut results = Vec::new();
        for _ in 0..4 {
            let sound = vorbis::decode(&packets);
            results.extend(sound.into_iter().step_by(15).map(f64::from));
        }
        results
    });
}
