//! The names of the symbols that FACC adds to a library.

use crate::analysis::sources::Sources;
use crate::ir::FunctionId;
use crate::spec::Root;
use facc_core::request::Request;
use facc_core::text;

/// A global or a function whose address the guard needs.
pub(crate) struct Address {
    pub name: String,
    pub unit: usize,
    pub bytes: usize,
    /// The function that gives the address, unless the name will do.
    pub accessor: Option<String>,
}

/// Makes names that start with the library's prefix, so that no two libraries share one.
pub(crate) struct Symbols<'s> {
    pub(super) prefix: String,
    pub(super) sources: &'s Sources<'s>,
}

impl<'s> Symbols<'s> {
    pub fn new(request: &Request, sources: &'s Sources<'s>) -> Symbols<'s> {
        Symbols {
            prefix: request.symbol_prefix(),
            sources,
        }
    }

    /// A name for something static, which another unit may have too.
    fn local(&self, kind: &str, unit: usize, name: &str) -> String {
        format!(
            "{}_{kind}{unit}_{}",
            self.prefix,
            text::distinct_identifier(name)
        )
    }

    /// The symbol by which another file calls this function.
    pub fn original(&self, id: FunctionId) -> String {
        let function = &self.sources.program.functions[id];
        let signature = self.sources.signatures.get(&id);
        if function.public && !signature.is_some_and(|it| it.copies_vector()) {
            function.name.clone()
        } else {
            self.local("original", function.unit, &function.name)
        }
    }

    /// How to get at a global or a function, or at the global that an entry lies in.
    pub fn address(&self, root: Root) -> Option<(Root, Address)> {
        let program = self.sources.program;
        match root {
            Root::Port(_) => None,
            Root::Code(id) => {
                let unit = program.functions[id].unit;
                Some((root, self.by_accessor(self.sources.name(id), unit, 0)))
            }
            Root::Global(id) | Root::Entry { global: id, .. } => {
                let global = &program.globals[id];
                let address =
                    self.by_accessor(&global.source_name(), global.unit, global.bytes as usize);
                Some((Root::Global(id), address))
            }
        }
    }

    fn by_accessor(&self, name: &str, unit: usize, bytes: usize) -> Address {
        Address {
            name: name.to_owned(),
            unit,
            bytes,
            accessor: Some(self.local("address", unit, name)),
        }
    }

    /// The start of the symbols of a function's regions.
    pub fn region(&self, host: FunctionId) -> String {
        let unit = self.sources.unit_of(host);
        self.local("region", unit, &self.sources.signatures[&host].symbol)
    }

    pub(super) fn adapter(&self, id: FunctionId) -> String {
        let function = &self.sources.program.functions[id];
        if self.sources.region(id).is_some() {
            format!("{}_fast", function.name)
        } else if function.public {
            format!(
                "{}_{}",
                self.prefix,
                text::distinct_identifier(&function.name)
            )
        } else {
            self.local("static", function.unit, &function.name)
        }
    }
}
