//! The pass between the spectrum of 2n real samples and the complex transform of their n pairs.
//!
//! With `x` as bin `k` of one side, `c` as the conjugate of its bin `n - k`, and `w` from a table, bin `k` of the other
//! side is `c + w (x - c)`. The two directions differ only by conjugates, which the gains and the table supply.

use super::{GainNames, Gains, Layout, codelet};
use crate::expression::{Complex, Direction, Graph, Lanes, Value};

/// Which way the pass goes.
#[derive(Clone, Copy)]
pub(crate) enum RealPass {
    /// From the transform of the pairs, in `work`, to the caller's spectrum.
    Untangle,
    /// From the caller's spectrum to the transform of the pairs.
    Tangle,
}

impl RealPass {
    pub fn name(self) -> &'static str {
        match self {
            RealPass::Untangle => "untangle",
            RealPass::Tangle => "tangle",
        }
    }
}

/// The C function of the pass. It works from both ends of the bins towards the middle. The last vectors may cross the
/// middle, so the input and the output must not overlap.
pub(crate) fn real_pass(name: &str, lanes: Lanes, layout: Layout, pass: RealPass) -> String {
    let spectrum = Bins {
        lanes,
        layout,
        array: "re",
        gains: Gains::Given,
    };
    let pairs = Bins {
        lanes,
        layout: Layout::Pairs,
        array: "work",
        gains: Gains::One,
    };
    let (input, output) = match pass {
        RealPass::Untangle => (pairs, spectrum),
        RealPass::Tangle => (spectrum, pairs),
    };

    let mut graph = lanes.graph();
    let x = input.load(&mut graph, Direction::Forwards);
    let mirrored = input.load(&mut graph, Direction::Backwards);
    let c = graph.conjugate(mirrored);
    let cos = graph.load("w + 2 * (k - 1) + 0".to_owned());
    let sin = graph.load(format!("w + 2 * (k - 1) + {}", lanes.count));

    let difference = graph.sub(x, c);
    let twiddled = graph.times(difference, cos, sin);
    let low = graph.add(c, twiddled);
    let high = graph.sub(x, twiddled);
    let high = graph.conjugate(high);
    output.store(&mut graph, low, Direction::Forwards);
    output.store(&mut graph, high, Direction::Backwards);

    let head = format!(
        "const REAL *w = pass->table;\nfor (size_t k = 1; k <= gap / 2; k += {}) {{",
        lanes.count
    );
    codelet(name, &[&head], &graph)
}

/// The same pass for a spectrum of pairs, which it keeps packed. That saves the shuffles to split vectors and back.
///
/// For each vector of bins, the table has the real part of `w - 1` in both lanes of each pair, and then its imaginary part,
/// negated in the first lane.
pub(crate) fn packed_real_pass(name: &str, lanes: Lanes, pass: RealPass, gains: Gains) -> String {
    let (input, output, before, after) = match pass {
        RealPass::Untangle => ("work", "re", Gains::One, gains),
        RealPass::Tangle => ("re", "work", gains, Gains::One),
    };
    let pairs = lanes.pairs();
    let low_place = |array| format!("{array} + 2 * (k - 1)");
    let high_place = |array| format!("{array} + 2 * (gap - k - {pairs})");
    let backwards = |lane| lane ^ (lanes.count - 2);

    let mut graph = lanes.graph();
    let x = graph.load(low_place(input));
    let mirrored = graph.load(high_place(input));
    let mirrored = lanes.permute(&mut graph, mirrored, backwards);
    let x = before.apply(&mut graph, Complex::Packed(x), GainNames::OF_PASS);
    let mirrored = before.apply(&mut graph, Complex::Packed(mirrored), GainNames::OF_PASS);
    let cos = graph.load("w + 4 * (k - 1)".to_owned());
    let sin = graph.load(format!("w + 4 * (k - 1) + {}", lanes.count));

    let c = graph.conjugate(mirrored);
    let difference = graph.sub(x, c);
    let twiddled = graph.times_signed(difference.parts()[0], cos, sin);
    let low = graph.add(x, twiddled);
    let conjugate = graph.conjugate(twiddled);
    let high = graph.sub(mirrored, conjugate);

    let low = after.apply(&mut graph, low, GainNames::OF_PASS).parts()[0];
    let high = after.apply(&mut graph, high, GainNames::OF_PASS).parts()[0];
    let high = lanes.permute(&mut graph, high, backwards);
    graph.store(low_place(output), low);
    graph.store(high_place(output), high);

    let head =
        format!("const REAL *w = pass->table;\nfor (size_t k = 1; k <= gap / 2; k += {pairs}) {{");
    codelet(name, &[&head], &graph)
}

