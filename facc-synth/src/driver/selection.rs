//! Chooses the units and functions that are read in earnest, from the prefilter's outline of every unit.

use super::names;
use super::program::Unparsable;
use super::sums::Sums;
use crate::analysis::sources::Unread;
use crate::cache::Cache;
use crate::frontend::c::example::Example;
use crate::frontend::c::prefilter::{self, Outlined, Part, Search};
use crate::ir::Unseen;
use facc_core::request::Request;
use facc_core::toolchain::Language;

const MANY_SUSPECTS: usize = 32;

/// The most functions that are examined in one library. A large codec has a few hundred suspects.
const MOST_SUSPECTS: usize = 4000;

pub(super) struct Selection {
    /// What is wanted of each selected unit.
    pub parts: Vec<Part>,
    /// How many functions were too unlikely to be selected.
    pub skipped: usize,
    /// Whether every source in C or C++ has compiled, and could be read by clang.
    pub has_all_sources: bool,
    /// The code that analysis cannot see, and must assume the worst of.
    pub unread: Unread,
    pub outlined: Outlined,
    pub example: Option<Example>,
    /// What has become of the loops that sum, once they have been looked for.
    pub sums: Sums,
}

/// Fails, with the reason, if the library cannot be examined at all.
pub(super) fn select(
    request: &Request,
    cache: &Cache,
    unparsable: &Unparsable,
    example: Option<Example>,
) -> Result<Selection, String> {
    let mut outlined = prefilter::outline_units(request, cache)?;
    for (unit, why) in unparsable {
        outlined.outlines[*unit].clear();
        outlined.unread.push(why.clone());
    }

    // A single file of C is small enough for all its functions to be examined.
    let is_single_file =
        request.lists_files() && matches!(request.units(), [only] if only.language == Language::C);
    let is_shown = |symbol: &str| example.as_ref().is_some_and(|it| it.imports(symbol));
    let (parts, skipped) = prefilter::choose(
        &outlined.outlines,
        search(request),
        |symbol| is_single_file || is_shown(symbol) || names::is_named(request, symbol),
        |unit, symbol| names::is_chosen(request, unit, symbol),
    );

    let suspects = count_suspects(&parts);
    if suspects > MOST_SUSPECTS {
        return Err(format!(
            "{suspects} functions could be a transform, and FACC tries {MOST_SUSPECTS} at most; \
             name a part of the sources"
        ));
    }

    let has_all_sources = outlined.unread.is_empty() && request.originals.skipped.is_empty();
    let mut unread = seen_differently(&outlined.unseen);
    unread.has_sources |= !has_all_sources || !request.originals.foreign.is_empty();
    Ok(Selection {
        parts,
        skipped,
        has_all_sources,
        unread,
        outlined,
        example,
        sums: Sums::new(),
    })
}

pub(super) fn search(request: &Request) -> Search {
    let config = &request.config;
    Search {
        // For a list of files, the report is to say where `.fixed_point()` would help.
        integers: config.fixed_point || request.lists_files(),
        prunes: config.is_tree() && !config.exhaustive,
    }
}

fn count_suspects(parts: &[Part]) -> usize {
    parts.iter().map(|part| part.suspects.len()).sum()
}

/// Whether the library has too many suspects for a full search of each, and the user has not asked for one.
pub(super) fn is_large(request: &Request, parts: &[Part]) -> bool {
    count_suspects(parts) > MANY_SUSPECTS && !request.lists_files() && !request.config.exhaustive
}

/// The code that the user's compiler sees and clang does not.
fn seen_differently(units: &[Unseen]) -> Unread {
    let mut unread = Unread::default();
    for unseen in units {
        // If not even its words are known, it counts as a source that could use anything.
        unread.has_sources |= unseen.everything.is_some() && unseen.names.is_empty();
        unread.names.extend(unseen.names.iter().cloned());
    }
    unread
}

impl Selection {
    /// The number in the request of each selected unit.
    pub fn units(&self) -> Vec<usize> {
        self.parts.iter().map(|part| part.unit).collect()
    }

    /// The IR of each selected unit, where the prefilter has kept it.
    pub fn take_ir(&mut self) -> Vec<Option<String>> {
        let mut ir = Vec::new();
        for part in &self.parts {
            ir.push(self.outlined.ir[part.unit].take());
        }
        ir
    }
}
