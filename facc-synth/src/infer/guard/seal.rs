//! Finds the few members of a sealed plan that say all that its constructor was told.

use super::plans::{Plans, Values};
use super::{Hypothesis, Inference, plans};
use crate::analysis;
use crate::ir::MemberId;
use crate::operator::Dimension;
use crate::spec::{Argument, Encoding, Facts, Member, Mode, Recipe, Seal, SetupCall};
use facc_core::reason::Reason;

/// One setting of the constructors' flags, with the plan that it gives and what the function then does.
struct Setting<'d> {
    recipe: &'d Recipe,
    plan: Option<Values>,
    mode: Option<&'d Mode>,
}

/// `None` if the guard could not read back all of the constructors' arguments, or tell their plans apart.
pub(super) fn seal(
    inference: &mut Inference,
    hypothesis: &Hypothesis,
    plans: &Plans,
    facts: &Facts,
) -> Result<Option<Seal>, Reason> {
    let mut settings = Vec::new();
    for (mode, values) in hypothesis.modes.iter().zip(&plans.values) {
        settings.push(Setting {
            recipe: &mode.recipe,
            plan: values.first().cloned(),
            mode: Some(mode),
        });
    }
    for recipe in &hypothesis.others {
        settings.push(Setting {
            recipe,
            plan: plans::read(
                inference,
                hypothesis,
                recipe,
                hypothesis.points,
                &plans.members,
            )?,
            mode: None,
        });
    }
    let made = || {
        settings
            .iter()
            .filter(|setting| setting.plan.is_some())
            .flat_map(|setting| &setting.recipe.setup)
    };
    if !inference
        .candidate
        .setups
        .iter()
        .flat_map(|setup| &setup.constructors)
        .all(|constructor| made().any(|it| it.function == constructor.id))
    {
        return Ok(None);
    }

    // A plan within the plan is looked into only if that is needed.
    for depth in 0..=plans::DEEPEST {
        let is_near = |member: &Member| member.place.path.len() <= depth;
        let near = |key: &Vec<(Member, i64)>| {
            key.iter()
                .filter(|(member, _)| is_near(member))
                .cloned()
                .collect()
        };
        let keys: Vec<Vec<(Member, i64)>> = facts.constants.iter().map(near).collect();
        let lengths = facts
            .lengths
            .iter()
            .filter(|(member, _)| is_near(member))
            .cloned()
            .map(Some);

        for length in lengths.chain([None]) {
            let seal = Seal {
                length,
                keys: keys.clone(),
            };
            let is_told = |setting: &Setting| {
                setting
                    .recipe
                    .setup
                    .iter()
                    .all(|it| is_read_back(inference, &seal, plans, setting, it))
            };
            if settings
                .iter()
                .filter(|setting| setting.plan.is_some())
                .all(is_told)
                && !is_ambiguous(hypothesis, &seal, plans, &settings)
            {
                return Ok(refuses_odd_sizes(inference, hypothesis, plans)?.then_some(seal));
            }
        }
    }
    Ok(None)
}

fn is_among(inference: &Inference, member: &Member, stored: &[MemberId]) -> bool {
    let members = &inference.sources.program.members;
    stored
        .iter()
        .any(|id| members[*id].0 == member.record && members[*id].1 as i64 == member.place.offset)
}

fn value_of(plans: &Plans, plan: &Values, member: &Member) -> Option<i64> {
    plan[plans.members.iter().position(|known| known == member)?]
}

/// Whether the guard pins each argument of one call of a constructor.
fn is_read_back(
    inference: &Inference,
    seal: &Seal,
    plans: &Plans,
    setting: &Setting,
    setup_call: &SetupCall,
) -> bool {
    let uses = &inference.sources.uses;
    let is_plain = uses.program.functions[setup_call.function]
        .body
        .as_ref()
        .is_some_and(|it| it.parameters == setup_call.arguments.len());

    let is_pinned = |(index, argument): (usize, &Argument)| {
        let fate = analysis::fate(uses, setup_call.function, index);
        let is_kept = |value: i64| {
            let holds_it = |member: &Member| {
                is_among(inference, member, &fate.members)
                    && setting
                        .plan
                        .as_ref()
                        .is_some_and(|plan| value_of(plans, plan, member) == Some(value))
                    && seal
                        .keys
                        .iter()
                        .all(|key| key.iter().any(|(keyed, _)| keyed == member))
            };
            !fate.is_computed_with && plans.members.iter().any(holds_it)
        };
        match *argument {
            _ if !fate.is_used => true,
            Argument::Size(Dimension::Points, ..) => {
                seal.length.as_ref().is_some_and(|(member, _)| {
                    is_among(inference, member, &fate.members)
                        || is_among(inference, member, &fate.halved)
                })
            }
            Argument::Integer(value) => is_kept(value),
            Argument::Float(value) => is_kept(value.to_bits() as i64),
            Argument::Space(space)
                if setting.recipe.arguments.contains(&Argument::Loaded(space)) =>
            {
                uses.stores_first(setup_call.function, index)
            }
            Argument::Null | Argument::Space(_) => fate.only_places,
            _ => false,
        }
    };
    is_plain && setup_call.arguments.iter().enumerate().all(is_pinned)
}

/// A constructor that keeps only half of its size must make no plan for an odd one.
fn refuses_odd_sizes(
    inference: &mut Inference,
    hypothesis: &Hypothesis,
    plans: &Plans,
) -> Result<bool, Reason> {
    for mode in &hypothesis.modes {
        let (mut odd, mut is_halved) = (mode.recipe.clone(), false);
        for setup_call in &mut odd.setup {
            for (index, argument) in setup_call.arguments.iter_mut().enumerate() {
                let Argument::Size(dimension, encoding, most) = *argument else {
                    continue;
                };
                if analysis::fate(&inference.sources.uses, setup_call.function, index)
                    .halved
                    .is_empty()
                {
                    continue;
                }
                if encoding == Encoding::Reals {
                    (*argument, is_halved) = (Argument::Size(dimension, Encoding::Odd, most), true);
                }
            }
        }
        if is_halved
            && plans::read(
                inference,
                hypothesis,
                &odd,
                hypothesis.points,
                &plans.members,
            )?
            .is_some()
        {
            return Ok(false);
        }
    }
    Ok(true)
}

/// Every plan that the guard would take for a mode's must do what that mode does.
fn is_ambiguous(hypothesis: &Hypothesis, seal: &Seal, plans: &Plans, settings: &[Setting]) -> bool {
    for setting in settings {
        let Some(plan) = &setting.plan else { continue };
        for (mode, key) in hypothesis.modes.iter().zip(&seal.keys) {
            let mut flags = mode
                .recipe
                .arguments
                .iter()
                .zip(&setting.recipe.arguments)
                .filter(|(it, _)| it.is_flag());
            let is_taken = flags.all(|(a, b)| a == b)
                && key
                    .iter()
                    .all(|(member, value)| value_of(plans, plan, member) == Some(*value));
            if is_taken && setting.mode.is_none_or(|does| !does.acts_like(mode)) {
                return true;
            }
        }
    }
    false
}
