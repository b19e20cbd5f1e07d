//! The plan for a loop that does more than sum: it may call an activation, pick a maximum, or step a phase.
//!
//! The adapter runs the loop's indices ahead for a block of iterations, and computes all their sums. The program's own loop
//! then goes through the block, and takes each sum from a table where it would have computed it.

use super::delay::{self, Feeds, Line};
use super::variants::{Task, variants};
use super::{Form, Job, Plan, Setting, Store, lanes, whole};
use crate::Refusal;
use crate::expression::{Graph, Id, Loop, Op, Rewriter, Type, bit};
use crate::loops::{Claim, Fact, Iteration, Recurrences, Write, without_scopes};
use std::ops::Range;

/// How many iterations are run ahead.
pub const BLOCK: i64 = 128;

/// An inner loop or a call, whose work the adapter is to do.
#[derive(Clone, Debug)]
pub struct Site {
    /// The conditions for getting there in an iteration.
    pub when: Vec<Id>,
    /// What it leaves in the variables that are read after it.
    pub values: Vec<Id>,
    /// What it leaves in memory.
    pub writes: Vec<Write>,
    /// Which of the iteration's facts are its own.
    pub facts: Range<usize>,
}

/// An array in the adapter's state. The input of this number points to it.
#[derive(Clone, Copy, Debug)]
pub struct Buffer {
    pub input: usize,
    pub ty: Type,
    pub length: i64,
}

/// A variable that is stepped ahead.
#[derive(Clone, Copy, Debug)]
pub struct Stepped {
    /// The load of its value from the table that has one for each iteration.
    pub current: Id,
    pub entry: Id,
    pub next: Id,
}

/// The values of a site's variables, and its stores.
pub type Take = (Vec<Id>, Vec<Store>);

#[derive(Clone, Debug)]
pub struct Ahead {
    /// The counter of a block's iterations. Its count is the input `filled`, and `start` counts those of earlier blocks.
    pub iteration: Id,
    pub start: Id,
    /// Whether an iteration gets as far as the sums, and whether another follows it.
    pub reaches: Id,
    pub again: Id,
    /// If only some iterations sum, the condition for that, and the counter of those. The table `which` numbers them.
    pub active: Option<(Id, Id)>,
    /// Memory that the loop changes, saved before it does.
    pub saved: Vec<Store>,
    pub stepped: Vec<Stepped>,
    /// The loop's own stores that the sums read. They are made for a whole block before those.
    pub early: Vec<Store>,
    pub lines: Vec<Line>,
    /// One for each site.
    pub takes: Vec<Take>,
    /// Whether a sum that comes out as NaN must be left to the original.
    pub leaves_nan: bool,
    pub buffers: Vec<Buffer>,
}

impl Ahead {
    /// A condition without which the loop ends before the iteration of this number. It may be wrong if an index wraps.
    pub(crate) fn gets_to(&self, graph: &mut Graph, number: i64) -> Id {
        let pairs = [
            (self.iteration, graph.number(number)),
            (self.start, graph.number(0)),
        ];
        let reaches = graph.exit_condition(self.reaches);
        Rewriter::new(&pairs).apply(graph, reaches)
    }

    pub(super) fn expressions(&self) -> Vec<Id> {
        let mut all = vec![self.reaches, self.again];
        all.extend(self.active.map(|it| it.0));
        all.extend(self.stepped.iter().flat_map(|it| [it.entry, it.next]));
        all.extend(self.lines.iter().flat_map(Line::expressions));
        for (values, stores) in &self.takes {
            all.extend(values);
            all.extend(stores.iter().map(|it| it.address));
        }
        all.extend(
            self.saved
                .iter()
                .chain(&self.early)
                .flat_map(|it| [it.address, it.value]),
        );
        all
    }
}

/// The copy of a number that the loop keeps in memory, such as a phase in a struct.
struct Saved {
    store: Store,
    /// Whether each iteration reads it, so that the adapter may.
    is_always_read: bool,
}

pub(super) struct Builder {
    pub setting: Setting,
    /// The counter of a block's iterations.
    pub iteration: Id,
    /// How many iterations the earlier blocks had.
    start: Id,
    buffers: Vec<Buffer>,
}

