//! The pointwise product in the middle of a convolution.

use super::{GainNames, Gains, codelet};
use crate::expression::{Complex, Graph, Lanes};

/// Multiplies `count` interleaved numbers at `re` by those of the table, and writes them to `work`.
///
/// There are gains for before the product and for after it. Unless the count is a number of full vectors, the last
/// vector overlaps the one before.
pub(crate) fn product(lanes: Lanes) -> String {
    let mut graph = lanes.graph();
    let x = load(&mut graph, lanes, "re");
    let (cos, sin) = match load(&mut graph, lanes, "w") {
        Complex::Split(cos, sin) => (cos, sin),
        Complex::Packed(both) => {
            let cos = lanes.permute(&mut graph, both, |lane| lane & !1);
            let sin = lanes.permute(&mut graph, both, |lane| lane | 1);
            (cos, sin)
        }
    };

    let x = Gains::Given.apply(&mut graph, x, GainNames::OF_PASS);
    let x = graph.times(x, cos, sin);
    let x = Gains::Given.apply(&mut graph, x, GainNames::AFTER);
    for (part, value) in x.parts().into_iter().enumerate() {
        graph.store(format!("work + 2 * k + {part}"), value);
    }

    let pairs = lanes.pairs();
    let packed_gains = if lanes.count == 1 {
        ""
    } else {
        "const VECTOR after = PAIR_AT(g + 2);\n"
    };
    let head = format!(
        "const REAL *w = pass->table, *g = gains;
{packed_gains}for (size_t i = 0; i < count; i += {pairs}) {{
    const size_t k = i + {pairs} > count ? count - {pairs} : i;"
    );
    codelet("product", &[&head], &graph)
}

fn load(graph: &mut Graph, lanes: Lanes, array: &str) -> Complex {
    let first = graph.load(format!("{array} + 2 * k"));
    if lanes.count == 1 {
        Complex::Split(first, graph.load(format!("{array} + 2 * k + 1")))
    } else {
        Complex::Packed(first)
    }
}
