//! Tests hooked loops where they stand, as the user's compiler builds them with the user's flags.
//!
//! A copy of the unit gets a way to each loop that skips the code before it: a `goto` in C, and a lambda in C++. There the
//! loop's variables are hidden by new ones, which `trial.c` fills. Nothing else of the unit is run.

use super::hooks::{self, Hooks, type_name};
use super::{Fusing, Place, script};
use crate::analysis::sums::{Nest, Source};
use crate::frontend::c::clang;
use crate::frontend::c::probe::Platform;
use crate::ir::source::Class;
use facc_core::patch::{Inclusion, Insertion, Patch};
use facc_core::request::Request;
use facc_core::toolchain::{self, Compilation, Language};
use facc_core::{error, text};
use std::fs::File;
use std::path::{Path, PathBuf};
use std::process::Command;
use std::sync::OnceLock;

const DECLARATIONS: &str = "extern int facc_test_wanted;\n\
    void facc_test_enrol(int, void (*)(void)), facc_test_leave(void), facc_test_function(int, void *);\n\
    void *facc_test_variable(int), *facc_test_room(int);\n\
    void facc_test_place(int, void *), facc_test_fetch(int, const void *, long, long);\n";

/// Naming `enrol` makes a constructor that hands a lambda to `trial.c`. Its closure holds `this` at most.
const ENROLMENT: &str = "template <class T> struct facc_test_bare { typedef T type; };\n\
    template <class T> struct facc_test_bare<T &> { typedef T type; };\n\
    template <class T> struct facc_test_bare<T &&> { typedef T type; };\n\
    struct facc_test_entry { facc_test_entry(int test, void (*start)()) { facc_test_enrol(test, start); } };\n\
    template <class facc_lambda, int facc_test> struct facc_test_of {\n\
    static void start() { (*(facc_lambda *)facc_test_variable(0))(); }\n\
    static facc_test_entry enrol; };\n\
    template <class facc_lambda, int facc_test> facc_test_entry facc_test_of<facc_lambda, facc_test>::enrol\n\
    __attribute__((init_priority(101), used)) (facc_test, start);\n";

/// A hooked loop, and its compiled adapter.
pub(crate) struct Subject<'s> {
    pub nest: &'s Nest,
    pub hooks: &'s Hooks,
    pub place: &'s Place,
    /// The text of the loop, and its file as the unit's inclusions name it.
    pub text: &'s str,
    pub file: &'s str,
    /// The name of its function, and how many parameters that has if all are plain numbers or pointers.
    pub function: &'s str,
    pub parameters: Option<usize>,
    pub conditions: &'s [String],
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum Verdict {
    /// With the number of cases in which the adapter ran.
    Agrees(usize),
    Differs,
}

/// Where one unit's loops are tested.
pub(crate) struct Bench<'b> {
    pub request: &'b Request,
    pub platform: &'b Platform,
    pub unit: &'b Compilation,
    pub inclusions: &'b [Inclusion],
    /// See `Arithmetic::condition`.
    pub condition: &'b str,
    /// What the names of its files start with.
    pub stem: PathBuf,
}

fn write(path: &Path, contents: impl AsRef<[u8]>) -> Result<(), String> {
    error::write(path, contents).map_err(|error| error.to_string())
}

