//! Has the compilers confirm that a region is what the search took it for.
//!
//! The search goes by the syntax tree and by text, and both can mislead. So a copy of the unit is marked here, and
//! `analysis::confirm` judges its IR. Two more checks cover what that IR cannot show.

use crate::analysis::{Confirmed, Objection, marks};
use crate::frontend::c::clang;
use crate::ir::{Program, Region, Unit};
use crate::{analysis, ir};
use facc_core::patch::{Insertion, Patch};
use facc_core::preprocess;
use facc_core::request::Request;
use facc_core::toolchain::{Compilation, Source};

/// With this flag, the IR shows where each variable without a value is declared, and so begins anew.
const FILL_VARIABLES: &str = "-ftrivial-auto-var-init=pattern";
const SEPARATOR: &str = "facc_copy_starts_here";

/// Makes changed copies of a region's unit.
struct Copies<'a> {
    request: &'a Request,
    compilation: &'a Compilation,
    unit: &'a Unit,
    region: &'a Region,
}

fn objection(what: &'static str) -> Objection {
    Objection { what, at: None }
}

/// `library` is the whole program, in which the host's callees and globals are looked up.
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
    let marked = copies.marked_ir().ok_or(objection(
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
        let name = format!("{}-marked", self.region.symbol);
        let stem = self.request.work().join(name);
        let written = patch.write_unchecked(&self.unit.file, &self.unit.inclusions, &stem);
        written.ok()
    }

    fn lower(&self, patch: &Patch, flags: &[&str]) -> Option<String> {
        clang::lower(self.request, self.compilation, &self.write(patch)?, flags).ok()
    }

    fn insertion(&self, at: usize, text: &str) -> Insertion {
        Insertion {
            file: self.region.file.clone(),
            at,
            text: text.into(),
        }
    }

    /// The IR of the unit with marks around the statements, and with the marked copy at its end.
    fn marked_ir(&self) -> Option<String> {
        let mut insertions = Vec::new();
        for (at, text) in &self.region.marks {
            insertions.push(self.insertion(*at, text));
        }
        let patch = Patch {
            before: marks::declarations(),
            insertions,
            after: self.region.marked_copy.clone(),
        };
        self.lower(&patch, &["-gline-tables-only", FILL_VARIABLES])
    }

    /// Whether the unit has the same IR with the statements in a block, as the guard will put them.
    ///
    /// Braces end the scope of a declaration and the life of a compound literal, and can change whose an `else` is.
    fn can_enclose(&self) -> Option<bool> {
        let plain = self.enclosed_ir("", "")?;
        let enclosed = self.enclosed_ir("{ { ", " } }")?;
        Some(code_lines(&plain).eq(code_lines(&enclosed)))
    }

    fn enclosed_ir(&self, open: &str, close: &str) -> Option<String> {
        let bytes = &self.region.bytes;
        let patch = Patch {
            insertions: vec![
                self.insertion(bytes.start, open),
                self.insertion(bytes.end, close),
            ],
            ..Patch::default()
        };
        self.lower(&patch, &preprocess::FIXED_TIME)
    }

    /// Whether the host's macros mean the same at the end of the unit, where the copy goes.
    ///
    /// The IR shows this only for clang, so here the user's compiler preprocesses the host a second time.
    fn has_same_macros(&self) -> Option<bool> {
        let patch = Patch {
            after: format!("{SEPARATOR}\n{}\n", self.region.host_text),
            ..Patch::default()
        };
        let output = preprocess::run(self.compilation, &self.write(&patch)?).ok()?;

        let mut code = String::new();
        for line in output.lines() {
            if !line.trim_start().starts_with('#') {
                code.extend(line.split_ascii_whitespace());
            }
        }
        let (unit, again) = code.split_once(SEPARATOR)?;
        Some(unit.contains(again))
    }
}

/// The IR without its metadata, which has offsets in the source.
fn code_lines(ir: &str) -> impl Iterator<Item = &str> {
    ir.lines().filter(|line| !line.starts_with('!'))
}
