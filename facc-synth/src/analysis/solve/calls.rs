//! Calls: into the sources' own functions, and into the library as `library` models it.

use super::{NESTED, Site, Solver};
use crate::analysis::known;
use crate::analysis::known::Known;
use crate::analysis::log::Via;
use crate::analysis::memory::{Object, Pointer, Value};
use crate::ir::library::{Model, is_message, is_standard, is_trigonometric, model, product_bits};
use crate::ir::{FunctionId, IntegerOperation, Kind};
use facc_core::reason::{Reason, SampleUse};
use std::collections::BTreeSet;

const WHOLE: u64 = u64::MAX;
const MOST_FRAMES: usize = 3000;

impl<'p> Solver<'p> {
    pub(super) fn call(&mut self, site: Site<'p>, callee: &Value) -> Value {
        let arguments: Vec<Value> = (1..site.instruction.operands.len())
            .map(|i| self.operand(site, i))
            .collect();
        self.call_with(site, callee, &arguments)
    }

    fn call_with(&mut self, site: Site<'p>, callee: &Value, arguments: &[Value]) -> Value {
        let mut result = Value::default();
        let mut targets = BTreeSet::new();
        let mut is_known = !callee.pointers.is_empty();
        for pointer in &callee.pointers {
            match pointer.object {
                Object::Function(id) => drop(targets.insert(id)),
                // The guard checks that a plan holds the functions that its constructor puts there.
                Object::Parameter(_) | Object::Behind(..) | Object::Held(..)
                    if self.is_traced(pointer.object) && !self.given.code.is_empty() =>
                {
                    let takes = |id: &&FunctionId| {
                        self.program.functions[**id]
                            .body
                            .as_ref()
                            .is_none_or(|body| body.parameters == arguments.len())
                    };
                    targets.extend(self.given.code.iter().filter(takes));
                }
                // Pointers to data get mixed in where plans of several kinds pass through one `void *`.
                Object::Heap { .. } | Object::Stack(..) => {}
                _ => is_known = false,
            }
        }
        if self.settled && !is_known {
            self.unfollowed(site, "a call through a pointer that others can set");
        }
        let mut entered = Vec::new();
        for id in targets {
            let function = &self.program.functions[id];
            let value = match (&function.body, function.replaceable) {
                (Some(_), false) if is_message(&function.name) => {
                    self.library(site, &function.name, Model::Message, arguments)
                }
                (Some(_), false) => {
                    let frame = self.enter(site, id, arguments);
                    entered.push(frame);
                    self.frames[frame].result.clone()
                }
                (Some(_), true) => {
                    let overridable = Reason::Overridable {
                        name: function.name.clone(),
                        at: self.location(site),
                    };
                    let reason = function
                        .differs
                        .clone()
                        .map_or(overridable, Reason::CompilerSpecific);
                    self.effects.hazard.get_or_insert(reason);
                    Value::of(Known::Anything)
                }
                (None, _) => match model(&function.name) {
                    Some(model) => self.library(site, &function.name, model, arguments),
                    None => {
                        let reason = Reason::External {
                            name: function.name.clone(),
                            at: self.location(site),
                        };
                        self.effects.hazard.get_or_insert(reason);
                        Value::of(Known::Anything)
                    }
                },
            };
            result.join(&value);
        }
        self.log_call(site, entered);
        result
    }

    /// Passes the arguments, and gives the callee's frame.
    fn enter(&mut self, site: Site<'p>, function: FunctionId, arguments: &[Value]) -> usize {
        // Operators of the standard library serve samples and twiddles alike, so each way to them gets a frame.
        let mut callers = std::iter::successors(Some(site.frame), |frame| {
            (*frame != 0).then(|| self.frames[*frame].caller)
        });
        let is_apart = self.program.functions[function].is_shared
            && self.frames.len() < MOST_FRAMES
            && callers.all(|frame| self.frames[frame].function != function);
        let key = |caller: usize| (std::ptr::from_ref(site.instruction), function, caller);
        let known = self
            .callees
            .get(&key(site.frame + 1))
            .or(self.callees.get(&key(0)).filter(|_| !is_apart))
            .copied();
        let frame = known.unwrap_or_else(|| {
            let frame = self.add_frame(function);
            self.frames[frame].caller = site.frame;
            self.frames[frame].call = Some(site.instruction);
            self.frames[frame].place = is_standard(&self.program.functions[function].name)
                .then(|| self.location(site))
                .flatten();
            self.callees
                .insert(key(if is_apart { site.frame + 1 } else { 0 }), frame);
            frame
        });
        self.effects.calls.insert(function);
        let loops = (self.loops(site)
            + usize::from(frame <= site.frame && self.frames[site.frame].function == function))
        .min(NESTED);
        self.changed |= loops > self.frames[frame].loops;
        self.frames[frame].loops = loops.max(self.frames[frame].loops);
        let missing = Value::of(Known::Anything);
        for index in 0..self.body(frame).parameters {
            self.changed |=
                self.frames[frame].registers[index].join(arguments.get(index).unwrap_or(&missing));
        }
        frame
    }

