//! `facc_mode`, which tells from the flags, and from the members of a sealed plan, which mode a call has.

use super::plan_member;
use crate::frontend::c::emit::emitter::Emitter;
use crate::frontend::c::emit::syntax;
use crate::ir::Type;
use crate::spec::{Argument, Guard, Number, Role};

/// The ports that the mode depends on.
pub(crate) fn flags(emitter: &Emitter) -> Vec<usize> {
    let spec = emitter.spec;
    let is_sealed = matches!(spec.guard, Guard::Sealed(_));

    let mut flags = Vec::new();
    for (index, port) in emitter.ports() {
        // An entry in an array of sides is compared with the tables, if the call reads it.
        let is_flag = spec.modes[0].recipe.arguments[index].is_flag() && port.role != Role::Held;
        if is_flag || is_sealed && port.role == Role::Made {
            flags.push(index);
        }
    }
    flags
}

/// A call of `facc_mode`.
pub(crate) fn call(emitter: &Emitter) -> String {
    let mut arguments = Vec::new();
    for port in flags(emitter) {
        arguments.push(emitter.names[port].as_str());
    }
    format!("facc_mode{}({})", emitter.suffix, arguments.join(", "))
}

pub(super) fn function(emitter: &Emitter) -> String {
    if emitter.compares_tables() {
        set_function(emitter)
    } else {
        number_function(emitter)
    }
}

/// Expressions that are all true of a call in this mode of the spec.
fn conditions(emitter: &Emitter, mode: usize) -> Vec<String> {
    let mut conditions = Vec::new();
    let arguments = &emitter.spec.modes[mode].recipe.arguments;
    for port in emitter.given_ports() {
        let name = &emitter.names[port];
        match arguments[port] {
            Argument::Integer(value) => conditions.push(format!("{name} == {value}")),
            Argument::Float(value) => conditions.push(format!("{name} == {value:?}")),
            Argument::Gain => conditions.push(format!("facc_is_gain({name})")),
            _ => {}
        }
    }

    if let Guard::Sealed(seal) = &emitter.spec.guard {
        for (member, value) in &seal.keys[mode] {
            let read = plan_member(emitter, member);
            conditions.push(match &member.slot.kind {
                Type::Pointer(_) if *value == 0 => format!("{read} == NULL"),
                Type::Pointer(_) => format!("{read} != NULL"),
                kind => format!(
                    "{read} == {}",
                    syntax::number(Number::constant(*value), kind)
                ),
            });
        }
    }
    conditions
}

fn open_function(emitter: &Emitter, result: &str) -> String {
    let mut parameters = Vec::new();
    for port in flags(emitter) {
        parameters.push(emitter.parameter(port));
    }
    let start = format!("FACC_INLINE {result} facc_mode{}", emitter.suffix);
    syntax::open_function(&start, parameters)
}

/// Where tables are compared, the flags may leave more than one mode open, and the tables decide.
fn set_function(emitter: &Emitter) -> String {
    let mut bits = Vec::new();
    for mode in 0..emitter.spec.modes.len() {
        let test = conditions(emitter, mode).join(" && ");
        bits.push(format!("({test}) << {mode}"));
    }

    let mut text =
        String::from("/* A bit for each state's mode that these flags were verified with. */\n");
    text += &open_function(emitter, "unsigned");
    text + &syntax::chain("    return ", &bits, "|", ";\n}")
}

fn number_function(emitter: &Emitter) -> String {
    let mut text = String::from("/* Which of the verified settings this is, or -1. */\n");
    text += &open_function(emitter, "int");
    for port in flags(emitter) {
        if emitter.spec.interface.ports[port].role == Role::Made {
            text += &format!("    if (!{})\n        return -1;\n", emitter.names[port]);
        }
    }

    for (number, group) in emitter.groups.iter().enumerate() {
        let mut settings = Vec::new();
        for &mode in group {
            settings.push(conditions(emitter, mode));
        }
        settings.dedup();

        // A setting without conditions takes all the calls that are left.
        if settings.iter().any(Vec::is_empty) {
            return format!("{text}    return {number};\n}}\n");
        }

        let end = format!(")\n        return {number};");
        if settings.iter().all(|setting| setting.len() == 1) {
            text += &syntax::chain("    if (", &settings.concat(), "||", &end);
        } else {
            for setting in &settings {
                text += &syntax::chain("    if (", setting, "&&", &end);
            }
        }
    }
    text + "    return -1;\n}\n"
}
