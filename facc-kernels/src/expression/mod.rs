//! Straight-line code as a graph, and the passes that take a butterfly to C.
//!
//! 1. `algorithms`, `complex` and `lanes` build a [`Graph`] in the plainest way, with every product by one or zero.
//! 2. `simplify` folds constants and signs, and forms multiply-adds.
//! 3. `schedule` orders the operations to save registers.
//! 4. `print` writes them as C.

mod algorithms;
mod complex;
#[cfg(test)]
mod evaluate;
mod graph;
mod lanes;
mod print;
mod schedule;
mod simplify;

pub(crate) use algorithms::{dft, root};
pub(crate) use complex::Complex;
pub(crate) use graph::{Effect, Graph, Node, Sign, Value};
pub(crate) use lanes::{Direction, Lanes};

/// The statements of a graph, each on a line with this indent.
pub(crate) fn statements(graph: &Graph, indent: usize) -> String {
    let graph = simplify::simplify(graph);
    let order = schedule::schedule(&graph);

    let mut text = String::new();
    for line in print::lines(&graph, &order) {
        text += &format!("{:indent$}{line}\n", "");
    }
    text
}

#[cfg(test)]
mod tests {
    use super::*;

    /// The C for `y = build(a, b)`.
    fn c_of(build: fn(&mut Graph, Complex, Complex) -> Complex) -> String {
        let mut graph = Graph::default();
        let a = Complex::Packed(graph.load("a".into()));
        let b = Complex::Packed(graph.load("b".into()));
        let y = build(&mut graph, a, b);
        graph.store("y".into(), y.parts()[0]);
        statements(&graph, 0)
    }

    #[test]
    fn a_constant_factor_joins_the_sum_that_follows_it() {
        let text = c_of(|graph, a, b| {
            let scaled = graph.scale(b, -0.5);
            graph.add(a, scaled)
        });
        assert!(
            text.ends_with("VECTOR t3 = SUB(t0, MUL(ALL(0.5), t1));\nSTORE(y, t3);\n"),
            "{text}"
        );
    }

    #[test]
    fn products_by_one_and_zero_leave_nothing() {
        let text = c_of(|graph, a, b| {
            let same = graph.scale(a, 1.0);
            let zero = graph.scale(b, 0.0);
            graph.add(same, zero)
        });
        assert_eq!(text, "VECTOR t0 = LOAD(a);\nSTORE(y, t0);\n");
    }
}
