//! The search of one part of the space.

use super::bandit::Bandit;
use super::entropy::Entropy;
use super::techniques::{Proposer, Technique};
use super::{Part, Point, Problem, Random, Scored, Settings, Trial, seeds};
use std::collections::BTreeMap;

/// After this many proposals in a row that are infeasible or known, the techniques are stuck, and points are drawn at random.
const STUCK: usize = 20;
/// After this many, the part is taken to be exhausted.
const EXHAUSTED: usize = 100;

/// Where a point came from.
#[derive(Clone, Copy, PartialEq)]
enum Source {
    Seed,
    Chance,
    /// The index of a proposer, which is also its arm of the bandit.
    Technique(usize),
}

struct Explorer<'e, P: Problem> {
    problem: &'e P,
    part: &'e Part,
    settings: &'e Settings,
    random: Random,
    /// The starting points that are still to be tried, from the back.
    seeds: Vec<Point>,
    proposers: Vec<Box<dyn Proposer>>,
    bandit: Bandit,
    entropy: Entropy,
    /// The cost of each design that was tried. It is infinite if the design could not run.
    known: BTreeMap<P::Design, f64>,
    best: Scored,
    proposals: usize,
    /// How many of the latest proposals in a row have led to no trial.
    idle: usize,
}

/// Makes at most `budget` trials, and returns those of designs that ran.
pub(super) fn explore<P: Problem>(
    problem: &P,
    part: &Part,
    settings: &Settings,
    budget: usize,
    random: Random,
    objective: &impl Fn(&P::Design) -> Option<f64>,
) -> Vec<Trial<P::Design>> {
    let mut explorer = Explorer::new(problem, part, settings, random);
    while explorer.known.len() < budget && !explorer.is_done() {
        let (source, point) = explorer.propose();
        explorer.evaluate(source, point, objective);
    }

    let mut trials = Vec::new();
    for (design, cost) in explorer.known {
        if cost.is_finite() {
            trials.push(Trial { design, cost });
        }
    }
    trials
}

impl<'e, P: Problem> Explorer<'e, P> {
    fn new(problem: &'e P, part: &'e Part, settings: &'e Settings, mut random: Random) -> Self {
        let seeds = if settings.seeds {
            vec![seeds::aggressive(part), seeds::conservative(problem, part)]
        } else {
            vec![part.random_point(&mut random)]
        };

        Explorer {
            problem,
            part,
            settings,
            random,
            seeds,
            proposers: settings.techniques.iter().map(Technique::start).collect(),
            bandit: Bandit::default(),
            entropy: Entropy::new(part.ranges.len()),
            known: BTreeMap::new(),
            best: Scored {
                point: Point::new(),
                cost: f64::INFINITY,
            },
            proposals: 0,
            idle: 0,
        }
    }

    fn is_done(&self) -> bool {
        self.idle >= EXHAUSTED || (self.settings.entropy && self.entropy.has_settled())
    }

    fn propose(&mut self) -> (Source, Point) {
        if let Some(seed) = self.seeds.pop() {
            return (Source::Seed, seed);
        }
        if self.idle >= STUCK {
            return (Source::Chance, self.part.random_point(&mut self.random));
        }

        let arm = if self.settings.bandit {
            self.bandit.choose(self.proposers.len())
        } else {
            self.proposals % self.proposers.len()
        };
        let point = self.proposers[arm].propose(self.part, &self.best, &mut self.random);
        (Source::Technique(arm), point)
    }

    /// Finds the cost of a point, by a trial if its design is new, and learns from it.
    fn evaluate(
        &mut self,
        source: Source,
        point: Point,
        objective: &impl Fn(&P::Design) -> Option<f64>,
    ) {
        let mut is_new = false;
        let mut cost = f64::INFINITY;
        if let Some(design) = self.problem.design(&point) {
            cost = *self.known.entry(design).or_insert_with_key(|design| {
                is_new = true;
                objective(design).unwrap_or(f64::INFINITY)
            });
        }
        self.proposals += 1;
        self.idle = if is_new { 0 } else { self.idle + 1 };

        let scored = Scored { point, cost };
        let improved = cost < self.best.cost;
        if let Source::Technique(arm) = source {
            self.bandit.record(arm, improved);
            self.proposers[arm].learn(scored.clone(), &mut self.random);
        }
        if is_new && source != Source::Seed {
            self.entropy
                .record(&self.best.point, &scored.point, improved);
        }

        // Until something is feasible, the search wanders.
        if improved || self.best.cost.is_infinite() {
            self.best = scored;
        }
    }
}
