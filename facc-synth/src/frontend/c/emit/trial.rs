//! `facc_try`, the check of a shape that the build did not verify.
//!
//! At the first such call, the adapter runs the original and the back end on private buffers, and compares
//! all that they leave behind. The runtime remembers the verdict.

use super::emitter::{Emitter, field_type, is_returned};
use super::syntax::{self, Parameter};
use super::{guard, job};
use crate::spec::{Interface, Port, Role, Rows, gain};

/// A trial takes all from the real call but the arrays.
fn parameters(emitter: &Emitter) -> Vec<Parameter> {
    let mut parameters = vec![Parameter::address_of("const facc_shape", "shape")];
    parameters.extend(job::selectors(emitter));
    if !emitter.aliases().is_empty() {
        parameters.push(Parameter::new("int", "aliased"));
    }
    for port in emitter.given_ports() {
        if emitter
            .spec
            .interface
            .arrays
            .iter()
            .all(|it| it.port != port)
        {
            parameters.push(emitter.parameter(port));
        }
    }
    parameters
}

/// An expression that tells apart the calls of one shape which each need a trial of their own.
fn variant(emitter: &Emitter) -> String {
    let mut terms = Vec::new();
    if guard::has_patterns(emitter) {
        terms.push("64 * state->serial");
    }
    if emitter.compares_tables() && !emitter.other_widths().is_empty() {
        terms.push("65536 * state->first");
    }
    match (emitter.has_modes(), !emitter.aliases().is_empty()) {
        (true, true) => terms.push("2 * mode + aliased"),
        (true, false) => terms.push("mode"),
        (false, true) => terms.push("aliased"),
        (false, false) => {}
    }

    if terms.is_empty() {
        return "0".into();
    }
    terms.join(" + ")
}

/// A statement that returns 0 unless the call's shape was verified or has passed its trial.
pub(super) fn statement(emitter: &Emitter) -> String {
    let suffix = &emitter.suffix;
    let mut unverified = emitter.other_widths();
    if guard::has_patterns(emitter) {
        unverified.push("state->serial".into());
    } else if emitter.spec.domain.family.is_some() {
        unverified.push(format!("!facc_verified{suffix}(points)"));
    }
    let mut text = match guard::irregularities(emitter.spec) {
        Some(irregularities) => {
            unverified.extend(irregularities);
            syntax::chain("    if (", &unverified, "||", ") {")
        }
        None => "    {\n".into(),
    };

    let mut shape = format!("{}, points", variant(emitter));
    for dimension in emitter.spec.extras() {
        shape += &format!(", {}", syntax::variable(dimension));
    }
    let start = format!("verdict = facc_try{suffix}");
    text += &format!("        facc_shape shape = {{{{{shape}}}}};\n");
    text += &format!("        int verdict = facc_verdict(&facc_tried{suffix}, &shape);\n");
    text += "        if (verdict == FACC_UNTRIED)\n";
    text += &syntax::call(12, &start, &syntax::arguments(parameters(emitter)), ";");

    if guard::has_patterns(emitter) {
        // Tables that are new may be those of another mode, so the others get their turn.
        text += "        if (verdict != FACC_PASSED) {\n";
        text += "            modes &= ~(1u << state->mode);\n";
        text += "            goto again;\n";
        text += "        }\n";
    } else {
        text += "        if (verdict != FACC_PASSED)\n            return 0;\n";
    }
    text + "    }\n"
}

pub(super) fn function(emitter: &Emitter) -> String {
    let spec = emitter.spec;
    let suffix = &emitter.suffix;
    let mut text = format!("static facc_verdicts facc_tried{suffix};\n\n");
    text += "/* Compares the original with the back end on private noise and an impulse, once for each shape and setting. */\n";
    let start = format!("FACC_OUTLINE int facc_try{suffix}");
    text += &syntax::open_function(&start, parameters(emitter));
    text += "    facc_trial *trial = facc_trial_begin();\n";
    text += "    if (!trial)\n        return FACC_REFUSED;\n";
    text += &telling_gain(emitter);
    text += &private_arrays(emitter);
    text += &private_structs(emitter);
    text += &job::statement(emitter);

    // There is a round for noise at each of these powers of two, and a last one for an impulse.
    let mut powers = vec![0];
    if spec.maybe_nonlinear {
        text += "    /* A faint product of samples shows at the ends of the range. */\n";
        powers = vec![spec.domain.range - 1, -spec.domain.range];
    } else if spec.stateful || spec.writes_tables {
        text += "    /* The first call may build a table, and the second use it. */\n";
        powers.push(0);
    }
    let rounds = powers.len() + 1;
    let powers: String = powers.iter().map(|power| format!("{power}, ")).collect();
    text += &format!("    int passed = 1, powers[] = {{{powers}FACC_IMPULSE}};\n");
    text += &guard::waves::statements(emitter);

    // The guards are off meanwhile. C++ may leave by an exception, which must end the trial too.
    let may_throw = emitter.plan.signature.cpp.is_some();
    text += "    facc_held++;\n";
    if may_throw {
        text += "    facc_trial *unfinished FACC_FINALLY(facc_trial_abandon) = trial;\n";
    }
    text += &format!("    for (int round = 0; passed && round < {rounds}; round++) {{\n");
    text += "        if (!(passed = facc_trial_arm(trial, &job, powers[round])))\n";
    text += "            break;\n";
    for line in round(emitter).lines() {
        text += &format!("        {line}\n");
    }
    text += "    }\n";
    if may_throw {
        text += "    unfinished = NULL;\n";
    }
    text += "    facc_held--;\n";
    text + &format!("    return facc_trial_end(trial, &facc_tried{suffix}, shape, passed);\n}}\n")
}

