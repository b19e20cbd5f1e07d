//! The first-call check of an adapter: the original against the back end, on private buffers.

use super::code;
use super::code::Code;
use crate::spec::{RESULT, Role};

impl Code<'_> {
    /// The selectors, and the ports that a trial takes from the real call: all but the arrays.
    fn trial_parameters(&self, declared: bool) -> Vec<String> {
        let word = |kind: &str, name: &str| format!("{}{name}", if declared { kind } else { "" });
        let settings = self.given().into_iter().filter(|port| {
            !self
                .spec
                .interface
                .arrays
                .iter()
                .any(|array| array.port == *port)
        });
        let settings = settings.map(|port| {
            if declared {
                self.declare(port)
            } else {
                self.names[port].clone()
            }
        });
        let shape = if declared {
            "const facc_shape *shape".to_owned()
        } else {
            "&shape".to_owned()
        };
        let aliased = (!self.aliases().is_empty()).then(|| word("int ", "aliased"));
        [shape]
            .into_iter()
            .chain(self.selectors(declared))
            .chain(aliased)
            .chain(settings)
            .collect()
    }

    /// Statements that return 0 unless an unverified shape has passed its check.
    pub fn trial_call(&self) -> String {
        let variant = match (self.groups.len() > 1, !self.aliases().is_empty()) {
            (true, true) => "2 * mode + aliased",
            (true, false) => "mode",
            (false, true) => "aliased",
            (false, false) => "0",
        };
        let (suffix, extras) = (&self.suffix, self.spec.extras().into_iter().map(code::name));
        let mut unverified = self
            .spec
            .domain
            .family
            .as_ref()
            .map(|_| format!("!facc_verified{suffix}(points)"));
        let (mut variant, mut refusal) = (variant.to_owned(), "\n            return 0;");
        if self.has_patterns() {
            // Tables that are new may be those of another mode.
            unverified = Some("state->serial".into());
            variant = format!("64 * state->serial + {variant}").replace(" + 0", "");
            refusal = " {\n            modes &= ~(1u << state->mode);\n            goto again;\n        }";
        }
        let condition = match self.irregularities() {
            Some(terms) => code::chain(
                "    if (",
                &unverified.into_iter().chain(terms).collect::<Vec<_>>(),
                "||",
                ") {",
            ),
            None => "    {\n".into(),
        };
        format!(
            "{}        facc_shape shape = {{{{{}}}}};\n        int verdict = facc_verdict(&facc_tried{suffix}, &shape);\n        \
             if (verdict == FACC_UNTRIED)\n{}        if (verdict != FACC_PASSED){refusal}\n    }}\n",
            condition,
            [variant, "points".into()]
                .into_iter()
                .chain(extras.map(String::from))
                .collect::<Vec<_>>()
                .join(", "),
            code::call(
                12,
                &format!("verdict = facc_try{suffix}"),
                &self.trial_parameters(false),
                ";"
            )
        )
    }

    /// Private arrays, and private copies of the structs that lead to them.
    fn stand_ins(&self) -> String {
        let (interface, aliases, mut text) = (&self.spec.interface, self.aliases(), String::new());
        let mut arrays: Vec<usize> = (0..interface.arrays.len()).collect();
        arrays.sort_by_key(|index| interface.output.uses(*index));
        for index in arrays {
            let alias = aliases.iter().find(|(output, _)| *output == index);
            let alias = alias.map_or(String::new(), |(_, input)| {
                format!("aliased ? {} : ", self.array(*input))
            });
            let constructor = if interface.is_pointed(index) {
                format!("rows(trial, {}, ", self.rows())
            } else {
                "buffer(trial, ".into()
            };
            let scratch = u8::from(interface.arrays[index].scratch);
            let is_longer = |output: usize| {
                interface.arrays[output].extent.at(2) > interface.arrays[index].extent.at(2)
            };
            let longer = aliases
                .iter()
                .find(|(output, input)| *input == index && is_longer(*output));
            let longer = longer.map_or(String::new(), |(output, _)| {
                format!("aliased ? {} : ", self.bytes(*output))
            });
            text += &format!(
                "    void *{} = {alias}facc_trial_{constructor}{longer}{}, {scratch});\n",
                self.array(index),
                self.bytes(index)
            );
        }
        for (index, port) in self.ports() {
            let name = &self.names[index];
            match port.role {
                Role::Record(bytes) => {
                    text += &format!("    {name} = facc_trial_copy(trial, {name}, {bytes});\n")
                }
                Role::Outlet { .. } => {
                    text +=
                        &format!("    {name} = facc_trial_copy(trial, {name}, sizeof(void *));\n")
                }
                _ => {}
            }
        }
        text
    }

    /// The address and the size of a member, as arguments.
    fn extent(&self, port: usize) -> String {
        let member = &self.spec.interface.ports[port];
        let (parent, offset) = member.within.unwrap_or_default();
        let kind = if member.slot.kind.is_number() {
            member.slot.kind.declare("")
        } else {
            "void *".into()
        };
        format!("(char *){} + {offset}, sizeof({kind})", self.names[parent])
    }

    /// One call of the original, and what it must have given back.
    fn round(&self) -> String {
        let (interface, mut text, mut checks) = (&self.spec.interface, String::new(), Vec::new());
        let is_copied = |port: usize| {
            interface
                .ports
                .get(port)
                .is_some_and(|port| matches!(port.role, Role::Record(_) | Role::Outlet { .. }))
        };
        for (index, port) in self
            .ports()
            .filter(|(_, port)| port.within.is_some_and(|(parent, _)| is_copied(parent)))
        {
            let value = match port.role {
                Role::Samples(_) | Role::Rows(_) | Role::Record(_) => {
                    format!("(void *){}", self.names[index])
                }
                Role::Number if port.slot.kind.counts().is_some() => {
                    let ((parent, offset), bytes) = (
                        port.within.unwrap_or_default(),
                        port.slot.kind.counts().unwrap_or(0),
                    );
                    let [record, data, length] =
                        [parent, index - 1, index].map(|port| &self.names[port]);
                    text += &format!(
                        "FACC_FIELD(size_t, {record}, {offset}) = (size_t){data} + {bytes} * {length};\n"
                    );
                    continue;
                }
                Role::Number => self.names[index].clone(),
                Role::NewSamples(_) | Role::NewRecord(_) => "NULL".into(),
                _ => continue,
            };
            text += &format!("{} = {value};\n", self.field(index));
        }
        let members = Vec::from_iter(
            self.ports()
                .filter(|(_, it)| it.within.is_some_and(|(parent, _)| is_copied(parent))),
        );
        for &(index, port) in &members {
            if matches!(port.role, Role::Stored | Role::Unused) && port.slot.kind.is_number() {
                text += &format!("facc_trial_spoil({});\n", self.extent(index));
            }
        }
        if (0..interface.ports.len()).any(is_copied) {
            text += "facc_trial_watch(trial);\n";
        }

        let returns_block = self
            .ports()
            .any(|(_, port)| port.is_new() && port.within == Some((RESULT, 0)));
        text += &match (returns_block, self.has_result()) {
            (true, _) => format!("void *made = (void *){};\n", self.original()),
            (_, true) => format!("passed = {} == ({});\n", self.original(), self.returned()),
            _ => format!("{};\n", self.original()),
        };
        let block = |port: usize| {
            if interface.ports[port].within == Some((RESULT, 0)) {
                "made".to_owned()
            } else {
                self.field(port)
            }
        };
        let records: Vec<usize> = self
            .ports()
            .filter(|(_, port)| matches!(port.role, Role::NewRecord(_)))
            .map(|(index, _)| index)
            .collect();
        for &record in &records {
            text += &format!("void *{} = {};\n", self.names[record], block(record));
            checks.push(self.names[record].clone());
        }
        let stores = self.stores();
        for &(index, port) in &members {
            if port.is_new() || stores.iter().any(|(stored, _)| *stored == index) {
                text += &format!("facc_trial_excuse(trial, {});\n", self.extent(index));
            }
        }

        checks.extend(
            stores
                .iter()
                .map(|(port, value)| format!("{} == ({value})", self.field(*port))),
        );
        let kept = self.ports().filter(|(index, port)| {
            port.role == Role::Number
                && port.within.is_some()
                && stores.iter().all(|(set, _)| set != index)
        });
        checks.extend(
            kept.map(|(index, _)| format!("{} == {}", self.field(index), self.names[index])),
        );
        let new = (0..interface.arrays.len()).filter(|index| interface.port(*index).is_new());
        checks.extend(new.map(|index| {
            format!(
                "facc_trial_adopt({}, {}, {})",
                self.array(index),
                block(interface.arrays[index].port),
                self.bytes(index)
            )
        }));
        let tolerance = &self.spec.domain.tolerance;
        checks.push(format!(
            "facc_trial_judge(trial, &job, facc_tolerance({:e}, {:e}, points))",
            tolerance.least, tolerance.per_point
        ));
        text += &code::chain(
            "passed = ",
            &[&["passed".to_owned()][..], &checks].concat(),
            "&&",
            ";",
        );
        text + &records
            .iter()
            .map(|record| format!("facc_release({});\n", self.names[*record]))
            .collect::<String>()
    }

    pub fn trial_function(&self) -> String {
        let (spec, suffix, range) = (self.spec, &self.suffix, self.spec.domain.range);
        let (comment, powers) = match (spec.maybe_nonlinear, spec.stateful || spec.writes_tables) {
            (true, _) => (
                "    /* A faint product of samples shows at the ends of the range. */\n",
                vec![0, range - 1, -range],
            ),
            (_, true) => (
                "    /* The first call may build a table, and the second use it. */\n",
                vec![0, 0],
            ),
            _ => ("", vec![0]),
        };
        let (open, close) = match self.plan.signature.cpp {
            Some(_) => (
                "    facc_trial *unfinished FACC_FINALLY(facc_trial_abandon) = trial;\n",
                "    unfinished = NULL;\n",
            ),
            None => ("", ""),
        };
        format!(
            "static facc_verdicts facc_tried{suffix};\n\n\
             /* Compares the original with the back end on private noise and an impulse, once for each shape and setting. */\n{}    \
             facc_trial *trial = facc_trial_begin();\n    if (!trial)\n        return FACC_REFUSED;\n{}{}{comment}    \
             int passed = 1, powers[] = {{{}, FACC_IMPULSE}};\n    facc_held++;\n{open}    \
             for (int round = 0; passed && round < {}; round++) {{\n        \
             if (!(passed = facc_trial_arm(trial, &job, powers[round])))\n            break;\n{}    }}\n{close}    \
             facc_held--;\n    return facc_trial_end(trial, &facc_tried{suffix}, shape, passed);\n}}\n",
            code::call(
                0,
                &format!("FACC_OUTLINE int facc_try{suffix}"),
                &self.trial_parameters(true),
                "\n{"
            ),
            self.stand_ins(),
            self.job_statement(),
            powers
                .iter()
                .map(i32::to_string)
                .collect::<Vec<_>>()
                .join(", "),
            powers.len() + 1,
            self.round()
                .lines()
                .map(|line| format!("        {line}\n"))
                .collect::<String>()
        )
    }
}
