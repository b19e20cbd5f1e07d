//! The part of an adapter that gives a call to the target's engine.

use super::code;
use super::code::Code;
use crate::backend;
use crate::backend::plan::AdapterPlan;
use crate::backend::{Arithmetic, EngineCall};
use facc_core::device;
use facc_core::target::{Aliasing, Call, Scaling};
use facc_core::target::{Element, Spectrum};
use std::collections::BTreeSet;

/// What all the specs of an adapter share.
pub(super) fn declarations(plan: &AdapterPlan) -> String {
    let Some(bytes) = plan.engine_calls().map(|way| way.bytes).max() else {
        return String::new();
    };
    let calls: BTreeSet<usize> = plan.engine_calls().map(|way| way.call).collect();
    let declare =
        |call: usize| format!("facc_engine_call {};\n", device::symbol(&plan.prefix, call));
    format!(
        "{}FACC_ENGINE_MEMORY({bytes});\n",
        calls.into_iter().map(declare).collect::<String>()
    )
}

fn suffix(arithmetic: Arithmetic) -> &'static str {
    match arithmetic {
        Arithmetic::F32 => "f32",
        Arithmetic::F64 => "f64",
        Arithmetic::Integer => "whole",
    }
}

fn element_constant(element: Element) -> &'static str {
    match element {
        Element::F32 => "FACC_F32",
        Element::F64 => "FACC_F64",
        Element::I16 => "FACC_I16",
        Element::I32 => "FACC_I32",
    }
}

fn spectrum_constant(spectrum: Spectrum) -> &'static str {
    match spectrum {
        Spectrum::Complex => "FACC_COMPLEX",
        Spectrum::Full => "FACC_FULL",
        Spectrum::Half => "FACC_HALF",
        Spectrum::Packed => "FACC_PACKED",
    }
}

