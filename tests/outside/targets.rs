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
    run_cmsis_with_helium(&project);
}

/// Builds the description's sources for a Cortex-M55, and runs each of its calls on an emulated one.
fn run_cmsis_with_helium(project: &Project) {
    let description = include_str!("../boards/cmsis.toml");
    let mut calls = String::new();
    for transform in description.split("[[transform]]").skip(1) {
        let field = |name: &str| {
            let (_, rest) = transform.split_once(&format!("\n{name} = "))?;
            Some(rest.lines().next()?.trim_matches('"'))
        };
        let [call, element, sign, scale] =
            ["call", "element", "sign", "scale"].map(|it| field(it).unwrap());
        let [is_divided, is_real] = [scale == "1/n", field("spectrum").is_some()].map(u8::from);
        calls += &format!("CALL({element}, {sign}, {is_divided}, {is_real}, {call})\n");
    }
    project
        .write("calls.h", calls)
        .write("helium.c", include_str!("../boards/helium.c"));

    let sources: Vec<_> = description
        .split('"')
        .filter(|it| it.ends_with(".c"))
        .collect();
    let compile = format!(
        "arm-none-eabi-gcc -O2 -mcpu=cortex-m55 -mfloat-abi=hard -D__GNUC_PYTHON__ -Icmsis-dsp/Include \
        -Icmsis-dsp/PrivateInclude helium.c {} --specs=rdimon.specs -lm -o helium \
        -Wl,--section-start=.vectors=0,-Ttext-segment=0x60000000",
        sources.join(" ")
    );
    let emulate = "timeout 100 qemu-system-arm -M mps3-an547 -nographic -monitor none -serial none -semihosting -kernel helium";
    for line in [&compile, emulate] {
        let words: Vec<_> = line.split(' ').collect();
        let mut command = Command::new(words[0]);
        let output = command
            .args(&words[1..])
            .current_dir(&project.folder)
            .output()
            .unwrap();
        assert!(output.status.success(), "{output:?}");
    }
}
