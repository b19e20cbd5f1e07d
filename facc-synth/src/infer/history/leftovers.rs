//! Tests that the calls which go to the original fill all of the scratch that they read.
//!
//! Traces show that only for the verified calls. Here each other call follows one on NaN, which leaves NaN in the
//! scratch. The analysis has shown that no other values of the settings need to be tried than these.

use super::calls::{Function, SEED};
use super::{Effect, effect_after};
use crate::harness::experiment::{Placement, Step, TestCase};
use crate::harness::probe::Probe;
use crate::ir::FunctionId;
use crate::operator::Dimension;
use crate::spec::{Argument, Mode, Recipe, Spec};
use facc_core::reason::{Failure, Reason};
use std::collections::BTreeSet;

/// The first mode is tried at all the small sizes, and the others at those up to this.
const LAST_SIZE_OF_ALL_MODES: usize = 20;
const ROWS: [usize; 5] = [2, 3, 4, 5, 7];
/// No size or count of rows is made from a larger constant.
const LARGEST_CONSTANT: u64 = 1 << 16;
const MOST_CELLS_IN_ROWS: usize = 1 << 16;
/// With the verified 1 and -1, these lie on both sides of any test against 0, 1 or -1.
const FLOATS: [f64; 5] = [0.0, 0.5, -0.5, 2.0, -2.0];

/// What the analysis knows of a function's scratch.
pub(crate) struct Scratch {
    /// Whether some of it is shared by the calls with all plans.
    pub is_global: bool,
    /// The large constants that the function puts to its arguments.
    pub constants: BTreeSet<u64>,
}

/// The settings of the flags that go to the original with the plan of this mode.
pub(crate) fn other_flags<'s>(spec: &'s Spec, mode: &Mode) -> Vec<&'s Recipe> {
    let mut same_plan = spec.modes.iter();
    let first = same_plan.find(|it| it.recipe.setup == mode.recipe.setup);
    if first != Some(mode) {
        return Vec::new();
    }
    let others = spec.others.iter();
    others.filter(|it| it.setup == mode.recipe.setup).collect()
}

pub(crate) fn check_leftovers(
    probe: &mut Probe,
    (id, spec): (FunctionId, &Spec),
    scratch: &Scratch,
) -> Result<(), Reason> {
    let function = Function { id, spec };
    let points = function.admitted_calls()[0].shape.points;

    for (index, mode) in spec.modes.iter().enumerate() {
        let usual = function.call(mode, points, SEED + 1);
        let other_modes = other_modes(spec, mode);

        let mut calls = in_other_placements(function, &usual);
        calls.extend(with_other_rows(&usual, scratch));
        for other in &other_modes {
            calls.push(function.brief_call(other, points));
        }
        for call in &calls {
            check_after(probe, &usual, call)?;
        }
        check_other_sizes(probe, function, mode, index == 0, scratch)?;
    }
    Ok(())
}

/// Only the recipes of these modes mean anything.
fn other_modes(spec: &Spec, mode: &Mode) -> Vec<Mode> {
    let mut recipes: Vec<Recipe> = other_flags(spec, mode).into_iter().cloned().collect();
    for (port, argument) in mode.recipe.arguments.iter().enumerate() {
        if matches!(argument, Argument::Float(_) | Argument::Gain) {
            for value in FLOATS {
                let mut recipe = mode.recipe.clone();
                recipe.arguments[port] = Argument::Float(value);
                recipes.push(recipe);
            }
        }
    }

    let mut modes = Vec::new();
    for recipe in recipes {
        modes.push(Mode {
            recipe,
            ..mode.clone()
        });
    }
    modes
}

/// The call in place, with null for each array, and at each alignment that the function can tell from the verified one.
fn in_other_placements<'a>(function: Function, usual: &TestCase<'a>) -> Vec<TestCase<'a>> {
    let interface = usual.interface;
    let number = interface.input_scalar().bytes();
    let mut placements = function.other_placements();
    let shifts = (2 * number..function.spec.domain.alignment).step_by(number);
    placements.extend(shifts.map(Placement::Apart));
    for (array, _) in interface.passed() {
        if interface.port(array).slot.kind.pointee().is_some() {
            placements.push(Placement::Missing(array));
        }
    }

    let mut calls = Vec::new();
    for placement in placements {
        calls.push(TestCase {
            placement,
            ..usual.clone()
        });
    }
    calls
}