impl Bench<'_> {
    fn is_cpp(&self) -> bool {
        self.unit.language == Language::Cpp
    }

    /// Compiles the copy of the unit in which these loops can be started. None of them may lie in another, or call one.
    pub fn compile(&self, subjects: &[Subject]) -> Result<PathBuf, String> {
        let all: Vec<&Hooks> = subjects.iter().map(|it| it.hooks).collect();
        let mut patch = hooks::patch(&all, self.condition, self.is_cpp());
        patch.before += &if self.is_cpp() {
            format!("extern \"C\" {{\n{DECLARATIONS}}}\n{ENROLMENT}")
        } else {
            DECLARATIONS.into()
        };
        for (test, subject) in subjects.iter().enumerate() {
            self.add_way_in(subject, test, &mut patch);
        }

        let file = toolchain::argument(&self.unit.file);
        let copy = patch.write_unchecked(&file.to_string_lossy(), self.inclusions, &self.stem)?;
        let object = self.stem.with_extension("o");
        let mut command = self.platform.unit(self.unit).compiling(&copy, &object);
        command.args(["-g0", "-Wno-return-type", "-Wno-return-mismatch"]);
        if !self.request.tools.is_clang {
            // The rest of the unit is then not compiled.
            command.arg("-fwhole-program");
        }
        toolchain::run(&mut command)?;
        Ok(object)
    }

    /// Where the compiler fuses in the unit as it is, and in the unit with these hooks.
    pub fn fusing(&self, hooks: &[&Hooks]) -> Result<[Fusing; 2], String> {
        let file = toolchain::argument(&self.unit.file);
        let patch = hooks::patch(hooks, self.condition, self.is_cpp());
        let copy = patch.write_unchecked(&file.to_string_lossy(), self.inclusions, &self.stem)?;

        let read = |source| {
            let assembly = self.stem.with_extension("s");
            let mut command = self.platform.unit(self.unit).compiling(source, &assembly);
            toolchain::run(command.args(["-S", "-g1", "-w"]))?;
            let text = std::fs::read(assembly).map_err(|error| error.to_string())?;
            Ok::<_, String>(Fusing::read(&String::from_utf8_lossy(&text)))
        };
        Ok([read(&self.unit.source())?, read(&copy)?])
    }

    fn add_way_in(&self, subject: &Subject, test: usize, patch: &mut Patch) {
        let (before, after) = script::around_loop(subject.nest, subject.text, self.is_cpp());
        let is_own: String = subject
            .conditions
            .iter()
            .map(|it| format!("{it} && "))
            .collect();
        let at = |at: usize, text: String| Insertion {
            file: subject.file.into(),
            at,
            text,
        };
        let bytes = &subject.place.bytes;

        if self.is_cpp() {
            let captures = if script::has_this(subject.nest) {
                "this"
            } else {
                ""
            };
            let enrol = format!(
                "(void)&facc_test_of<decltype(facc_lambda), ({is_own}1) ? {test} : -1>::enrol;"
            );
            patch.insertions.insert(
                0,
                at(
                    bytes.start,
                    format!(" {{ auto facc_lambda = [{captures}]() {{ {before}"),
                ),
            );
            patch
                .insertions
                .push(at(bytes.end, format!(" {after}}}; {enrol} }} ")));
            return;
        }

        // gcc lets only a computed jump pass an array whose length is a variable.
        let is_wasm = self.request.environment.target.starts_with("wasm");
        let jump = if self.request.tools.is_clang {
            format!("facc_test{test}")
        } else {
            format!("*({{ void *volatile to = &&facc_test{test}; to; }})")
        };
        let entry = format!(
            " if ({is_own}facc_test_wanted == {test}) {{ facc_test_wanted = -1; goto {jump}; }} "
        );
        let leave = if is_wasm {
            "return;"
        } else {
            "facc_test_leave(); __builtin_unreachable();"
        };
        patch.insertions.insert(
            0,
            at(bytes.start, format!(" {{ facc_test{test}:; {{ {before}")),
        );
        patch.insertions.insert(0, at(subject.place.opening, entry));
        patch
            .insertions
            .push(at(bytes.end, format!(" {after}{leave} }} }} ")));
        patch.after += &starter(subject, test);
    }

    /// Links that copy with its loops' adapters.
    pub fn link(
        &self,
        subjects: &[Subject],
        object: &Path,
        adapters: &[PathBuf],
    ) -> Result<PathBuf, String> {
        let program = self.stem.with_extension("exe");
        let mut link = self.platform.tools.own();
        link.args(["-w", "-o"])
            .arg(&program)
            .arg(object)
            .args(adapters)
            .arg(self.driver()?);
        link.args(self.stand_ins(subjects)?)
            .arg(&self.request.environment.runtime.archive);
        if self.is_cpp() {
            link.args(clang::cpp_library(self.request).unwrap_or_default());
        }

        // Only code that is never run needs the other units.
        link.args(["-lm", "-Wl,--gc-sections"]);
        link.args(match &self.request.environment.target {
            target if target.contains("windows") => ["-static", "-Wl,--noinhibit-exec"],
            target if target.starts_with("wasm") => {
                ["-Wl,--allow-undefined", "-Wl,-z,stack-size=1048576"]
            }
            _ => ["-no-pie", "-Wl,--unresolved-symbols=ignore-all"],
        });
        toolchain::run(&mut link)?;
        Ok(program)
    }

    /// The object of `trial.c`, which is the same for all the libraries of a build.
    fn driver(&self) -> Result<PathBuf, String> {
        static OBJECT: OnceLock<Result<PathBuf, String>> = OnceLock::new();
        let compile = || {
            let source = self.request.environment.out_dir.join("facc/.sums/trial.c");
            write(&source, include_str!("trial.c"))?;
            write(&source.with_file_name("wasi.mjs"), include_str!("wasi.mjs"))?;
            let mut command = self.platform.tools.own();
            command
                .args(["-c", "-w", "-O1", "-std=gnu11", "-o"])
                .arg(source.with_extension("o"))
                .arg(&source);
            toolchain::run(&mut command)?;
            Ok(source.with_extension("o"))
        };
        OBJECT.get_or_init(compile).clone()
    }

    /// C for the globals that the loops use and that another unit defines.
    fn stand_ins(&self, subjects: &[Subject]) -> Result<Option<PathBuf>, String> {
        let mut symbols = std::collections::BTreeSet::new();
        for source in subjects.iter().flat_map(|it| &it.nest.sources) {
            if let Source::Global {
                symbol,
                bytes: None,
                ..
            } = source
            {
                symbols.insert(symbol);
            }
        }

        let mut source = String::new();
        for (index, symbol) in symbols.into_iter().enumerate() {
            let (bytes, name) = (Nest::MOST_BYTES, text::c_string(symbol));
            source += &format!(
                "__attribute__((weak, aligned(64))) char facc_absent{index}[{bytes}] __asm__({name});\n"
            );
        }
        if source.is_empty() {
            return Ok(None);
        }
        let file = self.stem.with_extension("absent.c");
        write(&file, source)?;
        Ok(Some(file))
    }

    /// The input with which the program times one of its loops.
    pub fn race(subject: &Subject, test: usize) -> String {
        let mut cases = subject.nest.cases.clone();
        cases.sort_by_key(|it| it.work);
        cases.dedup_by_key(|it| it.work);
        cases.iter().fold("1\n".into(), |all, case| {
            all + &script::line(subject.nest, case, test, true)
        })
    }

    /// Runs all the cases. One in which the original crashes or hangs is no valid call, and does not count.
    pub fn run(
        &self,
        subjects: &[Subject],
        program: &Path,
        is_exact: bool,
    ) -> Result<Vec<Verdict>, String> {
        let mut waiting = Vec::new();
        for (test, subject) in subjects.iter().enumerate() {
            waiting.extend(
                subject
                    .nest
                    .cases
                    .iter()
                    .map(|case| (test, script::line(subject.nest, case, test, is_exact))),
            );
        }

        let mut verdicts = vec![Verdict::Agrees(0); subjects.len()];
        while !waiting.is_empty() {
            let printed = self.run_once(
                program,
                waiting.iter().fold("0\n".into(), |all, it| all + &it.1),
            )?;
            let answers: Vec<&str> = printed
                .split('\n')
                .map(str::trim)
                .take(waiting.len())
                .collect();
            for ((test, _), answer) in waiting.drain(..answers.len()).zip(answers) {
                verdicts[test] = match (verdicts[test], answer.split_once('=')) {
                    (Verdict::Agrees(count), Some((_, taken))) => {
                        Verdict::Agrees(count + usize::from(taken != "0"))
                    }
                    (verdict, None) if answer.is_empty() || answer.ends_with('o') => verdict,
                    _ => Verdict::Differs,
                };
            }
        }
        Ok(verdicts)
    }

    fn run_once(&self, program: &Path, input: String) -> Result<String, String> {
        let file = self.stem.with_extension("cases");
        write(&file, input)?;

        let mut words: Vec<PathBuf> = self.platform.runner.iter().map(PathBuf::from).collect();
        if self.request.environment.target.starts_with("wasm") {
            words.push(self.driver()?.with_file_name("wasi.mjs"));
        }
        words.push(program.into());
        let mut command = Command::new(&words[0]);
        command.args(&words[1..]).current_dir(self.request.work());
        let output = File::open(file).and_then(|input| command.stdin(input).output());
        Ok(String::from_utf8_lossy(&output.map_err(|error| error.to_string())?.stdout).into())
    }
}

