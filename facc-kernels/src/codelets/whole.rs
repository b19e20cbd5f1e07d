//! A small transform that stays in registers, and has no loop.
//!
//! Most sizes are taken as a table: the kernel transforms the columns, multiplies by twiddles, transposes, and
//! transforms the columns again. Sizes that are too short for that use Stockham's algorithm.

use super::{GainNames, Gains, Layout, Sides, reverse_bits};
use crate::expression::{Complex, Graph, Lanes, Value, dft, root, statements};

/// Whether [`whole`] can generate such a kernel.
pub(crate) fn has_whole(lanes: Lanes, points: usize, layouts: Sides<Layout>) -> bool {
    (table_rows(lanes, points).is_some() || is_short(lanes, points))
        && allows_layout(lanes, points, layouts.input)
        && allows_layout(lanes, points, layouts.output)
}

fn allows_layout(lanes: Lanes, points: usize, layout: Layout) -> bool {
    match layout {
        Layout::Pairs => true,
        Layout::Split => points % lanes.count == 0,
        Layout::Reversed => points.is_power_of_two() && lanes.count > 1 && !is_short(lanes, points),
    }
}

/// The rows of the squarest table that these vectors can make of the points.
fn table_rows(lanes: Lanes, points: usize) -> Option<usize> {
    let pairs = lanes.pairs();
    if pairs == 1 {
        return Some(points);
    }
    (1..=points)
        .filter(|rows| rows % pairs == 0 && points % (rows * pairs) == 0)
        .min_by_key(|rows| rows + points / rows)
}

/// Whether the points are two or four vectors, and those are too few to make a square.
fn is_short(lanes: Lanes, points: usize) -> bool {
    let pairs = lanes.pairs();
    pairs > 4 && (points == 2 * pairs || points == 4 * pairs)
}

/// The C function of a whole kernel, which is a `facc_fused`.
pub(crate) fn whole(
    name: &str,
    lanes: Lanes,
    points: usize,
    layouts: Sides<Layout>,
    gains: Sides<Gains>,
    is_inverse: bool,
) -> String {
    let mut kernel = Builder {
        graph: lanes.graph(),
        lanes,
        points,
        rotation: if is_inverse { points - 1 } else { 1 },
    };
    kernel.graph.check = Some("if (!IS_WITHIN(call->window)) return 0;");

    let mut x = kernel.load(layouts.input);
    gains
        .input
        .apply_to_all(&mut kernel.graph, &mut x, GainNames::BEFORE);
    let mut y = match table_rows(lanes, points) {
        Some(rows) => kernel.transform_table(&x, rows),
        None => kernel.stockham(x),
    };
    gains
        .output
        .apply_to_all(&mut kernel.graph, &mut y, GainNames::AFTER);
    kernel.store(&y, layouts.output);

    let packed_gains = if lanes.count == 1 {
        ""
    } else {
        "    const VECTOR before = PAIR_AT(g), after = PAIR_AT(g + 2);\n"
    };
    let statements = statements(&kernel.graph, 4);
    format!(
        "FUNCTION int NAME({name})(const void *state, const void *input, void *output, facc_call *call)
{{
    const REAL *x = input, *x_im = call->input_im, *g = (const REAL *)&call->gains;
    REAL *y = output, *y_im = call->output_im;
{packed_gains}    START_SAMPLES;
{statements}    return 1;
}}

"
    )
}

struct Builder {
    graph: Graph,
    lanes: Lanes,
    points: usize,
    /// The transform's root of unity is the forward one to this power.
    rotation: usize,
}

impl Builder {
    /// Loads the input as packed vectors in natural order, or as split numbers if there are no vectors.
    fn load(&mut self, layout: Layout) -> Vec<Complex> {
        let vectors = match layout {
            Layout::Pairs => self.load_pairs(),
            Layout::Split => self.load_split(),
            Layout::Reversed => {
                let scrambled = self.load_pairs();
                self.bit_reverse(&scrambled)
            }
        };

        if self.lanes.count == 1 {
            vectors
                .chunks(2)
                .map(|parts| Complex::Split(parts[0], parts[1]))
                .collect()
        } else {
            vectors.into_iter().map(Complex::Packed).collect()
        }
    }

    fn load_pairs(&mut self) -> Vec<Value> {
        let mut vectors = Vec::new();
        for start in (0..2 * self.points).step_by(self.lanes.count) {
            vectors.push(self.graph.sample(format!("x + {start}")));
        }
        vectors
    }

    /// Loads from two arrays, and interleaves them.
    fn load_split(&mut self) -> Vec<Value> {
        let count = self.lanes.count;
        let mut vectors = Vec::new();
        for start in (0..self.points).step_by(count) {
            let re = self.graph.sample(format!("x + {start}"));
            let im = self.graph.sample(format!("x_im + {start}"));
            if count == 1 {
                vectors.extend([re, im]);
                continue;
            }

            for half in 0..2 {
                let picks = (0..count).map(|lane| lane % 2 * count + (half * count + lane) / 2);
                vectors.push(self.graph.shuffle(re, im, picks));
            }
        }
        vectors
    }

    fn store(&mut self, bins: &[Complex], layout: Layout) {
        let vectors: Vec<Value> = bins.iter().copied().flat_map(Complex::parts).collect();
        match layout {
            Layout::Pairs => self.store_pairs(&vectors),
            Layout::Split => self.store_split(&vectors),
            Layout::Reversed => {
                let scrambled = self.bit_reverse(&vectors);
                self.store_pairs(&scrambled);
            }
        }
    }

    fn store_pairs(&mut self, vectors: &[Value]) {
        for (index, &value) in vectors.iter().enumerate() {
            self.graph
                .store(format!("y + {}", index * self.lanes.count), value);
        }
    }

