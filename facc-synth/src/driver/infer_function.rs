//! The experiments on one function: each reading of it in turn, and each kind of transform that it has.

use super::Context;
use super::hosts::Host;
use crate::analysis::candidates;
use crate::analysis::candidates::Candidate;
use crate::describe;
use crate::harness::probe::{Library, Probe};
use crate::infer::{Hypothesis, Inference, Trust};
use crate::ir::FunctionId;
use crate::spec::{Recipe, Root, Spec};
use facc_core::config::MAX_POINTS;
use facc_core::hint::{Claim, Hint};
use facc_core::reason::Reason;
use std::collections::BTreeSet;
use std::ops::RangeInclusive;

const MOST_KINDS: usize = 4;
const CONSTANT_SIZES: RangeInclusive<i64> = 16..=16384;
const MOST_CONSTANTS: usize = 8;
/// With an operating system and without. `.sizes()` may name longer ones.
const LONGEST_ON_BOARD: [usize; 2] = [16384, 4096];

/// What holds under one reading.
#[derive(Clone)]
pub(super) struct Found<'c> {
    pub candidate: &'c Candidate<'c>,
    pub trust: Trust,
    pub specs: Vec<Spec>,
}

impl Found<'_> {
    pub fn keeps_state(&self) -> bool {
        self.specs[0].stateful || self.specs[0].writes_tables
    }
}

/// What limits the search for a transform in a function. See `Inference`.
pub(super) struct Standing<'h> {
    /// Hints to try beside the user's.
    pub more_hints: &'h [Hint],
    pub is_part: bool,
    pub is_one_of_many: bool,
}

/// The convention of a DFT, whether it is kept or not, and at least one spec or the reason that there is none.
pub(super) type Verdict<'c> = (Option<String>, Result<Vec<Found<'c>>, Reason>);

/// What may be taken for granted if `transforms` turn out to be transforms.
pub(super) fn trust(
    context: &Context,
    candidate: &Candidate,
    transforms: &[FunctionId],
    hints: &[&Hint],
) -> Trust {
    let is_private = |root: &Root| {
        candidate.writes_context()
            && candidates::is_private(context.sources, candidate, *root, transforms, hints)
    };
    Trust {
        sealed: candidate.sealed.as_ref().is_some_and(|sealed| {
            candidates::writers(context.sources, candidate, sealed, transforms).is_empty()
        }),
        private: candidate.roots.iter().copied().filter(is_private).collect(),
    }
}

