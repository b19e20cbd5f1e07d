//! The reader, on small pieces of IR.

use super::link;
use crate::ir::Operand::{Float, Int, Register};
use crate::ir::{Body, Conversion, Function, IntegerOperation, Kind, Operand, Program, Step};

/// Links units that are read in full.
pub(crate) fn program_of(units: &[&str]) -> Program {
    let texts: Vec<String> = units.iter().map(ToString::to_string).collect();
    link(&texts, &vec![None; units.len()], &Program::default())
}

/// The body of a function with this code, whose parameters `%p`, `%n`, `%c` and `%f` are registers 0 to 3.
pub(crate) fn body_of(code: &str) -> Body {
    let unit = format!(
        "%struct.plan = type {{ i32, ptr, [4 x float], [2 x i32] }}\n\
         define i32 @f(ptr noundef %p, i32 %n, i1 %c, float %f) {{\n{code}\n}}\n\
         declare i1 @llvm.is.fpclass.f32(float, i32)\n"
    );
    program_of(&[&unit]).functions.remove(0).body.unwrap()
}

fn lowered(code: &str) -> (Kind, Vec<Operand>) {
    let instruction = body_of(code).blocks[0].instructions.pop().unwrap();
    (instruction.kind, instruction.operands)
}

#[test]
fn an_instruction_keeps_its_operation_widths_and_constants() {
    let shift = Kind::Integer {
        operation: IntegerOperation::ShiftRight { signed: false },
        bits: 32,
        lanes: 1,
    };
    let extend = Kind::Convert {
        conversion: Conversion::Extend { signed: true },
        from: 32,
        to: 64,
    };
    let half = Float(0.5_f64.to_bits());
    let cases = [
        ("lshr exact i32 %n, 3", shift, vec![Register(1), Int(3)]),
        ("sext i32 %n to i64", extend, vec![Register(1)]),
        ("bitcast i8* %p to float*", Kind::Copy, vec![Register(0)]),
        (
            "select i1 true, float 5.0e-01, float 0x3FE0000000000000",
            Kind::Select,
            vec![Int(1), half, half],
        ),
        (
            "tail call i32 @f(ptr null, i32 signext -1)",
            Kind::Call,
            vec![Operand::Function(0), Int(0), Int(-1)],
        ),
    ];
    for (code, kind, operands) in cases {
        assert_eq!(lowered(&format!("%r = {code}")), (kind, operands), "{code}");
    }
}

#[test]
fn what_newer_clangs_write_is_read_as_what_older_ones_did() {
    let cases = [
        (
            "fmul float %f, f0x3F3504F3",
            "fmul float %f, 0x3FE6A09E60000000",
        ),
        (
            "fcmp oeq float %f, +inf",
            "fcmp oeq float %f, 0x7FF0000000000000",
        ),
        ("ptrtoaddr ptr %p to i64", "ptrtoint ptr %p to i64"),
        (
            "call i32 @f(ptr dead_on_return(24) captures(none) %p)",
            "call i32 @f(ptr %p)",
        ),
        (
            "call i1 @llvm.is.fpclass.f32(float %f, /* (nan) */ i32 3)",
            "fcmp uno float %f, %f",
        ),
    ];
    for (new, old) in cases {
        assert_eq!(
            lowered(&format!("%r = {new}")),
            lowered(&format!("%r = {old}"))
        );
    }

    let (kind, _) = lowered("%r = call i1 @llvm.is.fpclass.f32(float %f, i32 519)");
    assert_eq!(kind, Kind::Call);
    let payloads = [1, 2].map(|payload| lowered(&format!("%r = fmul float +nan(0x{payload}), %f")));
    assert!(payloads[0] != payloads[1] && payloads[0].1[1] == Register(3));
}

