//! What the workloads share: a sound, and the code that times or samples one run.
//!
//! `workload RESULTS [nudged | sampled]` writes the results to a file as floats, and prints the seconds. If `nudged`, the
//! input differs in its last bits. If `sampled`, it then prints a line of return addresses for each sample of the stack.
#![allow(dead_code)]

use std::ffi::{c_int, c_void};
use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};
use std::{env, f64::consts::TAU, fs, time::Instant};

const SIGALRM: c_int = 14;
const MICROSECONDS_BETWEEN_SAMPLES: u32 = 200;
const MAX_SAMPLES: usize = 1 << 15;
const MAX_DEPTH: usize = 32;

static STACKS: [[AtomicUsize; MAX_DEPTH]; MAX_SAMPLES] =
    [const { [const { AtomicUsize::new(0) }; MAX_DEPTH] }; MAX_SAMPLES];
static SAMPLE_COUNT: AtomicUsize = AtomicUsize::new(0);

unsafe extern "C" {
    fn backtrace(frames: *mut *mut c_void, max_depth: c_int) -> c_int;
    safe fn signal(number: c_int, handler: extern "C" fn(c_int)) -> usize;
    safe fn ualarm(first: u32, then: u32) -> u32;
    static __executable_start: u8;
}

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
    if has_mode("sampled") {
        start_sampling();
    }
    let start = Instant::now();
    let results = work();
    println!("{}", start.elapsed().as_secs_f64());
    ualarm(0, 0);
    print_samples();

    let file = env::args().nth(1).expect("the first argument names a file");
    let bytes: Vec<u8> = results.into_iter().flat_map(f64::to_ne_bytes).collect();
    fs::write(file, bytes).expect("the results can be written");
}

fn has_mode(mode: &str) -> bool {
    env::args().nth(2).as_deref() == Some(mode)
}

fn start_sampling() {
    // The first call loads the unwinder, which a handler must not do.
    take_sample(0);
    SAMPLE_COUNT.store(0, Relaxed);

    signal(SIGALRM, take_sample);
    ualarm(MICROSECONDS_BETWEEN_SAMPLES, MICROSECONDS_BETWEEN_SAMPLES);
}

extern "C" fn take_sample(_signal: c_int) {
    if let Some(stack) = STACKS.get(SAMPLE_COUNT.fetch_add(1, Relaxed)) {
        // SAFETY: the row has room for `MAX_DEPTH` addresses, and nothing else writes to it.
        unsafe { backtrace(stack.as_ptr().cast_mut().cast(), MAX_DEPTH as c_int) };
    }
}

/// The addresses are relative to the start of the executable, as `nm` lists them.
fn print_samples() {
    let start = (&raw const __executable_start).addr();
    for stack in STACKS.iter().take(SAMPLE_COUNT.load(Relaxed)) {
        for frame in stack {
            if let Some(address) = frame.load(Relaxed).checked_sub(start) {
                print!("{address} ");
            }
        }
        println!();
    }
}
