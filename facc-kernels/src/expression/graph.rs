//! Operations on vectors of real numbers, without control flow.

use super::Complex;
use std::collections::HashMap;

/// The index of a node. Its operands come before it.
pub(crate) type Value = usize;

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub(crate) enum Node {
    /// From this address, in C.
    Load(String),
    /// A vector that the code around the graph declares.
    Parameter(&'static str),
    /// The bits of numbers that repeat across the lanes.
    Constant(Vec<u64>),
    Add(Value, Value),
    Sub(Value, Value),
    Mul(Value, Value),
    /// A product plus a third value. Each of the two terms is negated if its flag is set.
    MulAdd([Value; 3], [bool; 2]),
    /// Neighbouring lanes change places.
    Swap(Value),
    /// Picks lanes of the first value followed by the second.
    Shuffle(Value, Value, Vec<usize>),
}

impl Node {
    pub fn operands(&self) -> Vec<Value> {
        match *self {
            Node::Load(_) | Node::Parameter(_) | Node::Constant(_) => Vec::new(),
            Node::Swap(a) => vec![a],
            Node::Add(a, b) | Node::Sub(a, b) | Node::Mul(a, b) | Node::Shuffle(a, b, _) => {
                vec![a, b]
            }
            Node::MulAdd(operands, _) => operands.to_vec(),
        }
    }
}

#[derive(Clone, Debug, PartialEq)]
pub(crate) enum Effect {
    /// To this address, in C.
    Store(String),
    /// The value counts towards the peak of the samples.
    Watch,
    /// The value is a sum of samples, which is NaN if one of them is.
    Total,
}

/// Equal nodes are one node.
#[derive(Clone, Debug, Default)]
pub(crate) struct Graph {
    pub nodes: Vec<Node>,
    pub effects: Vec<(Value, Effect)>,
    /// A statement that follows the last watch and total, and comes before any store.
    pub check: Option<&'static str>,
    /// Whether it will run in double precision.
    pub is_double: bool,
    known: HashMap<Node, Value>,
}

impl Graph {
    pub fn put(&mut self, node: Node) -> Value {
        *self.known.entry(node).or_insert_with_key(|node| {
            self.nodes.push(node.clone());
            self.nodes.len() - 1
        })
    }

    pub fn constant(&mut self, numbers: &[f64]) -> Value {
        let count = if numbers.iter().all(|number| *number == numbers[0]) {
            1
        } else {
            numbers.len()
        };
        self.put(Node::Constant(
            numbers[..count]
                .iter()
                .map(|number| number.to_bits())
                .collect(),
        ))
    }

    pub fn load(&mut self, address: String) -> Value {
        self.put(Node::Load(address))
    }

    /// A load of the caller's samples.
    pub fn sample(&mut self, address: String) -> Value {
        let value = self.load(address);
        self.effects.push((value, Effect::Watch));
        value
    }

    pub fn total(&mut self, sum: Complex) {
        self.effects
            .extend(sum.parts().into_iter().map(|part| (part, Effect::Total)));
    }

    pub fn store(&mut self, address: String, value: Value) {
        self.effects.push((value, Effect::Store(address)));
    }

    /// The nodes that the effects need, each after its operands, depth first.
    pub fn needed(&self) -> Vec<Value> {
        fn visit(graph: &Graph, value: Value, seen: &mut [bool], order: &mut Vec<Value>) {
            if !std::mem::replace(&mut seen[value], true) {
                let mut operands = graph.nodes[value].operands();
                operands.sort_unstable();
                operands
                    .into_iter()
                    .for_each(|operand| visit(graph, operand, seen, order));
                order.push(value);
            }
        }
        let (mut seen, mut order) = (vec![false; self.nodes.len()], Vec::new());
        let (watches, stores): (Vec<_>, Vec<_>) = self
            .effects
            .iter()
            .partition(|(_, effect)| !matches!(effect, Effect::Store(_)));
        stores
            .into_iter()
            .chain(watches)
            .for_each(|(value, _)| visit(self, *value, &mut seen, &mut order));
        order
    }
}
