//! The build for `cargo facc profile`. It has no adapters, but each candidate reports its calls to a recorder.

mod loops;

use super::{Context, Findings, report};
use crate::frontend::c::emit;
use crate::ir::{FunctionId, Signature, Type, Unit};
use crate::profile;
use facc_core::error::Error;
use facc_core::patch::{Inclusion, Insertion, Patch};
use facc_core::product::Product;
use facc_core::reason::Reason;
use facc_core::request::Request;
use facc_core::{error, parallel, text, toolchain};
use std::collections::{BTreeMap, BTreeSet};
use std::path::PathBuf;

/// The recorder has room for this many integers of a call.
const MOST_INTEGERS: usize = 12;

pub(super) fn instrument(context: &Context, findings: &mut Findings) -> Result<Product, Error> {
    let request = context.request;
    let sources = context.sources;
    let prefix = request.symbol_prefix();

    let mut rows = String::new();
    let mut patches: BTreeMap<usize, Patch> = BTreeMap::new();
    for (number, (id, kind)) in watched(context, findings).into_iter().enumerate() {
        let signature = sources.signatures[&id];
        rows += &table_row(&request.library, signature, kind);

        let index = sources.unit_of(id);
        let unit = &sources.units[index];
        let patch = patches.entry(context.parts[index].unit).or_default();
        patch.before = emit::prelude(recorder_declarations(&prefix), unit);
        patch
            .insertions
            .extend(insertions(&prefix, number, unit, signature));
    }

    let timers = loops::timers(request, context.sums);
    let units: BTreeSet<usize> = patches.keys().chain(timers.keys()).copied().collect();
    let compiled = parallel::map(context.jobs(), units.into_iter().collect(), |unit| {
        let own = patches.get(&unit).cloned().unwrap_or_default();
        let timers = timers.get(&unit).map(|it| &it.patch);
        compile_unit(context, unit, &own, timers).map(|(object, is_timed)| (unit, object, is_timed))
    });

    let mut replaced = BTreeMap::new();
    let mut loop_rows = String::new();
    for outcome in compiled {
        let (unit, object, is_timed) = outcome?;
        replaced.insert(unit, object);
        for name in timers.get(&unit).iter().flat_map(|it| &it.names) {
            loop_rows += &loops::table_row(&request.library, name, is_timed);
        }
    }
    let recorder = compile_recorder(request, &prefix, &rows, &loop_rows)?;

    // A transform that any build would keep has a better reason already.
    for id in findings.conventions.keys() {
        findings.kept.entry(*id).or_insert(Reason::Profiled);
    }
    let mut product = report::list(context, findings, &[]);
    product.replaced = replaced;
    product.added = vec![recorder];
    Ok(product)
}

/// What a watched function is known to be. Its value is what the recorder writes for it.
#[derive(Clone, Copy, PartialEq)]
enum Kind {
    Other = 0,
    Transform = 1,
    /// It looks like a transform, but is kept without having been shown to be one.
    Alike = 2,
}

/// The functions whose calls are recorded. The parts of a transform are left out, since they are called too often.
fn watched(context: &Context, findings: &Findings) -> BTreeMap<FunctionId, Kind> {
    let sources = context.sources;
    let likeness = report::likeness(context, findings);
    let mut shown_regions = Vec::new();
    for unit in 0..sources.units.len() {
        shown_regions.extend(report::shown_regions(sources, unit, findings, &[]));
    }

    let mut watched = BTreeMap::new();
    for &id in &findings.chosen {
        let is_transform = findings.conventions.contains_key(&id);
        let is_watched = if sources.region(id).is_some() {
            let symbol = &sources.signatures[&id].symbol;
            shown_regions.iter().any(|it| it.symbol == *symbol)
        } else {
            !likeness.parts.contains(&id) && !is_leaf(context, findings, id)
        };
        if is_watched {
            watched.insert(
                id,
                if is_transform {
                    Kind::Transform
                } else {
                    Kind::Other
                },
            );
        }
    }

    for id in likeness.wholes {
        if sources.signatures.contains_key(&id) {
            watched.insert(id, Kind::Alike);
        }
    }
    watched
}

/// Whether a function serves a transform, and has nothing to gain by itself.
fn is_leaf(context: &Context, findings: &Findings, id: FunctionId) -> bool {
    match findings.kept.get(&id) {
        Some(Reason::Inner(_)) => true,
        Some(Reason::NoSizes) => !context.sources.uses.is_entry(id),
        _ => false,
    }
}

struct Parameter<'s> {
    name: &'s str,
    /// The expression that gives its value at the place where the recorder is called.
    value: &'s str,
}

fn parameters(signature: &Signature, is_wanted: fn(&Type) -> bool) -> Vec<Parameter<'_>> {
    let mut parameters = Vec::new();
    for (index, slot) in signature.parameters.iter().enumerate() {
        if !is_wanted(&slot.kind) || slot.name == "facc_results" {
            continue;
        }
        let name = &slot.name;
        let value = match (&signature.region, &signature.cpp) {
            (Some(region), _) => &region.arguments[index],
            (None, Some(cpp)) => &cpp.passed[index],
            (None, None) => name,
        };
        parameters.push(Parameter { name, value });
    }
    parameters.truncate(MOST_INTEGERS);
    parameters
}

