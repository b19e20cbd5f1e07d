//! Proves that two values are equal.
//!
//! Each claim follows from *premises*, claims about the operands, back to values that are plainly the same. A claim
//! that comes up again is taken as proved, which is induction over the iterations of a loop.

use super::fold::fold;
use super::walk::Scope;
use super::{Claim, Comparison, Pair, Side, Value, is_same_kind};
use crate::analysis::host::Fault;
use crate::analysis::host::graph::{Graph, Position};
use crate::ir::{BlockId, Instruction, Kind, Operand};
use std::collections::BTreeMap;

type Premises = Vec<Pair<Value>>;

/// An `Address` whose parts are followed across aliases, and so may belong to either side.
struct ResolvedAddress {
    base: Value,
    offset: i64,
    indices: Vec<Value>,
    /// The scale of each index.
    scales: Vec<i64>,
}

struct Phi {
    block: BlockId,
    /// Its value on coming from each predecessor.
    values: BTreeMap<BlockId, Value>,
}

impl Comparison<'_> {
    /// Proves all open claims.
    pub(super) fn prove_claims(&mut self) -> Result<(), Fault> {
        while let Some(Claim { values, origin }) = self.claims.pop() {
            let left = self.resolve(values.left);
            let right = self.resolve(values.right);
            if left == right
                || self.results.get(&left) == Some(&right)
                || !self.assumed.insert(Pair { left, right })
            {
                continue;
            }

            for values in self.premises(left, right).ok_or(Fault::Differs(origin))? {
                self.claims.push(Claim { values, origin });
            }
        }
        Ok(())
    }

    /// The simplest value that this one is known to be.
    fn resolve(&self, value: Value) -> Value {
        if let Some(alias) = self.aliases.get(&value) {
            return self.resolve(*alias);
        }
        let Some(source) = self.definition(value) else {
            return value;
        };

        let side = self.side(value);
        match (&source.kind, &source.operands[..]) {
            (Kind::Copy | Kind::Phi(_), &[only]) => self.resolve(self.value(side, only)),
            _ => self.constant(side, source).unwrap_or(value),
        }
    }

    /// The result of an instruction, if it is arithmetic on values that resolve to constants.
    fn constant(&self, side: Side, instruction: &Instruction) -> Option<Value> {
        match instruction.kind {
            Kind::Integer { .. } | Kind::Float { .. } | Kind::Convert { .. } => {}
            Kind::Compare(..) | Kind::Select => {}
            _ => return None,
        }

        let mut constants = Vec::new();
        for operand in &instruction.operands {
            match self.resolve(self.value(side, *operand)).operand {
                Operand::Register(_) => return None,
                constant => constants.push(constant),
            }
        }
        Some(self.value(Side::Left, fold(&instruction.kind, &constants)?))
    }

    /// The claims from which it follows that two values are equal. `None` if no such are known.
    fn premises(&mut self, left: Value, right: Value) -> Option<Premises> {
        let first = self.definition(left);
        let second = self.definition(right);
        match (first.map(|it| &it.kind), second.map(|it| &it.kind)) {
            (Some(Kind::Address { .. }), _) | (_, Some(Kind::Address { .. })) => {
                self.address_premises(left, right)
            }
            (Some(Kind::Phi(_)), _) | (_, Some(Kind::Phi(_))) => self.phi_premises(left, right),
            (Some(Kind::Alloca { bytes: Some(a) }), Some(Kind::Alloca { bytes: Some(b) })) => {
                if self.pair_variables(left, right) && a == b {
                    Some(Vec::new())
                } else {
                    None
                }
            }
            (Some(_), Some(_)) => self.operand_premises(first?, second?, self.side(right)),
            _ if self.are_equal_tables(left.operand, right.operand) => Some(Vec::new()),
            _ => None,
        }
    }

    /// Two pure instructions of one kind give the same for the same operands. `side` is that of the second.
    fn operand_premises(
        &self,
        first: &Instruction,
        second: &Instruction,
        side: Side,
    ) -> Option<Premises> {
        if !is_same_kind(first, second) || !self.stretches.left.graph.is_pure(first) {
            return None;
        }
        let mut premises = Vec::new();
        for (a, b) in first.operands.iter().zip(&second.operands) {
            premises.push(Pair::new(self.value(Side::Left, *a), self.value(side, *b)));
        }
        Some(premises)
    }

    /// Lets two local variables stand for each other, and tells whether both were free to do so.
    fn pair_variables(&mut self, left: Value, right: Value) -> bool {
        let mut pairs = self.variables.iter();
        let is_taken = pairs.any(|pair| pair.left == left.operand || pair.right == right.operand);
        self.variables.push(Pair::new(left.operand, right.operand));
        self.is_in_right_function(right) && !is_taken
    }

    fn is_in_right_function(&self, value: Value) -> bool {
        value.function == self.stretches.right.graph.id
    }

    /// Whether both are constant globals with the same contents. Each function has its own for its constant tables.
    fn are_equal_tables(&self, left: Operand, right: Operand) -> bool {
        let (Operand::Global(a), Operand::Global(b)) = (left, right) else {
            return false;
        };
        let globals = &self.uses.program.globals;
        self.uses.is_constant(a)
            && self.uses.is_constant(b)
            && globals[a].bytes == globals[b].bytes
            && globals[a].contents == globals[b].contents
    }

    fn address_premises(&self, left: Value, right: Value) -> Option<Premises> {
        let left = self.resolve_address(left);
        let right = self.resolve_address(right);
        if left.offset != right.offset || left.scales != right.scales {
            return None;
        }

        let mut premises = Vec::new();
        for (a, b) in left.indices.into_iter().zip(right.indices) {
            premises.push(Pair::new(a, b));
        }
        premises.push(Pair::new(left.base, right.base));
        Some(premises)
    }

    fn resolve_address(&self, pointer: Value) -> ResolvedAddress {
        let mut resolved = ResolvedAddress {
            base: pointer,
            offset: 0,
            indices: Vec::new(),
            scales: Vec::new(),
        };

        // The base may be a parameter of the copy, for which the host passes another offset.
        while let Some(source) = self.definition(resolved.base)
            && matches!(source.kind, Kind::Address { .. })
        {
            let side = self.side(resolved.base);
            let address = self.stretch(side).graph.address(resolved.base.operand);
            resolved.offset = resolved.offset.wrapping_add(address.offset);
            for (index, scale) in address.indices {
                let index = self.resolve(self.value(side, index));
                if let Operand::Int(count) = index.operand {
                    resolved.offset = resolved.offset.wrapping_add(count.wrapping_mul(scale));
                } else {
                    resolved.indices.push(index);
                    resolved.scales.push(scale);
                }
            }
            resolved.base = self.resolve(self.value(side, address.base));
        }
        resolved
    }

    /// Whether a value is computed before its stretch begins, and so does not change within it.
    fn is_earlier(&self, value: Value) -> bool {
        let stretch = self.stretch(self.side(value));
        match stretch.graph.position_of(value.operand) {
            Some(at) => stretch.graph.dominates(at, stretch.begin),
            None => true,
        }
    }

    /// `None` if the value is no phi.
    fn phi(&self, value: Value) -> Option<Phi> {
        let graph = self.graph_of(value);
        let at = graph.position_of(value.operand)?;
        let Kind::Phi(blocks) = &graph.at(at).kind else {
            return None;
        };

        let mut values = BTreeMap::new();
        for (block, operand) in blocks.iter().zip(&graph.at(at).operands) {
            values.insert(*block, self.value(self.side(value), *operand));
        }
        Some(Phi {
            block: at.block,
            values,
        })
    }

    fn phi_premises(&mut self, left: Value, right: Value) -> Option<Premises> {
        let mut premises = Vec::new();
        // A variable that is only ever given the value that it has may have a phi on one side alone.
        match (self.is_earlier(left), self.is_earlier(right)) {
            (false, true) => {
                for left in self.phi(left)?.values.into_values() {
                    premises.push(Pair { left, right });
                }
            }
            (true, false) => {
                for right in self.phi(right)?.values.into_values() {
                    premises.push(Pair { left, right });
                }
            }
            _ if self.is_in_right_function(right) => return self.edge_premises(left, right),
            _ => return None,
        }
        Some(premises)
    }

    /// Two phis in paired blocks are equal if their values are on each pair of edges.
    fn edge_premises(&mut self, left: Value, right: Value) -> Option<Premises> {
        let first = self.phi(left)?;
        let second = self.phi(right)?;
        if self.is_earlier(left) && !self.blocks.contains_key(&first.block) {
            self.match_choices(Pair::new(first.block, second.block))?;
        }
        if self.blocks.get(&first.block) != Some(&second.block) {
            return None;
        }

        let mut premises = Vec::new();
        for edge in self.edges.get(&first.block)? {
            premises.push(Pair {
                left: *first.values.get(&edge.left)?,
                right: *second.values.get(&edge.right)?,
            });
        }
        Some(premises)
    }

    /// Pairs the branches of two expressions like `c ? a : b`, which end at these blocks before the stretches.
    fn match_choices(&mut self, ends: Pair<BlockId>) -> Option<()> {
        let start = Pair {
            left: opening_branch(self.stretches.left.graph, ends.left)?,
            right: opening_branch(self.stretches.right.graph, ends.right)?,
        };
        self.blocks.insert(ends.left, ends.right);
        self.walk(start, Scope::Earlier).ok()
    }
}

/// The first branch whose arms meet at `end`, provided that `end` can be reached in no other way.
fn opening_branch(graph: &Graph, end: BlockId) -> Option<Position> {
    let block =
        (0..end).find(|block| matches!(graph.body.arms(*block), Some((_, it)) if it == end))?;
    let branch = graph.end_of(block);
    if graph.dominates(branch, Position::start_of(end)) {
        Some(branch)
    } else {
        None
    }
}
