//! What an adapter has to do: the part of a spec that the target can serve, and the symbols involved.

use super::{Share, Way};
use crate::analysis::sources::Sources;
use crate::backend;
use crate::ir::{FunctionId, Signature};
use crate::spec::{Root, Spec};
use facc_core::reason::Reason;
use facc_core::request::Request;
use facc_core::target::Target;
use facc_core::text;
use facc_kernels::Tuning;
use std::collections::{BTreeMap, BTreeSet};

/// How calls get to the adapter.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum Scope {
    /// Rust's declarations are pointed at it.
    Routed,
    /// A guard in the function calls it.
    Everywhere,
}

/// What the tuning file leaves to the original.
#[derive(Clone, Debug, PartialEq)]
pub(crate) enum Kept {
    /// These sizes, as the function counts them. They are gone from the specs, but may lie in a family.
    Sizes(BTreeSet<usize>),
    /// Every verified size. The specs are whole, and calls are not routed to the adapter.
    All,
    /// Every verified size, but the builder asks for an adapter, which then takes them all.
    Overruled,
}

/// A global or a function whose address the guard needs.
pub(crate) struct Address {
    pub name: String,
    pub unit: usize,
    pub bytes: usize,
    /// The function that gives the address, unless the name will do.
    pub accessor: Option<String>,
}

/// A function that verification calls before the transform.
pub(crate) struct Constructor<'s> {
    pub unit: usize,
    pub signature: &'s Signature,
    /// Its name, or a thunk if it is static.
    pub symbol: String,
}

pub(crate) struct AdapterPlan<'s> {
    pub id: FunctionId,
    pub unit: usize,
    pub library: &'s str,
    pub signature: &'s Signature,
    pub specs: Vec<Spec>,
    /// One for each spec.
    pub shares: Vec<Share>,
    pub target: &'s Target,
    /// Starts the symbols of the library.
    pub prefix: String,
    pub kept: Kept,
    pub scope: Scope,
    /// The adapter's entry point.
    pub symbol: String,
    /// What the adapter calls to reach the original: its name, or a thunk if it is static.
    pub original: String,
    pub addresses: BTreeMap<Root, Address>,
    pub constructors: BTreeMap<FunctionId, Constructor<'s>>,
    /// Whether the original may call a function that has a guard, itself included.
    pub nests: bool,
}

impl AdapterPlan<'_> {
    /// The sizes that the adapter leaves to the original because that is faster.
    pub fn kept_sizes(&self) -> Vec<usize> {
        if let Kept::Sizes(sizes) = &self.kept {
            sizes.iter().copied().collect()
        } else {
            Vec::new()
        }
    }

    /// Of all its specs.
    pub fn ways(&self) -> impl Iterator<Item = &Way> {
        self.shares.iter().flat_map(|share| &share.ways)
    }

    pub fn has_whole_ways(&self) -> bool {
        self.ways()
            .any(|way| way.arithmetic == backend::Arithmetic::Whole)
    }

    /// Whether it needs a patched copy of this unit.
    pub fn patches(&self, unit: usize) -> bool {
        (self.unit == unit && self.scope == Scope::Everywhere)
            || self
                .constructors
                .values()
                .any(|constructor| constructor.unit == unit && !constructor.signature.public)
            || self
                .addresses
                .values()
                .any(|address| address.unit == unit && address.accessor.is_some())
    }
}

/// The symbols of what FACC adds.
pub(crate) struct Symbols<'s> {
    prefix: String,
    sources: &'s Sources<'s>,
}

