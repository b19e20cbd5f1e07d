//! The first-call check of an adapter: the original against the back end, on private buffers.

use super::code::{self, Code};
use crate::spec::Argument;

impl Code<'_> {
    /// The parameters that a trial takes from the real call: all but the arrays.
    fn settings(&self) -> Vec<usize> {
        (0..self.names.len()).filter(|index| self.arguments()[*index] != Argument::Array).collect()
    }

    /// `points`, and `mode` and `aliased` where there is a choice, as declarations or as arguments.
    fn selectors(&self, declared: bool) -> Vec<String> {
        let all = [
            (true, "size_t ", "points"),
            (self.groups.len() > 1, "int ", "mode"),
            (!self.twins().is_empty(), "int ", "aliased"),
        ];
        all.iter()
            .filter(|(used, ..)| *used)
            .map(|(_, kind, name)| format!("{}{name}", if declared { kind } else { "" }))
            .collect()
    }

    fn variant(&self) -> &'static str {
        match (self.groups.len() > 1, !self.twins().is_empty()) {
            (true, true) => "2 * mode + aliased",
            (true, false) => "mode",
            (false, true) => "aliased",
            (false, false) => "0",
        }
    }

    /// Statements that return 0 unless an unverified size has passed its check.
    pub fn trial_call(&self) -> String {
        let arguments =
            [self.selectors(false), self.settings().iter().map(|index| self.names[*index].clone()).collect()].concat();
        format!(
            "    if (!facc_verified(points)) {{\n        int verdict = facc_verdict(&facc_tried, points, {});\n        \
             if (verdict == FACC_UNTRIED)\n{}        if (verdict != FACC_PASSED)\n            return 0;\n    }}\n",
            self.variant(),
            code::call(12, "verdict = facc_try", &arguments, ";")
        )
    }

    pub fn trial_function(&self) -> String {
        let (spec, twins) = (&self.plan.spec, self.twins());
        let parameters =
            [self.selectors(true), self.settings().iter().map(|index| self.declare(*index)).collect()].concat();
        let mut text = "static facc_verdicts facc_tried;\n\n".to_owned();
        text += "/* Compares the original with the back end on a private signal, once for each size and setting. */\n";
        text += &code::call(0, "FACC_OUTLINE int facc_try", &parameters, "\n{");
        text += "    facc_trial *trial = facc_trial_begin();\n    if (!trial)\n        return FACC_REFUSED;\n";
        let mut arrays: Vec<_> = spec.frame.passed().collect();
        arrays.sort_by_key(|(index, _)| spec.frame.output.uses(*index));
        for (index, array) in arrays {
            let twin = twins.iter().find(|(output, _)| *output == index);
            let twin = twin
                .map_or(String::new(), |(_, input)| format!("aliased ? {} : ", self.array(&spec.frame.arrays[*input])));
            let (kind, name, bytes) = (array.scalar.c_name(), self.array(array), code::bytes(array));
            text += &format!(
                "    {kind} *{name} = {twin}facc_trial_buffer(trial, {bytes}, {});\n",
                u8::from(array.scratch)
            );
        }
        let tolerance =
            format!("facc_tolerance({:e}, {:e}, points)", spec.domain.tolerance.least, spec.domain.tolerance.per_point);
        let (judge, original) = (format!("facc_trial_judge(trial, &job, {tolerance})"), self.original(&self.names));
        let mut round = "passed = facc_trial_arm(trial, &job);\n".to_owned();
        if spec.frame.allocates() {
            let bytes = code::bytes(&spec.frame.arrays[spec.frame.output.re.array]);
            round += &format!("void *result = passed ? (void *){original} : NULL;\n");
            round += &format!("if (result)\n    job = {};\n", self.job_call("result"));
            round += &code::chain("passed = ", &[format!("facc_trial_owns(result, {bytes})"), judge], "&&", ";");
            round += "facc_release(result);\n";
        } else if self.has_result() {
            round += &code::chain(
                "passed = ",
                &["passed".into(), format!("{original} == ({})", self.returned("")), judge],
                "&&",
                ";",
            );
        } else {
            round += &format!("if (passed)\n    {original};\npassed = passed && {judge};\n");
        }
        let indent = |by: usize| round.lines().map(|line| format!("{}{line}\n", " ".repeat(by))).collect::<String>();
        let first_array = self.array(&spec.frame.arrays[spec.frame.input.re.array]);
        text +=
            &format!("    facc_dft job = {};\n    facc_held++;\n", self.job_call(&format!("(void *){first_array}")));
        text += &match spec.stateful {
            true => format!(
                "    /* The first call may build a table, and the second use it. */\n    int passed = 1;\n    \
                 for (int round = 0; passed && round < 2; round++) {{\n{}    }}\n",
                indent(8)
            ),
            false => format!("    int {}", indent(4).trim_start()),
        };
        text + &format!(
            "    facc_held--;\n    return facc_trial_end(trial, &facc_tried, points, {}, passed);\n}}\n",
            self.variant()
        )
    }
}
