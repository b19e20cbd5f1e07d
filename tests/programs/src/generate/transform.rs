//! The transform: it checks its arguments, gathers the samples in `w`, runs a core there, and scatters the bins.

use super::draft::{Draft, Parameter};
use super::refusals;
use super::text::{self, block};
use crate::habit::Habit;
use crate::recipe::{Core, Direction, Holder, Output, Recipe, Roots, Sample, Scratch};
use crate::trap::Trap;

const REVERSAL: &str = include_str!("../../c/cores/reversal.in");
const RADIX2: &str = include_str!("../../c/cores/radix2.in");
const Q15: &str = include_str!("../../c/cores/q15.in");
const STOCKHAM: &str = include_str!("../../c/cores/stockham.in");
const RECURSIVE: &str = include_str!("../../c/cores/recursive.in");
const MIXED_RADIX: &str = include_str!("../../c/cores/mixed_radix.in");
const QUADRATIC: &str = include_str!("../../c/cores/quadratic.in");

pub const EACH_POINT: &str = "for (int i = 0; i < n; i++)";
pub const EACH_NUMBER: &str = "for (int i = 0; i < 2 * n; i++)";
pub const CONJUGATE: &str = "w[2 * i + 1] = (number)-w[2 * i + 1];";

/// Adds what the recipe asks for, apart from its traps.
pub fn add_parts(draft: &mut Draft) {
    add_parameters(draft);
    add_direction(draft);
    add_roots(draft);
    add_scratch(draft);
    add_scale(draft);

    if draft.recipe.is_host {
        draft
            .stages
            .on_samples
            .push(block(EACH_POINT, "w[2 * i] = w[2 * i] < 0 ? 0 : w[2 * i];"));
        draft
            .stages
            .before_return
            .push(r#"printf("a frame of %d\n", n);"#.into());
    }
}

/// The array of the input, or of its real parts.
pub fn input(recipe: &Recipe) -> &'static str {
    if recipe.output == Output::InPlace {
        "data"
    } else {
        "in"
    }
}

pub fn output(recipe: &Recipe) -> &'static str {
    if recipe.output == Output::InPlace {
        "data"
    } else {
        "out"
    }
}

/// How many elements of the input array there are from its first sample to the end of its last.
pub fn input_length(recipe: &Recipe) -> String {
    let samples = if recipe.has_stride {
        "((n - 1) * stride + 1)"
    } else {
        "n"
    };
    if recipe.is_real || recipe.is_split {
        samples.into()
    } else {
        format!("2 * {samples}")
    }
}

/// The condition under which the library refuses the size `n`.
pub fn is_bad_size(recipe: &Recipe) -> &'static str {
    if recipe.core.takes_any_size() {
        "n < 2 || n > LIB_LIMIT"
    } else {
        "n < 2 || n > LIB_LIMIT || (n & (n - 1))"
    }
}

/// Statements that fill `table` with the `n` roots of unity. Their sines are multiplied by `sign`.
pub fn fill_roots(recipe: &Recipe, table: &str, sign: &str) -> String {
    let (cosine, sine) = (root_part(recipe, "cos", "i"), root_part(recipe, "sin", "i"));
    block(
        EACH_POINT,
        &format!("{table}[2 * i] = {cosine};\n{table}[2 * i + 1] = {sign}{sine};"),
    )
}

fn root_part(recipe: &Recipe, function: &str, turn: &str) -> String {
    let value = format!("{function}(2 * M_PI * {turn} / n)");
    if recipe.sample == Sample::Q15 {
        format!("(number)lrint(32767 * {value})")
    } else {
        format!("(number){value}")
    }
}

fn add_parameters(draft: &mut Draft) {
    let recipe = draft.recipe;
    let mut arrays = Vec::new();
    let mut add_array = |kind: &str, name: &str, member: &str| {
        arrays.push(Parameter::new(
            &format!("{kind} *{name}"),
            &[&format!("(sample *)job->{member}")],
        ));
        if recipe.is_split {
            arrays.push(Parameter::new(
                &format!("{kind} *{name}_im"),
                &[&format!("(sample *)job->{member}_im")],
            ));
        }
    };
    if recipe.output == Output::InPlace {
        add_array("sample", "data", "in");
    } else {
        add_array("const sample", "in", "in");
    }
    if recipe.output == Output::Apart {
        add_array("sample", "out", "out");
    }
    if recipe.has(Trap::NullInput) {
        arrays[0].arguments = vec!["job->has_null_input ? NULL : (sample *)job->in".into()];
    }

    if recipe.holder == Holder::CallerTable {
        draft.parameters.push(Parameter::new(
            "const number *roots",
            &["(number *)job->plan"],
        ));
    }
    draft.parameters.extend(arrays);
    if !recipe.has_plan() {
        let position = draft.dice.pick(&[0, draft.parameters.len()]);
        let length = if recipe.has_habit(Habit::LengthByPointer) {
            Parameter::new("const int *length", &["&job->length"])
        } else {
            Parameter::new("int n", &["job->length"])
        };
        draft.parameters.insert(position, length);
    }
    if recipe.has_stride {
        draft
            .parameters
            .push(Parameter::new("int stride", &["job->stride"]));
    }
}

