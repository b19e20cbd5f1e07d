//! Asks a unit's own compiler for sizes and offsets, without running anything.
//!
//! Each number is spelled out in an array of letters after a copy of the unit, and read back from the object file.

use super::format::{Measure, Usage};
use crate::error;
use crate::toolchain::{self, Compilation, Language, Source};
use std::collections::BTreeMap;
use std::path::Path;

pub const POINTER: &str = "sizeof(void *)";
pub const LONG: &str = "sizeof(long)";
pub const LONG_DOUBLE: &str = "sizeof(long double)";
pub const LONG_DOUBLE_DIGITS: &str = "FACC_LONG_DOUBLE_DIGITS";
pub const SIGNED_CHAR: &str = "((char)-1 < 0)";
/// Microsoft's rules put bit-fields of different types into different words.
pub const BIT_FIELDS: &str = "sizeof(struct facc_bit_fields)";
/// Microsoft's tools have no weak symbols, and give a variable of C++ another name than C does.
pub const MICROSOFT: &str = "FACC_IS_MICROSOFT";
/// On Apple's systems `int64_t` is no `long`, though that has 64 bits.
pub const APPLE: &str = "FACC_IS_APPLE";

/// The classes of the standard library of C++ have other members in each implementation.
pub const LIBRARY: &str = "FACC_LIBRARY";

/// What the expressions may use.
const PRELUDE: &str = "
struct facc_bit_fields { char facc_a : 1; int facc_b : 1; };
#ifdef _MSC_VER
#define FACC_IS_MICROSOFT 1
#else
#define FACC_IS_MICROSOFT 0
#endif
#ifdef __LDBL_MANT_DIG__
#define FACC_LONG_DOUBLE_DIGITS __LDBL_MANT_DIG__
#else
#define FACC_LONG_DOUBLE_DIGITS 53
#endif
#if defined __GLIBCXX__
#define FACC_LIBRARY 1
#elif defined _LIBCPP_VERSION
#define FACC_LIBRARY 2
#elif defined _MSVC_STL_VERSION
#define FACC_LIBRARY 3
#else
#define FACC_LIBRARY 0
#endif
#ifdef __APPLE__
#define FACC_IS_APPLE 1
#else
#define FACC_IS_APPLE 0
#endif
#if defined _MSC_VER && !defined __clang__ && !defined __cplusplus
#define __builtin_offsetof(type, member) ((unsigned long long)&((type *)0)->member)
#endif
";

/// Comes before the index and the value, each of which is a letter from `a` to `p` for every four bits.
const MARK: &[u8] = b"FACC?IS=";
const DIGITS: usize = 8;

fn letters(index: &str, value: &str) -> String {
    let mut letters: Vec<String> = MARK
        .iter()
        .map(|byte| format!("'{}'", *byte as char))
        .collect();
    for number in [index, value] {
        for digit in (0..DIGITS).rev() {
            letters.push(format!(
                "(char)('a' + ((unsigned long long)({number}) >> {} & 15))",
                4 * digit
            ));
        }
    }
    letters.join(", ")
}

/// C++ does not check access to the arguments of an explicit instantiation, so those may name private members.
fn instantiations(template: &str, measures: &[Measure]) -> String {
    let mut text = String::new();
    for (index, measure) in measures.iter().enumerate() {
        let expression = &measure.expression;
        text += &format!("template struct {template}<{index}, ({expression})>;\n");
    }
    text
}

fn questions(language: Language, measures: &[Measure]) -> String {
    let mut text = PRELUDE.to_owned();
    let length = MARK.len() + 2 * DIGITS;
    if language == Language::Cpp {
        let head = "template <int facc_index, unsigned long long facc_value>";
        let letters = letters("facc_index", "facc_value");
        text += &format!("{head} struct facc_measure {{ static char facc_text[{length}]; }};\n");
        text += &format!(
            "{head} char facc_measure<facc_index, facc_value>::facc_text[{length}] = {{{letters}}};\n"
        );
        return text + &instantiations("facc_measure", measures);
    }

    for (index, measure) in measures.iter().enumerate() {
        let letters = letters(&index.to_string(), &measure.expression);
        text += &format!("char facc_measure{index}[] = {{{letters}}};\n");
    }
    text
}

/// The value of each measure at the end of the unit. Files are written beside `stem`.
pub fn take(unit: &Compilation, measures: &[Measure], stem: &Path) -> Result<Vec<u64>, String> {
    if measures.is_empty() {
        return Ok(Vec::new());
    }
    let original = std::path::absolute(&unit.file).map_err(|error| error.to_string())?;
    let source = stem.with_extension("c");
    let text = format!(
        "#include \"{}\"\n{}",
        original.display(),
        questions(unit.language, measures)
    );
    error::write(&source, text).map_err(|error| error.to_string())?;

    let object = stem.with_extension("o");
    let mut command = unit.compiling(&Source::plain(&source), &object);
    command.args(match unit.compiler.is_msvc {
        true => &["-Od", "-GL-"][..],
        false => &["-O0", "-g0", "-fno-lto"],
    });
    toolchain::attempt(&mut command).map_err(|complaint| toolchain::gist(&complaint.message))?;

    let answers = answers(&std::fs::read(&object).map_err(|error| error.to_string())?);
    let values = (0..measures.len() as u64).map(|index| answers.get(&index).copied());
    let values: Option<Vec<u64>> = values.collect();
    values.ok_or(format!("{} holds no machine code", object.display()))
}

