//! Builds the server, and the libraries that it loads.

use super::stage::{Kind, Stage};
use crate::frontend::c::clang;
use crate::harness::probe::{Entry, Launch, Library};
use crate::ir;
use crate::ir::{Pointee, Signature, Type};
use facc_core::request::Request;
use facc_core::toolchain::{Compilation, Language, Source};
use facc_core::{error, parallel, text, toolchain};
use std::path::{Path, PathBuf};
use std::process::Command;
use std::sync::OnceLock;

const SOURCES: [(&str, &str); 6] = [
    ("probe.h", include_str!("c/probe.h")),
    ("server.c", include_str!("c/server.c")),
    ("calls.c", include_str!("c/calls.c")),
    ("trace.c", include_str!("c/trace.c")),
    ("heap.c", include_str!("c/heap.c")),
    ("host.c", include_str!("c/host.c")),
];
const WRAPPED: &str = "malloc calloc realloc free memalign aligned_alloc posix_memalign facc2_allocate facc2_release facc2_run facc2_trial_adopt \
    _Znwm _Znam _ZdlPv _ZdaPv _ZdlPvm _ZdaPvm _Znwj _Znaj _ZdlPvj _ZdaPvj facc2_engine_end pthread_mutex_lock";
const SANITIZER: &str = "-fsanitize=address";

#[derive(Clone, Debug)]
pub(crate) struct Server {
    program: PathBuf,
    pub stage: Stage,
    /// Without the sanitizer, only overruns of the caller's buffers are seen.
    sanitized: bool,
}

/// A symbol that the server may call. Nothing else in a library is ever called.
pub(crate) struct Export {
    pub entry: Entry,
    pub symbol: String,
    pub parameters: Vec<Type>,
    pub result: Type,
}

impl Export {
    pub fn of(entry: Entry, symbol: String, signature: &Signature) -> Export {
        let parameters = signature
            .parameters
            .iter()
            .map(|slot| slot.kind.clone())
            .collect();
        Export {
            entry,
            symbol,
            parameters,
            result: signature.result.kind.clone(),
        }
    }

    /// A function that gives the address of something.
    pub fn accessor(entry: Entry, symbol: String) -> Export {
        Export {
            entry,
            symbol,
            parameters: Vec::new(),
            result: Type::Pointer(Pointee::default()),
        }
    }
}

fn write(path: &Path, contents: &str) -> Result<(), String> {
    error::write(path, contents).map_err(|error| error.to_string())
}

/// The runtime's C, compiled for the host by the list that lies beside its archive.
fn host_runtime(request: &Request, stage: &Stage, folder: &Path) -> Result<Vec<PathBuf>, String> {
    let runtime = &request.environment.runtime;
    let list = std::fs::read_to_string(runtime.archive.with_file_name("sources.txt"))
        .map_err(|error| error.to_string())?;
    let (flags, files): (Vec<&str>, Vec<&str>) =
        list.lines().partition(|line| line.starts_with('-'));
    let compile = |(index, file): (usize, &str)| {
        let (object, mut command) = (folder.join(format!("runtime{index}.o")), stage.tools.own());
        command
            .args(["-O0", "-c", "-w", "-I"])
            .arg(&runtime.include)
            .args(&flags);
        // The rest is only checked, and these compute the reference.
        command.args(
            ["passes.c", "portable.c"]
                .iter()
                .any(|name| file.ends_with(name))
                .then_some("-O1"),
        );
        command
            .args(request.environment.is_bare.then_some("-DFACC_BARE"))
            .arg(file)
            .arg("-o")
            .arg(&object);
        toolchain::run(&mut command).map(|_| object)
    };
    parallel::map(
        request.environment.jobs,
        files.into_iter().enumerate().collect(),
        compile,
    )
    .into_iter()
    .collect()
}

impl Server {
    /// The build script's one server on this stage: it depends on nothing that differs between its libraries.
    pub fn shared(request: &Request, stage: &Stage) -> Result<Server, String> {
        static SERVERS: [OnceLock<Result<Server, String>>; 2] = [OnceLock::new(), OnceLock::new()];
        let index = usize::from(stage.kind == Kind::Host);
        let folder = request
            .environment
            .out_dir
            .join(["facc/.probe", "facc/.host-probe"][index]);
        SERVERS[index]
            .get_or_init(|| Server::build(request, stage, &folder))
            .clone()
    }