#[test]
fn a_constant_address_has_its_members_and_elements_in_either_spelling() {
    let address = |global: &str, access: &str| {
        let unit = format!(
            "%struct.plan = type {{ i32, ptr, [4 x float], [2 x i32] }}\n@g = internal global {global} zeroinitializer\n\
             define void @f() {{\n%r = load {access}, align 4\n}}\n"
        );
        let body = program_of(&[&unit]).functions.remove(0).body.unwrap();
        let first = &body.blocks[0].instructions[0];
        (first.kind.clone(), first.operands.clone())
    };

    let cases = [
        ("%struct.plan", "i32", 0, "i32 0"),
        ("%struct.plan", "ptr", 8, "i32 1"),
        ("%struct.plan", "float", 24, "i32 2, i64 2"),
        ("%struct.plan", "<2 x float>", 16, "i32 2"),
        ("[3 x %struct.plan]", "ptr", 48, "i64 1, i32 1"),
        ("[2 x i32]", "i32", 0, "i64 0"),
    ];
    for (global, moved, offset, indices) in cases {
        let new = match offset {
            0 => "@g".into(),
            _ => format!("getelementptr inbounds nuw (i8, ptr @g, i64 {offset})"),
        };
        let old = format!("getelementptr inbounds ({global}, ptr @g, i32 0, {indices})");
        let [new, old] = [new, old].map(|at| address(global, &format!("{moved}, ptr {at}")));
        assert_eq!(new, old, "{indices}");
    }

    // Passed on, an address in an array stays there, unless another array may be meant.
    for (offset, wanted) in [
        (20, "[Anywhere]"),
        (16, "[Member(16), Element(16)]"),
        (32, "[Member(32)]"),
    ] {
        let unit = format!(
            "%struct.plan = type {{ i32, ptr, [4 x float], [2 x i32] }}\n@g = global %struct.plan zeroinitializer\n\
             define ptr @f() {{\nret ptr getelementptr (i8, ptr @g, i64 {offset})\n}}\n"
        );
        let body = program_of(&[&unit]).functions.remove(0).body.unwrap();
        let kind = format!("{:?}", body.blocks[0].instructions[0].kind);
        assert!(kind.contains(wanted), "{kind}");
    }

    // This reaches from one member into the next.
    let (kind, _) = address(
        "%struct.plan",
        "i64, ptr getelementptr (i8, ptr @g, i64 28)",
    );
    assert!(matches!(kind, Kind::Address { steps, .. } if steps == [Step::Anywhere]));
}

#[test]
fn what_the_reader_does_not_know_is_opaque_and_keeps_its_operands() {
    let cases = [
        ("va_arg ptr %p, i32", "the operation `va_arg`"),
        (
            "load unheard_of i32, ptr %p, align 4",
            "the operation `load`",
        ),
        ("atomicrmw add ptr %p, i32 1 seq_cst", "an atomic operation"),
        ("call i32 asm \"nop\", \"=r,r\"(ptr %p)", "inline assembly"),
    ];
    for (code, what) in cases {
        let wanted = (Kind::Opaque(what.into()), vec![Register(0)]);
        assert_eq!(lowered(&format!("%r = {code}")), wanted);
    }
}

#[test]
fn an_address_stays_in_its_array_unless_that_ends_the_struct() {
    use Step::{Anywhere, Element, Member};
    let cases = [
        ("i32 0, i32 1", vec![Member(8)]),
        ("i32 0, i32 2, i32 %n", vec![Member(16), Element(16)]),
        ("i32 0, i32 3, i32 %n", vec![Member(32), Element(u64::MAX)]),
        ("i32 %n", vec![Anywhere]),
    ];
    for (indices, wanted) in cases {
        let code = format!("%r = getelementptr inbounds %struct.plan, ptr %p, {indices}");
        let (Kind::Address { steps, .. }, _) = lowered(&code) else {
            panic!("{code}");
        };
        assert_eq!(steps, wanted, "{indices}");
    }
}

#[test]
fn a_switch_over_several_lines_lists_its_default_first() {
    let body = body_of(
        "switch i32 %n, label %other [\ni32 8, label %eight\n], !dbg !7\n\
         eight:\nret i32 1\nother:\nret i32 0",
    );
    let entry = &body.blocks[0];
    assert_eq!(entry.successors, [2, 1]);
    assert_eq!(entry.instructions[0].operands, [Register(1), Int(8)]);
    assert_eq!(entry.instructions[0].place, Some(7));
    assert_eq!(body.pointer_parameters, [0]);
}

#[test]
fn a_call_is_trusted_only_if_the_linker_has_no_choice() {
    const CALLER: &str = "declare void @g()\ndefine void @f() {\ncall void @g()\nret void\n}";
    const STRONG: &str = "define void @g() {\nret void\n}";
    const WEAK: &str = "define weak void @g() {\nret void\n}";
    const STATIC: &str = "define internal void @g() {\nret void\n}";

    let cases: [(&[&str], bool); 4] = [
        (&[CALLER, STRONG], true),
        (&[CALLER, WEAK], false),
        (&[CALLER, STATIC], false),
        (&[CALLER, STRONG, STRONG], false),
    ];
    for (units, is_trusted) in cases {
        let program = program_of(units);
        let call = program.functions[0].instructions().next().unwrap();
        let callee: &Function = &program.functions[call.callee().unwrap()];
        assert_eq!(!callee.replaceable, is_trusted, "{units:?}");
    }
}

#[test]
fn an_instruction_has_the_file_of_its_scope() {
    let program = program_of(&["define void @f() {\nret void, !dbg !2\n}\n\
        !llvm.ident = !{}\n\
        !0 = !DIFile(filename: \"a b.c\", directory: \"/\")\n\
        !1 = distinct !DISubprogram(name: \"f\", file: !0, line: 3)\n\
        !2 = !DILocation(line: 7, column: 5, scope: !1)"]);
    let instruction = program.functions[0].instructions().next().unwrap();
    let location = program.location(0, instruction).unwrap();
    assert_eq!((location.file.as_str(), location.line), ("a b.c", 7));
}
