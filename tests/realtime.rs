//! The contract of docs/realtime.md. Each scenario runs in a process of its own, under `strace`.

#[path = "support/allocator.rs"]
mod allocator;

use allocator::ALLOCATIONS;
use std::path::Path;
use std::process::Command;
use std::{env, fs, thread};

#[facc::accelerate]
unsafe extern "C" {
    fn pairs_fft(data: *mut f32, n: i32, inverse: i32) -> i32;
    fn halves_dft(input: *const f32, output: *mut f64, n: i32) -> i32;
    fn bins_rfft(x: *const f32, bins: *mut f32, n: i32);
    fn cosine_sums(x: *const f64, y: *mut f64, n: i32, form: i32);
    fn q15_fft(z: *mut i16, n: i32);
    fn strided_fft(re: *mut f32, im: *mut f32, n: i32, stride: i32);
    fn batch_fft(z: *mut f32, n: i32, count: i32, distance: i32);
    fn padded_fft2(z: *mut f32, nx: i32, ny: i32, back: i32);
    #[cfg(feature = "default")]
    fn table_fft(w: *const f32, z: *mut f32, n: i32);
}

unsafe extern "C" {
    #[cfg(feature = "default")]
    fn table_fill(n: i32, w: *mut f32, inverse: i32);
    safe fn close(descriptor: i32) -> i32;
}

/// No file has these descriptors, so closing them only marks the trace.
const START_MARK: i32 = -1001;
const END_MARK: i32 = -1002;

/// Each array has room for every call below.
struct Arrays {
    floats: [Vec<f32>; 2],
    doubles: [Vec<f64>; 2],
    shorts: Vec<i16>,
    #[cfg(feature = "default")]
    table: Vec<f32>,
}

impl Arrays {
    const LENGTH: usize = 1 << 17;

    /// A level of zero gives silence.
    fn new(level: f64) -> Arrays {
        let wave = || (0..Arrays::LENGTH).map(|t| level * (t as f64).sin());
        Arrays {
            floats: [(); 2].map(|()| wave().map(|x| x as f32).collect()),
            doubles: [(); 2].map(|()| wave().collect()),
            shorts: wave().map(|x| (100.0 * x) as i16).collect(),
            #[cfg(feature = "default")]
            table: {
                let mut table = vec![0.0; 2 * 32768];
                // SAFETY: the table has room for that size.
                unsafe { table_fill(32768, table.as_mut_ptr(), 0) };
                table
            },
        }
    }

    /// Calls at a size that the build has verified, with no strides and no rows. Returns their number.
    fn call_verified(&mut self, n: i32) -> u64 {
        let [x, y] = self.floats.each_mut().map(|array| array.as_mut_ptr());
        let [a, b] = self.doubles.each_mut().map(|array| array.as_mut_ptr());
        // SAFETY: the arrays are apart, and long enough.
        unsafe {
            pairs_fft(x, n, 1);
            bins_rfft(x, y, n);
            cosine_sums(a, b, n, 2);
            cosine_sums(a, b, n, 4);
            q15_fft(self.shorts.as_mut_ptr(), n);
        }
        5
    }

    /// Calls that each need a first-call check. Returns their number.
    fn call_unverified(&mut self) -> u64 {
        let [x, y] = self.floats.each_mut().map(|array| array.as_mut_ptr());
        // SAFETY: the arrays are apart, and long enough.
        unsafe {
            #[cfg(feature = "default")]
            table_fft(self.table.as_ptr(), y, 32768);
            halves_dft(x, self.doubles[1].as_mut_ptr(), 331);
            pairs_fft(x, 32768, 0);
            strided_fft(x, y, 256, 37);
            batch_fft(x, 16, 21, 18);
            padded_fft2(x, 64, 128, 0);
        }
        5 + u64::from(cfg!(feature = "default"))
    }

    /// Calls whose originals allocate nothing themselves. Returns their number.
    fn call_plain(&mut self, n: i32) -> u64 {
        let [x, y] = self.floats.each_mut().map(|array| array.as_mut_ptr());
        // SAFETY: the arrays are apart, and long enough.
        unsafe {
            pairs_fft(x, n, 1);
            q15_fft(self.shorts.as_mut_ptr(), n);
            strided_fft(x, y, n, 37);
            batch_fft(x, n, 21, n + 2);
        }
        4
    }
}

