//! Finds *regions*: statements of a function, the *host*, that may be a transform.
//!
//! `dump` reads clang's syntax tree of the host into a `tree`, in which `cpp` and `names` deal with C++. `runs` picks the
//! statements, with their `pragmas`, `liveness` and `capture` work out what goes in and out, `observer` splits printing
//! off a loop, and `outline` writes the statements as a function. All of that is a proposal, and may be wrong: a region
//! is replaced only if `confirm` finds in the IR that it is right.
//!
//! The original statements stay where they are. The outlined copy only stands for them in experiments and in
//! first-call checks.

mod capture;
mod confirm;
mod cpp;
mod dump;
mod liveness;
mod names;
mod observer;
mod outline;
pub(super) mod pragmas;
mod runs;
pub(super) mod source;
mod tree;

pub(crate) use confirm::confirm;

use super::clang;
use crate::ir::{Region, Signature, Unit};
use facc_core::parallel;
use facc_core::patch::Patch;
use facc_core::request::Request;
use facc_core::toolchain::{Compilation, Source};
use outline::Outliner;
use std::path::Path;

/// A longer function is not searched: clang's tree of it would take hundreds of megabytes.
const MOST_LINES: usize = 1000;

/// A function in which to look for regions.
pub(crate) struct Host<'a> {
    pub compilation: &'a Compilation,
    pub unit: &'a Unit,
    pub signature: &'a Signature,
    /// The start of the symbols of its regions.
    pub stem: String,
}

/// For each host, the regions to try, the largest first.
pub(crate) fn propose(request: &Request, hosts: Vec<Host>) -> Vec<Vec<Region>> {
    parallel::map(request.environment.jobs, hosts, |host| {
        host.regions(request).unwrap_or_default()
    })
}

/// Writes a copy of the unit that ends with `text`.
pub(crate) fn extended(unit: &Unit, text: String, stem: &Path) -> Result<Source, String> {
    let patch = Patch {
        after: text,
        ..Patch::default()
    };
    patch.write_unchecked(&unit.file, &unit.inclusions, stem)
}

impl Host<'_> {
    fn regions(&self, request: &Request) -> Option<Vec<Region>> {
        let file = self.searchable_file()?;
        let text = std::fs::read(file).ok()?;
        let function = match self.signature.cpp {
            None => dump::read(&self.dump(request)?, &self.signature.name, &text)?,
            Some(_) => dump::read_cpp(&self.dump(request)?, &self.signature.symbol, &text)?,
        };

        let outliner = Outliner {
            host: &self.signature.symbol,
            file,
            text: &text,
            function: &function,
            cpp: self.signature.cpp.as_ref(),
        };
        let mut regions = outline_runs(&outliner, &self.stem)?;

        // The copies nearly always compile, so they are first tried together.
        if !self.compiles(request, &regions) {
            regions.retain(|region| self.compiles(request, std::slice::from_ref(region)));
        }
        Some(regions)
    }

    /// The file with the host's body, unless a guard put into that text could end up in other functions too.
    fn searchable_file(&self) -> Option<&str> {
        let (file, _) = self.signature.body.as_ref()?;
        let inclusions = self.unit.inclusions.iter();
        let is_repeated = inclusions.filter(|it| it.included == *file).count() > 1;
        if is_repeated || self.signature.is_from_macro {
            return None;
        }
        if self.signature.is_constructor() || self.signature.lines.len() > MOST_LINES {
            return None;
        }
        Some(file)
    }

    /// clang's syntax tree of the host, as JSON.
    fn dump(&self, request: &Request) -> Option<String> {
        // An instance is dumped with its template. And clang's name may have an anonymous namespace before any part.
        let mut name = self.signature.name.split('<').next()?;
        if self.signature.symbol.contains("_GLOBAL__N") {
            name = name.rsplit("::").next()?;
        }
        let filter = format!("-ast-dump-filter={name}");
        let flags = [
            "-fsyntax-only",
            "-Xclang",
            "-ast-dump=json",
            "-Xclang",
            &filter,
        ];
        let source = self.compilation.source();
        clang::run(request, self.compilation, &source, &flags).ok()
    }

    fn compiles(&self, request: &Request, regions: &[Region]) -> bool {
        let stem = request.work().join(&self.stem);
        match extended(self.unit, Region::plain(regions), &stem) {
            Ok(copy) => clang::run(request, self.compilation, &copy, &["-fsyntax-only"]).is_ok(),
            Err(_) => false,
        }
    }
}

/// A region for each promising run of statements and each boundary that it may have. `None` if there is no such run.
fn outline_runs(outliner: &Outliner, stem: &str) -> Option<Vec<Region>> {
    let function = outliner.function;
    let runs = runs::find(function, outliner.text);
    if runs.is_empty() {
        return None;
    }

    let liveness = liveness::after_each(function);
    let mut regions = Vec::new();
    for run in &runs {
        for boundary in capture::boundaries(function, &liveness, run) {
            let symbol = format!("{stem}_{}", regions.len());
            regions.extend(outliner.outline(run, &boundary, symbol));
        }
    }
    Some(regions)
}

#[cfg(test)]
mod tests;
