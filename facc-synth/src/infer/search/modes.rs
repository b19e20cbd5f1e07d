//! Searches for a call that computes a DFT, and then finds what each setting of the flags does.

use super::fit::Fit;
use super::roles::Guess;
use super::{Hypothesis, Inference, fit, roles, shapes, window};
use crate::operator::Operator;
use crate::operator::Shape;
use crate::operator::dft::{Scale, Transform};
use crate::spec::{Encoding, Interface, Mode, Number, Operand, Recipe, Returns, Rows, Signal};
use facc_core::reason::{Failure, Reason};

/// The first size is tried with every setting of the flags, and the rest with the likeliest.
const FIRST_SIZES: [usize; 7] = [64, 16, 256, 1024, 8, 81, 60];
/// Where a second size is looked for, to learn how the scale grows.
const SECOND_SIZES: [usize; 14] = [
    16, 32, 64, 128, 256, 8, 512, 1024, 4096, 27, 243, 20, 120, 125,
];
/// The points of 81, 45, 75, 27 and 125 samples.
const ODD_SIZES: [usize; 5] = [40, 22, 37, 13, 62];
const SQUARE_SIZES: [usize; 3] = [16, 8, 32];
/// How many calls are tried at the first size of a search, at each later one, and for one function in all.
const FIRST_TRIALS: usize = 64;
const LATER_TRIALS: usize = 12;
const ALL_TRIALS: usize = 360;
/// The same for a function without nested loops, which can hardly be a transform of more than one length.
const FEW_TRIALS: usize = 6;
const ALL_FEW_TRIALS: usize = 24;
/// And for one that is a part of a DFT.
const PART_TRIALS: usize = 24;
const ALL_PART_TRIALS: usize = 60;
const MOST_MODES: usize = 12;

/// The sizes that the user named, as points of a complex transform and of a real one.
fn named(inference: &Inference) -> Vec<usize> {
    inference
        .named
        .iter()
        .copied()
        .chain(inference.named.iter().map(|length| length / 2))
        .filter(|points| *points > 0)
        .collect()
}

fn is_asked(inference: &Inference, points: usize) -> bool {
    inference
        .asked
        .iter()
        .any(|length| points > 0 && (*length == points || length / 2 == points))
}

fn fit(
    inference: &mut Inference,
    recipe: &Recipe,
    shape: Shape,
) -> Result<Result<Fit, Failure>, Reason> {
    let most = if is_asked(inference, shape.points) {
        4_000_000_000
    } else {
        10_000_000
    };
    let budget = 500_000 + 100 * ((shape.points * shape.rows) as u64).pow(2);
    fit::fit(
        inference,
        recipe,
        shape,
        if shape.points == 0 {
            most
        } else {
            budget.min(most)
        },
    )
}

fn square(points: usize) -> Shape {
    Shape {
        rows: points,
        ..Shape::line(points)
    }
}

/// The first call that fits. Otherwise `Failure::Wrong` if any call returned, or how the first one failed.
type Found = Result<(Guess, Fit), Option<Failure>>;

