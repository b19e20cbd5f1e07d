//! Takes the fingerprints of the tables that the product's own objects make.
//!
//! Inference saw tables from another build of the same C, and the user's flags may round them otherwise.

use super::BUDGET;
use crate::backend::plan::AdapterPlan;
use crate::harness::experiment::{self, Look, TestCase};
use crate::harness::probe::{Entry, Peeked, Probe};
use crate::spec::{Guard, Root, State, Test};
use facc_core::reason::Reason;

/// Replaces each fingerprint in the plan's guards, and the bytes that its adapters store.
pub(crate) fn fingerprint(probe: &mut Probe, plan: &mut AdapterPlan) -> Result<(), Reason> {
    let entry = Entry::Function(plan.id);
    for (number, spec) in plan.specs.iter_mut().enumerate() {
        let Guard::Compared(states) = &mut spec.guard else {
            continue;
        };

        let mut test_cases = Vec::new();
        for state in &states.all {
            let mode = &spec.modes[state.mode];
            let mut test_case = TestCase::new(entry, &spec.interface, mode, state.shape, 0, BUDGET);
            test_case.looks = looks(state, &states.handles);
            if plan.layout.is_some() {
                test_case.looks.extend(contents(&test_case.looks));
            }
            test_cases.push(test_case);
        }

        let outcomes = experiment::run_cases(probe, &test_cases)?;
        for (index, (state, outcome)) in states.all.iter_mut().zip(outcomes).enumerate() {
            let mut seen = outcome.map_err(|_| unreadable())?.looks.into_iter();
            store(state, &mut seen)?;

            if let Some(layout) = &mut plan.layout {
                let spans = state.spans.iter().enumerate();
                for ((at, span), look) in spans
                    .filter(|it| matches!(it.1.test, Test::Bytes(_)))
                    .zip(seen)
                {
                    layout.sketch(
                        &spec.interface.ports,
                        [number, index, at],
                        span,
                        &look.bytes,
                    );
                }
            }
        }
    }
    Ok(())
}

/// Looks at the very bytes of which these take fingerprints. A frozen adapter has sketches of them.
fn contents(looks: &[Look]) -> Vec<Look> {
    let mut contents = Vec::new();
    for look in looks {
        if let Look::Fingerprint(place, bytes) = look {
            contents.push(Look::Bytes(place.clone(), *bytes));
        }
    }
    contents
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

fn store(state: &mut State, looks: &mut impl Iterator<Item = Peeked>) -> Result<(), Reason> {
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