/// Defines `sign`, by which the core multiplies its sines.
fn add_direction(draft: &mut Draft) {
    let (flag, is_backward) = draft.dice.pick(&[
        ("inverse", "inverse"),
        ("direction", "direction > 0"),
        ("flags", "flags & 4"),
    ]);
    let chosen_sign = format!("({is_backward} ? 1 : -1)");

    let sign = match draft.recipe.direction {
        Direction::Forward => "-1".into(),
        Direction::Backward => "1".into(),
        Direction::Argument => {
            draft
                .parameters
                .push(Parameter::new(&format!("int {flag}"), &["job->direction"]));
            draft.directions = vec![0, 1, -1, 4, 0, 1, -1, 4, 2, 7, -6, 256, 65540];
            chosen_sign
        }
        Direction::Planned => {
            draft.options.push(Parameter::new(
                &format!("int {flag}"),
                &["0", "1", "-1", "4", "7", "256"],
            ));
            draft.setup.push(format!("int sign = {chosen_sign};"));
            if is_sign_in_table(draft.recipe) {
                "1".into()
            } else {
                draft.add_variable("int", "sign");
                draft.setup.push("@sign = sign;".into());
                "@sign".into()
            }
        }
    };
    draft
        .stages
        .before_reading
        .push(format!("const int sign = {sign};"));
}

fn is_sign_in_table(recipe: &Recipe) -> bool {
    recipe.direction == Direction::Planned
        && recipe.roots == Roots::Table
        && recipe.seed.is_multiple_of(2)
}

/// Defines `roots`, unless they are computed or the caller passes them.
fn add_roots(draft: &mut Draft) {
    let recipe = draft.recipe;
    if recipe.roots == Roots::Cache {
        draft
            .helpers
            .push("static number roots[2 * LIB_LIMIT];\nstatic int roots_size;".into());
        let refill = fill_roots(recipe, "roots", "") + "\nroots_size = n;";
        draft
            .stages
            .before_reading
            .push(block("if (roots_size != n)", &refill));
    } else if recipe.roots == Roots::Table && recipe.has_plan() {
        draft.add_array("number", "roots");
        draft.setup.push(fill_roots(
            recipe,
            "@roots",
            if is_sign_in_table(recipe) {
                "sign * "
            } else {
                ""
            },
        ));
        draft
            .stages
            .before_reading
            .push("const number *roots = @roots;".into());
    }
}

/// Defines `w`, and `spare` if the core needs it.
fn add_scratch(draft: &mut Draft) {
    let recipe = draft.recipe;
    if recipe.output == Output::Allocated {
        let mut count = bins(recipe).to_owned();
        if recipe.has(Trap::Padding) {
            count = format!("({count} + 15) / 16 * 16");
        }
        draft.stages.before_reading.push(format!(
            "sample *out = (sample *)calloc({count}, 2 * sizeof *out);"
        ));
    }

    let mut arrays = Vec::new();
    if recipe.works_in_output() {
        draft
            .stages
            .before_reading
            .push(format!("number *w = {};", output(recipe)));
    } else {
        arrays.push("w");
    }
    if recipe.needs_spare() {
        arrays.push("spare");
    }

    for name in arrays {
        let definition = match recipe.scratch {
            Scratch::Stack => format!("number {name}[2 * LIB_LIMIT];"),
            Scratch::Static => format!("static number {name}[2 * LIB_LIMIT];"),
            Scratch::Container => {
                draft.helpers.push(format!(
                    "#include <vector>\nstatic std::vector<number> {name}_store;"
                ));
                format!("{name}_store.resize(2 * n);\nnumber *{name} = {name}_store.data();")
            }
            Scratch::Heap => {
                draft.stages.before_return.push(format!("free({name});"));
                format!("number *{name} = (number *)malloc(2 * n * sizeof(number));")
            }
            Scratch::Plan => {
                draft.add_array("number", name);
                format!("number *{name} = @{name};")
            }
        };
        draft.stages.before_reading.push(definition);
    }
}

fn add_scale(draft: &mut Draft) {
    if draft.recipe.sample == Sample::Q15 || draft.dice.percent(60) {
        return;
    }
    let scale = draft
        .dice
        .pick(&["1.0 / n", "1 / sqrt(n)", "sign > 0 ? 1.0 / n : 1"]);
    draft
        .stages
        .on_bins
        .push(format!("const number scale = (number)({scale});"));
    draft
        .stages
        .on_bins
        .push(block(EACH_NUMBER, "w[i] *= scale;"));
}

fn bins(recipe: &Recipe) -> &'static str {
    if recipe.is_real { "n / 2 + 1" } else { "n" }
}

/// The real and the imaginary part of complex number `index` in one of the caller's arrays.
fn parts(recipe: &Recipe, array: &str, index: &str) -> [String; 2] {
    if recipe.is_split {
        [format!("{array}[{index}]"), format!("{array}_im[{index}]")]
    } else {
        [
            format!("{array}[2 * {index}]"),
            format!("{array}[2 * {index} + 1]"),
        ]
    }
}

