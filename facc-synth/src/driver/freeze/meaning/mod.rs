//! Finds what may make the same tokens mean something else on another target, and has the adapter allow for it.
//!
//! | The code | On a target where that differs |
//! |---|---|
//! | computes with a `long`, a `size_t` or a `long double` | Each first call is checked. If none can be, the entry is stale. |
//! | can tell how wide those are, and so take a path that the analysis never saw | The entry is stale. |
//! | has a `long double` in the transform itself, whose digits may decide a branch | The entry is stale. |
//! | depends on the sign of `char`, or has bit-fields | The entry is stale. |
//! | reads sines from a table | They may differ by rounding, unless one steers the code. |
//!
//! `tokens` looks at the source, and `code` and `constants` at the IR.

mod code;
mod constants;
mod tokens;

use super::seeds;
use crate::backend::layout::Layout;
use crate::backend::plan::AdapterPlan;
use crate::driver::Context;
use crate::spec::{Guard, Spec};
use facc_core::frozen::measure;
use facc_core::frozen::reach::Library;
use facc_core::preprocess::lex;
use facc_core::reason::Failure;
use std::collections::BTreeSet;
use std::slice;

/// The tokens of these declarations, one after another.
fn tokens_of<'c>(library: &Library<'c>, ids: BTreeSet<(usize, usize)>) -> Vec<&'c str> {
    ids.into_iter()
        .flat_map(|id| library.item(id).tokens)
        .copied()
        .collect()
}

/// The tokens of all that the plan's adapter rests on.
fn all_tokens<'c>(context: &Context, library: &Library<'c>, plan: &AdapterPlan) -> Vec<&'c str> {
    tokens_of(
        library,
        library.reach(&seeds::of(context, library, slice::from_ref(plan))),
    )
}

/// Whether any call can be compared with the original, and that leaves the caller's tables as a real call would.
fn can_be_checked(spec: &Spec) -> bool {
    let strays = spec
        .domain
        .failures
        .values()
        .any(|(_, failure)| *failure == Failure::Strays);
    spec.domain.trials && !(spec.writes_tables && strays)
}

/// `can_move` tells whether a `long` and a pointer have eight bytes here.
pub(super) fn judge(
    context: &Context,
    library: &Library,
    plan: &AdapterPlan,
    can_move: bool,
    layout: &mut Layout,
) {
    let program = context.sources.program;
    let mut names = seeds::of_transform(context, library, plan);
    let transform = tokens_of(library, library.needed_by(&names));
    let mut functions = vec![plan.id];
    let called = code::reachable(program, functions.clone());
    if !context.request.target.is_board() && !code::floats_steer(program, &called) {
        layout.loaded_floats = Some(code::loaded_floats(&called));
    }

    // Tables that the guard compares are right however they were made.
    if plan
        .specs
        .iter()
        .any(|spec| !matches!(spec.guard, Guard::Compared(_)))
    {
        names.extend(seeds::of_constructors(context, library, plan));
        functions.extend(plan.constructors.keys());
    }
    let computing = tokens_of(library, library.needed_by(&names));
    let all = all_tokens(context, library, plan);

    let widens_bytes = code::widens_bytes(&code::reachable(program, functions));
    if tokens::has_plain_char(&computing) && widens_bytes || tokens::folds_char(&all) {
        layout.require(measure::SIGNED_CHAR);
    }
    if tokens::has_bit_field(&computing) {
        layout.require(measure::BIT_FIELDS);
    }

    let is_declared = |name: &str| library.declares(name);
    let own_widths = tokens::widths(&transform, false, is_declared);
    if own_widths.contains("long double") {
        layout.require(measure::LONG_DOUBLE_DIGITS);
    }
    let can_tell = tokens::shows_widths(&transform)
        || tokens::tests_size(&all)
        || !own_widths.is_empty() && constants::may_wrap(program, &called);
    let chooses_by_type = tokens::chooses_by_type(&all);
    if can_tell || chooses_by_type {
        for width in tokens::widths(&all, true, is_declared) {
            layout.require(&format!("sizeof({width})"));
        }
    }
    if chooses_by_type {
        layout.require(measure::LONG);
        layout.require(measure::APPLE);
    }

    let is_cpp = context.sources.units[plan.unit].is_cpp;
    let can_check = can_move && plan.specs.iter().all(can_be_checked);
    for width in tokens::widths(&computing, is_cpp, is_declared) {
        match width.as_str() {
            "long" | "void *" if can_check => {
                let bytes = layout.size_of(&width, 8);
                layout.checked_widths.push((bytes, 8));
            }
            "long double" if can_check => {
                let bytes = layout.size_of(&width, 16);
                layout.checked_widths.push((bytes, 16));
            }
            _ => layout.require(&format!("sizeof({width})")),
        }
    }
}

/// If the adapter has kept some offsets as numbers, requires that the target lays out all its types as this one does.
pub(super) fn require_layouts(context: &Context, library: &Library, plan: &AdapterPlan) {
    let Some(layout) = plan.layout.as_ref().filter(|layout| layout.is_pinned()) else {
        return;
    };
    let all = all_tokens(context, library, plan);
    for width in tokens::widths(&all, true, |name| library.declares(name)) {
        layout.require(&format!("sizeof({width})"));
    }
    if tokens::has_bit_field(&all) {
        layout.require(measure::BIT_FIELDS);
    }

    let unit = &context.sources.units[plan.unit];
    if unit.is_cpp && all.contains(&"std") {
        layout.require(measure::LIBRARY);
    }
    let words: BTreeSet<&str> = all
        .into_iter()
        .filter(|word| library.declares(word))
        .collect();
    for record in unit.records.iter().filter(|it| it.outline.can_be_named()) {
        let spelling = &record.outline.spelling;
        if spelling.starts_with("std::")
            || !lex::tokens(spelling)
                .iter()
                .any(|word| words.contains(word))
        {
            continue;
        }
        layout.require(&format!("sizeof({spelling})"));
        for field in record.outline.fields.iter().filter(|it| it.offset > 0) {
            layout.require(&format!(
                "__builtin_offsetof({spelling}, {})",
                field.designator
            ));
        }
    }
}
