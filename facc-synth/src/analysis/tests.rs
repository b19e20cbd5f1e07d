//! The static layer on small programs, as the installed clang lowers them.

use super::{Assumptions, Effects, Holds, Uses, analyse};
use crate::ir::{Program, link};
use facc_core::reason::{Reason, SampleUse};
use std::io::Write;
use std::process::{Command, Stdio};

fn lower(source: &str) -> String {
    let mut clang = Command::new("clang");
    clang.args("-x c -O0 -gline-tables-only -fno-builtin -w -S -emit-llvm -o - -".split(' '));
    let mut child = clang
        .stdin(Stdio::piped())
        .stdout(Stdio::piped())
        .spawn()
        .expect("clang is installed");
    let headers = ["complex", "math", "stdio", "stdlib", "string"]
        .map(|name| format!("#include <{name}.h>\n"));
    child
        .stdin
        .take()
        .unwrap()
        .write_all((headers.concat() + source).as_bytes())
        .unwrap();
    let output = child.wait_with_output().unwrap();
    assert!(output.status.success(), "{source}");
    String::from_utf8(output.stdout).unwrap()
}

/// The effects of `void f(float *z, int n) { body }`, and the names of the globals that it reads and writes.
fn study(before: &str, body: &str) -> (Effects, [Vec<String>; 2]) {
    let source = format!("{before}\nvoid f(float *z, int n) {{ {body} }}");
    let program = link(&[lower(&source)], &[None], &Program::default());
    let effects = analyse(
        &Uses::new(&program),
        program.definition(0, "f").unwrap(),
        &Assumptions {
            inputs: vec![Holds::Samples.into(), Holds::Number.into()],
            ..Assumptions::default()
        },
    );
    let names = [&effects.reads, &effects.writes].map(|ids| {
        ids.iter()
            .map(|id| program.globals[*id].name.clone())
            .collect()
    });
    (effects, names)
}

fn sample_use(before: &str, body: &str) -> Option<SampleUse> {
    match study(before, body).0.objection? {
        Reason::DependsOnSamples { how, .. } => Some(how),
        other => panic!("{other}"),
    }
}

#[test]
fn samples_are_followed_through_every_kind_of_memory() {
    let hiding_places = [
        ("", "float t[2]; t[n] = *z; if (t[0] > 1) *z = 0;"),
        (
            "",
            "float *t = malloc(n); memcpy(t, z, n); if (t[3]) *z = 0;",
        ),
        (
            "",
            "float *t = malloc(n); *t = *z; t = realloc(t, 2 * n); if (*t) *z = 0;",
        ),
        (
            "static float g; static int big(void) { return g > 1; }",
            "g = *z; z[1] *= big();",
        ),
        (
            "struct s { int n; float v; }; static struct s make(float v) { return (struct s){1, v}; }",
            "if (make(*z).v) *z = 0;",
        ),
        (
            "static float cap(float v) { return v < 1 ? v : 1; } static float (*const table[])(float) = {cap};",
            "*z = table[n](*z);",
        ),
        (
            "",
            "union { float f; int i; } u = {*z}; if (u.i == 7) *z = 0;",
        ),
        ("", "float *two[2] = {malloc(8), z}; if (*two[n]) *z = 0;"),
    ];
    for (before, body) in hiding_places {
        assert_eq!(sample_use(before, body), Some(SampleUse::Branch), "{body}");
    }
    assert_eq!(sample_use("", "*z = z[*(int *)z];"), Some(SampleUse::Bits));
    assert_eq!(
        sample_use("", "*z = *(float *)(*(char **)z);"),
        Some(SampleUse::Index)
    );
    assert_eq!(
        sample_use("", "*z = sqrtf(*z);"),
        Some(SampleUse::Call("sqrtf".into()))
    );
}

#[test]
fn what_lies_beside_samples_is_not_a_sample() {
    let innocent = [
        (
            "struct s { int n; float v[4]; float w; };",
            "struct s s; s.n = n; s.v[n] = *z; if (s.n > 3) *z = s.v[0];",
        ),
        (
            "",
            "float complex *c = (void *)z; c[0] = c[1] * cexpf(I * n) / n;",
        ),
        (
            "static float half(float v) { return v / 2; }",
            "*z = half(*z); if (half(n) > 1) z[1] = 0;",
        ),
    ];
    for (before, body) in innocent {
        assert_eq!(sample_use(before, body), None, "{body}");
    }
}

