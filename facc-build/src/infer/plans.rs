//! Learns which members of a plan hold its size and its mode, from the plans that were made.

use super::{Draft, Lab};
use crate::experiment;
use crate::member::{Member, Snapshot};
use crate::reason::Reason;
use crate::scan::{Scalar, Slot, Type};
use crate::spec::{Encoding, Mode, Recipe, Returns, Transform};

/// How far into a plan the start of a table is looked for.
const FARTHEST_TABLE: usize = 1024;

/// The start of each plan, with its mode and size.
#[derive(Default)]
pub(super) struct Samples(Vec<(usize, usize, Snapshot)>);

impl Samples {
    pub fn add(&mut self, mode: usize, points: usize, plan: &Snapshot) {
        let block = plan.block[..plan.block.len().min(1 << 16)].to_vec();
        self.0.push((mode, points, Snapshot { block, behind: plan.behind.clone() }));
    }

    /// The member's value, if it is the same in all plans of the mode.
    fn constant(&self, mode: usize, member: &Member) -> Option<(Member, i64)> {
        let mut values = self.0.iter().filter(|(of, ..)| *of == mode).map(|(.., plan)| member.read(plan));
        let first = values.next()??;
        values.all(|value| value == Some(first)).then(|| (member.clone(), first))
    }
}

/// A plan of each setting that was tried, and what the function does with it if that is a DFT.
type Made = (Recipe, Snapshot, Option<(Transform, Returns)>);

/// Fills in each mode's key, and gives the member that holds the size.
pub(super) fn learn(lab: &mut Lab, draft: &mut Draft, samples: &Samples) -> Result<Option<(Member, Encoding)>, Reason> {
    let Some(plan) = &lab.candidate.plan else { return Ok(None) };
    let member =
        |(offset, slot): &(usize, Slot)| Member { offset: *offset, via: None, slot: slot.clone(), sign_only: false };
    let mut members: Vec<Member> = plan.record.members.iter().map(member).collect();
    let holds_size = |(member, encoding): &(&Member, Encoding)| {
        let agrees = |(_, points, plan): &(usize, usize, Snapshot)| {
            member.read(plan).is_some_and(|value| Some(value) == encoding.encode(*points))
        };
        matches!(member.slot.kind, Type::Integer(_)) && samples.0.iter().all(agrees)
    };
    let readings = Encoding::ALL.into_iter().flat_map(|encoding| members.iter().map(move |member| (member, encoding)));
    let length = readings.filter(|_| !draft.modes[0].recipe.is_fixed()).find(holds_size);
    let length = length.map(|(member, encoding)| (member.clone(), encoding));
    if length.is_none() && !draft.modes.iter().all(|mode| mode.recipe.is_fixed()) {
        return Err(Reason::Plan("none of its members holds the size".into()));
    }

    // The probe's `malloc` fills with ones, so a member that always reads as that was never set.
    let unset = Snapshot {
        block: vec![0xFF; members.iter().map(|member| member.offset + 8).max().unwrap_or(0)],
        behind: Vec::new(),
    };
    let is_set = |member: &Member| {
        matches!(member.slot.kind, Type::Pointer(_))
            || samples.0.iter().any(|(.., plan)| member.read(plan) != member.read(&unset))
    };
    members.retain(|member| is_set(member) && Some(member) != length.as_ref().map(|(size, _)| size));
    for (index, mode) in draft.modes.iter_mut().enumerate() {
        mode.key = members.iter().filter_map(|member| samples.constant(index, member)).collect();
    }

    let settings = draft.modes.iter().map(|mode| (&mode.recipe, Some((mode.transform, mode.returns))));
    let settings = settings.chain(draft.others.iter().map(|recipe| (recipe, None)));
    let made = settings.map(|(recipe, behaviour)| Ok((recipe.clone(), make(lab, recipe, draft)?, behaviour)));
    let made: Vec<Made> = made.collect::<Result<_, Reason>>()?;
    if is_ambiguous(&draft.modes, &made) {
        // The direction may be kept nowhere but in the signs of a table.
        let keyed = |entry: Member| {
            let with = |(index, mode): (usize, &Mode)| {
                let is_followed = |(member, value): &(Member, i64)| Some(member.offset) == entry.via && *value != 0;
                let can_read = entry.via.is_none() || mode.key.iter().any(is_followed);
                let sign = samples.constant(index, &entry).filter(|_| can_read)?;
                Some(Mode { key: [&mode.key[..], &[sign]].concat(), ..mode.clone() })
            };
            draft.modes.iter().enumerate().map(with).collect::<Option<Vec<Mode>>>()
        };
        let modes = table_entries(&members, draft.frame.coarser())
            .into_iter()
            .filter_map(keyed)
            .find(|modes| !is_ambiguous(modes, &made));
        draft.modes = modes.ok_or_else(|| Reason::Plan("two plans that look alike give different results".into()))?;
    }
    Ok(length)
}

/// Every plan that the guard would take for a mode's must do what that mode does.
fn is_ambiguous(modes: &[Mode], made: &[Made]) -> bool {
    made.iter().filter(|(_, plan, _)| !plan.block.is_empty()).any(|(recipe, plan, behaviour)| {
        // An entry that is out of a table's range may still have the sign that the guard asks for.
        let may_match =
            |(member, value): &(Member, i64)| member.read(plan).map_or(member.sign_only, |read| read == *value);
        let mut claimants =
            modes.iter().filter(|mode| mode.recipe.arguments == recipe.arguments && mode.key.iter().all(may_match));
        claimants.any(|mode| Some((mode.transform, mode.returns)) != *behaviour)
    })
}

/// The first numbers behind each pointer, and then the numbers in the plan itself.
fn table_entries(members: &[Member], scalar: Scalar) -> Vec<Member> {
    let entry = |name: &str, via: Option<usize>, offset: usize| {
        let slot = Slot { name: name.into(), spelling: scalar.c_name().into(), kind: Type::Float(scalar) };
        Member { offset, via, slot, sign_only: true }
    };
    let pointers =
        members.iter().filter(|member| member.slot.kind.element().is_some() && member.offset.is_multiple_of(8));
    let behind = pointers.flat_map(|pointer| {
        (0..Snapshot::BEHIND)
            .step_by(scalar.bytes())
            .map(|offset| entry(&pointer.slot.name, Some(pointer.offset), offset))
    });
    behind.chain((0..FARTHEST_TABLE).step_by(scalar.bytes()).map(|offset| entry("in a table", None, offset))).collect()
}

/// The plan that a recipe makes at the draft's size, or nothing.
fn make(lab: &mut Lab, recipe: &Recipe, draft: &Draft) -> Result<Snapshot, Reason> {
    let mut calls = Vec::new();
    experiment::push_recipe(
        &mut calls,
        lab.entry(),
        recipe,
        draft.points,
        Vec::new(),
        draft.budget(draft.points, false),
    );
    Ok(lab.probe.run(&calls[..1])?.observations.pop().unwrap_or_default().snapshot())
}
