//! Adapters and patches for small specs that are made by hand. `tests/expected/` has whole adapters.

use super::emitter::Emitter;
use super::{accessor, adapter, guard, patch, thunk, trial};
use crate::backend::Share;
use crate::backend::plan::{AdapterPlan, Kept, Scope};
use crate::ir::{Cpp, Form, Integer, Pointee, Scalar, Signature, Slot, Type, Unit};
use crate::operator::Dimension;
use crate::spec::example::complex_dft;
use crate::spec::{
    Argument, Encoding, Family, Guard, Number, Place, Port, Returns, Role, Root, Span, Spec, State,
    States, Test,
};
use facc_core::scratch::Scratch;
use facc_core::target::Target;
use std::collections::{BTreeMap, BTreeSet};

fn integer(c_name: &'static str, signed: bool) -> Type {
    Type::Integer(Integer {
        c_name,
        bytes: 4,
        signed,
        named: Vec::new(),
        counts: None,
    })
}

pub(crate) fn int() -> Type {
    integer("int", true)
}

pub(crate) fn unsigned() -> Type {
    integer("unsigned", false)
}

pub(crate) fn pointer() -> Type {
    Type::Pointer(Pointee::default())
}

pub(crate) fn slot(name: &str, kind: Type) -> Slot {
    Slot {
        name: name.into(),
        spelling: kind.declare(""),
        kind,
    }
}

/// A public function of C that returns nothing.
pub(crate) fn signature(name: &str, parameters: Vec<Slot>) -> Signature {
    Signature {
        name: name.into(),
        symbol: name.into(),
        cpp: None,
        file: "src/fft.c".into(),
        line: 1,
        public: true,
        variadic: false,
        parameters,
        result: slot("", Type::Void),
        body: None,
        is_from_macro: false,
        has_overload: false,
        lines: 1..2,
        region: None,
    }
}

/// A function `fft` with one spec, whose ports are its parameters.
pub(crate) struct Example {
    pub spec: Spec,
    pub signature: Signature,
    target: Target,
}

impl Example {
    /// `void fft(float *in, float *out, int n)`
    pub fn new(sizes: &[usize]) -> Example {
        let spec = complex_dft(Scalar::F32, sizes);
        let parameters = spec.interface.ports.iter().map(|port| port.slot.clone());
        let mut example = Example {
            signature: signature("fft", parameters.collect()),
            spec,
            target: Target {
                name: "native".into(),
                engine: None,
                has_software: true,
                is_bare: false,
                is_small: false,
                has_floats: true,
            },
        };
        example.add_size("n", Dimension::Points);
        example
    }

    fn add(&mut self, slot: Slot, role: Role, argument: Argument) {
        self.signature.parameters.push(slot.clone());
        self.spec.interface.ports.push(Port {
            slot,
            within: None,
            role,
        });
        self.spec.modes[0].recipe.arguments.push(argument);
    }

    pub fn add_size(&mut self, name: &str, dimension: Dimension) {
        let size = Argument::Size(dimension, Encoding::Points, i32::MAX.into());
        self.add(slot(name, int()), Role::Number, size);
    }

    /// Adds a last parameter `flag`, and a mode for each of its values.
    pub fn add_flag(&mut self, values: &[i64]) {
        self.add(slot("flag", int()), Role::Number, Argument::Left);
        let template = self.spec.modes.remove(0);
        for &value in values {
            let mut mode = template.clone();
            *mode.recipe.arguments.last_mut().unwrap() = Argument::Integer(value);
            self.spec.modes.push(mode);
        }
    }

