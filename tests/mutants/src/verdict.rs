//! What became of a mutant, and the sum over all of them.

use crate::judge::Outcome;

#[derive(Clone, Copy)]
pub enum Verdict {
    /// Its adapter differs from it.
    Wrong,
    /// It still gives its seed's DFT, and is accelerated.
    Found,
    /// It still gives its seed's DFT, but is kept.
    Missed,
    /// It computes something else, and is accelerated as that.
    Other,
    /// It computes something else, and is kept.
    Kept,
}

impl Verdict {
    pub fn of(outcome: &Outcome) -> Verdict {
        if outcome.wrong.is_some() {
            return Verdict::Wrong;
        }
        match (outcome.still_a_dft, outcome.accelerated) {
            (true, true) => Verdict::Found,
            (true, false) => Verdict::Missed,
            (false, true) => Verdict::Other,
            (false, false) => Verdict::Kept,
        }
    }

    /// The word that a mutant's line starts with.
    pub fn name(self) -> &'static str {
        match self {
            Verdict::Wrong => "wrong",
            Verdict::Found => "found",
            Verdict::Missed => "missed",
            Verdict::Other => "other",
            Verdict::Kept => "kept",
        }
    }

    fn lines(self, verdicts: &str) -> Vec<&str> {
        verdicts
            .lines()
            .filter(|line| line.starts_with(self.name()))
            .collect()
    }
}

/// Prints the sums of the workers' lines, and returns whether the verifier passes.
pub fn summarise(verdicts: &str, count: usize) -> bool {
    for verdict in [Verdict::Missed, Verdict::Wrong] {
        for line in verdict.lines(verdicts) {
            println!("{line}");
        }
    }

    let wrong = Verdict::Wrong.lines(verdicts).len();
    let found = Verdict::Found.lines(verdicts).len();
    let missed = Verdict::Missed.lines(verdicts).len();
    let other = Verdict::Other.lines(verdicts).len();
    let kept = Verdict::Kept.lines(verdicts).len();
    let compiled = wrong + found + missed + other + kept;
    let still_dfts = found + missed;
    println!("{compiled} of {count} mutants compile. Wrong replacements: {wrong}.");
    println!("Of {still_dfts} that still give their seed's DFT, {found} are accelerated.");
    println!("Of the rest, {other} are accelerated as what they now compute, and {kept} are kept.");

    // A verifier that refused everything would never be wrong, so it must also find nine in ten.
    wrong == 0 && found > 0 && found >= 9 * missed
}