/// Finds a kind of transform that none of the `explained` recipes is like.
pub(super) fn discover(
    inference: &mut Inference,
    explained: &[Recipe],
) -> Result<Hypothesis, Reason> {
    let setups = 0..if explained.iter().any(Recipe::fills_itself) {
        1
    } else {
        inference.candidate.setups.len()
    };
    let ranked = setups.clone().flat_map(|setup| {
        roles::guesses(inference.candidate, setup)
            .into_iter()
            .enumerate()
    });
    let mut ranked: Vec<(usize, Guess)> = ranked.collect();
    ranked.sort_by_key(|(rank, _)| *rank);
    let (guesses, is_deep): (Vec<Guess>, _) = (
        ranked.into_iter().map(|(_, guess)| guess).collect(),
        inference.candidate.effects.mixes_deeply,
    );
    let fixed: Vec<Guess> = setups
        .map(|setup| Guess {
            setup,
            sizes: Vec::new(),
        })
        .collect();
    let first_sizes = &FIRST_SIZES[..if explained.is_empty() && is_deep && !inference.is_part {
        FIRST_SIZES.len()
    } else {
        1
    }];
    let sizes: Vec<Shape> = first_sizes
        .iter()
        .copied()
        .chain(named(inference))
        .map(Shape::line)
        .collect();
    let mut found = search(inference, &guesses, &sizes, explained)?;
    if found.is_err() && explained.is_empty() && is_deep && !inference.is_part {
        found = search(inference, &guesses, &[square(SQUARE_SIZES[0])], explained)?.or(found);
    }
    if found.is_err() && is_deep && !inference.is_part {
        found = search(inference, &of_type_one(&guesses), &sizes[..1], explained)?.or(found);
    }
    let mut second = found
        .as_ref()
        .ok()
        .map(|(_, first)| second_size(inference, first))
        .transpose()?
        .flatten();
    // What passed for the only valid length may have been a flag that was not zero.
    if second.is_none() && explained.iter().all(Recipe::is_fixed) {
        let other = search(inference, &fixed, &[Shape::line(0)], explained)?;
        (found, second) = (
            if other.is_ok() || matches!(found, Err(None)) {
                other
            } else {
                found
            },
            None,
        );
    }
    let (guess, first) = found
        .map_err(|failure| Reason::NotDft(failure.filter(|failure| *failure != Failure::Wrong)))?;

    let mut hypothesis = Hypothesis::new(&first, second);
    inference.has_found = true;
    let mode = mode(inference, &mut hypothesis, &first.recipe)?;
    let guess = mode.map_or(Ok(guess.clone()), |mode| {
        shapes::extend(inference, &mut hypothesis, guess, mode)
    })?;
    // A function that fills its own tables does so after any setup.
    for setup in (0..inference.candidate.setups.len())
        .filter(|setup| *setup == guess.setup || !first.recipe.fills_itself())
    {
        let own = if setup == guess.setup {
            Some(guess.clone())
        } else {
            like(inference, &hypothesis, &guess, setup)?
        };
        hypothesis.guesses.extend(own);
    }
    fill(inference, hypothesis, explained)
}

/// The likeliest guesses, for a function that is told a count of numbers next to a power of two.
fn of_type_one(guesses: &[Guess]) -> Vec<Guess> {
    let is_plain = |guess: &&Guess| {
        guess
            .sizes
            .iter()
            .all(|(.., encoding)| *encoding == Encoding::Points)
    };
    let plus = |guess: &Guess, more: i64| Guess {
        sizes: guess
            .sizes
            .iter()
            .map(|(position, of, _)| (*position, *of, Encoding::Plus(more)))
            .collect(),
        ..*guess
    };
    guesses
        .iter()
        .filter(is_plain)
        .take(1)
        .flat_map(|guess| [plus(guess, 1), plus(guess, -1)])
        .collect()
}

/// The same function at odd lengths, whose spectrum lies otherwise.
pub(super) fn odd(
    inference: &mut Inference,
    even: &Hypothesis,
) -> Result<Option<Hypothesis>, Reason> {
    let mut guesses = even.guesses.clone();
    let encodings = guesses
        .iter_mut()
        .flat_map(|guess| &mut guess.sizes)
        .map(|(.., encoding)| encoding);
    encodings
        .filter(|encoding| **encoding == Encoding::Reals)
        .for_each(|encoding| *encoding = Encoding::Odd);
    let recipes = guesses
        .iter()
        .flat_map(|guess| roles::recipes(inference.candidate, guess).0);
    let recipe = recipes
        .filter(Recipe::is_odd)
        .find(|recipe| recipe.is_like(&even.modes[0].recipe));
    let Some(recipe) = recipe.filter(|_| even.interface.signal == Signal::Real) else {
        return Ok(None);
    };
    let named = inference
        .named
        .iter()
        .filter(|length| *length % 2 == 1)
        .map(|length| length / 2);
    for points in ODD_SIZES[..2]
        .iter()
        .copied()
        .chain(named.collect::<Vec<_>>())
    {
        if let Ok(first) = fit(inference, &recipe, even.interface.plain(points))? {
            let mut hypothesis = Hypothesis {
                guesses,
                ..Hypothesis::new(&first, second_size(inference, &first)?)
            };
            shapes::carry_over(&even.interface, &mut hypothesis.interface);
            return Ok(fill(inference, hypothesis, &[]).ok());
        }
    }
    Ok(None)
}

