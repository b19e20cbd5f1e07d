//! Keeps what the solver has found of a program, since many stages and many candidates ask the same questions.

use super::layout::{Layout, Symbol};
use crate::analysis::effects::{Assumptions, Effects};
use crate::ir::{Body, FunctionId, Program};
use std::sync::{Arc, Mutex, OnceLock, PoisonError};

type Answer = Arc<OnceLock<Effects>>;

/// Has an entry for each function.
pub(super) struct Answers(Vec<OfFunction>);

#[derive(Default)]
struct OfFunction {
    analyses: Mutex<Vec<(Assumptions, Answer)>>,
    layout: OnceLock<Layout>,
    symbol: OnceLock<Symbol>,
}

impl Answers {
    pub fn new(program: &Program) -> Answers {
        let mut all = Vec::new();
        all.resize_with(program.functions.len(), OfFunction::default);
        Answers(all)
    }

    /// The place for the answer to this question. It is filled without the lock, so that analyses can run side by side.
    pub(super) fn place(&self, function: FunctionId, given: &Assumptions) -> Answer {
        let analyses = &self.0[function].analyses;
        let mut asked = analyses.lock().unwrap_or_else(PoisonError::into_inner);
        if let Some((_, answer)) = asked.iter().find(|(known, _)| known == given) {
            return answer.clone();
        }

        let answer = Answer::default();
        asked.push((given.clone(), answer.clone()));
        answer
    }

    pub(super) fn layout(&self, function: FunctionId, body: &Body) -> &Layout {
        self.0[function].layout.get_or_init(|| Layout::of(body))
    }

    pub(super) fn symbol(&self, program: &Program, function: FunctionId) -> Symbol {
        let symbol = &self.0[function].symbol;
        *symbol.get_or_init(|| Symbol::of(&program.functions[function]))
    }
}
