//! Small units, as gcc and clang see them.

use super::*;
use facc_core::scratch::Scratch;

/// True for gcc alone, in a way that clang cannot imitate.
const GCC: &str = "#if __has_attribute(noipa)\n";

const STANDARD_HEADERS: &str = "#include <assert.h>\n#include <complex.h>\n#include <float.h>\n#include <limits.h>\n\
    #include <math.h>\n#include <stdbool.h>\n#include <stddef.h>\n#include <stdint.h>\n#include <stdlib.h>\n";
const STANDARD_MACROS: &str = "struct s { int a, b; };\n\
    bool plain(float *x, int n) {\n\
        assert(x != NULL && n < INT_MAX && n != UINT_MAX && n < SIZE_MAX);\n\
        return isnan(x[0]) || x[1] * M_PI * I == FLT_EPSILON + DBL_MIN + LDBL_EPSILON + offsetof(struct s, b);\n\
    }\n\
    #ifdef __SSE__\n#include <xmmintrin.h>\n\
    __m128 swap(__m128 v) { return _mm_shuffle_ps(v, v,\n _MM_SHUFFLE(2, 3, 0, 1)); }\n#endif\n";

/// Only the flags with a path reach clang.
fn view_of(scratch: &Scratch, file: &str, text: &str, flags: &str) -> View {
    scratch.write(file, text);
    let for_clang: Vec<&str> = flags.split(' ').filter(|flag| flag.contains('$')).collect();
    View::of(
        &scratch.unit(file, "gcc", flags),
        scratch.compiler("clang", &for_clang.join(" ")),
        None,
        &scratch.0.join("imitation"),
    )
}

fn declared(unseen: &Unseen) -> String {
    if unseen.everything.is_some() {
        return "everything".into();
    }
    let names: Vec<&str> = unseen.declared.keys().map(String::as_str).collect();
    names.join(" ")
}

#[test]
fn standard_macros_are_no_difference() {
    let scratch = Scratch::new("standard-macros");
    let text = format!("{STANDARD_HEADERS}{STANDARD_MACROS}");
    for flags in ["-O0 -g", "-O2 -D_FORTIFY_SOURCE=2"] {
        let view = view_of(&scratch, "a.c", &text, flags);
        assert!(
            view.unseen.is_empty() && view.flags.is_empty(),
            "{:?}",
            view.unseen
        );
    }

    let beside_a_difference = format!("{text}{GCC}void extra(void) {{ }}\n#endif\n");
    assert_eq!(
        declared(&view_of(&scratch, "a.c", &beside_a_difference, "-O2").unseen),
        "extra"
    );
}

/// Of the two compilers' headers, only clang's defines `_MM_ALIGN16`.
#[test]
#[cfg(target_arch = "x86_64")]
fn a_macro_that_one_header_lacks_may_be_supplied() {
    let scratch = Scratch::new("supplied-macro");
    for (bytes, wanted) in [(16, ""), (32, "swap")] {
        let text = format!(
            "#include <xmmintrin.h>\n#ifndef _MM_ALIGN16\n\
            #define _MM_ALIGN16 __attribute__ ((aligned ({bytes})))\n#endif\n\
            __m128 swap(__m128 v) {{ _MM_ALIGN16 float t[4]; return _mm_shuffle_ps(v, v, 1); }}\n"
        );
        let view = view_of(&scratch, "a.c", &text, "-O2");
        assert_eq!(declared(&view.unseen), wanted);
    }
}

#[test]
fn clang_is_made_to_see_what_the_compiler_sees() {
    let scratch = Scratch::new("imitation");
    let cases = [
        ("a.c", "#ifndef __clang__\nint seen;\n#endif\n"),
        (
            "a.c",
            "#if __GNUC_PREREQ(8, 0)\n#define NAME seen\n#else\n#define NAME other\n#endif\nint NAME;\n",
        ),
        ("a.c", "#ifdef __OPTIMIZE__\nint seen;\n#endif\n"),
        ("a.c", "#ifdef HIDDEN\nint seen;\n#endif\n"),
        ("a.c", "int seen = __GNUC__;\n"),
        (
            "a.c",
            "#if __GNUC__ < 5\n#error too old\n#endif\nint seen;\n",
        ),
        (
            "a.cpp",
            "#if __GNUC__ > 8 && !defined __clang__\n#include <vector>\nstd::vector<int> seen;\n#endif\n",
        ),
    ];
    for (file, text) in cases {
        let view = view_of(
            &scratch,
            file,
            &format!("#include <math.h>\n#include <stdlib.h>\n{text}"),
            "-O2 -DHIDDEN",
        );
        assert!(view.unseen.is_empty(), "{text}{:?}", view.unseen);

        let mut clang = scratch.unit(file, "clang", "-S -emit-llvm -o -");
        clang
            .compiler
            .flags
            .extend(view.flags.iter().map(OsString::from));
        let ir = toolchain::ask(&mut clang.command(&clang.source())).unwrap();
        assert!(
            ir.contains("@seen = ") && !ir.contains("@seen = dso_local global i32 4,"),
            "{text}{ir}"
        );
    }
}

