//! Lists the conditions on which a kernel does what the loops do.
//!
//! The guard runs before the loops would, so it must take care what it reads. Before it reads a size or a pointer, it has
//! made sure that the original would read that too.

use super::variants::Task;
use super::{Job, Variant, lanes, overlap, values};
use crate::Refusal;
use crate::expression::{Graph, Id, Loops, Op, Rewriter};
use crate::loops::{Claim, Fact};

const UNREADABLE: Refusal = "it reads a size or a pointer only under a condition on its samples";
pub(super) const UNBOUNDED: Refusal = "the memory that it touches is not known before it starts";

pub(super) struct Guard<'g> {
    pub graph: &'g mut Graph,
    pub task: &'g Task,
    conditions: Vec<Id>,
}

/// That each loop with a fixed count runs, from the outermost in.
pub(super) fn entered(graph: &mut Graph, job: &Job) -> [Vec<Id>; 2] {
    let mut of_sums = Vec::new();
    let mut waiting = lanes::folds(graph, &values(&job.stores));
    while !waiting.is_empty() {
        let fold = waiting.remove(0);
        of_sums.push(graph.operand(fold, 0));
        waiting.extend(lanes::inner_folds(graph, fold));
    }

    [job.counters.clone(), of_sums].map(|counters| {
        let mut counts: Vec<Id> = counters.iter().map(|it| graph.count_of(*it)).collect();
        counts.retain(|it| graph.is_invariant(*it));
        counts
            .into_iter()
            .map(|count| graph.reaches(count, 1))
            .collect()
    })
}

pub(super) fn build(
    graph: &mut Graph,
    task: &Task,
    entered: &[Vec<Id>; 2],
    variant: &Variant,
) -> Result<Vec<Id>, Refusal> {
    let mut guard = Guard {
        graph,
        task,
        conditions: Vec::new(),
    };
    for condition in [&entered[0][..], &task.premises, &entered[1], &variant.pays].concat() {
        guard.require(&[], condition)?;
    }

    guard.graph.not_negative_atoms = not_negative_atoms(guard.graph, &guard.conditions);

    // A kernel computes the counts of its sums even where the original would have skipped them.
    for id in guard.graph.below(&variant.job.expressions()) {
        if matches!(guard.graph.op(id), Op::Counter(_)) {
            let mut loads = guard.graph.below(&[guard.graph.count_of(id)]);
            loads.retain(|it| guard.graph.is_load(*it) && guard.graph.is_invariant(*it));
            guard.prepare(&loads, &[])?;
        }
    }

    for fact in &task.facts {
        guard.add_fact(fact)?;
    }
    for condition in &task.conditions {
        let condition =
            Rewriter::assuming(guard.graph, &guard.conditions).apply(guard.graph, *condition);
        guard.require_always(&[], condition)?;
    }
    overlap::add(&mut guard, &variant.job)?;

    if guard.conditions.iter().any(|it| guard.graph.is_false(*it)) {
        return Err("each output feeds a later one, or an index wraps around");
    }
    Ok(guard.conditions)
}

/// The atoms that these conditions show to be zero or more, as `n - 1 >= 0` does.
fn not_negative_atoms(graph: &Graph, conditions: &[Id]) -> Vec<Id> {
    let mut atoms = Vec::new();
    for condition in conditions
        .iter()
        .filter(|it| *graph.op(**it) == Op::NotNegative)
    {
        if let (terms, ..=0) = graph.terms(graph.operand(*condition, 0))
            && let [(atom, 1..)] = terms[..]
        {
            atoms.push(atom);
        }
    }
    atoms
}

