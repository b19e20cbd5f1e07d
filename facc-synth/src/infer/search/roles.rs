//! Guesses which integers give the size. Every other number is a flag.
//!
//! For `fft(float *data, int n, int sign)` the first guess is that `n` is the count of points. Later ones
//! take `sign` for that, or `n` for a logarithm. Each guess gives one [`Recipe`] for each setting of the flags.

use crate::analysis::candidates::{Callee, Candidate, Setup};
use crate::ir::Type;
use crate::operator::Dimension;
use crate::spec::{Argument, Encoding, Recipe, Root, SetupCall};
use std::collections::BTreeSet;
use std::ops::Range;

/// No more settings of the flags are tried than this.
const MOST_SETTINGS: usize = 24;
const MOST_GUESSES: usize = 40;
/// The same for a setup that is in reserve.
const MOST_GUESSES_IN_RESERVE: usize = 3;

/// How two arguments may give the length together, with the cost of each way: beside the length itself come its
/// logarithm, the same again, or its half.
const PAIRS: [(usize, Encoding, Encoding); 5] = [
    (4, Encoding::Points, Encoding::Log2),
    (5, Encoding::Points, Encoding::Points),
    (6, Encoding::Reals, Encoding::Log2Reals),
    (7, Encoding::Points, Encoding::Half),
    (7, Encoding::Reals, Encoding::Points),
];

/// One argument of one call of a recipe. The constructors come first, and the function itself last.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(super) struct Position {
    pub call: usize,
    pub index: usize,
}

impl Position {
    /// Whether it is an argument of the function itself, and not of a constructor.
    pub fn is_own(self, recipe: &Recipe) -> bool {
        self.call == recipe.setup.len()
    }

    pub fn get(self, recipe: &Recipe) -> Argument {
        match recipe.setup.get(self.call) {
            Some(setup_call) => setup_call.arguments[self.index],
            None => recipe.arguments[self.index],
        }
    }

    pub fn set(self, recipe: &mut Recipe, argument: Argument) {
        match recipe.setup.get_mut(self.call) {
            Some(setup_call) => setup_call.arguments[self.index] = argument,
            None => recipe.arguments[self.index] = argument,
        }
    }
}

/// An argument that is taken for a size.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) struct SizeArgument {
    pub position: Position,
    pub dimension: Dimension,
    pub encoding: Encoding,
}

impl SizeArgument {
    pub fn new(position: Position, dimension: Dimension, encoding: Encoding) -> SizeArgument {
        SizeArgument {
            position,
            dimension,
            encoding,
        }
    }

    fn points(position: Position, encoding: Encoding) -> SizeArgument {
        SizeArgument::new(position, Dimension::Points, encoding)
    }

    /// What a recipe has in its place, with the largest value that the parameter's type holds.
    pub fn argument(self, candidate: &Candidate, setup: usize) -> Argument {
        let mut most = 0;
        let callee = callees(candidate, setup)[self.position.call];
        if let Type::Integer(integer) = &callee.kinds[self.position.index] {
            for bits in 1..63 {
                let value = (1 << bits) - 1;
                if !integer.holds(value) {
                    break;
                }
                most = value;
            }
        }
        Argument::Size(self.dimension, self.encoding, most)
    }
}

/// A setup, and the arguments that give sizes.
#[derive(Clone, Debug)]
pub(in crate::infer) struct Guess {
    pub(super) setup: usize,
    pub(super) sizes: Vec<SizeArgument>,
}

impl Guess {
    /// That no argument gives a size.
    pub(super) fn fixed(setup: usize) -> Guess {
        Guess {
            setup,
            sizes: Vec::new(),
        }
    }
}

/// The functions that a recipe with this setup calls, in order.
fn callees<'c>(candidate: &'c Candidate, setup: usize) -> Vec<&'c Callee> {
    let constructors = &candidate.setups[setup].constructors;
    constructors.iter().chain([&candidate.callee]).collect()
}

/// The integers that could count something. Booleans and enums do not.
pub(super) fn counters(candidate: &Candidate, setup: usize) -> Vec<Position> {
    let mut counters = Vec::new();
    let Setup {
        handed, is_ready, ..
    } = &candidate.setups[setup];
    for (call, callee) in callees(candidate, setup).into_iter().enumerate() {
        for (index, kind) in callee.kinds.iter().enumerate() {
            let is_given = *is_ready && handed.iter().any(|(port, _)| *port == index);
            if let Type::Integer(integer) = kind
                && !is_given
                && !callee.selectors.contains(&index)
                && !integer.is_bool()
                && integer.named.is_empty()
                && callee.choices[index].iter().any(Argument::is_flag)
            {
                counters.push(Position { call, index });
            }
        }
    }
    counters
}

