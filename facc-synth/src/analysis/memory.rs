//! The solver's abstract values, and the abstract memory that holds them.
//!
//! A [`Value`] stands for all that a register could hold at run time. Values only ever grow, by [`Value::join`], and
//! can do so only finitely often, which is why the solver comes to an end.

use super::known::Known;
use super::log::{Area, Via};
use crate::ir::{FunctionId, GlobalId, Register, Step};
use std::collections::BTreeMap;
use std::ops::Range;

/// A piece of memory, or many that are not told apart.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Object {
    /// What an input of the entry point points to.
    Parameter(usize),
    /// All that pointers in that memory lead to, except through members that are inputs themselves.
    Behind(usize, Via),
    Global(GlobalId),
    /// Whatever an earlier call left reachable from this global.
    Held(GlobalId, Via),
    /// A local variable, named by its frame and the register that holds its address.
    Stack(usize, Register),
    /// All blocks that one call of an allocator returns.
    Heap {
        frame: usize,
        register: Register,
        /// Whether they are allocated in a way that `malloc` does not match.
        aligned: bool,
    },
    Function(FunctionId),
    Errno,
}

impl Object {
    /// The object under which memory files its contents. Two pointers may lead to the same block, so all that lies
    /// behind one input or one global shares its contents.
    pub fn merged(self) -> Object {
        match self {
            Object::Behind(index, _) => Object::Behind(index, Via::Unknown),
            Object::Held(id, _) => Object::Held(id, Via::Unknown),
            other => other,
        }
    }

    pub fn is_from_malloc(self) -> bool {
        matches!(self, Object::Heap { aligned: false, .. })
    }

    /// The input through which it is reached, if there is one.
    pub fn input(self) -> Option<usize> {
        match self {
            Object::Parameter(index) | Object::Behind(index, _) => Some(index),
            _ => None,
        }
    }

    /// Its name in a log. Only memory that was there before the call has one.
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

/// Some bytes of an object.
pub(super) type Span = Range<u64>;

pub(super) fn overlap(a: &Span, b: &Span) -> bool {
    a.start < b.end && b.start < a.end
}

/// An address in an object: byte `start` if `end` is `None`, and otherwise any from `start` up to `end`.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) struct Pointer {
    pub object: Object,
    start: u64,
    end: Option<u64>,
}

impl Pointer {
    /// Points to the first byte of the object.
    pub fn to(object: Object) -> Pointer {
        Pointer {
            object,
            start: 0,
            end: None,
        }
    }

    /// May point to any byte of the object.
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

    /// Where it points after one step of an address computation. A pointer into an array stays in that array.
    pub fn step(self, step: Step) -> Pointer {
        // Without a limit, a loop that casts a member back to its struct would count up for ever.
        const FARTHEST: u64 = 1 << 32;
        if !self.is_exact() {
            return self;
        }

        match step {
            Step::Member(offset) if offset < FARTHEST => Pointer {
                start: self.start + offset,
                ..self
            },
            Step::Element(bytes) => Pointer {
                end: Some(self.start.saturating_add(bytes)),
                ..self
            },
            Step::Member(_) | Step::Anywhere => Pointer::anywhere(self.object),
        }
    }

    /// The bytes that an access of this size may touch.
    pub fn span(self, bytes: u64) -> Span {
        let end_of_access = self.start.saturating_add(bytes);
        self.start..end_of_access.max(self.end.unwrap_or(0))
    }
}

/// All that a register or a piece of memory may hold. The default value is that of code which never runs.
#[derive(Debug, Default, PartialEq)]
pub(super) struct Value {
    /// Whether it may depend on the samples.
    pub sample: bool,
    /// Whether it does so without having passed through a plan, in which samples and tables cannot be told apart.
    pub direct: bool,
    /// Whether it is an integer that depends on where memory lies.
    pub is_address: bool,
    /// In a logged analysis, the `origin` of each global whose number it was computed from. Otherwise the lowest bit
    /// tells whether it was computed from the marked input.
    pub origins: u64,
    pub known: Known,
    /// Where it may point. There is at most one pointer for each object.
    pub pointers: Vec<Pointer>,
}

/// Most values have no pointers, and in an unoptimised build script even an empty list is slow to clone.
impl Clone for Value {
    fn clone(&self) -> Value {
        let pointers = match self.pointers[..] {
            [] => Vec::new(),
            ref all => all.to_vec(),
        };
        Value { pointers, ..*self }
    }
}

impl Value {
    pub fn of(known: Known) -> Value {
        Value {
            sample: false,
            direct: false,
            is_address: false,
            origins: 0,
            known,
            pointers: Vec::new(),
        }
    }

    /// Any number that depends neither on samples nor on addresses.
    pub fn unknown() -> Value {
        Value::of(Known::Anything)
    }

    pub fn pointer(pointer: Pointer) -> Value {
        Value {
            pointers: vec![pointer],
            ..Value::of(Known::NotNull)
        }
    }

    /// Some number that is computed from this value.
    pub fn number(&self) -> Value {
        Value {
            sample: self.sample,
            direct: self.direct,
            origins: self.origins,
            ..Value::unknown()
        }
    }

    /// The objects that it may point into.
    pub fn objects(&self) -> impl Iterator<Item = Object> {
        self.pointers.iter().map(|pointer| pointer.object)
    }

    /// Stops following a sample whose use has already raised an objection.
    pub fn forget_samples(&mut self) {
        self.sample = false;
        self.direct = false;
    }

    /// Lets each of its pointers point anywhere in its object.
    pub fn forget_offsets(&mut self) {
        for pointer in &mut self.pointers {
            *pointer = Pointer::anywhere(pointer.object);
        }
    }

