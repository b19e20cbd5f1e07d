//! Calls a compiled function in a child process, and records all that its caller sees.

use crate::fence;
use crate::seeds::Seed;
use rand::{RngExt, SeedableRng, rngs::Xoshiro256PlusPlus};
use std::ffi::{c_int, c_long};
use std::io::{Read, Write};

/// The first argument picks the adapter.
pub type Shim = unsafe extern "C" fn(c_int, *mut u8, *mut u8, c_int, c_int) -> c_long;

/// Enough calls to outlast any counter that a mutant has.
const LONG_RUN: usize = 320;

pub struct Call {
    /// The result, and errno.
    pub status: [f64; 2],
    pub accelerated: bool,
    pub arrays: [Vec<f64>; 2],
    /// Both arrays before the call.
    pub before: Vec<f64>,
}

/// Room for structs of three numbers, and a margin.
fn length(n: usize) -> usize {
    3 * n + 32
}

/// Noise at several levels, nearly a constant, and impulses.
fn signal(n: usize, round: usize) -> Vec<f64> {
    let mut random = Xoshiro256PlusPlus::seed_from_u64(round as u64);
    let spike = [1, 2, random.random_range(0..2 * n)][round / 8 % 3];
    let value = |index: usize| match round % 8 {
        1 | 5 => f64::from(index == spike + round % 8 / 4),
        2 => 1e12 * random.random_range(0.5..1.0),
        3 => 1e-12 * random.random_range(-1.0..1.0),
        4 => random.random_range(0.99..1.0),
        _ => random.random_range(-1.0..1.0),
    };
    (0..2 * length(n))
        .map(value)
        .map(|value| f64::from(value as f32))
        .collect()
}

fn calls(seed: &Seed, shim: Shim, adapter: bool, n: usize, flag: i32, rounds: usize) -> Vec<f64> {
    let accelerated = || {
        facc::stats()
            .iter()
            .map(|entry| entry.accelerated)
            .sum::<u64>()
    };
    let mut record = Vec::new();
    for round in 0..rounds {
        let numbers = signal(n, round);
        let singles = Vec::from_iter(numbers.iter().map(|value| *value as f32));
        let mut doubles = Vec::from_iter(numbers.chunks(length(n)).map(fence::copy));
        let mut floats = Vec::from_iter(singles.chunks(length(n)).map(fence::copy));
        let [a, b] = [0, 1].map(|i| {
            if seed.doubles[i] {
                doubles[i].as_mut_ptr().cast()
            } else {
                floats[i].as_mut_ptr().cast()
            }
        });
        let before = accelerated();
        // SAFETY: a mutant may do anything to memory, which is why this process is a child of its own.
        record.extend(unsafe {
            *libc::__errno_location() = 0;
            [
                shim(adapter.into(), a, b, n as c_int, flag) as f64,
                f64::from(*libc::__errno_location()),
            ]
        });
        record.push(f64::from(accelerated() > before));
        for i in 0..2 {
            record.extend((0..length(n)).map(|at| {
                if seed.doubles[i] {
                    doubles[i][at]
                } else {
                    floats[i][at].into()
                }
            }));
        }
    }
    record
}

/// One sequence of calls. The error is the signal that ended it, or zero for an exit.
pub fn observe(
    seed: &Seed,
    shim: Shim,
    adapter: bool,
    n: usize,
    flag: i32,
) -> Result<Vec<Call>, i32> {
    let rounds = if n == seed.usual {
        LONG_RUN
    } else if n <= 512 {
        18
    } else {
        3
    };
    let (mut from, mut to) = std::io::pipe().expect("a pipe");
    // SAFETY: this process has one thread, and the child leaves by `_exit`.
    let child = unsafe { libc::fork() };
    if child == 0 {
        let limit = libc::timeval {
            tv_sec: i64::from(n > 200),
            tv_usec: 400_000,
        };
        // SAFETY: the default actions end a mutant that crashes, hangs or blocks. libclang's handlers, which this
        // process has inherited, can wait for ever on a heap that the mutant has overwritten.
        unsafe {
            for signal in [
                libc::SIGSEGV,
                libc::SIGBUS,
                libc::SIGABRT,
                libc::SIGFPE,
                libc::SIGILL,
                libc::SIGTRAP,
            ] {
                libc::signal(signal, libc::SIG_DFL);
            }
            libc::alarm(30);
            libc::setitimer(
                libc::ITIMER_PROF,
                &libc::itimerval {
                    it_interval: limit,
                    it_value: limit,
                },
                std::ptr::null_mut(),
            )
        };
        let bytes: Vec<u8> = calls(seed, shim, adapter, n, flag, rounds)
            .into_iter()
            .flat_map(f64::to_ne_bytes)
            .collect();
        // SAFETY: nothing of the parent's is to be flushed or dropped.
        unsafe { libc::_exit(to.write_all(&bytes).is_err().into()) }
    }
    drop(to);
    let (mut bytes, mut status) = (Vec::new(), 0);
    from.read_to_end(&mut bytes).expect("the child's record");
    // SAFETY: the child is this process's own.
    unsafe { libc::waitpid(child, &mut status, 0) };
    let record: Vec<f64> = bytes
        .as_chunks()
        .0
        .iter()
        .map(|number| f64::from_ne_bytes(*number))
        .collect();
    if record.len() != rounds * (3 + 2 * length(n)) {
        return Err(libc::WTERMSIG(status));
    }
    let call = |(round, part): (usize, &[f64])| Call {
        status: [part[0], part[1]],
        accelerated: part[2] != 0.0,
        arrays: [0, 1].map(|i| part[3 + i * length(n)..][..length(n)].to_vec()),
        before: signal(n, round),
    };
    Ok(record
        .chunks(3 + 2 * length(n))
        .enumerate()
        .map(call)
        .collect())
}

/// The worst difference, over the RMS of the complex numbers that either call changed.
pub fn difference(wanted: &Call, got: &Call) -> f64 {
    let numbers = wanted
        .arrays
        .iter()
        .flatten()
        .zip(got.arrays.iter().flatten())
        .zip(&wanted.before);
    let changed: Vec<(f64, f64)> = numbers
        .filter(|((a, b), before)| a != before || b != before)
        .map(|((a, b), _)| (*a, *b))
        .collect();
    let rms = (2.0 * changed.iter().map(|(a, _)| a * a).sum::<f64>() / changed.len() as f64).sqrt();
    let error = |(a, b): &(f64, f64)| {
        if a == b || a.is_nan() && b.is_nan() {
            0.0
        } else {
            (a - b).abs() / rms
        }
    };
    let worst = changed
        .iter()
        .map(error)
        .map(|error| if error.is_nan() { f64::INFINITY } else { error })
        .fold(0.0, f64::max);
    if wanted.status == got.status {
        worst
    } else {
        f64::INFINITY
    }
}
