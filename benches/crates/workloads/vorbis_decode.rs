//! Decodes a minute at 44.1 kHz, four times. The first run keeps its packets in a file, so that all decode the same.

mod common;
mod vorbis;

use std::fs;

fn main() {
    if !fs::exists("packets").unwrap() {
        let packets = vorbis::encode(&common::sound(vorbis::RATE, 60.0));
        let framed = packets
            .iter()
            .flat_map(|packet| [&packet.len().to_ne_bytes(), &packet[..]].concat());
        fs::write("packets", Vec::from_iter(framed)).unwrap();
    }
    let (file, mut packets) = (fs::read("packets").unwrap(), Vec::new());
    let mut rest = &file[..];
    while let Some((length, tail)) = rest.split_first_chunk() {
        let packet;
        (packet, rest) = tail.split_at(usize::from_ne_bytes(*length));
        packets.push(packet.to_vec());
    }
    common::run(|| {
        (0..4)
            .flat_map(|_| vorbis::decode(&packets).into_iter().step_by(15))
            .map(f64::from)
            .collect()
    });
}
