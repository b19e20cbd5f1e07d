//! The two functions that take a call for one spec.
//!
//! `facc_take` is inlined, and looks only at the flags and the size, so that a call which is not for the
//! adapter costs little. `facc_fast` checks all else, and runs the job.

use super::emitter::{Emitter, is_returned};
use super::syntax::{self, Parameter};
use super::{dispatch, guard, job, trial, vector};
use crate::ir::Type;
use crate::operator::Dimension;
use crate::spec::Role;

fn take_parameters(emitter: &Emitter) -> Vec<Parameter> {
    let mut parameters = Vec::new();
    parameters.extend(emitter.result_parameter());
    for port in 0..emitter.plan.signature.parameters.len() {
        parameters.push(emitter.parameter(port));
    }
    parameters
}

fn fast_parameters(emitter: &Emitter) -> Vec<Parameter> {
    let mut parameters = Vec::new();
    parameters.extend(emitter.result_parameter());
    if !emitter.compares_tables() {
        if emitter.has_modes() {
            parameters.push(Parameter::new("int", "mode"));
        }
        parameters.push(Parameter::new("size_t", "points"));
    }
    for port in emitter.given_ports() {
        parameters.push(emitter.parameter(port));
    }
    parameters
}

pub(super) fn take_function(emitter: &Emitter) -> String {
    let suffix = &emitter.suffix;
    let mut text = String::from(
        "/* Gives 1 if the call was run, -1 if its flags are not for this function, and otherwise 0. */\n",
    );
    let start = format!("FACC_INLINE int facc_take{suffix}");
    text += &syntax::open_function(&start, take_parameters(emitter));
    text += &read_members(emitter);

    let mut size_test = String::new();
    if !emitter.compares_tables() {
        if !guard::flags(emitter).is_empty() {
            text += &format!("    int mode = {};\n", guard::mode_call(emitter));
            text += "    if (mode < 0)\n        return -1;\n";
        }
        let points = &guard::stated_sizes(emitter, Dimension::Points)[0];
        text += &format!("    size_t points = {points};\n");
        if !emitter.spec.domain.is_certain {
            size_test = format!("{}(points) && ", guard::size_test(emitter));
        }
    }

    let start = format!("return {size_test}facc_fast{suffix}");
    let arguments = syntax::arguments(fast_parameters(emitter));
    text + &syntax::call(4, &start, &arguments, ";\n}")
}

/// Statements that copy the members of structs into variables, and refuse a null pointer to a struct first.
fn read_members(emitter: &Emitter) -> String {
    let mut text = String::new();
    for index in emitter.given_ports() {
        let port = &emitter.spec.interface.ports[index];
        if let Some(parent) = port.parent() {
            let offset = emitter.member_offset(index);
            let value = match port.role {
                Role::Inline(_) => format!("(char *){} + {offset}", emitter.names[parent]),
                _ => emitter.field(index),
            };
            text += &format!("    {} = {value};\n", emitter.declare(index));
        }

        let points_to_struct = matches!(port.role, Role::Record(_) | Role::Made)
            && matches!(port.slot.kind, Type::Pointer(_));
        if points_to_struct && emitter.ports().any(|(_, it)| it.parent() == Some(index)) {
            text += &syntax::refuse(&[format!("!{}", emitter.names[index])]);
        }
    }
    text
}

pub(super) fn fast_function(emitter: &Emitter) -> String {
    let mut text =
        String::from("/* Runs the call on the back end, or returns 0 with nothing written. */\n");
    let start = format!("FACC_OUTLINE int facc_fast{}", emitter.suffix);
    text += &syntax::open_function(&start, fast_parameters(emitter));

    text += &guard::statements(emitter);
    if emitter.has_trials() {
        text += &trial::statement(emitter);
    }

    if emitter.result().is_vector() {
        return text + &vector::run_and_return(emitter) + "}\n";
    }

    let mut blocks = Vec::new();
    for (index, port) in emitter.ports() {
        if port.is_new() {
            text += &allocation(emitter, index);
            blocks.push(index);
        }
    }
    text += &job::statement(emitter);
    text + &run_and_return(emitter, &blocks) + "}\n"
}

/// A statement that allocates a block as the original would have.
fn allocation(emitter: &Emitter, port: usize) -> String {
    let interface = &emitter.spec.interface;
    let bytes = match interface.ports[port].role {
        Role::NewRecord(bytes) => emitter.bytes_behind(port, bytes),
        _ => {
            let array = interface.arrays.iter().position(|it| it.port == port);
            emitter.bytes(array.unwrap_or(0))
        }
    };
    let name = &emitter.names[port];
    format!("    void *{name} = facc_allocate({bytes});\n")
}

/// Statements that run the job, and change the caller's structs only if it has run. `blocks` are the ports
/// that were allocated.
fn run_and_return(emitter: &Emitter, blocks: &[usize]) -> String {
    let mut effects = dispatch::after_run(emitter) + &guard::store_statement(emitter);
    for &port in blocks {
        if !is_returned(&emitter.spec.interface.ports[port]) {
            effects += &format!("    {} = {};\n", emitter.field(port), emitter.names[port]);
        }
    }
    for (port, value) in emitter.stores() {
        effects += &format!("    {} = {value};\n", emitter.field(port));
    }

    let mut result = String::new();
    if emitter.has_result() {
        result = format!("    *result = {};\n", emitter.returned());
    }

    let runs = dispatch::runs(emitter);
    if blocks.is_empty() && effects.is_empty() {
        return format!("{result}    return {};\n", runs.join(" || "));
    }

    let mut faults = Vec::new();
    for &port in blocks {
        faults.push(format!("!{}", emitter.names[port]));
    }
    faults.push(match &runs[..] {
        [only] => format!("!{only}"),
        _ => format!("!({})", runs.join(" || ")),
    });

    let mut text = syntax::chain("    if (", &faults, "||", ") {");
    for &port in blocks {
        text += &format!("        facc_release({});\n", emitter.names[port]);
    }
    text += "        return 0;\n    }\n";
    text + &effects + &result + "    return 1;\n"
}
