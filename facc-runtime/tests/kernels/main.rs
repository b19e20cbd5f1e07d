//! Compiles FACC's own kernels for each instruction set and compiler, and has `check.c` compare them with a plain DFT.

use facc_kernels::special::{self, Call, Layout};
use facc_kernels::{Isa, Precision, Unit, library};
use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;

const RUNTIME: &str = env!("CARGO_MANIFEST_DIR");

struct Build {
    folder: PathBuf,
    /// With the flags that every step has.
    compiler: &'static [&'static str],
}

fn output(command: &mut Command) -> String {
    let program = command.get_program().to_owned();
    let done = command
        .output()
        .unwrap_or_else(|error| panic!("cannot run {program:?}: {error}; run tools/install"));
    let [printed, complaint] =
        [&done.stdout, &done.stderr].map(|text| String::from_utf8_lossy(text).into_owned());
    assert!(
        done.status.success(),
        "{command:?}: {}\n{printed}{complaint}",
        done.status
    );
    printed
}

/// Every pair of layouts, sign and scale is in some call, on whole kernels and on passes, full and ragged.
fn calls() -> impl Iterator<Item = Call> {
    let layouts = [Layout::Pairs, Layout::Split, Layout::Reversed];
    let sizes = [16, 32, 64, 128, 256, 1024, 48, 120, 1000, 64, 512]
        .into_iter()
        .enumerate();
    sizes.flat_map(move |(index, points): (usize, usize)| {
        Precision::ALL.map(|precision| {
            let turn = if points.is_power_of_two() {
                index + 5 * precision as usize
            } else {
                0
            };
            let layouts = [layouts[turn % 3], layouts[turn / 3 % 3]];
            Call {
                points,
                precision,
                layouts,
                inverse: index % 2 == precision as usize,
                scaled: index % 3 == 1,
            }
        })
    })
}

impl Build {
    fn new(name: &str, compiler: &'static [&'static str]) -> Build {
        let build = Build {
            folder: Path::new(env!("CARGO_TARGET_TMPDIR")).join(name),
            compiler,
        };
        fs::create_dir_all(&build.folder).unwrap();
        library::SOURCES
            .iter()
            .for_each(|(name, text)| fs::write(build.folder.join(name), text).unwrap());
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

    fn generated(&self, name: &str, text: &str) -> String {
        fs::write(self.folder.join(format!("{name}.c")), text).unwrap();
        output(
            self.command()
                .args(library::flags(self.compiler[0] == "clang"))
                .args(["-c", &format!("{name}.c")]),
        );
        format!("{name}.o")
    }

    fn planner(&self) -> Vec<String> {
        let own = ["choose", "convolution", "passes", "plan", "roots"];
        let files = own.map(|name| format!("{RUNTIME}/c/dft/native/{name}.c"));
        output(
            self.command()
                .args(["-c", "-O2", "-Wall", "-Werror", "estimate.c", "layout.c"])
                .args(files),
        );
        own.iter()
            .chain(&["estimate", "layout"])
            .map(|name| format!("{name}.o"))
            .collect()
    }

    /// Runs the checks once for each instruction set, on a machine that has no wider one. Gives the objects.
    fn check(&self, isas: &[Isa], runner: &[&str], most: &str) -> Vec<String> {
        let mut objects = self.planner();
        output(
            self.command()
                .args(["-c", "-O1", &format!("{RUNTIME}/tests/kernels/check.c")]),
        );
        let wishes = special::file("library", isas, &calls().collect(), &special::Tuned::new());
        let wishes = wishes.map(|text| self.generated("wishes", &text));
        for (index, &isa) in isas.iter().enumerate() {
            let units = Precision::ALL.map(|precision| Unit { isa, precision });
            objects
                .extend(units.map(|unit| self.generated(&unit.name(), &library::codelets(unit))));
            let listing = self.generated("index", &library::index(&isas[..=index]));
            output(
                self.command()
                    .args(&objects)
                    .args(&wishes)
                    .args([&listing, "check.o", "-lm", "-o", "check"]),
            );
            let printed = output(
                Command::new(runner[0])
                    .args(&runner[1..])
                    .arg(self.folder.join("check"))
                    .arg(most),
            );
            let is_absent = printed == "absent\n"
                && !self.compiler.contains(&"-DFACC_GENERIC")
                && isa != Isa::Neon;
            let has_none = printed.contains(" 0 specialised") && isa > Isa::Sse2;
            assert!(
                is_absent || (printed.contains("checks") && !has_none),
                "{isa:?}: {printed}"
            );
        }
        objects
    }
}

#[test]
#[cfg(target_arch = "x86_64")]
fn gcc_on_each_width_that_the_machine_has() {
    Build::new("gcc", &["gcc"]).check(
        Isa::of_target("x86_64-unknown-linux-gnu"),
        &["env"],
        "262144",
    );
}

#[test]
#[cfg(target_arch = "x86_64")]
fn clang_on_each_width_that_the_machine_has() {
    Build::new("clang", &["clang"]).check(
        Isa::of_target("x86_64-unknown-linux-gnu"),
        &["env"],
        "4096",
    );
}

#[test]
fn the_widest_vectors_on_any_machine() {
    Build::new("generic", &["clang", "-DFACC_GENERIC"]).check(
        &[Isa::Plain, Isa::Avx512],
        &["env"],
        "4096",
    );
}

#[test]
fn neon_under_emulation_and_without_a_c_library() {
    let build = Build::new(
        "neon",
        &["aarch64-linux-gnu-gcc", "-static", "-fno-stack-protector"],
    );
    let objects = build.check(
        Isa::of_target("aarch64-unknown-linux-gnu"),
        &["qemu-aarch64"],
        "1024",
    );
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
