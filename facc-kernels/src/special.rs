//! The C file in which a library states its preferences: the plans that tuning chose, and kernels that are specialised
//! for the calls that the library is known or likely to make.
//!
//! A specialised kernel has its size, layouts and sign as constants, which saves the loads, products and branches of a
//! general one.

use crate::abi::{Pass, Recipe, Role};
use crate::catalogue::{costs, is_shared};
use crate::codelets::{self, Gains, Side, Sides};
use crate::expression::Lanes;
use crate::library::preamble;
use crate::plan::{Passes, Plan, estimate_reversing, lay_out};
use crate::text::list;
use crate::unit::{Isa, Precision, Unit};
use std::collections::{BTreeMap, BTreeSet};

pub use crate::codelets::Layout;

/// Above this size, constant strides and gains buy little.
pub const MOST_POINTS: usize = 4096;
/// The most vectors that a kernel without a loop holds.
const MOST_VECTORS: usize = 32;
/// The kernels for larger powers of two share their codelets, which costs them 2% and saves two thirds of their code.
const MOST_INLINED_BYTES: usize = 2048;

/// One form of call at one size.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Call {
    /// The size, in complex points.
    pub points: usize,
    /// The precision of both the input and the output.
    pub precision: Precision,
    /// The layout of the input, and that of the output.
    pub layouts: [Layout; 2],
    /// Whether the sign of the exponent is positive.
    pub inverse: bool,
    /// Whether the output has gains other than those of its sign.
    pub scaled: bool,
}

impl Call {
    /// What `facc_form` gives for such a call.
    fn form(self) -> u8 {
        let Sides { input, output } = self.sides();
        input as u8 | (output as u8) << 2 | u8::from(self.inverse) << 4 | u8::from(self.scaled) << 5
    }

    fn sides(self) -> Sides<Layout> {
        let [input, output] = self.layouts;
        Sides { input, output }
    }

    /// A forward call with gains may also be a part of a real transform, which gives the two parts opposite ones.
    fn gains(self) -> Sides<Gains> {
        let output = match (self.scaled, self.inverse) {
            (false, _) => Gains::One,
            (true, true) => Gains::Scale,
            (true, false) => Gains::Given,
        };
        Sides {
            input: Gains::One,
            output,
        }
    }

    /// What the pass in this role must know of the call.
    fn side(self, role: Role) -> Side {
        let (layout, gains) = match role {
            Role::First => (self.sides().input, self.gains().input),
            Role::Last => (self.sides().output, self.gains().output),
            _ => return Side::general(Layout::Pairs),
        };
        Side {
            layout,
            gains,
            is_inverse: self.inverse,
            has_natural_lanes: self.has_natural_lanes(),
        }
    }

    fn has_natural_lanes(self) -> bool {
        self.sides().output == Layout::Split
    }

    /// Whether the runtime asks for a plan of the kind `FACC_REVERSING`.
    fn reverses(self) -> bool {
        self.layouts.contains(&Layout::Reversed)
    }

    fn unit(self, isa: Isa) -> Unit {
        Unit {
            isa,
            precision: self.precision,
        }
    }
}

/// For each size, the plan that was measured to be best, or `None` where another back end was.
pub type Tuned = BTreeMap<(usize, Precision), Option<Plan>>;

/// Defines `symbol`, the `facc_library` that the library's adapters name. Returns `None` if it has no preferences.
pub fn file(symbol: &str, isas: &[Isa], calls: &BTreeSet<Call>, tuned: &Tuned) -> Option<String> {
    let mut preferences = Preferences::default();
    for (&(points, precision), plan) in tuned {
        preferences.add_tuned(points, precision, plan.as_ref());
    }

    let small_calls = calls.iter().filter(|call| call.points <= MOST_POINTS);
    for (index, &call) in small_calls.enumerate() {
        for plan in plans(call, isas, tuned) {
            preferences.add_specialised(index, call, &plan);
        }
    }

    if preferences.rows.is_empty() {
        return None;
    }
    let kernels: String = preferences.units.into_values().map(|it| it.text).collect();
    let rows = preferences.rows;
    let link_back_end = if tuned.values().any(Option::is_none) {
        "FACC_LINK(facc2_with_back_end); "
    } else {
        ""
    };
    Some(format!(
        r#"#include "facc_codelet.h"

{kernels}static const facc_preference wishes[] = {{
{rows}}};

facc_library {symbol} = {{.preferences = wishes, .count = sizeof wishes / sizeof *wishes}};

FACC_BEFORE_MAIN({symbol}_introduce) {{ {link_back_end}facc_introduce(&{symbol}); }}
"#
    ))
}

#[derive(Default)]
struct Preferences {
    /// The initialisers of the `facc_preference`s, one on each line.
    rows: String,
    /// The functions that the rows name.
    units: BTreeMap<Unit, Functions>,
}

/// What makes a codelet of a pass differ from another on its unit.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
struct Codelet {
    role: Role,
    radix: usize,
    side: Side,
    is_inlined: bool,
}