/// How many calls have been accelerated, and how many have not.
fn counts() -> [u64; 2] {
    let stats = facc::stats();
    [
        stats.iter().map(|it| it.accelerated).sum(),
        stats.iter().map(|it| it.fallback).sum(),
    ]
}

/// Makes calls on a new thread, which must not allocate. Its system calls lie between marks in the trace.
fn as_audio_thread(level: f64, are_accelerated: bool, calls: fn(&mut Arrays) -> u64) {
    let mut arrays = Arrays::new(level);
    let before = counts();
    let audio = thread::spawn(move || {
        let allocations = ALLOCATIONS.get();
        close(START_MARK);
        let made = calls(&mut arrays);
        close(END_MARK);
        assert_eq!(ALLOCATIONS.get(), allocations);
        made
    });

    let made = audio.join().unwrap();
    let mut wanted = before;
    wanted[usize::from(!are_accelerated)] += made;
    assert_eq!(counts(), wanted);
}

/// Runs the calling test again under `strace`, and there runs the scenario.
fn traced(scenario: fn()) {
    if env::var_os("IS_TRACED").is_some() {
        return scenario();
    }

    let test = thread::current().name().unwrap().to_owned();
    let file = Path::new(env!("CARGO_TARGET_TMPDIR")).join(format!("{}.trace", std::process::id()));
    let file = file.with_extension(&test);
    let mut strace = Command::new("strace");
    strace.arg("-f").arg("-o").arg(&file);
    strace
        .arg(env::current_exe().unwrap())
        .args(["--exact", &test]);
    let done = strace
        .env("IS_TRACED", "1")
        .output()
        .expect("strace: run `tools/install tests`");
    assert!(
        done.status.success(),
        "{}{}",
        String::from_utf8_lossy(&done.stdout),
        String::from_utf8_lossy(&done.stderr)
    );

    let trace = fs::read_to_string(&file).unwrap();
    fs::remove_file(file).unwrap();
    assert_silent_between_marks(&trace);
}

/// Each line of the trace starts with the number of its thread.
fn assert_silent_between_marks(trace: &str) {
    let mut audio_thread = None;
    let mut stretches = 0;
    for line in trace.lines() {
        let (thread, call) = line.split_once(' ').unwrap();
        if call.contains(&format!("close({START_MARK}")) {
            audio_thread = Some(thread);
        } else if call.contains(&format!("close({END_MARK}")) {
            audio_thread = None;
            stretches += 1;
        } else if audio_thread == Some(thread) {
            assert!(call.contains("close resumed"), "a system call: {call}");
        }
    }
    assert!(stretches > 0, "{trace}");
}

fn all_calls(arrays: &mut Arrays) -> u64 {
    arrays.call_verified(2048) + arrays.call_unverified()
}

#[test]
fn after_a_rehearsal_any_thread_repeats_its_calls() {
    traced(|| {
        facc::rehearse(|| all_calls(&mut Arrays::new(0.0)));
        as_audio_thread(1.0, true, all_calls);

        // The mode would refuse a call that still had a check to make.
        facc::set_real_time(true);
        as_audio_thread(1.0, true, all_calls);
        as_audio_thread(0.0, true, all_calls);
    });
}

#[test]
fn warming_up_is_enough_for_each_kind_of_transform_at_a_verified_size() {
    traced(|| {
        assert!(facc::warm_up(2048));
        as_audio_thread(1.0, true, |arrays| arrays.call_verified(2048));
        as_audio_thread(0.0, true, |arrays| arrays.call_verified(2048));
    });
}

#[test]
fn in_real_time_mode_other_calls_run_the_original_until_they_are_rehearsed() {
    traced(|| {
        facc::set_real_time(true);
        as_audio_thread(1.0, false, |arrays| arrays.call_plain(256));

        facc::rehearse(|| Arrays::new(1.0).call_plain(256));
        as_audio_thread(1.0, true, |arrays| arrays.call_plain(256));
        as_audio_thread(1.0, false, |arrays| arrays.call_plain(2048));
    });
}
