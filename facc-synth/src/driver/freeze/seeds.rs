//! Names the code that adapters rest on, so that any build can find it again among its tokens.

use crate::backend::plan::AdapterPlan;
use crate::driver::Context;
use crate::ir::{FunctionId, Record, Type};
use facc_core::frozen::format::Seeds;
use facc_core::frozen::reach::Library;
use facc_core::preprocess::lex;
use std::collections::BTreeSet;

/// A name after its unit's file, as in `Seeds::names`.
type Name = (String, String);

pub(super) fn of(context: &Context, library: &Library, plans: &[AdapterPlan]) -> Seeds {
    let mut names = BTreeSet::new();
    let mut records = BTreeSet::new();
    for plan in plans {
        names.extend(of_transform(context, library, plan));
        names.extend(of_constructors(context, library, plan));
        if relies_on_other_users(plan) {
            records.extend(record_names(context, library, plan));
        }
    }
    Seeds {
        names: names.into_iter().collect(),
        records: records.into_iter().collect(),
    }
}

/// The names of the function that is replaced, and of the globals that its guard reads.
pub(super) fn of_transform(context: &Context, library: &Library, plan: &AdapterPlan) -> Vec<Name> {
    let mut names = of_function(context, library, plan.id);
    for address in plan.addresses.values() {
        names.extend(parts(context, library, address.unit, &address.name));
    }
    names
}

pub(super) fn of_constructors(
    context: &Context,
    library: &Library,
    plan: &AdapterPlan,
) -> Vec<Name> {
    let constructors = plan.constructors.keys();
    constructors
        .flat_map(|id| of_function(context, library, *id))
        .collect()
}

fn of_function(context: &Context, library: &Library, id: FunctionId) -> Vec<Name> {
    parts(
        context,
        library,
        context.sources.unit_of(id),
        context.sources.name(id),
    )
}

/// The words of a qualified name that are declared, such as a class. If those lead to no definition with the name's last
/// word, all of the unit counts.
fn parts(context: &Context, library: &Library, unit: usize, name: &str) -> Vec<Name> {
    let file = library.snapshot(context.parts[unit].unit).name().to_owned();
    let tokens = lex::tokens(name);
    let mut names = Vec::new();
    for word in tokens.iter().filter(|word| library.declares(word)) {
        names.push((file.clone(), word.to_string()));
    }

    let own = tokens
        .rsplit(|token| *token == "::")
        .map(|part| part.first().copied().unwrap_or_default())
        .next();
    let found = library.needed_by(&names);
    if !found
        .iter()
        .any(|id| own.is_some_and(|own| library.item(*id).tokens.contains(&own)))
    {
        return vec![(file, String::new())];
    }
    names
}

/// A plan that the original writes to, or that the guard does not compare, is trusted because of what the
/// other users of its members do.
fn relies_on_other_users(plan: &AdapterPlan) -> bool {
    plan.specs.iter().any(|spec| {
        let is_sealed = spec.states().is_none() && !spec.modes[0].recipe.setup.is_empty();
        is_sealed || spec.writes_tables || spec.stateful
    })
}

/// The structs that the parameters lead to, but for those that are samples.
fn record_names(context: &Context, library: &Library, plan: &AdapterPlan) -> Vec<String> {
    let sources = context.sources;
    let mut waiting: Vec<&Record> = Vec::new();
    for parameter in 0..plan.signature.parameters.len() {
        waiting.extend(sources.record_of(plan.id, parameter));
    }

    let mut seen = BTreeSet::new();
    while let Some(record) = waiting.pop() {
        let is_sample = record
            .members
            .iter()
            .all(|(_, slot)| matches!(slot.kind, Type::Float(_)));
        if is_sample || !seen.insert(&record.name) {
            continue;
        }
        for (_, member) in &record.members {
            waiting.extend(
                member
                    .kind
                    .record()
                    .and_then(|name| sources.record(plan.id, name)),
            );
        }
    }

    let mut words: Vec<&str> = seen
        .into_iter()
        .flat_map(|name| lex::tokens(name))
        .collect();
    words.retain(|word| library.declares(word));
    words.into_iter().map(String::from).collect()
}
