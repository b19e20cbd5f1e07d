//! The calls that an adapter leaves to the original whatever their size, in words.
//!
//! Each clause follows the word "calls", as in "calls with `inverse` = 2".

use super::arguments::{Arguments, is_table, names};
use crate::analysis::sources::Sources;
use crate::ir::{FunctionId, Signature, Type};
use crate::spec::{Argument, Recipe, Role, Spec};
use std::collections::{BTreeMap, BTreeSet};

/// A longer list of settings is cut short.
const MOST_SETTINGS: usize = 6;

/// `specs` are all those of the function with this signature.
pub(crate) fn fallbacks(sources: &Sources, signature: &Signature, specs: &[Spec]) -> Vec<String> {
    let mut clauses = Vec::new();
    clauses.extend(other_flags(sources, specs));
    clauses.extend(other_constructors(sources, signature, specs));
    clauses.extend(optional_pointers(specs));
    clauses.extend(changed_globals(sources, specs));
    clauses.extend(misaligned_arrays(&specs[0]));
    clauses
}

fn verified(specs: &[Spec]) -> impl Iterator<Item = &Recipe> {
    specs.iter().flat_map(|spec| &spec.taken)
}

/// Whether FACC has looked for the plan inside something else. If such a call fails, FACC may only have looked in the
/// wrong place, so that says nothing of the setup.
fn has_found_plan(recipe: &Recipe) -> bool {
    let mut arguments = recipe.arguments.iter();
    arguments.any(|it| matches!(it, Argument::Found(_)))
}

fn is_taken(specs: &[Spec], recipe: &Recipe) -> bool {
    verified(specs).any(|known| {
        let mut pairs = known.all_arguments().zip(recipe.all_arguments());
        known.setup_functions() == recipe.setup_functions()
            && pairs.all(|(a, b)| !a.is_flag() || !b.is_flag() || a.overlaps(b))
    })
}

/// The values of each flag that some verified call has, by the flag's name.
fn good_values(sources: &Sources, specs: &[Spec]) -> BTreeMap<String, Vec<String>> {
    let mut good: BTreeMap<String, Vec<String>> = BTreeMap::new();
    for spec in specs {
        for recipe in &spec.taken {
            for (slot, value) in Arguments::new(sources, &spec.interface, recipe).constants() {
                let values = good.entry(slot.name.clone()).or_default();
                if !values.contains(&value) {
                    values.push(value);
                }
            }
        }
    }
    good
}

/// What sets apart a call that is not taken: each flag with a value that fails in any company, or else all the flags.
fn causes(
    arguments: &Arguments,
    recipe: &Recipe,
    good: &BTreeMap<String, Vec<String>>,
) -> Vec<String> {
    let mut causes = Vec::new();
    for (slot, value) in arguments.constants() {
        let Some(values) = good.get(&slot.name) else {
            continue;
        };
        let is_own = arguments
            .interface
            .ports
            .iter()
            .any(|it| std::ptr::eq(&it.slot, slot));
        if values.contains(&value) || has_found_plan(recipe) && !is_own {
            continue;
        }

        // No ordinary call passes a number that the enum lacks.
        let is_enum = matches!(&slot.kind, Type::Integer(it) if !it.named.is_empty());
        if is_enum && value.parse::<i64>().is_ok() {
            return Vec::new();
        }
        causes.push(format!(
            "`{}` other than {}",
            slot.name,
            values.join(" or ")
        ));
    }

    if causes.is_empty() && !has_found_plan(recipe) && !arguments.flags().is_empty() {
        causes.push(arguments.flags().join(" and "));
    }
    causes
}

/// The settings of the flags that were tried in vain.
fn other_flags(sources: &Sources, specs: &[Spec]) -> Option<String> {
    let good = good_values(sources, specs);
    let mut settings = Vec::new();
    for spec in specs {
        for recipe in &spec.others {
            let has_known_setup =
                verified(specs).any(|it| it.setup_functions() == recipe.setup_functions());
            if !has_known_setup || recipe.has_waves() || is_taken(specs, recipe) {
                continue;
            }
            let arguments = Arguments::new(sources, &spec.interface, recipe);
            for cause in causes(&arguments, recipe, &good) {
                if !settings.contains(&cause) {
                    settings.push(cause);
                }
            }
        }
    }

    if settings.is_empty() {
        return None;
    }
    let unlisted = settings.len().saturating_sub(MOST_SETTINGS);
    settings.truncate(MOST_SETTINGS);
    if unlisted > 0 {
        settings.push(format!("{unlisted} more settings"));
    }
    Some(format!("with {}", settings.join(", or with ")))
}

/// The constructors that were tried in vain, and the public functions that return such a plan and were not tried.
fn other_constructors(sources: &Sources, signature: &Signature, specs: &[Spec]) -> Option<String> {
    let mut others: BTreeSet<FunctionId> = BTreeSet::new();

    // Any function that writes floats is tried for a plain table, so one that fails need be no constructor at all.
    let mut ports = specs[0].interface.ports.iter();
    let has_table =
        ports.any(|it| it.role == Role::Made && it.slot.kind.pointee().is_some_and(is_table));
    if !has_table {
        for recipe in specs.iter().flat_map(|spec| &spec.others) {
            if !has_found_plan(recipe) {
                others.extend(recipe.setup_functions());
            }
        }
    }

    for port in &specs[0].interface.ports {
        let Some(plan) = port.slot.kind.record() else {
            continue;
        };
        for (&id, function) in &sources.signatures {
            let returns_plan = function.public && function.result.kind.record() == Some(plan);
            if port.role == Role::Made && returns_plan && function.symbol != signature.symbol {
                others.insert(id);
            }
        }
    }

    for recipe in verified(specs) {
        others.retain(|id| !recipe.setup_functions().contains(id));
    }
    if others.is_empty() {
        return None;
    }
    let others: Vec<FunctionId> = others.into_iter().collect();
    Some(format!(
        "with a plan from {}, unless it equals a verified one",
        names(sources, &others).join(" or ")
    ))
}

fn optional_pointers(specs: &[Spec]) -> Vec<String> {
    let mut clauses = Vec::new();
    for (index, port) in specs[0].interface.ports.iter().enumerate() {
        let is_null = |recipe: &Recipe| recipe.arguments.get(index) == Some(&Argument::Null);
        if port.role == Role::Null && verified(specs).all(is_null) {
            clauses.push(format!("in which `{}` is not NULL", port.slot.name));
        }
    }
    clauses
}

fn changed_globals(sources: &Sources, specs: &[Spec]) -> Option<String> {
    let mut globals = Vec::new();
    for (id, _) in &specs[0].guarded {
        globals.push(format!("`{}`", sources.program.globals[*id].c_name()));
    }

    if globals.is_empty() {
        return None;
    }
    Some(format!("after a change of {}", globals.join(" or ")))
}

/// No type of sample asks for more than eight bytes.
fn misaligned_arrays(spec: &Spec) -> Option<String> {
    let alignment = spec.domain.alignment;
    if alignment <= 8 {
        return None;
    }
    Some(format!(
        "with arrays that are not aligned to {alignment} bytes"
    ))
}
