//! Compiles the kernels and plans that a library brings to the runtime.

use crate::error::Error;
use crate::request::Request;
use crate::{cargo, error, toolchain};
use facc_kernels::special::{self, Call, Tuned};
use facc_kernels::{Isa, library};
use std::collections::BTreeSet;
use std::path::PathBuf;

/// An object that defines the library's `facc_library`. Only the adapters that name its symbol run its kernels.
pub struct Kernels {
    pub object: PathBuf,
    pub symbol: String,
}

/// `None` if there is nothing to bring, or if the compiler cannot make it: the runtime's own codelets then serve.
pub fn compile(
    request: &Request,
    calls: &BTreeSet<Call>,
    tuned: &Tuned,
) -> Result<Option<Kernels>, Error> {
    let (runtime, symbol) = (
        &request.environment.runtime,
        format!("{}__kernels", request.symbol_prefix()),
    );
    let is_run = |call: &&Call| {
        runtime.kernels != "fftw"
            || tuned
                .get(&(call.points, call.precision))
                .is_some_and(Option::is_some)
    };
    let calls = calls.iter().filter(is_run).copied().collect();
    let file = || {
        special::file(
            &symbol,
            Isa::of_target(&request.environment.target),
            &calls,
            tuned,
        )
    };
    let Some(text) = (runtime.backend.contains("native") && !request.target.is_board())
        .then(file)
        .flatten()
    else {
        return Ok(None);
    };

    let (file, object) = (
        request.folder.join("kernels.c"),
        request.work().join("kernels.o"),
    );
    error::write(&file, text)?;
    let mut command = request.tools.own();
    command
        .arg("-c")
        .args(library::flags(request.tools.is_clang));
    // The generated headers lie beside the runtime's archive.
    command
        .arg("-I")
        .arg(&runtime.include)
        .arg("-I")
        .arg(runtime.archive.with_file_name(""));
    match toolchain::run(command.arg(&file).arg("-o").arg(&object)) {
        Ok(_) => Ok(Some(Kernels { object, symbol })),
        Err(message) => {
            let gist = toolchain::gist(&message);
            cargo::warn(&format!(
                "{} does not compile, so general kernels are used: {gist}",
                file.display()
            ));
            Ok(None)
        }
    }
}