/// `before` is what happens on the way into the loop, and `known` the conditions that hold where its body starts. All the
/// sites are reached under the same conditions.
pub fn ahead(
    mut setting: Setting,
    mut body: Iteration,
    before: &[Fact],
    known: &[Id],
    sites: &[Site],
) -> Result<Plan, Refusal> {
    let given = setting.inputs.len();
    let graph = &mut setting.graph;
    whole::without_locals(graph, &body.writes)?;
    let (reaches, active) = sites[0]
        .when
        .iter()
        .partition::<Vec<Id>, _>(|it| body.again.contains(it));
    body.watched = [reaches, active, known.to_vec()]
        .iter()
        .map(|it| graph.and(it))
        .collect();
    for site in sites {
        body.watched.extend(&site.values);
        body.watched.extend(
            site.writes
                .iter()
                .flat_map(|it| [it.address, it.value, it.condition]),
        );
    }
    let recurrences = Recurrences::solve(graph, &mut body);
    body.facts.extend_from_slice(before);

    let filled = setting.add_input("filled", Type::Int(32));
    let filled = setting.graph.value(filled, true);
    let iteration = setting.graph.counter(body.number, filled);
    let start = setting.add_input("start", Type::Int(64));
    let start = setting.graph.value(start, true);
    let mut builder = Builder {
        setting,
        start,
        iteration,
        buffers: Vec::new(),
    };
    let saved = builder.save_cells(&mut body, &recurrences);
    let mut stepped = builder.step_variables(&mut body, &recurrences);
    let feeds = delay::feeds(&mut builder, &mut body, sites, &recurrences.cells)?;

    let graph = &mut builder.setting.graph;
    let (reaches, again) = (body.watched[0], graph.and(&body.again));
    let (premises, active): (Vec<Id>, Vec<Id>) = graph
        .conjuncts(body.watched[1])
        .iter()
        .partition(|it| graph.is_invariant(**it));
    let active = graph.and(&active);
    if [reaches, again, active]
        .iter()
        .any(|it| graph.traits(*it).is_unknown || graph.traits(*it).has_fold)
    {
        return Err("whether it goes on depends on its results");
    }

    let (job, active) = builder.empty_job(active);
    let mut task = Task {
        job,
        facts: Vec::new(),
        premises,
        conditions: Vec::new(),
        also_computed: Vec::new(),
        given,
        is_ahead: true,
        early: feeds.allowed.clone(),
    };
    let takes = builder.take_sites(&body.watched[3..], sites, &mut task)?;

    let Feeds { early, lines, .. } = feeds;
    let leaves_nan = sites.iter().any(|site| {
        body.facts[site.facts.clone()]
            .iter()
            .any(|it| it.claim == Claim::MultipliesComplex)
    });
    let mut ahead = Ahead {
        start,
        iteration,
        reaches,
        again,
        active,
        saved: Vec::new(),
        stepped: Vec::new(),
        early,
        lines,
        takes,
        leaves_nan,
        buffers: Vec::new(),
    };

    let graph = &mut builder.setting.graph;
    if leaves_nan {
        check_nan_spreads(graph, &task.job)?;
    }
    task.facts = facts_that_matter(graph, &body, sites, &ahead, &task.job);
    add_what_is_used(graph, &mut ahead, &task, &mut stepped, &saved)?;
    task.also_computed = ahead.expressions();

    let variants = variants(&mut builder.setting, task)?;
    let graph = builder.setting.graph;
    let mut plan = Plan {
        graph,
        inputs: builder.setting.inputs,
        given,
        variants,
        form: Form::Ahead(Box::new(ahead.clone())),
        facts: body.facts,
    };

    let used = plan.graph.below(
        &[
            plan.expressions(),
            ahead.stepped.iter().map(|it| it.current).collect(),
        ]
        .concat(),
    );
    ahead.buffers = builder.buffers;
    ahead.buffers.retain(|buffer| {
        used.iter()
            .any(|it| *plan.graph.op(*it) == Op::Input(buffer.input))
    });
    plan.form = Form::Ahead(Box::new(ahead));
    Ok(plan)
}

impl Builder {
    /// Gives the address of a new array in the adapter's state.
    pub fn add_buffer(&mut self, name: &str, ty: Type, length: i64) -> Id {
        let input = self.setting.inputs.len();
        self.buffers.push(Buffer { input, ty, length });
        self.setting.add_input(name, Type::Pointer)
    }

    /// Gives the load of one iteration's entry in a new table.
    fn add_table(&mut self, name: &str, ty: Type, counter: Id) -> Id {
        let table = self.add_buffer(name, ty, BLOCK + 1);
        let graph = &mut self.setting.graph;
        let address = graph.combine(&[(table, 1), (counter, graph.bytes(ty))], 0);
        graph.load(0, address, ty)
    }

