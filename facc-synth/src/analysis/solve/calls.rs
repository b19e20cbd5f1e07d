//! Calls: finds the functions that a call can reach, and gives those that the sources define a frame.

use super::{ENTRY, FrameId, NESTED, Site, Solver, too_long};
use crate::analysis::known::Known;
use crate::analysis::memory::{Object, Value};
use crate::ir::library::is_jump;
use crate::ir::{FunctionId, Instruction};
use facc_core::reason::Reason;
use std::collections::BTreeSet;

/// Beyond this many frames, templates share frames as other functions do.
const MOST_FRAMES: usize = 3000;

/// Identifies the frame that a call enters.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(super) struct CallKey {
    call: *const Instruction,
    callee: FunctionId,
    /// The only frame whose call enters it, or `None` if all frames that make the call share it.
    caller: Option<FrameId>,
}

/// A call that has been followed before. Finding it among the few of its block is far quicker than by its `CallKey`.
#[derive(Clone, Copy)]
pub(super) struct Entered {
    call: *const Instruction,
    callee: FunctionId,
    frame: FrameId,
}

impl<'p> Solver<'p> {
    pub(super) fn call(&mut self, site: Site<'p>, callee: &Value) -> Value {
        // A call that may throw ends its block, and can go on to either successor.
        let last = self.body(site.frame).blocks[site.block].instructions.last();
        if last.is_some_and(|last| std::ptr::eq(last, site.instruction)) {
            self.branch(site, Known::Anything);
        }

        let operands = site.instruction.operands.len();
        let mut arguments = Vec::with_capacity(operands);
        for position in 1..operands {
            arguments.push(self.operand(site, position));
        }
        self.call_with(site, callee, &arguments)
    }

    /// Calls every function that `callee` may point to, and joins their results.
    pub(super) fn call_with(
        &mut self,
        site: Site<'p>,
        callee: &Value,
        arguments: &[Value],
    ) -> Value {
        let mut result = Value::default();
        let mut entered = Vec::new();
        for id in self.targets(site, callee, arguments) {
            let function = &self.program.functions[id];
            let value = if function.body.is_none() {
                self.call_external(site, id, arguments)
            } else if function.replaceable {
                match &function.differs {
                    Some(location) => self.add_hazard(Reason::CompilerSpecific(location.clone())),
                    None => self.uses_overridable(site, &function.name),
                }
                Value::unknown()
            } else if self.body_of(id).is_too_long {
                self.add_hazard(too_long(self.location(site)));
                Value::unknown()
            } else if let Some(model) = self.symbol(id).model {
                self.call_library(site, &function.name, model, arguments)
            } else {
                let frame = self.enter(site, id, arguments);
                entered.push(frame);
                self.frames[frame].result.clone()
            };
            result.join(&value);
        }

        self.log_call(site, entered);
        result
    }

    /// The functions that `callee` may point to. It is a hazard if there may be others.
    fn targets(&mut self, site: Site, callee: &Value, arguments: &[Value]) -> Vec<FunctionId> {
        if let [only] = callee.pointers[..]
            && let Object::Function(id) = only.object
        {
            return vec![id];
        }

        let mut targets = BTreeSet::new();
        let mut is_complete = !callee.pointers.is_empty();
        for pointer in &callee.pointers {
            match pointer.object {
                Object::Function(id) => {
                    targets.insert(id);
                }
                // The guard checks that a plan holds the functions that its constructor puts there.
                Object::Parameter(_) | Object::Behind(..) | Object::Held(..)
                    if self.is_traced(pointer.object) && !self.given.code.is_empty() =>
                {
                    for &id in &self.given.code {
                        match &self.program.functions[id].body {
                            Some(body) if body.parameters != arguments.len() => {}
                            _ => {
                                targets.insert(id);
                            }
                        }
                    }
                }
                // Pointers to data get mixed in where plans of several kinds pass through one `void *`.
                Object::Heap { .. } | Object::Stack(..) => {}
                _ => is_complete = false,
            }
        }

        if !is_complete && self.passes_only_own_plan(arguments) {
            targets.extend(self.uses.stored_functions(1));
        } else if !is_complete && self.is_handler_call(site, callee, arguments) {
            targets.extend(self.call_handler(site, callee, arguments));
        } else if self.settled && !is_complete {
            self.cannot_follow(site, "a call through a pointer that others can set");
        }
        targets.into_iter().collect()
    }

