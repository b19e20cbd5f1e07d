//! What an adapter has to do: the part of a spec that the target can serve, and the symbols involved.

pub(crate) use super::symbols::{Address, Symbols};

use super::device::Device;
use super::layout::Layout;
use super::select::Selector;
use super::{Arithmetic, EngineCall, Share};
use crate::ir::{Function, FunctionId, Instruction, Signature, library};
use crate::spec::{Root, Spec};
use facc_core::config::Purpose;
use facc_core::hint::Claim;
use facc_core::reason::Reason;
use facc_core::request::Request;
use facc_core::target::Target;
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

/// A function that verification calls before the transform.
pub(crate) struct Constructor<'s> {
    pub unit: usize,
    pub signature: &'s Signature,
    /// Its name, or a thunk if it is static.
    pub symbol: String,
}

/// All that is needed to write and verify the adapter of one function.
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
    /// Whether its symbols are hidden, so that a shared library which has them does not export them.
    pub is_hidden: bool,
    /// Set for an adapter that is to be frozen, and so to serve other targets too.
    pub layout: Option<Layout<'s>>,
}

impl AdapterPlan<'_> {
    /// The sizes that the adapter leaves to the original because that is faster.
    pub fn kept_sizes(&self) -> Vec<usize> {
        match &self.kept {
            Kept::Sizes(sizes) => sizes.iter().copied().collect(),
            Kept::All | Kept::Overruled => Vec::new(),
        }
    }

    /// The engine's calls in all of its specs.
    pub fn engine_calls(&self) -> impl Iterator<Item = &EngineCall> {
        self.shares.iter().flat_map(|share| &share.engine_calls)
    }

    /// Whether any integers go into the engine as they are.
    pub fn gives_engine_integers(&self) -> bool {
        self.engine_calls()
            .any(|call| call.arithmetic == Arithmetic::Integer)
    }

    /// Whether it needs a patched copy of this unit: for a guard, or to reach something static.
    pub fn patches(&self, unit: usize) -> bool {
        for constructor in self.constructors.values() {
            if constructor.unit == unit && constructor.signature.needs_thunk() {
                return true;
            }
        }
        for address in self.addresses.values() {
            if address.unit == unit && address.accessor.is_some() {
                return true;
            }
        }
        self.unit == unit && self.scope == Scope::Everywhere
    }
}

/// Takes the sizes at which the tuner found the original faster out of the specs.
fn keep(request: &Request, tuning: &Tuning, function: &str, specs: &mut Vec<Spec>) -> Kept {
    let kept = tuning.kept(&request.library, function);
    let mut rest = Vec::new();
    for spec in specs.iter() {
        rest.extend(spec.without(&kept));
    }
    if !rest.is_empty() {
        *specs = rest;
        return Kept::Sizes(kept);
    }

    let config = &request.config;
    if config.everywhere || config.required.iter().any(|name| name == function) {
        Kept::Overruled
    } else {
        Kept::All
    }
}

/// The fewest unused bits that the hints claim for a function's samples.
fn hinted_headroom(request: &Request, function: &str) -> Option<u32> {
    let mut claims = Vec::new();
    for hint in &request.hints {
        if let Claim::Headroom(bits) = hint.claim
            && hint.function == function
        {
            claims.push(bits);
        }
    }
    claims.into_iter().min()
}

fn selector<'r>(request: &'r Request, function: &str, takes_integers: bool) -> Selector<'r> {
    let mut selector = Selector {
        target: &request.target,
        device: None,
        memory: usize::MAX,
    };
    let Some(engine) = &request.target.engine else {
        return selector;
    };

    let description = &engine.description;
    selector.device = Some(Device {
        description,
        headroom: hinted_headroom(request, function),
        takes_integers,
    });
    // Under an operating system, working memory is taken at run time.
    if request.target.is_bare {
        selector.memory = request.config.engine_memory.unwrap_or(description.memory);
    }
    selector
}

