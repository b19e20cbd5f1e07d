//! Compiles the adapters, the kernels and the patched units of an entry that fits.

use super::sources::UnitPatch;
use facc_core::frozen::format::{Entry, Kernel};
use facc_core::product::Product;
use facc_core::request::Request;
use facc_core::{error, kernels, parallel};
use std::path::{Path, PathBuf};

/// An adapter or its header, and where this build is to write it.
#[derive(Clone)]
pub(super) struct AdapterFile {
    pub path: PathBuf,
    pub text: String,
}

impl AdapterFile {
    pub fn is_source(&self) -> bool {
        self.path.extension() == Some("c".as_ref())
    }
}

/// What one object is made of.
#[derive(Clone, Copy)]
enum Task<'a> {
    Unit(&'a UnitPatch),
    Adapter(&'a Path),
}

/// Gives a product with the objects only. The error is the message of the tool that failed.
pub(super) fn compile(
    request: &Request,
    entry: &Entry,
    patches: &[UnitPatch],
    files: &[AdapterFile],
) -> Result<Product, String> {
    let mut tasks: Vec<Task> = patches.iter().map(Task::Unit).collect();
    for file in files {
        error::write(&file.path, &file.text).map_err(|error| error.to_string())?;
        if file.is_source() {
            tasks.push(Task::Adapter(&file.path));
        }
    }

    let calls = entry.kernels.iter().filter_map(Kernel::call).collect();
    let kernels = kernels::compile(request, &calls, &Default::default())
        .map_err(|error| error.to_string())?;
    let symbol = kernels.as_ref().map(|kernels| kernels.symbol.as_str());

    let numbered = tasks.iter().copied().enumerate().collect();
    let objects = parallel::map(request.environment.jobs, numbered, |(number, task)| {
        run(request, number, task, symbol)
    });

    let mut product = Product::default();
    for (task, object) in tasks.into_iter().zip(objects) {
        match task {
            Task::Unit(patch) => drop(product.replaced.insert(patch.unit, object?)),
            Task::Adapter(_) => product.added.push(object?),
        }
    }
    if let Some(kernels) = kernels {
        product.added.push(kernels.object);
    }
    Ok(product)
}

/// Makes the object of one task. `kernels` is the symbol of the library's own kernels.
fn run(
    request: &Request,
    number: usize,
    task: Task,
    kernels: Option<&str>,
) -> Result<PathBuf, String> {
    let object = request.work().join(format!("thawed{number}.o"));
    match task {
        Task::Unit(UnitPatch {
            unit,
            inclusions,
            patch,
        }) => {
            let unit = &request.units()[*unit];
            let stem = request.folder.join(format!("patched/facc-{number}"));
            unit.compile(&patch.write(unit, inclusions, &stem)?, &object)?;
        }
        Task::Adapter(file) => {
            request
                .tools
                .compile_adapter(&request.environment, file, kernels, &object)?
        }
    }
    Ok(object)
}
