//! Moves numbers between lanes, by shuffles that are one instruction each and stay within 128 bits where they can.
//!
//! Split vectors do not hold their numbers in natural order, but in the order that is cheapest to interleave. With AVX2
//! and `float` that is 0 1 4 5 2 3 6 7. See [`Lanes::order`].

use super::{Complex, Graph, Value};
use crate::unit::{Precision, Unit};

/// Which way the numbers of a vector run in memory.
#[derive(Clone, Copy)]
pub(crate) enum Direction {
    Forwards,
    Backwards,
}

impl Direction {
    pub fn opposite(self) -> Direction {
        match self {
            Direction::Forwards => Direction::Backwards,
            Direction::Backwards => Direction::Forwards,
        }
    }
}

/// The shape of a unit's vectors.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Lanes {
    /// How many real numbers a vector holds.
    pub count: usize,
    /// How many of them lie in 128 bits.
    group: usize,
    is_double: bool,
}

/// A row of a square that is being transposed.
#[derive(Clone, PartialEq, Eq, PartialOrd, Ord)]
struct Row {
    /// The column of the square that each lane came from.
    origins: Vec<usize>,
    value: Value,
}

impl Lanes {
    pub fn of(unit: Unit) -> Lanes {
        Lanes {
            count: unit.lanes(),
            group: unit.lanes().min(16 / unit.precision.bytes()),
            is_double: unit.precision == Precision::F64,
        }
    }

    /// An empty graph for such vectors.
    pub fn graph(self) -> Graph {
        let mut graph = Graph::default();
        graph.is_double = self.is_double;
        graph
    }

    /// The size of a vector.
    pub fn bytes(self) -> usize {
        self.count * if self.is_double { 8 } else { 4 }
    }

    /// How many complex numbers a packed vector holds.
    pub fn pairs(self) -> usize {
        self.count.div_ceil(2)
    }

    /// Interleaves runs of `width` lanes from the low half (0) or the high half (1) of each group of two vectors.
    /// Entire groups are dealt out instead, the even or the odd ones, which needs no vector of indices.
    fn zip_picks(self, width: usize, half: usize) -> Vec<usize> {
        let group = self.group;
        let mut picks = Vec::new();
        for lane in 0..self.count {
            if width >= group {
                picks.push((2 * (lane / group) + half) * group + lane % group);
            } else {
                let run = lane % group / width;
                let start = lane / group * group + half * group / 2;
                picks.push(run % 2 * self.count + start + run / 2 * width + lane % width);
            }
        }
        picks
    }

    /// Undoes `zip`: picks the real parts (0) or the imaginary parts (1) from two packed vectors.
    fn unzip_picks(self, part: usize) -> Vec<usize> {
        if self.count == 1 {
            return vec![part];
        }

        let zipped = [self.zip_picks(1, 0), self.zip_picks(1, 1)].concat();
        inverse(&zipped)[part * self.count..][..self.count].to_vec()
    }

    /// Which of a block's numbers each lane of split vectors holds: the order that zips into the natural one.
    pub fn order(self) -> Vec<usize> {
        self.unzip_picks(0)
            .into_iter()
            .map(|pick| pick / 2)
            .collect()
    }

    /// Interleaves split numbers into the two vectors that they are in memory.
    pub fn zip(self, graph: &mut Graph, x: Complex) -> [Value; 2] {
        let Complex::Split(re, im) = x else {
            unreachable!("packed numbers are interleaved already");
        };
        if self.count == 1 {
            return [re, im];
        }

        let low = graph.shuffle(re, im, self.zip_picks(1, 0));
        let high = graph.shuffle(re, im, self.zip_picks(1, 1));
        [low, high]
    }

    /// The inverse of `zip`.
    pub fn unzip(self, graph: &mut Graph, low: Value, high: Value) -> Complex {
        if self.count == 1 {
            return Complex::Split(low, high);
        }

        let re = graph.shuffle(low, high, self.unzip_picks(0));
        let im = graph.shuffle(low, high, self.unzip_picks(1));
        Complex::Split(re, im)
    }

    /// Fills each lane with the lane of `value` that `pick` gives for it.
    pub fn permute(self, graph: &mut Graph, value: Value, pick: impl Fn(usize) -> usize) -> Value {
        graph.shuffle(value, value, (0..self.count).map(pick))
    }

