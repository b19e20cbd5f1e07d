//! Encodes a minute at 44.1 kHz. The results are the packets' lengths, over a kilobyte.

mod common;
mod vorbis;

fn main() {
    let sound = common::sound(vorbis::RATE, 60.0);
    common::run(|| {
        vorbis::encode(&sound)
            .iter()
            .map(|packet| packet.len() as f64 / 1024.0)
            .collect()
    });
}
