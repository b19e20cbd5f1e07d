//! Stores a struct as a JSON object with a member for each field.
//!
//! serde's `derive` would do that, but it needs a Rust parser, which a build from frozen adapters does not compile.

use serde_json::{Map, Value};

pub(crate) type Object = Map<String, Value>;

/// Implements serde's two traits, as in `by_fields!(Type { a, b if Vec::is_empty, c with module })`.
///
/// - `b` is not written if the test is true of it, and has its default if it is not there.
/// - `c` is converted by the module's functions `store` and `load`.
macro_rules! by_fields {
    ($type:ident { $($field:ident $(with $module:ident)? $(if $is_left_out:path)?),* $(,)? }) => {
        impl serde_core::Serialize for $type {
            fn serialize<S: serde_core::Serializer>(&self, output: S) -> Result<S::Ok, S::Error> {
                use serde_core::ser::SerializeMap;
                let mut object = output.serialize_map(None)?;
                $(if true $(&& !$is_left_out(&self.$field))? {
                    let value = &self.$field;
                    $(let value = &$module::store(value);)?
                    object.serialize_entry(stringify!($field), value)?;
                })*
                object.end()
            }
        }

        impl<'de> serde_core::Deserialize<'de> for $type {
            fn deserialize<D: serde_core::Deserializer<'de>>(input: D) -> Result<Self, D::Error> {
                let mut object = $crate::json::Object::deserialize(input)?;
                Ok($type { $($field: match object.remove(stringify!($field)) {
                    $(None => { let _ = stringify!($is_left_out); Default::default() })?
                    value => {
                        let value = serde_json::from_value(value.unwrap_or_default());
                        $(let value = value.map($module::load);)?
                        let name = stringify!($field);
                        value.map_err(|error| serde_core::de::Error::custom(format!("{name}: {error}")))?
                    }
                },)* })
            }
        }
    };
}

/// `by_names!(Type { A = "a" })` does the same for an enum without fields, which is stored as a string.
macro_rules! by_names {
    ($type:ident { $($variant:ident = $name:literal),* $(,)? }) => {
        impl serde_core::Serialize for $type {
            fn serialize<S: serde_core::Serializer>(&self, output: S) -> Result<S::Ok, S::Error> {
                output.serialize_str(match self { $($type::$variant => $name,)* })
            }
        }

        impl<'de> serde_core::Deserialize<'de> for $type {
            fn deserialize<D: serde_core::Deserializer<'de>>(input: D) -> Result<Self, D::Error> {
                match String::deserialize(input)?.as_str() {
                    $($name => Ok($type::$variant),)*
                    other => Err(serde_core::de::Error::unknown_variant(other, &[$($name),*])),
                }
            }
        }
    };
}

pub(crate) use {by_fields, by_names};

/// The test for a field that is always written, and that an earlier release may not have.
pub(crate) fn never<T>(_: &T) -> bool {
    false
}
