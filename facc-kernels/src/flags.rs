//! Which of the user's compiler flags apply to FACC's own C.
//!
//! `CFLAGS` are meant for the user's C. Of them, FACC's C takes only those that choose the target, the ABI and the
//! hardening of the code. Its language, optimisation, arithmetic, warnings and instrumentation are its own.

use std::ffi::OsString;

/// What a flag is for.
#[derive(Clone, Copy, PartialEq)]
enum Purpose {
    /// It chooses the target, the ABI or the hardening of the code.
    Target,
    /// It defines a macro of the user's, or includes a file.
    Macros,
    /// It chooses the language, the optimisation, the warnings or the instrumentation.
    Other,
}

/// The starts of the `-f` and `-fno-` flags that apply. Most of the others choose optimisations.
const CODE_GENERATION: [&str; 42] = [
    "PIC",
    "PIE",
    "pic",
    "pie",
    "dpic",
    "ropi",
    "rwpi",
    "plt",
    "direct-access-external-data",
    "function-sections",
    "data-sections",
    "short-enums",
    "short-wchar",
    "signed-char",
    "unsigned-char",
    "pcc-struct-return",
    "reg-struct-return",
    "leading-underscore",
    "fixed-",
    "call-",
    "freestanding",
    "tls-model",
    "emulated-tls",
    "omit-frame-pointer",
    "unwind-tables",
    "asynchronous-unwind-tables",
    "dwarf",
    "seh-exceptions",
    "sjlj-exceptions",
    "wasm-exceptions",
    "stack-protector",
    "stack-clash-protection",
    "split-stack",
    "cf-protection",
    "ptrauth",
    "ms-",
    "embed-bitcode",
    "integrated-as",
    "use-ld",
    "debug-",
    "file-prefix-map",
    "macro-prefix-map",
];

/// The starts of the other flags of gcc and clang that do not apply.
const LANGUAGE_AND_CHECKS: [&str; 13] = [
    "-O",
    "-W",
    "-x",
    "-std=",
    "--std=",
    "-ansi",
    "--ansi",
    "-pedantic",
    "--pedantic",
    "-traditional",
    "-coverage",
    "--coverage",
    "-pg",
];

/// The starts of the flags of MSVC that do not apply, after the `-` or `/`.
const MSVC: [&str; 13] = [
    "O",
    "W",
    "std:",
    "Za",
    "TP",
    "fp:",
    "GL",
    "Gh",
    "GH",
    "RTC",
    "fsanitize",
    "analyze",
    "sdl",
];

/// Names that start with an underscore configure the C library, as `_FILE_OFFSET_BITS` does.
fn purpose_of_macro(name: &str) -> Purpose {
    if name.starts_with('_') {
        Purpose::Target
    } else {
        Purpose::Macros
    }
}

fn starts_with_any(text: &str, starts: &[&str]) -> bool {
    starts.iter().any(|start| text.starts_with(start))
}

/// The purpose of a flag of gcc or clang whose argument is the next word, or `None` for any other flag.
fn purpose_of_gcc_pair(flag: &str, next: &str) -> Option<Purpose> {
    match flag {
        "-D" | "-U" => Some(purpose_of_macro(next)),
        "-include" | "-include-pch" | "-imacros" => Some(Purpose::Macros),
        "-x" | "-Xpreprocessor" => Some(Purpose::Other),
        "-Xclang" | "-Xlinker" | "-Xassembler" | "-mllvm" => Some(Purpose::Target),
        _ => None,
    }
}

fn purpose_of_gcc_flag(flag: &str) -> Purpose {
    if let Some(name) = flag.strip_prefix("-D").or(flag.strip_prefix("-U")) {
        return purpose_of_macro(name);
    }
    if starts_with_any(flag, &["-include", "--include=", "-imacros"]) {
        return Purpose::Macros;
    }

    let applies = match flag.strip_prefix("-fno-").or(flag.strip_prefix("-f")) {
        Some(name) => starts_with_any(name, &CODE_GENERATION),
        None if starts_with_any(flag, &["-Wl,", "-Wa,"]) => true,
        None => flag != "-p" && !starts_with_any(flag, &LANGUAGE_AND_CHECKS),
    };
    if applies {
        Purpose::Target
    } else {
        Purpose::Other
    }
}

/// Returns the purpose of a flag, and how many words it has.
fn purpose_for_gcc(flag: &str, next: &str) -> (Purpose, usize) {
    // The path of a forced header then follows a second `-Xclang`.
    if flag == "-Xclang" && next.starts_with("-include") {
        return (Purpose::Macros, 4);
    }
    match purpose_of_gcc_pair(flag, next) {
        Some(purpose) => (purpose, 2),
        None => (purpose_of_gcc_flag(flag), 1),
    }
}

