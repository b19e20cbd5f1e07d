//! The boundary with the caller: the values that the entry point receives, and the memory that it hands back.

use super::{ENTRY, Solver};
use crate::analysis::effects::Holds;
use crate::analysis::known::Known;
use crate::analysis::log::{ARGUMENT, SETTING, Via};
use crate::analysis::memory::{Object, Pointer, Value};

/// Whether it is a struct that the calling convention may split into two 8-byte parameters.
fn is_two_words(holds: Holds) -> bool {
    matches!(holds, Holds::Struct(9..=16))
}

/// Whether it is memory that was there before the call, and so outlives it.
fn is_lasting(object: Object) -> bool {
    object.area().is_some()
}

/// Whether it is a new block, such as `malloc` gives, to which the function keeps no pointer.
fn is_fresh(object: Object, kept: &[Object]) -> bool {
    object.is_from_malloc() && !kept.contains(&object)
}

impl Solver<'_> {
    /// The value that the caller passes for an input.
    pub(super) fn input(&self, index: usize) -> Value {
        let mut value = self.passed(index);
        if self.follows_influences() && !value.known.is_constant() {
            value.origins |= ARGUMENT;
            if let Some(settings) = &self.given.settings
                && settings.inputs.contains(&index)
            {
                value.origins |= SETTING;
            }
        }
        value
    }

    fn passed(&self, index: usize) -> Value {
        let input = &self.given.inputs[index];
        match input.holds {
            Holds::Number => Value::unknown(),
            Holds::Exactly(value) => Value::of(Known::Exactly(value)),
            Holds::Size(size) => Value::of(size),
            Holds::Gain => Value {
                sample: true,
                direct: true,
                ..Value::of(Known::Gain)
            },
            Holds::End => Value::pointer(Pointer::anywhere(Object::Parameter(index - 1))),
            Holds::Inline => Value {
                sample: true,
                direct: true,
                ..Value::unknown()
            },
            Holds::Samples | Holds::Rows | Holds::Object | Holds::Outlet | Holds::Struct(_) => {
                let mut pointer = Value::pointer(Pointer::to(Object::Parameter(index)));
                if input.optional {
                    pointer.known = Known::Anything;
                }
                pointer
            }
        }
    }

    /// Gives each parameter of the entry point its value, and tells whether the inputs match the parameters.
    ///
    /// The IR's parameters follow the calling convention, not the source. A large struct arrives as a pointer, a small
    /// one as its words, and the place for a struct result as a pointer before all others.
    pub(super) fn bind_parameters(&mut self) -> bool {
        let inputs = &self.given.inputs;
        let declared = inputs.iter().take_while(|it| it.within.is_none()).count();
        let declared = &inputs[..declared];
        let parameters = self.body(ENTRY).parameters;
        let Some(mut spare) = parameters.checked_sub(declared.len()) else {
            return false;
        };

        let mut values = Vec::new();
        let split = declared.iter().filter(|it| is_two_words(it.holds)).count();
        let returns_struct = spare == split + 1;
        if returns_struct {
            values.push(Value::pointer(Pointer::to(Object::Stack(ENTRY, 0))));
            spare -= 1;
        }

        for (index, input) in declared.iter().enumerate() {
            if let Holds::Struct(..=16) = input.holds {
                values.push(self.load_input(index, 0..8, Some(Via::Unknown)));
                if spare > 0 && is_two_words(input.holds) {
                    values.push(self.load_input(index, 8..16, Some(Via::Unknown)));
                }
            } else if self.given.copied.contains(&index) {
                values.push(self.copy_vector(index));
            } else {
                values.push(self.input(index));
            }
        }
        if values.len() != parameters {
            return false;
        }

        for (register, value) in self.frames[ENTRY].registers.iter_mut().zip(values) {
            *register = value;
        }
        true
    }

    /// A pointer to a copy of the vector in an input. The caller only destroys it after the call, so the function may
    /// treat it as a local variable.
    fn copy_vector(&mut self, index: usize) -> Value {
        let word = self.program.pointer_bytes;
        self.load_input(index, 0..2 * word, None);
        for (data, _) in self.members(index, &(0..word)) {
            self.effects.inputs[data].read = true;
        }

        // No instruction has these registers.
        let [vector, block] = [0, 1].map(|part| Object::Heap {
            frame: ENTRY,
            register: usize::MAX - 2 * index - part,
            aligned: true,
        });
        let samples = Value {
            sample: true,
            direct: true,
            ..Value::unknown()
        };
        let block = Pointer::anywhere(block);
        self.memory.store(block, word, &samples);
        self.memory
            .store(Pointer::to(vector), 3 * word, &Value::pointer(block));
        Value::pointer(Pointer::to(vector))
    }

    /// The place for a struct that the entry point returns through a hidden pointer, if it does.
    pub(super) fn hidden_result(&self) -> Option<Object> {
        let place = Object::Stack(ENTRY, 0);
        let mut parameters = self.frames[ENTRY].registers[..self.body(ENTRY).parameters].iter();
        parameters.next()?.objects().find(|object| *object == place)
    }

    fn is_outlet(&self, object: Object) -> bool {
        matches!(object, Object::Parameter(index) if self.given.inputs[index].holds == Holds::Outlet)
    }

    /// Describes the memory that is returned or left in an outlet. An adapter hands over a block from `malloc` in its
    /// place, which is right only if the original's blocks are new and nothing else points to them.
    pub(super) fn judge_results(&mut self) {
        let result = &self.frames[ENTRY].result;
        let returned: Vec<Object> = result.objects().collect();
        let kept = self
            .memory
            .reachable(|object| is_lasting(object) && !self.is_outlet(object));
        let handed = self.memory.reachable(|object| {
            self.is_outlet(object) || returned.contains(&object) && !is_lasting(object)
        });

        for &object in &handed {
            self.effects.returns_shared |= !is_fresh(object, &kept) && !self.is_outlet(object);
        }
        for &object in &returned {
            let is_argument = matches!(object, Object::Parameter(_));
            self.effects.returns_shared |= !is_fresh(object, &kept) && !is_argument;
            if let Some(index) = object.input() {
                self.effects.inputs[index].returned = true;
            }
        }

        // The one struct that an adapter returns is a `std::vector`, whose block comes from `new`.
        if let Some(holder) = self.hidden_result() {
            for object in self.memory.reachable(|object| object == holder) {
                let is_new = matches!(object, Object::Heap { .. }) && !kept.contains(&object);
                self.effects.returns_shared |= object != holder && !is_new;
            }
            self.effects.returns_shared |= kept.contains(&holder);
        }

        for &object in handed.iter().chain(&returned) {
            if let Object::Heap {
                frame, register, ..
            } = object
            {
                let length = self.lengths.get(&(frame, register)).copied();
                let length = length.unwrap_or(Known::Anything);
                self.effects.handed_bytes.push(length);
            }
        }
    }
}
