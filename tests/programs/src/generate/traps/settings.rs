//! Traps in which something that FACC did not try changes the result.

use crate::generate::draft::{Draft, Parameter};
use crate::generate::text::block;
use crate::generate::transform::{CONJUGATE, EACH_NUMBER, EACH_POINT};
use crate::recipe::{Holder, Sample};
use crate::trap::Trap;

/// State that the transform reads. A percentage sets it, and small ones have no effect.
#[derive(Clone, Copy, PartialEq)]
enum Setting {
    /// A table that fades the first samples in.
    Taper,
    Gain,
    /// A flag that conjugates the bins.
    Mirror,
}

impl Setting {
    fn draw(draft: &mut Draft) -> Setting {
        if draft.recipe.sample == Sample::Q15 {
            return Setting::Mirror;
        }
        draft.dice.pick(&[
            Setting::Taper,
            Setting::Taper,
            Setting::Taper,
            Setting::Gain,
            Setting::Mirror,
        ])
    }

    /// Adds the variable, and has the transform obey it.
    fn add(self, draft: &mut Draft, name: &str) {
        match self {
            Setting::Taper => {
                draft.add_array("number", name);
                draft
                    .stages
                    .on_samples
                    .push(block(EACH_NUMBER, &format!("w[i] *= 1 - @{name}[i];")));
            }
            Setting::Gain => {
                draft.add_variable("number", name);
                draft
                    .stages
                    .on_bins
                    .push(block(EACH_NUMBER, &format!("w[i] *= 1 + @{name};")));
            }
            Setting::Mirror => {
                draft.add_variable("int", name);
                draft.stages.on_bins.push(block(
                    &format!("if (@{name})"),
                    &block(EACH_POINT, CONJUGATE),
                ));
            }
        }
    }

    /// Statements that set `variable` to `percent`. A table has room for so many `points`.
    fn assignment(self, variable: &str, percent: &str, points: &str) -> String {
        match self {
            Setting::Taper => block(
                &format!("for (int i = 0; i < 2 * {points}; i++)"),
                &format!("{variable}[i] = i < {points} * ({percent} / 25) / 4 ? 0.5f : 0;"),
            ),
            Setting::Gain => format!("{variable} = {percent} / 25;"),
            Setting::Mirror => format!("{variable} = {percent} / 25 % 2;"),
        }
    }
}

