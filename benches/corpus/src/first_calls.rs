//! What the first call at a size costs, in time and memory: planning, and the comparison with the original.
//!
//! Each measurement has a new process. The functions are in `c/first_calls.c`.

use facc_bench_support::child::in_child;
use facc_bench_support::timing::median;
use std::fs;
use std::time::Instant;

const RUNS: usize = 5;

type Pair = [f32; 2];

#[facc::accelerate]
unsafe extern "C" {
    fn column_fft(z: *mut Pair, n: i32, stride: i32);
    fn any_fft(z: *mut Pair, n: i32);
}

/// Calls that are each the first of their shape.
enum Calls {
    /// One call of `any_fft` at each length.
    Lengths(Vec<usize>),
    Column {
        points: usize,
        stride: usize,
    },
}

impl Calls {
    fn title(&self) -> String {
        match self {
            Calls::Lengths(lengths) => {
                let (least, most) = (lengths[0], lengths[lengths.len() - 1]);
                format!("{} lengths from {least} to {most}", lengths.len())
            }
            Calls::Column { points, stride: 1 } => format!("{points} points"),
            Calls::Column { points, stride } => format!("{points} points at a stride of {stride}"),
        }
    }

    /// The points of the largest call, and how many the array must hold for it.
    fn sizes(&self) -> (usize, usize) {
        match *self {
            Calls::Lengths(ref lengths) => (lengths[lengths.len() - 1], lengths.iter().sum()),
            Calls::Column { points, stride } => (points, points * stride),
        }
    }

    fn make(&self, mut array: &mut [Pair]) {
        assert!(array.len() >= self.sizes().1);
        // SAFETY: the array is long enough, as was just checked.
        unsafe {
            match *self {
                Calls::Lengths(ref lengths) => {
                    for &length in lengths {
                        any_fft(array.as_mut_ptr(), length as i32);
                        array = &mut array[length..];
                    }
                }
                Calls::Column { points, stride } => {
                    column_fft(array.as_mut_ptr(), points as i32, stride as i32)
                }
            }
        }
    }
}

pub fn print() {
    let is_smooth = |length: &usize| 210_u128.pow(13).is_multiple_of(*length as u128);
    let column = |points, stride| Calls::Column { points, stride };
    let all = [
        Calls::Lengths((1000..3000).step_by(7).collect()),
        Calls::Lengths((1000..8000).filter(is_smooth).collect()),
        column(1 << 15, 1),
        column(1 << 22, 1),
        column(4096, 64),
        column(4096, 512),
        column(4096, 4096),
    ];

    println!(
        "\nFirst calls, as medians of {RUNS} processes. The memory is the peak beyond the caller's array."
    );
    println!(
        "{:<36}{:>12}{:>10}{:>8}{:>10}{:>11}",
        "", "original ms", "FACC ms", "ratio", "data MB", "memory MB"
    );
    for calls in all {
        let mut columns = [const { Vec::new() }; 3];
        for _ in 0..RUNS {
            let [original, _] = measure(&calls, false);
            let [facc, megabytes] = measure(&calls, true);
            for (column, value) in columns.iter_mut().zip([original, facc, megabytes]) {
                column.push(value);
            }
        }

        let [original, facc, memory] = columns.map(median);
        let data = (calls.sizes().0 * size_of::<Pair>()) as f64 / 1e6;
        let (title, ratio) = (calls.title(), facc / original);
        println!("{title:<36}{original:>12.2}{facc:>10.2}{ratio:>8.1}{data:>10.2}{memory:>11.1}");
    }
}

/// Returns the milliseconds that the calls take, and the megabytes by which they raise the peak of resident memory.
fn measure(calls: &Calls, is_accelerated: bool) -> [f64; 2] {
    let work = || {
        facc::set_enabled(is_accelerated);
        let mut array = vec![[0.5, -0.25]; calls.sizes().1];
        let before = peak_megabytes();

        let start = Instant::now();
        calls.make(&mut array);
        [
            start.elapsed().as_secs_f64() * 1e3,
            peak_megabytes() - before,
        ]
    };
    // SAFETY: the benchmark has one thread.
    unsafe { in_child(work) }
}

fn peak_megabytes() -> f64 {
    let status = fs::read_to_string("/proc/self/status").expect("Linux");
    let line = status.lines().find_map(|line| line.strip_prefix("VmHWM:"));
    let kilobytes = line.and_then(|line| line.split_whitespace().next()?.parse::<f64>().ok());
    kilobytes.expect("the peak, in kB") * 1024.0 / 1e6
}
