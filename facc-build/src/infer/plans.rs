//! Learns which members of a plan hold its size and its mode, from the plans that were made.

use super::{Draft, Lab};
use crate::experiment;
use crate::probe::Value;
use crate::reason::Reason;
use crate::scan::Type;
use crate::spec::{Encoding, Member, Recipe};

/// The start of each plan, with its mode and size.
#[derive(Default)]
pub(super) struct Samples(Vec<(usize, usize, Vec<u8>)>);

impl Samples {
    pub fn add(&mut self, mode: usize, points: usize, plan: &[u8]) {
        self.0.push((mode, points, plan[..plan.len().min(1 << 16)].to_vec()));
    }
}

/// Fills in each mode's key, and gives the member that holds the size.
pub(super) fn learn(lab: &mut Lab, draft: &mut Draft, samples: &Samples) -> Result<Option<(Member, Encoding)>, Reason> {
    let Some(plan) = &lab.candidate.plan else { return Ok(None) };
    let refuse = |problem: &str| Reason::Plan(problem.into());
    let members: Vec<Member> =
        plan.record.members.iter().map(|(offset, slot)| Member { offset: *offset, slot: slot.clone() }).collect();
    let holds_size = |(member, encoding): &(&Member, Encoding)| {
        let agrees = |(_, points, plan): &(usize, usize, Vec<u8>)| {
            member.read(plan).is_some_and(|value| Some(value) == encoding.encode(*points))
        };
        matches!(member.slot.kind, Type::Integer(_)) && samples.0.iter().all(agrees)
    };
    let length = Encoding::ALL
        .into_iter()
        .flat_map(|encoding| members.iter().map(move |member| (member, encoding)))
        .find(holds_size);
    let length = length.filter(|_| !draft.modes[0].recipe.is_fixed());
    if length.is_none() && !draft.modes.iter().all(|mode| mode.recipe.is_fixed()) {
        return Err(refuse("none of its members holds the size"));
    }

    for (index, mode) in draft.modes.iter_mut().enumerate() {
        let constant = |member: &Member| {
            let mut values = samples.0.iter().filter(|(of, ..)| *of == index).map(|(.., plan)| member.read(plan));
            let first = values.next()??;
            values.all(|value| value == Some(first)).then(|| (member.clone(), first))
        };
        mode.key = members
            .iter()
            .filter(|member| Some(*member) != length.map(|(size, _)| size))
            .filter_map(constant)
            .collect();
    }
    // The probe's `malloc` fills with ones, so a member that always reads as that was never set.
    let unset = vec![0xFF; members.iter().map(|member| member.offset + 8).max().unwrap_or(0)];
    let is_unset = |member: &Member| {
        !matches!(member.slot.kind, Type::Pointer(_))
            && samples.0.iter().all(|(.., plan)| member.read(plan) == member.read(&unset))
    };
    draft.modes.iter_mut().for_each(|mode| mode.key.retain(|(member, _)| !is_unset(member)));

    // Every plan that the guard would take for a mode's must do what that mode does.
    let recipes: Vec<(&Recipe, _)> =
        draft.modes.iter().map(|mode| (&mode.recipe, Some((mode.transform, mode.returns)))).collect();
    for (recipe, behaviour) in recipes.into_iter().chain(draft.others.iter().map(|recipe| (recipe, None))) {
        let made = make(lab, recipe, draft)?;
        let claims = |mode: &&crate::spec::Mode| {
            mode.recipe.arguments == recipe.arguments
                && mode.key.iter().all(|(member, value)| member.read(&made) == Some(*value))
        };
        if !made.is_empty()
            && draft.modes.iter().filter(claims).any(|mode| Some((mode.transform, mode.returns)) != behaviour)
        {
            return Err(refuse("two plans that look alike give different results"));
        }
    }
    Ok(length.map(|(member, encoding)| (member.clone(), encoding)))
}

/// The plan that a recipe makes at the draft's size, or nothing.
fn make(lab: &mut Lab, recipe: &Recipe, draft: &Draft) -> Result<Vec<u8>, Reason> {
    let mut calls = Vec::new();
    experiment::push_recipe(
        &mut calls,
        lab.entry(),
        recipe,
        draft.points,
        Vec::<Value>::new(),
        draft.budget(draft.points, false),
    );
    Ok(lab.probe.run(&calls[..1])?.observations.pop().unwrap_or_default().block)
}
