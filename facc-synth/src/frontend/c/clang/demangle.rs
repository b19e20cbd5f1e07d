//! The names of the functions that a unit of C++ defines, as its source would spell them.

use facc_core::toolchain;
use std::collections::{BTreeMap, BTreeSet};
use std::process::Command;

#[derive(Debug)]
pub(super) struct Symbol {
    /// With its scopes and the arguments of its templates.
    pub name: String,
    pub parameters: Vec<String>,
    /// Whether the unit must have it for other units. It may drop one that is inline or an implicit instance.
    pub public: bool,
}

pub(super) type Symbols = BTreeMap<String, Symbol>;

impl Symbol {
    /// The class, if this is a constructor.
    pub fn constructed(&self) -> Option<&str> {
        let (class, own) = self.name.rsplit_once("::")?;
        class
            .split('<')
            .next()?
            .rsplit("::")
            .next()
            .is_some_and(|name| name == own)
            .then_some(class)
    }
}

/// The items in the brackets that end the text, be they a template's or a function's.
pub(super) fn split_arguments(text: &str) -> Option<Vec<String>> {
    let (mut depth, mut end, mut items) = (0, text.len().checked_sub(1)?, Vec::new());
    for (at, byte) in text.bytes().enumerate().rev() {
        depth += i32::from(matches!(byte, b'>' | b')')) - i32::from(matches!(byte, b'<' | b'('));
        if depth == 0 || depth == 1 && byte == b',' {
            items.insert(0, text.get(at + 1..end)?.trim().to_owned());
            end = at;
        }
        if depth == 0 {
            items.retain(|item| !item.is_empty());
            return Some(items);
        }
    }
    None
}

/// Those of `wanted` that the IR defines, other than the standard library's.
pub(super) fn symbols(ir: &str, wanted: &BTreeSet<String>) -> Result<Symbols, String> {
    let heads = ir
        .split("\ndefine ")
        .skip(1)
        .filter_map(|rest| rest.split_once('@'));
    let is_public = |head: &str| {
        !["internal ", "linkonce_odr ", "available_externally "]
            .iter()
            .any(|word| head.contains(word))
    };
    let defined = heads.filter_map(|(head, rest)| Some((rest.split_once('(')?.0, is_public(head))));
    let own: Vec<(&str, bool)> = defined
        .filter(|(name, _)| wanted.contains(*name) && !crate::ir::library::is_standard(name))
        .collect();
    let demangle = |flags: &[&str]| {
        let names = toolchain::ask(
            Command::new("c++filt")
                .args(flags)
                .args(own.iter().map(|(name, _)| name)),
        );
        let names = names.map_err(|error| format!("{error}; install the package `binutils`"))?;
        Ok::<_, String>(
            names
                .replace("(anonymous namespace)::", "")
                .replace("[abi:cxx11]", ""),
        )
    };
    let (names, wholes) = (demangle(&["-p"])?, demangle(&[])?);
    let symbol = |((symbol, public), (name, whole)): (&(&str, bool), (&str, &str))| {
        let parameters = split_arguments(whole).unwrap_or_default();
        (
            symbol.to_string(),
            Symbol {
                name: name.into(),
                parameters,
                public: *public,
            },
        )
    };
    Ok(own
        .iter()
        .zip(names.lines().zip(wholes.lines()))
        .map(symbol)
        .collect())
}

#[cfg(test)]
mod tests {
    #[test]
    fn only_the_last_brackets_are_split() {
        let split = |text: &str| super::split_arguments(text).map(|items| items.join("|"));
        assert_eq!(
            split("a<int>::fft<std::pair<int, char>, (Way)1>").as_deref(),
            Some("std::pair<int, char>|(Way)1")
        );
        assert_eq!([split("f()"), split("f")], [Some(String::new()), None]);
    }
}