    fn store_split(&mut self, vectors: &[Value]) {
        let count = self.lanes.count;
        for (index, two) in vectors.chunks(2).enumerate() {
            for (part, array) in ["y", "y_im"].into_iter().enumerate() {
                let value = if count == 1 {
                    two[part]
                } else {
                    self.graph
                        .shuffle(two[0], two[1], (0..count).map(|lane| 2 * lane + part))
                };
                self.graph
                    .store(format!("{array} + {}", index * count), value);
            }
        }
    }

    /// Puts packed vectors into bit-reversed order. That swaps the bits of an index that count lanes with its highest
    /// bits, which is a transposition, and reverses the bits in the middle.
    fn bit_reverse(&mut self, vectors: &[Value]) -> Vec<Value> {
        let pairs = self.lanes.pairs();
        let middles = vectors.len() / pairs;

        let mut result = vectors.to_vec();
        for middle in 0..middles {
            let square: Vec<Value> = (0..pairs)
                .map(|row| vectors[reverse_bits(row, pairs) * middles + middle])
                .collect();
            let transposed = self.lanes.transpose(&mut self.graph, &square, 2);
            for (row, value) in transposed.into_iter().enumerate() {
                result[reverse_bits(row, pairs) * middles + reverse_bits(middle, middles)] = value;
            }
        }
        result
    }

    /// Transforms one column of a table that is `width` vectors wide.
    fn transform_column(&mut self, table: &[Complex], column: usize, width: usize) -> Vec<Complex> {
        let inputs: Vec<Complex> = table[column..].iter().copied().step_by(width).collect();
        dft(&mut self.graph, &inputs, self.rotation)
    }

    /// Multiplies each number of a packed vector by the transform's root to the `power` of the number's place.
    fn twiddle(&mut self, x: Complex, power: impl Fn(usize) -> usize) -> Value {
        let mut cosines = Vec::new();
        let mut sines = Vec::new();
        for lane in 0..self.lanes.count {
            let (cos, sin) = root(self.rotation * power(lane / 2), self.points);
            cosines.push(cos);
            sines.push(sin);
        }

        let cos = self.graph.constant(&cosines);
        let sin = self.graph.constant(&sines);
        self.graph.times(x, cos, sin).parts()[0]
    }

    fn transform_table(&mut self, x: &[Complex], rows: usize) -> Vec<Complex> {
        let pairs = self.lanes.pairs();
        if pairs == 1 {
            return dft(&mut self.graph, x, self.rotation);
        }

        let width = x.len() / rows;
        let mut transposed_columns = vec![Vec::new(); rows / pairs];
        for column in 0..width {
            let bins = self.transform_column(x, column, width);
            self.graph.total(bins[0]);

            let mut twiddled = Vec::new();
            for (k, bin) in bins.into_iter().enumerate() {
                twiddled.push(self.twiddle(bin, |place| k * (column * pairs + place)));
            }
            for (square, target) in twiddled.chunks(pairs).zip(&mut transposed_columns) {
                let transposed = self.lanes.transpose(&mut self.graph, square, 2);
                target.extend(transposed.into_iter().map(Complex::Packed));
            }
        }

        let mut columns = Vec::new();
        for column in &transposed_columns {
            columns.push(dft(&mut self.graph, column, self.rotation));
        }
        (0..x.len())
            .map(|index| columns[index % columns.len()][index / columns.len()])
            .collect()
    }

    /// Stockham's algorithm: each stage works across the vectors, and then moves its digit into the lanes.
    fn stockham(&mut self, mut x: Vec<Complex>) -> Vec<Complex> {
        let pairs = self.lanes.pairs();
        // The product of the radices of the stages so far.
        let mut done = 1;
        while done < self.points {
            let radix = x.len().min(self.points / done);
            let width = x.len() / radix;

            let mut series = vec![Vec::new(); radix];
            for column in 0..width {
                let bins = self.transform_column(&x, column, width);
                if done == 1 {
                    self.graph.total(bins[0]);
                }
                for (k, bin) in bins.into_iter().enumerate() {
                    series[k].push(
                        self.twiddle(bin, |place| k * ((column * pairs + place) / done * done)),
                    );
                }
            }

            x = self
                .interleave(&series, done)
                .into_iter()
                .map(Complex::Packed)
                .collect();
            done *= radix;
        }
        x
    }

    /// Takes `run` complex numbers from each series of vectors in turn.
    fn interleave(&mut self, series: &[Vec<Value>], run: usize) -> Vec<Value> {
        let count = self.lanes.count;
        let width = 2 * run;
        if width >= count {
            return interleave_vectors(series, width / count);
        }

        // Runs that are shorter than a vector are merged two series at a time, which doubles their length.
        let mut merged = Vec::new();
        for two in series.chunks(2) {
            let mut vectors = Vec::new();
            for (&a, &b) in two[0].iter().zip(&two[1]) {
                for start in [0, count] {
                    let picks = (start..start + count)
                        .map(|at| at / width % 2 * count + at / width / 2 * width + at % width);
                    vectors.push(self.graph.shuffle(a, b, picks));
                }
            }
            merged.push(vectors);
        }

        if merged.len() == 1 {
            merged.remove(0)
        } else {
            self.interleave(&merged, 2 * run)
        }
    }
}

/// Takes `run` vectors from each series in turn.
fn interleave_vectors(series: &[Vec<Value>], run: usize) -> Vec<Value> {
    let mut vectors = Vec::new();
    for turn in 0..series[0].len() / run {
        for one in series {
            vectors.extend(&one[turn * run..][..run]);
        }
    }
    vectors
}
