//! Each kind of generated function, as a graph inside its loop.

mod passes;
mod real;
mod whole;

use crate::expression::{Complex, Graph, Node, statements};
pub(crate) use passes::{pass, product, serves};
pub(crate) use real::tangle;
pub(crate) use whole::{is_whole, whole};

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
    pub(crate) const ALL: [Layout; 3] = [Layout::Pairs, Layout::Split, Layout::Reversed];

    pub(crate) fn name(self) -> &'static str {
        ["pairs", "split", "reversed"][self as usize]
    }
}

/// What the parts of the caller's numbers are multiplied by, on the way in or out.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum Gains {
    One,
    Conjugate,
    /// Known only at run time.
    Given,
}

impl Gains {
    /// `names` are those of the packed vector, the real parts' and the imaginary parts'.
    fn apply(self, graph: &mut Graph, x: Complex, names: [&'static str; 3]) -> Complex {
        let [both, re, im] = names.map(|name| graph.put(Node::Parameter(name)));
        match (self, x) {
            (Gains::One, _) => x,
            (Gains::Conjugate, _) => graph.conjugate(x),
            (Gains::Given, Complex::Packed(_)) => graph.weigh(x, Complex::Packed(both)),
            (Gains::Given, Complex::Split(..)) => graph.weigh(x, Complex::Split(re, im)),
        }
    }
}

const GAINS: [&str; 3] = ["both_gains", "re_gain", "im_gain"];

fn reverse_bits(index: usize, count: usize) -> usize {
    index
        .reverse_bits()
        .checked_shr(usize::BITS - count.ilog2())
        .unwrap_or(0)
}

/// A `facc_codelet`, with only the declarations that its loop uses. `loops` are the heads of nested loops.
fn codelet(name: &str, loops: &[&str], graph: &Graph) -> String {
    const DECLARATIONS: [(&str, &str); 15] = [
        ("count", "const size_t count = pass->count"),
        ("stride", "const size_t stride = pass->stride"),
        ("gap", "const size_t gap = pass->gap"),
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
        ("SAMPLE", "NAME(peak) peak = {0};\n    VECTOR poison = {0}"),
    ];
    let indented = |(depth, head): (usize, &&str)| {
        head.lines()
            .map(|line| format!("{}{line}\n", "    ".repeat(depth + 1)))
            .collect::<String>()
    };
    let mut body: String = loops.iter().enumerate().map(indented).collect();
    body += &statements(graph, 4 * loops.len() + 4);
    body.extend(
        (1..=loops.len())
            .rev()
            .map(|depth| format!("{}}}\n", "    ".repeat(depth))),
    );
    let words: std::collections::BTreeSet<&str> = body
        .split(|c: char| !c.is_ascii_alphabetic() && c != '_')
        .collect();
    let used = DECLARATIONS.iter().filter(|(word, _)| words.contains(word));
    format!(
        "CODELET uint32_t NAME({name})(const facc_pass *pass, void *scratch, void *real, void *imaginary, const void *gains)\n\
         {{\n{}{body}    return {};\n}}\n\n",
        used.map(|(_, declaration)| format!("    {declaration};\n"))
            .collect::<String>(),
        if words.contains("SAMPLE") {
            "PEAK()"
        } else {
            "0"
        }
    )
}
