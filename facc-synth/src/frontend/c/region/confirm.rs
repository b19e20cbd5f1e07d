//! Has the compilers confirm a region. `analysis::confirm` judges the IR of a copy of the unit that is marked here.

use crate::analysis::{Confirmed, Objection, marks};
use crate::frontend::c::clang;
use crate::ir::{Program, Region, Unit};
use crate::{analysis, ir};
use facc_core::patch::{Insertion, Patch};
use facc_core::preprocess;
use facc_core::request::Request;
use facc_core::toolchain::{Compilation, Source};

/// Shows where each variable without a value is declared, and so begins anew.
const FILL_VARIABLES: &str = "-ftrivial-auto-var-init=pattern";
const SEPARATOR: &str = "facc_copy_starts_here";

struct Copies<'a> {
    request: &'a Request,
    compilation: &'a Compilation,
    unit: &'a Unit,
    region: &'a Region,
}

fn objection(what: &'static str) -> Objection {
    Objection { what, at: None }
}

pub(crate) fn confirm(
    request: &Request,
    compilation: &Compilation,
    unit: &Unit,
    region: &Region,
    library: &Program,
) -> Result<Confirmed, Objection> {
    let copies = Copies {
        request,
        compilation,
        unit,
        region,
    };
    let marked = copies.marked().ok_or(objection(
        "its function does not compile with a guard around the statements",
    ))?;

    let mut program = ir::link(&[marked], &[None], &Program::default());
    analysis::allow_for(&mut program, 0, &clang::unseen(request, compilation));
    let confirmed = analysis::confirm(program, &region.host, library)?;

    if copies.can_enclose() != Some(true) {
        return Err(objection(
            "its function would mean something else with braces around the statements",
        ));
    }
    if copies.has_same_macros() != Some(true) {
        return Err(objection(
            "a macro in its function means something else at the end of the file, where its copy goes",
        ));
    }
    Ok(confirmed)
}

impl Copies<'_> {
    fn write(&self, patch: &Patch) -> Option<Source> {
        let stem = self
            .request
            .work()
            .join(format!("{}-marked", self.region.symbol));
        patch
            .write_unchecked(&self.unit.file, &self.unit.inclusions, &stem)
            .ok()
    }

    fn insertions(&self, texts: &[(usize, String)]) -> Vec<Insertion> {
        texts
            .iter()
            .map(|(at, text)| Insertion {
                file: self.region.file.clone(),
                at: *at,
                text: text.clone(),
            })
            .collect()
    }

    fn marked(&self) -> Option<String> {
        let before = marks::declarations();
        let patch = Patch {
            before,
            insertions: self.insertions(&self.region.marks),
            after: self.region.marked_copy.clone(),
        };
        clang::lower(
            self.request,
            self.compilation,
            &self.write(&patch)?,
            &["-gline-tables-only", FILL_VARIABLES],
        )
        .ok()
    }

    /// Whether the unit has the same IR with the statements in a block, as the guard will put them.
    fn can_enclose(&self) -> Option<bool> {
        let lower = |open: &str, close: &str| {
            let texts = [
                (self.region.bytes.start, open.into()),
                (self.region.bytes.end, close.into()),
            ];
            let source = self.write(&Patch {
                insertions: self.insertions(&texts),
                ..Patch::default()
            })?;
            clang::lower(
                self.request,
                self.compilation,
                &source,
                &preprocess::FIXED_TIME,
            )
            .ok()
        };
        // Metadata has offsets in the source.
        let is_code = |line: &&str| !line.starts_with('!');
        Some(
            lower("", "")?
                .lines()
                .filter(is_code)
                .eq(lower("{ { ", " } }")?.lines().filter(is_code)),
        )
    }

    /// The IR shows this for clang. Here the user's compiler preprocesses the function again at the end of the unit.
    fn has_same_macros(&self) -> Option<bool> {
        let patch = Patch {
            after: format!("{SEPARATOR}\n{}\n", self.region.host_text),
            ..Patch::default()
        };
        let output = preprocess::run(self.compilation, &self.write(&patch)?).ok()?;

        let lines = output
            .lines()
            .filter(|line| !line.trim_start().starts_with('#'));
        let code: String = lines.flat_map(str::split_ascii_whitespace).collect();
        let (unit, again) = code.split_once(SEPARATOR)?;
        Some(unit.contains(again))
    }
}