#[test]
fn what_clang_cannot_see_is_confined_to_the_declarations_that_it_reaches() {
    let scratch = Scratch::new("confined");
    let rest = "int apart(int n) { return n < INT_MAX; }\n";
    let cases = [
        (
            "#define SIGN 1",
            "#define SIGN -1",
            "int f(void) { return SIGN; } int g(void) { return f(); }",
            "f",
        ),
        (
            "#define SIGN 1",
            "#define SIGN -1",
            "int a = SIGN, *p = &a; int f(void) { return *p; }",
            "a f p",
        ),
        ("#define UNUSED 1", "#define UNUSED 2", "", ""),
        (
            "typedef float real;",
            "typedef double real;",
            "struct s { real m; }; int f(struct s *p) { }",
            "f real s",
        ),
        (
            "enum { A, B };",
            "enum { B, A };",
            "int f(void) { return A; }",
            "A B f",
        ),
        (
            "#define W __attribute__((weak))",
            "#define W",
            "W int f(void); int g(void) { return f(); }",
            "f g",
        ),
        (
            "#define W __attribute__((cold, noinline))",
            "#define W inline",
            "static W int f(void) { }",
            "",
        ),
        (
            "#define X_1 1",
            "#define X_1 2",
            "#define J(a, b) a##b\nint f(void) { return J(X_, 1); }",
            "f",
        ),
        (
            "#define N 1",
            "#define N 2",
            "#define F(x) int f(void) { return x; }\nF(\n\nN)",
            "f",
        ),
        ("#undef INT_MAX\n#define INT_MAX 9", "", "", "apart"),
        ("#pragma GCC diagnostic ignored \"-Wunused\"", "", "", ""),
        ("#pragma pack(1)", "", "", "everything"),
        ("#define NDEBUG", "", "", "everything"),
        ("", "#error not for clang", "", "everything"),
    ];

    for (for_gcc, for_clang, shared, wanted) in cases {
        let text = format!(
            "#include <limits.h>\n{GCC}{for_gcc}\n#else\n{for_clang}\n#endif\n{shared}\n{rest}"
        );
        assert_eq!(
            declared(&view_of(&scratch, "a.c", &text, "-O2").unseen),
            wanted,
            "{text}"
        );
    }
}

#[test]
fn a_branch_is_seen_where_the_output_does_not_show_it() {
    let scratch = Scratch::new("hidden-branches");
    let cases = [
        format!("#define ID(x) x\nint f(void) {{ return ID(\n{GCC}1\n#else\n2\n#endif\n); }}\n"),
        format!(
            "#define N 1\n#pragma push_macro(\"N\")\n#undef N\n#define N 2\n{GCC}#pragma pop_macro(\"N\")\n#endif\nint f = N;\n"
        ),
        format!("{GCC}#define N 1\n#else\n#define N 2\n#endif\n#line 1\nint f = N;\n"),
        "int f = __has_attribute(noipa);\n".into(),
        "#ifndef __clang__\nint g(void) { int nested(void) { } }\n#endif\nint f = __GNUC__;\n"
            .into(),
    ];
    for text in cases {
        let unseen = view_of(&scratch, "a.c", &text, "-O2").unseen;
        assert!(
            unseen.declared.contains_key("f") && unseen.everything.is_none(),
            "{text}{unseen:?}"
        );
    }
}

#[test]
fn a_setter_that_only_gcc_sees_gives_its_names_wherever_it_is_found() {
    let scratch = Scratch::new("setter");
    scratch.write(
        "inc/set.h",
        &format!("{GCC}void set(struct plan *p) {{ p->sign = mode; }}\n#endif\n"),
    );
    for flag in ["-I$/inc", "-isystem$/inc", "-idirafter$/inc"] {
        let text = "struct plan { int sign; }; int mode, other;\n#include <set.h>\n";
        let unseen = view_of(&scratch, "a.c", text, flag).unseen;

        assert_eq!(
            unseen.names.iter().collect::<Vec<_>>(),
            ["mode", "p", "plan", "set", "sign", "struct", "void"]
        );
        assert!(unseen.declared["set"].file.ends_with("set.h") && unseen.declared["set"].line == 2);

        let stored = serde_json::to_string(&unseen).unwrap();
        assert_eq!(serde_json::from_str(&stored).ok(), Some(unseen));
    }
}

#[test]
fn in_cpp_a_difference_reaches_all_that_may_resolve_to_it() {
    let scratch = Scratch::new("overloads");
    let cases = [
        ("int f(float) { return 1; }", "f g"),
        ("template <> struct S<int> { int m; };", "S h"),
        ("C operator+(C a, int) { return a; }", "everything"),
    ];
    for (for_gcc, wanted) in cases {
        let text = format!(
            "namespace n {{ struct C {{ }}; template <class> struct S {{ }}; int f(double);\n{GCC}{for_gcc}\n#endif\n\
             int g() {{ return f(1.0f); }} int h() {{ return sizeof(S<int>); }} int apart() {{ return 0; }} }}\n"
        );
        assert_eq!(
            declared(&view_of(&scratch, "a.cpp", &text, "-O2").unseen),
            wanted,
            "{text}"
        );
    }
}
