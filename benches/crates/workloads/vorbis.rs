//! A Vorbis encoder and decoder for one channel, whose packets stay in memory.
#![allow(dead_code)]

use std::ffi::{c_int, c_long};
use std::mem::zeroed;
use std::{ptr, slice};
use subject::*;

pub const RATE: f64 = 44100.0;
/// A stream starts with this many packets that have no sound.
const HEADERS: usize = 3;

/// An `ogg_packet`. The crate that declares it is no dependency of the workload's.
#[repr(C)]
#[derive(Clone, Copy)]
struct Packet {
    data: *const u8,
    bytes: c_long,
    is_first: c_long,
    is_last: c_long,
    granule_position: i64,
    number: i64,
}

impl Packet {
    fn new(data: &[u8]) -> Packet {
        Packet {
            data: data.as_ptr(),
            bytes: data.len() as c_long,
            is_first: 0,
            is_last: 0,
            granule_position: -1,
            number: 0,
        }
    }

    /// # Safety
    /// The bytes must still be there. The encoder reuses them for its next packet.
    unsafe fn to_vec(self) -> Vec<u8> {
        // SAFETY: the caller's promise.
        unsafe { slice::from_raw_parts(self.data, self.bytes as usize) }.to_vec()
    }
}

unsafe extern "C" {
    fn vorbis_encode_init_vbr(
        info: *mut vorbis_info,
        channels: c_long,
        rate: c_long,
        quality: f32,
    ) -> c_int;
}

pub fn encode(sound: &[f32]) -> Vec<Vec<u8>> {
    let mut packets = Vec::new();

    // SAFETY: the calls are in the order that the library's manual gives, and no state moves once it is made.
    unsafe {
        let mut info = zeroed();
        let mut comment = zeroed();
        let mut state = zeroed();
        let mut block = zeroed();
        vorbis_info_init(&mut info);
        assert_eq!(vorbis_encode_init_vbr(&mut info, 1, RATE as c_long, 0.5), 0);
        vorbis_analysis_init(&mut state, &mut info);
        vorbis_block_init(&mut state, &mut block);

        let mut headers = [Packet::new(&[]); HEADERS];
        let [first, second, third] = headers
            .each_mut()
            .map(|header| ptr::from_mut(header).cast());
        vorbis_analysis_headerout(&mut state, &mut comment, first, second, third);
        for header in headers {
            packets.push(header.to_vec());
        }

        for part in sound.chunks(1024) {
            (*vorbis_analysis_buffer(&mut state, 1024)).copy_from(part.as_ptr(), part.len());
            vorbis_analysis_wrote(&mut state, part.len() as c_int);
            while vorbis_analysis_blockout(&mut state, &mut block) == 1 {
                let mut packet = Packet::new(&[]);
                vorbis_analysis(&mut block, (&raw mut packet).cast());
                packets.push(packet.to_vec());
            }
        }
    }
    packets
}

pub fn decode(packets: &[Vec<u8>]) -> Vec<f32> {
    let mut sound = Vec::with_capacity(1024 * packets.len());

    // SAFETY: as in `encode`.
    unsafe {
        let mut info = zeroed();
        let mut comment = zeroed();
        let mut state = zeroed();
        let mut block = zeroed();
        vorbis_info_init(&mut info);
        for bytes in &packets[..HEADERS] {
            let mut header = Packet::new(bytes);
            header.is_first = 1;
            let status =
                vorbis_synthesis_headerin(&mut info, &mut comment, (&raw mut header).cast());
            assert_eq!(status, 0);
        }
        vorbis_synthesis_init(&mut state, &mut info);
        vorbis_block_init(&mut state, &mut block);

        for bytes in &packets[HEADERS..] {
            let mut packet = Packet::new(bytes);
            assert_eq!(vorbis_synthesis(&mut block, (&raw mut packet).cast()), 0);
            vorbis_synthesis_blockin(&mut state, &mut block);

            let mut channels = ptr::null_mut();
            let count = vorbis_synthesis_pcmout(&mut state, &mut channels);
            if count > 0 {
                sound.extend(slice::from_raw_parts(*channels, count as usize));
                vorbis_synthesis_read(&mut state, count);
            }
        }
    }
    sound
}
