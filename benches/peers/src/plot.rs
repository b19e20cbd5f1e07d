//! Draws speed against size as SVG. There is no background, and every colour shows on white and on black.

use crate::peers::PEERS;
use crate::race::Timing;
use crate::real::PRECISIONS;
use crate::speed::Series;
use std::{fs, io, path::Path};

/// Each file, and the rows that it joins.
const PLOTS: [(&str, &str, &[&str]); 3] = [
    ("speed-complex.svg", "Complex", &["small", "large"]),
    ("speed-real.svg", "Real", &["real"]),
    ("speed-other.svg", "Complex", &["smooth", "primes"]),
];

/// The name, colour and style of each line, in the order of `speeds`.
const LINES: [(&str, &str, &str); 5] = [
    ("FACC", "#e5484d", r#"stroke-width="2.6""#),
    (PEERS[0], "#c98a00", ""),
    (PEERS[1], "#3b8eea", r#"stroke-dasharray="2 3""#),
    (PEERS[2], "#3b8eea", ""),
    (PEERS[3], "#1fa37a", ""),
];

const INK: &str = "#7d8590";
const PANEL: f64 = 420.0;
const HEIGHT: f64 = 316.0;
/// The edges of the plotted area within a panel.
const LEFT: f64 = 36.0;
const RIGHT: f64 = 400.0;
const TOP: f64 = 56.0;
const BOTTOM: f64 = 270.0;

/// In the usual GFLOPS of FFTs, where a call counts as 5 n log2 n operations, or half that for real samples.
fn speeds(timing: &Timing, is_real: bool) -> Vec<Option<f64>> {
    let operations =
        if is_real { 2.5 } else { 5.0 } * timing.points as f64 * (timing.points as f64).log2();
    [Some(timing.facc)]
        .into_iter()
        .chain(timing.peers)
        .map(|time| Some(operations / time?))
        .collect()
}

fn text(x: f64, y: f64, anchor: &str, words: &str) -> String {
    format!("<text x=\"{x:.0}\" y=\"{y:.0}\" text-anchor=\"{anchor}\">{words}</text>\n")
}

fn stroke(line: usize, points: &[(f64, f64)]) -> String {
    let (_, colour, style) = LINES[line];
    let points: Vec<String> = points
        .iter()
        .map(|(x, y)| format!("{x:.1},{y:.1}"))
        .collect();
    format!(
        "<polyline points=\"{}\" fill=\"none\" stroke=\"{colour}\" {style}/>\n",
        points.join(" ")
    )
}

fn label(points: usize) -> String {
    match points {
        _ if points.is_multiple_of(1 << 20) => format!("{}M", points >> 20),
        _ if points.is_multiple_of(1 << 10) => format!("{}K", points >> 10),
        _ => points.to_string(),
    }
}

/// The sizes are evenly spaced. Lines are broken between rows that do not continue each other.
fn panel(title: &str, rows: &[&Series], left: f64) -> String {
    let timings = rows.iter().flat_map(|series| &series.timings);
    let sizes: Vec<(usize, Vec<Option<f64>>)> = timings
        .map(|timing| (timing.points, speeds(timing, rows[0].row.layout.is_real())))
        .collect();
    let most = sizes
        .iter()
        .flat_map(|(_, speeds)| speeds.iter().flatten())
        .copied()
        .fold(0.0, f64::max);
    let step = (0..)
        .flat_map(|power| [1.0, 2.0, 5.0].map(|digit| digit * 10f64.powi(power)))
        .find(|step| most <= 6.0 * step);
    let step = step.expect("the steps have no end");
    let ticks = (most / step).ceil();
    let x = |index: usize| left + LEFT + (RIGHT - LEFT) * (index as f64 + 0.5) / sizes.len() as f64;
    let y = |speed: f64| BOTTOM - (BOTTOM - TOP) * speed / (ticks * step);

    let mut svg = text(
        left + LEFT,
        TOP - 12.0,
        "start",
        &format!("{title}, {}: GFLOPS", PRECISIONS[rows[0].precision]),
    );
    for speed in (0..=ticks as usize).map(|tick| tick as f64 * step) {
        let (from, to) = (left + LEFT, left + RIGHT);
        svg += &format!(
            "<path d=\"M{from} {:.1}H{to}\" stroke=\"{INK}\" stroke-width=\"0.3\"/>\n",
            y(speed)
        );
        svg += &text(from - 6.0, y(speed) + 4.0, "end", &speed.to_string());
    }
    for (index, (points, _)) in sizes.iter().enumerate().step_by(sizes.len().div_ceil(10)) {
        svg += &text(x(index), BOTTOM + 17.0, "middle", &label(*points));
    }
    let indices: Vec<usize> = (0..sizes.len()).collect();
    for line in (0..LINES.len()).rev() {
        for run in indices.chunk_by(|a, b| sizes[*a].0 < sizes[*b].0) {
            let points: Option<Vec<_>> = run
                .iter()
                .map(|index| Some((x(*index), y(sizes[*index].1[line]?))))
                .collect();
            svg.extend(points.map(|points| stroke(line, &points)));
        }
    }
    svg
}

fn legend(series: &Series) -> String {
    let (mut svg, mut x, is_real) = (String::new(), LEFT, series.row.layout.is_real());
    for (line, _) in speeds(&series.timings[0], is_real)
        .iter()
        .enumerate()
        .filter(|(_, speed)| speed.is_some())
    {
        let name = if is_real && LINES[line].0 == PEERS[0] {
            "realfft"
        } else {
            LINES[line].0
        };
        svg +=
            &(stroke(line, &[(x, 12.0), (x + 22.0, 12.0)]) + &text(x + 28.0, 16.0, "start", name));
        x += 52.0 + 7.0 * name.len() as f64;
    }
    svg
}

/// Writes each plot that has a line to show, with a panel for each precision.
pub fn draw(all: &[Series], processor: &str, folder: &Path) -> io::Result<()> {
    for (file, title, names) in PLOTS {
        let of = |precision: usize| -> Vec<&Series> {
            all.iter()
                .filter(|series| series.precision == precision && names.contains(&series.row.name))
                .collect()
        };
        let panels: Vec<Vec<&Series>> = (0..PRECISIONS.len())
            .map(of)
            .filter(|rows| rows.iter().any(|series| series.timings.len() > 1))
            .collect();
        let Some(first) = panels.first() else {
            continue;
        };
        let width = 2.0 * PANEL;
        let mut svg = format!(
            "<svg xmlns=\"http://www.w3.org/2000/svg\" viewBox=\"0 0 {width} {HEIGHT}\" width=\"{width}\" height=\"{HEIGHT}\" \
             font-family=\"sans-serif\" font-size=\"12\" fill=\"{INK}\" stroke-width=\"1.5\" stroke-linejoin=\"round\">\n\
             <title>{title} FFTs: speed against size</title>\n{}",
            legend(first[0])
        );
        svg.extend(
            panels
                .iter()
                .enumerate()
                .map(|(index, rows)| panel(title, rows, index as f64 * PANEL)),
        );
        let caption = format!(
            "Points. Higher is faster. One thread of {}.",
            processor.replace(['<', '&'], "")
        );
        svg += &(text(width / 2.0, HEIGHT - 8.0, "middle", &caption) + "</svg>\n");
        fs::create_dir_all(folder)?;
        fs::write(folder.join(file), svg)?;
        println!("Drew {}", folder.join(file).display());
    }
    Ok(())
}
