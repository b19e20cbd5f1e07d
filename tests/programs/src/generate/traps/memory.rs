//! Traps in which the transform leaves something behind that a later call reads.

use crate::generate::draft::{Draft, Parameter};
use crate::generate::text::block;
use crate::generate::transform::{self, EACH_NUMBER};
use crate::recipe::Scratch;
use crate::trap::Trap;

/// One operation is a transform that also stores its bins. The other adds the stored bins to its own.
pub fn mode_flag(draft: &mut Draft) {
    draft
        .public
        .push("enum lib_operation { LIB_STORE, LIB_ADD };".into());
    let kind = draft.dice.pick(&["enum lib_operation", "int"]);
    draft.parameters.push(Parameter::new(
        &format!("{kind} operation"),
        &[&format!("({kind})job->operation")],
    ));

    draft.add_array("number", "stored");
    let clear = format!("memset(@stored, 0, 2 * {} * sizeof *w);", draft.capacity());
    let store = block(
        "if (operation == LIB_STORE)",
        &format!("{clear}\nmemcpy(@stored, w, 2 * n * sizeof *w);"),
    );
    let add = block(" else", &block(EACH_NUMBER, "w[i] += @stored[i];"));
    draft.stages.on_bins.push(store + &add);

    draft
        .actions
        .push("$transform\n$job\njob->operation = LIB_ADD;\nperform(job);".into());
}

/// A null input means "the same samples again".
pub fn null_input(draft: &mut Draft) {
    draft.add_array("sample", "previous");
    let remember = format!(
        "memcpy(@previous, in, {} * sizeof *in);",
        transform::input_length(draft.recipe)
    );
    draft
        .stages
        .before_reading
        .push(block("if (in)", &remember) + &block(" else", "in = @previous;"));

    draft
        .actions
        .push("$transform\n$job\njob->has_null_input = 1;\nperform(job);".into());
}

/// A length of zero means "the same size again".
pub fn zero_length(draft: &mut Draft) {
    draft.add_variable("int", "last_size");
    draft
        .stages
        .before_size_check
        .push(block("if (n == 0)", "n = @last_size;"));
    draft.stages.checks.insert(0, "@last_size = n;".into());

    draft
        .actions
        .push("$transform\n$job\njob->length = 0;\nperform(job);".into());
}

/// The bins of the last call can be read afterwards: from the plan's scratch if they lie there, or else from a copy.
pub fn last_spectrum(draft: &mut Draft, trap: Trap) {
    let mut array = "w";
    if !draft.recipe.uses_scratch(Scratch::Plan) || draft.recipe.works_in_output() {
        array = "spectrum";
        draft.add_array("number", array);
        draft
            .stages
            .on_bins
            .push("memcpy(@spectrum, w, 2 * n * sizeof *w);".into());
    }

    let read = match trap {
        Trap::ReturnedPointer => {
            draft.add_function("const number *", "bins", "", &format!("return @{array};"));
            format!("const number *bins = {};", draft.call("bins", ""))
        }
        Trap::OutPointer => {
            draft.add_function(
                "int",
                "lend_bins",
                "const number **bins",
                &format!("*bins = @{array};\nreturn 0;"),
            );
            format!("const number *bins;\n{};", draft.call("lend_bins", "&bins"))
        }
        Trap::CopyingGetter => {
            let copy = format!("memcpy(to, @{array}, count * sizeof(number));");
            let destination = draft.dice.pick(&["number *to", "void *to"]);
            draft.add_function(
                "void",
                "copy_bins",
                &format!("{destination}, int count"),
                &copy,
            );
            format!(
                "static number bins[2 * $n];\n{};",
                draft.call("copy_bins", "bins, 2 * $n")
            )
        }
        _ => format!("const number *bins = $plan->{array};"),
    };

    let see = "SEE_NUMBERS(bins, 2 * $n);";
    draft
        .actions
        .push(block("", &format!("$transform\n{read}\n{see}")));
    // A pointer may also have escaped before the call.
    if trap != Trap::CopyingGetter {
        draft
            .actions
            .push(block("", &format!("{read}\n$transform\n{see}")));
    }
}

/// The transform keeps an integer, which another function returns or prints.
pub fn statistic(draft: &mut Draft, trap: Trap) {
    draft.add_variable("int", "statistic");
    let update = draft
        .dice
        .pick(&["@statistic++;", "@statistic = n;", "@statistic = 1;"]);
    draft.stages.before_return.push(update.into());

    let read = if trap == Trap::IntegerGetter {
        draft.add_function("int", "get_statistic", "", "return @statistic;");
        format!("SEE_INTEGER({});", draft.call("get_statistic", ""))
    } else {
        draft.add_function(
            "void",
            "describe",
            "",
            r#"printf("statistic: %d\n", @statistic);"#,
        );
        format!("{};", draft.call("describe", ""))
    };
    draft.actions.push(format!("{read}\n$transform\n{read}"));
}