    /// Takes a vector of real numbers from its order in memory to `order()`.
    pub fn arrange(self, graph: &mut Graph, value: Value, direction: Direction) -> Value {
        graph.shuffle(value, value, self.arrange_picks(direction))
    }

    /// The inverse of `arrange`.
    pub fn restore(self, graph: &mut Graph, value: Value, direction: Direction) -> Value {
        graph.shuffle(value, value, inverse(&self.arrange_picks(direction)))
    }

    fn arrange_picks(self, direction: Direction) -> Vec<usize> {
        match direction {
            Direction::Forwards => self.order(),
            Direction::Backwards => self
                .order()
                .into_iter()
                .map(|number| self.count - 1 - number)
                .collect(),
        }
    }

    /// Transposes a square whose entries are `width` lanes each.
    pub fn transpose(self, graph: &mut Graph, square: &[Value], width: usize) -> Vec<Value> {
        let mut rows = Vec::new();
        for &value in square {
            rows.push(Row {
                origins: (0..self.count).collect(),
                value,
            });
        }

        for stage in 0..rows.len().ilog2() {
            let distance = 1 << stage;
            for low in 0..rows.len() {
                if low & distance == 0 {
                    let high = low + distance;
                    [rows[low], rows[high]] =
                        self.zip_rows(graph, &rows[low], &rows[high], width * distance);
                }
            }
        }

        // Each row now holds one column, but the cheap shuffles have left the rows out of order.
        rows.sort();
        rows.into_iter().map(|row| row.value).collect()
    }

    fn zip_rows(self, graph: &mut Graph, a: &Row, b: &Row, width: usize) -> [Row; 2] {
        let origins = [a.origins.as_slice(), &b.origins].concat();
        [0, 1].map(|half| {
            let picks = self.zip_picks(width, half);
            Row {
                origins: picks.iter().map(|pick| origins[*pick]).collect(),
                value: graph.shuffle(a.value, b.value, picks),
            }
        })
    }
}

fn inverse(permutation: &[usize]) -> Vec<usize> {
    let mut inverse = vec![0; permutation.len()];
    for (index, &target) in permutation.iter().enumerate() {
        inverse[target] = index;
    }
    inverse
}

#[cfg(test)]
mod tests {
    use super::super::evaluate::evaluate;
    use super::*;
    use crate::unit::Isa;

    #[test]
    fn split_vectors_keep_the_order_that_zips_within_128_bits() {
        let cases: [(Isa, Precision, &[usize]); 4] = [
            (Isa::Plain, Precision::F32, &[0]),
            (Isa::Neon, Precision::F32, &[0, 1, 2, 3]),
            (Isa::Avx2, Precision::F32, &[0, 1, 4, 5, 2, 3, 6, 7]),
            (Isa::Avx2, Precision::F64, &[0, 2, 1, 3]),
        ];
        for (isa, precision, order) in cases {
            assert_eq!(Lanes::of(Unit { isa, precision }).order(), order);
        }
    }

    #[test]
    fn every_width_transposes_numbers_and_pairs() {
        for isa in Isa::ALL {
            for precision in Precision::ALL {
                let lanes = Lanes::of(Unit { isa, precision });
                for width in 1..=lanes.count.min(2) {
                    check_transposition(lanes, width);
                }
            }
        }
    }

    fn entry(row: usize, lane: usize) -> f64 {
        (100 * row + lane) as f64
    }

    fn check_transposition(lanes: Lanes, width: usize) {
        let mut graph = Graph::default();
        let rows: Vec<Value> = (0..lanes.count / width)
            .map(|row| graph.load(row.to_string()))
            .collect();
        let columns = lanes.transpose(&mut graph, &rows, width);
        for (index, column) in columns.into_iter().enumerate() {
            graph.store(index.to_string(), column);
        }

        let stored = evaluate(&graph, lanes.count, |row| {
            (0..lanes.count)
                .map(|lane| entry(row.parse().unwrap(), lane))
                .collect()
        });
        for (column, vector) in stored {
            let start = width * column.parse::<usize>().unwrap();
            for (lane, number) in vector.into_iter().enumerate() {
                assert_eq!(
                    number,
                    entry(lane / width, start + lane % width),
                    "{lanes:?}"
                );
            }
        }
    }
}
