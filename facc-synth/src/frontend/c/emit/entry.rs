//! The entry point of an adapter, which offers a call to each spec in turn.
//!
//! If Rust's declarations are routed to it, it has the original's signature, and calls the original when
//! no spec takes the call. Otherwise a guard inside the original calls it, and it says whether it has
//! done the work.

use super::emitter::Emitter;
use super::{guard, syntax};
use crate::backend::plan::{AdapterPlan, Scope};
use crate::ir::Type;

pub(super) fn function(emitters: &[Emitter]) -> String {
    let plan = emitters[0].plan;
    match plan.scope {
        Scope::Routed => routed(emitters),
        Scope::Everywhere if plan.nests => nesting(emitters),
        Scope::Everywhere => guarded(emitters),
    }
}

/// Statements that set `done` to the best answer of any spec's `facc_take`, and count the call.
fn attempts(emitters: &[Emitter]) -> String {
    let first = &emitters[0];

    // A routed entry point holds the result and the structs itself. A guard has passed their addresses.
    let address_of = match first.plan.scope {
        Scope::Routed => "&",
        Scope::Everywhere => "",
    };
    let mut arguments = Vec::new();
    if first.has_result() {
        arguments.push(format!("{address_of}result"));
    }
    for (port, slot) in first.plan.signature.parameters.iter().enumerate() {
        let name = &first.names[port];
        arguments.push(match slot.kind {
            _ if first.is_address(port) => format!("(void *)(size_t){name}"),
            Type::Struct(_) => format!("{address_of}{name}"),
            _ => name.clone(),
        });
    }

    let mut text = syntax::call(4, "int done = facc_take", &arguments, ";");
    for other in &emitters[1..] {
        let start = format!("int verdict = facc_take{}", other.suffix);
        text += "    if (done <= 0) {\n";
        text += &syntax::call(8, &start, &arguments, ";");
        text += "        done = verdict > done ? verdict : done;\n";
        text += "    }\n";
    }
    text + "    FACC_COUNT(facc_calls, done > 0);\n"
}

/// A route is called by the user's code, which may lie outside the shared library, so the user has the last word.
fn visibility(plan: &AdapterPlan) -> &'static str {
    match plan.scope {
        _ if !plan.is_hidden => "",
        Scope::Routed => "FACC_ROUTE ",
        Scope::Everywhere => syntax::HIDDEN,
    }
}

fn routed(emitters: &[Emitter]) -> String {
    let first = &emitters[0];
    let start = visibility(first.plan).to_owned() + &first.result().declare(&first.plan.symbol);
    let original = first.forwarded_call(first.original_name());

    let mut text = syntax::call(0, &start, &first.original_parameters(), "\n{");
    if first.has_result() {
        text += &format!("    {};\n", first.result().declare("result"));
        text += &attempts(emitters);
        text += &format!("    return done > 0 ? result : {original};\n");
    } else {
        text += &attempts(emitters);
        text += &format!("    if (done <= 0)\n        {original};\n");
    }
    text + "}\n"
}

fn open_guarded(first: &Emitter) -> String {
    let start = format!("{}int {}", visibility(first.plan), first.plan.symbol);
    let mut parameters = Vec::new();
    parameters.extend(first.result_parameter());
    for (port, slot) in first.plan.signature.parameters.iter().enumerate() {
        let mut parameter = first.parameter(port);
        if first.is_address(port) {
            parameter.declaration = slot.kind.declare(&first.names[port]);
        }
        parameters.push(parameter);
    }
    syntax::open_function(&start, parameters)
}

/// What a guard calls before its adapter is compiled. It takes no call. WebAssembly minds the parameters' types.
pub(crate) fn stand_in(plan: &AdapterPlan) -> String {
    let first = Emitter::new(plan, 0);
    let mut parameters = Vec::from_iter(first.has_result().then(|| "void *result".to_owned()));
    for (slot, name) in plan.signature.parameters.iter().zip(&first.names) {
        parameters.push(match slot.kind {
            Type::Struct(_) => format!("void *{name}"),
            _ => slot.kind.declare(name),
        });
    }
    let parameters = parameters.join(", ");
    format!("int {}({parameters}) {{ return 0; }}\n", plan.symbol)
}

fn guarded(emitters: &[Emitter]) -> String {
    let mut text =
        String::from("/* The original calls this first, and goes on if it returns 0. */\n");
    text += &open_guarded(&emitters[0]);
    text += "    if (facc_held)\n        return 0;\n";
    text += &attempts(emitters);
    text + "    return done > 0;\n}\n"
}

/// The entry point for an original that may call a function with a guard, such as itself. It runs the
/// original itself, so that it can switch those guards off meanwhile.
fn nesting(emitters: &[Emitter]) -> String {
    let first = &emitters[0];
    let has_flags = emitters.iter().any(|it| !guard::flags(it).is_empty());

    let mut text = String::new();
    if has_flags {
        text += "static char facc_mark;\n\n";
    }
    text += "/* The original calls this first, and goes on if it returns 0. A fallback holds the guards inside it,\n";
    text += "   so that the result is the original's to the last bit. */\n";
    text += &open_guarded(first);
    text += "    facc_thread *facc_self = facc_this_thread();\n";
    let is_inside = if has_flags {
        " || facc_self->inside == &facc_mark"
    } else {
        ""
    };
    text += &format!("    if (facc_self->held{is_inside})\n        return 0;\n");
    text += &attempts(emitters);
    text += "    if (done <= 0) {\n";

    // C++ may leave the original by an exception, and the guards must come back on then too.
    if first.plan.signature.cpp.is_some() {
        text += "        facc_thread *facc_holder FACC_FINALLY(facc_let_go) = facc_self;\n";
    }

    let store = if first.has_result() { "*result = " } else { "" };
    let fallback = format!("        {store}{};\n", first.original_call());
    if has_flags {
        text += "        /* With other flags it may be a loop around other transforms, which can still gain. */\n";
        text += "        const void *facc_outer = facc_self->inside;\n";
        text += "        facc_self->inside = &facc_mark, facc_self->held = done == 0;\n";
        text += &fallback;
        text += "        facc_self->inside = facc_outer, facc_self->held = 0;\n";
    } else {
        text += "        facc_self->held = 1;\n";
        text += &fallback;
        text += "        facc_self->held = 0;\n";
    }
    text + "    }\n    return 1;\n}\n"
}
