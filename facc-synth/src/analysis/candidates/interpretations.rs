//! From a function to its candidates.
//!
//! `ports` lists the interpretations that the types allow. Each is analysed once, and that shows which variants of
//! it deserve a try: some arrays may be tables or may be left out, an integer may be a handle, and globals may have
//! to be set first. `admission` judges each variant.

use super::admission::{Judge, MOST_ARRAYS};
use super::constructors::{Client, Constructors, Need};
use super::{Candidate, is_void_pointer, misreading, pointed, ports, roles, sides, waves};
use crate::analysis::sources::Sources;
use crate::analysis::{Effects, Integers, likeness};
use crate::ir::{FunctionId, Scalar, Signature, Type};
use crate::spec::{Port, Role, is_in_plan};
use facc_core::hint::{Claim, Hint};
use facc_core::reason::Reason;
use std::cell::OnceCell;
use std::collections::BTreeSet;

const MOST_PARAMETERS: usize = 12;
const MOST_TABLES: u32 = 3;
/// The work of analysis that may go into finding which arrays are tables, beyond one analysis for each array.
const MOST_TABLE_WORK: u64 = 1_000_000;
const MOST_CANDIDATES: usize = 8;
/// How many more there may be whose tables the caller computes.
const MOST_WITH_WAVES: usize = 2;
/// How many more whose globals are all compared.
const MOST_LAST_RESORTS: usize = 2;
/// How many more that are called as in the user's example.
const MOST_SHOWN: usize = 6;

/// The candidates of a function, the likeliest first, or why it has none.
///
/// `hints` are the user's for this function, and `fixed_point` tells whether the user allows integer samples.
pub(crate) fn find<'s>(
    sources: &Sources<'s>,
    constructors: &Constructors<'_, 's>,
    id: FunctionId,
    hints: &[&Hint],
    fixed_point: bool,
) -> Result<Vec<Candidate<'s>>, Reason> {
    check_parameters(sources.signatures[&id])?;
    let interpretations = ports::interpretations(sources, id, &|ports, port| {
        let reads = &BTreeSet::new();
        constructors.can_make(Client { id, ports, reads }, Need::Port(port))
    });
    // The example can make anything.
    let mut as_shown = Vec::new();
    if constructors.is_shown(id) {
        as_shown = ports::interpretations(sources, id, &|_, _| true);
        as_shown.extend_from_slice(&interpretations);
        as_shown.dedup();
    }
    if interpretations.is_empty() && as_shown.is_empty() {
        return Err(Reason::Signature(
            "it takes no array of `float`, `double`, or 16- or 32-bit integers".into(),
        ));
    }
    check_definition(sources, id)?;

    let mut search = Search {
        judge: Judge {
            sources,
            constructors,
            id,
            hints,
            fixed_point,
            has_given_up: false,
        },
        found: Vec::new(),
        with_waves: Vec::new(),
        looks_whole: OnceCell::new(),
    };
    let refusal = search.try_all(interpretations);

    let shown = search.all_as_shown(as_shown);

    let mut found = search.found;
    if found.is_empty() && shown.is_empty() {
        return Err(refusal.unwrap_or(Reason::NoMixing));
    }
    found.truncate(MOST_CANDIDATES);
    check_opaque_hints(&found, hints)?;
    let last_resorts = with_own_globals(&mut search.judge, &found);
    found.extend(search.with_waves.into_iter().take(MOST_WITH_WAVES));
    found.extend(shown);
    found.extend(last_resorts);
    Ok(found)
}

/// The variants of the first candidates in which the guard compares all the globals that they read and that it can name.
fn with_own_globals<'s>(judge: &mut Judge<'_, 's>, found: &[Candidate]) -> Vec<Candidate<'s>> {
    let globals = &judge.sources.program.globals;
    let mut variants = Vec::new();
    for candidate in found.iter().filter(|it| !it.additional) {
        let effects = &candidate.effects;
        let mut tables = &effects.reads - &effects.hooks;
        tables.retain(|id| globals[*id].at_file_scope());

        let is_in_doubt = matches!(candidate.doubt, Some(Reason::Unguardable(_)))
            || candidate.private_writes().any(|id| tables.contains(&id));
        if is_in_doubt
            && candidate.callee.sides.is_empty()
            && variants.len() < MOST_LAST_RESORTS
            && let Ok(variant) = judge.admit_with_own_globals(candidate, &tables)
            && variant.doubt.is_none()
        {
            variants.push(variant);
        }
    }
    variants
}

