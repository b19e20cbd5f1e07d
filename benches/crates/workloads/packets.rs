//! Keeps the packets of a decoder's workload in a file, so that all runs decode the same.

use std::fs;

/// It has each packet after its length.
const FILE: &str = "packets";

/// The packets that `encode` gave in the first run.
pub fn kept(encode: impl FnOnce() -> Vec<Vec<u8>>) -> Vec<Vec<u8>> {
    if !fs::exists(FILE).unwrap() {
        save(&encode());
    }
    load()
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