/// The entries of the arrays of sides, if there are any.
pub(super) fn sides(candidate: &Candidate, setup: usize) -> Vec<Position> {
    let mut sides = Vec::new();
    for (call, callee) in callees(candidate, setup).into_iter().enumerate() {
        for index in callee.sides.clone() {
            sides.push(Position { call, index });
        }
    }
    sides
}

/// Some arguments that give the length. The higher its cost, the less likely that is.
struct Assignment {
    cost: usize,
    sizes: Vec<SizeArgument>,
}

impl Assignment {
    fn new(cost: usize, sizes: &[SizeArgument]) -> Assignment {
        Assignment {
            cost,
            sizes: sizes.to_vec(),
        }
    }

    /// Both together. The calls of one library tend to encode the length alike.
    fn and(&self, next: &Assignment) -> Assignment {
        let mut cost = self.cost.max(next.cost);
        if let (Some(a), Some(b)) = (self.sizes.first(), next.sizes.first())
            && a.encoding != b.encoding
        {
            cost += 3;
        }
        Assignment {
            cost,
            sizes: [&self.sizes[..], &next.sizes].concat(),
        }
    }
}

/// The ways in which one call with these integers may be given the length. The first is not at all.
fn assignments(integers: &[Position]) -> Vec<Assignment> {
    let mut all = vec![Assignment::new(0, &[])];
    for (cost, encoding) in Encoding::USUAL.into_iter().enumerate() {
        for &position in integers {
            all.push(Assignment::new(
                cost,
                &[SizeArgument::points(position, encoding)],
            ));
        }
    }

    // A region may be given only the counter of its stages.
    for &position in integers {
        let half = SizeArgument::points(position, Encoding::Half);
        all.push(Assignment::new(7, &[half]));
    }

    for (cost, first, second) in PAIRS {
        for &a in integers {
            for &b in integers {
                if a < b || a > b && first != second {
                    let sizes = [
                        SizeArgument::points(a, first),
                        SizeArgument::points(b, second),
                    ];
                    all.push(Assignment::new(cost, &sizes));
                }
            }
        }
    }

    // The same length in all of them.
    for encoding in Encoding::USUAL {
        let is_listed = integers.len() == 2 && encoding == Encoding::Points;
        if integers.len() > 1 && !is_listed {
            let sizes = integers
                .iter()
                .map(|it| SizeArgument::points(*it, encoding))
                .collect();
            all.push(Assignment { cost: 6, sizes });
        }
    }
    all
}

/// The same for a call whose `vectors` are lengths of `std::vector`. Those are neither flags nor logarithms: code that
/// only asks whether a vector is empty would pass with any length, and the guard would then admit no real call.
fn assignments_with_vectors(integers: &[Position], vectors: &[Position]) -> Vec<Assignment> {
    let mut all = assignments(integers);
    for (cost, encoding) in Encoding::USUAL.into_iter().enumerate() {
        for &other in integers {
            let mut positions = BTreeSet::from_iter(vectors.iter().copied());
            positions.insert(other);
            let mut sizes = Vec::new();
            for position in positions {
                sizes.push(SizeArgument::points(position, encoding));
            }
            if all.iter().all(|known| known.sizes != sizes) {
                all.push(Assignment::new(6 + cost, &sizes));
            }
        }
    }

    all.retain(|it| {
        let mut plain = it.sizes.clone();
        plain.retain(|size| !matches!(size.encoding, Encoding::Log2 | Encoding::Log2Reals));
        let is_length = |vector: &Position| plain.iter().any(|size| size.position == *vector);
        vectors.iter().all(is_length)
    });
    all
}

