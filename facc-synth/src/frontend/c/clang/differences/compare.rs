//! Compares what two compilers make of a unit in preprocessing, declaration by declaration.
//!
//! A declaration *differs* if the other side has none like it, or if it uses a name that a differing one declares.

use super::declarations::{Code, Declaration};
use super::standard_macros::StandardMacros;
use super::{Both, SIDES, Side};
use crate::ir::Unseen;
use facc_core::preprocess::{Output, lex, normal};
use facc_core::reason::Location;
use facc_core::toolchain::Language;
use std::collections::{BTreeMap, HashMap, HashSet};

/// A declaration of either side.
struct Item<'c> {
    side: Side,
    declaration: Declaration<'c>,
    /// How many pragmas and namespaces come before it. Equal tokens mean the same only in the same context.
    context: usize,
    /// Where the difference that reaches it lies.
    cause: Option<Location>,
}

pub(super) fn compare(outputs: Both<&Output>, language: Language) -> Unseen {
    // These macros choose what the standard headers declare, and those are not compared.
    if header_settings(outputs.clang) != header_settings(outputs.user) {
        return whole_unit(&[outputs.clang, outputs.user]);
    }

    let code = outputs.map(Code::of);
    if code.clang.tokens == code.user.tokens {
        return Unseen::default();
    }

    let mut items = items(&code);
    let unmatched = unmatched(&items, |declaration| declaration.tokens);
    let differing = without_standard_macros(outputs, &items, unmatched);
    if differing.is_empty() {
        return Unseen::default();
    }

    for &index in &differing {
        let item = &mut items[index];
        let start = item.declaration.places[0];
        item.cause = Some(Location {
            file: outputs[item.side].files[start.file].name.clone(),
            line: start.line,
        });
    }
    spread(&mut items, differing, language);
    gather(&items, language)
}

fn header_settings<'t>(output: &Output<'t>) -> Vec<(&'t str, Option<String>)> {
    let mut settings = Vec::new();
    for (name, definition) in output.macros.settings() {
        // clang is told these so that it does as the user's compiler does, which may need no telling.
        if !super::cpp_library::ASSERTION_MACROS.contains(&name) {
            settings.push((name, definition.normal()));
        }
    }
    settings.dedup();
    settings
}

/// All the code of these outputs counts as differing.
pub(super) fn whole_unit(outputs: &[&Output]) -> Unseen {
    let mut words = HashSet::new();
    for output in outputs {
        for token in Code::of(output).tokens {
            if lex::is_word(token) {
                words.insert(token);
            }
        }
    }

    Unseen {
        names: words.into_iter().map(String::from).collect(),
        declared: BTreeMap::new(),
        everything: Some(Location {
            file: outputs[0].files[0].name.clone(),
            line: 1,
        }),
    }
}

fn items<'c>(code: &'c Both<Code>) -> Vec<Item<'c>> {
    let mut items = Vec::new();
    for side in SIDES {
        let mut context = 0;
        for declaration in code[side].declarations() {
            if declaration.is_context {
                context += 1;
            }
            items.push(Item {
                side,
                declaration,
                context,
                cause: None,
            });
        }
    }
    items
}

