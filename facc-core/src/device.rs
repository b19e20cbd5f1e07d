//! Compiles the C of a target description: its sources, and a function for each of its calls.

use crate::error::Error;
use crate::request::Request;
use crate::target::{Call, Description};
use crate::toolchain::Toolchain;
use crate::{cargo, error, parallel, text, toolchain};
use facc_kernels::flags;
use std::path::{Path, PathBuf};

/// The `facc_engine_call` of call number `index`.
pub fn symbol(prefix: &str, index: usize) -> String {
    format!("{prefix}__engine{}", index + 1)
}

fn function(symbol: &str, call: &Call) -> String {
    let element = call.element.c_name();
    let real = if call.element.is_float() {
        element
    } else {
        "float"
    };
    format!(
        "int {symbol}(void *facc_0, void *facc_1, void *facc_2, void *facc_3, size_t n, const void *facc_scale, int shift)\n{{\n    \
         {element} *input = facc_0, *input_im = facc_1, *output = facc_2, *output_im = facc_3;\n    \
         const {real} scale = facc_scale ? *(const {real} *)facc_scale : 1;\n    \
         {{\n        {};\n    }}\n    return 1;\n}}\n",
        call.body
            .trim()
            .trim_end_matches(';')
            .replace('\n', "\n        ")
    )
}

/// The objects of the device or of its model.
pub fn compile(
    request: &Request,
    description: &Description,
    is_model: bool,
    tools: &Toolchain,
    folder: &Path,
) -> Result<Vec<PathBuf>, Error> {
    let (code, own) = (
        if is_model {
            &description.model
        } else {
            &description.device
        },
        folder.join("calls.c"),
    );
    let calls = description
        .calls
        .iter()
        .enumerate()
        .map(|(index, call)| function(&symbol(&request.symbol_prefix(), index), call));
    let head = format!(
        "/* The calls of {}. */\n#include <stddef.h>\n#include <stdint.h>\n\n#include \"{}\"\n",
        text::c_comment(&description.name),
        description.header
    );
    error::write(
        &own,
        [head]
            .into_iter()
            .chain(calls)
            .collect::<Vec<_>>()
            .join("\n"),
    )?;
    // A call of an undeclared function must not wait for the linker to be found.
    let mut compiler = tools.compiler.clone();
    compiler.flags.retain(|flag| flag != "-w");
    let mut own_compiler = compiler.clone();
    own_compiler.flags = flags::for_own_c(&compiler.flags, compiler.is_msvc);
    own_compiler
        .flags
        .extend(flags::macros(&compiler.flags, compiler.is_msvc));
    let compile = |(index, source): (usize, &PathBuf)| {
        // The boards that come with FACC are its own C, but may include the user's SDK.
        let is_own =
            source.starts_with(request.environment.runtime.include.with_file_name("boards"));
        let mut command = if is_own {
            own_compiler.command()
        } else {
            compiler.command()
        };
        let object = folder.join(format!("engine{index}.o"));
        command
            .args(["-c", "-MD", "-Werror=implicit-function-declaration", "-o"])
            .arg(&object)
            .arg(toolchain::argument(source));
        command.args(code.defines.iter().map(|define| format!("-D{define}")));
        for folder in &code.includes {
            command.arg("-I").arg(folder);
        }
        let field = match (*source == own, is_model) {
            (true, _) => "`header` or a `call`",
            (_, true) => "`sources` of `model`",
            _ => "`sources`",
        };
        toolchain::run(&mut command).map_err(|message| {
            description.error(format!("{field} does not compile\n{}", message.trim_end()))
        })?;
        Ok((
            object.clone(),
            toolchain::prerequisites(&object.with_extension("d")),
        ))
    };
    let results = parallel::map(
        request.environment.jobs,
        code.sources.iter().chain([&own]).enumerate().collect(),
        compile,
    );
    let (objects, reads): (Vec<PathBuf>, Vec<Vec<PathBuf>>) =
        results.into_iter().collect::<Result<_, Error>>()?;
    cargo::watch(reads.concat(), &request.environment);
    Ok(objects)
}
