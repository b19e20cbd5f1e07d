//! Calls of the C and C++ libraries and of LLVM's intrinsics, each of which does what its [`Model`] says.

use super::loads::Read;
use super::{Site, Solver};
use crate::analysis::known::{self, Known};
use crate::analysis::log::Via;
use crate::analysis::memory::{Object, Pointer, Value};
use crate::ir::library::{Model, base_name, is_trigonometric, product_bits};
use crate::ir::{IntegerOperation, streams};
use facc_core::reason::{Reason, SampleUse};
use std::ops::Range;

/// The length of an access that may reach to the end of its object.
const ALL_BYTES: u64 = u64::MAX;

struct LibraryCall<'a, 'p> {
    site: Site<'p>,
    name: &'a str,
    arguments: &'a [Value],
    /// A value that covers all the arguments.
    all: Value,
    /// Whether the function receives a sample, as an argument or through a pointer, in which it is not linear.
    misuses_sample: bool,
}

impl LibraryCall<'_, '_> {
    fn argument(&self, index: usize) -> Value {
        self.arguments.get(index).cloned().unwrap_or_default()
    }

    fn has_sample_in(&self, positions: Range<usize>) -> bool {
        let arguments = self.arguments.iter().take(positions.end);
        arguments.skip(positions.start).any(|value| value.sample)
    }

    /// Whether the arguments point to blocks that the entry point has allocated, and to nothing else.
    fn has_only_new_blocks(&self) -> bool {
        let mut objects = self.all.objects();
        !self.all.pointers.is_empty() && objects.all(|it| matches!(it, Object::Heap { .. }))
    }

    /// Whether a sample is among the arguments in which a function of this model is not linear.
    fn has_nonlinear_sample(&self, model: Model) -> bool {
        match model {
            Model::Nothing | Model::Sum | Model::Product(_) => false,
            // An aligning allocator keeps the address of its block in that block, beside the samples. No caller can
            // tell which of the call's own blocks is freed.
            Model::Free if self.has_only_new_blocks() => false,
            Model::Linear => self.has_sample_in(2..usize::MAX),
            Model::Scale => self.has_sample_in(1..usize::MAX),
            Model::Quotient => self.has_sample_in(2..4),
            _ => self.has_sample_in(0..usize::MAX),
        }
    }

    /// A number that is computed from the arguments, and is no sample.
    fn number(&self) -> Value {
        Value {
            sample: false,
            ..self.all.number()
        }
    }

    /// A pointer to a new block such as `malloc` gives.
    fn malloc_block(&self) -> Value {
        Value::pointer(Pointer::to(Object::Heap {
            frame: self.site.frame,
            register: self.site.instruction.result.unwrap_or(0),
            aligned: false,
        }))
    }

    /// A pointer to a new block that one from `malloc` could not stand in for.
    fn aligned_block(&self) -> Value {
        Value::pointer(Pointer::to(Object::Heap {
            frame: self.site.frame,
            register: self.site.instruction.result.unwrap_or(0),
            aligned: true,
        }))
    }
}

impl<'p> Solver<'p> {
    pub(super) fn call_library(
        &mut self,
        site: Site<'p>,
        name: &str,
        model: Model,
        arguments: &[Value],
    ) -> Value {
        let mut all = Value::default();
        for argument in arguments {
            all.join(argument);
        }
        if model != Model::Nothing {
            self.forbid_address(site, &all);
        }
        if all.sample && matches!(model, Model::Sum | Model::Product(_) | Model::Quotient) {
            self.mark_sum(site);
        }
        self.effects.trigonometry |= is_trigonometric(name);

        let mut call = LibraryCall {
            site,
            name,
            arguments,
            all,
            misuses_sample: false,
        };
        call.misuses_sample = call.has_nonlinear_sample(model);
        let Some(result) = self.apply(model, &mut call) else {
            return Value::default();
        };

        if call.misuses_sample {
            let name = if model == Model::Insert {
                "operator<<"
            } else {
                base_name(name)
            };
            self.misuses_sample(site, SampleUse::Call(name.into()));
        }
        result
    }