/// A class of C++ that is passed by value may have code of its own for copying, which no call from C would run.
fn check_parameters(signature: &Signature) -> Result<(), Reason> {
    for slot in &signature.parameters {
        if signature.cpp.is_some() && matches!(slot.kind, Type::Other(_)) {
            let why = format!("it takes a `{}` by value", slot.spelling);
            return Err(Reason::Uncallable(why));
        }
    }
    Ok(())
}

/// Refuses a function that no adapter could stand in for, however it is interpreted.
fn check_definition(sources: &Sources, id: FunctionId) -> Result<(), Reason> {
    let signature = sources.signatures[&id];
    if signature.variadic || signature.parameters.len() > MOST_PARAMETERS {
        return Err(Reason::Signature("it takes too many arguments".into()));
    }

    let result = &signature.result;
    if let Type::Float(_) | Type::Struct(_) | Type::Other(_) = result.kind
        && ports::vector_element(&result.kind).is_none()
    {
        let what = format!("it returns a `{}`", result.spelling);
        return Err(Reason::Signature(what));
    }

    // The code that is linked may not be the code that was read.
    let function = &sources.program.functions[id];
    match &function.differs {
        _ if !function.replaceable => Ok(()),
        Some(place) => Err(Reason::CompilerSpecific(place.clone())),
        None => Err(Reason::Replaceable),
    }
}

/// An `opaque` hint that names no plan is a mistake that the user must hear of.
fn check_opaque_hints(found: &[Candidate], hints: &[&Hint]) -> Result<(), Reason> {
    for &hint in hints {
        let mut ports = found.iter().flat_map(|candidate| &candidate.ports);
        if hint.claim == Claim::Opaque
            && !ports.any(|port| port.role == Role::Made && port.subject() == hint.subject)
        {
            let why = "names no plan that a constructor in the sources makes";
            return Err(Reason::Contradicts(hint.clone(), why.into()));
        }
    }
    Ok(())
}

/// An interpretation with settled roles, from which variants are made.
struct Base {
    ports: Vec<Port>,
    effects: Effects,
    /// Whether it has integer samples that become floats.
    converts_integers: bool,
}

impl Base {
    /// The ports that the caller passes a pointer to samples in.
    fn arrays(&self) -> Vec<usize> {
        let mut arrays = Vec::new();
        for (index, port) in self.ports.iter().enumerate() {
            if matches!(port.role, Role::Samples(_)) && !is_in_plan(&self.ports, index) {
                arrays.push(index);
            }
        }
        arrays.truncate(MOST_ARRAYS);
        arrays
    }

    /// The ports with each set of arrays that could be tables, the smallest sets first.
    fn with_tables(&self) -> Vec<Vec<Port>> {
        // A table that is taken for samples is multiplied by samples or used as an index, or has another type.
        let effects = &self.effects;
        if !effects.maybe_nonlinear && effects.objection.is_none() && !self.converts_integers {
            return Vec::new();
        }

        let arrays = self.arrays();
        let mut subsets: Vec<u32> = (1..1 << arrays.len()).collect();
        subsets.retain(|bits| bits.count_ones() <= MOST_TABLES);
        subsets.sort_by_key(|bits| bits.count_ones());
        let affordable = (MOST_TABLE_WORK / effects.work.max(1)) as usize;
        subsets.truncate(affordable.max(MOST_ARRAYS));

        let mut variants = Vec::new();
        for bits in subsets {
            let mut tables = Vec::new();
            for (bit, &port) in arrays.iter().enumerate() {
                if bits & (1 << bit) != 0 {
                    tables.push(port);
                }
            }
            variants.push(self.with_role(&tables, Role::Made));
        }
        variants
    }

