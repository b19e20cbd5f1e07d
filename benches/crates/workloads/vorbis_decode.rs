//! Decodes a minute at 44.1 kHz, four times. The first run keeps its packets in a file, so that all decode the same.

mod common;
mod vorbis;

use std::fs;

/// It has each packet after its length.
const FILE: &str = "packets";

fn main() {
    if !fs::exists(FILE).unwrap() {
        save(&vorbis::encode(&common::sound(vorbis::RATE, 60.0)));
    }
    let packets = load();

    common::run(|| {
        let mut results = Vec::new();
        for _ in 0..4 {
            let sound = vorbis::decode(&packets);
            results.extend(sound.into_iter().step_by(15).map(f64::from));
        }
        results
    });
}

fn save(packets: &[Vec<u8>]) {
    let mut bytes = Vec::new();
    for packet in packets {
        bytes.extend(packet.len().to_ne_bytes());
        bytes.extend(packet);
    }
    fs::write(FILE, bytes).unwrap();
}

fn load() -> Vec<Vec<u8>> {
    let bytes = fs::read(FILE).unwrap();
    let mut packets = Vec::new();
    let mut rest = &bytes[..];
    while let Some((length, tail)) = rest.split_first_chunk() {
        let (packet, after) = tail.split_at(usize::from_ne_bytes(*length));
        packets.push(packet.to_vec());
        rest = after;
    }
    packets
}
