//! Writes a scheduled graph as C, with the macros of `facc_unit.h`.

use super::{Effect, Graph, Node, Value};

fn list<T: ToString>(items: impl IntoIterator<Item = T>) -> String {
    items
        .into_iter()
        .map(|item| item.to_string())
        .collect::<Vec<_>>()
        .join(", ")
}

fn operand(graph: &Graph, value: Value) -> String {
    match &graph.nodes[value] {
        Node::Parameter(name) => (*name).to_owned(),
        Node::Constant(bits) => {
            let numbers = list(
                bits.iter()
                    .map(|bits| format!("{:?}", f64::from_bits(*bits))),
            );
            format!(
                "{}({numbers})",
                ["ALL", "PAIRS"].get(bits.len() - 1).unwrap_or(&"EACH")
            )
        }
        _ => format!("t{value}"),
    }
}

/// A product and its sum are one expression, which lets every compiler fuse them.
fn expression(graph: &Graph, node: &Node) -> Option<String> {
    let of = |value: Value| operand(graph, value);
    Some(match *node {
        Node::Parameter(_) | Node::Constant(_) => return None,
        Node::Load(ref address) => format!("AT({address})"),
        Node::Add(a, b) => format!("{} + {}", of(a), of(b)),
        Node::Sub(a, b) => format!("{} - {}", of(a), of(b)),
        Node::Mul(a, b) => format!("{} * {}", of(a), of(b)),
        Node::MulAdd([a, b, c], [product, addend]) => {
            format!(
                "{}{} {} {} * {}",
                if addend { "-" } else { "" },
                of(c),
                if product { '-' } else { '+' },
                of(a),
                of(b)
            )
        }
        Node::Swap(a) => format!("SWAP({})", of(a)),
        Node::Shuffle(a, b, ref picks) => format!("SHUFFLE({}, {}, {})", of(a), of(b), list(picks)),
    })
}

/// A store follows its value, but waits for the check, and for every load: the two may be the same memory.
pub(super) fn print(graph: &Graph, order: &[Value], indent: usize) -> String {
    let is_checked =
        |value: Value| graph.check.is_some() && graph.effects.contains(&(value, Effect::Total));
    let is_awaited =
        |value: &Value| matches!(graph.nodes[*value], Node::Load(_)) || is_checked(*value);
    let last_load = order.iter().rposition(is_awaited).unwrap_or(0);
    let (mut lines, mut stores) = (Vec::new(), Vec::new());
    for (index, &value) in order.iter().enumerate() {
        lines.extend(
            expression(graph, &graph.nodes[value]).map(|text| format!("VECTOR t{value} = {text};")),
        );
        let users = || {
            order
                .iter()
                .filter(|user| graph.nodes[**user].operands().contains(&value))
                .count()
        };
        if matches!(graph.nodes[value], Node::Load(_)) && users() > 1 {
            lines.push(format!("HOLD(t{value});"));
        }
        for (_, effect) in graph
            .effects
            .iter()
            .filter(|(subject, _)| *subject == value)
        {
            match effect {
                Effect::Watch => lines.push(format!("SAMPLE({});", operand(graph, value))),
                Effect::Total => lines.push(format!("TOTAL({});", operand(graph, value))),
                Effect::Store(address) => {
                    stores.push(format!("AT({address}) = {};", operand(graph, value)))
                }
            }
        }
        if index >= last_load {
            lines.extend(
                graph
                    .check
                    .filter(|_| index == last_load)
                    .map(str::to_owned),
            );
            lines.append(&mut stores);
        }
    }
    lines
        .into_iter()
        .map(|line| format!("{:indent$}{line}\n", ""))
        .collect()
}
