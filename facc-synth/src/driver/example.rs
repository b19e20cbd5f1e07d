//! Puts the user's example into the probe's libraries.

use super::{Context, linking};
use crate::analysis::candidates::Shown;
use crate::analysis::sources::Sources;
use crate::frontend::c::example::Example;
use crate::frontend::c::probe::{Export, Server};
use crate::frontend::c::{clang, prefilter};
use crate::ir::{self, Operand};
use facc_core::error::{Error, Fault};
use facc_core::request::Request;
use std::collections::BTreeSet;
use std::path::PathBuf;

/// The build runs the example, so it may call only the library, and the harmless parts of the standard libraries.
pub(super) fn check_imports(
    request: &Request,
    example: &Example,
    outlines: &[String],
) -> Result<(), Error> {
    let outlines = outlines.iter();
    let defined: BTreeSet<String> = outlines
        .flat_map(|outline| prefilter::public_functions(outline))
        .collect();

    for symbol in example.imported_functions() {
        if !defined.contains(&symbol) && !ir::library::is_self_contained(&symbol) {
            let name = clang::source_name(&symbol);
            let problem = format!(
                "it uses `{name}`, which is not in the library, and which FACC does not know to be harmless"
            );
            let path = request.config.example.clone().unwrap_or_default();
            return Err(Fault::Example { path, problem }.into());
        }
    }
    Ok(())
}

/// The library's functions that the example calls. A static or inline one counts if the example has a copy of it.
pub(super) fn shown(context: &Context) -> Shown {
    let mut shown = Shown::new();
    let Some(example) = context.example else {
        return shown;
    };

    for (&id, signature) in &context.sources.signatures {
        if signature.region.is_none()
            && (signature.public || example.defined.contains(&signature.symbol))
            && let Some(number) = example.number_of(&signature.symbol)
        {
            shown.insert(id, number);
        }
    }
    shown
}

/// The example as a part of one library. It is empty if no experiment in that library runs the example.
#[derive(Default)]
pub(super) struct Linked {
    /// The functions at whose calls it can be stopped, by their numbers.
    callees: BTreeSet<usize>,
    /// The library's units that it needs.
    pub units: BTreeSet<usize>,
}

impl Linked {
    pub fn new(context: &Context, callees: BTreeSet<usize>) -> Linked {
        match context.example {
            Some(example) if !callees.is_empty() => Linked {
                callees,
                units: needed_units(context.sources, example),
            },
            _ => Linked::default(),
        }
    }

    pub fn export(&self) -> Option<Export> {
        (!self.callees.is_empty()).then(Export::example)
    }

    /// What to link into the library `name`, after its units.
    pub fn compile(
        &self,
        context: &Context,
        name: &str,
        is_traced: bool,
    ) -> Result<Vec<PathBuf>, String> {
        let Some(example) = context.example.filter(|_| !self.callees.is_empty()) else {
            return Ok(Vec::new());
        };

        let mut code = example.with_stops(&self.callees);
        if is_traced {
            code = ir::instrument(&code);
        }
        let object = context.request.work().join(format!("{name}-example.o"));
        Server::example(context.request, &code, &object)
    }
}

fn needed_units(sources: &Sources, example: &Example) -> BTreeSet<usize> {
    let mut functions = BTreeSet::new();
    for (id, function) in sources.program.functions.iter().enumerate() {
        if function.public && example.imports(&function.name) {
            functions.insert(id);
        }
    }
    let mut globals = Vec::new();
    for (id, global) in sources.program.globals.iter().enumerate() {
        if global.public && example.imports(&global.name) {
            globals.push(Operand::Global(id));
        }
    }

    let mut units = linking::needed_units(sources, functions);
    units.extend(sources.uses.units_of(globals));
    units
}