    fn build(request: &Request, stage: &Stage, folder: &Path) -> Result<Server, String> {
        let runtime = &request.environment.runtime;
        SOURCES
            .iter()
            .try_for_each(|(name, text)| write(&folder.join(name), text))?;
        std::fs::create_dir_all(folder.join("empty")).map_err(|error| error.to_string())?;
        let mut compile = stage.tools.own();
        compile
            .args([
                "-O1",
                "-c",
                &format!("-DFACC_KERNELS_{}", runtime.kernels),
                "-I",
            ])
            .arg(&runtime.include);
        compile.args(request.environment.is_bare.then_some("-DFACC_BARE"));
        // One unit compiles sooner than several.
        write(
            &folder.join("all.c"),
            &SOURCES[1..]
                .iter()
                .map(|(name, _)| format!("#include \"{name}\"\n"))
                .collect::<String>(),
        )?;
        toolchain::run(
            compile
                .arg(folder.join("all.c"))
                .arg("-o")
                .arg(folder.join("all.o")),
        )?;
        let objects = if stage.kind == Kind::Host {
            host_runtime(request, stage, folder)?
        } else {
            vec![runtime.archive.clone()]
        };
        let link = |sanitized: bool| {
            let server = Server {
                program: folder.join("server"),
                stage: stage.clone(),
                sanitized,
            };
            let mut link = stage.tools.own();
            link.args(sanitized.then_some(SANITIZER))
                .arg("-rdynamic")
                .arg(folder.join("all.o"));
            link.args((stage.kind == Kind::Sibling).then_some("-no-pie"));
            link.arg("-Wl,--whole-archive").args(&objects).args([
                "-Wl,--no-whole-archive",
                "-ldl",
                "-lm",
            ]);
            link.args(if runtime.kernels == "fftw" {
                &["-lfftw3", "-lfftw3f"][..]
            } else {
                &[]
            });
            link.arg("-o").arg(&server.program);
            (server, link)
        };

        // Under an emulator each fork with the sanitizer's shadow memory would take seconds.
        if stage.runner.is_empty() {
            // The compiler may lack the sanitizer, and one that links may still not run on this kernel.
            let (server, mut command) = link(true);
            if toolchain::attempt(&mut command).is_ok()
                && server
                    .launch()
                    .command()
                    .output()
                    .is_ok_and(|it| it.status.success())
            {
                return Ok(server);
            }
        }
        let (server, mut command) = link(false);
        toolchain::run(&mut command)?;
        toolchain::run(&mut server.launch().command())?;
        Ok(server)
    }

    fn launch(&self) -> Launch {
        Launch {
            emulator: self.stage.runner.clone(),
            program: self.program.clone(),
        }
    }

    /// Compiles a source so that its steps are counted and its accesses checked.
    pub fn instrument(
        &self,
        request: &Request,
        unit: &Compilation,
        source: &Source,
        object: &Path,
    ) -> Result<(), String> {
        let mut command = self.stage.unit(unit).command(source);
        command.args([
            "-c",
            "-w",
            "-O1",
            "-g0",
            "-fPIC",
            "-fno-lto",
            "-ffunction-sections",
            "-fdata-sections",
        ]);
        command
            .arg("-fsanitize-coverage=trace-pc")
            .args(self.sanitized.then_some(SANITIZER));
        command.args(clang::option_macros(request, unit));
        toolchain::run(command.arg("-o").arg(object)).map(drop)
    }

    /// Compiles a source with clang so that each of its loads and stores is reported.
    pub fn trace(
        &self,
        request: &Request,
        unit: &Compilation,
        source: &Source,
        object: &Path,
    ) -> Result<(), String> {
        let text = object.with_extension("ll");
        if self.stage.kind == Kind::Host {
            return Err("its plans and tables can be traced only in the target's own code".into());
        }
        let macros = clang::option_macros(request, unit);
        let of_linking = macros
            .iter()
            .map(String::as_str)
            .filter(|flag| flag.to_uppercase().contains("__PI"));
        let flags = Vec::from_iter(["-fPIC"].into_iter().chain(of_linking));
        write(
            &text,
            &ir::instrument(&clang::lower(request, unit, source, &flags)?),
        )?;
        let mut command = Command::new(&request.environment.clang);
        command
            .args([
                "-c",
                "-w",
                "-O0",
                "-fPIC",
                "-ffunction-sections",
                "-fdata-sections",
            ])
            .arg(text);
        command.arg(format!("--target={}", request.environment.target));
        command.args(
            unit.meaningful_flags()
                .into_iter()
                .map(|(flag, _)| flag)
                .filter(|flag| flag.starts_with("-m")),
        );
        toolchain::run(command.arg("-o").arg(object)).map(drop)
    }

