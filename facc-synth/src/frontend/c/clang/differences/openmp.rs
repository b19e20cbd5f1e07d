//! Decides whether clang may read a unit as if it had no OpenMP pragmas.
//!
//! It may if the user's compiler ignores them too, or if each only shares out the iterations of one loop. A program
//! without data races then computes what its sequential form does, but for the variables of which each thread has a
//! copy. So those must be used in a way that cannot show the difference.
//!
//! With any other pragma clang compiles the unit for OpenMP. The functions with pragmas then call its runtime, which
//! the analysis does not know, and are kept.

use facc_core::preprocess::declarations::Code;
use facc_core::preprocess::{Output, lex};
use facc_core::toolchain::Compilation;

const IGNORE: [&str; 2] = ["-fno-openmp", "-fno-openmp-simd"];

/// What a pragma says of the loop after it.
#[derive(Default)]
struct Sharing<'t> {
    /// The variables of which each thread has a copy without a value. The loop's counter is one.
    private: Vec<&'t str>,
    /// The variables in which each thread adds up a sum of its own.
    sums: Vec<&'t str>,
}

/// The flags that go after the user's, and say what clang is to do with the pragmas.
pub(super) fn flags(unit: &Compilation, user: &Output) -> Vec<String> {
    let version = user.macros.at_start("_OPENMP");
    if version.is_none() && !user.code().any(|line| is_pragma(line.text)) {
        return Vec::new();
    }

    let given = unit.meaningful_flags();
    let is_on = version.is_some() || given.iter().any(|it| it.0.starts_with("-fopenmp"));
    if is_on && !is_as_sequential(&Code::of(user)) {
        return version.iter().map(|_| "-fopenmp".into()).collect();
    }

    let mut flags = Vec::from(IGNORE.map(String::from));
    if let Some(version) = version {
        flags.push(format!("-D_OPENMP={}", version.parts().1.trim()));
    }
    flags
}

/// Removes the pragmas from an output if `by_clang` ignores them. Two compilers do not print them alike.
pub(super) fn drop_ignored(output: &mut Output, by_clang: &Compilation) {
    if by_clang.compiler.flags.iter().any(|flag| flag == IGNORE[0]) {
        output.lines.retain(|line| !is_pragma(line.text));
    }
}

fn is_pragma(text: &str) -> bool {
    text.starts_with('#') && lex::tokens(text).starts_with(&["#", "pragma", "omp"])
}

fn is_as_sequential(code: &Code) -> bool {
    for declaration in code.declarations() {
        let body = &declaration.tokens[declaration.head().len()..];
        if declaration.is_function() {
            if !(0..body.len()).all(|at| !is_pragma(body[at]) || is_harmless(body, at)) {
                return false;
            }
        } else if declaration.tokens.iter().copied().any(is_pragma) {
            return false;
        }
    }
    true
}

/// Whether the pragma at `at` in a function's body leaves the meaning of the function as it is.
fn is_harmless(body: &[&str], at: usize) -> bool {
    let Some(sharing) = sharing(body, at) else {
        return false;
    };
    let statement = &body[at..=statement_end(body, at)];
    sharing.private.iter().all(|name| is_temporary(name, body))
        && sharing
            .sums
            .iter()
            .all(|name| is_only_added_to(name, statement))
}

/// Reads the pragma at `at`. `None` unless it shares out one loop, and has only clauses that are known here.
fn sharing<'t>(body: &[&'t str], at: usize) -> Option<Sharing<'t>> {
    let words = lex::tokens(body[at]);
    // A `for` without `parallel` would share the loop among the threads of whoever calls the function.
    let (["parallel", "for", "simd", clauses @ ..]
    | ["parallel", "for", clauses @ ..]
    | ["simd", clauses @ ..]) = words.get(3..)?
    else {
        return None;
    };

    let mut sharing = Sharing::default();
    match body[at + 1..] {
        ["for", "(", counter, "=", ..] => sharing.private.push(counter),
        // The loop declares its counter.
        ["for", "(", first, second, ..] if lex::is_word(first) && second != "[" => {}
        _ => return None,
    }

    for clause in clauses.split_inclusive(|word| *word == ")") {
        let [name, "(", arguments @ .., ")"] = clause.strip_prefix(&[","]).unwrap_or(clause) else {
            return None;
        };
        match (*name, arguments) {
            ("private", names) => sharing.private.extend(variables(names)?),
            ("reduction", ["+", ":", names @ ..]) => sharing.sums.extend(variables(names)?),
            ("default", ["shared" | "none"]) | ("shared" | "aligned", _) => {}
            ("schedule" | "if" | "num_threads" | "safelen" | "simdlen", value)
                if !value.iter().copied().any(may_have_effect) => {}
            _ => return None,
        }
    }
    Some(sharing)
}

/// The names in a list. `None` if it has anything else, such as a part of an array.
fn variables<'t>(list: &[&'t str]) -> Option<Vec<&'t str>> {
    let mut names = list.to_vec();
    names.retain(|word| *word != ",");
    names.iter().all(|name| lex::is_word(name)).then_some(names)
}

fn may_have_effect(token: &str) -> bool {
    let compares = matches!(token, "==" | "!=" | "<=" | ">=");
    matches!(token, "(" | "++" | "--") || (token.ends_with('=') && !compares)
}

fn is_only_added_to(name: &str, statement: &[&str]) -> bool {
    statement.windows(3).all(|around| {
        around[1] != name || matches!(around, [";" | "{" | "}" | ")", _, "+=" | "-="])
    })
}

