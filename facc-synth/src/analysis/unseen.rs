//! Allows for the code of a unit that only the user's compiler sees, or sees otherwise than clang.
//!
//! What such code defines is unknown, and what it names may be used in any way.

use crate::ir::{Global, Operand, Program, Unseen};

/// The names from the source that a symbol is made of: `table` and `fft` for a static variable in a function.
fn words(symbol: &str) -> Vec<&str> {
    let Some(mut rest) = symbol.strip_prefix("_Z") else {
        return symbol.split('.').collect();
    };

    // A mangled name spells each after its length. An operator has none, so any symbol may be one.
    let mut found = vec!["operator"];
    while let Some(start) = rest.find(|letter: char| letter.is_ascii_digit()) {
        let name = rest[start..].trim_start_matches(|letter: char| letter.is_ascii_digit());
        let digits = &rest[start..rest.len() - name.len()];
        // A digit before the length may be the number of a constructor or of a substitution.
        let lengths = (0..digits.len()).filter_map(|skipped| digits[skipped..].parse().ok());
        found.extend(lengths.filter_map(|length: usize| name.get(..length)));
        rest = name;
    }
    found
}

pub(crate) fn allow_for(program: &mut Program, unit: usize, unseen: &Unseen) {
    let is_named = |symbol: &str| {
        unseen.everything.is_some()
            || words(symbol)
                .iter()
                .any(|word| unseen.names.contains(*word))
    };
    let difference = |symbol: &str| {
        let declared = words(symbol)
            .iter()
            .find_map(|word| unseen.declared.get(*word));
        declared.or(unseen.everything.as_ref()).cloned()
    };

    let mut refers_to = Vec::new();
    for (id, function) in program.functions.iter_mut().enumerate() {
        if function.unit != unit || function.body.is_none() {
            continue;
        }
        function.differs = difference(&function.name);
        function.replaceable |= function.differs.is_some();
        refers_to.extend(is_named(&function.name).then_some(Operand::Function(id)));
    }
    for (id, global) in program
        .globals
        .iter_mut()
        .enumerate()
        .filter(|(_, global)| global.unit == unit)
    {
        global.defined &= difference(&global.name).is_none();
        refers_to.extend(is_named(&global.name).then_some(Operand::Global(id)));
    }

    if !refers_to.is_empty() {
        program
            .globals
            .push(Global::of_unread_code(unit, refers_to));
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
