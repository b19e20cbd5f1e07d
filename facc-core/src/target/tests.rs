use super::description::*;
use super::read::description;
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
        let mut lines = Vec::from_iter(VERSION_1.lines());
        for table in lines.split_mut(|line| !line.contains(" = ") || line.contains("\"\"\"")) {
            state = state
                .wrapping_mul(6_364_136_223_846_793_005)
                .wrapping_add(1);
            table.rotate_left((state >> 33) as usize % table.len().max(1));
        }
        assert_eq!(read(&lines.join("\n")).as_ref(), Ok(&whole));
    }
}
