//! The few methods of Scala's library whose bytecode uses caches, reflection or growing buffers. All others are followed.

use super::value::{Kind, Value};
use super::{Step, Translator, is_scala, refuse};
use crate::class::{Member, Name, descriptor};
use crate::kernel::{Binary, Comparison, Operand};
use crate::shape;

const SEQUENCE: &str = "scala/collection/IndexedSeq";
const LENGTH: [&str; 3] = [SEQUENCE, "length", "()I"];
const ITEM: [&str; 3] = [SEQUENCE, "apply", "(I)Ljava/lang/Object;"];
const APPLY: [&str; 3] = [
    "scala/Function1",
    "apply",
    "(Ljava/lang/Object;)Ljava/lang/Object;",
];

impl Translator<'_> {
    /// Gives `None` if the call is to be followed, and otherwise its result.
    pub(super) fn call_scala(
        &mut self,
        member: &Member,
        arguments: &[Value],
    ) -> Step<Option<Option<Value>>> {
        if !is_scala(&member.owner) {
            return Ok(None);
        }
        if let Some(value) = self.class_tags(member, arguments)? {
            return Ok(Some(Some(value)));
        }

        let result = match (&*member.owner, &*member.name, arguments) {
            ("scala/runtime/Statics", "releaseFence", []) => None,
            // That is how the library's iterators throw at their end.
            ("scala/collection/Iterator", "next", [iterator])
                if self.is_empty_iterator(iterator) =>
            {
                return self.give_up();
            }
            ("scala/runtime/BoxesRunTime", "equals", [a, b])
                if matches!(a.kind(), Some(Kind::Boxed(_))) && a.kind() == b.kind() =>
            {
                // A box of NaN equals only itself, and boxes have no identity here.
                self.check_that(a.part(0), Comparison::Equal, a.part(0))?;
                let is_equal = self.compare(Comparison::Equal, a.part(0), b.part(0))?;
                Some(Value::Number(self.boolean(is_equal)))
            }
            ("scala/Array$", "copy", [_, source, from, target, to, count]) => {
                let (from, to) = (from.number()?, to.number()?);
                self.copy_elements((source, from), (target, to), count.number()?)?;
                None
            }
            ("scala/Array$", "ofDim", [_, rows, columns, Value::Reference(Kind::Tag(ty), _)]) => {
                Some(self.new_grid(&format!("[[{ty}"), rows.number()?, columns.number()?)?)
            }
            ("scala/Predef$" | "scala/LowPriorityImplicits", "wrapRefArray", [_, array]) => {
                Some(self.wrap("scala/collection/mutable/ArraySeq$ofRef", array)?)
            }
            ("scala/collection/ArrayOps$", "zip$extension", [_, array, other]) => {
                Some(self.zip(array, other)?)
            }
            (_, "toArray", [sequence, Value::Reference(Kind::Tag(ty), _)])
                if self.is_made_as(sequence, SEQUENCE)? =>
            {
                Some(self.array_of(sequence, ty)?)
            }
            (_, "map", [range, function]) if self.is_range(range)? => {
                Some(self.map_range(range, function)?)
            }
            _ => return Ok(None),
        };
        Ok(Some(result))
    }

    fn class_tags(&mut self, member: &Member, arguments: &[Value]) -> Step<Option<Value>> {
        let tag = |ty: Name| Value::new(Kind::Tag(ty), &[]);
        let class = |ty: Name| Value::new(Kind::Class(ty), &[]);
        let kinds: Vec<Option<&Kind>> = arguments.iter().map(Value::kind).collect();

        Ok(Some(match (&*member.owner, &*member.name, &kinds[..]) {
            ("scala/reflect/ClassTag$", "apply", [_, Some(Kind::Class(ty))]) => tag(ty.clone()),
            ("scala/reflect/ClassTag$", "Any" | "AnyRef" | "Object", [_]) => {
                tag(descriptor::OBJECT.into())
            }
            ("scala/reflect/ClassTag$", name, [_]) => {
                let mut primitives = descriptor::PRIMITIVES.iter();
                match primitives.find(|one| one.keyword == name.to_lowercase()) {
                    Some(primitive) => tag(primitive.descriptor.into()),
                    None => return Ok(None),
                }
            }
            ("scala/runtime/ScalaRunTime$", "arrayClass", [_, Some(Kind::Class(ty))]) => {
                class(format!("[{ty}").into())
            }
            (_, "runtimeClass", [Some(Kind::Tag(ty))]) => class(ty.clone()),
            (_, "wrap", [Some(Kind::Tag(ty))]) => tag(format!("[{ty}").into()),
            (_, "newArray", [Some(Kind::Tag(ty)), _]) => {
                self.new_array(ty, arguments[1].number()?)?
            }
            _ => return Ok(None),
        }))
    }

    /// The library has one shared sequence for all empty arrays, so a record with one is given up.
    fn wrap(&mut self, class: &str, array: &Value) -> Step<Value> {
        let length = self.length(array)?;
        self.check_that(length, Comparison::NotEqual, Operand::int(0))?;
        let constructor = Member::new(class, "<init>", "([Ljava/lang/Object;)V");
        self.construct(&constructor, std::slice::from_ref(array))
    }

    fn is_made_as(&self, value: &Value, class: &str) -> Step<bool> {
        if !matches!(value.kind(), Some(Kind::Object(_) | Kind::Frozen(_))) {
            return Ok(false);
        }
        let ty = self.type_of(value)?;
        Ok(ty.starts_with("Lscala/collection/")
            && (self.hierarchy).is_subtype(&ty, &descriptor::of_class(class))?)
    }

    fn is_empty_iterator(&self, value: &Value) -> bool {
        let Some(Kind::Outside(node)) = value.kind() else {
            return false;
        };
        matches!(&self.tree.nodes[*node].step, shape::Step::Field { field, .. }
            if &*field.owner == "scala/collection/Iterator$" && field.name.ends_with("_empty"))
    }

    fn is_range(&self, value: &Value) -> Step<bool> {
        self.is_made_as(value, "scala/collection/immutable/Range")
    }

    fn zip(&mut self, array: &Value, other: &Value) -> Step<Value> {
        let other = &self.non_null(other)?;
        if !self.is_made_as(other, SEQUENCE)? {
            return refuse("it zips an array with something else than an array or a range");
        }
        let array = self.array(array)?;
        let component = self.type_of(&array)?[1..].to_owned();
        let own_length = self.length(&array)?;
        let other_length = self.send(LENGTH, vec![other.clone()])?.number()?;
        let length = self.binary(Binary::Min, own_length, other_length)?;

        let pairs = self.new_array("Lscala/Tuple2;", length)?;
        let signature = "(Ljava/lang/Object;Ljava/lang/Object;)V";
        let constructor = Member::new("scala/Tuple2", "<init>", signature);
        self.for_each_index(length, &mut |this, index| {
            let first = this.load_element(&array, index)?;
            let first = this.adapt(first, &component, descriptor::OBJECT)?;
            let second = this.send(ITEM, vec![other.clone(), Value::Number(index)])?;
            let pair = this.construct(&constructor, &[first, second])?;
            this.store_element(&pairs, index, pair)
        })?;
        Ok(pairs)
    }

    fn array_of(&mut self, sequence: &Value, component: &str) -> Step<Value> {
        let length = self.send(LENGTH, vec![sequence.clone()])?.number()?;
        let array = self.new_array(component, length)?;
        self.for_each_index(length, &mut |this, index| {
            let item = this.send(ITEM, vec![sequence.clone(), Value::Number(index)])?;
            let item = this.adapt(item, descriptor::OBJECT, component)?;
            this.store_element(&array, index, item)
        })?;
        Ok(array)
    }

    /// The library makes a `Vector`. An `ArraySeq` behaves the same, and no kernel may return one or ask for its class.
    fn map_range(&mut self, range: &Value, function: &Value) -> Step<Value> {
        let length = self.send(LENGTH, vec![range.clone()])?.number()?;
        let items = self.new_array(descriptor::OBJECT, length)?;
        self.for_each_index(length, &mut |this, index| {
            let number = this.send(ITEM, vec![range.clone(), Value::Number(index)])?;
            let item = this.send(APPLY, vec![function.clone(), number])?;
            this.store_element(&items, index, item)
        })?;
        self.wrap("scala/collection/immutable/ArraySeq$ofRef", &items)
    }
}
