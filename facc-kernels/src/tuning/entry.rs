//! A value in a tuning file, which knows its key and its line so that a refusal can name them.

use super::TuningError;
use std::ops::RangeInclusive;
use toml::de::DeValue;

pub(super) type Result<T> = std::result::Result<T, TuningError>;

const CORRECT: &str =
    "correct or remove the line, or make the file anew with `cargo facc tune --force`";

#[derive(Clone, Copy)]
pub(super) struct Entry<'a> {
    pub key: &'a str,
    value: &'a DeValue<'a>,
    /// The text of the file.
    text: &'a str,
    /// Where the key starts in the text.
    start: usize,
}

/// The number of the line that holds this byte, counted from one.
pub(super) fn line_at(text: &str, offset: usize) -> usize {
    text.bytes()
        .take(offset)
        .filter(|byte| *byte == b'\n')
        .count()
        + 1
}

impl<'a> Entry<'a> {
    pub fn root(value: &'a DeValue<'a>, text: &'a str) -> Entry<'a> {
        Entry {
            key: "the file",
            value,
            text,
            start: 0,
        }
    }

    pub fn error(self, cause: String) -> TuningError {
        TuningError {
            line: Some(line_at(self.text, self.start)),
            cause,
            help: CORRECT,
        }
    }

    fn expected(self, what: &str) -> TuningError {
        self.error(format!("`{}` must be {what}", self.key))
    }

    /// The entries of this table.
    pub fn entries(self) -> Result<Vec<Entry<'a>>> {
        let Some(table) = self.value.as_table() else {
            return Err(self.expected("a table"));
        };

        let mut entries = Vec::new();
        for (key, value) in table {
            entries.push(Entry {
                key: key.get_ref(),
                value: value.get_ref(),
                text: self.text,
                start: key.span().start,
            });
        }
        Ok(entries)
    }

    pub fn optional(self, key: &str) -> Result<Option<Entry<'a>>> {
        Ok(self.entries()?.into_iter().find(|entry| entry.key == key))
    }

    pub fn required(self, key: &str) -> Result<Entry<'a>> {
        match self.optional(key)? {
            Some(entry) => Ok(entry),
            None => Err(self.error(format!("`{key}` is missing"))),
        }
    }

    /// The entries of an inner table that may be absent.
    pub fn section(self, key: &str) -> Result<Vec<Entry<'a>>> {
        match self.optional(key)? {
            Some(table) => table.entries(),
            None => Ok(Vec::new()),
        }
    }

    /// Refuses a table that has any other key than these.
    pub fn allow_only(self, keys: &[&str]) -> Result<()> {
        for entry in self.entries()? {
            entry.look_up("key", entry.key, keys, str::to_owned)?;
        }
        Ok(())
    }

    /// Finds the one of the `known` values that is spelt `name`. A refusal calls it a `kind`, and lists them.
    pub fn look_up<T: Copy, S: AsRef<str>>(
        self,
        kind: &str,
        name: &str,
        known: &[T],
        spell: impl Fn(T) -> S,
    ) -> Result<T> {
        let mut names = Vec::new();
        for &value in known {
            let spelling = spell(value);
            if spelling.as_ref() == name {
                return Ok(value);
            }
            names.push(spelling.as_ref().to_owned());
        }

        let names = if names.is_empty() {
            "none".into()
        } else {
            names.join(", ")
        };
        Err(self.error(format!(
            "the {kind} `{name}` is unknown; known here: {names}"
        )))
    }

    pub fn string(self) -> Result<&'a str> {
        self.value.as_str().ok_or_else(|| self.expected("a string"))
    }

    pub fn boolean(self) -> Result<bool> {
        self.value
            .as_bool()
            .ok_or_else(|| self.expected("true or false"))
    }

    fn unsigned(self) -> Option<u64> {
        let integer = self.value.as_integer()?;
        u64::from_str_radix(integer.as_str(), integer.radix()).ok()
    }

    pub fn integer(self, range: RangeInclusive<u64>) -> Result<u64> {
        match self.unsigned() {
            Some(number) if range.contains(&number) => Ok(number),
            _ => Err(self.error(format!(
                "`{}` takes whole numbers from {} to {}",
                self.key,
                range.start(),
                range.end()
            ))),
        }
    }

    pub fn integers(self, range: RangeInclusive<u64>) -> Result<Vec<u64>> {
        let Some(items) = self.value.as_array() else {
            return Err(self.expected("a list of numbers"));
        };

        let mut numbers = Vec::new();
        for item in items {
            let item = Entry {
                value: item.get_ref(),
                ..self
            };
            numbers.push(item.integer(range.clone())?);
        }
        Ok(numbers)
    }

    /// The key as a number. It has one spelling, so that TOML itself refuses a number that is given twice.
    pub fn numeric_key(self, range: RangeInclusive<u64>) -> Result<u64> {
        match self.key.parse::<u64>() {
            Ok(number) if range.contains(&number) && number.to_string() == self.key => Ok(number),
            _ => Err(self.expected(&format!(
                "a whole number from {} to {}",
                range.start(),
                range.end()
            ))),
        }
    }

    pub fn nanoseconds(self) -> Result<f32> {
        let time = match self.value {
            DeValue::Float(time) => time.as_str().parse().ok(),
            _ => self.unsigned().map(|time| time as f32),
        };

        match time {
            Some(time) if (1e-6..1e15).contains(&time) => Ok(time),
            _ => Err(self.expected("a positive number of nanoseconds")),
        }
    }
}
