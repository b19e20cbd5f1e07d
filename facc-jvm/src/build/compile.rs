//! Compiles the agent's Java and its library.

use super::tools::run;
use super::transforms::Replaced;
use super::{Request, Synthesised};
use crate::agent::{self, Files, Route, Target};
use crate::classpath::{ClassPath, RDD};
use crate::{c, fft};
use anyhow::Result;
use facc_kernels::parallel;
use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;

/// Java's integers wrap, and it never fuses a product with a sum.
pub const JAVA_ARITHMETIC: [&str; 2] = ["-fwrapv", "-ffp-contract=off"];

const LANE_FLAGS: [&str; 4] = ["-O2", "-fno-strict-aliasing", "-fno-math-errno", "-w"];

/// The function that each copy of the kernels defines, and its flags.
const LANE_TARGETS: &[(&str, &[&str])] = &[
    ("facc_run_baseline", &[]),
    #[cfg(target_arch = "x86_64")]
    ("facc_run_avx2", &["-mavx2", "-mpopcnt"]),
    #[cfg(target_arch = "x86_64")]
    (
        "facc_run_avx512",
        &[
            "-mavx512f",
            "-mavx512dq",
            "-mavx512bw",
            "-mavx512vl",
            "-mpopcnt",
            "-mprefer-vector-width=512",
        ],
    ),
];

/// The agent's class files.
pub fn java(
    request: &Request,
    path: &ClassPath,
    routes: &[Route],
    has_spark: bool,
) -> Result<Files> {
    let folder = request.new_folder("java")?;
    let generated = agent::generated_source(routes);
    let mut sources = agent::SOURCES.to_vec();
    sources.push(("Generated", &generated));
    if has_spark {
        sources.extend(agent::SPARK_SOURCES);
    }

    let mut javac = request.tools.jdk_tool("javac");
    javac.args([
        "-J-XX:TieredStopAtLevel=1",
        "-J-XX:+UseSerialGC",
        "--release",
        "11",
        "-proc:none",
    ]);
    // The last lint is about the annotations in Spark's own class files.
    javac
        .args(["-Xlint:all", "-Werror", "-Xlint:-classfile", "-d"])
        .arg(&folder);

    let mut libraries = vec![folder.as_path()];
    libraries.extend(
        ["scala/Tuple2", RDD]
            .iter()
            .filter_map(|class| path.jar_of(class)),
    );
    javac.arg("-cp").arg(std::env::join_paths(libraries)?);
    for (class, text) in sources {
        let file = folder.join(format!("{class}.java"));
        fs::write(&file, text)?;
        javac.arg(file);
    }
    run(&mut javac)?;

    let mut files = Files::new();
    for entry in fs::read_dir(folder.join("facc"))? {
        let entry = entry?;
        files.insert(
            entry.file_name().to_string_lossy().into(),
            fs::read(entry.path())?,
        );
    }
    Ok(files)
}

/// The shared library. The transforms are the first routes.
pub fn library(request: &Request, routes: &[Route], transforms: &[Replaced]) -> Result<Vec<u8>> {
    let mut objects = Objects {
        request,
        folder: request.new_folder("library")?,
        commands: Vec::new(),
        files: Vec::new(),
    };
    objects.add_kernels(routes)?;
    objects.add_transforms(transforms)?;

    let Objects {
        commands,
        files,
        folder,
        ..
    } = objects;
    for result in parallel::map(request.tools.jobs, commands, |mut command| {
        run(&mut command)
    }) {
        result?;
    }

    // Only the methods for Java are visible, and the library's symbols never give way to another's.
    let (library, exports) = (folder.join("libfacc.so"), folder.join("exports"));
    fs::write(&exports, "{ global: Java_*; local: *; };\n")?;
    let mut link = request.tools.c_compiler.command();
    link.args([
        "-shared",
        "-s",
        "-Wl,-z,defs",
        "-Xlinker",
        "--version-script",
        "-Xlinker",
    ])
    .arg(exports);
    run(link
        .args(files)
        .args(["-lm", "-lpthread", "-o"])
        .arg(&library))?;
    Ok(fs::read(library)?)
}

