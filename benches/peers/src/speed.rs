//! Times the rows, and prints them beside their targets.

use crate::adapters::FACC;
use crate::filter::Filter;
use crate::peers::{PEERS, Peers};
use crate::race::{self, Timing};
use crate::real::Precision;
use crate::rows::{ROWS, Row};
use facc_bench_support::contest::geometric_mean;

/// One row in one precision, with at least one size.
pub struct Series {
    pub row: &'static Row,
    pub precision: Precision,
    pub timings: Vec<Timing>,
}

/// Prints each series as soon as it is measured.
pub fn measure(peers: &Peers, filter: &Filter) -> Vec<Series> {
    println!("Times are nanoseconds for a call.");

    let mut all = Vec::new();
    for row in ROWS {
        let mut sizes = row.sizes.to_vec();
        sizes.retain(|points| filter.takes_size(*points));
        if !filter.takes_row(row.name) || sizes.is_empty() {
            continue;
        }

        for precision in filter.precisions() {
            print_head(row, precision);
            let timings = match precision {
                Precision::F32 => race::measure::<f32>(peers, row, &sizes),
                Precision::F64 => race::measure::<f64>(peers, row, &sizes),
            };
            timings.iter().for_each(print_timing);
            all.push(Series {
                row,
                precision,
                timings,
            });
        }
    }
    all
}

fn print_head(row: &Row, precision: Precision) {
    let naming = if row.is_named { ", named to FACC" } else { "" };
    println!(
        "\n{}{naming} ({} {})",
        row.title,
        row.name,
        precision.name()
    );
    print!("  points{FACC:>11}");
    for name in PEERS {
        print!("{name:>11}");
    }
    println!("{:>11}", "ratio");
}

fn print_timing(timing: &Timing) {
    print!("{:>8}", timing.points);
    for column in timing.columns() {
        match column {
            Some(time) if time < 100.0 => print!("{time:>11.1}"),
            Some(time) => print!("{time:>11.0}"),
            None => print!("{:>11}", "-"),
        }
    }
    println!("{:>10.2}x", timing.ratio);
}

pub fn print_summary(all: &[Series], has_avx512: bool) {
    println!(
        "\nFACC's speed over the fastest of rustfft and the FFTWs: the geometric mean, and the worst size."
    );
    println!("{:<34}{:<20}measured", "", "target");

    for series in all {
        let mut target = format!("{:.2}", series.target(has_avx512));
        if let Some(floor) = series.row.floor {
            target += &format!(", each {floor:.2}");
        }
        let precision = series.precision.name();
        println!(
            "{:<29}{precision:<5}{target:<17}{}",
            series.row.title,
            series.verdict(has_avx512)
        );
    }
}

impl Series {
    fn target(&self, has_avx512: bool) -> f64 {
        match self.row.wide_targets {
            Some(targets) if has_avx512 => targets[self.precision as usize],
            _ => self.row.targets[self.precision as usize],
        }
    }

    /// The mean and the worst size, and whether they reach the target.
    fn verdict(&self, has_avx512: bool) -> String {
        let ratios: Vec<f64> = self.timings.iter().map(|timing| timing.ratio).collect();
        let mean = geometric_mean(&ratios);
        let worst = self
            .timings
            .iter()
            .min_by(|a, b| a.ratio.total_cmp(&b.ratio));
        let worst = worst.expect("a series has a size");

        let word = if ratios.len() < self.row.sizes.len() {
            "part"
        } else if mean >= self.target(has_avx512)
            && self.row.floor.is_none_or(|floor| worst.ratio >= floor)
        {
            "met"
        } else {
            "MISSED"
        };
        format!(
            "{mean:>7.2} {:>6.2} at {:<8}{word}",
            worst.ratio, worst.points
        )
    }
}