/// The guess for another setup, which must take the same sizes.
fn like(
    inference: &mut Inference,
    hypothesis: &Hypothesis,
    guess: &Guess,
    setup: usize,
) -> Result<Option<Guess>, Reason> {
    let (setups, shape) = (
        &inference.candidate.setups,
        hypothesis.interface.plain(hypothesis.points),
    );
    let (old, new) = (
        setups[guess.setup].constructors.len(),
        setups[setup].constructors.len(),
    );
    let last = guess
        .sizes
        .iter()
        .filter(|((stage, _), ..)| *stage == old)
        .map(|&((_, index), of, encoding)| ((new, index), of, encoding));
    let mut guesses = roles::guesses(inference.candidate, setup);
    guesses.push(Guess {
        setup,
        sizes: Vec::new(),
    });
    guesses.retain(|other| other.sizes.iter().all(|((stage, _), ..)| *stage < new));
    guesses
        .iter_mut()
        .for_each(|other| other.sizes.extend(last.clone()));
    guesses.retain(|other| other.sizes.is_empty() == guess.sizes.is_empty());
    let found = search(inference, &guesses, &[shape], &[])?;
    // Plans of no use here must still be told from the others, however their size is given.
    Ok(found
        .ok()
        .map(|(guess, _)| guess)
        .or(guesses.into_iter().next()))
}

/// Tries every setting of the flags.
fn fill(
    inference: &mut Inference,
    mut hypothesis: Hypothesis,
    explained: &[Recipe],
) -> Result<Hypothesis, Reason> {
    for guess in hypothesis.guesses.clone() {
        let (recipes, complete) = roles::recipes(inference.candidate, &guess);
        hypothesis.complete &= complete;
        for recipe in recipes {
            let dimensions = |recipe: &Recipe| {
                recipe
                    .all_arguments()
                    .filter_map(|a| a.dimension())
                    .collect::<std::collections::BTreeSet<_>>()
            };
            let is_open = hypothesis.modes.len() < MOST_MODES
                && !explained.iter().any(|known| known.is_like(&recipe))
                && hypothesis
                    .modes
                    .first()
                    .is_none_or(|mode| dimensions(&mode.recipe) == dimensions(&recipe));
            match if is_open {
                mode(inference, &mut hypothesis, &recipe)?
            } else {
                None
            } {
                Some(mode) => hypothesis.modes.push(mode),
                None => hypothesis.others.push(recipe),
            }
        }
    }
    if hypothesis.modes.is_empty() {
        Err(Reason::NotDft(None))
    } else {
        Ok(hypothesis)
    }
}

fn second_size(inference: &mut Inference, first: &Fit) -> Result<Option<usize>, Reason> {
    let sizes = match (first.interface.signal, first.interface.rows) {
        (Signal::OddReal, _) => &ODD_SIZES[..],
        (_, Rows::One) => &SECOND_SIZES[..],
        _ => &SQUARE_SIZES[..],
    };
    let is_same = |a: &Operand, b: &Operand| {
        a == b
            || first.interface.arrays[b.re.array].spills
                && Operand {
                    pitch: b.pitch,
                    ..*a
                } == *b
    };
    for points in sizes
        .iter()
        .copied()
        .chain(named(inference))
        .filter(|points| *points != first.points)
    {
        let shape = first.interface.plain(points);
        if first.recipe.can_say(&shape)
            && fit(inference, &first.recipe, shape)?
                .is_ok_and(|fit| is_same(&fit.interface.output, &first.interface.output))
        {
            return Ok(Some(points));
        }
    }
    Ok(None)
}

