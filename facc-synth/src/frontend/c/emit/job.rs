//! The function of an adapter that describes its transform to the runtime.

use super::code;
use super::code::{Code, WIDTH};
use crate::operator::SizeExpr;
use crate::operator::dft::{Bins, Order, Packing, Run, Scale, Transform};
use crate::spec::{Lane, Operand, Pitch, Precise, Rows};
use facc_core::text;

impl Code<'_> {
    /// When `float`s are to be transformed in `double`, if ever.
    fn precise(&self) -> Option<String> {
        let domain = &self.spec.domain;
        let elsewhere = domain.is_precise_elsewhere && domain.family.is_some();
        let untried = elsewhere.then(|| format!("!facc_verified{}(points)", self.suffix));
        match (domain.precise, untried) {
            (Precise::Always, _) => Some("1".into()),
            (Precise::BetweenPowers, None) => Some("!facc_power_of_two(points)".into()),
            (Precise::BetweenPowers, Some(untried)) => {
                Some(format!("!facc_power_of_two(points) || {untried}"))
            }
            (Precise::Never, untried) => untried,
        }
    }

    /// The arrays that hold the input or the output.
    fn operands(&self) -> Vec<usize> {
        (0..self.spec.interface.arrays.len())
            .filter(|index| self.spec.interface.operand_in(*index).is_some())
            .collect()
    }

    fn has_rows(&self) -> bool {
        self.spec.interface.rows != Rows::One
            || self
                .operands()
                .into_iter()
                .any(|array| self.spec.interface.is_pointed(array))
    }

    /// `points`, `mode` where there is a choice, and the other dimensions, as declarations or as arguments.
    pub fn selectors(&self, declared: bool) -> Vec<String> {
        let extras = self
            .spec
            .extras()
            .into_iter()
            .map(|dimension| ("size_t ", code::name(dimension)));
        let all = [("size_t ", "points")]
            .into_iter()
            .chain((self.groups.len() > 1).then_some(("int ", "mode")))
            .chain(extras);
        all.map(|(kind, name)| format!("{}{name}", if declared { kind } else { "" }))
            .collect()
    }

    pub fn job_arguments(&self) -> Vec<String> {
        let arrays = self
            .operands()
            .into_iter()
            .map(|index| self.array(index).to_owned());
        self.selectors(false)
            .into_iter()
            .chain(arrays)
            .chain(self.has_rows().then(|| "&spacing".into()))
            .collect()
    }

    /// Statements that declare `job`.
    pub fn job_statement(&self) -> String {
        let arguments = self.job_arguments();
        let spacing = if self.has_rows() {
            "    facc_rows spacing;\n"
        } else {
            ""
        };
        format!(
            "{spacing}{}",
            code::call(
                4,
                &format!("facc_dft job = facc_job{}", self.suffix),
                &arguments,
                ";"
            )
        )
    }

    fn side(&self, layout: &Operand, order: Order) -> String {
        let lane = |Lane { array, offset }: Lane| match offset == SizeExpr::default()
            || layout.pitch == Pitch::Pointed
        {
            true => self.array(array).to_owned(),
            false => format!("{} + {}", self.array(array), code::amount(offset)),
        };
        let order = match order {
            Order::Natural => "FACC_NATURAL",
            Order::BitReversed => "FACC_BIT_REVERSED",
            Order::Listed => "FACC_LISTED",
        };
        let (step, scalar) = (
            code::times(SizeExpr::constant(layout.step), layout.stride),
            code::scalar(self.spec.interface.scalar(layout)),
        );
        format!(
            "{{{}, {}, {step}, {scalar}, {order}}}",
            lane(layout.re),
            layout.im.map_or("NULL".into(), lane)
        )
    }

    /// The transforms that differ, in order.
    pub fn transforms(&self) -> Vec<&Transform> {
        let mut all: Vec<&Transform> = Vec::new();
        for mode in self.modes() {
            all.extend((!all.contains(&mode.dft())).then_some(mode.dft()));
        }
        all
    }

    /// The name of a constant that a transform points to. Those that are equal share one.
    pub fn constant<T: PartialEq>(
        &self,
        kind: &str,
        transform: &Transform,
        of: impl Fn(&Transform) -> T,
    ) -> String {
        format!(
            "facc_{kind}{}_{}",
            self.suffix,
            self.transforms()
                .iter()
                .position(|other| of(other) == of(transform))
                .unwrap_or(0)
        )
    }

    fn packing(&self, packing: &Packing, forward: bool) -> String {
        let count = if forward {
            self.spec.interface.output.count
        } else {
            self.spec.interface.inputs[0].count
        };
        let slots = |run: &Run| {
            let bins = match run.bins {
                Bins::First => "FACC_FIRST",
                Bins::Inner => "FACC_INNER",
                Bins::Last => "FACC_LAST",
            };
            let part = ["FACC_RE", "FACC_IM"][run.part];
            format!(
                "    {{{}, {{{}, {}}}, {}, {bins}, {part}, {:?}}},\n",
                run.array, run.per_point, run.fixed, run.step, run.gain
            )
        };
        let slots: Vec<String> = packing
            .runs
            .iter()
            .filter(|run| !packing.skipped.contains(run))
            .map(slots)
            .collect();
        let (total, slots) = (slots.len(), slots.concat());
        format!(
            "{{{{{}, {}}}, {}, {{\n{slots}}}}}",
            count.per_point, count.fixed, total
        )
    }

    /// The measured orders, as functions of the size.
    pub fn lists_data(&self) -> String {
        let mut all = std::collections::BTreeMap::new();
        for transform in self
            .transforms()
            .into_iter()
            .filter(|transform| transform.has_order(Order::Listed))
        {
            let case = |(points, list): (&usize, &Vec<u16>)| {
                let numbers: Vec<String> = list.iter().map(|index| format!("{index},")).collect();
                let numbers = text::wrap(numbers.iter().map(String::as_str), WIDTH, "        ");
                format!(
                    "    static const unsigned short list{points}[] = {{\n        {numbers}\n    }};\n    if (points == {points})\n        return list{points};\n"
                )
            };
            let cases: String = transform
                .lists
                .iter()
                .filter(|(points, _)| self.spec.domain.sizes.contains(points))
                .map(case)
                .collect();
            let name = self.constant("list", transform, |transform| transform.lists.clone());
            all.insert(
                name.clone(),
                format!("static const unsigned short *{name}(size_t points)\n{{\n{cases}    return NULL;\n}}\n"),
            );
        }
        all.into_values().collect()
    }

    fn members(
        &self,
        transform: &Transform,
        constants: &mut std::collections::BTreeSet<String>,
    ) -> Vec<(&'static str, String)> {
        let interface = &self.spec.interface;
        let mut members = vec![
            ("n", code::amount(interface.size())),
            ("sign", transform.sign.to_string()),
            ("range", self.spec.domain.range.to_string()),
            ("scale", self.scale(transform.scale)),
            ("input", self.side(interface.input(), transform.input)),
            ("output", self.side(&interface.output, transform.output)),
        ];
        if let Some(packing) = &transform.packing {
            let name = self.constant("packing", transform, |transform| transform.packing.clone());
            constants.insert(format!(
                "static const facc_packing {name} = {};\n\n",
                self.packing(packing, transform.sign < 0)
            ));
            members.push(("packing", format!("&{name}")));
        }
        if let Some(headroom) = transform.headroom {
            let name = self.constant("headroom", transform, |transform| transform.headroom);
            let [input, output] = [
                (headroom.input, interface.input()),
                (headroom.output, &interface.output),
            ]
            .map(|(share, layout)| (share * interface.scalar(layout).full_scale()).floor());
            constants.insert(format!(
                "static const facc_headroom {name} = {{{input}, {output}}};\n\n"
            ));
            members.push(("headroom", format!("&{name}")));
        }
        let list = || {
            format!(
                "{}(points)",
                self.constant("list", transform, |transform| transform.lists.clone())
            )
        };
        members.extend(transform.has_order(Order::Listed).then(|| ("list", list())));
        members.extend(self.precise().map(|condition| ("precise", condition)));
        members.extend(self.has_rows().then(|| ("rows", "spacing".into())));
        // A mode's members replace those of the first, so each names all that any has.
        if self.modes().any(|mode| mode.dft().relative.is_some()) {
            members.extend(self.relative_members(transform, constants));
        }
        members
    }

    fn spacing(&self) -> String {
        let pitch = |layout: &Operand| match layout.pitch {
            Pitch::Spaced(unit, by) => format!("{{{}, 0, 0}}", code::times(unit, by)),
            Pitch::Pointed => format!(
                "{{0, {}, {}}}",
                code::amount(layout.re.offset),
                code::amount(layout.im.unwrap_or(layout.re).offset)
            ),
        };
        let interface = &self.spec.interface;
        format!(
            "    *spacing = (facc_rows){{{}, {}, {}, {}}};\n",
            self.rows(),
            u8::from(interface.is_grid()),
            pitch(interface.input()),
            pitch(&interface.output)
        )
    }

    pub fn job_parameters(&self) -> Vec<String> {
        let interface = &self.spec.interface;
        let array = |index: usize| {
            format!(
                "const {} *{}",
                if interface.is_pointed(index) {
                    "void"
                } else {
                    interface.arrays[index].scalar.c_name()
                },
                self.array(index)
            )
        };
        let rest = self
            .operands()
            .into_iter()
            .map(array)
            .chain(self.has_rows().then(|| "facc_rows *spacing".into()));
        self.selectors(true).into_iter().chain(rest).collect()
    }

    pub fn job_function(&self) -> String {
        let (parameters, mut constants) =
            (self.job_parameters(), std::collections::BTreeSet::new());
        let mut text = code::call(
            0,
            &format!("FACC_INLINE facc_dft facc_job{}", self.suffix),
            &parameters,
            "\n{",
        );
        text.extend(self.has_rows().then(|| self.spacing()));
        let transforms = self.transforms();
        let usual = self.members(transforms[0], &mut constants);
        text += &format!(
            "    facc_dft job = {{\n{}    }};\n",
            usual
                .iter()
                .map(|(name, value)| format!("        .{name} = {value},\n"))
                .collect::<String>()
        );
        for transform in &transforms[1..] {
            let modes = self
                .modes()
                .enumerate()
                .filter(|(_, mode)| mode.dft() == *transform);
            text += &code::chain(
                "    if (",
                &modes
                    .map(|(index, _)| format!("mode == {index}"))
                    .collect::<Vec<_>>(),
                "||",
                ") {",
            );
            for (name, value) in self
                .members(transform, &mut constants)
                .into_iter()
                .filter(|member| !usual.contains(member))
            {
                text += &format!(
                    "        job.{name} = {}{value};\n",
                    if value.starts_with('{') {
                        "(facc_array)"
                    } else {
                        ""
                    }
                );
            }
            text += "    }\n";
        }
        constants.into_iter().collect::<String>() + &text + "    return job;\n}\n"
    }

    fn scale(
        &self,
        Scale {
            factor,
            half_powers,
        }: Scale,
    ) -> String {
        let interface = &self.spec.interface;
        let total = match (interface.is_grid(), interface.is_real()) {
            (true, _) => format!("(points * {})", self.rows()),
            (_, true) => format!("({})", code::amount(interface.signal.length())),
            _ => "points".into(),
        };
        let power = if half_powers % 2 == 0 {
            format!("(double){total}")
        } else {
            format!("facc_root({total})")
        };
        match half_powers {
            0 => format!("{factor:?}"),
            ..0 => format!("{factor:?} / {power}"),
            _ => format!("{factor:?} * {power}"),
        }
    }
}