impl<'s> Symbols<'s> {
    pub fn new(request: &Request, sources: &'s Sources<'s>) -> Symbols<'s> {
        Symbols {
            prefix: request.symbol_prefix(),
            sources,
        }
    }

    fn local(&self, kind: &str, unit: usize, name: &str) -> String {
        format!("{}_{kind}{unit}_{}", self.prefix, text::identifier(name))
    }

    /// The symbol by which another file calls this function.
    pub fn original(&self, id: FunctionId) -> String {
        let function = &self.sources.program.functions[id];
        if function.public {
            function.name.clone()
        } else {
            self.local("original", function.unit, &function.name)
        }
    }

    /// How to get at a global or a function, or at the global that an entry lies in.
    pub fn address(&self, root: Root) -> Option<(Root, Address)> {
        let program = self.sources.program;
        let (root, name, unit, bytes) = match root {
            Root::Port(_) => return None,
            Root::Code(id) => (
                root,
                self.sources.name(id).to_owned(),
                program.functions[id].unit,
                0,
            ),
            Root::Global(id) | Root::Entry { global: id, .. } => (
                Root::Global(id),
                program.globals[id].source_name().to_owned(),
                program.globals[id].unit,
                program.globals[id].bytes as usize,
            ),
        };
        Some((
            root,
            Address {
                accessor: Some(self.local("address", unit, &name)),
                name,
                unit,
                bytes,
            },
        ))
    }

    /// The start of the symbols of a function's regions.
    pub fn region(&self, host: FunctionId) -> String {
        self.local(
            "region",
            self.sources.unit_of(host),
            self.sources.name(host),
        )
    }

    fn adapter(&self, id: FunctionId) -> String {
        let function = &self.sources.program.functions[id];
        if self.sources.region(id).is_some() {
            format!("{}_fast", function.name)
        } else if function.public {
            format!("{}_{}", self.prefix, text::identifier(&function.name))
        } else {
            self.local("static", function.unit, &function.name)
        }
    }
}

/// Takes the sizes at which the tuner found the original faster out of the specs.
fn keep(request: &Request, tuning: &Tuning, function: &str, specs: &mut Vec<Spec>) -> Kept {
    let kept = tuning.kept(&request.library, function);
    let rest: Vec<Spec> = specs
        .iter()
        .filter_map(|spec| spec.without(&kept))
        .collect();
    if !rest.is_empty() {
        *specs = rest;
        return Kept::Sizes(kept);
    }
    let is_asked_for =
        request.config.everywhere || request.config.required.iter().any(|name| name == function);
    if is_asked_for {
        Kept::Overruled
    } else {
        Kept::All
    }
}

/// `replaced` is every function that may get an adapter, and `whole` whether its integers may go into an engine as they are.
pub(crate) fn plan<'s>(
    request: &'s Request,
    tuning: &Tuning,
    symbols: &Symbols<'s>,
    id: FunctionId,
    mut specs: Vec<Spec>,
    replaced: &BTreeSet<FunctionId>,
    whole: bool,
) -> Result<AdapterPlan<'s>, Reason> {
    let (sources, mut addresses) = (symbols.sources, BTreeMap::new());
    let kept = keep(request, tuning, sources.name(id), &mut specs);
    let divided = Vec::from_iter(
        specs
            .into_iter()
            .map(|spec| backend::divide(request, sources.name(id), spec, whole)),
    );
    if let (Some(Err(why)), true) = (divided.first(), divided.iter().all(Result::is_err)) {
        return Err(Reason::NoGain {
            why,
            has_software: request.target.has_software,
        });
    }
    let (specs, shares): (Vec<Spec>, Vec<Share>) = divided.into_iter().flatten().unzip();
    for spec in &specs {
        // A public table needs no change to its file.
        let guarded = spec.guarded.iter().filter_map(|(id, _)| {
            let ((root, address), global) = (
                symbols.address(Root::Global(*id))?,
                &sources.program.globals[*id],
            );
            let is_plain = global.public && global.name == address.name && !global.per_thread;
            Some((
                root,
                Address {
                    accessor: address.accessor.clone().filter(|_| !is_plain),
                    ..address
                },
            ))
        });
        addresses.extend(
            guarded.chain(
                spec.roots()
                    .into_iter()
                    .filter_map(|root| symbols.address(root)),
            ),
        );
    }
    let constructors = specs
        .iter()
        .flat_map(|spec| &spec.modes)
        .flat_map(|mode| &mode.recipe.setup)
        .map(|setup_call| setup_call.function);
    let constructor = |id: FunctionId| {
        (
            id,
            Constructor {
                unit: sources.unit_of(id),
                signature: sources.signatures[&id],
                symbol: symbols.original(id),
            },
        )
    };
    Ok(AdapterPlan {
        id,
        unit: sources.unit_of(id),
        library: &request.library,
        signature: sources.signatures[&id],
        addresses,
        constructors: constructors.map(constructor).collect(),
        nests: sources.region(id).is_none()
            && specs.iter().any(|spec| !spec.callees.is_disjoint(replaced)),
        specs,
        shares,
        target: &request.target,
        prefix: symbols.prefix.clone(),
        kept,
        scope: if request.config.everywhere {
            Scope::Everywhere
        } else {
            Scope::Routed
        },
        symbol: symbols.adapter(id),
        original: symbols.original(id),
    })
}