fn search(
    inference: &mut Inference,
    guesses: &[Guess],
    sizes: &[Shape],
    explained: &[Recipe],
) -> Result<Found, Reason> {
    let open = |guess: &Guess| {
        let mut recipes = roles::recipes(inference.candidate, guess).0;
        recipes.retain(|recipe| !explained.iter().any(|known| known.is_like(recipe)));
        recipes
    };
    let recipes: Vec<Vec<Recipe>> = guesses.iter().map(open).collect();
    let setups = inference.candidate.setups.len();
    let ranked = recipes.iter().enumerate().flat_map(|(guess, all)| {
        all.iter()
            .enumerate()
            .map(move |(rank, recipe)| (guess + 4 * setups * rank, guess, recipe))
    });
    let mut ranked: Vec<_> = ranked.collect();
    ranked.sort_by_key(|(cost, ..)| *cost);
    let (is_deep, mut trials) = (inference.candidate.effects.mixes_deeply, Vec::new());
    for (index, shape) in sizes.iter().enumerate() {
        let most = match shape.points {
            _ if !is_deep => FEW_TRIALS,
            0 => LATER_TRIALS,
            _ if inference.is_part && !inference.has_found => PART_TRIALS,
            _ if shape.rows > 1 => 2 * LATER_TRIALS,
            points if index == 0 || is_asked(inference, points) => FIRST_TRIALS,
            _ => LATER_TRIALS,
        };
        let sayable = ranked
            .iter()
            .filter(|(.., recipe)| shape.points == 0 || recipe.can_say(shape));
        trials.extend(
            sayable
                .take(most)
                .map(|(_, guess, recipe)| (&guesses[*guess], *recipe, *shape)),
        );
    }
    let is_searching = !inference.has_found;
    let allowed = if !is_deep {
        ALL_FEW_TRIALS
    } else if inference.is_part {
        ALL_PART_TRIALS
    } else if inference.is_one_of_many {
        ALL_TRIALS / 3
    } else {
        ALL_TRIALS
    };
    let (mut failure, mut hangs) = (None, 0);
    for (guess, recipe, shape) in trials {
        // What is tried after the first DFT was found is not held against the function.
        *inference.trials += usize::from(is_searching);
        if (hangs > 8 || is_searching && *inference.trials > allowed)
            && !is_asked(inference, shape.points)
        {
            continue;
        }
        match fit(inference, recipe, shape)? {
            Ok(fit) => return Ok(Ok((guess.clone(), fit))),
            Err(now) if now == Failure::Wrong || failure.is_none() => failure = Some(now),
            // Each costs a whole budget.
            Err(Failure::Hangs) if shape.points == 0 || shape.points * shape.rows > 64 => {
                hangs += 1
            }
            Err(_) => {}
        }
    }
    Ok(Err(failure))
}

/// Whether two frames are the same for a call with one row and no gaps.
fn is_alike(a: &Interface, b: &Interface) -> bool {
    let form = |layout: &Operand| (layout.re, layout.im, layout.step, layout.count);
    (form(a.input()), form(&a.output), a.signal, &a.ports)
        == (form(b.input()), form(&b.output), b.signal, &b.ports)
}

