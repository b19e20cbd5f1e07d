//! The runtime's C must be C11 with no extension that Microsoft's compiler lacks. clang stands in for that compiler here,
//! under its name, and with headers whose vectors have no operators.

#[expect(dead_code, reason = "boards and headers are not compiled here")]
#[path = "../../build/files.rs"]
mod files;

use facc_kernels::special::{self, Call, Layout, Tuned};
use facc_kernels::{Dialect, Family, Plan, Precision, library};
use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;

const RUNTIME: &str = env!("CARGO_MANIFEST_DIR");
const EXTENSIONS: [&str; 5] = [
    "__attribute__",
    "__builtin_",
    "__asm",
    "__atomic_",
    "__typeof",
];

fn sources(folder: &Path) -> Vec<PathBuf> {
    let isas = Dialect::new("x86_64-pc-windows-msvc", "sse2", Family::Msvc).isas;
    let call = Call {
        points: 64,
        precision: Precision::F32,
        layouts: [Layout::Pairs; 2],
        inverse: false,
        scaled: false,
    };
    let tuned = Tuned::from([((64, Precision::F32), Some(Plan::Dense(isas[1])))]);

    let mut generated: Vec<(String, String)> = library::SOURCES
        .iter()
        .map(|(name, text)| (name.to_string(), text.to_string()))
        .collect();
    generated.push(("index.c".into(), library::index(isas)));
    generated.push((
        "special.c".into(),
        special::file("library", isas, &[call].into(), &tuned).unwrap(),
    ));
    for set in library::Set::ALL {
        for precision in Precision::ALL {
            generated.push((
                set.stem(precision) + ".c",
                library::codelets(set, precision, isas),
            ));
        }
    }

    fs::create_dir_all(folder).unwrap();
    let mut sources = Vec::new();
    for (name, text) in generated {
        fs::write(folder.join(&name), text).unwrap();
        sources.extend(name.ends_with(".c").then(|| folder.join(name)));
    }
    let own = [
        files::EVERYWHERE,
        files::HOSTED,
        files::NATIVE_PLANNER,
        files::NATIVE_GLUE,
        &[files::NO_BACKEND],
    ];
    sources.extend(
        own.concat()
            .iter()
            .map(|file| Path::new(RUNTIME).join(file)),
    );
    sources
}

fn clang(folder: &Path, flags: &str, sources: &[PathBuf]) -> String {
    let mut command = Command::new("clang");
    command.args(
        "--target=x86_64-pc-windows-msvc -U__clang__ -std=c11 -nostdlibinc -DFACC_NATIVE=2"
            .split(' '),
    );
    command.args(["tests/msvc", files::LIBC].map(|it| format!("-isystem{RUNTIME}/{it}")));
    command
        .arg(format!("-I{RUNTIME}/include"))
        .arg("-I")
        .arg(folder);

    let output = command
        .args(flags.split(' '))
        .args(sources)
        .output()
        .unwrap();
    assert!(
        output.status.success(),
        "{}",
        String::from_utf8_lossy(&output.stderr)
    );
    String::from_utf8(output.stdout).unwrap()
}

#[test]
fn the_runtime_is_c_for_microsofts_compiler() {
    let folder = Path::new(env!("CARGO_TARGET_TMPDIR")).join("msvc");
    let sources = sources(&folder);
    let strictly = "-fsyntax-only -pedantic-errors -Werror=vla -Wno-language-extension-token -Wno-empty-translation-unit";
    clang(&folder, strictly, &sources);

    let mut is_own = true;
    for line in clang(&folder, "-E", &sources).lines() {
        if line.starts_with("# ") {
            is_own = !line.ends_with(" 3");
        }
        // The standard macro `offsetof` is clang's here.
        let code = line.replace("__builtin_offsetof", "");
        assert!(
            !is_own || !EXTENSIONS.iter().any(|word| code.contains(word)),
            "{line}"
        );
    }
}
