//! Reads a WAV file as one channel, or makes a sound up.

use maudio::data_source::sources::decoder::{DecoderBuilder, DecoderOps};
use std::error::Error;

pub struct Sound {
    pub rate: u32,
    pub samples: Vec<f32>,
}

pub fn read(file: &[u8]) -> Result<Sound, Box<dyn Error>> {
    let mut decoder = DecoderBuilder::new_f32().channels(1).from_memory(file)?;
    let rate = decoder.data_format()?.sample_rate.into();
    let length = decoder.length_pcm()?;
    let samples = if length == 0 {
        Vec::new()
    } else {
        decoder.read_pcm_frames(length)?.data
    };
    Ok(Sound { rate, samples })
}

/// Ten seconds of an A major chord.
pub fn chord() -> Sound {
    const RATE: u32 = 44100;
    const NOTES: [(f64, f64); 3] = [(440.0, 0.36), (554.37, 0.24), (659.26, 0.15)];
    let mut samples = Vec::new();
    for tick in 0..10 * RATE {
        let phase = std::f64::consts::TAU * f64::from(tick) / f64::from(RATE);
        let mut sample = 0.0;
        for (hertz, level) in NOTES {
            sample += level * (hertz * phase).sin();
        }
        samples.push(sample as f32);
    }
    Sound {
        rate: RATE,
        samples,
    }
}

#[cfg(test)]
mod tests {
    use super::read;

    const INTEGER: u16 = 1;
    const FLOAT: u16 = 3;
    const FRAMES: usize = 3001;

    fn sample(frame: usize) -> f64 {
        0.8 * (frame as f64 / 7.0).sin()
    }

    fn chunk(name: &str, body: &[u8]) -> Vec<u8> {
        [
            name.as_bytes(),
            &(body.len() as u32).to_le_bytes(),
            body,
            &[0][..body.len() % 2],
        ]
        .concat()
    }

    /// Two channels at 48 kHz, with `bits` in each sample of `bytes`.
    fn format(kind: u16, bits: u16, bytes: u16, is_extensible: bool) -> Vec<u8> {
        let (tag, stated_bits) = if is_extensible {
            (0xFFFE, 8 * bytes)
        } else {
            (kind, bits)
        };
        let mut body = [tag, 2].map(u16::to_le_bytes).concat();
        body.extend(
            [48000, 48000 * 2 * u32::from(bytes)]
                .map(u32::to_le_bytes)
                .concat(),
        );
        body.extend([2 * bytes, stated_bits].map(u16::to_le_bytes).concat());
        if is_extensible {
            body.extend([22, bits, 3, 0, kind].map(u16::to_le_bytes).concat());
            body.extend(b"\0\0\0\0\x10\0\x80\0\0\xAA\0\x38\x9B\x71");
        }
        chunk("fmt ", &body)
    }

    /// The channels differ, and their mean is the sample. An integer lies in the upper bits.
    fn data(kind: u16, bits: u16, bytes: u16) -> Vec<u8> {
        let mut body = Vec::new();
        for value in (0..FRAMES).flat_map(|frame| [sample(frame) + 0.1, sample(frame) - 0.1]) {
            let integer = ((value * 2f64.powi(i32::from(bits) - 1)) as i64) << (8 * bytes - bits);
            match (kind, bytes) {
                (FLOAT, 4) => body.extend((value as f32).to_le_bytes()),
                (FLOAT, _) => body.extend(value.to_le_bytes()),
                _ => body.extend(&integer.to_le_bytes()[..bytes.into()]),
            }
        }
        chunk("data", &body)
    }

    fn file(chunks: &[Vec<u8>]) -> Vec<u8> {
        chunk("RIFF", &[b"WAVE", &chunks.concat()[..]].concat())
    }

    #[track_caller]
    fn assert_reads(file: &[u8], what: &str) {
        let sound = read(file).unwrap_or_else(|error| panic!("{what}: {error}"));
        assert_eq!((sound.rate, sound.samples.len()), (48000, FRAMES), "{what}");
        for (frame, found) in sound.samples.iter().enumerate() {
            assert!(
                (f64::from(*found) - sample(frame)).abs() < 1e-4,
                "{what}: {found} in frame {frame}"
            );
        }
    }

    #[test]
    fn every_ordinary_format_gives_the_same_samples() {
        let formats = [
            (INTEGER, 16, 2),
            (INTEGER, 20, 3),
            (INTEGER, 24, 3),
            (INTEGER, 32, 4),
            (FLOAT, 32, 4),
            (FLOAT, 64, 8),
        ];
        for (kind, bits, bytes) in formats {
            for is_extensible in [false, true] {
                let wav = file(&[
                    format(kind, bits, bytes, is_extensible),
                    data(kind, bits, bytes),
                ]);
                assert_reads(
                    &wav,
                    &format!("{bits} bits in {bytes} bytes, extensible: {is_extensible}"),
                );
            }
        }
        assert_reads(
            &file(&[format(INTEGER, 24, 4, true), data(INTEGER, 24, 4)]),
            "24 bits in 32",
        );
    }

    #[test]
    fn an_odd_chunk_and_open_lengths_do_no_harm() {
        let format = format(INTEGER, 16, 2, false);
        let data = data(INTEGER, 16, 2);
        assert_reads(
            &file(&[chunk("bext", &[0; 603]), format.clone(), data.clone()]),
            "an odd bext",
        );

        // A program that writes to a pipe cannot go back to fill in the lengths.
        for open in [u32::MAX, 0x7FFF_F000] {
            let mut piped = file(&[format.clone(), data.clone()]);
            piped[4..8].copy_from_slice(&open.saturating_add(36).to_le_bytes());
            piped[40..44].copy_from_slice(&open.to_le_bytes());
            assert_reads(&piped, &format!("lengths of {open:#X}"));
        }
    }

    #[test]
    fn what_is_no_sound_is_an_error() {
        assert!(read(b"").is_err() && read(b"RIFF, and then some text").is_err());
    }
}
