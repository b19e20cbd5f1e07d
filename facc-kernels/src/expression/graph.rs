//! A graph of operations on vectors of real numbers, without control flow.

use super::Complex;
use std::collections::HashMap;

/// The index of a node. The operands of a node come before it.
pub(crate) type Value = usize;

/// The sign of a term in a sum.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) enum Sign {
    Plus,
    Minus,
}

impl Sign {
    pub fn of(number: f64) -> Sign {
        if number < 0.0 {
            Sign::Minus
        } else {
            Sign::Plus
        }
    }

    pub fn factor(self) -> f64 {
        match self {
            Sign::Plus => 1.0,
            Sign::Minus => -1.0,
        }
    }
}

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub(crate) enum Node {
    /// Reads a vector from an address, which is an expression in C.
    Load(String),
    /// A vector that the code around the graph declares.
    Parameter(String),
    /// The bits of numbers that repeat across the lanes.
    Constant(Vec<u64>),
    Add(Value, Value),
    Sub(Value, Value),
    Mul(Value, Value),
    /// The sum of a product and a third value, each with its sign.
    MulAdd {
        factors: [Value; 2],
        product_sign: Sign,
        addend: Value,
        addend_sign: Sign,
    },
    /// Exchanges each even lane with the odd lane after it.
    Swap(Value),
    /// Picks lanes by their index in the first value followed by the second.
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
            Node::MulAdd {
                factors: [a, b],
                addend,
                ..
            } => vec![a, b, addend],
        }
    }
}

/// What is done with a value, outside the graph.
#[derive(Clone, Debug, PartialEq)]
pub(crate) enum Effect {
    /// The value is written to an address, which is an expression in C.
    Store(String),
    /// The value counts towards the peak of the samples.
    Sample,
    /// The value is a sum of samples, which is NaN if one of them is.
    Total,
}

/// Straight-line code, in which equal nodes are one node.
#[derive(Clone, Debug, Default)]
pub(crate) struct Graph {
    pub nodes: Vec<Node>,
    pub effects: Vec<(Value, Effect)>,
    /// A statement that follows the last sample and total, and comes before any store.
    pub check: Option<&'static str>,
    /// Whether the code will run in double precision.
    pub is_double: bool,
    known: HashMap<Node, Value>,
}

impl Graph {
    /// Adds a node, unless the graph has an equal one.
    pub fn put(&mut self, node: Node) -> Value {
        if let Some(&value) = self.known.get(&node) {
            return value;
        }

        let value = self.nodes.len();
        self.nodes.push(node.clone());
        self.known.insert(node, value);
        value
    }

    /// A vector in which these numbers repeat.
    pub fn constant(&mut self, numbers: &[f64]) -> Value {
        let is_uniform = numbers.iter().all(|number| *number == numbers[0]);
        let period = if is_uniform { &numbers[..1] } else { numbers };
        self.put(Node::Constant(
            period.iter().copied().map(f64::to_bits).collect(),
        ))
    }

    pub fn shuffle(&mut self, a: Value, b: Value, picks: impl IntoIterator<Item = usize>) -> Value {
        self.put(Node::Shuffle(a, b, picks.into_iter().collect()))
    }

    pub fn load(&mut self, address: String) -> Value {
        self.put(Node::Load(address))
    }

    /// Loads some of the caller's samples, whose range must be checked.
    pub fn sample(&mut self, address: String) -> Value {
        let value = self.load(address);
        self.effects.push((value, Effect::Sample));
        value
    }

    /// Marks a sum of samples, in which the check looks for NaN.
    pub fn total(&mut self, sum: Complex) {
        for part in sum.parts() {
            self.effects.push((part, Effect::Total));
        }
    }

    pub fn store(&mut self, address: String, value: Value) {
        self.effects.push((value, Effect::Store(address)));
    }

    /// The nodes that the effects need, each after its operands, depth first. Those of the stores come first.
    pub fn needed(&self) -> Vec<Value> {
        let (stores, checks): (Vec<_>, Vec<_>) = self
            .effects
            .iter()
            .partition(|(_, effect)| matches!(effect, Effect::Store(_)));

        let mut seen = vec![false; self.nodes.len()];
        let mut order = Vec::new();
        for (value, _) in stores.into_iter().chain(checks) {
            self.visit(*value, &mut seen, &mut order);
        }
        order
    }

    fn visit(&self, value: Value, seen: &mut [bool], order: &mut Vec<Value>) {
        if seen[value] {
            return;
        }
        seen[value] = true;

        let mut operands = self.nodes[value].operands();
        operands.sort_unstable();
        for operand in operands {
            self.visit(operand, seen, order);
        }
        order.push(value);
    }
}
