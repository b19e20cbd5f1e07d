//! The passes of a plan. The first has no twiddles, and transposes the caller's numbers into blocks in
//! digit-reversed order. The others then need no shuffle until the last writes the caller's layout.

use super::{GAINS, Gains, Layout, codelet, reverse_bits};
use crate::catalogue::Role;
use crate::expression::{Complex, Graph, Lanes, Value, dft};

/// Whether there can be such a codelet.
pub(crate) fn serves(lanes: Lanes, role: Role, radix: usize, layout: Layout) -> bool {
    match (role, layout) {
        (_, Layout::Pairs) => true,
        (Role::Middle | Role::Whole, _) => false,
        (Role::First, _) if !radix.is_multiple_of(lanes.count) => false,
        (_, Layout::Split) => true,
        (_, Layout::Reversed) => {
            lanes.count > 1 && radix.is_power_of_two() && radix >= lanes.pairs()
        }
    }
}

pub(crate) fn pass(
    name: &str,
    lanes: Lanes,
    role: Role,
    radix: usize,
    layout: Layout,
    gains: Gains,
) -> String {
    let (mut graph, step) = (lanes.graph(), 2 * lanes.count);
    if role == Role::First {
        let head = first(&mut graph, lanes, radix, layout, gains);
        return codelet(name, &[&head], &graph);
    }
    let (bins, advance) = (
        twiddled(&mut graph, lanes, radix),
        format!("work += {step}, w += {}", step * (radix - 1)),
    );
    let table = "const REAL *w = pass->table;";
    if role == Role::Middle {
        for (k, bin) in bins.into_iter().enumerate() {
            for (part, value) in bin.parts().into_iter().enumerate() {
                graph.store(
                    format!("work + {k} * stride + {}", part * lanes.count),
                    value,
                );
            }
        }
        let groups = format!(
            "for (size_t group = pass->groups; group; group--, work += {} * stride) {{",
            radix - 1
        );
        return codelet(
            name,
            &[
                &groups,
                &format!("{table}\nfor (size_t i = count; i; i--, {advance}) {{"),
            ],
            &graph,
        );
    }
    let bins: Vec<Complex> = bins
        .into_iter()
        .map(|bin| gains.apply(&mut graph, bin, GAINS))
        .collect();
    let onward = last(&mut graph, lanes, &bins, layout);
    codelet(
        name,
        &[&format!(
            "{table}\nfor (size_t i = count; i; i--, {advance}, {onward}) {{"
        )],
        &graph,
    )
}

/// Which output of a first pass a slot of a block holds: `held` of the runtime.
fn held(lanes: Lanes, radix: usize, block: usize, slot: usize) -> usize {
    let is_early = if radix < lanes.count {
        slot < lanes.pairs()
    } else {
        (block + 1) * lanes.count <= radix
    };
    if is_early {
        block * lanes.count + slot
    } else {
        radix + slot - lanes.count
    }
}

/// Gives the head of the loop. Split vectors take two entries of the table, of which the second has the lower columns.
fn first(graph: &mut Graph, lanes: Lanes, radix: usize, layout: Layout, gains: Gains) -> String {
    let (pairs, is_scalar) = (lanes.pairs(), lanes.count == 1);
    let entries = if layout == Layout::Split && !is_scalar {
        2
    } else {
        1
    };
    let place = |column: usize| {
        format!(
            "entry[{}]",
            (entries - 1 - column / pairs) * (pairs + 1) + 1 + column % pairs
        )
    };
    let mut sample = |lane: &str, spacing: usize, row: usize, part: usize| {
        graph.sample(format!(
            "{lane} + {spacing} * column + {} * gap + {part}",
            spacing * row
        ))
    };
    let rows: Vec<Complex> = match layout {
        Layout::Split => (0..radix)
            .map(|row| Complex::Split(sample("re", 1, row, 0), sample("im", 1, row, 0)))
            .collect(),
        _ if is_scalar => (0..radix)
            .map(|row| Complex::Split(sample("re", 2, row, 0), sample("re", 2, row, 1)))
            .collect(),
        Layout::Pairs => (0..radix)
            .map(|row| Complex::Packed(sample("re", 2, row, 0)))
            .collect(),
        Layout::Reversed => {
            let square = |start: usize| {
                let load = |lane: usize| {
                    graph.sample(format!(
                        "re + 2 * (size_t)reversed[column + {lane}] + {}",
                        2 * start
                    ))
                };
                let columns: Vec<Value> = (0..pairs).map(load).collect();
                lanes.transpose(graph, &columns, 2)
            };
            let scrambled: Vec<Value> = (0..radix).step_by(pairs).flat_map(square).collect();
            (0..radix)
                .map(|row| Complex::Packed(scrambled[reverse_bits(row, radix)]))
                .collect()
        }
    };
    let rows: Vec<Complex> = rows
        .into_iter()
        .map(|row| gains.apply(graph, row, GAINS))
        .collect();
    let bins = dft(graph, &rows, 1);
    graph.total(bins[0]);
    for block in 0..radix.div_ceil(lanes.count) {
        let bins: Vec<Complex> = (0..lanes.count)
            .map(|slot| bins[held(lanes, radix, block, slot)])
            .collect();
        let parts = bins[0].parts().len();
        for part in 0..parts {
            let square: Vec<Value> = lanes
                .order()
                .into_iter()
                .map(|k| bins[k].parts()[part])
                .collect();
            for (lane, value) in lanes.transpose(graph, &square, 1).into_iter().enumerate() {
                let (column, part) = if parts == 1 {
                    (lane / 2, lane % 2)
                } else {
                    (lane, part)
                };
                graph.store(
                    format!(
                        "work + {} + {}",
                        place(column),
                        (2 * block + part) * lanes.count
                    ),
                    value,
                );
            }
        }
    }
    let (turns, length) = (
        if entries == 2 {
            "(count + 1) / 2"
        } else {
            "count"
        },
        pairs + 1,
    );
    format!(
        "for (size_t i = {turns}; i; i--, entry += {}) {{\n    const size_t column = entry[{}];",
        entries * length,
        (entries - 1) * length
    )
}

