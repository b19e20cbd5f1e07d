//! Libraries that CMake or make builds, in ways that FACC must follow or leave alone.

use crate::project::{FFT, MAIN, Project};
use std::fs;

const CMAKE: &str = r#"let out = std::env::var("OUT_DIR").unwrap();
    for arguments in [&["-S", "vendor", "-B", &out][..], &["--build", &out]] {
        assert!(std::process::Command::new("cmake").args(arguments).status().unwrap().success());
    }
    if std::path::Path::new("no-commands").exists() {
        let _ = std::fs::remove_file(format!("{out}/compile_commands.json"));
    }
    facc_build::Build::from_project(&out).everywhere().compile("fft");
    println!("cargo:rustc-link-search={out}\ncargo:rustc-link-lib=static=dsp");"#;

/// As for MinGW, the include path is in a response file. The forced header lies on that path.
const LISTS: &str = r#"cmake_minimum_required(VERSION 3.13)
project(dsp C)
set(CMAKE_EXPORT_COMPILE_COMMANDS ON)
set(CMAKE_POSITION_INDEPENDENT_CODE ON)
set(CMAKE_C_USE_RESPONSE_FILE_FOR_INCLUDES ON)
file(GLOB sources CONFIGURE_DEPENDS *.c)
add_library(dsp STATIC ${sources})
target_include_directories(dsp PRIVATE "my headers")
target_compile_options(dsp PRIVATE -Wall -Werror "SHELL:-include compat.h")
target_compile_definitions(dsp PRIVATE RATE=8000)
"#;

#[track_caller]
fn prints(project: &Project, rate: &str) -> String {
    let run = project.run(&[]);
    assert_eq!(run.printed, format!("{rate} bin 5: 64.0\n"), "{}", run.log);
    run.log
}

#[test]
fn a_cmake_project_is_followed_and_never_stale() {
    let project = Project::new("followed", CMAKE);
    with_rate(&project).write("vendor/CMakeLists.txt", LISTS);
    project.write("vendor/my headers/compat.h", "#define UNIT 1\n");
    project.write(
        "vendor/fft.c",
        format!("{FFT}extern int unit;\nint unit = UNIT;\n"),
    );
    project.write("vendor/rate.c", "int rate(void) { return RATE; }\n");
    // A target folder in the package changes at every build.
    project.write("target/log", "");
    assert!(!prints(&project, "8000").contains("facc: "));
    assert!(project.output("../compile_commands.json").contains(" @"));
    project.assert_accelerated();
    assert!(!prints(project.write("target/log", "more"), "8000").contains("Compiling"));

    // A list of dependencies that lacks the header, as an earlier build might leave it.
    let objects = project.outputs().join("../CMakeFiles/dsp.dir");
    fs::write(
        objects.join("fft.c.o.d"),
        format!("fft.c.o: {}/vendor/fft.c\n", project.folder.display()),
    )
    .unwrap();
    prints(
        project.write("vendor/CMakeLists.txt", format!("{LISTS}\n")),
        "8000",
    );
    let watched = project.output("../../output");
    assert!(watched.contains("my headers/compat.h"), "{watched}");

    // As under the generators for Visual Studio and Xcode. What the last run put into the archive is taken out again.
    project
        .write("no-commands", "")
        .write("vendor/CMakeLists.txt", LISTS);
    let log = prints(&project, "8000");
    assert!(
        log.contains("the C was built as it is") && log.contains("has no compile_commands.json"),
        "{log}"
    );
    let archive = fs::read(project.outputs().join("../libdsp.a")).unwrap();
    assert!(!String::from_utf8_lossy(&archive).contains("facc_followed"));

    prints(
        project.write("vendor/CMakeLists.txt", LISTS.replace("8000", "48000")),
        "48000",
    );
    assert!(prints(project.write("vendor/new.c", "int added;\n"), "48000").contains("Compiling"));
    assert!(objects.join("new.c.o").exists());
}

const MAKE: &str = r#"let (out, compiler) = (std::env::var("OUT_DIR").unwrap(), facc_build::c_compiler());
    let _ = std::fs::remove_dir_all(format!("{out}/vendor"));
    assert!(std::process::Command::new("cp").args(["-r", "vendor", &out]).status().unwrap().success());
    assert!(std::process::Command::new("make").args(["-C", &format!("{out}/vendor")]).env("CC", compiler).status().unwrap().success());
    facc_build::Build::from_project(&out).everywhere().compile("fft");
    println!("cargo:rustc-link-search={out}/vendor\ncargo:rustc-link-lib=static=dsp");"#;

#[test]
fn make_gets_the_targets_compiler() {
    let project = Project::new("crossed-make", MAKE);
    project.features("native").write(
        ".cargo/config.toml",
        "build.target = 'aarch64-unknown-linux-gnu'\n[target.aarch64-unknown-linux-gnu]\n\
        linker = 'aarch64-linux-gnu-gcc'\nrunner = 'qemu-aarch64 -L /usr/aarch64-linux-gnu'\n",
    );
    // The flag that says to compile is in a response file, which names another.
    project
        .write("vendor/flags", "-c\r\n@more\r\n")
        .write("vendor/more", "'-DNAME=\"a b\"'");
    let rules =
        "libdsp.a: fft.o\n\taarch64-linux-gnu-ar rcs $@ $^\nfft.o: fft.c\n\t$(CC) @flags $<\n";
    project.write("vendor/Makefile", rules).works(&[]);
    project.assert_accelerated();
}

