//! Codelets that transform several lines at once, with a line in each pair of lanes.
//!
//! A *line* is one of the transforms of a batch, or a row or a column of a grid. All are of interleaved numbers.

use super::codelet;
use crate::expression::{Complex, Graph, Lanes, Node, Value, dft};

/// Transforms short rows whole and with no scale, from `work` to `re`. Each turn of the loop transposes a vector's worth of rows into the
/// lanes, and back. The rows are `stride` numbers apart in the input, and `gap` in the output.
pub(crate) fn rows(name: &str, lanes: Lanes, points: usize, is_inverse: bool) -> String {
    let pairs = lanes.pairs();
    let mut graph = lanes.graph();

    // Unless the points fill their vectors, the last square overlaps the one before.
    let starts: Vec<usize> = (0..points)
        .step_by(pairs)
        .map(|start| start.min(points - pairs))
        .collect();

    let mut samples = Vec::new();
    for &start in &starts {
        let addresses = (0..pairs).map(|row| format!("work + {row} * stride + {}", 2 * start));
        let square: Vec<Value> = addresses.map(|address| graph.load(address)).collect();
        let columns = lanes.transpose(&mut graph, &square, 2);
        let known = samples.len() - start;
        samples.extend(columns.into_iter().skip(known).map(Complex::Packed));
    }

    let rotation = if is_inverse { points - 1 } else { 1 };
    let bins = dft(&mut graph, &samples, rotation);

    for &start in &starts {
        let columns = &bins[start..start + pairs];
        let square: Vec<Value> = columns.iter().flat_map(|bin| bin.parts()).collect();
        for (row, value) in lanes
            .transpose(&mut graph, &square, 2)
            .into_iter()
            .enumerate()
        {
            graph.store(format!("re + {row} * gap + {}", 2 * start), value);
        }
    }

    let head =
        format!("for (size_t i = count; i; i--, work += {pairs} * stride, re += {pairs} * gap) {{");
    codelet(name, &[&head], &graph)
}

/// One butterfly on each of `count` vectors of neighbouring columns, which need no transposing.
///
/// The inputs are `stride` numbers apart from `work` on. Output zero goes to `im`, and the others lie `gap` apart from
/// `re` on, which may be backwards. If there are twiddles, the table has a cosine and a sine for each input but the first.
pub(crate) fn columns(name: &str, lanes: Lanes, radix: usize, has_twiddles: bool) -> String {
    let mut graph = lanes.graph();
    let mut inputs = Vec::new();
    for j in 0..radix {
        let input = graph.load(format!("work + {j} * stride"));
        inputs.push(if has_twiddles && j > 0 {
            twiddled(&mut graph, input, j - 1)
        } else {
            Complex::Packed(input)
        });
    }

    for (k, bin) in dft(&mut graph, &inputs, 1).into_iter().enumerate() {
        let address = match k {
            0 => "im".to_owned(),
            _ => format!("re + {} * (ptrdiff_t)gap", k - 1),
        };
        graph.store(address, bin.parts()[0]);
    }

    let mut head = String::new();
    if has_twiddles {
        head += "const REAL *table = pass->table;\n";
        for index in 0..radix - 1 {
            head += &format!(
                "const VECTOR cos{index} = ALL(table[{}]), sin{index} = MUL(ALL(table[{}]), PAIRS(-1, 1));\n",
                2 * index,
                2 * index + 1
            );
        }
    }
    head += "for (size_t i = count; i; i--, work += LANES, re += LANES, im += LANES) {";
    codelet(name, &[&head], &graph)
}

fn twiddled(graph: &mut Graph, input: Value, index: usize) -> Complex {
    let cos = graph.put(Node::Parameter(format!("cos{index}")));
    let sin = graph.put(Node::Parameter(format!("sin{index}")));
    graph.times_signed(input, cos, sin)
}
