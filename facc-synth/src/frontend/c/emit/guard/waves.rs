//! The test of tables that the caller computes. It is made once for each table, before the first-call check.

use crate::frontend::c::emit::emitter::Emitter;
use crate::frontend::c::emit::syntax;
use crate::spec::{Argument, Entries, Law, Root, Wave};

/// The arguments that tell the runtime what a table holds, given an expression for the points.
pub(crate) fn description(wave: Wave, points: &str) -> String {
    let entries = match wave.entries {
        Entries::Cosines => "FACC_COSINES",
        Entries::Sines => "FACC_SINES",
        Entries::MinusSines => "FACC_MINUS_SINES",
        Entries::Roots => "FACC_ROOTS",
        Entries::InverseRoots => "FACC_INVERSE_ROOTS",
    };
    let scalar = syntax::scalar(wave.scalar);
    match wave.steps_per_point {
        1 => format!("{scalar}, {entries}, {points}"),
        steps => format!("{scalar}, {entries}, {steps} * {points}"),
    }
}

/// Statements that clear `passed` unless all that the call reads of its tables is right to within rounding. The
/// check on noise alone could miss one wrong entry of a long table.
pub(crate) fn statements(emitter: &Emitter) -> String {
    let spec = emitter.spec;
    let mut text = String::new();
    for pattern in spec.states().iter().flat_map(|states| &states.patterns) {
        let mut indent = "    ";
        let mut condition = String::new();
        if emitter.has_modes() {
            let mut groups = emitter.groups.iter();
            let group = groups.position(|it| it.contains(&pattern.mode));
            condition = format!("    if (mode == {})\n", group.unwrap_or(0));
            indent = "        ";
        }

        for rule in &pattern.rules {
            if let Root::Port(port) = rule.base.root
                && let Argument::Wave(_, wave) = spec.modes[pattern.mode].recipe.arguments[port]
            {
                let table = &emitter.names[port];
                let wave = description(wave, "points");
                let [offset, bytes] = [rule.offset, rule.bytes].map(expression);
                text += &condition;
                text += &format!(
                    "{indent}passed &= facc_is_wave({table}, {wave}, {offset}, {bytes});\n"
                );
            }
        }
    }
    text
}

fn expression(law: Law) -> String {
    let mut terms = Vec::new();
    if law.per_pair != 0 {
        terms.push(format!("{} * (points / 2)", law.per_pair));
    }
    if law.per_odd != 0 {
        terms.push(format!("{} * (points % 2)", law.per_odd));
    }
    if law.fixed != 0 || terms.is_empty() {
        terms.push(law.fixed.to_string());
    }
    terms.join(" + ").replace("+ -", "- ")
}
