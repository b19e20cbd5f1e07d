//! The calls that the sequences are made of.

use crate::harness::experiment::{self, Placement, Step, TestCase};
use crate::harness::probe::{Entry, Probe};
use crate::ir::FunctionId;
use crate::operator::Dimension;
use crate::spec::{Argument, Mode, Role, Spec};
use facc_core::reason::{Failure, Reason};
use std::collections::BTreeSet;

pub(super) const SEED: u64 = 200;
const BUDGET: u64 = 40_000_000;

/// How many are tried of a function's modes, of the sizes that failed, and of its other settings of the flags.
const MOST_MODES: usize = 4;
const MOST_FAILED_SIZES: usize = 6;
const MOST_OTHERS: usize = 6;

/// The longest run of calls has every size up to the first, and the powers of two up to the second.
const LAST_OF_ALL_SIZES: usize = 130;
const LAST_POWER: usize = 1 << 16;

/// A function with one of its specs.
#[derive(Clone, Copy)]
pub(super) struct Function<'a> {
    pub id: FunctionId,
    pub spec: &'a Spec,
}

impl<'a> Function<'a> {
    pub fn call(self, mode: &'a Mode, points: usize, seed: u64) -> TestCase<'a> {
        let interface = &self.spec.interface;
        TestCase::new(
            Entry::Function(self.id),
            interface,
            mode,
            interface.plain(points),
            seed,
            BUDGET,
        )
    }

    fn call_with_digest(self, mode: &'a Mode, points: usize) -> TestCase<'a> {
        let mut test_case = self.call(mode, points, SEED);
        test_case.digest = true;
        test_case
    }

    /// A few calls that the guard admits, which differ in size and mode. The first is of an ordinary size.
    pub fn admitted_calls(self) -> Vec<TestCase<'a>> {
        let sizes = &self.spec.domain.sizes;
        let last = sizes.len() - 1;
        let ordinary = sizes
            .iter()
            .position(|points| *points >= 64)
            .unwrap_or(last);
        let mut chosen = vec![sizes[ordinary], sizes[0], sizes[last.min(ordinary + 4)]];
        chosen.dedup();

        let mut calls = Vec::new();
        for mode in self.spec.modes.iter().take(MOST_MODES) {
            for &points in &chosen {
                calls.push(self.call_with_digest(mode, points));
            }
        }
        calls
    }

    /// Calls at sizes that are left to the original: the smallest, and some of each class that failed but returned.
    pub fn refused_calls(self) -> Vec<TestCase<'a>> {
        let Spec {
            interface,
            modes,
            domain,
            ..
        } = self.spec;
        let mut calls = Vec::new();
        let mut classes = BTreeSet::new();
        for (&points, &(mode, failure)) in &domain.failures {
            let is_fatal = matches!(
                failure,
                Failure::Hangs
                    | Failure::Crashes
                    | Failure::Exits
                    | Failure::Jumps
                    | Failure::EatsMemory
            );
            if is_fatal {
                continue;
            }
            let is_new_class = classes.insert(domain.cuts.range(..=points).count());
            if is_new_class || calls.len() < MOST_FAILED_SIZES {
                calls.push(self.call_with_digest(&modes[mode], points));
            }
        }

        let recipe = &modes[0].recipe;
        for points in [1, 2, 4] {
            if !recipe.is_fixed() && recipe.can_say(&interface.plain(points)) {
                calls.push(self.call_with_digest(&modes[0], points));
            }
        }
        calls
    }

    /// The ways in which arrays may lie that the function can tell from the usual one.
    pub fn other_placements(self) -> Vec<Placement> {
        let interface = &self.spec.interface;
        let mut placements = Vec::new();
        if self.spec.compares_arrays && !interface.aliases().is_empty() {
            placements.push(Placement::Aliased);
        }
        if self.spec.compares_arrays {
            placements.extend(self.shared_placements());
        }
        let number = interface.input_scalar().bytes();
        if self.spec.domain.alignment > number {
            placements.push(Placement::Apart(number));
        }
        placements
    }

    /// Each two arrays as one, unless that is just the call in place.
    fn shared_placements(self) -> Vec<Placement> {
        let interface = &self.spec.interface;
        let mut arrays: Vec<usize> = interface.passed().map(|(array, _)| array).collect();
        arrays.retain(|array| matches!(interface.port(*array).role, Role::Samples(_)));

        let in_place = interface.aliases();
        let mut placements = Vec::new();
        for (position, &first) in arrays.iter().enumerate() {
            for &second in &arrays[position + 1..] {
                if in_place != [(first, second)] && in_place != [(second, first)] {
                    placements.push(Placement::Shared(first, second));
                }
            }
        }
        placements
    }