    pub fn plan(&self) -> AdapterPlan<'_> {
        AdapterPlan {
            id: 0,
            unit: 0,
            library: "lib",
            signature: &self.signature,
            specs: vec![self.spec.clone()],
            shares: vec![Share {
                engine_calls: Vec::new(),
                no_engine: None,
                has_software: true,
            }],
            target: &self.target,
            prefix: "facc_lib".into(),
            kept: Kept::Sizes(BTreeSet::new()),
            scope: Scope::Routed,
            symbol: "facc_lib_fft".into(),
            original: self.signature.name.clone(),
            addresses: BTreeMap::new(),
            constructors: BTreeMap::new(),
            nests: false,
            layout: None,
            is_hidden: false,
        }
    }

    /// The adapter and its header, with one space for each run of white space.
    pub fn text(&self) -> String {
        let text = adapter(&self.plan(), "A DFT.", "fft.h");
        squeezed(&(text.source + &text.header.unwrap_or_default()))
    }

    #[track_caller]
    pub fn assert_has(&self, expected: &str) {
        let text = self.text();
        assert!(text.contains(expected), "`{expected}` is not in:\n{text}");
    }
}

fn squeezed(text: &str) -> String {
    text.split_whitespace().collect::<Vec<_>>().join(" ")
}

fn larger_powers() -> Family {
    Family {
        powers_of_two: true,
        least: 65,
        most: 4096,
        gaps: vec![100..=200],
    }
}

#[test]
fn the_guard_admits_only_the_verified_sizes() {
    let table: [(&[usize], &str); 3] = [
        (&[60], "{ return points == 60; }"),
        (
            &[8, 16, 32, 64],
            "{ return points >= 8 && points <= 64 && facc_power_of_two(points); }",
        ),
        (
            &[60, 100],
            "{ switch (points) { case 60: case 100: return 1; } return 0; }",
        ),
    ];
    for (sizes, body) in table {
        let example = Example::new(sizes);
        example.assert_has(&format!("int facc_verified(size_t points) {body}"));
        example.assert_has("return facc_verified(points) && facc_fast(points, in, out, n);");
    }
}

#[test]
fn a_family_leaves_out_its_gaps_and_what_the_tuner_kept() {
    let mut example = Example::new(&[64]);
    example.spec.domain.family = Some(larger_powers());
    let mut plan = example.plan();
    plan.kept = Kept::Sizes([32, 512].into());

    let functions = guard::functions(&Emitter::new(&plan, 0));
    assert!(squeezed(&functions[1]).ends_with(
        "{ return (points >= 65 && points <= 4096 && facc_power_of_two(points) && points != 512 \
         && (points < 100 || points > 200)) || facc_verified(points); }"
    ));
}

#[test]
fn the_guard_tests_pointers_strides_and_repeated_sizes() {
    type Change = fn(&mut Example);
    let aligned = "!facc_aligned(in, 4) || !facc_aligned(out, 4)";
    let apart = "facc_apart(in, 8 * points, out, 8 * points)";
    let table: [(Change, String); 5] = [
        (|_| {}, format!("if ({aligned} || !{apart})")),
        (
            |it| it.spec.domain.aliased = true,
            format!("int aliased = out == in; if ({aligned} || !(aliased || {apart}))"),
        ),
        (
            |it| it.add_size("m", Dimension::Points),
            format!("if ((size_t)m != points || {aligned} || !{apart})"),
        ),
        (
            |it| it.add(slot("window", pointer()), Role::Null, Argument::Null),
            format!("if ({aligned} || !{apart} || window)"),
        ),
        (
            |it| {
                it.add_size("s", Dimension::Stride(0));
                it.spec.interface.inputs[0].stride = Some(Dimension::Stride(0));
            },
            format!(
                "size_t stride = (size_t)s; if (!facc_modest(stride) || {aligned} || \
                 !facc_apart(in, 8 * points + (points - 1) * (stride - 1) * 8, out, 8 * points))"
            ),
        ),
    ];
    for (change, expected) in table {
        let mut example = Example::new(&[64]);
        change(&mut example);
        let statements = guard::statements(&Emitter::new(&example.plan(), 0));
        assert_eq!(squeezed(&statements), format!("{expected} return 0;"));
    }
}

