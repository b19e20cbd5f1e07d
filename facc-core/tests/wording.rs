//! The exact words in which the user reads each reason and each error.
//!
//! Every table is also a `match`, so this file does not compile until a new variant has a row.

use facc_core::error::{BuildError, Error, Fault};
use facc_core::hint::{Claim, Hint};
use facc_core::reason::{Failure, Location, Reason, SampleUse};

/// Checks the text that `$show` gives for one value of each row. A row is a variant with its fields, and the text.
macro_rules! check_wording {
    ($kind:ident, $show:expr, $($variant:ident $(($($item:expr),*))? $({$($field:ident: $value:expr),*})? => $text:expr,)*) => {
        #[allow(unreachable_patterns, reason = "a variant may have several rows")]
        fn _has_a_row_for_each_variant(value: $kind) {
            match value {
                $($kind::$variant { .. } => {})*
            }
        }
        $(assert_eq!($show($kind::$variant $(($($item),*))? $({$($field: $value),*})?), $text);)*
    };
}

fn show(value: impl ToString) -> String {
    value.to_string()
}

fn line() -> Location {
    Location {
        file: "a.c".into(),
        line: 7,
    }
}

fn scratch(subject: &str) -> Hint {
    Hint::new("fft", Claim::Scratch, subject)
}

#[test]
fn reasons() {
    check_wording! { Reason, show,
        Signature("it has no array".into()) => "FACC cannot call it as a transform: it has no array",
        NoArgument("`w` is a table".into()) => "no valid call was found: `w` is a table",
        Unused => "it is static or inline, and nothing uses it",
        Replaceable => "it is weak or defined twice, so the linker may pick another definition",
        External { name: "log".into(), at: Some(line()) } => "it uses `log` at a.c:7, whose effects are unknown, so it was not run",
        External { name: "log".into(), at: None } => "it uses `log`, whose effects are unknown, so it was not run",
        Unfollowed { what: "assembly".into(), at: Some(line()) } => "it was not run, since FACC cannot follow assembly at a.c:7",
        RunsAtLoad("init".into()) => "`init` runs when the library is loaded, and is not safe to run",
        CompilerSpecific(line()) => "the C compiler sees other code than clang, which FACC reads, at a.c:7",
        LargeGlobals => "its static data is too large to run it",
        NoMixing => "it never adds samples together, so it is not a transform",
        Unlikely => "it was not examined, since it does not look like a transform",
        NotChosen => "it was not examined, since `.only(…)` names others",
        Skipped => "it was not run, since the ranker gave it too little chance",
        Profiled => "this build is for `cargo facc profile`, which times the originals",
        TooLarge => "it was not run, since it reaches more code than FACC follows",
        Probe("no linker".into()) => "it could not be run: no linker",
        Uncallable("it has no name".into()) => "it was not run, since FACC cannot write a call of it: it has no name",
        Example("it ends first".into()) => "the example shows no call of it: it ends first",
        NotDft(None) => "no valid call was found: none that FACC tried gave a DFT or a relative",
        NotDft(Some(Failure::Exits)) => "no valid call was found: the arguments that FACC guessed led to an exit or an exception",
        DependsOnSamples { how: SampleUse::Divisor, at: Some(line()) }
            => "it divides by a sample at a.c:7, so some input may be treated differently",
        Entangled { plan: "this".into(), at: Some(line()) }
            => "it also writes to `this`, and FACC cannot show that no sample reaches a comparison or an index at a.c:7",
        Overridable { name: "step".into(), at: Some(line()) }
            => "it uses `step` at a.c:7, which is weak or defined twice, so the linker may pick another",
        Effect { what: "prints", at: Some(line()) } => "it prints at a.c:7, which an adapter would not",
        DependsOnAddresses { at: Some(line()) } => "it looks at where its arrays lie at a.c:7, in a way that no guard repeats",
        ReadsErrno { at: Some(line()) } => "it reads errno at a.c:7",
        Frees("in".into()) => "it may free `in`",
        ReturnsShared => "it returns memory that is not simply a new block from malloc",
        Misbehaves(Failure::Prints) => "it computes a DFT, but it also prints",
        Misbehaves(Failure::Crashes)
            => "it computes a DFT, but no valid call was found: one with arrays of just that length led to a bad access",
        NotLinear("silence gives noise") => "it is not linear: silence gives noise",
        Inexact { points: 64, error: 0.00123 }
            => "it is only near a DFT: the error at 64 points is 1.2e-3, which is more than rounding",
        Scratch(vec![scratch("a"), scratch("b")]) => "it writes to `a` and `b`, which the caller could read afterwards",
        SharedState { state: "work".into(), with: "peek".into() } => "it writes to `work`, which `peek` also uses",
        SecondResult("power".into()) => "it also writes to `power`, which may be a second result",
        TooPrecise => "it computes more accurately than its arrays' type, and than the back end",
        Coarse { name: "fft".into(), error: 0.00123 }
            => "it is 1e-3 from the true transform, and those errors may cancel in an inverse that is not replaced",
        Unguardable("gain".into()) => "it reads `gain`, which can change, and which no guard can check",
        History("a repeat differs") => "it depends on earlier calls: a repeat differs",
        Plan("it is too large".into()) => "no guard can check its plan or tables: it is too large",
        NoSizes => "it is right at no size that is large enough to gain",
        AsFast => "it is a DFT, but it is vectorised already, and about as fast as the back end",
        NoGain { why: "the engine is slower", has_software: true } => "the engine is slower",
        Coarser => "the replacement's last bits are further from the true DFT than the original's",
        Integers => "it works on integers, whose last bits a replacement would change",
        Static => "it is static, so only C can call it",
        ByValue => "it takes a `std::vector` by value, so only C++ can call it",
        Region => "it is a part of a function, so only a guard in a copy of the source can replace it",
        Host { what: "a jump leads into it", at: Some(line()) } => "a jump leads into it at a.c:7",
        Leftover { name: "tmp".into(), why: "that is read".into(), at: Some(line()) }
            => "it writes to `tmp`, and that is read at a.c:7",
        Inner("fft".into()) => "it is only reached through `fft`, which is a whole transform",
        Unpatchable("it is a macro".into()) => "no guard can be put into its source: it is a macro",
        Contradicts(scratch("out"), "names the result".into()) => r#"`.hint("fft", "scratch(out)")` names the result"#,
        Verification("bin 3 differs".into()) => "its adapter failed verification: bin 3 differs",
    }
}

