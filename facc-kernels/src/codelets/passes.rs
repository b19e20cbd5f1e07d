//! The passes of a plan.
//!
//! Scratch holds *blocks*: a vector of real parts, and then one of imaginary parts. The first pass has no twiddles, and
//! transposes the caller's numbers into blocks in digit-reversed order. The others then need no shuffle until the last
//! writes the caller's layout.

use super::{GainNames, Gains, Layout, codelet, reverse_bits};
use crate::abi::Role;
use crate::expression::{Complex, Direction, Graph, Lanes, Value, dft};
use crate::text::list;

const TWIDDLES: &str = "const REAL *w = pass->table;";

/// How many bytes ahead a pass asks for its twiddles.
const AHEAD: usize = 8192;
const CACHE_LINE: usize = 64;

/// Whether [`pass`] can generate such a codelet.
pub(crate) fn has_pass(lanes: Lanes, role: Role, radix: usize, layout: Layout) -> bool {
    match (role, layout) {
        (_, Layout::Pairs) => true,
        (Role::Middle | Role::Whole, _) => false,
        (Role::First, _) if radix % lanes.count != 0 => false,
        (_, Layout::Split) => true,
        (_, Layout::Reversed) => {
            lanes.count > 1 && radix.is_power_of_two() && radix >= lanes.pairs()
        }
    }
}

/// What a first or a last pass knows of the caller's side.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) struct Side {
    pub layout: Layout,
    pub gains: Gains,
    /// Whether the transform is an inverse. Scratch then has the real and the imaginary parts in each other's places,
    /// on which the forward butterflies of the later passes compute the inverse.
    pub is_inverse: bool,
    /// Whether the vectors in scratch have their numbers in natural order, and not in that of [`Lanes::order`]. Split
    /// arrays can then be written without a shuffle.
    pub has_natural_lanes: bool,
}

impl Side {
    /// The side of a codelet that serves every call in this layout.
    pub fn general(layout: Layout) -> Side {
        Side {
            layout,
            gains: Gains::Given,
            is_inverse: false,
            has_natural_lanes: false,
        }
    }
}

/// The C function of one pass. A middle pass takes no notice of the side.
pub(crate) fn pass(name: &str, lanes: Lanes, role: Role, radix: usize, side: Side) -> String {
    let pass = Builder {
        graph: lanes.graph(),
        lanes,
        radix,
        side,
    };
    match role {
        Role::First => pass.first(name),
        Role::Middle => pass.middle(name),
        Role::Last | Role::Whole => pass.last(name),
    }
}

struct Builder {
    graph: Graph,
    lanes: Lanes,
    radix: usize,
    side: Side,
}

impl Builder {
    /// Each turn of the loop transforms one vector of columns of the input. The pass's table has an entry for each
    /// packed vector: its first column, and then the place in scratch of each of its columns.
    fn first(mut self, name: &str) -> String {
        let Side { layout, gains, .. } = self.side;
        // A split vector has twice the columns of a packed one, so it takes two entries. The second has the lower columns.
        let entries = if layout == Layout::Split && self.lanes.count > 1 {
            2
        } else {
            1
        };

        let mut rows = self.load_rows(layout);
        gains.apply_to_all(&mut self.graph, &mut rows, GainNames::OF_PASS);
        let rotation = if self.side.is_inverse {
            self.radix - 1
        } else {
            1
        };
        let bins = dft(&mut self.graph, &rows, rotation);
        self.graph.total(bins[0]);
        for block in 0..self.radix.div_ceil(self.lanes.count) {
            self.store_block(&bins, block);
        }

        let turns = if entries == 2 {
            "(count + 1) / 2"
        } else {
            "count"
        };
        let entry_length = self.lanes.pairs() + 1;
        let mut head = format!(
            "for (size_t i = {turns}; i; i--, entry += {}) {{\n    const size_t column = entry[{}];",
            entries * entry_length,
            (entries - 1) * entry_length
        );

        // The places are read first, since the compiler must assume that each store changes the table.
        let pairs = self.lanes.pairs();
        for column in 0..entries * pairs {
            let index = (entries - 1 - column / pairs) * entry_length + 1 + column % pairs;
            head += &format!("\n    REAL *const place{column} = work + entry[{index}];");
        }
        codelet(name, &[&head], &self.graph)
    }

