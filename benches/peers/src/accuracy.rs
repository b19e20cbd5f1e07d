//! FACC's rounding error over FFTW's, at every small size and a sample of large ones.

use crate::errors::{self, Kind};
use crate::filter::Filter;
use crate::peers::{FFTWS, Peers};
use crate::real::Precision;
use facc_bench_support::child::in_child;
use facc_bench_support::contest::geometric_mean;

/// FACC's error should be at most this many times FFTW's.
const TARGET: f64 = 1.5;
/// Every size up to this one is measured.
const LAST_SMALL_SIZE: usize = 512;
const SMOOTH_SIZES: [usize; 12] = [
    625, 729, 960, 1000, 1536, 2187, 2401, 2520, 6000, 44100, 48000, 100_000,
];
/// Primes, and products with a large one.
const ROUGH_SIZES: [usize; 11] = [
    521, 769, 1009, 1019, 2018, 3127, 4099, 7681, 10007, 65537, 100_003,
];
const WORST_SHOWN: usize = 20;

/// The errors of one transform.
pub struct Sample {
    precision: Precision,
    kind: Kind,
    points: usize,
    facc: f64,
    /// For each of `FFTWS`. It is NaN for one that is not installed.
    fftws: [f64; 2],
}

impl Sample {
    /// FACC's error over one FFTW's. Exact results, as at one point, count as equal.
    fn ratio(&self, fftw: usize) -> f64 {
        if self.facc == self.fftws[fftw] {
            1.0
        } else {
            self.facc / self.fftws[fftw]
        }
    }

    /// FACC's error over the more accurate FFTW's.
    fn worst_ratio(&self) -> f64 {
        self.ratio(0).max(self.ratio(1))
    }

    fn label(&self) -> String {
        format!("{} {:<17}", self.precision.name(), self.kind.name())
    }
}

pub fn measure(peers: &Peers, filter: &Filter) -> Vec<Sample> {
    println!("FACC's relative L2 error over FFTW's, against long double.");
    let mut sizes: Vec<usize> = (1..=LAST_SMALL_SIZE).collect();
    sizes.extend((10..=20).map(|power| 1 << power));
    sizes.extend(SMOOTH_SIZES);
    sizes.extend(ROUGH_SIZES);
    sizes.retain(|points| filter.takes_size(*points));

    let mut samples = Vec::new();
    for points in sizes {
        for precision in filter.precisions() {
            let measure = match precision {
                Precision::F32 => errors::measure::<f32>,
                Precision::F64 => errors::measure::<f64>,
            };
            // Each size has its own process, since FACC's cache of plans would not hold them all.
            // SAFETY: the benchmark has one thread, and MKL is told to start none.
            let all = unsafe { in_child(|| measure(peers, points)) };

            for (kind, &[facc, system, wide]) in Kind::ALL.into_iter().zip(all.as_chunks().0) {
                let fftws = [system, wide];
                samples.push(Sample {
                    precision,
                    kind,
                    points,
                    facc,
                    fftws,
                });
            }
        }
    }
    samples
}

pub fn print(mut samples: Vec<Sample>, peers: &Peers) {
    let fftws = &FFTWS[..peers.fftws.len()];

    samples.sort_by_key(|sample| (sample.precision, sample.kind));
    print_means(&samples, fftws);

    samples.sort_by(|a, b| b.worst_ratio().total_cmp(&a.worst_ratio()));
    print_worst(&samples, fftws);

    let over = samples
        .iter()
        .filter(|sample| sample.worst_ratio() > TARGET)
        .count();
    println!(
        "\n{over} of {} transforms have more than {TARGET} times the error of an FFTW.",
        samples.len()
    );
}

/// A line for each precision and kind, by which the samples are sorted.
fn print_means(samples: &[Sample], fftws: &[&str]) {
    let mut names = " ".repeat(21);
    let mut titles = " ".repeat(21);
    for name in fftws {
        names += &format!("   over {name:<28}");
        titles += &format!("   mean  worst{:>18}    ", format!("> {TARGET}"));
    }
    println!("\n{}\n{}", names.trim_end(), titles.trim_end());

    for group in samples.chunk_by(|a, b| a.precision == b.precision && a.kind == b.kind) {
        let mut line = group[0].label();
        for fftw in 0..fftws.len() {
            line += &against(group, fftw);
        }
        println!("{}", line.trim_end());
    }
}

/// The mean ratio, the worst, and how many miss the target.
fn against(samples: &[Sample], fftw: usize) -> String {
    let ratios: Vec<f64> = samples.iter().map(|sample| sample.ratio(fftw)).collect();
    let mean = geometric_mean(&ratios);
    let over = ratios.iter().filter(|ratio| **ratio > TARGET).count();
    let worst = samples
        .iter()
        .max_by(|a, b| a.ratio(fftw).total_cmp(&b.ratio(fftw)));
    let worst = worst.expect("a group has a size");

    format!(
        "{mean:>7.2} {:>6.2} at {:<8}{over:>6}    ",
        worst.ratio(fftw),
        worst.points
    )
}

fn print_worst(samples: &[Sample], fftws: &[&str]) {
    let mut head = format!("{:<21}{:>8}{:>10}", "The worst", "points", "FACC");
    for name in fftws {
        head += &format!("{name:>10}{:8}", "");
    }
    println!("\n{}", head.trim_end());

    for sample in samples.iter().take(WORST_SHOWN) {
        print!(
            "{}{:>8}{:>10.2e}",
            sample.label(),
            sample.points,
            sample.facc
        );
        for fftw in 0..fftws.len() {
            print!("{:>10.2e}{:>7.2}x", sample.fftws[fftw], sample.ratio(fftw));
        }
        println!();
    }
}