/// The guesses for one setup in which some argument gives the length, the likeliest first.
fn guesses(candidate: &Candidate, setup: usize) -> Vec<Guess> {
    let counters = counters(candidate, setup);
    let constructors = candidate.setups[setup].constructors.len();

    let mut all = vec![Assignment::new(0, &[])];
    for call in 0..=constructors {
        let mut integers = counters.clone();
        integers.retain(|position| position.call == call);
        let mut vectors = integers.clone();
        vectors.retain(|it| {
            call == constructors && candidate.callee.kinds[it.index].counts().is_some()
        });
        let mut options = if vectors.is_empty() {
            assignments(&integers)
        } else {
            assignments_with_vectors(&integers, &vectors)
        };
        // A constructor that takes an integer is most likely given the length.
        if call < constructors && !integers.is_empty() {
            options[0].cost = 4;
        }

        let mut longer = Vec::new();
        for start in &all {
            for option in &options {
                longer.push(start.and(option));
            }
        }
        // A flag that only has to be true would pass for the length too, so fewer arguments come first.
        longer.sort_by_key(|it| (it.cost, it.sizes.len()));
        longer.truncate(MOST_GUESSES);
        all = longer;
    }

    let mut guesses = Vec::new();
    for Assignment { sizes, .. } in all {
        if !sizes.is_empty() {
            guesses.push(Guess { setup, sizes });
        }
    }
    if candidate.setups[setup].is_in_reserve {
        guesses.truncate(MOST_GUESSES_IN_RESERVE);
    }
    guesses
}

/// The guesses for the first so many setups.
pub(super) fn guesses_for_all(candidate: &Candidate, setups: usize) -> Vec<Guess> {
    interleaved_guesses(candidate, 0..setups)
}

pub(super) fn guesses_in_reserve(candidate: &Candidate) -> Vec<Guess> {
    interleaved_guesses(candidate, candidate.likely_setups()..candidate.setups.len())
}

/// How many of a setup's guesses are tried in one turn. Tables that a function fills itself are likelier than those
/// of any one constructor.
pub(super) fn pace(candidate: &Candidate, setup: usize) -> usize {
    let setup = &candidate.setups[setup];
    let is_blank = |(_, handed): &(usize, Argument)| matches!(handed, Argument::Space(_));
    if setup.constructors.is_empty() && setup.handed.iter().all(is_blank) {
        8
    } else {
        1
    }
}

/// The likeliest guess of each setup, then the second likeliest, and so on.
fn interleaved_guesses(candidate: &Candidate, setups: Range<usize>) -> Vec<Guess> {
    let mut ranked = Vec::new();
    for setup in setups {
        for (rank, guess) in guesses(candidate, setup).into_iter().enumerate() {
            ranked.push((rank / pace(candidate, setup), guess));
        }
    }
    ranked.sort_by_key(|(rank, _)| *rank);
    ranked.into_iter().map(|(_, guess)| guess).collect()
}

/// The guesses for another setup in which the function itself takes the same sizes as in `known`.
pub(super) fn guesses_like(candidate: &Candidate, known: &Guess, setup: usize) -> Vec<Guess> {
    let own_call = candidate.setups[setup].constructors.len();
    let mut own_sizes = known.sizes.clone();
    own_sizes.retain(|size| size.position.call == candidate.setups[known.setup].constructors.len());
    for size in &mut own_sizes {
        size.position.call = own_call;
    }

    let mut alike = Vec::new();
    for mut guess in guesses(candidate, setup)
        .into_iter()
        .chain([Guess::fixed(setup)])
    {
        if guess
            .sizes
            .iter()
            .any(|size| size.position.call >= own_call)
        {
            continue;
        }
        guess.sizes.extend(&own_sizes);
        if guess.sizes.is_empty() == known.sizes.is_empty() {
            alike.push(guess);
        }
    }
    alike
}

/// The likeliest plain guesses, for a function that is given one more or one less than its points. A DCT-I
/// of 64 points has 65 numbers.
pub(super) fn off_by_one(guesses: &[Guess]) -> Vec<Guess> {
    // Beside the first, these are for tables that a constructor fills and that come with the length again.
    let mut plain: Vec<&Guess> = Vec::new();
    for guess in guesses {
        let is_plain = guess.sizes.iter().all(|it| it.encoding == Encoding::Points);
        let is_told_twice = matches!(guess.sizes[..], [a, b] if a.position.call != b.position.call);
        let is_new = is_told_twice && plain.iter().all(|known| known.setup != guess.setup);
        if is_plain && (plain.is_empty() || is_new) {
            plain.push(guess);
        }
    }

    let mut changed = Vec::new();
    for guess in plain {
        for more in [1, -1] {
            let mut guess = guess.clone();
            for size in &mut guess.sizes {
                size.encoding = Encoding::Plus(more);
            }
            changed.push(guess);
        }
    }
    changed
}

