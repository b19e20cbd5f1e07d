//! Allows for the code of a unit that only the user's compiler sees, or sees otherwise than clang.
//!
//! What such code defines is unknown, and what it names may be used in any way.

use crate::ir::{Global, Operand, Program, Unseen};
use facc_core::reason::Location;

/// The names from the source that a symbol is made of: `table` and `fft` for a static variable in a function.
fn words(symbol: &str) -> Vec<&str> {
    let Some(mut rest) = symbol.strip_prefix("_Z") else {
        return symbol.split('.').collect();
    };

    // A mangled name spells each name after its length. An operator has none, so any symbol may be one.
    let mut found = vec!["operator"];
    while let Some(start) = rest.find(|letter: char| letter.is_ascii_digit()) {
        let name = rest[start..].trim_start_matches(|letter: char| letter.is_ascii_digit());
        let digits = &rest[start..rest.len() - name.len()];
        // A digit before the length may be the number of a constructor or of a substitution.
        for skipped in 0..digits.len() {
            if let Ok(length) = digits[skipped..].parse::<usize>() {
                found.extend(name.get(..length));
            }
        }
        rest = name;
    }
    found
}

/// Whether the differing code may mention this symbol.
fn is_named(unseen: &Unseen, symbol: &str) -> bool {
    unseen.everything.is_some() || words(symbol).iter().any(|it| unseen.names.contains(*it))
}

/// Where the compilers may differ in the definition of this symbol.
fn difference<'u>(unseen: &'u Unseen, symbol: &str) -> Option<&'u Location> {
    for word in words(symbol) {
        if let Some(location) = unseen.declared.get(word) {
            return Some(location);
        }
    }
    unseen.everything.as_ref()
}

/// Changes the program so that no analysis relies on the code in which the compilers differ.
pub(crate) fn allow_for(program: &mut Program, unit: usize, unseen: &Unseen) {
    let mut named = Vec::new();
    for (id, function) in program.functions.iter_mut().enumerate() {
        if function.unit != unit || function.body.is_none() {
            continue;
        }
        function.differs = difference(unseen, &function.name).cloned();
        function.replaceable |= function.differs.is_some();
        if is_named(unseen, &function.name) {
            named.push(Operand::Function(id));
        }
    }

    for (id, global) in program.globals.iter_mut().enumerate() {
        if global.unit != unit {
            continue;
        }
        global.defined &= difference(unseen, &global.name).is_none();
        if is_named(unseen, &global.name) {
            named.push(Operand::Global(id));
        }
    }

    if !named.is_empty() {
        program.globals.push(Global::of_unread_code(unit, named));
    }
}

#[cfg(test)]
mod tests {
    use super::words;

    #[test]
    fn a_symbol_gives_each_name_that_the_source_has_for_it() {
        assert_eq!(words("fft.table"), ["fft", "table"]);
        for (symbol, name) in [
            ("_ZN3dsp4fft2EPf", "fft2"),
            ("_ZN3dsp4fft23runEv", "run"),
            ("_ZL5scale", "scale"),
        ] {
            assert!(words(symbol).contains(&name), "{symbol}");
        }
        assert!(!words("_ZN3dsp4fft2EPf").contains(&"fft"));
    }
}
