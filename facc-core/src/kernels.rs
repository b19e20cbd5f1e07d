//! Compiles the specialised kernels and tuned plans that a library brings to the runtime.

use crate::error::{self, Error};
use crate::product::Product;
use crate::request::Request;
use crate::{cargo, toolchain};
use facc_kernels::special::{self, Call, Tuned};
use std::collections::BTreeSet;
use std::path::PathBuf;

/// The file that defines the library's `facc_library`. Only the adapters that name its symbol run its kernels.
#[derive(Clone, Debug)]
pub struct Kernels {
    pub source: PathBuf,
    pub object: PathBuf,
    pub symbol: String,
}

impl Kernels {
    fn named_for(request: &Request) -> Kernels {
        Kernels {
            source: request.folder.join("kernels.c"),
            object: request.work().join("kernels.o"),
            symbol: format!("{}__kernels", request.symbol_prefix()),
        }
    }

    /// The kernels that the adapters of `product` were verified with, if they have their own.
    pub fn of(product: &Product, request: &Request) -> Option<Kernels> {
        let kernels = Kernels::named_for(request);
        product.added.contains(&kernels.object).then_some(kernels)
    }
}

/// Gives `None` if there is nothing to bring, or if the compiler cannot make it. The runtime's own codelets then serve.
pub fn compile(
    request: &Request,
    calls: &BTreeSet<Call>,
    tuned: &Tuned,
) -> Result<Option<Kernels>, Error> {
    let runtime = &request.environment.runtime;
    if !runtime.backend.contains("native") || request.target.is_board() {
        return Ok(None);
    }

    // Beside FFTW, FACC's kernels run only at the sizes that tuning has given to them.
    let mut calls = calls.clone();
    if runtime.kernels == "fftw" {
        calls.retain(|call| matches!(tuned.get(&(call.points, call.precision)), Some(Some(_))));
    }

    let kernels = Kernels::named_for(request);
    let dialect = request.tools.dialect(&request.environment);
    let Some(text) = special::file(&kernels.symbol, dialect.isas, &calls, tuned) else {
        return Ok(None);
    };
    error::write(&kernels.source, text)?;

    let mut command = request.tools.own();
    command
        .arg("-c")
        .args(dialect.family.codelet_flags())
        .args(dialect.flags);
    command.arg("-I").arg(&runtime.include);
    // The generated headers lie beside the runtime's archive.
    command.arg("-I").arg(runtime.archive.with_file_name(""));
    if request.environment.target.starts_with("wasm") {
        command.arg("-ffreestanding");
    }
    command.args(
        request
            .tools
            .source_and_object(&kernels.source, &kernels.object),
    );

    if let Err(message) = toolchain::run(&mut command) {
        let warning = format!(
            "{} does not compile, so general kernels are used: {}",
            kernels.source.display(),
            toolchain::gist(&message)
        );
        cargo::warn(&warning, &request.environment);
        return Ok(None);
    }
    Ok(Some(kernels))
}
