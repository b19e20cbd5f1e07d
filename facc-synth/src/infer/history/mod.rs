//! Functions that write to globals. An adapter does not, so the state must be private, and nothing
//! that is left in it may matter to a later call.

use crate::analysis::candidates;
use crate::analysis::candidates::Candidate;
use crate::analysis::sources::Sources;
use crate::harness::experiment;
use crate::harness::experiment::{Placement, Step, TestCase};
use crate::harness::probe::{Entry, Probe};
use crate::ir::FunctionId;
use crate::operator::Dimension;
use crate::spec::{Argument, Mode, Returns, Spec};
use facc_core::hint::{Claim, Hint};
use facc_core::reason::{Failure, Reason};
use std::collections::BTreeSet;

const BUDGET: u64 = 40_000_000;
/// A crowd has every size up to the first, and powers of two up to the second.
const MOST_CROWDED: usize = 130;
const MOST_CROWDED_POWER: usize = 16;
const MOST_OTHERS: usize = 6;

/// The other entry points that touch a function's state.
#[derive(Default)]
pub(crate) struct Sharers {
    pub transforms: Vec<FunctionId>,
    pub resetters: Vec<FunctionId>,
    /// A hint that vouches for some of the state.
    pub hint: Option<Hint>,
}

/// Fails if anything but `transforms` and resetters can see the state, and no hint vouches for it.
pub(crate) fn sharers(
    sources: &Sources,
    candidate: &Candidate,
    transforms: &[FunctionId],
    hints: &[&Hint],
) -> Result<Sharers, Reason> {
    let (id, mut found, mut missing) = (candidate.callee.id, Sharers::default(), Vec::new());
    for global in candidate.private_writes() {
        let name = sources.program.globals[global].c_name();
        let hint = Hint::new(sources.name(id), Claim::Scratch, name);
        let is_vouched = hints.contains(&&hint);
        let accessors = sources.uses.accessors(global);
        if is_vouched {
            found.hint = Some(hint.clone());
        } else if accessors.is_none() {
            missing.push(hint.clone());
        }
        for other in sources
            .uses
            .entries(accessors.unwrap_or_default(), transforms)
            .into_iter()
            .filter(|other| *other != id)
        {
            let list = match () {
                () if transforms.contains(&other) => &mut found.transforms,
                () if candidates::is_resetter(sources, other) => &mut found.resetters,
                () if is_vouched => continue,
                () => {
                    return Err(Reason::SharedState {
                        state: name.into(),
                        with: sources.name(other).into(),
                    });
                }
            };
            if !list.contains(&other) {
                list.push(other);
            }
        }
    }
    if missing.is_empty() {
        Ok(found)
    } else {
        Err(Reason::Scratch(missing))
    }
}

/// A few calls that differ in size and mode, and one at each kind of size that is left to the original.
fn calls<'a>(id: FunctionId, spec: &'a Spec) -> (Vec<TestCase<'a>>, Vec<TestCase<'a>>) {
    let test_case = |mode: usize, points: usize| {
        let test_case = TestCase::new(
            Entry::Function(id),
            &spec.interface,
            &spec.modes[mode],
            spec.interface.plain(points),
            200,
            BUDGET,
        );
        TestCase {
            digest: true,
            ..test_case
        }
    };
    let sizes = &spec.domain.sizes;
    let middle = sizes
        .iter()
        .position(|points| *points >= 64)
        .unwrap_or(sizes.len() - 1);
    let mut chosen = vec![
        sizes[middle],
        sizes[0],
        sizes[(middle + 4).min(sizes.len() - 1)],
    ];
    chosen.dedup();
    let right = (0..spec.modes.len().min(4))
        .flat_map(|mode| chosen.iter().map(move |points| test_case(mode, *points)));
    let returns = |failure: &Failure| {
        !matches!(
            failure,
            Failure::Hangs | Failure::Crashes | Failure::Exits | Failure::EatsMemory
        )
    };
    let refused = spec
        .domain
        .failures
        .iter()
        .filter(|(_, (_, failure))| returns(failure))
        .map(|(points, (mode, _))| (*mode, *points));
    let small = [1, 2, 4].into_iter().filter(|points| {
        !spec.modes[0].recipe.is_fixed()
            && spec.modes[0].recipe.can_say(&spec.interface.plain(*points))
    });
    let others = refused.take(6).chain(small.map(|points| (0, points)));
    (
        right.collect(),
        others
            .map(|(mode, points)| test_case(mode, points))
            .collect(),
    )
}