/// What this recipe computes, if that is a DFT with the draft's layout.
fn mode(
    inference: &mut Inference,
    hypothesis: &mut Hypothesis,
    recipe: &Recipe,
) -> Result<Option<Mode>, Reason> {
    let mut fits = Vec::new();
    for points in [hypothesis.points].into_iter().chain(hypothesis.second) {
        let fit = fit(inference, recipe, hypothesis.interface.plain(points))?.ok();
        let Some(fit) = fit
            .filter(|fit| fit.points == points && is_alike(&fit.interface, &hypothesis.interface))
        else {
            return Ok(None);
        };
        fits.push(fit);
    }
    let (first, last) = (&fits[0], &fits[fits.len() - 1]);
    let law = |a: i64, b: i64| {
        let run = last.points as i64 - first.points as i64;
        let per_point = b.checked_sub(a)?.checked_div(run).unwrap_or(0);
        let number = Number {
            per_point,
            fixed: a.checked_sub(per_point.checked_mul(first.points as i64)?)?,
        };
        ((0..=64).contains(&per_point) && number.at(last.points) == b).then_some(number)
    };
    // A status that differs between sizes is a fault of the size.
    let returns = match (first.returns, last.returns) {
        (Returns::Number(a), Returns::Number(b)) => {
            Returns::Number(law(a.fixed, b.fixed).unwrap_or(a))
        }
        (returns, _) => returns,
    };
    if inference.region().is_some() && returns != Returns::Number(Number::constant(0)) {
        return Ok(None);
    }
    let stored = |&(port, value): &(usize, i64)| {
        Some((
            port,
            law(
                value,
                last.stores.iter().find(|(other, _)| *other == port)?.1,
            )?,
        ))
    };
    let (Some(scale), Some(stores)) = (
        scale(&hypothesis.interface, &fits),
        first.stores.iter().map(stored).collect(),
    ) else {
        return Ok(None);
    };
    let has_rows = hypothesis.interface.rows != Rows::One
        || hypothesis.interface.inputs[0]
            .stride
            .or(hypothesis.interface.output.stride)
            .is_some();
    let (a, b) = (&first.transform, &last.transform);
    if (&a.packing, &a.relative) != (&b.packing, &b.relative)
        || (a.conjugated || a.relative.is_some()) && has_rows
    {
        return Ok(None);
    }
    // One mode may use scratch that another does not.
    for (index, (known, seen)) in hypothesis
        .interface
        .arrays
        .iter_mut()
        .zip(&first.interface.arrays)
        .enumerate()
    {
        (known.scratch, known.spills) = (known.scratch | seen.scratch, known.spills | seen.spills);
        if (seen.spills || !hypothesis.interface.inputs[0].uses(index))
            && seen.extent.at(hypothesis.points) > known.extent.at(hypothesis.points)
        {
            known.extent = seen.extent;
        }
    }
    hypothesis.steps = hypothesis.steps.max(first.steps);
    let mut mode = Mode {
        recipe: first.recipe.clone(),
        operator: Operator::Dft(Transform { scale, ..a.clone() }),
        returns,
        stores,
    };
    Ok(
        window::measure(inference, hypothesis, &mut mode, hypothesis.points)?
            .ok()
            .map(|()| mode),
    )
}

/// The law behind the scales that were measured. A factor that is within the fit's error of a power
/// of the root of two is taken to be that.
fn scale(interface: &Interface, fits: &[Fit]) -> Option<Scale> {
    let (first, total) = (&fits[0], |fit: &Fit| {
        interface.total(&interface.plain(fit.points))
    });
    let measured = |fit: &Fit| fit.transform.scale.factor;
    let factor = |half_powers: i32| {
        measured(first)
            / Scale {
                factor: 1.0,
                half_powers,
            }
            .at(total(first))
    };
    let is_near = |a: f64, b: f64| (a / b - 1.0).abs() <= first.error + 1e-15;
    let half_powers = match fits.get(1) {
        Some(second) => {
            let growth = (measured(second) / measured(first)).ln()
                / (total(second) as f64 / total(first) as f64).ln();
            Some((2.0 * growth).round()).filter(|halves| (-2.0..=2.0).contains(halves))? as i32
        }
        None => [0, -2, -1]
            .into_iter()
            .find(|halves| is_near(factor(*halves), 1.0))
            .unwrap_or(0),
    };
    let exact = factor(half_powers);
    let halves =
        Some((2.0 * exact.abs().log2()).round()).filter(|halves| halves.abs() <= 80.0)? as i32;
    let round = Scale {
        factor: exact.signum(),
        half_powers: halves,
    }
    .at(2);
    Some(Scale {
        factor: if is_near(exact, round) { round } else { exact },
        half_powers,
    })
}