    /// Widens this value to cover `other`, and tells whether that changed it.
    pub fn join(&mut self, other: &Value) -> bool {
        let known = match (self.known, other.known) {
            (Known::Gain, _) if !other.sample => Known::Gain,
            (_, Known::Gain) if !self.sample => Known::Gain,
            (own, theirs) => own.join(theirs),
        };
        let mut changed = known != self.known
            || other.sample && !self.sample
            || other.direct && !self.direct
            || other.is_address && !self.is_address
            || other.origins & !self.origins != 0;

        self.known = known;
        self.sample |= other.sample;
        self.direct |= other.direct;
        self.is_address |= other.is_address;
        self.origins |= other.origins;
        changed |= self.add_all(&other.pointers);
        changed
    }

    fn add_all(&mut self, pointers: &[Pointer]) -> bool {
        if pointers.is_empty() {
            return false;
        }
        if self.pointers.is_empty() {
            self.pointers = pointers.to_vec();
            return true;
        }

        // Once the solver nears its end, both lists are the same, and no pointer need be searched for.
        let mut changed = false;
        let mut index = 0;
        while index < pointers.len() {
            if index >= self.pointers.len() || self.pointers[index] != pointers[index] {
                changed |= self.add(pointers[index]);
            }
            index += 1;
        }
        changed
    }

    /// The value that covers both.
    pub fn joined(mut self, other: &Value) -> Value {
        self.join(other);
        self
    }

    /// Widens this value to cover `pointer`, and tells whether that changed it. Two different places in one object
    /// become all of that object, so that a pointer which a loop advances settles at once.
    pub fn add(&mut self, pointer: Pointer) -> bool {
        for present in &mut self.pointers {
            if present.object == pointer.object {
                let anywhere = Pointer::anywhere(pointer.object);
                if *present == pointer || *present == anywhere {
                    return false;
                }
                *present = anywhere;
                return true;
            }
        }
        self.pointers.push(pointer);
        true
    }
}

/// For each object, what may have been stored in each span of its bytes. The order of the stores is ignored, so none
/// overwrites another.
#[derive(Default)]
pub(super) struct Memory {
    contents: BTreeMap<Object, Vec<(Span, Value)>>,
    /// For each block from `malloc`, the bytes that may have been given anything but zero.
    filled: BTreeMap<Object, Vec<Span>>,
}

impl Memory {
    fn contents_of(&self, object: Object) -> &[(Span, Value)] {
        match self.contents.get(&object.merged()) {
            Some(contents) => contents,
            None => &[],
        }
    }

    /// Widens `into` by all that was stored in the bytes that this access may touch.
    pub fn load(&self, pointer: Pointer, bytes: u64, into: &mut Value) {
        let wanted = pointer.span(bytes);
        for (span, value) in self.contents_of(pointer.object) {
            if overlap(span, &wanted) {
                into.join(value);
            }
        }
    }

    /// Whether the gain was stored in just these bytes, and no sample in any of them.
    pub fn holds_gain(&self, pointer: Pointer, bytes: u64) -> bool {
        let wanted = pointer.span(bytes);
        let mut stored = self
            .contents_of(pointer.object)
            .iter()
            .filter(|(span, _)| overlap(span, &wanted));
        match (stored.next(), stored.next()) {
            (Some((span, value)), None) => {
                pointer.is_exact() && *span == wanted && value.known == Known::Gain
            }
            _ => false,
        }
    }

    /// Whether these bytes lie in a block from `malloc`, and are zero or were never set.
    pub fn is_blank(&self, pointer: Pointer, bytes: u64) -> bool {
        let wanted = pointer.span(bytes);
        let mut filled = self.filled.get(&pointer.object).into_iter().flatten();
        pointer.object.is_from_malloc() && !filled.any(|span| overlap(span, &wanted))
    }

    /// Notes that these bytes may hold anything, and tells whether that is new.
    pub fn fill(&mut self, pointer: Pointer, bytes: u64) -> bool {
        if !pointer.object.is_from_malloc() {
            return false;
        }
        let span = pointer.span(bytes);
        let filled = self.filled.entry(pointer.object).or_default();
        let is_new = !filled.contains(&span);
        if is_new {
            filled.push(span);
        }
        is_new
    }

    /// Adds `value` to what these bytes may hold, and tells whether that changed anything.
    pub fn store(&mut self, pointer: Pointer, bytes: u64, value: &Value) -> bool {
        // A load from memory that the call has written may give any plain number, so those need not be kept.
        if !value.sample && value.pointers.is_empty() && value.origins == 0 {
            return false;
        }

        let written = pointer.span(bytes);
        let contents = self.contents.entry(pointer.object.merged()).or_default();
        for (span, present) in contents.iter_mut() {
            if *span == written {
                return present.join(value);
            }
        }
        contents.push((written, value.clone()));
        true
    }

    /// The objects that something was stored in.
    pub fn holders(&self) -> impl Iterator<Item = Object> {
        self.contents.keys().copied()
    }

    /// Every pointer that was stored anywhere.
    pub fn pointers(&self) -> impl Iterator<Item = &Pointer> {
        let contents = self.contents.values().flatten();
        contents.flat_map(|(_, value)| &value.pointers)
    }

    /// Every pointer that was stored in this object.
    pub fn pointers_in(&self, object: Object) -> impl Iterator<Item = &Pointer> {
        let contents = self.contents_of(object).iter();
        contents.flat_map(|(_, value)| &value.pointers)
    }

    /// The holders for which `is_root` is true, and all that stored pointers lead to from them.
    pub fn reachable(&self, is_root: impl Fn(Object) -> bool) -> Vec<Object> {
        let mut found: Vec<Object> = self.holders().filter(|it| is_root(*it)).collect();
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
