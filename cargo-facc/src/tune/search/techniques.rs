//! The techniques that propose the next point to try.

use super::{Part, Point, Random, Scored};
use rand::RngExt;

/// How many members evolution has, and how many particles the swarm.
const POPULATION: usize = 4;

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Technique {
    /// Changes a factor or two of the best point.
    Mutation,
    /// Differential evolution: adds the difference of two members of a population to the best point.
    Evolution,
    /// Moves particles that are drawn to their own best point and to the best of all.
    Swarm,
    /// Simulated annealing: a walk that takes a worse step ever more rarely.
    Annealing,
    /// Draws any point. The others are measured against this.
    Random,
}

/// The state of one technique in one part.
pub(super) trait Proposer {
    /// `best` is the best point that any technique has found.
    fn propose(&mut self, part: &Part, best: &Scored, random: &mut Random) -> Point;

    /// Is told the cost of the point that it proposed last.
    fn learn(&mut self, _tried: Scored, _random: &mut Random) {}
}

impl Technique {
    pub(super) fn start(&self) -> Box<dyn Proposer> {
        match self {
            Technique::Mutation => Box::new(Mutation),
            Technique::Evolution => Box::new(Evolution::default()),
            Technique::Swarm => Box::new(Swarm::default()),
            Technique::Annealing => Box::new(Annealing {
                current: None,
                temperature: 0.1,
            }),
            Technique::Random => Box::new(Uniform),
        }
    }
}

fn position_of(point: &[usize]) -> Vec<f64> {
    point.iter().map(|&value| value as f64).collect()
}

struct Uniform;

impl Proposer for Uniform {
    fn propose(&mut self, part: &Part, _: &Scored, random: &mut Random) -> Point {
        part.random_point(random)
    }
}

struct Mutation;

impl Proposer for Mutation {
    fn propose(&mut self, part: &Part, best: &Scored, random: &mut Random) -> Point {
        let mut point = best.point.clone();
        while let Some(factor) = part.random_free_factor(random) {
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
    members: Vec<Scored>,
    /// The member that the next proposal descends from, and may replace.
    parent: usize,
}

impl Proposer for Evolution {
    fn propose(&mut self, part: &Part, best: &Scored, random: &mut Random) -> Point {
        if self.members.len() < POPULATION {
            return part.random_point(random);
        }

        let first = random.random_range(0..POPULATION);
        let second = (first + random.random_range(1..POPULATION)) % POPULATION;
        let first = position_of(&self.members[first].point);
        let second = position_of(&self.members[second].point);
        let weight = random.random_range(0.5..1.0);
        // At least this factor does not come from the parent.
        let forced = part.random_free_factor(random);

        let mut child = position_of(&self.members[self.parent].point);
        for factor in 0..child.len() {
            // The jitter keeps a population that has converged from proposing itself.
            let jitter = random.random_range(-0.6..0.6);
            let step = weight * (first[factor] - second[factor]) + jitter;
            if forced == Some(factor) || random.random_bool(0.7) {
                child[factor] = best.point[factor] as f64 + step;
            }
        }
        part.nearest(&child)
    }

    fn learn(&mut self, tried: Scored, _: &mut Random) {
        if self.members.len() < POPULATION {
            self.members.push(tried);
            return;
        }

        if tried.cost <= self.members[self.parent].cost {
            self.members[self.parent] = tried;
        }
        self.parent = (self.parent + 1) % POPULATION;
    }
}

struct Particle {
    position: Vec<f64>,
    velocity: Vec<f64>,
    best: Scored,
}

#[derive(Default)]
struct Swarm {
    particles: Vec<Particle>,
    /// The particle that moves next. It is made at its first turn.
    turn: usize,
}

impl Proposer for Swarm {
    fn propose(&mut self, part: &Part, best: &Scored, random: &mut Random) -> Point {
        if self.turn == self.particles.len() {
            let point = part.random_point(random);
            self.particles.push(Particle {
                position: position_of(&point),
                velocity: vec![0.0; point.len()],
                best: Scored {
                    point,
                    cost: f64::INFINITY,
                },
            });
        }

        let particle = &mut self.particles[self.turn];
        for (factor, range) in part.ranges.iter().enumerate() {
            let position = particle.position[factor];
            let own_pull =
                random.random_range(0.0..1.5) * (particle.best.point[factor] as f64 - position);
            let swarm_pull = random.random_range(0.0..1.5) * (best.point[factor] as f64 - position);
            let jitter = random.random_range(-0.4..0.4);

            let velocity = 0.5 * particle.velocity[factor] + own_pull + swarm_pull + jitter;
            particle.velocity[factor] = velocity;
            particle.position[factor] =
                (position + velocity).clamp(range.start as f64, (range.end - 1) as f64);
        }
        part.nearest(&particle.position)
    }

    fn learn(&mut self, tried: Scored, _: &mut Random) {
        let particle = &mut self.particles[self.turn];
        if tried.cost <= particle.best.cost {
            particle.best = tried;
        }
        self.turn = (self.turn + 1) % POPULATION;
    }
}

struct Annealing {
    current: Option<Scored>,
    /// A step that is worse by this fraction is taken with a chance of 1/e.
    temperature: f64,
}

impl Proposer for Annealing {
    fn propose(&mut self, part: &Part, best: &Scored, random: &mut Random) -> Point {
        const STEPS: [f64; 6] = [-2.0, -1.0, -1.0, 1.0, 1.0, 2.0];

        // A walk that the other techniques have left far behind goes on from their best point.
        let limit = best.cost * (1.0 + 3.0 * self.temperature);
        let current = match self.current.take() {
            Some(current) if current.cost < limit => current,
            _ => best.clone(),
        };
        let mut position = position_of(&current.point);
        self.current = Some(current);

        for _ in 0..random.random_range(1..=2) {
            let Some(factor) = part.random_free_factor(random) else {
                break;
            };
            position[factor] += STEPS[random.random_range(0..STEPS.len())];
        }
        part.nearest(&position)
    }

    fn learn(&mut self, tried: Scored, random: &mut Random) {
        let allowance = -self.temperature * random.random::<f64>().ln();
        let is_accepted = match &self.current {
            Some(current) => tried.cost <= current.cost * (1.0 + allowance),
            None => true,
        };

        if is_accepted {
            self.current = Some(tried);
        }
        self.temperature = (self.temperature * 0.95).max(0.01);
    }
}
