//! The parts of an adapter that decide whether a call was verified.

use super::code::{self, Code, WIDTH};
use crate::member::Member;
use crate::scan::Type;
use crate::spec::{Argument, Mode};
use crate::{text, words};

impl Code<'_> {
    fn member(&self, member: &Member) -> String {
        let plan = self
            .arguments()
            .iter()
            .position(|argument| *argument == Argument::Plan)
            .map_or("", |index| &self.names[index]);
        let kind = if member.slot.kind.pointee().is_some() { "void *".into() } else { member.slot.kind.declare("") };
        let name = text::c_comment(&member.slot.name);
        match member.via {
            Some(pointer) => {
                format!("FACC_FIELD({kind}, FACC_FIELD(void *, {plan}, {pointer} /* {name} */), {})", member.offset)
            }
            None => format!("FACC_FIELD({kind}, {plan}, {} /* {name} */)", member.offset),
        }
    }

    /// The parameters that the mode depends on.
    pub fn flags(&self) -> Vec<usize> {
        let is_flag = |index: &usize| {
            matches!(self.arguments()[*index], Argument::Integer(_) | Argument::Float(_) | Argument::Plan)
        };
        (0..self.names.len()).filter(is_flag).collect()
    }

    fn conditions(&self, mode: &Mode) -> Vec<String> {
        let flags = mode.recipe.arguments.iter().zip(&self.names).filter_map(|(argument, name)| match argument {
            Argument::Integer(value) => Some(format!("{name} == {value}")),
            Argument::Float(value) => Some(format!("{name} == {value:?}")),
            _ => None,
        });
        let members = mode.key.iter().map(|(member, value)| match &member.slot.kind {
            Type::Integer(integer) => {
                format!("{} == {}", self.member(member), code::integer_literal(*value, integer.signed))
            }
            _ if member.sign_only => format!("{} {} 0", self.member(member), if *value < 0 { '<' } else { '>' }),
            Type::Float(_) => format!("{} == {:?}", self.member(member), f64::from_bits(*value as u64)),
            _ => format!("{} {} NULL", self.member(member), if *value == 0 { "==" } else { "!=" }),
        });
        flags.chain(members).collect()
    }

    pub fn mode_function(&self) -> String {
        let parameters: Vec<String> = self.flags().into_iter().map(|index| self.declare(index)).collect();
        let mut text = "/* Which of the verified settings this is, or -1. */\n".to_owned();
        text += &code::call(0, "FACC_INLINE int facc_mode", &parameters, "\n{");
        for index in self.flags().into_iter().filter(|index| self.arguments()[*index] == Argument::Plan) {
            text += &format!("    if (!{})\n        return -1;\n", self.names[index]);
        }
        let reads_table = self.plan.spec.modes[0].key.iter().any(|(member, _)| member.sign_only);
        if let Some((member, encoding)) = self.plan.spec.plan_length.as_ref().filter(|_| reads_table) {
            let admitted = self.size_test();
            text += "    /* At other sizes its table may be too short to read. */\n";
            text += &format!(
                "    if (!{admitted}({}))\n        return -1;\n",
                code::points(*encoding, &self.member(member))
            );
        }
        for (number, group) in self.groups.iter().enumerate() {
            let mut settings: Vec<Vec<String>> = group.iter().map(|mode| self.conditions(mode)).collect();
            settings.dedup();
            if settings.iter().any(Vec::is_empty) {
                return format!("{text}    return {number};\n}}\n");
            }
            let outcome = format!(")\n        return {number};");
            text += &match settings.iter().all(|terms| terms.len() == 1) {
                true => code::chain("    if (", &settings.concat(), "||", &outcome),
                false => settings.iter().map(|terms| code::chain("    if (", terms, "&&", &outcome)).collect(),
            };
        }
        text + "    return -1;\n}\n"
    }

    /// The function that tells whether a size may be run.
    pub fn size_test(&self) -> &'static str {
        if self.plan.spec.domain.family.is_some() { "facc_possible" } else { "facc_verified" }
    }

    pub fn verified_function(&self) -> String {
        let (run, rest) = words::split_sizes(&self.plan.spec.domain.sizes);
        let run =
            run.map(|(least, most)| format!("points >= {least} && points <= {most} && facc_power_of_two(points)"));
        let body = match (run, &rest[..]) {
            (Some(run), []) => format!("    return {run};\n"),
            (None, [only]) => format!("    return points == {only};\n"),
            (run, _) => {
                let cases: Vec<String> = rest.iter().map(|points| format!("case {points}:")).collect();
                let cases = text::wrap(cases.iter().map(String::as_str), WIDTH, "    ");
                format!(
                    "    switch (points) {{\n    {cases}\n        return 1;\n    }}\n    return {};\n",
                    run.unwrap_or("0".into())
                )
            }
        };
        let possible = self.plan.spec.domain.family.map_or(String::new(), |family| {
            let shape = if family.powers_of_two { " && facc_power_of_two(points)" } else { "" };
            let terms = ["facc_verified(points)".into(), format!("(points >= {} && points <= {}{shape})", family.least, family.most)];
            let body = code::chain("    return ", &terms, "||", ";");
            format!("\n/* Verified, or of a kind that is checked at its first call. */\nFACC_INLINE int facc_possible(size_t points)\n{{\n{body}}}\n")
        });
        format!("FACC_INLINE int facc_verified(size_t points)\n{{\n{body}}}\n{possible}")
    }

    /// Every way in which the call says its size. They must agree.
    pub fn lengths(&self) -> Vec<String> {
        let passed = self.arguments().iter().zip(&self.names).filter_map(|(argument, name)| match argument {
            Argument::Length(encoding, _) => Some(code::points(*encoding, name)),
            _ => None,
        });
        let planned =
            self.plan.spec.plan_length.iter().map(|(member, encoding)| code::points(*encoding, &self.member(member)));
        let all: Vec<String> = passed.chain(planned).collect();
        if all.is_empty() { vec![self.plan.spec.domain.sizes[0].to_string()] } else { all }
    }

    /// The output arrays that may be their input arrays.
    pub fn twins(&self) -> Vec<(usize, usize)> {
        if self.plan.spec.domain.aliased { self.plan.spec.frame.twins() } else { Vec::new() }
    }

    /// Each is true of a call that must go to the original.
    pub fn pointer_faults(&self) -> Vec<String> {
        let (spec, twins) = (&self.plan.spec, self.twins());
        let passed: Vec<_> = spec.frame.passed().collect();
        let aligned =
            passed.iter().map(|(_, array)| format!("!facc_aligned({}, {})", self.array(array), spec.domain.alignment));
        let mut faults: Vec<String> = aligned.collect();
        for (position, (a, first)) in passed.iter().enumerate() {
            for (b, second) in &passed[position + 1..] {
                let is_written = |index: usize| spec.frame.output.uses(index) || spec.frame.arrays[index].scratch;
                let (one, other) = (self.array(first), self.array(second));
                let apart = format!("facc_apart({one}, {}, {other}, {})", code::bytes(first), code::bytes(second));
                if twins.contains(&(*a, *b)) || twins.contains(&(*b, *a)) {
                    faults.push(format!("!(aliased || {apart})"));
                } else if is_written(*a) || is_written(*b) {
                    faults.push(format!("!{apart}"));
                }
            }
        }
        faults
    }

    pub fn tables_function(&self) -> String {
        let (mut text, mut terms) = (String::new(), Vec::new());
        for (index, table) in self.plan.tables.iter().enumerate() {
            let (name, bytes) = (text::c_comment(&table.name), table.contents.len());
            let (declaration, address) = match &table.accessor {
                // Another crate's copy of the same C may be linked in place of the one that defines it.
                Some(accessor) => {
                    terms.push(accessor.clone());
                    (format!("__attribute__((weak)) const void *{accessor}(void);"), format!("{accessor}()"))
                }
                None => (format!("extern unsigned char {}[];", table.name), table.name.clone()),
            };
            let lines = table
                .contents
                .chunks(22)
                .map(|line| line.iter().map(|byte| format!("\\x{byte:02x}")).collect::<String>());
            let lines: String = lines.map(|line| format!("\n    \"{line}\"")).collect();
            text += &format!("/* `{name}`, and what it held when the original was verified. */\n{declaration}\n");
            text += &format!("static const char facc_table{index}[] ={lines};\n\n");
            terms.push(format!("facc_same_bytes({address}, facc_table{index}, {bytes})"));
        }
        format!(
            "{text}FACC_INLINE int facc_tables_unchanged(void)\n{{\n{}}}\n",
            code::chain("    return ", &terms, "&&", ";")
        )
    }
}
