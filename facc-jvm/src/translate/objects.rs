//! Objects, their fields and their types.

use super::outside::row_of;
use super::value::{Kind, Origin, Value, unusable};
use super::{Step, Translator, invalid, is_scala, refuse};
use crate::class::{Member, Name, descriptor};
use crate::classpath::is_jdk;
use crate::kernel::{Binary, Comparison, Element, Operand, Type};
use crate::shape::{self, NodeId};

impl Translator<'_> {
    pub(super) fn new_object(&mut self, class: &str) -> Step<Value> {
        let name = class.replace('/', ".");
        let (ancestors, base) = self.hierarchy.ancestors(class)?;
        let is_plain = matches!(&*base, "java/lang/Object" | "java/lang/Record");
        if ancestors.is_empty() || !is_plain {
            return refuse(format!(
                "it makes a `{name}`, which FACC does not translate"
            ));
        }
        if (ancestors.iter()).any(|one| one.method_index("finalize", "()V").is_some()) {
            return refuse(format!("it makes a `{name}`, which has a finalizer"));
        }
        self.initialise(class)?;

        let mut fields = Vec::new();
        for (field, _) in self.hierarchy.instance_fields(class)? {
            fields.push(match descriptor::element(&field.descriptor) {
                Some(element) => Value::Number(Operand::constant(element.loaded(), 0)),
                None => Value::Null,
            });
        }

        let id = self.next_serial();
        self.object_classes.insert(id, class.into());
        self.heap.insert(id, fields.into());
        Ok(Value::new(Kind::Object(id), &[]))
    }

    /// The place of a field among those of an object that the method has made.
    fn field_index(&self, object: &Value, wanted: &Member) -> Step<usize> {
        let ty = self.type_of(object)?;
        let class = descriptor::class(&ty).ok_or_else(invalid)?;
        let (owner, index) = self.hierarchy.field(wanted)?;
        let declared = &owner.fields[index].member;

        let fields = self.hierarchy.instance_fields(class)?;
        let found = fields.iter().position(|(field, _)| field == declared);
        found.ok_or_else(invalid)
    }

    pub(super) fn get_field(&mut self, object: &Value, wanted: &Member) -> Step<Value> {
        let object = self.non_null(object)?;
        match object.kind() {
            Some(Kind::Object(id)) => {
                let fields = self.heap.get(id).ok_or_else(unusable)?;
                Ok(fields[self.field_index(&object, wanted)?].clone())
            }
            Some(Kind::Frozen(_)) => Ok(object.parts()[self.field_index(&object, wanted)?].clone()),
            Some(Kind::Outside(_)) => {
                let (owner, index) = self.hierarchy.field(wanted)?;
                let field = &owner.fields[index];
                if field.flags.is_static() {
                    return Err(invalid());
                }
                if field.flags.is_volatile() {
                    return refuse(format!("it reads `{wanted}`, which is volatile or lazy"));
                }

                let object = self.cast(object, &descriptor::of_class(&owner.name))?;
                let step = shape::Step::Field {
                    field: field.member.clone(),
                    is_final: field.flags.is_final(),
                };
                self.child(&object, step, &field.member.descriptor)
            }
            _ => Err(unusable()),
        }
    }

    pub(super) fn put_field(&mut self, object: &Value, field: &Member, value: Value) -> Step<()> {
        let object = self.non_null(object)?;
        let id = match object.kind() {
            Some(Kind::Object(id)) if !self.frozen.contains(id) => *id,
            Some(Kind::Object(_) | Kind::Frozen(_)) => {
                return refuse(format!(
                    "it changes `{field}` in an object that it has put in an array, or chosen among several"
                ));
            }
            _ => {
                return refuse(format!(
                    "it writes to `{field}` of an object that it did not make"
                ));
            }
        };

        let mut fields = self.heap.get(&id).ok_or_else(unusable)?.to_vec();
        fields[self.field_index(&object, field)?] = self.as_declared(value, &field.descriptor)?;
        self.heap.insert(id, fields.into());
        Ok(())
    }

    /// Gives up on null. A value from outside is checked where it is used.
    pub(super) fn non_null(&mut self, value: &Value) -> Step<Value> {
        match value {
            Value::Null => self.give_up(),
            Value::Reference(Kind::Maybe, parts) => {
                self.check(value.part(0))?;
                self.non_null(&parts[1])
            }
            Value::Reference(..) => Ok(value.clone()),
            Value::Unusable => Err(unusable()),
            Value::Number(_) => Err(invalid()),
        }
    }

    pub(super) fn is_null(&mut self, value: &Value) -> Step<Operand> {
        match value {
            Value::Null => Ok(Operand::TRUE),
            Value::Reference(Kind::Maybe, parts) => {
                let is_absent = self.not(value.part(0));
                let holds_null = self.is_null(&parts[1])?;
                self.binary(Binary::Or, is_absent, holds_null)
            }
            Value::Reference(Kind::Outside(node), _) => self.is_outside_null(*node),
            Value::Reference(Kind::Handle(_), _) => {
                self.compare(Comparison::Equal, value.part(0), Operand::int(0))
            }
            _ => self.non_null(value).map(|_| Operand::FALSE),
        }
    }

    /// The descriptor of a reference. One from outside, and a lambda, may have a subtype of it.
    pub(super) fn type_of(&self, value: &Value) -> Step<Name> {
        let numbers = |prefix: &str| {
            let element = value.part(0).ty().element().unwrap_or(Element::Long);
            format!("{prefix}{}", descriptor::names_of(element).descriptor).into()
        };

        Ok(match value.kind().ok_or_else(unusable)? {
            Kind::Object(id) => descriptor::of_class(&self.object_classes[id]),
            Kind::Frozen(class) => descriptor::of_class(class),
            Kind::Lambda(lambda) => descriptor::of_class(&lambda.interface),
            Kind::Boxed(element) => descriptor::of_class(descriptor::names_of(*element).class),
            Kind::Array(Origin::Text) => descriptor::STRING.into(),
            Kind::Array(_) => numbers("["),
            Kind::Grid => numbers("[["),
            Kind::Table(table) => self.tables[*table].descriptor.clone(),
            Kind::Outside(node) => self.tree.nodes[*node].descriptor.clone(),
            Kind::Handle(ty) => ty.clone(),
            Kind::Maybe => return self.type_of(&value.parts()[1]),
            Kind::Class(_) => "Ljava/lang/Class;".into(),
            Kind::Tag(_) => "Lscala/reflect/ClassTag;".into(),
        })
    }

    /// Whether a reference that is not from outside has a type.
    fn has_type(&self, value: &Value, ty: &str) -> Step<bool> {
        let own = self.type_of(value)?;
        if self.hierarchy.is_subtype(&own, ty)? {
            return Ok(true);
        }

        // The library's own sequences may stand in for each other, so only the library may tell them apart.
        let is_in_library = self.active.last().is_some_and(|one| is_scala(&one.owner));
        let is_vague = match value.kind() {
            Some(Kind::Handle(_) | Kind::Tag(_)) => true,
            Some(Kind::Lambda(_)) => !is_in_library,
            _ => own.starts_with("Lscala/collection/") && !is_in_library,
        };
        if is_vague {
            let [own, ty] = [&own, ty].map(descriptor::source_name);
            return refuse(format!("it asks whether a `{own}` is a `{ty}`"));
        }
        Ok(false)
    }

    pub(super) fn cast(&mut self, value: Value, ty: &str) -> Step<Value> {
        let is_in_maybe = value.kind() == Some(&Kind::Maybe);
        let inner = if is_in_maybe {
            &value.parts()[1]
        } else {
            &value
        };

        let fits = match inner {
            Value::Null => true,
            Value::Reference(Kind::Outside(node), _) => {
                let fits = self.assume(*node, ty)?;
                if !self.is_declared_as(*node, ty)? {
                    self.is_outside_null(*node)?;
                }
                fits
            }
            other => self.has_type(other, ty)?,
        };

        if !fits {
            let is_null = self.is_null(&value)?;
            self.check(is_null)?;
            return Ok(Value::Null);
        }
        self.opened_early(value)
    }

    /// Whether the JVM itself ensures that a value from outside has a type, so that no guard is needed.
    fn is_declared_as(&self, node: NodeId, ty: &str) -> Step<bool> {
        Ok(match &self.tree.nodes[node].step {
            shape::Step::Field { field, .. } => self.hierarchy.is_subtype(&field.descriptor, ty)?,
            _ => ty == descriptor::OBJECT,
        })
    }

    pub(super) fn is_instance(&mut self, value: &Value, ty: &str) -> Step<Operand> {
        let has_type = match value {
            Value::Null => false,
            Value::Reference(Kind::Maybe, parts) => {
                let holds = self.is_instance(&parts[1], ty)?;
                return self.binary(Binary::And, value.part(0), holds);
            }
            Value::Reference(Kind::Outside(node), _) => self.is_outside_instance(*node, ty)?,
            other => self.has_type(other, ty)?,
        };

        // This also guards a value from outside, which the answer rests on either way.
        let is_null = self.is_null(value)?;
        Ok(if has_type {
            self.not(is_null)
        } else {
            Operand::FALSE
        })
    }

    /// Where the type that is known does not decide, this picks an answer, and values for which it is wrong fail the guard.
    fn is_outside_instance(&mut self, node: NodeId, ty: &str) -> Step<bool> {
        let known = self.tree.nodes[node].descriptor.clone();
        if self.hierarchy.is_subtype(&known, ty)? {
            return Ok(true);
        }
        let is_other_kind = known.starts_with('[') && descriptor::array_element(ty).is_some();
        if is_other_kind || self.has_exact_type(node)? {
            return Ok(false);
        }

        if self.is_concrete(&known)? {
            self.tree.nodes[node].is_exact = true;
            return Ok(false);
        }
        if self.is_concrete(ty)? {
            return self.assume(node, ty);
        }
        let [known, ty] = [&known, ty].map(descriptor::source_name);
        refuse(format!("it asks whether a `{known}` is a `{ty}`"))
    }

    /// Whether a type is a class of which objects are made, as far as FACC can tell.
    pub(super) fn is_concrete(&self, ty: &str) -> Step<bool> {
        Ok(match descriptor::class(ty) {
            Some(class) if is_jdk(class) => {
                ty == descriptor::STRING || descriptor::boxed_in(class).is_some()
            }
            Some(class) => !self.hierarchy.class(class)?.flags.is_abstract(),
            None => false,
        })
    }

    pub(super) fn is_same(&mut self, a: &Value, b: &Value) -> Step<Operand> {
        let (a_kind, b_kind) = match (a, b) {
            (Value::Null, other) | (other, Value::Null) => return self.is_null(other),
            (Value::Reference(a, _), Value::Reference(b, _)) => (a, b),
            _ => return Err(unusable()),
        };

        match (a_kind, b_kind) {
            (Kind::Object(_), Kind::Object(_)) | (Kind::Class(_), Kind::Class(_)) => {
                Ok(Operand::bool(a_kind == b_kind))
            }
            (Kind::Object(_), Kind::Outside(_)) | (Kind::Outside(_), Kind::Object(_)) => {
                Ok(Operand::FALSE)
            }
            (Kind::Outside(_), Kind::Outside(_)) if a == b && row_of(a).is_none() => {
                Ok(Operand::TRUE)
            }
            (Kind::Outside(x), Kind::Outside(y)) => self.is_same_outside([*x, *y], [a, b]),
            _ => refuse("it compares two references"),
        }
    }

    /// Constants of one enum are told apart by their ordinals, and other objects only if their classes differ.
    fn is_same_outside(&mut self, nodes: [NodeId; 2], values: [&Value; 2]) -> Step<Operand> {
        let types = nodes.map(|node| self.tree.nodes[node].descriptor.clone());
        if types[0] == types[1] && self.is_enum(&types[0])? {
            let (a, b) = (self.ordinal(values[0])?, self.ordinal(values[1])?);
            return self.compare(Comparison::Equal, a, b);
        }

        for (one, other) in [(0, 1), (1, 0)] {
            if self.has_exact_type(nodes[one])?
                && !self.hierarchy.is_subtype(&types[one], &types[other])?
            {
                let (a, b) = (self.is_null(values[0])?, self.is_null(values[1])?);
                return self.binary(Binary::And, a, b);
            }
        }
        refuse("it compares two references")
    }

    fn is_enum(&self, ty: &str) -> Step<bool> {
        Ok(match descriptor::class(ty) {
            Some(class) if !is_jdk(class) => {
                self.hierarchy.class(class)?.parent.as_deref() == Some("java/lang/Enum")
            }
            _ => false,
        })
    }

    pub(super) fn ordinal(&mut self, constant: &Value) -> Step<Operand> {
        let constant = self.cast(constant.clone(), "Ljava/lang/Enum;")?;
        let step = shape::Step::Field {
            field: Member::new("java/lang/Enum", "ordinal", "I"),
            is_final: true,
        };
        self.child(&constant, step, "I")?.number()
    }

    pub(super) fn boxed(&mut self, number: Operand, element: Element) -> Step<Value> {
        if number.ty() != element.loaded() {
            return Err(invalid());
        }
        Ok(Value::new(Kind::Boxed(element), &[number]))
    }

    pub(super) fn unbox(&mut self, value: Value, element: Element) -> Step<Operand> {
        let ty = descriptor::of_class(descriptor::names_of(element).class);
        let value = self.cast(value, &ty)?;
        let value = self.non_null(&value)?;
        match value.kind() {
            Some(Kind::Boxed(_)) => Ok(value.part(0)),
            Some(Kind::Outside(_)) => self.read_box(&value, element),
            _ => Err(unusable()),
        }
    }

    /// Converts a value as a lambda does between its interface and its target.
    pub(super) fn adapt(&mut self, value: Value, from: &str, to: &str) -> Step<Value> {
        let boxed_in = |ty| descriptor::class(ty).and_then(descriptor::boxed_in);
        match (descriptor::element(from), descriptor::element(to)) {
            _ if from == to => Ok(value),
            (None, None) => self.cast(value, to),
            (Some(_), Some(to)) => Ok(Value::Number(self.convert(value.number()?, to.loaded()))),
            (Some(from), None) => {
                let element = boxed_in(to).unwrap_or(from);
                let number = self.convert(value.number()?, element.loaded());
                self.boxed(number, element)
            }
            (None, Some(to)) => {
                let number = self.unbox(value, boxed_in(from).unwrap_or(to))?;
                Ok(Value::Number(self.convert(number, to.loaded())))
            }
        }
    }
}

/// Fails for anything but an `int`.
pub fn int(operand: Operand) -> Step<Operand> {
    if operand.ty() == Type::Int {
        Ok(operand)
    } else {
        Err(invalid())
    }
}