fn gather(draft: &Draft) -> String {
    let recipe = draft.recipe;
    if recipe.output == Output::InPlace && recipe.works_in_output() {
        return String::new();
    }
    let index = if recipe.has_stride { "i * stride" } else { "i" };
    let [re, im] = if recipe.is_real {
        [format!("in[{index}]"), "0".into()]
    } else {
        parts(recipe, input(recipe), index)
    };
    block(
        &draft.gathering_loop,
        &format!("w[2 * i] = {re};\nw[2 * i + 1] = {im};"),
    )
}

fn scatter(recipe: &Recipe) -> String {
    if recipe.works_in_output() {
        return String::new();
    }
    let index = if recipe.has_stride && recipe.output == Output::InPlace {
        "i * stride"
    } else {
        "i"
    };
    let [re, im] = parts(recipe, output(recipe), index);
    let each_bin = format!("for (int i = 0; i < {}; i++)", bins(recipe));
    block(
        &each_bin,
        &format!("{re} = (sample)w[2 * i];\n{im} = (sample)w[2 * i + 1];"),
    )
}

/// The statements that transform `w`. The functions that they call are added to the draft.
fn core(draft: &mut Draft) -> String {
    let recipe = draft.recipe;
    let (root, parameters, arguments) = if recipe.roots == Roots::Computed {
        let (cosine, sine) = (
            root_part(recipe, "cos", "turn"),
            root_part(recipe, "sin", "turn"),
        );
        (
            format!("number c = {cosine}, s = sign * {sine};"),
            ", int sign",
            ", sign",
        )
    } else {
        let root = "number c = roots[2 * turn], s = sign * roots[2 * turn + 1];";
        (
            root.into(),
            ", int sign, const number *roots",
            ", sign, roots",
        )
    };

    let mut helpers = String::new();
    let mut statements = match recipe.core {
        Core::Radix2 if recipe.sample == Sample::Q15 => format!("{REVERSAL}{Q15}"),
        Core::Radix2 => format!("{REVERSAL}{RADIX2}"),
        Core::Stockham => STOCKHAM.into(),
        Core::MixedRadix => MIXED_RADIX.into(),
        Core::Quadratic => QUADRATIC.into(),
        Core::Recursive => {
            helpers = RECURSIVE
                .replace("$core_parameters", parameters)
                .replace("$core_arguments", arguments);
            format!("memcpy(spare, w, 2 * n * sizeof *w);\nhalve(w, spare, n, n{arguments});")
        }
    };

    if recipe.has_habit(Habit::LoopPragmas) {
        statements = format!("\n{statements}").replace("\nfor", "\n#pragma GCC unroll 2\nfor");
    }

    // Without a plan, the core is what the second file holds.
    let is_apart = recipe.has_core_function && recipe.has_second_file && !recipe.has_plan();
    if recipe.has_core_function {
        let (spare_parameter, spare) = if recipe.needs_spare() {
            (", number *spare", ", spare")
        } else {
            ("", "")
        };
        let head = format!("void butterflies(number *w{spare_parameter}, int n{parameters})");
        if is_apart {
            draft.private.push(format!("{head};"));
        }
        helpers += &format!(
            "\n{}{head}\n{{\n{statements}\n}}",
            if is_apart { "" } else { "static " }
        );
        statements = format!("butterflies(w{spare}, n{arguments});");
    }

    let place = if is_apart {
        &mut draft.second_file
    } else {
        &mut draft.helpers
    };
    place.push(helpers.replace("$root", &root));
    statements.replace("$root", &root)
}

/// Joins the stages into the function `run`.
pub fn define(draft: &mut Draft) {
    let recipe = draft.recipe;
    let (check, core) = (refusals::argument_check(draft), core(draft));
    let (result, last) = if recipe.output == Output::Allocated {
        ("sample *", "return out;")
    } else if recipe.has_habit(Habit::ReturnsStages) {
        (
            "int",
            "int stages = 0;\nwhile (1 << stages < n) stages++;\nreturn stages;",
        )
    } else if draft.returns_status {
        (
            "int",
            draft.dice.pick(&["return 0;", "return 1;", "return n;"]),
        )
    } else {
        ("void", "")
    };

    let stages = &draft.stages;
    let body = [
        if recipe.has_plan() {
            "const int n = @n;".into()
        } else if recipe.has_habit(Habit::LengthByPointer) {
            "const int n = *length;".into()
        } else {
            String::new()
        },
        stages.before_size_check.join("\n"),
        check,
        stages.checks.join("\n"),
        stages.before_reading.join("\n"),
        gather(draft),
        stages.on_samples.join("\n"),
        core,
        stages.on_bins.join("\n"),
        scatter(recipe),
        stages.before_return.join("\n"),
        last.into(),
    ];
    let parameters: Vec<&String> = draft
        .parameters
        .iter()
        .map(|parameter| &parameter.declaration)
        .collect();
    let parameters = text::list(&parameters);
    draft.add_function(result, "run", &parameters, &body.join("\n"));
}