/// A statement that replaces the caller's gain. The verdict is for all gains, and one near 1 would hide a fault.
fn telling_gain(emitter: &Emitter) -> String {
    let Some(name) = emitter.gain() else {
        return String::new();
    };
    let value = emitter.by_mode(|mode| match mode.recipe.gain() {
        Some(_) => gain::USUAL[0].to_string(),
        None => name.into(),
    });
    format!("    {name} = {value};\n")
}

/// Statements that declare a private array in place of each of the caller's.
fn private_arrays(emitter: &Emitter) -> String {
    let interface = &emitter.spec.interface;
    let aliases = emitter.aliases();

    // The outputs come last, since one may be an input that is passed twice.
    let mut arrays: Vec<usize> = (0..interface.arrays.len()).collect();
    arrays.sort_by_key(|array| interface.output.uses(*array));

    let mut text = String::new();
    for array in arrays {
        let mut bytes = emitter.bytes(array);
        if let Some(output) = longer_alias(interface, &aliases, array) {
            bytes = format!("aliased ? {} : {bytes}", emitter.bytes(output));
        }

        let is_scratch = u8::from(interface.arrays[array].scratch);
        let mut value = if interface.port(array).has_planes() {
            let (planes, height) = (emitter.plane_count(), emitter.height());
            format!("facc_trial_planes(trial, {planes}, {height}, {bytes}, {is_scratch})")
        } else if interface.is_pointed(array) {
            let rows = emitter.rows();
            format!("facc_trial_rows(trial, {rows}, {bytes}, {is_scratch})")
        } else if interface.rows != Rows::One && interface.is_work(array) && is_scratch == 1 {
            // At a shape that was not tried, it may need as much room as the samples.
            let beside = emitter.bytes(interface.output.re.array);
            format!("facc_trial_work(trial, {bytes}, {beside})")
        } else {
            format!("facc_trial_buffer(trial, {bytes}, {is_scratch})")
        };
        if let Some((_, input)) = aliases.iter().find(|(output, _)| *output == array) {
            value = format!("aliased ? {} : {value}", emitter.array(*input));
        }
        text += &format!("    void *{} = {value};\n", emitter.array(array));
    }
    text
}

/// An output that may lie in this input array, and that needs more room than the input.
fn longer_alias(interface: &Interface, aliases: &[(usize, usize)], array: usize) -> Option<usize> {
    let own_length = interface.arrays[array].extent.at(2);
    for &(output, input) in aliases {
        if input == array && interface.arrays[output].extent.at(2) > own_length {
            return Some(output);
        }
    }
    None
}

/// Whether a trial works on a private copy of what this port points to.
fn is_copied(port: &Port) -> bool {
    matches!(port.role, Role::Record(_) | Role::Outlet { .. })
}

/// Statements that replace each of the caller's structs by a private copy.
fn private_structs(emitter: &Emitter) -> String {
    let mut text = String::new();
    for (index, port) in emitter.ports() {
        let name = &emitter.names[index];
        let bytes = match port.role {
            Role::Record(bytes) => emitter.bytes_behind(index, bytes),
            Role::Outlet { .. } => "sizeof(void *)".into(),
            _ => continue,
        };
        text += &format!("    {name} = facc_trial_copy(trial, {name}, {bytes});\n");
    }
    text
}

/// The ports that are members of those copies.
fn copied_members<'p>(emitter: &Emitter<'p>) -> Vec<(usize, &'p Port)> {
    let ports = &emitter.spec.interface.ports;
    let mut members = Vec::new();
    for (index, port) in emitter.ports() {
        if let Some(parent) = port.parent()
            && ports.get(parent).is_some_and(is_copied)
        {
            members.push((index, port));
        }
    }
    members
}

