//! The two models that `tools/ranker/train.py` fits: a graph neural network, and a linear baseline on the sums of the
//! same counts.

use super::graph::{FEATURES, Graph};
use serde::Deserialize;

const WEIGHTS: &str = include_str!("weights.json");

/// An affine map: one row for each input, and a last row that is the bias.
#[derive(Deserialize)]
struct Layer(Vec<Vec<f32>>);

impl Layer {
    fn apply(&self, input: &[f32]) -> Vec<f32> {
        let mut output = self.0[input.len()].clone();
        for (row, &factor) in self.0.iter().zip(input) {
            // Most inputs are zero, and a build script is not optimised.
            if factor == 0.0 {
                continue;
            }
            for at in 0..output.len() {
                output[at] += factor * row[at];
            }
        }
        output
    }

    /// The same, with negative outputs set to zero.
    fn apply_rectified(&self, input: &[f32]) -> Vec<f32> {
        let mut output = self.apply(input);
        for number in &mut output {
            *number = number.max(0.0);
        }
        output
    }
}

#[derive(Deserialize)]
#[serde(rename_all = "lowercase")]
enum Model {
    Network,
    Baseline,
}

#[derive(Deserialize)]
pub(crate) struct Ranker {
    /// From a block's counts to its first state.
    embedding: Layer,
    /// From the states of a block and its neighbours to its next state.
    rounds: Vec<Layer>,
    /// From the mean and the maximum of all states to the score.
    readout: Layer,
    baseline: Layer,
    /// The model that did better on projects that neither had seen.
    default: Model,
    /// A candidate that scores less need not be tried.
    pub threshold: f32,
}

impl Ranker {
    pub fn trained() -> Ranker {
        serde_json::from_str(WEIGHTS).expect("the trainer's weights are complete")
    }

    /// The log of the odds that the function is a transform.
    pub fn score(&self, graph: &Graph) -> f32 {
        match self.default {
            Model::Network => self.network(graph),
            Model::Baseline => self.baseline(graph),
        }
    }

    fn baseline(&self, graph: &Graph) -> f32 {
        let mut totals = [0.0_f32; FEATURES];
        for node in &graph.nodes {
            for (total, count) in totals.iter_mut().zip(node) {
                *total += f32::from(*count);
            }
        }
        self.baseline.apply(&totals.map(f32::ln_1p))[0]
    }

    fn network(&self, graph: &Graph) -> f32 {
        let mut states = Vec::new();
        for node in &graph.nodes {
            let logarithms = node.map(|count| f32::from(count).ln_1p());
            states.push(self.embedding.apply_rectified(&logarithms));
        }

        for round in &self.rounds {
            // A block's own state, and the mean of its neighbours' along each kind of edge, each way.
            let mut inputs = states.clone();
            for edges in graph.edges() {
                let backwards = edges.iter().map(|&(from, to)| (to, from));
                self.append_means(&mut inputs, &states, edges.iter().copied());
                self.append_means(&mut inputs, &states, backwards);
            }
            for (state, input) in states.iter_mut().zip(&inputs) {
                *state = round.apply_rectified(input);
            }
        }

        let mut means = vec![0.0_f32; self.width()];
        let mut maxima = means.clone();
        for state in &states {
            for (at, &number) in state.iter().enumerate() {
                means[at] += number;
                maxima[at] = maxima[at].max(number);
            }
        }
        for mean in &mut means {
            *mean /= states.len() as f32;
        }
        self.readout.apply(&[means, maxima].concat())[0]
    }

    /// How many numbers a state has.
    fn width(&self) -> usize {
        self.embedding.0[0].len()
    }

    /// Appends to each node's input the mean state of the nodes that have an edge to it.
    fn append_means(
        &self,
        inputs: &mut [Vec<f32>],
        states: &[Vec<f32>],
        edges: impl Iterator<Item = (usize, usize)>,
    ) {
        let mut sums = vec![vec![0.0; self.width()]; states.len()];
        let mut counts = vec![0.0_f32; states.len()];
        for (from, to) in edges {
            for (sum, number) in sums[to].iter_mut().zip(&states[from]) {
                *sum += number;
            }
            counts[to] += 1.0;
        }

        for (node, input) in inputs.iter_mut().enumerate() {
            for sum in &sums[node] {
                input.push(sum / counts[node].max(1.0));
            }
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use serde_json::Value;

    #[test]
    fn both_models_give_what_the_trainer_got() {
        let sample = &serde_json::from_str::<Value>(WEIGHTS).unwrap()["sample"];
        let (control, data, calls) = Deserialize::deserialize(&sample["edges"]).unwrap();
        let graph = Graph {
            nodes: Deserialize::deserialize(&sample["nodes"]).unwrap(),
            control,
            data,
            calls,
        };
        assert_eq!(graph.json()["nodes"], sample["nodes"]);

        let ranker = Ranker::trained();
        for (name, got) in [
            ("network", ranker.network(&graph)),
            ("baseline", ranker.baseline(&graph)),
        ] {
            let error = sample[name].as_f64().unwrap() - f64::from(got);
            assert!(error.abs() < 1e-3, "{name}: {got}");
        }
        assert!(WEIGHTS.len() < 200_000);
    }
}
