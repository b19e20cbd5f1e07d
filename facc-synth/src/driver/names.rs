//! Checks the names in the builder's calls against the sources.

use crate::analysis::sources::Sources;
use facc_core::error::Error;
use facc_core::hint::Claim;
use facc_core::request::Request;

/// A hint is about an array or plan among the parameters or their members, or about a global.
pub(super) fn check_subjects(request: &Request, sources: &Sources) -> Result<(), Error> {
    for hint in request.hints.iter().filter(|hint| {
        sources
            .signatures
            .values()
            .any(|it| it.name == hint.function)
    }) {
        let functions = sources
            .units
            .iter()
            .flat_map(|unit| &unit.functions)
            .filter(|function| function.name == hint.function);
        let members = sources
            .units
            .iter()
            .flat_map(|unit| &unit.records)
            .flat_map(|record| &record.members)
            .map(|(_, slot)| slot);
        let pointers = functions
            .flat_map(|function| &function.parameters)
            .chain(members)
            .filter(|slot| !slot.kind.is_number());
        let globals = sources
            .program
            .globals
            .iter()
            .filter(|global| !global.constant && hint.claim == Claim::Scratch);
        let known: Vec<&str> = pointers
            .map(|slot| slot.name.as_str())
            .chain(globals.map(|global| global.c_name()))
            .collect();
        if !known.contains(&hint.subject.as_str()) {
            let advice = facc_core::text::most_like(&hint.subject, known)
                .map_or(String::new(), |meant| format!(": did you mean `{meant}`?"));
            return Err(hint.error(format!(
                "names no pointer parameter of `{}` and no variable{advice}",
                hint.function
            )));
        }
    }
    Ok(())
}

pub(super) fn check_functions(request: &Request, known: &[&str]) -> Result<(), Error> {
    let required = request
        .config
        .required
        .iter()
        .map(|name| (format!(".require({name:?})"), name));
    let mut named = required.chain(
        request
            .hints
            .iter()
            .map(|hint| (hint.call(), &hint.function)),
    );
    named
        .find(|(_, name)| !known.contains(&name.as_str()))
        .map_or(Ok(()), |(call, name)| {
            Err(request.unknown_function(call, name, known))
        })
}

/// Whether the builder names the function with this symbol, as far as a mangled one shows.
pub(super) fn is_named(request: &Request, symbol: &str) -> bool {
    let mut named = request
        .config
        .required
        .iter()
        .chain(request.hints.iter().map(|hint| &hint.function));
    named.any(|name| {
        let own = name
            .split('<')
            .next()
            .and_then(|path| path.rsplit("::").next())
            .unwrap_or(name);
        name == symbol
            || symbol.starts_with("_Z") && symbol.contains(&format!("{}{own}", own.len()))
    })
}
