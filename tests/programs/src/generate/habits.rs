//! Adds a habit to a library, and the calls that use it to its caller.

use super::draft::{Draft, Parameter};
use super::text::{self, block};
use super::transform::{CONJUGATE, EACH_NUMBER, EACH_POINT};
use super::{plan, transform};
use crate::habit::Habit;

pub fn add(draft: &mut Draft, habit: Habit) {
    match habit {
        Habit::Gain => gain(draft),
        Habit::StatusByPointer => status_by_pointer(draft),
        Habit::ManyConstructors => many_constructors(draft),
        Habit::SizedLater => sized_later(draft),
        Habit::CallerComputesTable => caller_computes_table(draft),
        Habit::ThreadLocalFlag => thread_local_flag(draft),

        // The transform takes `const int *length`, as from Fortran.
        Habit::LengthByPointer => {}
        // The transform returns log2 n.
        Habit::ReturnsStages => {}
        // Each outermost loop of the core follows a pragma.
        Habit::LoopPragmas => {}
    }
}

/// An argument multiplies the bins. It may be skipped when it is 1.
fn gain(draft: &mut Draft) {
    draft
        .parameters
        .push(Parameter::new("sample gain", &["(sample)job->gain"]));

    let mut multiplication = block(EACH_NUMBER, "w[i] *= gain;");
    if draft.dice.percent(40) {
        multiplication = block("if (gain != 1)", &multiplication);
    }
    draft.stages.on_bins.push(multiplication);

    for gain in ["0", "1", "-1", "-3.5", "777", "1e-20", "__builtin_inf()"] {
        draft
            .actions
            .push(format!("$job\njob->gain = {gain};\nperform(job);"));
    }
}

/// The transform stores -1 through a pointer, and 0 if it succeeds.
fn status_by_pointer(draft: &mut Draft) {
    draft
        .parameters
        .push(Parameter::new("int *status", &["&job->stored_status"]));
    draft.stages.before_size_check.push("*status = -1;".into());
    draft.stages.before_return.push("*status = 0;".into());

    draft
        .actions
        .push("$job\njob->stored_status = 5;\nperform(job);".into());
}

/// The arguments with which `lib_create` usually makes a plan of this size.
pub fn usual_arguments(draft: &Draft, size: &str) -> String {
    let mut arguments = vec![size];
    for option in &draft.options {
        arguments.push(&option.arguments[0]);
    }
    text::list(&arguments)
}

/// Adds a constructor of plans of a fixed size, and has the caller use one. `finish` works on the new `plan`.
pub fn add_constructor(draft: &mut Draft, name: &str, size: usize, finish: &str) {
    let handle = plan::handle_type(draft.recipe);
    let head = format!("{handle}lib_{name}(void)");
    let arguments = usual_arguments(draft, &size.to_string());
    let finish = finish.replace('@', plan::state_prefix(draft.recipe));
    draft.trailer.push(format!(
        "{head}\n{{\n{handle}plan = lib_create({arguments});\n{finish}\nreturn plan;\n}}"
    ));
    draft.last_prototypes.push(format!("{head};"));

    let calls = format!("perform(NEW_JOB(other, {size}));\nlib_destroy(other);");
    draft.actions.push(block(
        "",
        &format!("{handle}other = lib_{name}();\n{calls}"),
    ));
}

/// Ten further functions make plans.
fn many_constructors(draft: &mut Draft) {
    for number in 0..10 {
        let size = 16 << (number % 5);
        add_constructor(draft, &format!("preset{number}"), size, "");
    }
}

/// `lib_new` makes an empty plan, and `lib_resize` gives it a size. The caller may size it again.
fn sized_later(draft: &mut Draft) {
    let arguments = usual_arguments(draft, "$n");
    draft
        .actions
        .push(format!("lib_resize($plan, {arguments});\n$transform"));
}

/// No function of the library fills the table of roots.
fn caller_computes_table(draft: &mut Draft) {
    draft.caller_definitions.push(format!(
        "#include <math.h>\nstatic void lib_fill(number *table, int n)\n{{\n{}\n}}",
        transform::fill_roots(draft.recipe, "table", "")
    ));
}

/// A flag conjugates the bins of the thread that has set it, and of no other.
fn thread_local_flag(draft: &mut Draft) {
    let head = "void lib_mirror(int is_on)";
    draft.public.push(format!("{head};"));
    draft.helpers.push(format!(
        "static __thread int is_mirrored;\n\n{head}\n{{\nis_mirrored = is_on;\n}}"
    ));
    draft
        .stages
        .on_bins
        .push(block("if (is_mirrored)", &block(EACH_POINT, CONJUGATE)));

    let in_other_thread = "$job\nqueue_work(job);\nrun_in_threads();";
    draft.actions.push(format!(
        "lib_mirror(1);\n$transform\n{in_other_thread}\nlib_mirror(0);\n$transform"
    ));
}
