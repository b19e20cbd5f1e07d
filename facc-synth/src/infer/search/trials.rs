//! Tries ways of calling a function, the likeliest first, until one fits or the allowance is spent.
//!
//! The allowance is counted in calls and steps, never in time, so that every machine finds the same.

use super::fit::{self, Fit};
use super::roles::{self, Guess};
use crate::infer::Inference;
use crate::operator::Shape;
use crate::spec::{Argument, Encoding, Recipe};
use facc_core::reason::{Failure, Reason};

/// How many calls are tried at the first size of a search, at each later one, and for one function in all.
const FIRST_TRIALS: usize = 64;
const LATER_TRIALS: usize = 12;
const ALL_TRIALS: usize = 360;
/// The same for a function without nested loops, which can hardly be a transform of more than one length.
const FEW_TRIALS: usize = 6;
const ALL_FEW_TRIALS: usize = 24;
/// The same for a function that is a part of another transform.
const PART_TRIALS: usize = 24;
const ALL_PART_TRIALS: usize = 60;
/// How many are tried at the first size if the code is like a transform's, and each of ten kinds of table may be its own.
const WAVE_TRIALS: usize = 120;
/// How many calls are tried in search of two or three dimensions.
const GRID_TRIALS: usize = 40;
/// A large call that hangs uses up its whole budget of steps, so a search tolerates only this many.
const MOST_HANGS: usize = 8;

/// A call that fits, and the guess that led to it.
pub(super) struct Found {
    pub guess: Guess,
    pub fit: Fit,
}

/// The error is `Failure::Wrong` if any call returned, otherwise how the first one failed, and `None` if
/// no call was made.
pub(super) type Searched = Result<Found, Option<Failure>>;

/// Tries the guesses at each shape in turn, with the settings of the flags that are not `explained`.
pub(super) fn search(
    inference: &mut Inference,
    guesses: &[Guess],
    shapes: &[Shape],
    explained: &[Recipe],
) -> Result<Searched, Reason> {
    let is_any_asked = shapes.iter().any(|it| fit::is_asked(inference, it.points));
    if is_spent(inference) && !is_any_asked {
        return Ok(Err(None));
    }

    let recipes = ranked_recipes(inference, guesses, explained);
    let mut failure = None;
    let mut hangs = 0;

    for (index, shape) in shapes.iter().enumerate() {
        let is_unknown = *shape == fit::unknown_size();
        let is_large = is_unknown || shape.cells() > 64;
        let possible = recipes
            .iter()
            .filter(|(_, recipe)| is_unknown || recipe.can_say(shape));

        for (guess, recipe) in possible.take(allowance_at(inference, shape, index)) {
            let is_spent = count_trial(inference) || hangs > MOST_HANGS;
            if is_spent && !fit::is_asked(inference, shape.points) {
                continue;
            }

            match fit::fit(inference, recipe, *shape)? {
                Ok(fit) => {
                    let guess = Guess::clone(guess);
                    return Ok(Ok(Found { guess, fit }));
                }
                Err(now) if now == Failure::Wrong || failure.is_none() => failure = Some(now),
                Err(Failure::Hangs) if is_large => hangs += 1,
                Err(_) => {}
            }
        }
    }
    Ok(Err(failure))
}

/// Tries guesses that each have a shape of their own. A less likely setting of the flags counts as twelve less
/// likely guesses.
pub(super) fn search_each(
    inference: &mut Inference,
    guesses: &[(Guess, Shape)],
    explained: &[Recipe],
) -> Result<Option<Found>, Reason> {
    // These trials are not counted, so that they take none from the function's later interpretations.
    let counted = *inference.trials;
    if count_trial(inference) {
        return Ok(None);
    }

    let mut ranked = Vec::new();
    let mut usable_guesses = 0;
    for (guess_rank, (guess, shape)) in guesses.iter().enumerate() {
        // Each guess comes before all later ones at least once.
        if usable_guesses == GRID_TRIALS {
            break;
        }
        let mut recipes = roles::recipes(inference.candidate, guess).all;
        recipes.retain(|recipe| recipe.can_say(shape) && !is_explained(recipe, explained));
        usable_guesses += usize::from(!recipes.is_empty());
        for (rank, recipe) in recipes.into_iter().enumerate() {
            ranked.push((guess_rank + 12 * rank, guess, *shape, recipe));
        }
    }
    ranked.sort_by_key(|(cost, ..)| *cost);
    ranked.truncate(GRID_TRIALS);

    let mut found = None;
    let mut hangs = 0;
    for (_, guess, shape, recipe) in ranked {
        if found.is_some() || hangs > MOST_HANGS {
            break;
        }
        match fit::fit(inference, &recipe, shape)? {
            Ok(fit) => {
                let guess = guess.clone();
                found = Some(Found { guess, fit });
            }
            Err(Failure::Hangs) => hangs += 1,
            Err(_) => {}
        }
    }
    *inference.trials = counted;
    Ok(found)
}

