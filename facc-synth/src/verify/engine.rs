//! Where a call that the guard admits must go on a target that may have an engine.

use super::{Case, Route};
use crate::backend::{EngineCall, Share};
use crate::harness::experiment::TestCase;
use crate::spec::Spec;

pub(super) struct Engine<'a> {
    pub spec: &'a Spec,
    pub share: &'a Share,
}

fn peak(test_case: &TestCase) -> f64 {
    let mut peak = 0.0;
    for number in &test_case.input {
        peak = number.abs().max(peak);
    }
    peak
}

impl Engine<'_> {
    fn call_for(&self, test_case: &TestCase) -> Option<&EngineCall> {
        self.share.engine_calls.iter().find(|call| {
            let mode = &self.spec.modes[call.mode];
            call.points == test_case.shape.points && std::ptr::eq(mode, test_case.mode)
        })
    }

    /// Whether the input is louder than a hint promised that any would be.
    pub fn breaks_promise(&self, test_case: &TestCase) -> bool {
        match self.call_for(test_case) {
            Some(EngineCall {
                is_promised: true,
                limit: Some(limit),
                ..
            }) => peak(test_case) > f64::from(*limit),
            _ => false,
        }
    }

    /// The case with its route on this target. Integers are also tried as loud as the engine takes them.
    pub fn route<'p>(&self, (test_case, route): Case<'p>) -> Vec<Case<'p>> {
        let breaks_promise = self.breaks_promise(&test_case);
        if route != Route::BackEnd && !breaks_promise {
            return vec![(test_case, route)];
        }

        let without_engine = if self.share.has_software {
            Route::BackEnd
        } else {
            Route::Either
        };
        let Some(call) = self.call_for(&test_case) else {
            return vec![(test_case, without_engine)];
        };
        let Some(limit) = call.limit else {
            return vec![(test_case, Route::Engine)];
        };

        let loudest = self.surely_admitted(limit);
        let peak = peak(&test_case);
        let quiet = test_case.clone().louder((loudest / peak).min(1.0));

        let mut cases = Vec::new();
        if peak > loudest && !breaks_promise {
            cases.push((test_case, without_engine));
        }
        match route {
            Route::BackEnd => cases.push((quiet, Route::Engine)),
            _ => cases.push((quiet, route)),
        }
        cases
    }

    /// The adapter measures a 32-bit sample by its highest bit, and a real spectrum after its gains, so it
    /// may refuse some samples that are under the limit.
    fn surely_admitted(&self, limit: u32) -> f64 {
        let is_rounded = limit > i16::MAX as u32 && !(limit + 1).is_power_of_two();
        if is_rounded || self.spec.interface.is_real() {
            f64::from(limit / 2)
        } else {
            f64::from(limit)
        }
    }
}
