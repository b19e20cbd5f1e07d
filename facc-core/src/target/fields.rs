//! The fields of one TOML table, with errors that name the field.
//!
//! This is not serde, because the errors say more than serde's would: what the field must be, in which
//! `[[transform]]` it is wrong even if it comes from `[defaults]`, and what a misspelt name may have meant.

use crate::text;
use std::ops::RangeInclusive;
use toml::de::{DeTable, DeValue};

pub(super) type Result<T> = std::result::Result<T, String>;

/// In each reading method, `default` is the value of a field that is absent. Without one the field is required.
#[derive(Clone, Default)]
pub(super) struct Fields<'t> {
    /// Where the table is, in words that follow a field's name, as in " of transform 2".
    place: String,
    /// If a name occurs twice, the first counts.
    entries: Vec<(&'t str, &'t DeValue<'t>)>,
}

fn as_integer(value: &DeValue) -> Option<i64> {
    let integer = value.as_integer()?;
    i64::from_str_radix(integer.as_str(), integer.radix()).ok()
}

fn as_number(value: &DeValue) -> Option<f64> {
    match value {
        DeValue::Float(float) => float.as_str().parse().ok(),
        _ => Some(as_integer(value)? as f64),
    }
}

impl<'t> Fields<'t> {
    pub fn new(table: &'t DeTable<'t>, place: String) -> Fields<'t> {
        let mut entries = Vec::new();
        for (key, value) in table.iter() {
            entries.push((key.get_ref().as_ref(), value.get_ref()));
        }
        Fields { place, entries }
    }

    /// Adds the fields of `defaults` that this table lacks.
    pub fn or(mut self, defaults: &Fields<'t>) -> Fields<'t> {
        self.entries.extend(&defaults.entries);
        self
    }

    /// The message for a problem with the field `key`.
    pub fn fault(&self, key: &str, problem: &str) -> String {
        format!("`{key}`{} {problem}", self.place)
    }

    /// Refuses every field that is not among `known`, which has a space between its names.
    pub fn allow_only(&self, known: &str) -> Result<()> {
        let known: Vec<&str> = known.split(' ').collect();
        for (key, _) in &self.entries {
            if known.contains(key) {
                continue;
            }
            let problem = match text::most_like(key, known.iter().copied()) {
                Some(meant) => format!("is unknown: did you mean `{meant}`?"),
                None => format!("is unknown: the fields here are {}", known.join(", ")),
            };
            return Err(self.fault(key, &problem));
        }
        Ok(())
    }

    pub fn get(&self, key: &str) -> Option<&'t DeValue<'t>> {
        let (_, value) = self.entries.iter().find(|(name, _)| *name == key)?;
        Some(value)
    }

    /// `expected` says in words which values `convert` accepts.
    fn read<T>(
        &self,
        key: &str,
        default: Option<T>,
        expected: &str,
        convert: impl Fn(&'t DeValue<'t>) -> Option<T>,
    ) -> Result<T> {
        let (value, problem) = match self.get(key) {
            Some(value) => (convert(value), format!("must be {expected}")),
            None => (default, format!("is missing; it is {expected}")),
        };
        value.ok_or(self.fault(key, &problem))
    }

    /// A list that is absent is empty.
    fn list<T>(
        &self,
        key: &str,
        expected: &str,
        convert: impl Fn(&'t DeValue<'t>) -> Option<T>,
    ) -> Result<Vec<T>> {
        self.read(key, Some(Vec::new()), expected, |value| {
            let mut items = Vec::new();
            for item in value.as_array()?.iter() {
                items.push(convert(item.get_ref())?);
            }
            Some(items)
        })
    }

    pub fn text(&self, key: &str) -> Result<&'t str> {
        self.read(key, None, "a string that is not empty", |value| {
            value.as_str().filter(|text| !text.trim().is_empty())
        })
    }

    pub fn texts(&self, key: &str) -> Result<Vec<String>> {
        self.list(key, "a list of strings", |value| {
            value.as_str().map(str::to_owned)
        })
    }

    pub fn boolean(&self, key: &str, default: Option<bool>) -> Result<bool> {
        self.read(key, default, "true or false", DeValue::as_bool)
    }

    pub fn non_negative(&self, key: &str, default: Option<f64>) -> Result<f64> {
        self.read(key, default, "a number that is not negative", |value| {
            as_number(value).filter(|number| (0.0..1e15).contains(number))
        })
    }

    pub fn integer(
        &self,
        key: &str,
        default: Option<i64>,
        range: RangeInclusive<i64>,
    ) -> Result<i64> {
        let expected = format!("a whole number from {} to {}", range.start(), range.end());
        self.read(key, default, &expected, |value| {
            as_integer(value).filter(|integer| range.contains(integer))
        })
    }

    pub fn integers(&self, key: &str, range: RangeInclusive<usize>) -> Result<Vec<usize>> {
        let expected = format!(
            "a list of whole numbers from {} to {}",
            range.start(),
            range.end()
        );
        self.list(key, &expected, |value| {
            let integer = usize::try_from(as_integer(value)?).ok()?;
            range.contains(&integer).then_some(integer)
        })
    }

    /// One of several words, each of which stands for a value.
    pub fn choice<T: Copy>(
        &self,
        key: &str,
        default: Option<T>,
        choices: &[(&str, T)],
    ) -> Result<T> {
        let words: Vec<String> = choices
            .iter()
            .map(|(word, _)| format!("{word:?}"))
            .collect();
        self.read(
            key,
            default,
            &format!("one of {}", words.join(", ")),
            |value| {
                let (_, choice) = choices
                    .iter()
                    .find(|(word, _)| Some(*word) == value.as_str())?;
                Some(*choice)
            },
        )
    }

    /// A table that is absent is empty.
    pub fn table(&self, key: &str) -> Result<Fields<'t>> {
        let place = format!(" of `{key}`{}", self.place);
        self.read(key, Some(Fields::default()), "a table", |value| {
            Some(Fields::new(value.as_table()?, place.clone()))
        })
    }

    /// The tables under `[[key]]`. Errors name each by its number, from one.
    pub fn tables(&self, key: &str) -> Result<Vec<Fields<'t>>> {
        let expected = format!("tables, each under [[{key}]]");
        let mut tables = Vec::new();
        for (number, table) in (1..).zip(self.list(key, &expected, DeValue::as_table)?) {
            tables.push(Fields::new(table, format!(" of {key} {number}")));
        }
        Ok(tables)
    }
}