fn twiddled(graph: &mut Graph, lanes: Lanes, radix: usize) -> Vec<Complex> {
    let input = |j: usize| {
        let [re, im] =
            [0, lanes.count].map(|part| graph.load(format!("work + {j} * stride + {part}")));
        if j == 0 {
            return Complex::Split(re, im);
        }
        let [cos, sin] = [2 * j - 2, 2 * j - 1]
            .map(|vector| graph.load(format!("w + {}", vector * lanes.count)));
        graph.times(Complex::Split(re, im), cos, sin)
    };
    let inputs: Vec<Complex> = (0..radix).map(input).collect();
    dft(graph, &inputs, 1)
}

/// Gives what moves the caller's side on.
fn last(graph: &mut Graph, lanes: Lanes, bins: &[Complex], layout: Layout) -> String {
    let count = lanes.count;
    if layout == Layout::Reversed {
        // Reversed, the outputs of one butterfly are neighbours.
        let scrambled: Vec<Value> = (0..bins.len())
            .flat_map(|k| bins[reverse_bits(k, bins.len())].parts())
            .collect();
        for (index, square) in scrambled.chunks(count).enumerate() {
            for (number, value) in lanes
                .order()
                .into_iter()
                .zip(lanes.transpose(graph, square, 1))
            {
                graph.store(
                    format!("re + 2 * (size_t)reversed[{number}] + {}", index * count),
                    value,
                );
            }
        }
        return format!("reversed += {count}");
    }
    for (k, bin) in bins.iter().enumerate() {
        if layout == Layout::Pairs {
            for (half, value) in lanes.zip(graph, *bin).into_iter().enumerate() {
                graph.store(
                    format!("{} + {} * gap", ["re", "upper"][half], 2 * k),
                    value,
                );
            }
        } else {
            for (lane, value) in ["re", "im"].into_iter().zip(bin.parts()) {
                let value = lanes.restore(graph, value, false);
                graph.store(format!("{lane} + {k} * gap"), value);
            }
        }
    }
    if layout == Layout::Pairs {
        "re += step, upper += step, step = steps - step".into()
    } else {
        format!("re += {count}, im += {count}")
    }
}

/// For a convolution: `count` interleaved numbers at `re` times those of the table, to `work`. There are gains
/// for before the product and for after it. Unless the count is whole vectors, the last one overlaps.
pub(crate) fn product(lanes: Lanes) -> String {
    let mut graph = lanes.graph();
    let mut load = |array: &str| match lanes.count {
        1 => Complex::Split(
            graph.load(format!("{array} + 2 * k")),
            graph.load(format!("{array} + 2 * k + 1")),
        ),
        _ => Complex::Packed(graph.load(format!("{array} + 2 * k"))),
    };
    let (x, factor) = (load("re"), load("w"));
    let [cos, sin] = [0, 1].map(|part| match factor {
        Complex::Split(..) => factor.parts()[part],
        Complex::Packed(both) => lanes.permute(&mut graph, both, |lane| lane & !1 | part),
    });
    let x = Gains::Given.apply(&mut graph, x, GAINS);
    let x = graph.times(x, cos, sin);
    let x = Gains::Given.apply(&mut graph, x, ["after", "ALL(g[2])", "ALL(g[3])"]);
    for (part, value) in x.parts().into_iter().enumerate() {
        graph.store(format!("work + 2 * k + {part}"), value);
    }
    let (pairs, after) = (
        lanes.pairs(),
        if lanes.count == 1 {
            ""
        } else {
            "const VECTOR after = PAIR_AT(g + 2);\n"
        },
    );
    let head = format!(
        "const REAL *w = pass->table, *g = gains;\n{after}for (size_t i = 0; i < count; i += {pairs}) {{\n    \
         const size_t k = i + {pairs} > count ? count - {pairs} : i;"
    );
    codelet("product", &[&head], &graph)
}