    fn load_rows(&mut self, layout: Layout) -> Vec<Complex> {
        let is_scalar = self.lanes.count == 1;
        if layout == Layout::Reversed && !is_scalar {
            return self.load_reversed_rows();
        }

        let mut rows = Vec::new();
        for row in 0..self.radix {
            rows.push(if layout == Layout::Split {
                Complex::Split(self.sample("re", 1, row, 0), self.sample("im", 1, row, 0))
            } else if is_scalar {
                Complex::Split(self.sample("re", 2, row, 0), self.sample("re", 2, row, 1))
            } else {
                Complex::Packed(self.sample("re", 2, row, 0))
            });
        }
        rows
    }

    /// Loads from an array whose points are `spacing` numbers apart.
    fn sample(&mut self, array: &str, spacing: usize, row: usize, offset: usize) -> Value {
        self.graph.sample(format!(
            "{array} + {spacing} * column + {} * gap + {offset}",
            spacing * row
        ))
    }

    /// In bit-reversed order the inputs of one butterfly are neighbours, so the rows come from transposing squares.
    fn load_reversed_rows(&mut self) -> Vec<Complex> {
        let pairs = self.lanes.pairs();
        let mut scrambled = Vec::new();
        for start in (0..self.radix).step_by(pairs) {
            let mut columns = Vec::new();
            for column in 0..pairs {
                let address = format!(
                    "re + 2 * (size_t)reversed[column + {column}] + {}",
                    2 * start
                );
                columns.push(self.graph.sample(address));
            }
            scrambled.extend(self.lanes.transpose(&mut self.graph, &columns, 2));
        }

        (0..self.radix)
            .map(|row| Complex::Packed(scrambled[reverse_bits(row, self.radix)]))
            .collect()
    }

    /// Transposes one block of bins, so that each column's bins lie in vectors of their own, and stores them.
    fn store_block(&mut self, bins: &[Complex], block: usize) {
        let is_packed = matches!(bins[0], Complex::Packed(_));
        let slots = if self.side.has_natural_lanes {
            (0..self.lanes.count).collect()
        } else {
            self.lanes.order()
        };

        for part in 0..bins[0].parts().len() {
            let mut square = Vec::new();
            for &slot in &slots {
                square.push(bins[self.bin_in_slot(block, slot)].parts()[part]);
            }

            let transposed = self.lanes.transpose(&mut self.graph, &square, 1);
            for (lane, value) in transposed.into_iter().enumerate() {
                let (column, part) = if is_packed {
                    (lane / 2, lane % 2)
                } else {
                    (lane, part)
                };
                let offset =
                    (2 * block + (part ^ usize::from(self.side.is_inverse))) * self.lanes.count;
                self.graph.store(format!("place{column} + {offset}"), value);
            }
        }
    }

    /// Which output of a first pass a slot of a block holds. If the outputs do not fill their blocks, the last vector
    /// or half of one repeats some. The runtime's function `held` must agree.
    fn bin_in_slot(&self, block: usize, slot: usize) -> usize {
        let count = self.lanes.count;
        let counts_from_start = if self.radix < count {
            slot < self.lanes.pairs()
        } else {
            (block + 1) * count <= self.radix
        };
        if counts_from_start {
            block * count + slot
        } else {
            self.radix + slot - count
        }
    }

    fn middle(mut self, name: &str) -> String {
        let bins = self.twiddled_butterfly();
        for (k, bin) in bins.into_iter().enumerate() {
            for (part, value) in bin.parts().into_iter().enumerate() {
                self.graph.store(
                    format!("work + {k} * stride + {}", part * self.lanes.count),
                    value,
                );
            }
        }

        let groups = format!(
            "for (size_t group = pass->groups; group; group--, work += {} * stride) {{",
            self.radix - 1
        );
        let blocks = format!(
            "{TWIDDLES}\nfor (size_t i = count; i; i--, {}) {{{}",
            self.next_block(),
            self.fetch_twiddles()
        );
        codelet(name, &[&groups, &blocks], &self.graph)
    }

