//! The project's code with only the project's macros expanded.
//!
//! Each C library has its own text for `assert` or `NULL`, and means the same by it. So the lines that the compiler took
//! are put together without any standard header, and preprocessed once more.

use super::{Marker, Origin, Output, SourceFile, lex, normal};
use crate::error;
use crate::toolchain::{self, Compilation, Compiler, Source};
use std::collections::{BTreeSet, HashSet};
use std::path::Path;
use std::sync::Arc;

/// These cannot be undefined, and would tell of the file that is put together.
const BUILT_IN: [&str; 4] = ["__FILE__", "__BASE_FILE__", "__LINE__", "__COUNTER__"];

/// Gives the code of a unit whose preprocessed text is `output`. The file `scratch` is written.
///
/// Where the first way might hide a difference, all macros are expanded. That settles the meaning in any case.
pub fn code(unit: &Compilation, output: &Output, scratch: &Path) -> String {
    with_own_macros(unit, output, scratch).unwrap_or_else(|| {
        let lines: Vec<&str> = output.code().map(|line| line.text).collect();
        lines.join("\n")
    })
}

fn with_own_macros(unit: &Compilation, output: &Output, scratch: &Path) -> Option<String> {
    let sources = output.sources()?;
    let mut written = HashSet::new();
    for source in &sources {
        written.extend(source.vocabulary.iter().map(String::as_str));
    }
    if is_overruled(output, &sources) {
        return None;
    }

    let mut text = at_start(output, &written) + &taken_lines(output, &sources);
    for name in BUILT_IN {
        text = text.replace(name, &format!("facc{name}"));
    }
    error::write(scratch, text).ok()?;
    let code = expand(unit, scratch)?;
    (!has_stray_word(&code, output, written)).then_some(code)
}

/// Whether a standard header gives another text to a macro of the user's that the code uses.
fn is_overruled(output: &Output, sources: &[Arc<SourceFile>]) -> bool {
    let mut overruled = Vec::new();
    for (name, definitions) in &output.macros.0 {
        for pair in definitions.windows(2) {
            if pair[0].origin.is_own()
                && pair[0].text.is_some()
                && pair[1].origin == Origin::StandardHeader
                && pair[0].normal() != definitions[definitions.len() - 1].normal()
            {
                overruled.push(*name);
            }
        }
    }
    if overruled.is_empty() {
        return false;
    }

    let stretches = sources.iter().flat_map(|source| &source.stretches);
    let words = stretches.flatten().map(String::as_str);
    let used = output.macros.reach(words, Origin::is_own);
    overruled.iter().any(|name| used.contains(name))
}

/// Directives that take away the compiler's macros, and define those of the command line.
fn at_start(output: &Output, written: &HashSet<&str>) -> String {
    let mut directives = BTreeSet::new();
    for name in output.macros.0.keys() {
        match output.macros.at_start(name) {
            Some(definition) if definition.origin.is_own() => {
                let text = definition.text.unwrap_or_default();
                directives.insert(format!("#undef {name}\n#define {name}{text}\n"));
            }
            Some(_) if written.contains(name) => {
                directives.insert(format!("#undef {name}\n"));
            }
            _ => {}
        }
    }
    directives.into_iter().collect()
}

/// The code that the compiler took as it is written, with the user's definitions of macros in their places.
fn taken_lines(output: &Output, sources: &[Arc<SourceFile>]) -> String {
    let mut text = String::new();
    let mut previous = None;
    for line in &output.lines {
        let source = &sources[line.file];
        match source.passage(line.number) {
            Some(bytes) if line.defines.is_none() => {
                let place = Some((line.file, line.visit, bytes.start));
                if place == previous {
                    continue;
                }
                previous = place;
                text += &String::from_utf8_lossy(&source.bytes[bytes]);
            }
            _ => text += line.text,
        }
        text.push('\n');
    }
    text
}

/// Runs the unit's preprocessor on the file, with none of the flags that bring in other text.
fn expand(unit: &Compilation, file: &Path) -> Option<String> {
    let given = &unit.compiler.flags;
    let mut flags = given[..unit.compiler.leading_words()].to_vec();
    for (flag, value) in unit.meaningful_flags() {
        // Microsoft's compiler does not print the macros of its command line.
        if flag.starts_with("-std=") || unit.compiler.is_msvc && matches!(&*flag, "-D" | "-U") {
            flags.push((flag + &value.unwrap_or_default()).into());
        }
    }
    let plain = Compilation {
        compiler: Compiler {
            flags,
            ..unit.compiler.clone()
        },
        ..unit.clone()
    };
    let printed = toolchain::attempt(plain.command(&Source::plain(file)).arg("-E")).ok()?;

    let mut code = String::new();
    for line in String::from_utf8_lossy(&printed).lines() {
        let line = line.trim_ascii();
        let is_noise =
            line.starts_with('#') && (Marker::parse(line).is_some() || normal::is_advice(line));
        if !line.is_empty() && !is_noise {
            code += line;
            code.push('\n');
        }
    }
    Some(code)
}

/// Whether `##` has made a word that the compiler did not make, as it does from the name of a standard macro.
fn has_stray_word<'w>(code: &str, output: &Output<'w>, mut known: HashSet<&'w str>) -> bool {
    let mut strays = lex::tokens(code);
    strays.retain(|token| {
        lex::is_word(token)
            && !known.contains(token)
            && !output.macros.0.contains_key(token)
            && !BUILT_IN.contains(&token.trim_start_matches("facc"))
    });
    if strays.is_empty() {
        return false;
    }

    for line in output.code() {
        known.extend(lex::tokens(line.text));
    }
    strays.iter().any(|word| !known.contains(word))
}
