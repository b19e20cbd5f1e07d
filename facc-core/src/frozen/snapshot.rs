//! What a unit is made of and what it means to the build's compiler, in words that are the same on every machine.
//!
//! The standard headers are left out, and so is the text of their macros. What remains is the project's files, which of
//! their stretches the compiler takes, and the macros that those lead to.

use super::key::Roots;
use crate::parallel::lock;
use crate::preprocess::{self, Macros, Origin, Output, SourceFile, StandardFolders, lex, normal};
use crate::toolchain::Compilation;
use crate::{digest, text};
use std::collections::{BTreeMap, BTreeSet, HashSet};
use std::path::PathBuf;
use std::sync::{Arc, Mutex};

/// The starts of the macros that give the version of the compiler or of the C library.
const VERSION_MACROS: [&str; 3] = ["__GNUC", "__clang", "__GLIBC_"];

/// One of the project's files.
pub struct File {
    /// Its path, as the compiler spells it.
    pub path: String,
    /// Its name in an entry.
    pub name: String,
    pub digest: String,
    pub source: Arc<SourceFile>,
}

/// All that must be unchanged about one unit if frozen adapters are to serve it.
pub struct Snapshot {
    /// The project's files, in the order in which the compiler first reads them.
    pub files: Vec<File>,
    /// A digest of the code that the compiler sees in them.
    pub meaning: String,
    /// The values of the macros of the compiler and the C library that this code uses.
    pub macros: BTreeMap<String, String>,
}

/// The digest of each file that has been met, by its real path. Most headers serve many units.
pub type Digests = Mutex<BTreeMap<PathBuf, String>>;

impl Snapshot {
    /// Runs the unit's preprocessor.
    pub fn of(unit: &Compilation, roots: &Roots, digests: &Digests) -> Result<Snapshot, String> {
        let text = preprocess::run(unit, &unit.source())?;
        let output = Output::read(&text, &StandardFolders::of(unit))?;
        let files = files_read(&output, roots, digests)?;

        let (mut meaning, macros) = match by_stretches(&output) {
            Some(described) => described,
            None => (by_tokens(&output), BTreeMap::new()),
        };
        for (name, definition) in output.macros.settings() {
            if matches!(definition.origin, Origin::Project(..)) {
                meaning += &describe_macro(name, definition.normal());
            }
        }

        let meaning = digest::of(roots.shorten_strings(&meaning));
        Ok(Snapshot {
            files,
            meaning,
            macros,
        })
    }

    /// A digest of the unit's files, in their order.
    pub fn reads(&self) -> String {
        let digests: String = self.files.iter().map(|file| file.digest.as_str()).collect();
        digest::of(digests)
    }
}

fn files_read(output: &Output, roots: &Roots, digests: &Digests) -> Result<Vec<File>, String> {
    let mut files = Vec::new();
    for file in &output.files {
        if !file.is_read {
            continue;
        }
        let source = SourceFile::read(&file.path)?;
        let digest = lock(digests)
            .entry(file.path.clone())
            .or_insert_with(|| roots.digest(&file.path, &source.bytes))
            .clone();
        files.push(File {
            path: file.name.clone(),
            name: roots.name(&file.path),
            digest,
            source,
        });
    }
    Ok(files)
}

/// One line of a unit's meaning. Entries store a digest of such lines, so their form must not change.
fn describe_macro(name: &str, definition: Option<String>) -> String {
    format!("{name} {definition:?}\n")
}

/// Describes the code by the stretches that the compiler takes and the user's macros that those use. Also gives the
/// values of the other macros that they use. `None` if that would not settle what the code means.
fn by_stretches(output: &Output) -> Option<(String, BTreeMap<String, String>)> {
    let sources = output.sources()?;
    let used = used_words(output, &sources);
    if used.iter().any(|word| word.starts_with("__has_")) {
        return None;
    }

    let mut meaning = String::new();
    let mut previous = None;
    for line in &output.lines {
        if let Some((name, definition)) = line.defines {
            if used.contains(name) {
                meaning += &describe_macro(name, definition.normal());
            }
            continue;
        }
        let stretch = (line.file, sources[line.file].stretch(line.number));
        if previous != Some((stretch, line.visit)) {
            meaning += &format!("{stretch:?}\n");
            previous = Some((stretch, line.visit));
        }
    }

    // These macros are defined before the first file is read. Only those from the user's flags count with their text.
    let sorted: BTreeSet<&str> = used.iter().copied().collect();
    for name in sorted {
        match output.macros.at_start(name) {
            Some(definition) if definition.origin.is_own() => {
                meaning += &describe_macro(name, definition.normal())
            }
            Some(_) => meaning += &describe_macro(name, None),
            None => {}
        }
    }
    Some((meaning, standard_values(&output.macros, &used)))
}

/// The values of those `used` words that are macros of the compiler or of the C library.
fn standard_values(macros: &Macros, used: &HashSet<&str>) -> BTreeMap<String, String> {
    let mut names = BTreeSet::new();
    for &name in used {
        if macros.0.contains_key(name) && !macros.is_own(name) {
            names.insert(name);
        }
    }

    // A standard macro such as `__GNUC_PREREQ` may lead to the version of the compiler or the C library.
    for name in macros.reach(names.clone(), |_| true) {
        if text::starts_with_any(name, &VERSION_MACROS) {
            names.insert(name);
        }
    }

    let mut values = BTreeMap::new();
    for name in names {
        if let Some(value) = macros.value(name) {
            values.insert(name.to_owned(), value);
        }
    }
    values
}

/// The words of the stretches that have code, and all that the user's own macros bring in with them.
fn used_words<'w>(output: &Output<'w>, sources: &'w [Arc<SourceFile>]) -> HashSet<&'w str> {
    let mut stretches = BTreeSet::new();
    for line in output.code() {
        stretches.insert((line.file, sources[line.file].stretch(line.number)));
    }
    let mut words = Vec::new();
    for (file, stretch) in stretches {
        words.extend(sources[file].stretches[stretch].iter().map(String::as_str));
    }

    let macros = &output.macros;
    let mut used = macros.reach(words, Origin::is_own);
    if used.contains("##") {
        used.extend(macros.reach(macros.pasted(sources), Origin::is_own));
    }
    used
}

/// The code with all its macros expanded. That settles its meaning in any case, but other standard headers may spell it otherwise.
fn by_tokens(output: &Output) -> String {
    let mut tokens = Vec::new();
    for line in output.code() {
        tokens.extend(lex::tokens(line.text));
    }
    normal::normalise(&tokens).join(" ")
}

/// A macro to which the two give different values. One that only one has, such as a constant that the other's C library
/// declares in an enum, is no difference.
pub fn differing_macro<'m>(
    frozen: &'m BTreeMap<String, String>,
    now: &BTreeMap<String, String>,
) -> Option<&'m str> {
    for (name, value) in frozen {
        if now.get(name).is_some_and(|other| other != value) {
            return Some(name);
        }
    }
    None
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
            Snapshot::of(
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
