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

use facc_core::parallel;
use part::Part;
use rand::{SeedableRng, rngs::Xoshiro256PlusPlus as Random};

/// A value for each factor, counted from zero.
pub type Point = Vec<usize>;

/// A space to search.
pub trait Problem: Sync {
    /// What a point stands for. Points with the same design share one trial.
    type Design: Ord + Clone + Send;

    /// How many values each factor has. Higher values are the more aggressive ones.
    fn factors(&self) -> Vec<usize>;

    /// Returns `None` if the point is infeasible.
    fn design(&self, point: &[usize]) -> Option<Self::Design>;

    /// A positive guess at the cost, which takes no trial.
    fn prior(&self, design: &Self::Design) -> f64;
}

/// A design that was tried.
#[derive(Debug, PartialEq)]
pub struct Trial<Design> {
    pub design: Design,
    pub cost: f64,
}

/// A point and its cost, which is infinite if it is infeasible.
#[derive(Clone)]
struct Scored {
    point: Point,
    cost: f64,
}

/// Which pieces of the search are used. The default is all of them.
#[derive(Clone, Debug)]
pub struct Settings {
    /// The most trials, which the parts share equally.
    pub trials: usize,
    /// There must be at least one.
    pub techniques: Vec<Technique>,
    /// Without the bandit, the techniques take turns.
    pub bandit: bool,
    /// The most parts that the space is split into. One means no tree.
    pub parts: usize,
    /// Without seeds, the search of a part starts at a random point.
    pub seeds: bool,
    /// Without the entropy, a part uses all of its trials.
    pub entropy: bool,
    /// The result does not depend on the number of threads.
    pub threads: usize,
    /// The seed of the random numbers.
    pub seed: u64,
}

impl Default for Settings {
    fn default() -> Settings {
        Settings {
            trials: 96,
            techniques: vec![
                Technique::Mutation,
                Technique::Evolution,
                Technique::Swarm,
                Technique::Annealing,
            ],
            bandit: true,
            parts: 3,
            seeds: true,
            entropy: true,
            threads: 1,
            seed: 0,
        }
    }
}

/// Returns every trial, cheapest first. `objective` gives the positive cost of a design, or `None` if it cannot run.
pub fn search<P: Problem>(
    problem: &P,
    settings: &Settings,
    objective: impl Fn(&P::Design) -> Option<f64> + Sync,
) -> Vec<Trial<P::Design>> {
    let parts = tree::split(problem, settings.parts.min(settings.trials), settings.seed);

    let indices = (0..parts.len()).collect();
    let by_part = parallel::map(settings.threads, indices, |index: usize| {
        // Each part has its own random numbers, so it does not matter which thread takes it.
        let random = Random::seed_from_u64(settings.seed.wrapping_add((index as u64 + 1) << 32));
        // The first parts get the trials that do not divide evenly.
        let budget = (settings.trials - index).div_ceil(parts.len());
        explore::explore(problem, &parts[index], settings, budget, random, &objective)
    });

    let mut trials: Vec<_> = by_part.into_iter().flatten().collect();
    trials.sort_by(|a, b| a.cost.total_cmp(&b.cost).then(a.design.cmp(&b.design)));
    trials
}

/// The first `count` different designs among some trials.
pub fn best<Design: Clone + PartialEq>(trials: &[Trial<Design>], count: usize) -> Vec<Design> {
    let mut designs = Vec::new();
    for trial in trials {
        if designs.len() < count && !designs.contains(&trial.design) {
            designs.push(trial.design.clone());
        }
    }
    designs
}
