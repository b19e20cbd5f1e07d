//! The solver: where samples can hide, and what counts as a hazard or an objection.

use super::compile;
use crate::analysis::{Assumptions, Effects, Holds, Integers, Uses, analyse};
use crate::ir::{GlobalId, Program};
use facc_core::reason::{Reason, SampleUse};
use std::collections::BTreeSet;

/// The program with `void f(float *z, int n) { body }`, and the effects of `f`.
fn analysed(before: &str, body: &str) -> (Program, Effects) {
    let program = compile(&format!("{before}\nvoid f(float *z, int n) {{ {body} }}"));
    let given = Assumptions {
        inputs: vec![Holds::Samples.into(), Holds::Number.into()],
        ..Assumptions::default()
    };
    let f = program.definition(0, "f").unwrap();
    let effects = analyse(&Uses::new(&program), f, &given);
    (program, effects)
}

fn effects(before: &str, body: &str) -> Effects {
    analysed(before, body).1
}

fn names<'p>(program: &'p Program, globals: &BTreeSet<GlobalId>) -> BTreeSet<&'p str> {
    globals
        .iter()
        .map(|id| &*program.globals[*id].name)
        .collect()
}

fn sample_use(before: &str, body: &str) -> Option<SampleUse> {
    match effects(before, body).objection? {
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
fn a_fixed_point_sample_may_be_scaled_but_may_not_be_the_exponent() {
    for (call, is_linear) in [("ldexp(*z, n)", true), ("ldexp(n, *z)", false)] {
        let program = compile(&format!("void f(int *z, int n) {{ *z = {call}; }}"));
        let given = Assumptions {
            inputs: vec![Holds::Samples.into(), Holds::Number.into()],
            integers: Integers::FixedPoint,
            sample_bytes: 4,
            ..Assumptions::default()
        };
        let f = program.definition(0, "f").unwrap();
        let objection = analyse(&Uses::new(&program), f, &given).objection;
        assert_eq!(objection.is_none(), is_linear, "{call}: {objection:?}");
    }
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
fn only_the_sign_bit_of_a_sample_may_be_flipped() {
    let before = "static const unsigned signs[2] = {0, 1u << 31}, others[2] = {1u << 31, 1}; unsigned open = 1u << 31;\n\
        static void flip(float *z, unsigned mask) { *(unsigned *)z ^= mask; }";
    let cases = [
        ("flip(z, 1u << 31);", true),
        ("flip(z, signs[n]);", true),
        (
            "float local[2] = {0.0f, -0.0f}; flip(z, ((unsigned *)local)[n]);",
            true,
        ),
        ("flip(z, 1u << 30);", false),
        ("flip(z, others[n]);", false),
        ("flip(z, open);", false),
        ("flip(z, n ? 1u << 31 : n);", false),
        (
            "unsigned local[2] = {0, 1u << 31}; local[n] = n; flip(z, local[1]);",
            false,
        ),
        ("flip(z, *(unsigned *)(z + 1));", false),
        ("*(unsigned *)z |= 1u << 31;", false),
    ];
    for (body, is_linear) in cases {
        assert_eq!(sample_use(before, body).is_none(), is_linear, "{body}");
    }
}

#[test]
fn freeing_one_of_two_swapped_buffers_does_not_free_the_other() {
    for (index, is_freed) in [("0", true), ("1", false), ("n", true)] {
        let body = format!("float *two[2] = {{z, malloc(n)}}; free(two[{index}]);");
        assert_eq!(effects("", &body).inputs[0].freed, is_freed, "{body}");
    }
}

#[test]
fn globals_are_counted_through_callees_unless_nothing_can_change_them() {
    let before = "static float still[2] = {1, 2}, set; float open; static int count;\n\
        void setter(float v) { set = v; } static void tick(void) { count++; }";
    let (program, effects) = analysed(before, "tick(); *z *= still[n] * set * open;");
    assert_eq!(
        names(&program, &effects.reads),
        ["count", "open", "set"].into()
    );
    assert_eq!(names(&program, &effects.writes), ["count"].into());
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
        assert!(effects("", body).hazard.is_some(), "{body}");
    }
}

#[test]
fn printing_counts_only_if_the_function_can_go_on_after_it() {
    let cases = [
        ("", "if (n) fprintf(stderr, \"no\");", true),
        ("", "if (n) { puts(\"no\"); exit(1); }", false),
        ("static int verbose;", "if (verbose) puts(\"no\");", false),
    ];
    for (before, body, prints) in cases {
        let effects = effects(before, body);
        assert_eq!((effects.hazard, effects.prints), (None, prints), "{body}");
    }
}

#[test]
fn a_handler_may_be_told_of_something_but_not_be_given_memory_or_asked() {
    let before = "void (*tell)(const void *); int (*ask)(void); static float kept[4];";
    for (body, is_safe) in [
        ("tell(\"text\");", true),
        ("tell(z);", false),
        ("*kept = *z; tell(kept);", false),
        ("*z *= ask();", false),
    ] {
        assert_eq!(effects(before, body).hazard.is_none(), is_safe, "{body}");
    }

    let own = "void (*tell)(int); static void shell(int n) { system(\"\"); } void init(void) { tell = shell; }";
    assert!(effects(own, "tell(n);").hazard.is_some());
}

#[test]
fn a_global_is_set_aside_only_if_no_call_that_adds_samples_and_returns_can_use_it() {
    let before = "int seen; static void look(void) { seen++; } static void add(float *z) { *z += z[1]; }\n\
        static void checked(float *z, int n) { if (n < 2) look(); else add(z); }";
    let cases = [
        ("if (n < 2) { look(); return; } add(z);", true),
        ("checked(z, n);", true),
        ("add(z); if (n < 2) { look(); abort(); }", true),
        ("if (n < 2) look(); add(z);", false),
        ("add(z); if (n < 2) look();", false),
        ("checked(z, n); add(z);", false),
        ("while (n--) checked(z, n);", false),
        ("for (;; add(z)) if (!n--) { look(); return; }", false),
    ];
    for (body, is_aside) in cases {
        let program = compile(&format!("{before}\nvoid f(float *z, int n) {{ {body} }}"));
        let given = Assumptions {
            is_transform: true,
            inputs: vec![Holds::Samples.into(), Holds::Number.into()],
            ..Assumptions::default()
        };
        let f = program.definition(0, "f").unwrap();
        let effects = analyse(&Uses::new(&program), f, &given);
        assert_eq!(effects.writes.is_empty(), is_aside, "{body}");
        assert_eq!(effects.prints, is_aside, "{body}");
    }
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
            matches!(effects(before, body).objection, Some(Reason::Effect { .. })),
            "{body}"
        );
    }
}