fn answers(object: &[u8]) -> BTreeMap<u64, u64> {
    let number = |letters: &[u8]| {
        let digits = letters
            .iter()
            .map(|letter| u64::from(letter.wrapping_sub(b'a')));
        digits.fold(0, |sum, digit| 16 * sum + digit)
    };

    let mut answers = BTreeMap::new();
    for window in object.windows(MARK.len() + 2 * DIGITS) {
        if window[0] == MARK[0] && window.starts_with(MARK) {
            let (index, value) = window[MARK.len()..].split_at(DIGITS);
            answers.insert(number(index), number(value));
        }
    }
    answers
}

/// Text for the end of the unit that does not compile unless the measures have these values. So they also hold under
/// the very flags that the linked object is compiled with.
pub fn assertions(language: Language, measures: &[Measure], values: &[u64]) -> String {
    let mut text = PRELUDE.to_owned();
    // Only gcc and clang have `_Static_assert` in every dialect.
    text += "#if defined __clang__ || defined __GNUC__ && !defined __cplusplus\n\
             #define FACC_HOLD(name, test) __extension__ _Static_assert(test, \"a size or an offset has changed\")\n\
             #else\n\
             #define FACC_HOLD(name, test) typedef char name[(test) ? 1 : -1]\n\
             #endif\n";

    let mut tests = measures.to_vec();
    for (test, value) in tests.iter_mut().zip(values) {
        test.expression = format!("({}) == {value}", test.expression);
    }
    if language == Language::Cpp {
        text += "namespace { template <int, bool facc_holds> struct facc_held_to { FACC_HOLD(facc_type, facc_holds); };\n";
        return text + &instantiations("facc_held_to", &tests) + "}\n";
    }
    for (index, test) in tests.iter().enumerate() {
        text += &format!("FACC_HOLD(facc_hold{index}, ({}));\n", test.expression);
    }
    text
}

/// A signed integer of eight bytes, marked as having the size that the macro `name` stands for.
pub fn integer_of_size(name: &str) -> String {
    format!("long long /* {name} */")
}

/// Gives each marked integer in the text its size among the `values` of the macros.
pub fn resize_integers(text: &str, values: &BTreeMap<String, u64>) -> String {
    let mut text = text.to_owned();
    for (name, _) in values.iter().filter(|(_, bytes)| **bytes == 4) {
        text = text.replace(&integer_of_size(name), "int");
    }
    text
}

impl Measure {
    /// The directive that defines its macro, if it has one.
    pub fn definition(&self, value: u64) -> String {
        match self.usage {
            Usage::Same => String::new(),
            Usage::Number => format!("#define {} {value}\n", self.name),
        }
    }

    /// What the verification relied on, in words that go on from "where".
    pub fn condition(&self) -> String {
        let value = self.verified;
        let either = |yes: &str, no: &str| if value == 1 { yes } else { no }.to_owned();
        match self.expression.as_str() {
            POINTER => format!("a pointer has {value} bytes"),
            LONG => format!("a `long` has {value} bytes"),
            LONG_DOUBLE => format!("a `long double` has {value} bytes"),
            LONG_DOUBLE_DIGITS => format!("a `long double` has {value} binary digits"),
            SIGNED_CHAR => either("a `char` is signed", "a `char` is unsigned"),
            BIT_FIELDS => "bit-fields are laid out otherwise".into(),
            MICROSOFT => either(
                "the compiler is Microsoft's",
                "the compiler is not Microsoft's",
            ),
            LIBRARY => "the standard library of C++ is another".into(),
            APPLE => either("the system is Apple's", "the system is not Apple's"),
            other => format!("`{}` is {value}", other.replace("__builtin_", "")),
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::patch::Patch;
    use crate::scratch::Scratch;

    #[test]
    fn each_compiler_tells_its_own_layout_and_is_held_to_it() {
        let scratch = Scratch::new("measure");
        scratch.write("a.c", "struct plan { int n; long m; float *w; };");
        scratch.write(
            "a.cpp",
            "template <class, int> class plan { int n; long m; float *w; };",
        );
        let cases = [
            ("gcc", "-O2 -flto", [16, 8, 1]),
            (
                "gcc",
                "-std=c89 -pedantic-errors -funsigned-char",
                [16, 8, 0],
            ),
            ("clang", "--target=i686-linux-gnu", [8, 4, 1]),
            ("clang", "--target=x86_64-windows-msvc", [8, 4, 1]),
            ("clang", "--target=aarch64-apple-darwin", [16, 8, 1]),
            ("clang", "--target=wasm32", [8, 4, 1]),
        ];

        for (file, plan) in [("a.c", "struct plan"), ("a.cpp", "plan<float, 2>")] {
            let offset = format!("__builtin_offsetof({plan}, w)");
            let measures = [&offset, LONG, SIGNED_CHAR].map(|expression| Measure {
                expression: expression.into(),
                ..Measure::default()
            });
            for (program, flags, wanted) in cases {
                let unit = scratch.unit(file, program, flags);
                let values = take(&unit, &measures, &scratch.0.join("measure"));
                assert_eq!(values, Ok(wanted.to_vec()), "{file} {flags}");

                for (values, holds) in [(wanted, true), ([12, wanted[1], wanted[2]], false)] {
                    let patch = Patch {
                        after: assertions(unit.language, &measures, &values),
                        ..Patch::default()
                    };
                    let copy = patch.write(&unit, &[], &scratch.0.join("copy")).unwrap();
                    let compiled = unit.compile(&copy, &unit.object);
                    assert_eq!(compiled.is_ok(), holds, "{file} {flags} {compiled:?}");
                }
            }
        }
    }
}
