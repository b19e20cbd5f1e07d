//! What an adapter has to do: the part of a spec that the target can serve, and the symbols involved.

use crate::flow::{FunctionId, GlobalId};
use crate::pipeline::Job;
use crate::scan::Signature;
use crate::sources::Sources;
use crate::spec::{Family, Spec};
use crate::target::Target;
use crate::text;
use std::collections::BTreeSet;

/// How calls get to the adapter.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum Scope {
    /// Rust's declarations are pointed at it.
    Routed,
    /// A guard in the function calls it.
    Everywhere,
}

/// A global that the guard compares with what it held when it was verified.
pub(crate) struct Table {
    pub name: String,
    pub unit: usize,
    /// The function that gives the address of a static one.
    pub accessor: Option<String>,
    pub contents: Vec<u8>,
}

pub(crate) struct Plan<'s> {
    pub id: FunctionId,
    pub unit: usize,
    pub library: &'s str,
    pub signature: &'s Signature,
    pub spec: Spec,
    pub scope: Scope,
    /// The adapter's entry point.
    pub symbol: String,
    /// What the adapter calls to reach the original: its name, or a thunk if it is static.
    pub original: String,
    pub tables: Vec<Table>,
    /// Whether the original may call a function that has a guard, itself included.
    pub nests: bool,
}

/// Symbols are unique to the crate, its version and the library, so that two copies of the same C link together.
pub(crate) struct Symbols<'s> {
    prefix: String,
    sources: &'s Sources<'s>,
}

impl<'s> Symbols<'s> {
    pub fn new(job: &Job, sources: &'s Sources<'s>) -> Symbols<'s> {
        let (package, version) = &job.environment.package;
        let identity = format!("{package} {version} {}", job.library);
        // FNV-1a, since the standard library's hash may change between releases.
        let hash =
            identity.bytes().fold(0x811C_9DC5_u32, |hash, byte| (hash ^ u32::from(byte)).wrapping_mul(0x0100_0193));
        Symbols { prefix: format!("facc_{}_{hash:08x}", text::identifier(package)), sources }
    }

    fn local(&self, kind: &str, unit: usize, name: &str) -> String {
        format!("{}_{kind}{unit}_{}", self.prefix, text::identifier(name))
    }

    /// The symbol by which another file calls this function.
    pub fn original(&self, id: FunctionId) -> String {
        let function = &self.sources.program.functions[id];
        if function.public { function.name.clone() } else { self.local("original", function.unit, &function.name) }
    }

    pub fn accessor(&self, id: GlobalId) -> String {
        let global = &self.sources.program.globals[id];
        self.local("global", global.unit, &global.name)
    }

    fn adapter(&self, id: FunctionId) -> String {
        let function = &self.sources.program.functions[id];
        if function.public {
            format!("{}_{}", self.prefix, text::identifier(&function.name))
        } else {
            self.local("static", function.unit, &function.name)
        }
    }
}

/// `replaced` is every function that may get an adapter.
pub(crate) fn plan<'s>(
    job: &'s Job,
    symbols: &Symbols<'s>,
    target: &Target,
    id: FunctionId,
    mut spec: Spec,
    replaced: &BTreeSet<FunctionId>,
) -> Plan<'s> {
    let sources = symbols.sources;
    spec.domain.sizes.retain(|points| *points <= target.most_points);
    spec.domain.family =
        spec.domain.family.map(|family| Family { most: family.most.min(target.most_points), ..family });
    let table = |(id, contents): (GlobalId, Vec<u8>)| {
        let global = &sources.program.globals[id];
        Table {
            name: global.name.clone(),
            unit: global.unit,
            accessor: (!global.public).then(|| symbols.accessor(id)),
            contents,
        }
    };
    Plan {
        id,
        unit: sources.unit_of(id),
        library: job.library,
        signature: sources.signatures[&id],
        tables: std::mem::take(&mut spec.guarded).into_iter().map(table).collect(),
        nests: !spec.callees.is_disjoint(replaced),
        spec,
        scope: if job.config.everywhere { Scope::Everywhere } else { Scope::Routed },
        symbol: symbols.adapter(id),
        original: symbols.original(id),
    }
}