/// The specs that some back end gains on, each with its share. If there is none, the first one says why.
fn divide(selector: &Selector, specs: &[Spec]) -> Result<(Vec<Spec>, Vec<Share>), Reason> {
    let mut served = Vec::new();
    let mut first_refusal = None;
    for spec in specs {
        match selector.divide(spec) {
            Ok(divided) => served.push(divided),
            Err(why) => first_refusal = first_refusal.or(Some(why)),
        }
    }

    match first_refusal {
        Some(why) if served.is_empty() => Err(Reason::NoGain {
            why,
            has_software: selector.target.has_software,
        }),
        _ => Ok(served.into_iter().unzip()),
    }
}

/// The globals and functions that the guards compare or start from, and the constants that verification passes.
fn addresses(symbols: &Symbols, specs: &[Spec]) -> BTreeMap<Root, Address> {
    let mut addresses = BTreeMap::new();
    for spec in specs {
        for (id, _) in &spec.guarded {
            let Some((root, mut address)) = symbols.address(Root::Global(*id)) else {
                continue;
            };
            // A public table needs no change to its file.
            let global = &symbols.sources.program.globals[*id];
            if global.public && global.name == address.name && !global.per_thread {
                address.accessor = None;
            }
            addresses.insert(root, address);
        }

        for root in spec.roots() {
            addresses.extend(symbols.address(root));
        }
        for global in spec.modes.iter().flat_map(|mode| mode.recipe.constants()) {
            addresses.extend(symbols.address(Root::Global(global)));
        }
    }
    addresses
}

fn constructors<'s>(
    symbols: &Symbols<'s>,
    specs: &[Spec],
) -> BTreeMap<FunctionId, Constructor<'s>> {
    let mut constructors = BTreeMap::new();
    for mode in specs.iter().flat_map(|spec| &spec.modes) {
        for setup_call in &mode.recipe.setup {
            let id = setup_call.function;
            let constructor = Constructor {
                unit: symbols.sources.unit_of(id),
                signature: symbols.sources.signatures[&id],
                symbol: symbols.original(id),
            };
            constructors.insert(id, constructor);
        }
    }
    constructors
}

/// Whether the function, or one that it may call, has a `longjmp`.
fn may_jump(functions: &[Function], id: FunctionId, specs: &[Spec]) -> bool {
    let callees = specs.iter().flat_map(|spec| &spec.callees);
    for &caller in callees.chain([&id]) {
        let mut called = functions[caller]
            .instructions()
            .filter_map(Instruction::callee);
        if called.any(|callee| library::is_jump(&functions[callee].name)) {
            return true;
        }
    }
    false
}

/// `replaced` is every function that may get an adapter, and `engine_takes_integers` whether this one's
/// integers may go into an engine as they are.
pub(crate) fn plan<'s>(
    request: &'s Request,
    tuning: &Tuning,
    symbols: &Symbols<'s>,
    id: FunctionId,
    mut specs: Vec<Spec>,
    replaced: &BTreeSet<FunctionId>,
    engine_takes_integers: bool,
) -> Result<AdapterPlan<'s>, Reason> {
    let sources = symbols.sources;
    let name = sources.name(id);
    let kept = keep(request, tuning, name, &mut specs);
    let (specs, shares) = divide(&selector(request, name, engine_takes_integers), &specs)?;

    let calls_replaced = specs.iter().any(|spec| !spec.callees.is_disjoint(replaced));
    let scope = if request.config.everywhere {
        Scope::Everywhere
    } else {
        Scope::Routed
    };
    if scope == Scope::Everywhere
        && calls_replaced
        && may_jump(&sources.program.functions, id, &specs)
    {
        let why = "a `longjmp` out of it would leave the guards of the transforms that it calls switched off";
        return Err(Reason::Unpatchable(why.into()));
    }

    Ok(AdapterPlan {
        id,
        unit: sources.unit_of(id),
        library: &request.library,
        signature: sources.signatures[&id],
        addresses: addresses(symbols, &specs),
        constructors: constructors(symbols, &specs),
        nests: calls_replaced && sources.region(id).is_none(),
        is_hidden: request.config.purpose == Purpose::Emit,
        layout: None,
        specs,
        shares,
        target: &request.target,
        prefix: symbols.prefix.clone(),
        kept,
        scope,
        symbol: symbols.adapter(id),
        original: symbols.original(id),
    })
}
