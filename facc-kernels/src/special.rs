//! The C file with which a library asks for plans, and brings kernels for the sizes that it is known to use.

use crate::catalogue::{Role, costs, is_shared};
use crate::codelets::{self, Gains};
use crate::expression::Lanes;
use crate::library::{list, preamble};
use crate::plan::{Passes, Plan, Recipe, estimate_for, lay_out};
use crate::unit::{Isa, Precision, Unit};
use std::collections::{BTreeMap, BTreeSet};

pub use crate::codelets::Layout;

/// The budget of a library: so many calls, smallest first, each for the two widest instruction sets.
const MOST_CALLS: usize = 24;
/// Above this, constant strides and gains buy nothing that can be measured.
const MOST_POINTS: usize = 4096;
/// The most vectors that a kernel without a loop holds.
const MOST_VECTORS: usize = 16;

/// One form of call at one size.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Call {
    /// Complex points.
    pub points: usize,
    /// Of the input and the output.
    pub precision: Precision,
    /// The input's and the output's.
    pub layouts: [Layout; 2],
    /// Whether the sign is positive.
    pub inverse: bool,
    /// Whether the output has gains other than those of its sign.
    pub scaled: bool,
}

impl Call {
    /// Its `facc_form`.
    fn form(self) -> u8 {
        self.layouts[0] as u8
            | (self.layouts[1] as u8) << 2
            | u8::from(self.inverse) << 4
            | u8::from(self.scaled) << 5
    }

    fn gains(self) -> [Gains; 2] {
        let sign = if self.inverse {
            Gains::Conjugate
        } else {
            Gains::One
        };
        [sign, if self.scaled { Gains::Given } else { sign }]
    }
}

/// By size, the plan that was measured to be best, or `None` where another back end was.
pub type Tuned = BTreeMap<(usize, Precision), Option<Plan>>;

/// What a machine whose widest instructions are the last of `isas` would run, if a kernel can be made of it.
fn plan(call: Call, isas: &[Isa], tuned: Option<&Plan>) -> Option<Plan> {
    let units = || {
        isas.iter().map(|&isa| Unit {
            isa,
            precision: call.precision,
        })
    };
    let is_whole = |unit: &Unit| {
        let lanes = Lanes::of(*unit);
        let fits = unit.isa > Isa::Sse2 && call.points <= MOST_VECTORS * lanes.pairs();
        fits && codelets::is_whole(lanes, call.points, call.layouts)
    };
    let whole = units().rfind(is_whole).map(|unit| Plan::Whole(unit.isa));
    let estimated = || {
        let offers = units().filter_map(|unit| {
            estimate_for(
                call.points,
                unit,
                call.layouts[1] == Layout::Reversed,
                &costs(unit),
            )
        });
        offers
            .min_by(|a, b| a.1.total_cmp(&b.1))
            .map(|(plan, _)| plan)
    };
    let tuned =
        tuned.filter(|plan| matches!(plan, Plan::Passes(passes) if isas.contains(&passes.isa)));
    whole.or_else(|| tuned.cloned()).or_else(estimated)
}

/// A `facc_fused` whose passes are inlined, with everything but the tables constant.
fn passes(name: &str, call: Call, plan: &Passes) -> Option<String> {
    let unit = Unit {
        isa: plan.isa,
        precision: call.precision,
    };
    let (lanes, (layout, inner), last) =
        (Lanes::of(unit), lay_out(plan, unit), plan.radices.len() - 1);
    let (mut text, mut calls) = (String::new(), Vec::new());
    let is_ragged = !usize::from(plan.radices[0]).is_multiple_of(lanes.count);
    for (level, pass) in layout.iter().enumerate() {
        let (role, radix) = (plan.role(level), usize::from(plan.radices[level]));
        let (layout, gains, arguments) = match role {
            Role::First => (
                call.layouts[0],
                call.gains()[0],
                "work, (void *)input, (void *)call->input_im, gains",
            ),
            Role::Last => (
                call.layouts[1],
                call.gains()[1],
                "work, output, call->output_im, gains + 2",
            ),
            _ => (Layout::Pairs, Gains::One, "part, 0, 0, 0"),
        };
        if is_shared(role, radix)
            || !codelets::serves(lanes, role, radix, layout)
            || inner + 1 < last
            || (is_ragged && layout != Layout::Pairs)
        {
            return None;
        }
        text += &codelets::pass(
            &format!("{name}_{level}"),
            lanes,
            role,
            radix,
            layout,
            gains,
        );
        let numbers = list(
            [pass.count, pass.groups, pass.stride, pass.gap]
                .iter()
                .chain(&pass.steps),
        );
        let tables = format!("passes[{level}].table, passes[{level}].reversed");
        calls.push(format!(
            "NAME({name}_{level})(&(facc_pass){{{numbers}, {tables}}}, {arguments})"
        ));
    }
    let parts = if inner == last {
        1
    } else {
        usize::from(plan.radices[last])
    };
    let (middles, stride): (String, _) = (
        calls[1..last]
            .iter()
            .map(|call| format!("        {call};\n"))
            .collect(),
        layout[last].stride,
    );
    Some(format!(
        "{text}FUNCTION int NAME({name})(const void *state, const void *input, void *output, facc_call *call)\n{{\n    \
         const facc_pass *passes = state;\n    REAL *work = call->work, *gains = (REAL *)&call->gains;\n    \
         if (!facc_is_within({}, call->window))\n        return 0;\n    \
         for (REAL *part = work; part < work + {parts} * {stride}; part += {stride}) {{\n{middles}    }}\n    \
         {};\n    return 1;\n}}\n\n",
        calls[0], calls[last]
    ))
}

