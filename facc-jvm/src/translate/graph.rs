//! A method's basic blocks, in an order in which each comes after those that lead to it, and each loop is in one piece.

use super::{Step, invalid, refuse};
use crate::class::instruction::{Instruction, Operation};
use std::collections::BTreeSet;
use std::ops::Range;

const MOST_BLOCKS: usize = 2000;
const MOST_NESTED_LOOPS: usize = 16;

pub struct Graph {
    pub instructions: Vec<Instruction>,
    pub blocks: Vec<BasicBlock>,
    pub order: Vec<Item>,
}

#[derive(Default)]
pub struct BasicBlock {
    /// Indices into the instructions.
    pub range: Range<usize>,
    /// Whether no way from it returns. It then throws, and is not translated.
    pub is_doomed: bool,
    /// The locals that may be read before they are written.
    pub live: BTreeSet<usize>,
    /// Its place in the order.
    pub rank: usize,
    successors: Vec<usize>,
    /// If it is the head of a loop, that loop's blocks.
    members: BTreeSet<usize>,
}

pub enum Item {
    Block(usize),
    Loop {
        head: usize,
        /// The locals that it stores to.
        written: BTreeSet<usize>,
        /// They start with the head's own block.
        items: Vec<Item>,
    },
}

impl Graph {
    pub fn new(instructions: Vec<Instruction>) -> Step<Graph> {
        let mut graph = Graph {
            instructions,
            blocks: Vec::new(),
            order: Vec::new(),
        };
        graph.split()?;
        graph.connect()?;
        graph.drop_doomed_blocks();
        if graph.blocks[0].is_doomed {
            return Ok(graph);
        }

        graph.find_live_locals();
        let waiting = graph.find_loops()?;
        let all = (0..graph.blocks.len()).collect();
        let mut sorter = Sorter {
            waiting,
            ready: [0].into(),
            placed: 0,
        };
        graph.order = sorter.sort(&mut graph, &all, None, 0)?;
        Ok(graph)
    }

    /// The block that starts at an offset of the bytecode.
    pub fn block_at(&self, offset: usize) -> Step<usize> {
        let start = |block: &BasicBlock| self.instructions[block.range.start].offset;
        let found = self.blocks.binary_search_by_key(&offset, start);
        found.map_err(|_| invalid())
    }

    fn operations(&self, block: usize) -> impl DoubleEndedIterator<Item = &Operation> {
        let instructions = &self.instructions[self.blocks[block].range.clone()];
        instructions.iter().map(|one| &one.operation)
    }

    fn split(&mut self) -> Step<()> {
        let mut targets = BTreeSet::new();
        for instruction in &self.instructions {
            targets.extend(targets_of(&instruction.operation));
        }

        let mut starts_block = true;
        for (index, instruction) in self.instructions.iter().enumerate() {
            match self.blocks.last_mut() {
                Some(block) if !starts_block && !targets.contains(&instruction.offset) => {
                    block.range.end += 1;
                }
                _ => self.blocks.push(BasicBlock {
                    range: index..index + 1,
                    ..BasicBlock::default()
                }),
            }
            let operation = &instruction.operation;
            starts_block = !falls_through(operation) || matches!(operation, Operation::Branch(..));
        }

        match self.blocks.len() {
            0 => Err(invalid()),
            1..=MOST_BLOCKS => Ok(()),
            _ => refuse("it has a method with more branches than FACC follows"),
        }
    }

    fn connect(&mut self) -> Step<()> {
        for index in 0..self.blocks.len() {
            let last = &self.instructions[self.blocks[index].range.end - 1].operation;
            let mut successors = BTreeSet::new();
            for target in targets_of(last) {
                successors.insert(self.block_at(target)?);
            }
            if falls_through(last) {
                self.blocks.get(index + 1).ok_or_else(invalid)?;
                successors.insert(index + 1);
            }
            self.blocks[index].successors = successors.into_iter().collect();
        }
        Ok(())
    }

    fn predecessors(&self) -> Vec<Vec<usize>> {
        let mut predecessors = vec![Vec::new(); self.blocks.len()];
        for (index, block) in self.blocks.iter().enumerate() {
            for &successor in &block.successors {
                predecessors[successor].push(index);
            }
        }
        predecessors
    }

    /// Also cuts off the blocks that only an exception leads to.
    fn drop_doomed_blocks(&mut self) {
        let mut returns = Vec::new();
        for index in 0..self.blocks.len() {
            if let Some(Operation::Return { .. }) = self.operations(index).next_back() {
                returns.push(index);
            }
        }
        let returning = reach(&self.predecessors(), returns, BTreeSet::new());

        let successors: Vec<_> = (self.blocks.iter())
            .map(|block| block.successors.clone())
            .collect();
        let reached = reach(&successors, vec![0], BTreeSet::new());
        for (index, block) in self.blocks.iter_mut().enumerate() {
            block.is_doomed = !returning.contains(&index);
            (block.successors).retain(|next| returning.contains(next) && reached.contains(&index));
        }
    }

