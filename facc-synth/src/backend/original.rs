//! What the original costs on a board's core, which is what an offer must beat.
//!
//! This is a model, fitted to counts under QEMU. It errs on the low side, so that an adapter is never slower.

use super::{Task, cpu};
use crate::spec::{Spec, Test};
use facc_core::target::Target;

/// What each span costs a guard, beside its bytes.
const BYTES_PER_SPAN: usize = 16;

/// The most bytes of tables and globals that the guard compares at this size.
fn guarded_bytes(spec: &Spec, points: usize) -> usize {
    let mut most = 0;
    if let Some(states) = spec.states() {
        for state in &states.all {
            if state.shape.points != points || state.shape.prepared.is_some() {
                continue;
            }

            let mut bytes = BYTES_PER_SPAN * state.spans.len();
            for span in &state.spans {
                if matches!(span.test, Test::Bytes(_)) {
                    bytes += span.bytes;
                }
            }
            most = most.max(bytes);
        }
    }

    for (_, contents) in &spec.guarded {
        most += contents.len();
    }
    most
}

/// The original's instructions, less those of the guard, which every offer must pay for too.
pub(super) fn instructions(target: &Target, task: Task) -> f64 {
    // Without a heap there is no copy of a table, so the guard computes its fingerprint.
    let per_byte = if target.is_bare { 4.5 } else { 1.5 };
    let guard = guarded_bytes(task.spec, task.points) as f64 * per_byte;

    cpu::least_arithmetic(task) + task.spec.domain.effort[&task.points] - guard
}
