//! The C files of the runtime's codelets: one for each [`Unit`], and an index of them.

use crate::abi::{Cost, Role};
use crate::catalogue::{costs, is_shared};
use crate::codelets::{self, Gains, Layout, RealPass, Sides};
use crate::expression::Lanes;
use crate::text::list;
use crate::unit::{Isa, Precision, Unit};

/// The hand-written C that goes with generated code, by file name.
pub const SOURCES: [(&str, &str); 7] = [
    ("facc_recipe.h", include_str!("../c/facc_recipe.h")),
    ("facc_codelet.h", include_str!("../c/facc_codelet.h")),
    ("facc_unit.h", include_str!("../c/facc_unit.h")),
    ("facc_dense.h", include_str!("../c/facc_dense.h")),
    ("facc_prime.h", include_str!("../c/facc_prime.h")),
    ("estimate.c", include_str!("../c/estimate.c")),
    ("layout.c", include_str!("../c/layout.c")),
];

/// How gcc or clang must compile generated code, after any other flags. The code is already scheduled, and
/// gcc's higher levels only take longer over it.
pub fn flags(is_clang: bool) -> &'static [&'static str] {
    if is_clang {
        &[
            "-O2",
            "-g0",
            "-w",
            "-fno-fast-math",
            "-ffp-contract=fast",
            "-fno-vectorize",
            "-fno-unroll-loops",
        ]
    } else {
        &[
            "-O1",
            "-g0",
            "-w",
            "-fno-fast-math",
            "-ffp-contract=fast",
            "-fexpensive-optimizations",
            "-fno-tree-ter",
        ]
    }
}

/// Sets the macros that the codelets after it are written in.
pub(crate) fn preamble(unit: Unit) -> String {
    let lanes = unit.lanes();
    let (real, bits) = match unit.precision {
        Precision::F32 => ("float", "int32_t"),
        Precision::F64 => ("double", "int64_t"),
    };
    let target = match unit.isa {
        Isa::Avx2 => "__attribute__((target(\"avx2,fma\")))",
        Isa::Avx512 => "__attribute__((target(FACC_AVX512_FEATURES)))",
        _ => "",
    };

    // Each fold compares every lane with one other, so after the last all lanes hold the highest.
    let mut folds = String::new();
    for bit in 0..lanes.ilog2() {
        folds += &format!("FOLD(peak, {}), ", flipped_lanes(lanes, 1 << bit));
    }

    let macros = [
        ("REAL", "", real.to_owned()),
        ("BITS", "", bits.to_owned()),
        ("LANES", "", lanes.to_string()),
        ("BYTES", "", (lanes * unit.precision.bytes()).to_string()),
        ("TARGET", "", target.to_owned()),
        ("NAME", "(name)", format!("name##_{}", unit.name())),
        ("HIGHEST", "(peak)", format!("({folds}UPPER(peak))")),
        ("SWAPPED", "", flipped_lanes(lanes, 1)),
        (
            "BACKWARDS",
            "",
            flipped_lanes(lanes, lanes.saturating_sub(2)),
        ),
        ("TWICE", "(a, b)", list(vec!["a, b"; lanes / 2])),
        ("HALF", "(x)", list(vec!["x"; lanes / 2])),
    ];
    let mut text = String::new();
    for (name, parameters, value) in macros {
        text += &format!("#undef {name}\n#define {name}{parameters} {value}\n");
    }
    text + "#include \"facc_unit.h\"\n\n"
}

/// The indices of a shuffle in which each lane takes the one whose number differs from its own in these bits.
fn flipped_lanes(lanes: usize, bits: usize) -> String {
    list((0..lanes).map(|lane| lane ^ bits))
}

/// The file of one unit, while it is written. Each `define_` method adds functions, and returns how C refers to them.
struct UnitFile {
    lanes: Lanes,
    text: String,
}

impl UnitFile {
    fn define_whole(&mut self, points: usize) -> String {
        let name = format!("whole{points}");
        self.text += &codelets::whole(
            &name,
            self.lanes,
            points,
            Sides::both(Layout::Pairs),
            Sides::both(Gains::Given),
        );
        format!("NAME({name})")
    }

