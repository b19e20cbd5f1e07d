//! The results of tuning, in words, as a table and as JSON.

use super::table;
use crate::measure::Size;
use facc_kernels::{Choice, Passes, Plan, Transform, Tuning};
use serde::Serialize;
use std::collections::{BTreeMap, BTreeSet};

const HEAD: [&str; 6] = [
    "Size",
    "Estimated, ns",
    "Tuned, ns",
    "Ratio",
    "Back end, ns",
    "Winner",
];

/// What `tune --json` prints.
#[derive(Serialize)]
pub struct Summary<'t> {
    version: u32,
    sizes: Vec<SizeSummary<'t>>,
    functions: Vec<FunctionSummary<'t>>,
}

#[derive(Serialize)]
struct SizeSummary<'t> {
    points: usize,
    precision: &'static str,
    ns: &'t BTreeMap<String, f32>,
    winner: String,
}

#[derive(Serialize)]
struct FunctionSummary<'t> {
    library: &'t str,
    name: &'t str,
    /// The sizes that stay with the original.
    kept: &'t BTreeSet<usize>,
}

pub fn summary<'t>(tuning: &'t Tuning, sizes: &BTreeSet<Size>) -> Summary<'t> {
    let mut summary = Summary {
        version: 1,
        sizes: Vec::new(),
        functions: Vec::new(),
    };

    for size in sizes {
        if let Some(entry) = tuning.transforms.get(&size.key()) {
            summary.sizes.push(SizeSummary {
                points: size.points,
                precision: size.precision.name(),
                ns: &entry.times,
                winner: describe_choice(&entry.choice),
            });
        }
    }

    for ((library, name), kept) in &tuning.originals {
        let function = FunctionSummary {
            library,
            name,
            kept,
        };
        summary.functions.push(function);
    }
    summary
}

/// A Markdown table of those `sizes` that are tuned, or nothing if none is.
pub fn table(tuning: &Tuning, sizes: &BTreeSet<Size>) -> String {
    let mut rows = Vec::new();
    for size in sizes {
        if let Some(entry) = tuning.transforms.get(&size.key()) {
            rows.push(row(*size, entry));
        }
    }

    if rows.is_empty() {
        return String::new();
    }
    table::markdown(&HEAD, &rows)
}

fn row(size: Size, entry: &Transform) -> Vec<String> {
    let ratio = match gain(entry) {
        Some(gain) => format!("{gain:.2}"),
        None => String::new(),
    };
    vec![
        size.to_string(),
        time_cell(entry, "estimated"),
        time_cell(entry, "tuned"),
        ratio,
        back_end_cell(entry),
        describe_choice(&entry.choice),
    ]
}

fn time_cell(entry: &Transform, name: &str) -> String {
    let time = entry.times.get(name);
    time.map(f32::to_string).unwrap_or_default()
}

fn back_end_cell(entry: &Transform) -> String {
    for name in Tuning::BACK_ENDS {
        if let Some(time) = entry.times.get(name) {
            return format!("{name} {time}");
        }
    }
    String::new()
}

/// Says which plan won, and how it compares with `default`, which the size has without tuning.
pub fn winner(entry: &Transform, default: Option<Plan>) -> String {
    let winner = describe_choice(&entry.choice);
    let (Choice::Native(plan), Some(default)) = (&entry.choice, default) else {
        return winner;
    };

    if *plan == default {
        format!("{winner}, as estimated")
    } else if let Some(gain) = gain(entry) {
        format!(
            "{winner}; {gain:.2}x as fast as {}",
            describe_plan(&default)
        )
    } else {
        winner
    }
}

/// Says which sizes stay with the original.
pub fn kept_sizes(sizes: &BTreeSet<usize>) -> String {
    if sizes.is_empty() {
        return "the adapter keeps every size".into();
    }
    let sizes: Vec<String> = sizes.iter().map(usize::to_string).collect();
    format!("the original is faster at {}", sizes.join(", "))
}

/// The estimated plan's time over the tuned one's.
fn gain(entry: &Transform) -> Option<f32> {
    Some(entry.times.get("estimated")? / entry.times.get("tuned")?)
}

fn describe_choice(choice: &Choice) -> String {
    match choice {
        Choice::BackEnd(name) => name.clone(),
        Choice::Native(plan) => describe_plan(plan),
    }
}

fn describe_plan(plan: &Plan) -> String {
    match plan {
        Plan::Whole(isa) => format!("{} whole", isa.name()),
        Plan::Dense(isa) => format!("{} dense", isa.name()),
        Plan::Rader => "Rader".into(),
        Plan::Bluestein(length) => format!("Bluestein {length}"),
        Plan::Passes(passes) => describe_passes(passes),
    }
}

fn describe_passes(passes: &Passes) -> String {
    let radices: Vec<String> = passes.radices.iter().map(u8::to_string).collect();
    let padding = if passes.padded { ", padded" } else { "" };
    format!(
        "{} {}, block {}{padding}, tile {}",
        passes.isa.name(),
        radices.join("x"),
        passes.block,
        passes.tile
    )
}

#[cfg(test)]
mod tests {
    use super::*;
    use facc_kernels::Isa;

    #[test]
    fn a_winner_is_compared_with_the_default_plan() {
        let passes = Passes {
            isa: Isa::Avx2,
            radices: vec![16, 8],
            block: 10,
            padded: true,
            tile: 2,
        };
        let cases = [
            (Choice::Native(Plan::Rader), "Rader, as estimated"),
            (Choice::BackEnd("fftw".into()), "fftw"),
            (
                Choice::Native(Plan::Passes(passes)),
                "avx2 16x8, block 10, padded, tile 2; 1.50x as fast as Rader",
            ),
        ];

        for (choice, wanted) in cases {
            let times = [("estimated".into(), 300.0), ("tuned".into(), 200.0)].into();
            assert_eq!(
                winner(&Transform { choice, times }, Some(Plan::Rader)),
                wanted
            );
        }
    }
}
