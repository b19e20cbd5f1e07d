//! Searches for a transform in two or three dimensions, by giving it all its sizes at once.
//!
//! With one row, a function may show neither which size runs along a row nor what it does to its other arrays, or
//! may not work at all. The sizes are taken to be neighbours among the integers, as in `fft(z, nx, ny, nz, sign)`.

use super::roles::{self, Guess, Position, SizeArgument};
use super::trials::{self, Found};
use crate::analysis::candidates::Candidate;
use crate::infer::Inference;
use crate::operator::{Dimension, Shape};
use crate::spec::{Encoding, Interface, Recipe, Rows};
use facc_core::reason::Reason;

const ENCODINGS: [Encoding; 4] = [
    Encoding::Points,
    Encoding::Reals,
    Encoding::Log2,
    Encoding::Log2Reals,
];

/// A call with more integers than this is not taken to give one size for all sides.
const MOST_INTEGERS_OF_SQUARE: usize = 2;

/// What some neighbouring integers may mean, and a shape that would show it.
struct Reading {
    dimensions: Vec<Dimension>,
    /// That of the points. The other sizes are logarithms if this is one.
    encoding: Encoding,
    shape: Shape,
}

/// Tries the first so many setups.
pub(super) fn search(
    inference: &mut Inference,
    setups: usize,
    explained: &[Recipe],
) -> Result<Option<Found>, Reason> {
    let mut ranked = Vec::new();
    for setup in 0..setups {
        let pace = roles::pace(inference.candidate, setup);
        for (rank, guess) in guesses(inference.candidate, setup).into_iter().enumerate() {
            ranked.push((rank / pace, guess));
        }
    }
    ranked.sort_by_key(|(rank, _)| *rank);

    let all: Vec<(Guess, Shape)> = ranked.into_iter().map(|(_, guess)| guess).collect();
    trials::search_each(inference, &all, explained)
}

/// Looks for more dimensions than `known` has, in which one of the `unexplained` flags is a size.
pub(super) fn search_beyond(
    inference: &mut Inference,
    known: &Interface,
    setup: usize,
    unexplained: &[Position],
    explained: &[Recipe],
) -> Result<Option<Found>, Reason> {
    let mut wider = Vec::new();
    for (guess, shape) in guesses(inference.candidate, setup) {
        let has_more = match known.rows {
            Rows::One | Rows::Batch => true,
            Rows::Grid { .. } => shape.planes > 1,
            Rows::Volume => false,
        };
        let has_rows = guess.sizes.iter().any(|it| it.dimension == Dimension::Rows);
        let mut positions = guess.sizes.iter().map(|size| size.position);
        if has_more && has_rows && positions.any(|it| unexplained.contains(&it)) {
            wider.push((guess, shape));
        }
    }
    trials::search_each(inference, &wider, explained)
}

fn grid(points: usize, rows: usize, planes: usize) -> Shape {
    Shape {
        rows,
        planes,
        ..Shape::line(points)
    }
}

/// The likeliest first. Sizes that have arguments of their own all differ, so that none can pass for another.
fn readings() -> Vec<Reading> {
    use Dimension::{Planes, Points, Rows};

    let mut readings = Vec::new();
    for encoding in ENCODINGS {
        let counts_reals = matches!(encoding, Encoding::Reals | Encoding::Log2Reals);
        let mut forms = vec![
            (vec![Planes, Rows, Points], grid(8, 4, 32)),
            (vec![Points, Rows, Planes], grid(8, 4, 32)),
            (vec![Rows, Points], grid(16, 8, 1)),
            (vec![Points, Rows], grid(16, 8, 1)),
        ];
        if counts_reals {
            forms.push((vec![Points], grid(16, 32, 1)));
            forms.push((vec![Points], grid(8, 16, 16)));
        } else {
            forms.push((vec![Points], grid(8, 8, 8)));
        }

        for (dimensions, shape) in forms {
            readings.push(Reading {
                dimensions,
                encoding,
                shape,
            });
        }
    }
    readings
}

fn guesses(candidate: &Candidate, setup: usize) -> Vec<(Guess, Shape)> {
    let mut counters = roles::sides(candidate, setup);
    let mut readings = readings();
    if counters.is_empty() {
        counters = roles::counters(candidate, setup);
    } else {
        readings.retain(|it| matches!(it.encoding, Encoding::Points | Encoding::Reals));
    }

    let mut guesses = Vec::new();
    for reading in readings {
        // Each call is given the sizes in one of its ways, or is not given them.
        let mut all = vec![Vec::new()];
        for integers in counters.chunk_by(|a, b| a.call == b.call) {
            let mut longer = Vec::new();
            for start in &all {
                for sizes in reading.placements(integers) {
                    longer.push([&start[..], &sizes].concat());
                }
                longer.push(start.clone());
            }
            all = longer;
        }

        for sizes in all {
            if !sizes.is_empty() {
                guesses.push((Guess { setup, sizes }, reading.shape));
            }
        }
    }
    guesses
}

impl Reading {
    /// The ways in which a call with these integers may be given the sizes.
    fn placements(&self, integers: &[Position]) -> Vec<Vec<SizeArgument>> {
        let mut placements = Vec::new();
        if self.dimensions.len() == 1 && integers.len() > MOST_INTEGERS_OF_SQUARE {
            return placements;
        }

        for neighbours in integers.windows(self.dimensions.len()) {
            let mut sizes = Vec::new();
            for (&position, &dimension) in neighbours.iter().zip(&self.dimensions) {
                let encoding = self.encoding_of(dimension);
                sizes.push(SizeArgument::new(position, dimension, encoding));
            }
            placements.push(sizes);
        }
        placements
    }

    fn encoding_of(&self, dimension: Dimension) -> Encoding {
        match (dimension, self.encoding) {
            (Dimension::Points, encoding) => encoding,
            (_, Encoding::Log2 | Encoding::Log2Reals) => Encoding::Log2,
            _ => Encoding::Points,
        }
    }
}
