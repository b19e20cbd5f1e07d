//! Splits a job by the flags that choose among its sums, such as one for a transposed matrix, and plans each part.

use super::{Job, Setting, Variant, guard, kernel, lanes, reshape};
use crate::Refusal;
use crate::expression::{Graph, Id, Op, Relation, Rewriter};
use crate::loops::{Change, Fact};

/// Each variant is compiled several times.
const MOST_VARIANTS: usize = 6;

/// A job, with all that its guard rests on.
#[derive(Clone)]
pub(super) struct Task {
    pub job: Job,
    pub facts: Vec<Fact>,
    /// The flags' values, as conditions.
    pub premises: Vec<Id>,
    /// What must hold for every output, such as that the original stores it.
    pub conditions: Vec<Id>,
    /// What the adapter computes beside the job.
    pub also_computed: Vec<Id>,
    /// How many inputs come from the code around the loops.
    pub given: usize,
    pub is_ahead: bool,
    /// The addresses of the stores whose effect on the sums is allowed for. See `delay`.
    pub early: Vec<super::delay::Early>,
}

impl Task {
    fn change(&mut self, graph: &mut Graph, change: &mut Change) {
        self.job.change(graph, change);
        for id in self.conditions.iter_mut().chain(&mut self.also_computed) {
            *id = change(graph, *id);
        }
        for fact in &mut self.facts {
            fact.change(graph, change);
        }
        Fact::take_needs(graph, &[], &mut self.facts);
        self.facts.retain(|it| !it.is_idle(graph));
    }
}

/// Fails if no variant can be planned, with the reason of the last.
pub(super) fn variants(setting: &mut Setting, mut task: Task) -> Result<Vec<Variant>, Refusal> {
    let graph = &mut setting.graph;
    let mut rewriter = Rewriter::new(&[]);
    task.change(graph, &mut |graph, id| {
        rewriter.apply_with(graph, id, &mut as_index_condition)
    });

    let computed = graph.below(&[task.job.expressions(), task.also_computed.clone()].concat());
    if computed
        .iter()
        .any(|it| graph.traits(*it).is_unknown || matches!(graph.op(*it), Op::Local(_)))
    {
        return Err("a sum depends on an earlier result, or on something that FACC cannot follow");
    }

    let mut planned = Vec::new();
    let mut refusal = "it has no sum";
    let mut waiting = vec![task];
    while let Some(task) = waiting.pop() {
        if planned.len() + waiting.len() > MOST_VARIANTS {
            return Err("too many flags choose among its sums");
        }
        if let Some(flag) = next_flag(graph, &task.job) {
            for premise in [graph.not(flag), flag] {
                let mut part = task.clone();
                let known = with_consequences(graph, premise, &task.job);
                let mut rewriter = Rewriter::assuming(graph, &known);
                part.change(graph, &mut |graph, id| rewriter.apply(graph, id));
                part.premises.push(premise);
                waiting.push(part);
            }
        } else if task
            .job
            .stores
            .iter()
            .any(|it| graph.traits(it.value).has_fold)
        {
            match plan(graph, task, setting.reorders) {
                Ok(variant) => planned.push(variant),
                Err(why) => refusal = why,
            }
        }
    }
    if planned.is_empty() {
        Err(refusal)
    } else {
        Ok(planned)
    }
}

/// A flag that has one value has no other, as in a `switch`.
fn with_consequences(graph: &mut Graph, premise: Id, job: &Job) -> Vec<Id> {
    let tested = |graph: &Graph, id: Id| match (graph.op(id), graph.operands(id)) {
        (Op::Compare(Relation::Equal), &[flag, value]) => graph.as_constant(value).map(|_| flag),
        _ => None,
    };
    let mut known = vec![premise];
    for id in graph.below(&job.expressions()) {
        if id != premise && tested(graph, id).is_some_and(|it| Some(it) == tested(graph, premise)) {
            known.push(graph.not(id));
        }
    }
    known
}

pub(super) fn as_index_condition(graph: &mut Graph, id: Id) -> Id {
    match graph.op(id) {
        Op::Compare(_) => graph.index_condition(id),
        _ => id,
    }
}

/// The outermost condition that is the same for the whole call, and that chooses among sums or among what they read.
fn next_flag(graph: &Graph, job: &Job) -> Option<Id> {
    let roots = super::values(&job.stores);
    let nodes = graph.below(&roots);
    let certain = lanes::certain(graph, &roots);
    let mut in_terms = 0;
    for id in &nodes {
        if *graph.op(*id) == Op::Fold {
            in_terms |= graph.traits(graph.operand(*id, 0)).loops;
        }
    }

    for id in nodes.into_iter().rev() {
        if *graph.op(id) != Op::Select || !graph.is_invariant(graph.operand(id, 0)) {
            continue;
        }
        let [yes, no] = [1, 2].map(|arm| {
            let mut sums = graph.below(&[graph.operand(id, arm)]);
            sums.retain(|it| *graph.op(*it) == Op::Fold && !certain.contains(it));
            sums
        });
        let chooses_sum = yes != no;
        if chooses_sum || graph.traits(id).loops & in_terms != 0 {
            let condition = graph.operand(id, 0);
            return Some(graph.conjuncts(condition)[0]);
        }
    }
    None
}

fn plan(graph: &mut Graph, mut task: Task, reorders: bool) -> Result<Variant, Refusal> {
    let entered = guard::entered(graph, &task.job);
    reshape::reshape(graph, &mut task.job);
    graph.needs.clear();

    let mut variant = kernel::choose(graph, &task.job, reorders, task.is_ahead)?;
    let guard = guard::build(graph, &task, &entered, &variant);
    graph.not_negative_atoms.clear();
    variant.guard = guard?;
    Ok(variant)
}
