//! The ways in which code reports an error to its caller's own code: a stream or a handler that the caller has set, and
//! `longjmp`.
//!
//! None of them is a hazard. No caller sets anything in the probe, which also ends a call at a `longjmp`. An adapter
//! reports nothing, so its guard must keep out each call that would. That holds for the verified calls, in which a
//! report would have been seen unless its stream or handler was null. The guard compares such a null pointer if a
//! successful call can read it. Sizes that the build did not try get no first-call check, which would report twice.

use super::{Site, Solver};
use crate::analysis::effects::Holds;
use crate::analysis::known::Known;
use crate::analysis::memory::{Object, Value};
use crate::ir::FunctionId;
use facc_core::reason::Reason;

impl Solver<'_> {
    /// Notes a report. `what` continues a sentence about the function.
    fn note_report(&mut self, site: Site, what: &'static str) {
        let at = self.location(site);
        let reason = Reason::Effect { what, at };
        self.effects.report.get_or_insert(reason);
        self.effects.prints = true;
        self.calls_print = true;
    }

    /// Whether a pointer to this object is one that a caller has left in a global, or has passed other than as samples.
    fn is_set_by_caller(&self, object: Object) -> bool {
        match object {
            Object::Held(..) => true,
            Object::Parameter(index) | Object::Behind(index, _) => {
                let holds = self.given.inputs[index].holds;
                matches!(holds, Holds::Object | Holds::Struct(_))
            }
            _ => false,
        }
    }

    fn note_hook(&mut self, object: Object) {
        if let Object::Held(id, _) = object {
            self.effects.hooks.insert(id);
        }
    }

    pub(super) fn jump_out(&mut self, site: Site) {
        self.note_report(site, "may leave by `longjmp`");
    }

    /// Checks the stream that the function `name` prints to.
    pub(super) fn check_stream(&mut self, site: Site, name: &str, stream: &Value) {
        for object in stream.objects() {
            match object {
                Object::Held(id, _) if self.is_stream(id) => {}
                _ if self.is_set_by_caller(object) => {
                    self.note_hook(object);
                    self.note_report(site, "may print to a stream of its caller's");
                }
                _ => self.uses_external(site, name),
            }
        }
    }

    /// Whether a call through a pointer only tells a handler of something. Such a call has no result, and hands over
    /// no samples and none of the library's memory: only numbers, constant text, and what the caller has left in a global.
    pub(super) fn is_handler_call(&self, site: Site, callee: &Value, arguments: &[Value]) -> bool {
        let is_set = |object| self.is_set_by_caller(object);
        let is_text = |object| match object {
            Object::Global(id) => {
                self.uses.is_constant(id) && !self.program.globals[id].has_pointers
            }
            _ => false,
        };

        let mut targets = callee.objects();
        let is_handler = callee.objects().any(is_set)
            && targets.all(|it| is_set(it) || matches!(it, Object::Function(_)));
        if !is_handler && callee.known != Known::Exactly(0) {
            return false;
        }

        for argument in arguments {
            let mut objects = argument.objects();
            if argument.sample || !objects.all(|it| is_text(it) || matches!(it, Object::Held(..))) {
                return false;
            }
        }
        site.instruction.result.is_none()
    }

    /// Notes the call of a handler. Returns the library's own functions that an earlier call could have made the handler.
    pub(super) fn call_handler(
        &mut self,
        site: Site,
        callee: &Value,
        arguments: &[Value],
    ) -> Vec<FunctionId> {
        if self.settled {
            self.note_report(site, "may call a handler of its caller's");
            for object in callee.objects() {
                self.note_hook(object);
            }
            for argument in arguments {
                self.log_handed_over(argument);
            }
        }
        self.uses.possible_handlers(arguments.len())
    }
}