pub(super) fn infer_function<'c, 'l>(
    context: &Context,
    probe: &mut Probe<'l>,
    traced: &dyn Fn() -> Result<&'l Library, Reason>,
    candidates: &'c [Candidate],
    transforms: &[FunctionId],
    Standing {
        more_hints,
        is_part,
        is_one_of_many,
    }: Standing,
    example: &mut Option<String>,
) -> Verdict<'c> {
    let (signature, mut hints) = (
        candidates[0].signature,
        context.hints(candidates[0].callee.id),
    );
    hints.extend(more_hints);
    let (mut found, mut trials) = (Vec::<Found>::new(), 0);
    let host = Host::new(context, candidates[0].callee.id);
    // Why the first reading that was a DFT is kept, and why the first reading was none.
    let (mut objection, mut failure) = (None, None);
    for candidate in candidates {
        // Another reading can explain a global, a scratch array or a plan, but no other fault of a DFT.
        let is_settled = objection.as_ref().is_some_and(|(_, reason)| {
            !matches!(
                reason,
                Reason::Unguardable(_)
                    | Reason::Scratch(_)
                    | Reason::SecondResult(_)
                    | Reason::Leftover { .. }
                    | Reason::Plan(_)
            )
        });
        if if found.is_empty() {
            is_settled
        } else {
            !candidate.additional
        } {
            continue;
        }
        let trust = trust(context, candidate, transforms, &hints);
        let (sources, named) = (context.sources, &named_sizes(context, candidate));
        let mut inference = Inference {
            probe,
            traced,
            sources,
            candidate,
            trust: &trust,
            hints: &hints,
            spare: &[],
            named,
            asked: &context.request.config.sizes,
            longest_on_board: context
                .request
                .target
                .is_board()
                .then_some(LONGEST_ON_BOARD[usize::from(context.request.target.is_bare)]),
            trials: &mut trials,
            example: &mut *example,
            is_part,
            is_one_of_many,
            has_found: false,
        };
        let hypothesis = match inference.discover(&[]) {
            Ok(hypothesis) => hypothesis,
            Err(reason) => {
                failure.get_or_insert(reason);
                continue;
            }
        };
        // The sizes in use are worth any wait, now that it is known to be a transform.
        let size = signature.region.as_ref().and_then(|region| region.size);
        let asked = [
            inference.asked,
            &observed_lengths(context, candidate, &hypothesis),
            size.as_slice(),
        ]
        .concat();
        let named = [named, &asked[..]].concat();
        let spare = host.spare_ports(candidate, &hypothesis.interface);
        let mut inference = Inference {
            asked: &asked,
            named: &named,
            spare: spare.as_deref().unwrap_or_default(),
            ..inference
        };
        let words = describe::convention(
            sources,
            signature,
            &hypothesis.interface,
            &hypothesis.modes,
            hypothesis.points,
        );
        let hidden = signature
            .region
            .as_ref()
            .map(|_| Reason::Region)
            .or((!signature.public).then_some(Reason::Static));
        let out_of_reach = hidden.filter(|_| !context.request.config.everywhere);
        let doubt = contradiction(context, candidate, &hypothesis, &hints, transforms)
            .or(candidate.doubt.clone());
        let doubt = doubt.or(spare.clone().err()).or(out_of_reach);
        let specs = doubt.map_or_else(|| kinds(&mut inference, hypothesis, &hints), Err);
        match specs.and_then(|specs| host.check(candidate, &specs, &hints).map(|()| specs)) {
            Ok(specs) => found.push(Found {
                candidate,
                trust,
                specs,
            }),
            Err(reason) => drop(objection.get_or_insert((words, reason))),
        }
    }
    let convention = |spec: &Spec| {
        describe::convention(
            context.sources,
            signature,
            &spec.interface,
            &spec.modes,
            spec.domain.sizes[0],
        )
    };
    let conventions: Vec<String> = found
        .iter()
        .flat_map(|found| &found.specs)
        .map(convention)
        .collect();
    match objection {
        Some((words, reason)) if found.is_empty() || matches!(reason, Reason::Contradicts(..)) => {
            (Some(words), Err(reason))
        }
        _ if found.is_empty() => (None, Err(failure.unwrap_or(Reason::NotDft(None)))),
        _ => (Some(conventions.join(" Or: ")), Ok(found)),
    }
}

/// The sizes that the profile has, as the function counts them.
fn observed_lengths(
    context: &Context,
    candidate: &Candidate,
    hypothesis: &Hypothesis,
) -> Vec<usize> {
    let mut lengths = BTreeSet::new();
    for recipe in hypothesis.modes.iter().map(|mode| &mode.recipe) {
        for (function, parameter, encoding) in recipe.lengths(candidate.callee.id) {
            let points = context
                .sources
                .observed(function, parameter)
                .into_iter()
                .filter_map(|value| encoding.decode(value));
            lengths.extend(
                points
                    .filter(|points| *points <= MAX_POINTS)
                    .map(|points| hypothesis.interface.length(points)),
            );
        }
    }
    lengths.into_iter().collect()
}