/// Calls that no guard admits, and that a library may give a meaning: other flags, and a size of zero or less.
fn odd_modes(spec: &Spec) -> Vec<Mode> {
    let first = &spec.modes[0];
    let others = spec
        .others
        .iter()
        .filter(|recipe| recipe.setup == first.recipe.setup)
        .take(MOST_OTHERS);
    let mut recipes: Vec<_> = others.cloned().collect();
    for size in [0, -1] {
        let mut recipe = first.recipe.clone();
        for argument in recipe
            .arguments
            .iter_mut()
            .filter(|it| it.dimension() == Some(Dimension::Points))
        {
            *argument = Argument::Integer(size);
        }
        recipes.extend((recipe != first.recipe).then_some(recipe));
    }
    recipes
        .into_iter()
        .map(|recipe| Mode {
            recipe,
            ..first.clone()
        })
        .collect()
}

/// Those calls, and one with null for each array. Any that does not return is left out.
fn odd_calls<'a>(
    probe: &mut Probe,
    usual: &TestCase<'a>,
    modes: &'a [Mode],
) -> Result<Vec<TestCase<'a>>, Reason> {
    // A size of -1 may stand for billions.
    let usual = TestCase {
        budget: BUDGET / 10,
        ..usual.clone()
    };
    let flagged = modes.iter().map(|mode| TestCase {
        mode,
        ..usual.clone()
    });
    let pointers = usual
        .interface
        .passed()
        .filter(|(index, _)| usual.interface.port(*index).slot.kind.pointee().is_some());
    let nulls = pointers.map(|(index, _)| TestCase {
        placement: Placement::Missing(index),
        ..usual.clone()
    });

    let mut returning = Vec::new();
    for test_case in flagged.chain(nulls) {
        let outcomes = experiment::run_sequence(
            probe,
            &[
                Step::TestCase(usual.clone()),
                Step::TestCase(test_case.clone()),
            ],
        )?;
        if outcomes.iter().all(Result::is_ok) {
            returning.push(test_case);
        }
    }
    Ok(returning)
}

/// Whether calls at many other sizes change the result of one at a new size, as they do when they fill a cache that
/// then refuses. The longest run of them that the function survives is used.
fn minds_a_crowd(probe: &mut Probe, spec: &Spec, usual: &TestCase) -> Result<bool, Reason> {
    let powers = (0..=MOST_CROWDED_POWER).map(|power| 1 << power);
    let verified = || spec.domain.sizes.iter().copied();
    let largest = verified().max().unwrap_or(0);
    let crowds: [BTreeSet<usize>; 3] = [
        (1..=MOST_CROWDED)
            .chain(powers.clone().filter(|points| *points <= 4 * largest))
            .collect(),
        powers
            .filter(|points| *points <= 4 * largest)
            .chain(verified())
            .collect(),
        verified().collect(),
    ];

    let last = [Step::TestCase(usual.clone())];
    for sizes in crowds {
        let shapes = sizes
            .iter()
            .filter(|points| **points != usual.shape.points)
            .map(|it| spec.interface.plain(*it));
        let mut steps = Vec::new();
        for shape in shapes {
            let modes = spec
                .modes
                .iter()
                .take(2)
                .filter(|mode| mode.recipe.can_say(&shape));
            steps.extend(modes.map(|mode| {
                Step::TestCase(TestCase::new(
                    usual.entry,
                    &spec.interface,
                    mode,
                    shape,
                    200,
                    BUDGET,
                ))
            }));
        }
        if experiment::run_sequence(probe, &steps)?
            .iter()
            .all(Result::is_ok)
        {
            return Ok(
                last_effect(probe, &[&steps[..], &last].concat())? != last_effect(probe, &last)?
            );
        }
    }
    Ok(false)
}

/// All that the caller of the last step sees.
fn last_effect(probe: &mut Probe, steps: &[Step]) -> Result<impl PartialEq + use<>, Reason> {
    let (passed, returns_number) = match steps.last() {
        Some(Step::TestCase(test_case)) => (
            test_case.interface.passed().count(),
            matches!(test_case.mode.returns, Returns::Number(_)),
        ),
        _ => (0, false),
    };
    let last = experiment::run_sequence(probe, steps)?
        .pop()
        .unwrap_or(Err(Failure::Crashes));
    Ok(last.map(|mut outcome| {
        outcome.observation.buffers.truncate(passed);
        let output = bytemuck::cast_slice::<f64, u64>(&outcome.output).to_vec();
        // A pointer may differ from one process to the next.
        let status = Some(outcome.observation.result)
            .filter(|it| returns_number && it.unsigned_abs() < 1 << 32);
        (outcome.fault, status, outcome.observation.buffers, output)
    }))
}