/// The recipes of all the guesses. A less likely setting of the flags counts as four less likely guesses
/// for each setup.
fn ranked_recipes<'g>(
    inference: &Inference,
    guesses: &'g [Guess],
    explained: &[Recipe],
) -> Vec<(&'g Guess, Recipe)> {
    let setups = inference.candidate.likely_setups();
    let mut ranked = Vec::new();
    for (guess_rank, guess) in guesses.iter().enumerate() {
        let mut recipes = roles::recipes(inference.candidate, guess).all;
        recipes.retain(|recipe| !is_explained(recipe, explained));
        for (rank, recipe) in recipes.into_iter().enumerate() {
            let cost = if inference.candidate.looks_whole {
                // There are many kinds of table, so each guess is first tried with the usual ones and flags.
                guess_rank + guesses.len() * (rank + usize::from(!has_usual_period(&recipe)))
            } else {
                guess_rank + 4 * setups * rank
            };
            ranked.push((cost, (guess, recipe)));
        }
    }

    ranked.sort_by_key(|(cost, _)| *cost);
    ranked.into_iter().map(|(_, trial)| trial).collect()
}

/// Whether the period of the recipe's waves is the length that its arguments give.
fn has_usual_period(recipe: &Recipe) -> bool {
    let counts_reals = recipe.arguments.iter().any(|argument| {
        matches!(
            argument,
            Argument::Size(_, Encoding::Reals | Encoding::Log2Reals, _)
        )
    });
    let usual = if counts_reals { 2 } else { 1 };
    let waves = recipe.waves();
    waves.iter().all(|(_, wave)| wave.steps_per_point == usual)
}

pub(super) fn is_explained(recipe: &Recipe, explained: &[Recipe]) -> bool {
    explained.iter().any(|known| known.is_like(recipe))
}

/// How many recipes are tried at the shape with this index in a search.
fn allowance_at(inference: &Inference, shape: &Shape, index: usize) -> usize {
    if !inference.candidate.effects.mixes_deeply {
        FEW_TRIALS
    } else if *shape == fit::unknown_size() {
        LATER_TRIALS
    } else if inference.candidate.looks_whole && index == 0 {
        WAVE_TRIALS
    } else if inference.is_part && !inference.has_found {
        PART_TRIALS
    } else if shape.rows > 1 {
        2 * LATER_TRIALS
    } else if index == 0 || fit::is_asked(inference, shape.points) {
        FIRST_TRIALS
    } else {
        LATER_TRIALS
    }
}

/// Counts one more trial, and tells whether that is more than the function is allowed. What is tried after
/// the first operator was found is not held against it.
fn count_trial(inference: &mut Inference) -> bool {
    let was_spent = is_spent(inference);
    *inference.trials += usize::from(!inference.has_found);
    was_spent
}

fn is_spent(inference: &Inference) -> bool {
    let allowed = if !inference.candidate.effects.mixes_deeply {
        ALL_FEW_TRIALS
    } else if inference.candidate.looks_whole {
        ALL_TRIALS / 3
    } else if inference.is_part {
        ALL_PART_TRIALS
    } else if inference.is_one_of_many {
        ALL_TRIALS / 3
    } else {
        ALL_TRIALS
    };
    !inference.has_found && *inference.trials >= allowed
}
