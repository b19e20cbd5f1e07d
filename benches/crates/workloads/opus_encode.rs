//! Encodes a minute at 48 kHz. The results are the packets' lengths, over a kilobyte.

mod common;
mod opus;

fn main() {
    let sound = common::sound(opus::RATE, 60.0);
    common::run(|| {
        opus::encode(&sound)
            .iter()
            .map(|packet| packet.len() as f64 / 1024.0)
            .collect()
    });
}
