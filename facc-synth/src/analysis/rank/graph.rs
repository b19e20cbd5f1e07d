//! A function and what it calls, as basic blocks with counts of their operations.

use crate::ir::{
    Conversion, FloatOperation, FunctionId, Instruction, IntegerOperation, Kind, Operand, Program,
    library,
};
use serde_json::{Value, json};
use std::collections::{BTreeSet, HashMap};

pub(super) const FEATURES: usize = 20;
/// Callees are added, the nearest first, until there are this many blocks.
const ENOUGH_BLOCKS: usize = 160;
const MOST_BLOCKS: usize = 400;

pub(crate) struct Graph {
    /// For each block: how many it has of each kind of operation, whether it jumps back, and whether it is the function's own.
    pub(super) nodes: Vec<[u16; FEATURES]>,
    /// Of control, of data, and of calls.
    pub(super) edges: [BTreeSet<(usize, usize)>; 3],
}

fn callee(instruction: &Instruction) -> Option<FunctionId> {
    match (&instruction.kind, instruction.operands.first()) {
        (Kind::Call, Some(Operand::Function(id))) => Some(*id),
        _ => None,
    }
}

fn is_unusual(conversion: Conversion) -> bool {
    use Conversion::*;
    matches!(
        conversion,
        ToFloat { signed: false } | FromFloat { .. } | PointerToInteger | IntegerToPointer
    )
}

/// A function of the C library counts as the operation that it is.
fn feature(program: &Program, instruction: &Instruction) -> usize {
    let external = callee(instruction)
        .map(|id| &program.functions[id])
        .filter(|it| it.body.is_none());
    match (&instruction.kind, external.map(|it| &*it.name)) {
        (Kind::Load(load), _) => usize::from(load.float.is_none()),
        (Kind::Store(_), _) => 2,
        (Kind::Address { .. }, _) => 3,
        (Kind::Float { operation, .. }, _) => match operation {
            FloatOperation::Add | FloatOperation::Subtract => 4,
            FloatOperation::Multiply => 5,
            FloatOperation::Divide => 6,
            FloatOperation::Remainder => 9,
            FloatOperation::Negate => 17,
        },
        (Kind::Integer { operation, .. }, _) => match operation {
            IntegerOperation::Add | IntegerOperation::Subtract => 7,
            IntegerOperation::And => 8,
            IntegerOperation::Multiply | IntegerOperation::Or | IntegerOperation::Xor => 10,
            _ => 9,
        },
        (Kind::FromAddresses, _) => 10,
        (Kind::Convert { conversion, .. }, _) if is_unusual(*conversion) => 10,
        (Kind::Convert { .. }, _) => 17,
        (Kind::Compare(predicate, _), _) if predicate.is_nan_test() => 17,
        (Kind::Compare(..) | Kind::Select | Kind::Switch, _) => 11,
        (_, Some(name)) if library::is_trigonometric(name) => 12,
        (_, Some(name)) if name.starts_with("llvm.fmuladd") => 13,
        (_, Some(name)) if library::is_mathematical(name) => 14,
        (_, Some(_)) => 15,
        (Kind::Call, _) => 16,
        _ => 17,
    }
}

impl Graph {
    pub fn of(program: &Program, function: FunctionId) -> Graph {
        let (mut graph, mut calls) = (
            Graph {
                nodes: Vec::new(),
                edges: Default::default(),
            },
            Vec::new(),
        );
        let (mut functions, mut entries) = (vec![function], HashMap::new());
        while let Some(&id) = functions
            .get(entries.len())
            .filter(|_| graph.nodes.len() < ENOUGH_BLOCKS)
        {
            let (first, mut constructors) = (graph.nodes.len(), HashMap::new());
            entries.insert(id, first);
            let blocks = || {
                program.functions[id]
                    .body
                    .iter()
                    .flat_map(|body| &body.blocks)
                    .zip(first..MOST_BLOCKS)
            };
            for (block, node) in blocks() {
                let mut counts = [0_u16; FEATURES];
                for instruction in &block.instructions {
                    let count = &mut counts[feature(program, instruction)];
                    *count = count.saturating_add(1);
                    constructors.extend(
                        instruction
                            .result
                            .map(|register| (Operand::Register(register), node)),
                    );
                    let Some(callee) =
                        callee(instruction).filter(|it| program.functions[*it].body.is_some())
                    else {
                        continue;
                    };
                    calls.push((node, callee));
                    functions.extend((!functions.contains(&callee)).then_some(callee));
                }
                counts[18] = block
                    .successors
                    .iter()
                    .any(|next| first + next <= node)
                    .into();
                counts[19] = (id == function).into();
                graph.nodes.push(counts);
                graph.edges[0].extend(
                    block
                        .successors
                        .iter()
                        .map(|next| (node, first + next))
                        .filter(|it| it.1 < MOST_BLOCKS),
                );
            }
            for (block, node) in blocks() {
                let sources = block
                    .instructions
                    .iter()
                    .flat_map(|it| &it.operands)
                    .filter_map(|operand| constructors.get(operand));
                graph.edges[1].extend(
                    sources
                        .filter(|source| **source != node)
                        .map(|source| (*source, node)),
                );
            }
        }
        let edges = calls
            .into_iter()
            .filter_map(|(node, callee)| Some((node, *entries.get(&callee)?)));
        graph.edges[2] = edges
            .filter(|(_, entry)| *entry < graph.nodes.len())
            .collect();
        graph
    }

    /// As the trainer reads it.
    pub fn json(&self) -> Value {
        json!({"nodes": Vec::from_iter(self.nodes.iter().map(|node| &node[..])), "edges": self.edges})
    }
}
