//! The two models that `tools/ranker/train.py` fits: a graph neural network, and a linear one on the sums of the same counts.

use super::graph::{FEATURES, Graph};
use serde_json::Value;

type Matrix = Vec<Vec<f32>>;

pub(crate) struct Ranker {
    /// The last row of each matrix is its bias.
    embedding: Matrix,
    rounds: Vec<Matrix>,
    readout: Matrix,
    baseline: Matrix,
    /// Whether the network did better than the baseline on projects that neither had seen.
    uses_network: bool,
    /// A candidate that scores less need not be tried.
    pub threshold: f32,
}

fn matrix(value: &Value) -> Matrix {
    serde_json::from_value(value.clone()).expect("the weights are numbers")
}

fn apply(matrix: &Matrix, input: &[f32]) -> Vec<f32> {
    let mut output = matrix[input.len()].clone();
    for (row, factor) in matrix
        .iter()
        .zip(input)
        .filter(|(_, factor)| **factor != 0.0)
    {
        (0..output.len()).for_each(|at| output[at] += factor * row[at]);
    }
    output
}

fn rectified(numbers: Vec<f32>) -> Vec<f32> {
    numbers.into_iter().map(|number| number.max(0.0)).collect()
}

impl Ranker {
    pub fn trained() -> Ranker {
        let weights: Value =
            serde_json::from_str(include_str!("weights.json")).expect("the weights are JSON");
        Ranker {
            embedding: matrix(&weights["embedding"]),
            rounds: weights["rounds"]
                .as_array()
                .into_iter()
                .flatten()
                .map(matrix)
                .collect(),
            readout: matrix(&weights["readout"]),
            baseline: matrix(&weights["baseline"]),
            uses_network: weights["default"] == "network",
            threshold: weights["threshold"]
                .as_f64()
                .map_or(f32::MIN, |threshold| threshold as f32),
        }
    }

    /// The log of the odds.
    pub fn score(&self, graph: &Graph) -> f32 {
        if self.uses_network {
            self.network(graph)
        } else {
            self.baseline(graph)
        }
    }

    fn baseline(&self, graph: &Graph) -> f32 {
        let total = |feature: usize| {
            graph
                .nodes
                .iter()
                .map(|node| f32::from(node[feature]))
                .sum::<f32>()
                .ln_1p()
        };
        apply(&self.baseline, &Vec::from_iter((0..FEATURES).map(total)))[0]
    }

    fn network(&self, graph: &Graph) -> f32 {
        let embed = |node: &[u16; FEATURES]| {
            rectified(apply(
                &self.embedding,
                &node.map(|count| f32::from(count).ln_1p()),
            ))
        };
        let (mut states, width): (Matrix, _) = (
            graph.nodes.iter().map(embed).collect(),
            self.embedding[0].len(),
        );
        for round in &self.rounds {
            // A block's own state, and the mean of its neighbours' along each kind of edge, each way.
            let mut inputs = states.clone();
            for (edges, is_back) in graph
                .edges
                .iter()
                .flat_map(|edges| [(edges, false), (edges, true)])
            {
                let mut sums = vec![(vec![0.0; width], 0.0_f32); states.len()];
                for (from, to) in edges
                    .iter()
                    .map(|&(a, b)| if is_back { (b, a) } else { (a, b) })
                {
                    (0..width).for_each(|at| sums[to].0[at] += states[from][at]);
                    sums[to].1 += 1.0;
                }
                for (input, (sum, count)) in inputs.iter_mut().zip(sums) {
                    input.extend(sum.into_iter().map(|number| number / count.max(1.0)));
                }
            }
            states = inputs
                .iter()
                .map(|input| rectified(apply(round, input)))
                .collect();
        }
        let column = |at: usize| states.iter().map(move |state| state[at]);
        let means = (0..width).map(|at| column(at).sum::<f32>() / states.len() as f32);
        apply(
            &self.readout,
            &Vec::from_iter(means.chain((0..width).map(|at| column(at).fold(0.0, f32::max)))),
        )[0]
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn both_models_give_what_the_trainer_got() {
        let text = include_str!("weights.json");
        let sample = &serde_json::from_str::<Value>(text).unwrap()["sample"];
        let graph = Graph {
            nodes: serde_json::from_value(sample["nodes"].clone()).unwrap(),
            edges: serde_json::from_value(sample["edges"].clone()).unwrap(),
        };
        let ranker = Ranker::trained();
        for (name, got) in [
            ("network", ranker.network(&graph)),
            ("baseline", ranker.baseline(&graph)),
        ] {
            assert!(
                (sample[name].as_f64().unwrap() - f64::from(got)).abs() < 1e-3,
                "{name}: {got}"
            );
        }
        assert!(text.len() < 200_000);
    }
}
