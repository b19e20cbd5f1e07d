//! Analyses one unit, and writes an entry of the report for each loop that sums.

use super::UnitSums;
use super::build::{self, Candidate};
use crate::analysis::sums::{Code, Found, Nest};
use crate::analysis::{self};
use crate::frontend::c::prefilter::Summing;
use crate::frontend::c::probe::Platform;
use crate::frontend::c::sums::{Place, Texts, plain_parameters};
use crate::frontend::c::{clang, emit};
use crate::ir::source::{FunctionSource, SourceMap};
use crate::ir::{self, Program, Unseen};
use crate::profile::{self, Profile};
use facc_core::arithmetic::Arithmetic;
use facc_core::config::Purpose;
use facc_core::patch::{Inclusion, Insertion};
use facc_core::report::FunctionReport;
use facc_core::request::Request;
use facc_core::toolchain::{self, Compilation};
use std::path::Path;

/// One unit, read.
struct Reading<'r> {
    request: &'r Request,
    unit: &'r Compilation,
    program: &'r Program,
    map: &'r SourceMap,
    texts: &'r Texts<'r>,
    inclusions: Vec<Inclusion>,
}

pub(super) fn examine(
    request: &Request,
    platform: &Platform,
    profile: &Profile,
    (number, unseen): (usize, &Unseen),
    summing: &Summing,
) -> UnitSums {
    let unit = &request.units()[number];
    let Ok(text) = clang::lower(request, unit, &unit.source(), &["-g"]) else {
        return UnitSums::default();
    };
    let mut program = ir::link_as_written(&text, &summing.wanted);
    analysis::allow_for(&mut program, 0, unseen);
    let map = ir::llvm::source_map(&text, &summing.wanted);
    let has_openmp = unit
        .meaningful_flags()
        .iter()
        .any(|it| it.0.starts_with("-fopenmp"));
    let texts = Texts::new(&map, clang::project_files(request, unit), has_openmp);

    let mut found = Vec::new();
    for symbol in &summing.suspects {
        let (Some(id), Some(function)) = (program.definition(0, symbol), map.functions.get(symbol))
        else {
            continue;
        };
        let can_patch = |extent| texts.of_loop(function, extent).is_some();
        found.extend(Code::new(&program, &map, request.config.reorder_sums, &can_patch).find(id));
    }
    analysis::sums::leave_to_callees(&mut found);

    let mut reading = Reading {
        request,
        unit,
        program: &program,
        map: &map,
        texts: &texts,
        inclusions: Vec::new(),
    };
    if found
        .iter()
        .any(|it| it.outcome.is_ok() && !reading.is_own_file(it.extent.first.file))
    {
        reading.inclusions = clang::inclusions(request, unit);
    }

    let mut sums = UnitSums::default();
    let candidates = reading.candidates(found, profile, &mut sums);
    sums.inclusions = reading.inclusions;
    if let (Ok(arithmetic), false) = (Arithmetic::of(unit), candidates.is_empty()) {
        build::build(
            request,
            platform,
            (number, &arithmetic),
            &texts,
            candidates,
            &mut sums,
        );
    }
    sums
}

impl<'r> Reading<'r> {
    fn is_own_file(&self, file: usize) -> bool {
        self.unit
            .file
            .canonicalize()
            .is_ok_and(|it| it == self.map.files[file])
    }

    /// A file as the unit's patch names it.
    fn spelling(&self, file: usize) -> String {
        let path = &self.map.files[file];
        match self.inclusions.iter().find(|it| {
            Path::new(&it.included)
                .canonicalize()
                .is_ok_and(|it| it == *path)
        }) {
            _ if self.is_own_file(file) => toolchain::argument(&self.unit.file)
                .to_string_lossy()
                .into(),
            Some(inclusion) => inclusion.included.clone(),
            None => path.to_string_lossy().into(),
        }
    }

