//! A case says what must become of its functions in comments: `// accelerated: NAME TEXT` or
//! `// kept: NAME TEXT`, where the text is part of the report's entry.

#[path = "../support/case.rs"]
mod case;

use serde_json::Value;
use std::collections::BTreeSet;
use std::path::Path;

fn functions(case: &case::Case) -> Vec<Value> {
    let text = std::fs::read_to_string(
        Path::new(env!("OUT_DIR"))
            .join("facc")
            .join(&case.name)
            .join("report.json"),
    );
    let report: Value = serde_json::from_str(&text.unwrap()).unwrap();
    assert_eq!(
        (&report["version"], &report["notes"]),
        (&1.into(), &Value::Array(Vec::new()))
    );
    report["functions"].as_array().unwrap().clone()
}

/// In a comment, a name has no spaces.
fn is_called(function: &Value, name: &str) -> bool {
    function["name"].as_str().unwrap().replace(' ', "") == name
}

#[test]
fn every_function_gets_the_verdict_that_its_case_names() {
    let mut faults = Vec::new();
    for case in case::cases("corpus".as_ref()) {
        assert!(!case.files.is_empty());
        let functions = functions(&case);
        for (status, fields) in [
            ("accelerated", &["convention"][..]),
            ("kept", &["reason", "unlock"]),
        ] {
            for (name, text) in case.settings(status) {
                let entry = functions
                    .iter()
                    .find(|function| is_called(function, name))
                    .unwrap_or(&Value::Null);
                let says = |field: &&str| {
                    entry[field]
                        .as_str()
                        .is_some_and(|value| value.contains(text))
                };
                if entry["status"] != status || !fields.iter().any(says) {
                    faults.push(format!(
                        "{name} should be {status} with {text:?}, but is {entry:#}"
                    ));
                }
            }
        }
        let is_named = |function: &&Value| {
            case.settings("accelerated")
                .any(|(name, _)| is_called(function, name))
        };
        let surprises = functions
            .iter()
            .filter(|function| function["status"] == "accelerated" && !is_named(function));
        faults.extend(
            surprises.map(|function| format!("{} should not be accelerated", function["name"])),
        );
    }
    assert!(faults.is_empty(), "{}", faults.join("\n"));
}

/// The expected files are those of the system's compilers. Another has other symbols, and its code gains at other sizes.
fn has_other_compiler(case: &case::Case) -> bool {
    let is_cpp = case
        .files
        .iter()
        .any(|file| file.extension().unwrap() == "cpp");
    std::env::var_os(if is_cpp { "CXX" } else { "CC" }).is_some()
}

/// `BLESS=1` rewrites the expected files.
#[test]
fn every_adapter_is_as_it_was_reviewed() {
    let mut seen = BTreeSet::new();
    for case in case::cases("corpus".as_ref()) {
        for function in functions(&case)
            .iter()
            .filter(|function| function["status"] == "accelerated" && function["is_sum"] != true)
        {
            assert!(
                (function["error"].as_f64().unwrap() < 1e-5
                    || case.comments.contains(&"fixed point".into()))
                    && function["sizes"][0].is_u64()
                    && function["backend"].is_string()
            );
            let adapter = std::fs::read_to_string(function["adapter"].as_str().unwrap()).unwrap();
            let name = Path::new(function["adapter"].as_str().unwrap())
                .file_name()
                .unwrap();
            let stem = name
                .to_string_lossy()
                .split('-')
                .next()
                .unwrap()
                .replace(".adapter.c", "");
            // A function may have two regions.
            let paths =
                ["c", "2.c"].map(|ending| Path::new("expected").join(format!("{stem}.{ending}")));
            let path = paths
                .into_iter()
                .find(|path| !seen.contains(path) || function["region"].is_null())
                .unwrap();
            if std::env::var_os("BLESS").is_some() {
                std::fs::write(&path, &adapter).unwrap();
            }
            if !has_other_compiler(&case) {
                assert_eq!(
                    std::fs::read_to_string(&path).unwrap_or_default(),
                    adapter,
                    "{} differs",
                    path.display()
                );
            }
            seen.insert(path);
        }
    }
    if std::env::var_os("FACC_CASES").is_some() {
        return;
    }
    assert_eq!(
        Path::new("expected")
            .read_dir()
            .unwrap()
            .map(|entry| entry.unwrap().path())
            .collect::<BTreeSet<_>>(),
        seen
    );
}

/// clang stands in for MSVC: with its types and macros, and without GNU extensions.
#[test]
fn every_adapter_is_standard_c_for_windows() {
    let all = case::cases("corpus".as_ref())
        .iter()
        .flat_map(functions)
        .filter(|function| function["is_sum"] != true)
        .collect::<Vec<_>>();
    let mut clang = std::process::Command::new("clang");
    clang.args(
        "--target=x86_64-pc-windows-msvc -std=c11 -fsyntax-only -pedantic-errors -Wno-language-extension-token -Werror=vla -I../facc-runtime/include"
            .split(' '),
    );
    let output = clang
        .args(
            all.iter()
                .filter_map(|function| function["adapter"].as_str()),
        )
        .output()
        .unwrap();
    assert!(
        output.status.success(),
        "{}",
        String::from_utf8_lossy(&output.stderr)
    );
}
