//! `facc_engage`, which gives a job to the target's engine, such as an FFT accelerator.
//!
//! The back end has chosen a call of the engine for each size and mode. Calls that the runtime handles alike
//! go into one table, and `facc_engage` tries each table in turn.

use crate::backend::{self, Arithmetic, EngineCall};
use crate::frontend::c::emit::emitter::Emitter;
use crate::frontend::c::emit::{job, syntax};
use crate::spec::Interface;
use facc_core::target::{Aliasing, Call, Description, Element, Scaling, Spectrum};
use facc_core::{device, text};

/// One call of the engine, with the value of the C variable `mode` that it is for.
struct Row<'p> {
    mode: usize,
    call: &'p EngineCall,
}

struct Table<'p> {
    arithmetic: Arithmetic,
    /// The initialisers of the `facc_engine` that all its rows share.
    members: Vec<String>,
    rows: Vec<Row<'p>>,
}

/// Whether software takes the calls that the engine does not.
fn has_software(emitter: &Emitter) -> bool {
    emitter.plan.shares[emitter.index].has_software
}

pub(crate) fn runs(emitter: &Emitter) -> Vec<String> {
    if rows(emitter).is_empty() {
        return vec!["facc_run(&job)".into()];
    }

    let suffix = &emitter.suffix;
    let mode = if emitter.has_modes() { "mode" } else { "0" };
    let mut runs = vec![format!("facc_engage{suffix}(&job, {mode})")];
    if has_software(emitter) {
        let arguments = syntax::arguments(job::parameters(emitter)).join(", ");
        runs.push(format!("facc_software{suffix}({arguments})"));
    }
    runs
}

/// The functions that `runs` calls. There are none unless the engine takes some size.
pub(super) fn functions(emitter: &Emitter) -> Vec<String> {
    let Some(engine) = &emitter.plan.target.engine else {
        return Vec::new();
    };
    let tables = tables(emitter, &engine.description);
    if tables.is_empty() {
        return Vec::new();
    }

    let mut functions = vec![engage_function(emitter, &engine.description.name, &tables)];
    if has_software(emitter) {
        functions.push(software_function(emitter));
    }
    functions
}

/// The engine's calls in the order of their keys. Of equivalent modes, the first stands for all.
fn rows<'p>(emitter: &Emitter<'p>) -> Vec<Row<'p>> {
    let mut rows = Vec::new();
    for call in &emitter.plan.shares[emitter.index].engine_calls {
        if let Some(mode) = emitter.groups.iter().position(|it| it[0] == call.mode) {
            rows.push(Row { mode, call });
        }
    }
    rows.sort_by_key(|row| (row.call.points, row.mode));
    rows
}

fn tables<'p>(emitter: &Emitter<'p>, description: &Description) -> Vec<Table<'p>> {
    let mut tables: Vec<Table> = Vec::new();
    for row in rows(emitter) {
        let arithmetic = row.call.arithmetic;
        let described = &description.calls[row.call.call];
        let members = engine_members(&emitter.spec.interface, row.call, described);

        let mut known = tables.iter_mut();
        match known.find(|it| it.arithmetic == arithmetic && it.members == members) {
            Some(table) => table.rows.push(row),
            None => tables.push(Table {
                arithmetic,
                members,
                rows: vec![row],
            }),
        }
    }
    tables
}

fn engine_members(interface: &Interface, call: &EngineCall, described: &Call) -> Vec<String> {
    let mut members = vec![
        format!(".element = {}", element_constant(described.element)),
        format!(".spectrum = {}", spectrum_constant(described.spectrum)),
        format!(".aliasing = {}", aliasing_constant(described.aliasing)),
        format!(".alignment = {}", described.alignment),
        format!(".group = {}", unrolling(call.arithmetic, described)),
    ];

    let mut input_lanes = interface.input().lanes();
    let flags = [
        ("split", described.split),
        ("keeps_input", described.keeps_input),
        ("may_fail", described.may_fail),
        ("takes_scale", described.scale == Scaling::Given),
        ("turns", call.turns),
        (
            "shares",
            input_lanes.any(|lane| interface.output.uses(lane.array)),
        ),
    ];
    for (name, is_set) in flags {
        if is_set {
            members.push(format!(".{name} = 1"));
        }
    }

    // Floats are scaled to fit an engine that takes integers.
    if call.arithmetic != Arithmetic::Integer && !described.element.is_float() {
        members.push(format!(".level = {}", backend::level(described)));
    }
    members
}

/// How many samples the runtime's loops may take at a time.
fn unrolling(arithmetic: Arithmetic, described: &Call) -> usize {
    // Loops over integers are short enough to be unrolled further.
    let group = if arithmetic == Arithmetic::Integer {
        8
    } else {
        4
    };
    if described
        .sizes
        .iter()
        .all(|size| size.is_multiple_of(2 * group))
    {
        group
    } else {
        1
    }
}

fn engage_function(emitter: &Emitter, engine: &str, tables: &[Table]) -> String {
    let engine = text::c_comment(engine);
    let suffix = &emitter.suffix;
    let mut text =
        format!("/* Runs the job on {engine}, or returns 0 with its input as it was. */\n");
    text += &format!("FACC_INLINE int facc_engage{suffix}(const facc_dft *job, int mode)\n{{\n");

    let mut attempts = Vec::new();
    for (number, table) in (1..).zip(tables) {
        text += &table_definitions(&emitter.plan.prefix, number, table);
        attempts.push(format!(
            "facc_engine_{}(job, &engine{number}, ways{number}, {}, mode, \
             FACC_ENGINE_WORK, FACC_ENGINE_BYTES)",
            runtime_name(table.arithmetic),
            table.rows.len()
        ));
    }
    text + &syntax::chain("    return ", &attempts, "||", ";") + "}\n"
}