#[test]
fn without_trials_only_the_verified_strides_pass() {
    let mut example = Example::new(&[64]);
    example.add_size("s", Dimension::Stride(0));
    example.spec.domain.trials = false;
    let mut strided = example.spec.interface.plain(64);
    strided.strides[0] = 3;
    example.spec.domain.shapes.push(strided);

    example.assert_has("shapes[][2] = { {64, 1}, {64, 3}, };");
    example.assert_has("if (!facc_listed(points, stride) ||");
    assert!(!example.text().contains("facc_try"));
}

#[test]
fn flags_that_act_alike_share_a_mode_unless_a_trial_must_vouch_for_each() {
    let mut example = Example::new(&[64]);
    example.add_flag(&[0, 1, 2]);
    example.signature.result = slot("", int());
    example.spec.modes[2].returns = Returns::Number(Number::constant(7));
    example.assert_has(
        "{ if (flag == 0 || flag == 1) return 0; if (flag == 2) return 1; return -1; }",
    );
    example.assert_has("*result = mode == 1 ? 7 : 0;");

    example.spec.domain.family = Some(larger_powers());
    example
        .assert_has("{ if (flag == 0) return 0; if (flag == 1) return 1; if (flag == 2) return 2;");
    example.assert_has("facc_shape shape = {{mode, points}};");
    example.assert_has("passed = fft(in, out, n, flag) == (mode == 2 ? 7 : 0);");
}

#[test]
fn a_trial_has_more_rounds_for_state_and_for_products_of_samples() {
    for (stateful, maybe_nonlinear, powers, rounds) in [
        (false, false, "0", 2),
        (true, false, "0, 0", 3),
        (true, true, "59, -60", 3),
    ] {
        let mut example = Example::new(&[64]);
        example.spec.stateful = stateful;
        example.spec.maybe_nonlinear = maybe_nonlinear;

        let text = trial::function(&Emitter::new(&example.plan(), 0));
        assert!(text.contains(&format!("powers[] = {{{powers}, FACC_IMPULSE}};")));
        assert!(text.contains(&format!("round < {rounds};")));
    }
}

#[test]
fn states_are_sorted_by_size_and_share_their_spans() {
    let mut example = Example::new(&[16, 64]);
    example.add(slot("plan", pointer()), Role::Made, Argument::Space(0));
    let table = Place::of(Root::Port(3)).plus(8);
    let spans = vec![
        Span {
            place: table.clone(),
            bytes: 8,
            test: Test::Follow,
            step: None,
        },
        Span {
            place: table.follow().plus(4),
            bytes: 32,
            test: Test::Bytes(0xABC),
            step: None,
        },
    ];
    let states = [64, 16].map(|points| State {
        mode: 0,
        shape: example.spec.interface.plain(points),
        spans: spans.clone(),
        block_ends: Vec::new(),
    });
    example.spec.guard = Guard::Compared(States {
        all: states.into(),
        selector: None,
        handles: Vec::new(),
        patterns: Vec::new(),
    });

    example.assert_has(
        "{ {FACC_FOLLOW, 0, 1, 8, 8, 0x0u}, {FACC_BYTES, 1, 0, 4, 32, 0xabcu}, {FACC_SCRATCH,",
    );
    example.assert_has("{ {16, 16, 1, 0, 0, 2, 0}, {64, 64, 1, 0, 0, 2, 0}, };");
    example.assert_has("if (!plan) return 0; const void *pointers[2]; pointers[0] = plan;");
    example.assert_has("facc_match(&facc_known, (size_t)n, ~0u, pointers);");
    example.assert_has("|| !facc_clear(&facc_known, state, pointers, out, 8 * points)) return 0;");
}

#[test]
fn the_users_names_hide_nothing_of_the_adapters() {
    let mut example = Example::new(&[64]);
    for name in ["job", "job_", "fft", "FACC_X", "p->rows", "(*q)"] {
        example.add(slot(name, int()), Role::Unused, Argument::Left);
    }
    assert_eq!(
        Emitter::new(&example.plan(), 0).names[3..],
        ["job_", "job__", "fft_", "arg6", "p_rows", "new_q"]
    );

    let mut example = Example::new(&[64]);
    example.signature.name = "done".into();
    example.assert_has("facc_original(float *in, float *out, int n) { done(in, out, n); }");
    example.assert_has("if (done <= 0) facc_original(in, out, n);");
}

