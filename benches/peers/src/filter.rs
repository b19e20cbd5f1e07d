//! Parses the words that choose what to run, such as `small f32 64-1024`.

use crate::real::Precision;
use crate::rows::ROWS;
use std::ops::RangeInclusive;

/// An empty list takes everything.
#[derive(Default)]
pub struct Filter {
    /// Whether errors are measured, in place of times.
    pub accuracy: bool,
    /// Whether FACC and the peers are held to AVX2.
    pub is_held: bool,
    rows: Vec<&'static str>,
    precisions: Vec<Precision>,
    sizes: Vec<RangeInclusive<usize>>,
}

impl Filter {
    /// Words are separated by spaces or commas.
    pub fn parse(words: &str) -> Result<Filter, String> {
        let mut filter = Filter::default();
        for word in words.split([' ', ',']) {
            filter.add(word)?;
        }

        if filter.accuracy && !filter.rows.is_empty() {
            return Err("accuracy has no rows: give it precisions and sizes".into());
        }
        Ok(filter)
    }

    fn add(&mut self, word: &str) -> Result<(), String> {
        let rows: Vec<&'static str> = ROWS.iter().map(|row| row.name).collect();
        let (least, most) = word.split_once('-').unwrap_or((word, word));

        match word {
            "" => {}
            "accuracy" => self.accuracy = true,
            "avx2" => self.is_held = true,
            "f32" => self.precisions.push(Precision::F32),
            "f64" => self.precisions.push(Precision::F64),
            _ => {
                if let Some(row) = rows.iter().find(|row| **row == word) {
                    self.rows.push(row);
                } else if let (Ok(least), Ok(most)) = (least.parse(), most.parse()) {
                    self.sizes.push(least..=most);
                } else {
                    let rows = rows.join(", ");
                    return Err(format!(
                        "`{word}` is not f32, f64, a size, a range such as 64-512, accuracy, avx2, or a row: {rows}"
                    ));
                }
            }
        }
        Ok(())
    }

    pub fn takes_row(&self, name: &str) -> bool {
        self.rows.is_empty() || self.rows.contains(&name)
    }

    pub fn takes_size(&self, points: usize) -> bool {
        self.sizes.is_empty() || self.sizes.iter().any(|sizes| sizes.contains(&points))
    }

    pub fn precisions(&self) -> Vec<Precision> {
        let mut precisions = Precision::ALL.to_vec();
        if !self.precisions.is_empty() {
            precisions.retain(|precision| self.precisions.contains(precision));
        }
        precisions
    }
}
