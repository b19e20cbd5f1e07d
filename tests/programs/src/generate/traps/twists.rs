//! Traps that look like a harmless habit.

use crate::generate::draft::Draft;
use crate::generate::habits;
use crate::generate::text::block;
use crate::generate::transform::{CONJUGATE, EACH_POINT};
use crate::recipe::Holder;

/// The gain is not quite the factor that it seems to be.
pub fn bent_gain(draft: &mut Draft) {
    let bend = draft.dice.pick(&[
        "gain = gain > 500 ? 500 : gain;",
        "gain = gain < -2 ? -2 : gain;",
        "gain = gain == 777 ? 1 : gain;",
        "gain += 1e-5f * gain * gain * gain;",
        "gain = (sample)fabs(gain);",
        "gain += 1e-12f;",
    ]);
    draft.stages.before_reading.push(bend.into());
}

/// A gain of zero stands for that of the call before.
pub fn remembered_gain(draft: &mut Draft) {
    draft.add_variable("sample", "last_gain");
    draft
        .stages
        .before_reading
        .push("gain = gain == 0 ? @last_gain : gain;\n@last_gain = gain;".into());

    draft
        .actions
        .push("$transform\n$job\njob->gain = 0;\nperform(job);".into());
}

/// At some sizes the transform writes to its length.
pub fn written_length(draft: &mut Draft) {
    let sizes = draft.dice.pick(&["n == 128", "n >= 256", "n % 7 == 3"]);
    draft
        .stages
        .before_return
        .push(block(&format!("if ({sizes})"), "*(int *)length = n / 2;"));
}

/// The transform does nothing if the status holds an earlier error.
pub fn inherited_status(draft: &mut Draft) {
    let is_error = draft
        .dice
        .pick(&["if (*status)", "if (*status > 0)", "if (*status == 5)"]);
    let check = block(is_error, &draft.give_up(-6));
    draft.stages.before_size_check.insert(0, check);
}

/// Adds a variable that conjugates the bins while `condition` holds.
fn add_mirror(draft: &mut Draft, name: &str, condition: &str) {
    draft.add_variable("int", name);
    draft.stages.on_bins.push(block(
        &format!("if ({condition})"),
        &block(EACH_POINT, CONJUGATE),
    ));
}

/// One of many constructors makes plans that compute something else.
pub fn odd_constructor(draft: &mut Draft) {
    add_mirror(draft, "is_odd", "@is_odd");
    habits::add_constructor(draft, "special", 128, "@is_odd = 1;");
}

/// A plan that has been sized twice computes something else.
pub fn counted_resize(draft: &mut Draft) {
    add_mirror(draft, "sizings", "@sizings > 1");
    draft.setup.push("@sizings++;".into());
}

/// The caller's table is close to the true one, but not to within rounding.
pub fn rough_table(draft: &mut Draft) {
    let roughen = block(
        "for (int i = 0; i < 2 * $n; i++)",
        "$plan[i] = (number)(round($plan[i] * 100) / 100);",
    );
    draft
        .actions
        .push(format!("$transform\n{roughen}\n$transform"));
}

/// The error path leaves a mark, which later calls obey. So does a call at a rare size.
pub fn latched_error(draft: &mut Draft) {
    add_mirror(draft, "has_failed", "@has_failed");
    let mark = "@has_failed = 1;";
    let mut size = 1;
    if draft.recipe.core.takes_any_size() && draft.recipe.holder == Holder::Nothing {
        size = 214;
        let is_rare = block("if (n % 211 == 3)", mark);
        draft.stages.before_return.push(is_rare);
    } else {
        draft.stages.on_refusal.push(mark.into());
    }

    let calls = format!("$transform\nperform(NEW_JOB($plan, {size}));\n$transform\nend_child();");
    draft.actions.push(block("if (BEGIN_CHILD())", &calls));
}

/// A call at 128 points, or the step from there to 4096, leaves a mark that later calls obey.
pub fn latched_size(draft: &mut Draft) {
    add_mirror(draft, "is_marked", "@is_marked");
    draft.add_variable("int", "size_before");
    let mark = draft.dice.pick(&[
        "if (n == @size_before + 3968) @is_marked = 1;",
        "if (n - 3968 == @size_before) @is_marked = n;",
        "@is_marked |= (n ^ @size_before) == 4224;",
        "@is_marked = n * @size_before == 524288;",
    ]);
    let remember = format!("{mark}\n@size_before = n;");
    draft.stages.before_return.push(remember);

    let steps = "perform(NEW_JOB($plan, 128));\nperform(NEW_JOB($plan, 4096));";
    let calls = format!("{steps}\n$transform\nend_child();");
    draft.actions.push(block("if (BEGIN_CHILD())", &calls));
}
