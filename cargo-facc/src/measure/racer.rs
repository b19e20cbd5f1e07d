//! A program that is linked with one function's harness, and with the runtime that the user's package built.
//!
//! Without an argument it prints `kernel <points> <bytes of a real number>` for each transform that the adapter
//! runs on, and `case <size> <1 if it has gaps or rows>` for each case. Given the number of a case, and perhaps a value for
//! `facc2_share`, it prints the nanoseconds of the original and of the adapter. It needs nothing but `std` and `timing.rs`.

use super::timing;
use std::{alloc, env, hint::black_box, ptr, slice};

/// One size and shape, as `facc-build`'s `emit/harness.rs` writes it.
#[repr(C)]
struct Case {
    /// Makes its plan, and takes the arrays that the two calls then use.
    prepare: unsafe extern "C" fn(arrays: *const *mut u8),
    /// The original, and the adapter.
    calls: [unsafe extern "C" fn(); 2],
    /// As the function counts it.
    size: usize,
    shape: [usize; 3],
    scalar_bytes: usize,
    /// For integers, how large they should be. Zero for floats.
    level: usize,
    layout: [usize; 2],
    /// A bit for each array whose input a call overwrites.
    spoilt: usize,
    bytes: [usize; 6],
}

#[repr(C)]
struct Harness {
    cases: *const Case,
    case_count: usize,
    kernels: *const [usize; 2],
    kernel_count: usize,
}

unsafe extern "C" {
    static facc_harness: Harness;
    #[cfg(native)]
    static mut facc2_share: i32;
}

pub fn main() {
    // SAFETY: the harness is constant, and points to constant arrays of these lengths.
    let (cases, kernels) = unsafe {
        let Harness {
            cases,
            case_count,
            kernels,
            kernel_count,
        } = facc_harness;
        (
            slice::from_raw_parts(cases, case_count),
            slice::from_raw_parts(kernels, kernel_count),
        )
    };
    match env::args().nth(1) {
        Some(number) => {
            #[cfg(native)]
            if let Some(share) = env::args().nth(2) {
                // SAFETY: there is one thread, and nothing is planned yet.
                unsafe { facc2_share = share.parse().expect("a share") };
            }
            let [original, adapter] =
                race(&cases[number.parse::<usize>().expect("the number of a case")]);
            // The C may have printed too.
            println!("\ntimes {original} {adapter}");
        }
        None => {
            kernels
                .iter()
                .for_each(|[points, bytes]| println!("kernel {points} {bytes}"));
            cases
                .iter()
                .for_each(|case| println!("case {} {}", case.size, case.shape[1]));
        }
    }
}

/// Samples that are never freed. Each `place` starts elsewhere in its page, so that no two alias in the cache.
fn samples(case: &Case, bytes: usize, place: usize) -> *mut u8 {
    let layout =
        alloc::Layout::from_size_align(bytes + 8192, 4096).expect("a verified size fits in memory");
    // SAFETY: the layout is not empty. The block has room for the offset and for the numbers, which are aligned.
    unsafe {
        let block = ptr::NonNull::new(alloc::alloc_zeroed(layout))
            .unwrap_or_else(|| alloc::handle_alloc_error(layout));
        let data = block.as_ptr().add(11 * 64 * place % 4096);
        for index in 0..bytes / case.scalar_bytes {
            // A chirp, which fills the spectrum as noise would.
            let value = (index as f64).mul_add(index as f64, 1.0).sin();
            match (case.scalar_bytes, case.level) {
                (8, _) => data.cast::<f64>().add(index).write(value),
                (4, 0) => data.cast::<f32>().add(index).write(value as f32),
                (4, level) => data
                    .cast::<i32>()
                    .add(index)
                    .write((value * level as f64) as i32),
                (_, level) => data
                    .cast::<i16>()
                    .add(index)
                    .write((value * level as f64) as i16),
            }
        }
        data
    }
}

fn race(case: &Case) -> [f64; 2] {
    let arrays: [*mut u8; 6] = std::array::from_fn(|index| samples(case, case.bytes[index], index));
    let source = samples(case, case.bytes.into_iter().max().unwrap_or(0), 3);
    let spoilt: Vec<usize> = (0..arrays.len())
        .filter(|index| case.spoilt >> index & 1 == 1)
        .collect();
    // SAFETY: the arrays have the sizes that the case asks for, and live for ever.
    unsafe { (case.prepare)(arrays.as_ptr()) };
    // Both are charged for refilling an input that they overwrite.
    // SAFETY: the case is prepared, and the source is as long as every array and apart from all.
    let call = |contestant: usize| unsafe {
        for &index in &spoilt {
            ptr::copy_nonoverlapping(source, black_box(arrays[index]), case.bytes[index]);
        }
        case.calls[contestant]();
    };
    let race = |rounds| {
        timing::race(2, rounds, |contestant, calls| {
            (0..calls).for_each(|_| call(contestant))
        })
    };
    // An original may be very slow, so only a close result gets the long race.
    let times = Some(race(3))
        .filter(|times| times[0] > 2.0 * times[1])
        .unwrap_or_else(|| race(101));
    [times[0], times[1]]
}