/// The functions for one unit, after its preamble.
struct Functions {
    unit: Unit,
    text: String,
    names: BTreeMap<Codelet, String>,
}

impl Functions {
    fn new(unit: Unit) -> Functions {
        Functions {
            unit,
            text: preamble(unit),
            names: BTreeMap::new(),
        }
    }

    /// The name of a codelet, which is defined at its first use.
    fn name_of(&mut self, codelet: Codelet) -> String {
        if let Some(name) = self.names.get(&codelet) {
            return name.clone();
        }

        let Codelet {
            role, radix, side, ..
        } = codelet;
        let name = format!("{}{radix}_{}", role.name(), self.names.len());
        let attribute = if codelet.is_inlined {
            "FACC_ALWAYS_INLINED"
        } else {
            "FACC_NEVER_INLINED"
        };
        self.text += &format!("#undef CODELET\n#define CODELET FUNCTION {attribute}\n");
        self.text += &codelets::pass(&name, Lanes::of(self.unit), role, radix, side);
        self.names.insert(codelet, name.clone());
        name
    }
}

impl Preferences {
    fn add_tuned(&mut self, points: usize, precision: Precision, plan: Option<&Plan>) {
        let (kind, recipe) = match plan {
            Some(plan) => ("FACC_TUNED", Recipe::from(plan)),
            None => ("FACC_OTHER_BACK_END", Recipe::default()),
        };
        self.rows += &format!(
            "    {{{kind}, {points}, {}, 0, {}, 0}},\n",
            precision.bytes(),
            recipe.initialiser()
        );
    }

    /// Adds a kernel for the call with this index, if one can be made of the plan.
    fn add_specialised(&mut self, index: usize, call: Call, plan: &Plan) {
        let (Plan::Whole(isa) | Plan::Passes(Passes { isa, .. })) = *plan else {
            return;
        };
        let unit = call.unit(isa);
        let functions = self
            .units
            .entry(unit)
            .or_insert_with(|| Functions::new(unit));

        let name;
        let kernel = if let Plan::Passes(passes) = plan {
            // A call can have two plans on one unit. The rows only grow, so their length tells the two apart.
            name = format!("passes{index}_{}", self.rows.len());
            kernel_of_passes(&name, call, passes, functions)
        } else {
            name = format!("whole{index}");
            whole_kernel(&name, call, unit)
        };
        let Some(kernel) = kernel else { return };

        functions.text += &kernel;
        self.rows += &format!(
            "    {{FACC_SPECIALISED, {}, {}, {}, {}, {name}_{}}},\n",
            call.points,
            call.precision.bytes(),
            call.form(),
            Recipe::from(plan).initialiser(),
            unit.name()
        );
    }
}

/// The plans that the target's machines would run for a call. Those with nothing wider than SSE2 get no kernels.
fn plans(call: Call, isas: &[Isa], tuned: &Tuned) -> BTreeSet<Plan> {
    // Tuning times natural order, and its winner may be unable to write any other.
    let tuned = match tuned.get(&(call.points, call.precision)) {
        Some(Some(Plan::Passes(passes))) if !call.reverses() => Some(passes),
        _ => None,
    };

    let mut plans = BTreeSet::new();
    for (index, &widest) in isas.iter().enumerate() {
        if widest > Isa::Sse2 {
            plans.extend(plan_on(call, &isas[..=index], tuned));
        }
    }
    plans
}

/// The plan for a machine with these instruction sets: a whole kernel, or else the tuned plan, or else the estimate.
fn plan_on(call: Call, isas: &[Isa], tuned: Option<&Passes>) -> Option<Plan> {
    for &isa in isas.iter().rev() {
        let lanes = Lanes::of(call.unit(isa));
        let fits_registers = isa > Isa::Sse2 && call.points <= MOST_VECTORS * lanes.pairs();
        if fits_registers && codelets::has_whole(lanes, call.points, call.sides()) {
            return Some(Plan::Whole(isa));
        }
    }

    if let Some(passes) = tuned.filter(|passes| isas.contains(&passes.isa)) {
        return Some(Plan::Passes(passes.clone()));
    }

    let mut estimates = Vec::new();
    for &isa in isas {
        let unit = call.unit(isa);
        estimates.extend(estimate_reversing(
            call.points,
            unit,
            call.reverses(),
            &costs(unit),
        ));
    }
    let (fastest, _) = estimates
        .into_iter()
        .min_by(|(_, a), (_, b)| a.total_cmp(b))?;
    Some(fastest)
}

fn whole_kernel(name: &str, call: Call, unit: Unit) -> Option<String> {
    let lanes = Lanes::of(unit);
    if !codelets::has_whole(lanes, call.points, call.sides()) {
        return None;
    }
    Some(codelets::whole(
        name,
        lanes,
        call.points,
        call.sides(),
        call.gains(),
        call.inverse,
    ))
}

