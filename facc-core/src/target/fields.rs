//! The fields of one TOML table, with errors that name the field.

use crate::text;
use std::ops::RangeInclusive;
use toml::de::{DeTable, DeValue};

pub(super) type Result<T> = std::result::Result<T, String>;

#[derive(Clone, Default)]
pub(super) struct Fields<'t> {
    /// As in " of transform 2".
    place: String,
    /// The first of a name counts.
    entries: Vec<(&'t str, &'t DeValue<'t>)>,
}

fn number(value: &DeValue) -> Option<f64> {
    match value {
        DeValue::Float(float) => float.as_str().parse().ok(),
        DeValue::Integer(whole) => i64::from_str_radix(whole.as_str(), whole.radix())
            .ok()
            .map(|whole| whole as f64),
        _ => None,
    }
}

impl<'t> Fields<'t> {
    pub fn new(table: &'t DeTable<'t>, place: String) -> Fields<'t> {
        Fields {
            place,
            entries: table
                .iter()
                .map(|(key, value)| (key.get_ref().as_ref(), value.get_ref()))
                .collect(),
        }
    }

    pub fn or(mut self, defaults: &Fields<'t>) -> Fields<'t> {
        self.entries.extend(&defaults.entries);
        self
    }

    pub fn fault(&self, key: &str, problem: &str) -> String {
        format!("`{key}`{} {problem}", self.place)
    }

    /// `known` has a space between its names.
    pub fn only(&self, known: &str) -> Result<()> {
        let Some((key, _)) = self
            .entries
            .iter()
            .find(|(key, _)| known.split(' ').all(|name| name != *key))
        else {
            return Ok(());
        };
        Err(match text::most_like(key, known.split(' ')) {
            Some(meant) => self.fault(key, &format!("is unknown: did you mean `{meant}`?")),
            None => self.fault(
                key,
                &format!(
                    "is unknown: the fields here are {}",
                    known.replace(' ', ", ")
                ),
            ),
        })
    }

    pub fn get(&self, key: &str) -> Option<&'t DeValue<'t>> {
        self.entries
            .iter()
            .find(|(name, _)| *name == key)
            .map(|(_, value)| *value)
    }

    /// Without a `usual` value the field must be there.
    fn read<T>(
        &self,
        key: &str,
        usual: Option<T>,
        what: &str,
        read: impl Fn(&'t DeValue<'t>) -> Option<T>,
    ) -> Result<T> {
        match self.get(key) {
            Some(value) => read(value).ok_or_else(|| self.fault(key, &format!("must be {what}"))),
            None => usual.ok_or_else(|| self.fault(key, &format!("is missing; it is {what}"))),
        }
    }

    fn list<T>(
        &self,
        key: &str,
        what: &str,
        item: impl Fn(&'t DeValue<'t>) -> Option<T>,
    ) -> Result<Vec<T>> {
        self.read(key, Some(Vec::new()), what, |value| {
            value
                .as_array()?
                .iter()
                .map(|it| item(it.get_ref()))
                .collect()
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

    pub fn switch(&self, key: &str, usual: bool) -> Result<bool> {
        self.read(key, Some(usual), "true or false", DeValue::as_bool)
    }

    pub fn amount(&self, key: &str, usual: Option<f64>) -> Result<f64> {
        self.read(key, usual, "a number that is not negative", |value| {
            number(value).filter(|it| (0.0..1e15).contains(it))
        })
    }

    pub fn whole(&self, key: &str, usual: Option<i64>, range: RangeInclusive<i64>) -> Result<i64> {
        let what = format!("a whole number from {} to {}", range.start(), range.end());
        self.read(key, usual, &what, |value| {
            value
                .as_integer()
                .and(number(value))
                .map(|it| it as i64)
                .filter(|it| range.contains(it))
        })
    }

    pub fn wholes(&self, key: &str, range: RangeInclusive<usize>) -> Result<Vec<usize>> {
        let what = format!(
            "a list of whole numbers from {} to {}",
            range.start(),
            range.end()
        );
        self.list(key, &what, |value| {
            value
                .as_integer()
                .and(number(value))
                .map(|it| it as usize)
                .filter(|it| range.contains(it))
        })
    }

    pub fn choice<T: Copy>(&self, key: &str, usual: Option<T>, words: &[(&str, T)]) -> Result<T> {
        let what = format!(
            "one of {}",
            Vec::from_iter(words.iter().map(|(word, _)| format!("{word:?}"))).join(", ")
        );
        self.read(key, usual, &what, |value| {
            words
                .iter()
                .find(|(word, _)| Some(*word) == value.as_str())
                .map(|it| it.1)
        })
    }

    /// Empty if it is absent.
    pub fn table(&self, key: &str) -> Result<Fields<'t>> {
        let place = format!(" of `{key}`{}", self.place);
        self.read(key, Some(Fields::default()), "a table", |value| {
            Some(Fields::new(value.as_table()?, place.clone()))
        })
    }

    /// Each is known by its number, from one.
    pub fn tables(&self, key: &str) -> Result<Vec<Fields<'t>>> {
        let tables = self.list(
            key,
            &format!("tables, each under [[{key}]]"),
            DeValue::as_table,
        )?;
        Ok((1..)
            .zip(tables)
            .map(|(number, table)| Fields::new(table, format!(" of {key} {number}")))
            .collect())
    }
}
