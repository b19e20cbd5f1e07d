//! Tries one loop as the outermost of a nest, and says in the source's terms what its plan needs.

use super::Code;
use super::shape::{Point, Touch, position};
use super::state::{Slot, State, stored_type};
use super::variables::{START_AGAIN, Variables, count_named};
use super::walk::{Frame, Passage, Round, TANGLED, Walker};
use crate::ir::source::{Class, Extent, Position, Variable};
use crate::ir::{BlockId, FunctionId, Kind, Operand};
use facc_sums::Refusal;
use facc_sums::cases::{self, Case, Target};
use facc_sums::expression::{Graph, Id, Type};
use facc_sums::loops::{Claim, Fact};
use facc_sums::plan::{self, Plan, Setting};
use std::collections::BTreeSet;

const MOST_STARTS: usize = 6;
/// How many calls each variant of a plan is tested on.
const CASES: usize = 8;

const NEVER_ACCEPTED: Refusal =
    "no call was found that is long enough to gain, and whose outputs do not feed its sums";

/// A variable, or a number within one.
#[derive(Clone, Debug, PartialEq)]
pub(crate) struct Part {
    pub variable: Variable,
    pub offset: i64,
    pub ty: Type,
}

/// What the code around a nest gives for one input.
#[derive(Clone, Debug, PartialEq)]
pub(crate) enum Source {
    Value(Part),
    /// With the variable's size, if that is fixed.
    Address(Variable, Option<i64>),
    /// Its address. It has no size if the unit only declares it.
    Global {
        name: String,
        symbol: String,
        bytes: Option<i64>,
        is_constant: bool,
    },
    Function(String),
}

/// Where a sum that is computed ahead is written.
#[derive(Clone, Debug)]
pub(crate) enum Spot {
    Loop(Extent),
    /// A call of the function with this name, and the type of its result.
    Call(Position, String, Type),
}

#[derive(Clone, Debug)]
pub(crate) struct Site {
    pub spot: Spot,
    /// The variables that a loop must leave its results in.
    pub results: Vec<Part>,
}

pub(crate) struct Nest {
    pub plan: Plan,
    pub cases: Vec<Case>,
    /// For each given input of the plan.
    pub sources: Vec<Source>,
    /// What the nest leaves in variables that are read after it.
    pub results: Vec<Part>,
    /// Empty if the nest is replaced as a whole.
    pub sites: Vec<Site>,
    /// Whether the loop's test comes before its body.
    pub tests_first: bool,
    /// The variables from outside that it uses, each with its size.
    pub variables: Vec<(Variable, Option<i64>)>,
    /// The variables that clang has replaced by their constant values.
    pub constants: Vec<(String, Operand)>,
    /// The functions that it calls.
    pub followed: BTreeSet<FunctionId>,
    /// Where the arithmetic on floats is written that the adapter takes over.
    pub arithmetic: Vec<Position>,
}

pub(super) struct Attempt {
    /// A loop has several plans if different sums run under different conditions.
    pub nests: Vec<Nest>,
    /// Why there is none.
    pub refusal: Refusal,
    pub has_sum: bool,
    pub calls_sum: bool,
    /// Whether the loop could not be followed.
    pub is_stopped: bool,
}

impl Source {
    pub fn name(&self) -> &str {
        match self {
            Source::Value(Part { variable, .. }) | Source::Address(variable, _) => &variable.name,
            Source::Global { name, .. } | Source::Function(name) => name,
        }
    }

    fn target(&self) -> Target {
        match self {
            Source::Address(_, Some(bytes))
            | Source::Global {
                bytes: Some(bytes), ..
            } => Target::Variable(*bytes),
            Source::Address(..) | Source::Global { .. } => Target::Variable(Nest::MOST_BYTES),
            Source::Function(_) => Target::Function,
            Source::Value(_) => Target::Any,
        }
    }
}

impl Nest {
    /// What a test may use of a variable whose size is not known.
    pub const MOST_BYTES: i64 = 1 << 20;
}

impl Attempt {
    pub fn stopped(refusal: Refusal) -> Attempt {
        Attempt {
            nests: Vec::new(),
            refusal,
            has_sum: false,
            calls_sum: false,
            is_stopped: true,
        }
    }
}

pub(super) fn attempt(code: &Code, function: FunctionId, head: BlockId) -> Attempt {
    let mut variables = Variables::default();
    for _ in 0..MOST_STARTS {
        let setting = Setting {
            graph: Graph::new(code.program.pointer_bytes as i64),
            inputs: Vec::new(),
            reorders: code.reorders,
        };
        let mut walker = Walker::new(code, setting, variables, (function, head));
        match walker.try_root() {
            Ok(attempt) => return attempt,
            Err(START_AGAIN) => {}
            Err(why) => return Attempt::stopped(why),
        }
        variables = Variables {
            in_memory: walker.variables.in_memory,
            ..Variables::default()
        };
    }
    Attempt::stopped(START_AGAIN)
}

