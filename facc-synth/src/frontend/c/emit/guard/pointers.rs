//! The tests of a call's pointers: that they are aligned, not null, and do not overlap.

use crate::frontend::c::emit::emitter::Emitter;
use crate::frontend::c::emit::syntax;
use crate::spec::{Interface, Role, Rows};

/// A statement that declares `aliased`, if the input may be passed as the output.
pub(super) fn aliased_declaration(emitter: &Emitter) -> String {
    let mut terms = Vec::new();
    for (output, input) in emitter.aliases() {
        terms.push(format!(
            "{} == {}",
            emitter.array(output),
            emitter.array(input)
        ));
    }
    if terms.is_empty() {
        return String::new();
    }
    syntax::chain("    int aliased = ", &terms, "&&", ";")
}

pub(super) fn faults(emitter: &Emitter) -> Vec<String> {
    let mut faults = misaligned_arrays(emitter);
    faults.extend(overlapping_arrays(emitter));
    for (port, bytes) in &emitter.spec.alignments {
        faults.push(format!("!facc_aligned({}, {bytes})", emitter.names[*port]));
    }
    faults.extend(overlapping_structs(emitter));
    faults.extend(numbers_among_samples(emitter));

    for (port, name) in emitter.spec.interface.ports.iter().zip(&emitter.names) {
        faults.push(match port.role {
            Role::Null => name.clone(),
            Role::Outlet { reads: true } => format!("!{name} || FACC_FIELD(void *, {name}, 0)"),
            Role::Outlet { reads: false } => format!("!{name}"),
            _ => continue,
        });
    }
    faults
}

/// `facc_aligned` is false of a null pointer too.
fn misaligned_arrays(emitter: &Emitter) -> Vec<String> {
    let interface = &emitter.spec.interface;
    let mut faults = Vec::new();
    for (array, _) in interface.passed() {
        let alignment = if interface.is_pointed(array) {
            emitter.pointer_bytes(interface.port(array).slot.kind.bytes())
        } else {
            emitter.spec.domain.alignment.to_string()
        };
        faults.push(format!(
            "!facc_aligned({}, {alignment})",
            emitter.array(array)
        ));
    }
    faults
}

fn is_written(interface: &Interface, array: usize) -> bool {
    interface.output.uses(array) || interface.arrays[array].scratch
}

/// Rows that each have a pointer are left out, since the runtime looks at those.
fn overlapping_arrays(emitter: &Emitter) -> Vec<String> {
    let interface = &emitter.spec.interface;
    let mut arrays = Vec::new();
    for (array, _) in interface.passed() {
        if !interface.is_pointed(array) {
            arrays.push(array);
        }
    }

    let mut faults = Vec::new();
    for (position, &a) in arrays.iter().enumerate() {
        for &b in &arrays[position + 1..] {
            if is_written(interface, a) || is_written(interface, b) || emitter.spec.compares_arrays
            {
                faults.push(format!("!{}", verified_placement(emitter, a, b)));
            }
        }
    }
    faults
}

/// Statements that return 0 unless the planes of an array follow each other in one table of rows, as the runtime needs.
pub(super) fn refuse_scattered_planes(emitter: &Emitter) -> String {
    let interface = &emitter.spec.interface;
    let mut text = String::new();
    for (array, _) in interface.passed() {
        if !interface.port(array).has_planes() {
            continue;
        }
        let table = format!("((void ***){})", emitter.array(array));
        let (count, height) = (emitter.plane_count(), emitter.height());
        text += &format!("    for (size_t plane = 0; plane < {count}; plane++)\n");
        text += &format!(
            "        if (!{table}[plane] || {table}[plane] != {table}[0] + plane * {height})\n"
        );
        text += "            return 0;\n";
    }
    text
}

