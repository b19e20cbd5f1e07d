//! The product for `cargo facc profile`: no adapter, but each candidate reports its calls to the recorder.

use super::{Context, Findings, report};
use crate::frontend::c::emit;
use crate::ir::{FunctionId, Signature, Type};
use crate::profile;
use facc_core::error::Error;
use facc_core::patch::{Insertion, Patch};
use facc_core::product::Product;
use facc_core::reason::Reason;
use facc_core::{error, parallel, text, toolchain};
use std::collections::BTreeMap;

/// As in the recorder.
const MOST_INTEGERS: usize = 12;

/// The name of each parameter of a kind, with what gives its value where the recorder is called.
fn parameters(signature: &Signature, is_wanted: impl Fn(&Type) -> bool) -> Vec<(&str, &str)> {
    let given = signature
        .region
        .as_ref()
        .map(|it| &it.arguments)
        .or(signature.cpp.as_ref().map(|it| &it.passed));
    let all = signature
        .parameters
        .iter()
        .enumerate()
        .filter(|(_, slot)| is_wanted(&slot.kind) && slot.name != "facc_results");
    all.map(|(index, slot)| {
        (
            &*slot.name,
            given.map_or(&*slot.name, |given| &given[index]),
        )
    })
    .take(MOST_INTEGERS)
    .collect()
}

fn integers(signature: &Signature) -> Vec<(&str, &str)> {
    parameters(signature, |kind| matches!(kind, Type::Integer(_)))
}

/// Declarations that report the call, and its end at the end of the block.
fn visit(prefix: &str, number: usize, signature: &Signature, conditions: &[String]) -> String {
    let arrays = parameters(signature, |kind| {
        kind.pointee().is_some_and(|it| it.element.is_some())
    });
    let addresses: String = arrays
        .iter()
        .map(|(_, value)| format!(" | (unsigned long)({value})"))
        .collect();
    let values: String = integers(signature)
        .iter()
        .map(|(_, value)| format!("(long long)({value}), "))
        .collect();
    let test: String = conditions
        .iter()
        .map(|condition| format!("({condition}) && "))
        .collect();
    format!(
        " long long facc_integers{number}[] = {{{values}0}}; struct facc_visit facc_visit{number} \
         __attribute__((cleanup({prefix}_leave))) = {prefix}_enter({test}1 ? {number} : -1, 0{addresses}, facc_integers{number});"
    )
}

pub(super) fn record(context: &Context, findings: &mut Findings) -> Result<Product, Error> {
    let (request, sources, prefix) = (
        context.request,
        context.sources,
        context.request.symbol_prefix(),
    );
    let shown = Vec::from_iter(
        (0..sources.units.len())
            .flat_map(|unit| report::shown_regions(context, unit, findings, &[])),
    );
    let is_watched = |id: &FunctionId| match sources.region(*id) {
        Some(_) => shown
            .iter()
            .any(|it| it.symbol == sources.signatures[id].symbol),
        None => !matches!(findings.kept.get(id), Some(Reason::Inner(_))),
    };
    let (mut table, mut patches) = (String::new(), BTreeMap::<usize, Patch>::new());
    for (number, id) in findings.run.iter().copied().filter(is_watched).enumerate() {
        let (signature, unit) = (sources.signatures[&id], &sources.units[sources.unit_of(id)]);
        let names = Vec::from_iter(integers(signature).into_iter().map(|(name, _)| name));
        let is_transform = u8::from(findings.conventions.contains_key(&id));
        let start = format!(
            "{}\t{}\t{is_transform}\t{}",
            &request.library,
            signature.name,
            names.join(" ")
        );
        table += &format!(
            "    {{{}, {is_transform}, {}}},\n",
            text::c_string(&start),
            names.len()
        );
        let patch = patches.entry(sources.unit_of(id)).or_default();
        let declarations = format!(
            "struct facc_visit {{ void *row; long long start; int function; }};\n\
             struct facc_visit {prefix}_enter(int, unsigned long, const long long *);\nvoid {prefix}_leave(struct facc_visit *);\n"
        );
        patch.before = emit::prelude(declarations, unit);
        let mut insert = |file: &str, at: usize, text: String| {
            patch.insertions.push(Insertion {
                file: file.into(),
                at,
                text,
            })
        };
        if let Some(region) = &signature.region {
            insert(
                &region.file,
                region.bytes.start,
                format!("{{{}", visit(&prefix, number, signature, &[])),
            );
            insert(&region.file, region.bytes.end, " }".into());
        } else if let Ok(opening) = emit::opening(unit, signature) {
            insert(
                opening.file,
                opening.at,
                visit(&prefix, number, signature, &opening.conditions),
            );
        }
    }
    let compile = |(index, patch): (usize, Patch)| {
        let (unit, object) = (
            &sources.units[index],
            request.work().join(format!("recording{index}.o")),
        );
        let stem = request.work().join(format!("recording/facc-{index}"));
        let copy = patch.write(context.compilation(index), &unit.inclusions, &stem)?;
        context
            .compilation(index)
            .compile(&copy, &object)
            .map(|()| (context.parts[index].unit, object))
    };
    let failed = |message: String| {
        Error::Failure(format!(
            "cannot build for the profiler: {}",
            toolchain::gist(&message)
        ))
    };
    let replaced = parallel::map(
        request.environment.jobs,
        patches.into_iter().collect(),
        compile,
    );
    let replaced: BTreeMap<_, _> = replaced
        .into_iter()
        .collect::<Result<_, _>>()
        .map_err(failed)?;
    let (source, object) = (
        request.work().join("recorder.c"),
        request.work().join("recorder.o"),
    );
    let head = format!(
        "#define NAME(x) {prefix}_##x\nstatic const struct {{ const char *start; int is_transform, integers; }} functions[] = {{\n{table}}};\n"
    );
    error::write(&source, head + profile::RECORDER)?;
    toolchain::run(
        request
            .tools
            .own()
            .args(["-c", "-std=gnu11", "-o"])
            .args([&object, &source]),
    )
    .map_err(failed)?;

    findings.kept.extend(
        findings
            .conventions
            .keys()
            .map(|id| (*id, Reason::Profiled)),
    );
    let (functions, routes) = report::account(context, findings, &[]);
    Ok(Product {
        replaced,
        added: vec![object],
        functions,
        routes,
        ..Product::default()
    })
}