/// A `facc_fused` that runs passes, with everything but the tables constant. Their codelets are added to `functions`.
fn kernel_of_passes(
    name: &str,
    call: Call,
    plan: &Passes,
    functions: &mut Functions,
) -> Option<String> {
    let unit = call.unit(plan.isa);
    let lanes = Lanes::of(unit);
    let laid_out = lay_out(plan, unit);
    let last = plan.radices.len() - 1;
    // The kernel has one loop over parts, which serves only if no gaps open before the last pass.
    if laid_out.last_contiguous + 1 < last {
        return None;
    }

    let is_ragged = usize::from(plan.radices[0]) % lanes.count != 0;
    let is_inlined = !call.points.is_power_of_two()
        || 2 * call.points * call.precision.bytes() <= MOST_INLINED_BYTES;
    let mut needed = Vec::new();
    for (level, &radix) in plan.radices.iter().enumerate() {
        let (role, radix) = (plan.role(level), usize::from(radix));
        let side = call.side(role);
        if is_shared(role, radix)
            || !codelets::has_pass(lanes, role, radix, side.layout)
            || (is_ragged && side.layout != Layout::Pairs)
        {
            return None;
        }
        needed.push(Codelet {
            role,
            radix,
            side,
            is_inlined,
        });
    }

    let mut invocations = Vec::new();
    for (level, codelet) in needed.into_iter().enumerate() {
        let pass = pass_argument(call, level, &laid_out.passes[level], is_inlined);
        let arguments = match codelet.role {
            Role::First => "work, (void *)input, (void *)call->input_im, gains",
            Role::Last => "work, output, call->output_im, gains + 2",
            _ => "part, 0, 0, 0",
        };
        let name = functions.name_of(codelet);
        invocations.push(format!("NAME({name})({pass}, {arguments})"));
    }

    let parts = if laid_out.last_contiguous == last {
        1
    } else {
        plan.radices[last]
    };
    let stride = laid_out.passes[last].stride;
    let first_pass = &invocations[0];
    let last_pass = &invocations[last];
    let mut middle_passes = String::new();
    for invocation in &invocations[1..last] {
        middle_passes += &format!("        {invocation};\n");
    }
    Some(format!(
        "FUNCTION int NAME({name})(const void *state, const void *input, void *output, facc_call *call)
{{
    const facc_pass *passes = state;
    REAL *work = call->work, *gains = (REAL *)&call->gains;
    if (!facc_is_admitted({first_pass}, BYTES, call->window))
        return 0;
    for (REAL *part = work; part < work + {parts} * {stride}; part += {stride}) {{
{middle_passes}    }}
    {last_pass};
    return 1;
}}

"
    ))
}

/// The `facc_pass` that a specialised kernel gives to one of its codelets. An inlined one gets its numbers as constants.
fn pass_argument(call: Call, level: usize, pass: &Pass, is_inlined: bool) -> String {
    let table = if call.has_natural_lanes() && level > 0 {
        "natural_table"
    } else if is_inlined {
        "table"
    } else {
        return format!("passes + {level}");
    };

    let numbers = list([
        pass.count,
        pass.groups,
        pass.stride,
        pass.gap,
        pass.half,
        pass.step,
        pass.steps,
    ]);
    format!("&(facc_pass){{{numbers}, passes[{level}].{table}, passes[{level}].reversed}}")
}

#[cfg(test)]
mod tests {
    use super::*;

    const X86: &[Isa] = &[Isa::Plain, Isa::Sse2, Isa::Avx2, Isa::Avx512];

    fn forward(points: usize) -> Call {
        Call {
            points,
            precision: Precision::F32,
            layouts: [Layout::Pairs; 2],
            inverse: false,
            scaled: false,
        }
    }

    #[test]
    fn a_small_call_gets_a_whole_kernel_on_each_wide_instruction_set() {
        let wanted = [Plan::Whole(Isa::Avx2), Plan::Whole(Isa::Avx512)];
        assert_eq!(plans(forward(64), X86, &Tuned::new()), wanted.into());
        assert_eq!(plans(forward(64), &X86[..2], &Tuned::new()), [].into());
    }

    #[test]
    fn a_tuned_plan_is_specialised_only_for_natural_order() {
        let plan = Plan::Passes(Passes {
            isa: Isa::Avx2,
            radices: vec![8, 2, 16, 4],
            block: 12,
            padded: true,
            tile: 0,
        });
        let tuned = Tuned::from([((1024, Precision::F32), Some(plan.clone()))]);
        let reversing = Call {
            layouts: [Layout::Pairs, Layout::Reversed],
            ..forward(1024)
        };

        assert!(!plans(reversing, X86, &tuned).contains(&plan));
        assert_eq!(plans(forward(1024), X86, &tuned), [plan].into());
    }

    #[test]
    fn a_library_with_only_large_calls_needs_no_file() {
        assert_eq!(
            file("library", X86, &[forward(8192)].into(), &Tuned::new()),
            None
        );
    }
}