    /// The admitted calls again, in each of the other placements in which they return.
    pub fn displaced_calls(self, probe: &mut Probe) -> Result<Vec<TestCase<'a>>, Reason> {
        let mut calls = Vec::new();
        for placement in self.other_placements() {
            for call in self.admitted_calls() {
                let displaced = TestCase { placement, ..call };
                if all_return(probe, &[Step::TestCase(displaced.clone())])? {
                    calls.push(displaced);
                }
            }
        }
        Ok(calls)
    }

    /// Arguments that no guard admits, and that a library may give a meaning: other flags, and a size, count
    /// or stride of zero or less. Only the recipes of these modes mean anything.
    pub fn unusual_modes(self) -> Vec<Mode> {
        let first = &self.spec.modes[0];
        let mut recipes = self.spec.others.clone();
        recipes.retain(|recipe| recipe.setup == first.recipe.setup);
        recipes.truncate(MOST_OTHERS);

        let arguments = first.recipe.arguments.iter();
        let dimensions: BTreeSet<Dimension> = arguments.filter_map(Argument::dimension).collect();
        for dimension in dimensions {
            for size in [0, -1] {
                let mut recipe = first.recipe.clone();
                for argument in &mut recipe.arguments {
                    if argument.dimension() == Some(dimension) {
                        *argument = Argument::Integer(size);
                    }
                }
                if recipe != first.recipe {
                    recipes.push(recipe);
                }
            }
        }

        let mut modes = Vec::new();
        for recipe in recipes {
            modes.push(Mode {
                recipe,
                ..first.clone()
            });
        }
        modes
    }

    /// Three sets of sizes, each with fewer that the function may not survive.
    pub fn many_sizes(self) -> [BTreeSet<usize>; 3] {
        let verified: BTreeSet<usize> = self.spec.domain.sizes.iter().copied().collect();
        let largest = verified.last().copied().unwrap_or(0);

        let mut powers = BTreeSet::new();
        let mut power = 1;
        while power <= LAST_POWER.min(4 * largest) {
            powers.insert(power);
            power *= 2;
        }

        let all_small: BTreeSet<usize> = (1..=LAST_OF_ALL_SIZES).collect();
        [&all_small | &powers, &powers | &verified, verified]
    }

    /// A call at each small size and power of two.
    pub fn brief_calls(self) -> Vec<Step<'a>> {
        let [sizes, ..] = self.many_sizes();
        let mode = &self.spec.modes[0];
        let mut steps = Vec::new();
        for points in sizes {
            if self.can_call(mode, points) {
                steps.push(Step::TestCase(self.brief_call(mode, points)));
            }
        }
        steps
    }

    pub fn can_call(self, mode: &Mode, points: usize) -> bool {
        let interface = &self.spec.interface;
        !interface.is_huge(points) && mode.recipe.can_say(&interface.plain(points))
    }

    /// A call that is given up early if it would hang.
    pub fn brief_call(self, mode: &'a Mode, points: usize) -> TestCase<'a> {
        let mut call = self.call(mode, points, SEED);
        if !points.is_power_of_two() {
            call.budget = (BUDGET / 50).max(1000 * points as u64);
        }
        call
    }

    /// A call of each of the first two modes at each size.
    pub fn steps_at(self, sizes: &BTreeSet<usize>) -> Vec<Step<'a>> {
        let mut steps = Vec::new();
        for &points in sizes {
            if self.spec.interface.is_huge(points) {
                continue;
            }
            for mode in self.spec.modes.iter().take(2) {
                if mode.recipe.can_say(&self.spec.interface.plain(points)) {
                    steps.push(Step::TestCase(self.call(mode, points, SEED)));
                }
            }
        }
        steps
    }
}

/// The usual call in each of these modes, and with null for each array. Any that does not return is left out.
pub(super) fn unusual_calls<'a>(
    probe: &mut Probe,
    usual: &TestCase<'a>,
    modes: &'a [Mode],
) -> Result<Vec<TestCase<'a>>, Reason> {
    // A size of -1 may stand for billions.
    let mut usual = usual.clone();
    usual.budget = BUDGET / 10;

    let mut calls = Vec::new();
    for mode in modes {
        calls.push(TestCase {
            mode,
            ..usual.clone()
        });
    }
    for (array, _) in usual.interface.passed() {
        if usual.interface.port(array).slot.kind.pointee().is_some() {
            calls.push(TestCase {
                placement: Placement::Missing(array),
                ..usual.clone()
            });
        }
    }

    let mut returning = Vec::new();
    for call in calls {
        if all_return(
            probe,
            &[Step::TestCase(usual.clone()), Step::TestCase(call.clone())],
        )? {
            returning.push(call);
        }
    }
    Ok(returning)
}

pub(super) fn all_return(probe: &mut Probe, steps: &[Step]) -> Result<bool, Reason> {
    Ok(experiment::run_sequence(probe, steps)?
        .iter()
        .all(Result::is_ok))
}
