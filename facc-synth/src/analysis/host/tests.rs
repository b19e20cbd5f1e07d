//! The graph on small pieces of IR, and the checks of a region on small marked hosts.

use super::graph::{Graph, Position};
use super::{Confirmed, Objection, Owner, confirm, marks};
use crate::analysis::tests::compile_with;
use crate::ir::Operand::Register;
use crate::ir::Program;
use crate::ir::llvm::tests::program_of;

/// Registers 0 and 1 are the parameters, 2 and 3 the arrays, 4 is `%p + 12`, and 5 is the phi.
const DIAMOND: &str = "define void @f(ptr %p, i1 %c) {
    %a = alloca [4 x float], align 4
    %b = alloca [4 x float], align 4
    %q = getelementptr float, ptr %p, i64 3
    br i1 %c, label %left, label %right
left:
    br label %end
right:
    br label %end
end:
    %either = phi ptr [ %a, %left ], [ %q, %right ]
    %unused = getelementptr float, ptr %b, i64 1
    ret void
}";

#[test]
fn a_block_dominates_those_that_no_path_reaches_without_it() {
    let program = program_of(&[DIAMOND]);
    let graph = Graph::new(&program, 0).unwrap();
    for (first, second, wanted) in [(0, 1, true), (0, 3, true), (1, 3, false), (3, 0, false)] {
        let found = graph.dominates(Position::start_of(first), Position::start_of(second));
        assert_eq!(found, wanted, "{first} before {second}");
    }
}

#[test]
fn pointers_are_apart_only_if_all_their_origins_are() {
    let program = program_of(&[DIAMOND]);
    let graph = Graph::new(&program, 0).unwrap();
    assert_eq!(graph.origins(Register(5)), [Register(0), Register(2)]);
    assert_eq!(graph.address(Register(4)).constant_offset(), Some(12));

    for (first, second, wanted) in [
        (2, 3, true),
        (4, 2, true),
        (5, 3, true),
        (5, 2, false),
        (4, 0, false),
    ] {
        let found = graph.are_apart(Register(first), Register(second));
        assert_eq!(found, wanted, "{first} and {second}");
    }
}

const REGION: &str = "for (i = 0; i < n; i++) { t[i] = z[i]; z[i] = 2 * t[i]; }";

/// Checks `REGION` against a copy with these statements, in a host that goes on with `after`.
fn confirmed(copy: &str, after: &str) -> Result<Confirmed, Objection> {
    let source = format!(
        "{declarations}
        void host(float *z, int n) {{
            float t[64];
            int i;
            if (facc_mark_start(0, z, t, n)) {{ facc_mark_bypass(); facc_mark_bypassed(); }}
            else {{ facc_mark_begin(); {REGION} facc_mark_end(); facc_mark_results(0); }}
            {after}
        }}
        void facc_marked_copy(float *z, float *t, int n) {{
            int i;
            facc_mark_start(0, z, t, n);
            facc_mark_begin(); {copy} facc_mark_end(); facc_mark_results(0);
        }}",
        declarations = marks::declarations()
    );
    let program = compile_with(&source, &["-ftrivial-auto-var-init=pattern"]);
    confirm(program, "host", &Program::default())
}

#[test]
fn a_region_is_kept_if_it_differs_from_its_copy_or_sets_a_live_variable() {
    let cases = [
        (REGION.replace("2 *", "3 *"), "", "its copy"),
        (REGION.replace("< n", "<= n"), "", "its copy"),
        (REGION.replace("= z[i]", "= z[0]"), "", "its copy"),
        (REGION.to_owned(), "*z = i;", "it sets a variable"),
    ];
    for (copy, after, wanted) in cases {
        let objection = confirmed(&copy, after).unwrap_err();
        assert!(objection.what.starts_with(wanted), "{copy}: {objection:?}");
    }
}

#[test]
fn scratch_may_be_left_unwritten_only_if_the_host_does_not_read_it() {
    let cases = [
        ("", None),
        ("memset(t, 0, sizeof t); *z = t[1];", None),
        ("memset(t, 0, 4); *z = t[1];", Some("what it leaves")),
        ("static float *kept; kept = t;", Some("the address")),
    ];
    for (after, wanted) in cases {
        let arguments = confirmed(REGION, after).unwrap().arguments;
        assert_eq!(arguments[0].owner, Owner::Caller);
        assert_eq!(arguments[1].owner, Owner::Host);
        match (&arguments[1].is_found_again, wanted) {
            (Ok(false), None) => {}
            (Err(objection), Some(wanted)) if objection.what.starts_with(wanted) => {}
            (verdict, _) => panic!("{after}: {verdict:?}"),
        }
    }
}
