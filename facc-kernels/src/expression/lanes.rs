//! Moves numbers between lanes, by shuffles that are one instruction each and stay within 128 bits where they can.

use super::{Complex, Graph, Node, Value};
use crate::unit::Unit;

#[derive(Clone, Copy, Debug)]
pub(crate) struct Lanes {
    pub count: usize,
    /// How many lie in 128 bits.
    group: usize,
    is_double: bool,
}

impl Lanes {
    pub fn of(unit: Unit) -> Lanes {
        Lanes {
            count: unit.lanes(),
            group: unit.lanes().min(16 / unit.precision.bytes()),
            is_double: unit.precision.bytes() == 8,
        }
    }

    /// An empty graph for such vectors.
    pub fn graph(self) -> Graph {
        let mut graph = Graph::default();
        graph.is_double = self.is_double;
        graph
    }

    /// How many complex numbers a packed vector holds.
    pub fn pairs(self) -> usize {
        self.count.div_ceil(2)
    }

    /// Interleaves runs of `width` lanes from the low or the high half of each group of two vectors. Whole groups
    /// are dealt out instead, the even or the odd ones, which needs no vector of indices.
    fn zip_picks(self, width: usize, half: usize) -> Vec<usize> {
        let span = self.group;
        if width >= span {
            return (0..self.count)
                .map(|lane| (2 * (lane / span) + half) * span + lane % span)
                .collect();
        }
        let pick = |lane: usize| {
            let (start, run) = (lane / span * span, lane % span / width);
            run % 2 * self.count + start + half * span / 2 + run / 2 * width + lane % width
        };
        (0..self.count).map(pick).collect()
    }

    /// Which of a block's numbers each lane of split vectors holds: the order that zips into the natural one.
    pub fn order(self) -> Vec<usize> {
        self.unzip_picks(0)
            .into_iter()
            .map(|pick| pick / 2)
            .collect()
    }

    fn unzip_picks(self, part: usize) -> Vec<usize> {
        if self.count == 1 {
            return vec![part];
        }
        let zipped = [0, 1].map(|half| self.zip_picks(1, half)).concat();
        (0..self.count)
            .filter_map(|lane| {
                zipped
                    .iter()
                    .position(|pick| *pick == part * self.count + lane)
            })
            .collect()
    }

    /// Split numbers as the two vectors that they are in memory.
    pub fn zip(self, graph: &mut Graph, x: Complex) -> [Value; 2] {
        let parts = x.parts();
        [0, 1].map(|half| match self.count {
            1 => parts[half],
            _ => graph.put(Node::Shuffle(parts[0], parts[1], self.zip_picks(1, half))),
        })
    }

    pub fn unzip(self, graph: &mut Graph, [a, b]: [Value; 2]) -> Complex {
        let mut part = |part: usize| graph.put(Node::Shuffle(a, b, self.unzip_picks(part)));
        if self.count == 1 {
            Complex::Split(a, b)
        } else {
            Complex::Split(part(0), part(1))
        }
    }

    pub fn permute(self, graph: &mut Graph, value: Value, pick: impl Fn(usize) -> usize) -> Value {
        graph.put(Node::Shuffle(
            value,
            value,
            (0..self.count).map(pick).collect(),
        ))
    }

    /// From the natural order to `order()`, after a reversal if `backwards`.
    pub fn arrange(self, graph: &mut Graph, value: Value, backwards: bool) -> Value {
        let order = self.order();
        self.permute(graph, value, |lane| {
            if backwards {
                self.count - 1 - order[lane]
            } else {
                order[lane]
            }
        })
    }

    /// The inverse of `arrange`.
    pub fn restore(self, graph: &mut Graph, value: Value, backwards: bool) -> Value {
        let (order, last) = (self.order(), self.count - 1);
        let lane_of = |number: usize| order.iter().position(|held| *held == number).unwrap_or(0);
        self.permute(graph, value, |place| {
            lane_of(if backwards { last - place } else { place })
        })
    }

    /// Transposes a square whose entries are `width` lanes each.
    pub fn transpose(self, graph: &mut Graph, rows: &[Value], width: usize) -> Vec<Value> {
        // Beside each vector goes the column that each of its lanes came from.
        let mut rows: Vec<(Vec<usize>, Value)> = rows
            .iter()
            .map(|row| ((0..self.count).collect(), *row))
            .collect();
        for distance in (0..rows.len().ilog2()).map(|stage| 1 << stage) {
            for low in (0..rows.len()).filter(|row| row & distance == 0) {
                let (a, b) = (rows[low].clone(), rows[low + distance].clone());
                let columns = [a.0, b.0].concat();
                for half in 0..2 {
                    let picks = self.zip_picks(width * distance, half);
                    let origins = picks.iter().map(|pick| columns[*pick]).collect();
                    rows[low + half * distance] =
                        (origins, graph.put(Node::Shuffle(a.1, b.1, picks)));
                }
            }
        }
        rows.sort();
        rows.into_iter().map(|(_, row)| row).collect()
    }
}

#[cfg(test)]
mod tests {
    use super::super::evaluate::evaluate;
    use super::*;
    use crate::unit::{Isa, Precision};

    #[test]
    fn every_width_transposes_numbers_and_pairs() {
        for (isa, precision) in Isa::ALL
            .into_iter()
            .flat_map(|isa| Precision::ALL.map(|precision| (isa, precision)))
        {
            let lanes = Lanes::of(Unit { isa, precision });
            for width in [1, 2].into_iter().filter(|width| *width <= lanes.count) {
                let (mut graph, side) = (Graph::default(), lanes.count / width);
                let rows: Vec<Value> = (0..side).map(|row| graph.load(row.to_string())).collect();
                for (index, column) in lanes
                    .transpose(&mut graph, &rows, width)
                    .into_iter()
                    .enumerate()
                {
                    graph.store(index.to_string(), column);
                }
                let entry = |row: usize, lane: usize| (100 * row + lane) as f64;
                let row = |name: &str| {
                    (0..lanes.count)
                        .map(|lane| entry(name.parse().unwrap(), lane))
                        .collect()
                };
                for (name, got) in evaluate(&graph, lanes.count, row) {
                    let start = width * name.parse::<usize>().unwrap();
                    let wanted =
                        (0..lanes.count).map(|lane| entry(lane / width, start + lane % width));
                    assert_eq!(got, wanted.collect::<Vec<_>>(), "{isa:?} {precision:?}");
                }
            }
        }
    }
}