impl Guard<'_> {
    fn add_fact(&mut self, fact: &Fact) -> Result<(), Refusal> {
        match fact.claim {
            // No address or count that the adapter uses can rest on an index that is not known.
            Claim::Needs(need)
                if self.graph.traits(need).is_unknown || self.graph.traits(need).has_fold =>
            {
                Ok(())
            }
            Claim::Needs(need) if fact.when.iter().any(|it| self.follows_from(need, *it)) => Ok(()),
            Claim::Needs(need) => self.require_always(&fact.when, need),
            Claim::Stops { is_abort: true } if self.task.is_ahead => Ok(()),
            Claim::Stops { .. } => {
                let (cause, way) = fact.when.split_last().ok_or("it never ends normally")?;
                let is_spared = self.graph.not(*cause);
                self.require_always(way, is_spared)
                    .map_err(|_| "it can stop early, depending on its samples")
            }
            _ => Ok(()),
        }
    }

    fn follows_from(&mut self, need: Id, known: Id) -> bool {
        if *self.graph.op(need) != Op::NotNegative || *self.graph.op(known) != Op::NotNegative {
            return need == known;
        }
        let spare = self
            .graph
            .minus(self.graph.operand(need, 0), self.graph.operand(known, 0));
        self.graph.range(spare).0 >= 0
    }

    /// Those of a fact's conditions that the guard can test while it goes through these loops, and has not tested yet.
    pub fn testable(&self, when: &[Id], loops: Loops) -> Vec<Id> {
        let mut kept = when.to_vec();
        kept.retain(|it| {
            let traits = self.graph.traits(*it);
            traits.loops & !loops == 0
                && !traits.is_unknown
                && !traits.has_fold
                && !self.conditions.contains(it)
        });
        kept
    }

    /// Adds that a condition holds in every iteration.
    pub fn require_always(&mut self, when: &[Id], condition: Id) -> Result<(), Refusal> {
        let when = self.testable(when, 0);
        for part in self.graph.conjuncts(condition) {
            let always = self.always(part).ok_or(UNBOUNDED)?;
            self.require(&when, always)?;
        }
        Ok(())
    }

    fn always(&mut self, condition: Id) -> Option<Id> {
        let graph = &mut *self.graph;
        if graph.is_invariant(condition) {
            return Some(condition);
        }
        let traits = *graph.traits(condition);
        if traits.is_unknown || traits.partials != 0 {
            return None;
        }

        let tested = graph.operand(condition, 0);
        match graph.op(condition).clone() {
            Op::NotNegative => {
                let least = graph.least(tested, !0)?;
                Some(graph.not_negative(least))
            }
            Op::IsModest | Op::IsZero if graph.least(tested, !0).is_some() => {
                let ends = [graph.least(tested, !0)?, graph.most(tested, !0)?];
                let tests = ends.map(|end| graph.replace(condition, tested, end));
                Some(graph.and(&tests))
            }
            // Testing each term would take as long as the sums do.
            _ => {
                let counters = graph.counters(&[condition]);
                let is_cheap =
                    counters.len() == 1 && !traits.has_samples || *graph.op(condition) == Op::Often;
                is_cheap.then(|| graph.for_all(&counters, condition))
            }
        }
    }

    /// Adds that `condition` holds if all of `when` do.
    pub fn require(&mut self, when: &[Id], condition: Id) -> Result<(), Refusal> {
        if self.graph.is_true(condition) || self.conditions.contains(&condition) {
            return Ok(());
        }
        if self.graph.traits(condition).is_unknown {
            return Err(UNBOUNDED);
        }

        // The loads within `Often` are those of the original's own tests.
        let mut inner = condition;
        while *self.graph.op(inner) == Op::All {
            inner = self.graph.operand(inner, 1);
        }
        if *self.graph.op(inner) != Op::Often {
            self.prepare(&[condition], when)?;
        }
        self.push(when, condition);
        Ok(())
    }

    /// As `require`, once all that it reads has been prepared.
    pub fn push(&mut self, when: &[Id], condition: Id) {
        let premise = self.graph.and(when);
        let whole = self.graph.implies(premise, condition);
        for part in self.graph.conjuncts(whole) {
            if !self.conditions.contains(&part) {
                self.conditions.push(part);
            }
        }
    }

    /// Makes it safe to test `when`, and then to compute the expressions if that holds.
    pub fn prepare(&mut self, roots: &[Id], when: &[Id]) -> Result<(), Refusal> {
        for known in 0..=when.len() {
            let computed = if known < when.len() {
                &when[known..=known]
            } else {
                roots
            };
            for id in self.graph.below(computed) {
                if self.graph.is_load(id) && !self.is_own(self.graph.operand(id, 0)) {
                    self.prepare_load(id, &when[..known])?;
                }
            }
        }
        Ok(())
    }

    /// Whether an address is in one of the adapter's own tables.
    pub fn is_own(&self, address: Id) -> bool {
        let base = self.graph.base(address);
        base.is_some_and(
            |it| matches!(self.graph.op(it), Op::Input(number) if *number >= self.task.given),
        )
    }

    /// Requires that the original gets to a load: in the middle iteration of the loops that its address does not vary with.
    fn prepare_load(&mut self, load: Id, known: &[Id]) -> Result<(), Refusal> {
        let address = self.graph.operand(load, 0);
        let mut best: Option<Vec<Id>> = None;
        for fact in &self.task.facts {
            if matches!(fact.claim, Claim::Reads(access) if access.address == address) {
                let mut missing = fact.when.clone();
                missing.retain(|it| !known.contains(it) && !self.conditions.contains(it));
                let is_testable = missing.iter().all(|it| {
                    !self.graph.traits(*it).is_unknown && !self.graph.traits(*it).has_fold
                });
                if is_testable && best.as_ref().is_none_or(|it| missing.len() < it.len()) {
                    best = Some(missing);
                }
            }
        }
        let missing = best.ok_or(UNREADABLE)?;

        let own_loops = self.graph.traits(load).loops;
        let mut in_the_middle = |graph: &mut Graph, id: Id| match graph.op(id) {
            Op::Counter(_) if graph.traits(id).loops & own_loops == 0 => {
                graph.shift(graph.count_of(id), 1)
            }
            _ => id,
        };
        let all = self.graph.and(&missing);
        let witness = Rewriter::new(&[]).apply_with(self.graph, all, &mut in_the_middle);
        self.graph.needs.clear();

        let premise = self.graph.and(known);
        let condition = self.graph.implies(premise, witness);
        let counters = self.graph.counters(&[condition]);
        let everywhere = self.graph.for_all(&counters, condition);
        self.push(&[], everywhere);
        Ok(())
    }
}
