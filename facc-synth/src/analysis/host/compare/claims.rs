//! Shows that two values are equal. Each claim raises others about the operands, back to values that are plainly the
//! same. A claim that comes up again is taken as shown, which is induction over the turns of a loop.

use super::fold::fold;
use super::{Comparison, LEFT, RIGHT, Stretch, Value, is_same_kind};
use crate::analysis::host::Fault;
use crate::analysis::host::graph::{Place, Position};
use crate::ir::{BlockId, Instruction, Kind, Operand};
use std::collections::BTreeMap;

impl Comparison<'_> {
    /// The simplest value that this one is known to be.
    fn resolve(&self, value: Value) -> Value {
        if let Some(alias) = self.aliases.get(&value) {
            return self.resolve(*alias);
        }
        let Some(Instruction { kind, operands, .. }) = self.definition(value) else {
            return value;
        };
        let operand = |operand: &Operand| self.resolve(self.value(self.side(value), *operand));

        match (kind, &operands[..]) {
            (Kind::Copy | Kind::Phi(_), [only]) => operand(only),
            (
                Kind::Integer { .. }
                | Kind::Float { .. }
                | Kind::Convert { .. }
                | Kind::Compare(..)
                | Kind::Select,
                _,
            ) => {
                let constant = |it: &Operand| {
                    Some(operand(it).operand).filter(|it| !matches!(it, Operand::Register(_)))
                };
                let constants: Option<Vec<Operand>> = operands.iter().map(constant).collect();
                constants
                    .and_then(|constants| fold(kind, &constants))
                    .map_or(value, |it| self.value(LEFT, it))
            }
            _ => value,
        }
    }

    /// The base of an address, its constant offset, and its other indices with their scales.
    fn place(&self, mut base: Value) -> (Value, i64, Vec<(Value, i64)>) {
        let (mut offset, mut indices) = (0_i64, Vec::new());
        while self
            .definition(base)
            .is_some_and(|it| matches!(it.kind, Kind::Address { .. }))
        {
            let side = self.side(base);
            let mut place = Place::of(self.sides[side].graph.body, base.operand);
            for (index, scale) in std::mem::take(&mut place.indices) {
                match self.resolve(self.value(side, index)) {
                    Value {
                        operand: Operand::Int(count),
                        ..
                    } => place.advance(count, scale),
                    index => indices.push((index, scale)),
                }
            }
            offset = offset.wrapping_add(place.offset);
            base = self.resolve(self.value(side, place.base));
        }
        (base, offset, indices)
    }

    /// Shows all open claims.
    pub(super) fn settle(&mut self) -> Result<(), Fault> {
        while let Some((left, right, origin)) = self.claims.pop() {
            let (left, right) = (self.resolve(left), self.resolve(right));
            if left == right
                || self.results.get(&left) == Some(&right)
                || !self.shown.insert((left, right))
            {
                continue;
            }
            let premises = self.premises(left, right).ok_or(Fault::Differs(origin))?;
            self.claims.extend(
                premises
                    .into_iter()
                    .map(|(left, right)| (left, right, origin)),
            );
        }
        Ok(())
    }

    /// The claims from which it follows that two values are equal. `None` if there are no such.
    fn premises(&mut self, left: Value, right: Value) -> Option<Vec<(Value, Value)>> {
        let (first, second) = (self.definition(left), self.definition(right));
        match (first.map(|it| &it.kind), second.map(|it| &it.kind)) {
            (Some(Kind::Address { .. }), _) | (_, Some(Kind::Address { .. })) => {
                let ((base, offset, indices), (other_base, other_offset, others)) =
                    (self.place(left), self.place(right));
                let is_alike = offset == other_offset
                    && indices
                        .iter()
                        .map(|it| it.1)
                        .eq(others.iter().map(|it| it.1));
                let pairs = indices.into_iter().zip(others).map(|(a, b)| (a.0, b.0));
                is_alike.then(|| pairs.chain([(base, other_base)]).collect())
            }
            (Some(Kind::Phi(_)), _) | (_, Some(Kind::Phi(_))) => self.phi_premises(left, right),
            (Some(Kind::Alloca { bytes: Some(a) }), Some(Kind::Alloca { bytes: Some(b) })) => {
                let is_taken = |pair: &[Operand; 2]| {
                    pair[LEFT] == left.operand || pair[RIGHT] == right.operand
                };
                let is_new = right.function == self.sides[RIGHT].graph.id
                    && !self.variables.iter().any(is_taken);
                self.variables.push([left.operand, right.operand]);
                (is_new && a == b).then(Vec::new)
            }
            (Some(_), Some(_)) => {
                let (first, second) = (first?, second?);
                let pairs = first.operands.iter().zip(&second.operands);
                let pairs =
                    pairs.map(|(a, b)| (self.value(LEFT, *a), self.value(self.side(right), *b)));
                (is_same_kind(first, second) && self.sides[LEFT].graph.is_pure(first))
                    .then(|| pairs.collect())
            }
            _ => self
                .are_like_constants(left.operand, right.operand)
                .then(Vec::new),
        }
    }

    /// Each function has globals of its own for its constant tables.
    fn are_like_constants(&self, left: Operand, right: Operand) -> bool {
        let (Operand::Global(a), Operand::Global(b)) = (left, right) else {
            return false;
        };
        let (first, second) = (&self.uses.program.globals[a], &self.uses.program.globals[b]);
        self.uses.is_constant(a)
            && self.uses.is_constant(b)
            && (first.bytes, first.contents) == (second.bytes, second.contents)
    }

    /// Whether a value is computed before its stretch begins, and so does not change within it.
    fn is_earlier(&self, value: Value) -> bool {
        let Stretch { graph, begin, .. } = self.sides[self.side(value)];
        graph
            .position_of(value.operand)
            .is_none_or(|at| graph.dominates(at, begin))
    }

    /// The block of a phi, and its value on coming from each other block.
    fn incoming(&self, value: Value) -> Option<(BlockId, BTreeMap<BlockId, Value>)> {
        let (side, phi) = (self.side(value), self.definition(value)?);
        let Kind::Phi(blocks) = &phi.kind else {
            return None;
        };
        let values = phi
            .operands
            .iter()
            .map(|operand| self.value(side, *operand));
        Some((
            self.sides[side].graph.position_of(value.operand)?.block,
            blocks.iter().copied().zip(values).collect(),
        ))
    }

    fn phi_premises(&mut self, left: Value, right: Value) -> Option<Vec<(Value, Value)>> {
        // A variable that is only ever given the value that it has may have a phi on one side alone.
        match [left, right].map(|value| self.is_earlier(value)) {
            [false, true] => {
                return Some(
                    self.incoming(left)?
                        .1
                        .into_values()
                        .map(|it| (it, right))
                        .collect(),
                );
            }
            [true, false] => {
                return Some(
                    self.incoming(right)?
                        .1
                        .into_values()
                        .map(|it| (left, it))
                        .collect(),
                );
            }
            _ if right.function != self.sides[RIGHT].graph.id => return None,
            _ => {}
        }

        let ((block, values), (other_block, others)) =
            (self.incoming(left)?, self.incoming(right)?);
        if self.is_earlier(left) && !self.blocks.contains_key(&block) {
            self.match_choices([block, other_block])?;
        }
        if self.blocks.get(&block) != Some(&other_block) {
            return None;
        }
        self.edges
            .get(&block)?
            .iter()
            .map(|[a, b]| Some((*values.get(a)?, *others.get(b)?)))
            .collect()
    }

    /// Pairs the branches of two expressions like `c ? a : b`, which end at these blocks before the stretches.
    fn match_choices(&mut self, ends: [BlockId; 2]) -> Option<()> {
        let first_branch = |side: usize| {
            let graph = self.sides[side].graph;
            let leads_there = |block: &BlockId| {
                graph
                    .body
                    .arms(*block)
                    .is_some_and(|(_, end)| end == ends[side])
            };
            let branch = graph.end_of((0..ends[side]).find(leads_there)?);
            graph
                .dominates(branch, Position::start_of(ends[side]))
                .then_some(branch)
        };
        let start = [first_branch(LEFT)?, first_branch(RIGHT)?];
        self.blocks.insert(ends[LEFT], ends[RIGHT]);
        self.walk(start, false).ok()
    }
}
