//! Checks the `repr(C)` structs of `harness` against their C declarations.
//!
//! Rust's sizes and offsets are written into static assertions, which the C compiler then checks.

use super::harness::{Case, Harness, KernelSize};
use crate::system::env::Tool;
use std::mem::offset_of;

/// The assertions that a struct and each of its fields are laid out as the C type's members of the same names.
macro_rules! assertions {
    ($rust:ident as $c:ident { $($field:ident),* }) => {{
        // This does not compile unless every field is named.
        let _ = |$rust { $($field: _),* }: $rust| ();

        let c = stringify!($c);
        let mut text = assertion(format!("sizeof({c})"), size_of::<$rust>());
        text += &assertion(format!("_Alignof({c})"), align_of::<$rust>());
        $(
            let field = stringify!($field);
            let size = size_of_field(|value: &$rust| &value.$field);
            text += &assertion(format!("offsetof({c}, {field})"), offset_of!($rust, $field));
            text += &assertion(format!("sizeof((({c} *)0)->{field})"), size);
        )*
        text
    }};
}

fn assertion(expression: String, value: usize) -> String {
    format!("_Static_assert({expression} == {value}, \"in Rust, {expression} is {value}\");\n")
}

fn size_of_field<Struct, Field>(_: fn(&Struct) -> &Field) -> usize {
    size_of::<Field>()
}

fn check(header: &str, assertions: &[String]) {
    let folder = tempfile::tempdir().unwrap();
    let file = folder.path().join("layouts.c");
    let text = format!(
        "#include <stddef.h>\n#include \"{header}\"\n{}",
        assertions.concat()
    );
    std::fs::write(&file, text).unwrap();

    let mut compiler = Tool::CCompiler.command();
    compiler.arg("-fsyntax-only");
    let output = compiler.arg(file).output().unwrap();
    assert!(
        output.status.success(),
        "{}",
        String::from_utf8_lossy(&output.stderr)
    );
}

#[test]
fn the_structs_of_a_harness_match_the_generators_header() {
    let harness =
        assertions!(Harness as facc_harness_table { cases, case_count, kernels, kernel_count });
    let kernel = assertions!(KernelSize as facc_kernel_size { points, scalar_bytes });
    let case = assertions!(Case as facc_case {
        prepare, original, adapter, size, rows, is_irregular, is_real, scalar_bytes, amplitude,
        matches_back_end, is_in_place, overwritten, bytes
    });

    let header = concat!(
        env!("CARGO_MANIFEST_DIR"),
        "/../facc-synth/src/frontend/c/emit/harness.h"
    );
    check(header, &[harness, kernel, case]);
}
