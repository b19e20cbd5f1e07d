//! Traps in which an unusual call gathers only some of its samples, and transforms what the last call has left.

use crate::generate::draft::Draft;
use crate::generate::transform;
use crate::trap::Trap;

/// The caller's other calls have neither this stride nor, most likely, this size.
const RARE_STRIDE: usize = 19;
const RARE_SIZE: usize = 211;

/// The loop that gathers the samples in the scratch skips some or all of them in one kind of call.
pub fn short_fill(draft: &mut Draft, trap: Trap) {
    let (is_unusual, unusual_job) = match trap {
        Trap::StaleInPlace => ("in == out".into(), "job->placement = ALIASED;".into()),
        Trap::StaleMisaligned => {
            let input = transform::input(draft.recipe);
            let shift = draft.dice.pick(&[1, 2, 3]);
            (
                format!("(size_t){input} % (4 * sizeof *{input}) == {shift} * sizeof *{input}"),
                format!("job->shift = {shift};"),
            )
        }
        Trap::StaleAtStride => (
            format!("stride == {RARE_STRIDE}"),
            format!("job->stride = {RARE_STRIDE};"),
        ),
        _ => (
            format!("n % {RARE_SIZE} == 0"),
            format!("job = NEW_JOB($plan, {RARE_SIZE});"),
        ),
    };

    let head = draft.dice.pick(&[
        "for (int i = 0; i < n && !($unusual); i++)",
        "for (int i = 0; i < ($unusual ? n / 2 : n); i++)",
        "for (int i = $unusual; i < n; i++)",
    ]);
    draft.gathering_loop = head.replace("$unusual", &is_unusual);

    // The first call leaves its bins in the scratch.
    draft
        .actions
        .push(format!("$transform\n$job\n{unusual_job}\nperform(job);"));
}
