//! The parts of an adapter that decide whether a call's flags, sizes and pointers were verified.

use super::code;
use super::code::{Code, WIDTH};
use crate::describe;
use crate::ir::Type;
use crate::operator::{Dimension, Shape};
use crate::spec::{Argument, Guard, Member, Number, Role, Root, Rows};
use facc_core::text;

impl Code<'_> {
    fn member(&self, member: &Member) -> String {
        let plan = if let Root::Port(port) = member.place.root {
            &self.names[port]
        } else {
            ""
        };
        let holder = member
            .place
            .path
            .iter()
            .fold(plan.to_owned(), |holder, offset| {
                format!("FACC_FIELD(void *, {holder}, {offset})")
            });
        let kind = if member.slot.kind.pointee().is_some() {
            "void *".into()
        } else {
            member.slot.kind.declare("")
        };
        format!(
            "FACC_FIELD({kind}, {holder}, {} /* {} */)",
            member.place.offset,
            text::c_comment(&member.slot.name)
        )
    }

    /// The ports that the mode depends on.
    pub fn flags(&self) -> Vec<usize> {
        let is_flag = |(index, port): &(usize, &crate::spec::Port)| {
            self.spec.modes[0].recipe.arguments[*index].is_flag()
                || port.role == Role::Made && matches!(self.spec.guard, Guard::Sealed(_))
        };
        self.ports()
            .filter(is_flag)
            .map(|(index, _)| index)
            .collect()
    }

    fn conditions(&self, mode: usize) -> Vec<String> {
        let flags = self.spec.modes[mode]
            .recipe
            .arguments
            .iter()
            .zip(&self.names)
            .filter_map(|(argument, name)| match argument {
                Argument::Integer(value) => Some(format!("{name} == {value}")),
                Argument::Float(value) => Some(format!("{name} == {value:?}")),
                _ => None,
            });
        let Guard::Sealed(seal) = &self.spec.guard else {
            return flags.collect();
        };
        let members = seal.keys[mode]
            .iter()
            .flat_map(|(member, value)| match &member.slot.kind {
                Type::Pointer(_) => vec![format!(
                    "{} {} NULL",
                    self.member(member),
                    if *value == 0 { "==" } else { "!=" }
                )],
                kind => vec![format!(
                    "{} == {}",
                    self.member(member),
                    code::number(Number::constant(*value), kind)
                )],
            });
        flags.chain(members).collect()
    }

    /// Where tables are compared, the flags may leave more than one mode open.
    pub fn mode_function(&self) -> String {
        let is_set = self.spec.states().is_some();
        let parameters: Vec<String> = self
            .flags()
            .into_iter()
            .map(|index| self.declare(index))
            .collect();
        let (comment, head) = match is_set {
            true => (
                "A bit for each state's mode that these flags were verified with.",
                "unsigned",
            ),
            false => ("Which of the verified settings this is, or -1.", "int"),
        };
        let mut text = format!(
            "/* {comment} */\n{}",
            code::call(
                0,
                &format!("FACC_INLINE {head} facc_mode{}", self.suffix),
                &parameters,
                "\n{"
            )
        );
        if is_set {
            let terms = (0..self.spec.modes.len())
                .map(|mode| format!("({}) << {mode}", self.conditions(mode).join(" && ")));
            return text + &code::chain("    return ", &terms.collect::<Vec<_>>(), "|", ";\n}");
        }
        for index in self
            .flags()
            .into_iter()
            .filter(|index| self.spec.interface.ports[*index].role == Role::Made)
        {
            text += &format!("    if (!{})\n        return -1;\n", self.names[index]);
        }
        for (number, group) in self.groups.iter().enumerate() {
            let mut settings: Vec<Vec<String>> =
                group.iter().map(|mode| self.conditions(*mode)).collect();
            settings.dedup();
            if settings.iter().any(Vec::is_empty) {
                return format!("{text}    return {number};\n}}\n");
            }
            let outcome = format!(")\n        return {number};");
            text += &match settings.iter().all(|terms| terms.len() == 1) {
                true => code::chain("    if (", &settings.concat(), "||", &outcome),
                false => settings
                    .iter()
                    .map(|terms| code::chain("    if (", terms, "&&", &outcome))
                    .collect(),
            };
        }
        text + "    return -1;\n}\n"
    }

    pub fn mode_call(&self) -> String {
        let arguments: Vec<&str> = self
            .flags()
            .into_iter()
            .map(|index| self.names[index].as_str())
            .collect();
        format!("facc_mode{}({})", self.suffix, arguments.join(", "))
    }

    /// The function that tells whether a size may be run.
    pub fn size_test(&self) -> String {
        format!(
            "facc_{}{}",
            if self.spec.domain.family.is_some() {
                "possible"
            } else {
                "verified"
            },
            self.suffix
        )
    }

    pub fn verified_function(&self) -> String {
        let ((run, rest), suffix) = (describe::split_sizes(&self.spec.domain.sizes), &self.suffix);
        let run = run.map(|(least, most)| {
            format!("points >= {least} && points <= {most} && facc_power_of_two(points)")
        });
        let body = match (run, &rest[..]) {
            (Some(run), []) => format!("    return {run};\n"),
            (None, [only]) => format!("    return points == {only};\n"),
            (run, _) => {
                let cases: Vec<String> = rest
                    .iter()
                    .map(|points| format!("case {points}:"))
                    .collect();
                let cases = text::wrap(cases.iter().map(String::as_str), WIDTH, "    ");
                let usual = run.map_or(String::new(), |run| {
                    format!("    if (FACC_LIKELY({run}))\n        return 1;\n")
                });
                format!(
                    "{usual}    switch (points) {{\n    {cases}\n        return 1;\n    }}\n    return 0;\n"
                )
            }
        };
        let possible = self.spec.domain.family.as_ref().map_or(String::new(), |family| {
            let shape = if family.powers_of_two { " && facc_power_of_two(points)" } else { "" };
            let kept = self.plan.kept_sizes().into_iter().filter_map(|length| self.spec.interface.points(length));
            let kept: String = kept.filter(|points| *points >= family.least).map(|points| format!("\n            && points != {points}")).collect();
            let gap = |gap: &std::ops::RangeInclusive<usize>| format!("\n            && (points < {} || points > {})", gap.start(), gap.end());
            let gaps: String = family.gaps.iter().map(gap).collect();
            let terms = [format!("(points >= {} && points <= {}{shape}{kept}{gaps})", family.least, family.most), format!("facc_verified{suffix}(points)")];
            let body = code::chain("    return ", &terms, "||", ";");
            format!("\n/* Verified, or of a kind that is checked at its first call. */\nFACC_INLINE int facc_possible{suffix}(size_t points)\n{{\n{body}}}\n")
        });
        format!("FACC_INLINE int facc_verified{suffix}(size_t points)\n{{\n{body}}}\n{possible}")
    }

    /// Every way in which the call says how large a dimension is. They must agree.
    pub fn sizes(&self, dimension: Dimension) -> Vec<String> {
        let passed = self.spec.modes[0]
            .recipe
            .arguments
            .iter()
            .zip(&self.names)
            .filter_map(|(argument, name)| match argument {
                Argument::Size(of, encoding, _) if *of == dimension => {
                    Some(code::decode(*encoding, name))
                }
                _ => None,
            });
        let planned = match (&self.spec.guard, dimension) {
            (Guard::Sealed(seal), Dimension::Points) => seal
                .length
                .as_ref()
                .map(|(member, encoding)| code::decode(*encoding, &self.member(member))),
            _ => None,
        };
        let all: Vec<String> = passed.chain(planned).collect();
        if all.is_empty() && self.spec.states().is_none() {
            vec![self.spec.domain.sizes[0].to_string()]
        } else {
            all
        }
    }

    /// Each is true of a call that has gaps or more rows than the plain one. With a pitch, no call is plain.
    pub fn irregularities(&self) -> Option<Vec<String>> {
        let plain = |dimension: Dimension| match (dimension, self.spec.interface.rows) {
            (Dimension::Pitch(_), _) => None,
            (Dimension::Rows, Rows::Grid { square: true }) => Some("points"),
            _ => Some("1"),
        };
        self.spec
            .extras()
            .into_iter()
            .map(|of| Some(format!("{} != {}", code::name(of), plain(of)?)))
            .collect()
    }

    /// Without trials, the shapes that were verified.
    pub fn listed_function(&self) -> String {
        let (extras, domain) = (self.spec.extras(), &self.spec.domain);
        let plain = domain
            .sizes
            .iter()
            .map(|points| self.spec.interface.plain(*points));
        let entry = |shape: Shape| {
            let numbers = [Dimension::Points]
                .iter()
                .chain(&extras)
                .map(|of| shape.get(*of).to_string());
            format!("{{{}}},", numbers.collect::<Vec<_>>().join(", "))
        };
        let mut shapes: Vec<Shape> = plain.chain(domain.shapes.iter().copied()).collect();
        shapes.sort();
        let entries: Vec<String> = shapes.into_iter().map(entry).collect();
        let names: Vec<&str> = [Dimension::Points]
            .into_iter()
            .chain(extras)
            .map(code::name)
            .collect();
        let terms: Vec<String> = names
            .iter()
            .enumerate()
            .map(|(index, name)| format!("shapes[i][{index}] == {name}"))
            .collect();
        format!(
            "FACC_INLINE int facc_listed{}(size_t {})\n{{\n    static const unsigned shapes[][{}] = {{\n        {}\n    }};\n    \
             for (size_t i = 0; i < sizeof shapes / sizeof *shapes; i++)\n{}    return 0;\n}}\n",
            self.suffix,
            names.join(", size_t "),
            names.len(),
            text::wrap(entries.iter().map(String::as_str), WIDTH, "        "),
            code::chain("        if (", &terms, "&&", ")\n            return 1;")
        )
    }

    /// Each is true of strides or rows that must go to the original.
    pub fn shape_faults(&self) -> Vec<String> {
        let extras: Vec<&str> = self.spec.extras().into_iter().map(code::name).collect();
        if !self.spec.domain.trials && !extras.is_empty() {
            return vec![format!(
                "!facc_listed{}(points, {})",
                self.suffix,
                extras.join(", ")
            )];
        }
        // A trial is kept from heights like the sizes that overran.
        let height = (self.spec.interface.is_grid() && extras.contains(&"rows")).then(|| {
            format!(
                "!({}(rows) || rows == 1 || rows == 2 || rows == 4)",
                self.size_test()
            )
        });
        extras
            .iter()
            .map(|name| format!("!facc_modest({name})"))
            .chain(height)
            .collect()
    }

    /// The output arrays that may be their input arrays.
    pub fn aliases(&self) -> Vec<(usize, usize)> {
        if self.spec.domain.aliased {
            self.spec.interface.aliases()
        } else {
            Vec::new()
        }
    }

    /// Each is true of a call that passes one struct for two, of which it changes one, or could tell that it has.
    fn struct_faults(&self) -> Vec<String> {
        let mut structs = Vec::new();
        for (index, port) in self
            .ports()
            .filter(|(_, port)| port.slot.kind.pointee().is_some())
        {
            match port.role {
                Role::Record(bytes) => structs.push((index, bytes.to_string())),
                Role::Outlet { .. } => structs.push((index, "sizeof(void *)".into())),
                _ => {}
            }
        }
        let stores = self.stores();
        let is_changed = |holder: usize| {
            let mut members = self
                .ports()
                .filter(|(_, port)| port.within.is_some_and(|(parent, _)| parent == holder));
            members.any(|(index, port)| {
                port.is_new() || stores.iter().any(|(stored, _)| *stored == index)
            })
        };

        let mut faults = Vec::new();
        for (position, (a, a_bytes)) in structs.iter().enumerate() {
            for (b, b_bytes) in &structs[position + 1..] {
                if is_changed(*a) || is_changed(*b) || self.spec.compares_arrays {
                    faults.push(format!(
                        "!facc_apart({}, {a_bytes}, {}, {b_bytes})",
                        self.names[*a], self.names[*b]
                    ));
                }
            }
        }
        faults
    }

    /// Each is true of a call that must go to the original. The runtime looks at rows behind pointers.
    pub fn pointer_faults(&self) -> Vec<String> {
        let (interface, aliases) = (&self.spec.interface, self.aliases());
        let alignment = |index: usize| {
            if interface.is_pointed(index) {
                interface.port(index).slot.kind.bytes()
            } else {
                self.spec.domain.alignment
            }
        };
        let mut faults: Vec<String> = interface
            .passed()
            .map(|(index, _)| format!("!facc_aligned({}, {})", self.array(index), alignment(index)))
            .collect();
        let flat: Vec<usize> = interface
            .passed()
            .map(|(index, _)| index)
            .filter(|index| !interface.is_pointed(*index))
            .collect();
        for (position, &a) in flat.iter().enumerate() {
            for &b in &flat[position + 1..] {
                let is_written =
                    |index: usize| interface.output.uses(index) || interface.arrays[index].scratch;
                let (one, other) = (self.array(a), self.array(b));
                let mut ways = vec![format!(
                    "facc_apart({one}, {}, {other}, {})",
                    self.bytes(a),
                    self.bytes(b)
                )];
                ways.extend(
                    (aliases.contains(&(a, b)) || aliases.contains(&(b, a)))
                        .then(|| "aliased".to_owned()),
                );
                if let Some(by) = interface
                    .operand_in(a)
                    .filter(|layout| layout.uses(b) && interface.rows == Rows::One)
                    .and_then(|layout| layout.stride)
                {
                    ways.push(format!(
                        "facc_interlaced({one}, {other}, {}, {})",
                        interface.arrays[a].scalar.bytes(),
                        code::name(by)
                    ));
                }
                ways.reverse();
                let apart = if ways.len() == 1 {
                    ways.concat()
                } else {
                    format!("({})", ways.join(" || "))
                };
                faults.extend(
                    (is_written(a) || is_written(b) || self.spec.compares_arrays)
                        .then(|| format!("!{apart}")),
                );
            }
        }
        faults.extend(
            self.spec
                .alignments
                .iter()
                .map(|(port, bytes)| format!("!facc_aligned({}, {bytes})", self.names[*port])),
        );
        faults.extend(self.struct_faults());
        for (index, port) in self.ports() {
            faults.extend(match port.role {
                Role::Null => Some(self.names[index].clone()),
                Role::Outlet { reads: true } => Some(format!(
                    "!{0} || FACC_FIELD(void *, {0}, 0)",
                    self.names[index]
                )),
                Role::Outlet { reads: false } => Some(format!("!{}", self.names[index])),
                _ => None,
            });
        }
        faults
    }
}
