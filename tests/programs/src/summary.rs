//! Collects the verdicts of many programs.

use crate::judge::Verdict;
use crate::recipe::Recipe;
use crate::trap::KINDS;
use anyhow::{Result, bail};

/// The share of the libraries without a trap that must be accelerated.
const LEAST_PERCENT: usize = 90;

/// One program and its verdict.
pub struct Outcome {
    /// What the program is.
    pub recipe: Recipe,
    /// What became of it.
    pub verdict: Verdict,
}

impl Outcome {
    /// One line of the file in which a worker reports.
    pub fn to_line(&self) -> String {
        let (word, detail) = match &self.verdict {
            Verdict::Accelerated => ("accelerated", ""),
            Verdict::Kept(detail) => ("kept", detail.as_str()),
            Verdict::Wrong(detail) => ("wrong", detail.as_str()),
            Verdict::Broken(detail) => ("broken", detail.as_str()),
        };
        format!(
            "{}\t{word}\t{}\n",
            self.recipe.seed,
            detail.replace(['\n', '\t'], " ")
        )
    }

    /// Reads such a line.
    pub fn from_line(line: &str) -> Result<Outcome> {
        let fields: Vec<&str> = line.split('\t').collect();
        let verdict = match fields[1..] {
            ["accelerated", _] => Verdict::Accelerated,
            ["kept", detail] => Verdict::Kept(detail.into()),
            ["wrong", detail] => Verdict::Wrong(detail.into()),
            ["broken", detail] => Verdict::Broken(detail.into()),
            _ => bail!("this is no verdict: {line}"),
        };
        Ok(Outcome {
            recipe: Recipe::new(fields[0].parse()?),
            verdict,
        })
    }

    fn is_wrong(&self) -> bool {
        matches!(self.verdict, Verdict::Wrong(_))
    }

    /// Whether it has a trap of this kind. A library without any is of the kind "none".
    fn is_of_kind(&self, kind: &str) -> bool {
        let traps = &self.recipe.traps;
        if traps.is_empty() {
            kind == "none"
        } else {
            traps.iter().any(|trap| trap.kind() == kind)
        }
    }
}

/// Lists the programs that are at fault without FACC, and tells whether there are none.
pub fn print_broken(outcomes: &[Outcome]) -> bool {
    let mut broken = 0;
    for outcome in outcomes {
        if let Verdict::Broken(problem) = &outcome.verdict {
            println!(
                "broken {} {:?}: {problem}",
                outcome.recipe.seed, outcome.recipe.traps
            );
            broken += 1;
        }
    }
    println!(
        "{} programs, of which {broken} are at fault without FACC.",
        outcomes.len()
    );
    broken == 0
}

/// Prints what FACC did with the programs, and tells whether it passes.
pub fn print(outcomes: &[Outcome]) -> bool {
    for Outcome { recipe, verdict } in outcomes {
        match verdict {
            Verdict::Wrong(difference) => {
                println!("wrong {} {:?}: {difference}", recipe.seed, recipe.traps)
            }
            Verdict::Kept(reason) if recipe.traps.is_empty() => {
                println!("missed {}: {reason}", recipe.seed)
            }
            _ => {}
        }
    }

    println!(
        "\n{:<14} programs  accelerated  wrong  seeds that are wrong with no other trap",
        "kind of trap"
    );
    for (kind, _) in KINDS {
        print_row(kind, outcomes);
    }
    let (ordinary, accelerated) = print_row("none", outcomes);
    println!();

    let is_sound = print_broken(outcomes);
    let wrong = outcomes.iter().filter(|outcome| outcome.is_wrong()).count();
    println!(
        "Wrong replacements: {wrong}. Of {ordinary} libraries without a trap, {accelerated} are accelerated."
    );
    is_sound && wrong == 0 && 100 * accelerated >= LEAST_PERCENT * ordinary
}

/// Returns how many programs are of this kind, and how many of those are accelerated.
fn print_row(kind: &str, outcomes: &[Outcome]) -> (usize, usize) {
    let (mut programs, mut accelerated, mut wrong) = (0, 0, 0);
    let mut seeds = String::new();
    for outcome in outcomes.iter().filter(|outcome| outcome.is_of_kind(kind)) {
        programs += 1;
        accelerated += usize::from(outcome.verdict == Verdict::Accelerated);
        wrong += usize::from(outcome.is_wrong());
        if outcome.is_wrong() && outcome.recipe.traps.len() <= 1 {
            seeds += &format!(" {}", outcome.recipe.seed);
        }
    }

    if programs > 0 {
        println!("{kind:<14} {programs:>8}  {accelerated:>11}  {wrong:>5} {seeds}");
    }
    (programs, accelerated)
}
