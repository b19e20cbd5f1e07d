//! Calls a compiled function in a child process, and records all that its caller sees.

use crate::fence;
use crate::seeds::{Number, Seed};
use rand::{RngExt, SeedableRng, rngs::Xoshiro256PlusPlus};
use std::ffi::{c_int, c_long};
use std::io::{Read, Write};

/// Makes the seed's call, through the adapter if `use_adapter` is not zero.
pub type Shim = unsafe extern "C" fn(
    use_adapter: c_int,
    a: *mut u8,
    b: *mut u8,
    n: c_int,
    flag: c_int,
) -> c_long;

/// Enough calls to outlast any counter that a mutant has.
const LONG_RUN: usize = 320;

/// Which of a function's two versions is called.
#[derive(Clone, Copy, PartialEq)]
pub enum Version {
    Original,
    Adapter,
}

/// A series of calls with the same size and flag, each on another signal.
#[derive(Clone, Copy)]
pub struct Sequence<'a> {
    pub seed: &'a Seed,
    pub shim: Shim,
    pub n: usize,
    pub flag: c_int,
}

/// What one call did.
pub struct Call {
    result: f64,
    errno: f64,
    pub accelerated: bool,
    /// The numbers of both arrays before the call.
    before: Vec<f64>,
    after: Vec<f64>,
}

/// The calls of a sequence, or else the signal that ended its process, which is zero for an exit.
pub type Observation = Result<Vec<Call>, c_int>;

/// The length of each array, which leaves room for structs of three numbers and a margin.
fn array_length(n: usize) -> usize {
    3 * n + 32
}

/// The numbers of both arrays for one call: in turn noise at several levels, nearly a constant, and impulses.
fn signal(n: usize, round: usize) -> Vec<f64> {
    let mut random = Xoshiro256PlusPlus::seed_from_u64(round as u64);
    let spike = [1, 2, random.random_range(0..2 * n)][round / 8 % 3];

    let mut numbers = Vec::new();
    for index in 0..2 * array_length(n) {
        let number = match round % 8 {
            1 => f64::from(index == spike),
            2 => 1e12 * random.random_range(0.5..1.0),
            3 => 1e-12 * random.random_range(-1.0..1.0),
            4 => random.random_range(0.99..1.0),
            5 => f64::from(index == spike + 1),
            _ => random.random_range(-1.0..1.0),
        };
        // The number must be the same in an array of either type.
        numbers.push(f64::from(number as f32));
    }
    numbers
}

