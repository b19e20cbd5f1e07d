//! Builds that succeed.

use crate::project::{FFT, MAIN, ONE_LINE, Project, checkout, scratch, with_variable};
use std::process::Command;

#[test]
fn a_path_dependency_builds_quietly_and_only_when_something_changed() {
    let project = Project::new("quiet", ONE_LINE);
    project
        .write("vendor/fft.c", format!("#include \"config.h\"\n{FFT}"))
        .write("vendor/config.h", "");
    assert!(!project.works(&[]).contains("warning"));
    project.assert_accelerated();
    assert!(!project.works(&[]).contains("Compiling quiet"));
    project.write(
        "vendor/config.h",
        "#include <math.h>\n#define sin(x) (0.999 * sin(x))\n",
    );
    assert!(project.run(&[]).log.contains("Compiling quiet"));
    assert!(project.output("fft/report.txt").contains("only near a DFT"));

    let probes = std::fs::read_dir("/proc")
        .unwrap()
        .flatten()
        .filter_map(|process| process.path().join("exe").read_link().ok());
    assert_eq!(
        probes
            .filter(|program| program.to_string_lossy().contains("/build/quiet-"))
            .count(),
        0
    );
}

#[test]
fn a_folder_is_built_whole_but_for_what_does_not_compile() {
    let project = Project::new("folder", r#"facc_build::accelerate("vendor/");"#);
    // Only gcc has nested functions.
    project.write(
        "vendor/gnu.c",
        "int outer(void) { int inner(void) { return 1; } return inner(); }",
    );
    let log = project
        .write("vendor/old/broken.c", "#include <nowhere.h>")
        .works(&[]);
    assert!(
        log.contains("vendor/old/broken.c was skipped") && log.contains("nowhere.h"),
        "{log}"
    );
    let report = project.output("vendor/report.txt");
    assert!(
        report.contains("fft (vendor/fft.c:6): accelerated")
            && report.contains("clang cannot read vendor/gnu.c"),
        "{report}"
    );
    assert!(
        !project
            .write("vendor/old/broken.c", "")
            .works(&[])
            .contains("was skipped")
    );
}

#[test]
fn a_git_dependency_works() {
    let repository = scratch().join("repository.git");
    let _ = std::fs::remove_dir_all(&repository);
    std::fs::create_dir_all(&repository).unwrap();
    // The working tree as it is now, committed elsewhere. Fixed dates keep Cargo's cache of it valid.
    for arguments in [
        "init -q",
        "add -A",
        "-c user.name=facc -c user.email=facc@invalid commit -qm snapshot",
    ] {
        let mut git = Command::new("git");
        git.current_dir(checkout())
            .env("GIT_DIR", &repository)
            .env("GIT_WORK_TREE", checkout());
        git.envs(
            ["GIT_AUTHOR_DATE", "GIT_COMMITTER_DATE"].map(|name| (name, "2000-01-01T00:00:00Z")),
        );
        assert!(git.args(arguments.split(' ')).status().unwrap().success());
    }
    let project = Project::new("from-git", ONE_LINE);
    let url = format!("file://{}", repository.display());
    project
        .manifest(
            &format!("facc.git = {url:?}"),
            &format!("facc-build.git = {url:?}"),
        )
        .works(&[]);
    project.assert_accelerated();
}

#[test]
fn odd_encodings_and_paths_give_the_same_adapter() {
    let build = |path: &str| {
        format!(
            "facc_build::Build::new().file({path:?}).everywhere().require(\"fft\").compile(\"fft\");"
        )
    };
    let project = Project::new("encodings", &build("vendor/fft.c"));
    project.works(&[]);
    let clean = project.output("fft/fft.adapter.c");
    let odd = [
        b"\xEF\xBB\xBF/* \xE9t\xE9 */ #include \"beside.h\" // \xB0\r\n",
        FFT.split_once('\n')
            .unwrap()
            .1
            .replace('\n', "\r\n")
            .as_bytes(),
    ]
    .concat();
    let folder = "my \"vendor\" é */ $(x)";
    project
        .write(&format!("{folder}/fft.c"), odd)
        .write(&format!("{folder}/beside.h"), "#include <math.h>\r\n");
    assert!(
        !project
            .script(&build(&format!("{folder}/fft.c")))
            .works(&[])
            .contains("warning")
    );
    assert_eq!(project.output("fft/fft.adapter.c"), clean);
}

#[test]
fn without_clang_or_when_switched_off_the_original_is_built() {
    let project = Project::new("switches", ONE_LINE);
    assert_eq!(
        project
            .works(&[("CLANG_PATH", "/nowhere/clang")])
            .matches("facc: the C was built as it is, because clang is missing")
            .count(),
        1
    );
    for switch in [("FACC", "off"), ("DOCS_RS", "1")] {
        assert!(!project.works(&[switch]).contains("warning"));
        assert!(project.output("fft/report.txt").contains(switch.0));
    }
    project.script(&with_variable("LIBCLANG_PATH", "/nowhere", ONE_LINE));
    assert!(project.works(&[]).contains("libclang is missing"));
    project
        .script(r#"facc_build::Build::new().file("vendor/fft.c").require("fft").compile("fft");"#);
    assert!(
        project
            .run(&[("CLANG_PATH", "/nowhere/clang")])
            .log
            .contains("`fft` is required")
    );
}

#[test]
fn clang_can_be_the_compiler() {
    let project = Project::new("with-clang", &with_variable("HOST_CC", "clang", ONE_LINE));
    project.works(&[]);
    project.assert_accelerated();
}

#[test]
fn two_crates_with_the_same_c_link_together() {
    let inner = Project::new("twin-inner", ONE_LINE);
    inner
        .write("src/lib.rs", MAIN.replace("fn main", "pub fn main"))
        .write("src/main.rs", "fn main() {}");
    let outer = Project::new("twin-outer", ONE_LINE);
    outer.depend_on(&format!("twin-inner.path = {:?}", inner.folder), "");
    let run = outer
        .write(
            "src/main.rs",
            MAIN.replace("fn main() {", "fn main() { twin_inner::main();"),
        )
        .run(&[]);
    assert_eq!(run.printed, "bin 5: 64.0\n".repeat(2), "{}", run.log);
    outer.assert_accelerated();
    inner.assert_accelerated();
}

#[test]
fn code_that_cannot_be_read_or_safely_loaded_is_kept() {
    let script = r#"facc_build::Build::new().file("vendor/fft.c").everywhere().compile("fft");"#;
    let project = Project::new("kept", &with_variable("CFLAGS", "-O1", script));
    let at_load = format!(
        "{FFT}int getpid(void);\n__attribute__((constructor)) static void greet(void) {{ getpid(); }}"
    );
    let two_faced = FFT.replace(
        "int n)\n{\n",
        "int n)\n{\n#if __has_attribute(noipa)\n    if (data->re > 1e9) return;\n#endif\n",
    );
    for (source, reason) in [
        (at_load, "`greet` runs when"),
        (two_faced, "other code than clang"),
    ] {
        project.write("vendor/fft.c", source).works(&[]);
        assert!(
            project.output("fft/report.json").contains(reason),
            "{}",
            project.output("fft/report.txt")
        );
    }
}

/// Eight threads are asked for, twice. The first two jobs wait for each other, so one token must be taken each time.
const CROWD: &str = r#"use std::sync::atomic::{AtomicU32, Ordering::SeqCst};
    let (running, most, meeting) = (AtomicU32::new(0), AtomicU32::new(0), std::sync::Barrier::new(2));
    for _ in 0..2 {
        facc_kernels::parallel::map_widely(8, (0..16).collect(), |job: u32| {
            most.fetch_max(running.fetch_add(1, SeqCst) + 1, SeqCst);
            if job < 2 { meeting.wait(); }
            std::thread::sleep(std::time::Duration::from_millis(10));
            running.fetch_sub(1, SeqCst);
        });
    }
    println!("cargo:rustc-env=MOST={most:?}");"#;

#[test]
fn the_thread_pool_stays_within_cargos_jobs() {
    let project = Project::new("jobserver", CROWD);
    let kernels = crate::project::checkout().join("facc-kernels");
    project
        .manifest("", &format!("facc-kernels.path = {kernels:?}"))
        .write("src/main.rs", r#"fn main() { print!(env!("MOST")); }"#);

    let run = project.run(&[("CARGO_BUILD_JOBS", "2")]);
    assert_eq!(run.printed, "2", "{}", run.log);
}
