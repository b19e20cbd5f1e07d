//! The times of an adapter against its original, as a table and as a plot.

use super::plot::{Line, Plot};
use super::table;
use crate::measure::speedups::FunctionTimes;

/// A row for each size, and two columns for each back end.
pub fn table(times: &FunctionTimes) -> String {
    let (part, size) = if times.is_sum {
        ("A loop in ", "Terms")
    } else {
        ("", "Size")
    };
    let mut head = vec![size.to_owned(), "Original, ns".to_owned()];
    for backend in &times.backends {
        head.push(format!("{}, ns", backend.name));
        head.push("Gain".into());
    }

    let mut rows = Vec::new();
    for (index, first) in times.backends[0].sizes.iter().enumerate() {
        let mut row = vec![first.size.to_string(), format!("{:.0}", first.original_ns)];
        for backend in &times.backends {
            let result = backend.sizes[index];
            row.push(format!("{:.0}", result.adapter_ns));
            row.push(format!("{:.1}", result.speedup()));
        }
        rows.push(row);
    }

    let table = table::markdown(&head, &rows);
    format!(
        "{part}`{}`{} of library {}\n{table}\n",
        times.name,
        place(times),
        times.library
    )
}

/// What tells a function from its overloads, to follow its name.
fn place(times: &FunctionTimes) -> String {
    match &times.place {
        Some(place) => format!(" ({place})"),
        None => String::new(),
    }
}

pub fn plot(times: &FunctionTimes) -> Plot {
    let mut plot = Plot::new(format!(
        "{}{}: times as fast as the original",
        times.name,
        place(times)
    ));
    if times.is_sum {
        plot.caption = "terms".into();
    }
    for backend in &times.backends {
        let mut line = Line::new(&backend.name);
        for result in &backend.sizes {
            line.add(result.size, result.speedup());
        }
        plot.lines.push(line);
    }
    plot
}
