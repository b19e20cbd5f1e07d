//! Guesses which integers give the length. Every other number is a flag.

use crate::analysis::candidates::{Callee, Candidate};
use crate::ir::Type;
use crate::operator::Dimension;
use crate::spec::{Argument, Encoding, Recipe, Root, SetupCall};

/// No more settings of the flags are tried than this.
const MOST_SETTINGS: usize = 24;
const MOST_GUESSES: usize = 40;

/// One argument of one call. The makers come first, and the function itself last.
pub(super) type Position = (usize, usize);

/// A setup, and the arguments that give sizes. With none the length is fixed.
#[derive(Clone, Debug, Default)]
pub(super) struct Guess {
    pub setup: usize,
    pub sizes: Vec<(Position, Dimension, Encoding)>,
}

fn stages<'c>(candidate: &'c Candidate, setup: usize) -> Vec<&'c Callee> {
    candidate.setups[setup]
        .constructors
        .iter()
        .chain([&candidate.callee])
        .collect()
}

/// The integers that could count something.
pub(super) fn counters(candidate: &Candidate, setup: usize) -> Vec<Position> {
    let of = |(stage, callee): (usize, &Callee)| {
        let can_count = |index: &usize| {
            let is_plain = matches!(&callee.kinds[*index], Type::Integer(integer) if !integer.is_bool() && integer.named.is_empty());
            is_plain && callee.choices[*index].iter().any(Argument::is_flag)
        };
        (0..callee.kinds.len())
            .filter(can_count)
            .map(|index| (stage, index))
            .collect::<Vec<_>>()
    };
    stages(candidate, setup)
        .into_iter()
        .enumerate()
        .flat_map(of)
        .collect()
}

pub(super) fn argument(recipe: &Recipe, (stage, index): Position) -> Argument {
    recipe
        .setup
        .get(stage)
        .map_or(&recipe.arguments, |setup_call| &setup_call.arguments)[index]
}

pub(super) fn set(recipe: &mut Recipe, (stage, index): Position, argument: Argument) {
    recipe
        .setup
        .get_mut(stage)
        .map_or(&mut recipe.arguments, |setup_call| {
            &mut setup_call.arguments
        })[index] = argument;
}

/// The ways in which one call may be told the length, each with how unlikely it is.
fn tellings(integers: &[Position]) -> Vec<(usize, Vec<(Position, Encoding)>)> {
    let mut all = vec![(0, Vec::new())];
    for (cost, encoding) in Encoding::USUAL.into_iter().enumerate() {
        all.extend(
            integers
                .iter()
                .map(|position| (cost, vec![(*position, encoding)])),
        );
    }
    for (a, b) in integers
        .iter()
        .flat_map(|a| integers.iter().map(move |b| (*a, *b)))
        .filter(|(a, b)| a != b)
    {
        all.push((4, vec![(a, Encoding::Points), (b, Encoding::Log2)]));
        all.extend((a < b).then(|| (5, vec![(a, Encoding::Points), (b, Encoding::Points)])));
    }
    for encoding in Encoding::USUAL
        .into_iter()
        .skip(usize::from(integers.len() == 2))
        .filter(|_| integers.len() > 1)
    {
        all.push((
            6,
            integers
                .iter()
                .map(|position| (*position, encoding))
                .collect(),
        ));
    }
    all
}

/// The likeliest first. The fixed length is not among them.
pub(super) fn guesses(candidate: &Candidate, setup: usize) -> Vec<Guess> {
    let (counters, mut all) = (
        counters(candidate, setup),
        vec![(0, Vec::<(Position, Encoding)>::new())],
    );
    for stage in 0..stages(candidate, setup).len() {
        let mut options = tellings(
            &counters
                .iter()
                .copied()
                .filter(|(of, _)| *of == stage)
                .collect::<Vec<_>>(),
        );
        // A maker that takes an integer is most likely told the length.
        options[0].0 = if options.len() > 1 && stage < candidate.setups[setup].constructors.len() {
            4
        } else {
            0
        };
        let join = |(cost, start): &(usize, Vec<(Position, Encoding)>),
                    (more, told): &(usize, Vec<(Position, Encoding)>)| {
            let differs = start
                .first()
                .zip(told.first())
                .is_some_and(|(a, b)| a.1 != b.1);
            (
                *cost.max(more) + 3 * usize::from(differs),
                [&start[..], told].concat(),
            )
        };
        all = all
            .iter()
            .flat_map(|start| options.iter().map(move |option| join(start, option)))
            .collect();
        // A flag that only has to be true would pass for the length too, so fewer come first.
        all.sort_by_key(|(cost, told)| (*cost, told.len()));
        all.truncate(MOST_GUESSES);
    }
    let sized =
        |(position, encoding): (Position, Encoding)| (position, Dimension::Points, encoding);
    let guess = |(_, told): (usize, Vec<_>)| Guess {
        setup,
        sizes: told.into_iter().map(sized).collect(),
    };
    all.into_iter()
        .map(guess)
        .filter(|guess| !guess.sizes.is_empty())
        .collect()
}

pub(super) fn size(
    candidate: &Candidate,
    setup: usize,
    (stage, index): Position,
    dimension: Dimension,
    encoding: Encoding,
) -> Argument {
    let holds = |value: &i64| matches!(&stages(candidate, setup)[stage].kinds[index], Type::Integer(integer) if integer.holds(*value));
    Argument::Size(
        dimension,
        encoding,
        (1..63)
            .map(|bits| (1 << bits) - 1)
            .take_while(holds)
            .last()
            .unwrap_or(0),
    )
}

/// Every way to call the function under a guess, the likeliest first, and whether that is all of them.
pub(super) fn recipes(candidate: &Candidate, guess: &Guess) -> (Vec<Recipe>, bool) {
    let setup = &candidate.setups[guess.setup];
    let mut choices: Vec<_> = stages(candidate, guess.setup)
        .iter()
        .map(|callee| callee.choices.clone())
        .collect();
    for &(port, handed) in &setup.handed {
        choices[setup.constructors.len()][port] = vec![handed];
    }
    for &(position, dimension, encoding) in &guess.sizes {
        choices[position.0][position.1] =
            vec![size(candidate, guess.setup, position, dimension, encoding)];
    }
    let (settings, complete) = settings(&choices.concat());
    let global = candidate
        .roots
        .iter()
        .any(|root| matches!(root, Root::Global(_)));
    let recipe = |mut all: Vec<Argument>| {
        let setup_call = |constructor: &Callee| SetupCall {
            function: constructor.id,
            arguments: all.drain(..constructor.kinds.len()).collect(),
        };
        Recipe {
            setup: setup.constructors.iter().map(setup_call).collect(),
            arguments: all,
            global,
        }
    };
    (settings.into_iter().map(recipe).collect(), complete)
}

/// The product of the choices, ordered by the sum of their ranks.
fn settings(choices: &[Vec<Argument>]) -> (Vec<Vec<Argument>>, bool) {
    let (mut all, mut complete) = (vec![(0, Vec::new())], true);
    for options in choices {
        let extend = |(rank, start): &(usize, Vec<Argument>)| {
            options
                .iter()
                .enumerate()
                .map(|(index, option)| (rank + index, [start, &[*option][..]].concat()))
                .collect::<Vec<_>>()
        };
        all = all.iter().flat_map(extend).collect();
        all.sort_by_key(|(rank, _)| *rank);
        complete &= all.len() <= MOST_SETTINGS;
        all.truncate(MOST_SETTINGS);
    }
    (
        all.into_iter().map(|(_, setting)| setting).collect(),
        complete,
    )
}
