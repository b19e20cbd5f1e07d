//! Restates the plans of adapters, so that they have no offset, width or C++ name that is this target's alone.

use super::{Contents, meaning};
use crate::backend::layout::Layout;
use crate::backend::plan::{AdapterPlan, Scope};
use crate::driver::Context;
use crate::ir::{Form, Signature, Type};
use crate::spec::{Guard, Place, Root, RuleTest, Spec, Test};
use facc_core::frozen::measure;
use facc_core::frozen::reach::Library;
use facc_core::preprocess::lex;

pub(super) fn layouts<'s>(
    context: &Context<'s>,
    library: &Library,
    plans: &[AdapterPlan],
) -> Vec<Layout<'s>> {
    let request = context.request;
    let cfg = &request.environment.cfg;
    // With shorter words, the types do not show which integers would be longer elsewhere.
    let can_move = cfg.pointer_width == "64" && cfg.os != "windows" && !request.target.is_board();

    let mut layouts = Vec::new();
    for plan in plans {
        let mut layout = Layout::new(context.sources, plan.id, can_move);
        meaning::judge(context, library, plan, can_move, &mut layout);
        require_linking(context, plan, &layout);
        layouts.push(layout);
    }
    layouts
}

/// Keeps the adapter from targets where it could not be linked or called as it is here.
fn require_linking(context: &Context, plan: &AdapterPlan, layout: &Layout) {
    for address in plan.addresses.values() {
        // Without weak symbols, an accessor could draw a second copy of its unit into the program.
        let is_beside_guard = plan.scope == Scope::Everywhere && address.unit == plan.unit;
        let is_in_cpp = context.sources.units[address.unit].is_cpp;
        if address
            .accessor
            .as_ref()
            .map_or(is_in_cpp, |_| !is_beside_guard)
        {
            layout.require(measure::MICROSOFT);
        }
        if address.bytes > 0 && address.unit == plan.unit {
            layout.require(&format!("sizeof({})", address.name));
        } else if address.bytes > 0 {
            layout.pin();
        }
    }

    let signature = plan.signature;
    for slot in signature.parameters.iter().chain([&signature.result]) {
        if slot.kind.is_vector() || slot.kind.is_copy() {
            layout.require("sizeof(std::vector<float>) == 3 * sizeof(void *)");
        }
    }
    if signature.result.kind.is_vector() && (plan.nests || plan.scope == Scope::Routed) {
        layout.require(measure::MICROSOFT);
    }
}

fn has_long(text: &str) -> bool {
    lex::tokens(text).contains(&"long")
}

pub(super) fn signatures(plans: &[AdapterPlan], layouts: &[Layout]) -> Vec<Signature> {
    let mut signatures = Vec::new();
    for (plan, layout) in plans.iter().zip(layouts) {
        let mut signature = plan.signature.clone();
        signature.public &= !is_called_by_mangled_name(plan);
        respell_cpp(&mut signature, layout);
        for slot in signature
            .parameters
            .iter_mut()
            .chain([&mut signature.result])
        {
            layout.retype(&slot.spelling, &mut slot.kind);
        }
        signatures.push(signature);
    }
    signatures
}

/// A routed adapter is linked only if Rust itself has that name, so it may keep it.
fn is_called_by_mangled_name(plan: &AdapterPlan) -> bool {
    plan.scope == Scope::Everywhere && plan.original.starts_with("_Z")
}

/// libclang spells a `size_t` as `unsigned long`, which is another type elsewhere. The source's own words are right everywhere.
fn respell_cpp(signature: &mut Signature, layout: &Layout) {
    let Some(cpp) = &mut signature.cpp else {
        return;
    };
    if has_long(&signature.name) || has_long(&signature.result.spelling) {
        layout.require(measure::LONG);
        layout.require(measure::POINTER);
    }

    for (spelling, slot) in cpp.types.iter_mut().zip(&signature.parameters) {
        if has_long(spelling) {
            *spelling = slot.spelling.clone();
        }
    }
    if let Some(own_type) = cpp.private_type.as_mut().filter(|it| has_long(it)) {
        let parameters = cpp.types[usize::from(cpp.form == Form::Method)..].join(", ");
        let (_, qualifiers) = own_type.rsplit_once(')').unwrap_or_default();
        *own_type = format!("{} ({parameters}){qualifiers}", signature.result.spelling);
    }
}

