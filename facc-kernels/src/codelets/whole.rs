//! A small transform that stays in registers: columns, twiddles, a transposition, and columns again.

use super::{Gains, Layout, reverse_bits};
use crate::expression::{Complex, Graph, Lanes, Node, Value, dft, root, statements};

/// The rows of the squarest table that these vectors can make of the points.
fn rows(lanes: Lanes, points: usize) -> Option<usize> {
    let fits = |rows: &usize| {
        rows.is_multiple_of(lanes.pairs()) && points.is_multiple_of(rows * lanes.pairs())
    };
    if lanes.pairs() == 1 {
        Some(points)
    } else {
        (1..=points)
            .filter(fits)
            .min_by_key(|rows| rows + points / rows)
    }
}

/// Whether the points are two or four vectors, and those are too few to make a square.
fn is_short(lanes: Lanes, points: usize) -> bool {
    [2, 4]
        .map(|vectors| vectors * lanes.pairs())
        .contains(&points)
        && lanes.pairs() > 4
}

/// Whether there can be such a kernel.
pub(crate) fn is_whole(lanes: Lanes, points: usize, layouts: [Layout; 2]) -> bool {
    let fits = |layout: Layout| match layout {
        Layout::Pairs => true,
        Layout::Split => points.is_multiple_of(lanes.count),
        Layout::Reversed => points.is_power_of_two() && lanes.count > 1 && !is_short(lanes, points),
    };
    (rows(lanes, points).is_some() || is_short(lanes, points)) && layouts.into_iter().all(fits)
}

/// Reversing an index swaps the bits that count lanes with the highest.
fn reverse(graph: &mut Graph, lanes: Lanes, vectors: &[Value]) -> Vec<Value> {
    let (pairs, middles, mut result) = (
        lanes.pairs(),
        vectors.len() / lanes.pairs(),
        vectors.to_vec(),
    );
    for middle in 0..middles {
        let square: Vec<Value> = (0..pairs)
            .map(|row| vectors[reverse_bits(row, pairs) * middles + middle])
            .collect();
        for (row, value) in lanes.transpose(graph, &square, 2).into_iter().enumerate() {
            result[reverse_bits(row, pairs) * middles + reverse_bits(middle, middles)] = value;
        }
    }
    result
}

fn load(graph: &mut Graph, lanes: Lanes, points: usize, layout: Layout) -> Vec<Value> {
    let count = lanes.count;
    if layout == Layout::Split {
        let zipped = |start: usize| {
            let [re, im] = ["x", "x_im"].map(|lane| graph.sample(format!("{lane} + {start}")));
            let picks = |half: usize| {
                (0..count)
                    .map(|lane| lane % 2 * count + (half * count + lane) / 2)
                    .collect()
            };
            [0, 1].map(|half| {
                if count == 1 {
                    [re, im][half]
                } else {
                    graph.put(Node::Shuffle(re, im, picks(half)))
                }
            })
        };
        return (0..points).step_by(count).flat_map(zipped).collect();
    }
    let vectors: Vec<Value> = (0..2 * points)
        .step_by(count)
        .map(|start| graph.sample(format!("x + {start}")))
        .collect();
    if layout == Layout::Reversed {
        reverse(graph, lanes, &vectors)
    } else {
        vectors
    }
}

fn store(graph: &mut Graph, lanes: Lanes, vectors: Vec<Value>, layout: Layout) {
    let vectors = if layout == Layout::Reversed {
        reverse(graph, lanes, &vectors)
    } else {
        vectors
    };
    for (index, value) in vectors.iter().enumerate() {
        if layout != Layout::Split {
            graph.store(format!("y + {}", index * lanes.count), *value);
            continue;
        }
        let picks = (0..lanes.count).map(|lane| 2 * lane + index % 2).collect();
        let part = if lanes.count == 1 {
            *value
        } else {
            graph.put(Node::Shuffle(
                vectors[index & !1],
                vectors[index | 1],
                picks,
            ))
        };
        graph.store(
            format!("{} + {}", ["y", "y_im"][index % 2], index / 2 * lanes.count),
            part,
        );
    }
}

/// Each number of a vector times the root of unity that `power` gives for its place.
fn twiddle(
    graph: &mut Graph,
    lanes: Lanes,
    x: Complex,
    points: usize,
    power: impl Fn(usize) -> usize,
) -> Value {
    let (cos, sin): (Vec<f64>, Vec<f64>) = (0..lanes.count)
        .map(|lane| root(power(lane / 2), points))
        .unzip();
    let (cos, sin) = (graph.constant(&cos), graph.constant(&sin));
    graph.times(x, cos, sin).parts()[0]
}

/// Takes `run` numbers from each series of vectors in turn.
fn interleave(graph: &mut Graph, lanes: Lanes, series: &[Vec<Value>], run: usize) -> Vec<Value> {
    let (count, width) = (lanes.count, 2 * run);
    if width >= count {
        let each = width / count;
        return (0..series[0].len() / each)
            .flat_map(|i| series.iter().flat_map(move |one| &one[i * each..][..each]))
            .copied()
            .collect();
    }
    let pick = |at: usize| at / width % 2 * count + at / width / 2 * width + at % width;
    let mut zip = |a: Value, b: Value| {
        [0, count].map(|start| {
            graph.put(Node::Shuffle(
                a,
                b,
                (start..start + count).map(pick).collect(),
            ))
        })
    };
    let merged = series.chunks(2).map(|two| {
        two[0]
            .iter()
            .zip(&two[1])
            .flat_map(|(a, b)| zip(*a, *b))
            .collect()
    });
    let mut merged: Vec<Vec<Value>> = merged.collect();
    if merged.len() == 1 {
        merged.remove(0)
    } else {
        interleave(graph, lanes, &merged, 2 * run)
    }
}