/// Statements that return 0 if a work array runs into a row that has a pointer. The runtime knows of no work arrays.
pub(super) fn refuse_work_among_rows(emitter: &Emitter) -> String {
    let interface = &emitter.spec.interface;
    let mut text = String::new();
    for (work, _) in interface.passed() {
        for (array, _) in interface.passed() {
            if !interface.is_work(work) || !interface.is_pointed(array) {
                continue;
            }

            let room = format!("{}, {}", emitter.array(work), emitter.bytes(work));
            let (table, rows) = (emitter.row_table(array), emitter.rows());
            let row = format!("((void **){table})[row], {}", emitter.bytes(array));
            text += &format!("    for (size_t row = 0; row < {rows}; row++)\n");
            text += &format!("        if (!facc_apart({room}, {row}))\n");
            text += "            return 0;\n";
        }
    }
    text
}

/// An expression that is true if two arrays lie to each other in a way that was verified.
fn verified_placement(emitter: &Emitter, a: usize, b: usize) -> String {
    let interface = &emitter.spec.interface;
    let first = emitter.array(a);
    let second = emitter.array(b);
    let mut placements = Vec::new();

    // The two lanes of an operand with a stride may lie in each other's gaps.
    if interface.rows == Rows::One
        && let Some(operand) = interface.operand_in(a)
        && operand.uses(b)
        && let Some(stride) = operand.stride
    {
        let width = interface.arrays[a].scalar.bytes();
        let stride = syntax::variable(stride);
        placements.push(format!(
            "facc_interlaced({first}, {second}, {width}, {stride})"
        ));
    }

    let aliases = emitter.aliases();
    if aliases.contains(&(a, b)) || aliases.contains(&(b, a)) {
        placements.push("aliased".into());
    }

    let apart = format!(
        "facc_apart({first}, {}, {second}, {})",
        noticed_bytes(emitter, a),
        noticed_bytes(emitter, b)
    );
    if placements.is_empty() {
        return apart;
    }
    placements.push(apart);
    format!("({})", placements.join(" || "))
}

/// The bytes of an array, but at least the first if the original compares arrays. An empty one is apart from any other.
fn noticed_bytes(emitter: &Emitter, array: usize) -> String {
    let bytes = emitter.bytes(array);
    if bytes == "0" && emitter.spec.compares_arrays {
        return "1".into();
    }
    bytes
}

/// Whether a call writes to a member of the struct in this port.
fn is_changed(emitter: &Emitter, holder: usize) -> bool {
    emitter.ports().any(|(index, port)| {
        port.parent() == Some(holder) && (port.is_new() || emitter.is_stored(index))
    })
}

/// One struct must not be passed for two if the original changes either, or could tell that they are one.
fn overlapping_structs(emitter: &Emitter) -> Vec<String> {
    let mut structs = Vec::new();
    for (index, port) in emitter.ports() {
        let bytes = match port.role {
            Role::Record(bytes) => emitter.bytes_behind(index, bytes),
            Role::Outlet { .. } => "sizeof(void *)".into(),
            _ => continue,
        };
        if port.slot.kind.pointee().is_some() {
            structs.push((index, format!("{}, {bytes}", emitter.names[index])));
        }
    }

    let mut faults = Vec::new();
    for (position, (a, first)) in structs.iter().enumerate() {
        for (b, second) in &structs[position + 1..] {
            if is_changed(emitter, *a) || is_changed(emitter, *b) || emitter.spec.compares_arrays {
                faults.push(format!("!facc_apart({first}, {second})"));
            }
        }
    }
    faults
}

/// An integer behind a pointer must lie in no array, since the original may use it before or after the samples.
fn numbers_among_samples(emitter: &Emitter) -> Vec<String> {
    let interface = &emitter.spec.interface;
    let mut faults = Vec::new();
    for (index, port) in emitter.ports() {
        let (true, Role::Record(bytes)) = (port.points_to_number(), &port.role) else {
            continue;
        };
        let bytes = emitter.bytes_behind(index, *bytes);
        for (array, _) in interface.passed() {
            if !interface.is_pointed(array) {
                faults.push(format!(
                    "!facc_apart({}, {bytes}, {}, {})",
                    emitter.names[index],
                    emitter.array(array),
                    emitter.bytes(array)
                ));
            }
        }
    }
    faults
}
