//! Passes the verdicts from a library's process to the main one, and sums them up.

use super::Outcome;
use crate::judge::Verdict;
use anyhow::{Result, bail};

/// The share of the ordinary functions in which a kernel must run.
const LEAST_PERCENT: usize = 75;

impl Outcome {
    /// For a library that could not be built or run.
    pub fn failure(seed: u64, message: String) -> Outcome {
        Outcome {
            seed,
            function: "the library".into(),
            shape: "all shapes".into(),
            is_ordinary: false,
            calls: [0, 0],
            verdict: Verdict::Wrong(message),
        }
    }

    /// Whether the summary lists it.
    pub fn is_listed(&self) -> bool {
        match self.verdict {
            Verdict::Accelerated => false,
            Verdict::Kept(_) => self.is_ordinary,
            Verdict::Wrong(_) | Verdict::Broken(_) => true,
        }
    }

    fn words(&self) -> (&str, &str) {
        match &self.verdict {
            Verdict::Accelerated => ("accelerated", ""),
            Verdict::Kept(why) => ("kept", why),
            Verdict::Wrong(why) => ("WRONG", why),
            Verdict::Broken(why) => ("BROKEN", why),
        }
    }

    /// A line of fields with tabs between.
    pub fn to_line(&self) -> String {
        let Outcome {
            function,
            shape,
            is_ordinary,
            calls: [compared, accelerated],
            ..
        } = self;
        let (word, why) = self.words();
        let why = why.replace(['\n', '\t'], " ");
        format!("{function}\t{shape}\t{is_ordinary}\t{compared}\t{accelerated}\t{word}\t{why}")
    }

    /// Reads what `to_line` wrote.
    pub fn from_line(seed: u64, line: &str) -> Result<Outcome> {
        let fields: Vec<&str> = line.split('\t').collect();
        let [
            function,
            shape,
            is_ordinary,
            compared,
            accelerated,
            word,
            why,
        ] = fields[..]
        else {
            bail!("`{line}` is no verdict");
        };
        Ok(Outcome {
            seed,
            function: function.into(),
            shape: shape.into(),
            is_ordinary: is_ordinary.parse()?,
            calls: [compared.parse()?, accelerated.parse()?],
            verdict: match word {
                "accelerated" => Verdict::Accelerated,
                "kept" => Verdict::Kept(why.into()),
                "WRONG" => Verdict::Wrong(why.into()),
                _ => Verdict::Broken(why.into()),
            },
        })
    }
}

/// Prints a function that is wrong, or that is ordinary and was kept.
pub fn print_one(outcome: &Outcome) {
    let (word, why) = outcome.words();
    println!(
        "{word}: seed {}, {} ({}): {why}",
        outcome.seed, outcome.function, outcome.shape
    );
}

/// Prints the totals, and returns whether the test passes.
pub fn print(outcomes: &[Outcome]) -> bool {
    let (mut ordinary, mut others, mut failures, mut calls) = ([0, 0], [0, 0], 0, [0, 0]);
    for outcome in outcomes {
        let counts = if outcome.is_ordinary {
            &mut ordinary
        } else {
            &mut others
        };
        counts[0] += usize::from(outcome.verdict == Verdict::Accelerated);
        counts[1] += 1;
        failures += usize::from(matches!(
            outcome.verdict,
            Verdict::Wrong(_) | Verdict::Broken(_)
        ));
        calls = [calls[0] + outcome.calls[0], calls[1] + outcome.calls[1]];
    }

    println!(
        "Kernels ran in {} of {} ordinary functions, and in {} of {} traps and mutants.",
        ordinary[0], ordinary[1], others[0], others[1]
    );
    println!(
        "{} calls were compared, and kernels ran {} times.",
        calls[0], calls[1]
    );
    println!("{failures} of {} functions failed.", outcomes.len());

    let is_enough = calls[1] > 0 && ordinary[0] * 100 >= ordinary[1] * LEAST_PERCENT;
    if !is_enough {
        println!(
            "Too few kernels ran: they must in {LEAST_PERCENT}% of the ordinary functions, and at least once."
        );
    }
    is_enough && failures == 0
}
