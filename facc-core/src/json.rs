//! Stores a struct as a JSON object with a member for each field.
//!
//! serde's `derive` would do that, but it needs a Rust parser, which a build from frozen adapters does not compile.

use serde::de::{DeserializeOwned, Error};
use serde_json::{Map, Value};

pub(crate) type Object = Map<String, Value>;

/// Takes a member out of an object. One that is absent or null has its type's default.
pub(crate) fn take<T: DeserializeOwned + Default, E: Error>(
    object: &mut Object,
    name: &str,
) -> Result<T, E> {
    match object.remove(name) {
        None | Some(Value::Null) => Ok(T::default()),
        Some(value) => T::deserialize(value).map_err(|error| E::custom(format!("{name}: {error}"))),
    }
}

/// `by_fields!(Type { a, b if Vec::is_empty })` implements serde's two traits. `b` is left out if the test is true of it.
macro_rules! by_fields {
    ($type:ident { $($field:ident $(if $is_left_out:path)?),* $(,)? }) => {
        impl serde::Serialize for $type {
            fn serialize<S: serde::Serializer>(&self, output: S) -> Result<S::Ok, S::Error> {
                use serde::ser::SerializeMap;
                let mut object = output.serialize_map(None)?;
                $(if true $(&& !$is_left_out(&self.$field))? {
                    object.serialize_entry(stringify!($field), &self.$field)?;
                })*
                object.end()
            }
        }

        impl<'de> serde::Deserialize<'de> for $type {
            fn deserialize<D: serde::Deserializer<'de>>(input: D) -> Result<Self, D::Error> {
                let mut object = $crate::json::Object::deserialize(input)?;
                Ok($type { $($field: $crate::json::take::<_, D::Error>(&mut object, stringify!($field))?,)* })
            }
        }
    };
}

/// `by_names!(Type { A = "a" })` does the same for an enum without fields, which is stored as a string.
macro_rules! by_names {
    ($type:ident { $($variant:ident = $name:literal),* $(,)? }) => {
        impl serde::Serialize for $type {
            fn serialize<S: serde::Serializer>(&self, output: S) -> Result<S::Ok, S::Error> {
                output.serialize_str(match self { $($type::$variant => $name,)* })
            }
        }

        impl<'de> serde::Deserialize<'de> for $type {
            fn deserialize<D: serde::Deserializer<'de>>(input: D) -> Result<Self, D::Error> {
                match String::deserialize(input)?.as_str() {
                    $($name => Ok($type::$variant),)*
                    other => Err(serde::de::Error::unknown_variant(other, &[$($name),*])),
                }
            }
        }
    };
}

pub(crate) use {by_fields, by_names};
