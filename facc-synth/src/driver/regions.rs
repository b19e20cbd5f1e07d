//! Outlines *regions*: runs of statements that may be a transform although their function is not.
//!
//! Each region is copied into a function of its own at the end of its unit, and the unit is read again. The
//! function that it came from is its *host*.

use super::program::{self, Code};
use super::{Context, Findings, selection};
use crate::analysis::sources::Sources;
use crate::analysis::{likeness, rank};
use crate::frontend::c::{clang, region};
use crate::ir::{FunctionId, Region, Signature, Slot, Unit};
use facc_core::parallel;
use facc_core::reason::{Failure, Reason};
use std::collections::BTreeSet;

/// The most functions of a library that are searched for regions. The report counts the rest as skipped.
const MOST_HOSTS: usize = 64;

pub(super) fn all(sources: &Sources) -> Vec<FunctionId> {
    let mut regions: Vec<FunctionId> = sources.signatures.keys().copied().collect();
    regions.retain(|id| sources.region(*id).is_some());
    regions
}

/// The code with its regions added, or `None` if there are none. `ir` has the IR of each unit. Each function
/// and global keeps its number.
pub(super) fn outline(context: &Context, findings: &mut Findings, ir: &[String]) -> Option<Code> {
    let request = context.request;
    let mut hosts: Vec<FunctionId> = context.sources.signatures.keys().copied().collect();
    hosts.retain(|id| may_be_host(context, findings, *id));
    let possible = hosts.len();
    if selection::is_large(request, context.parts) {
        hosts.retain(|id| rank::has_rotating_nest(context.sources.program, *id));
        hosts.retain(|id| likeness::has_own_stages(&context.sources.uses, *id));
    }
    hosts.truncate(MOST_HOSTS);
    findings.skipped += possible - hosts.len();

    let proposed = propose(context, &hosts);
    let tasks = proposed.iter().enumerate().collect();
    let lowered = parallel::map(context.jobs(), tasks, |(unit, regions)| {
        lower(context, unit, regions)
    });
    if lowered.iter().all(Option::is_none) {
        return None;
    }

    let mut units = context.sources.units.to_vec();
    let mut ir = ir.to_vec();
    let mut parts = context.parts.to_vec();
    for (index, (regions, lowered)) in proposed.into_iter().zip(lowered).enumerate() {
        let Some(lowered) = lowered else {
            continue;
        };
        let read = &mut parts[index].read;
        read.extend(regions.iter().map(|region| region.symbol.clone()));
        let definitions = format!("\n\n{}", Region::plain(&regions));
        let compilation = context.compilation(index);
        let parsed = clang::parse(request, compilation, &lowered, read, &definitions).ok()?;
        add_regions(&mut units[index], regions, parsed)?;
        ir[index] = lowered;
    }

    let program = program::link(request, &parts, &ir, context.sources.program);
    Some(Code { units, ir, program })
}

fn may_be_host(context: &Context, findings: &Findings, id: FunctionId) -> bool {
    let sources = context.sources;
    let unit = sources.unit_of(id);
    let is_selected = context.parts[unit]
        .hosts
        .contains(&sources.signatures[&id].symbol);
    let is_ruled_out = matches!(
        findings.kept.get(&id),
        Some(Reason::Inner(_) | Reason::Probe(_) | Reason::RunsAtLoad(_))
    );
    // The linker may put another definition in place of a replaceable one.
    let is_replaceable = sources.program.functions[id].replaceable;
    if !is_selected || is_replaceable || is_ruled_out {
        return false;
    }
    // Each look at a unit of C++ takes about a second.
    if sources.units[unit].is_cpp && !rank::has_rotating_nest(sources.program, id) {
        return false;
    }

    // A transform, or a part of one, has no other transform among its statements that is worth finding.
    let mut transforms = sources.uses.reaching(BTreeSet::from([id]), &[]);
    transforms.retain(|it| is_only_transform(findings, *it));
    if transforms.is_empty() {
        return true;
    }

    // If the whole is kept only for the memory that it uses, a region can still do its work in that memory. That takes
    // all the stages of a transform, so a function with a single pass is not searched.
    transforms
        .iter()
        .all(|it| is_kept_for_its_memory(findings, *it))
        && rank::has_rotating_nest(sources.program, id)
        && likeness::is_whole(&sources.uses, id)
}

