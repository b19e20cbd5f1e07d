//! The parts of an adapter that decide whether a call is like those that were verified.
//!
//! Most functions here give *faults*: C expressions that are true of a call which must go to the
//! original. They are tested in order, so each may rely on those before it being false.

mod globals;
mod modes;
mod patterns;
mod pointers;
mod sizes;
mod tables;
pub(super) mod waves;

pub(super) use modes::{call as mode_call, flags};
pub(super) use patterns::has_patterns;
pub(super) use sizes::{irregularities, size_test, stated_sizes};
pub(super) use tables::store_statement;

use super::emitter::Emitter;
use super::syntax;
use crate::spec::{Member, Place, Root};
use facc_core::text;

/// The functions that the guard calls.
pub(super) fn functions(emitter: &Emitter) -> Vec<String> {
    let spec = emitter.spec;
    let mut functions = Vec::new();
    if !spec.guarded.is_empty() {
        functions.push(globals::function(emitter));
    }

    let tests_points = !emitter.compares_tables() && !spec.domain.is_certain;
    let tests_height = spec.interface.is_grid() && spec.domain.trials;
    if tests_points || tests_height || has_patterns(emitter) {
        functions.push(sizes::verified_function(emitter));
        if let Some(family) = &spec.domain.family {
            functions.push(sizes::possible_function(emitter, family));
        }
    }

    if sizes::lists_shapes(spec) {
        functions.push(sizes::listed_function(emitter));
    }
    if !flags(emitter).is_empty() {
        functions.push(modes::function(emitter));
    }
    functions
}

/// The long tables that the guard reads. They go into the adapter's header.
pub(super) fn data(emitter: &Emitter) -> Vec<String> {
    let mut data = Vec::new();
    if let Some(states) = emitter.spec.states() {
        data.push(tables::data(emitter, states));
        if has_patterns(emitter) {
            data.push(patterns::data(emitter, &states.patterns));
        }
    }
    data
}

/// The first statements of `facc_fast`. They declare the call's dimensions and `aliased`, or return 0.
pub(super) fn statements(emitter: &Emitter) -> String {
    let spec = emitter.spec;
    let mut text = String::new();
    if let Some(states) = spec.states() {
        text += &tables::matching(emitter, states);
    }
    text += &sizes::declarations(emitter);
    text += &pointers::aliased_declaration(emitter);

    let mut faults = sizes::faults(emitter);
    faults.extend(pointers::faults(emitter));
    if !spec.guarded.is_empty() {
        faults.push(format!("!facc_tables_unchanged{}()", emitter.suffix));
    }
    text += &syntax::refuse(&faults);
    text += &pointers::refuse_scattered_planes(emitter);
    text += &pointers::refuse_work_among_rows(emitter);

    if emitter.compares_tables() {
        text += &tables::refuse_overlaps(emitter);
    }
    text
}

/// An expression that reads a member of a sealed plan.
fn plan_member(emitter: &Emitter, member: &Member) -> String {
    let mut holder = match member.place.root {
        Root::Port(port) => emitter.names[port].clone(),
        _ => String::new(),
    };
    let mut place = Place::of(member.place.root);
    for &offset in &member.place.path {
        place = place.plus(offset);
        holder = format!("FACC_FIELD(void *, {holder}, {})", emitter.offset(&place));
        place = place.follow();
    }

    let c_type = match member.slot.kind.pointee() {
        Some(_) => "void *".into(),
        None => member.slot.kind.declare(""),
    };
    let offset = emitter.offset(&member.place);
    let name = text::c_comment(&member.slot.name);
    format!("FACC_FIELD({c_type}, {holder}, {offset} /* {name} */)")
}