impl<'p> Code<'p> {
    /// The ways of the modes that the guard tells apart, each with the number of its mode.
    fn engine_calls(&self) -> Vec<(usize, &'p EngineCall)> {
        let numbered = |way: &'p EngineCall| {
            Some((
                self.groups.iter().position(|group| group[0] == way.mode)?,
                way,
            ))
        };
        let mut engine_calls = Vec::from_iter(
            self.plan.shares[self.index]
                .engine_calls
                .iter()
                .filter_map(numbered),
        );
        engine_calls.sort_by_key(|(mode, way)| (way.points, *mode));
        engine_calls
    }

    /// The members of a `facc_engine` that a way needs. Ways with the same share a table.
    fn traits(&self, way: &EngineCall, call: &Call) -> Vec<String> {
        let interface = &self.spec.interface;
        let aliasing = match call.aliasing {
            Aliasing::Either => "EITHER",
            Aliasing::Apart => "APART",
            Aliasing::InPlace => "IN_PLACE",
        };
        let flags = [
            ("split", call.split),
            ("keeps_input", call.keeps_input),
            ("may_fail", call.may_fail),
            ("takes_scale", call.scale == Scaling::Given),
            ("turns", way.turns),
            (
                "shares",
                interface.inputs[0]
                    .lanes()
                    .any(|lane| interface.output.uses(lane.array)),
            ),
        ];
        let is_scaled = way.arithmetic != Arithmetic::Integer && !call.element.is_float();
        // Loops over integers are short enough to be unrolled further.
        let group = if way.arithmetic == Arithmetic::Integer {
            8
        } else {
            4
        };
        let group = if call.sizes.iter().all(|size| size.is_multiple_of(2 * group)) {
            group
        } else {
            1
        };
        let words = [
            format!(".element = {}", element_constant(call.element)),
            format!(".spectrum = {}", spectrum_constant(call.spectrum)),
            format!(".aliasing = FACC_{aliasing}"),
            format!(".alignment = {}", call.alignment),
            format!(".group = {group}"),
        ];
        let flags = flags
            .into_iter()
            .filter(|(_, is_set)| *is_set)
            .map(|(name, _)| format!(".{name} = 1"));
        words
            .into_iter()
            .chain(flags)
            .chain(is_scaled.then(|| format!(".level = {}", backend::level(call))))
            .collect()
    }

    fn row(&self, mode: usize, way: &EngineCall) -> String {
        let limit = way.limit.filter(|_| !way.is_promised).unwrap_or(0);
        let own = match way.arithmetic {
            Arithmetic::Integer => format!("{}, {limit}", way.gain.log2()),
            Arithmetic::F32 => format!("{}, {limit}, {:?}f", way.halvings, way.gain as f32),
            Arithmetic::F64 => format!("{}, {limit}, {:?}", way.halvings, way.gain),
        };
        format!(
            "        {{FACC_KEY({}, {mode}), {own}, {}}},\n",
            way.points,
            device::symbol(&self.plan.prefix, way.call)
        )
    }

    pub fn engine_function(&self) -> Option<String> {
        let (description, mut tables) = (
            &self.plan.target.engine.as_ref()?.description,
            Vec::<(_, Vec<_>)>::new(),
        );
        for (mode, way) in self.engine_calls() {
            let kind = (
                way.arithmetic,
                self.traits(way, &description.calls[way.call]),
            );
            match tables.iter_mut().find(|(known, _)| *known == kind) {
                Some((_, rows)) => rows.push((mode, way)),
                None => tables.push((kind, vec![(mode, way)])),
            }
        }
        let (mut constants, mut attempts) = (String::new(), Vec::new());
        for (number, ((arithmetic, mut members), rows)) in (1..).zip(tables) {
            members.extend(
                rows.iter()
                    .any(|(_, way)| way.halvings > 0)
                    .then(|| ".composes = 1".into()),
            );
            let (members, kind) = (
                facc_core::text::wrap(members.join(",\0").split('\0'), code::WIDTH, "        "),
                suffix(arithmetic),
            );
            let columns = if arithmetic == Arithmetic::Integer {
                "shift, limit"
            } else {
                "halvings, limit, gain"
            };
            constants += &format!(
                "    static const facc_engine engine{number} = {{\n        {members}\n    }};\n    \
                 static const facc_way_{kind} ways{number}[] = {{ /* points and mode, {columns}, call */\n{}    }};\n",
                rows.iter()
                    .map(|(mode, way)| self.row(*mode, way))
                    .collect::<String>()
            );
            let count = rows.len();
            attempts.push(format!("facc_engine_{kind}(job, &engine{number}, ways{number}, {count}, mode, FACC_ENGINE_WORK, FACC_ENGINE_BYTES)"));
        }
        let (name, suffix) = (facc_core::text::c_comment(&description.name), &self.suffix);
        // Apart, so that the engine's path need not build the whole job.
        let software = self.plan.shares[self.index].has_software.then(|| {
            let head = code::call(
                0,
                &format!("FACC_OUTLINE int facc_software{suffix}"),
                &self.job_parameters(),
                "\n{",
            );
            format!(
                "\n{head}{}    return facc_run(&job);\n}}\n",
                self.job_statement()
            )
        });
        (!attempts.is_empty()).then(|| {
            format!(
                "/* Runs the job on {name}, or returns 0 with its input as it was. */\n\
                 FACC_INLINE int facc_engage{suffix}(const facc_dft *job, int mode)\n{{\n{constants}{}}}\n",
                code::chain("    return ", &attempts, "||", ";")
            ) + &software.unwrap_or_default()
        })
    }

    /// Expressions that run `job`, of which each is tried if those before it gave 0.
    pub fn runs(&self) -> Vec<String> {
        let mode = if self.groups.len() > 1 { "mode" } else { "0" };
        if self.engine_calls().is_empty() {
            return vec!["facc_run(&job)".into()];
        }
        let software = format!(
            "facc_software{}({})",
            self.suffix,
            self.job_arguments().join(", ")
        );
        let engine = format!("facc_engage{}(&job, {mode})", self.suffix);
        [engine]
            .into_iter()
            .chain(
                self.plan.shares[self.index]
                    .has_software
                    .then_some(software),
            )
            .collect()
    }
}
