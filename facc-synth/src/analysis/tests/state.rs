//! The log of what a function does to its globals, and the loads that see an earlier call's values.

use super::compile;
use crate::analysis::{
    Assumptions, Holds, Log, Settings, Steered, Stored, Uses, analyse, exposure, steered,
};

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

#[test]
fn a_setting_may_decide_only_whether_the_scratch_is_read() {
    let fill = "for (int i = 0; i < n; i++) t[i] = z[i * s];";
    let cases = [
        (fill.to_owned(), Steered::No),
        (format!("{fill} if (s == 7) z[1] *= 2;"), Steered::No),
        (format!("if (s > 9) return; {fill}"), Steered::AllOrNothing),
        (fill.replace("i < n", "i < n && s != 99"), Steered::Yes),
        (fill.replace("i < n", "i < s"), Steered::Yes),
        (fill.replace("i < n", "i < n && n % 211 != 5"), Steered::Yes),
        (fill.replace("i = 0", "i = s / 50"), Steered::Yes),
        (fill.replace("t[i]", "t[i + s - 1]"), Steered::Yes),
        (format!("*t = *z; if (s != 99) {fill}"), Steered::Yes),
        (format!("{fill} if (s == 99) *z = t[n];"), Steered::Yes),
        ("__builtin_memcpy(t, z, 4 * s);".into(), Steered::Yes),
        ("__builtin_memcpy(t, z + s, 4 * n);".into(), Steered::No),
        (
            "for (int i = 0; i < n; i++) { t[i] = z[i]; if (s == 99) break; }".into(),
            Steered::Yes,
        ),
        (
            "int m[1]; *m = n; if (s == 99) *m = 1; __builtin_memcpy(t, z, 4 * *m);".into(),
            Steered::Yes,
        ),
    ];

    let mut text = String::from("static float t[64];");
    for (index, (body, _)) in cases.iter().enumerate() {
        text += &format!("void f{index}(float *z, int n, int s) {{ {body} *z += t[n - 1]; }}");
    }
    let program = compile(&text);
    let uses = Uses::new(&program);
    let given = Assumptions {
        inputs: [Holds::Samples, Holds::Number, Holds::Number]
            .map(Into::into)
            .into(),
        logs: true,
        caches: Some([].into()),
        settings: Some(Settings {
            inputs: [2].into(),
            ..Settings::default()
        }),
        ..Assumptions::default()
    };

    for (index, (body, wanted)) in cases.iter().enumerate() {
        let function = program.definition(0, &format!("f{index}")).unwrap();
        let log = analyse(&uses, function, &given).log;
        let scratch: Vec<_> = log.stores().map(|(_, cell, _)| cell).collect();
        assert_eq!(steered(&log, &scratch), *wanted, "{body}");
    }
}
