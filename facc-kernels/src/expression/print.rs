//! Writes a scheduled graph as C, with the macros of `facc_unit.h`.

use super::{Effect, Graph, Node, Sign, Value};
use crate::text::list;

/// The statements that compute the values in this order, each followed by its effects.
///
/// Stores are held back until the check has passed and every load is done, since the output may be the input's memory.
pub(super) fn lines(graph: &Graph, order: &[Value]) -> Vec<String> {
    let barrier = order
        .iter()
        .rposition(|value| must_precede_stores(graph, *value))
        .unwrap_or(0);

    let mut lines = Vec::new();
    let mut stores = Vec::new();
    let mut runs = Runs::of(graph);
    for (index, &value) in order.iter().enumerate() {
        let name = operand(graph, value);
        if let Some(expression) = expression(graph, value) {
            lines.push(format!("VECTOR {name} = {expression};"));
        }
        // Otherwise the compiler would read the memory again for each use.
        if is_load(graph, value) && count_users(graph, order, value) > 1 {
            lines.push(format!("HOLD({name});"));
        }

        for (subject, effect) in &graph.effects {
            match effect {
                _ if *subject != value => {}
                Effect::Sample => lines.push(runs.statement(&name)),
                Effect::Total => lines.push(format!("TOTAL({name});")),
                Effect::Store(address) => stores.push(format!("STORE({address}, {name});")),
            }
        }

        if index == barrier {
            lines.extend(graph.check.map(str::to_owned));
        }
        if index >= barrier {
            lines.append(&mut stores);
        }
    }
    lines
}

/// Divides the samples into the short runs that the range check sums on their own.
struct Runs {
    done: usize,
    all: usize,
}

impl Runs {
    const LENGTH: usize = 4;

    fn of(graph: &Graph) -> Runs {
        let effects = graph.effects.iter();
        let all = effects.filter(|(_, it)| *it == Effect::Sample).count();
        Runs { done: 0, all }
    }

    /// The statement that checks the next sample.
    fn statement(&mut self, sample: &str) -> String {
        let mut steps = Vec::new();
        if self.done % Runs::LENGTH == 0 {
            steps.push("START_RUN()".to_owned());
        }
        steps.push(format!("SAMPLE({sample})"));

        self.done += 1;
        if self.done % Runs::LENGTH == 0 || self.done == self.all {
            steps.push("END_RUN()".to_owned());
        }
        list(steps) + ";"
    }
}

fn is_load(graph: &Graph, value: Value) -> bool {
    matches!(graph.nodes[value], Node::Load(_))
}

fn must_precede_stores(graph: &Graph, value: Value) -> bool {
    is_load(graph, value)
        || (graph.check.is_some() && graph.effects.contains(&(value, Effect::Total)))
}

fn count_users(graph: &Graph, order: &[Value], value: Value) -> usize {
    order
        .iter()
        .filter(|user| graph.nodes[**user].operands().contains(&value))
        .count()
}

/// How an expression refers to a value. Parameters and constants are written in place, and the rest have temporaries.
fn operand(graph: &Graph, value: Value) -> String {
    match &graph.nodes[value] {
        Node::Parameter(name) => name.clone(),
        Node::Constant(bits) => {
            let repeater = match bits.len() {
                1 => "ALL",
                2 => "PAIRS",
                _ => "EACH",
            };
            let numbers = bits
                .iter()
                .map(|bits| format!("{:?}", f64::from_bits(*bits)));
            format!("{repeater}({})", list(numbers))
        }
        _ => format!("t{value}"),
    }
}

/// The expression that computes a value, or `None` if it needs no temporary.
fn expression(graph: &Graph, value: Value) -> Option<String> {
    let node = &graph.nodes[value];
    let operands: Vec<String> = node
        .operands()
        .into_iter()
        .map(|value| operand(graph, value))
        .collect();

    Some(match node {
        Node::Parameter(_) | Node::Constant(_) => return None,
        Node::Load(address) => format!("LOAD({address})"),
        Node::Add(..) => format!("ADD({})", list(&operands)),
        Node::Sub(..) => format!("SUB({})", list(&operands)),
        Node::Mul(..) => format!("MUL({})", list(&operands)),
        // A product and its sum are one expression, which lets every compiler fuse them.
        Node::MulAdd {
            product_sign,
            addend_sign,
            ..
        } => {
            let addend = match addend_sign {
                Sign::Minus => format!("NEGATED({})", operands[2]),
                Sign::Plus => operands[2].clone(),
            };
            let sum = if *product_sign == Sign::Minus {
                "SUB"
            } else {
                "ADD"
            };
            format!("{sum}({addend}, MUL({}, {}))", operands[0], operands[1])
        }
        Node::Swap(_) => format!("SWAP({})", operands[0]),
        Node::Shuffle(_, _, picks) => format!("SHUFFLE({}, {})", list(&operands), list(picks)),
    })
}
