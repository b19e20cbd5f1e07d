//! Decides when to stop: once new trials no longer change what is known about which factors matter.

/// The entropy counts as unchanged by a trial that moves it less than this.
const THRESHOLD: f64 = 0.1;
/// The search stops after this many such trials in a row.
const PATIENCE: usize = 12;

pub(super) struct Entropy {
    factors: Vec<Counts>,
    value: f64,
    unchanged_trials: usize,
}

/// The trials that changed one factor, and those of them that improved the best point.
#[derive(Clone, Default)]
struct Counts {
    changes: f64,
    improvements: f64,
}

impl Entropy {
    pub fn new(factors: usize) -> Entropy {
        Entropy {
            factors: vec![Counts::default(); factors],
            value: 0.0,
            unchanged_trials: 0,
        }
    }

    /// Records a trial of `point`. `best` is the best point before it.
    pub fn record(&mut self, best: &[usize], point: &[usize], improved: bool) {
        let mut value = 0.0;
        for (factor, counts) in self.factors.iter_mut().enumerate() {
            if best[factor] != point[factor] {
                counts.changes += 1.0;
                counts.improvements += f64::from(improved);
            }
            if counts.improvements > 0.0 {
                let chance = counts.improvements / counts.changes;
                value -= chance * chance.ln();
            }
        }

        if (value - self.value).abs() < THRESHOLD {
            self.unchanged_trials += 1;
        } else {
            self.unchanged_trials = 0;
        }
        self.value = value;
    }

    pub fn has_settled(&self) -> bool {
        self.unchanged_trials >= PATIENCE
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn fail(entropy: &mut Entropy, trials: usize) {
        for _ in 0..trials {
            entropy.record(&[0, 0], &[1, 0], false);
        }
    }

    #[test]
    fn a_gain_from_a_factor_that_never_gave_one_starts_the_wait_again() {
        let mut entropy = Entropy::new(2);
        fail(&mut entropy, PATIENCE - 1);
        entropy.record(&[0, 0], &[1, 0], true);
        assert!((entropy.value - (PATIENCE as f64).ln() / PATIENCE as f64).abs() < 1e-12);

        fail(&mut entropy, PATIENCE - 1);
        assert!(!entropy.has_settled());
        fail(&mut entropy, 1);
        assert!(entropy.has_settled());
    }
}
