//! The questions about a whole program.

use super::compile;
use crate::analysis::{Uses, fate, hands_other_memory, only_values};
use std::collections::BTreeSet;

#[test]
fn a_global_is_constant_unless_something_can_write_it() {
    let program = compile(
        "static int only_read = 1, written = 1, lent = 1, in_table = 1; int public = 1;
        int *table[] = {&in_table};
        static int get(int *p) { return *p; }
        static void set(int *p) { *p = 2; }
        void unknown(int *);
        int f(void) { set(&written); unknown(&lent); return get(&only_read); }",
    );
    let uses = Uses::new(&program);

    let mut constants = Vec::new();
    for (id, global) in program.globals.iter().enumerate() {
        if uses.is_constant(id) {
            constants.push(global.name.as_str());
        }
    }
    assert_eq!(constants, ["only_read"]);
}

#[test]
fn a_parameter_has_known_values_only_if_every_call_is_in_sight() {
    let cases: [(&str, Option<&[i64]>); 6] = [
        ("void g(void) { f(8); f(64); }", Some(&[8, 64])),
        ("void g(int big) { f(big ? 512 : 16); }", Some(&[16, 512])),
        (
            "static int size = 32; static void h(int n) { f(n); } void g(void) { h(size); }",
            Some(&[32]),
        ),
        ("int size = 32; void g(void) { f(size); }", None),
        ("void g(int n) { f(8); f(n); }", None),
        ("void (*hook)(int) = f; void g(void) { f(8); }", None),
    ];
    for (callers, wanted) in cases {
        let program = compile(&format!("static void f(int n) {{}}\n{callers}"));
        let found = only_values(&Uses::new(&program), program.definition(0, "f").unwrap(), 0);
        let wanted = wanted.map(|values| values.iter().copied().collect::<BTreeSet<_>>());
        assert_eq!(found, wanted, "{callers}");
    }
}

#[test]
fn an_argument_can_be_read_back_only_from_a_member_that_determines_it() {
    // Each case has how many members keep the argument, and how many keep half of it.
    let cases = [
        ("p->n = n;", (1, 0)),
        ("p->n = 1 << n;", (1, 0)),
        ("if (n & 1) return; p->n = n / 2;", (0, 1)),
        ("p->n = n / 2;", (0, 0)),
        ("p->n = n; if (n > 8) p->n = 8;", (0, 0)),
    ];
    for (body, wanted) in cases {
        let program = compile(&format!(
            "struct plan {{ int n; }}; void f(struct plan *p, int n) {{ {body} }}"
        ));
        let fate = fate(&Uses::new(&program), program.definition(0, "f").unwrap(), 1);
        assert_eq!((fate.members.len(), fate.halved.len()), wanted, "{body}");
    }
}

#[test]
fn a_plan_that_no_constructor_made_is_other_memory() {
    let cases = [
        ("return make();", false),
        (
            "static void *kept; if (!kept) kept = make(); return kept;",
            false,
        ),
        ("return memcpy(malloc(8), make(), 8);", true),
        ("static char fixed[8]; return fixed;", true),
    ];
    for (body, wanted) in cases {
        let program = compile(&format!(
            "void *make(void) {{ return malloc(8); }} void *f(void) {{ {body} }}"
        ));
        let make = program.definition(0, "make").unwrap();
        let f = program.definition(0, "f").unwrap();
        let found = hands_other_memory(&Uses::new(&program), f, None, &[make]);
        assert_eq!(found, wanted, "{body}");
    }
}
