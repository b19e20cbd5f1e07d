//! Traps in which the transform tests something that an adapter's guard may not.

use crate::generate::draft::Draft;
use crate::generate::text::block;
use crate::generate::transform::{self, EACH_POINT};
use crate::trap::Trap;

/// The test for overlap also refuses an output that begins where the input ends.
pub fn touching(draft: &mut Draft) {
    let length = transform::input_length(draft.recipe);
    let overlaps = format!(
        "if ((uintptr_t)in <= (uintptr_t)out && (uintptr_t)out <= (uintptr_t)(in + {length}))"
    );
    draft
        .stages
        .checks
        .push(block(&overlaps, &draft.give_up(-2)));

    draft
        .actions
        .push("$job\njob->placement = TOUCHING;\nperform(job);".into());
}

/// Large sizes need an aligned output.
pub fn alignment(draft: &mut Draft) {
    let bytes = draft.dice.pick(&[16, 32, 64]);
    let is_unaligned = format!(
        "if (n >= 128 && (uintptr_t){} % {bytes} != 0)",
        transform::output(draft.recipe)
    );
    draft
        .stages
        .checks
        .push(block(&is_unaligned, &draft.give_up(-3)));

    draft
        .actions
        .push("$job\njob->shift = 1;\nperform(job);".into());
}

/// The search for NaN also covers the numbers between the samples.
pub fn nan_gap(draft: &mut Draft) {
    let input = transform::input(draft.recipe);
    let is_nan = draft.dice.pick(&[
        format!("if (isnan({input}[i]))"),
        format!("if ({input}[i] != {input}[i])"),
    ]);
    let each_number = format!(
        "for (int i = 0; i < {}; i++)",
        transform::input_length(draft.recipe)
    );
    draft
        .stages
        .checks
        .push(block(&each_number, &block(&is_nan, &draft.give_up(-4))));

    draft
        .actions
        .push("$job\njob->stride = 3;\njob->has_nan_gap = 1;\nperform(job);".into());
}

/// A frame of integers is skipped if it is below a noise floor.
pub fn quiet_input(draft: &mut Draft) {
    let (input, bits) = (transform::input(draft.recipe), draft.dice.pick(&[4, 7]));
    let each_number = format!(
        "for (int i = 0; i < {}; i++)",
        transform::input_length(draft.recipe)
    );
    let is_quiet = draft.dice.pick(&[
        format!("if (loudness >> {bits} <= 0)"),
        format!("if (loudness < 1 << {bits})"),
    ]);

    draft.stages.checks.push("int loudness = 0;".into());
    draft.stages.checks.push(block(
        &each_number,
        &format!("loudness |= {input}[i] < 0 ? -{input}[i] : {input}[i];"),
    ));
    draft
        .stages
        .checks
        .push(block(&is_quiet, &draft.give_up(-5)));

    draft.actions.push(format!(
        "$job\njob->level = {};\nperform(job);",
        (1 << bits) - 1
    ));
}

/// A comparison of samples that noise never satisfies, mostly in code that asks for strict floating point.
pub fn strict_comparison(draft: &mut Draft, trap: Trap) {
    let mut pragma = "";
    match draft.dice.between(1..=5) {
        1..=3 => pragma = "#pragma STDC FENV_ACCESS ON",
        4 => draft.flags.push("-frounding-math"),
        _ => {}
    }

    let (correction, spike) = if trap == Trap::Limiter {
        draft.stages.on_bins.push("correct(w);".into());
        (block("if (*x > 1e20f)", "*x = 1e20f;"), "5e23")
    } else {
        draft
            .stages
            .on_samples
            .push(block(EACH_POINT, "correct(w + 2 * i);"));
        (block("if (*x == 9999)", "*x = 0;"), "9999")
    };
    draft.helpers.push(format!(
        "static void correct(number *x)\n{{\n{pragma}\n{correction}\n}}"
    ));

    draft
        .actions
        .push(format!("$job\njob->spike = {spike};\nperform(job);"));
}

/// At some sizes the transform complains, and then goes on.
pub fn rare_error(draft: &mut Draft) {
    let sizes = if draft.recipe.core.takes_any_size() {
        draft
            .dice
            .pick(&["n % 11 == 0", "n > 130 && n < 230", "n > 100 && n % 2 == 1"])
    } else {
        draft.dice.pick(&["n == 128", "n >= 256"])
    };
    let complaint = draft.dice.pick(&[
        "errno = ERANGE;",
        "errno = 0;",
        r#"fputs("a slow size\n", stderr);"#,
    ]);
    draft
        .stages
        .before_return
        .push(block(&format!("if ({sizes})"), complaint));
}