fn is_integer(kind: &Type) -> bool {
    matches!(kind, Type::Integer(_))
}

fn is_array(kind: &Type) -> bool {
    kind.pointee().is_some_and(|it| it.element.is_some())
}

/// The function's entry in the recorder's table. Its text starts each line that is recorded for the function.
fn table_row(library: &str, signature: &Signature, kind: Kind) -> String {
    let integers = parameters(signature, is_integer);
    let names: Vec<&str> = integers.iter().map(|it| it.name).collect();
    let is_transform = u8::from(kind == Kind::Transform);

    let start = format!(
        "{library}\t{}\t{}\t{}",
        signature.name,
        kind as u8,
        names.join(" ")
    );
    let start = text::c_string(&start);
    format!("    {{{start}, {is_transform}, {}}},\n", names.len())
}

fn recorder_declarations(prefix: &str) -> String {
    format!(
        "struct facc_visit {{ void *row; long long start, earlier; int function; }};\n\
         struct facc_visit {prefix}_enter(int, unsigned long, const long long *);\n\
         void {prefix}_leave(struct facc_visit *);\n"
    )
}

/// What makes function or region number `number` report its calls. A function that has no place for a guard
/// gets nothing.
fn insertions(prefix: &str, number: usize, unit: &Unit, signature: &Signature) -> Vec<Insertion> {
    if let Some(region) = &signature.region {
        let start = Insertion {
            file: region.file.clone(),
            at: region.bytes.start,
            text: format!("{{{}", visit(prefix, number, signature, &[])),
        };
        let end = Insertion {
            file: region.file.clone(),
            at: region.bytes.end,
            text: " }".into(),
        };
        return vec![start, end];
    }

    let Ok(opening) = emit::opening(unit, signature) else {
        return Vec::new();
    };
    vec![Insertion {
        file: opening.file.into(),
        at: opening.at,
        text: visit(prefix, number, signature, &opening.conditions),
    }]
}

/// Declarations that report the start of a call at once, and its end when their block is left.
fn visit(prefix: &str, number: usize, signature: &Signature, conditions: &[String]) -> String {
    let mut integers = String::new();
    for integer in parameters(signature, is_integer) {
        integers += &format!("(long long)({}), ", integer.value);
    }
    // The lowest bit that is set in any address gives the least alignment.
    let mut addresses = String::from("0");
    for array in parameters(signature, is_array) {
        addresses += &format!(" | (unsigned long)({})", array.value);
    }
    let mut test = String::new();
    for condition in conditions {
        test += &format!("({condition}) && ");
    }

    format!(
        " long long facc_integers{number}[] = {{{integers}0}}; \
         struct facc_visit facc_visit{number} __attribute__((cleanup({prefix}_leave))) = \
         {prefix}_enter({test}1 ? {number} : -1, {addresses}, facc_integers{number});"
    )
}

fn failure(message: String) -> Error {
    let gist = toolchain::gist(&message);
    Error::Failure(format!("cannot build for the profiler: {gist}"))
}

/// Gives the object of the request's `unit`, and whether that has the loops' `timers`. A `constexpr` function can have none.
fn compile_unit(
    context: &Context,
    unit: usize,
    patch: &Patch,
    timers: Option<&Patch>,
) -> Result<(PathBuf, bool), Error> {
    if let Some(timers) = timers {
        let mut both = patch.clone();
        both.extend(timers);
        if let Ok(object) = compile_patched(context, unit, &both) {
            return Ok((object, true));
        }
    }
    Ok((compile_patched(context, unit, patch)?, false))
}

fn compile_patched(context: &Context, unit: usize, patch: &Patch) -> Result<PathBuf, Error> {
    let work = context.request.work();
    let compilation = &context.request.units()[unit];
    let inclusions: &[Inclusion] = match context.parts.iter().position(|part| part.unit == unit) {
        Some(index) => &context.sources.units[index].inclusions,
        None => &context.sums[&unit].inclusions,
    };

    let stem = work.join(format!("recording/facc-{unit}"));
    let copy = patch
        .write(compilation, inclusions, &stem)
        .map_err(failure)?;
    let object = work.join(format!("recording{unit}.o"));
    compilation.compile(&copy, &object).map_err(failure)?;
    Ok(object)
}

fn compile_recorder(
    request: &Request,
    prefix: &str,
    rows: &str,
    loop_rows: &str,
) -> Result<PathBuf, Error> {
    let source = request.work().join("recorder.c");
    let head = format!(
        "#define NAME(x) {prefix}_##x\n\
         static const struct {{ const char *start; int is_transform, integers; }} functions[] = {{\n{rows}}};\n\
         static const char *const loops[] = {{\n{loop_rows}}};\n"
    );
    error::write(&source, head + profile::RECORDER)?;

    let object = request.work().join("recorder.o");
    let mut command = request.tools.own();
    command
        .args(["-c", "-std=gnu11", "-o"])
        .args([&object, &source]);
    toolchain::run(&mut command).map_err(failure)?;
    Ok(object)
}
