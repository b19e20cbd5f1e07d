//! Accelerators that the user describes.

use crate::project::{FFT, Project, checkout, scratch};
use std::process::Command;

const CALLS: &str = r#".fixed_point().target_file("board.toml")"#;
const OWN: &str = r#"
version = 1
name = "Own"
header = "engine.h"

[[transform]]
call = "return engine_complex(input, input_im, output, output_im, n) == 0;"
element = "f64"
layout = "split"
sign = 1
scale = "1/sqrt(n)"
sizes = [24, 32, 48, 64]
alignment = 32
aliasing = "apart"
keeps_input = false
accuracy = 1e-14

[[transform]]
call = "engine_real_inverse(output, n);"
element = "f32"
spectrum = "half"
sign = 1
scale = "1"
sizes = [128]
aliasing = "in-place"
accuracy = 1e-6
"#;

#[test]
fn a_description_is_used_and_held_against_its_model() {
    let project = Project::new("described", "");
    project
        .features("")
        .with_real_floats()
        .write("engine.h", include_str!("engine.h"))
        .write("board.toml", OWN);
    project.with_corpus("split real orders", CALLS).works(&[]);
    project.assert_on_engine(
        "split/split_fft real/fftpack_rfft real/mirrored_rfft orders/centred_dft",
        512,
    );
    project.assert_on_engine("fft/bins_irfft32", 128);

    project.write("vendor/fft.c", FFT).script(&format!(
        r#"facc_build::Build::new().file("vendor/fft.c"){CALLS}.compile("fft");"#
    ));
    let mistakes = [
        (
            "sign = 1",
            "sign = -1",
            "`sign` of transform 1 is contradicted",
        ),
        ("1/sqrt(n)", "1/n", "`scale` of transform 1 is contradicted"),
        (
            "48, 64]",
            "48, 128]",
            "`sizes` of transform 1 is contradicted",
        ),
        (
            "alignment = 32",
            "alignment = 16",
            "`alignment` of transform 1 is contradicted",
        ),
        (
            "\"apart\"",
            "\"either\"",
            "`aliasing` of transform 1 is contradicted",
        ),
        (
            "keeps_input = false",
            "",
            "`keeps_input` of transform 1 is contradicted",
        ),
        ("1e-6", "1e-9", "`accuracy` of transform 2 is contradicted"),
        ("\"split\"", "\"interleaved\"", "`layout`"),
        ("\"half\"", "\"packed\"", "`spectrum`"),
        (
            "engine_real_inverse",
            "engine_missing",
            "`call` does not compile",
        ),
    ];
    for (right, wrong, message) in mistakes {
        project
            .write("board.toml", OWN.replacen(right, wrong, 1))
            .fails_with(&["board.toml", message]);
    }
}

#[test]
fn cmsis_dsp_is_a_target_too() {
    let project = Project::new("cmsis", "");
    let fetched = Command::new(checkout().join("tools/cmsis"))
        .args([project.folder.join("cmsis-dsp"), scratch()])
        .output()
        .unwrap();
    assert!(
        fetched.status.success(),
        "{}",
        String::from_utf8_lossy(&fetched.stderr)
    );
    project
        .features("")
        .with_real_floats()
        .write("board.toml", include_str!("../boards/cmsis.toml"));
    project.with_corpus("split", CALLS).works(&[]);
    project.assert_on_engine(
        "fft/fft split/split_fft fft/bins_rfft32 fft/bins_irfft32",
        1024,
    );
}