/// An array that the function gets, in fenced memory.
enum Array {
    Floats(&'static mut [f32]),
    Doubles(&'static mut [f64]),
}

impl Array {
    fn new(kind: Number, numbers: &[f64]) -> Array {
        match kind {
            Number::Float => {
                let floats: Vec<f32> = numbers.iter().map(|number| *number as f32).collect();
                Array::Floats(fence::copy(&floats))
            }
            Number::Double => Array::Doubles(fence::copy(numbers)),
        }
    }

    fn as_mut_ptr(&mut self) -> *mut u8 {
        match self {
            Array::Floats(floats) => floats.as_mut_ptr().cast(),
            Array::Doubles(doubles) => doubles.as_mut_ptr().cast(),
        }
    }

    fn append_to(&self, record: &mut Vec<f64>) {
        match self {
            Array::Floats(floats) => record.extend(floats.iter().copied().map(f64::from)),
            Array::Doubles(doubles) => record.extend_from_slice(doubles),
        }
    }
}

fn accelerated_calls() -> u64 {
    facc::stats().iter().map(|entry| entry.accelerated).sum()
}

impl Sequence<'_> {
    fn rounds(self) -> usize {
        if self.n == self.seed.usual_size {
            LONG_RUN
        } else if self.n <= 512 {
            18
        } else {
            3
        }
    }

    /// Makes the calls in a process of their own.
    pub fn observe(self, version: Version) -> Observation {
        let (mut reader, mut writer) = std::io::pipe().expect("a pipe");
        // SAFETY: this process has one thread, and the child leaves by `_exit`.
        let child = unsafe { libc::fork() };
        if child == 0 {
            self.limit_this_process();
            let bytes: Vec<u8> = self
                .record(version)
                .into_iter()
                .flat_map(f64::to_ne_bytes)
                .collect();
            let has_failed = writer.write_all(&bytes).is_err();
            // SAFETY: nothing of the parent's is to be flushed or dropped.
            unsafe { libc::_exit(has_failed.into()) }
        }

        drop(writer);
        let mut bytes = Vec::new();
        reader.read_to_end(&mut bytes).expect("the child's record");
        let mut status = 0;
        // SAFETY: the child is this process's own.
        unsafe { libc::waitpid(child, &mut status, 0) };

        let (numbers, _) = bytes.as_chunks();
        let record: Vec<f64> = numbers.iter().copied().map(f64::from_ne_bytes).collect();
        self.parse(&record).ok_or(libc::WTERMSIG(status))
    }

    /// Has the system end a mutant that crashes, hangs or blocks.
    fn limit_this_process(self) {
        let fatal_signals = [
            libc::SIGSEGV,
            libc::SIGBUS,
            libc::SIGABRT,
            libc::SIGFPE,
            libc::SIGILL,
            libc::SIGTRAP,
        ];
        let cpu_time = libc::timeval {
            tv_sec: i64::from(self.n > 200),
            tv_usec: 400_000,
        };
        let timer = libc::itimerval {
            it_interval: cpu_time,
            it_value: cpu_time,
        };

        // SAFETY: these calls only restore default actions and start timers.
        unsafe {
            // An inherited handler could wait for ever on a heap that the mutant has overwritten.
            for signal in fatal_signals {
                libc::signal(signal, libc::SIG_DFL);
            }
            libc::alarm(30);
            libc::setitimer(libc::ITIMER_PROF, &timer, std::ptr::null_mut());
        }
    }

    /// Makes the calls. For each, the record has the result, errno, whether it was accelerated, and both arrays.
    fn record(self, version: Version) -> Vec<f64> {
        let use_adapter = c_int::from(version == Version::Adapter);
        let mut record = Vec::new();
        for round in 0..self.rounds() {
            let numbers = signal(self.n, round);
            let (first, second) = numbers.split_at(array_length(self.n));
            let mut a = Array::new(self.seed.numbers[0], first);
            let mut b = Array::new(self.seed.numbers[1], second);

            let accelerated_before = accelerated_calls();
            // SAFETY: a mutant may do anything to memory, which is why this process is a child of its own.
            let (result, errno) = unsafe {
                *libc::__errno_location() = 0;
                let result = (self.shim)(
                    use_adapter,
                    a.as_mut_ptr(),
                    b.as_mut_ptr(),
                    self.n as c_int,
                    self.flag,
                );
                (result, *libc::__errno_location())
            };
            let accelerated = accelerated_calls() > accelerated_before;

            record.extend([result as f64, errno.into(), accelerated.into()]);
            a.append_to(&mut record);
            b.append_to(&mut record);
        }
        record
    }

    /// Returns `None` if the record is cut short.
    fn parse(self, record: &[f64]) -> Option<Vec<Call>> {
        let call_length = 3 + 2 * array_length(self.n);
        if record.len() != self.rounds() * call_length {
            return None;
        }

        let mut calls = Vec::new();
        for (round, part) in record.chunks(call_length).enumerate() {
            calls.push(Call {
                result: part[0],
                errno: part[1],
                accelerated: part[2] != 0.0,
                before: signal(self.n, round),
                after: part[3..].to_vec(),
            });
        }
        Some(calls)
    }
}

/// The worst difference of two calls, over the RMS of the complex numbers that either changed.
pub fn difference(wanted: &Call, got: &Call) -> f64 {
    if wanted.result != got.result || wanted.errno != got.errno {
        return f64::INFINITY;
    }

    let mut changed = Vec::new();
    let mut energy = 0.0;
    for (index, &before) in wanted.before.iter().enumerate() {
        let a = wanted.after[index];
        let b = got.after[index];
        if a != before || b != before {
            changed.push((a, b));
            energy += a * a;
        }
    }
    let rms = (2.0 * energy / changed.len() as f64).sqrt();

    let mut worst: f64 = 0.0;
    for (a, b) in changed {
        if a == b || (a.is_nan() && b.is_nan()) {
            continue;
        }
        let error = (a - b).abs() / rms;
        if error.is_nan() {
            return f64::INFINITY;
        }
        worst = worst.max(error);
    }
    worst
}
