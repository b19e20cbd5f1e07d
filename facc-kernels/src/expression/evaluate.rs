//! Runs a graph on numbers, for tests.

use super::{Effect, Graph, Node};
use std::collections::BTreeMap;

/// Returns what is stored at each address. `given` supplies the vector of each load and parameter, by its name.
pub(super) fn evaluate(
    graph: &Graph,
    lanes: usize,
    given: impl Fn(&str) -> Vec<f64>,
) -> BTreeMap<String, Vec<f64>> {
    let mut values: Vec<Vec<f64>> = Vec::new();
    for node in &graph.nodes {
        let mut vector = Vec::new();
        for i in 0..lanes {
            vector.push(match *node {
                Node::Load(ref address) => given(address)[i],
                Node::Parameter(ref name) => given(name)[i],
                Node::Constant(ref bits) => f64::from_bits(bits[i % bits.len()]),
                Node::Add(a, b) => values[a][i] + values[b][i],
                Node::Sub(a, b) => values[a][i] - values[b][i],
                Node::Mul(a, b) => values[a][i] * values[b][i],
                Node::MulAdd {
                    factors: [a, b],
                    product_sign,
                    addend,
                    addend_sign,
                } => {
                    product_sign.factor() * values[a][i] * values[b][i]
                        + addend_sign.factor() * values[addend][i]
                }
                Node::Swap(a) => values[a][i ^ 1],
                Node::Shuffle(a, _, ref picks) if picks[i] < lanes => values[a][picks[i]],
                Node::Shuffle(_, b, ref picks) => values[b][picks[i] - lanes],
            });
        }
        values.push(vector);
    }

    let mut stored = BTreeMap::new();
    for (value, effect) in &graph.effects {
        if let Effect::Store(address) = effect {
            stored.insert(address.clone(), values[*value].clone());
        }
    }
    stored
}
