//! What the workloads share: a sound, and a `main` that times or samples one run.
//!
//! `workload RESULTS [nudged | sampled]` writes the results as floats, and prints the seconds. If `nudged`, the
//! input differs in its last bits. If `sampled`, it goes on with one line of return addresses for each sample.
#![allow(dead_code)]

use std::ffi::{c_int, c_void};
use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};
use std::{env, f64::consts::TAU, fs, time::Instant};

const DEPTH: usize = 32;
static STACKS: [[AtomicUsize; DEPTH]; 1 << 15] =
    [const { [const { AtomicUsize::new(0) }; DEPTH] }; 1 << 15];
static COUNT: AtomicUsize = AtomicUsize::new(0);

unsafe extern "C" {
    fn backtrace(frames: *mut *mut c_void, most: c_int) -> c_int;
    safe fn signal(number: c_int, handler: extern "C" fn(c_int)) -> usize;
    safe fn ualarm(first: u32, then: u32) -> u32;
    static __executable_start: u8;
}

extern "C" fn sample(_: c_int) {
    if let Some(stack) = STACKS.get(COUNT.fetch_add(1, Relaxed)) {
        // SAFETY: the row has room for `DEPTH` addresses, and nothing else writes to it.
        unsafe { backtrace(stack.as_ptr().cast_mut().cast(), DEPTH as c_int) };
    }
}

fn is(mode: &str) -> bool {
    env::args().nth(2).is_some_and(|given| given == mode)
}

/// A voice that sings a new note twice a second, over faint noise.
pub fn sound(rate: f64, seconds: f64) -> Vec<f32> {
    let (mut phase, mut noise, nudged) = (0.0, 1_u32, is("nudged"));
    let next = |index: usize| {
        let time = index as f64 / rate;
        phase += TAU * 130.0 * 2f64.powf(((2.0 * time) as u32 * 7 % 13) as f64 / 12.0) / rate;
        noise = noise.wrapping_mul(1_664_525).wrapping_add(1_013_904_223);
        let voice: f64 = (1..6)
            .map(|harmonic| (phase * f64::from(harmonic)).sin() / f64::from(harmonic))
            .sum();
        let value = (0.25 * voice + 0.01 * f64::from(noise as i32) / f64::from(i32::MAX)) as f32;
        if nudged && noise >> 31 == 1 {
            value.next_up()
        } else {
            value
        }
    };
    (0..(rate * seconds) as usize).map(next).collect()
}

pub fn whole(sound: &[f32]) -> Vec<i16> {
    sound
        .iter()
        .map(|value| (value * 32767.0).round() as i16)
        .collect()
}

pub fn run(work: impl FnOnce() -> Vec<f64>) {
    if is("sampled") {
        // The first call loads the unwinder, which a handler must not do.
        sample(0);
        COUNT.store(0, Relaxed);
        signal(14, sample);
        ualarm(200, 200);
    }
    let begun = Instant::now();
    let results = work();
    println!("{}", begun.elapsed().as_secs_f64());
    ualarm(0, 0);
    let start = (&raw const __executable_start).addr();
    for stack in STACKS.iter().take(COUNT.load(Relaxed)) {
        let addresses = stack
            .iter()
            .filter_map(|frame| frame.load(Relaxed).checked_sub(start));
        println!(
            "{}",
            addresses
                .map(|address| format!("{address} "))
                .collect::<String>()
        );
    }
    let bytes: Vec<u8> = results
        .iter()
        .flat_map(|value| value.to_ne_bytes())
        .collect();
    fs::write(
        env::args().nth(1).expect("the first argument names a file"),
        bytes,
    )
    .expect("the results can be written");
}
