//! Each function at one typical size: the original, FACC, and the bare back ends.

use crate::bare::{Bare, Effort};
use crate::libraries::Function;
use crate::{ROUNDS, arrays};
use facc_bench_support::contest::{self, geometric_mean};
use facc_bench_support::harness::{Case, Harness};

const USES_FFTW: bool = cfg!(feature = "fftw");

/// Nanoseconds for a call, less the time to refill an input that it overwrites.
struct Times {
    original: f64,
    facc: f64,
    rustfft: f64,
    fftw_estimated: f64,
    fftw_measured: f64,
}

/// How much work an adapter has to do around its kernel.
#[derive(Clone, Copy, PartialEq)]
enum Layout {
    Converted,
    Matches,
    Real,
}

struct Row {
    case: &'static Case,
    times: Times,
}

pub fn print(functions: &[&Function]) {
    let backend = env!("FACC_BACKEND");
    let bare = if USES_FFTW {
        "estimated FFTW"
    } else {
        "rustfft"
    };
    println!(
        "Nanoseconds for a call. FACC's back end is {backend}; \"over bare\" is its time over {bare}'s.\n"
    );
    println!(
        "{:<34} points type layout     original     FACC  rustfft FFTW est FFTW meas     gain over bare",
        "function"
    );

    let mut rows = Vec::new();
    for function in functions {
        if let Some(case) = typical_case(function.harness) {
            let row = Row {
                case,
                times: measure(case),
            };
            row.print(&function.label());
            rows.push(row);
        }
    }

    let gains: Vec<f64> = rows.iter().map(Row::gain).collect();
    println!(
        "\nGain, geometric mean of {}: {:.1}x",
        gains.len(),
        geometric_mean(&gains)
    );
    print_overhead(&rows, Layout::Converted, "1024 points, converted");
    print_overhead(&rows, Layout::Matches, "1024 points, matching");
    print_overhead(&rows, Layout::Real, "4096 real points");
}

fn typical_size(case: &Case) -> usize {
    if case.is_real != 0 { 4096 } else { 1024 }
}

/// Among the regular cases with the first one's kind of signal, the nearest to the typical size.
fn typical_case(harness: &Harness) -> Option<&Case> {
    let cases = harness.cases();
    let regular = cases
        .iter()
        .filter(|case| case.is_irregular == 0 && case.is_real == cases[0].is_real);
    regular.min_by_key(|case| case.size.abs_diff(typical_size(case)))
}

fn measure(case: &Case) -> Times {
    let bare = Bare::like(case);
    let rustfft = bare.rustfft();
    let estimated = bare.fftw(Effort::Estimate);
    let measured = bare.fftw(Effort::Measure);
    bare.restore_input();

    // SAFETY: the benchmark has one thread, and prepares no other case before this one is dropped.
    let prepared = unsafe { arrays::prepare(case) };
    let [idle, original, facc] = arrays::contestants(&prepared);

    let contestants = [
        idle,
        original,
        facc,
        bare.idle(),
        rustfft,
        estimated,
        measured,
    ];
    let [
        idle,
        original,
        facc,
        bare_idle,
        rustfft,
        estimated,
        measured,
    ] = contest::medians(ROUNDS, contestants);
    Times {
        original: original - idle,
        facc: facc - idle,
        rustfft: rustfft - bare_idle,
        fftw_estimated: estimated - bare_idle,
        fftw_measured: measured - bare_idle,
    }
}

/// Sums up the functions of floats that have this layout and the typical size.
fn print_overhead(rows: &[Row], layout: Layout, title: &str) {
    let mut ratios = Vec::new();
    for row in rows {
        if row.layout() == layout && row.has_floats() && row.case.size == typical_size(row.case) {
            ratios.push(row.over_bare());
        }
    }

    if !ratios.is_empty() {
        let mean = geometric_mean(&ratios);
        let worst = ratios.into_iter().fold(0.0, f64::max);
        println!("Over bare at {title}: mean {mean:.2}, worst {worst:.2}");
    }
}

impl Row {
    fn has_floats(&self) -> bool {
        self.case.amplitude == 0
    }

    fn layout(&self) -> Layout {
        if self.case.is_real != 0 {
            Layout::Real
        } else if self.case.matches_back_end != 0 && self.has_floats() {
            Layout::Matches
        } else {
            Layout::Converted
        }
    }

    fn gain(&self) -> f64 {
        self.times.original / self.times.facc
    }

    fn over_bare(&self) -> f64 {
        let bare = if USES_FFTW {
            self.times.fftw_estimated
        } else {
            self.times.rustfft
        };
        self.times.facc / bare
    }

    fn print(&self, label: &str) {
        let letter = if self.has_floats() { 'f' } else { 'i' };
        let bits = 8 * self.case.scalar_bytes;
        let layout = match self.layout() {
            Layout::Converted => "converted",
            Layout::Matches => "matches",
            Layout::Real => "real",
        };
        print!(
            "{label:<34} {:>6}  {letter}{bits} {layout:<9}",
            self.case.size
        );

        let times = &self.times;
        print!(" {:>9.0} {:>8.0}", times.original, times.facc);
        print!(
            " {:>8.0} {:>8.0} {:>9.0}",
            times.rustfft, times.fftw_estimated, times.fftw_measured
        );
        println!(" {:>7.1}x {:>9.2}", self.gain(), self.over_bare());
    }
}
