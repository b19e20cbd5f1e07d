//! Puts a timer around each loop that a build would replace.

use crate::driver::sums::Sums;
use facc_core::patch::{Insertion, Patch};
use facc_core::request::Request;
use facc_core::text;
use facc_core::toolchain::Language;
use std::collections::BTreeMap;

/// The timers of one unit.
pub(super) struct Timers {
    pub patch: Patch,
    /// The name of each loop, in the order of their numbers.
    pub names: Vec<String>,
}

/// By the number of the unit in the request. The loops are numbered through all units.
pub(super) fn timers(request: &Request, sums: &Sums) -> BTreeMap<usize, Timers> {
    let prefix = request.symbol_prefix();
    let mut all = BTreeMap::new();
    let mut number = 0;
    for (&unit, own) in sums.iter().filter(|it| !it.1.timed.is_empty()) {
        // Where one loop ends and the next starts at the same byte, the end must come first.
        let mut loops: Vec<_> = own.timed.iter().collect();
        loops.sort_by_key(|(name, [start, _])| (&start.file, start.at, name));
        loops.dedup();

        let mut patch = Patch {
            before: declarations(&prefix, request.units()[unit].language),
            ..Patch::default()
        };
        let mut names = Vec::new();
        for (name, ends) in loops {
            patch.insertions.extend(around(&prefix, number, ends));
            names.push(name.clone());
            number += 1;
        }
        all.insert(unit, Timers { patch, names });
    }
    all
}

fn declarations(prefix: &str, language: Language) -> String {
    let text = format!(
        "struct facc_lap {{ __INT64_TYPE__ facc_start; int facc_loop; }};\n\
         struct facc_lap {prefix}_start_lap(int);\n\
         void {prefix}_end_lap(struct facc_lap *);\n"
    );
    match language {
        Language::Cpp => format!("extern \"C\" {{\n{text}}}\n"),
        Language::C => text,
    }
}

fn around(prefix: &str, number: usize, [start, end]: &[Insertion; 2]) -> [Insertion; 2] {
    let opening = format!(
        " {{ struct facc_lap facc_lap{number} __attribute__((cleanup({prefix}_end_lap))) = {prefix}_start_lap({number}); "
    );
    // Equal insertions would count as one.
    let closing = format!(" }} /*{number}*/");
    [(start, opening), (end, closing)].map(|(place, text)| Insertion {
        text,
        ..place.clone()
    })
}

/// A loop's entry in the recorder's table. Its text starts the line that is recorded for the loop.
pub(super) fn table_row(library: &str, name: &str, is_timed: bool) -> String {
    let kind = if is_timed { "loop" } else { "untimed loop" };
    format!(
        "    {},\n",
        text::c_string(&format!("{library}\t{name}\t{kind}"))
    )
}
