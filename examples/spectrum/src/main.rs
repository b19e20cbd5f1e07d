//! Finds the strongest tones in a WAV file with KISS FFT, as it is and through FACC.

mod kiss;
mod wav;

use kiss::{Complex, Fft, Version};
use std::error::Error;
use std::fs;
use std::path::{Path, PathBuf};
use std::process::ExitCode;
use std::time::{Duration, Instant};
use wav::Sound;

const POINTS: usize = 2048;
/// Each frame is transformed this often by each version, and the shortest time counts.
const ROUNDS: usize = 5;

type Frame = [Complex; POINTS];

#[derive(Default)]
struct Analysis {
    frames: usize,
    /// The frequencies of the strongest tones in hertz, the strongest first.
    tones: Vec<f64>,
    original_time: Duration,
    accelerated_time: Duration,
    /// The largest difference between the two versions in any bin, over the RMS of its frame.
    difference: f64,
}

fn analyse(sound: &Sound) -> Analysis {
    let fft = Fft::<POINTS>::new();
    let mut original = [[0.0; 2]; POINTS];
    let mut accelerated = [[0.0; 2]; POINTS];
    let mut spectrum = [0.0; POINTS / 2];
    let mut analysis = Analysis::default();

    for start in (0..sound.samples.len()).step_by(POINTS / 2) {
        let frame = windowed_frame(&sound.samples[start..]);
        analysis.original_time += timed(&fft, Version::Original, &frame, &mut original);
        analysis.accelerated_time += timed(&fft, Version::Accelerated, &frame, &mut accelerated);
        analysis.difference = analysis.difference.max(difference(&original, &accelerated));
        analysis.frames += 1;

        for (sum, bin) in spectrum.iter_mut().zip(accelerated) {
            *sum += power(bin);
        }
    }

    for bin in peaks(&spectrum).into_iter().take(3) {
        analysis
            .tones
            .push(interpolate(&spectrum, bin) * f64::from(sound.rate) / POINTS as f64);
    }
    analysis
}

/// The first samples under a Hann window, with zeros after them if they are too few.
fn windowed_frame(samples: &[f32]) -> Frame {
    let mut frame = [[0.0; 2]; POINTS];
    for (t, sample) in samples.iter().take(POINTS).enumerate() {
        let angle = std::f32::consts::PI * t as f32 / POINTS as f32;
        frame[t] = [sample * angle.sin().powi(2), 0.0];
    }
    frame
}

fn timed(fft: &Fft<POINTS>, version: Version, input: &Frame, output: &mut Frame) -> Duration {
    let mut shortest = Duration::MAX;
    for _ in 0..ROUNDS {
        let begun = Instant::now();
        fft.run(version, input, output);
        shortest = shortest.min(begun.elapsed());
    }
    shortest
}

fn power([re, im]: Complex) -> f64 {
    f64::from(re).powi(2) + f64::from(im).powi(2)
}

/// The largest difference in any bin, over the RMS of the original's bins.
fn difference(original: &Frame, accelerated: &Frame) -> f64 {
    let mut total = 0.0;
    let mut worst: f64 = 0.0;
    for (a, b) in original.iter().zip(accelerated) {
        total += power(*a);
        worst = worst.max(power([a[0] - b[0], a[1] - b[1]]));
    }
    (worst / (total / POINTS as f64)).sqrt()
}

/// The bins that are stronger than their neighbours, the strongest first.
fn peaks(spectrum: &[f64]) -> Vec<usize> {
    let mut peaks = Vec::new();
    for k in 1..spectrum.len() - 1 {
        if spectrum[k] > spectrum[k - 1] && spectrum[k] >= spectrum[k + 1] {
            peaks.push(k);
        }
    }
    peaks.sort_by(|a, b| spectrum[*b].total_cmp(&spectrum[*a]));
    peaks
}

/// Where a peak lies between the bins: at the top of a parabola through three logarithms.
fn interpolate(spectrum: &[f64], peak: usize) -> f64 {
    let [left, middle, right] =
        [peak - 1, peak, peak + 1].map(|k| spectrum[k].max(f64::MIN_POSITIVE).ln());
    peak as f64 + (left - right) / (2.0 * (left - 2.0 * middle + right))
}

fn read_sound(path: &Path) -> Result<Sound, Box<dyn Error>> {
    let sound = wav::read(&fs::read(path)?)?;
    if sound.samples.is_empty() {
        return Err("it holds no samples".into());
    }
    Ok(sound)
}

fn print(name: &str, analysis: &Analysis) {
    let found = include_str!(concat!(env!("OUT_DIR"), "/found.txt"));
    println!("What FACC found in KISS FFT\n\n{found}");

    let tones: Vec<String> = analysis
        .tones
        .iter()
        .map(|hertz| format!("{hertz:.0} Hz"))
        .collect();
    let tones = if tones.is_empty() {
        "none".into()
    } else {
        tones.join(", ")
    };
    let before = analysis.original_time.as_secs_f64() * 1e3;
    let after = analysis.accelerated_time.as_secs_f64() * 1e3;
    let speedup = before / after;
    let Analysis {
        frames, difference, ..
    } = analysis;

    println!("Spectrum of {name}: {frames} frames of {POINTS} points\n");
    println!("  strongest tones     {tones}");
    println!("  FFT time before     {before:.2} ms");
    println!("  FFT time after      {after:.2} ms ({speedup:.1} times as fast)");
    println!("  largest difference  {difference:.1e} of a frame's RMS");
    for calls in facc::stats() {
        println!(
            "  calls               {} accelerated, {} left to the original",
            calls.accelerated, calls.fallback
        );
    }
}

fn main() -> ExitCode {
    let Some(path) = std::env::args_os().nth(1).map(PathBuf::from) else {
        print("a generated chord", &analyse(&wav::chord()));
        return ExitCode::SUCCESS;
    };

    let name = path.display().to_string();
    match read_sound(&path) {
        Ok(sound) => {
            print(&name, &analyse(&sound));
            ExitCode::SUCCESS
        }
        Err(cause) => {
            eprintln!(
                "error: cannot analyse {name}: {cause}\nhelp: give an uncompressed WAV file, or none"
            );
            ExitCode::FAILURE
        }
    }
}

#[test]
fn the_chord_is_found_on_the_back_end() {
    let analysis = analyse(&wav::chord());
    assert_eq!(analysis.tones.len(), 3);
    for (found, note) in analysis.tones.iter().zip([440.0, 554.4, 659.3]) {
        assert!((found - note).abs() < 1.0, "{found} Hz");
    }
    assert!(analysis.difference < 1e-4);

    let calls = &facc::stats()[0];
    assert_eq!(calls.accelerated, (analysis.frames * ROUNDS) as u64);
    assert_eq!(calls.fallback, 0);
}
