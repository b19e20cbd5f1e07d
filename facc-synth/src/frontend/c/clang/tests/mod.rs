//! Small libraries of C, from their text to their signatures and candidates.

mod candidates;

use super::{EMIT_IR, libclang};
use crate::ir::{self, Program, Scalar, Type, Unit};
use facc_core::scratch::Scratch;
use facc_core::toolchain;
use std::collections::BTreeSet;
use std::process::Command;

/// Reads a unit as synthesis does.
fn read(scratch: &Scratch, text: &str) -> (Unit, Program) {
    let file = scratch.write("a.c", text);
    libclang::load().unwrap();
    let unit = libclang::read(&libclang::Input {
        file: file.to_str().unwrap(),
        flags: &["-w".into(), "-fno-builtin".into()],
        resources: None,
        project_files: &BTreeSet::new(),
        wanted: None,
        appended: "",
    });

    let mut clang = Command::new("clang");
    clang.args(["-w", "-fno-builtin", "-gline-tables-only"]);
    let code = toolchain::ask(clang.args(EMIT_IR).arg(&file)).unwrap();
    let program = ir::link(&[code], &[None], &Program::default());
    (unit.unwrap(), program)
}

#[test]
fn a_pointer_has_an_element_only_if_its_numbers_are_of_one_type() {
    let scratch = Scratch::new("elements");
    let cases = [
        ("float t", Some((Scalar::F32, 1, vec![0]))),
        ("double _Complex t", Some((Scalar::F64, 2, vec![0, 1]))),
        ("short t[2]", Some((Scalar::I16, 2, vec![0, 1]))),
        (
            "struct { int tag; float re, im; } t",
            Some((Scalar::F32, 3, vec![1, 2])),
        ),
        (
            "union { int bits; float x; } t",
            Some((Scalar::F32, 1, vec![0])),
        ),
        ("struct { float a; double b; } t", None),
        ("struct { float a, *b; } t", None),
        ("long double t", None),
    ];
    for (declaration, wanted) in cases {
        let text = format!("typedef {declaration}; void f(t *x) {{ }}");
        let (unit, _) = read(&scratch, &text);

        let pointee = unit.functions[0].parameters[0].kind.pointee().unwrap();
        let element = pointee.element.clone();
        let found = element.map(|it| (it.scalar, it.length, it.members));
        assert_eq!(found, wanted, "{declaration}");
    }
}

#[test]
fn a_struct_is_passed_by_value_only_if_an_adapter_can_declare_its_like() {
    let scratch = Scratch::new("by-value");
    let cases = [
        ("float *data; int n;", true),
        ("int n; float table[8];", true),
        ("float re, im;", false),
        ("char c; int n __attribute__((packed));", false),
        ("int n; float pair[2];", false),
    ];
    for (members, wanted) in cases {
        let text = format!("struct s {{ {members} }}; void f(struct s x) {{ }}");
        let (unit, _) = read(&scratch, &text);

        let kind = &unit.functions[0].parameters[0].kind;
        assert_eq!(matches!(kind, Type::Struct(_)), wanted, "{members}");
    }
}

#[test]
fn an_old_style_definition_takes_promoted_arguments() {
    let (unit, _) = read(&Scratch::new("old-style"), "void f(x) float x; { }");
    assert_eq!(
        unit.functions[0].parameters[0].kind,
        Type::Float(Scalar::F64)
    );
}
