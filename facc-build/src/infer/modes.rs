//! Searches for a call that computes a DFT, and then finds what each setting of the flags does.

use super::layout::{self, Fit};
use super::roles::{self, Guess};
use super::{Draft, Lab};
use crate::reason::{Failure, Reason};
use crate::spec::{Mode, Recipe, Scale, Transform};

/// The first size is tried with every setting of the flags, and the rest with the likeliest.
const FIRST_SIZES: [usize; 7] = [64, 16, 256, 1024, 8, 81, 60];
/// Where a second size is looked for, to learn how the scale grows.
const SECOND_SIZES: [usize; 14] = [16, 32, 64, 128, 256, 8, 512, 1024, 4096, 27, 243, 20, 120, 125];
const MOST_TRIALS: usize = 200;
const MOST_MODES: usize = 12;

/// The sizes that the user named, as points of a complex transform and of a real one.
fn named(lab: &Lab) -> Vec<usize> {
    lab.named
        .iter()
        .copied()
        .chain(lab.named.iter().filter(|length| length.is_multiple_of(2)).map(|length| length / 2))
        .collect()
}

fn budget(lab: &Lab, points: Option<usize>) -> u64 {
    let most = if points.is_some_and(|points| named(lab).contains(&points)) { 4_000_000_000 } else { 10_000_000 };
    points.map_or(most, |points| (500_000 + 100 * (points as u64).pow(2)).min(most))
}

fn fit(lab: &mut Lab, recipe: &Recipe, points: Option<usize>) -> Result<Result<Fit, Failure>, Reason> {
    layout::fit(lab, recipe, points.filter(|_| !recipe.is_fixed()), budget(lab, points))
}

pub(super) fn discover(lab: &mut Lab) -> Result<Draft, Reason> {
    let mut found = search(lab, 0, &FIRST_SIZES.into_iter().chain(named(lab)).collect::<Vec<_>>())?;
    let mut second = None;
    if let Ok((_, recipe, first)) = &found {
        for points in SECOND_SIZES.into_iter().chain(named(lab)) {
            let is_new = points != first.points && recipe.can_say(points);
            if is_new && fit(lab, recipe, Some(points))?.is_ok_and(|fit| fit.frame.output == first.frame.output) {
                second = Some(points);
                break;
            }
        }
    }
    // What passed for the only valid length may have been a flag that was not zero.
    if second.is_none() {
        let fixed = search(lab, 0, &[])?;
        found = if fixed.is_ok() || matches!(found, Err(None)) { fixed } else { found };
    }
    let (guess, _, first) =
        found.map_err(|failure| Reason::NotDft(failure.filter(|failure| *failure != Failure::Wrong)))?;

    let (frame, points, steps) = (first.frame, first.points, first.steps);
    let mut draft = Draft { frame, modes: Vec::new(), others: Vec::new(), points, second, steps };
    for constructor in roles::constructors(lab.candidate) {
        let guess = match constructor {
            0 => guess.clone(),
            _ => search(lab, constructor, &[points])?.map_or(Vec::new(), |(guess, ..)| guess),
        };
        let (recipes, complete) = roles::recipes(lab.candidate, constructor, &guess);
        if !complete && lab.candidate.plan.is_some() {
            return Err(Reason::Plan("its constructor has too many settings to try".into()));
        }
        for recipe in recipes {
            match mode(lab, &mut draft, &recipe)? {
                Some(mode) if draft.modes.len() < MOST_MODES => draft.modes.push(mode),
                _ => draft.others.push(recipe),
            }
        }
    }
    if draft.modes.is_empty() { Err(Reason::NotDft(None)) } else { Ok(draft) }
}

/// The first call that fits, at one of `sizes`, or with a fixed length if there are none. Otherwise
/// `Failure::Wrong` if any call returned, or how the first one failed.
type Found = Result<(Guess, Recipe, Fit), Option<Failure>>;

