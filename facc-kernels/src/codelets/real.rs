//! The pass between the caller's spectrum of 2n real samples and the complex transform of their n pairs.

use super::{GAINS, Gains, Layout, codelet};
use crate::expression::{Complex, Graph, Lanes, Value};

/// A vector of bins, going up from bin `k` or down from bin `gap - k`. Each array starts at bin one.
/// As a layout of a spectrum, `Reversed` is two arrays of which the imaginary one runs backwards.
#[derive(Clone, Copy)]
struct Bins {
    lanes: Lanes,
    layout: Layout,
    array: &'static str,
    falling: bool,
}

impl Bins {
    /// Where each of the two vectors is, and whether it is backwards in memory.
    fn places(self) -> [(String, bool); 2] {
        let (count, Bins { array, falling, .. }) = (self.lanes.count, self);
        let low = if falling {
            format!("(gap - k - {count})")
        } else {
            "(k - 1)".into()
        };
        match self.layout {
            Layout::Pairs if count == 1 => {
                [0, 1].map(|part| (format!("{array} + 2 * {low} + {part}"), false))
            }
            Layout::Pairs => [falling, !falling].map(|is_upper| {
                (
                    format!("{array} + 2 * {low} + {}", count * usize::from(is_upper)),
                    falling,
                )
            }),
            Layout::Split => ["re", "im"].map(|lane| (format!("{lane} + {low}"), falling)),
            Layout::Reversed => [
                (format!("re + {low}"), falling),
                (format!("im - {low} - {}", count - 1), !falling),
            ],
        }
    }

    fn turn(self, graph: &mut Graph, value: Value, backwards: bool) -> Value {
        self.lanes.permute(graph, value, |lane| {
            if backwards {
                lane ^ (self.lanes.count - 2)
            } else {
                lane
            }
        })
    }

    fn load(self, graph: &mut Graph) -> Complex {
        let [a, b] = self.places().map(|(address, backwards)| {
            let value = graph.load(address);
            match self.layout {
                Layout::Pairs => self.turn(graph, value, backwards),
                _ => self.lanes.arrange(graph, value, backwards),
            }
        });
        if self.layout == Layout::Pairs {
            self.lanes.unzip(graph, [a, b])
        } else {
            Complex::Split(a, b)
        }
    }

    fn store(self, graph: &mut Graph, x: Complex) {
        let values = if self.layout == Layout::Pairs {
            self.lanes.zip(graph, x).to_vec()
        } else {
            x.parts()
        };
        for ((address, backwards), value) in self.places().into_iter().zip(values) {
            let value = match self.layout {
                Layout::Pairs => self.turn(graph, value, backwards),
                _ => self.lanes.restore(graph, value, backwards),
            };
            graph.store(address, value);
        }
    }
}

/// From the pairs' transform in `work` to the spectrum, or if `back` the other way, which is the same between
/// conjugates. With `c` the conjugate of bin `n - k`, bin `k` becomes
/// `c + w (x - c)`. The last vectors may cross the middle, so the two sides must be apart.
pub(crate) fn tangle(name: &str, lanes: Lanes, layout: Layout, back: bool) -> String {
    let mut graph = lanes.graph();
    let spectrum = |falling: bool| Bins {
        lanes,
        layout,
        array: "re",
        falling,
    };
    let pairs = |falling: bool| Bins {
        lanes,
        layout: Layout::Pairs,
        array: "work",
        falling,
    };
    let (before, after) = if back {
        (Gains::Given, Gains::One)
    } else {
        (Gains::One, Gains::Given)
    };
    let [x, mirrored] = [false, true].map(|falling| {
        let bins = if back {
            spectrum(falling)
        } else {
            pairs(falling)
        }
        .load(&mut graph);
        before.apply(&mut graph, bins, GAINS)
    });
    let c = graph.conjugate(mirrored);
    let [cos, sin] = [0, lanes.count].map(|part| graph.load(format!("w + 2 * (k - 1) + {part}")));
    let difference = graph.sub(x, c);
    let turned = graph.times(difference, cos, sin);
    let (low, high) = (graph.add(c, turned), graph.sub(x, turned));
    for (falling, bins) in [(false, low), (true, graph.conjugate(high))] {
        let bins = after.apply(&mut graph, bins, GAINS);
        if back {
            pairs(falling)
        } else {
            spectrum(falling)
        }
        .store(&mut graph, bins);
    }
    let head = format!(
        "const REAL *w = pass->table;\nfor (size_t k = 1; k <= gap / 2; k += {}) {{",
        lanes.count
    );
    codelet(name, &[&head], &graph)
}
