//! The results, in words.

use crate::measure::size::Size;
use facc_kernels::{Choice, Passes, Plan, Transform, Tuning};
use serde_json::{Value, json};
use std::collections::BTreeSet;

/// A Markdown table of those `sizes` that have an entry, or nothing if none has.
pub fn table(tuning: &Tuning, sizes: &BTreeSet<Size>) -> String {
    let row = |size: &Size| {
        let entry = tuning.transforms.get(&size.key())?;
        let time = |name: &str| {
            entry
                .times
                .get(name)
                .map(f32::to_string)
                .unwrap_or_default()
        };
        let rival = Tuning::BACK_ENDS
            .iter()
            .find(|name| entry.times.contains_key(**name));
        let rival = rival
            .map(|name| format!("{name} {}", time(name)))
            .unwrap_or_default();
        let gain = gain(entry)
            .map(|gain| format!("{gain:.2}"))
            .unwrap_or_default();
        Some(vec![
            size.to_string(),
            time("estimated"),
            time("tuned"),
            gain,
            rival,
            choice(&entry.choice),
        ])
    };
    let rows: Vec<Vec<String>> = sizes.iter().filter_map(row).collect();
    let head = [
        "Size",
        "Estimated, ns",
        "Tuned, ns",
        "Ratio",
        "Back end, ns",
        "Winner",
    ];
    if rows.is_empty() {
        String::new()
    } else {
        markdown(&head, rows)
    }
}

pub fn json(tuning: &Tuning, sizes: &BTreeSet<Size>) -> Value {
    let size = |size: &Size| {
        let entry = tuning.transforms.get(&size.key())?;
        Some(
            json!({"points": size.points, "precision": size.precision.name(), "ns": entry.times, "winner": choice(&entry.choice)}),
        )
    };
    let kept = tuning
        .originals
        .iter()
        .map(|((library, name), sizes)| json!({"library": library, "name": name, "kept": sizes}));
    json!({"version": 1, "sizes": Value::from_iter(sizes.iter().filter_map(size)), "functions": Value::from_iter(kept)})
}

/// With columns that line up in a terminal too.
pub fn markdown(head: &[&str], rows: Vec<Vec<String>>) -> String {
    let mut rows = [
        vec![head.iter().map(|title| title.to_string()).collect()],
        rows,
    ]
    .concat();
    let width = |column: usize| {
        rows.iter()
            .map(|row| row[column].chars().count())
            .max()
            .unwrap_or(0)
    };
    let widths: Vec<usize> = (0..head.len()).map(width).collect();
    rows.insert(1, widths.iter().map(|width| "-".repeat(*width)).collect());
    let line = |row: &Vec<String>| {
        let cells: String = row
            .iter()
            .zip(&widths)
            .map(|(cell, width)| format!(" {cell:width$} |"))
            .collect();
        format!("|{cells}\n")
    };
    rows.iter().map(line).collect()
}

/// One entry in a line, beside the plan that the size has without tuning.
pub fn line(entry: &Transform, default: Option<Plan>) -> String {
    let winner = choice(&entry.choice);
    match (&entry.choice, default.map(Choice::Native), gain(entry)) {
        (Choice::Native(_), Some(default), _) if default == entry.choice => {
            format!("{winner}, as estimated")
        }
        (Choice::Native(_), Some(default), Some(gain)) => {
            format!("{winner}; {gain:.2}x as fast as {}", choice(&default))
        }
        _ => winner,
    }
}

/// Which sizes stay with the original.
pub fn kept(sizes: &BTreeSet<usize>) -> String {
    match sizes.iter().map(usize::to_string).collect::<Vec<_>>()[..] {
        [] => "the adapter keeps every size".into(),
        ref sizes => format!("the original is faster at {}", sizes.join(", ")),
    }
}

/// The estimated plan's time over the tuned one's.
fn gain(entry: &Transform) -> Option<f32> {
    Some(entry.times.get("estimated")? / entry.times.get("tuned")?)
}

fn choice(choice: &Choice) -> String {
    match choice {
        Choice::BackEnd(name) => name.clone(),
        Choice::Native(Plan::Whole(isa)) => format!("{} whole", isa.name()),
        Choice::Native(Plan::Dense(isa)) => format!("{} dense", isa.name()),
        Choice::Native(Plan::Rader) => "Rader".into(),
        Choice::Native(Plan::Bluestein(length)) => format!("Bluestein {length}"),
        Choice::Native(Plan::Passes(Passes {
            isa,
            radices,
            block,
            padded,
            tile,
        })) => {
            let radices = radices
                .iter()
                .map(u8::to_string)
                .collect::<Vec<_>>()
                .join("x");
            format!(
                "{} {radices}, block {block}{}, tile {tile}",
                isa.name(),
                if *padded { ", padded" } else { "" }
            )
        }
    }
}
