//! What `analysis::candidates` makes of small libraries. The tests are here since their signatures come from libclang.

use super::read;
use crate::analysis::candidates::{self, Candidate, Constructors};
use crate::analysis::sources::{Sources, Unread};
use crate::profile::Profile;
use crate::spec::Root;
use facc_core::reason::Reason;
use facc_core::scratch::Scratch;

const PRELUDE: &str = "void *malloc(__SIZE_TYPE__); void free(void *); float cosf(float); int remove(const char *);\n\
    #define EACH for (int i = 1; i < n; i++)\n";

/// A library with an opaque plan, which has a table and scratch.
const PLAN: &str = "struct plan { int n; float *table, *scratch; };\n\
    void *make(int n) { struct plan *p = malloc(sizeof *p); p->n = n; p->table = malloc(4 * n);\n\
        p->scratch = malloc(4 * n); EACH p->table[i] = cosf(i); return p; }\n\
    void f(void *plan, float *x) { struct plan *p = plan; int n = p->n;\n\
        EACH p->scratch[i] = x[i] + p->table[i] * x[0]; EACH x[i] = p->scratch[i]; }\n";

/// Describes the likeliest candidate of the function `f`.
fn first_candidate(
    scratch: &Scratch,
    text: &str,
    describe: fn(&Sources, &Candidate) -> String,
) -> Result<String, Reason> {
    let (unit, program) = read(scratch, &format!("{PRELUDE}{text}"));
    let units = [unit];
    let profile = Profile::default();
    let unread = Unread::default();
    let sources = Sources::new(&units, &program, &profile, &unread);

    let id = program.definition(0, "f").unwrap();
    let found = candidates::find(
        &sources,
        &Constructors::new(&sources, Default::default()),
        id,
        &[],
        false,
    )?;
    Ok(describe(&sources, &found[0]))
}

/// The role of each port, and then the constructors of the likeliest setup.
fn roles_and_constructors(sources: &Sources, candidate: &Candidate) -> String {
    let mut words = Vec::new();
    for port in &candidate.ports {
        let role = format!("{:?}", port.role);
        words.push(role.split(['(', ' ']).next().unwrap().to_owned());
    }
    for constructor in &candidate.setups[0].constructors {
        words.push(format!("after {}", sources.name(constructor.id)));
    }
    words.join(" ")
}

#[test]
fn ports_get_the_roles_that_their_types_and_uses_allow() {
    let scratch = Scratch::new("roles");
    let cases = [
        (
            "void f(float *x, int n, char **unused) { EACH x[i] += x[0]; }",
            "Samples Number Unused",
        ),
        (
            "void f(float *x, int n) { EACH x[i] += x[0]; }",
            "Samples Number",
        ),
        (
            "struct s { float *x; int n, spare, done; };\n\
             void f(struct s *s) { int n = s->n; EACH s->x[i] += s->x[0]; s->done = 1; }",
            "Record Samples Number Unused Stored",
        ),
        (
            "void fill(float *w, int n) { EACH w[i] = cosf(i); }\n\
             void f(float *x, const float *w, int n) { EACH x[i] += w[i] * x[0]; }",
            "Samples Made Number after fill",
        ),
        (
            "float *f(const float *x, int n) { float *y = malloc(4 * n); EACH y[i] = x[i] + x[0]; return y; }",
            "Samples Number NewSamples",
        ),
        (
            "void f(const float *x, int n, float **y) { *y = malloc(4 * n); EACH (*y)[i] = x[i] + x[0]; }",
            "Samples Number Outlet NewSamples",
        ),
        (PLAN, "Made Samples after make"),
    ];
    for (text, wanted) in cases {
        let found = first_candidate(&scratch, text, roles_and_constructors).unwrap();
        assert_eq!(found, wanted, "{text}");
    }
}

#[test]
fn a_function_that_no_adapter_could_stand_for_is_refused() {
    let scratch = Scratch::new("refusals");
    let signature = |what: &str| Reason::Signature(what.into());
    let cases = [
        (
            "void f(int n) { }",
            signature("it takes no array of `float`, `double`, or 16- or 32-bit integers"),
        ),
        (
            "void f(float *x, ...) { }",
            signature("it takes too many arguments"),
        ),
        (
            "float f(float *x) { return x[0] + x[1]; }",
            signature("it returns a `float`"),
        ),
        (
            "__attribute__((weak)) void f(float *x, int n) { EACH x[i] += x[0]; }",
            Reason::Replaceable,
        ),
        (
            "void f(float *x, int n) { EACH x[i] *= 2; }",
            Reason::NoMixing,
        ),
        (
            "void f(short *x, int n) { EACH x[i] += x[0]; }",
            Reason::Integers,
        ),
        (
            "void f(float *x, int n) { EACH x[i] += x[0]; free(x); }",
            Reason::Frees("x".into()),
        ),
    ];
    for (text, wanted) in cases {
        let found = first_candidate(&scratch, text, roles_and_constructors);
        assert_eq!(found, Err(wanted), "{text}");
    }
}

/// Whether the plan is sealed, what else writes to it, and what reads its scratch.
fn plan_users(sources: &Sources, candidate: &Candidate) -> String {
    let Some(sealed) = &candidate.sealed else {
        return "not sealed".into();
    };
    let transforms = [candidate.callee.id];

    let mut words = vec!["sealed".to_owned()];
    for id in candidates::writers(sources, candidate, sealed, &transforms) {
        words.push(format!("{} writes", sources.name(id)));
    }
    if let Some(id) = candidates::reader(sources, candidate, Root::Port(0), &transforms) {
        words.push(format!("{} reads", sources.name(id)));
    }
    words.join(", ")
}

#[test]
fn whatever_else_makes_writes_or_reads_a_plan_is_found() {
    let scratch = Scratch::new("plans");
    let cases = [
        ("", "sealed"),
        (
            "int size(void *p) { return ((struct plan *)p)->n; }",
            "sealed",
        ),
        (
            "void set(void *p) { ((struct plan *)p)->table[0] = 1; }",
            "sealed, set writes",
        ),
        (
            "void poke(void *p) { *(int *)p = 1; }",
            "sealed, poke writes",
        ),
        (
            "float peek(void *p) { return ((struct plan *)p)->scratch[0]; }",
            "sealed, peek reads",
        ),
        (
            "struct view { float *data; long n, step; };\n\
             struct view look(void *p) { return (struct view){((struct plan *)p)->scratch, 1, 1}; }",
            "sealed, look writes, look reads",
        ),
        ("struct plan ready = {8};", "not sealed"),
        (
            "void *load(void) { remove(\"file\"); return malloc(24); }",
            "not sealed",
        ),
        (
            "void *load(void *bytes) { remove(\"file\"); return bytes; }",
            "sealed, load writes, load reads",
        ),
    ];
    for (more, wanted) in cases {
        let found = first_candidate(&scratch, &format!("{PLAN}{more}"), plan_users);
        assert_eq!(found.as_deref(), Ok(wanted), "{more}");
    }
}
