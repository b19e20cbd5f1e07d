//! Finds the strongest tones in a WAV file with KISS FFT, as it is and through FACC.

mod kiss;
mod wav;

use kiss::{Complex, Fft};
use std::time::{Duration, Instant};
use std::{error::Error, fs, path::PathBuf, process::ExitCode};

const POINTS: usize = 2048;
const ROUNDS: usize = 5;

struct Analysis {
    frames: usize,
    /// The strongest first, in hertz.
    tones: Vec<f64>,
    /// The original's, and FACC's.
    times: [Duration; 2],
    /// The worst bin's, over the RMS of its frame.
    difference: f64,
}

fn analyse(sound: &wav::Sound) -> Analysis {
    let fft = Fft::<POINTS>::new();
    let window: [f32; POINTS] = std::array::from_fn(|t| {
        (std::f32::consts::PI * t as f32 / POINTS as f32)
            .sin()
            .powi(2)
    });
    let square = |[re, im]: Complex| f64::from(re).powi(2) + f64::from(im).powi(2);
    let (mut power, mut bins) = ([0.0; POINTS / 2], [[[0.0; 2]; POINTS]; 2]);
    let mut analysis = Analysis {
        frames: 0,
        tones: Vec::new(),
        times: [Duration::ZERO; 2],
        difference: 0.0,
    };
    for start in (0..sound.samples.len()).step_by(POINTS / 2) {
        let frame = std::array::from_fn(|t| {
            [
                sound.samples.get(start + t).unwrap_or(&0.0) * window[t],
                0.0,
            ]
        });
        for (path, output) in bins.iter_mut().enumerate() {
            let once = |_| {
                let begun = Instant::now();
                fft.run(path == 1, &frame, output);
                begun.elapsed()
            };
            analysis.times[path] += (0..ROUNDS).map(once).min().unwrap_or_default();
        }
        let mean = bins[0].iter().copied().map(square).sum::<f64>() / POINTS as f64;
        let worst = bins[0]
            .iter()
            .zip(&bins[1])
            .map(|(a, b)| square([a[0] - b[0], a[1] - b[1]]))
            .fold(0.0, f64::max);
        analysis.difference = analysis.difference.max((worst / mean).sqrt());
        power
            .iter_mut()
            .zip(bins[1])
            .for_each(|(sum, bin)| *sum += square(bin));
        analysis.frames += 1;
    }
    let mut peaks: Vec<usize> = (1..POINTS / 2 - 1)
        .filter(|&k| power[k] > power[k - 1] && power[k] >= power[k + 1])
        .collect();
    peaks.sort_by(|a, b| power[*b].total_cmp(&power[*a]));
    // The top of a parabola through three logarithms lies between the bins.
    let hertz = |&k: &usize| {
        let [left, middle, right] = [k - 1, k, k + 1].map(|k| power[k].max(f64::MIN_POSITIVE).ln());
        (k as f64 + (left - right) / (2.0 * (left - 2.0 * middle + right))) * f64::from(sound.rate)
            / POINTS as f64
    };
    Analysis {
        tones: peaks.iter().take(3).map(hertz).collect(),
        ..analysis
    }
}

fn main() -> ExitCode {
    let path = std::env::args_os().nth(1).map(PathBuf::from);
    let name = path.as_ref().map_or("a generated chord".into(), |path| {
        path.display().to_string()
    });
    let sound = match &path {
        Some(path) => fs::read(path)
            .map_err(Box::<dyn Error>::from)
            .and_then(|file| wav::read(&file)),
        None => Ok(wav::chord()),
    };
    let sound = match sound.map_err(|error| error.to_string()) {
        Ok(sound) if !sound.samples.is_empty() => sound,
        other => {
            let cause = other.err().unwrap_or("it holds no samples".into());
            eprintln!(
                "error: cannot analyse {name}: {cause}\nhelp: give an uncompressed WAV file, or none"
            );
            return ExitCode::FAILURE;
        }
    };
    let analysis = analyse(&sound);
    let [before, after] = analysis.times.map(|time| time.as_secs_f64() * 1e3);
    let tones: Vec<String> = analysis
        .tones
        .iter()
        .map(|hertz| format!("{hertz:.0} Hz"))
        .collect();
    println!(
        "What FACC found in KISS FFT\n\n{}",
        include_str!(concat!(env!("OUT_DIR"), "/found.txt"))
    );
    println!(
        "Spectrum of {name}: {} frames of {POINTS} points\n",
        analysis.frames
    );
    println!(
        "  strongest tones     {}",
        if tones.is_empty() {
            "none".into()
        } else {
            tones.join(", ")
        }
    );
    println!("  FFT time before     {before:.2} ms");
    println!(
        "  FFT time after      {after:.2} ms ({:.1} times as fast)",
        before / after
    );
    println!(
        "  largest difference  {:.1e} of a frame's RMS",
        analysis.difference
    );
    for calls in facc::stats() {
        println!(
            "  calls               {} accelerated, {} left to the original",
            calls.accelerated, calls.fallback
        );
    }
    ExitCode::SUCCESS
}

#[test]
fn the_chord_is_found_on_the_back_end() {
    let analysis = analyse(&wav::chord());
    assert!(
        analysis
            .tones
            .iter()
            .zip([440.0, 554.4, 659.3])
            .all(|(found, note)| (found - note).abs() < 1.0)
    );
    assert!(analysis.difference < 1e-4 && analysis.tones.len() == 3);
    assert_eq!(
        (facc::stats()[0].accelerated, facc::stats()[0].fallback),
        ((analysis.frames * ROUNDS) as u64, 0)
    );
}
