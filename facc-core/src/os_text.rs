//! Serialises paths and arguments that need not be UTF-8. Use it as `#[serde(with = "os_text")]`.
//!
//! By itself serde refuses such a path, and writes every `OsString` as a list of numbers, which is slow for the
//! thousands of headers of a large library.

use serde::de::DeserializeOwned;
use serde::{Deserialize, Deserializer, Serialize, Serializer};
use std::collections::BTreeMap;
use std::ffi::{OsStr, OsString};
use std::path::PathBuf;

/// One path or argument.
#[derive(Serialize, Deserialize)]
pub(crate) enum Word {
    Utf8(String),
    Other(OsString),
}

impl Word {
    fn new(word: &OsStr) -> Word {
        match word.to_str() {
            Some(text) => Word::Utf8(text.to_owned()),
            None => Word::Other(word.to_owned()),
        }
    }
}

/// A value that is made of paths or arguments.
pub(crate) trait OsText {
    /// The same shape, with a [`Word`] in the place of each.
    type Encoded: Serialize + DeserializeOwned;

    fn encode(&self) -> Self::Encoded;
    fn decode(encoded: Self::Encoded) -> Self;
}

pub(crate) fn serialize<T: OsText, S: Serializer>(value: &T, output: S) -> Result<S::Ok, S::Error> {
    value.encode().serialize(output)
}

pub(crate) fn deserialize<'de, T: OsText, D: Deserializer<'de>>(input: D) -> Result<T, D::Error> {
    T::Encoded::deserialize(input).map(T::decode)
}

impl OsText for OsString {
    type Encoded = Word;

    fn encode(&self) -> Word {
        Word::new(self)
    }

    fn decode(word: Word) -> Self {
        match word {
            Word::Utf8(text) => text.into(),
            Word::Other(word) => word,
        }
    }
}

impl OsText for PathBuf {
    type Encoded = Word;

    fn encode(&self) -> Word {
        Word::new(self.as_os_str())
    }

    fn decode(word: Word) -> Self {
        OsString::decode(word).into()
    }
}

impl<T: OsText> OsText for Option<T> {
    type Encoded = Option<T::Encoded>;

    fn encode(&self) -> Self::Encoded {
        self.as_ref().map(T::encode)
    }

    fn decode(encoded: Self::Encoded) -> Self {
        encoded.map(T::decode)
    }
}

impl<T: OsText> OsText for Vec<T> {
    type Encoded = Vec<T::Encoded>;

    fn encode(&self) -> Self::Encoded {
        self.iter().map(T::encode).collect()
    }

    fn decode(encoded: Self::Encoded) -> Self {
        encoded.into_iter().map(T::decode).collect()
    }
}

impl<T: OsText> OsText for (T, T) {
    type Encoded = (T::Encoded, T::Encoded);

    fn encode(&self) -> Self::Encoded {
        (self.0.encode(), self.1.encode())
    }

    fn decode((first, second): Self::Encoded) -> Self {
        (T::decode(first), T::decode(second))
    }
}

impl<T: OsText> OsText for BTreeMap<usize, T> {
    type Encoded = Vec<(usize, T::Encoded)>;

    fn encode(&self) -> Self::Encoded {
        self.iter()
            .map(|(key, value)| (*key, value.encode()))
            .collect()
    }

    fn decode(encoded: Self::Encoded) -> Self {
        encoded
            .into_iter()
            .map(|(key, value)| (key, T::decode(value)))
            .collect()
    }
}
