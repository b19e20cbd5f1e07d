//! What the translator knows of a local, a stack slot or a field.

use super::{Step, Stop, invalid};
use crate::class::{Lambda, Name};
use crate::kernel::{Element, Operand};
use crate::shape::NodeId;
use std::collections::BTreeMap;
use std::rc::Rc;

pub type ObjectId = u32;

/// The fields of the objects that the method has made.
pub type Heap = BTreeMap<ObjectId, Rc<[Value]>>;

#[derive(Clone, Debug, PartialEq)]
pub enum Value {
    Number(Operand),
    Null,
    /// Not set, or of different kinds on different ways to here.
    Unusable,
    /// What is known at build time, and the parts that are known only at run time.
    Reference(Kind, Rc<[Value]>),
}

/// Each variant lists its parts.
#[derive(Clone, Debug, PartialEq)]
pub enum Kind {
    /// None: its fields are in the heap.
    Object(ObjectId),
    /// Its fields. It is the copy of an object that no longer changes, and has no identity.
    Frozen(Name),
    /// The captured values.
    Lambda(Rc<Lambda>),
    /// The number.
    Boxed(Element),
    /// The address, the length and the handle of an array of numbers.
    Array(Origin),
    /// A rectangular array of arrays: its address, its rows, the distance between them, and its columns.
    Grid,
    /// The address and the length of one of the translator's tables.
    Table(usize),
    /// Its handle, and the address of its row if it lies in an array. It may be null.
    Outside(NodeId),
    /// The handle of an object of this type, which can only be handed on.
    Handle(Name),
    /// Whether it is not null, and its value in that case.
    Maybe,
    /// None: a `Class`, by its descriptor.
    Class(Name),
    /// None: one of Scala's `ClassTag`s, likewise.
    Tag(Name),
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Origin {
    /// The method has made it, and its handle is zero.
    Own,
    /// It is from outside.
    Foreign,
    /// It is either, as its handle tells.
    Mixed,
    /// It is the characters of a string.
    Text,
}

impl Value {
    pub fn new(kind: Kind, parts: &[Operand]) -> Value {
        Value::Reference(kind, parts.iter().copied().map(Value::Number).collect())
    }

    pub fn maybe(is_present: Operand, value: Value) -> Value {
        Value::Reference(Kind::Maybe, [Value::Number(is_present), value].into())
    }

    pub fn kind(&self) -> Option<&Kind> {
        match self {
            Value::Reference(kind, _) => Some(kind),
            _ => None,
        }
    }

    pub fn parts(&self) -> &[Value] {
        match self {
            Value::Reference(_, parts) => parts,
            _ => &[],
        }
    }

    pub fn number(&self) -> Step<Operand> {
        match self {
            Value::Number(number) => Ok(*number),
            Value::Unusable => Err(unusable()),
            _ => Err(invalid()),
        }
    }

    /// A part that its kind lists as a number.
    pub fn part(&self, index: usize) -> Operand {
        match self.parts()[index] {
            Value::Number(number) => number,
            _ => unreachable!("a merge makes the whole value unusable"),
        }
    }

    /// The words that it takes on the JVM's stack.
    pub fn words(&self) -> usize {
        match self {
            Value::Number(number) if number.ty().is_wide() => 2,
            _ => 1,
        }
    }

    /// All the numbers in it.
    pub fn leaves(&self) -> Vec<Operand> {
        match self {
            Value::Number(number) => vec![*number],
            other => other.parts().iter().flat_map(Value::leaves).collect(),
        }
    }

    /// A value of the same form, with other numbers. They are met in the order of `leaves`.
    pub fn map_leaves(&self, change: &mut dyn FnMut(Operand) -> Operand) -> Value {
        match self {
            Value::Number(number) => Value::Number(change(*number)),
            Value::Reference(kind, parts) => {
                let parts = parts.iter().map(|part| part.map_leaves(change));
                Value::Reference(kind.clone(), parts.collect())
            }
            other => other.clone(),
        }
    }

    pub fn zeroed(&self) -> Value {
        self.map_leaves(&mut |leaf| Operand::constant(leaf.ty(), 0))
    }

    /// Whether the two differ only in what their numbers are.
    pub fn has_form_of(&self, other: &Value) -> bool {
        self.zeroed() == other.zeroed()
    }
}

pub fn unusable() -> Stop {
    let why =
        "it uses a value that is a different kind of object or array on different ways through it";
    Stop::Refused(why.into())
}