    fn library(&mut self, site: Site<'p>, name: &str, model: Model, arguments: &[Value]) -> Value {
        let argument = |index: usize| arguments.get(index).cloned().unwrap_or_default();
        let any_sample = |from: usize, to: usize| {
            arguments
                .iter()
                .take(to)
                .skip(from)
                .any(|value| value.sample)
        };
        let mut all = Value::default();
        for value in arguments {
            all.join(value);
        }
        let number = |sample: bool| Value {
            sample,
            ..all.number()
        };
        let register = site.instruction.result.unwrap_or(0);
        let block = |aligned: bool| {
            Value::pointer(Pointer::to(Object::Heap {
                frame: site.frame,
                register,
                aligned,
            }))
        };
        if model != Model::Nothing {
            self.forbid_address(site, &all);
        }
        self.effects.trigonometry |= is_trigonometric(name);
        let mut forbidden = match model {
            Model::Nothing | Model::Sum | Model::Product(_) => false,
            Model::Linear => any_sample(2, usize::MAX),
            Model::Quotient => any_sample(2, 4),
            _ => any_sample(0, usize::MAX),
        };
        let result = match model {
            Model::Nothing | Model::Exit => number(false),
            Model::AtExit => {
                self.at_exit = self.at_exit.take().or(Some(self.location(site)));
                self.call_with(site, &argument(0), &[argument(1)]);
                number(false)
            }
            Model::Catch => block(true),
            Model::Linear => Value {
                known: Known::Anything,
                ..self.joined(site, 1)
            },
            Model::Sum | Model::Quotient => number(any_sample(0, 2)),
            Model::Product(half) => {
                self.note_sum(product_bits(name), argument(2 * half).sample);
                let product = number(self.product(any_sample(0, half), any_sample(half, 2 * half)));
                number(
                    arguments
                        .get(2 * half)
                        .map_or(product.sample, |addend| self.sum(site, &product, addend)),
                )
            }
            Model::Pure | Model::Print(_) => {
                for pointer in arguments.iter().filter(|value| !value.pointers.is_empty()) {
                    forbidden |= self.load(site, pointer, WHOLE, None, true).sample;
                    self.note_untraceable(pointer);
                }
                if let Model::Print(stream) = model {
                    self.print(site, name, stream.map(argument));
                }
                number(false)
            }
            Model::Lock => {
                self.object(Reason::Effect {
                    what: "takes a lock",
                    at: self.location(site),
                });
                number(false)
            }
            Model::Outputs | Model::Guard | Model::Once => {
                for pointer in arguments.iter().flat_map(|value| &value.pointers) {
                    self.written(site, pointer.object);
                    self.log_store(site, *pointer, 8, &number(false));
                    if let Object::Parameter(index) = pointer.object {
                        self.effects.inputs[index].filled = true;
                    }
                }
                if model == Model::Once {
                    self.call_with(site, &argument(1), &[]);
                }
                number(false)
            }
            Model::Message => {
                for pointer in arguments.iter().filter(|value| !value.pointers.is_empty()) {
                    forbidden |= self.load(site, pointer, WHOLE, None, false).sample;
                    self.note_untraceable(pointer);
                }
                for pointer in argument(0).pointers {
                    self.written(site, pointer.object);
                    self.log_store(site, pointer, WHOLE, &number(false));
                }
                argument(0)
            }
            Model::Allocate => {
                let each = arguments
                    .get(1)
                    .map_or(Known::Exactly(1), |value| value.known);
                let bytes = known::operate(
                    IntegerOperation::Multiply,
                    64,
                    argument(0).known,
                    each,
                    &self.points,
                );
                self.lengths.insert((site.frame, register), bytes);
                block(false)
            }
            Model::AllocateAligned => block(true),
            Model::AllocateInto => {
                self.store(site, &argument(0), self.program.pointer_bytes, &block(true));
                Value::of(Known::Exactly(0))
            }
            Model::Reallocate => {
                self.free(site, &argument(0));
                let mut moved = block(false);
                for pointer in argument(0).pointers {
                    moved.add(pointer);
                }
                moved
            }
            Model::Free => self.free(site, &argument(0)),
            Model::Copy | Model::Fill => {
                let bytes = match argument(if name == "bzero" { 1 } else { 2 }).known {
                    Known::Unset => return Value::default(),
                    Known::Exactly(bytes) => (bytes as u64).max(1),
                    _ => WHOLE,
                };
                let value = if model == Model::Copy {
                    self.load(site, &argument(1), bytes, Some(Via::Unknown), true)
                } else {
                    argument(1)
                };
                self.store(site, &argument(0), bytes, &value);
                argument(0)
            }
            Model::Errno => Value::pointer(Pointer::to(Object::Errno)),
        };
        if forbidden {
            let shown = name
                .strip_prefix("llvm.")
                .and_then(|rest| rest.split('.').next())
                .unwrap_or(name);
            self.forbid(site, true, SampleUse::Call(shown.into()));
        }
        result
    }

    fn free(&mut self, site: Site, block: &Value) -> Value {
        for pointer in &block.pointers {
            self.written(site, pointer.object);
            if let Object::Parameter(index) | Object::Behind(index, _) = pointer.object {
                self.effects.inputs[index].freed = true;
            }
        }
        Value::default()
    }

    fn print(&mut self, site: Site, name: &str, stream: Option<Value>) {
        self.calls_print = true;
        let is_standard =
            |pointer: &Pointer| matches!(pointer.object, Object::Held(id, _) if self.is_stream(id));
        if stream.is_some_and(|stream| !stream.pointers.iter().all(is_standard)) {
            let reason = Reason::External {
                name: name.into(),
                at: self.location(site),
            };
            self.effects.hazard.get_or_insert(reason);
        }
        let mut seen = vec![site.block];
        let blocks = &self.body(site.frame).blocks;
        let mut next = 0;
        while let Some(block) = seen.get(next).map(|id| &blocks[*id]) {
            self.effects.prints |= block
                .instructions
                .last()
                .is_some_and(|last| last.kind == Kind::Return);
            let unseen: Vec<usize> = block
                .successors
                .iter()
                .copied()
                .filter(|id| !seen.contains(id))
                .collect();
            seen.extend(unseen);
            next += 1;
        }
    }
}
