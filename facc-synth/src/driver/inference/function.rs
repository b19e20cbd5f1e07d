//! The experiments on one function: each interpretation of its parameters in turn, and under each, every kind
//! of transform that its flags can ask for.

use super::hosts::Host;
use super::libraries::Libraries;
use super::{Found, hints, sizes};
use crate::analysis::candidates::{self, Candidate};
use crate::analysis::sources::Sources;
use crate::describe;
use crate::driver::Context;
use crate::harness::probe::Probe;
use crate::infer::{Hypothesis, Inference, Trust};
use crate::ir::{FunctionId, Signature};
use crate::spec::Spec;
use facc_core::hint::Hint;
use facc_core::reason::Reason;

/// The most kinds of transform that are looked for under one interpretation.
const MOST_KINDS: usize = 4;

/// A transform that is right only below this many points may be the leaves of a longer one, whose tables were
/// not set up.
const LEAF_POINTS: usize = 256;

/// What shortens the search for a transform in a function. The default is the full search.
#[derive(Clone, Copy, Default)]
pub(super) struct Effort {
    /// Whether the function is most likely a few butterflies of another transform.
    pub is_part: bool,
    /// Whether it shares a large library's time with many other candidates.
    pub is_one_of_many: bool,
}

pub(super) struct Examination<'c, 'e> {
    pub context: &'c Context<'c>,
    pub libraries: &'c Libraries,
    pub interpretations: &'c [Candidate<'c>],
    /// The functions that are taken to be transforms which an adapter will replace.
    pub transforms: &'e [FunctionId],
    pub hints: Vec<&'e Hint>,
    pub effort: Effort,
}

pub(super) struct Verdict<'c> {
    /// What the function computes, in words, if it is a transform. It may be kept all the same.
    pub convention: Option<String>,
    /// At least one spec, or why there is none.
    pub result: Result<Vec<Found<'c>>, Reason>,
    /// The first call that gave a wrong result, in words.
    pub example: Option<String>,
}

/// What all the interpretations of a function share.
struct Progress<'c> {
    host: Host<'c>,
    /// How many calls were tried in search of a transform.
    trials: usize,
    example: Option<String>,
}

/// What came of one interpretation.
enum Attempt<'c> {
    Found(Found<'c>),
    Kept(Refusal),
    NoTransform(Reason),
}

/// Why a function that is a transform cannot be replaced.
struct Refusal {
    convention: String,
    reason: Reason,
}

impl Refusal {
    /// Whether a wrong call could be the cause, such as one with noise or zeros in place of a table.
    fn may_be_misreading(&self) -> bool {
        matches!(
            self.reason,
            Reason::NoSizes
                | Reason::Inexact { .. }
                | Reason::NotLinear(_)
                | Reason::Misbehaves(_)
                | Reason::TooPrecise
        )
    }

    fn is_unguardable(&self) -> bool {
        matches!(self.reason, Reason::Unguardable(_))
    }

    /// A hint that an earlier reading bore out is not called untrue because of a later one.
    fn says_more_than_misreading(&self) -> bool {
        !self.may_be_misreading() && !matches!(self.reason, Reason::Contradicts(..))
    }

    /// Another interpretation can undo a misreading, and explain a global, a scratch array or a plan.
    fn is_final(&self) -> bool {
        !self.may_be_misreading()
            && !matches!(
                self.reason,
                Reason::Unguardable(_)
                    | Reason::Scratch(_)
                    | Reason::SecondResult(_)
                    | Reason::Leftover { .. }
                    | Reason::Plan(_)
            )
    }
}

/// The largest size that was verified.
fn longest(found: &Found) -> usize {
    let sizes = found.specs.iter().flat_map(|spec| &spec.domain.sizes);
    sizes.copied().max().unwrap_or(0)
}

/// Whether it was right at a few small sizes only, and is not expected to be right at others.
fn may_be_leaves(found: &Found) -> bool {
    longest(found) < LEAF_POINTS && found.specs.iter().all(|spec| spec.domain.family.is_none())
}

/// Whether its weights may come from a table that was not set up. An FFT with zeros for roots looks like a DFT
/// with a window.
fn may_lack_roots(found: &Found) -> bool {
    let spec = &found.specs[0];
    !spec.guarded.is_empty() && spec.modes[0].operator.has_measured_weights()
}

fn is_better(other: &Found, best: &Found) -> bool {
    let has_weights = |found: &Found| found.specs[0].modes[0].operator.has_measured_weights();
    longest(other) > longest(best) || may_lack_roots(best) && !has_weights(other)
}

