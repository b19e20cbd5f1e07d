//! The options `--sizes` and `--precision`, which `tune` and `ablation` share.

use crate::measure::Size;
use clap::Args;
use clap::builder::{PossibleValuesParser, TypedValueParser};
use facc_kernels::Precision;
use std::collections::BTreeSet;

#[derive(Args)]
pub struct Sizes {
    /// Take these complex sizes, and build no package. 64..4096 stands for the powers of two in that range.
    /// A real transform of N samples has N/2 points
    #[arg(long, value_name = "POINTS,...", value_delimiter = ',', value_parser = parse_points)]
    sizes: Vec<Points>,
    /// With --sizes: only this precision [default: both]
    #[arg(long, requires = "sizes", value_parser = precision_parser())]
    precision: Option<Precision>,
}

/// The numbers of points that one item of the list stands for.
#[derive(Clone)]
struct Points(Vec<usize>);

impl Sizes {
    /// It is empty if `--sizes` was not given.
    pub fn named(&self) -> BTreeSet<Size> {
        let precisions = match self.precision {
            Some(only) => vec![only],
            None => Precision::ALL.to_vec(),
        };

        let mut sizes = BTreeSet::new();
        for precision in precisions {
            for Points(item) in &self.sizes {
                for &points in item {
                    sizes.insert(Size { precision, points });
                }
            }
        }
        sizes
    }
}

fn parse_points(text: &str) -> Result<Points, String> {
    let Some((least, most)) = text.split_once("..") else {
        return Ok(Points(vec![parse_number(text)?]));
    };

    let range = parse_number(least)?..=parse_number(most)?;
    let mut powers = Vec::new();
    let mut power = range.start().next_power_of_two();
    while range.contains(&power) {
        powers.push(power);
        power *= 2;
    }

    if powers.is_empty() {
        return Err("the range holds no power of two".into());
    }
    Ok(Points(powers))
}

fn parse_number(text: &str) -> Result<usize, String> {
    match text.trim().parse() {
        Ok(points @ 1..=Size::MAX_POINTS) => Ok(points),
        _ => Err(format!(
            "a size is a whole number of points from 1 to {}",
            Size::MAX_POINTS
        )),
    }
}

fn precision_parser() -> impl TypedValueParser<Value = Precision> {
    let names = PossibleValuesParser::new(Precision::ALL.map(Precision::name));
    names.map(|name| {
        if name == Precision::F32.name() {
            Precision::F32
        } else {
            Precision::F64
        }
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_range_stands_for_its_powers_of_two() {
        let cases: [(&str, &[usize]); 3] = [
            ("960", &[960]),
            ("64..256", &[64, 128, 256]),
            ("3 .. 9", &[4, 8]),
        ];
        for (text, wanted) in cases {
            assert_eq!(parse_points(text).unwrap().0, wanted);
        }
        for text in ["0", "4194305", "5..7", "8..4", "..8", "big"] {
            assert!(parse_points(text).is_err(), "{text}");
        }
    }
}