fn table_definitions(prefix: &str, number: usize, table: &Table) -> String {
    let mut members = table.members.clone();
    if table.rows.iter().any(|row| row.call.halvings > 0) {
        members.push(".composes = 1".into());
    }
    let last = members.len() - 1;
    for member in &mut members[..last] {
        member.push(',');
    }
    let mut text = format!("    static const facc_engine engine{number} = {{\n");
    text += &format!("        {}\n    }};\n", syntax::wrap(&members, "        "));

    let kind = runtime_name(table.arithmetic);
    let columns = match table.arithmetic {
        Arithmetic::Integer => "shift, limit",
        Arithmetic::F32 | Arithmetic::F64 => "halvings, limit, gain",
    };
    text += &format!("    static const facc_way_{kind} ways{number}[] = {{");
    text += &format!(" /* points and mode, {columns}, call */\n");
    for row in &table.rows {
        text += &row_initialiser(prefix, row);
    }
    text + "    };\n"
}

fn row_initialiser(prefix: &str, row: &Row) -> String {
    let Row { mode, call } = row;

    // With a limit of 0, the runtime does not scan the input for samples that would overflow.
    let limit = match call.limit {
        Some(limit) if !call.is_promised => limit,
        _ => 0,
    };
    let columns = match call.arithmetic {
        Arithmetic::Integer => format!("{}, {limit}", call.gain.log2()),
        Arithmetic::F32 => format!("{}, {limit}, {:?}f", call.halvings, call.gain as f32),
        Arithmetic::F64 => format!("{}, {limit}, {:?}", call.halvings, call.gain),
    };

    let points = call.points;
    let symbol = device::symbol(prefix, call.call);
    format!("        {{FACC_KEY({points}, {mode}), {columns}, {symbol}}},\n")
}

/// Software has a function of its own, so that the engine's path need not build the whole job.
fn software_function(emitter: &Emitter) -> String {
    let start = format!("FACC_OUTLINE int facc_software{}", emitter.suffix);
    let mut text = syntax::open_function(&start, job::parameters(emitter));
    text += &job::statement(emitter);
    text + "    return facc_run(&job);\n}\n"
}

/// What ends the names of the runtime's types and functions for this arithmetic.
fn runtime_name(arithmetic: Arithmetic) -> &'static str {
    match arithmetic {
        Arithmetic::F32 => "f32",
        Arithmetic::F64 => "f64",
        Arithmetic::Integer => "whole",
    }
}

fn element_constant(element: Element) -> &'static str {
    match element {
        Element::F32 => "FACC_F32",
        Element::F64 => "FACC_F64",
        Element::I16 => "FACC_I16",
        Element::I32 => "FACC_I32",
    }
}

fn spectrum_constant(spectrum: Spectrum) -> &'static str {
    match spectrum {
        Spectrum::Complex => "FACC_COMPLEX",
        Spectrum::Full => "FACC_FULL",
        Spectrum::Half => "FACC_HALF",
        Spectrum::Packed => "FACC_PACKED",
    }
}

fn aliasing_constant(aliasing: Aliasing) -> &'static str {
    match aliasing {
        Aliasing::Either => "FACC_EITHER",
        Aliasing::Apart => "FACC_APART",
        Aliasing::InPlace => "FACC_IN_PLACE",
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn call(arithmetic: Arithmetic) -> EngineCall {
        EngineCall {
            mode: 0,
            call: 2,
            points: 512,
            arithmetic,
            turns: false,
            halvings: 1,
            gain: 4.0,
            limit: Some(900),
            is_promised: false,
            bytes: 0,
        }
    }

    #[test]
    fn a_row_has_a_limit_unless_a_hint_vouches_for_it() {
        let symbol = device::symbol("lib", 2);
        for (arithmetic, is_promised, columns) in [
            (Arithmetic::Integer, false, "2, 900"),
            (Arithmetic::Integer, true, "2, 0"),
            (Arithmetic::F32, false, "1, 900, 4.0f"),
            (Arithmetic::F64, true, "1, 0, 4.0"),
        ] {
            let mut call = call(arithmetic);
            call.is_promised = is_promised;
            assert_eq!(
                row_initialiser(
                    "lib",
                    &Row {
                        mode: 3,
                        call: &call
                    }
                )
                .trim(),
                format!("{{FACC_KEY(512, 3), {columns}, {symbol}}},")
            );
        }
    }

    #[test]
    fn an_engine_composes_if_any_row_is_halved() {
        let call = call(Arithmetic::F32);
        let table = Table {
            arithmetic: Arithmetic::F32,
            members: vec![".group = 4".into()],
            rows: vec![Row {
                mode: 0,
                call: &call,
            }],
        };

        let text = table_definitions("lib", 1, &table);
        let lines: Vec<&str> = text.lines().map(str::trim).collect();
        assert_eq!(
            lines[..4],
            [
                "static const facc_engine engine1 = {",
                ".group = 4, .composes = 1",
                "};",
                "static const facc_way_f32 ways1[] = { /* points and mode, halvings, limit, gain, call */",
            ]
        );
    }
}