/// Returns the purpose of a flag, and how many words it has.
fn purpose_for_msvc(flag: &str, next: &str) -> (Purpose, usize) {
    let name = match flag.strip_prefix('/') {
        // A path may start with a slash too, but has another.
        Some(name) if !name.contains('/') => name,
        _ => flag.strip_prefix('-').unwrap_or_default(),
    };

    match name {
        "D" | "U" => (purpose_of_macro(next), 2),
        "FI" => (Purpose::Macros, 2),
        _ if name.starts_with(['D', 'U']) => (purpose_of_macro(&name[1..]), 1),
        _ if name.starts_with("FI") => (Purpose::Macros, 1),
        _ if starts_with_any(name, &MSVC) => (Purpose::Other, 1),
        _ => (Purpose::Target, 1),
    }
}

/// The flags that have the `wanted` purpose, with their arguments.
fn select(flags: &[OsString], is_msvc: bool, wanted: Purpose) -> Vec<OsString> {
    let mut selected = Vec::new();
    let mut rest = flags;
    while let Some(flag) = rest.first() {
        let flag = flag.to_string_lossy();
        let next = rest
            .get(1)
            .map(|next| next.to_string_lossy())
            .unwrap_or_default();
        let (purpose, count) = if is_msvc {
            purpose_for_msvc(&flag, &next)
        } else {
            purpose_for_gcc(&flag, &next)
        };

        let (words, later) = rest.split_at(count.min(rest.len()));
        if purpose == wanted {
            selected.extend_from_slice(words);
        }
        rest = later;
    }
    selected
}

/// The arguments of a compiler for FACC's own C, from those that the `cc` crate would give it.
pub fn for_own_c(flags: &[OsString], is_msvc: bool) -> Vec<OsString> {
    // These come last, in case a response file or a wrapper says otherwise.
    let own: &[&str] = if is_msvc {
        &["-std:c11", "-O2"]
    } else {
        &["-std=gnu11", "-O2", "-fno-fast-math"]
    };
    let mut selected = select(flags, is_msvc, Purpose::Target);
    selected.extend(own.iter().map(OsString::from));
    selected
}

/// The flags that define the user's macros. FACC's own C needs them only if it includes the user's headers.
pub fn macros(flags: &[OsString], is_msvc: bool) -> Vec<OsString> {
    select(flags, is_msvc, Purpose::Macros)
}

#[cfg(test)]
mod tests {
    use super::*;

    fn words(text: &str) -> Vec<OsString> {
        text.split_whitespace().map(OsString::from).collect()
    }

    #[test]
    fn flags_for_the_target_apply() {
        let target = "gcc --target=thumbv8m -mcpu=cortex-m33 -mfloat-abi=hard -m32 --sysroot /sdk -isystem /sdk/include \
            -fPIC -fno-short-enums -ffixed-x18 -fstack-protector-strong -D_FILE_OFFSET_BITS=64 -D __ANDROID_API__=21 \
            -Wa,--noexecstack -Xclang -fno-thing -stdlib=libc++ -pthread -pipe -w -g";
        assert_eq!(
            select(&words(target), false, Purpose::Target),
            words(target)
        );
    }

    #[test]
    fn flags_for_the_users_own_c_do_not() {
        let given = words(
            "-std=c89 -ansi -pedantic-errors -Werror -Wall -O0 -Ofast -ffast-math -ffinite-math-only -fno-signed-zeros \
             -fsingle-precision-constant --coverage -fprofile-arcs -pg -fsanitize=address -flto -fpack-struct \
             -fvisibility=hidden -x c++ -m64 -DREAL=float -D inline= -include config.h",
        );
        assert_eq!(
            for_own_c(&given, false),
            words("-m64 -std=gnu11 -O2 -fno-fast-math")
        );
        assert_eq!(
            macros(&given, false),
            words("-DREAL=float -D inline= -include config.h")
        );
    }

    #[test]
    fn msvc_spells_them_in_two_ways() {
        let given = words(
            "-nologo -MD /arch:AVX2 /Od /fp:fast -WX /DREAL=float /D _WIN32_WINNT=0x601 /I /Users/include",
        );
        assert_eq!(
            for_own_c(&given, true),
            words("-nologo -MD /arch:AVX2 /D _WIN32_WINNT=0x601 /I /Users/include -std:c11 -O2")
        );
    }
}
