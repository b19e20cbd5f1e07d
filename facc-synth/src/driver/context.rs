//! What the stages share: the `Context` that they read, and the `Findings` that they add to.

use super::selection::Selection;
use super::sums::Sums;
use super::tuning;
use crate::analysis::sources::Sources;
use crate::backend::plan::Symbols;
use crate::frontend::c::example::Example;
use crate::frontend::c::prefilter::Part;
use crate::frontend::c::probe::Server;
use crate::ir::{FunctionId, Region};
use crate::profile::Profile;
use facc_core::error::Error;
use facc_core::hint::Hint;
use facc_core::reason::Reason;
use facc_core::request::Request;
use facc_core::toolchain::Compilation;
use facc_kernels::Tuning;
use std::collections::{BTreeMap, BTreeSet};
use std::path::PathBuf;

/// What `cargo facc tune` and `cargo facc profile` have stored in the package. Each is empty without its file.
pub(super) struct Measurements {
    pub tuning: Tuning,
    pub profile: Profile,
}

impl Measurements {
    pub fn read(request: &Request) -> Result<Measurements, Error> {
        Ok(Measurements {
            tuning: tuning::read(&request.config, &request.environment, &request.work())?,
            profile: Profile::read(request)?,
        })
    }
}

/// The selected part of a library, and the means to run it.
///
/// From here on, units are numbered by their place in `parts`. Each part knows its unit's number in the request.
pub(super) struct Context<'s> {
    pub request: &'s Request,
    pub measurements: &'s Measurements,
    pub parts: &'s [Part],
    pub example: Option<&'s Example>,
    pub sums: &'s Sums,
    pub sources: &'s Sources<'s>,
    pub symbols: Symbols<'s>,
    pub server: &'s Server,
    /// The objects that stand in for the target's engine during verification.
    pub model: &'s [PathBuf],
}

impl<'s> Context<'s> {
    pub fn new(
        request: &'s Request,
        measurements: &'s Measurements,
        selection: &'s Selection,
        sources: &'s Sources<'s>,
        server: &'s Server,
        model: &'s [PathBuf],
    ) -> Context<'s> {
        Context {
            request,
            measurements,
            parts: &selection.parts,
            example: selection.example.as_ref(),
            sums: &selection.sums,
            sources,
            symbols: Symbols::new(request, sources),
            server,
            model,
        }
    }

    /// How many threads may be used.
    pub fn jobs(&self) -> usize {
        self.request.environment.jobs
    }

    pub fn compilation(&self, unit: usize) -> &'s Compilation {
        &self.request.units()[self.parts[unit].unit]
    }

    /// The user's hints for a function. A region has those of its host's that name one of its own parameters.
    pub fn hints(&self, id: FunctionId) -> Vec<&'s Hint> {
        let signature = self.sources.signatures[&id];
        let mut hints = Vec::new();
        for hint in &self.request.hints {
            let names_parameter = signature
                .parameters
                .iter()
                .any(|it| it.name == hint.subject);
            if hint.function == signature.name && (signature.region.is_none() || names_parameter) {
                hints.push(hint);
            }
        }
        hints
    }

    /// The function in which the region `id` lies.
    pub fn host_of(&self, id: FunctionId, region: &Region) -> Option<FunctionId> {
        let unit = self.sources.unit_of(id);
        self.sources.program.definition(unit, &region.host)
    }
}

/// What is known so far of each function and region.
#[derive(Default)]
pub(super) struct Findings {
    /// What each transform computes, in words, whether it is replaced or not.
    pub conventions: BTreeMap<FunctionId, String>,
    /// Why a function is not replaced.
    pub kept: BTreeMap<FunctionId, Reason>,
    /// A call that gave a wrong result, in words.
    pub examples: BTreeMap<FunctionId, String>,
    /// The functions that were chosen for experiments, and the constructors of their plans.
    pub chosen: BTreeSet<FunctionId>,
    /// How long the experiments on each function took.
    pub seconds: BTreeMap<FunctionId, f64>,
    /// How many functions were too unlikely to be tried.
    pub skipped: usize,
}

impl Findings {
    /// A hint that has turned out to be untrue is the user's mistake, and so an error.
    pub fn check_hints(&self) -> Result<(), Error> {
        for reason in self.kept.values() {
            if let Reason::Contradicts(hint, problem) = reason {
                return Err(hint.error(problem.clone()));
            }
        }
        Ok(())
    }

    /// Whether some function is kept only because its experiments could not be run.
    pub fn has_failed_experiments(&self) -> bool {
        self.kept.values().any(|it| matches!(it, Reason::Probe(_)))
    }
}