    fn call_external(&mut self, site: Site<'p>, id: FunctionId, arguments: &[Value]) -> Value {
        let name = &self.program.functions[id].name;
        match self.symbol(id).model {
            Some(model) => self.call_library(site, name, model, arguments),
            None if is_jump(name) => {
                self.jump_out(site);
                Value::default()
            }
            None => {
                self.uses_external(site, name);
                Value::unknown()
            }
        }
    }

    /// Passes the arguments to the callee's frame, and returns that frame.
    fn enter(&mut self, site: Site<'p>, function: FunctionId, arguments: &[Value]) -> FrameId {
        let frame = self.link(site, function);

        // A function that calls itself repeats its work as a loop does.
        let is_recursion = frame <= site.frame && self.frames[site.frame].function == function;
        let depth = (self.loop_depth(site) + usize::from(is_recursion)).min(NESTED);
        if depth > self.frames[frame].outer_loops {
            self.frames[frame].outer_loops = depth;
            self.frame_has_grown(frame);
        }

        let missing = Value::unknown();
        for index in 0..self.body(frame).parameters {
            let argument = arguments.get(index).unwrap_or(&missing);
            if self.frames[frame].registers[index].join(argument) {
                self.register_has_grown(frame, index);
            }
        }
        frame
    }

    /// The frame in which this call runs `function`. The first time, it becomes one of that frame's callers.
    fn link(&mut self, site: Site<'p>, function: FunctionId) -> FrameId {
        let call = std::ptr::from_ref(site.instruction);
        for known in &self.frames[site.frame].entered[site.block] {
            if known.call == call && known.callee == function {
                return known.frame;
            }
        }

        let frame = self.frame_for(site, function);
        self.effects.calls.insert(function);
        self.frames[frame].callers.insert((site.frame, site.block));
        self.frames[site.frame].entered[site.block].push(Entered {
            call,
            callee: function,
            frame,
        });
        frame
    }

    /// The frame that a call in the frame `caller` has entered, if it has.
    pub(super) fn entered_frame(
        &self,
        caller: FrameId,
        call: &Instruction,
        callee: FunctionId,
    ) -> Option<FrameId> {
        let key = |caller| CallKey {
            call: std::ptr::from_ref(call),
            callee,
            caller,
        };
        let private = self.callees.get(&key(Some(caller)));
        private.or(self.callees.get(&key(None))).copied()
    }

    /// Finds or adds the frame in which this call runs `function`.
    fn frame_for(&mut self, site: Site<'p>, function: FunctionId) -> FrameId {
        let shared = CallKey {
            call: std::ptr::from_ref(site.instruction),
            callee: function,
            caller: None,
        };
        let private = CallKey {
            caller: Some(site.frame),
            ..shared
        };
        if let Some(frame) = self.callees.get(&private) {
            return *frame;
        }

        // The operators of `std::complex` serve samples and twiddle factors alike, several calls deep. So a template or
        // inline function gets a frame for each chain of calls that leads to it, unless it is recursive.
        let is_private = self.program.functions[function].is_shared
            && self.frames.len() < MOST_FRAMES
            && !self.is_in_call_chain(site.frame, function);
        if !is_private && let Some(frame) = self.callees.get(&shared) {
            return *frame;
        }

        let frame = self.add_frame(function);
        self.frames[frame].caller = site.frame;
        self.frames[frame].call = Some(site.instruction);
        if self.symbol(function).is_standard || !self.layout(frame).has_lines {
            self.frames[frame].user_location = self.location(site);
        }
        let key = if is_private { private } else { shared };
        self.callees.insert(key, frame);
        frame
    }

    /// Whether `frame`, or one of the frames that led to it, belongs to `function`.
    fn is_in_call_chain(&self, mut frame: FrameId, function: FunctionId) -> bool {
        while self.frames[frame].function != function {
            if frame == ENTRY {
                return false;
            }
            frame = self.frames[frame].caller;
        }
        true
    }
}
