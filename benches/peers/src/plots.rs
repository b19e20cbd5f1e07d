//! Plots speed against size, for the manual.

use crate::adapters::FACC;
use crate::peers::PEERS;
use crate::real::Precision;
use crate::speed::Series;
use facc_bench_support::plot::{self, Line, Plot, Scale};
use std::path::Path;
use std::{fs, io};

/// One plot in each precision.
struct Panel {
    title: &'static str,
    /// The rows whose sizes it joins, in rising order.
    rows: &'static [&'static str],
}

const FILES: [(&str, &[Panel]); 3] = [
    (
        "speed-complex.svg",
        &[Panel {
            title: "Complex",
            rows: &["small", "large"],
        }],
    ),
    (
        "speed-real.svg",
        &[Panel {
            title: "Real",
            rows: &["real"],
        }],
    ),
    (
        "speed-other.svg",
        &[
            Panel {
                title: "Complex, smooth sizes",
                rows: &["smooth"],
            },
            Panel {
                title: "Complex, primes",
                rows: &["primes"],
            },
        ],
    ),
];

/// Writes each file that has a line to show.
pub fn draw(all: &[Series], processor: &str, folder: &Path) -> io::Result<()> {
    for (name, panels) in FILES {
        let mut plots = Vec::new();
        for panel in panels {
            for precision in Precision::ALL {
                plots.extend(panel.plot(all, precision, processor));
            }
        }

        if !plots.is_empty() {
            let file = folder.join(name);
            fs::create_dir_all(folder)?;
            fs::write(&file, plot::grid(&plots, Precision::ALL.len()))?;
            println!("Drew {}", file.display());
        }
    }
    Ok(())
}

impl Panel {
    /// Returns `None` unless one of its rows was timed at two sizes or more.
    fn plot(&self, all: &[Series], precision: Precision, processor: &str) -> Option<Plot> {
        let mut rows: Vec<&Series> = all.iter().collect();
        rows.retain(|series| series.precision == precision && self.rows.contains(&series.row.name));
        let first = rows.iter().find(|series| series.timings.len() > 1)?;
        let is_real = first.row.layout.is_real();

        let mut names = vec![FACC];
        names.extend(PEERS);
        if is_real {
            names[1] = "realfft";
        }

        let mut lines = Vec::new();
        for (column, name) in names.into_iter().enumerate() {
            if first.timings[0].columns()[column].is_some() {
                lines.push(line(name, column, &rows));
            }
        }
        Some(Plot {
            title: format!(
                "{}, {}: GFLOPS. Higher is faster.",
                self.title,
                precision.name()
            ),
            caption: format!("Points. One thread of {processor}."),
            scale: Scale::Linear,
            lines,
        })
    }
}

/// In the usual GFLOPS of FFTs, where a call counts as 5 n log2 n operations, or half that for real samples.
fn line(name: &str, column: usize, rows: &[&Series]) -> Line {
    let mut line = Line::new(name);
    for series in rows {
        let factor = if series.row.layout.is_real() {
            2.5
        } else {
            5.0
        };
        for timing in &series.timings {
            let n = timing.points as f64;
            if let Some(nanoseconds) = timing.columns()[column] {
                line.add(timing.points, factor * n * n.log2() / nanoseconds);
            }
        }
    }
    line
}