/// One side of the pass. Each of its arrays starts at bin one. A vector of bins goes forwards from bin `k`, or
/// backwards from bin `gap - k`.
#[derive(Clone, Copy)]
struct Bins {
    lanes: Lanes,
    /// For a spectrum, `Reversed` means two arrays of which the imaginary one runs backwards.
    layout: Layout,
    /// The name of the array, if there is only one.
    array: &'static str,
    gains: Gains,
}

/// Where a vector lies, and which way its bins run in memory.
type Place = (String, Direction);

impl Bins {
    /// The places of the two vectors that hold one vector of complex bins.
    fn places(self, direction: Direction) -> [Place; 2] {
        let count = self.lanes.count;
        let array = self.array;
        let (lowest, [first, second]) = match direction {
            Direction::Forwards => ("(k - 1)".to_owned(), [0, count]),
            Direction::Backwards => (format!("(gap - k - {count})"), [count, 0]),
        };

        match self.layout {
            Layout::Pairs if count == 1 => [
                (format!("{array} + 2 * {lowest} + 0"), Direction::Forwards),
                (format!("{array} + 2 * {lowest} + 1"), Direction::Forwards),
            ],
            Layout::Pairs => [
                (format!("{array} + 2 * {lowest} + {first}"), direction),
                (format!("{array} + 2 * {lowest} + {second}"), direction),
            ],
            Layout::Split => [
                (format!("re + {lowest}"), direction),
                (format!("im + {lowest}"), direction),
            ],
            Layout::Reversed => [
                (format!("re + {lowest}"), direction),
                (
                    format!("im - {lowest} - {}", count - 1),
                    direction.opposite(),
                ),
            ],
        }
    }

    fn load(self, graph: &mut Graph, direction: Direction) -> Complex {
        let [first, second] = self.places(direction);
        let first = self.load_vector(graph, first);
        let second = self.load_vector(graph, second);

        let bins = match self.layout {
            Layout::Pairs => self.lanes.unzip(graph, first, second),
            _ => Complex::Split(first, second),
        };
        self.gains.apply(graph, bins, GainNames::OF_PASS)
    }

    fn load_vector(self, graph: &mut Graph, (address, direction): Place) -> Value {
        let value = graph.load(address);
        match self.layout {
            Layout::Pairs => self.orient_pairs(graph, value, direction),
            _ => self.lanes.arrange(graph, value, direction),
        }
    }

    fn store(self, graph: &mut Graph, bins: Complex, direction: Direction) {
        let bins = self.gains.apply(graph, bins, GainNames::OF_PASS);
        let values = match self.layout {
            Layout::Pairs => self.lanes.zip(graph, bins).to_vec(),
            _ => bins.parts(),
        };

        for ((address, direction), value) in self.places(direction).into_iter().zip(values) {
            let value = match self.layout {
                Layout::Pairs => self.orient_pairs(graph, value, direction),
                _ => self.lanes.restore(graph, value, direction),
            };
            graph.store(address, value);
        }
    }

    /// Reverses the complex numbers of a packed vector, if they run backwards.
    fn orient_pairs(self, graph: &mut Graph, value: Value, direction: Direction) -> Value {
        let flipped_bits = match direction {
            Direction::Forwards => 0,
            Direction::Backwards => self.lanes.count - 2,
        };
        self.lanes.permute(graph, value, |lane| lane ^ flipped_bits)
    }
}