/// The build folder is kept, so make adds to the archive that FACC has changed.
const KEPT_MAKE: &str = r#"let (out, compiler) = (std::env::var("OUT_DIR").unwrap(), facc_build::c_compiler());
    let rules = std::fs::canonicalize("vendor/Makefile").unwrap();
    let mut make = std::process::Command::new("make");
    make.args(["-C", &out, "-f"]).arg(&rules).env("VPATH", rules.parent().unwrap()).env("CC", compiler);
    assert!(make.status().unwrap().success());
    facc_build::Build::from_project(&out).everywhere().compile("fft");
    println!("cargo:rustc-link-search={out}\ncargo:rustc-link-lib=static=dsp");"#;

fn with_rate(project: &Project) -> &Project {
    let start = r#"extern "C" { fn rate() -> i32; } fn main() { print!("{} ", unsafe { rate() });"#;
    project.write("src/main.rs", MAIN.replace("fn main() {", start))
}

#[test]
fn a_thin_archive_stays_thin_and_is_never_stale() {
    let project = Project::new("thin", KEPT_MAKE);
    let rules = "libdsp.a: objects/fft.o objects/rate.o\n\tar rcsT $@ $?\n\
        objects/%.o: %.c\n\tmkdir -p objects && $(CC) -fPIC -c $< -o $@\n";
    with_rate(&project).write("vendor/Makefile", rules);

    for (rate, comment) in [("1", ""), ("2", ""), ("3", "/* new */")] {
        if rate != "2" {
            project.write("vendor/fft.c", format!("{FFT}{comment}"));
        }
        project.write(
            "vendor/rate.c",
            format!("int rate(void) {{ return {rate}; }}\n"),
        );
        assert!(!prints(&project, rate).contains("facc: "));
        project.assert_accelerated();

        let archive = fs::read(project.outputs().join("../libdsp.a")).unwrap();
        let symbols = String::from_utf8_lossy(&archive);
        assert!(symbols.starts_with("!<thin>") && symbols.contains("facc_thin"));
    }
}

#[test]
fn members_may_be_named_with_their_folders() {
    let project = Project::new("member-paths", MAKE);
    let rules = "libdsp.a: fft.c\n\tmkdir -p CMakeFiles/dsp.dir && $(CC) -fPIC -c $< -o CMakeFiles/dsp.dir/fft.c.obj\n\
        \tar rcsP $@ CMakeFiles/dsp.dir/fft.c.obj\n";
    project.write("vendor/Makefile", rules).works(&[]);
    project.assert_accelerated();
}

/// `TURN` comes only from the precompiled header, and `<turn.h>` only through a wrapped flag.
const PRECOMPILING_LISTS: &str = r#"cmake_minimum_required(VERSION 3.16)
set(CMAKE_C_COMPILER COMPILER)
project(dsp C)
set(CMAKE_EXPORT_COMPILE_COMMANDS ON)
set(CMAKE_POSITION_INDEPENDENT_CODE ON)
add_library(dsp STATIC fft.c)
target_precompile_headers(dsp PRIVATE all.h)
file(COPY turn.h DESTINATION made)
target_compile_options(dsp PRIVATE -O2 -Wp,-DUNUSED,-Imade "SHELL:-isysroot /")
"#;

#[test]
fn precompiled_headers_and_wrapped_flags_are_honoured() {
    for compiler in ["gcc", "clang"] {
        let project = Project::new(&format!("precompiled-{compiler}"), CMAKE);
        project
            .write(
                "vendor/CMakeLists.txt",
                PRECOMPILING_LISTS.replace(" COMPILER", &format!(" {compiler}")),
            )
            .write("vendor/all.h", "#include <math.h>\n#include <turn.h>\n")
            .write("vendor/turn.h", "#define TURN (2 * M_PI)\n")
            .write("vendor/fft.c", FFT.replace("M_PI", "(TURN / 2)"));
        let log = project.works(&[]);
        assert!(FFT.contains("M_PI") && !log.contains("facc: "), "{log}");
        project.assert_accelerated();
    }
}

#[test]
fn a_precompiled_header_with_macros_of_its_own_keeps_the_original() {
    let project = Project::new("precompiled-apart", MAKE);
    let rules = "libdsp.a: fft.c\n\tclang -fPIC -DRATE=2 -x c-header all.h -o all.pch\n\
        \tclang -fPIC -c fft.c -include-pch all.pch\n\tar rcs $@ fft.o\n\
        \techo '[{\"directory\": \"$(CURDIR)\", \"file\": \"fft.c\", \"command\": \"clang -fPIC -c fft.c -include-pch all.pch\"}]' >compile_commands.json\n";
    with_rate(&project)
        .write("vendor/Makefile", rules)
        .write("vendor/all.h", "#ifndef RATE\n#define RATE 1\n#endif\n")
        .write(
            "vendor/fft.c",
            format!("{FFT}int rate(void) {{ return RATE; }}\n"),
        );
    assert!(prints(&project, "2").contains("other code without its precompiled header"));
}
