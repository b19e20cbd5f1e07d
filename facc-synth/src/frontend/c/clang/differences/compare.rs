//! Compares two views of a unit, declaration by declaration.
//!
//! A declaration *differs* if the other view has none like it, or if it uses a name that a differing one declares.

use super::Unseen;
use super::declarations::{Code, Declaration, Place};
use super::standard_macros::StandardMacros;
use facc_core::preprocess::{Output, lex, normal};
use facc_core::reason::Location;
use std::borrow::Cow;
use std::collections::{BTreeMap, HashMap, HashSet};

/// A declaration of either view.
struct Item<'c> {
    /// 0 for clang's view, and 1 for the compiler's.
    view: usize,
    declaration: Declaration<'c>,
    /// How many pragmas and namespaces come before it.
    context: usize,
    /// Where the difference that reaches it lies.
    differs: Option<Location>,
}

/// `views` are clang's and the compiler's.
pub(super) fn compare(views: [&Output; 2], is_cpp: bool) -> Unseen {
    let settings = views.map(|view| {
        let mut settings = Vec::from_iter(
            view.macros
                .settings()
                .into_iter()
                .map(|(name, it)| (name, it.normal())),
        );
        settings.dedup();
        settings
    });
    if settings[0] != settings[1] {
        return whole_unit(&views);
    }

    let code = views.map(Code::of);
    if code[0].tokens == code[1].tokens {
        return Unseen::default();
    }

    let mut items = Vec::new();
    for (view, code) in code.iter().enumerate() {
        let mut context = 0;
        for declaration in code.declarations() {
            context += usize::from(declaration.is_context);
            items.push(Item {
                view,
                declaration,
                context,
                differs: None,
            });
        }
    }

    let unmatched = unmatched(&items, |declaration| normal::normalise(declaration.tokens));
    let differing = without_standard_macros(views, &items, unmatched);
    for &index in &differing {
        let Place { file, line, .. } = items[index].declaration.places[0];
        items[index].differs = Some(Location {
            file: views[items[index].view].files[file].name.clone(),
            line,
        });
    }
    if differing.is_empty() {
        Unseen::default()
    } else {
        spread(&mut items, differing, is_cpp)
    }
}

/// All the code of these views counts as differing.
pub(super) fn whole_unit(views: &[&Output]) -> Unseen {
    let mut words = HashSet::new();
    for view in views {
        words.extend(
            Code::of(view)
                .tokens
                .into_iter()
                .filter(|token| lex::is_word(token)),
        );
    }

    let everything = Some(Location {
        file: views[0].files[0].name.clone(),
        line: 1,
    });
    Unseen {
        names: words.into_iter().map(String::from).collect(),
        everything,
        ..Unseen::default()
    }
}

/// The items for which the other view has not as many with the same key.
fn unmatched<'c>(
    items: &[Item<'c>],
    key: impl Fn(&Declaration<'c>) -> Vec<Cow<'c, str>>,
) -> Vec<usize> {
    let mut alike: HashMap<(usize, String), [Vec<usize>; 2]> = HashMap::new();
    for (index, item) in items.iter().enumerate() {
        alike
            .entry((item.context, key(&item.declaration).join(" ")))
            .or_default()[item.view]
            .push(index);
    }

    let uneven = alike
        .into_values()
        .filter(|[ours, theirs]| ours.len() != theirs.len());
    let mut found: Vec<usize> = uneven.flatten().flatten().collect();
    found.sort_unstable();
    found
}

/// Leaves out the items that both views have at one place, and that differ only in the text of standard macros.
fn without_standard_macros(
    views: [&Output; 2],
    items: &[Item],
    unmatched: Vec<usize>,
) -> Vec<usize> {
    if unmatched.is_empty() {
        return unmatched;
    }
    let Some(mut standard_macros) = StandardMacros::new(views) else {
        return unmatched;
    };

    let mut by_place: BTreeMap<_, [Vec<usize>; 2]> = BTreeMap::new();
    for index in unmatched {
        let Item {
            view,
            declaration,
            context,
            ..
        } = &items[index];
        by_place
            .entry((*context, standard_macros.stretches(*view, declaration)))
            .or_default()[*view]
            .push(index);
    }

    let mut differing = Vec::new();
    for [ours, theirs] in by_place.into_values() {
        for at in 0..ours.len().max(theirs.len()) {
            let pair: Vec<usize> = ours
                .get(at)
                .into_iter()
                .chain(theirs.get(at))
                .copied()
                .collect();
            let is_explained = |index: &usize| {
                standard_macros.explain(items[*index].view, &items[*index].declaration)
            };
            if ours.len() != theirs.len() || !pair.iter().all(is_explained) {
                differing.extend(pair);
            }
        }
    }
    differing.sort_unstable();
    differing
}

/// Marks the items that use what the differing ones declare, and so on, and gathers the result.
fn spread(items: &mut [Item], differing: Vec<usize>, is_cpp: bool) -> Unseen {
    let mut users: HashMap<&str, Vec<usize>> = HashMap::new();
    for (index, item) in items.iter().enumerate() {
        for word in item.declaration.words().collect::<HashSet<_>>() {
            users.entry(word).or_default().push(index);
        }
    }

    // In C, what is inside a function's body matters only to those that call it, and the analysis follows calls.
    let other_heads: HashSet<usize> = unmatched(items, |it| normal::normalise(it.head()))
        .into_iter()
        .collect();
    let mut waiting: Vec<usize> = differing
        .into_iter()
        .filter(|index| {
            is_cpp || other_heads.contains(index) || !items[*index].declaration.is_function()
        })
        .collect();

    while let Some(index) = waiting.pop() {
        let cause = items[index].differs.clone();
        for name in items[index]
            .declaration
            .declared(is_cpp)
            .unwrap_or_default()
        {
            for user in users.remove(name).unwrap_or_default() {
                items[user].differs = items[user].differs.take().or(cause.clone());
                if is_cpp || items[user].declaration.head().contains(&name) {
                    waiting.push(user);
                }
            }
        }
    }
    gather(items, is_cpp)
}

fn gather(items: &[Item], is_cpp: bool) -> Unseen {
    let mut unseen = Unseen::default();
    for Item {
        declaration,
        differs,
        ..
    } in items
    {
        let Some(cause) = differs else { continue };
        match declaration.declared(is_cpp) {
            Some(names) => {
                for name in names {
                    unseen
                        .declared
                        .entry(name.to_owned())
                        .or_insert_with(|| cause.clone());
                }
            }
            None => drop(unseen.everything.get_or_insert_with(|| cause.clone())),
        }
    }

    let mut words = HashSet::new();
    for item in items
        .iter()
        .filter(|item| item.differs.is_some() || unseen.everything.is_some())
    {
        words.extend(item.declaration.words());
        // A symbol may also be named in a string, by `alias`, `weakref` or `asm`.
        if item
            .declaration
            .words()
            .any(|word| ["alias", "weakref", "asm"].contains(&word.trim_matches('_')))
        {
            let strings = item
                .declaration
                .tokens
                .iter()
                .filter_map(|token| token.strip_prefix('"'));
            words.extend(
                strings
                    .flat_map(lex::tokens)
                    .filter(|token| lex::is_word(token)),
            );
        }
    }
    unseen.names = words.into_iter().map(String::from).collect();
    unseen
}
