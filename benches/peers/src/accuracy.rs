//! FACC's rounding error over FFTW's, at every small size and a sample of large ones.

use crate::child::in_child;
use crate::errors::{self, KINDS};
use crate::filter::Filter;
use crate::peers::{PEERS, Peers};
use crate::real::PRECISIONS;
use crate::timing::geometric_mean;

const TARGET: f64 = 1.5;
const EVERY: usize = 512;
const SMOOTH: [usize; 12] = [
    625, 729, 960, 1000, 1536, 2187, 2401, 2520, 6000, 44100, 48000, 100_000,
];
/// Primes, and products with a large one.
const ROUGH: [usize; 11] = [
    521, 769, 1009, 1019, 2018, 3127, 4099, 7681, 10007, 65537, 100_003,
];
const SHOWN: usize = 20;

struct Sample {
    precision: usize,
    kind: usize,
    points: usize,
    /// FACC's, the system's FFTW's, and the wide one's.
    errors: [f64; 3],
}

impl Sample {
    /// Exact results, as at one point, count as equal.
    fn ratio(&self, fftw: usize) -> f64 {
        if self.errors[0] == self.errors[fftw] {
            1.0
        } else {
            self.errors[0] / self.errors[fftw]
        }
    }

    /// Over the more accurate FFTW.
    fn worst(&self) -> f64 {
        self.ratio(1).max(self.ratio(2))
    }
}

fn against(samples: &[&Sample], fftw: usize) -> String {
    let ratios: Vec<f64> = samples.iter().map(|sample| sample.ratio(fftw)).collect();
    let worst = samples
        .iter()
        .max_by(|a, b| a.ratio(fftw).total_cmp(&b.ratio(fftw)))
        .expect("a size");
    let over = ratios.iter().filter(|ratio| **ratio > TARGET).count();
    format!(
        "{:>7.2} {:>6.2} at {:<8}{over:>6}    ",
        geometric_mean(&ratios),
        worst.ratio(fftw),
        worst.points
    )
}

fn report(mut samples: Vec<Sample>, fftws: &[usize]) {
    let columns = |cell: &dyn Fn(usize) -> String| {
        fftws
            .iter()
            .map(|fftw| cell(*fftw))
            .collect::<String>()
            .trim_end()
            .to_owned()
    };
    println!(
        "\n{:<21}{}",
        "",
        columns(&|fftw| format!("   over {:<28}", PEERS[fftw]))
    );
    println!(
        "{:<21}{}",
        "",
        columns(&|_| format!("   mean  worst{:>18}    ", format!("> {TARGET}")))
    );
    samples.sort_by_key(|sample| (sample.precision, sample.kind));
    let all: Vec<&Sample> = samples.iter().collect();
    for group in all.chunk_by(|a, b| (a.precision, a.kind) == (b.precision, b.kind)) {
        let (precision, kind) = (PRECISIONS[group[0].precision], KINDS[group[0].kind].name);
        println!(
            "{precision} {kind:<17}{}",
            columns(&|fftw| against(group, fftw))
        );
    }

    samples.sort_by(|a, b| b.worst().total_cmp(&a.worst()));
    println!(
        "\n{:<21}{:>8}{:>10}{}",
        "The worst",
        "points",
        "FACC",
        columns(&|fftw| format!("{:>10}{:8}", PEERS[fftw], ""))
    );
    for sample in samples.iter().take(SHOWN) {
        let (precision, kind) = (PRECISIONS[sample.precision], KINDS[sample.kind].name);
        let others =
            columns(&|fftw| format!("{:>10.2e}{:>7.2}x", sample.errors[fftw], sample.ratio(fftw)));
        println!(
            "{precision} {kind:<17}{:>8}{:>10.2e}{others}",
            sample.points, sample.errors[0]
        );
    }
    let over = samples
        .iter()
        .filter(|sample| sample.worst() > TARGET)
        .count();
    println!(
        "\n{over} of {} transforms have more than {TARGET} times the error of an FFTW.",
        samples.len()
    );
}

/// Returns whether the filter took any size.
pub fn run(peers: &Peers, filter: &Filter) -> bool {
    println!("FACC's relative L2 error over FFTW's, against long double.");
    let sizes = (1..=EVERY)
        .chain((10..=20).map(|power| 1 << power))
        .chain(SMOOTH)
        .chain(ROUGH);
    let mut samples = Vec::new();
    for points in sizes.filter(|points| filter.takes_size(*points)) {
        for precision in filter.precisions() {
            let measure = [errors::measure::<f32>, errors::measure::<f64>][precision];
            // FACC's cache of plans would not hold all the sizes.
            let all = in_child(|| measure(peers, points));
            let kinds = all.as_chunks().0.iter().enumerate();
            samples.extend(kinds.map(|(kind, errors)| Sample {
                precision,
                kind,
                points,
                errors: *errors,
            }));
        }
    }
    let any = !samples.is_empty();
    if any {
        report(
            samples,
            if peers.fftws[1].is_some() {
                &[1, 2]
            } else {
                &[1]
            },
        );
    }
    any
}
