//! Decides whether a declaration's tokens differ between two compilers only because their standard headers do.
//!
//! For example, `INT_MAX` may expand to `0x7fffffff` for one and to `2147483647` for the other. That is harmless if
//! both took the same stretches of the same files for the declaration, and every macro that those lines lead to is
//! either a standard one of the same value, or is defined alike by the user.

use super::{Both, SIDES, Side};
use facc_core::preprocess::declarations::Declaration;
use facc_core::preprocess::{Origin, Output, SourceFile, lex};
use std::collections::{BTreeSet, HashMap};
use std::path::Path;
use std::sync::Arc;

/// A file, and the number of a stretch in it: a run of lines that the preprocessor takes or skips together.
type Stretch<'v> = (&'v Path, usize);

/// The operator that pastes tokens. As a word, it stands for every macro whose name may be made so.
const PASTE: &str = "##";

pub(super) struct StandardMacros<'v> {
    outputs: Both<&'v Output<'v>>,
    sources: Both<Vec<Arc<SourceFile>>>,
    /// For each word that was asked about, whether it means the same on both sides.
    known: HashMap<String, bool>,
}

impl<'v> StandardMacros<'v> {
    /// `None` if it cannot be decided for this unit.
    pub fn new(outputs: Both<&'v Output<'v>>) -> Option<StandardMacros<'v>> {
        Some(StandardMacros {
            outputs,
            sources: Both {
                clang: outputs.clang.sources()?,
                user: outputs.user.sources()?,
            },
            known: HashMap::new(),
        })
    }

    fn stretch(&self, side: Side, file: usize, line: u32) -> Stretch<'v> {
        let path = &self.outputs[side].files[file].path;
        (path, self.sources[side][file].stretch(line))
    }

    /// The line where a declaration starts, and the stretches that its tokens come from.
    pub fn stretches(&self, side: Side, declaration: &Declaration) -> (u32, Vec<Stretch<'v>>) {
        let mut lines = declaration.places.to_vec();
        lines.dedup();

        let mut stretches = Vec::new();
        let mut previous = None;
        for place in &lines {
            // A file that is included twice in a row counts twice.
            let stretch = self.stretch(side, place.file, place.line);
            if previous != Some((stretch, place.visit)) {
                stretches.push(stretch);
            }
            previous = Some((stretch, place.visit));
        }
        (lines[0].line, stretches)
    }

    /// Whether every word on the declaration's lines means the same on both sides.
    pub fn explain(&mut self, side: Side, declaration: &Declaration) -> bool {
        let places = declaration.places;
        for run in places.chunk_by(|a, b| a.file == b.file && a.line <= b.line) {
            let source = self.sources[side][run[0].file].clone();
            for word in source.words_on(run[0].line..=run[run.len() - 1].line) {
                if !self.means_the_same(word) {
                    return false;
                }
            }
        }
        true
    }

    fn means_the_same(&mut self, word: &str) -> bool {
        if let Some(known) = self.known.get(word) {
            return *known;
        }

        let mut reached = BTreeSet::new();
        for side in SIDES {
            let macros = &self.outputs[side].macros;
            let roots = match word {
                PASTE => macros.pasted(&self.sources[side]),
                _ => BTreeSet::from([word]),
            };
            reached.extend(macros.reach(roots, |_| true));
        }

        let pastes = reached.remove(PASTE) && word != PASTE;
        let is_same = reached.iter().all(|name| self.is_defined_alike(name))
            && (!pastes || self.means_the_same(PASTE));
        self.known.insert(word.to_owned(), is_same);
        is_same
    }

    fn is_defined_alike(&self, name: &str) -> bool {
        let clang = &self.outputs.clang.macros;
        let user = &self.outputs.user.macros;
        if clang.is_own(name) || user.is_own(name) {
            return self.own_definitions(Side::Clang, name)
                == self.own_definitions(Side::User, name)
                || self.is_supplied_alike(name);
        }

        if clang.is_predefined(name) || user.is_predefined(name) {
            // An imitation defines it anew for the project's files, and as before for the standard headers.
            return clang.at_start(name).is_some() == user.at_start(name).is_some()
                && clang.value(name) == user.value(name)
                && clang.definitions(name).len() <= 1;
        }

        // The compiler itself answers these, and shows no definition.
        if name.starts_with("__has_") || name == "__COUNTER__" {
            return false;
        }
        // A standard macro that is not a number is assumed to do what the standard says.
        match (clang.value(name), user.value(name)) {
            (Some(first), Some(second)) => first == second,
            _ => true,
        }
    }

    /// Whether the user defines a macro just as the other side's standard header does, as under `#ifndef _MM_ALIGN16`.
    fn is_supplied_alike(&self, name: &str) -> bool {
        let definitions = self.outputs.map(|output| output.macros.definitions(name));
        let ([clang], [user]) = (definitions.clang, definitions.user) else {
            return false;
        };
        if clang.text.is_none() || clang.normal() != user.normal() {
            return false;
        }

        // The two are defined at different times. A use between those would leave the name itself in one side's code.
        for side in SIDES {
            for line in &self.outputs[side].lines {
                if line.defines.is_none() && lex::tokens(line.text).contains(&name) {
                    return false;
                }
            }
        }
        true
    }

    /// Where the user defines a macro, and as what. A flag has no place.
    fn own_definitions(
        &self,
        side: Side,
        name: &str,
    ) -> Vec<(Option<Stretch<'v>>, Option<String>)> {
        let mut found = Vec::new();
        for definition in self.outputs[side].macros.definitions(name) {
            match definition.origin {
                Origin::Project(file, line) => {
                    found.push((Some(self.stretch(side, file, line)), definition.normal()))
                }
                Origin::CommandLine => found = vec![(None, definition.normal())],
                Origin::Predefined | Origin::StandardHeader => {}
            }
        }
        found
    }
}
