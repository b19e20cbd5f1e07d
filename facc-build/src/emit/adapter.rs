//! One adapter: a C file that includes nothing of the user's, so that no macro of theirs can change it.

use super::code::{self, Code, WIDTH};
use crate::plan::{Plan, Scope};
use crate::{text, words};

/// `convention` is what the original computes, in words.
pub(crate) fn adapter(plan: &Plan, convention: &str) -> String {
    let code = Code::new(plan);
    let parts = [
        Some(code.head(convention)),
        Some(code.declarations()),
        (!plan.tables.is_empty()).then(|| code.tables_function()),
        Some(code.verified_function()),
        code.has_flags().then(|| code.mode_function()),
        Some(code.job_function()),
        plan.spec.domain.family.map(|_| code.trial_function()),
        Some(code.fast_function()),
        Some(code.entry_function()),
    ];
    parts.into_iter().flatten().collect::<Vec<_>>().join("\n")
}

impl Code<'_> {
    fn head(&self, convention: &str) -> String {
        let (signature, domain) = (self.plan.signature, &self.plan.spec.domain);
        let file = std::path::Path::new(&signature.file).file_name().unwrap_or_default().to_string_lossy();
        let paragraphs = [
            format!("FACC's adapter for `{}`, at line {} of {file}.", signature.name, signature.line),
            format!("Found: {convention}"),
            format!("Sizes: {}.", words::range(&self.plan.spec.frame, domain)),
            format!(
                "Checked: samples steer no branch, index or call; it is linear; it is the DFT; and this file agrees \
                 with it at each listed size, in one sequence of calls{}. Any other size, flag, overlap or null \
                 pointer, and samples that are not finite or are beyond 2^{} either way, go to the original.",
                if self.plan.spec.stateful { "; its private state changes no result" } else { "" },
                domain.range
            ),
        ];
        let wrapped = paragraphs.map(|paragraph| text::wrap(text::c_comment(&paragraph).split(' '), WIDTH, " * "));
        format!("/* {}\n */\n#include \"facc.h\"\n", wrapped.join("\n *\n * "))
    }

    fn declarations(&self) -> String {
        let unit = if self.plan.spec.frame.real { "/* `points` counts pairs of samples. */\n" } else { "" };
        let mut text = code::call(0, &self.result().declare(&self.plan.original), &self.parameters(), ";");
        if self.hides_original() {
            text += &code::call(
                0,
                &format!("FACC_INLINE {}", self.result().declare("facc_original")),
                &self.parameters(),
                "",
            );
            let keyword = if self.has_result() { "return " } else { "" };
            text += &format!("{{\n    {keyword}{}({});\n}}\n", self.plan.original, self.names.join(", "));
        }
        let (library, name) = (text::c_string(self.plan.library), text::c_string(&self.plan.signature.name));
        format!("{text}FACC_COUNTER(facc_calls, {library}, {name});\n{unit}")
    }

    /// The parameters of `facc_fast`, as declarations or as arguments. `result` is the argument for the result.
    fn fast_parameters(&self, result: Option<&str>) -> Vec<String> {
        let own = [
            self.has_result().then(|| result.map_or(self.result().declare("*result"), str::to_owned)),
            (self.groups.len() > 1).then(|| if result.is_some() { "mode" } else { "int mode" }.to_owned()),
            Some(if result.is_some() { "points" } else { "size_t points" }.to_owned()),
        ];
        own.into_iter().flatten().chain(if result.is_some() { self.names.clone() } else { self.parameters() }).collect()
    }

    fn fast_function(&self) -> String {
        let (spec, (kind, run)) = (&self.plan.spec, self.job_names());
        let refuse = |faults: &[String]| code::chain("    if (", faults, "||", ")\n        return 0;");
        let mut text = "/* Runs the call on the back end, or returns 0 with nothing written. */\n".to_owned();
        text += &code::call(0, "FACC_OUTLINE int facc_fast", &self.fast_parameters(None), "\n{");
        let agreement = self.lengths().into_iter().skip(1).map(|length| format!("{length} != points"));
        let tables = (!self.plan.tables.is_empty()).then(|| "!facc_tables_unchanged()".to_owned());
        let name = |index: &usize| self.array(&spec.frame.arrays[*index]);
        let same: Vec<String> =
            self.twins().iter().map(|(output, input)| format!("{} == {}", name(output), name(input))).collect();
        if !same.is_empty() {
            text += &code::chain("    int aliased = ", &same, "&&", ";");
        }
        text += &refuse(&agreement.chain(self.pointer_faults()).chain(tables).collect::<Vec<_>>());
        if spec.domain.family.is_some() {
            text += &self.trial_call();
        }
        if spec.frame.allocates() {
            let bytes = code::bytes(&spec.frame.arrays[spec.frame.output.re.array]);
            text += &format!("    void *done = facc_allocate({bytes});\n    if (!done)\n        return 0;\n");
            text += &format!("    {kind} job = {};\n    if (!{run}(&job)) {{\n", self.job_call("done"));
            return text
                + "        facc_release(done);\n        return 0;\n    }\n    *result = done;\n    return 1;\n}\n";
        }
        text += &format!("    {kind} job = {};\n", self.job_call(""));
        if self.has_result() {
            text += &format!("    *result = {};\n", self.returned(""));
        }
        text + &format!("    return {run}(&job);\n}}\n")
    }

    fn entry_function(&self) -> String {
        let flags: Vec<&str> = self.flags().into_iter().map(|index| self.names[index].as_str()).collect();
        let length = &self.lengths()[0];
        let size = match self.has_flags() {
            true => format!(
                "    int mode = facc_mode({});\n    size_t points = mode < 0 ? 0 : {length};\n",
                flags.join(", ")
            ),
            false => format!("    size_t points = {length};\n"),
        };
        let admitted = self.size_test();
        let attempt = |result: &str| {
            let start = format!("int done = {admitted}(points) && facc_fast");
            let fast = code::call(4, &start, &self.fast_parameters(Some(result)), ";");
            format!("{size}{fast}    FACC_COUNT(facc_calls, done);\n")
        };
        let original = self.original(&self.names);
        if self.plan.scope == Scope::Routed {
            let head = code::call(0, &self.result().declare(&self.plan.symbol), &self.parameters(), "\n{");
            return match self.has_result() {
                true => format!(
                    "{head}    {};\n{}    return done ? result : {original};\n}}\n",
                    self.result().declare("result"),
                    attempt("&result")
                ),
                false => format!("{head}{}    if (!done)\n        {original};\n}}\n", attempt("")),
            };
        }
        let result = self.has_result().then(|| self.result().declare("*result"));
        let head = code::call(
            0,
            &format!("int {}", self.plan.symbol),
            &result.into_iter().chain(self.parameters()).collect::<Vec<_>>(),
            "\n{",
        );
        if !self.plan.nests {
            let comment =
                "/* Unless `facc_held` is set, the original calls this first, and goes on if it returns 0. */";
            return format!("{comment}\n{head}{}    return done;\n}}\n", attempt("result"));
        }
        let store = if self.has_result() { "*result = " } else { "" };
        let (state, inside, hold, release) = match self.has_flags() {
            true => (
                "static FACC_THREAD_LOCAL int facc_inside;\n\n",
                "    if (facc_inside)\n        return 0;\n",
                "/* With other flags it may be a loop around other transforms, which can still gain. */\n        \
                 facc_inside = 1, facc_held = mode >= 0;",
                "facc_inside = facc_held = 0;",
            ),
            false => ("", "", "facc_held = 1;", "facc_held = 0;"),
        };
        format!(
            "{state}/* Unless `facc_held` is set, the original calls this first, and goes on if it returns 0. A fallback\n   \
             holds the guards inside it, so that the result is the original's to the last bit. */\n\
             {head}{inside}{}    if (!done) {{\n        {hold}\n        \
             {store}{original};\n        {release}\n    }}\n    return 1;\n}}\n",
            attempt("result")
        )
    }
}