    /// Memory that each iteration writes, such as a phase in a struct, is read only once. All other loads lose their scope.
    fn save_cells(&mut self, body: &mut Iteration, recurrences: &Recurrences) -> Vec<Saved> {
        let mut cells = Vec::new();
        for (write, variable) in &recurrences.cells {
            let ty = self.setting.graph.ty(body.variables[*variable].symbol);
            let place = self.add_buffer("saved", ty, 1);
            let write = &body.writes[*write];
            cells.push((
                without_scopes(&mut self.setting.graph, write.address),
                place,
                ty,
                write.counters.is_empty(),
            ));
        }

        let graph = &mut self.setting.graph;
        let mut rewriter = Rewriter::new(&[]);
        let mut from_copy = |graph: &mut Graph, id: Id| {
            if !graph.is_load(id) {
                return id;
            }
            match cells.iter().find(|it| it.0 == graph.operand(id, 0)) {
                Some(&(_, place, ty, true)) if ty == graph.ty(id) => graph.load(0, place, ty),
                Some(_) => graph.unknown(graph.ty(id)),
                None => graph.load(0, graph.operand(id, 0), graph.ty(id)),
            }
        };
        body.change(graph, &mut |graph, id| {
            rewriter.apply_with(graph, id, &mut from_copy)
        });
        for variable in &mut body.variables {
            variable.entry = rewriter.apply_with(graph, variable.entry, &mut from_copy);
        }

        let mut saved = Vec::new();
        for (address, place, ty, _) in cells {
            let first_read = body
                .facts
                .iter()
                .find(|fact| matches!(fact.claim, Claim::Reads(it) if it.address == address));
            let known = graph.conjuncts(body.watched[2]);
            saved.push(Saved {
                is_always_read: first_read
                    .is_some_and(|fact| fact.when.iter().all(|it| known.contains(it))),
                store: Store {
                    address: place,
                    value: graph.load(0, address, ty),
                },
            });
        }
        saved
    }

    /// Gives a table to each open variable that does not depend on a sum. The others become unknown.
    fn step_variables(&mut self, body: &mut Iteration, recurrences: &Recurrences) -> Vec<Stepped> {
        let graph = &self.setting.graph;
        let mut able = body.variables.clone();
        able.retain(|it| {
            let is_known = [it.entry, it.next]
                .iter()
                .all(|it| !graph.traits(*it).is_unknown && !graph.traits(*it).has_fold);
            recurrences.open.contains(&it.symbol) && is_known
        });
        loop {
            let symbols: Vec<Id> = able.iter().map(|it| it.symbol).collect();
            able.retain(|it| {
                recurrences
                    .open_in(graph, it.next)
                    .iter()
                    .all(|it| symbols.contains(it))
            });
            if able.len() == symbols.len() {
                break;
            }
        }

        let mut pairs = vec![(
            recurrences.iteration,
            self.setting.graph.plus(self.start, self.iteration),
        )];
        let mut stepped = Vec::new();
        for symbol in &recurrences.open {
            let ty = self.setting.graph.ty(*symbol);
            let Some(variable) = able.iter().find(|it| it.symbol == *symbol) else {
                pairs.push((*symbol, self.setting.graph.unknown(ty)));
                continue;
            };
            let current = self.add_table("stepped", ty, self.iteration);
            pairs.push((*symbol, current));
            stepped.push(Stepped {
                current,
                entry: variable.entry,
                next: variable.next,
            });
        }

        let graph = &mut self.setting.graph;
        let mut rewriter = Rewriter::within(bit(body.number), &pairs);
        body.change(graph, &mut |graph, id| rewriter.apply(graph, id));
        for variable in &mut stepped {
            variable.next = rewriter.apply(graph, variable.next);
        }
        Fact::take_needs(graph, &[], &mut body.facts);
        stepped
    }

    /// A job with an output for each iteration that sums.
    fn empty_job(&mut self, active: Id) -> (Job, Option<(Id, Id)>) {
        const OF_ACTIVE: Loop = crate::expression::MOST_LOOPS;
        let mut counter = self.iteration;
        if !self.setting.graph.is_true(active) {
            let count = self.setting.add_input("active", Type::Int(32));
            let count = self.setting.graph.value(count, true);
            counter = self.setting.graph.counter(OF_ACTIVE, count);
        }
        let job = Job {
            counters: vec![counter],
            stores: Vec::new(),
        };
        (
            job,
            (counter != self.iteration).then_some((active, counter)),
        )
    }

    /// Adds the sites' sums to the job. `watched` has their expressions, in the order in which `ahead` lists them.
    fn take_sites(
        &mut self,
        mut watched: &[Id],
        sites: &[Site],
        task: &mut Task,
    ) -> Result<Vec<Take>, Refusal> {
        let counter = task.job.counters[0];
        let mut pairs = Vec::new();
        if counter != self.iteration {
            let which = self.add_table("which", Type::Int(32), counter);
            pairs.push((self.iteration, self.setting.graph.value(which, true)));
        }
        let mut in_job = Rewriter::new(&pairs);

        let mut takes = Vec::new();
        for site in sites {
            let (values, rest) = watched.split_at(site.values.len());
            let (writes, rest) = rest.split_at(3 * site.writes.len());
            watched = rest;

            let mut taken = Vec::new();
            for value in values.iter().chain(writes.iter().skip(1).step_by(3)) {
                let traits = self.setting.graph.traits(*value);
                if !(traits.has_fold || traits.has_samples && self.reads_caller(*value, task.given))
                {
                    taken.push(*value);
                    continue;
                }
                let entry = self.add_table("sums", self.setting.graph.ty(*value), counter);
                let graph = &mut self.setting.graph;
                task.job.stores.push(Store {
                    address: graph.operand(entry, 0),
                    value: in_job.apply(graph, *value),
                });
                taken.push(entry);
            }

            let stored = taken.split_off(values.len());
            let stores = writes.chunks(3).zip(stored).map(|(write, value)| Store {
                address: write[0],
                value,
            });
            takes.push((taken, stores.collect()));
            task.conditions
                .extend(writes.chunks(3).map(|write| write[2]));
        }
        if task.job.stores.is_empty() {
            Err("it has no sum")
        } else {
            Ok(takes)
        }
    }

