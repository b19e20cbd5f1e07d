//! A function and what it calls, as basic blocks with counts of their operations.
//!
//! The graph has no names in it, so that a function is judged by its code and not by being called `fft`.

use crate::ir::{
    Block, Conversion, FloatOperation, FunctionId, Instruction, IntegerOperation, Kind, Operand,
    Program, library,
};
use serde_json::{Value, json};
use std::collections::{BTreeSet, HashMap};

pub(super) const FEATURES: usize = Feature::IsOwn as usize + 1;
/// Callees are added, the nearest first, until there are this many blocks.
const ENOUGH_BLOCKS: usize = 160;
const MOST_BLOCKS: usize = 400;

/// What is counted in a block. The weights were trained for this order.
#[derive(Clone, Copy)]
enum Feature {
    FloatLoad,
    OtherLoad,
    Store,
    Address,
    FloatSum,
    FloatProduct,
    FloatQuotient,
    IntegerSum,
    Mask,
    ShiftOrDivision,
    OtherInteger,
    Decision,
    Trigonometry,
    MultiplyAdd,
    OtherMathematics,
    ExternalCall,
    Call,
    Other,
    /// One if the block closes a loop.
    JumpsBack,
    /// One if the block is the function's own, and not a callee's.
    IsOwn,
}

/// Pairs of nodes, each from the first to the second.
pub(super) type Edges = BTreeSet<(usize, usize)>;

#[derive(Default)]
pub(crate) struct Graph {
    /// For each block, its count of each `Feature`.
    pub(super) nodes: Vec<[u16; FEATURES]>,
    /// From a block to those that may follow it.
    pub(super) control: Edges,
    /// From a block to those that use its values.
    pub(super) data: Edges,
    /// From a block to the first of each function that it calls.
    pub(super) calls: Edges,
}

impl Graph {
    pub fn of(program: &Program, function: FunctionId) -> Graph {
        let mut graph = Graph::default();
        let mut queue = vec![function];
        let mut first_nodes = HashMap::new();
        let mut calls = Vec::new();

        while graph.nodes.len() < ENOUGH_BLOCKS
            && let Some(&id) = queue.get(first_nodes.len())
        {
            let first = graph.nodes.len();
            first_nodes.insert(id, first);
            let Some(body) = &program.functions[id].body else {
                continue;
            };
            let blocks = &body.blocks[..body.blocks.len().min(MOST_BLOCKS - first)];
            graph.add_blocks(program, blocks);

            for (node, block) in (first..).zip(blocks) {
                graph.nodes[node][Feature::IsOwn as usize] = u16::from(id == function);
                for callee in block.instructions.iter().filter_map(Instruction::callee) {
                    if program.functions[callee].body.is_none() {
                        continue;
                    }
                    calls.push((node, callee));
                    if !queue.contains(&callee) {
                        queue.push(callee);
                    }
                }
            }
        }

        for (node, callee) in calls {
            if let Some(&entry) = first_nodes.get(&callee)
                && entry < graph.nodes.len()
            {
                graph.calls.insert((node, entry));
            }
        }
        graph
    }

    /// Adds the blocks of one function, with the edges among them.
    fn add_blocks(&mut self, program: &Program, blocks: &[Block]) {
        let first = self.nodes.len();
        let mut definers = HashMap::new();
        for (node, block) in (first..).zip(blocks) {
            let mut counts = [0_u16; FEATURES];
            for instruction in &block.instructions {
                let count = &mut counts[feature(program, instruction) as usize];
                *count = count.saturating_add(1);
                if let Some(register) = instruction.result {
                    definers.insert(Operand::Register(register), node);
                }
            }

            for successor in &block.successors {
                let next = first + successor;
                if next <= node {
                    counts[Feature::JumpsBack as usize] = 1;
                }
                if next < MOST_BLOCKS {
                    self.control.insert((node, next));
                }
            }
            self.nodes.push(counts);
        }

        for (node, block) in (first..).zip(blocks) {
            for operand in block.instructions.iter().flat_map(|it| &it.operands) {
                if let Some(&definer) = definers.get(operand)
                    && definer != node
                {
                    self.data.insert((definer, node));
                }
            }
        }
    }

