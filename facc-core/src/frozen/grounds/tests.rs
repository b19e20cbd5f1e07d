//! Freezes with gcc, and thaws with clang and the macro `OTHER`.

use super::*;
use crate::frozen::key::Roots;
use crate::scratch::Scratch;

fn travels(extension: &str, texts: &[&str]) -> bool {
    travels_with(&[extension; 2], texts)
}

/// Whether an entry for `f` in the first text, which relies on the struct `plan`, would be used by the other build.
fn travels_with(extensions: &[&str], texts: &[&str]) -> bool {
    let scratch = Scratch::new(&digest::of(texts.concat()));
    scratch.write("one.inc", "1,");
    let roots = Roots::new(&scratch.0.join("out"), &scratch.0);
    let seeds = Seeds {
        names: vec![(format!("0.{}", extensions[0]), "f".into())],
        records: vec!["plan".into()],
    };

    let builds = [("gcc", "-O0 -g"), ("clang", "-O2 -DNDEBUG -DOTHER")];
    let [first, second] = builds.map(|(program, flags)| {
        let mut snapshots = Vec::new();
        for (index, text) in texts.iter().enumerate() {
            let file = format!("{index}.{}", extensions[index]);
            scratch.write(&file, text);
            let unit = scratch.unit(&file, program, flags);
            snapshots.push(Snapshot::of(&unit, &roots, &scratch.0.join("own.c")).unwrap());
        }
        let codes = Library::split(&snapshots);
        of(&Library::new(&snapshots, &codes), &seeds)
    });
    assert!(!first[&0].declarations.is_empty());
    let mut pairs = first.values().zip(second.values());
    first.len() == second.len() && pairs.all(|(frozen, now)| compare(frozen, now).is_ok())
}

#[test]
fn code_that_means_the_same_travels() {
    for text in [
        "#include <assert.h>\n#include <float.h>\n#include <limits.h>\n#include <tgmath.h>\n#include <stddef.h>\n\
         int f(float *x) { assert(x != NULL); return isnan(cos(*x)) || *x < DBL_EPSILON * M_PI ? INT_MAX : 0; }\n",
        "#ifdef OTHER\n#define API __declspec(dllexport)\n#else\n#define API\n#endif\nAPI\nvoid f(void) {}\n",
        "#ifdef OTHER\n#define INLINE __forceinline\n#else\n#define INLINE inline\n#endif\nstatic INLINE void f(void) {}\n",
        "#ifdef OTHER\n#pragma comment(lib, \"a\")\n#define UNUSED 1\n#endif\nint f;\n",
        "#define VERSION_OF_GCC __GNUC__\n#define JOIN(a, b) a##b\nint JOIN(x, 1), f;\n",
        "#ifdef OTHER\n#define M_PI 3.14159265358979323846\n#else\n#include <math.h>\n#endif\ndouble f = M_PI;\n",
        "void f(void) {}\nint now(void) {\n#ifdef OTHER\nreturn 1;\n#endif\nreturn 2; }\n",
        "void f(void) {}\n#ifdef OTHER\nvoid g(void) { f(); }\n#endif\n",
        "static const int t = 1; int f(void) { return t; }\n#ifdef OTHER\nint g(void) { return t; }\n#endif\n",
        "int f(void) { return __LINE__; }\n",
    ] {
        assert!(travels("c", &[text]), "{text}");
    }
}

