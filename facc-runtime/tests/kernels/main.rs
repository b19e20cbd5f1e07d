//! Compiles FACC's own kernels for each instruction set and compiler, and has `check.c` compare them with a plain DFT.

#[expect(dead_code, reason = "only the planner is compiled here")]
#[path = "../../build/files.rs"]
mod files;

use facc_kernels::special::{self, Call, Layout};
use facc_kernels::{Dialect, Family, Isa, Precision, library};
use std::collections::BTreeSet;
use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;

const RUNTIME: &str = env!("CARGO_MANIFEST_DIR");

/// A folder in which one compiler builds the kernels.
struct Build {
    folder: PathBuf,
    /// The compiler, and the flags that every step has.
    compiler: &'static [&'static str],
}

fn output(command: &mut Command) -> String {
    let program = command.get_program().to_owned();
    let done = command
        .output()
        .unwrap_or_else(|error| panic!("cannot run {program:?}: {error}; run tools/install"));
    let printed = String::from_utf8_lossy(&done.stdout).into_owned();
    let complaint = String::from_utf8_lossy(&done.stderr);
    assert!(
        done.status.success(),
        "{command:?}: {}\n{printed}{complaint}",
        done.status
    );
    printed
}

/// Every pair of layouts, sign and scale is in some call, on whole kernels and on passes, full and ragged.
fn calls() -> BTreeSet<Call> {
    let sizes: [usize; 13] = [
        16, 32, 64, 128, 256, 1024, 48, 120, 1000, 64, 512, 2048, 512,
    ];
    let mut calls = BTreeSet::new();
    for (index, points) in sizes.into_iter().enumerate() {
        for precision in Precision::ALL {
            // Only powers of two have a bit-reversed order, so the other sizes stay interleaved.
            let choice = if points.is_power_of_two() {
                index + 5 * precision as usize
            } else {
                0
            };
            calls.insert(Call {
                points,
                precision,
                layouts: [Layout::ALL[choice % 3], Layout::ALL[choice / 3 % 3]],
                inverse: index % 2 == precision as usize,
                scaled: index % 3 == 1,
            });
        }
    }

    // Split arrays have twiddles of their own, with shared codelets and with inlined ones.
    for (points, inverse) in [(256, true), (1024, false), (1024, true)] {
        calls.insert(Call {
            points,
            precision: Precision::F32,
            layouts: [Layout::Split; 2],
            inverse,
            scaled: inverse,
        });
    }
    calls
}

fn isas_of(triple: &str) -> &'static [Isa] {
    Dialect::new(triple, "", Family::Gcc).isas
}

