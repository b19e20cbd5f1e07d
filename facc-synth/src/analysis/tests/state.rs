//! The log of what a function does to its globals, and the loads that see an earlier call's values.

use super::compile;
use crate::analysis::{Assumptions, Holds, Log, Stored, Uses, analyse, exposure};

/// The log of `void f(float *z, int n) { body }`, which has the globals `t` and `count`.
fn log_of(body: &str) -> Log {
    let program = compile(&format!(
        "static float t[8]; static int count; static void fill(float *z) {{ t[0] = *z; }}
        void reset(void) {{ count = 0; }} void f(float *z, int n) {{ {body} }}"
    ));
    let given = Assumptions {
        inputs: vec![Holds::Samples.into(), Holds::Number.into()],
        logs: true,
        is_transform: true,
        caches: Some((0..program.globals.len()).collect()),
        ..Assumptions::default()
    };
    let f = program.definition(0, "f").unwrap();
    analyse(&Uses::new(&program), f, &given).log
}

#[test]
fn a_load_is_exposed_if_some_path_reaches_it_before_a_store() {
    let cases = [
        ("t[0] = *z; *z = t[0];", false),
        ("fill(z); *z = t[0];", false),
        ("for (int i = 0; i < n; i++) t[i] = z[i]; *z = t[0];", false),
        ("z[1] = t[0]; fill(z);", true),
        ("if (n) fill(z); *z = t[0];", true),
        ("t[0] = n; *z = t[1];", true),
    ];
    for (body, is_exposed) in cases {
        let log = log_of(body);
        let (_, cell, _) = log.loads().next().unwrap();
        let exposed = exposure(&log, &[cell]).loads.len();
        assert_eq!(exposed, usize::from(is_exposed), "{body}");
    }
}

#[test]
fn a_store_is_logged_with_what_it_leaves() {
    let cases = [
        ("t[n] = *z;", Stored::Samples),
        ("count = 1;", Stored::Constant),
        ("count += 2;", Stored::Count),
        ("count = n;", Stored::Other),
        ("static float *last; last = z;", Stored::InputAddress),
    ];
    for (body, wanted) in cases {
        let (_, _, stored) = log_of(body).stores().next().unwrap();
        assert_eq!(stored, wanted, "{body}");
    }
}

#[test]
fn a_store_is_untried_if_a_successful_call_need_not_run_it() {
    let cases = [
        ("count = 1;", false),
        ("if (!count) count = 1;", false),
        ("if (n < 0) return; if (!count) count = 1;", false),
        ("if (n != count) count = n;", false),
        ("if (n % 211 == 0) count = 1;", true),
        ("if (!count && n % 211 == 0) count = 1;", true),
        (
            "for (int i = 0; i < count; i++) z[i] *= 2; if (n == 9) count = 1;",
            true,
        ),
        ("if (n & 1) { count = n; return; }", true),
        ("if (n & 1) { count++; __builtin_abort(); }", true),
        ("if (n % 211 == 0) count = n;", true),
        ("if (n == count + 3968) count = 1;", true),
        ("if (n - 3968 == count) count = 1;", true),
        ("if (n % 211) count = n;", true),
        ("for (int i = 0; i < 8; i++) if (n == 9) t[i] = 1;", true),
        ("for (int i = 0; i < n; i++) t[i] = 1;", false),
        (
            "if (n != count) for (int i = 0; i < 8; i++) if (i == n % 211) t[i] = 1;",
            false,
        ),
        (
            "if (n > count) for (int i = 0; i < 8; i++) if (i == n % 211) t[i] = 1;",
            true,
        ),
    ];
    for (body, is_untried) in cases {
        let log = log_of(&format!("{body} z[0] += z[1];"));
        assert_eq!(log.untried.len(), usize::from(is_untried), "{body}");
    }
}

#[test]
fn a_store_is_rare_if_a_large_constant_decides_what_it_leaves_for_other_sizes() {
    let cases = [
        ("count = n / 2;", false),
        ("int m = 0; while (1 << m < n) m++; count = m;", false),
        ("count = n % 211 == 0;", true),
        ("int s = 0; if (n == 9000) s = 1; count = s;", true),
        ("if (n != count) count = n >> 15;", true),
        (
            "if (n != count) for (int i = 0; i < 8; i++) t[i] = n % 211;",
            false,
        ),
        (
            "if (!count) for (int i = 0; i < 8; i++) t[i] = n % 211;",
            true,
        ),
    ];
    for (body, is_rare) in cases {
        let log = log_of(&format!("{body} z[0] += z[1];"));
        assert_eq!(log.rare.len(), usize::from(is_rare), "{body}");
    }
}
