//! What the workloads share: a sound, and the code that times or samples one run.
//!
//! `workload RESULTS [nudged | sampled]` writes the results to a file as floats, and prints the seconds. If `nudged`, the
//! input differs in its last bits. If `sampled`, it then prints a line of return addresses for each sample of the stack.
#![allow(dead_code)]

#[cfg(all(target_os = "linux", target_env = "gnu"))]
#[path = "sampling.rs"]
mod sampling;

use std::{env, f64::consts::TAU, fs, time::Instant};

/// A voice that sings a new note twice a second, over faint noise.
pub fn sound(rate: f64, seconds: f64) -> Vec<f32> {
    let is_nudged = has_mode("nudged");
    let mut phase = 0.0;
    let mut noise = 1_u32;

    let mut samples = Vec::new();
    for index in 0..(rate * seconds) as usize {
        let time = index as f64 / rate;
        let semitones = ((2.0 * time) as u32 * 7 % 13) as f64;
        phase += TAU * 130.0 * 2f64.powf(semitones / 12.0) / rate;
        noise = noise.wrapping_mul(1_664_525).wrapping_add(1_013_904_223);

        let mut voice = 0.0;
        for harmonic in (1..6).map(f64::from) {
            voice += (phase * harmonic).sin() / harmonic;
        }

        let mut value =
            (0.25 * voice + 0.01 * f64::from(noise as i32) / f64::from(i32::MAX)) as f32;
        if is_nudged && noise >> 31 == 1 {
            value = value.next_up();
        }
        samples.push(value);
    }
    samples
}

pub fn to_i16(sound: &[f32]) -> Vec<i16> {
    sound
        .iter()
        .map(|value| (value * 32767.0).round() as i16)
        .collect()
}

/// `work` returns the results that are compared with FACC on and off.
pub fn run(work: impl FnOnce() -> Vec<f64>) {
    #[cfg(all(target_os = "linux", target_env = "gnu"))]
    if has_mode("sampled") {
        sampling::start();
    }
    let start = Instant::now();
    let results = work();
    println!("{}", start.elapsed().as_secs_f64());
    #[cfg(all(target_os = "linux", target_env = "gnu"))]
    sampling::finish();

    let file = env::args().nth(1).expect("the first argument names a file");
    let bytes: Vec<u8> = results.into_iter().flat_map(f64::to_ne_bytes).collect();
    fs::write(file, bytes).expect("the results can be written");
}

fn has_mode(mode: &str) -> bool {
    env::args().nth(2).as_deref() == Some(mode)
}
