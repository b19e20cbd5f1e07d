//! The tools, and the help.

use crate::folder::{Folder, denies, succeeds};
use serde_json::Value;

#[test]
fn a_missing_tool_comes_with_the_command_that_installs_it() {
    let folder = Folder::new("doctor");
    let report: Value = serde_json::from_str(&succeeds(folder.facc("doctor --json"))[0]).unwrap();
    assert!(
        report["checks"]
            .as_array()
            .unwrap()
            .iter()
            .all(|check| check["found"] == true),
        "{report:#}"
    );
    let mut without = folder.facc("doctor");
    without.env("CLANG_PATH", "/nowhere");
    let printed = denies(without);
    assert!(
        printed.contains("MISSING  clang")
            && printed.contains(" install clang\n")
            && !printed.contains('\x1B'),
        "{printed}"
    );
}

#[test]
fn each_command_has_an_example_and_json() {
    let folder = Folder::new("help");
    for command in "report explain bench scan emit jvm profile tune freeze doctor".split(' ') {
        let [help, _] = succeeds(folder.facc(&format!("{command} --help")));
        assert!(
            help.contains(&format!("cargo facc {command}"))
                && help.contains("Example")
                && help.contains("--json"),
            "{help}"
        );
    }
    assert_eq!(
        folder.facc("explain").output().unwrap().status.code(),
        Some(2)
    );
}
