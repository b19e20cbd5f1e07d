//! One adapter: a C file that includes nothing of the user's, so that no macro of theirs can change it.

use super::code::{Code, WIDTH};
use super::{code, engine, tables};
use crate::backend::plan::{AdapterPlan, Scope};
use crate::ir::Type;
use crate::{describe, ir};
use facc_core::text;

/// `convention` is what the original computes, in words. Also gives the long tables, if there are any,
/// which the adapter includes from `data_file`.
pub(crate) fn adapter(
    plan: &AdapterPlan,
    convention: &str,
    data_file: &str,
) -> (String, Option<String>) {
    let codes: Vec<Code> = (0..plan.specs.len())
        .map(|index| Code::new(plan, index))
        .collect();
    let data = codes.iter().flat_map(|code| {
        [
            code.lists_data(),
            code.windows_data(),
            code.spec
                .states()
                .map_or(String::new(), |states| code.states_data(states)),
            code.patterns_data(),
        ]
    });
    let data: Vec<String> = data.filter(|part| !part.is_empty()).collect();
    let include = if data.is_empty() {
        String::new()
    } else {
        format!("#include {}\n", text::c_string(data_file))
    };
    let parts = [head(plan, convention) + &include, codes[0].declarations()]
        .into_iter()
        .chain(codes.iter().flat_map(Code::functions));
    let adapter = parts
        .chain([entry_function(&codes)])
        .collect::<Vec<_>>()
        .join("\n");
    let comment = format!(
        "/* What was measured of `{}` at each size. */\n\n",
        text::c_comment(&plan.signature.name)
    );
    (
        adapter,
        (!data.is_empty()).then(|| comment + &data.join("\n")),
    )
}

fn head(plan: &AdapterPlan, convention: &str) -> String {
    let (signature, spec) = (plan.signature, &plan.specs[0]);
    let file = std::path::Path::new(&signature.file)
        .file_name()
        .unwrap_or_default()
        .to_string_lossy();
    let (linear, samples) = match spec.interface.is_fixed_point() {
        true => (
            "samples steer nothing but clamps; it is the DFT but for its last bits",
            "loud enough to overflow the original".into(),
        ),
        false => (
            match spec.modes[0].dft().relative {
                None => "samples steer no branch, index or call; it is linear; it is the DFT",
                Some(_) => {
                    "samples steer no branch, index or call; it is linear; it is that transform"
                }
            },
            format!(
                "not finite or are beyond 2^{} either way",
                spec.domain.range
            ),
        ),
    };
    let kept = match &plan.kept_sizes()[..] {
        [] => String::new(),
        sizes => format!("; but not {sizes:?}, at which the tuner found the original faster"),
    };
    let paragraphs = [
        match signature.region.as_ref().map(|region| region.lines) {
            Some([first, last]) => {
                format!(
                    "FACC's adapter for lines {first} to {last} of {file}, in `{}`.",
                    signature.name
                )
            }
            None => format!(
                "FACC's adapter for `{}`, at line {} of {file}.",
                signature.name, signature.line
            ),
        },
        format!("Found: {convention}"),
        format!("Sizes: {}{kept}.", describe::range(&plan.specs)),
        format!(
            "Checked: {linear}; and this file agrees with it at each listed size, in one sequence of calls{}. Any other size, flag, \
             overlap or null pointer, and samples that are {samples}, go to the original.{}",
            if spec.stateful {
                "; its private state changes no result"
            } else {
                ""
            },
            if spec.states().is_some() {
                " So does a call whose plan or tables differ in any byte that the original reads."
            } else {
                ""
            },
        ),
    ];
    let wrapped = paragraphs
        .map(|paragraph| text::wrap(text::c_comment(&paragraph).split(' '), WIDTH, " * "));
    let header = if plan.engine_calls().next().is_none() {
        "facc.h"
    } else {
        "facc_engine.h"
    };
    format!(
        "/* {}\n */\n#include \"{header}\"\n",
        wrapped.join("\n *\n * ")
    )
}