fn search(lab: &mut Lab, constructor: usize, sizes: &[usize]) -> Result<Found, Reason> {
    let guesses = if sizes.is_empty() { vec![Vec::new()] } else { roles::guesses(lab.candidate, constructor) };
    let recipes: Vec<_> = guesses.iter().map(|guess| roles::recipes(lab.candidate, constructor, guess).0).collect();
    let sizes: Vec<Option<usize>> =
        if sizes.is_empty() { vec![None] } else { sizes.iter().copied().map(Some).collect() };
    let mut trials = Vec::new();
    for (index, points) in sizes.into_iter().enumerate() {
        let is_named = points.is_some_and(|points| named(lab).contains(&points));
        for rank in 0..if index == 0 { 9 } else { 2 } {
            for (guess, recipe) in guesses.iter().zip(&recipes).filter_map(|(guess, all)| Some((guess, all.get(rank)?)))
            {
                if (trials.len() < MOST_TRIALS || is_named) && points.is_none_or(|points| recipe.can_say(points)) {
                    trials.push((guess, recipe, points));
                }
            }
        }
    }
    let (mut failure, mut hangs) = (None, 0);
    for (guess, recipe, points) in trials {
        match fit(lab, recipe, points)? {
            Ok(fit) => return Ok(Ok((guess.clone(), recipe.clone(), fit))),
            Err(now) if now == Failure::Wrong || failure.is_none() => failure = Some(now),
            // Each costs a whole budget.
            Err(Failure::Hangs) if points.is_none_or(|points| points > 64) => hangs += 1,
            Err(_) => {}
        }
        if hangs > 8 && lab.named.is_empty() {
            break;
        }
    }
    Ok(Err(failure))
}

/// What this recipe computes, if that is a DFT with the draft's layout.
fn mode(lab: &mut Lab, draft: &mut Draft, recipe: &Recipe) -> Result<Option<Mode>, Reason> {
    let mut fits = Vec::new();
    for points in [draft.points].into_iter().chain(draft.second) {
        let is_alike = |fit: &Fit| {
            (fit.points, fit.frame.input, fit.frame.output) == (points, draft.frame.input, draft.frame.output)
        };
        let Some(fit) = fit(lab, recipe, Some(points))?.ok().filter(is_alike) else { return Ok(None) };
        fits.push(fit);
    }
    let packing = fits[0].transform.packing;
    if packing.is_some() != draft.frame.real || fits.iter().any(|fit| fit.transform.packing != packing) {
        return Ok(None);
    }
    let Some(scale) = scale(&fits) else { return Ok(None) };
    // One mode may use scratch that another does not.
    for (index, (known, seen)) in draft.frame.arrays.iter_mut().zip(&fits[0].frame.arrays).enumerate() {
        known.scratch |= seen.scratch;
        if !draft.frame.input.uses(index) && seen.extent.at(draft.points) > known.extent.at(draft.points) {
            known.extent = seen.extent;
        }
    }
    draft.steps = draft.steps.max(fits[0].steps);
    let transform = Transform { scale, ..fits[0].transform };
    Ok(Some(Mode { recipe: recipe.clone(), transform, returns: fits[0].returns, key: Vec::new() }))
}

/// The law behind the scales that were measured. A factor that is within the fit's error of a power
/// of the root of two is taken to be that.
fn scale(fits: &[Fit]) -> Option<Scale> {
    let first = &fits[0];
    let measured = |fit: &Fit| fit.transform.scale.factor;
    let factor = |half_powers: i32| measured(first) / Scale { factor: 1.0, half_powers }.at(first.points);
    let is_near = |a: f64, b: f64| (a / b - 1.0).abs() <= first.error + 1e-15;
    let half_powers = match fits.get(1) {
        Some(second) => {
            let growth = (measured(second) / measured(first)).ln() / (second.points as f64 / first.points as f64).ln();
            Some((2.0 * growth).round()).filter(|halves| (-2.0..=2.0).contains(halves))? as i32
        }
        None => [0, -2, -1].into_iter().find(|halves| is_near(factor(*halves), 1.0)).unwrap_or(0),
    };
    let exact = factor(half_powers);
    let halves = Some((2.0 * exact.abs().log2()).round()).filter(|halves| halves.abs() <= 40.0)? as i32;
    let round = Scale { factor: exact.signum(), half_powers: halves }.at(2);
    Some(Scale { factor: if is_near(exact, round) { round } else { exact }, half_powers })
}
