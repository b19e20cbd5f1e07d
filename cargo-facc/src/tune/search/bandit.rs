//! A multi-armed bandit that shares trials among the techniques, by how often each has lately improved the best point.

use std::collections::VecDeque;

/// How many of the latest turns count.
const WINDOW: usize = 40;
/// The weight of trying an arm that has had few turns.
const EXPLORATION: f64 = 0.2;

#[derive(Default)]
pub(super) struct Bandit {
    /// Oldest first.
    history: VecDeque<Turn>,
}

struct Turn {
    arm: usize,
    improved: bool,
}

impl Bandit {
    /// Of several arms with the highest score, this takes the first.
    pub fn choose(&self, arms: usize) -> usize {
        let mut best = 0;
        for arm in 1..arms {
            if self.score(arm) > self.score(best) {
                best = arm;
            }
        }
        best
    }

    pub fn record(&mut self, arm: usize, improved: bool) {
        if self.history.len() == WINDOW {
            self.history.pop_front();
        }
        self.history.push_back(Turn { arm, improved });
    }

    /// The arm's rate of success, in which its k-th turn weighs k, plus an upper confidence bound.
    fn score(&self, arm: usize) -> f64 {
        let mut turns = 0.0;
        let mut credit = 0.0;
        for turn in self.history.iter().filter(|turn| turn.arm == arm) {
            turns += 1.0;
            if turn.improved {
                credit += turns;
            }
        }
        if turns == 0.0 {
            return f64::INFINITY;
        }

        let success = 2.0 * credit / (turns * (turns + 1.0));
        let uncertainty = (2.0 * (self.history.len() as f64).ln() / turns).sqrt();
        success + EXPLORATION * uncertainty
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
