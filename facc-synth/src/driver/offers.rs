//! The report offers a hint only if there is evidence for it, and only after the experiments have passed with it.

use super::Context;
use crate::analysis::candidates::Candidate;
use crate::analysis::{Area, candidates};
use crate::ir::FunctionId;
use crate::spec::Root;
use facc_core::hint::Hint;
use facc_core::reason::Reason;

/// The roots and private globals of a reading that a hint may name.
fn named(context: &Context, candidate: &Candidate, subject: &str) -> Vec<Root> {
    let globals = candidate.effects.writes.iter().map(|id| Root::Global(*id));
    let is_named = |root: &Root| match *root {
        Root::Port(port) => {
            candidate.ports[port].subject() == subject && candidate.writes_behind(port)
        }
        Root::Global(id) => context.sources.program.globals[id].c_name() == subject,
        _ => false,
    };
    candidate
        .roots
        .iter()
        .copied()
        .chain(globals)
        .filter(is_named)
        .collect()
}

/// Why a hint about a plan or a global is not offered: the library itself reads what is left there, or the
/// function only writes it, and so does that for someone else. The experiments have judged the arrays.
pub(super) fn objection(
    context: &Context,
    interpretations: &[Candidate],
    hint: &Hint,
    transforms: &[FunctionId],
) -> Option<Reason> {
    let sources = context.sources;
    let (candidate, root) = interpretations
        .iter()
        .find_map(|it| Some((it, *named(context, it, &hint.subject).first()?)))?;
    let is_struct = |port: usize| candidate.record(sources, port).is_some();

    if !matches!(root, Root::Port(port) if !is_struct(port))
        && let Some(reader) = candidates::reader(sources, candidate, root, transforms)
    {
        return Some(Reason::SharedState {
            state: hint.subject.clone(),
            with: sources.name(reader).into(),
        });
    }

    let log = candidates::unpinned(sources, candidate, &[])?.log;
    let is_own = |area: Area| {
        area.input()
            .map(Root::Port)
            .or(area.global().map(Root::Global))
            == Some(root)
    };
    let mut left = log
        .stores()
        .map(|(_, cell, _)| cell)
        .filter(|cell| is_own(cell.area));
    let is_only_written = left.any(|cell| !log.loads().any(|(_, loaded, _)| loaded.overlaps(cell)));
    is_only_written.then(|| Reason::SecondResult(hint.subject.clone()))
}