    fn with_role(&self, changed: &[usize], role: Role) -> Vec<Port> {
        let mut ports = self.ports.clone();
        for &index in changed {
            ports[index].role = role.clone();
        }
        ports
    }
}

struct Search<'a, 's> {
    judge: Judge<'a, 's>,
    found: Vec<Candidate<'s>>,
    /// These are tried last, when no function of the library has made tables that work.
    with_waves: Vec<Candidate<'s>>,
    looks_whole: OnceCell<bool>,
}

impl<'s> Search<'_, 's> {
    /// Adds the candidates of each interpretation, and gives the most telling of the reasons for refusing one.
    fn try_all(&mut self, interpretations: Vec<Vec<Port>>) -> Option<Reason> {
        let mut refusal = None;
        for ports in interpretations {
            // Another analysis would take as long, and be given up too.
            if self.judge.has_given_up {
                break;
            }
            // A function that is given a plan and two arrays looks for no more in the plan's members.
            if self.found.iter().any(has_two_array_parameters) && ports.iter().any(is_member_array)
            {
                continue;
            }

            if let Err(reason) = self.add_variants(ports)
                && refusal
                    .as_ref()
                    .is_none_or(|it| weight(&reason) > weight(it))
            {
                refusal = Some(reason);
            }
        }
        refusal
    }

    /// Adds an interpretation and its variants. The error is that of the interpretation itself.
    fn add_variants(&mut self, ports: Vec<Port>) -> Result<(), Reason> {
        let base = self.settle(ports)?;

        // A variant that has become linear by taking arrays for tables is likelier than the plain interpretation.
        let (nonlinear, linear): (Vec<_>, Vec<_>) = self
            .with_tables(&base)
            .into_iter()
            .partition(|candidate| candidate.effects.maybe_nonlinear);
        self.found.extend(linear);
        let plain = self.add_typed(base.ports.clone(), &[], &base);
        self.found.extend(nonlinear);

        self.add_with_globals(&base);
        self.add_without_optional_arrays(&base);
        for ports in pointed::without_optional(self.judge.sources, self.judge.id, &base.ports) {
            if let Ok(mut candidate) = self.judge.admit(ports, &[], &base.effects) {
                candidate.additional = true;
                self.found.push(candidate);
            }
        }
        self.add_with_waves(&base);
        self.add_with_sides(&base);
        match plain {
            Err(reason) if self.found.is_empty() => Err(misreading::corrected(
                &mut self.judge,
                &base.ports,
                &base.effects,
                reason,
            )),
            other => other,
        }
    }

    /// Analyses an interpretation, and corrects its roles by what the code does.
    fn settle(&mut self, mut ports: Vec<Port>) -> Result<Base, Reason> {
        let id = self.judge.id;
        let uses = &self.judge.sources.uses;

        // A pointer of no known use may still be tested for null, so the guard asks for what the experiments passed.
        for (index, port) in ports.iter_mut().enumerate() {
            let is_undecided = port.within.is_none() && port.role == Role::Held;
            if is_undecided && port.slot.kind.pointee().is_some() && uses.is_used(id, index) {
                port.role = Role::Null;
            }
        }

        // A plan may hold the address of any function that its constructors store.
        let mut assumptions = roles::assumptions(&ports);
        let client = Client {
            id,
            ports: &ports,
            reads: &BTreeSet::new(),
        };
        let needs = Need::of_ports(&ports);
        for setup in self.judge.constructors.setups(client, &needs).list {
            assumptions.code.extend(setup.code);
        }

        // Another hazard may go away in a variant, and may have hidden the sums.
        let effects = self.judge.analyse(&assumptions);
        match &effects.hazard {
            Some(reason) if effects.unfinished => return Err(reason.clone()),
            None if !effects.mixes => return Err(Reason::NoMixing),
            _ => {}
        }

        roles::settle(&mut ports, &effects)?;
        for (index, port) in ports.iter_mut().enumerate() {
            if let Role::Outlet { reads } = &mut port.role {
                *reads &= !uses.stores_first(id, index);
            }
        }
        Ok(Base {
            ports,
            effects,
            converts_integers: assumptions.integers == Integers::Converted,
        })
    }

    /// The variants in which some of the arrays are tables, those with the fewest tables first.
    fn with_tables(&mut self, base: &Base) -> Vec<Candidate<'s>> {
        let mut variants = Vec::new();
        for ports in base.with_tables() {
            variants.extend(self.judge.admit(ports, &[], &base.effects));
        }
        variants
    }

    /// The candidates that are called as in the user's example. They are tried last, since they have only its sizes.
    fn all_as_shown(&mut self, interpretations: Vec<Vec<Port>>) -> Vec<Candidate<'s>> {
        let mut shown: Vec<Candidate> = Vec::new();
        for ports in interpretations {
            let Ok(base) = self.settle(ports) else {
                continue;
            };
            for ports in [vec![base.ports.clone()], base.with_tables()].concat() {
                if shown.iter().all(|known| known.ports != ports)
                    && let Ok(candidate) = self.judge.admit_as_shown(ports, &base.effects)
                {
                    shown.extend(with_each_type(candidate));
                }
            }
        }

        // One that may be nonlinear has most likely taken a table for samples, and one that writes a table the reverse.
        shown.sort_by_key(|it| (it.effects.maybe_nonlinear, it.writes_context()));
        shown.truncate(MOST_SHOWN);
        shown
    }

    /// Adds the variant in which an array lists the sides of a grid, for a function that needs no plan or table.
    fn add_with_sides(&mut self, base: &Base) {
        let Some(array) = sides::parameter(self.judge.sources, self.judge.id, &base.effects) else {
            return;
        };
        let mut others = base
            .ports
            .iter()
            .enumerate()
            .filter(|(index, _)| *index != array);
        let is_plain = others.all(|(_, port)| port.within.is_none() && port.role != Role::Made);
        if is_plain && !self.found.iter().any(Candidate::has_sides) {
            let ports = base.ports.clone();
            self.found
                .extend(self.judge.admit_with_sides(ports, array, &base.effects));
        }
    }

    /// Whether the code has the butterflies and the stages of a transform.
    fn looks_whole(&self) -> bool {
        *self.looks_whole.get_or_init(|| {
            let Judge { sources, id, .. } = self.judge;
            likeness::is_whole(&sources.uses, id)
        })
    }

    /// Adds the variants in which the caller computes the tables.
    fn add_with_waves(&mut self, base: &Base) {
        let mut sets = waves::possible_tables(&base.ports, &base.effects);
        if sets.is_empty() {
            return;
        }

        // Every filter and every pass of a transform has such arrays. Only a public function's own parameters are
        // worth a try whatever its code is like.
        let looks_whole = self.looks_whole();
        if !looks_whole {
            let signature = self.judge.sources.signatures[&self.judge.id];
            let is_public = signature.public && signature.region.is_none();
            sets.retain(|set| is_public && set.iter().all(|it| base.ports[*it].within.is_none()));
        }
        let affordable = (MOST_TABLE_WORK / base.effects.work.max(1)) as usize;
        sets.truncate(affordable.max(MOST_ARRAYS));
        let mut variants = Vec::new();
        for tables in sets {
            let ports = base.with_role(&tables, Role::Made);
            variants.extend(self.judge.admit_with_waves(ports, &tables, &base.effects));
        }

        for variant in &mut variants {
            variant.looks_whole = looks_whole;
        }

        // If one has become linear, the others have taken a table for samples.
        if variants.iter().any(|it| !it.effects.maybe_nonlinear) {
            variants.retain(|it| !it.effects.maybe_nonlinear);
        }
        // One that writes a result in which no sample has a part has most likely taken samples for a table.
        variants.sort_by_key(|it| it.effects.inputs.iter().any(|access| access.filled));
        self.with_waves.extend(variants);
    }

    /// If another function can set a global that this one reads, adds the variants in which an integer is a handle
    /// to such state, and the one in which the globals are set first.
    fn add_with_globals(&mut self, base: &Base) {
        let client = Client {
            id: self.judge.id,
            ports: &base.ports,
            reads: &base.effects.reads,
        };
        let mut globals: Vec<Need> = client.reads.iter().copied().map(Need::Global).collect();
        globals.retain(|need| self.judge.constructors.can_make(client, *need));
        if globals.is_empty() {
            return;
        }

        for (index, port) in base.ports.iter().enumerate() {
            if self.may_be_handle(port, index) {
                let _ = self.add_typed(base.with_role(&[index], Role::Made), &[], base);
            }
        }
        let _ = self.add_typed(base.ports.clone(), &globals, base);
    }

    fn may_be_handle(&self, port: &Port, index: usize) -> bool {
        let is_plain_integer = matches!(&port.slot.kind, Type::Integer(it) if it.named.is_empty());
        if port.within.is_some() || !is_plain_integer {
            return false;
        }
        // Only the first few handles are tried, so the code must not single out a later one.
        let constants = self.judge.sources.uses.compared_with(self.judge.id, index);
        constants.iter().all(|value| *value <= 0)
    }

    /// Adds a variant for each array that the function tests for null, in which that array is not given.
    fn add_without_optional_arrays(&mut self, base: &Base) {
        let arrays = base.arrays();
        if arrays.len() < 2 {
            return;
        }

        for index in arrays {
            let is_parameter = base.ports[index].within.is_none();
            if !is_parameter || !self.judge.sources.uses.is_optional(self.judge.id, index) {
                continue;
            }
            let ports = base.with_role(&[index], Role::Null);
            if let Ok(mut candidate) = self.judge.admit(ports, &[], &base.effects) {
                candidate.additional = true;
                self.found.push(candidate);
            }
        }
    }

    /// Adds a variant, once for each type that its samples may have.
    fn add_typed(&mut self, ports: Vec<Port>, globals: &[Need], base: &Base) -> Result<(), Reason> {
        let candidate = self.judge.admit(ports, globals, &base.effects)?;
        self.found.extend(with_each_type(candidate));
        Ok(())
    }
}