struct Objects<'r> {
    request: &'r Request,
    folder: PathBuf,
    commands: Vec<Command>,
    /// What the linker is given.
    files: Vec<PathBuf>,
}

impl Objects<'_> {
    fn write(&self, name: &str, text: &str) -> Result<PathBuf> {
        let file = self.folder.join(name);
        fs::write(&file, text)?;
        Ok(file)
    }

    /// Gives the command, for more flags.
    fn add(&mut self, mut command: Command, source: &Path) -> &mut Command {
        let object = self.folder.join(format!("{}.o", self.commands.len()));
        command
            .args(["-c", "-fPIC", "-I"])
            .arg(self.request.headers());
        command.arg(source).arg("-o").arg(&object);
        self.files.insert(0, object);

        self.commands.push(command);
        self.commands.last_mut().expect("it was just added")
    }

    fn add_kernels(&mut self, routes: &[Route]) -> Result<()> {
        let (mut maps, mut folds) = (Vec::new(), Vec::new());
        for (number, route) in routes.iter().enumerate() {
            if let Target::Function(function, translation) = route.target {
                let list = if function.is_fold() {
                    &mut folds
                } else {
                    &mut maps
                };
                list.push((number, &translation.kernel));
            }
        }

        let maps = self.write("maps.c", &c::lanes::file(&maps))?;
        let folds = self.write("folds.c", &c::lanes::file(&folds))?;
        let mut copies: Vec<_> = LANE_TARGETS
            .iter()
            .map(|(name, flags)| (&maps, *name, *flags))
            .collect();
        copies.push((&folds, "facc_run_folds", &["-DFACC_ONE_LANE"]));
        for (source, name, flags) in copies {
            let command = self.add(self.request.tools.clang.command(), source);
            command.args(JAVA_ARITHMETIC).args(LANE_FLAGS).args(flags);
            command.arg(format!("-DFACC_RUN={name}"));
        }

        let include = self.request.tools.jdk.join("include");
        let glue = self.write("glue.c", c::GLUE)?;
        let command = self.add(self.request.tools.c_compiler.command(), &glue);
        command
            .args(["-O2", "-I"])
            .arg(&include)
            .arg("-I")
            .arg(include.join("linux"));
        Ok(())
    }

    fn add_transforms(&mut self, transforms: &[Replaced]) -> Result<()> {
        let compiler = &self.request.tools.c_compiler;
        let mut listed = Vec::new();
        for (number, one) in transforms.iter().enumerate() {
            listed.push((number, &one.candidate, &one.source, &*one.adapter.symbol));

            let Synthesised {
                include, kernels, ..
            } = &*one.library;
            let command = self.add(compiler.command(), &one.adapter.source);
            command.args(["-O2", "-I"]).arg(include);
            command.args(
                kernels
                    .iter()
                    .map(|(symbol, _)| format!("-DFACC_KERNELS={symbol}")),
            );

            if one.source.largest_plan.is_none() {
                let rename = format!("-D{0}={0}_original", one.source.symbol);
                self.add(compiler.command(), &one.file)
                    .args(JAVA_ARITHMETIC)
                    .args(["-O1", &rename]);
            }
        }

        let glue = self.write("transforms.c", &fft::glue(&listed))?;
        self.add(compiler.command(), &glue)
            .args(JAVA_ARITHMETIC)
            .arg("-O1");

        // Archives come last.
        let kernels = transforms
            .iter()
            .filter_map(|one| Some(&one.library.kernels.as_ref()?.1));
        for file in kernels.chain(transforms.first().map(|one| &one.library.runtime)) {
            if !self.files.contains(file) {
                self.files.push(file.clone());
            }
        }
        Ok(())
    }
}
