//! Which of the user's compiler flags apply to FACC's own C.
//!
//! `CFLAGS` are meant for the user's C. Of them, FACC's C takes only those that choose the target, the ABI and the
//! hardening of the code. Its language, optimisation, arithmetic, warnings and instrumentation are its own.

use std::ffi::OsString;

/// What a flag is for.
#[derive(Clone, Copy, PartialEq)]
enum Purpose {
    Target,
    /// It defines a macro of the user's, or includes a file.
    Macros,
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

/// The same for MSVC, after the `-` or `/`.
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

/// Also gives how many words the flag has.
fn purpose_for_gcc(flag: &str, next: &str) -> (Purpose, usize) {
    match flag {
        "-D" | "-U" => return (purpose_of_macro(next), 2),
        "-include" | "-imacros" => return (Purpose::Macros, 2),
        "-x" | "-Xpreprocessor" => return (Purpose::Other, 2),
        "-Xclang" | "-Xlinker" | "-Xassembler" | "-mllvm" => return (Purpose::Target, 2),
        _ => {}
    }

    let purpose = if let Some(name) = flag.strip_prefix("-D").or(flag.strip_prefix("-U")) {
        purpose_of_macro(name)
    } else if ["-include", "--include=", "-imacros"]
        .iter()
        .any(|start| flag.starts_with(start))
    {
        Purpose::Macros
    } else if let Some(name) = flag.strip_prefix("-fno-").or(flag.strip_prefix("-f")) {
        if CODE_GENERATION.iter().any(|start| name.starts_with(start)) {
            Purpose::Target
        } else {
            Purpose::Other
        }
    } else if flag.starts_with("-Wl,") || flag.starts_with("-Wa,") {
        Purpose::Target
    } else if flag == "-p"
        || LANGUAGE_AND_CHECKS
            .iter()
            .any(|start| flag.starts_with(start))
    {
        Purpose::Other
    } else {
        Purpose::Target
    };
    (purpose, 1)
}

fn purpose_for_msvc(flag: &str, next: &str) -> (Purpose, usize) {
    // A path may start with a slash too, but has another.
    let name = flag
        .strip_prefix('-')
        .or(flag.strip_prefix('/').filter(|name| !name.contains('/')));
    match name.unwrap_or_default() {
        "D" | "U" => (purpose_of_macro(next), 2),
        "FI" => (Purpose::Macros, 2),
        name if name.starts_with(['D', 'U']) => (purpose_of_macro(&name[1..]), 1),
        name if name.starts_with("FI") => (Purpose::Macros, 1),
        name if MSVC.iter().any(|start| name.starts_with(start)) => (Purpose::Other, 1),
        _ => (Purpose::Target, 1),
    }
}

fn select(flags: &[OsString], is_msvc: bool, wanted: Purpose) -> Vec<OsString> {
    let classify = if is_msvc {
        purpose_for_msvc
    } else {
        purpose_for_gcc
    };
    let mut selected = Vec::new();
    let mut rest = flags;
    while let Some(flag) = rest.first() {
        let next = rest
            .get(1)
            .map(|next| next.to_string_lossy())
            .unwrap_or_default();
        let (purpose, count) = classify(&flag.to_string_lossy(), &next);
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

/// Those that define the user's macros, which C of FACC's needs only if it includes the user's headers.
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