/// How much a refusal says. That an interpretation does not suit the signature says least.
fn weight(refusal: &Reason) -> u8 {
    match refusal {
        Reason::Signature(_) => 0,
        Reason::NoArgument(_) => 1,
        _ => 2,
    }
}

/// The candidate with its `void *` arrays as each kind of float that the code does not rule out.
fn with_each_type(candidate: Candidate) -> Vec<Candidate> {
    let mut untyped = Vec::new();
    let mut seen_widths = BTreeSet::new();
    for (index, port) in candidate.ports.iter().enumerate() {
        if matches!(port.role, Role::Samples(_)) && is_void_pointer(&port.slot.kind) {
            untyped.push(index);
            seen_widths.insert(candidate.effects.inputs[index].float_bytes);
        }
    }
    // Zero says that the analysis saw no float there.
    seen_widths.remove(&0);

    let scalars: &[Scalar] = match seen_widths.first() {
        _ if untyped.is_empty() => &[Scalar::F32],
        Some(4) => &[Scalar::F32],
        Some(8) => &[Scalar::F64],
        _ => &[Scalar::F32, Scalar::F64],
    };
    let mut all = Vec::new();
    for &scalar in scalars {
        let mut typed = candidate.clone();
        for &index in &untyped {
            typed.ports[index].role = Role::Samples(ports::untyped(scalar));
        }
        all.push(typed);
    }
    all
}

fn has_two_array_parameters(candidate: &Candidate) -> bool {
    let parameters = candidate.ports.iter().filter(|port| port.within.is_none());
    parameters.filter_map(Port::element).count() > 1
}

fn is_member_array(port: &Port) -> bool {
    port.within.is_some() && ports::is_given_array(port)
}
