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
    /// Another interpretation can explain a global, a scratch array or a plan, but no other fault.
    fn is_final(&self) -> bool {
        !matches!(
            self.reason,
            Reason::Unguardable(_)
                | Reason::Scratch(_)
                | Reason::SecondResult(_)
                | Reason::Leftover { .. }
                | Reason::Plan(_)
        )
    }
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
    if candidate.writes_context() {
        for &root in &candidate.roots {
            if candidates::is_private(sources, candidate, root, transforms, hints) {
                private.push(root);
            }
        }
    }
    Trust { sealed, private }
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
            let is_wanted = if found.is_empty() {
                !first_refusal.as_ref().is_some_and(Refusal::is_final)
            } else {
                candidate.additional
            };
            if !is_wanted {
                continue;
            }
            match self.attempt(probe, candidate, &mut progress) {
                Attempt::Found(more) => found.push(more),
                Attempt::Kept(refusal) => first_refusal = first_refusal.or(Some(refusal)),
                Attempt::NoTransform(reason) => first_failure = first_failure.or(Some(reason)),
            }
        }

        // An untrue hint is reported even if another interpretation has worked.
        let (convention, result) = match first_refusal {
            Some(Refusal { convention, reason })
                if found.is_empty() || matches!(reason, Reason::Contradicts(..)) =>
            {
                (Some(convention), Err(reason))
            }
            _ if found.is_empty() => (None, Err(first_failure.unwrap_or(Reason::NotDft(None)))),
            _ => (Some(self.conventions(&found)), Ok(found)),
        };
        Verdict {
            convention,
            result,
            example: progress.example,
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
        let context = self.context;
        let sources = context.sources;
        let libraries = self.libraries;
        let trust = trust(sources, candidate, self.transforms, &self.hints);
        let named = sizes::named(context, candidate);
        let mut inference = Inference {
            probe,
            traced: &|| libraries.traced(context),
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

/// The spec of the first hypothesis, which must hold, and that of each other kind of transform that holds.
fn all_kinds(
    inference: &mut Inference,
    first: Hypothesis,
    hints: &[&Hint],
) -> Result<Vec<Spec>, Reason> {
    let mut specs = Vec::new();
    let mut explained = Vec::new();
    let mut hypothesis = first;
    for _ in 0..MOST_KINDS {
        explained.extend(hypothesis.modes.iter().map(|mode| mode.recipe.clone()));
        match inference.establish(hypothesis.clone(), hints) {
            Ok(spec) => {
                specs.push(spec);
                // A real transform of an odd length has another interface, and so a spec of its own.
                if let Some(odd) = inference.discover_odd(&hypothesis)? {
                    specs.extend(inference.establish(odd, hints).ok());
                }
            }
            Err(reason) if specs.is_empty() => return Err(reason),
            Err(_) => {}
        }

        if !hypothesis.has_others() {
            break;
        }
        match inference.discover(&explained) {
            Ok(next) => hypothesis = next,
            Err(_) => break,
        }
    }
    Ok(specs)
}
