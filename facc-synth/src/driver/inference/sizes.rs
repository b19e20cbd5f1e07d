//! The sizes that are tried beside the usual ones, because the builder, the sources or the profile name them.
//!
//! All are lengths as the function counts them.

use crate::analysis::candidates::Candidate;
use crate::analysis::sources::Sources;
use crate::driver::Context;
use crate::infer::Hypothesis;
use crate::ir::FunctionId;
use facc_core::config::MAX_POINTS;
use facc_core::target::Target;
use std::collections::BTreeSet;
use std::ops::RangeInclusive;

/// A constant that is passed outside this range is not taken for a size.
const CONSTANT_SIZES: RangeInclusive<i64> = 16..=16384;
/// The same for an integer in a constant plan, or in a call of the example.
const READY_SIZES: RangeInclusive<i64> = 16..=65536;
/// The most sizes that are taken from the sources' constants, and the most from the profile.
const MOST_GUESSES: usize = 8;
/// Of the numbers that a region spells out, only those above this are added to the usual sizes.
const LONG_IN_REGION: usize = 4096;

/// On a board, where the usual sizes end. `.sizes()` may name longer ones.
pub(super) fn longest_on_board(target: &Target) -> Option<usize> {
    if !target.is_board() {
        return None;
    }
    Some(if target.is_bare { 4096 } else { 16384 })
}

/// The sizes that the builder names, and the numbers in the sources and the profile that may be a size.
pub(super) fn named(context: &Context, candidate: &Candidate) -> Vec<usize> {
    let sources = context.sources;
    let mut observed = Vec::new();
    let mut constants = BTreeSet::new();
    for (function, parameter) in parameters(sources, candidate) {
        observed.extend(sources.observed(function, parameter));
        constants.extend(sources.constants(function, parameter));
    }
    observed.retain(|value| value >= CONSTANT_SIZES.start());
    observed.truncate(MOST_GUESSES);

    let mut guesses = Vec::new();
    if let Some(region) = &candidate.signature.region {
        for &constant in &region.constants {
            if constant as usize > LONG_IN_REGION {
                guesses.push(constant as usize);
            }
        }
        guesses.extend(region.size);
    }
    guesses.extend(observed.into_iter().map(|value| value as usize));
    for number in candidate.setups.iter().flat_map(|setup| &setup.numbers) {
        if READY_SIZES.contains(number) && !guesses.contains(&(*number as usize)) {
            guesses.push(*number as usize);
        }
    }
    guesses.retain(|size| *size <= MAX_POINTS);

    let mut sizes = context.request.config.sizes.clone();
    sizes.extend(guesses);
    constants.retain(|value| CONSTANT_SIZES.contains(value) && !sizes.contains(&(*value as usize)));
    sizes.extend(
        constants
            .into_iter()
            .take(MOST_GUESSES)
            .map(|value| value as usize),
    );
    sizes
}

/// Each parameter of the constructors of a candidate's plans, and then of the candidate itself.
fn parameters(sources: &Sources, candidate: &Candidate) -> Vec<(FunctionId, usize)> {
    let constructors = candidate
        .setups
        .iter()
        .flat_map(|setup| &setup.constructors);
    let mut parameters = Vec::new();
    for callee in constructors.chain([&candidate.callee]) {
        for index in 0..sources.signatures[&callee.id].parameters.len() {
            parameters.push((callee.id, index));
        }
    }
    parameters
}

/// The sizes that the program is known to use: the builder's, the profile's, and the one size of a region.
pub(super) fn in_use(
    context: &Context,
    candidate: &Candidate,
    hypothesis: &Hypothesis,
) -> Vec<usize> {
    let mut observed = BTreeSet::new();
    for mode in &hypothesis.modes {
        for (function, parameter, encoding) in mode.recipe.lengths(candidate.callee.id) {
            for value in context.sources.observed(function, parameter) {
                if let Some(points) = encoding.decode(value)
                    && points <= MAX_POINTS
                {
                    observed.insert(hypothesis.interface.length(points));
                }
            }
        }
    }

    let mut sizes = context.request.config.sizes.clone();
    sizes.extend(observed);
    if let Some(region) = &candidate.signature.region {
        sizes.extend(region.size);
    }
    sizes
}
