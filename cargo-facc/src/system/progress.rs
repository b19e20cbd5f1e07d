//! Tells how far a run has got: a line for each step, and on a terminal also a bar.

use indicatif::{ProgressBar, ProgressFinish, ProgressStyle};
use std::fmt::Display;
use std::io::{self, Write};

/// The bar has no thread of its own. It draws only when it is called, and so never disturbs a timing.
pub struct Progress {
    bar: ProgressBar,
}

impl Progress {
    pub fn new(steps: usize) -> Progress {
        let template = "{spinner} [{bar:24}] {pos}/{len} {elapsed} {wide_msg}";
        let bar = ProgressBar::new(steps as u64)
            .with_style(bar_style(template).tick_chars("|/-\\ "))
            .with_finish(ProgressFinish::AndClear);
        Progress { bar }
    }

    pub fn begin(&self, step: impl Display) {
        self.bar.set_message(step.to_string());
    }

    /// Shows that the step is still running.
    pub fn tick(&self) {
        self.bar.tick();
    }

    /// Ends the step that was begun, with a line such as `[2/5] f32 64: avx2 whole`.
    pub fn end(&self, result: impl Display) {
        self.bar.inc(1);
        let done = self.bar.position();
        let steps = self.bar.length().unwrap_or(0);
        self.say(format!("[{done}/{steps}] {}: {result}", self.bar.message()));
    }

    /// Prints a line above the bar.
    pub fn say(&self, line: impl Display) {
        self.bar.suspend(|| say(line));
    }
}

pub fn bar_style(template: &str) -> ProgressStyle {
    ProgressStyle::with_template(template)
        .expect("the template is valid")
        .progress_chars("=> ")
}

/// Prints a line to standard error. Unlike `eprintln!`, it does not panic on a closed pipe.
pub fn say(line: impl Display) {
    let _ = writeln!(io::stderr(), "{line}");
}
