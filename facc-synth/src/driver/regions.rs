//! Adds to the sources the regions of the functions that have no transform to their name.

use super::{Context, Findings};
use crate::frontend::c::{clang, region};
use crate::ir::{FunctionId, Program, Region, Signature, Unit};
use facc_core::parallel;
use facc_core::reason::Reason;
use std::collections::BTreeSet;

/// Of a library. The report counts the rest as skipped.
const MOST_HOSTS: usize = 64;

fn hosts(context: &Context, findings: &Findings) -> Vec<FunctionId> {
    let sources = context.sources;
    let is_open = |id: &FunctionId| {
        let unit = sources.unit_of(*id);
        !sources.units[unit].is_cpp
            && context.parts[unit]
                .hosts
                .contains(&sources.signatures[id].symbol)
            && !sources.program.functions[*id].replaceable
            && !matches!(
                findings.kept.get(id),
                Some(Reason::Inner(_) | Reason::Probe(_) | Reason::RunsAtLoad(_))
            )
            && !sources
                .uses
                .reaching(BTreeSet::from([*id]), &[])
                .iter()
                .any(|it| findings.conventions.contains_key(it))
    };
    sources.signatures.keys().copied().filter(is_open).collect()
}

/// `ir` has that of each unit. Each function and global keeps its number. `None` if there is no region.
pub(super) fn outline(
    context: &Context,
    findings: &mut Findings,
    ir: &[String],
) -> Option<(Vec<Unit>, Program)> {
    let (request, sources, mut hosts) =
        (context.request, context.sources, hosts(context, findings));
    findings.skipped += hosts.split_off(hosts.len().min(MOST_HOSTS)).len();
    let task = |id: &FunctionId| {
        let (unit, host) = (sources.unit_of(*id), sources.signatures[id]);
        region::Host {
            compilation: context.compilation(unit),
            unit: &sources.units[unit],
            signature: host,
            stem: context.symbols.region(*id),
        }
    };
    let mut found = vec![Vec::new(); sources.units.len()];
    for (id, regions) in hosts
        .iter()
        .zip(region::propose(request, hosts.iter().map(task).collect()))
    {
        found[sources.unit_of(*id)].extend(regions);
    }
    let lower = |(index, regions): (usize, &Vec<Region>)| {
        let stem = regions
            .first()
            .map(|_| request.work().join(format!("outlined{index}")))?;
        let source = region::extended(&sources.units[index], Region::plain(regions), &stem).ok()?;
        clang::lower(
            request,
            context.compilation(index),
            &source,
            &["-gline-tables-only"],
        )
        .ok()
    };
    let lowered = parallel::map(
        request.environment.jobs,
        found.iter().enumerate().collect(),
        lower,
    );
    lowered.iter().flatten().next()?;

    let (mut units, mut ir) = (sources.units.to_vec(), ir.to_vec());
    for (index, (regions, lowered)) in found.into_iter().zip(lowered).enumerate() {
        let Some(lowered) = lowered else { continue };
        let parsed = clang::parse_with(
            request,
            context.compilation(index),
            &Region::plain(&regions),
        )
        .ok()?;
        let unit = &mut units[index];
        for region in regions {
            let host = unit
                .functions
                .iter()
                .find(|it| it.symbol == region.host)?
                .clone();
            let Some(own) = parsed
                .functions
                .iter()
                .find(|it| it.symbol == region.symbol)
                .cloned()
            else {
                continue;
            };
            let (name, file, line, lines) = (host.name, host.file, region.lines[0], host.lines);
            unit.functions.push(Signature {
                name,
                file,
                line,
                lines,
                body: None,
                region: Some(region),
                ..own
            });
        }
        (unit.records, ir[index]) = (parsed.records, lowered);
    }
    Some((
        units,
        super::link(request, context.parts, &ir, sources.program),
    ))
}