/// The first of some possibilities, the likeliest first.
pub(super) struct Likeliest<T> {
    pub all: Vec<T>,
    /// Whether none was left out.
    pub is_complete: bool,
}

/// The ways to call the function under a guess.
pub(super) fn recipes(candidate: &Candidate, guess: &Guess) -> Likeliest<Recipe> {
    let setup = &candidate.setups[guess.setup];
    let mut choices = Vec::new();
    for callee in callees(candidate, guess.setup) {
        choices.push(callee.choices.clone());
    }
    for &(port, handed) in &setup.handed {
        choices[setup.constructors.len()][port] = vec![handed];
    }
    for size in &guess.sizes {
        choices[size.position.call][size.position.index] =
            vec![size.argument(candidate, guess.setup)];
    }

    let settings = settings(&choices.concat());
    let global = candidate
        .roots
        .iter()
        .any(|root| matches!(root, Root::Global(_)));
    let mut recipes = Vec::new();
    for mut arguments in settings.all {
        let mut setup_calls = Vec::new();
        for constructor in &setup.constructors {
            setup_calls.push(SetupCall {
                function: constructor.id,
                arguments: arguments.drain(..constructor.kinds.len()).collect(),
                options: constructor.options.clone(),
            });
        }
        recipes.push(Recipe {
            setup: setup_calls,
            arguments,
            example: setup.example,
            // An example that was stopped half way cannot be run again in the same process.
            global: global || setup.example.is_some(),
        });
    }

    Likeliest {
        all: recipes,
        is_complete: settings.is_complete,
    }
}

/// The ways to take one of each list of choices, ordered by the sum of their ranks.
fn settings(choices: &[Vec<Argument>]) -> Likeliest<Vec<Argument>> {
    let mut ranked: Vec<(usize, Vec<Argument>)> = vec![(0, Vec::new())];
    let mut is_complete = true;
    for options in choices {
        // Most arguments have one choice, which changes no rank.
        if let [only] = options[..] {
            for (_, setting) in &mut ranked {
                setting.push(only);
            }
            continue;
        }
        is_complete &= ranked.len() * options.len() <= MOST_SETTINGS;
        ranked = likeliest_extensions(&ranked, options);
    }

    Likeliest {
        all: ranked.into_iter().map(|(_, setting)| setting).collect(),
        is_complete,
    }
}

/// The settings of lowest rank that continue one of `starts` by one of `options`. `starts` are in order of rank.
fn likeliest_extensions(
    starts: &[(usize, Vec<Argument>)],
    options: &[Argument],
) -> Vec<(usize, Vec<Argument>)> {
    let highest = starts.last().map_or(0, |(rank, _)| rank + options.len());
    let mut longer = Vec::new();
    for wanted in 0..highest {
        for (rank, start) in starts.iter().take_while(|(rank, _)| *rank <= wanted) {
            let Some(option) = options.get(wanted - rank) else {
                continue;
            };
            let mut setting = start.clone();
            setting.push(*option);
            longer.push((wanted, setting));
            if longer.len() == MOST_SETTINGS {
                return longer;
            }
        }
    }
    longer
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn no_way_to_give_the_length_is_listed_twice() {
        for (count, wanted) in [(0, 1), (1, 6), (2, 23), (3, 47)] {
            let integers: Vec<Position> = (0..count)
                .map(|index| Position { call: 0, index })
                .collect();
            let all = assignments(&integers);
            assert_eq!(all.len(), wanted);
            for (index, one) in all.iter().enumerate() {
                assert!(all[..index].iter().all(|other| other.sizes != one.sizes));
            }
        }
    }

    #[test]
    fn settings_start_with_the_likeliest_and_say_if_some_are_missing() {
        let flag = [1, 0, -1].map(Argument::Integer).to_vec();

        let two = settings(&[flag.clone(), flag.clone()]);
        let first = [[1, 1], [1, 0], [0, 1], [1, -1]].map(|it| it.map(Argument::Integer));
        assert_eq!(two.all[..4], first);
        assert_eq!((two.all.len(), two.is_complete), (9, true));

        let three = settings(&[flag.clone(), flag.clone(), flag]);
        assert_eq!((three.all.len(), three.is_complete), (MOST_SETTINGS, false));
    }
}
