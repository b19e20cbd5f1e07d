//! The ways to propose the next point.

use super::part::{self, Part};
use super::{Point, Random};
use rand::RngExt;

/// A way to propose points.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Technique {
    /// Changes a factor or two of the best point.
    Mutation,
    /// Differential evolution: adds the difference of two members of a population to the best point.
    Evolution,
    /// Particles that are drawn to their own best and to the best of all.
    Swarm,
    /// A walk that takes a worse step ever more rarely.
    Annealing,
    /// Any point. It is what the others are measured against.
    Random,
}

/// A point and its cost, which is infinite if it is infeasible.
pub(super) type Tried = (Point, f64);

/// The state of one technique in one part.
pub(super) trait Proposer {
    fn propose(&mut self, part: &Part, best: &Tried, random: &mut Random) -> Point;

    /// Is told the cost of what it proposed last.
    fn learn(&mut self, _tried: Tried, _random: &mut Random) {}
}

impl Technique {
    pub(super) fn start(self) -> Box<dyn Proposer> {
        match self {
            Technique::Mutation => Box::new(Mutation),
            Technique::Evolution => Box::<Evolution>::default(),
            Technique::Swarm => Box::<Swarm>::default(),
            Technique::Annealing => Box::new(Annealing {
                current: None,
                temperature: 0.1,
            }),
            Technique::Random => Box::new(Uniform),
        }
    }
}

const POPULATION: usize = 4;

struct Uniform;

impl Proposer for Uniform {
    fn propose(&mut self, part: &Part, _: &Tried, random: &mut Random) -> Point {
        part::anywhere(&part.ranges, random)
    }
}

struct Mutation;

impl Proposer for Mutation {
    fn propose(&mut self, part: &Part, best: &Tried, random: &mut Random) -> Point {
        let mut point = best.0.clone();
        while let Some(factor) = part.free_factor(random) {
            point[factor] = random.random_range(part.ranges[factor].clone());
            if random.random_bool(0.6) {
                break;
            }
        }
        point
    }
}

#[derive(Default)]
struct Evolution {
    members: Vec<Tried>,
    turn: usize,
}

impl Proposer for Evolution {
    fn propose(&mut self, part: &Part, best: &Tried, random: &mut Random) -> Point {
        if self.members.len() < POPULATION {
            return part::anywhere(&part.ranges, random);
        }
        let one = random.random_range(0..POPULATION);
        let other = (one + random.random_range(1..POPULATION)) % POPULATION;
        let [parent, one, other] = [self.turn, one, other].map(|member| &self.members[member].0);
        let (weight, forced) = (random.random_range(0.5..1.0), part.free_factor(random));
        part.round((0..parent.len()).map(|factor| {
            // The jitter keeps a population that has converged from proposing itself.
            let step = weight * (one[factor] as f64 - other[factor] as f64)
                + random.random_range(-0.6..0.6);
            let crosses = forced == Some(factor) || random.random_bool(0.7);
            if crosses {
                best.0[factor] as f64 + step
            } else {
                parent[factor] as f64
            }
        }))
    }

    fn learn(&mut self, tried: Tried, _: &mut Random) {
        if self.members.len() < POPULATION {
            return self.members.push(tried);
        }
        if tried.1 <= self.members[self.turn].1 {
            self.members[self.turn] = tried;
        }
        self.turn = (self.turn + 1) % POPULATION;
    }
}

struct Particle {
    position: Vec<f64>,
    velocity: Vec<f64>,
    best: Tried,
}

#[derive(Default)]
struct Swarm {
    particles: Vec<Particle>,
    turn: usize,
}

impl Proposer for Swarm {
    fn propose(&mut self, part: &Part, best: &Tried, random: &mut Random) -> Point {
        if self.turn == self.particles.len() {
            let point = part::anywhere(&part.ranges, random);
            let (position, velocity) = (
                point.iter().map(|value| *value as f64).collect(),
                vec![0.0; point.len()],
            );
            self.particles.push(Particle {
                position,
                velocity,
                best: (point, f64::INFINITY),
            });
        }
        let Particle {
            position,
            velocity,
            best: own,
        } = &mut self.particles[self.turn];
        for (factor, range) in part.ranges.iter().enumerate() {
            let mut pull = |to: &Tried| {
                random.random_range(0.0..1.5) * (to.0[factor] as f64 - position[factor])
            };
            velocity[factor] =
                0.5 * velocity[factor] + pull(own) + pull(best) + random.random_range(-0.4..0.4);
            position[factor] = (position[factor] + velocity[factor])
                .clamp(range.start as f64, (range.end - 1) as f64);
        }
        part.round(position.iter().copied())
    }

    fn learn(&mut self, tried: Tried, _: &mut Random) {
        let own = &mut self.particles[self.turn].best;
        if tried.1 <= own.1 {
            *own = tried;
        }
        self.turn = (self.turn + 1) % POPULATION;
    }
}

struct Annealing {
    current: Option<Tried>,
    /// A step that is worse by this fraction is taken with a chance of 1/e.
    temperature: f64,
}

impl Proposer for Annealing {
    fn propose(&mut self, part: &Part, best: &Tried, random: &mut Random) -> Point {
        // A walk that others have left far behind goes on from their best.
        let reach = best.1 * (1.0 + 3.0 * self.temperature);
        let current = self
            .current
            .take()
            .filter(|(_, cost)| *cost < reach)
            .unwrap_or_else(|| best.clone());
        let mut position: Vec<f64> = current.0.iter().map(|value| *value as f64).collect();
        for _ in 0..random.random_range(1..=2) {
            let Some(factor) = part.free_factor(random) else {
                break;
            };
            position[factor] += [-2.0, -1.0, -1.0, 1.0, 1.0, 2.0][random.random_range(0..6)];
        }
        self.current = Some(current);
        part.round(position)
    }

    fn learn(&mut self, tried: Tried, random: &mut Random) {
        let allowance = -self.temperature * random.random::<f64>().ln();
        if self
            .current
            .as_ref()
            .is_none_or(|(_, cost)| tried.1 <= cost * (1.0 + allowance))
        {
            self.current = Some(tried);
        }
        self.temperature = (self.temperature * 0.95).max(0.01);
    }
}
