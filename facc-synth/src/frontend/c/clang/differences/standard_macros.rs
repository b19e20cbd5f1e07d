//! Decides whether a declaration's tokens differ between two views only because their standard headers do.
//!
//! That is so if both took the same stretches of the same files for it, and every macro that those lines lead to is
//! either a standard one of the same value, or is defined alike by the user.

use super::declarations::Declaration;
use facc_core::preprocess::{Origin, Output, SourceFile};
use std::collections::{BTreeSet, HashMap};
use std::path::Path;
use std::sync::Arc;

/// A file, and the number of a stretch in it.
type Stretch<'v> = (&'v Path, usize);

pub(super) struct StandardMacros<'v> {
    views: [&'v Output<'v>; 2],
    sources: [Vec<Arc<SourceFile>>; 2],
    /// For each word that was asked about, whether it means the same in both views.
    known: HashMap<String, bool>,
}

impl<'v> StandardMacros<'v> {
    /// `None` if it cannot be decided for this unit.
    pub fn new(views: [&'v Output<'v>; 2]) -> Option<StandardMacros<'v>> {
        Some(StandardMacros {
            views,
            sources: [views[0].sources()?, views[1].sources()?],
            known: HashMap::new(),
        })
    }

    fn stretch(&self, view: usize, file: usize, line: u32) -> Stretch<'v> {
        (
            &self.views[view].files[file].path,
            self.sources[view][file].stretch(line),
        )
    }

    /// The line where a declaration starts, and the stretches that its tokens come from.
    pub fn stretches(&self, view: usize, declaration: &Declaration) -> (u32, Vec<Stretch<'v>>) {
        let mut lines = declaration.places.to_vec();
        lines.dedup();

        // A file that is included twice in a row counts twice.
        let mut visits = Vec::from_iter(
            lines
                .iter()
                .map(|it| (self.stretch(view, it.file, it.line), it.visit)),
        );
        visits.dedup();
        (
            lines[0].line,
            visits.into_iter().map(|(stretch, _)| stretch).collect(),
        )
    }

    /// Whether every word on the declaration's lines means the same in both views.
    pub fn explain(&mut self, view: usize, declaration: &Declaration) -> bool {
        for run in declaration
            .places
            .chunk_by(|first, second| first.file == second.file && first.line <= second.line)
        {
            let source = self.sources[view][run[0].file].clone();
            if !source
                .words_on(run[0].line..=run[run.len() - 1].line)
                .all(|word| self.means_the_same(word))
            {
                return false;
            }
        }
        true
    }

    fn means_the_same(&mut self, word: &str) -> bool {
        if let Some(known) = self.known.get(word) {
            return *known;
        }

        let mut reached = BTreeSet::new();
        for (view, sources) in self.views.iter().zip(&self.sources) {
            reached.extend(if word == "##" {
                view.macros.reach(view.macros.pasted(sources), |_| true)
            } else {
                view.macros.reach([word], |_| true)
            });
        }
        let pastes = reached.remove("##") && word != "##";
        let is_same = reached.iter().all(|name| self.is_defined_alike(name))
            && (!pastes || self.means_the_same("##"));

        self.known.insert(word.to_owned(), is_same);
        is_same
    }

    fn is_defined_alike(&self, name: &str) -> bool {
        let [ours, theirs] = self.views.map(|view| &view.macros);
        if ours.is_own(name) || theirs.is_own(name) {
            return self.own_definitions(0, name) == self.own_definitions(1, name);
        }
        if ours.is_predefined(name) || theirs.is_predefined(name) {
            // FACC may have had clang define it anew for the project's files, and as before for the standard headers.
            return ours.at_start(name).is_some() == theirs.at_start(name).is_some()
                && ours.value(name) == theirs.value(name)
                && ours.definitions(name).len() <= 1;
        }

        // The compiler itself answers these, and shows no definition.
        if name.starts_with("__has_") || name == "__COUNTER__" {
            return false;
        }
        match (ours.value(name), theirs.value(name)) {
            (Some(first), Some(second)) => first == second,
            _ => true,
        }
    }

    /// Where the user defines a macro, and as what.
    fn own_definitions(
        &self,
        view: usize,
        name: &str,
    ) -> Vec<(Option<Stretch<'v>>, Option<String>)> {
        let mut found = Vec::new();
        for definition in self.views[view].macros.definitions(name) {
            match definition.origin {
                Origin::Project(file, line) => {
                    found.push((Some(self.stretch(view, file, line)), definition.normal()))
                }
                Origin::CommandLine => found = vec![(None, definition.normal())],
                Origin::Predefined | Origin::StandardHeader => {}
            }
        }
        found
    }
}
