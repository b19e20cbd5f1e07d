//! Times the rows, and prints them beside their targets.

use crate::adapters::FACC;
use crate::filter::Filter;
use crate::peers::{PEERS, Peers};
use crate::race::{self, Timing};
use crate::real::PRECISIONS;
use crate::rows::{ROWS, Row};
use crate::timing::geometric_mean;

/// One row in one precision, with at least one size.
pub struct Series {
    pub row: &'static Row,
    pub precision: usize,
    pub timings: Vec<Timing>,
}

fn line(timing: &Timing) -> String {
    let cell = |time: Option<f64>| match time {
        Some(time) => format!("{time:>11.*}", usize::from(time < 100.0)),
        None => format!("{:>11}", "-"),
    };
    let times: String = [Some(timing.facc)]
        .into_iter()
        .chain(timing.peers)
        .map(cell)
        .collect();
    format!("{:>8}{times}{:>10.2}x", timing.points, timing.ratio)
}

/// The mean and the worst size, and whether they reach the target.
fn verdict(series: &Series) -> String {
    let ratios: Vec<f64> = series.timings.iter().map(|timing| timing.ratio).collect();
    let worst = series
        .timings
        .iter()
        .min_by(|a, b| a.ratio.total_cmp(&b.ratio))
        .expect("a size");
    let (mean, least) = (geometric_mean(&ratios), worst.ratio);
    let is_met = mean >= series.row.targets[series.precision]
        && series.row.floor.is_none_or(|floor| least >= floor);
    let word = match (ratios.len() == series.row.sizes.len(), is_met) {
        (false, _) => "part",
        (true, true) => "met",
        (true, false) => "MISSED",
    };
    format!("{mean:>7.2} {least:>6.2} at {:<8}{word:<7}", worst.points)
}

fn summary(all: &[Series]) {
    println!(
        "\nFACC's speed over the fastest of rustfft and the FFTWs: the geometric mean, and the worst size."
    );
    println!("{:<34}{:<20}measured", "", "target");
    for series in all {
        let Series { row, precision, .. } = *series;
        let floor = row
            .floor
            .map_or(String::new(), |floor| format!(", each {floor:.2}"));
        let (target, verdict) = (
            format!("{:.2}{floor}", row.targets[precision]),
            verdict(series),
        );
        println!(
            "{:<29}{:<5}{target:<17}{}",
            row.title,
            PRECISIONS[precision],
            verdict.trim_end()
        );
    }
}

pub fn run(peers: &Peers, filter: &Filter) -> Vec<Series> {
    let most = env!("FACC_MOST_NAMED");
    println!("Times are nanoseconds for a call. FACC is built with the sizes up to {most} named.");
    let mut all = Vec::new();
    for row in ROWS.iter().filter(|row| filter.takes_row(row.name)) {
        let sizes: Vec<usize> = row
            .sizes
            .iter()
            .copied()
            .filter(|points| filter.takes_size(*points))
            .collect();
        for precision in filter.precisions().filter(|_| !sizes.is_empty()) {
            let names: String = [FACC]
                .iter()
                .chain(&PEERS)
                .chain(&["ratio"])
                .map(|name| format!("{name:>11}"))
                .collect();
            println!(
                "\n{} ({} {})\n  points{names}",
                row.title, row.name, PRECISIONS[precision]
            );
            let measure = [race::measure::<f32>, race::measure::<f64>][precision];
            let timings = measure(peers, row, &sizes);
            timings
                .iter()
                .for_each(|timing| println!("{}", line(timing)));
            all.push(Series {
                row,
                precision,
                timings,
            });
        }
    }
    if !all.is_empty() {
        summary(&all);
    }
    all
}
