//! Tools and machines that fail. The build goes on with the original, and the failure is not remembered.

use crate::project::{FFT, Project};
use std::fs;
use std::os::unix::fs::PermissionsExt;

/// Stands before the tool whose name it bears, and does what the file `fault` beside it says.
const UNRELIABLE: &str = r#"#!/bin/sh
tool=${0##*/}
full() { echo "fatal error: error writing to /tmp/a.s: No space left on device" >&2; exit 1; }
case "$(cat "${0%/*}/fault"): $tool $*" in
"crash: clang "*-emit-llvm*) kill -SEGV $PPID ;;
"adapter: cc "*.adapter.c*) full ;;
"copy: cc "*/patched/*) kill -KILL $$ ;;
"archiver: ar "*libwhole.a*) full ;;
"report: clang "*) mkdir -p "$OUT_DIR/facc/fft/report.json" ;;
"probe: cc "*/.probe/server)
    printf '#!/bin/sh\n[ $# = 0 ] || kill -KILL $$\n' >"$OUT_DIR/facc/.probe/server"
    exec chmod +x "$OUT_DIR/facc/.probe/server" ;;
esac
exec "$tool" "$@"
"#;

/// While FACC works, another thread keeps taking the locks that a forked child would inherit.
const SCRIPT: &str = r#"
    assert!(std::env::var_os("STARTED").is_none(), "main runs twice");
    std::env::set_var("STARTED", "1");
    for (variable, tool) in [("HOST_CC", "cc"), ("HOST_AR", "ar"), ("CLANG_PATH", "clang")] {
        std::env::set_var(variable, TOOLS.to_owned() + "/" + tool);
    }
    std::thread::spawn(|| loop {
        let _lock = std::io::stderr().lock();
        std::thread::sleep(std::time::Duration::from_millis(2));
        drop(_lock);
        std::thread::sleep(std::time::Duration::from_millis(1));
    });
    facc_build::Build::new().file("vendor/fft.c").everywhere().compile("fft");"#;

#[test]
fn a_failure_leaves_the_original_and_is_not_cached() {
    // They lie outside the package, so that a new fault alone does not make Cargo run the script.
    let tools = Project::new("unreliable-tools", "");
    for tool in ["cc", "ar", "clang"] {
        tools.write(tool, UNRELIABLE);
        fs::set_permissions(tools.folder.join(tool), fs::Permissions::from_mode(0o755)).unwrap();
    }
    let project = Project::new(
        "unreliable",
        &format!("const TOOLS: &str = {:?}; {SCRIPT}", tools.folder),
    );
    let source = format!("{FFT}/* {:?} */", std::time::SystemTime::now());
    let fails = |fault: &str, note: &str| {
        tools.write("fault", fault);
        let log = project.write("vendor/fft.c", &source).works(&[]);
        assert!(
            log.contains("facc: ") && log.contains(note),
            "{fault}: {log}"
        );
        let report = project.output("fft/report.txt");
        assert!(report.starts_with("library fft: 0 of"), "{fault}: {report}");
    };

    // Had any of these been cached, the next would not be reached.
    fails(
        "crash",
        "the C was built as it is, because its analysis ended early (signal: 11",
    );
    fails("probe", "the probe ended early");
    fails("adapter", "No space left on device");
    fails("copy", "signal: 9");
    fails(
        "archiver",
        "the C was built as it is, because the archiver failed",
    );
    fails("report", "the C was built as it is, because cannot write");

    // A failure that lasts does not make every build run the script.
    assert!(!project.works(&[]).contains("Compiling"));
    tools.write("fault", "none");
    project.write("vendor/fft.c", &source).works(&[]);
    project.assert_accelerated();

    // After a new one the next build tries again by itself.
    fails("archiver", "the archiver failed");
    tools.write("fault", "none");
    assert!(!project.works(&[]).contains("facc: "));
    project.assert_accelerated();
}
