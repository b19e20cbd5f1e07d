//! The report as text: what `report.txt` holds, and `cargo build -vv` shows.

use super::{FunctionReport, Report, Status};
use crate::text;
use std::fmt;

const LINE_WIDTH: usize = 100;
/// Where the value of a row starts.
const INDENT: &str = "            ";

fn write_row(f: &mut fmt::Formatter, label: &str, value: &str) -> fmt::Result {
    let wrapped = text::wrap(text::one_line(value).split(' '), LINE_WIDTH, INDENT);
    writeln!(f, "  {label:<10}{wrapped}")
}

impl fmt::Display for FunctionReport {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        let status = match self.status {
            Status::Accelerated => "accelerated",
            Status::Kept if self.looks_like_transform => "kept, though it looks like a transform",
            Status::Kept => "kept",
        };
        let file = text::one_line(&self.file);
        writeln!(f, "{} ({file}:{}): {status}", self.name, self.line)?;

        if let Some(lines) = &self.region {
            write_row(
                f,
                "region",
                &format!("lines {} to {}", lines.start(), lines.end()),
            )?;
        }
        let rows = [
            ("computes", &self.convention),
            ("because", &self.reason),
            ("cause", &self.evidence.statement),
            ("sizes", &self.range),
        ];
        for (label, value) in rows {
            if let Some(value) = value {
                write_row(f, label, value)?;
            }
        }
        for calls in &self.fallbacks {
            write_row(f, "not for", &format!("calls {calls}"))?;
        }
        if let Some(backend) = &self.backend {
            write_row(f, "back end", backend)?;
        }
        if let Some(error) = self.error {
            write_row(
                f,
                "error",
                &format!("at most {error:.1e} of the RMS, against the original"),
            )?;
        }
        for limit in &self.evidence.limits {
            write_row(f, "limit", limit)?;
        }
        for bug in &self.evidence.bugs {
            write_row(f, "bug", bug)?;
        }
        for note in &self.notes {
            write_row(f, "note", note)?;
        }

        // This line is to be pasted into build.rs, so it is never wrapped.
        if let Some(calls) = &self.unlock {
            writeln!(f, "  {:<10}{calls}", "add")?;
        }
        Ok(())
    }
}

impl fmt::Display for Report {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        let (mut accelerated, mut kept): (Vec<_>, Vec<_>) = self
            .functions
            .iter()
            .partition(|function| function.status == Status::Accelerated);
        writeln!(
            f,
            "library {}: {} of {} functions accelerated",
            self.library,
            accelerated.len(),
            self.functions.len()
        )?;

        for note in &self.notes {
            writeln!(f, "note: {}", text::one_line(note))?;
        }
        if self.skipped > 0 {
            writeln!(
                f,
                "note: {} unlikely functions were skipped; `.exhaustive()` tries them too",
                self.skipped
            )?;
        }

        for functions in [&mut accelerated, &mut kept] {
            // Transforms come first, and then what looks like one.
            functions.sort_by_key(|it| (it.convention.is_none(), !it.may_be_transform()));
            for function in functions {
                write!(f, "\n{function}")?;
            }
        }
        Ok(())
    }
}