impl Code<'_> {
    /// As the original has them.
    fn parameters(&self) -> Vec<String> {
        self.plan
            .signature
            .parameters
            .iter()
            .zip(&self.names)
            .map(|(slot, name)| slot.kind.declare(name))
            .collect()
    }

    fn declarations(&self) -> String {
        let (plan, count) = (self.plan, self.plan.signature.parameters.len());
        let mut text = ir::definitions(plan.signature.parameters.iter().map(|slot| &slot.kind));
        text += &code::call(
            0,
            &self.result().declare(&plan.original),
            &self.parameters(),
            ";",
        );
        if self.original_name() != plan.original {
            let head = format!(
                "FACC_INLINE {}",
                self.result().declare(self.original_name())
            );
            let keyword = if self.has_result() { "return " } else { "" };
            text += &code::call(0, &head, &self.parameters(), "");
            text += &format!(
                "{{\n    {keyword}{}({});\n}}\n",
                plan.original,
                self.names[..count].join(", ")
            );
        }
        text += &engine::declarations(plan);
        let unit = if plan.specs.iter().any(|spec| spec.interface.is_real()) {
            "/* For real samples, `points` counts pairs. */\n"
        } else {
            ""
        };
        let (library, name) = (
            text::c_string(plan.library),
            text::c_string(&plan.signature.name),
        );
        format!(
            "{text}{}FACC_COUNTER(facc_calls, {library}, {name});\n{unit}",
            tables::declarations(plan)
        )
    }
}

fn entry_function(codes: &[Code]) -> String {
    let (code, plan) = (&codes[0], codes[0].plan);
    let (is_routed, names) = (
        plan.scope == Scope::Routed,
        &code.names[..plan.signature.parameters.len()],
    );
    let address = |by_value: bool, name: &str| {
        format!("{}{name}", if by_value && is_routed { "&" } else { "" })
    };
    let arguments = plan
        .signature
        .parameters
        .iter()
        .zip(names)
        .map(|(slot, name)| address(matches!(slot.kind, Type::Struct(_)), name));
    let arguments: Vec<String> = code
        .has_result()
        .then(|| address(true, "result"))
        .into_iter()
        .chain(arguments)
        .collect();
    let mut attempt = code::call(4, "int done = facc_take", &arguments, ";");
    for other in &codes[1..] {
        attempt += &format!(
            "    if (done <= 0) {{\n{}",
            code::call(
                8,
                &format!("int verdict = facc_take{}", other.suffix),
                &arguments,
                ";"
            )
        );
        attempt += "        done = verdict > done ? verdict : done;\n    }\n";
    }
    attempt += "    FACC_COUNT(facc_calls, done > 0);\n";
    if is_routed {
        let head = code::call(
            0,
            &code.result().declare(&plan.symbol),
            &code.parameters(),
            "\n{",
        );
        let original = format!("{}({})", code.original_name(), names.join(", "));
        return match code.has_result() {
            true => format!(
                "{head}    {};\n{attempt}    return done > 0 ? result : {original};\n}}\n",
                code.result().declare("result")
            ),
            false => format!("{head}{attempt}    if (done <= 0)\n        {original};\n}}\n"),
        };
    }
    let head = code::call(
        0,
        &format!("int {}", plan.symbol),
        &code.take_parameters(),
        "\n{",
    );
    if !plan.nests {
        let comment = "/* Unless `facc_held` is set, the original calls this first, and goes on if it returns 0. */";
        return format!("{comment}\n{head}{attempt}    return done > 0;\n}}\n");
    }
    let (store, original) = (
        if code.has_result() { "*result = " } else { "" },
        code.original(),
    );
    let has_flags = codes.iter().any(|code| !code.flags().is_empty());
    let (state, inside, hold, release) = match has_flags {
        true => (
            "static FACC_THREAD_LOCAL int facc_inside;\n\n",
            "    if (facc_inside)\n        return 0;\n",
            "/* With other flags it may be a loop around other transforms, which can still gain. */\n        \
             facc_inside = 1, facc_held = done == 0;",
            "facc_inside = facc_held = 0;",
        ),
        false => ("", "", "facc_held = 1;", "facc_held = 0;"),
    };
    let finally =
        |flag: &str| format!("int *{flag}_now FACC_FINALLY(facc_let_go) = &{flag};\n        ");
    let flags = ["facc_held", "facc_inside"]
        .into_iter()
        .take(if plan.signature.cpp.is_none() {
            0
        } else {
            1 + usize::from(has_flags)
        });
    let hold = flags.map(finally).collect::<String>() + hold;
    format!(
        "{state}/* Unless `facc_held` is set, the original calls this first, and goes on if it returns 0. A fallback\n   \
         holds the guards inside it, so that the result is the original's to the last bit. */\n\
         {head}{inside}{attempt}    if (done <= 0) {{\n        {hold}\n        \
         {store}{original};\n        {release}\n    }}\n    return 1;\n}}\n"
    )
}