pub(super) fn plans<'s>(
    plans: Vec<AdapterPlan<'s>>,
    signatures: &'s [Signature],
    layouts: Vec<Layout<'s>>,
) -> Vec<AdapterPlan<'s>> {
    let mut restated = Vec::new();
    for ((mut plan, signature), layout) in plans.into_iter().zip(signatures).zip(layouts) {
        if is_called_by_mangled_name(&plan) {
            plan.original = format!("{}_original", plan.symbol);
        }
        for spec in &mut plan.specs {
            restate_ports(spec, signature, &layout);
            restate_guard(spec, &layout);
        }
        plan.signature = signature;
        plan.layout = Some(layout);
        restated.push(plan);
    }
    restated
}

fn restate_ports(spec: &mut Spec, signature: &Signature, layout: &Layout) {
    let ports = spec.interface.ports.clone();
    for (index, port) in spec.interface.ports.iter_mut().enumerate() {
        // Where an element has more than samples, its size is a part of each step and extent.
        if port
            .element()
            .is_some_and(|it| it.members.len() != it.length)
        {
            layout.pin();
        }
        match port.within {
            Some((parent, offset)) => {
                let place = Place::of(Root::Port(parent)).plus(offset as i64);
                layout.retype_at(&ports, &place, &mut port.slot.kind);
            }
            None if port.slot.kind.is_number() => {
                port.slot.kind = signature.parameters[index].kind.clone()
            }
            None => {}
        }
    }
}

fn restate_guard(spec: &mut Spec, layout: &Layout) {
    let ports = &spec.interface.ports;
    match &mut spec.guard {
        Guard::Nothing => {}
        Guard::Sealed(seal) => {
            let keys = seal.keys.iter_mut().flatten().map(|(member, _)| member);
            for member in keys.chain(seal.length.as_mut().map(|(member, _)| member)) {
                layout.retype_at(ports, &member.place, &mut member.slot.kind);
            }
        }
        Guard::Compared(states) => {
            for state in &mut states.all {
                state.spans = state
                    .spans
                    .iter()
                    .flat_map(|span| layout.split(ports, span))
                    .collect();
            }

            // These have bytes or values that would be other ones in a shorter word.
            for span in states.all.iter().flat_map(|state| &state.spans) {
                if matches!(span.test, Test::Store(_) | Test::AtLeast(..)) || span.step.is_some() {
                    layout.require_fixed(ports, &span.place, span.bytes);
                }
            }
            for rule in states.patterns.iter().flat_map(|pattern| &pattern.rules) {
                if matches!(rule.test, RuleTest::Equals(value, _) if value > i32::MAX as u64) {
                    layout.require_fixed(
                        ports,
                        &rule.base.plus(rule.offset.fixed),
                        rule.bytes.fixed as usize,
                    );
                }
            }
        }
    }
}

/// Adds what the plan's adapter asks of the target, and which types of its route depend on that.
pub(super) fn add_measures(plan: &AdapterPlan, contents: &mut Contents) {
    let Some(layout) = &plan.layout else {
        return;
    };

    let signature = plan.signature;
    let shapes = contents.shapes.entry(signature.symbol.clone()).or_default();
    for (index, slot) in signature
        .parameters
        .iter()
        .chain([&signature.result])
        .enumerate()
    {
        match &slot.kind {
            _ if plan.scope == Scope::Everywhere => {}
            Type::Integer(integer) if integer.bytes == 8 => {
                shapes.insert(index, layout.size_of(&slot.spelling, 8).to_string());
            }
            Type::Struct(record) if !record.is_vector() => {
                let [bytes, _] = layout.extent_of(record);
                shapes.insert(index, bytes.to_string());
            }
            _ => {}
        }
    }

    contents
        .measures
        .entry(plan.unit)
        .or_default()
        .extend(layout.measures());
}
