//! Compiles the C of a target description: its sources, and a function for each of its calls.

use crate::error::{self, Error};
use crate::request::Request;
use crate::target::{Call, Code, Description};
use crate::toolchain::{self, Compiler, Toolchain};
use crate::{cargo, parallel, text};
use facc_kernels::flags;
use std::path::{Path, PathBuf};

/// The name of the `facc_engine_call` for call number `index`.
pub fn symbol(prefix: &str, index: usize) -> String {
    format!("{prefix}__engine{}", index + 1)
}

/// Wraps the statements of a call in a function, which declares the names that they may use.
fn function(symbol: &str, call: &Call) -> String {
    let element = call.element.c_name();
    let real = if call.element.is_float() {
        element
    } else {
        "float"
    };
    let body = call
        .body
        .trim()
        .trim_end_matches(';')
        .replace('\n', "\n        ");
    format!(
        "int {symbol}(void *facc_0, void *facc_1, void *facc_2, void *facc_3, size_t n, const void *facc_scale, int shift)\n{{\n    \
         {element} *input = facc_0, *input_im = facc_1, *output = facc_2, *output_im = facc_3;\n    \
         const {real} scale = facc_scale ? *(const {real} *)facc_scale : 1;\n    \
         {{\n        {body};\n    }}\n    return 1;\n}}\n"
    )
}

/// The text of the file with all the calls.
fn calls_file(description: &Description, symbol_prefix: &str) -> String {
    let mut file = format!(
        "/* The calls of {}. */\n#include <stddef.h>\n#include <stdint.h>\n\n#include \"{}\"\n",
        text::c_comment(&description.name),
        description.header
    );
    for (index, call) in description.calls.iter().enumerate() {
        file += "\n";
        file += &function(&symbol(symbol_prefix, index), call);
    }
    file
}

/// Compiles the device's driver, or its model, into `folder`, and gives the objects.
pub fn compile(
    request: &Request,
    description: &Description,
    is_model: bool,
    tools: &Toolchain,
    folder: &Path,
) -> Result<Vec<PathBuf>, Error> {
    let (code, sources_field) = if is_model {
        (&description.model, "`sources` of `model`")
    } else {
        (&description.device, "`sources`")
    };
    let calls = folder.join("calls.c");
    error::write(&calls, calls_file(description, &request.symbol_prefix()))?;

    let sources = code.sources.iter().chain([&calls]).enumerate().collect();
    let results = parallel::map(request.environment.jobs, sources, |(index, source)| {
        let object = folder.join(format!("engine{index}.o"));
        let result = compile_source(&compiler_for(source, request, tools), code, source, &object);
        (source, object, result)
    });

    let mut objects = Vec::new();
    let mut reads = Vec::new();
    for (source, object, result) in results {
        if let Err(message) = result {
            let field = if *source == calls {
                "`header` or a `call`"
            } else {
                sources_field
            };
            return Err(
                description.error(format!("{field} does not compile\n{}", message.trim_end()))
            );
        }
        reads.extend(toolchain::prerequisites(&object.with_extension("d")));
        objects.push(object);
    }
    cargo::watch(reads, &request.environment);
    Ok(objects)
}

fn compiler_for(source: &Path, request: &Request, tools: &Toolchain) -> Compiler {
    // With `-w`, a call of an undeclared function would not be found before the link.
    let mut compiler = tools.compiler.clone();
    compiler.flags.retain(|flag| flag != "-w");

    // The boards that come with FACC are its own C. They keep the user's macros, since they may include the user's SDK.
    if source.starts_with(request.environment.runtime.include.with_file_name("boards")) {
        let macros = flags::macros(&compiler.flags, compiler.is_msvc);
        compiler.flags = flags::for_own_c(&compiler.flags, compiler.is_msvc);
        compiler.flags.extend(macros);
    }
    compiler
}

fn compile_source(
    compiler: &Compiler,
    code: &Code,
    source: &Path,
    object: &Path,
) -> Result<(), String> {
    let mut command = compiler.command();
    command.args(["-c", "-MD", "-Werror=implicit-function-declaration", "-o"]);
    command.arg(object).arg(toolchain::argument(source));
    for define in &code.defines {
        command.arg(format!("-D{define}"));
    }
    for folder in &code.includes {
        command.arg("-I").arg(folder);
    }
    toolchain::run(&mut command).map(drop)
}
