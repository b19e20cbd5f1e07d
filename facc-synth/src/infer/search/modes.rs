//! Finds what each setting of the flags computes.

use super::fit::{self, Fit};
use super::{roles, trials, work};
use crate::infer::{Hypothesis, Inference, recogniser};
use crate::operator::Dimension;
use crate::spec::{Argument, Interface, Mode, Number, Operand, Recipe, Returns};
use facc_core::reason::Reason;
use std::collections::BTreeSet;

const MOST_MODES: usize = 12;

/// Sorts every setting of the flags into the hypothesis's modes or its others.
pub(super) fn find_all(
    inference: &mut Inference,
    mut hypothesis: Hypothesis,
    explained: &[Recipe],
) -> Result<Hypothesis, Reason> {
    for guess in hypothesis.guesses.clone() {
        let recipes = roles::recipes(inference.candidate, &guess);
        hypothesis.complete &= recipes.is_complete;

        for recipe in recipes.all {
            if can_join(&hypothesis.modes, &recipe)
                && !trials::is_explained(&recipe, explained)
                && let Some(mode) = identify(inference, &mut hypothesis, &recipe)?
            {
                hypothesis.modes.push(mode);
            } else {
                hypothesis.others.push(recipe);
            }
        }
    }

    if hypothesis.modes.is_empty() {
        return Err(Reason::NotDft(None));
    }
    work::measure(inference, &mut hypothesis)?;
    Ok(hypothesis)
}

/// All the modes of a hypothesis take the same sizes.
fn can_join(modes: &[Mode], recipe: &Recipe) -> bool {
    match modes.first() {
        Some(first) => modes.len() < MOST_MODES && dimensions(&first.recipe) == dimensions(recipe),
        None => true,
    }
}

fn dimensions(recipe: &Recipe) -> BTreeSet<Dimension> {
    recipe
        .all_arguments()
        .filter_map(Argument::dimension)
        .collect()
}

/// What this recipe computes, if that is an operator with the hypothesis's interface at both its sizes.
pub(super) fn identify(
    inference: &mut Inference,
    hypothesis: &mut Hypothesis,
    recipe: &Recipe,
) -> Result<Option<Mode>, Reason> {
    let mut fits = Vec::new();
    for points in hypothesis.sizes() {
        match fit::fit(inference, recipe, hypothesis.interface.plain(points))? {
            Ok(fit) if fit.points == points && is_alike(&fit.interface, &hypothesis.interface) => {
                fits.push(fit)
            }
            _ => return Ok(None),
        }
    }

    let first = &fits[0];
    let Some(mut mode) = generalise(&hypothesis.interface, first, fits.get(1)) else {
        return Ok(None);
    };
    if inference.region().is_some() && mode.returns != Returns::Number(Number::constant(0)) {
        return Ok(None);
    }

    add_scratch(
        &mut hypothesis.interface,
        &first.interface,
        hypothesis.points,
    );
    hypothesis.steps = hypothesis.steps.max(first.steps);

    match recogniser::learn_tables(inference, hypothesis, &mut mode, hypothesis.points)? {
        Ok(()) => Ok(Some(mode)),
        Err(_) => Ok(None),
    }
}

/// Whether two interfaces are the same for a call with one row and no gaps.
fn is_alike(a: &Interface, b: &Interface) -> bool {
    a.signal == b.signal
        && a.ports == b.ports
        && a.inputs.len() == b.inputs.len()
        && a.operands()
            .zip(b.operands())
            .all(|(a, b)| has_same_row(a, b))
}

fn has_same_row(a: &Operand, b: &Operand) -> bool {
    a.re == b.re && a.im == b.im && a.step == b.step && a.count == b.count
}

/// The mode at any size, from one recipe's calls at one or two.
fn generalise(interface: &Interface, first: &Fit, second: Option<&Fit>) -> Option<Mode> {
    let last = second.unwrap_or(first);

    let mut returns = first.returns;
    // A status that follows no law stays as it first was, and the sizes where it differs will fail.
    if let (Returns::Number(a), Returns::Number(b)) = (first.returns, last.returns)
        && let Some(number) = law_through((first.points, a.fixed), (last.points, b.fixed))
    {
        returns = Returns::Number(number);
    }

    let mut stores = Vec::new();
    for &(port, value) in &first.stores {
        let &(_, last_value) = last.stores.iter().find(|(other, _)| *other == port)?;
        stores.push((
            port,
            law_through((first.points, value), (last.points, last_value))?,
        ));
    }

    Some(Mode {
        recipe: first.recipe.clone(),
        operator: recogniser::generalise(interface, first, second)?,
        returns,
        stores,
    })
}

/// The number that has these two values at these two sizes, if it is a constant, a count or a logarithm.
fn law_through(first: (usize, i64), second: (usize, i64)) -> Option<Number> {
    line_through(first, second).or_else(|| logarithm_through(first, second))
}

fn logarithm_through(
    (points, value): (usize, i64),
    (other_points, other_value): (usize, i64),
) -> Option<Number> {
    let number = Number {
        per_point: 0,
        is_log2: true,
        fixed: value.checked_sub(points.ilog2().into())?,
    };
    if (-64..=64).contains(&number.fixed) && number.at(other_points) == other_value {
        return Some(number);
    }
    None
}

fn line_through(
    (points, value): (usize, i64),
    (other_points, other_value): (usize, i64),
) -> Option<Number> {
    let rise = other_value.checked_sub(value)?;
    let per_point = rise
        .checked_div(other_points as i64 - points as i64)
        .unwrap_or(0);
    let fixed = value.checked_sub(per_point.checked_mul(points as i64)?)?;

    let number = Number {
        per_point,
        is_log2: false,
        fixed,
    };
    if (0..=64).contains(&per_point) && number.at(other_points) == other_value {
        return Some(number);
    }
    None
}

/// One mode may use scratch that another does not, so the interface has that of all.
fn add_scratch(interface: &mut Interface, seen: &Interface, points: usize) {
    for (index, (known, seen)) in interface.arrays.iter_mut().zip(&seen.arrays).enumerate() {
        known.scratch |= seen.scratch;
        known.spills |= seen.spills;

        let is_input = interface.inputs.iter().any(|input| input.uses(index));
        if (seen.spills || !is_input) && seen.extent.at(points) > known.extent.at(points) {
            known.extent = seen.extent;
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_result_may_count_the_stages() {
        let stages = law_through((64, 7), (16, 5)).unwrap();
        assert_eq!([8, 100, 1024].map(|points| stages.at(points)), [4, 7, 11]);
        assert_eq!(law_through((64, 3), (16, 2)), None);
    }

    #[test]
    fn a_result_is_a_constant_or_a_count() {
        // The values at 64 points and at 16.
        let table = [
            (0, 0, Some((0, 0))),
            (-1, -1, Some((0, -1))),
            (65, 17, Some((1, 1))),
            (512, 128, Some((8, 0))),
            (6, 4, None),
            (-64, -16, None),
            (4096, 256, None),
            (i64::MIN, i64::MAX, None),
        ];
        for (at_64, at_16, wanted) in table {
            let found = line_through((64, at_64), (16, at_16));
            assert_eq!(found.map(|it| (it.per_point, it.fixed)), wanted, "{at_64}");
        }
        assert_eq!(line_through((64, 64), (64, 64)), Some(Number::constant(64)));
    }
}