/// What may be taken for granted of a function's plans and tables, if `transforms` are all replaced.
pub(super) fn trust(
    sources: &Sources,
    candidate: &Candidate,
    transforms: &[FunctionId],
    hints: &[&Hint],
) -> Trust {
    let sealed = match &candidate.sealed {
        Some(plan) => candidates::writers(sources, candidate, plan, transforms).is_empty(),
        None => false,
    };

    let mut private = Vec::new();
    let mut enclosed = Vec::new();
    if candidate.writes_context() {
        for &root in &candidate.roots {
            if candidates::is_private(sources, candidate, root, transforms, hints) {
                private.push(root);
                continue;
            }
            for offset in candidates::enclosed_vectors(sources, candidate, root, transforms) {
                enclosed.push((root, offset));
            }
        }
    }
    Trust {
        sealed,
        private,
        enclosed,
    }
}

impl<'c> Examination<'c, '_> {
    pub fn run(&self, probe: &mut Probe<'c>) -> Verdict<'c> {
        let mut progress = Progress {
            host: Host::new(self.context, self.interpretations[0].callee.id),
            trials: 0,
            example: None,
        };

        let mut found = Vec::new();
        let mut first_refusal = None;
        let mut first_failure = None;
        for candidate in self.interpretations {
            let is_unguardable = first_refusal.as_ref().is_some_and(Refusal::is_unguardable);
            let is_retry = self.interpretations[0].is_last_resort;
            if candidate.is_last_resort && !is_retry && !is_unguardable {
                continue;
            }

            if let [only] = &mut found[..]
                && !candidate.additional
                && (may_be_leaves(only) || may_lack_roots(only))
            {
                self.improve(probe, candidate, &mut progress, only);
                continue;
            }

            let is_wanted = if found.is_empty() {
                candidate.is_shown() || !first_refusal.as_ref().is_some_and(Refusal::is_final)
            } else {
                candidate.additional
            };
            if !is_wanted {
                continue;
            }

            // What a misreading has shown is no fault of the function, if a better reading is found.
            let was_misread = found.is_empty()
                && first_refusal
                    .as_ref()
                    .is_some_and(Refusal::may_be_misreading);
            let mut doubtful_example = None;
            if was_misread {
                doubtful_example = progress.example.take();
            }

            // The function is a transform, and only the way in which its globals are set is still unknown.
            if is_unguardable {
                progress.trials = 0;
            }

            match self.attempt(probe, candidate, &mut progress) {
                Attempt::Found(more) => {
                    found.push(more);
                    continue;
                }
                Attempt::Kept(refusal)
                    if (was_misread || is_unguardable) && refusal.says_more_than_misreading() =>
                {
                    first_refusal = Some(refusal);
                    continue;
                }
                Attempt::Kept(refusal) if first_refusal.is_none() => {
                    // The function is like a transform, so it deserves a second allowance of trials.
                    if refusal.may_be_misreading() {
                        progress.trials = 0;
                    }
                    first_refusal = Some(refusal);
                }
                Attempt::Kept(_) => {}
                Attempt::NoTransform(reason) => first_failure = first_failure.or(Some(reason)),
            }
            if was_misread {
                progress.example = doubtful_example;
            }
        }

        // An untrue hint is reported even if another interpretation has worked.
        let (convention, result) = match first_refusal {
            Some(Refusal { convention, reason })
                if found.is_empty() || matches!(reason, Reason::Contradicts(..)) =>
            {
                (Some(convention), Err(reason))
            }
            _ if found.is_empty() => {
                let objection = self.interpretations[0].effects.objection.clone();
                let reason = objection.or(first_failure);
                (None, Err(reason.unwrap_or(Reason::NotDft(None))))
            }
            _ => (Some(self.conventions(&found)), Ok(found)),
        };
        Verdict {
            convention,
            result,
            example: progress.example,
        }
    }

    /// Puts the candidate's specs in the place of the `best` so far, if they are better.
    fn improve(
        &self,
        probe: &mut Probe<'c>,
        candidate: &'c Candidate<'c>,
        progress: &mut Progress,
        best: &mut Found<'c>,
    ) {
        let example = progress.example.take();
        match self.attempt(probe, candidate, progress) {
            Attempt::Found(other) if is_better(&other, best) => *best = other,
            _ => progress.example = example,
        }
    }

    fn signature(&self) -> &'c Signature {
        self.interpretations[0].signature
    }

    fn attempt(
        &self,
        probe: &mut Probe<'c>,
        candidate: &'c Candidate<'c>,
        progress: &mut Progress,
    ) -> Attempt<'c> {
        // What is likely to be right is not left untried because other guesses have used up the trials.
        if candidate.is_shown() || candidate.looks_whole {
            progress.trials = 0;
        }

        let context = self.context;
        let sources = context.sources;
        let libraries = self.libraries;
        let trust = trust(sources, candidate, self.transforms, &self.hints);
        let named = sizes::named(context, candidate);
        let mut inference = Inference {
            probe,
            traced: &|| libraries.traced(context, candidate.callee.id),
            sources,
            candidate,
            trust: &trust,
            hints: &self.hints,
            spare: &[],
            named: &named,
            asked: &context.request.config.sizes,
            longest_on_board: sizes::longest_on_board(&context.request.target),
            trials: &mut progress.trials,
            example: &mut progress.example,
            is_part: self.effort.is_part,
            is_one_of_many: self.effort.is_one_of_many,
            has_found: false,
            has_found_grid: false,
        };
        let hypothesis = match inference.discover(&[]) {
            Ok(hypothesis) => hypothesis,
            Err(reason) => return Attempt::NoTransform(reason),
        };

        // Now that the function is known to be a transform, the sizes in use are worth any wait.
        let asked = sizes::in_use(context, candidate, &hypothesis);
        let named = [&named[..], &asked[..]].concat();
        let spare = progress.host.spare_ports(candidate, &hypothesis.interface);
        inference.asked = &asked;
        inference.named = &named;
        inference.spare = spare.as_deref().unwrap_or_default();

        let Hypothesis {
            interface,
            modes,
            points,
            ..
        } = &hypothesis;
        let convention = describe::convention(sources, self.signature(), interface, modes, *points);
        let specs = self
            .check_replaceable(candidate, &hypothesis, &spare)
            .and_then(|()| all_kinds(&mut inference, hypothesis, &self.hints))
            .and_then(|specs| {
                progress
                    .host
                    .check(candidate, &specs, &self.hints)
                    .map(|()| specs)
            });
        match specs {
            Ok(specs) => Attempt::Found(Found {
                candidate,
                trust,
                specs,
            }),
            Err(reason) => Attempt::Kept(Refusal { convention, reason }),
        }
    }

    /// Looks for what keeps a transform whatever the long experiments would show, the most serious reason first.
    fn check_replaceable(
        &self,
        candidate: &Candidate,
        hypothesis: &Hypothesis,
        spare: &Result<Vec<usize>, Reason>,
    ) -> Result<(), Reason> {
        let sources = self.context.sources;
        hints::check(
            sources,
            candidate,
            &hypothesis.interface,
            &self.hints,
            self.transforms,
        )?;
        if let Some(doubt) = &candidate.doubt {
            return Err(doubt.clone());
        }
        if let Err(reason) = spare {
            return Err(reason.clone());
        }

        // Only a guard in the C can reach a region or a static function.
        if !self.context.request.config.everywhere {
            if self.signature().region.is_some() {
                return Err(Reason::Region);
            }
            if !self.signature().public {
                return Err(Reason::Static);
            }
            if self.signature().copies_vector() {
                return Err(Reason::ByValue);
            }
        }
        Ok(())
    }

    fn conventions(&self, found: &[Found]) -> String {
        let sources = self.context.sources;
        let mut conventions = Vec::new();
        for spec in found.iter().flat_map(|found| &found.specs) {
            let Spec {
                interface, modes, ..
            } = spec;
            let points = spec.domain.sizes[0];
            conventions.push(describe::convention(
                sources,
                self.signature(),
                interface,
                modes,
                points,
            ));
        }
        conventions.join(" Or: ")
    }
}

