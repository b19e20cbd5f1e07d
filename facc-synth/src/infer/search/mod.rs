//! Searches for a call that computes an operator, and builds a [`Hypothesis`] around it.
//!
//! [`roles`] guesses which arguments give the size, and [`trials`] tries the guesses until [`fit`] recognises
//! one call. Then [`shapes`] looks for strides and rows, and [`modes`] tries every setting of the flags.
//! [`grids`] tries two and three sizes at once, and [`work`] measures the work arrays beside several rows.

mod fit;
mod grids;
mod modes;
mod noise_call;
mod roles;
mod rows;
mod shapes;
mod trials;
mod work;

pub(super) use fit::Fit;
pub(super) use roles::Guess;
pub(super) use shapes::variant;

use super::{Hypothesis, Inference};
use crate::operator::Shape;
use crate::spec::{Encoding, Interface, Operand, Recipe, Rows, Signal};
use facc_core::reason::{Failure, Reason};
use trials::{Found, Searched};

/// The first size is tried with every setting of the flags, and the rest with the likeliest.
const FIRST_SIZES: [usize; 7] = [64, 16, 256, 1024, 8, 81, 60];
/// Where a second size is looked for, to learn how the scale grows.
const SECOND_SIZES: [usize; 14] = [
    16, 32, 64, 128, 256, 8, 512, 1024, 4096, 27, 243, 20, 120, 125,
];
/// The points of 81, 45, 75, 27 and 125 samples.
const ODD_SIZES: [usize; 5] = [40, 22, 37, 13, 62];
const SQUARE_SIZES: [usize; 3] = [16, 8, 32];

/// Finds a kind of operator that none of the `explained` recipes is like.
pub(super) fn discover(
    inference: &mut Inference,
    explained: &[Recipe],
) -> Result<Hypothesis, Reason> {
    if let Ok(found) = search_ready(inference, explained)? {
        return widen(inference, found, None, explained);
    }

    // A function that fills its own tables does so after any setup, so one setup stands for all.
    let setups = if explained.iter().any(Recipe::fills_itself) {
        inference.candidate.ready_setups() + 1
    } else {
        inference.candidate.likely_setups()
    };

    let mut searched = search_sized(inference, setups, explained)?;
    let second = match &searched {
        Ok(found) => second_size(inference, &found.fit)?,
        Err(_) => None,
    };

    // What passed for the only valid length may have been a flag that was not zero.
    if second.is_none() && explained.iter().all(Recipe::is_fixed) {
        let others = inference.candidate.ready_setups()..setups;
        let guesses: Vec<Guess> = others.map(Guess::fixed).collect();
        let fixed = trials::search(inference, &guesses, &[fit::unknown_size()], explained)?;
        if fixed.is_ok() || matches!(searched, Err(None)) {
            searched = fixed;
        }
    }

    match searched {
        Ok(found) => widen(inference, found, second, explained),
        Err(Some(Failure::Wrong)) => Err(Reason::NotDft(None)),
        // The experiments set no stream or handler, so a crash need be no fault of the function's.
        Err(Some(Failure::Crashes)) => {
            let report = inference.candidate.effects.report.clone();
            Err(report.unwrap_or(Reason::NotDft(Some(Failure::Crashes))))
        }
        Err(failure) => Err(Reason::NotDft(failure)),
    }
}

/// Tries each ready-made setup, for which the size is whatever the call turns out to have.
fn search_ready(inference: &mut Inference, explained: &[Recipe]) -> Result<Searched, Reason> {
    let candidate = inference.candidate;
    // They have an allowance of their own, since the library or the user has shown that they are for this function.
    let trials = std::mem::take(inference.trials);
    let mut searched = Err(None);
    for setup in 0..candidate.ready_setups() {
        if searched.is_err() {
            let guesses = [Guess::fixed(setup)];
            searched = trials::search(inference, &guesses, &[fit::unknown_size()], explained)?;
        }
    }
    *inference.trials = trials;
    Ok(searched)
}