    fn find_live_locals(&mut self) {
        let mut has_changed = true;
        while has_changed {
            has_changed = false;
            for index in (0..self.blocks.len()).rev() {
                let mut live = BTreeSet::new();
                for &successor in &self.blocks[index].successors {
                    live.extend(&self.blocks[successor].live);
                }
                for operation in self.operations(index).rev() {
                    match operation {
                        Operation::Store(local) => live.remove(local),
                        Operation::Load(local) | Operation::Increment(local, _) => {
                            live.insert(*local)
                        }
                        _ => false,
                    };
                }
                has_changed |= live != self.blocks[index].live;
                self.blocks[index].live = live;
            }
        }
    }

    /// Fills in each loop's members. Returns, for each block, the number of edges to it that are not back edges.
    fn find_loops(&mut self) -> Step<Vec<usize>> {
        let predecessors = self.predecessors();
        let mut waiting: Vec<usize> = predecessors.iter().map(Vec::len).collect();

        // A search in depth, with each block's next successor.
        let mut seen = BTreeSet::from([0]);
        let mut path = vec![(0, 0)];
        while let Some((block, next)) = path.pop() {
            let Some(&head) = self.blocks[block].successors.get(next) else {
                continue;
            };
            path.push((block, next + 1));

            if seen.insert(head) {
                path.push((head, 0));
            } else if path.iter().any(|(open, _)| *open == head) {
                let members = reach(&predecessors, vec![block], [head].into());
                if head != 0 && members.contains(&0) {
                    return refuse("it has a loop with two entries");
                }
                self.blocks[head].members.extend(members);
                waiting[head] -= 1;
            }
        }
        Ok(waiting)
    }
}

struct Sorter {
    /// How many of each block's predecessors are yet to be placed.
    waiting: Vec<usize>,
    ready: BTreeSet<usize>,
    placed: usize,
}

impl Sorter {
    /// Places the blocks of the whole method, or of the loop with this head.
    fn sort(
        &mut self,
        graph: &mut Graph,
        members: &BTreeSet<usize>,
        head: Option<usize>,
        depth: usize,
    ) -> Step<Vec<Item>> {
        if depth > MOST_NESTED_LOOPS {
            return refuse("its loops are nested too deeply");
        }

        let mut items = Vec::new();
        while let Some(&block) = self.ready.intersection(members).next() {
            let inner = graph.blocks[block].members.clone();
            if inner.is_empty() || head == Some(block) {
                self.place(graph, block);
                items.push(Item::Block(block));
                continue;
            }

            let mut written = BTreeSet::new();
            for operation in inner.iter().flat_map(|one| graph.operations(*one)) {
                if let Operation::Store(local) | Operation::Increment(local, _) = operation {
                    written.insert(*local);
                }
            }
            items.push(Item::Loop {
                head: block,
                written,
                items: self.sort(graph, &inner, Some(block), depth + 1)?,
            });
        }
        Ok(items)
    }

    fn place(&mut self, graph: &mut Graph, block: usize) {
        self.ready.remove(&block);
        graph.blocks[block].rank = self.placed;
        self.placed += 1;

        for &next in &graph.blocks[block].successors {
            if !graph.blocks[next].members.contains(&block) {
                self.waiting[next] -= 1;
                if self.waiting[next] == 0 {
                    self.ready.insert(next);
                }
            }
        }
    }
}

/// Adds all that `edges` lead to from `unread`, without passing through what is `reached` already.
fn reach(
    edges: &[Vec<usize>],
    mut unread: Vec<usize>,
    mut reached: BTreeSet<usize>,
) -> BTreeSet<usize> {
    while let Some(block) = unread.pop() {
        if reached.insert(block) {
            unread.extend(&edges[block]);
        }
    }
    reached
}

fn targets_of(operation: &Operation) -> Vec<usize> {
    match operation {
        Operation::Branch(_, target) | Operation::Goto(target) => vec![*target],
        Operation::Switch(cases, default) => {
            let targets = cases.iter().map(|(_, target)| *target);
            targets.chain([*default]).collect()
        }
        _ => Vec::new(),
    }
}

fn falls_through(operation: &Operation) -> bool {
    !matches!(
        operation,
        Operation::Goto(_) | Operation::Switch(..) | Operation::Return { .. } | Operation::Throw
    )
}
