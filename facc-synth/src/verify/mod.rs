//! The last check: runs the objects that will be linked, on the real back end, against the originals in them.
//!
//! `cases` chooses calls that the guard must admit and calls that it must refuse, `engine` says which of
//! the first must reach the target's engine, and `compare` runs them and judges the results.

mod cases;
mod compare;
mod engine;
mod fingerprint;
#[cfg(test)]
mod tests;

pub(crate) use fingerprint::fingerprint;

use crate::backend::plan::AdapterPlan;
use crate::harness::experiment::{self, TestCase};
use crate::harness::probe::{Entry, Probe};
use crate::infer;
use crate::spec::Spec;
use cases::Cases;
use compare::{Errors, compare};
use engine::Engine;
use facc_core::reason::Reason;

/// The product's steps are not counted, so this only sets its limit on CPU time.
const BUDGET: u64 = 400_000_000;

/// Proof that an adapter passed. Only this module can make one.
pub(crate) struct Verified {
    errors: Errors,
}

impl Verified {
    /// The largest difference between adapter and original.
    pub fn error(&self) -> f64 {
        self.errors.values().copied().fold(0.0, f64::max)
    }

    /// The same for each length.
    pub fn errors(&self) -> Vec<(usize, f64)> {
        self.errors.clone().into_iter().collect()
    }
}

/// Where an adapter must send a call.
#[derive(Clone, Copy, Debug, PartialEq)]
enum Route {
    BackEnd,
    /// The back end, and of that, the target's engine.
    Engine,
    Original,
    /// A first-call check, or the state of a table, decides.
    Either,
}

/// A call, and where it must go.
type Case<'p> = (TestCase<'p>, Route);

pub(crate) fn verify(probe: &mut Probe, plan: &AdapterPlan) -> Result<Verified, Reason> {
    let mut errors = Errors::new();
    for (spec, share) in plan.specs.iter().zip(&plan.shares) {
        let cases = Cases::new(plan.id, spec);
        let engine = Engine { spec, share };

        let mut admitted = Vec::new();
        for case in cases.admitted(probe)? {
            admitted.extend(engine.route(case));
        }
        compare(probe, &spec.domain, &admitted, &mut errors)?;

        check_precision(probe, plan, spec)?;

        // These may crash or end the program, so each has a process of its own.
        let is_only_spec = plan.specs.len() == 1;
        for case in cases.refused(is_only_spec) {
            if !engine.breaks_promise(&case.0) {
                compare(probe, &spec.domain, &[case], &mut errors)?;
            }
        }
    }
    Ok(Verified { errors })
}

/// Where the original resolves weak lines beside a large offset, so must the adapter.
fn check_precision(probe: &mut Probe, plan: &AdapterPlan, spec: &Spec) -> Result<(), Reason> {
    let mut sizes = spec.domain.sizes.iter().copied();
    let Some(points) = sizes.find(|points| *points >= 32 && spec.domain.precise.at(*points)) else {
        return Ok(());
    };

    let entry = Entry::Adapter(plan.id);
    let shape = spec.interface.plain(points);
    let noise = TestCase::new(entry, &spec.interface, &spec.modes[0], shape, 30, BUDGET);

    // The first call may only fill a table.
    let test_cases = [noise.clone(), infer::with_offset(noise)];
    let output = match experiment::run_cases(probe, &test_cases)?.remove(1) {
        Ok(outcome) => outcome.output,
        Err(failure) => {
            return Err(Reason::Verification(format!(
                "beside a large offset it {failure}"
            )));
        }
    };

    if infer::offset_error(probe, &test_cases[1], &output)? >= 2.0 * infer::LEAST_ORDINARY_ERROR {
        let what = "beside a large offset it is less accurate than the original";
        return Err(Reason::Verification(what.into()));
    }
    Ok(())
}
