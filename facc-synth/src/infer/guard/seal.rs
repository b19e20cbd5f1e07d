//! Finds the few members of a sealed plan that say all that its constructor was told.
//!
//! If `make_plan(n, inverse)` stores both arguments and nothing else writes to the plan, then a plan with
//! the same two members has the same tables. The guard then need not compare those.

use super::plans::{self, Plans, Values};
use crate::analysis;
use crate::infer::{Hypothesis, Inference};
use crate::ir::MemberId;
use crate::operator::Dimension;
use crate::spec::{Argument, Encoding, Facts, Member, Mode, Recipe, Seal, SetupCall};
use facc_core::reason::Reason;

/// One setting of the flags for which the constructors make a plan.
struct Setting<'h> {
    recipe: &'h Recipe,
    plan: Values,
    /// What the function does with that plan, if it is one of the modes.
    mode: Option<&'h Mode>,
}

/// A seal that is being judged.
struct Attempt<'t, 'a, 'l> {
    inference: &'t Inference<'a, 'l>,
    plans: &'t Plans,
    seal: Seal,
}

/// Gives `None` if the guard could not read back all of the constructors' arguments, or tell their plans apart.
pub(super) fn find(
    inference: &mut Inference,
    hypothesis: &Hypothesis,
    plans: &Plans,
    facts: &Facts,
) -> Result<Option<Seal>, Reason> {
    let settings = settings(inference, hypothesis, plans)?;
    if !has_every_constructor(inference, &settings) {
        return Ok(None);
    }

    for seal in possible_seals(facts) {
        let attempt = Attempt {
            inference,
            plans,
            seal,
        };
        if settings.iter().all(|setting| attempt.pins_setup(setting))
            && !settings
                .iter()
                .any(|setting| attempt.mistakes(setting, &hypothesis.modes))
        {
            let seal = attempt.seal;
            return Ok(refuses_odd_sizes(inference, hypothesis, plans)?.then_some(seal));
        }
    }
    Ok(None)
}

fn settings<'h>(
    inference: &mut Inference,
    hypothesis: &'h Hypothesis,
    plans: &Plans,
) -> Result<Vec<Setting<'h>>, Reason> {
    let mut settings = Vec::new();
    for (mode, values) in hypothesis.modes.iter().zip(&plans.values) {
        if let Some(plan) = values.first() {
            settings.push(Setting {
                recipe: &mode.recipe,
                plan: plan.clone(),
                mode: Some(mode),
            });
        }
    }
    for recipe in &hypothesis.others {
        if let Some(plan) = plans.read(inference, hypothesis, recipe, hypothesis.points)? {
            settings.push(Setting {
                recipe,
                plan,
                mode: None,
            });
        }
    }
    Ok(settings)
}

/// Whether each constructor was seen to make a plan. The plans of one that was not could hold anything.
fn has_every_constructor(inference: &Inference, settings: &[Setting]) -> bool {
    let mut seen = Vec::new();
    for setting in settings {
        for setup_call in &setting.recipe.setup {
            seen.push(setup_call.function);
        }
    }

    let mut constructors = inference
        .candidate
        .setups
        .iter()
        .flat_map(|setup| &setup.constructors);
    constructors.all(|constructor| seen.contains(&constructor.id))
}

/// The cheapest come first: a plan within the plan is looked into only if that is needed.
fn possible_seals(facts: &Facts) -> Vec<Seal> {
    let mut seals = Vec::new();
    for depth in 0..=plans::DEEPEST {
        let mut keys = facts.constants.clone();
        for key in &mut keys {
            key.retain(|(member, _)| member.place.path.len() <= depth);
        }

        for (member, encoding) in &facts.lengths {
            if member.place.path.len() <= depth {
                seals.push(Seal {
                    length: Some((member.clone(), *encoding)),
                    keys: keys.clone(),
                });
            }
        }
        seals.push(Seal { length: None, keys });
    }
    seals
}