#[test]
fn freeing_one_of_two_swapped_buffers_does_not_free_the_other() {
    let freed = |index: &str| {
        study(
            "",
            &format!("float *two[2] = {{z, malloc(n)}}; free(two[{index}]);"),
        )
        .0
        .inputs[0]
            .freed
    };
    assert_eq!(["0", "1", "n"].map(freed), [true, false, true]);
}

#[test]
fn globals_are_counted_through_callees_unless_nothing_can_change_them() {
    let before = "static float still[2] = {1, 2}, set; float open; static int count;\n\
        void setter(float v) { set = v; } static void tick(void) { count++; }";
    let (_, [reads, writes]) = study(before, "tick(); *z *= still[n] * set * open;");
    assert_eq!((reads.len(), writes), (3, vec!["count".to_owned()]));
    assert!(!reads.contains(&"still".to_owned()));
}

#[test]
fn only_harmless_code_may_run() {
    for body in [
        "system(\"\");",
        "fputs(\"\", (FILE *)z);",
        "__asm__(\"nop\");",
        "*(int *)0x4000 = 1;",
        "((void (*)(void))z)();",
    ] {
        assert!(study("", body).0.hazard.is_some(), "{body}");
    }
    let prints = |before: &str, body: &str| {
        Some(study(before, body).0)
            .filter(|effects| effects.hazard.is_none())
            .map(|e| e.prints)
    };
    assert_eq!(prints("", "if (n) fprintf(stderr, \"no\");"), Some(true));
    assert_eq!(prints("", "if (n) { puts(\"no\"); exit(1); }"), Some(false));
    assert_eq!(
        prints("static int verbose;", "if (verbose) puts(\"no\");"),
        Some(false)
    );
}

#[test]
fn locks_atomics_and_volatile_accesses_are_effects() {
    for (before, body) in [
        (
            "#include <pthread.h>\nstatic pthread_mutex_t m;",
            "pthread_mutex_lock(&m); *z += z[n]; pthread_mutex_unlock(&m);",
        ),
        ("static _Atomic int ready;", "ready = 1;"),
        ("extern volatile int level;", "*z *= level;"),
    ] {
        assert!(
            matches!(study(before, body).0.objection, Some(Reason::Effect { .. })),
            "{body}"
        );
    }
}

#[test]
fn strict_floating_point_is_not_followed() {
    let strict = "#pragma STDC FENV_ACCESS ON";
    assert!(study(strict, "if (*z > 100) *z = 100;").0.hazard.is_some());
}

#[test]
fn a_weak_definition_is_unknown() {
    let (effects, [reads, _]) = study(
        "__attribute__((weak)) const float gain = 1; extern const float gain;",
        "*z *= *(&gain + n);",
    );
    assert!(effects.hazard.is_some() || reads == ["gain"]);
    let hazard = study(
        "__attribute__((weak)) float gain(void) { return 1; }",
        "*z *= gain();",
    )
    .0
    .hazard;
    assert!(matches!(hazard, Some(Reason::Overridable { .. })));
}

#[test]
fn an_address_may_show_only_in_its_alignment() {
    let effects = |body: &str| study("static float other[4]; float open[4];", body).0;
    assert_eq!(
        effects("if ((size_t)z % 32) *z = 0;").inputs[0].alignment,
        32
    );
    for body in [
        "for (float *p = z; p < z + n; p++) *p = 0;",
        "if (!z || z == other) return;",
    ] {
        assert_eq!(effects(body).objection, None, "{body}");
    }
    for body in [
        "if (z < other) *z = 0;",
        "if (z == open) *z = 0;",
        "*z = (size_t)z >> 12;",
        "if ((size_t)z % 4096) *z = 0;",
    ] {
        assert!(
            matches!(
                effects(body).objection,
                Some(Reason::DependsOnAddresses { .. })
            ),
            "{body}"
        );
    }
}

#[test]
fn a_member_after_a_vector_lies_where_the_compiler_puts_it() {
    let before = "typedef float three __attribute__((ext_vector_type(3))); struct s { char c; three v; float x, y; };";
    let before =
        format!("{before} union u {{ struct s s; struct {{ char gap[32]; float x, y; }} seen; }};");
    let interpretation =
        |member: &str| format!("union u u; u.s.x = *z; if (u.seen.{member} > 0) *z = 0;");
    assert_eq!(
        sample_use(&before, &interpretation("x")),
        Some(SampleUse::Branch)
    );
    assert_eq!(sample_use(&before, &interpretation("y")), None);
}