/// The address and the size of a member, as two arguments.
fn member_span(emitter: &Emitter, port: usize) -> String {
    let member = &emitter.spec.interface.ports[port];
    let parent = &emitter.names[member.parent().unwrap_or_default()];
    let offset = emitter.member_offset(port);
    format!(
        "(char *){parent} + {offset}, sizeof({})",
        field_type(member)
    )
}

/// One call of the original, and the checks of what it has done.
fn round(emitter: &Emitter) -> String {
    let mut text = reset_members(emitter);

    let original = emitter.original_call();
    if emitter
        .ports()
        .any(|(_, it)| it.is_new() && is_returned(it))
    {
        text += &format!("void *made = (void *){original};\n");
    } else if emitter.has_result() {
        text += &format!("passed = {original} == ({});\n", emitter.returned());
    } else {
        text += &format!("{original};\n");
    }

    let mut new_structs = Vec::new();
    for (index, port) in emitter.ports() {
        if let Role::NewRecord(_) = port.role {
            let name = &emitter.names[index];
            text += &format!("void *{name} = {};\n", new_block(emitter, index));
            new_structs.push(name.clone());
        }
    }

    // Any other change to a copied struct fails the trial.
    for (index, port) in copied_members(emitter) {
        if port.is_new() || emitter.is_stored(index) {
            text += &format!(
                "facc_trial_excuse(trial, {});\n",
                member_span(emitter, index)
            );
        }
    }

    // The new structs are tested for null before their members are read.
    let mut checks = vec!["passed".to_owned()];
    checks.extend_from_slice(&new_structs);
    checks.extend(result_checks(emitter));
    text += &syntax::chain("passed = ", &checks, "&&", ";");

    for name in new_structs {
        text += &format!("facc_release({name});\n");
    }
    text
}

/// Statements that point the copied structs at the private arrays, and undo what an earlier round has stored.
fn reset_members(emitter: &Emitter) -> String {
    let members = copied_members(emitter);
    let mut text = String::new();
    for &(index, port) in &members {
        let name = &emitter.names[index];
        let field = emitter.field(index);
        text += &match (&port.role, port.slot.kind.counts()) {
            (Role::Samples(_) | Role::Rows(_) | Role::Record(_), _) => {
                format!("{field} = (void *){name};\n")
            }
            // The length of a `std::vector` lies in memory as a pointer to its end, after that to its start.
            (Role::Number, Some(bytes)) => {
                let vector = &emitter.names[port.parent().unwrap_or_default()];
                let offset = emitter.member_offset(index);
                let end = format!("(size_t){} + {bytes} * {name}", emitter.names[index - 1]);
                format!("FACC_FIELD(size_t, {vector}, {offset}) = {end};\n")
            }
            (Role::Number, None) => format!("{field} = {name};\n"),
            (Role::NewSamples(_) | Role::NewRecord(_), _) => format!("{field} = NULL;\n"),
            _ => continue,
        };
    }

    // The numbers that the original does not read are changed, so that any store to them shows.
    for (index, port) in members {
        if matches!(port.role, Role::Stored | Role::Unused) && port.slot.kind.is_number() {
            text += &format!("facc_trial_spoil({});\n", member_span(emitter, index));
        }
    }
    if emitter.spec.interface.ports.iter().any(is_copied) {
        text += "facc_trial_watch(trial);\n";
    }
    text
}

/// Where the original has left the pointer to a block that it has allocated.
fn new_block(emitter: &Emitter, port: usize) -> String {
    if is_returned(&emitter.spec.interface.ports[port]) {
        "made".into()
    } else {
        emitter.field(port)
    }
}

/// Expressions that are all true if the original has done what the adapter would do.
fn result_checks(emitter: &Emitter) -> Vec<String> {
    let interface = &emitter.spec.interface;
    let mut checks = Vec::new();
    for (port, value) in emitter.stores() {
        checks.push(format!("{} == ({value})", emitter.field(port)));
    }
    for (index, port) in emitter.ports() {
        if port.role == Role::Number && port.within.is_some() && !emitter.is_stored(index) {
            checks.push(format!(
                "{} == {}",
                emitter.field(index),
                emitter.names[index]
            ));
        }
    }

    for (index, array) in interface.arrays.iter().enumerate() {
        if interface.port(index).is_new() {
            let name = emitter.array(index);
            let block = new_block(emitter, array.port);
            let bytes = emitter.bytes(index);
            checks.push(format!("facc_trial_adopt({name}, {block}, {bytes})"));
        }
    }

    let tolerance = &emitter.spec.domain.tolerance;
    checks.push(format!(
        "facc_trial_judge(trial, &job, facc_tolerance({:e}, {:e}, points))",
        tolerance.least, tolerance.per_point
    ));
    checks
}