    /// Records the effects of the call and returns its result, or `None` if it must wait for a later pass.
    fn apply(&mut self, model: Model, call: &mut LibraryCall<'_, 'p>) -> Option<Value> {
        let site = call.site;
        Some(match model {
            Model::Nothing | Model::Exit => call.number(),
            Model::Linear | Model::Scale => Value {
                known: Known::Anything,
                ..self.operands_from(site, 1)
            },
            Model::Sum | Model::Quotient => Value {
                sample: call.has_sample_in(0..2),
                ..call.number()
            },
            Model::Product(parts) => self.multiply_add(call, parts),
            // A small struct is passed as one value, so a number from it may seem to point where its neighbour does.
            Model::Pure if call.name.starts_with("llvm.") => call.number(),
            Model::Pure => {
                self.read_arguments(call, Read::numbers(ALL_BYTES));
                call.number()
            }
            Model::Print(stream) => self.print(call, stream),
            Model::Insert => self.insert(call),
            Model::Outputs | Model::Guard => {
                self.write_arguments(call);
                call.number()
            }
            Model::Once => {
                self.write_arguments(call);
                self.call_with(site, &call.argument(1), &[]);
                call.number()
            }
            Model::Message => self.build_message(call),
            Model::Tree { relinks } => self.walk_tree(call, relinks),
            Model::Lock => {
                self.has_side_effect(site, "takes a lock");
                call.number()
            }
            Model::AtExit => self.register_exit_handler(call),
            Model::Allocate => self.allocate(call),
            Model::AllocateAligned => call.aligned_block(),
            Model::Catch => {
                self.mark_catch(site);
                call.aligned_block()
            }
            Model::AllocateInto => {
                let bytes = self.program.pointer_bytes;
                self.store(site, &call.argument(0), bytes, &call.aligned_block());
                Value::of(Known::Exactly(0))
            }
            Model::Reallocate => self.reallocate(call),
            Model::Free => {
                self.free(site, &call.argument(0));
                Value::default()
            }
            Model::Copy | Model::Fill => self.copy_or_fill(call, model)?,
            Model::Errno => Value::pointer(Pointer::to(Object::Errno)),
        })
    }

    /// Multiplies two factors of `parts` arguments each, and adds the argument that follows them, if there is one.
    fn multiply_add(&mut self, call: &LibraryCall, parts: usize) -> Value {
        let addend = call.arguments.get(2 * parts);
        if addend.is_some_and(|addend| addend.sample) {
            self.note_sum_width(product_bits(call.name));
        }

        let first_is_sample = call.has_sample_in(0..parts);
        let second_is_sample = call.has_sample_in(parts..2 * parts);
        self.effects.maybe_nonlinear |= first_is_sample && second_is_sample;
        let mut result = Value {
            sample: first_is_sample || second_is_sample,
            ..call.number()
        };

        if let Some(addend) = addend {
            self.note_sum(call.site, &result, addend);
            result.sample |= addend.sample;
        }
        result
    }

    /// Reads what each pointer among the arguments points to.
    fn read_arguments(&mut self, call: &mut LibraryCall, read: Read) {
        for argument in call.arguments {
            self.read_argument(call, argument, read);
        }
    }

    fn read_argument(&mut self, call: &mut LibraryCall, argument: &Value, read: Read) {
        if !argument.pointers.is_empty() {
            call.misuses_sample |= self.load(call.site, argument, read).sample;
            self.note_untraceable(argument);
        }
    }

    /// Writes a number through each pointer among the arguments.
    fn write_arguments(&mut self, call: &LibraryCall) {
        for argument in call.arguments {
            for pointer in &argument.pointers {
                self.note_written(call.site, pointer.object);
                self.log_store(call.site, *pointer, 8, &call.number());
                self.changed |= self.memory.fill(*pointer, ALL_BYTES);
                if let Object::Parameter(index) = pointer.object {
                    self.effects.inputs[index].filled = true;
                }
            }
        }
    }

    fn build_message(&mut self, call: &mut LibraryCall) -> Value {
        let text = Read {
            bytes: ALL_BYTES,
            via: None,
            may_be_sample: false,
        };
        self.read_arguments(call, text);

        let message = call.argument(0);
        for pointer in &message.pointers {
            self.note_written(call.site, pointer.object);
            self.log_store(call.site, *pointer, ALL_BYTES, &call.number());
            self.changed |= self.memory.fill(*pointer, ALL_BYTES);
        }
        message
    }

    /// Gives any node that the links of the arguments lead to. If it `relinks`, any of those may then lead to any other.
    fn walk_tree(&mut self, call: &LibraryCall, relinks: bool) -> Value {
        // A node starts with its colour and three pointers.
        let links = Read {
            bytes: 4 * self.program.pointer_bytes,
            via: Some(Via::Unknown),
            may_be_sample: false,
        };
        let mut nodes = Value {
            pointers: call.all.pointers.clone(),
            ..call.number()
        };
        while nodes.join(&self.load(call.site, &nodes.clone(), links)) {}
        self.note_untraceable(&nodes);

        if relinks {
            self.store(call.site, &nodes, links.bytes, &nodes);
        }
        nodes
    }