/// The sizes that the builder names, and the numbers in the sources and the profile that may be a size.
fn named_sizes(context: &Context, candidate: &Candidate) -> Vec<usize> {
    let callees = candidate
        .setups
        .iter()
        .flat_map(|setup| &setup.constructors)
        .chain([&candidate.callee]);
    let parameters = callees.flat_map(|callee| {
        (0..context.sources.signatures[&callee.id].parameters.len()).map(|index| (callee.id, index))
    });
    let observed = parameters
        .clone()
        .flat_map(|(function, parameter)| context.sources.observed(function, parameter));
    let observed = observed
        .filter(|value| *value >= *CONSTANT_SIZES.start())
        .take(MOST_CONSTANTS)
        .map(|value| value as usize);
    let constants =
        parameters.flat_map(|(function, parameter)| context.sources.constants(function, parameter));
    let sizes: BTreeSet<usize> = constants
        .filter(|value| CONSTANT_SIZES.contains(value))
        .map(|value| value as usize)
        .collect();
    let region = candidate.signature.region.iter();
    let spelled = region.flat_map(|it| {
        it.constants
            .iter()
            .map(|value| *value as usize)
            .filter(|size| *size > 4096)
            .chain(it.size)
    });
    let named = &Vec::from_iter(
        context
            .request
            .config
            .sizes
            .iter()
            .copied()
            .chain(spelled.chain(observed).filter(|size| *size <= MAX_POINTS)),
    );
    named
        .iter()
        .copied()
        .chain(
            sizes
                .into_iter()
                .filter(|size| !named.contains(size))
                .take(MOST_CONSTANTS),
        )
        .collect()
}

/// The spec of the first draft, which must hold, and of each other kind of transform that the flags lead to.
fn kinds(
    inference: &mut Inference,
    first: Hypothesis,
    hints: &[&Hint],
) -> Result<Vec<Spec>, Reason> {
    let (mut specs, mut explained, mut next) = (Vec::new(), Vec::<Recipe>::new(), Some(first));
    for _ in 0..MOST_KINDS {
        let Some(hypothesis) = next.take() else { break };
        explained.extend(hypothesis.modes.iter().map(|mode| mode.recipe.clone()));
        match inference.establish(hypothesis.clone(), hints) {
            Err(reason) if specs.is_empty() => return Err(reason),
            Err(_) => {}
            Ok(spec) => {
                specs.push(spec);
                specs.extend(
                    inference
                        .discover_odd(&hypothesis)?
                        .and_then(|odd| inference.establish(odd, hints).ok()),
                );
            }
        }
        next = hypothesis
            .has_others()
            .then(|| inference.discover(&explained).ok())
            .flatten();
    }
    Ok(specs)
}

fn contradiction(
    context: &Context,
    candidate: &Candidate,
    hypothesis: &Hypothesis,
    hints: &[&Hint],
    transforms: &[FunctionId],
) -> Option<Reason> {
    let sources = context.sources;
    let is_written = |name: &str| {
        hypothesis
            .interface
            .ports
            .iter()
            .enumerate()
            .any(|(index, port)| {
                port.subject() == name
                    && (port.element().is_some()
                        || candidate.writes_behind(index)
                        || candidate.additional)
            })
            || candidate
                .effects
                .writes
                .iter()
                .any(|id| sources.program.globals[*id].c_name() == name)
    };
    if let Some(hint) = hints
        .iter()
        .find(|hint| hint.claim == Claim::Scratch && !is_written(&hint.subject))
    {
        return Some(Reason::Contradicts(
            (*hint).clone(),
            "is contradicted: the function never writes to it".into(),
        ));
    }
    let (interface, input) = (&hypothesis.interface, hypothesis.interface.inputs[0]);
    let is_input = |name: &str| {
        interface.is_fixed_point()
            && input
                .lanes()
                .any(|lane| interface.port(lane.array).subject() == name)
    };
    if let Some(hint) = hints
        .iter()
        .find(|hint| matches!(hint.claim, Claim::Headroom(_)) && !is_input(&hint.subject))
    {
        return Some(Reason::Contradicts(
            (*hint).clone(),
            "is contradicted: that is not the input of a transform of integers".into(),
        ));
    }
    let sealed = candidate.sealed.as_ref()?;
    let hint = sealed.hint.clone()?;
    let mut writers = candidates::writers(sources, candidate, sealed, transforms)
        .into_iter()
        .filter(|id| !transforms.contains(id));
    let setter = writers.find(|id| candidates::is_setter(sources, candidate, sealed, *id))?;
    Some(Reason::Contradicts(
        hint,
        format!("is untrue: `{}` writes to it", sources.name(setter)),
    ))
}
