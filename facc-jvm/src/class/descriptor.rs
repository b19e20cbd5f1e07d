//! Descriptors: the JVM's spelling of types, such as `[D` for `double[]` and `(I)V` for a method.

use super::{Damage, Name, Parsed};
use crate::kernel::Element;

pub const OBJECT: &str = "Ljava/lang/Object;";
pub const STRING: &str = "Ljava/lang/String;";

const INVALID: Damage = Damage::Invalid("it has an invalid descriptor");

/// A primitive type, by each of its names.
pub struct Primitive {
    pub element: Element,
    pub descriptor: &'static str,
    pub keyword: &'static str,
    /// The class that boxes it.
    pub class: &'static str,
}

const fn primitive(element: Element, names: [&'static str; 3]) -> Primitive {
    Primitive {
        element,
        descriptor: names[0],
        keyword: names[1],
        class: names[2],
    }
}

/// In the order of [`Element`].
pub const PRIMITIVES: [Primitive; 8] = [
    primitive(Element::Boolean, ["Z", "boolean", "java/lang/Boolean"]),
    primitive(Element::Byte, ["B", "byte", "java/lang/Byte"]),
    primitive(Element::Char, ["C", "char", "java/lang/Character"]),
    primitive(Element::Short, ["S", "short", "java/lang/Short"]),
    primitive(Element::Int, ["I", "int", "java/lang/Integer"]),
    primitive(Element::Long, ["J", "long", "java/lang/Long"]),
    primitive(Element::Float, ["F", "float", "java/lang/Float"]),
    primitive(Element::Double, ["D", "double", "java/lang/Double"]),
];

pub fn names_of(element: Element) -> &'static Primitive {
    &PRIMITIVES[element as usize]
}

/// The primitive type that a descriptor names.
pub fn element(descriptor: &str) -> Option<Element> {
    let found = PRIMITIVES.iter().find(|one| one.descriptor == descriptor);
    found.map(|one| one.element)
}

/// The primitive type that a class boxes.
pub fn boxed_in(class: &str) -> Option<Element> {
    let found = PRIMITIVES.iter().find(|one| one.class == class);
    found.map(|one| one.element)
}

/// The element of an array of a primitive type.
pub fn array_element(descriptor: &str) -> Option<Element> {
    element(descriptor.strip_prefix('[')?)
}

/// The descriptor of a class as instructions name it. An array's name is its descriptor already.
pub fn of_class(class: &str) -> Name {
    if class.starts_with('[') {
        class.into()
    } else {
        format!("L{class};").into()
    }
}

/// The class that a descriptor names, unless it is a primitive type or an array.
pub fn class(descriptor: &str) -> Option<&str> {
    descriptor.strip_prefix('L')?.strip_suffix(';')
}

/// A type as Java's source spells it.
pub fn source_name(descriptor: &str) -> String {
    let innermost = descriptor.trim_start_matches('[');
    let name = match element(innermost) {
        Some(element) => names_of(element).keyword,
        None => class(innermost).unwrap_or(innermost),
    };
    name.replace('/', ".") + &"[]".repeat(descriptor.len() - innermost.len())
}

/// The descriptors of a method's parameters and of its result.
#[derive(Clone, Debug, PartialEq)]
pub struct Signature {
    pub parameters: Vec<Name>,
    /// `V` if there is none.
    pub result: Name,
}

impl Signature {
    pub fn parse(descriptor: &str) -> Parsed<Signature> {
        let mut rest = descriptor.strip_prefix('(').ok_or(INVALID)?;
        let mut parameters = Vec::new();
        while !rest.starts_with(')') {
            let (first, others) = rest.split_at(length_of_first(rest)?);
            parameters.push(first.into());
            rest = others;
        }

        let result = &rest[1..];
        if result != "V" && length_of_first(result)? != result.len() {
            return Err(INVALID);
        }
        Ok(Signature {
            parameters,
            result: result.into(),
        })
    }
}

fn length_of_first(types: &str) -> Parsed<usize> {
    let innermost = types.trim_start_matches('[');
    let length = match innermost.get(..1) {
        Some("L") => innermost.find(';').ok_or(INVALID)? + 1,
        Some(letter) if element(letter).is_some() => 1,
        _ => return Err(INVALID),
    };
    Ok(types.len() - innermost.len() + length)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_signature_is_split_into_its_types() {
        let signature = Signature::parse("([[DLa/B;J)[I").unwrap();
        let names: Vec<String> = (signature.parameters.iter())
            .map(|one| source_name(one))
            .collect();
        assert_eq!(names, ["double[][]", "a.B", "long"]);
        assert_eq!(&*signature.result, "[I");

        for invalid in ["", "(", "(V)V", "(La)V", "()", "()II", "(é)V"] {
            assert!(Signature::parse(invalid).is_err(), "{invalid}");
        }
    }
}