/// A function of C that calls the loop's function. Its integers matter, since they may be the lengths of an array's rows.
fn starter(subject: &Subject, test: usize) -> String {
    let name = subject.function;
    let mut arguments = Vec::new();
    for position in 0..subject.parameters.unwrap_or(0) {
        arguments.push(match script::integer_parameter(subject.nest, position) {
            Some((variable, ty)) => format!("*({} *)facc_test_variable({variable})", type_name(ty)),
            None => "0".into(),
        });
    }

    let pointer = match subject.parameters {
        Some(_) => format!("__typeof__(({name})) *volatile facc_host = ({name})"),
        None => format!("void (*volatile facc_host)(void) = (void (*)(void))({name})"),
    };
    let call = format!("facc_host({})", arguments.join(", "));
    format!(
        "static void facc_start{test}(void) {{ {pointer}; {call}; }}\n\
         __attribute__((constructor(101))) static void facc_enrol{test}(void) {{ facc_test_enrol({test}, facc_start{test}); }}\n"
    )
}

/// How many parameters a function has, if the source shows each to be a plain number or pointer.
pub(crate) fn plain_parameters(
    function: &crate::ir::source::FunctionSource,
    in_ir: usize,
) -> Option<usize> {
    let parameters = function
        .of_allocas
        .values()
        .filter(|it| it.parameter.is_some());
    let classes: Vec<Class> = parameters.map(|it| it.class).collect();
    (classes.len() == in_ir && classes.iter().all(|it| *it == Class::Scalar)).then_some(in_ir)
}