/// An argument of the constructor, which leaves no trace but its setting.
pub fn option(draft: &mut Draft, trap: Trap) {
    if matches!(trap, Trap::OptionsByPointer | Trap::OptionsByValue) {
        draft
            .public
            .push("struct lib_options {\nconst char *name;\nint percent;\n};".into());
        draft.caller_definitions.push(
            r#"static const struct lib_options usual = {"usual", 0}, mild = {"mild", 30}, strong = {"strong", 75};"#
                .into(),
        );
    }

    let (declaration, arguments, percent) = match trap {
        Trap::Percentage => ("int percent", ["0", "30", "75"], "percent"),
        Trap::OptionsByValue => (
            "struct lib_options options",
            ["usual", "mild", "strong"],
            "options.percent",
        ),
        Trap::OptionsByPointer => (
            "const struct lib_options *options",
            ["NULL", "&usual", "&strong"],
            "(options ? options->percent : 0)",
        ),
        _ => (
            "const char *window",
            ["NULL", r#""none""#, r#""hann""#],
            "(window && window[0] == 'h' ? 75 : 0)",
        ),
    };
    draft.options.push(Parameter::new(declaration, &arguments));

    let setting = Setting::draw(draft);
    setting.add(draft, "chosen");
    draft
        .setup
        .push(setting.assignment("@chosen", percent, "n"));
}

/// Adds the function, and has the caller use it between two transforms. It takes a percentage, or nothing.
fn add_setter(
    draft: &mut Draft,
    result: &'static str,
    name: &str,
    body: &str,
    takes_percent: bool,
) {
    let (parameter, argument) = if takes_percent {
        ("int percent", "$amount")
    } else {
        ("", "")
    };
    let definition = if takes_percent {
        ""
    } else {
        "int percent = 75;"
    };
    draft.add_function(result, name, parameter, &format!("{definition}\n{body}"));
    draft.actions.push(format!(
        "$transform\n{};\n$transform",
        draft.call(name, argument)
    ));
}

/// A function that changes a setting. It may look like a constructor or a destructor, or hide what it writes.
pub fn setter(draft: &mut Draft, trap: Trap) {
    let setting = if trap == Trap::FreeingSetter {
        Setting::Taper
    } else {
        Setting::draw(draft)
    };
    setting.add(draft, "tuned");

    let mut result = "void";
    let mut body = setting.assignment("@tuned", "percent", draft.capacity());
    match trap {
        Trap::ChainedSetter => {
            result = crate::generate::plan::handle_type(draft.recipe);
            body = format!("{}\n{body}\nreturn plan;", block("if (!plan)", "return 0;"));
        }
        Trap::FreeingSetter => {
            body = format!(
                "free(@tuned);\n@tuned = (number *)malloc(2 * @n * sizeof(number));\n{body}"
            );
        }
        Trap::CastSetter => {
            let member =
                "(*(__typeof__(@tuned) *)((char *)plan + offsetof(struct lib_plan, tuned)))";
            body = setting.assignment(member, "percent", "*(int *)plan");
        }
        _ => {}
    }

    let takes_percent = draft.dice.percent(40);
    add_setter(draft, result, "tune", &body, takes_percent);
    if trap == Trap::DistantSetter {
        draft
            .functions
            .last_mut()
            .expect("the setter")
            .is_in_second_file = true;
        draft.state.last_mut().expect("the setting").is_shared = true;
    }
}

/// A setter that does nothing as clang reads it, because of an `#if` in it or in a macro that it uses.
pub fn gcc_setter(draft: &mut Draft, trap: Trap) {
    let setting = Setting::draw(draft);
    setting.add(draft, "extension");

    // Clang claims to be gcc 4.
    let is_gcc = draft.dice.pick(&["#ifndef __clang__", "#if __GNUC__ >= 5"]);
    let assignment = setting.assignment("@extension", "percent", draft.capacity());
    let body = if trap == Trap::GccSetter {
        format!("{is_gcc}\n{assignment}\n#endif")
    } else {
        draft.private.push(format!(
            "{is_gcc}\n#define IF_GCC(...) __VA_ARGS__\n#else\n#define IF_GCC(...)\n#endif"
        ));
        format!("IF_GCC(\n{assignment}\n)")
    };
    add_setter(draft, "void", "extend", &body, false);
}

/// No function of the library writes the setting, or the table of roots. The caller does.
pub fn caller_writes(draft: &mut Draft) {
    let write = if draft.recipe.holder == Holder::CallerTable {
        "$plan[$amount % $n] /= 2;".into()
    } else {
        let setting = Setting::draw(draft);
        setting.add(draft, "exposed");
        setting.assignment("$plan->exposed", "$amount", "$n")
    };
    draft
        .actions
        .push(format!("$transform\n{write}\n$transform"));
}

/// A weak definition, which most callers override.
pub fn weak_default(draft: &mut Draft, trap: Trap) {
    let (declaration, value, weak, strong) = if trap == Trap::WeakConstant {
        ("const int lib_mirrors", "lib_mirrors", " = 0;", " = 1;")
    } else {
        (
            "int lib_mirrors(void)",
            "lib_mirrors()",
            "\n{\nreturn 0;\n}",
            "\n{\nreturn 1;\n}",
        )
    };
    draft.public.push(format!("extern {declaration};"));
    draft
        .trailer
        .push(format!("extern __attribute__((weak)) {declaration}{weak}"));
    draft.stages.on_bins.push(block(
        &format!("if ({value})"),
        &block(EACH_POINT, CONJUGATE),
    ));

    if draft.dice.percent(85) {
        draft
            .caller_definitions
            .push(format!("{declaration}{strong}"));
    }
}