/// Tries the guesses in which an argument gives the size. If none fits, the first search's failure is given.
fn search_sized(
    inference: &mut Inference,
    setups: usize,
    explained: &[Recipe],
) -> Result<Searched, Reason> {
    // A function that has shown several dimensions most likely has as many with other flags.
    if (inference.has_found_grid || inference.candidate.has_sides())
        && let Some(found) = grids::search(inference, setups, explained)?
    {
        return Ok(Ok(found));
    }

    // With one dimension, the guard would need the size before it knows how many entries the array has.
    if !inference.candidate.callee.sides.is_empty() {
        return Ok(Err(Some(Failure::Wrong)));
    }

    let guesses = roles::guesses_for_all(inference.candidate, setups);
    // Every filter and every product of matrices looks like a function whose tables the caller computes.
    let is_promising = inference.candidate.effects.mixes_deeply
        && !inference.is_part
        && !inference.candidate.has_waves();
    let is_thorough = is_promising && explained.is_empty();

    let mut sizes = if is_thorough {
        FIRST_SIZES.to_vec()
    } else {
        vec![FIRST_SIZES[0]]
    };
    sizes.extend(named_points(inference));
    let shapes: Vec<Shape> = sizes.into_iter().map(Shape::line).collect();
    let mut searched = trials::search(inference, &guesses, &shapes, explained)?;

    if searched.is_err() && is_promising {
        let reserve = roles::guesses_in_reserve(inference.candidate);
        searched = trials::search(inference, &reserve, &shapes[..1], explained)?.or(searched);
    }
    if searched.is_err() && is_thorough {
        let mut square = Shape::line(SQUARE_SIZES[0]);
        square.rows = square.points;
        searched = trials::search(inference, &guesses, &[square], explained)?.or(searched);
    }
    if searched.is_err() && is_promising {
        // These trials are not counted, so that they take none from the function's later interpretations.
        let counted = *inference.trials;
        let guesses = roles::off_by_one(&guesses);
        searched = trials::search(inference, &guesses, &shapes[..1], explained)?.or(searched);
        *inference.trials = counted;
    }
    if searched.is_err()
        && is_thorough
        && !inference.candidate.has_sides()
        && let Some(found) = grids::search(inference, setups, explained)?
    {
        return Ok(Ok(found));
    }
    Ok(searched)
}

/// The lengths that were named, as the points of complex samples and then of real ones.
fn named_points(inference: &Inference) -> Vec<usize> {
    let mut points = inference.named.to_vec();
    for length in inference.named {
        points.push(length / 2);
    }
    points.retain(|points| *points > 0);
    points
}

/// Another size at which the same recipe puts the output of an operator in the same place.
fn second_size(inference: &mut Inference, first: &Fit) -> Result<Option<usize>, Reason> {
    let mut sizes = match (first.interface.signal, first.interface.rows) {
        (Signal::OddReal, _) => ODD_SIZES.to_vec(),
        (_, Rows::One) => SECOND_SIZES.to_vec(),
        _ => SQUARE_SIZES.to_vec(),
    };
    sizes.extend(named_points(inference));

    for points in sizes {
        let shape = first.interface.plain(points);
        if points == first.points
            || !first.recipe.can_say(&shape)
            || first.interface.is_huge(points)
        {
            continue;
        }
        if let Ok(second) = fit::fit(inference, &first.recipe, shape)?
            && is_same_output(&first.interface, second.interface.output)
        {
            return Ok(Some(points));
        }
    }
    Ok(None)
}

fn is_same_output(interface: &Interface, mut other: Operand) -> bool {
    // How far a function spills differs from size to size, and the pitch differs with it.
    if interface.arrays[interface.output.re.array].spills {
        other.pitch = interface.output.pitch;
    }
    other == interface.output
}

/// A hypothesis that has no modes yet.
fn start_hypothesis(first: &Fit, second: Option<usize>) -> Hypothesis {
    Hypothesis {
        interface: first.interface.clone(),
        modes: Vec::new(),
        points: first.points,
        second,
        guesses: Vec::new(),
        others: Vec::new(),
        complete: true,
        steps: first.steps,
    }
}

