//! Reads `version-1.toml`, which has every field, as it is and with mistakes.

use super::description::*;
use super::read::description;
use super::{DescriptionFile, Target};
use crate::env::{Environment, Runtime};
use std::path::Path;

const VERSION_1: &str = include_str!("version-1.toml");

fn read(text: &str) -> Result<Description, String> {
    description(text, Path::new("boards/board.toml"))
}

#[test]
fn version_1_opens_whole() {
    let Description {
        name,
        devices,
        device,
        model,
        memory,
        instruction_ns,
        calls,
        ..
    } = read(VERSION_1).unwrap();
    assert_eq!(
        (name.as_str(), devices, memory, instruction_ns),
        ("Example", vec!["thumbv7em".into()], 4096, 5.0)
    );
    assert_eq!(
        (device.sources, model.sources),
        (
            vec!["boards/driver.c".into()],
            vec!["boards/model.c".into()]
        )
    );
    assert_eq!(
        model.includes[..2],
        ["boards/fake", "boards/include"].map(std::path::PathBuf::from)
    );
    assert_eq!(model.defines, ["MODEL", "BOARD=2"]);
    let [first, second] = &calls[..] else {
        panic!("{calls:?}")
    };
    assert_eq!(
        (first.element, first.split, first.sign, first.scale),
        (Element::F32, true, -1, Scaling::Given)
    );
    assert_eq!(
        (&first.sizes[..], first.alignment, first.aliasing),
        (&[16, 32, 64][..], 8, Aliasing::Apart)
    );
    assert_eq!(
        (
            first.keeps_input,
            first.may_fail,
            first.accuracy,
            first.cost.at(16)
        ),
        (false, false, 1e-6, 164.0)
    );
    assert_eq!(
        (second.element, second.spectrum, second.shifts, second.bits),
        (Element::I32, Spectrum::Packed, true, 24)
    );
    assert_eq!(
        (&second.sizes[..], second.alignment, second.may_fail),
        (&[48, 96][..], 8, true)
    );
    assert_eq!(read(&VERSION_1.replace('\n', "\r\n")), read(VERSION_1));
}

#[test]
fn each_mistake_names_its_field() {
    let mistakes = [
        (
            "version = 1",
            "version = 2",
            "`version` is 2, and this FACC reads 1",
        ),
        ("version = 1", "", "`version` is missing"),
        (
            "memory =",
            "memroy =",
            "`memroy` is unknown: did you mean `memory`?",
        ),
        (
            "sign = -1",
            "sign = 0",
            "`sign` of transform 1 must be -1 or 1",
        ),
        ("sign = 1", "", "`sign` of transform 2 is missing"),
        (
            "\"i32\"",
            "\"i24\"",
            "`element` of transform 2 must be one of \"f32\"",
        ),
        (
            "alignment = 8",
            "alignment = 12",
            "`alignment` of transform 1 must be a power of two",
        ),
        (
            "from = 16",
            "from = 128",
            "`sizes` of transform 1 must give a length",
        ),
        ("[48, 96]", "[49]", "`sizes` of transform 2 must be even"),
        (
            "point_ns = 2",
            "point_ns = -2",
            "`point_ns` of `cost` of transform 1 must be a number",
        ),
        (
            "\"1/n\"",
            "\"given\"",
            "`scale` of transform 2 can be \"given\" only for floats",
        ),
        (
            "name = \"Example\"",
            "name = \"Example",
            "line 2 is not TOML",
        ),
    ];
    for (right, wrong, message) in mistakes {
        let error = read(&VERSION_1.replace(right, wrong)).unwrap_err();
        assert!(error.contains(message), "{error}");
    }
}

#[test]
fn a_cut_reordered_or_windows_saved_file_gives_the_same_or_names_a_cause() {
    let whole = read(VERSION_1).unwrap();
    assert_eq!(
        read(&format!("\u{FEFF}{}", VERSION_1.replace('\n', "\r\n"))).as_ref(),
        Ok(&whole)
    );
    for end in 0..VERSION_1.len() {
        match read(&VERSION_1[..end]) {
            // Nothing marks the end of TOML, so what is left may be a description too. Its calls are then held against the model.
            Ok(part) => assert_eq!(
                part.calls[..part.calls.len() - 1],
                whole.calls[..part.calls.len() - 1]
            ),
            Err(error) => assert!(
                error.contains('`') || error.contains("is not TOML"),
                "{error}"
            ),
        }
    }
    let mut state = 1_u64;
    for _ in 0..50 {
        let mut lines: Vec<&str> = VERSION_1.lines().collect();
        for table in lines.split_mut(|line| !line.contains(" = ") || line.contains("\"\"\"")) {
            state = state
                .wrapping_mul(6_364_136_223_846_793_005)
                .wrapping_add(1);
            table.rotate_left((state >> 33) as usize % table.len().max(1));
        }
        assert_eq!(read(&lines.join("\n")).as_ref(), Ok(&whole));
    }
}

#[test]
fn software_or_the_model_stands_in_where_the_device_is_absent() {
    let file = DescriptionFile {
        path: "board.toml".into(),
        text: VERSION_1.into(),
    };
    // The triple, the software and whether the model is asked for; then the name, and whether the engine is a model.
    let cases = [
        ("thumbv7em", "none", false, "Example", Some(false)),
        (
            "thumbv7em",
            "native",
            false,
            "Example, then native",
            Some(false),
        ),
        (
            "x86_64",
            "native",
            true,
            "a model of Example, then native",
            Some(true),
        ),
        (
            "x86_64",
            "native",
            false,
            "native, in software, since x86_64 has no Example",
            None,
        ),
        (
            "x86_64",
            "none",
            false,
            "a model of Example, since x86_64 has none",
            Some(true),
        ),
    ];
    for (triple, backend, model, name, is_model) in cases {
        let runtime = Runtime {
            backend: backend.into(),
            model,
            ..Runtime::default()
        };
        let environment = Environment::of_program("demo", triple, Path::new("out"), runtime);
        let target = Target::new(&environment, Some(&file)).unwrap();

        assert_eq!(target.name, name);
        assert_eq!(target.engine.map(|engine| engine.is_model), is_model);
    }
}
