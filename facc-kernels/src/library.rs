//! The C files of the runtime's codelets: one for each [`Set`] and precision, and an index of them.

use crate::abi::{Cost, Role};
use crate::catalogue::costs;
use crate::expression::Lanes;
use crate::sets;
use crate::text::list;
use crate::unit::{Isa, Precision, Unit};

pub use crate::sets::Set;

/// The hand-written C that goes with generated code, by file name.
pub const SOURCES: [(&str, &str); 9] = [
    ("facc_recipe.h", include_str!("../c/facc_recipe.h")),
    ("facc_codelet.h", include_str!("../c/facc_codelet.h")),
    ("facc_unit.h", include_str!("../c/facc_unit.h")),
    ("facc_intrinsics.h", include_str!("../c/facc_intrinsics.h")),
    ("facc_dense.h", include_str!("../c/facc_dense.h")),
    ("facc_prime.h", include_str!("../c/facc_prime.h")),
    ("facc_scan.h", include_str!("../c/facc_scan.h")),
    ("estimate.c", include_str!("../c/estimate.c")),
    ("layout.c", include_str!("../c/layout.c")),
];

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

/// The file of one set in one precision, for each of these instruction sets.
///
/// It is one member of the runtime's archive, which an adapter gets by referring to `facc2_with_` and the file's stem.
pub fn codelets(set: Set, precision: Precision, isas: &[Isa]) -> String {
    let mut text = format!(
        "#include \"facc_codelet.h\"\n\nconst char facc2_with_{} = 1;\n\n#define CODELET FUNCTION\n",
        set.stem(precision)
    );
    for &isa in isas {
        let unit = Unit { isa, precision };
        text += &preamble(unit);
        text += &sets::definition(set, unit);
    }
    text
}

/// The file that defines `facc_units`, for a build with both precisions of these instruction sets.
pub fn index(isas: &[Isa]) -> String {
    let mut text = String::from("#include \"facc_codelet.h\"\n\n");
    let mut rows = String::new();
    for &isa in isas {
        let units = Precision::ALL.map(|precision| Unit { isa, precision });
        text.extend(units.map(unit_definition));
        let addresses = list(units.map(|unit| format!("&unit_{}", unit.name())));
        rows += &format!("    [{}] = {{{addresses}}},\n", isa as u8);
    }

    let mask: u32 = isas.iter().map(|isa| 1 << *isa as u8).sum();
    format!(
        "{text}const facc_unit *const facc_units[FACC_ISAS][2] = {{
{rows}}};
const unsigned facc_isas = {mask};
"
    )
}

fn unit_definition(unit: Unit) -> String {
    let name = unit.name();
    let costs = costs(unit);
    let wholes = costs.iter().filter(|cost| cost.role == Role::Whole);
    let counts = list([costs.len(), wholes.count()]);
    let cost_rows: String = costs.iter().map(cost_row).collect();
    let lanes = unit.lanes();
    let order = list(Lanes::of(unit).order());

    let symbols = Set::ALL.map(|set| set.symbol(unit));
    let declarations: String = symbols
        .iter()
        .map(|symbol| format!("FACC_OPTIONAL extern const facc_set {symbol};\n"))
        .collect();
    let sets = symbols.join(", &");
    format!(
        "{declarations}static const unsigned char order_{name}[] = {{{order}}};
static const facc_cost costs_{name}[] = {{
{cost_rows}}};
static const facc_unit unit_{name} = {{{lanes}, order_{name}, {counts}, costs_{name}, {{&{sets}}}}};

"
    )
}

fn cost_row(cost: &Cost) -> String {
    format!(
        "    {{{}, {}, {:?}f, {:?}f}},\n",
        cost.role as u8, cost.radix, cost.near, cost.far
    )
}
