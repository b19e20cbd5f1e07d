//! Runs a graph on numbers, for tests.

use super::{Effect, Graph, Node};
use std::collections::BTreeMap;

/// What is stored at each address, given what each load and parameter is.
pub(crate) fn evaluate(
    graph: &Graph,
    lanes: usize,
    given: impl Fn(&str) -> Vec<f64>,
) -> BTreeMap<String, Vec<f64>> {
    let mut values: Vec<Vec<f64>> = Vec::new();
    for node in &graph.nodes {
        let lane = |i: usize| match node {
            Node::Load(address) => given(address)[i],
            Node::Parameter(name) => given(name)[i],
            Node::Constant(bits) => f64::from_bits(bits[i % bits.len()]),
            Node::Add(a, b) => values[*a][i] + values[*b][i],
            Node::Sub(a, b) => values[*a][i] - values[*b][i],
            Node::Mul(a, b) => values[*a][i] * values[*b][i],
            Node::MulAdd([a, b, c], negated) => {
                let [product, addend] = negated.map(|negated| if negated { -1.0 } else { 1.0 });
                product * values[*a][i] * values[*b][i] + addend * values[*c][i]
            }
            Node::Swap(a) => values[*a][i ^ 1],
            Node::Shuffle(a, b, picks) => {
                values[if picks[i] < lanes { *a } else { *b }][picks[i] % lanes]
            }
        };
        values.push((0..lanes).map(lane).collect());
    }
    let stored = |(value, effect): &(usize, Effect)| match effect {
        Effect::Store(address) => Some((address.clone(), values[*value].clone())),
        Effect::Watch | Effect::Total => None,
    };
    graph.effects.iter().filter_map(stored).collect()
}
