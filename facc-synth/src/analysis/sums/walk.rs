//! Follows all the paths through a loop at once. An inner loop is summed up, and is then one step.

use super::shape::{Point, Shape, Touch};
use super::state::{PHIS, Slot, State, Value, stored_type};
use super::variables::Variables;
use super::{Code, Source};
use crate::ir::source::Position;
use crate::ir::{BlockId, Body, FunctionId, Instruction, Kind, Operand, library};
use facc_sums::Refusal;
use facc_sums::expression::{Id, Loop, MOST_LOOPS, Op, Relation, Type};
use facc_sums::loops::{self, Claim, Fact, Iteration, Variable};
use facc_sums::plan::Setting;
use std::collections::{BTreeMap, BTreeSet, HashMap};
use std::ops::Range;
use std::rc::Rc;

const MOST_STEPS: usize = 12_000;
const MOST_NODES: usize = 40_000;

pub(super) const TANGLED: Refusal = "it jumps in a way that FACC cannot follow";

/// One call of a function.
pub(super) struct Frame<'f> {
    pub function: FunctionId,
    pub body: &'f Body,
    pub shape: Rc<Shape>,
    pub registers: Vec<Option<Value>>,
}

/// An inner loop or a call in the outermost loop's own code, with the states before and after it.
pub(super) struct Passage {
    /// The loop's head and the block after it, or else the call's place.
    pub what: Result<(BlockId, BlockId), Point>,
    pub before: State,
    pub after: State,
    pub facts: Range<usize>,
    /// What a call returns.
    pub result: Option<Id>,
}

/// A loop's iteration, with the slot of each of its variables and the block that follows the loop.
pub(super) struct Round {
    pub iteration: Iteration,
    pub slots: Vec<Slot>,
    pub exit: BlockId,
}

/// Where the paths through some blocks end.
#[derive(Default)]
pub(super) struct Ends {
    again: Vec<State>,
    pub exits: Vec<(BlockId, State)>,
    pub returns: Vec<(State, Option<Value>)>,
}

pub(super) struct Walker<'w> {
    pub code: &'w Code<'w>,
    pub setting: Setting,
    /// Where each input comes from.
    pub sources: Vec<Source>,
    pub variables: Variables,
    /// The function and the head of the outermost loop.
    pub root: (FunctionId, BlockId),
    /// The loop whose iteration is being followed, and what has happened in that so far.
    pub scope: Loop,
    pub facts: Vec<Fact>,
    /// The functions that have been entered.
    pub calls: Vec<FunctionId>,
    pub loops_made: Loop,
    /// The slots that each loop is known to change.
    changed: HashMap<(FunctionId, BlockId), BTreeMap<Slot, Type>>,
    steps: usize,
    /// Where passages may start, and the states that were last seen there.
    pub marks: BTreeMap<Point, Option<(State, usize)>>,
    pub passages: Vec<Passage>,
    /// The state in which the outermost loop's body starts.
    pub at_body: Option<State>,
    /// Where floats are added or multiplied, and whether that is in the outermost loop's own iteration.
    pub arithmetic: BTreeSet<(Position, bool)>,
}

