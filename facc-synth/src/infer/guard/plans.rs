//! Reads the members of the plans that the constructors make, to learn which hold the size and which the mode.

use super::{Hypothesis, Inference};
use crate::harness::experiment;
use crate::harness::experiment::Look;
use crate::ir::{Record, Slot, Type};
use crate::spec::{Encoding, Facts, Member, Place, Recipe, Root};
use facc_core::reason::Reason;

/// How many pointers are followed to plans within the plan.
pub(super) const DEEPEST: usize = 2;

/// What each member holds in one plan.
pub(super) type Values = Vec<Option<i64>>;

/// The plans of each mode at some sizes.
#[derive(Default)]
pub(super) struct Plans {
    pub members: Vec<Member>,
    sizes: Vec<usize>,
    /// By mode, and then by size.
    pub values: Vec<Vec<Values>>,
}

/// A pointer comes before what lies behind it.
fn members(
    inference: &Inference,
    start: &Place,
    record: &Record,
    prefix: &str,
    depth: usize,
) -> Vec<Member> {
    let mut all = Vec::new();
    for (offset, slot) in &record.members {
        if !slot.kind.is_number() && slot.kind.pointee().is_none() {
            continue;
        }
        let (place, name) = (start.plus(*offset as i64), format!("{prefix}{}", slot.name));
        all.push(Member {
            place: place.clone(),
            record: record.name.clone(),
            slot: Slot {
                name: name.clone(),
                ..slot.clone()
            },
        });

        let is_table = slot
            .kind
            .pointee()
            .is_some_and(|to| to.floats().is_some_and(|element| element.length <= 2));
        let inner = slot.kind.record().and_then(|name| {
            inference
                .sources
                .record(inference.candidate.callee.id, name)
        });
        if let Some(inner) = inner.filter(|_| depth > 0 && !is_table) {
            all.extend(members(
                inference,
                &place.follow(),
                inner,
                &format!("{name}->"),
                depth - 1,
            ));
        }
    }
    all
}

/// `None` if the constructor refuses.
pub(super) fn read(
    inference: &mut Inference,
    hypothesis: &Hypothesis,
    recipe: &Recipe,
    points: usize,
    members: &[Member],
) -> Result<Option<Values>, Reason> {
    let looks: Vec<Look> = members
        .iter()
        .map(|member| Look::Bytes(member.place.clone(), 8))
        .collect();
    let shape = hypothesis.interface.plain(points);
    let seen = experiment::inspect(
        inference.probe,
        recipe,
        &shape,
        inference.budget(hypothesis, &shape),
        &looks,
    )?;
    let values = members
        .iter()
        .zip(&seen)
        .map(|(member, seen)| member.read(&seen.bytes))
        .collect();
    Ok(seen
        .iter()
        .any(|seen| !seen.bytes.is_empty())
        .then_some(values))
}

impl Plans {
    /// It has no members unless a setup makes a struct.
    pub fn make(
        inference: &mut Inference,
        hypothesis: &Hypothesis,
        sizes: &[usize],
    ) -> Result<Plans, Reason> {
        let mut plans = Plans {
            sizes: sizes.to_vec(),
            ..Plans::default()
        };
        for &root in &inference.candidate.roots {
            let Root::Port(port) = root else { continue };
            let is_made = hypothesis
                .modes
                .iter()
                .all(|mode| !mode.recipe.setup.is_empty());
            if let Some(record) = inference
                .candidate
                .record(inference.sources, port)
                .filter(|_| is_made)
            {
                plans
                    .members
                    .extend(members(inference, &Place::of(root), record, "", DEEPEST));
            }
        }

        for (index, mode) in hypothesis.modes.iter().enumerate() {
            let equivalent = hypothesis.modes[..index]
                .iter()
                .position(|other| other.recipe.setup == mode.recipe.setup);
            let mut own =
                equivalent.map_or(Vec::new(), |equivalent| plans.values[equivalent].clone());
            for points in sizes
                .iter()
                .filter(|_| equivalent.is_none() && !plans.members.is_empty())
            {
                let values = read(inference, hypothesis, &mode.recipe, *points, &plans.members)?;
                own.push(values.unwrap_or(vec![None; plans.members.len()]));
            }
            plans.values.push(own);
        }
        Ok(plans)
    }

    /// The members that hold the size, the nearest first.
    fn lengths(&self, hypothesis: &Hypothesis) -> Vec<(usize, Encoding)> {
        let is_sized = |recipe: &Recipe| {
            recipe
                .setup_arguments()
                .any(|argument| argument.dimension().is_some())
        };
        if !hypothesis.modes.iter().any(|mode| is_sized(&mode.recipe)) {
            return Vec::new();
        }
        let mut found = Vec::new();
        for member in (0..self.members.len())
            .filter(|member| matches!(self.members[*member].slot.kind, Type::Integer(_)))
        {
            let holds_size = |encoding: &Encoding| {
                let agrees = |(values, points): (&Values, &usize)| {
                    values[member].is_some() && values[member] == encoding.encode(*points)
                };
                self.values
                    .iter()
                    .all(|plans| plans.iter().zip(&self.sizes).all(agrees))
            };
            let encoding = Encoding::USUAL
                .into_iter()
                .chain(Encoding::OTHERS)
                .find(holds_size);
            found.extend(encoding.map(|encoding| (member, encoding)));
        }
        found.sort_by_key(|(member, _)| self.members[*member].place.path.len());
        found
    }

    /// The probe's `malloc` fills with ones, so a number that always reads as that was never set.
    fn is_set(&self, member: usize) -> bool {
        let unset = self.members[member].read(&[0xFF; 8]);
        self.members[member].slot.kind.pointee().is_some()
            || self
                .values
                .iter()
                .flatten()
                .any(|values| values[member] != unset)
    }

    pub fn facts(&self, hypothesis: &Hypothesis) -> Facts {
        let lengths = self.lengths(hypothesis);
        let mut facts = Facts::default();
        for plans in &self.values {
            let mut constants = Vec::new();
            for (index, member) in self.members.iter().enumerate() {
                let Some(first) = plans.first().and_then(|values| values[index]) else {
                    continue;
                };
                let is_length = lengths.iter().any(|(length, _)| *length == index);
                if !is_length
                    && self.is_set(index)
                    && plans.iter().all(|values| values[index] == Some(first))
                {
                    constants.push((member.clone(), first));
                }
            }
            facts.constants.push(constants);
        }
        facts.lengths = lengths
            .into_iter()
            .map(|(member, encoding)| (self.members[member].clone(), encoding))
            .collect();
        facts
    }
}