impl Build {
    fn new(name: &str, compiler: &'static [&'static str]) -> Build {
        let build = Build {
            folder: Path::new(env!("CARGO_TARGET_TMPDIR")).join(name),
            compiler,
        };
        fs::create_dir_all(&build.folder).unwrap();
        for (name, text) in library::SOURCES {
            fs::write(build.folder.join(name), text).unwrap();
        }
        build
    }

    fn command(&self) -> Command {
        let mut command = Command::new(self.compiler[0]);
        command
            .current_dir(&self.folder)
            .args(&self.compiler[1..])
            .arg("-I.");
        command.args([
            format!("-I{RUNTIME}/include"),
            format!("-I{RUNTIME}/c/dft/native"),
        ]);
        command
    }

    /// Compiles generated C, and returns its object.
    fn compile_generated(&self, name: &str, text: &str) -> PathBuf {
        let source = self.folder.join(format!("{name}.c"));
        fs::write(&source, text).unwrap();
        let flags = Family::of(self.compiler[0] == "clang", false).codelet_flags();
        output(self.command().args(flags).arg("-c").arg(&source));
        source.with_extension("o")
    }

    /// Compiles the hand-written C that plans and runs the kernels, and returns its objects.
    fn compile_planner(&self) -> Vec<PathBuf> {
        let mut sources = vec![PathBuf::from("estimate.c"), PathBuf::from("layout.c")];
        for file in files::NATIVE_PLANNER
            .iter()
            .chain([&files::ROOTS, &files::PROCESSOR])
        {
            sources.push(Path::new(RUNTIME).join(file));
        }
        output(
            self.command()
                .args(["-c", "-O2", "-Wall", "-Werror"])
                .args(&sources),
        );

        let mut objects = Vec::new();
        for source in sources {
            objects.push(Path::new(source.file_name().unwrap()).with_extension("o"));
        }
        objects
    }

    /// Runs the checks up to `most_points` once for each instruction set, as if the machine had no wider one.
    /// Returns the objects of the planner and the codelets.
    fn check(&self, isas: &[Isa], runner: &str, most_points: usize) -> Vec<PathBuf> {
        let mut objects = self.compile_planner();
        output(
            self.command()
                .args(["-c", "-O1", &format!("{RUNTIME}/tests/kernels/check.c")]),
        );
        // Narrow vectors get no specialised kernels.
        let preferences = special::file("library", isas, &calls(), &special::Tuned::new())
            .unwrap_or("#include \"facc.h\"\nfacc_library library;\n".into());
        let preferences = self.compile_generated("preferences", &preferences);

        for set in library::Set::ALL {
            for precision in Precision::ALL {
                let text = library::codelets(set, precision, isas);
                objects.push(self.compile_generated(&set.stem(precision), &text));
            }
        }

        for (position, &isa) in isas.iter().enumerate() {
            let index = self.compile_generated("index", &library::index(&isas[..=position]));
            output(
                self.command()
                    .args(&objects)
                    .args([&preferences, &index])
                    .args(["check.o", "-lm", "-o", "check"]),
            );

            let program = self.folder.join("check");
            let printed = output(
                Command::new(runner)
                    .arg(program)
                    .arg(most_points.to_string()),
            );
            self.assert_checked(isa, &printed);
        }
        objects
    }

    /// A run must have made its checks, and used specialised kernels, unless the machine lacks the instruction set.
    fn assert_checked(&self, isa: Isa, printed: &str) {
        let may_be_absent = !self.compiler.contains(&"-DFACC_GENERIC") && isa != Isa::Neon;
        if may_be_absent && printed == "absent\n" {
            return;
        }
        assert!(printed.contains("checks"), "{isa:?}: {printed}");
        assert!(
            isa <= Isa::Sse2 || !printed.contains(" 0 specialised"),
            "{isa:?}: {printed}"
        );
    }
}

#[test]
#[cfg(target_arch = "x86_64")]
fn gcc_on_each_width_that_the_machine_has() {
    Build::new("gcc", &["gcc"]).check(isas_of("x86_64-unknown-linux-gnu"), "env", 262144);
}

#[test]
#[cfg(target_arch = "x86_64")]
fn clang_on_each_width_that_the_machine_has() {
    Build::new("clang", &["clang"]).check(isas_of("x86_64-unknown-linux-gnu"), "env", 4096);
}

#[test]
#[cfg(target_arch = "x86_64")]
fn the_intrinsics_that_microsofts_compiler_gets() {
    let build = Build::new("intrinsics", &["clang", "-DFACC_INTRINSICS"]);
    build.check(&[Isa::Plain, Isa::Sse2], "env", 4096);
}

#[test]
fn the_widest_vectors_on_any_machine() {
    Build::new("generic", &["clang", "-DFACC_GENERIC"]).check(
        &[Isa::Plain, Isa::Avx512],
        "env",
        4096,
    );
}

#[test]
fn neon_under_emulation_and_without_a_c_library() {
    let build = Build::new(
        "neon",
        &["aarch64-linux-gnu-gcc", "-static", "-fno-stack-protector"],
    );
    let objects = build.check(isas_of("aarch64-unknown-linux-gnu"), "qemu-aarch64", 1024);
    let program = format!("{RUNTIME}/tests/kernels/bare.c");
    output(
        build
            .command()
            .args([
                "-nostdlib",
                "-ffreestanding",
                &program,
                "index.o",
                "-o",
                "bare",
            ])
            .args(objects),
    );
    output(Command::new("qemu-aarch64").arg(build.folder.join("bare")));
}