/// Defines `symbol`, the `facc_library` that the library's adapters name. `None` if there is nothing to ask for.
pub fn file(symbol: &str, isas: &[Isa], calls: &BTreeSet<Call>, tuned: &Tuned) -> Option<String> {
    let wish = |kind: &str,
                points: usize,
                precision: Precision,
                form: u8,
                plan: Option<&Plan>,
                kernel: &str| {
        let recipe = plan.map(Recipe::from).unwrap_or_default().initialiser();
        format!(
            "    {{{kind}, {points}, {}, {form}, {recipe}, {kernel}}},\n",
            precision.bytes()
        )
    };
    let mut wishes = String::new();
    for (&(points, precision), plan) in tuned {
        let kind = if plan.is_some() {
            "FACC_TUNED"
        } else {
            "FACC_OTHER_BACK_END"
        };
        wishes += &wish(kind, points, precision, 0, plan.as_ref(), "0");
    }
    let mut kernels: BTreeMap<Unit, String> = BTreeMap::new();
    for (index, &call) in calls
        .iter()
        .filter(|call| call.points <= MOST_POINTS)
        .take(MOST_CALLS)
        .enumerate()
    {
        let tuned = tuned
            .get(&(call.points, call.precision))
            .and_then(Option::as_ref)
            .filter(|_| call.layouts[1] != Layout::Reversed);
        let machines = (0..isas.len()).filter(|widest| isas[*widest] > Isa::Sse2);
        for plan in machines
            .filter_map(|widest| plan(call, &isas[..=widest], tuned))
            .collect::<BTreeSet<Plan>>()
        {
            let (Plan::Whole(isa) | Plan::Passes(Passes { isa, .. })) = plan else {
                continue;
            };
            let unit = Unit {
                isa,
                precision: call.precision,
            };
            let (name, text) = match &plan {
                Plan::Passes(plan) => {
                    let name = format!("passes{index}_{}", wishes.len());
                    (name.clone(), passes(&name, call, plan))
                }
                _ if codelets::is_whole(Lanes::of(unit), call.points, call.layouts) => {
                    let name = format!("whole{index}");
                    (
                        name.clone(),
                        Some(codelets::whole(
                            &name,
                            Lanes::of(unit),
                            call.points,
                            call.layouts,
                            call.gains(),
                        )),
                    )
                }
                _ => continue,
            };
            let Some(text) = text else { continue };
            *kernels.entry(unit).or_insert_with(|| preamble(unit)) += &text;
            let kernel = format!("{name}_{}", unit.name());
            wishes += &wish(
                "FACC_SPECIALISED",
                call.points,
                call.precision,
                call.form(),
                Some(&plan),
                &kernel,
            );
        }
    }
    (!wishes.is_empty()).then(|| {
        format!(
            "#include \"facc_codelet.h\"\n\n#define CODELET FUNCTION inline __attribute__((always_inline))\n{}\
             static const facc_preference wishes[] = {{\n{wishes}}};\n\n\
             facc_library {symbol} = {{.preferences = wishes, .count = sizeof wishes / sizeof *wishes}};\n\n\
             __attribute__((constructor)) static void introduce(void) {{ facc_introduce(&{symbol}); }}\n",
            kernels.into_values().collect::<String>()
        )
    })
}
