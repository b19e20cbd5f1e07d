//! When to stop: once new trials no longer change what is known about which factors matter.

const THRESHOLD: f64 = 0.1;
const PATIENCE: usize = 12;

pub(super) struct Entropy {
    /// For each factor: the trials that changed it, and those of them that improved the best.
    counts: Vec<(f64, f64)>,
    value: f64,
    calm: usize,
}

impl Entropy {
    pub fn new(factors: usize) -> Entropy {
        Entropy {
            counts: vec![(0.0, 0.0); factors],
            value: 0.0,
            calm: 0,
        }
    }

    /// `best` is the best point before this trial.
    pub fn record(&mut self, best: &[usize], point: &[usize], improved: bool) {
        for (_, (changes, gains)) in self
            .counts
            .iter_mut()
            .enumerate()
            .filter(|(at, _)| best[*at] != point[*at])
        {
            (*changes, *gains) = (*changes + 1.0, *gains + f64::from(improved));
        }
        let chances = self
            .counts
            .iter()
            .filter(|(_, gains)| *gains > 0.0)
            .map(|(changes, gains)| gains / changes);
        let value: f64 = chances.map(|chance| -chance * chance.ln()).sum();
        self.calm = if (value - self.value).abs() < THRESHOLD {
            self.calm + 1
        } else {
            0
        };
        self.value = value;
    }

    pub fn has_settled(&self) -> bool {
        self.calm >= PATIENCE
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_gain_from_a_factor_that_never_gave_one_starts_the_wait_again() {
        let mut entropy = Entropy::new(2);
        let fail = |entropy: &mut Entropy, trials| {
            (0..trials).for_each(|_| entropy.record(&[0, 0], &[1, 0], false))
        };
        fail(&mut entropy, PATIENCE - 1);
        entropy.record(&[0, 0], &[1, 0], true);
        assert!((entropy.value - (PATIENCE as f64).ln() / PATIENCE as f64).abs() < 1e-12);
        fail(&mut entropy, PATIENCE - 1);
        assert!(!entropy.has_settled());
        fail(&mut entropy, 1);
        assert!(entropy.has_settled());
    }
}
