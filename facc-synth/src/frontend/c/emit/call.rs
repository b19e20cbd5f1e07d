//! The two functions of an adapter that take a call for one spec: a quick look inline, and then the rest.

use super::code;
use super::code::Code;
use crate::ir::Type;
use crate::operator::Dimension;
use crate::spec::{RESULT, Role};

impl Code<'_> {
    /// Everything but the entry point.
    pub fn functions(&self) -> Vec<String> {
        let spec = self.spec;
        let parts = [
            (!spec.guarded.is_empty()).then(|| self.globals_function()),
            (spec.states().is_none() && !spec.domain.is_certain
                || self.has_patterns()
                || spec.interface.is_grid() && spec.domain.trials)
                .then(|| self.verified_function()),
            (!spec.domain.trials && !spec.extras().is_empty()).then(|| self.listed_function()),
            (!self.flags().is_empty()).then(|| self.mode_function()),
            Some(self.job_function()),
            self.engine_function(),
            self.has_trials().then(|| self.trial_function()),
            Some(self.fast_function()),
            Some(self.take_function()),
        ];
        parts.into_iter().flatten().collect()
    }

    /// The parameters of `facc_fast`, as declarations or as arguments. Tables tell the size and mode themselves.
    fn fast_parameters(&self, declared: bool) -> Vec<String> {
        let word = |declaration: String, name: &str| {
            if declared {
                declaration
            } else {
                name.to_owned()
            }
        };
        let is_told = self.spec.states().is_none();
        let own = [
            self.has_result()
                .then(|| word(self.result().declare("*result"), "result")),
            (is_told && self.groups.len() > 1).then(|| word("int mode".into(), "mode")),
            is_told.then(|| word("size_t points".into(), "points")),
        ];
        own.into_iter()
            .flatten()
            .chain(
                self.given()
                    .into_iter()
                    .map(|port| word(self.declare(port), &self.names[port])),
            )
            .collect()
    }

    /// Statements that find the other dimensions, and the faults of a call that says two different things.
    fn dimensions(&self) -> (String, Vec<String>) {
        let is_matched = self.spec.states().is_some();
        let others = self
            .sizes(Dimension::Points)
            .into_iter()
            .skip(usize::from(!is_matched));
        let (mut text, mut faults) = (
            String::new(),
            others
                .map(|size| format!("{size} != points"))
                .collect::<Vec<_>>(),
        );
        for dimension in self.spec.extras() {
            let (name, mut sizes) = (code::name(dimension), self.sizes(dimension));
            let is_prepared = self.spec.modes[0]
                .recipe
                .setup_arguments()
                .any(|argument| argument.dimension() == Some(dimension));
            sizes.extend(
                (is_matched
                    && dimension == Dimension::Rows
                    && (is_prepared || self.spec.interface.is_grid()))
                .then(|| "state->rows".into()),
            );
            text += &format!("    size_t {name} = {};\n", sizes[0]);
            faults.extend(sizes[1..].iter().map(|size| format!("{size} != {name}")));
        }
        (text, faults)
    }

    fn fast_function(&self) -> String {
        let (spec, suffix) = (self.spec, &self.suffix);
        let mut text =
            "/* Runs the call on the back end, or returns 0 with nothing written. */\n".to_owned();
        text += &code::call(
            0,
            &format!("FACC_OUTLINE int facc_fast{suffix}"),
            &self.fast_parameters(true),
            "\n{",
        );
        text.extend(spec.states().map(|states| self.matching(states)));
        let (dimensions, disagreements) = self.dimensions();
        text += &dimensions;
        let same: Vec<String> = self
            .aliases()
            .iter()
            .map(|(output, input)| format!("{} == {}", self.array(*output), self.array(*input)))
            .collect();
        if !same.is_empty() {
            text += &code::chain("    int aliased = ", &same, "&&", ";");
        }
        let globals =
            (!spec.guarded.is_empty()).then(|| format!("!facc_tables_unchanged{suffix}()"));
        text += &code::refuse(
            &[
                disagreements,
                self.shape_faults(),
                self.pointer_faults(),
                globals.into_iter().collect(),
            ]
            .concat(),
        );
        text.extend(spec.states().map(|_| self.clearance()));
        text.extend(self.has_trials().then(|| self.trial_call()));

        let new: Vec<usize> = self
            .ports()
            .filter(|(_, port)| port.is_new())
            .map(|(index, _)| index)
            .collect();
        for &port in &new {
            let array = spec
                .interface
                .arrays
                .iter()
                .position(|array| array.port == port);
            let bytes = if let Role::NewRecord(bytes) = spec.interface.ports[port].role {
                bytes.to_string()
            } else {
                self.bytes(array.unwrap_or(0))
            };
            text += &format!("    void *{} = facc_allocate({bytes});\n", self.names[port]);
        }
        text += &self.job_statement();
        let links = new
            .iter()
            .filter(|port| spec.interface.ports[**port].within != Some((RESULT, 0)))
            .map(|port| (*port, self.names[*port].clone()));
        let conjugation = match self
            .by_mode(|mode| u8::from(mode.dft().conjugated).to_string())
            .as_str()
        {
            "0" => String::new(),
            "1" => "    facc_conjugate(&job);\n".into(),
            condition => format!("    if ({condition})\n        facc_conjugate(&job);\n"),
        };
        let stores: String = links
            .chain(self.stores())
            .map(|(port, value)| format!("    {} = {value};\n", self.field(port)))
            .collect();
        let stores = conjugation + &stores;
        let result = if self.has_result() {
            format!("    *result = {};\n", self.returned())
        } else {
            String::new()
        };
        let (runs, run) = (self.runs().len(), self.runs().join(" || "));
        if new.is_empty() && stores.is_empty() {
            return format!("{text}{result}    return {run};\n}}\n");
        }
        let failed = if runs > 1 {
            format!("!({run})")
        } else {
            format!("!{run}")
        };
        let faults: Vec<String> = new
            .iter()
            .map(|port| format!("!{}", self.names[*port]))
            .chain([failed])
            .collect();
        text += &code::chain("    if (", &faults, "||", ") {");
        text.extend(
            new.iter()
                .map(|port| format!("        facc_release({});\n", self.names[*port])),
        );
        format!("{text}        return 0;\n    }}\n{stores}{result}    return 1;\n}}\n")
    }

    /// The parameters of `facc_take`, as declarations.
    pub fn take_parameters(&self) -> Vec<String> {
        let parameters = (0..self.plan.signature.parameters.len()).map(|port| self.declare(port));
        self.has_result()
            .then(|| self.result().declare("*result"))
            .into_iter()
            .chain(parameters)
            .collect()
    }

    fn take_function(&self) -> String {
        let mut text =
            "/* Gives 1 if the call was run, -1 if its flags are not for this function, and otherwise 0. */\n"
                .to_owned();
        text += &code::call(
            0,
            &format!("FACC_INLINE int facc_take{}", self.suffix),
            &self.take_parameters(),
            "\n{",
        );
        for index in self.given() {
            let (port, name) = (&self.spec.interface.ports[index], &self.names[index]);
            if let Some((parent, offset)) = port.within {
                let is_inline = matches!(port.role, Role::Inline(_));
                let value = if is_inline {
                    format!("(char *){} + {offset}", self.names[parent])
                } else {
                    self.field(index)
                };
                text += &format!("    {} = {value};\n", self.declare(index));
            }
            let has_members = self
                .ports()
                .any(|(_, member)| member.within.is_some_and(|(parent, _)| parent == index));
            if has_members
                && matches!(
                    (&port.role, &port.slot.kind),
                    (Role::Record(_) | Role::Made, Type::Pointer(_))
                )
            {
                text += &code::refuse(&[format!("!{name}")]);
            }
        }
        let mut start = format!("return facc_fast{}", self.suffix);
        if self.spec.states().is_none() {
            text.extend((!self.flags().is_empty()).then(|| {
                format!(
                    "    int mode = {};\n    if (mode < 0)\n        return -1;\n",
                    self.mode_call()
                )
            }));
            text += &format!(
                "    size_t points = {};\n",
                self.sizes(Dimension::Points)[0]
            );
            if !self.spec.domain.is_certain {
                start = format!(
                    "return {}(points) && facc_fast{}",
                    self.size_test(),
                    self.suffix
                );
            }
        }
        text + &code::call(4, &start, &self.fast_parameters(false), ";\n}")
    }
}
