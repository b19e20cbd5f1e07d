//! The C files of the runtime's codelets.

use crate::catalogue::{Cost, Role, costs, is_shared};
use crate::codelets::{self, Gains, Layout};
use crate::expression::Lanes;
use crate::unit::{Isa, Precision, Unit};

/// The C that goes with generated code, by file name.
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
    match is_clang {
        true => &[
            "-O2",
            "-g0",
            "-w",
            "-fno-fast-math",
            "-ffp-contract=fast",
            "-fno-vectorize",
            "-fno-unroll-loops",
        ],
        false => &[
            "-O1",
            "-g0",
            "-w",
            "-fno-fast-math",
            "-ffp-contract=fast",
            "-fexpensive-optimizations",
            "-fno-tree-ter",
        ],
    }
}

pub(crate) fn list<T: ToString>(items: impl IntoIterator<Item = T>) -> String {
    items
        .into_iter()
        .map(|item| item.to_string())
        .collect::<Vec<_>>()
        .join(", ")
}

/// Sets the macros that the codelets after it are written in.
pub(crate) fn preamble(unit: Unit) -> String {
    let (lanes, is_double) = (unit.lanes(), unit.precision == Precision::F64);
    let target = match unit.isa {
        Isa::Avx2 => "__attribute__((target(\"avx2,fma\")))",
        Isa::Avx512 => "__attribute__((target(FACC_AVX512_FEATURES)))",
        _ => "",
    };
    let picks = |flipped: usize| list((0..lanes).map(|lane| lane ^ flipped));
    let folds = (0..lanes.ilog2()).map(|bit| format!("FOLD(peak, {}), ", picks(1 << bit)));
    let macros = [
        (
            "REAL",
            "",
            if is_double { "double" } else { "float" }.to_owned(),
        ),
        (
            "BITS",
            "",
            if is_double { "int64_t" } else { "int32_t" }.to_owned(),
        ),
        ("LANES", "", lanes.to_string()),
        ("BYTES", "", (lanes * unit.precision.bytes()).to_string()),
        ("TARGET", "", target.to_owned()),
        ("NAME", "(name)", format!("name##_{}", unit.name())),
        (
            "HIGHEST",
            "(peak)",
            format!("({}UPPER(peak))", folds.collect::<String>()),
        ),
        ("SWAPPED", "", picks(1)),
        ("BACKWARDS", "", picks(lanes.saturating_sub(2))),
        ("TWICE", "(a, b)", list(vec!["a, b"; lanes / 2])),
        ("HALF", "(x)", list(vec!["x"; lanes / 2])),
    ];
    let defined = macros.map(|(name, parameters, value)| {
        format!("#undef {name}\n#define {name}{parameters} {value}\n")
    });
    defined.concat() + "#include \"facc_unit.h\"\n\n"
}

/// The file of one unit. It defines `facc2_unit_` and the unit's name.
pub fn codelets(unit: Unit) -> String {
    let (lanes, all) = (Lanes::of(unit), costs(unit));
    let mut text = format!(
        "#include \"facc_codelet.h\"\n\n#define CODELET FUNCTION\n{}",
        preamble(unit)
    );
    let mut define = |name: String, function: &dyn Fn(&str) -> String| {
        text += &function(&name);
        format!("NAME({name})")
    };
    let (mut rows, mut kernels) = (String::new(), Vec::new());
    for &Cost { role, radix, .. } in &all {
        let (radix, kind) = (
            usize::from(radix),
            format!("{role:?}{radix}").to_lowercase(),
        );
        if role == Role::Whole {
            kernels.push(define(kind, &|name| {
                codelets::whole(name, lanes, radix, [Layout::Pairs; 2], [Gains::Given; 2])
            }));
            continue;
        }
        let row = Layout::ALL.map(
            |layout| match codelets::serves(lanes, role, radix, layout) {
                true if is_shared(role, radix) => "NAME(prime)".into(),
                true => define(format!("{kind}_{}", layout.name()), &|name| {
                    codelets::pass(name, lanes, role, radix, layout, Gains::Given)
                }),
                false => "0".into(),
            },
        );
        rows += &format!("    {{{}}},\n", list(row));
    }
    let [untangle, tangle] = [("untangle", false), ("tangle", true)].map(|(kind, back)| {
        list(Layout::ALL.map(|layout| {
            define(format!("{kind}_{}", layout.name()), &|name| {
                codelets::tangle(name, lanes, layout, back)
            })
        }))
    });
    let (header, dense) = if lanes.count > 1 {
        ("#include \"facc_dense.h\"\n\n", "NAME(dense)")
    } else {
        ("", "0")
    };
    let cost = |cost: &Cost| {
        format!(
            "    {{{}, {}, {:?}f, {:?}f}},\n",
            cost.role as u8, cost.radix, cost.near, cost.far
        )
    };
    text + &codelets::product(lanes)
        + header
        + "#include \"facc_prime.h\"\n\n"
        + &format!(
            "static const unsigned char order[] = {{{}}};\n",
            list(lanes.order())
        )
        + &format!(
            "static const facc_cost costs[] = {{\n{}}};\n",
            all.iter().map(cost).collect::<String>()
        )
        + &format!("static const facc_codelet codelets[][FACC_LAYOUTS] = {{\n{rows}}};\n")
        + &format!(
            "static const facc_fused kernels[] = {{{}}};\n",
            list(&kernels)
        )
        + &format!(
            "const facc_unit NAME(facc2_unit) = {{\n    LANES, order, {}, {}, costs, codelets, kernels,\n",
            all.len(),
            kernels.len()
        )
        + &format!("    {{{untangle}}},\n    {{{tangle}}},\n    NAME(product), {dense}\n}};\n")
}

/// The file that defines `facc_units`, for a build with both precisions of these instruction sets.
pub fn index(isas: &[Isa]) -> String {
    let symbols = |isa: Isa| {
        Precision::ALL.map(|precision| format!("facc2_unit_{}", Unit { isa, precision }.name()))
    };
    let row = |isa: &Isa| {
        format!(
            "    [{}] = {{&{}}},\n",
            *isa as u8,
            symbols(*isa).join(", &")
        )
    };
    format!(
        "#include \"facc_codelet.h\"\n\nextern const facc_unit {};\nconst facc_unit *const facc_units[FACC_ISAS][2] = {{\n{}}};\n",
        list(isas.iter().flat_map(|isa| symbols(*isa))),
        isas.iter().map(row).collect::<String>()
    )
}
