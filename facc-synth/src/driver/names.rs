//! Checks the names in the builder's calls against the sources. A name that matches nothing is an error.

use crate::analysis::sources::Sources;
use crate::frontend::c::{clang, prefilter};
use facc_core::error::{Error, Fault};
use facc_core::hint::{Claim, Hint};
use facc_core::report::FunctionReport;
use facc_core::request::Request;
use facc_core::text;
use facc_core::toolchain::Compilation;

/// Checks what each hint is about. Hints for unknown functions are left to `check_functions`.
pub(super) fn check_subjects(hints: &[Hint], sources: &Sources) -> Result<(), Error> {
    for hint in hints {
        if !sources
            .signatures
            .values()
            .any(|it| it.name == hint.function)
        {
            continue;
        }
        let known = possible_subjects(hint, sources);
        if known.contains(&hint.subject.as_str()) {
            continue;
        }

        let function = &hint.function;
        let mut problem = format!("names no pointer parameter of `{function}` and no variable");
        if let Some(meant) = text::most_like(&hint.subject, known) {
            problem += &format!(": did you mean `{meant}`?");
        }
        return Err(hint.error(problem));
    }
    Ok(())
}

/// A hint is about an array or a plan among the parameters or their members. Scratch may also be a global.
fn possible_subjects<'s>(hint: &Hint, sources: &Sources<'s>) -> Vec<&'s str> {
    let mut slots = Vec::new();
    for function in sources.units.iter().flat_map(|unit| &unit.functions) {
        if function.name == hint.function {
            slots.extend(&function.parameters);
        }
    }
    for record in sources.units.iter().flat_map(|unit| &unit.records) {
        slots.extend(record.members.iter().map(|(_, slot)| slot));
    }

    let mut names = Vec::new();
    for slot in slots {
        if !slot.kind.is_number() {
            names.push(slot.name.as_str());
        }
    }
    // A plan's address may come in an integer.
    for (&id, function) in &sources.signatures {
        for (index, slot) in function.parameters.iter().enumerate() {
            if function.name == hint.function && sources.is_address(id, index) {
                names.push(&slot.name);
            }
        }
    }
    if hint.claim == Claim::Scratch {
        for global in &sources.program.globals {
            if !global.constant {
                names.push(global.c_name());
            }
        }
    }
    names
}

/// Checks that each function in `.require(…)` or `.hint(…)` is one of these.
pub(super) fn check_functions(
    request: &Request,
    functions: &[FunctionReport],
) -> Result<(), Error> {
    let known: Vec<&str> = functions.iter().map(|it| it.name.as_str()).collect();
    for name in &request.config.required {
        if !known.contains(&name.as_str()) {
            return Err(request.unknown_function(format!(".require({name:?})"), name, &known));
        }
    }
    for hint in &request.hints {
        if !known.contains(&hint.function.as_str()) {
            return Err(request.unknown_function(hint.call(), &hint.function, &known));
        }
    }
    Ok(())
}

/// Whether the builder names the function with this symbol. Such a function is always examined in full.
pub(super) fn is_named(request: &Request, symbol: &str) -> bool {
    let hinted = request.hints.iter().map(|hint| &hint.function);
    let config = &request.config;
    let mut names = config.required.iter().chain(&config.only).chain(hinted);
    names.any(|name| may_be_symbol_of(symbol, name))
}

/// Whether `.only(…)` lets the function with this symbol, in the request's unit of this number, be examined.
pub(super) fn is_chosen(request: &Request, unit: usize, symbol: &str) -> bool {
    let only = &request.config.only;
    let is_in_file = only
        .iter()
        .any(|name| is_file_of(&request.units()[unit], name));
    only.is_empty() || is_in_file || is_named(request, symbol)
}

fn is_file_of(unit: &Compilation, name: &str) -> bool {
    unit.file.ends_with(name.trim_start_matches("./"))
}

/// Checks that each name in `.only(…)` is that of a source file, or of a function in one of these outlines.
pub(super) fn check_only(request: &Request, outlines: &[String]) -> Result<(), Error> {
    for name in &request.config.only {
        let symbols: Vec<&str> = outlines
            .iter()
            .flat_map(|it| prefilter::functions(it))
            .collect();
        if symbols.iter().any(|symbol| may_be_symbol_of(symbol, name))
            || request.units().iter().any(|unit| is_file_of(unit, name))
        {
            continue;
        }

        let mut known: Vec<String> = symbols.into_iter().map(clang::source_name).collect();
        known.extend(
            request
                .units()
                .iter()
                .map(|it| it.file.display().to_string()),
        );
        let similar = text::most_like(name, known.iter().map(String::as_str));
        let fault = Fault::UnknownChoice {
            name: name.clone(),
            similar: similar.map(str::to_owned),
        };
        return Err(fault.into());
    }
    Ok(())
}

/// A mangled symbol is matched by the last part of the name alone, so it may match more than it should.
fn may_be_symbol_of(symbol: &str, name: &str) -> bool {
    if !symbol.starts_with("_Z") || symbol == name {
        return symbol == name;
    }
    let path = name.split('<').next().unwrap_or(name);
    let last = path.rsplit("::").next().unwrap_or(path);
    symbol.contains(&format!("{}{last}", last.len()))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_name_matches_its_plain_or_mangled_symbol() {
        for (name, symbol, expected) in [
            ("fft", "fft", true),
            ("fft", "ifft", false),
            ("fft", "x3fft", false),
            ("_Z3fftPf", "_Z3fftPf", true),
            ("fft", "_Z3fftPf", true),
            ("fft", "_Z4ifftPf", false),
            ("dsp::Engine::run", "_ZN3dsp6Engine3runEPf", true),
            ("dsp::radix2<std::size_t>", "_ZN3dsp6radix2ImEEvPT_", true),
        ] {
            assert_eq!(may_be_symbol_of(symbol, name), expected, "{name}, {symbol}");
        }
    }
}
