//! Describes what the frozen loops of one unit rest on, and compares two such descriptions.
//!
//! A loop's adapter has this target's offsets in it, and its hooks are right only beside the unit's other functions. So
//! it rests on all of its unit's code, on no other unit, and on how the compiler rounds.

use super::format::{Basis, Seeds};
use super::grounds;
use super::key::Roots;
use super::reach::Library;
use super::snapshot::Snapshot;
use crate::arithmetic::Arithmetic;
use crate::preprocess::lex;
use crate::toolchain::{self, Compilation};
use crate::{digest, text};
use std::slice;

/// The starts of the flags that may change which products a compiler fuses.
const CODE_FLAGS: [&str; 5] = ["-O", "-f", "-m", "-std=", "-ansi"];

/// `reorders` says whether the user allows other bits. Fails, with the reason, if no loop of this unit can be replaced.
pub fn of(
    unit: &Compilation,
    snapshot: &Snapshot,
    roots: &Roots,
    reorders: bool,
) -> Result<Basis, String> {
    let arithmetic = Arithmetic::of(unit)?;
    let mut flags = Vec::new();
    for flag in toolchain::unwrapped(&unit.compiler.flags) {
        let flag = flag.to_string_lossy();
        if text::starts_with_any(&flag, &CODE_FLAGS) {
            flags.push(roots.shorten(&flag));
        }
    }

    let mut compiler = vec![arithmetic.condition];
    compiler.extend(snapshot.cpp_library.iter().cloned());
    compiler.extend(
        flags
            .iter()
            .filter(|it| it.starts_with("-fopenmp"))
            .cloned(),
    );
    // Only a test has shown which products are fused, and it speaks for no other compiler or flags.
    if !reorders && (arithmetic.can_fuse || names_own_target(&snapshot.code)) {
        compiler.push(snapshot.compiler.clone());
        compiler.extend(flags);
    }

    let snapshots = slice::from_ref(snapshot);
    let codes = Library::split(snapshots);
    let everything = Seeds {
        names: vec![(snapshot.name().into(), String::new())],
        records: Vec::new(),
    };
    let mut all = grounds::of(&Library::new(snapshots, &codes), &everything);
    let mut grounds = all.remove(&0).unwrap_or_default();
    let code = digest::of(std::mem::take(&mut grounds.declarations).join("\n"));
    Ok(Basis {
        grounds,
        code,
        compiler,
    })
}

/// Whether an attribute or a pragma may let the compiler fuse, whatever its flags are.
fn names_own_target(code: &str) -> bool {
    let is_keyword = |token: &str| {
        matches!(
            token.trim_matches('_'),
            "target" | "target_clones" | "optimize"
        )
    };
    lex::tokens(code).windows(2).any(|pair| {
        is_keyword(pair[0]) && pair[1] == "(" || pair[0] == "GCC" && is_keyword(pair[1])
    })
}

/// Fails, with the first difference, unless what was tested on the `frozen` basis holds on the one that there is `now`.
pub fn compare(frozen: &Basis, now: &Basis) -> Result<(), String> {
    if frozen.code != now.code {
        return Err(format!(
            "{} or one of its headers has changed, or this build sees other code there",
            frozen.grounds.file
        ));
    }
    if frozen.compiler != now.compiler {
        return Err("it was tested with another compiler, standard library or flags".into());
    }
    grounds::compare(&frozen.grounds, &now.grounds)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn code_that_chooses_its_own_instructions_is_noticed() {
        let cases = [
            ("__attribute__((__target__(\"fma\"))) void f(void);", true),
            ("#pragma GCC target \"fma\"\nvoid f(void);", true),
            ("void f(float *target) { target[0] = 1; }", false),
        ];
        for (code, wanted) in cases {
            assert_eq!(names_own_target(code), wanted, "{code}");
        }
    }
}
