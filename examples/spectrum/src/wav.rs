//! Reads a WAV file as one channel, or makes one up.

use hound::{SampleFormat, WavReader, WavSpec, WavWriter};
use std::io::{Cursor, Read};

pub struct Sound {
    pub rate: u32,
    pub samples: Vec<f32>,
}

pub fn read(file: impl Read) -> hound::Result<Sound> {
    let reader = WavReader::new(file)?;
    let spec = reader.spec();
    let full_scale = 2f32.powi(i32::from(spec.bits_per_sample) - 1);
    let all: Vec<f32> = match spec.sample_format {
        SampleFormat::Float => reader.into_samples().collect::<Result<_, _>>()?,
        SampleFormat::Int => {
            reader.into_samples::<i32>().map(|sample| Ok(sample? as f32 / full_scale)).collect::<hound::Result<_>>()?
        }
    };
    let mixed = all.chunks_exact(spec.channels.into()).map(|frame| frame.iter().sum::<f32>() / frame.len() as f32);
    Ok(Sound { rate: spec.sample_rate, samples: mixed.collect() })
}

/// Ten seconds of an A major chord, as a WAV file.
pub fn chord() -> hound::Result<Vec<u8>> {
    let spec = WavSpec { channels: 1, sample_rate: 44100, bits_per_sample: 16, sample_format: SampleFormat::Int };
    let mut file = Cursor::new(Vec::new());
    let mut writer = WavWriter::new(&mut file, spec)?;
    for tick in 0..10 * spec.sample_rate {
        let phase = std::f64::consts::TAU * f64::from(tick) / f64::from(spec.sample_rate);
        let notes = [(440.0, 12000.0), (554.37, 8000.0), (659.26, 5000.0)];
        writer.write_sample(notes.iter().map(|(hertz, level)| level * (hertz * phase).sin()).sum::<f64>() as i16)?;
    }
    writer.finalize()?;
    Ok(file.into_inner())
}
