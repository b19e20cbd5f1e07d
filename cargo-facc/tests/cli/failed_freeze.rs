//! A tool fails during `freeze`.

use crate::folder::{Folder, succeeds};
use std::fs;
use std::os::unix::fs::PermissionsExt;

/// The file `.full` says which commands find the disk full.
const COMPILER: &str = r#"#!/bin/sh
case "$*" in *"$(cat .full)"*) echo "No space left on device" >&2; exit 1 ;; esac
exec cc "$@"
"#;

#[test]
fn it_is_an_error_and_the_good_adapters_stay() {
    let script = r#"std::env::set_var("HOST_CC", "./compiler");
        facc_build::Build::new().file("fft.c").everywhere().frozen("facc-frozen").compile("fft");"#;
    let folder = Folder::tiny("failed-freeze", script);
    folder.write("compiler", COMPILER);
    fs::set_permissions(folder.0.join("compiler"), fs::Permissions::from_mode(0o755)).unwrap();
    folder.write(".full", "none of them");
    assert!(succeeds(folder.facc("freeze --profile dev"))[0].contains(": 1 adapter\n"));
    succeeds(folder.command("cp", "-r facc-frozen before"));

    // An edit keeps the cache from answering.
    let source = fs::read_to_string(folder.0.join("fft.c")).unwrap();
    folder.write(
        "fft.c",
        &format!("{source}/* {:?} */", std::time::SystemTime::now()),
    );
    for commands in ["-fsanitize", ".adapter.c"] {
        folder.write(".full", commands);
        folder.refuses(
            "freeze --profile dev",
            &["nothing can be frozen", "No space left on device"],
        );
        succeeds(folder.command("diff", "-r before facc-frozen"));
    }
}
