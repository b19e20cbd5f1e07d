//! Reads the members of the plans that the constructors make, to learn which hold the size and which the mode.

use crate::harness::experiment::{self, Look};
use crate::infer::{Hypothesis, Inference};
use crate::ir::{Record, Slot, Type};
use crate::spec::{Encoding, Facts, Member, Place, Recipe, Root};
use facc_core::reason::Reason;

/// How many pointers are followed to plans within the plan.
pub(super) const DEEPEST: usize = 2;

/// What each member holds in one plan, if it could be read.
pub(super) type Values = Vec<Option<i64>>;

/// The plans of each mode at some sizes.
pub(super) struct Plans {
    pub members: Vec<Member>,
    sizes: Vec<usize>,
    /// By mode, and then by size.
    pub values: Vec<Vec<Values>>,
}

impl Plans {
    /// The result has no members unless a setup makes a struct.
    pub fn make(
        inference: &mut Inference,
        hypothesis: &Hypothesis,
        sizes: &[usize],
    ) -> Result<Plans, Reason> {
        let mut plans = Plans {
            members: all_members(inference, hypothesis),
            sizes: sizes.to_vec(),
            values: Vec::new(),
        };

        for (index, mode) in hypothesis.modes.iter().enumerate() {
            let earlier = &hypothesis.modes[..index];
            let values = match earlier
                .iter()
                .position(|it| it.recipe.setup == mode.recipe.setup)
            {
                Some(same_setup) => plans.values[same_setup].clone(),
                None => plans.read_all_sizes(inference, hypothesis, &mode.recipe)?,
            };
            plans.values.push(values);
        }
        Ok(plans)
    }

    fn read_all_sizes(
        &self,
        inference: &mut Inference,
        hypothesis: &Hypothesis,
        recipe: &Recipe,
    ) -> Result<Vec<Values>, Reason> {
        let mut all = Vec::new();
        if self.members.is_empty() {
            return Ok(all);
        }
        for &points in &self.sizes {
            let values = self.read(inference, hypothesis, recipe, points)?;
            all.push(values.unwrap_or(vec![None; self.members.len()]));
        }
        Ok(all)
    }

    /// Runs a recipe's setup and reads the members of its plan. Gives `None` if the constructor refuses.
    pub fn read(
        &self,
        inference: &mut Inference,
        hypothesis: &Hypothesis,
        recipe: &Recipe,
        points: usize,
    ) -> Result<Option<Values>, Reason> {
        let mut looks = Vec::new();
        for member in &self.members {
            looks.push(Look::Bytes(member.place.clone(), 8));
        }
        let shape = hypothesis.interface.plain(points);
        let budget = inference.budget(hypothesis, &shape);
        let all_seen = experiment::inspect(inference.probe, recipe, &shape, budget, &looks)?;
        if all_seen.iter().all(|seen| seen.bytes.is_empty()) {
            return Ok(None);
        }

        let mut values = Vec::new();
        for (member, seen) in self.members.iter().zip(&all_seen) {
            values.push(member.read(&seen.bytes));
        }
        Ok(Some(values))
    }

    /// What one plan has in a member.
    pub fn value_in(&self, plan: &Values, member: &Member) -> Option<i64> {
        plan[self.members.iter().position(|known| known == member)?]
    }

    /// The members that hold the size, and those that are the same in all of a mode's plans.
    pub fn facts(&self, hypothesis: &Hypothesis) -> Facts {
        let mut facts = Facts::default();
        let mut others = Vec::new();
        let is_sized = has_sized_setup(hypothesis);
        for (index, member) in self.members.iter().enumerate() {
            if is_sized && let Some(encoding) = self.encoding_of_size(index) {
                facts.lengths.push((member.clone(), encoding));
            } else if self.is_set(index) {
                others.push(index);
            }
        }
        // The member that is reached through the fewest pointers comes first.
        facts
            .lengths
            .sort_by_key(|(member, _)| member.place.path.len());

        for plans in &self.values {
            let mut constants = Vec::new();
            for &index in &others {
                if let Some(value) = common_value(plans, index) {
                    constants.push((self.members[index].clone(), value));
                }
            }
            facts.constants.push(constants);
        }
        facts
    }

    /// How a member gives the size in every plan, if it does.
    fn encoding_of_size(&self, member: usize) -> Option<Encoding> {
        if !matches!(self.members[member].slot.kind, Type::Integer(_)) {
            return None;
        }
        let mut encodings = Encoding::USUAL.into_iter().chain(Encoding::OTHERS);
        encodings.find(|encoding| self.holds_size(member, *encoding))
    }

    fn holds_size(&self, member: usize, encoding: Encoding) -> bool {
        for plans in &self.values {
            for (values, &points) in plans.iter().zip(&self.sizes) {
                if values[member].is_none() || values[member] != encoding.encode(points) {
                    return false;
                }
            }
        }
        true
    }

    /// The probe's `malloc` fills with ones, so a number that always reads as that was never set.
    fn is_set(&self, index: usize) -> bool {
        let member = &self.members[index];
        let unset = member.read(&[0xFF; 8]);
        member.slot.kind.pointee().is_some()
            || self
                .values
                .iter()
                .flatten()
                .any(|values| values[index] != unset)
    }
}

fn has_sized_setup(hypothesis: &Hypothesis) -> bool {
    let mut arguments = hypothesis
        .modes
        .iter()
        .flat_map(|mode| mode.recipe.setup_arguments());
    arguments.any(|argument| argument.dimension().is_some())
}

fn common_value(plans: &[Values], member: usize) -> Option<i64> {
    let first = plans.first()?[member];
    if plans.iter().any(|values| values[member] != first) {
        return None;
    }
    first
}

/// The numbers and pointers in the structs that the setups make.
fn all_members(inference: &Inference, hypothesis: &Hypothesis) -> Vec<Member> {
    let mut members = Vec::new();
    if hypothesis
        .modes
        .iter()
        .any(|mode| mode.recipe.setup.is_empty())
    {
        return members;
    }

    for &root in &inference.candidate.roots {
        if let Root::Port(port) = root
            && let Some(record) = inference.candidate.record(inference.sources, port)
        {
            add_members(inference, record, &Place::of(root), "", &mut members);
        }
    }
    members
}

/// Adds the members of the struct at `start`. A pointer comes before what lies behind it.
fn add_members(
    inference: &Inference,
    record: &Record,
    start: &Place,
    prefix: &str,
    members: &mut Vec<Member>,
) {
    for (offset, slot) in &record.members {
        if !slot.kind.is_number() && slot.kind.pointee().is_none() {
            continue;
        }

        let place = start.plus(*offset as i64);
        let name = format!("{prefix}{}", slot.name);
        members.push(Member {
            place: place.clone(),
            record: record.name.clone(),
            slot: Slot {
                name: name.clone(),
                ..slot.clone()
            },
        });

        if start.path.len() < DEEPEST
            && let Some(inner) = inner_plan(inference, &slot.kind)
        {
            add_members(
                inference,
                inner,
                &place.follow(),
                &format!("{name}->"),
                members,
            );
        }
    }
}

/// The struct that a member points to, unless that is a complex number and so the start of a table.
fn inner_plan<'i>(inference: &'i Inference, kind: &Type) -> Option<&'i Record> {
    if let Some(pointee) = kind.pointee()
        && pointee.floats().is_some_and(|element| element.length <= 2)
    {
        return None;
    }
    inference
        .sources
        .record(inference.candidate.callee.id, kind.record()?)
}
