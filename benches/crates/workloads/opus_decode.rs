//! Decodes a minute at 48 kHz, four times.

mod common;
mod opus;
mod packets;

fn main() {
    let packets = packets::kept(|| opus::encode(&common::sound(opus::RATE, 60.0)));

    common::run(|| {
        let mut results = Vec::new();
        for _ in 0..4 {
            let sound = opus::decode(&packets);
            results.extend(sound.into_iter().step_by(15).map(f64::from));
        }
        results
    });
}