#[test]
fn a_function_that_is_too_long_is_not_followed() {
    // Each statement is at least four instructions.
    let long = "*z += 1;".repeat(crate::ir::MOST_INSTRUCTIONS / 4);
    let before = format!("static void run(float *z) {{ {long} }}");
    let hazard = effects(&before, "run(z);").hazard.unwrap();
    assert!(hazard.to_string().contains("instructions"), "{hazard}");
}

#[test]
fn strict_floating_point_is_not_followed() {
    let strict = "#pragma STDC FENV_ACCESS ON";
    assert!(effects(strict, "if (*z > 100) *z = 100;").hazard.is_some());
}

#[test]
fn a_weak_definition_is_unknown() {
    let constant = "__attribute__((weak)) const float gain = 1; extern const float gain;";
    let (program, scaled) = analysed(constant, "*z *= *(&gain + n);");
    assert!(scaled.hazard.is_some() || names(&program, &scaled.reads) == ["gain"].into());

    let function = "__attribute__((weak)) float gain(void) { return 1; }";
    let hazard = effects(function, "*z *= gain();").hazard;
    assert!(matches!(hazard, Some(Reason::Overridable { .. })));
}

#[test]
fn an_address_may_show_only_in_its_alignment() {
    let globals = "static float other[4]; float open[4];";
    assert_eq!(
        effects(globals, "if ((size_t)z % 32) *z = 0;").inputs[0].alignment,
        32
    );
    for body in [
        "for (float *p = z; p < z + n; p++) *p = 0;",
        "if (!z || z == other) return;",
    ] {
        assert_eq!(effects(globals, body).objection, None, "{body}");
    }
    for body in [
        "if (z < other) *z = 0;",
        "if (z == open) *z = 0;",
        "*z = (size_t)z >> 12;",
        "if ((size_t)z % 4096) *z = 0;",
    ] {
        assert!(
            matches!(
                effects(globals, body).objection,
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
    for (member, wanted) in [("x", Some(SampleUse::Branch)), ("y", None)] {
        let body = format!("union u u; u.s.x = *z; if (u.seen.{member} > 0) *z = 0;");
        assert_eq!(sample_use(&before, &body), wanted, "{member}");
    }
}

#[test]
fn a_pointer_in_a_new_block_leads_nowhere_until_it_is_set() {
    let node = "struct node { struct node *next; int n; };";
    let cases = [
        ("it->next = 0;", false),
        ("it->n = n;", false),
        ("it->next = (struct node *)(long)n;", true),
        ("memset(it, 1, sizeof *it);", true),
        ("((int *)it)[n] = n;", true),
    ];
    for (setting, has_hazard) in cases {
        let body = format!(
            "struct node *it = malloc(sizeof *it); {setting} if (it->next) it->next->n = 1;"
        );
        let hazard = effects(node, &body).hazard;
        assert_eq!(hazard.is_some(), has_hazard, "{setting}");
    }
}
