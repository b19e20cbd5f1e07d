//! The words that choose what to run.

use crate::real::PRECISIONS;
use crate::rows::ROWS;
use std::ops::RangeInclusive;

/// An empty list takes everything.
#[derive(Default)]
pub struct Filter {
    pub accuracy: bool,
    rows: Vec<&'static str>,
    precisions: Vec<usize>,
    sizes: Vec<RangeInclusive<usize>>,
}

impl Filter {
    /// Words are parted by spaces or commas.
    pub fn parse(words: &str) -> Result<Filter, String> {
        let mut filter = Filter::default();
        for word in words.split([' ', ',']).filter(|word| !word.is_empty()) {
            let (least, most) = word.split_once('-').unwrap_or((word, word));
            if word == "accuracy" {
                filter.accuracy = true;
            } else if let Some(row) = ROWS.iter().find(|row| row.name == word) {
                filter.rows.push(row.name);
            } else if let Some(precision) = PRECISIONS.iter().position(|name| *name == word) {
                filter.precisions.push(precision);
            } else if let (Ok(least), Ok(most)) = (least.parse(), most.parse()) {
                filter.sizes.push(least..=most);
            } else {
                let rows = ROWS
                    .iter()
                    .map(|row| row.name)
                    .collect::<Vec<_>>()
                    .join(", ");
                return Err(format!(
                    "`{word}` is not f32, f64, a size, a range such as 64-512, accuracy, or a row: {rows}"
                ));
            }
        }
        match filter.accuracy && !filter.rows.is_empty() {
            true => Err("accuracy has no rows: give it precisions and sizes".into()),
            false => Ok(filter),
        }
    }

    pub fn takes_row(&self, name: &str) -> bool {
        self.rows.is_empty() || self.rows.contains(&name)
    }

    pub fn takes_size(&self, points: usize) -> bool {
        self.sizes.is_empty() || self.sizes.iter().any(|sizes| sizes.contains(&points))
    }

    pub fn precisions(&self) -> impl Iterator<Item = usize> {
        (0..PRECISIONS.len())
            .filter(|precision| self.precisions.is_empty() || self.precisions.contains(precision))
    }
}