#[test]
fn code_that_may_mean_something_else_does_not() {
    for text in [
        "#define X_1 __GNUC__\n#define JOIN(a, b) a##b\nint f = JOIN(X_, 1);\n",
        "#define X_4 1\n#define J(a, b) a##b\n#define JOIN(a, b) J(a, b)\nint f = JOIN(X_, __GNUC__);\n",
        "#ifdef OTHER\n#define SIGN 1\n#else\n#define SIGN -1\n#endif\nint f = SIGN;\n",
        "int f = __GNUC__ > 8;\n",
        "#include <features.h>\nint f = __GNUC_PREREQ(8, 0);\n",
        "int f = __has_attribute(noipa);\n",
        "#define ID(x) x\nint f = ID(\n#ifdef OTHER\n1\n#else\n2\n#endif\n);\n",
        "int f[] = {\n#ifdef OTHER\n#include \"one.inc\"\n#endif\n#include \"one.inc\"\n};\n",
        "#ifndef OTHER\n#define NDEBUG\n#else\n#undef NDEBUG\n#endif\n#include <assert.h>\nvoid f(int n) { assert(n); }\n",
        "#ifdef OTHER\ntypedef double real;\n#else\ntypedef float real;\n#endif\nvoid f(real *x) {}\n",
        "#ifdef OTHER\n#pragma pack(1)\n#endif\nstruct s { char a; int b; } f;\n",
        "#define EOF 5\n#ifdef OTHER\n#include <stdio.h>\n#endif\nint f = EOF;\n",
        "static int x; int f(void) { return x; }\n#ifdef OTHER\nvoid set(void) { x = 1; }\n#endif\n",
        "static int *get(void) { static int x; return &x; } int f(void) { return *get(); }\n\
         #ifdef OTHER\nvoid set(void) { *get() = 1; }\n#endif\n",
        "static void (*hook)(void); void f(void) { hook(); }\n#ifdef OTHER\nvoid set(void) { hook = 0; }\n#endif\n",
        "static void f(int n) {} static void g(int n) { f(n); }\n#ifdef OTHER\nvoid h(void) { g(3); }\n#endif\n",
        "struct plan { int n; }; struct holder { struct plan *p; } h; void f(struct plan *p) {}\n\
         #ifdef OTHER\nvoid set(void) { h.p->n = 1; }\n#endif\n",
        "int g(a) int a; {\n#ifdef OTHER\nreturn 1;\n#endif\nreturn a; }\nint f(void) { return g(2); }\n",
    ] {
        assert!(!travels("c", &[text]), "{text}");
    }
}

#[test]
fn other_units_count_where_they_can_reach_the_state() {
    let first = "struct plan { int n; }; int level; int g(void); int f(struct plan *p) { return g() + level; }";
    let cases = [
        ("int unrelated(void) { return 1; }", true),
        (
            "struct plan; int f(struct plan *); int use(struct plan *p) { return f(p); }",
            true,
        ),
        ("static int g(void) { return 1; }", true),
        ("int g(void) { return 1; }", false),
        ("void set(void) { extern int level; level = 1; }", false),
        (
            "struct plan { int n; }; void set(struct plan *p) { p->n = 1; }",
            false,
        ),
    ];
    for (code, wanted) in cases {
        let second = format!("#ifdef OTHER\n{code}\n#endif\nint spare;\n");
        assert_eq!(travels("c", &[first, &second]), wanted, "{code}");
    }
}

#[test]
fn in_cpp_a_class_counts_with_all_its_methods_and_any_operator_counts() {
    let start = "#include <vector>\nnamespace n { class plan { std::vector<float> w; public: void f(); void g(); };\n\
        void plan::f() {} }\n#ifdef OTHER\n";
    let cases = [
        ("int unrelated() { return 1; }", true),
        ("void n::plan::g() { w.clear(); }", false),
        ("struct c {}; c operator+(c a, c) { return a; }", false),
        ("using namespace std;", false),
    ];
    for (code, wanted) in cases {
        assert_eq!(
            travels("cpp", &[&format!("{start}{code}\n#endif\n")]),
            wanted,
            "{code}"
        );
    }
}

#[test]
fn in_cpp_a_variable_with_arguments_is_no_prototype() {
    let start = "const int size = 8; struct counter { int n; counter(int n) : n(n) {} };\n";
    let setter = "#ifdef OTHER\nvoid set() { shared.n = 1; }\n#endif\n";
    for storage in ["", "static"] {
        let text = format!(
            "{start}{storage} counter shared(size); int f() {{ return shared.n; }}\n{setter}"
        );
        assert!(!travels("cpp", &[&text]), "{text}");
    }
}

#[test]
fn c_reaches_into_a_namespace_only_by_its_own_linkage() {
    let first = "int g(void); int f(void) { return g(); }";
    let cases = [
        ("namespace n { int g() { return 1; } }", true),
        ("namespace n { extern \"C\" int g() { return 1; } }", false),
        (
            "extern \"C\" { namespace n { int g() { return 1; } } }",
            false,
        ),
        (
            "namespace n { extern \"C\" int g(); int g() { return 1; } }",
            false,
        ),
    ];
    for (code, wanted) in cases {
        let second = format!("#ifdef OTHER\n{code}\n#endif\nint spare;\n");
        assert_eq!(
            travels_with(&["c", "cpp"], &[first, &second]),
            wanted,
            "{code}"
        );
    }
}