fn is_sum(graph: &Graph, id: Id) -> bool {
    graph.traits(id).has_fold && graph.traits(id).has_samples
}

impl Walker<'_> {
    fn try_root(&mut self) -> Result<Attempt, Refusal> {
        let (function, head) = self.root;
        let mut frame = self.frame(function).ok_or(TANGLED)?;
        let shape = frame.shape.clone();
        self.set_marks(&frame);

        let mut ends = self.walk(
            &mut frame,
            shape.loops[&head].start,
            head - 1,
            false,
            State::default(),
        )?;
        ends.exits
            .iter()
            .all(|it| it.0 == head)
            .then_some(())
            .ok_or(TANGLED)?;
        let entry = self
            .merge_all(ends.exits.drain(..).map(|it| it.1).collect())
            .ok_or(TANGLED)?;
        let before = self.facts.clone();
        let round = self.iterate(&mut frame, head, &entry)?;

        let sites: Vec<(plan::Site, Site)> = self
            .passages
            .iter()
            .filter_map(|it| self.site(&frame, it))
            .collect();
        let mut attempt = Attempt {
            calls_sum: sites.iter().any(|it| matches!(it.1.spot, Spot::Call(..))),
            has_sum: !sites.is_empty(),
            is_stopped: false,
            ..Attempt::stopped("it has no sum")
        };
        let results = self.results(&frame, &entry, &round);

        match self
            .plan_whole(&round, &entry, &results, &mut attempt.has_sum)
            .and_then(|plan| self.nest(&frame, plan, &results, Vec::new()))
        {
            Ok(nest) => attempt.nests.push(nest),
            Err(why) => attempt.refusal = why,
        }
        if attempt.nests.is_empty() {
            for group in groups(sites) {
                match self.plan_ahead(&frame, (&round, &entry, &before), group, &results) {
                    Ok(nest) => attempt.nests.push(nest),
                    Err(why) => attempt.refusal = why,
                }
            }
        }
        Ok(attempt)
    }

    /// Notes where the loops and the calls in the outermost loop's own code start.
    fn set_marks(&mut self, frame: &Frame) {
        let head = self.root.1;
        for inner in frame.shape.loops_within(Some(head)) {
            self.marks.insert(frame.shape.loops[&inner].start, None);
        }
        for block in head..=frame.shape.loops[&head].last {
            for index in 0..frame.body.blocks[block].instructions.len() {
                if let Some(start) = self.start_of_call(frame, (block, index)) {
                    self.marks.insert(start, None);
                }
            }
        }
    }

    /// Where the arguments of a call start to be computed, if it is of a function with a loop, and they lie in its block.
    pub fn start_of_call(&self, frame: &Frame, (block, index): Point) -> Option<Point> {
        let instructions = &frame.body.blocks[block].instructions;
        self.code
            .shape(instructions[index].callee()?)
            .filter(|it| !it.loops.is_empty())?;
        let own = position(self.code.map, &instructions[index])?;

        let is_argument =
            |it: &&crate::ir::Instruction| position(self.code.map, it).is_none_or(|it| it >= own);
        let start = index
            - instructions[..index]
                .iter()
                .rev()
                .take_while(is_argument)
                .count();
        let earlier_blocks = frame.body.blocks[self.root.1..block]
            .iter()
            .flat_map(|it| &it.instructions);
        let is_all_here = !earlier_blocks
            .filter_map(|it| position(self.code.map, it))
            .any(|it| it.line == own.line && it > own && start == 0);
        is_all_here.then_some((block, start))
    }

    /// The part of a variable of the nest's function that a slot is.
    fn part(&self, frame: &Frame, slot: Slot, ty: Type) -> Option<Part> {
        let (function, register) = self.variables.met[slot.0].0;
        let variable = frame
            .shape
            .storage
            .get(&register)
            .filter(|_| function == frame.function)?
            .variable
            .clone()?;
        let can_be_set = matches!(variable.class, Class::Array | Class::Record)
            || variable.class == Class::Scalar && slot.1 == 0;
        can_be_set.then_some(Part {
            variable,
            offset: slot.1,
            ty,
        })
    }

    /// The slots that the nest changes and that are read after it, each with its part of a variable.
    fn results(
        &self,
        frame: &Frame,
        entry: &State,
        round: &Round,
    ) -> Vec<(Slot, Type, Option<Part>)> {
        let graph = &self.setting.graph;
        let mut slots: Vec<(Slot, Type)> = round
            .slots
            .iter()
            .zip(&round.iteration.variables)
            .map(|(slot, it)| (*slot, graph.ty(it.symbol)))
            .collect();
        for (slot, value) in entry.slots.iter().filter(|it| !round.slots.contains(it.0)) {
            slots.push((*slot, stored_type(graph, *value)));
        }
        slots.retain(|(slot, ty)| self.is_read_after(frame, *slot, *ty, self.root.1, round.exit));
        slots
            .into_iter()
            .map(|(slot, ty)| (slot, ty, self.part(frame, slot, ty)))
            .collect()
    }

    fn plan_whole(
        &mut self,
        round: &Round,
        entry: &State,
        results: &[(Slot, Type, Option<Part>)],
        has_sum: &mut bool,
    ) -> Result<Plan, Refusal> {
        let round = Round {
            iteration: round.iteration.clone(),
            slots: round.slots.clone(),
            exit: round.exit,
        };
        let mut after = self.finish(round, entry.clone())?;
        if let [only] = &mut after.writes[..]
            && let Some(gathered) = plan::gathered(&mut self.setting.graph, only)
        {
            *only = gathered;
        }
        let values: Vec<Id> = results
            .iter()
            .map(|(slot, ty, _)| self.read_slot(&after, *slot, *ty))
            .collect();

        let mut all = values.iter().chain(after.writes.iter().map(|it| &it.value));
        if !all.any(|it| is_sum(&self.setting.graph, *it)) {
            return Err("it has no sum");
        }
        *has_sum = true;
        if results.iter().any(|it| it.2.is_none()) {
            return Err("it leaves a result that has no name");
        }
        plan::whole(self.setting.clone(), &after.writes, &self.facts, &values)
    }

    /// What a passage does, if that is only to sum.
    fn site(&self, frame: &Frame, passage: &Passage) -> Option<(plan::Site, Site)> {
        let graph = &self.setting.graph;
        let mut writes = passage.after.writes.clone();
        writes.retain(|it| !passage.before.writes.contains(it));
        let mut changed: Vec<(Slot, Id)> = passage
            .after
            .slots
            .iter()
            .map(|(slot, value)| (*slot, *value))
            .collect();
        changed.retain(|(slot, value)| passage.before.slots.get(slot) != Some(value));

        let (mut values, mut results) = (Vec::new(), Vec::new());
        let spot = match passage.what {
            Ok((head, exit)) => {
                changed.retain(|(slot, value)| {
                    self.is_read_after(frame, *slot, graph.ty(*value), head, exit)
                });
                for (slot, value) in changed {
                    results.push(self.part(frame, slot, stored_type(graph, value))?);
                    values.push(value);
                }
                Spot::Loop(
                    frame.shape.loops[&head]
                        .extent
                        .filter(|it| (self.code.can_patch)(*it))?,
                )
            }
            Err((block, index)) => {
                let (call, result) = (
                    &frame.body.blocks[block].instructions[index],
                    passage.result?,
                );
                let name = self
                    .code
                    .map
                    .functions
                    .get(&self.code.program.callee(call)?.name)?
                    .name
                    .clone();
                let is_temporary = |slot: &Slot| {
                    self.variables.met.get(slot.0).is_some_and(|it| {
                        frame
                            .shape
                            .storage
                            .get(&it.0.1)
                            .is_some_and(|it| it.variable.is_none())
                    })
                };
                let is_plain = changed.iter().all(|it| is_temporary(&it.0))
                    && matches!(graph.ty(result), Type::Float(_) | Type::Int(32..));
                is_plain.then_some(())?;
                values.push(result);
                Spot::Call(position(self.code.map, call)?, name, graph.ty(result))
            }
        };

        let all: Vec<Id> = values
            .iter()
            .copied()
            .chain(writes.iter().map(|it| it.value))
            .collect();
        let is_known = !all.iter().any(|it| graph.traits(*it).is_unknown)
            && writes.iter().all(|it| it.counters.is_empty());
        let has_own_sum = all.iter().any(|it| {
            is_sum(graph, *it) && !passage.before.slots.values().any(|earlier| earlier == it)
        });
        let site = plan::Site {
            when: passage.before.when.clone(),
            values,
            writes,
            facts: passage.facts.clone(),
        };
        (is_known && has_own_sum).then_some((site, Site { spot, results }))
    }

    fn plan_ahead(
        &mut self,
        frame: &Frame,
        (round, entry, before): (&Round, &State, &[Fact]),
        mut group: Vec<(plan::Site, Site)>,
        results: &[(Slot, Type, Option<Part>)],
    ) -> Result<Nest, Refusal> {
        let at_body = self
            .at_body
            .as_ref()
            .filter(|it| it.writes.is_empty() && entry.writes.is_empty());
        let known = at_body.ok_or("its test has a side effect")?.when.clone();
        let mut iteration = round.iteration.clone();
        for variable in &mut iteration.variables {
            variable.exit = None;
        }

        // What a site would have done is skipped, so the guard must rule it out.
        let mut has_complex = false;
        for (site, _) in &group {
            for fact in &mut iteration.facts[site.facts.clone()] {
                match &mut fact.claim {
                    Claim::Calls => return Err("its sums call a function"),
                    Claim::Stops { is_abort } => *is_abort = false,
                    Claim::MultipliesComplex => has_complex = true,
                    _ => {}
                }
            }
        }
        if !has_complex {
            self.drop_passing_sums(frame, &mut group);
        }

        let (sites, spots): (Vec<plan::Site>, Vec<Site>) = group.into_iter().unzip();
        let plan = plan::ahead(self.setting.clone(), iteration, before, &known, &sites)?;
        self.nest(frame, plan, results, spots)
    }

    /// A loop need not be given a sum that only the very next loop carries on.
    fn drop_passing_sums(&self, frame: &Frame, group: &mut [(plan::Site, Site)]) {
        for index in 1..group.len() {
            let (earlier, later) = group.split_at_mut(index);
            let ((first, first_site), (_, second_site)) = (&mut earlier[index - 1], &later[0]);
            let (Spot::Loop(own), Spot::Loop(next)) = (&first_site.spot, &second_site.spot) else {
                continue;
            };
            let is_between = |it: Position| own.last < it && it < next.first;
            if frame
                .body
                .instructions()
                .filter_map(|it| position(self.code.map, it))
                .any(is_between)
            {
                continue;
            }

            let mut is_passed_on = first_site
                .results
                .iter()
                .map(|it| second_site.results.contains(it));
            first.values.retain(|_| is_passed_on.next() == Some(false));
            first_site
                .results
                .retain(|it| !second_site.results.contains(it));
        }
    }

    fn nest(
        &self,
        frame: &Frame,
        plan: Plan,
        results: &[(Slot, Type, Option<Part>)],
        sites: Vec<Site>,
    ) -> Result<Nest, Refusal> {
        let sources = self.sources[..plan.given].to_vec();
        let targets: Vec<Target> = sources.iter().map(Source::target).collect();
        let cases = cases::cases(&plan, &targets, CASES);
        if cases.is_empty() {
            return Err(NEVER_ACCEPTED);
        }

        let own = &frame.shape.loops[&self.root.1];
        let mut variables = Vec::new();
        for (register, storage) in &frame.shape.storage {
            let is_given = |it: &Variable| {
                sources
                    .iter()
                    .any(|source| matches!(source, Source::Value(part) if part.variable == *it))
            };
            let is_used = storage.touches.iter().any(|it| own.has(it.0));
            if let Some(variable) = storage.variable.as_ref().filter(|it| {
                (is_used || is_given(it)) && !frame.shape.is_inside(*register, self.root.1)
            }) {
                variables.push((variable.clone(), storage.bytes));
            }
        }

        let taken_over = self
            .arithmetic
            .iter()
            .filter(|it| sites.is_empty() || !it.1);
        Ok(Nest {
            arithmetic: taken_over.map(|it| it.0).collect(),
            plan,
            cases,
            sources,
            results: results.iter().filter_map(|it| it.2.clone()).collect(),
            sites,
            tests_first: own.body != self.root.1,
            variables,
            constants: constants(frame, own.start),
            followed: self.variables.followed.clone(),
        })
    }
}

/// The variables that are set to a constant before a point, and are never read.
fn constants(frame: &Frame, before: Point) -> Vec<(String, Operand)> {
    let shape = &frame.shape;
    let mut found = Vec::new();
    for storage in shape.storage.values() {
        if let (Some(variable), &[(point, Touch::Write(0, _))]) =
            (&storage.variable, &storage.touches[..])
            && point < before
            && variable.class == Class::Scalar
            && count_named(shape, &variable.name) == 1
        {
            let store = &frame.body.blocks[point.0].instructions[point.1];
            if let (Kind::Store(_), value @ (Operand::Int(_) | Operand::Float(_))) =
                (&store.kind, store.operands[0])
            {
                found.push((variable.name.clone(), value));
            }
        }
    }
    found
}

/// The sites, by the conditions under which they run.
fn groups(sites: Vec<(plan::Site, Site)>) -> Vec<Vec<(plan::Site, Site)>> {
    let mut all: Vec<Vec<(plan::Site, Site)>> = Vec::new();
    for site in sites {
        match all.iter_mut().find(|group| group[0].0.when == site.0.when) {
            Some(group) => group.push(site),
            None => all.push(vec![site]),
        }
    }
    all
}
