//! Checks each hint that the report is about to suggest.
//!
//! A user who is shown `.hint("fft", "scratch(work)")` may paste it without thought. So a hint is suggested
//! only if nothing in the library speaks against it, and only after the experiments have passed with it.

use super::experiments::Experimenter;
use super::function::Effort;
use super::{Found, state};
use crate::analysis::Log;
use crate::analysis::candidates::{self, Candidate};
use crate::analysis::sources::Sources;
use crate::driver::Findings;
use crate::harness::probe::Probe;
use crate::ir::FunctionId;
use crate::spec::Root;
use facc_core::hint::Hint;
use facc_core::reason::Reason;
use std::collections::BTreeSet;

/// Each function that is kept for want of hints, with those.
fn suggested(experimenter: &Experimenter, findings: &Findings) -> Vec<(FunctionId, Vec<Hint>)> {
    let mut suggestions = Vec::new();
    for (&id, reason) in &findings.kept {
        if let Reason::Scratch(hints) = reason
            && experimenter.candidates.contains_key(&id)
        {
            suggestions.push((id, hints.clone()));
        }
    }
    suggestions
}

/// Takes the functions that only lack a hint for transforms, until `check_all`. An inverse that spoils its input is then
/// judged by what it does with the scratch that it shares with the forward transform, and does not count as its reader.
pub(super) fn assume_hints(experimenter: &mut Experimenter, findings: &mut Findings) {
    let mut results = experimenter.results.values().flatten();
    if !results.any(Found::keeps_state) {
        return;
    }

    let transforms: Vec<FunctionId> = experimenter.candidates.keys().copied().collect();
    let suggestions = suggested(experimenter, findings);
    let verdicts = experimenter.with_probes(suggestions, |probe, (id, hints)| {
        let mut examination = experimenter.examination(id, &transforms, Effort::default());
        examination.hints.extend(&hints);
        let result = examination.run(probe).result;
        (id, hints, result)
    });
    for (id, hints, result) in verdicts {
        if let Ok(found) = result {
            findings.kept.remove(&id);
            experimenter.results.insert(id, found);
            experimenter.lacking.insert(id, hints);
        }
    }
}

/// Replaces each reason that suggests hints by what is found with those hints.
pub(super) fn check_all(experimenter: &mut Experimenter, findings: &mut Findings) {
    let mut have_passed = BTreeSet::new();
    for (id, hints) in std::mem::take(&mut experimenter.lacking) {
        if experimenter.results.contains_key(&id) {
            have_passed.insert(id);
        }
        findings.kept.insert(id, Reason::Scratch(hints));
    }
    // The hints that are suggested are for the candidates that come before the last resorts.
    experimenter.retried.clear();

    // A function that needs a hint counts as a transform here, since it may be the inverse of another that does.
    let suggestions = suggested(experimenter, findings);
    let mut transforms: Vec<FunctionId> = experimenter.results.keys().copied().collect();
    transforms.extend(suggestions.iter().map(|(id, _)| *id));

    let reasons = experimenter.with_probes(suggestions, |probe, (id, hints)| {
        let has_passed = have_passed.contains(&id);
        let reason = check(experimenter, probe, id, hints, &transforms, has_passed);
        (id, reason)
    });
    findings.kept.extend(reasons);
    experimenter
        .results
        .retain(|id, _| !have_passed.contains(id));
}

/// Gives `Reason::Scratch` with all the hints that the function needs, or what else keeps it. `has_passed` tells
/// whether the experiments have passed with these hints already.
fn check<'c>(
    experimenter: &Experimenter<'c>,
    probe: &mut Probe<'c>,
    id: FunctionId,
    mut hints: Vec<Hint>,
    transforms: &[FunctionId],
    has_passed: bool,
) -> Reason {
    let sources = experimenter.context.sources;
    loop {
        for hint in &hints {
            if let Some(reason) =
                objection(sources, &experimenter.candidates[&id], hint, transforms)
            {
                return reason;
            }
        }

        if has_passed {
            return Reason::Scratch(hints);
        }
        match try_with(experimenter, probe, id, &hints, transforms) {
            Ok(()) => return Reason::Scratch(hints),
            Err(Reason::Scratch(more)) if more.iter().all(|hint| !hints.contains(hint)) => {
                hints.extend(more)
            }
            // The hints have not helped, so what is left there is more than scratch.
            Err(Reason::Scratch(_) | Reason::Contradicts(..)) => {
                return Reason::SecondResult(hints.remove(0).subject);
            }
            Err(reason) => return reason,
        }
    }
}

/// Runs all the experiments that the function would have to pass if the user gave these hints too.
fn try_with<'c>(
    experimenter: &Experimenter<'c>,
    probe: &mut Probe<'c>,
    id: FunctionId,
    hints: &[Hint],
    transforms: &[FunctionId],
) -> Result<(), Reason> {
    let mut examination = experimenter.examination(id, transforms, Effort::default());
    examination.hints.extend(hints);
    let all = examination.run(probe).result?;

    let sources = experimenter.context.sources;
    let mut results = experimenter.results.clone();
    results.insert(id, all);
    for found in &results[&id] {
        if found.keeps_state() {
            state::check(sources, probe, found, &results, &examination.hints)?;
        }
    }
    Ok(())
}

/// Why a hint about a plan or a global is not suggested. The experiments have judged the arrays of samples.
fn objection(
    sources: &Sources,
    interpretations: &[Candidate],
    hint: &Hint,
    transforms: &[FunctionId],
) -> Option<Reason> {
    let (candidate, root) = interpretations
        .iter()
        .find_map(|it| Some((it, written_root(sources, it, &hint.subject)?)))?;

    // The library itself reads what is left there.
    let is_plain_table =
        matches!(root, Root::Port(port) if candidate.record(sources, port).is_none());
    if !is_plain_table
        && let Some(reader) = candidates::reader(sources, candidate, root, transforms)
    {
        return Some(Reason::SharedState {
            state: hint.subject.clone(),
            with: sources.name(reader).into(),
        });
    }

    // What the function writes and never reads, it writes for someone else.
    let log = candidates::unpinned(sources, candidate, &[])?.log;
    if has_unread_store(&log, root) {
        return Some(Reason::SecondResult(hint.subject.clone()));
    }
    None
}

/// The plan, table or global that a hint with this subject would be about.
fn written_root(sources: &Sources, candidate: &Candidate, subject: &str) -> Option<Root> {
    let written_globals = candidate.effects.writes.iter().map(|id| Root::Global(*id));
    let mut roots = candidate.roots.iter().copied().chain(written_globals);
    roots.find(|root| match *root {
        Root::Port(port) => {
            candidate.ports[port].subject() == subject && candidate.writes_behind(port)
        }
        Root::Global(id) => sources.program.globals[id].c_name() == subject,
        _ => false,
    })
}

fn has_unread_store(log: &Log, root: Root) -> bool {
    for (_, stored, _) in log.stores() {
        let stored_root = match stored.area.input() {
            Some(port) => Some(Root::Port(port)),
            None => stored.area.global().map(Root::Global),
        };
        if stored_root == Some(root) && !log.loads().any(|(_, loaded, _)| loaded.overlaps(stored)) {
            return true;
        }
    }
    false
}