/// The items for which the other side has not as many with the same `part`, in order.
fn unmatched<'c>(
    items: &[Item<'c>],
    part: impl Fn(&Declaration<'c>) -> &'c [&'c str],
) -> Vec<usize> {
    let mut alike: HashMap<(usize, String), Both<Vec<usize>>> = HashMap::new();
    for (index, item) in items.iter().enumerate() {
        let text = normal::normalise(part(&item.declaration)).join(" ");
        alike.entry((item.context, text)).or_default()[item.side].push(index);
    }

    let mut found = Vec::new();
    for Both { clang, user } in alike.into_values() {
        if clang.len() != user.len() {
            found.extend(clang);
            found.extend(user);
        }
    }
    found.sort_unstable();
    found
}

/// Leaves out the items that both sides have at one place, and that differ only in the text of standard macros.
fn without_standard_macros(
    outputs: Both<&Output>,
    items: &[Item],
    unmatched: Vec<usize>,
) -> Vec<usize> {
    if unmatched.is_empty() {
        return unmatched;
    }
    let Some(mut macros) = StandardMacros::new(outputs) else {
        return unmatched;
    };

    let mut by_place: BTreeMap<_, Both<Vec<usize>>> = BTreeMap::new();
    for index in unmatched {
        let item = &items[index];
        let place = macros.stretches(item.side, &item.declaration);
        by_place.entry((item.context, place)).or_default()[item.side].push(index);
    }

    let mut differing = Vec::new();
    for Both { clang, user } in by_place.into_values() {
        if clang.len() != user.len() {
            differing.extend(clang);
            differing.extend(user);
            continue;
        }
        for (first, second) in clang.into_iter().zip(user) {
            let is_explained = macros.explain(Side::Clang, &items[first].declaration)
                && macros.explain(Side::User, &items[second].declaration);
            if !is_explained {
                differing.extend([first, second]);
            }
        }
    }
    differing.sort_unstable();
    differing
}

/// Marks the items that use what the differing ones declare, and so on.
fn spread(items: &mut [Item], differing: Vec<usize>, language: Language) {
    let mut users: HashMap<&str, Vec<usize>> = HashMap::new();
    for (index, item) in items.iter().enumerate() {
        for word in item.declaration.words().collect::<HashSet<_>>() {
            users.entry(word).or_default().push(index);
        }
    }

    // In C, what is inside a function's body matters only to those that call it, and the analysis follows calls.
    let is_cpp = language == Language::Cpp;
    let mut waiting = differing;
    if !is_cpp {
        let heads: HashSet<usize> = unmatched(items, Declaration::head).into_iter().collect();
        waiting.retain(|index| heads.contains(index) || !items[*index].declaration.is_function());
    }

    while let Some(index) = waiting.pop() {
        let cause = items[index].cause.clone();
        let declared = items[index].declaration.declared(language);
        for name in declared.unwrap_or_default() {
            for user in users.remove(name).unwrap_or_default() {
                if items[user].cause.is_none() {
                    items[user].cause = cause.clone();
                }
                if is_cpp || items[user].declaration.head().contains(&name) {
                    waiting.push(user);
                }
            }
        }
    }
}

/// What the marked items declare and mention.
fn gather(items: &[Item], language: Language) -> Unseen {
    let mut unseen = Unseen::default();
    for item in items {
        let Some(cause) = &item.cause else { continue };
        // What has no name, such as a pragma, may bear on any code.
        let Some(names) = item.declaration.declared(language) else {
            unseen.everything.get_or_insert(cause.clone());
            continue;
        };
        for name in names {
            unseen.declared.entry(name.into()).or_insert(cause.clone());
        }
    }

    let mut words = HashSet::new();
    for item in items {
        if item.cause.is_some() || unseen.everything.is_some() {
            words.extend(item.declaration.words());
            words.extend(symbols_in_strings(&item.declaration));
        }
    }
    unseen.names = words.into_iter().map(String::from).collect();
    add_labels(&mut unseen, items, language);
    unseen
}

/// After `void f(void) __asm__("g");` the IR knows `f` only as `g`, so whatever holds of the name holds of the label.
fn add_labels(unseen: &mut Unseen, items: &[Item], language: Language) {
    for Item { declaration, .. } in items {
        let labels = symbols_in_strings(declaration);
        if labels.is_empty() || declaration.is_function() {
            continue;
        }
        for name in declaration.declared(language).unwrap_or_default() {
            for &label in &labels {
                if let Some(cause) = unseen.declared.get(name).cloned() {
                    unseen.declared.entry(label.into()).or_insert(cause);
                }
                if unseen.names.contains(name) {
                    unseen.names.insert(label.into());
                }
            }
        }
    }
}

/// A symbol may also be named in a string, by `alias`, `weakref` or `asm`.
fn symbols_in_strings<'c>(declaration: &Declaration<'c>) -> Vec<&'c str> {
    let mut words = declaration.words();
    if !words.any(|word| matches!(word.trim_matches('_'), "alias" | "weakref" | "asm")) {
        return Vec::new();
    }

    let mut found = Vec::new();
    for token in declaration.tokens {
        if let Some(contents) = token.strip_prefix('"') {
            found.extend(lex::tokens(contents));
        }
    }
    found.retain(|token| lex::is_word(token));
    found
}