    /// The kinds of edges, in the order that the weights were trained for.
    pub(super) fn edges(&self) -> [&Edges; 3] {
        [&self.control, &self.data, &self.calls]
    }

    /// The graph as the trainer reads it.
    pub fn json(&self) -> Value {
        json!({"nodes": self.nodes, "edges": self.edges()})
    }
}

fn feature(program: &Program, instruction: &Instruction) -> Feature {
    if let Some(id) = instruction.callee()
        && program.functions[id].body.is_none()
    {
        return external_feature(&program.functions[id].name);
    }

    match &instruction.kind {
        Kind::Load(load) if load.float.is_some() => Feature::FloatLoad,
        Kind::Load(_) => Feature::OtherLoad,
        Kind::Store(_) => Feature::Store,
        Kind::Address { .. } => Feature::Address,
        Kind::Float { operation, .. } => match operation {
            FloatOperation::Add | FloatOperation::Subtract => Feature::FloatSum,
            FloatOperation::Multiply => Feature::FloatProduct,
            FloatOperation::Divide => Feature::FloatQuotient,
            FloatOperation::Remainder => Feature::ShiftOrDivision,
            FloatOperation::Negate => Feature::Other,
        },
        Kind::Integer { operation, .. } => match operation {
            IntegerOperation::Add | IntegerOperation::Subtract => Feature::IntegerSum,
            IntegerOperation::And => Feature::Mask,
            IntegerOperation::Multiply | IntegerOperation::Or | IntegerOperation::Xor => {
                Feature::OtherInteger
            }
            _ => Feature::ShiftOrDivision,
        },
        Kind::FromAddresses => Feature::OtherInteger,
        Kind::Convert { conversion, .. } if is_unusual(*conversion) => Feature::OtherInteger,
        Kind::Compare(predicate, _) if predicate.is_nan_test() => Feature::Other,
        Kind::Compare(..) | Kind::Select | Kind::Switch => Feature::Decision,
        Kind::Call => Feature::Call,
        _ => Feature::Other,
    }
}

/// A function of the C library counts as the operation that it is.
fn external_feature(name: &str) -> Feature {
    if library::is_trigonometric(name) {
        Feature::Trigonometry
    } else if name.starts_with("llvm.fmuladd") {
        Feature::MultiplyAdd
    } else if library::is_mathematical(name) {
        Feature::OtherMathematics
    } else {
        Feature::ExternalCall
    }
}

fn is_unusual(conversion: Conversion) -> bool {
    matches!(
        conversion,
        Conversion::ToFloat { signed: false }
            | Conversion::FromFloat { .. }
            | Conversion::PointerToInteger
            | Conversion::IntegerToPointer
    )
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::ir::link;

    const IR: &str = "define void @f(float %x, i1 %c) {\n\
        entry:\n  %a = fmul float %x, %x\n  br label %loop\n\
        loop:\n  %b = fadd float %a, %a\n  %d = fsub float %b, %a\n  call void @g(float %d)\n  br i1 %c, label %loop, label %end\n\
        end:\n  ret void\n}\n\
        define void @g(float %x) {\nentry:\n  %a = call float @cosf(float %x)\n  ret void\n}\n\
        declare float @cosf(float)\n";

    #[test]
    fn a_graph_has_the_blocks_of_a_function_and_its_callees() {
        let program = link(&[IR.into()], &[None], &Program::default());
        let graph = Graph::of(&program, program.definition(0, "f").unwrap());

        let columns = [
            (Feature::FloatProduct, [1, 0, 0, 0]),
            (Feature::FloatSum, [0, 2, 0, 0]),
            (Feature::Call, [0, 1, 0, 0]),
            (Feature::Trigonometry, [0, 0, 0, 1]),
            (Feature::JumpsBack, [0, 1, 0, 0]),
            (Feature::IsOwn, [1, 1, 1, 0]),
        ];
        for (feature, wanted) in columns {
            let counts: Vec<u16> = graph.nodes.iter().map(|it| it[feature as usize]).collect();
            assert_eq!(counts, wanted, "feature {}", feature as usize);
        }
        assert_eq!(graph.control, [(0, 1), (1, 1), (1, 2)].into());
        assert_eq!(graph.data, [(0, 1)].into());
        assert_eq!(graph.calls, [(1, 3)].into());
    }
}
