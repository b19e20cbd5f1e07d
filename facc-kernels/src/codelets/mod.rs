//! Each kind of generated function, as a graph of arithmetic inside its loops.
//!
//! The order in which nodes are added to a graph decides the names of the temporaries and breaks the scheduler's ties.
//! Reordering two calls that take the graph therefore changes the generated C.

mod lines;
mod passes;
mod product;
mod real;
mod whole;

pub(crate) use lines::{columns, rows};
pub(crate) use passes::{Side, has_pass, pass};
pub(crate) use product::product;
pub(crate) use real::{RealPass, packed_real_pass, real_pass};
pub(crate) use whole::{has_whole, whole};

use crate::expression::{Complex, Graph, Node, statements};
use std::collections::BTreeSet;

/// How the caller keeps complex numbers. The values are those of `facc_layout`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Layout {
    /// Interleaved.
    Pairs,
    /// In two arrays.
    Split,
    /// Interleaved, in bit-reversed order.
    Reversed,
}

impl Layout {
    /// Every layout, in the order of their values.
    pub const ALL: [Layout; 3] = [Layout::Pairs, Layout::Split, Layout::Reversed];

    pub(crate) fn name(self) -> &'static str {
        match self {
            Layout::Pairs => "pairs",
            Layout::Split => "split",
            Layout::Reversed => "reversed",
        }
    }
}

/// A property that the input and the output of a transform each have.
#[derive(Clone, Copy, PartialEq)]
pub(crate) struct Sides<T> {
    pub input: T,
    pub output: T,
}

impl<T: Copy> Sides<T> {
    pub fn both(value: T) -> Sides<T> {
        Sides {
            input: value,
            output: value,
        }
    }
}

/// What the real and imaginary parts of the caller's numbers are multiplied by, on the way in or out.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Gains {
    One,
    /// Both parts have the gain of the real part, which is known only at run time.
    Scale,
    /// Each part has a gain that is known only at run time.
    Given,
}

/// The C expressions for gains that are known only at run time.
#[derive(Clone, Copy)]
struct GainNames {
    /// A vector in which the two gains alternate.
    packed: &'static str,
    re: &'static str,
    im: &'static str,
}

impl GainNames {
    /// The one pair of gains of a pass, from `DECLARATIONS`.
    const OF_PASS: GainNames = GainNames {
        packed: "both_gains",
        re: "re_gain",
        im: "im_gain",
    };
    /// The first of two pairs in the array `g`.
    const BEFORE: GainNames = GainNames {
        packed: "before",
        re: "ALL(g[0])",
        im: "ALL(g[1])",
    };
    /// The second of two pairs in the array `g`.
    const AFTER: GainNames = GainNames {
        packed: "after",
        re: "ALL(g[2])",
        im: "ALL(g[3])",
    };
}

impl Gains {
    fn apply(self, graph: &mut Graph, x: Complex, names: GainNames) -> Complex {
        let packed = graph.put(Node::Parameter(names.packed.into()));
        let re = graph.put(Node::Parameter(names.re.into()));
        let im = graph.put(Node::Parameter(names.im.into()));

        match (self, x) {
            (Gains::One, _) => x,
            (Gains::Scale, Complex::Packed(_)) => graph.weigh(x, Complex::Packed(re)),
            (Gains::Scale, Complex::Split(..)) => graph.weigh(x, Complex::Split(re, re)),
            (Gains::Given, Complex::Packed(_)) => graph.weigh(x, Complex::Packed(packed)),
            (Gains::Given, Complex::Split(..)) => graph.weigh(x, Complex::Split(re, im)),
        }
    }

    fn apply_to_all(self, graph: &mut Graph, numbers: &mut [Complex], names: GainNames) {
        for number in numbers {
            *number = self.apply(graph, *number, names);
        }
    }
}

/// Reverses the bits of an index below `count`, which is a power of two.
fn reverse_bits(index: usize, count: usize) -> usize {
    index
        .reverse_bits()
        .checked_shr(usize::BITS - count.ilog2())
        .unwrap_or(0)
}

/// The variables that a codelet may use, each after the word in its body that calls for it.
const DECLARATIONS: [(&str, &str); 16] = [
    ("count", "const size_t count = pass->count"),
    ("stride", "const size_t stride = pass->stride"),
    ("gap", "const size_t gap = pass->gap"),
    ("fetches", "const size_t fetches = pass->fetches"),
    ("entry", "const unsigned *entry = pass->table"),
    ("reversed", "const unsigned *reversed = pass->reversed"),
    ("work", "REAL *work = scratch"),
    ("re", "REAL *re = real"),
    ("upper", "REAL *upper = re + pass->half"),
    ("step", "size_t step = pass->step"),
    ("steps", "const size_t steps = pass->steps"),
    ("im", "REAL *im = imaginary"),
    (
        "both_gains",
        "const VECTOR both_gains = PAIR_AT((const REAL *)gains)",
    ),
    (
        "re_gain",
        "const VECTOR re_gain = ALL(((const REAL *)gains)[0])",
    ),
    (
        "im_gain",
        "const VECTOR im_gain = ALL(((const REAL *)gains)[1])",
    ),
    ("SAMPLE", "START_SAMPLES"),
];

/// A `facc_codelet` that runs the graph within nested loops, whose heads are given from the outermost in.
fn codelet(name: &str, loop_heads: &[&str], graph: &Graph) -> String {
    let body = nest(loop_heads, graph);
    let words: BTreeSet<&str> = body
        .split(|c: char| !c.is_ascii_alphabetic() && c != '_')
        .collect();

    let mut declarations = String::new();
    for (word, declaration) in DECLARATIONS {
        if words.contains(word) {
            declarations += &format!("    {declaration};\n");
        }
    }

    let result = if words.contains("SAMPLE") {
        "PEAK()"
    } else {
        "0"
    };
    format!(
        "CODELET uint32_t NAME({name})(const facc_pass *pass, void *scratch, void *real, void *imaginary, const void *gains)\n\
         {{\n{declarations}{body}    return {result};\n}}\n\n"
    )
}

fn nest(loop_heads: &[&str], graph: &Graph) -> String {
    let mut text = String::new();
    let mut indent = 4;
    for head in loop_heads {
        for line in head.lines() {
            text += &format!("{:indent$}{line}\n", "");
        }
        indent += 4;
    }

    text += &statements(graph, indent);
    for _ in loop_heads {
        indent -= 4;
        text += &format!("{:indent$}}}\n", "");
    }
    text
}
