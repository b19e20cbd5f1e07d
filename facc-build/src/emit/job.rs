//! The function of an adapter that describes its transform to the runtime.

use super::code::{self, Code};
use crate::packing::{Bins, Packing, Run};
use crate::spec::{Amount, Lane, Layout, Order, Scale, Transform};

impl Code<'_> {
    /// The runtime's type for the job, and its function that runs one.
    pub fn job_names(&self) -> (&'static str, &'static str) {
        if self.plan.spec.frame.real { ("facc_real_dft", "facc_run_real") } else { ("facc_dft", "facc_run") }
    }

    /// The arrays that hold the input or the output, and the name of each in `facc_job`.
    fn operands(&self) -> Vec<(usize, String)> {
        let frame = &self.plan.spec.frame;
        let used = (0..frame.arrays.len()).filter(|index| frame.input.uses(*index) || frame.output.uses(*index));
        used.map(|index| (index, self.operand(index))).collect()
    }

    fn operand(&self, array: usize) -> String {
        self.array(&self.plan.spec.frame.arrays[array])
    }

    /// `block` stands for the memory that the call returns.
    pub fn job_call(&self, block: &str) -> String {
        let is_passed = |index: usize| self.plan.spec.frame.arrays[index].parameter.is_some();
        let arrays =
            self.operands().into_iter().map(|(index, name)| if is_passed(index) { name } else { block.into() });
        let mode = (self.groups.len() > 1).then(|| "mode".to_owned());
        format!("facc_job(points, {})", mode.into_iter().chain(arrays).collect::<Vec<_>>().join(", "))
    }

    fn complex_array(&self, layout: &Layout, order: Order) -> String {
        let lane = |Lane { array, offset }: Lane| match offset == Amount::default() {
            true => self.operand(array),
            false => format!("{} + {}", self.operand(array), code::amount(offset)),
        };
        let order = if order == Order::Natural { "FACC_NATURAL" } else { "FACC_BIT_REVERSED" };
        let scalar = code::scalar(self.plan.spec.frame.scalar(layout));
        format!("{{{}, {}, {}, {scalar}, {order}}}", lane(layout.re), lane(layout.im), layout.step)
    }

    fn real_members(&self, packing: &Packing, forward: bool) -> Vec<(&'static str, String)> {
        let frame = &self.plan.spec.frame;
        let (samples, spectrum) = if forward { (&frame.input, &frame.output) } else { (&frame.output, &frame.input) };
        let slots = |run: &Run| {
            let mut at = self.operand([spectrum.re, spectrum.im][run.array].array);
            if run.per_point != 0 {
                at += &format!(" + {}", code::amount(Amount { per_point: run.per_point as usize, fixed: 0 }));
            }
            if run.fixed != 0 {
                at += &format!(" {} {}", if run.fixed < 0 { '-' } else { '+' }, run.fixed.abs());
            }
            let bins = match run.bins {
                Bins::First => "FACC_FIRST",
                Bins::Inner => "FACC_INNER",
                Bins::Last => "FACC_LAST",
            };
            format!("\n    {{{at}, {}, {bins}, {}, {:?}}},", run.step, ["FACC_RE", "FACC_IM"][run.part], run.gain)
        };
        vec![
            ("scalar", code::scalar(frame.scalar(samples)).into()),
            ("samples", self.operand(samples.re.array)),
            ("count", packing.runs().count().to_string()),
            ("slots", format!("{{{}\n}}", packing.runs().map(slots).collect::<String>())),
        ]
    }

    fn members(&self, transform: &Transform) -> Vec<(&'static str, String)> {
        let (frame, range) = (&self.plan.spec.frame, self.plan.spec.domain.range);
        let data = match &transform.packing {
            Some(packing) => self.real_members(packing, transform.sign < 0),
            None => vec![
                ("input", self.complex_array(&frame.input, transform.input)),
                ("output", self.complex_array(&frame.output, transform.output)),
            ],
        };
        let head =
            vec![("n", "points".into()), ("sign", transform.sign.to_string()), ("scale", scale(transform.scale))];
        [head, data, vec![("range", range.to_string())]].concat()
    }

    pub fn job_function(&self) -> String {
        let (kind, frame) = (self.job_names().0, &self.plan.spec.frame);
        let arrays = self
            .operands()
            .into_iter()
            .map(|(index, name)| format!("const {} *{name}", frame.arrays[index].scalar.c_name()));
        let mode = (self.groups.len() > 1).then(|| "int mode".to_owned());
        let parameters: Vec<String> = ["size_t points".to_owned()].into_iter().chain(mode).chain(arrays).collect();
        let literal = |transform: &Transform, indent: &str| {
            let members: String =
                self.members(transform).iter().map(|(name, value)| format!("\n.{name} = {value},")).collect();
            format!("({kind}){{{}\n{indent}}}", members.replace('\n', &format!("\n{indent}    ")))
        };
        let usual = self.groups[0][0].transform;
        let mut text = code::call(0, &format!("FACC_INLINE {kind} facc_job"), &parameters, "\n{");
        text += &format!("    {kind} job = {};\n", literal(&usual, "    ").trim_start_matches(&format!("({kind})")));
        let mut done = vec![usual];
        for transform in self.groups.iter().map(|group| group[0].transform) {
            if done.contains(&transform) {
                continue;
            }
            done.push(transform);
            let modes = self.groups.iter().enumerate().filter(|(_, group)| group[0].transform == transform);
            text += &code::chain(
                "    if (",
                &modes.map(|(index, _)| format!("mode == {index}")).collect::<Vec<_>>(),
                "||",
                ") {",
            );
            let changes: Vec<_> =
                self.members(&transform).into_iter().filter(|member| !self.members(&usual).contains(member)).collect();
            match changes.iter().any(|(_, value)| value.starts_with('{')) {
                true => text += &format!("        job = {};\n", literal(&transform, "        ")),
                false => text.extend(changes.iter().map(|(name, value)| format!("        job.{name} = {value};\n"))),
            }
            text += "    }\n";
        }
        text + "    return job;\n}\n"
    }
}

fn scale(Scale { factor, half_powers }: Scale) -> String {
    let power = if half_powers % 2 == 0 { "(double)points" } else { "facc_root(points)" };
    match half_powers {
        0 => format!("{factor:?}"),
        ..0 => format!("{factor:?} / {power}"),
        _ => format!("{factor:?} * {power}"),
    }
}