    fn register_exit_handler(&mut self, call: &LibraryCall<'_, 'p>) -> Value {
        if self.exit_handler.is_none() {
            self.exit_handler = Some(Reason::Effect {
                what: "leaves something to be printed at the end of the program",
                at: self.location(call.site),
            });
        }
        self.call_with(call.site, &call.argument(0), &[call.argument(1)]);
        call.number()
    }

    /// `malloc(bytes)` or `calloc(count, bytes)`.
    fn allocate(&mut self, call: &LibraryCall) -> Value {
        let count = call.argument(0).known;
        let each = match call.arguments.get(1) {
            Some(size) => size.known,
            None => Known::Exactly(1),
        };
        let bytes = known::operate(IntegerOperation::Multiply, 64, count, each, &self.points);

        let register = call.site.instruction.result.unwrap_or(0);
        self.lengths.insert((call.site.frame, register), bytes);
        call.malloc_block()
    }

    /// The result also points to the old block, which is how it keeps that block's contents.
    fn reallocate(&mut self, call: &LibraryCall) -> Value {
        let old = call.argument(0);
        self.free(call.site, &old);

        let mut moved = call.malloc_block();
        for pointer in old.pointers {
            moved.add(pointer);
        }
        moved
    }

    fn free(&mut self, site: Site, block: &Value) {
        for pointer in &block.pointers {
            self.note_written(site, pointer.object);
            if let Some(index) = pointer.object.input() {
                self.effects.inputs[index].freed = true;
            }
        }
    }

    /// `memcpy`, `memset` and the like. Returns `None` while the length has no value yet.
    fn copy_or_fill(&mut self, call: &LibraryCall, model: Model) -> Option<Value> {
        let length = call.argument(if call.name == "bzero" { 1 } else { 2 });
        let bytes = match length.known {
            Known::Unset => return None,
            Known::Exactly(bytes) => (bytes as u64).max(1),
            _ => ALL_BYTES,
        };

        let value = if model == Model::Copy {
            let anything = Read {
                via: Some(Via::Unknown),
                ..Read::numbers(bytes)
            };
            self.load(call.site, &call.argument(1), anything)
        } else {
            call.argument(1)
        };
        let destination = call.argument(0);
        if model == Model::Copy && bytes >= self.program.pointer_bytes {
            self.log_copied_members(call.site, &destination, &call.argument(1));
        }
        self.store(call.site, &destination, bytes, &value);
        Some(destination)
    }

    /// `stream` is the position of the stream among the arguments.
    fn print(&mut self, call: &mut LibraryCall, stream: Option<usize>) -> Value {
        for (position, argument) in call.arguments.iter().enumerate() {
            if stream == Some(position) {
                self.check_stream(call.site, call.name, argument);
            } else {
                self.read_argument(call, argument, Read::numbers(ALL_BYTES));
            }
        }
        self.note_print(call.site);
        call.number()
    }

    fn note_print(&mut self, site: Site) {
        self.calls_print = true;

        // A message that is always followed by an exit is an error path, which the guard leaves to the original.
        self.effects.prints |= self.can_return_from(site);
    }

    /// `stream << value`. A stream of the call's own is a string stream, since no other has a constructor with a model.
    fn insert(&mut self, call: &mut LibraryCall) -> Value {
        let (site, program) = (call.site, self.program);
        for argument in call.arguments.iter().skip(1) {
            self.read_argument(call, argument, Read::numbers(ALL_BYTES));
            for object in argument.objects() {
                if let Object::Function(id) = object
                    && !streams::is_manipulator(&program.functions[id].name)
                {
                    self.uses_external(site, &program.functions[id].name);
                }
            }
        }

        let stream = call.argument(0);
        for object in stream.objects() {
            match object {
                Object::Stack(..) | Object::Heap { .. } => self.note_written(site, object),
                Object::Global(id) if streams::is_standard_output(&program.globals[id].name) => {
                    self.note_print(site);
                }
                _ => self.uses_external(site, call.name),
            }
        }
        if stream.pointers.is_empty() {
            self.check_unknown_address(site, &stream);
        }
        stream
    }
}