    /// Each of the `absent` symbols, which no experiment uses, becomes a trap, so that the library loads.
    pub fn link(
        &self,
        request: &Request,
        name: &str,
        objects: &[PathBuf],
        exports: &[Export],
        absent: &[String],
    ) -> Result<Library, String> {
        let file = |extension: &str| request.work().join(name).with_extension(extension);
        let trap = |(index, symbol): (usize, &String)| {
            format!(
                "void facc_absent{index}(void) __asm__(\"{symbol}\") __attribute__((weak, alias(\"facc_trap\")));\n"
            )
        };
        let traps: String = absent
            .iter()
            .filter(|symbol| text::is_identifier(symbol))
            .enumerate()
            .map(trap)
            .collect();
        write(
            &file("traps.c"),
            &format!("static void facc_trap(void) {{ __builtin_trap(); }}\n{traps}"),
        )?;
        write(&file("c"), &dispatch(exports))?;
        write(
            &file("map"),
            "{ global: facc_probe_dispatch; local: *; };\n",
        )?;
        let mut link = self.stage.tools.own();
        link.args(["-shared", "-fPIC", "-w", "-O0", "-fno-builtin"])
            .arg(file("c"))
            .args(objects)
            .arg(file("traps.c"));
        link.args(self.stage.libraries(request));
        link.args(
            request
                .units()
                .iter()
                .any(|unit| unit.language == Language::Cpp)
                .then_some("-lstdc++"),
        );
        link.args([
            "-Wl,--gc-sections,-z,lazy,--allow-multiple-definition",
            "-Xlinker",
            "--version-script",
            "-Xlinker",
        ]);
        link.arg(file("map")).args(
            WRAPPED
                .split(' ')
                .map(|symbol| format!("-Wl,--wrap={symbol}")),
        );
        toolchain::run(link.args(["-lm", "-o"]).arg(file("so")))?;
        Ok(Library {
            server: self.launch(),
            path: file("so"),
        })
    }
}

/// A struct that is passed or returned by value travels as a pointer to it.
fn dispatch(exports: &[Export]) -> String {
    let member = |of: &Type| match of {
        Type::Pointer(_) | Type::Struct(_) => "pointer",
        Type::Float(_) => "real",
        _ => "integer",
    };
    let (mut declarations, mut cases) = (String::new(), String::new());
    for Export {
        entry,
        symbol,
        parameters,
        result,
    } in exports
    {
        let code = entry.code();
        let types: Vec<_> = parameters
            .iter()
            .map(|parameter| parameter.declare(""))
            .collect();
        let types = if types.is_empty() {
            "void".to_owned()
        } else {
            types.join(", ")
        };
        declarations += &format!(
            "{}({types}) __asm__(\"{symbol}\");\n",
            result.declare(&format!("facc_{code}"))
        );
        let argument = |(index, of): (usize, &Type)| match of {
            Type::Struct(_) => format!("*({} *)in[{index}].pointer", of.declare("")),
            _ => format!("in[{index}].{}", member(of)),
        };
        let arguments: Vec<_> = parameters.iter().enumerate().map(argument).collect();
        let store = match result {
            Type::Void => String::new(),
            Type::Pointer(_) => "out->integer = (__UINTPTR_TYPE__)".into(),
            Type::Struct(record) => {
                format!(
                    "out->pointer = calloc(1, {}); *({} *)out->pointer = ",
                    record.bytes,
                    result.declare("")
                )
            }
            _ => format!("out->{} = ", member(result)),
        };
        cases += &format!(
            "    case {code}: {store}facc_{code}({}); break;\n",
            arguments.join(", ")
        );
    }
    format!(
        "typedef union {{ long long integer; double real; void *pointer; }} word;\n\
         void *calloc(__SIZE_TYPE__, __SIZE_TYPE__);\n{}{declarations}\
         __attribute__((visibility(\"default\"))) void facc_probe_dispatch(long long entry, word *in, word *out)\n\
         {{\n    switch (entry) {{\n{cases}    }}\n}}\n",
        ir::definitions(
            exports
                .iter()
                .flat_map(|export| export.parameters.iter().chain([&export.result]))
        )
    )
}