fn with_other_rows<'a>(usual: &TestCase<'a>, scratch: &Scratch) -> Vec<TestCase<'a>> {
    let mut calls = Vec::new();
    let recipe = &usual.mode.recipe;
    for rows in &values_near(recipe, Dimension::Rows, scratch) | &ROWS.into() {
        let mut shape = usual.shape;
        shape.rows = rows;
        if has_own(recipe, Dimension::Rows)
            && shape.cells() <= MOST_CELLS_IN_ROWS
            && recipe.can_say(&shape)
        {
            let TestCase {
                entry,
                interface,
                mode,
                budget,
                ..
            } = *usual;
            calls.push(TestCase::new(entry, interface, mode, shape, SEED, budget));
        }
    }
    calls
}

fn check_other_sizes(
    probe: &mut Probe,
    function: Function,
    mode: &Mode,
    is_first_mode: bool,
    scratch: &Scratch,
) -> Result<(), Reason> {
    // If only a plan gives the size and holds the scratch, then no call with a plan of another size is replaced.
    let recipe = &mode.recipe;
    if recipe.is_fixed() || !scratch.is_global && !has_own(recipe, Dimension::Points) {
        return Ok(());
    }

    let [mut sizes, ..] = function.many_sizes();
    sizes.retain(|points| is_first_mode || *points <= LAST_SIZE_OF_ALL_MODES);
    sizes.extend(values_near(recipe, Dimension::Points, scratch));

    let verified = &function.spec.domain.sizes;
    for points in sizes {
        if verified.contains(&points) || !function.can_call(mode, points) {
            continue;
        }
        let larger = verified.iter().find(|it| **it >= 2 * points);
        let before = function.call(mode, *larger.unwrap_or(&verified[verified.len() - 1]), SEED);

        let mut call = function.brief_call(mode, points);
        if !scratch.is_global {
            call.shape.prepared = Some(before.shape.points);
        }
        check_after(probe, &before, &call)?;
    }
    Ok(())
}

/// Whether the function itself is given this size, and not only its constructors.
fn has_own(recipe: &Recipe, dimension: Dimension) -> bool {
    let mut arguments = recipe.arguments.iter();
    arguments.any(|argument| argument.dimension() == Some(dimension))
}

/// The values of a size at which an argument is one of the function's large constants, or lies next to one.
fn values_near(recipe: &Recipe, dimension: Dimension, scratch: &Scratch) -> BTreeSet<usize> {
    let mut values = BTreeSet::new();
    for argument in recipe.all_arguments() {
        let Argument::Size(given, encoding, _) = *argument else {
            continue;
        };
        for &constant in scratch.constants.range(..=LARGEST_CONSTANT) {
            for near in [constant - 1, constant, constant + 1] {
                values.extend(encoding.decode(near as i64).filter(|_| given == dimension));
            }
        }
    }
    values
}

/// Fails if the samples of the call `before` change what `call` does.
fn check_after(probe: &mut Probe, before: &TestCase, call: &TestCase) -> Result<(), Reason> {
    let on_nan = before.clone().with(vec![f64::NAN; before.input.len()]);
    let Ok(after_nan) = effect_after(probe, &[Step::TestCase(on_nan)], call)? else {
        return Ok(());
    };
    // No working program makes a call that overruns its arrays.
    if after_nan.fault == Some(Failure::Crashes) || is_untainted(&after_nan, call) {
        return Ok(());
    }

    match effect_after(probe, &[Step::TestCase(before.clone())], call)? {
        Ok(after_noise) if after_noise != after_nan => Err(Reason::History(
            "at other sizes or with other arguments it reads the samples that the call before has left",
        )),
        _ => Ok(()),
    }
}

/// Whether the call has written only its output, and no NaN there. That saves a second run.
fn is_untainted(effect: &Effect, call: &TestCase) -> bool {
    let mut numbers = effect.output_bits.iter();
    call.interface.input_scalar().is_float()
        && effect.fault.is_none()
        && !numbers.any(|bits| f64::from_bits(*bits).is_nan())
}
