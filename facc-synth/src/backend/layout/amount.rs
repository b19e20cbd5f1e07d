//! A number of bytes in terms of the target's sizes and offsets.

use std::collections::BTreeMap;
use std::fmt;

/// A constant, plus a multiple of each of some macros.
#[derive(Clone, Debug, Default, PartialEq)]
pub(crate) struct Amount {
    constant: i64,
    factors: BTreeMap<String, i64>,
}

impl Amount {
    pub fn of(constant: i64) -> Amount {
        Amount {
            constant,
            factors: BTreeMap::new(),
        }
    }

    pub fn named(name: String) -> Amount {
        Amount {
            constant: 0,
            factors: [(name, 1)].into(),
        }
    }

    pub fn is_constant(&self) -> bool {
        self.factors.is_empty()
    }

    /// `self + times * other`
    pub fn plus(mut self, times: i64, other: &Amount) -> Amount {
        self.constant += times * other.constant;
        for (name, factor) in &other.factors {
            *self.factors.entry(name.clone()).or_default() += times * factor;
        }
        self.factors.retain(|_, factor| *factor != 0);
        self
    }
}

impl fmt::Display for Amount {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        let mut terms = Vec::new();
        for (name, factor) in &self.factors {
            terms.push(match factor {
                1 => name.clone(),
                -1 => format!("-{name}"),
                _ => format!("{factor} * {name}"),
            });
        }
        if self.constant != 0 || terms.is_empty() {
            terms.push(self.constant.to_string());
        }
        f.write_str(&terms.join(" + ").replace("+ -", "- "))
    }
}

#[cfg(test)]
mod tests {
    use super::Amount;

    #[test]
    fn terms_that_cancel_are_left_out() {
        let [a, b] = ["A", "B"].map(|name| Amount::named(name.into()));
        let sum = Amount::of(-4).plus(1, &a).plus(3, &b);
        assert_eq!(sum.to_string(), "A + 3 * B - 4");
        assert_eq!(sum.clone().plus(-4, &b).to_string(), "A - B - 4");
        assert_eq!(sum.clone().plus(-1, &sum), Amount::of(0));
    }
}