/// Goes from one call that fits to all the shapes, setups and flags that do.
fn widen(
    inference: &mut Inference,
    found: Found,
    second: Option<usize>,
    explained: &[Recipe],
) -> Result<Hypothesis, Reason> {
    let Found { mut guess, fit } = found;
    let mut hypothesis = start_hypothesis(&fit, second);
    inference.has_found = true;
    inference.has_found_grid |= fit.interface.is_square();

    if let Some(mode) = modes::identify(inference, &mut hypothesis, &fit.recipe)? {
        let unexplained = shapes::extend(inference, &mut hypothesis, &mut guess, mode)?;
        let known = &hypothesis.interface;
        if let Some(wider) =
            grids::search_beyond(inference, known, guess.setup, &unexplained, explained)?
            && let Some(second) = second_size(inference, &wider.fit)?
            && let Ok(wider) = widen(inference, wider, Some(second), explained)
        {
            return Ok(wider);
        }
    }

    let setups = &inference.candidate.setups;
    for (setup, other) in setups.iter().enumerate() {
        let lacks_tables = other.is_in_reserve && !other.has_sines && setups[guess.setup].has_sines;
        if setup == guess.setup {
            hypothesis.guesses.push(guess.clone());
        } else if !fit.recipe.fills_itself() && !lacks_tables {
            let other = guess_for_setup(inference, &hypothesis, &guess, setup)?;
            hypothesis.guesses.extend(other);
        }
    }

    modes::find_all(inference, hypothesis, explained)
}

/// The guess for another setup, under which the function itself is given its sizes as under `known`.
fn guess_for_setup(
    inference: &mut Inference,
    hypothesis: &Hypothesis,
    known: &Guess,
    setup: usize,
) -> Result<Option<Guess>, Reason> {
    let guesses = roles::guesses_like(inference.candidate, known, setup);
    if inference.candidate.setups[setup].is_ready && known.sizes.is_empty() {
        return Ok(Some(Guess::fixed(setup)));
    }
    match trials::search(inference, &guesses, &[hypothesis.shape()], &[])? {
        Ok(found) => Ok(Some(found.guess)),
        // Plans that are of no use here must still be told from the others, however their size is given.
        Err(_) => Ok(guesses.into_iter().next()),
    }
}

/// The same real transform at odd lengths, where its spectrum is laid out differently.
pub(super) fn discover_odd(
    inference: &mut Inference,
    even: &Hypothesis,
) -> Result<Option<Hypothesis>, Reason> {
    if even.interface.signal != Signal::Real || even.interface.rows == Rows::Volume {
        return Ok(None);
    }

    let mut guesses = even.guesses.clone();
    let mut recipes = Vec::new();
    for guess in &mut guesses {
        for size in &mut guess.sizes {
            if size.encoding == Encoding::Reals {
                size.encoding = Encoding::Odd;
            }
        }
        recipes.extend(roles::recipes(inference.candidate, guess).all);
    }
    let like_even = recipes
        .iter()
        .find(|it| it.is_odd() && it.is_like(&even.modes[0].recipe));
    let Some(recipe) = like_even else {
        return Ok(None);
    };

    let mut sizes = ODD_SIZES[..2].to_vec();
    for length in inference.named {
        if length % 2 == 1 {
            sizes.push(length / 2);
        }
    }
    let of_odd_length = Interface {
        signal: Signal::OddReal,
        ..even.interface.clone()
    };
    for points in sizes {
        if let Ok(first) = fit::fit(inference, recipe, of_odd_length.plain(points))? {
            let mut odd = start_hypothesis(&first, second_size(inference, &first)?);
            odd.guesses = guesses;
            shapes::carry_over(&even.interface, &mut odd.interface);
            return Ok(modes::find_all(inference, odd, &[]).ok());
        }
    }
    Ok(None)
}
