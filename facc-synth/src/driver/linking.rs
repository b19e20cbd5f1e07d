//! What must go into a shared library for the probe, which holds only a part of the user's library.

use crate::analysis::sources::Sources;
use crate::ir::{FunctionId, Operand, Program, library};
use crate::spec::Root;
use std::collections::BTreeSet;

/// The units that are needed to run these functions, and to run the initialisers that those units bring along.
pub(super) fn needed_units(
    sources: &Sources,
    mut functions: BTreeSet<FunctionId>,
) -> BTreeSet<usize> {
    loop {
        let units = sources.uses.units_below(functions.clone());
        let known = functions.len();
        for &initialiser in &sources.program.initialisers {
            if units.contains(&sources.unit_of(initialiser)) {
                functions.insert(initialiser);
            }
        }
        if functions.len() == known {
            return units;
        }
    }
}

/// The units that define a global, and all that its initialiser leads to.
pub(super) fn units_behind(sources: &Sources, root: Root) -> BTreeSet<usize> {
    match root {
        Root::Global(global) => sources.uses.units_of(vec![Operand::Global(global)]),
        _ => BTreeSet::new(),
    }
}

/// The symbols that these units may name, and that neither they nor the standard libraries define.
pub(super) fn absent_symbols(program: &Program, units: &BTreeSet<usize>) -> Vec<String> {
    let mut names = BTreeSet::new();
    for function in &program.functions {
        let is_present = function.body.is_some() && units.contains(&function.unit);
        if function.public && !is_present {
            names.insert(function.name.clone());
        }
    }
    for global in &program.globals {
        let is_present = global.defined && units.contains(&global.unit);
        if global.public && !global.per_thread && !is_present {
            names.insert(global.name.clone());
        }
    }

    names.retain(|name| !is_provided(name));
    names.into_iter().collect()
}

/// Whether the compiler or a standard library defines a symbol, and an experiment may get there.
fn is_provided(name: &str) -> bool {
    library::is_self_contained(name) && (library::is_standard(name) || !is_data_of_class(name))
}

/// The type information and the virtual table of a user's class are harmless, but only its own unit has them.
fn is_data_of_class(name: &str) -> bool {
    match name.strip_prefix("_ZTI").or(name.strip_prefix("_ZTV")) {
        Some(class) => class.starts_with(|c: char| c == 'N' || c.is_ascii_digit()),
        None => false,
    }
}
