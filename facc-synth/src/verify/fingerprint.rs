//! Takes the fingerprints of the tables that the product's own objects make.
//!
//! Inference saw tables from another build of the same C, and the user's flags may round them otherwise.

use super::BUDGET;
use crate::backend::plan::AdapterPlan;
use crate::harness::experiment::{self, Look, Outcome, TestCase};
use crate::harness::probe::{Entry, Probe};
use crate::spec::{Guard, Root, State, Test};
use facc_core::reason::Reason;

/// Replaces each fingerprint in the plan's guards, and the bytes that its adapters store.
pub(crate) fn fingerprint(probe: &mut Probe, plan: &mut AdapterPlan) -> Result<(), Reason> {
    let entry = Entry::Function(plan.id);
    for spec in &mut plan.specs {
        let Guard::Compared(states) = &mut spec.guard else {
            continue;
        };

        let mut test_cases = Vec::new();
        for state in &states.all {
            let mode = &spec.modes[state.mode];
            let mut test_case = TestCase::new(entry, &spec.interface, mode, state.shape, 0, BUDGET);
            test_case.looks = looks(state, &states.handles);
            test_cases.push(test_case);
        }

        let outcomes = experiment::run_cases(probe, &test_cases)?;
        for (state, outcome) in states.all.iter_mut().zip(outcomes) {
            let Ok(outcome) = outcome else {
                return Err(unreadable());
            };
            store(state, outcome)?;
        }
    }
    Ok(())
}

/// One look for each span of bytes.
fn looks(state: &State, handles: &[i64]) -> Vec<Look> {
    let mut looks = Vec::new();
    for span in &state.spans {
        if !matches!(span.test, Test::Bytes(_) | Test::Store(_)) {
            continue;
        }

        // The probe finds an entry from the start of its global, so the handle's offset is added here.
        let mut place = span.place.clone();
        if let Root::Entry { stride, .. } = place.root {
            let first_offset = place.path.first_mut().unwrap_or(&mut place.offset);
            *first_offset += stride as i64 * handles[1];
        }
        looks.push(match span.test {
            Test::Store(_) => Look::Bytes(place, span.bytes),
            _ => Look::Fingerprint(place, span.bytes),
        });
    }
    looks
}

fn store(state: &mut State, outcome: Outcome) -> Result<(), Reason> {
    let mut looks = outcome.looks.into_iter();
    for span in &mut state.spans {
        if let Test::Store(contents) = &mut span.test {
            *contents = looks.next().ok_or_else(unreadable)?.bytes;
            if contents.len() != span.bytes {
                return Err(unreadable());
            }
        }
        let Test::Bytes(fingerprint) = &mut span.test else {
            continue;
        };

        let look = looks.next().ok_or_else(unreadable)?;
        let Ok(word) = look.bytes.try_into() else {
            return Err(unreadable());
        };
        *fingerprint = u64::from_ne_bytes(word);
    }
    Ok(())
}

fn unreadable() -> Reason {
    Reason::Verification("its tables differ when it is compiled for the program".into())
}