impl<'w> Walker<'w> {
    pub fn new(
        code: &'w Code<'w>,
        setting: Setting,
        variables: Variables,
        root: (FunctionId, BlockId),
    ) -> Walker<'w> {
        Walker {
            code,
            setting,
            sources: Vec::new(),
            variables,
            root,
            scope: 0,
            facts: Vec::new(),
            calls: Vec::new(),
            loops_made: 0,
            changed: HashMap::new(),
            steps: 0,
            marks: BTreeMap::new(),
            passages: Vec::new(),
            at_body: None,
            arithmetic: BTreeSet::new(),
        }
    }

    pub fn frame(&self, function: FunctionId) -> Option<Frame<'w>> {
        let body = self.code.program.functions[function].body.as_ref()?;
        Some(Frame {
            function,
            body,
            shape: self.code.shape(function)?,
            registers: vec![None; body.registers],
        })
    }

    pub fn note(&mut self, state: &State, claim: Claim) {
        self.note_needs(state);
        let when = [&state.when[..], &state.passed].concat();
        self.facts.push(Fact { when, claim });
    }

    fn note_needs(&mut self, state: &State) {
        if !self.setting.graph.needs.is_empty() {
            let when = [&state.when[..], &state.passed].concat();
            Fact::take_needs(&mut self.setting.graph, &when, &mut self.facts);
        }
    }

    /// Whether the code being followed is the outermost loop's own.
    pub fn is_at_top(&self) -> bool {
        self.scope == 1 && self.calls.is_empty()
    }

    /// Follows the blocks from `start` to `last`. If they are a loop, `start` is its head.
    pub fn walk(
        &mut self,
        frame: &mut Frame,
        start: Point,
        last: BlockId,
        is_loop: bool,
        state: State,
    ) -> Result<Ends, Refusal> {
        let mut ends = Ends::default();
        let mut waiting = BTreeMap::from([(start.0, vec![state])]);
        while let Some((block, states)) = waiting.pop_first() {
            let state = self.merge_all(states).ok_or(TANGLED)?;
            let edges = match frame.shape.loops.get(&block).map(|it| it.last) {
                Some(inner_last) if block != start.0 => {
                    if inner_last > last || waiting.range(..=inner_last).next().is_some() {
                        return Err(TANGLED);
                    }
                    vec![self.inner_loop(frame, block, state)?]
                }
                _ => self.block(
                    frame,
                    if block == start.0 { start } else { (block, 0) },
                    state,
                    &mut ends,
                )?,
            };

            for (target, state) in edges {
                if is_loop && target == start.0 {
                    ends.again.push(state);
                } else if target > block && target <= last {
                    waiting.entry(target).or_default().push(state);
                } else {
                    ends.exits.push((target, state));
                }
            }
        }
        Ok(ends)
    }

    /// Gives the blocks that may come next, each with its state.
    fn block(
        &mut self,
        frame: &mut Frame,
        (id, first): Point,
        mut state: State,
        ends: &mut Ends,
    ) -> Result<Vec<(BlockId, State)>, Refusal> {
        let block = &frame.body.blocks[id];
        if self.is_at_top() && id == frame.shape.loops[&self.root.1].body {
            self.at_body = Some(state.clone());
        }

        for (index, instruction) in block.instructions.iter().enumerate().skip(first) {
            self.steps += 1;
            if self.steps > MOST_STEPS || self.setting.graph.size() > MOST_NODES {
                return Err("it is too long to follow");
            }
            if self.is_at_top()
                && let Some(mark) = self.marks.get_mut(&(id, index))
            {
                *mark = Some((state.clone(), self.facts.len()));
            }

            match instruction.kind {
                Kind::Branch | Kind::Switch => return self.branch(frame, id, instruction, state),
                Kind::Return => {
                    let result = instruction
                        .operands
                        .first()
                        .map(|it| self.value(frame, *it))
                        .transpose()?;
                    ends.returns.push((state, result));
                    return Ok(Vec::new());
                }
                Kind::Unreachable => return Err(TANGLED),
                _ => self.instruction(frame, (id, index), instruction, &mut state)?,
            }
            self.note_needs(&state);
        }

        // A call that may throw has been followed, and its throws are among the facts.
        let next = *block.successors.first().ok_or(TANGLED)?;
        Ok(vec![(next, self.enter(frame, id, next, state)?)])
    }

    fn branch(
        &mut self,
        frame: &mut Frame,
        id: BlockId,
        instruction: &Instruction,
        state: State,
    ) -> Result<Vec<(BlockId, State)>, Refusal> {
        let targets = &frame.body.blocks[id].successors;
        let mut tests = Vec::new();
        let mut otherwise = targets[0];
        if instruction.kind == Kind::Switch {
            let value = self.scalar(frame, instruction.operands[0], None)?;
            for (case, target) in instruction.operands[1..].iter().zip(&targets[1..]) {
                let case = self.scalar(frame, *case, Some(self.setting.graph.ty(value)))?;
                tests.push((
                    self.setting.graph.compare(Relation::Equal, value, case),
                    *target,
                ));
            }
        } else if let Some(condition) = instruction.operands.first() {
            tests.push((
                self.scalar(frame, *condition, Some(Type::Bool))?,
                targets[0],
            ));
            otherwise = targets[1];
        }

        let mut edges = Vec::new();
        let mut rest = state;
        for (condition, target) in tests {
            let opposite = self.setting.graph.not(condition);
            let [stops, goes_on] = [target, otherwise].map(|it| frame.shape.is_dead_end[it]);
            let is_assertion = instruction.kind == Kind::Branch && stops != goes_on;
            edges.push((
                target,
                self.taking(&rest, condition, is_assertion && !stops),
            ));
            match self.taking(&rest, opposite, is_assertion && stops) {
                Some(state) => rest = state,
                None => return self.enter_all(frame, id, edges),
            }
        }
        edges.push((otherwise, Some(rest)));
        self.enter_all(frame, id, edges)
    }

    /// The state after a test has held. `None` if it cannot. An assertion that holds does not part the paths.
    fn taking(&mut self, state: &State, condition: Id, is_assertion: bool) -> Option<State> {
        let graph = &self.setting.graph;
        let mut after = state.clone();
        if graph.is_false(condition) {
            return None;
        }
        let mut tests = graph.conjuncts(condition);
        tests.retain(|it| !state.when.contains(it) && (!is_assertion || graph.is_invariant(*it)));
        if is_assertion {
            &mut after.passed
        } else {
            &mut after.when
        }
        .extend(tests);
        Some(after)
    }

    fn enter_all(
        &mut self,
        frame: &mut Frame,
        from: BlockId,
        edges: Vec<(BlockId, Option<State>)>,
    ) -> Result<Vec<(BlockId, State)>, Refusal> {
        let mut entered = Vec::new();
        for (target, state) in edges {
            let Some(state) = state else {
                continue;
            };
            if frame.shape.is_dead_end[target] {
                let mut callees = frame.body.blocks[target]
                    .instructions
                    .iter()
                    .filter_map(|it| self.code.program.callee(it));
                let is_abort = callees.any(|it| it.body.is_none() && library::aborts(&it.name));
                self.note_stop(&state, is_abort);
            } else {
                entered.push((target, self.enter(frame, from, target, state)?));
            }
        }
        Ok(entered)
    }

    /// The last of its conditions is the cause.
    pub fn note_stop(&mut self, state: &State, is_abort: bool) {
        self.facts.push(Fact {
            when: [&state.passed[..], &state.when].concat(),
            claim: Claim::Stops { is_abort },
        });
    }

    /// Gives the `phi`s of a block their values for this way into it.
    fn enter(
        &mut self,
        frame: &mut Frame,
        from: BlockId,
        target: BlockId,
        mut state: State,
    ) -> Result<State, Refusal> {
        for instruction in &frame.body.blocks[target].instructions {
            let (Kind::Phi(sources), Some(result)) = (&instruction.kind, instruction.result) else {
                break;
            };
            let way = sources
                .iter()
                .position(|it| *it == from)
                .filter(|_| target > from)
                .ok_or(TANGLED)?;
            let value = self.scalar(frame, instruction.operands[way], None)?;
            state.slots.insert((PHIS, result as i64), value);
        }
        Ok(state)
    }

    fn inner_loop(
        &mut self,
        frame: &mut Frame,
        head: BlockId,
        state: State,
    ) -> Result<(BlockId, State), Refusal> {
        let round = self.iterate(frame, head, &state)?;
        let exit = round.exit;
        let after = self.finish(round, state)?;

        if self.is_at_top()
            && let Some(Some((before, first))) =
                self.marks.get(&frame.shape.loops[&head].start).cloned()
        {
            self.passages.push(Passage {
                what: Ok((head, exit)),
                before,
                after: after.clone(),
                facts: first..self.facts.len(),
                result: None,
            });
        }
        Ok((exit, after))
    }

    /// The state after all the iterations of a loop.
    pub fn finish(&mut self, round: Round, mut state: State) -> Result<State, Refusal> {
        let graph = &mut self.setting.graph;
        let types: Vec<Type> = round
            .iteration
            .variables
            .iter()
            .map(|it| graph.ty(it.symbol))
            .collect();
        let mut closed = loops::close(graph, round.iteration)?;
        loops::absorb(graph, &mut closed, &mut state.writes, self.scope);

        for mut fact in closed.facts {
            fact.when
                .splice(..0, state.when.iter().chain(&state.passed).copied());
            self.facts.push(fact);
        }
        for ((slot, ty), value) in round.slots.into_iter().zip(types).zip(closed.finals) {
            let value = value.unwrap_or_else(|| self.setting.graph.unknown(ty));
            self.write_slot(&mut state, slot, value);
        }
        Ok(state)
    }

    /// Follows one iteration, with a symbol in each slot that it changes. That may take a second try to know.
    pub fn iterate(
        &mut self,
        frame: &mut Frame,
        head: BlockId,
        entry: &State,
    ) -> Result<Round, Refusal> {
        let key = (frame.function, head);
        if !self.changed.contains_key(&key) {
            let assigned = self.assigned_in(frame, head);
            self.changed.insert(key, assigned);
        }

        let (outer_scope, outer_facts) = (self.scope, std::mem::take(&mut self.facts));
        let first_number = self.loops_made;
        let round = loop {
            self.loops_made = first_number + 1;
            self.scope = self.loops_made;
            if self.loops_made >= MOST_LOOPS {
                return Err("it has too many loops");
            }
            if self.scope == 1 {
                self.passages.clear();
            }
            self.facts.clear();
            if let Some(round) = self.try_iteration(frame, head, entry)? {
                break round;
            }
        };
        (self.scope, self.facts) = (outer_scope, outer_facts);
        Ok(round)
    }

    /// The slots that a loop's own code stores to, as far as those are variables of known types.
    fn assigned_in(&mut self, frame: &mut Frame, head: BlockId) -> BTreeMap<Slot, Type> {
        let shape = frame.shape.clone();
        let mut slots = BTreeMap::new();
        for (register, storage) in &shape.storage {
            for ((block, index), touch) in &storage.touches {
                if let (Touch::Write(offset, _), true) =
                    (touch, (head..=shape.loops[&head].last).contains(block))
                    && let Kind::Store(transfer) =
                        frame.body.blocks[*block].instructions[*index].kind
                    && let Some(ty) = super::memory::type_of(transfer)
                    && let Ok(address) = self.scalar(frame, Operand::Register(*register), None)
                    && let Some((number, _)) = self.slot_at(address)
                {
                    slots.insert((number, *offset), ty);
                }
            }
        }
        slots
    }

    /// `None` if the iteration turns out to change further slots.
    fn try_iteration(
        &mut self,
        frame: &mut Frame,
        head: BlockId,
        entry: &State,
    ) -> Result<Option<Round>, Refusal> {
        let (key, number) = ((frame.function, head), self.scope);
        let changed = self.changed[&key].clone();
        let mut start = State {
            slots: entry.slots.clone(),
            ..State::default()
        };
        let mut symbols = Vec::new();
        for (index, (slot, ty)) in changed.iter().enumerate() {
            let symbol = self.setting.graph.leaf(Op::Carried(number, index), *ty);
            self.write_slot(&mut start, *slot, symbol);
            symbols.push((*slot, symbol));
        }

        let ends = self.walk(
            frame,
            (head, 0),
            frame.shape.loops[&head].last,
            true,
            start.clone(),
        )?;
        let exit = ends.exits.first().ok_or(TANGLED)?.0;
        if !ends.returns.is_empty() || ends.exits.iter().any(|it| it.0 != exit) {
            return Err("it can be left in several ways");
        }
        let left = self
            .merge_all(ends.exits.into_iter().map(|it| it.1).collect())
            .ok_or(TANGLED)?;
        let again = self.merge_all(ends.again).ok_or("it never goes round")?;

        let mut all = changed.clone();
        for (slot, value) in again.slots.iter().chain(&left.slots) {
            if start.slots.get(slot) != Some(value) {
                let ty = stored_type(&self.setting.graph, *value);
                all.entry(*slot).or_insert(ty);
            }
        }
        if all.keys().any(|it| it.0 == PHIS) {
            return Err(TANGLED);
        }
        if all != changed {
            self.changed.insert(key, all);
            return Ok(None);
        }

        let mut variables = Vec::new();
        for (slot, symbol) in &symbols {
            let ty = self.setting.graph.ty(*symbol);
            let is_wanted = self.is_read_after(frame, *slot, ty, head, exit);
            let [entry, next, at_exit] =
                [entry, &again, &left].map(|state| self.read_slot(state, *slot, ty));
            self.keep_in_memory(&[entry, next], 4)?;
            variables.push(Variable {
                symbol: *symbol,
                entry,
                next,
                exit: is_wanted.then_some(at_exit),
            });
        }

        let iteration = Iteration {
            number,
            variables,
            again: again.when,
            writes: again.writes,
            exit_writes: left.writes,
            facts: std::mem::take(&mut self.facts),
            watched: Vec::new(),
        };
        let slots = symbols.into_iter().map(|it| it.0).collect();
        Ok(Some(Round {
            iteration,
            slots,
            exit,
        }))
    }
}
