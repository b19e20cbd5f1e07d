//! What a unit is made of and what it means to the build's compiler, in words that are the same on every machine.
//!
//! The standard headers are left out, and so is the text of their macros. What remains is the project's files, which of
//! their stretches the compiler takes, and the macros that those lead to.

use super::key::Roots;
use crate::preprocess::{Origin, Output, SourceFile, StandardFolders, lex, normal};
use crate::toolchain::Compilation;
use crate::{digest, preprocess};
use std::collections::{BTreeMap, BTreeSet, HashSet};
use std::fmt::Write;
use std::sync::{Arc, Mutex, PoisonError};

/// One of the project's files.
pub struct File {
    /// As the compiler spells it.
    pub path: String,
    /// As an entry does.
    pub name: String,
    pub digest: String,
    pub source: Arc<SourceFile>,
}

pub struct Grounds {
    /// In the order in which the compiler first reads them.
    pub files: Vec<File>,
    /// A digest of the code that the compiler sees in them.
    pub meaning: String,
    /// The values of the macros of the compiler and the C library that this code uses.
    pub macros: BTreeMap<String, String>,
}

/// By real path, the digest of each file that has been met. Most headers serve many units.
pub type Digests = Mutex<BTreeMap<std::path::PathBuf, String>>;

impl Grounds {
    pub fn of(unit: &Compilation, roots: &Roots, digests: &Digests) -> Result<Grounds, String> {
        let text = preprocess::run(unit, &unit.source())?;
        let output = Output::read(&text, &StandardFolders::of(unit))?;

        let mut files = Vec::new();
        for file in output.files.iter().filter(|file| file.is_read) {
            let source = SourceFile::read(&file.path)?;
            let mut digests = digests.lock().unwrap_or_else(PoisonError::into_inner);
            let digest = digests
                .entry(file.path.clone())
                .or_insert_with(|| roots.digest(&file.path, &source.bytes));
            files.push(File {
                path: file.name.clone(),
                name: roots.name(&file.path),
                digest: digest.clone(),
                source,
            });
        }

        let (mut meaning, macros) =
            by_stretches(&output).unwrap_or_else(|| (by_tokens(&output), BTreeMap::new()));
        for (name, definition) in output.macros.settings() {
            if matches!(definition.origin, Origin::Project(..)) {
                let _ = writeln!(meaning, "{name} {:?}", definition.normal());
            }
        }
        Ok(Grounds {
            files,
            meaning: digest::of(roots.shorten_strings(&meaning)),
            macros,
        })
    }

    /// A digest of its files, in their order.
    pub fn reads(&self) -> String {
        digest::of(String::from_iter(
            self.files.iter().map(|file| file.digest.as_str()),
        ))
    }
}

/// The stretches that have code and the definitions that they use, in their order, and the values of other macros.
/// `None` if that would not settle what the code means.
fn by_stretches(output: &Output) -> Option<(String, BTreeMap<String, String>)> {
    let (sources, macros) = (output.sources()?, &output.macros);
    let used = used_words(output, &sources);
    if used.iter().any(|word| word.starts_with("__has_")) {
        return None;
    }

    let (mut meaning, mut previous) = (String::new(), None);
    for line in &output.lines {
        let stretch = (line.file, sources[line.file].stretch(line.number));
        match line.defines {
            Some((name, definition)) if used.contains(name) => {
                let _ = writeln!(meaning, "{name} {:?}", definition.normal());
            }
            Some(_) => {}
            None if previous.replace((stretch, line.visit)) != Some((stretch, line.visit)) => {
                let _ = writeln!(meaning, "{stretch:?}");
            }
            None => {}
        }
    }

    // A standard macro such as `__GNUC_PREREQ` may lead to the version of the compiler or the C library.
    let is_version = |name: &&str| {
        ["__GNUC", "__clang", "__GLIBC_"]
            .iter()
            .any(|start| name.starts_with(start))
    };
    let foreign = used
        .iter()
        .copied()
        .filter(|name| macros.0.contains_key(name) && !macros.is_own(name));
    let foreign: BTreeSet<&str> = foreign.collect();
    let versions = macros
        .reach(foreign.iter().copied(), |_| true)
        .into_iter()
        .filter(is_version);

    let mut values = BTreeMap::new();
    for name in foreign.iter().copied().chain(versions) {
        values.extend(macros.value(name).map(|value| (name.to_owned(), value)));
    }
    for name in BTreeSet::from_iter(used.iter().filter(|name| macros.at_start(name).is_some())) {
        let from_flag = macros
            .at_start(name)
            .filter(|definition| definition.origin.is_own());
        let _ = writeln!(
            meaning,
            "{name} {:?}",
            from_flag.and_then(|definition| definition.normal())
        );
    }
    Some((meaning, values))
}