pub(crate) fn check_history(
    probe: &mut Probe,
    (id, spec): (FunctionId, &Spec),
    transforms: &[(FunctionId, &Spec)],
    resetters: &[FunctionId],
) -> Result<(), Reason> {
    let (own, mut later) = calls(id, spec);
    let (mut right, modes) = (own.clone(), odd_modes(spec));
    let odd = odd_calls(probe, &own[0], &modes)?;
    later.extend(odd.iter().cloned());
    for (other, spec) in transforms {
        let (more, refused) = calls(*other, spec);
        right.extend(more);
        later.extend(refused);
    }
    // An earlier call on NaN leaves NaN wherever it leaves samples.
    let spoilt = own.iter().map(|test_case| {
        Step::TestCase(
            test_case
                .clone()
                .with(vec![f64::NAN; test_case.input.len()]),
        )
    });
    let spoilt: Vec<Step> = spoilt.collect();
    let resets: Vec<Step> = resetters
        .iter()
        .map(|id| Step::Plain(Entry::Function(*id)))
        .collect();
    let everything: Vec<Step> = right
        .iter()
        .cloned()
        .map(Step::TestCase)
        .chain(resets.iter().cloned())
        .collect();
    let mut pasts = vec![(spoilt[..1].to_vec(), "the call before changes its result")];
    pasts.push((
        spoilt.clone(),
        "earlier calls at other sizes or with other flags change its result",
    ));
    for reset in &resets {
        let how = "another function changes what it computes";
        pasts.extend([
            (vec![reset.clone()], how),
            (vec![spoilt[0].clone(), reset.clone()], how),
        ]);
    }
    if !transforms.is_empty() {
        pasts.push((
            everything[..right.len()].to_vec(),
            "a transform that shares its state changes its result",
        ));
    }
    if !odd.is_empty() {
        let past: Vec<Step> = [&own[0]]
            .into_iter()
            .chain(&odd)
            .chain([&own[0]])
            .cloned()
            .map(Step::TestCase)
            .collect();
        let (between, after) = (&past[..past.len() - 1], &past[past.len() - 1..]);
        if experiment::run_sequence(probe, between)?
            .iter()
            .all(Result::is_ok)
            && last_effect(probe, &past)? != last_effect(probe, after)?
        {
            return Err(Reason::History(
                "a call with other flags changes its later results",
            ));
        }
    }
    for test_case in right.iter().chain(&later) {
        let last = [Step::TestCase(test_case.clone())];
        let fresh = last_effect(probe, &last)?;
        for (past, how) in &pasts {
            if last_effect(probe, &[past, &last[..]].concat())? != fresh {
                return Err(Reason::History(how));
            }
        }
    }

    if !spec.modes[0].recipe.is_fixed() && minds_a_crowd(probe, spec, &own[0])? {
        return Err(Reason::History(
            "calls at many other sizes change its result",
        ));
    }

    // A counter may change a result only after any number of calls, but it never lets the state come to rest.
    let rounds = experiment::run_sequence(probe, &[&everything[..]; 3].concat())?;
    let digests: Result<Vec<u64>, Failure> = rounds
        .into_iter()
        .map(|outcome| Ok(outcome?.observation.digest))
        .collect();
    match digests {
        Ok(digests) if digests[right.len()..2 * right.len()] == digests[2 * right.len()..] => {
            Ok(())
        }
        _ => Err(Reason::History(
            "its state keeps changing, as a counter does",
        )),
    }
}

/// An adapter leaves no samples in a plan, so no transform that can be given the same plan may read them.
pub(crate) fn check_sharing(
    probe: &mut Probe,
    (id, spec): (FunctionId, &Spec),
    others: &[(FunctionId, &Spec)],
) -> Result<(), Reason> {
    for (other, theirs) in others {
        let Some(&points) = spec
            .domain
            .sizes
            .iter()
            .find(|points| **points >= 32 && theirs.domain.sizes.contains(points))
        else {
            continue;
        };
        let pairs = spec
            .modes
            .iter()
            .flat_map(|first| theirs.modes.iter().map(move |second| (first, second)));
        for (first, second) in pairs
            .filter(|(a, b)| a.recipe.setup == b.recipe.setup && !a.recipe.setup.is_empty())
            .take(8)
        {
            let spoilt = TestCase::new(
                Entry::Function(id),
                &spec.interface,
                first,
                spec.interface.plain(points),
                200,
                BUDGET,
            );
            let last = TestCase::new(
                Entry::Function(*other),
                &theirs.interface,
                second,
                theirs.interface.plain(points),
                201,
                BUDGET,
            );
            let modes = odd_modes(theirs);
            let tries_odd_calls =
                std::ptr::eq(second, &theirs.modes[0]) && !spec.scratch_roots.is_empty();
            let odd = if tries_odd_calls {
                odd_calls(probe, &last, &modes)?
            } else {
                Vec::new()
            };
            for last in odd.into_iter().chain([last]).map(Step::TestCase) {
                if last_effect(probe, &[Step::TestCase(spoilt.clone()), last.clone()])?
                    != last_effect(probe, &[last])?
                {
                    return Err(Reason::History(
                        "what it leaves in its plan changes the result of a later call",
                    ));
                }
            }
        }
    }
    Ok(())
}