#[test]
fn what_unlocks_a_function() {
    let cases = [
        (
            Reason::Scratch(vec![scratch("a"), scratch("b")]),
            Some(r#".hint("fft", "scratch(a)").hint("fft", "scratch(b)")"#),
        ),
        (
            Reason::Coarse {
                name: "fft".into(),
                error: 1e-3,
            },
            Some(r#".require("fft")"#),
        ),
        (Reason::Integers, Some(".fixed_point()")),
        (Reason::Static, Some(".everywhere()")),
        (Reason::ByValue, Some(".everywhere()")),
        (Reason::Region, Some(".everywhere()")),
        (Reason::NoMixing, None),
    ];
    for (reason, calls) in cases {
        assert_eq!(reason.unlock().as_deref(), calls);
    }
}

#[test]
fn uses_of_a_sample() {
    check_wording! { SampleUse, show,
        Branch => "a comparison depends on the samples' values",
        Index => "an index depends on the samples' values",
        Divisor => "it divides by a sample",
        Bits => "a sample is used as an integer",
        Result => "a status or a number that it gives back depends on the samples",
        Gate => "one sample multiplies or masks another",
        Call("fabs".into()) => "a sample is passed to `fabs`",
    }
}

#[test]
fn failures_of_a_call() {
    check_wording! { Failure, show,
        Hangs => "does not finish within its step budget",
        Crashes => "crashes or overruns a buffer",
        Exits => "ends the program",
        Jumps => "leaves by `longjmp`",
        EatsMemory => "asks for too much memory",
        Prints => "prints",
        SetsErrno => "sets errno",
        Returns => "returns another status",
        LeavesRoom => "returns a vector that is empty or has room to spare",
        Strays => "writes outside its output",
        Unguarded => "uses scratch or tables that the guard cannot check",
        Wrong => "does not compute this transform",
        Inexact => "is too far from the true DFT",
    }
}

#[test]
fn faults_that_end_a_build() {
    check_wording! { Fault, |fault| show(BuildError::from(fault)),
        NotABuildScript("OUT_DIR") => "OUT_DIR is not set\nhelp: call facc_build from build.rs",
        NoRuntime => "this crate does not depend on `facc`, which holds the back ends\n\
            help: add `facc` under [dependencies] in Cargo.toml; a build, dev or indirect dependency is not enough",
        Switch("no".into()) => "FACC is set to \"no\"\nhelp: use FACC=off, FACC=on, or unset it",
        LibraryName("a b".into()) => "\"a b\" cannot name a library\nhelp: give `compile` letters, digits, `_` and `-` only",
        LibraryTwice("fft".into()) => "the library `fft` is compiled twice\nhelp: give each call of `compile` its own name",
        NoFiles("fft".into()) => "the library `fft` has no source files\nhelp: add one with `.file(…)`",
        Size { size: 0, most: 64 } => "`.sizes(…)` lists 0\nhelp: a size is a number of points from 1 to 64",
        Source { path: "a.c".into(), problem: "it is gone".into() } => "cannot read a.c: it is gone\n\
            help: name a C file or a folder, by its path from the folder of Cargo.toml",
        Tree { path: "src".into(), problem: "it is empty".into() } => "cannot use src: it is empty\n\
            help: name the folder of a library's sources with the flags that they need, or its compile_commands.json",
        Example { path: "calls.c".into(), problem: "it has no `main`".into() } => "cannot use the example calls.c: it has no `main`\n\
            help: an example is a file of its own, whose `main` only computes, allocates, prints and calls the library",
        Compile { path: "a.c".into(), message: "a.c:1: error\n".into() } => "a.c does not compile\na.c:1: error\n\
            help: if it needs headers or macros, use `Build` with `.include(…)` and `.define(…)`",
        Cc { library: "fft".into(), message: "it failed".into() } => "`cc` cannot build `fft`: it failed\n\
            help: correct the compiler's error above",
        Project { path: "out".into(), problem: "it is gone".into() } => "cannot use out: it is gone\n\
            help: name the folder in OUT_DIR where the project was built",
        ProjectSettings("out".into()) => "the project in out is built already\n\
            help: give files, includes, defines and flags to its own build",
        PrefixName("1_".into()) => "\"1_\" cannot start a symbol\nhelp: give `prefix` a letter, and then letters, digits and `_`",
        CannotFreeze("no clang".into()) => "nothing can be frozen: no clang\n\
            help: remove the cause, and run `cargo facc freeze` again",
        Plain("ar failed".into()) => "ar failed\n\
            help: check that the disk has room, and install a C compiler or point CC and AR at working tools",
        Command("no clang".into()) => "no clang\nhelp: remove the cause, and run the command again",
        FromChild("bad\nhelp: mend it".into()) => "bad\nhelp: mend it",
        Stored { path: "facc.toml".into(), problem: "bad\nhelp: mend it".into() } => "cannot use facc.toml: bad\nhelp: mend it",
        Description { path: "b.toml".into(), problem: "`sign` is missing".into() }
            => "cannot use the target description b.toml: `sign` is missing\n\
            help: correct the file; FACC's docs/targets.md has its format",
        Hint { call: ".hint()".into(), problem: "cannot be read".into() } => "`.hint()` cannot be read\n\
            help: correct or remove the hint in build.rs",
        UnknownFunction { call: ".require()".into(), name: "ftt".into(), files: vec!["a.c".into(); 2], similar: Some("fft".into()) }
            => "`.require()`: no function \"ftt\" is defined in a.c, a.c\nhelp: did you mean `fft`?",
        UnknownFunction { call: ".require()".into(), name: "dct".into(), files: vec!["a.c".into(); 5], similar: None }
            => "`.require()`: no function \"dct\" is defined in the 5 files that could hold a transform\n\
            help: correct the name in build.rs, or add the file that defines it",
        UnknownChoice { name: "ftt".into(), similar: Some("fft".into()) }
            => "`only` names \"ftt\", which is no function and no source file of the library\nhelp: did you mean `fft`?",
        Required { name: "fft".into(), why: "help: mend it".into() } => "`fft` is required, but was not accelerated\nhelp: mend it",
    }
}

#[test]
fn errors_of_a_stage() {
    check_wording! { Error, show,
        Fatal(Fault::FromChild("bad".into()).into()) => "bad",
        Failure("the disk is full".into()) => "the disk is full",
    }
}
