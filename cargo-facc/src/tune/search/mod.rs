//! The search of S2FA (Yu et al., DAC 2018), for any space of discrete factors in which a trial is costly.
//!
//! `tree` splits the space into parts, and threads take the parts in turn. In each, `explore` starts from two
//! `seeds`, lets the `bandit` share trials among the `techniques`, and stops when the `entropy` settles.

mod bandit;
mod entropy;
mod explore;
mod part;
mod seeds;
mod techniques;
#[cfg(test)]
mod tests;
mod tree;

pub use techniques::Technique;

use part::Part;
use rand::{SeedableRng, rngs::Xoshiro256PlusPlus as Random};
use std::sync::atomic::{AtomicUsize, Ordering};

/// A value for each factor, counted from zero.
pub type Point = Vec<usize>;

/// A space to search.
pub trait Problem: Sync {
    /// What a point stands for. Points with the same design share one trial.
    type Design: Ord + Clone + Send;

    /// How many values each factor has. Higher values are the bolder ones.
    fn factors(&self) -> Vec<usize>;

    /// `None` if the point is infeasible.
    fn design(&self, point: &[usize]) -> Option<Self::Design>;

    /// A positive guess at the cost, which takes no trial.
    fn prior(&self, design: &Self::Design) -> f64;
}

/// Which pieces of the search are used. The default is all of them.
#[derive(Clone, Debug)]
pub struct Settings {
    /// The most trials, which the parts share equally.
    pub trials: usize,
    /// At least one.
    pub techniques: Vec<Technique>,
    /// Without the bandit, techniques take turns.
    pub bandit: bool,
    /// The most parts. One means no tree.
    pub parts: usize,
    /// Without seeds, a part starts at random.
    pub seeds: bool,
    /// Without the entropy, a part uses all of its trials.
    pub entropy: bool,
    /// The result does not depend on this.
    pub threads: usize,
    /// Of the random numbers.
    pub seed: u64,
}

impl Default for Settings {
    fn default() -> Settings {
        let techniques = vec![
            Technique::Mutation,
            Technique::Evolution,
            Technique::Swarm,
            Technique::Annealing,
        ];
        Settings {
            trials: 96,
            techniques,
            bandit: true,
            parts: 3,
            seeds: true,
            entropy: true,
            threads: 1,
            seed: 0,
        }
    }
}

/// Every trial, cheapest first. `objective` gives the positive cost of a design, or `None` if it cannot run.
pub fn search<P: Problem>(
    problem: &P,
    settings: &Settings,
    objective: impl Fn(&P::Design) -> Option<f64> + Sync,
) -> Vec<(P::Design, f64)> {
    let parts = tree::split(problem, settings.parts.min(settings.trials), settings.seed);
    let next = AtomicUsize::new(0);
    let work = || {
        let taken = std::iter::repeat_with(|| next.fetch_add(1, Ordering::Relaxed));
        let explore = |index: usize| {
            let random =
                Random::seed_from_u64(settings.seed.wrapping_add((index as u64 + 1) << 32));
            let share = (settings.trials + parts.len() - 1 - index) / parts.len();
            explore::explore(problem, &parts[index], settings, share, random, &objective)
        };
        taken
            .take_while(|index| *index < parts.len())
            .flat_map(explore)
            .collect::<Vec<_>>()
    };
    let mut trials = std::thread::scope(|scope| {
        let others: Vec<_> = (1..settings.threads.min(parts.len()))
            .map(|_| scope.spawn(work))
            .collect();
        let mut trials = work();
        for other in others {
            trials.extend(
                other
                    .join()
                    .unwrap_or_else(|panic| std::panic::resume_unwind(panic)),
            );
        }
        trials
    });
    trials.sort_by(|a, b| a.1.total_cmp(&b.1).then_with(|| a.0.cmp(&b.0)));
    trials
}

/// The first `count` different designs of a search's trials.
pub fn best<D: Clone + PartialEq>(trials: &[(D, f64)], count: usize) -> Vec<D> {
    let is_first = |index: &usize| {
        trials[..*index]
            .iter()
            .all(|(design, _)| *design != trials[*index].0)
    };
    (0..trials.len())
        .filter(is_first)
        .take(count)
        .map(|index| trials[index].0.clone())
        .collect()
}