/// The spec of the first hypothesis, and that of each other kind of transform that holds.
fn all_kinds(
    inference: &mut Inference,
    first: Hypothesis,
    hints: &[&Hint],
) -> Result<Vec<Spec>, Reason> {
    let mut specs = Vec::new();
    let mut explained = Vec::new();
    let mut hypothesis = first;
    let mut first_refusal = None;
    // Each ready-made setup may have a size of its own, and so be a kind of its own.
    let ready = inference.candidate.ready_setups();
    for _ in 0..MOST_KINDS + 2 * ready {
        explained.extend(hypothesis.modes.iter().map(|mode| mode.recipe.clone()));
        match inference.establish(hypothesis.clone(), hints) {
            Ok(spec) => {
                specs.push(spec);
                // A real transform of an odd length has another interface, and so a spec of its own.
                if let Some(odd) = inference.discover_odd(&hypothesis)? {
                    specs.extend(inference.establish(odd, hints).ok());
                }
            }
            // With other flags or another plan, the function may go straight to what looked like a second result.
            Err(reason)
                if specs.is_empty() && ready == 0 && !matches!(reason, Reason::SecondResult(_)) =>
            {
                return Err(reason);
            }
            Err(reason) => first_refusal = first_refusal.or(Some(reason)),
        }

        if !hypothesis.has_others() && ready < 2 {
            break;
        }
        match inference.discover(&explained) {
            Ok(next) => hypothesis = next,
            Err(_) => break,
        }
    }

    match first_refusal {
        Some(reason) if specs.is_empty() => Err(reason),
        _ => Ok(specs),
    }
}
