//! Shares trials among the techniques, by how often each has lately improved the best.

use std::collections::VecDeque;

const WINDOW: usize = 40;
/// The weight of trying a technique that has had few turns.
const CURIOSITY: f64 = 0.2;

/// The latest turns, oldest first: the arm, and whether it improved the best.
#[derive(Default)]
pub(super) struct Bandit(VecDeque<(usize, bool)>);

impl Bandit {
    pub fn choose(&self, arms: usize) -> usize {
        (0..arms)
            .rev()
            .max_by(|a, b| self.score(*a).total_cmp(&self.score(*b)))
            .unwrap_or(0)
    }

    pub fn record(&mut self, arm: usize, improved: bool) {
        if self.0.len() == WINDOW {
            self.0.pop_front();
        }
        self.0.push_back((arm, improved));
    }

    /// The arm's rate of success, in which its k-th turn weighs k, plus an upper confidence bound.
    fn score(&self, arm: usize) -> f64 {
        let own = self.0.iter().filter(|(used, _)| *used == arm);
        let (turns, credit) = own.fold((0.0, 0.0), |(turns, credit), (_, won)| {
            (turns + 1.0, credit + f64::from(*won) * (turns + 1.0))
        });
        if turns == 0.0 {
            return f64::INFINITY;
        }
        2.0 * credit / (turns * (turns + 1.0))
            + CURIOSITY * (2.0 * (self.0.len() as f64).ln() / turns).sqrt()
    }
}

#[cfg(test)]
mod tests {
    #[test]
    fn turns_follow_the_arm_that_wins_now_and_no_arm_starves() {
        let mut bandit = super::Bandit::default();
        for winner in [2, 0] {
            let mut turns = [0; 4];
            for _ in 0..200 {
                let arm = bandit.choose(4);
                bandit.record(arm, arm == winner);
                turns[arm] += 1;
            }
            assert!(turns[winner] > 140 && !turns.contains(&0), "{turns:?}");
        }
    }
}