    /// Whether a value has numbers from the caller's arrays, which may have changed by the time that it is taken.
    fn reads_caller(&self, value: Id, given: usize) -> bool {
        let graph = &self.setting.graph;
        graph.below(&[value]).into_iter().any(|id| {
            let is_own = |base: Id| matches!(graph.op(base), Op::Input(number) if *number >= given);
            graph.is_load(id)
                && graph.traits(id).has_samples
                && !graph.base(graph.operand(id, 0)).is_some_and(is_own)
        })
    }
}

/// A product that is NaN must show in the sum, which is then left to the original.
fn check_nan_spreads(graph: &Graph, job: &Job) -> Result<(), Refusal> {
    for id in graph.below(&super::values(&job.stores)) {
        let is_lost = match graph.op(id) {
            Op::Fold => {
                !lanes::is_additive(graph, graph.operand(id, 2))
                    && lanes::inner_folds(graph, id).is_empty()
            }
            Op::Compare(_) | Op::Convert(crate::expression::Conversion::FromFloat { .. }) => {
                graph.traits(id).has_samples
            }
            _ => false,
        };
        if is_lost {
            return Err("it tests a product of complex numbers");
        }
    }
    Ok(())
}

/// Leaves out the floats that only the program's own code reads after the sums, and the arrays within an iteration.
fn facts_that_matter(
    graph: &mut Graph,
    body: &Iteration,
    sites: &[Site],
    ahead: &Ahead,
    job: &Job,
) -> Vec<Fact> {
    let nexts: Vec<Id> = body
        .variables
        .iter()
        .map(|it| it.next)
        .filter(|it| !graph.traits(*it).has_fold)
        .collect();
    let computed = graph.below(&[ahead.expressions(), job.expressions(), nexts].concat());
    let loaded: Vec<Id> = computed
        .iter()
        .filter(|it| graph.is_load(**it))
        .map(|it| graph.operand(*it, 0))
        .collect();
    let end = sites.last().map_or(0, |it| it.facts.end);
    let reached = graph.conjuncts(ahead.reaches);
    let has_history = !ahead.early.is_empty() || !ahead.lines.is_empty();

    let mut kept = Vec::new();
    for (index, fact) in body.facts.iter().enumerate() {
        let is_aside = match fact.claim {
            Claim::Reads(it) | Claim::Writes(it) if whole::is_local(graph, it.address) => true,
            Claim::Reads(it) if matches!(it.ty, Some(Type::Float(_))) => {
                index >= end && !has_history && !loaded.contains(&it.address)
            }
            _ => false,
        };
        if !is_aside {
            let mut fact = fact.clone();
            fact.when.retain(|it| !reached.contains(it));
            kept.push(fact);
        }
    }
    kept
}

/// Gives the plan those stepped variables and saved cells that it or its guard depends on.
fn add_what_is_used(
    graph: &mut Graph,
    ahead: &mut Ahead,
    task: &Task,
    stepped: &mut Vec<Stepped>,
    saved: &[Saved],
) -> Result<(), Refusal> {
    let mut roots = [
        task.job.expressions(),
        task.premises.clone(),
        task.conditions.clone(),
    ]
    .concat();
    roots.extend(
        task.facts
            .iter()
            .flat_map(Fact::expressions)
            .filter(|it| !graph.traits(*it).is_unknown && !graph.traits(*it).has_fold),
    );
    loop {
        let used = graph.below(&[&roots[..], &ahead.expressions()].concat());
        let table_of = |it: &Stepped| graph.base(graph.operand(it.current, 0));
        let Some(next) = stepped
            .iter()
            .position(|it| table_of(it).is_some_and(|it| used.contains(&it)))
        else {
            for cell in saved.iter().filter(|it| used.contains(&it.store.address)) {
                if !cell.is_always_read {
                    return Err("it reads its state only in some iterations");
                }
                ahead.saved.push(cell.store);
            }
            return Ok(());
        };
        ahead.stepped.push(stepped.remove(next));
    }
}