fn is_kept_for_its_memory(findings: &Findings, id: FunctionId) -> bool {
    matches!(
        findings.kept.get(&id),
        Some(
            Reason::Scratch(_)
                | Reason::SecondResult(_)
                | Reason::SharedState { .. }
                | Reason::Unguardable(_)
                | Reason::Plan(_)
        )
    )
}

/// Whether a function is a transform and nothing else. If it also prints, say, or keeps a cache that cannot be
/// followed, its loops may be replaced without it.
fn is_only_transform(findings: &Findings, id: FunctionId) -> bool {
    let has_effect = matches!(
        findings.kept.get(&id),
        Some(
            Reason::Effect { .. }
                | Reason::DependsOnSamples { .. }
                | Reason::History(_)
                | Reason::Frees(_)
                | Reason::ReturnsShared
                | Reason::Misbehaves(Failure::Prints | Failure::SetsErrno | Failure::LeavesRoom)
        )
    );
    findings.conventions.contains_key(&id) && !has_effect
}

/// The regions of these hosts, by unit.
fn propose(context: &Context, hosts: &[FunctionId]) -> Vec<Vec<Region>> {
    let sources = context.sources;
    let mut tasks = Vec::new();
    for &id in hosts {
        let unit = sources.unit_of(id);
        tasks.push(region::Host {
            compilation: context.compilation(unit),
            unit: &sources.units[unit],
            signature: sources.signatures[&id],
            stem: context.symbols.region(id),
        });
    }

    let mut by_unit = vec![Vec::new(); sources.units.len()];
    for (id, regions) in hosts.iter().zip(region::propose(context.request, tasks)) {
        by_unit[sources.unit_of(*id)].extend(regions);
    }
    by_unit
}

/// The IR of a unit with its regions appended. `None` if it has none, or if they do not compile.
fn lower(context: &Context, unit: usize, regions: &[Region]) -> Option<String> {
    if regions.is_empty() {
        return None;
    }
    let request = context.request;
    let stem = request.work().join(format!("outlined{unit}"));
    let source =
        region::extended(&context.sources.units[unit], Region::plain(regions), &stem).ok()?;
    clang::lower(
        request,
        context.compilation(unit),
        &source,
        &["-gline-tables-only"],
    )
    .ok()
}

/// Gives each region a signature: the parameters of its copy in `parsed`, with the name and place of its host.
fn add_regions(unit: &mut Unit, regions: Vec<Region>, parsed: Unit) -> Option<()> {
    for region in regions {
        let host = unit.functions.iter().find(|it| it.symbol == region.host)?;
        let Some(copy) = parsed
            .functions
            .iter()
            .find(|it| it.symbol == region.symbol)
        else {
            continue;
        };
        let signature = Signature {
            parameters: with_host_names(copy, &region),
            name: host.name.clone(),
            file: host.file.clone(),
            line: region.lines[0],
            lines: host.lines.clone(),
            body: None,
            region: Some(region),
            ..copy.clone()
        };
        unit.functions.push(signature);
    }
    unit.records = parsed.records;
    Some(())
}

/// The parameters of a region's copy. In C++, a guard need not go by their names, so one that points to a variable of
/// the host can have the name by which the user knows that.
fn with_host_names(copy: &Signature, region: &Region) -> Vec<Slot> {
    let mut parameters = copy.parameters.clone();
    for (slot, argument) in parameters.iter_mut().zip(&region.arguments) {
        if let Some(name) = argument.strip_prefix('&')
            && copy.cpp.is_some()
        {
            slot.name = name.into();
        }
    }
    parameters
}