/// The words of the stretches that have code, and all that the user's own macros bring in with them.
fn used_words<'w>(output: &Output<'w>, sources: &'w [Arc<SourceFile>]) -> HashSet<&'w str> {
    let code = output.lines.iter().filter(|line| line.defines.is_none());
    let stretches: BTreeSet<(usize, usize)> = code
        .map(|it| (it.file, sources[it.file].stretch(it.number)))
        .collect();
    let words = stretches
        .into_iter()
        .flat_map(|(file, stretch)| &sources[file].stretches[stretch]);

    let mut used = output
        .macros
        .reach(words.map(String::as_str), Origin::is_own);
    if used.contains("##") {
        used.extend(
            output
                .macros
                .reach(output.macros.pasted(sources), Origin::is_own),
        );
    }
    used
}

/// The code with all its macros expanded. That settles it in any case, but other standard headers may spell it otherwise.
fn by_tokens(output: &Output) -> String {
    let code = output.lines.iter().filter(|line| line.defines.is_none());
    let tokens: Vec<&str> = code.flat_map(|line| lex::tokens(line.text)).collect();
    normal::normalise(&tokens).join(" ")
}

/// A macro to which the two give different values. One that only one has, such as a constant that the other's C library
/// declares in an enum, is no difference.
pub fn differing_macro<'m>(
    frozen: &'m BTreeMap<String, String>,
    now: &BTreeMap<String, String>,
) -> Option<&'m str> {
    frozen
        .iter()
        .find(|(name, value)| now.get(*name).is_some_and(|other| other != *value))
        .map(|(name, _)| &name[..])
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::scratch::Scratch;

    /// Whether an entry that is frozen with the first compiler and flags would be used with the second.
    fn travels(text: &str, builds: [(&str, &str); 2]) -> bool {
        let scratch = Scratch::new(&digest::of(text));
        scratch.write("a.c", text);
        scratch.write("one.inc", "1,");
        let roots = Roots::new(&scratch.0.join("out"), &scratch.0);

        let [first, second] = builds.map(|(program, flags)| {
            Grounds::of(
                &scratch.unit("a.c", program, flags),
                &roots,
                &Digests::default(),
            )
            .unwrap()
        });
        (first.reads(), &first.meaning) == (second.reads(), &second.meaning)
            && differing_macro(&first.macros, &second.macros).is_none()
    }

    #[test]
    fn only_code_that_means_the_same_travels_to_another_compiler() {
        let standard = "#include <assert.h>\n#include <float.h>\n#include <limits.h>\n#include <tgmath.h>\n#include <stddef.h>\n\
            int f(float *x) { assert(x != NULL); return isnan(cos(*x)) || *x < DBL_EPSILON * M_PI ? INT_MAX : 0; }\n";
        let cases = [
            (standard, true),
            (
                "#if __GNUC__ > 8\n#define COLD __attribute__((cold))\n#else\n#define COLD\n#endif\nCOLD void f(void);\n",
                true,
            ),
            (
                "#ifdef __clang__\n#pragma clang diagnostic push\n#define UNUSED 1\n#endif\nint x;\n",
                true,
            ),
            (
                "#define VERSION_OF_GCC __GNUC__\n#define JOIN(a, b) a##b\nint JOIN(x, 1);\n",
                true,
            ),
            (
                "#define X_1 __GNUC__\n#define JOIN(a, b) a##b\nint x = JOIN(X_, 1);\n",
                false,
            ),
            (
                "#ifdef __clang__\n#define SIGN 1\n#else\n#define SIGN -1\n#endif\nint x = SIGN;\n",
                false,
            ),
            (
                "int x;\n#ifdef __clang__\nvoid set(void) { x = 1; }\n#endif\n",
                false,
            ),
            ("int x = __GNUC__ > 8;\n", false),
            (
                "#include <features.h>\nint x = __GNUC_PREREQ(8, 0);\n",
                false,
            ),
            ("int x = __has_attribute(noipa);\n", false),
            (
                "#define ID(x) x\nint x = ID(\n#ifdef __clang__\n1\n#else\n2\n#endif\n);\n",
                false,
            ),
            (
                "int x[] = {\n#ifdef __clang__\n#include \"one.inc\"\n#endif\n#include \"one.inc\"\n};\n",
                false,
            ),
            (
                "#ifndef __clang__\n#define NDEBUG\n#endif\n#include <assert.h>\nvoid f(int n) { assert(n); }\n",
                false,
            ),
        ];
        for (text, wanted) in cases {
            assert_eq!(
                travels(text, [("gcc", "-O0 -g"), ("clang", "-O2 -DNDEBUG")]),
                wanted,
                "{text}"
            );
        }
    }
}
