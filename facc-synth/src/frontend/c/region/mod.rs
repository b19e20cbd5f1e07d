//! Statements of a C function that may be a transform, each as a function of its own.
//!
//! `tree` reads clang's syntax tree of the host, `runs` picks the statements, `liveness` and `capture` work out what
//! goes in and out, `observer` splits printing off a loop, and `outline` writes the C. All of that is a proposal, and
//! may be wrong: a region is replaced only if `confirm` finds in the IR that it is right. The original statements stay
//! where they are. The outlined copy only stands for them in experiments and in first-call checks.

mod capture;
mod confirm;
mod liveness;
mod observer;
mod outline;
mod runs;
mod source;
mod tree;

pub(crate) use confirm::confirm;

use super::clang;
use crate::ir::{Region, Signature, Unit};
use facc_core::patch::Patch;
use facc_core::request::Request;
use facc_core::toolchain::{Compilation, Source};
use facc_core::{parallel, toolchain};
use std::path::Path;
use std::process::Command;

/// A longer function is not searched: clang's tree of it would take hundreds of megabytes.
const MOST_LINES: usize = 1000;

fn clang(request: &Request, unit: &Compilation, source: &Source, flags: &[&str]) -> Option<String> {
    let mut command = Command::new(&request.environment.clang);
    toolchain::ask(
        command
            .args(clang::clang_flags(request, unit))
            .args(flags)
            .arg(toolchain::argument(&source.path)),
    )
    .ok()
}

/// A copy of the unit that ends with `text`.
pub(crate) fn extended(unit: &Unit, text: String, stem: &Path) -> Result<Source, String> {
    Patch {
        after: text,
        ..Patch::default()
    }
    .write_unchecked(&unit.file, &unit.inclusions, stem)
}

/// The regions of one function, the largest first. Their symbols start with `stem`.
fn of_host(
    request: &Request,
    compilation: &Compilation,
    unit: &Unit,
    host: &Signature,
    stem: &str,
) -> Option<Vec<Region>> {
    let (file, _) = host
        .body
        .as_ref()
        .filter(|_| !host.is_from_macro && host.lines.len() <= MOST_LINES)?;
    let text = std::fs::read(file).ok().filter(|_| {
        unit.inclusions
            .iter()
            .filter(|it| it.included == *file)
            .count()
            < 2
    })?;
    let filter = format!("-ast-dump-filter={}", host.name);
    let flags = [
        "-fsyntax-only",
        "-Xclang",
        "-ast-dump=json",
        "-Xclang",
        &filter,
    ];
    let function = tree::read(
        &clang(request, compilation, &compilation.source(), &flags)?,
        &host.name,
        &text,
    )?;
    let runs = runs::runs(&function, &text);
    if runs.is_empty() {
        return None;
    }
    let scratch = request.work().join(stem);
    let run = |text: String, flags: &[&str]| {
        clang(
            request,
            compilation,
            &extended(unit, text, &scratch).ok()?,
            flags,
        )
    };

    let live = liveness::after_each(&function);
    let interfaces = runs.iter().flat_map(|run| {
        capture::interfaces(&function, &live, run)
            .into_iter()
            .map(move |it| (run, it))
    });
    let place = outline::Place {
        host,
        file,
        text: &text,
        function: &function,
    };
    let mut regions = Vec::new();
    for (run, boundary) in interfaces {
        regions.extend(place.outline(run, &boundary, format!("{stem}_{}", regions.len())));
    }
    let compiles = |regions: &[Region]| run(Region::plain(regions), &["-fsyntax-only"]).is_some();
    if !compiles(&regions) {
        regions.retain(|region| compiles(std::slice::from_ref(region)));
    }
    Some(regions)
}

pub(crate) struct Host<'a> {
    pub compilation: &'a Compilation,
    pub unit: &'a Unit,
    pub signature: &'a Signature,
    pub stem: String,
}

/// For each host, which comes with its unit and the start of its symbols, the regions to try.
pub(crate) fn propose(request: &Request, hosts: Vec<Host>) -> Vec<Vec<Region>> {
    parallel::map(
        request.environment.jobs,
        hosts,
        |Host {
             compilation,
             unit,
             signature: host,
             stem,
         }| { of_host(request, compilation, unit, host, &stem).unwrap_or_default() },
    )
}
