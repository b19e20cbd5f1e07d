//! Builds the model of the target's engine, and checks the target's description against it.
//!
//! An engine is an accelerator. Its model is C that does the same on any machine, so that adapters for the
//! engine can be verified without the hardware.

use super::dispatch;
use crate::frontend::c::probe::{Export, Server};
use crate::harness::probe::{Entry, Probe};
use crate::ir::{Integer, Pointee, Type};
use facc_core::error::Error;
use facc_core::request::Request;
use facc_core::target::{Description, Target};
use facc_core::{device, parallel, toolchain};
use std::path::PathBuf;

/// The contents of the model's sources and of its header, for the key of the cache.
pub(super) fn model_sources(target: &Target) -> Vec<Vec<u8>> {
    let Some(engine) = &target.engine else {
        return Vec::new();
    };
    let description = &engine.description;

    let mut files = description.model.sources.clone();
    for folder in &description.model.includes {
        files.push(folder.join(&description.header));
    }
    files
        .iter()
        .map(|file| std::fs::read(file).unwrap_or_default())
        .collect()
}

/// The objects of the model, if there is an engine. A description that its model contradicts is an error.
pub(super) fn checked_model(request: &Request, server: &Server) -> Result<Vec<PathBuf>, Error> {
    let Some(engine) = &request.target.engine else {
        return Ok(Vec::new());
    };
    let description = &engine.description;

    let is_model = true;
    let tools = server.platform.tools.with("-fPIC");
    let folder = request.work().join("model");
    let model = device::compile(request, description, is_model, &tools, &folder)?;

    audit(request, description, server, &model)?;
    Ok(model)
}

fn audit(
    request: &Request,
    description: &Description,
    server: &Server,
    model: &[PathBuf],
) -> Result<(), Error> {
    let mut exports = Vec::new();
    for index in 0..description.calls.len() {
        exports.push(export(&request.symbol_prefix(), index));
    }
    let library = match server.link(request, "model", model, &exports, &[]) {
        Ok(library) => library,
        Err(message) => {
            let gist = toolchain::gist(&message);
            return Err(description.error(format!("`model` does not link: {gist}")));
        }
    };

    let verdicts = parallel::map_with(
        request.environment.jobs,
        description.calls.iter().enumerate().collect(),
        || Probe::new(&library),
        |probe, (index, call)| dispatch::audit_engine_call(probe, index, call),
    );
    for (number, verdict) in (1..).zip(verdicts) {
        if let Err(Contradiction { field, what }) = verdict {
            return Err(description.error(format!(
                "`{field}` of transform {number} is contradicted by the model: {what}"
            )));
        }
    }
    Ok(())
}

/// A field of the description that is untrue of the model.
pub(super) struct Contradiction {
    pub field: &'static str,
    /// What the model did, as a clause.
    pub what: String,
}

/// One call of the engine, with the signature of the runtime's `facc_engine_call`.
fn export(prefix: &str, index: usize) -> Export {
    let pointer = Type::Pointer(Pointee::default());
    let mut parameters = vec![pointer.clone(); 4];
    parameters.extend([integer("__SIZE_TYPE__"), pointer, integer("int")]);
    Export {
        entry: Entry::Engine(index),
        symbol: device::symbol(prefix, index),
        parameters,
        result: integer("int"),
    }
}

/// An export needs only the name of a type.
fn integer(c_name: &'static str) -> Type {
    Type::Integer(Integer {
        c_name,
        bytes: 4,
        signed: true,
        named: Vec::new(),
        counts: None,
    })
}
