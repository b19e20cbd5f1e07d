//! Gives the values that meet at a label one form, so that they differ only in their numbers.

use super::Translator;
use super::value::{Heap, Kind, ObjectId, Origin, Value};
use crate::class::descriptor;
use crate::kernel::Operand;

/// Objects that are nested deeper, as in a cycle, are not copied.
const MOST_DEPTH: usize = 6;

/// A value, with the heap that its objects are in.
pub type Held<'h> = (Value, &'h Heap);

impl Translator<'_> {
    /// Copies each object in a value that is not to `stay`.
    pub(super) fn freeze(
        &mut self,
        value: &Value,
        heap: &Heap,
        stays: &dyn Fn(ObjectId) -> bool,
    ) -> Value {
        self.freeze_to_depth(value, heap, stays, MOST_DEPTH)
    }

    fn freeze_to_depth(
        &mut self,
        value: &Value,
        heap: &Heap,
        stays: &dyn Fn(ObjectId) -> bool,
        depth: usize,
    ) -> Value {
        let (kind, parts, depth) = match value {
            Value::Reference(Kind::Object(id), _) if !stays(*id) => {
                let (Some(fields), 1..) = (heap.get(id), depth) else {
                    return Value::Unusable;
                };
                self.frozen.insert(*id);
                let class = self.object_classes[id].clone();
                (Kind::Frozen(class), fields, depth - 1)
            }
            Value::Reference(kind @ (Kind::Frozen(_) | Kind::Lambda(_) | Kind::Maybe), parts) => {
                (kind.clone(), parts, depth)
            }
            other => return other.clone(),
        };

        let mut copies = Vec::new();
        for part in parts.iter() {
            copies.push(self.freeze_to_depth(part, heap, stays, depth));
        }
        Value::Reference(kind, copies.into())
    }

    /// The same values in one form. If they have none, all are unusable.
    pub(super) fn unify_all(&mut self, values: &[Held]) -> Vec<Value> {
        let mut form = values[0].clone();
        let mut unified: Vec<Value> = values.iter().map(|(value, _)| value.clone()).collect();
        for _ in 0..4 {
            if unified.iter().all(|value| value.has_form_of(&form.0)) {
                return unified;
            }
            for (value, original) in unified.iter_mut().zip(values) {
                (*value, form.0) = self.unify(original, &form);
            }
        }
        vec![Value::Unusable; values.len()]
    }

    pub(super) fn unify(&mut self, (a, a_heap): &Held, (b, b_heap): &Held) -> (Value, Value) {
        match (a, b) {
            (Value::Null, Value::Null) => (Value::Null, Value::Null),
            (Value::Number(x), Value::Number(y)) if x.ty() == y.ty() => (a.clone(), b.clone()),
            (Value::Reference(kind, a_parts), Value::Reference(other, b_parts))
                if kind == other && same_addresses(a, b) =>
            {
                let (mut left, mut right) = (Vec::new(), Vec::new());
                for (x, y) in a_parts.iter().zip(b_parts.iter()) {
                    let (x, y) = self.unify(&(x.clone(), a_heap), &(y.clone(), b_heap));
                    left.push(x);
                    right.push(y);
                }
                (
                    Value::Reference(kind.clone(), left.into()),
                    Value::Reference(kind.clone(), right.into()),
                )
            }
            _ => {
                if let Some(a) = self.generalise(a, a_heap, b) {
                    self.unify(&(a, a_heap), &(b.clone(), b_heap))
                } else if let Some(b) = self.generalise(b, b_heap, a) {
                    self.unify(&(a.clone(), a_heap), &(b, b_heap))
                } else {
                    self.as_handles(a, b)
                }
            }
        }
    }

    /// One step that makes `value` more like `other`. No step undoes another.
    fn generalise(&mut self, value: &Value, heap: &Heap, other: &Value) -> Option<Value> {
        if let (Value::Null, Value::Reference(Kind::Maybe, _)) = (value, other) {
            return Some(other.zeroed());
        }
        let kind = value.kind()?;
        if *other == Value::Null || other.kind() == Some(&Kind::Maybe) {
            return (*kind != Kind::Maybe).then(|| Value::maybe(Operand::TRUE, value.clone()));
        }

        match (kind, other.kind()?) {
            (Kind::Object(_), Kind::Object(_) | Kind::Frozen(_)) => {
                Some(self.freeze(value, heap, &|_| false))
            }
            (Kind::Array(Origin::Own), Kind::Array(Origin::Foreign | Origin::Mixed))
            | (Kind::Array(Origin::Foreign), Kind::Array(Origin::Mixed)) => {
                Some(Value::new(Kind::Array(Origin::Mixed), &value.leaves()))
            }
            (Kind::Outside(node), Kind::Array(_) | Kind::Outside(_)) => {
                self.open_everywhere(*node, value)
            }
            (Kind::Outside(node), Kind::Boxed(element)) => {
                self.unbox_everywhere(*node, value, *element)
            }
            // An empty array can be taken for any other of its type.
            (Kind::Table(empty), Kind::Table(full)) => {
                let (empty, table) = (&self.tables[*empty], &self.tables[*full]);
                let can_adopt = value.part(1) == Operand::int(0)
                    && other.part(1) != Operand::int(0)
                    && empty.descriptor == table.descriptor;
                can_adopt.then(|| Value::new(Kind::Table(*full), &value.leaves()))
            }
            _ => None,
        }
    }

    /// Two objects from outside can at least be handed on.
    fn as_handles(&mut self, a: &Value, b: &Value) -> (Value, Value) {
        let (Some(a_handle), Some(b_handle)) = (handle_of(a), handle_of(b)) else {
            return (Value::Unusable, Value::Unusable);
        };

        let ty = match (self.type_of(a), self.type_of(b)) {
            (Ok(a), Ok(b)) if a == b => a,
            _ => descriptor::OBJECT.into(),
        };
        (
            Value::new(Kind::Handle(ty.clone()), &[a_handle]),
            Value::new(Kind::Handle(ty), &[b_handle]),
        )
    }
}

/// The handle of a value that is surely from outside.
pub fn handle_of(value: &Value) -> Option<Operand> {
    match value.kind()? {
        Kind::Outside(_) | Kind::Handle(_) => Some(value.part(0)),
        Kind::Array(Origin::Foreign | Origin::Text) => Some(value.part(2)),
        _ => None,
    }
}

/// Whether two arrays have the same element, and lie in the same memory. It holds for all other values.
fn same_addresses(a: &Value, b: &Value) -> bool {
    !matches!(a.kind(), Some(Kind::Array(_) | Kind::Grid)) || a.part(0).ty() == b.part(0).ty()
}
