//! Describes the code that an entry rests on, and compares two such descriptions.

use super::format::{Grounds, Seeds};
use super::reach::{Item, Library};
use super::snapshot::Snapshot;
use crate::digest;
use crate::preprocess::{lex, normal};
use std::collections::BTreeMap;

/// The grounds in each unit that has any, by the index of the unit.
pub fn of(library: &Library, seeds: &Seeds) -> BTreeMap<usize, Grounds> {
    let mut all = BTreeMap::new();
    for id @ (unit, _) in library.reach(seeds) {
        let snapshot = library.snapshot(unit);
        let grounds = all.entry(unit).or_insert_with(|| Grounds {
            file: snapshot.name().into(),
            flags: snapshot.flags.clone(),
            ..Grounds::default()
        });
        add(grounds, library.item(id), snapshot);
    }
    all
}

fn add(grounds: &mut Grounds, item: &Item, snapshot: &Snapshot) {
    let mut tokens = Vec::new();
    for &token in item.tokens {
        if token == "assert" {
            grounds.assertions = snapshot.assertions.clone();
        }
        let Some(values) = snapshot.macros.get(token) else {
            tokens.push(token);
            continue;
        };

        // Where the C library lacks a constant such as `M_PI`, the project defines it.
        match values.get(token) {
            Some(value) if is_float(value) => tokens.extend(lex::tokens(value)),
            _ => {
                tokens.push(token);
                grounds.macros.extend(values.clone());
            }
        }
    }

    let text = item.scope.clone() + &normal::normalise(&tokens).join(" ");
    let names: Vec<&str> = item.names.iter().copied().collect();
    let line = format!("{} {}", &digest::of(text)[16..], names.join(" "));
    grounds.declarations.push(line.trim_end().into());
}

fn is_float(value: &str) -> bool {
    value.starts_with(|c: char| c.is_ascii_digit()) && value.contains('e')
}

/// Fails, with the first difference, unless what was verified on the `frozen` grounds holds on those that there are `now`.
pub fn compare(frozen: &Grounds, now: &Grounds) -> Result<(), String> {
    let file = &frozen.file;
    if frozen.flags != now.flags {
        return Err(format!(
            "it is for {file} with the flags {:?}",
            frozen.flags
        ));
    }
    if frozen.declarations != now.declarations {
        let name = first_difference(&frozen.declarations, &now.declarations);
        return Err(format!(
            "{name} in {file} has changed, or this compiler and target see other code there"
        ));
    }

    // A macro that only one has, such as a constant that the other's C library declares in an enum, is no difference.
    for (name, value) in &frozen.macros {
        if now.macros.get(name).is_some_and(|other| other != value) {
            return Err(format!(
                "this compiler and target give `{name}` another value in {file}"
            ));
        }
    }

    // What was verified with assertions holds without them.
    let holds = frozen.assertions == now.assertions
        || frozen.assertions.is_empty() && now.assertions == "off";
    if !holds {
        return Err(format!("it is for {file} with another setting of `NDEBUG`"));
    }
    Ok(())
}

/// Names a declaration that only one of the lists has, or else the first that is out of place.
fn first_difference(frozen: &[String], now: &[String]) -> String {
    let changed = now.iter().find(|line| !frozen.contains(line));
    let gone = frozen.iter().find(|line| !now.contains(line));
    let moved = now
        .iter()
        .zip(frozen)
        .find(|(a, b)| a != b)
        .map(|pair| pair.0);
    changed
        .or(gone)
        .or(moved)
        .map_or("a declaration".into(), |line| describe(line))
}

/// What a line of `Grounds::declarations` is about.
pub fn describe(line: &str) -> String {
    match line.split_once(' ') {
        Some((_, names)) => format!("`{}`", names.replace(' ', "`, `")),
        None => "a pragma or an operator".into(),
    }
}

#[cfg(test)]
mod tests;