/// Stockham's algorithm: each stage works across the vectors, and then moves its digit into the lanes.
fn stockham(graph: &mut Graph, lanes: Lanes, mut x: Vec<Complex>, rotation: usize) -> Vec<Complex> {
    let (points, mut done) = (x.len() * lanes.pairs(), 1);
    while done < points {
        let radix = x.len().min(points / done);
        let (across, mut series) = (x.len() / radix, vec![Vec::new(); radix]);
        for column in 0..across {
            let bins = dft(
                graph,
                &x[column..]
                    .iter()
                    .copied()
                    .step_by(across)
                    .collect::<Vec<_>>(),
                rotation,
            );
            if done == 1 {
                graph.total(bins[0]);
            }
            for (k, bin) in bins.into_iter().enumerate() {
                let power =
                    |place: usize| rotation * k * ((column * lanes.pairs() + place) / done * done);
                series[k].push(twiddle(graph, lanes, bin, points, power));
            }
        }
        x = interleave(graph, lanes, &series, done)
            .into_iter()
            .map(Complex::Packed)
            .collect();
        done *= radix;
    }
    x
}

fn transform(
    graph: &mut Graph,
    lanes: Lanes,
    x: &[Complex],
    rows: usize,
    rotation: usize,
) -> Vec<Complex> {
    let (pairs, points, across) = (lanes.pairs(), x.len() * lanes.pairs(), x.len() / rows);
    if pairs == 1 {
        return dft(graph, x, rotation);
    }
    let mut turned = vec![Vec::new(); rows / pairs];
    for column in 0..across {
        let bins = dft(
            graph,
            &x[column..]
                .iter()
                .copied()
                .step_by(across)
                .collect::<Vec<_>>(),
            rotation,
        );
        graph.total(bins[0]);
        let turn = |(k, bin)| {
            twiddle(graph, lanes, bin, points, |place| {
                rotation * k * (column * pairs + place)
            })
        };
        let twiddled: Vec<Value> = bins.into_iter().enumerate().map(turn).collect();
        for (square, turned) in twiddled.chunks(pairs).zip(&mut turned) {
            turned.extend(
                lanes
                    .transpose(graph, square, 2)
                    .into_iter()
                    .map(Complex::Packed),
            );
        }
    }
    let columns: Vec<Vec<Complex>> = turned
        .iter()
        .map(|column| dft(graph, column, rotation))
        .collect();
    (0..x.len())
        .map(|index| columns[index % columns.len()][index / columns.len()])
        .collect()
}

/// A `facc_fused`, if `is_whole`. An inverse that is known needs no conjugates.
pub(crate) fn whole(
    name: &str,
    lanes: Lanes,
    points: usize,
    layouts: [Layout; 2],
    gains: [Gains; 2],
) -> String {
    let mut graph = lanes.graph();
    graph.check = Some("if (!IS_WITHIN(call->window)) return 0;");
    let (gains, rotation) = if gains == [Gains::Conjugate; 2] {
        ([Gains::One; 2], points - 1)
    } else {
        (gains, 1)
    };
    let vectors = load(&mut graph, lanes, points, layouts[0]);
    let number = |parts: &[Value]| {
        if let [re, im] = *parts {
            Complex::Split(re, im)
        } else {
            Complex::Packed(parts[0])
        }
    };
    let x = vectors
        .chunks(if lanes.count == 1 { 2 } else { 1 })
        .map(number);
    let x: Vec<Complex> = x
        .map(|x| gains[0].apply(&mut graph, x, ["before", "ALL(g[0])", "ALL(g[1])"]))
        .collect();
    let y = match rows(lanes, points) {
        Some(rows) => transform(&mut graph, lanes, &x, rows, rotation),
        None => stockham(&mut graph, lanes, x, rotation),
    };
    let y = y
        .into_iter()
        .flat_map(|y| {
            gains[1]
                .apply(&mut graph, y, ["after", "ALL(g[2])", "ALL(g[3])"])
                .parts()
        })
        .collect();
    store(&mut graph, lanes, y, layouts[1]);
    let packed = if lanes.count == 1 {
        ""
    } else {
        "    const VECTOR before = PAIR_AT(g), after = PAIR_AT(g + 2);\n"
    };
    format!(
        "FUNCTION int NAME({name})(const void *state, const void *input, void *output, facc_call *call)\n{{\n    \
         const REAL *x = input, *x_im = call->input_im, *g = (const REAL *)&call->gains;\n    \
         REAL *y = output, *y_im = call->output_im;\n{packed}    NAME(peak) peak = {{0}};\n    VECTOR poison = {{0}};\n{}    return 1;\n}}\n\n",
        statements(&graph, 4)
    )
}
