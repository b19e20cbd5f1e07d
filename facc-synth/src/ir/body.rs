//! The body of a function: its blocks, and questions about the paths between them.

use super::{Instruction, Kind, Operand, Register};
use std::collections::BTreeSet;

/// A longer function is not analysed. The C compiler alone takes many seconds over one of this length.
pub(crate) const MOST_INSTRUCTIONS: usize = 200_000;

/// An index into `Body::blocks`. Block 0 is the entry, and clang lays the others out in the order of the source, so a
/// jump to the same or an earlier block closes a loop.
pub(crate) type BlockId = usize;

#[derive(Clone, Debug, Default)]
pub(crate) struct Block {
    pub instructions: Vec<Instruction>,
    pub successors: Vec<BlockId>,
}

impl Block {
    /// Whether it ends in a return.
    pub fn returns(&self) -> bool {
        matches!(self.instructions.last(), Some(last) if last.kind == Kind::Return)
    }
}

#[derive(Clone, Debug, Default)]
pub(crate) struct Body {
    /// The number of parameters, which are the first registers.
    pub parameters: usize,
    /// The parameters that are pointers.
    pub pointer_parameters: Vec<Register>,
    /// The number of registers.
    pub registers: usize,
    pub blocks: Vec<Block>,
    /// Whether clang gave it more than `MOST_INSTRUCTIONS`. Its variables then stay in memory.
    pub is_too_long: bool,
    /// For each register that an instruction sets, the instruction's block and its index there.
    pub definitions: Vec<Option<(BlockId, usize)>>,
}

impl Body {
    /// The body of a function whose code was not read. It is one instruction that no analysis can follow.
    pub fn unread() -> Body {
        let instruction = Instruction {
            result: None,
            kind: Kind::Opaque("code that is far from any transform".into()),
            operands: Vec::new(),
            place: None,
        };
        let block = Block {
            instructions: vec![instruction],
            successors: Vec::new(),
        };
        Body {
            blocks: vec![block],
            ..Body::default()
        }
    }

    pub fn instructions(&self) -> impl Iterator<Item = &Instruction> {
        self.blocks.iter().flat_map(|block| &block.instructions)
    }

    pub fn instructions_in(&self, blocks: &[BlockId]) -> impl Iterator<Item = &Instruction> {
        blocks.iter().flat_map(|id| &self.blocks[*id].instructions)
    }

    /// The instruction that gives this value. `None` for a parameter or a constant.
    pub fn definition(&self, value: Operand) -> Option<&Instruction> {
        let Operand::Register(register) = value else {
            return None;
        };
        let (block, index) = (*self.definitions.get(register)?)?;
        Some(&self.blocks[block].instructions[index])
    }

    /// The blocks that the branch at the end of `start` chooses among, and the block where all its paths meet again.
    /// For an `if` these are its two arms and the statement after it. `None` if a path loops or leaves the function.
    pub fn arms(&self, start: BlockId) -> Option<(Vec<BlockId>, BlockId)> {
        let mut arms = Vec::new();
        let mut pending = BTreeSet::from([start]);
        while let Some(block) = pending.pop_first() {
            if block != start {
                if pending.is_empty() {
                    return Some((arms, block));
                }
                arms.push(block);
            }

            let successors = &self.blocks[block].successors;
            if successors.is_empty() || successors.iter().any(|next| *next <= block) {
                return None;
            }
            pending.extend(successors);
        }
        None
    }

    /// For each block, the blocks that jump to it.
    pub fn predecessors(&self) -> Vec<Vec<BlockId>> {
        let mut predecessors = vec![Vec::new(); self.blocks.len()];
        for (id, block) in self.blocks.iter().enumerate() {
            for successor in &block.successors {
                predecessors[*successor].push(id);
            }
        }
        predecessors
    }

    /// For each block, whether some path from it ends in a return.
    pub fn can_return(&self) -> Vec<bool> {
        let predecessors = self.predecessors();
        let mut can_return = vec![false; self.blocks.len()];
        let mut pending: Vec<BlockId> = (0..self.blocks.len()).collect();
        pending.retain(|id| self.blocks[*id].returns());
        while let Some(block) = pending.pop() {
            if !std::mem::replace(&mut can_return[block], true) {
                pending.extend(&predecessors[block]);
            }
        }
        can_return
    }

    /// For each block, how many loops it is in. clang lays a loop out between its head and the jump back to the head.
    pub fn loop_depths(&self) -> Vec<usize> {
        let mut depths = vec![0; self.blocks.len()];
        let mut loops_headed = vec![0; self.blocks.len()];
        let mut depth = 0;
        for (id, block) in self.blocks.iter().enumerate().rev() {
            if let Some(&head) = block.successors.iter().min()
                && head <= id
            {
                loops_headed[head] += 1;
                depth += 1;
            }
            depths[id] = depth;
            depth -= loops_headed[id];
        }
        depths
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn graph(successors: &[&[BlockId]]) -> Body {
        let mut body = Body::default();
        for successors in successors {
            body.blocks.push(Block {
                instructions: Vec::new(),
                successors: successors.to_vec(),
            });
        }
        body
    }

    #[test]
    fn a_block_is_in_the_loops_that_close_at_or_after_it() {
        let nest = graph(&[&[1], &[2, 5], &[3, 4], &[2], &[1], &[5, 6], &[]]);
        assert_eq!(nest.loop_depths(), [0, 1, 2, 2, 1, 1, 0]);
    }

    #[test]
    fn a_branch_has_arms_only_if_its_paths_meet_again() {
        let if_then = graph(&[&[1, 2], &[2], &[]]);
        assert_eq!(if_then.arms(0), Some((vec![1], 2)));

        let if_else = graph(&[&[1, 2], &[3], &[3], &[]]);
        assert_eq!(if_else.arms(0), Some((vec![1, 2], 3)));

        let early_exit = graph(&[&[1, 2], &[], &[]]);
        assert_eq!(early_exit.arms(0), None);

        let while_loop = graph(&[&[1, 2], &[0], &[]]);
        assert_eq!(while_loop.arms(0), None);
    }
}
