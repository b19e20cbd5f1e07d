//! Abstract values, and the abstract memory that holds them.

use super::known::Known;
use super::log::{Area, Via};
use crate::ir::{FunctionId, GlobalId, Step};
use std::collections::BTreeMap;

/// A piece of memory, or many that are not told apart.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Object {
    /// What an input of the entry point points to.
    Parameter(usize),
    /// All that can be reached from there, other than through members that are inputs themselves.
    Behind(usize, Via),
    Global(GlobalId),
    /// Whatever an earlier call left reachable from this global.
    Held(GlobalId, Via),
    /// By frame and register.
    Stack(usize, usize),
    Heap {
        frame: usize,
        register: usize,
        aligned: bool,
    },
    Function(FunctionId),
    Errno,
}

impl Object {
    /// Two pointers may lead to the same block, so all that lies behind an input or a global is one piece of memory.
    pub fn whole(self) -> Object {
        match self {
            Object::Behind(index, _) => Object::Behind(index, Via::Unknown),
            Object::Held(id, _) => Object::Held(id, Via::Unknown),
            other => other,
        }
    }

    /// `None` unless it was there before the call.
    pub fn area(self) -> Option<Area> {
        match self {
            Object::Parameter(index) => Some(Area::Input(index)),
            Object::Behind(index, via) => Some(Area::Behind(index, via)),
            Object::Global(id) => Some(Area::Global(id)),
            Object::Held(id, via) => Some(Area::Held(id, via)),
            _ => None,
        }
    }
}

/// The first byte, and the one after the last.
type Span = (u64, u64);

/// Points at byte `start` if `end` is `None`, and otherwise somewhere from `start` up to `end`.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) struct Pointer {
    pub object: Object,
    start: u64,
    end: Option<u64>,
}

impl Pointer {
    pub fn to(object: Object) -> Pointer {
        Pointer {
            object,
            start: 0,
            end: None,
        }
    }

    pub fn anywhere(object: Object) -> Pointer {
        Pointer {
            object,
            start: 0,
            end: Some(u64::MAX),
        }
    }

    pub fn is_start(self) -> bool {
        self == Pointer::to(self.object)
    }

    pub fn is_exact(self) -> bool {
        self.end.is_none()
    }

    pub fn step(self, step: Step) -> Pointer {
        // A loop that casts a member back to its struct would otherwise count up for ever.
        const FARTHEST: u64 = 1 << 32;
        match (self.end, step) {
            (Some(_), _) => self,
            (None, Step::Member(offset)) if offset < FARTHEST => Pointer {
                start: self.start + offset,
                ..self
            },
            (None, Step::Element(bytes)) => Pointer {
                end: Some(self.start.saturating_add(bytes)),
                ..self
            },
            (None, _) => Pointer::anywhere(self.object),
        }
    }

    /// The bytes that an access of this size may touch.
    pub fn span(self, bytes: u64) -> Span {
        (
            self.start,
            self.end.unwrap_or(0).max(self.start.saturating_add(bytes)),
        )
    }
}

#[derive(Clone, Debug, Default, PartialEq)]
pub(super) struct Value {
    /// Whether it may depend on the samples.
    pub sample: bool,
    /// Whether it does so by a way that leads through no plan, where samples and tables cannot be told apart.
    pub direct: bool,
    /// Whether it is an integer that depends on where memory lies.
    pub is_address: bool,
    /// In a logged analysis, the `origin` of each global whose number it was computed from.
    pub origins: u64,
    pub known: Known,
    /// At most one for each object.
    pub pointers: Vec<Pointer>,
}

impl Value {
    pub fn of(known: Known) -> Value {
        Value {
            known,
            ..Value::default()
        }
    }

    pub fn pointer(pointer: Pointer) -> Value {
        Value {
            known: Known::NotNull,
            pointers: vec![pointer],
            ..Value::default()
        }
    }

    /// Some number that is computed from this one.
    pub fn number(&self) -> Value {
        Value {
            sample: self.sample,
            direct: self.direct,
            origins: self.origins,
            ..Value::of(Known::Anything)
        }
    }

    /// Widens this to cover `other`, and tells whether that changed it.
    pub fn join(&mut self, other: &Value) -> bool {
        let before = (
            self.sample,
            self.direct,
            self.is_address,
            self.origins,
            self.known,
        );
        self.sample |= other.sample;
        self.direct |= other.direct;
        self.is_address |= other.is_address;
        self.origins |= other.origins;
        self.known = self.known.join(other.known);

        let mut changed = before
            != (
                self.sample,
                self.direct,
                self.is_address,
                self.origins,
                self.known,
            );
        for pointer in &other.pointers {
            changed |= self.add(*pointer);
        }
        changed
    }

    pub fn add(&mut self, pointer: Pointer) -> bool {
        let Some(present) = self
            .pointers
            .iter_mut()
            .find(|present| present.object == pointer.object)
        else {
            self.pointers.push(pointer);
            return true;
        };
        let widened = if *present == pointer {
            pointer
        } else {
            Pointer::anywhere(pointer.object)
        };
        std::mem::replace(present, widened) != widened
    }
}

/// For each object, what may have been stored in each span of bytes. Order in time is ignored.
#[derive(Default)]
pub(super) struct Memory {
    cells: BTreeMap<Object, Vec<(Span, Value)>>,
}

impl Memory {
    pub fn load(&self, pointer: Pointer, bytes: u64, into: &mut Value) {
        let (start, end) = pointer.span(bytes);
        for (span, value) in self
            .cells
            .get(&pointer.object.whole())
            .into_iter()
            .flatten()
        {
            if span.0 < end && start < span.1 {
                into.join(value);
            }
        }
    }

    /// Tells whether anything changed.
    pub fn store(&mut self, pointer: Pointer, bytes: u64, value: &Value) -> bool {
        if !value.sample && value.pointers.is_empty() && value.origins == 0 {
            return false;
        }
        let (span, cells) = (
            pointer.span(bytes),
            self.cells.entry(pointer.object.whole()).or_default(),
        );
        match cells.iter_mut().find(|cell| cell.0 == span) {
            Some(cell) => cell.1.join(value),
            None => {
                cells.push((span, value.clone()));
                true
            }
        }
    }

    pub fn pointers(&self) -> impl Iterator<Item = &Pointer> {
        self.cells
            .values()
            .flatten()
            .flat_map(|cell| &cell.1.pointers)
    }

    /// The objects that something was stored in.
    pub fn holders(&self) -> impl Iterator<Item = Object> {
        self.cells.keys().copied()
    }

    pub fn pointers_in(&self, object: Object) -> impl Iterator<Item = &Pointer> {
        self.cells
            .get(&object.whole())
            .into_iter()
            .flatten()
            .flat_map(|cell| &cell.1.pointers)
    }

    /// The objects that can be reached from these through stored pointers, and these themselves.
    pub fn reachable(&self, from: impl Fn(&Object) -> bool) -> Vec<Object> {
        let mut found: Vec<Object> = self.cells.keys().copied().filter(from).collect();
        let mut next = 0;
        while let Some(&object) = found.get(next) {
            for pointer in self.pointers_in(object) {
                if !found.contains(&pointer.object) {
                    found.push(pointer.object);
                }
            }
            next += 1;
        }
        found
    }
}
