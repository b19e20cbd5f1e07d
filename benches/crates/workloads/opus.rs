//! Opus as it is used for music: one channel at 48 kHz, in frames of 20 ms.
#![allow(dead_code)]

use std::ptr::null_mut;
use subject::*;

pub const RATE: f64 = 48000.0;
const FRAME: usize = 960;
const BITS_PER_SECOND: i32 = 64000;
const MOST_PACKET_BYTES: usize = 1500;

pub fn encode(sound: &[f32]) -> Vec<Vec<u8>> {
    let mut packets = Vec::new();
    // SAFETY: the encoder is live until it is destroyed, and each array has the length that is passed with it.
    unsafe {
        let encoder = opus_encoder_create(RATE as i32, 1, OPUS_APPLICATION_AUDIO, null_mut());
        assert!(!encoder.is_null());
        opus_encoder_ctl(encoder, OPUS_SET_BITRATE_REQUEST, BITS_PER_SECOND);

        for frame in sound.chunks_exact(FRAME) {
            let mut packet = vec![0; MOST_PACKET_BYTES];
            let (bytes, room) = (packet.as_mut_ptr(), packet.len() as i32);
            let length = opus_encode_float(encoder, frame.as_ptr(), FRAME as i32, bytes, room);
            packet.truncate(length.try_into().expect("the frame is encoded"));
            packets.push(packet);
        }
        opus_encoder_destroy(encoder);
    }
    packets
}

pub fn decode(packets: &[Vec<u8>]) -> Vec<f32> {
    let mut sound = vec![0.0; FRAME * packets.len()];
    // SAFETY: the decoder is live until it is destroyed, and each array has the length that is passed with it.
    unsafe {
        let decoder = opus_decoder_create(RATE as i32, 1, null_mut());
        assert!(!decoder.is_null());

        for (packet, frame) in packets.iter().zip(sound.chunks_exact_mut(FRAME)) {
            let (bytes, length) = (packet.as_ptr(), packet.len() as i32);
            let count =
                opus_decode_float(decoder, bytes, length, frame.as_mut_ptr(), FRAME as i32, 0);
            assert_eq!(count, FRAME as i32);
        }
        opus_decoder_destroy(decoder);
    }
    sound
}