    /// The loops that are worth building. The others get their entries at once.
    fn candidates(
        &self,
        found: Vec<Found>,
        profile: &Profile,
        sums: &mut UnitSums,
    ) -> Vec<Candidate<'r>> {
        let lines: Vec<u32> = found.iter().map(|it| it.extent.first.line).collect();
        let mut candidates = Vec::new();
        for Found {
            function: id,
            extent,
            outcome,
        } in found
        {
            let symbol = &self.program.functions[id].name;
            let function = &self.map.functions[symbol];
            let mut entry = FunctionReport::new(
                &clang::source_name(symbol),
                &self.spelling(extent.first.file),
                extent.first.line,
            );
            entry.is_sum = true;
            entry.region = Some(extent.first.line..=extent.last.line);
            entry.evidence.lines = Some([extent.first.line, extent.last.line]);

            let (mut nest, place) = match (outcome, self.texts.of_loop(function, extent)) {
                (Ok(nest), Some(place)) => (nest, place),
                (outcome, _) => {
                    entry.reason = outcome.err().map(str::to_owned);
                    sums.entries.push(entry);
                    continue;
                }
            };
            entry.convention = Some(nest.plan.convention());

            let conditions = self.conditions(function, extent);
            entry.reason = self.objection(&nest, &entry, (profile, &lines), conditions.is_some());
            if self.request.config.purpose == Purpose::Profile && entry.reason.is_none() {
                entry.reason = Some(facc_core::reason::Reason::Profiled.to_string());
                sums.timed.push(timed(&entry, &place));
            }
            match conditions {
                Some(conditions) if entry.reason.is_none() => {
                    candidates.push(Candidate {
                        parameters: plain_parameters(
                            function,
                            self.program.functions[id]
                                .body
                                .as_ref()
                                .map_or(0, |it| it.parameters),
                        ),
                        id,
                        function,
                        nest,
                        place,
                        conditions,
                        entry,
                    });
                }
                _ => sums.entries.push(entry),
            }
        }
        candidates
    }

    /// Why a loop that has a plan is kept all the same. `lines` are those of all the unit's loops.
    fn objection(
        &self,
        nest: &Nest,
        entry: &FunctionReport,
        (profile, lines): (&Profile, &[u32]),
        is_told_apart: bool,
    ) -> Option<String> {
        let arithmetic = match Arithmetic::of(self.unit) {
            Ok(arithmetic) => arithmetic,
            Err(why) => return Some(toolchain::gist(&why)),
        };
        let is_profiling = self.request.config.purpose == Purpose::Profile;
        let why = if nest.plan.needs_wider_vectors() && !arithmetic.has_narrow_vectors {
            "the compiler already vectorises it as widely as FACC would".into()
        } else if arithmetic.can_fuse && nest.plan.is_steered_by_rounding() {
            "an index or a test in it depends on whether the compiler fuses a product and a sum"
                .into()
        } else if !is_told_apart {
            "other instances of its template share its text, and FACC cannot tell them apart".into()
        } else if !is_profiling && !profile.loop_matters(&entry.name, entry.line, lines) {
            format!("{} shows that it takes next to no time", profile::FILE)
        } else {
            return None;
        };
        Some(why)
    }

    /// What is true only in this function, if others have the very same loop.
    fn conditions(
        &self,
        function: &FunctionSource,
        extent: ir::source::Extent,
    ) -> Option<Vec<String>> {
        let mut others = self
            .map
            .functions
            .values()
            .filter(|it| !std::ptr::eq(*it, function));
        let sharers: Vec<&FunctionSource> = others
            .by_ref()
            .filter(|it| it.loops.values().any(|it| *it == extent))
            .collect();
        if sharers.is_empty() {
            return Some(Vec::new());
        }
        if sharers.iter().all(|it| it.name != function.name) {
            return Some(emit::name_conditions(&function.name));
        }
        function.instance.clone().filter(|own| {
            sharers.iter().all(|it| it.instance.as_ref() != Some(own)) && !own.is_empty()
        })
    }
}

/// The name under which the profiler times a loop, and where it starts and ends.
fn timed(entry: &FunctionReport, place: &Place) -> (String, [Insertion; 2]) {
    let ends = [place.bytes.start, place.bytes.end].map(|at| Insertion {
        file: entry.file.clone(),
        at,
        text: String::new(),
    });
    (profile::loop_name(&entry.name, entry.line), ends)
}
