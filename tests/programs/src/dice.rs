//! Seeded random choices.

use rand::{RngExt, SeedableRng, rngs::Xoshiro256PlusPlus};
use std::ops::RangeInclusive;

pub struct Dice(Xoshiro256PlusPlus);

impl Dice {
    pub fn new(seed: u64) -> Dice {
        Dice(Xoshiro256PlusPlus::seed_from_u64(seed))
    }

    pub fn between(&mut self, range: RangeInclusive<usize>) -> usize {
        self.0.random_range(range)
    }

    pub fn percent(&mut self, chance: usize) -> bool {
        self.between(1..=100) <= chance
    }

    /// An option that is listed twice is twice as likely.
    pub fn pick<T: Clone>(&mut self, options: &[T]) -> T {
        options[self.between(0..=options.len() - 1)].clone()
    }
}
