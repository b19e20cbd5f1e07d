//! Guesses which integers give the length. Every other number is a flag.

use crate::scan::Type;
use crate::screen::{Callee, Candidate};
use crate::spec::{Argument, Encoding, Recipe};

/// No more settings of the flags are tried than this.
const MOST_SETTINGS: usize = 24;

/// The parameters that give the length, and how. Empty for a fixed length.
pub(super) type Guess = Vec<(usize, Encoding)>;

/// The function that is told the length: the plan's constructor if there is one.
fn sized<'c>(candidate: &'c Candidate, constructor: usize) -> &'c Callee<'c> {
    candidate.plan.as_ref().map_or(&candidate.callee, |plan| &plan.constructors[constructor])
}

pub(super) fn constructors(candidate: &Candidate) -> std::ops::Range<usize> {
    0..candidate.plan.as_ref().map_or(1, |plan| plan.constructors.len())
}

/// The likeliest first. The fixed length is not among them.
pub(super) fn guesses(candidate: &Candidate, constructor: usize) -> Vec<Guess> {
    let can_count =
        |kind: &Type| matches!(kind, Type::Integer(integer) if !integer.is_bool() && integer.named.is_empty());
    let parameters = &sized(candidate, constructor).signature.parameters;
    let integers: Vec<usize> = (0..parameters.len()).filter(|index| can_count(&parameters[*index].kind)).collect();
    let singles =
        Encoding::ALL.into_iter().flat_map(|encoding| integers.iter().map(move |index| vec![(*index, encoding)]));
    let pairs = integers.iter().flat_map(|a| integers.iter().map(move |b| (*a, *b))).filter(|(a, b)| a != b);
    singles.chain(pairs.map(|(a, b)| vec![(a, Encoding::Points), (b, Encoding::Log2)])).collect()
}

/// Every way to call the function under a guess, the likeliest first, and whether that is all of them.
pub(super) fn recipes(candidate: &Candidate, constructor: usize, guess: &Guess) -> (Vec<Recipe>, bool) {
    let callee = sized(candidate, constructor);
    let mut choices = callee.choices.clone();
    for &(index, encoding) in guess {
        let Type::Integer(integer) = &callee.signature.parameters[index].kind else { continue };
        let most = (1..63).map(|bits| (1 << bits) - 1).take_while(|value| integer.holds(*value)).last().unwrap_or(0);
        choices[index] = vec![Argument::Length(encoding, most)];
    }
    let split = candidate.plan.as_ref().map_or(0, |_| choices.len());
    if candidate.plan.is_some() {
        choices.extend(candidate.callee.choices.iter().cloned());
    }
    let (settings, complete) = settings(&choices);
    let recipe = |mut all: Vec<Argument>| {
        let arguments = all.split_off(split);
        Recipe { arguments, constructor: candidate.plan.as_ref().map(|_| (callee.id, all)) }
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
    (all.into_iter().map(|(_, setting)| setting).collect(), complete)
}
