//! Tells how far a run has got: a line for each step, and on a terminal also a bar.

use indicatif::{ProgressBar, ProgressFinish, ProgressStyle};
use std::fmt::Display;
use std::io::{self, Write};

/// It draws only when it is told something, and so never during a timing.
pub struct Progress(ProgressBar);

impl Progress {
    pub fn new(steps: usize) -> Progress {
        let style =
            ProgressStyle::with_template("{spinner} [{bar:24}] {pos}/{len} {elapsed} {wide_msg}");
        let style = style
            .expect("the template is valid")
            .progress_chars("=> ")
            .tick_chars("|/-\\ ");
        Progress(
            ProgressBar::new(steps as u64)
                .with_style(style)
                .with_finish(ProgressFinish::AndClear),
        )
    }

    pub fn begin(&self, step: impl Display) {
        self.0.set_message(step.to_string());
    }

    pub fn tick(&self) {
        self.0.tick();
    }

    /// Ends the step that was begun.
    pub fn end(&self, result: impl Display) {
        self.0.inc(1);
        let (done, steps) = (self.0.position(), self.0.length().unwrap_or(0));
        self.say(format!("[{done}/{steps}] {}: {result}", self.0.message()));
    }

    pub fn say(&self, line: impl Display) {
        self.0.suspend(|| say(line));
    }
}

/// A closed pipe does not end the run.
pub fn say(line: impl Display) {
    let _ = writeln!(io::stderr(), "{line}");
}