#[test]
fn the_users_text_stays_text() {
    let mut example = Example::new(&[64]);
    example.signature.file = "src/odd\nname??.c".into();
    let mut plan = example.plan();
    plan.library = "a\"b";

    let source = adapter(&plan, "It ends */ early.", "fft.h").source;
    let (comment, code) = source.split_once("*/").unwrap();
    assert!(comment.contains("at line 1 of odd name? ?.c."));
    assert!(comment.contains("It ends * / early."));
    assert!(code.starts_with("\n#include \"facc.h\"\n"));
    assert!(code.contains(r#"FACC_COUNTER(facc_calls, "a\042b", "fft");"#));
}

#[test]
fn an_original_that_nests_runs_with_its_guards_off() {
    let example = Example::new(&[64]);
    let mut plan = example.plan();
    plan.scope = Scope::Everywhere;
    assert!(squeezed(&adapter(&plan, "", "").source).ends_with("return done > 0; }"));

    plan.nests = true;
    assert!(squeezed(&adapter(&plan, "", "").source).ends_with(
        "if (done <= 0) { facc_self->held = 1; fft(in, out, n); facc_self->held = 0; } return 1; }"
    ));
}

/// The source with the example's guard in it, or why it cannot have one. The body is said to start at `brace`.
fn guarded(mut example: Example, source: &str, brace: usize) -> String {
    let scratch = Scratch::new("emit-patch");
    let file = scratch.write("fft.c", source);
    example.signature.body = Some((file.to_string_lossy().into(), brace));
    let mut plan = example.plan();
    plan.scope = Scope::Everywhere;

    match patch(0, &Unit::default(), &[&plan]) {
        Ok(patch) => {
            let mut patched = source.to_owned();
            patched.insert_str(patch.insertions[0].at, &patch.insertions[0].text);
            patched
        }
        Err((_, reason)) => reason.to_string(),
    }
}

#[test]
fn a_guard_goes_after_the_brace_and_only_there() {
    let arguments = "(void *)in, (void *)out, n";
    let plain = guarded(Example::new(&[64]), "f() { work(); }", 4);
    assert_eq!(
        plain,
        format!("f() {{ if (facc_lib_fft({arguments})) return; work(); }}")
    );

    let mut from_macro = Example::new(&[64]);
    from_macro.signature.name = "f".into();
    from_macro.signature.is_from_macro = true;
    from_macro.signature.result = slot("", int());
    assert_eq!(
        guarded(from_macro, "{}", 0),
        format!(
            "{{ {{ int facc_result; if ((sizeof __func__ == 2) && (__func__[0] == 102) \
             && facc_lib_fft(&facc_result, {arguments})) return facc_result; }}}}"
        )
    );

    let refusal = guarded(Example::new(&[64]), "f() BEGIN work(); END", 4);
    assert!(refusal.contains("does not start at a brace"), "{refusal}");
}

#[test]
fn thunks_and_accessors_reach_what_is_static() {
    let mut function = signature("run", vec![slot("this", pointer()), slot("x", pointer())]);
    assert_eq!(
        thunk("t", &function),
        "void t(void *facc_0, void *facc_1);\n\
         void t(void *facc_0, void *facc_1) { (run)(facc_0, facc_1); }\n"
    );

    function.cpp = Some(Cpp {
        form: Form::Method,
        types: vec!["Engine *".into(), "Block &".into()],
        passed: Vec::new(),
        conditions: Vec::new(),
        private_type: None,
        namespaces: Vec::new(),
    });
    let method = thunk("t", &function);
    assert!(method.starts_with("extern \"C\" {\n"));
    assert!(method.contains("{ ((Engine *)facc_0)->run((Block &)*(char *)facc_1); }"));

    assert_eq!(
        accessor("a", "table", &Unit::default()),
        "const void *a(void);\nconst void *a(void) { return (const void *)&table; }\n"
    );
}
