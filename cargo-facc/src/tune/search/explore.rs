//! The search of one part.

use super::bandit::Bandit;
use super::entropy::Entropy;
use super::techniques::Tried;
use super::{Part, Point, Problem, Random, Settings, part, seeds};
use std::collections::BTreeMap;

/// After this many proposals in a row that are infeasible or known, the techniques are stuck, and a point is drawn.
const STUCK: usize = 20;
/// A part is taken to be exhausted after this many.
const MOST_IDLE: usize = 100;

/// Makes at most `budget` trials, and gives those of designs that ran.
pub(super) fn explore<P: Problem>(
    problem: &P,
    part: &Part,
    settings: &Settings,
    budget: usize,
    mut random: Random,
    objective: &impl Fn(&P::Design) -> Option<f64>,
) -> Vec<(P::Design, f64)> {
    let mut starts: Vec<Point> = match settings.seeds {
        true => vec![seeds::aggressive(part), seeds::conservative(problem, part)],
        false => vec![part::anywhere(&part.ranges, &mut random)],
    };
    let mut proposers: Vec<_> = settings
        .techniques
        .iter()
        .map(|technique| technique.start())
        .collect();
    let (mut bandit, mut entropy) = (Bandit::default(), Entropy::new(part.ranges.len()));
    let (mut known, mut best): (BTreeMap<P::Design, f64>, Tried) =
        (BTreeMap::new(), (Vec::new(), f64::INFINITY));
    let (mut turn, mut idle) = (0, 0);
    while known.len() < budget && idle < MOST_IDLE && !(settings.entropy && entropy.has_settled()) {
        let is_start = !starts.is_empty();
        let (arm, point) = match starts.pop() {
            Some(start) => (None, start),
            None if idle >= STUCK => (None, part::anywhere(&part.ranges, &mut random)),
            None => {
                let arm = if settings.bandit {
                    bandit.choose(proposers.len())
                } else {
                    turn % proposers.len()
                };
                (Some(arm), proposers[arm].propose(part, &best, &mut random))
            }
        };
        let before = known.len();
        let trial = |design: &P::Design| objective(design).unwrap_or(f64::INFINITY);
        let cost = problem.design(&point).map_or(f64::INFINITY, |design| {
            *known.entry(design).or_insert_with_key(trial)
        });
        let (is_new, improved) = (known.len() > before, cost < best.1);
        (turn, idle) = (turn + 1, if is_new { 0 } else { idle + 1 });
        if let Some(arm) = arm {
            bandit.record(arm, improved);
            proposers[arm].learn((point.clone(), cost), &mut random);
        }
        if is_new && !is_start {
            entropy.record(&best.0, &point, improved);
        }
        // Until something is feasible, the search wanders.
        if improved || best.1.is_infinite() {
            best = (point, cost);
        }
    }
    known
        .into_iter()
        .filter(|(_, cost)| cost.is_finite())
        .collect()
}