impl Attempt<'_, '_, '_> {
    /// Whether the guard pins each argument of each of the setting's constructors.
    fn pins_setup(&self, setting: &Setting) -> bool {
        let functions = &self.inference.sources.uses.program.functions;
        for setup_call in &setting.recipe.setup {
            // If the IR has other parameters than the source, its analysis says nothing of the arguments.
            let count = setup_call.arguments.len();
            let body = functions[setup_call.function].body.as_ref();
            if body.is_none_or(|body| body.parameters != count) {
                return false;
            }
            if !(0..count).all(|index| self.pins_argument(setting, setup_call, index)) {
                return false;
            }
        }
        true
    }

    fn pins_argument(&self, setting: &Setting, setup_call: &SetupCall, index: usize) -> bool {
        let uses = &self.inference.sources.uses;
        let fate = analysis::fate(uses, setup_call.function, index);
        if !fate.is_used {
            return true;
        }

        match setup_call.arguments[index] {
            Argument::Size(Dimension::Points, ..) => match &self.seal.length {
                Some((member, _)) => {
                    self.is_among(member, &fate.members) || self.is_among(member, &fate.halved)
                }
                None => false,
            },
            Argument::Integer(value) => {
                !fate.is_computed_with && self.is_keyed(setting, &fate.members, value)
            }
            Argument::Float(value) => {
                !fate.is_computed_with
                    && self.is_keyed(setting, &fate.members, value.to_bits() as i64)
            }
            // The constructor hands its plan back through this pointer, and must not read it first.
            Argument::Space(space)
                if setting.recipe.arguments.contains(&Argument::Loaded(space)) =>
            {
                uses.stores_first(setup_call.function, index)
            }
            Argument::Null | Argument::Space(_) => fate.only_places,
            _ => false,
        }
    }

    /// Whether one of the members that a flag is `stored` to has its `value`, and is read in every mode.
    fn is_keyed(&self, setting: &Setting, stored: &[MemberId], value: i64) -> bool {
        for member in &self.plans.members {
            if self.is_among(member, stored)
                && self.plans.value_in(&setting.plan, member) == Some(value)
                && self
                    .seal
                    .keys
                    .iter()
                    .all(|key| key.iter().any(|(keyed, _)| keyed == member))
            {
                return true;
            }
        }
        false
    }

    fn is_among(&self, member: &Member, ids: &[MemberId]) -> bool {
        let members = &self.inference.sources.program.members;
        ids.iter().any(|id| {
            let (record, offset) = &members[*id];
            *record == member.record && *offset as i64 == member.place.offset
        })
    }

    /// Whether the guard would take a call with this setting for one of a mode that does something else.
    fn mistakes(&self, setting: &Setting, modes: &[Mode]) -> bool {
        for (mode, key) in modes.iter().zip(&self.seal.keys) {
            let mut arguments = mode.recipe.arguments.iter().zip(&setting.recipe.arguments);
            let has_flags =
                arguments.all(|(wanted, given)| !wanted.is_flag() || wanted.overlaps(given));
            let has_key = key
                .iter()
                .all(|(member, value)| self.plans.value_in(&setting.plan, member) == Some(*value));
            if has_flags && has_key && setting.mode.is_none_or(|actual| !actual.acts_like(mode)) {
                return true;
            }
        }
        false
    }
}

/// A constructor that keeps only half of its size must make no plan for an odd one, since the guard would
/// take that for the even size below it.
fn refuses_odd_sizes(
    inference: &mut Inference,
    hypothesis: &Hypothesis,
    plans: &Plans,
) -> Result<bool, Reason> {
    for mode in &hypothesis.modes {
        if let Some(odd) = with_halved_sizes_odd(inference, &mode.recipe)
            && plans
                .read(inference, hypothesis, &odd, hypothesis.points)?
                .is_some()
        {
            return Ok(false);
        }
    }
    Ok(true)
}

/// The recipe with one more in each count that a constructor halves, if there is any.
fn with_halved_sizes_odd(inference: &Inference, recipe: &Recipe) -> Option<Recipe> {
    let uses = &inference.sources.uses;
    let mut odd = recipe.clone();
    let mut has_changed = false;
    for setup_call in &mut odd.setup {
        for (index, argument) in setup_call.arguments.iter_mut().enumerate() {
            if let Argument::Size(_, encoding @ Encoding::Reals, _) = argument
                && !analysis::fate(uses, setup_call.function, index)
                    .halved
                    .is_empty()
            {
                *encoding = Encoding::Odd;
                has_changed = true;
            }
        }
    }
    has_changed.then_some(odd)
}