    fn last(mut self, name: &str) -> String {
        let Side { layout, gains, .. } = self.side;
        let mut bins = self.twiddled_butterfly();
        if self.side.is_inverse {
            for bin in &mut bins {
                *bin = Complex::Split(bin.parts()[1], bin.parts()[0]);
            }
        }
        gains.apply_to_all(&mut self.graph, &mut bins, GainNames::OF_PASS);

        let count = self.lanes.count;
        let next_output = match layout {
            Layout::Pairs => {
                self.store_pairs(&bins);
                "re += step, upper += step, step = steps - step".to_owned()
            }
            Layout::Split => {
                self.store_split(&bins);
                format!("re += {count}, im += {count}")
            }
            Layout::Reversed => {
                self.store_reversed(&bins);
                format!("reversed += {count}")
            }
        };

        let mut head = format!(
            "{TWIDDLES}\nfor (size_t i = count; i; i--, {}, {next_output}) {{{}",
            self.next_block(),
            self.fetch_twiddles()
        );
        if layout == Layout::Reversed {
            for butterfly in 0..count {
                head += &format!(
                    "\n    REAL *const place{butterfly} = re + 2 * (size_t)reversed[{butterfly}];"
                );
            }
        }
        codelet(name, &[&head], &self.graph)
    }

    /// The C that moves on to the next block of scratch, and to its twiddles.
    fn next_block(&self) -> String {
        let block = 2 * self.lanes.count;
        format!("work += {block}, w += {}", block * (self.radix - 1))
    }

    /// The C that asks for the twiddles of a later turn. The processor does not do so early enough by itself.
    fn fetch_twiddles(&self) -> String {
        let bytes = 2 * self.lanes.bytes() * (self.radix - 1);
        if self.lanes.count == 1 || bytes == 0 {
            return String::new();
        }

        let lines = (0..bytes).step_by(CACHE_LINE);
        let fetches = lines.map(|start| format!("FACC_FETCH((const char *)w + {})", AHEAD + start));
        format!("\n    if (fetches)\n        {};", list(fetches))
    }

    /// Loads a block for each input, multiplies all but the first by their twiddles, and transforms them.
    fn twiddled_butterfly(&mut self) -> Vec<Complex> {
        let count = self.lanes.count;
        let mut inputs = Vec::new();
        for j in 0..self.radix {
            let re = self.graph.load(format!("work + {j} * stride + 0"));
            let im = self.graph.load(format!("work + {j} * stride + {count}"));
            let mut input = Complex::Split(re, im);
            if j > 0 {
                let cos = self.graph.load(format!("w + {}", (2 * j - 2) * count));
                let sin = self.graph.load(format!("w + {}", (2 * j - 1) * count));
                input = self.graph.times(input, cos, sin);
            }
            inputs.push(input);
        }
        dft(&mut self.graph, &inputs, 1)
    }

    fn store_pairs(&mut self, bins: &[Complex]) {
        for (k, &bin) in bins.iter().enumerate() {
            let [lower, upper] = self.lanes.zip(&mut self.graph, bin);
            self.graph.store(format!("re + {} * gap", 2 * k), lower);
            self.graph.store(format!("upper + {} * gap", 2 * k), upper);
        }
    }

    fn store_split(&mut self, bins: &[Complex]) {
        for (k, bin) in bins.iter().enumerate() {
            for (array, value) in ["re", "im"].into_iter().zip(bin.parts()) {
                let value = if self.side.has_natural_lanes {
                    value
                } else {
                    self.lanes
                        .restore(&mut self.graph, value, Direction::Forwards)
                };
                self.graph.store(format!("{array} + {k} * gap"), value);
            }
        }
    }

    /// In bit-reversed order the outputs of one butterfly are neighbours, so squares of them are transposed.
    fn store_reversed(&mut self, bins: &[Complex]) {
        let mut scrambled = Vec::new();
        for k in 0..bins.len() {
            scrambled.extend(bins[reverse_bits(k, bins.len())].parts());
        }

        let count = self.lanes.count;
        for (index, square) in scrambled.chunks(count).enumerate() {
            let transposed = self.lanes.transpose(&mut self.graph, square, 1);
            for (butterfly, value) in self.lanes.order().into_iter().zip(transposed) {
                self.graph
                    .store(format!("place{butterfly} + {}", index * count), value);
            }
        }
    }
}