/// Whether nothing can read what a loop leaves in a variable: the function declares it, and names it only in loops that
/// start it anew.
fn is_temporary(name: &str, body: &[&str]) -> bool {
    let Some(first) = body.iter().position(|token| *token == name) else {
        return false;
    };
    if !is_in_declaration(body, first) {
        return false;
    }

    let makes_private = |at: usize| {
        is_pragma(body[at]) && sharing(body, at).is_some_and(|it| it.private.contains(&name))
    };
    let mut at = first + 1;
    while at < body.len() {
        if makes_private(at) || is_loop_over(name, &body[at..]) {
            // This loop would read the variable after an inner one that has had a copy.
            let end = statement_end(body, at);
            if (at + 1..end).any(makes_private) {
                return false;
            }
            at = end;
        } else if body[at] == name {
            return false;
        }
        at += 1;
    }
    true
}

/// Whether the token at `at` lies in a statement that starts as `int i` or `float *p` does, outside any initialiser.
fn is_in_declaration(body: &[&str], at: usize) -> bool {
    let mut statements = body[..=at].rsplit(|token| matches!(*token, ";" | "{" | "}"));
    let statement = statements.next().unwrap_or_default();
    match statement {
        [
            "static" | "extern" | "return" | "else" | "do" | "case" | "goto" | "using",
            ..,
        ] => false,
        [first, second, ..] => {
            let starts_with_type = lex::is_word(first) && (lex::is_word(second) || *second == "*");
            let declarator = statement.rsplit(|token| *token == ",").next();
            starts_with_type
                && !declarator.unwrap_or_default().contains(&"=")
                && !statement.iter().any(|token| matches!(*token, "(" | "&"))
        }
        _ => false,
    }
}

/// Whether the tokens start with a loop that first gives the variable a value which does not depend on its last.
fn is_loop_over(name: &str, tokens: &[&str]) -> bool {
    let ["for", "(", counter, "=", rest @ ..] = tokens else {
        return false;
    };
    let mut start = rest.iter().take_while(|token| **token != ";");
    *counter == name && start.all(|token| *token != name)
}

/// The index of the last token of the statement that starts at `at`.
fn statement_end(body: &[&str], at: usize) -> usize {
    let last = body.len() - 1;
    match body.get(at).copied() {
        None => last,
        Some("{") => lex::closing(body, at),
        Some("for" | "while" | "switch") => statement_end(body, lex::closing(body, at + 1) + 1),
        Some("do") => statement_end(body, statement_end(body, at + 1) + 1),
        Some("if") => {
            let end = statement_end(body, lex::closing(body, at + 1) + 1);
            match body.get(end + 1) {
                Some(&"else") => statement_end(body, end + 2),
                _ => end,
            }
        }
        Some(pragma) if pragma.starts_with('#') => statement_end(body, at + 1),
        Some(_) => (at..last).find(|it| body[*it] == ";").unwrap_or(last),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    /// In `body`, a pragma is a line that starts with `#`, and `LOOP` is a loop that declares its counter.
    fn are_harmless(body: &str) -> bool {
        let body = body
            .replace('#', "#pragma omp ")
            .replace("LOOP", "for (int k = 0; k < n; k++)");
        let mut tokens = vec!["{"];
        for line in body.lines() {
            if line.starts_with('#') {
                tokens.push(line);
            } else {
                tokens.extend(lex::tokens(line));
            }
        }
        tokens.push("}");
        (0..tokens.len()).all(|at| !is_pragma(tokens[at]) || is_harmless(&tokens, at))
    }

    #[test]
    fn a_loop_that_is_only_shared_out_counts_as_sequential() {
        for body in [
            "#parallel for\nLOOP x[k] = 0;",
            "#simd\nLOOP x[k] = 0;",
            "#parallel for simd schedule(static, 4), if(n >= 64) shared(x)\nLOOP x[k] = 0;",
            "int j = 0, i;\n#parallel for\nfor (i = 0; i < n; i++) x[i] = 0; for (i = 0; i < n; i++) y[i] = 0;",
            "float t;\n#parallel for private(t)\nLOOP if (k) t = x[k]; else { t = 0; y[k] = t; }",
            "float s = 0;\n#parallel for reduction(+: s)\nLOOP s += x[k]; y[0] = s;",
        ] {
            assert!(are_harmless(body), "{body}");
        }
    }

    #[test]
    fn whatever_could_show_the_threads_does_not() {
        for body in [
            "#parallel\nLOOP x[k] += 1;",
            "#for\nLOOP x[k] += 1;",
            "float w = 1;\n#parallel for firstprivate(w)\nLOOP x[k] = w *= 2;",
            "#parallel for if(calls++)\nLOOP x[k] = 0;",
            "#parallel for num_threads(count())\nLOOP x[k] = 0;",
            "int i = flag;\n#parallel for\nfor (i = 0; i < n; i++) x[i] = 0; return i;",
            "#parallel for\nfor (global = 0; global < n; global++) x[global] = 0;",
            "int a = global;\n#parallel for\nfor (global = 0; global < n; global++) x[global] = 0;",
            "int i; for (i = 0; i < 2; i++) {\n#parallel for\nfor (i = 0; i < n; i++) x[i] = 0; }",
            "float t = 1;\n#parallel for private(t)\nLOOP t = x[k]; y[0] = t;",
            "float s = 0;\n#parallel for reduction(+: s)\nLOOP { s += x[k]; y[k] = s; }",
        ] {
            assert!(!are_harmless(body), "{body}");
        }
    }
}
