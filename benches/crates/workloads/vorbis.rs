//! A Vorbis encoder and decoder for one channel, whose packets stay in memory.
#![allow(dead_code)]

use std::ffi::{c_int, c_long};
use std::mem::zeroed;
use subject::*;

pub const RATE: f64 = 44100.0;

/// `ogg_packet`
#[repr(C)]
#[derive(Clone, Copy)]
struct Packet {
    data: *const u8,
    bytes: c_long,
    is_first: c_long,
    rest: [i64; 3],
}

const EMPTY: Packet = Packet {
    data: std::ptr::null(),
    bytes: 0,
    is_first: 0,
    rest: [0, -1, 0],
};

unsafe extern "C" {
    fn vorbis_encode_init_vbr(
        info: *mut vorbis_info,
        channels: c_long,
        rate: c_long,
        quality: f32,
    ) -> c_int;
}

pub fn encode(sound: &[f32]) -> Vec<Vec<u8>> {
    // SAFETY: the calls are in the order that the library's manual gives, and no state moves once it is made.
    unsafe {
        let (mut info, mut comment, mut state, mut block) =
            (zeroed(), zeroed(), zeroed(), zeroed());
        vorbis_info_init(&mut info);
        assert_eq!(vorbis_encode_init_vbr(&mut info, 1, RATE as c_long, 0.5), 0);
        vorbis_analysis_init(&mut state, &mut info);
        vorbis_block_init(&mut state, &mut block);
        let mut heads = [EMPTY; 3];
        let [a, b, c] = heads.each_mut().map(|head| std::ptr::from_mut(head).cast());
        vorbis_analysis_headerout(&mut state, &mut comment, a, b, c);
        let copy = |packet: &Packet| {
            std::slice::from_raw_parts(packet.data, packet.bytes as usize).to_vec()
        };
        let (mut packets, mut packet) = (Vec::from_iter(heads.iter().map(copy)), EMPTY);
        for part in sound.chunks(1024) {
            (*vorbis_analysis_buffer(&mut state, 1024)).copy_from(part.as_ptr(), part.len());
            vorbis_analysis_wrote(&mut state, part.len() as c_int);
            while vorbis_analysis_blockout(&mut state, &mut block) == 1 {
                vorbis_analysis(&mut block, (&raw mut packet).cast());
                packets.push(copy(&packet));
            }
        }
        packets
    }
}

pub fn decode(packets: &[Vec<u8>]) -> Vec<f32> {
    let wrap = |data: &[u8], is_first| Packet {
        data: data.as_ptr(),
        bytes: data.len() as c_long,
        is_first,
        ..EMPTY
    };
    let mut sound = Vec::with_capacity(1024 * packets.len());
    // SAFETY: as in `encode`.
    unsafe {
        let (mut info, mut comment, mut state, mut block) =
            (zeroed(), zeroed(), zeroed(), zeroed());
        vorbis_info_init(&mut info);
        for head in &packets[..3] {
            assert_eq!(
                vorbis_synthesis_headerin(
                    &mut info,
                    &mut comment,
                    std::ptr::from_mut(&mut wrap(head, 1)).cast()
                ),
                0
            );
        }
        vorbis_synthesis_init(&mut state, &mut info);
        vorbis_block_init(&mut state, &mut block);
        for packet in &packets[3..] {
            assert_eq!(
                vorbis_synthesis(&mut block, std::ptr::from_mut(&mut wrap(packet, 0)).cast()),
                0
            );
            vorbis_synthesis_blockin(&mut state, &mut block);
            let mut channels = std::ptr::null_mut();
            let count = vorbis_synthesis_pcmout(&mut state, &mut channels);
            if count > 0 {
                sound.extend(std::slice::from_raw_parts(*channels, count as usize));
                vorbis_synthesis_read(&mut state, count);
            }
        }
    }
    sound
}