    /// Defines a pass in each layout that it can serve. The others get a null pointer.
    fn define_passes(&mut self, role: Role, radix: usize) -> String {
        let mut functions = Vec::new();
        for layout in Layout::ALL {
            if !codelets::has_pass(self.lanes, role, radix, layout) {
                functions.push("0".to_owned());
            } else if is_shared(role, radix) {
                functions.push("NAME(prime)".to_owned());
            } else {
                let name = format!("{}{radix}_{}", role.name(), layout.name());
                self.text += &codelets::pass(&name, self.lanes, role, radix, layout, Gains::Given);
                functions.push(format!("NAME({name})"));
            }
        }
        list(functions)
    }

    fn define_real_passes(&mut self, pass: RealPass) -> String {
        let mut functions = Vec::new();
        for layout in Layout::ALL {
            let name = format!("{}_{}", pass.name(), layout.name());
            self.text += &codelets::real_pass(&name, self.lanes, layout, pass);
            functions.push(format!("NAME({name})"));
        }
        list(functions)
    }

    fn define_product(&mut self) -> &'static str {
        self.text += &codelets::product(self.lanes);
        "NAME(product)"
    }

    /// The product with the matrix is hand-written, and needs vectors.
    fn define_dense(&mut self) -> &'static str {
        if self.lanes.count == 1 {
            return "0";
        }
        self.text += "#include \"facc_dense.h\"\n\n";
        "NAME(dense)"
    }
}

/// The file of one unit. It defines `facc2_unit_` and the unit's name.
pub fn codelets(unit: Unit) -> String {
    let lanes = Lanes::of(unit);
    let costs = costs(unit);
    let text = format!(
        "#include \"facc_codelet.h\"\n\n#define CODELET FUNCTION\n{}",
        preamble(unit)
    );
    let mut file = UnitFile { lanes, text };

    let mut pass_rows = String::new();
    let mut wholes = Vec::new();
    for cost in &costs {
        if cost.role == Role::Whole {
            wholes.push(file.define_whole(cost.radix.into()));
        } else {
            pass_rows += &format!(
                "    {{{}}},\n",
                file.define_passes(cost.role, cost.radix.into())
            );
        }
    }
    let untangle = file.define_real_passes(RealPass::Untangle);
    let tangle = file.define_real_passes(RealPass::Tangle);
    let product = file.define_product();
    let dense = file.define_dense();

    let functions = file.text;
    let order = list(lanes.order());
    let cost_rows: String = costs.iter().map(cost_row).collect();
    let kernels = list(&wholes);
    let counts = list([costs.len(), wholes.len()]);
    format!(
        r#"{functions}#include "facc_prime.h"

static const unsigned char order[] = {{{order}}};
static const facc_cost costs[] = {{
{cost_rows}}};
static const facc_codelet codelets[][FACC_LAYOUTS] = {{
{pass_rows}}};
static const facc_fused kernels[] = {{{kernels}}};
const facc_unit NAME(facc2_unit) = {{
    LANES, order, {counts}, costs, codelets, kernels,
    {{{untangle}}},
    {{{tangle}}},
    {product}, {dense}
}};
"#
    )
}

fn cost_row(cost: &Cost) -> String {
    format!(
        "    {{{}, {}, {:?}f, {:?}f}},\n",
        cost.role as u8, cost.radix, cost.near, cost.far
    )
}

/// The file that defines `facc_units`, for a build with both precisions of these instruction sets.
pub fn index(isas: &[Isa]) -> String {
    let mut symbols = Vec::new();
    let mut rows = String::new();
    for &isa in isas {
        let pair = Precision::ALL
            .map(|precision| format!("facc2_unit_{}", Unit { isa, precision }.name()));
        rows += &format!("    [{}] = {{&{}}},\n", isa as u8, pair.join(", &"));
        symbols.extend(pair);
    }

    let symbols = list(symbols);
    format!(
        r#"#include "facc_codelet.h"

extern const facc_unit {symbols};
const facc_unit *const facc_units[FACC_ISAS][2] = {{
{rows}}};
"#
    )
}
